"""Commands that work one problem."""

import shlex
import sys

import click

from engine import catalog
from tui.cli.launch import launch
from tui.cli.options import format_option, problem_options, worked, write, write_json
from tui.text import visible


@click.command()
@click.argument("algorithm")
def example(algorithm: str) -> None:
    """Print an algorithm's example as commented TOML, to edit."""
    from engine.inputs.writing import as_toml

    found = catalog.load(algorithm)
    write(f"# {catalog.TITLES[algorithm]}. Work it with: nlptutor run {algorithm} FILE\n")
    write(as_toml(found.problem, found.example).rstrip())


@click.command()
@problem_options
@click.option("--steps", is_flag=True, help="Include every step, with the working of its cells.")
@format_option("json")
def run(algorithm: str, file: str | None, settings: tuple[str, ...], steps: bool, form: str) -> None:
    """Print the working and the result.

    FILE is TOML or JSON, or - for standard input. Without it the built-in example is used.
    """
    done = worked(algorithm, file, settings)
    for note in done.trace.notes:
        click.echo(f"note: {visible(note)}", err=True)
    if form == "json":
        from tui.export.data import run_as_data

        write_json(run_as_data(done, steps=steps))
    else:
        from tui.export.text import run_as_text

        write(run_as_text(done, steps=steps))


@click.command()
@problem_options
def explore(algorithm: str, file: str | None, settings: tuple[str, ...]) -> None:
    """Open the stepper on a problem, or on the built-in example."""
    from lessons.walkthrough import Walkthrough
    from tui.screens.explore import ExploreScreen

    walk = Walkthrough.whole(worked(algorithm, file, settings))
    launch(lambda shell: ExploreScreen(shell, walk))


@click.command()
@problem_options
@click.option(
    "--answer",
    "answers",
    multiple=True,
    required=True,
    metavar="NAME=VALUE",
    help="A result as the JSON names it, or a cell as the screen does. Give several in the order you worked them.",
)
@format_option("json")
def check(algorithm: str, file: str | None, settings: tuple[str, ...], answers: tuple[str, ...], form: str) -> None:
    """Mark an answer and say what went wrong. Exits with 1 if it is wrong."""
    from lessons.questions.homework import checked
    from tui.export.verdicts import checks_as_data, checks_as_text

    checks = checked(worked(algorithm, file, settings), answers)
    if form == "json":
        write_json(checks_as_data(checks))
    else:
        problem = [algorithm, *filter(None, [file]), *(f"--set={setting}" for setting in settings)]
        write(checks_as_text(checks, shlex.join(["nlptutor", "explore", *problem])))
    sys.exit(0 if all(each.verdict.status == "right" for each in checks) else 1)


COMMANDS = [example, run, explore, check]
