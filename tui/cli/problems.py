"""Commands that work one problem."""

import click

from engine import catalog
from tui.cli.options import format_option, problem_options, worked, write, write_json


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
        click.echo(f"note: {note}", err=True)
    if form == "json":
        from tui.export.data import run_as_data

        write_json(run_as_data(done, steps=steps))


COMMANDS = [example, run]
