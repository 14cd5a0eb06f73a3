"""The teacher's commands."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import click

from engine import access
from engine.errors import InputError, counted, quoted
from tui.cli.authoring import FOLDERS
from tui.cli.options import confirmed, format_option, text_of_file, write, write_json
from tui.text import padded, plain, width_of

if TYPE_CHECKING:
    from lessons.classroom.roster import Member, Roster


def _roster() -> Roster:
    from lessons.classroom.roster import Roster

    return Roster()


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--port", type=click.IntRange(0, 65535), default=2222, show_default=True, help="0 takes a free one.")
@click.option("--connections", type=click.IntRange(1, 2000), default=200, show_default=True, help="At most at once.")
@click.option("--idle-minutes", type=click.FloatRange(0, min_open=True), default=90, show_default=True)
@click.option("--memory", type=click.IntRange(256), default=2048, show_default=True, help="MB for each process.")
@click.option("--key-seconds", type=click.FloatRange(0.1, 600), default=10, show_default=True, help="Of work a key.")
@click.option("--labs", is_flag=True, help="Let learners train models on the built-in corpora and on pasted text.")
@click.option("--models", is_flag=True, help="Let learners use the published models that this account has downloaded.")
@click.option("--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Labs and models at once.")
def serve(
    host: str,
    port: int,
    connections: int,
    idle_minutes: float,
    memory: int,
    key_seconds: float,
    labs: bool,
    models: bool,
    jobs: int,
) -> None:
    """Serve the tutor to a class over SSH."""
    if sys.platform == "win32":
        raise InputError("The server needs Linux or macOS. On Windows, run it in WSL.")
    import asyncio
    import logging
    import socket

    from tui.ssh.confinement import Limits
    from tui.ssh.server import Server, Settings

    def announce(taken: int, fingerprint: str) -> None:
        reached_at = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        write(f"To join:     ssh -p {taken} NAME@{reached_at}")
        write(f"Class code:  {roster.code or 'none; only enrolled names get in'}")
        write(f"Host key:    {fingerprint}")
        if not any(member.is_teacher for member in roster.members()):
            write("To lead a lesson, enrol yourself: nlptutor class add NAME --key ~/.ssh/id_ed25519.pub --teacher")
        if host == "127.0.0.1":
            write("Only this machine can connect. For others, add --host 0.0.0.0")

    roster = _roster()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("nlptutor").setLevel(logging.INFO)
    rights: dict[Literal["labs", "models"], bool] = {"labs": labs, "models": models}
    limits = Limits(memory, key_seconds, granted=tuple(right for right in rights if rights[right]), jobs=jobs)
    folders = [str(access.path(each).resolve()) for each in click.get_current_context().meta.get(FOLDERS, [])]
    settings = Settings(host, port, connections, idle_minutes, limits, folders)
    asyncio.run(Server(roster, settings).serve(announce))


@click.group("class")
def class_() -> None:
    """Enrol a class, and see how it is doing. These work while the server runs."""


@class_.command()
@click.argument("name", required=False)
@click.option("--key", "key_files", multiple=True, metavar="FILE.pub", help="Without one, NAME gets a one-time code.")
@click.option("--teacher", is_flag=True, help="May lead live lessons and see the report.")
@click.option("--roster", "listed", metavar="FILE.csv", help="Enrol many: columns name, and perhaps key and role.")
def add(name: str | None, key_files: Sequence[str], teacher: bool, listed: str | None) -> None:
    """Enrol NAME, or everyone on a list. A name that is enrolled already gains the key."""
    from lessons.classroom.enrolment import enrolments
    from lessons.classroom.roster import Enrolment
    from tui.ssh.keys import public_keys

    if listed and not (name or key_files or teacher):
        _write_members(_roster().enrol(enrolments(text_of_file(listed), listed, public_keys)))
        return
    if listed or name is None:
        raise InputError("Give either NAME, with --key and --teacher if they apply, or --roster alone.")
    keys = []
    for file in key_files:
        text = text_of_file(file)
        try:
            keys += public_keys(text)
        except InputError as fault:
            raise InputError(f"{file}: {fault}") from None
    _write_members(_roster().enrol([Enrolment(name, keys, teacher)]))


def _write_members(members: Sequence[Member]) -> None:
    width = max(width_of(member.name) for member in members)
    for member in members:
        write(f"{padded(member.name, width)}  {'teacher' if member.is_teacher else 'student'}  {member.signs_in_by}")


@class_.command("list")
@format_option("json")
def list_(form: str) -> None:
    """Every member, and how each signs in."""
    members = _roster().members()
    if form == "json":
        entries = [
            {
                "name": each.name,
                "teacher": each.is_teacher,
                "keys": list(each.keys),
                "passphrase": bool(each.passphrase),
                "code": each.invitation or None,
            }
            for each in members
        ]
        write_json({"members": entries})
    elif members:
        _write_members(members)
    else:
        write("The class is empty.")


@class_.command()
@click.option("--new", is_flag=True, help="Replace the code. Members stay.")
@click.option("--close", is_flag=True, help="Have no code, so that only enrolled names get in.")
def code(new: bool, close: bool) -> None:
    """Show or change the code with which newcomers join."""
    from lessons.classroom.codes import new_code

    if new and close:
        raise InputError("Give --new or --close, not both.")
    roster = _roster()
    if new or close:
        roster.set_code(new_code() if new else "")
    write(roster.code or "The class takes no newcomers. To open it: nlptutor class code --new")


@class_.command()
@click.argument("name")
def reset(name: str) -> None:
    """Forget NAME's keys and passphrase, and give a one-time code. Their progress stays."""
    member = _roster().reset(name)
    write(f"{shlex.quote(member.name)} can now sign in once with the code {member.invitation}")


@class_.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(name: str, yes: bool) -> None:
    """Remove NAME and delete their progress."""
    import shutil

    roster = _roster()
    member = roster.get(name)
    if not (yes or confirmed(f"Remove {quoted(member.name)} and delete their progress? This cannot be undone.")):
        write("Nobody was removed.")
        return
    shutil.rmtree(roster.home_of(roster.remove(name)), ignore_errors=True)
    write(f"Removed {member.name}. The class has {counted(len(roster.members()), 'member')}.")


@class_.command()
@format_option("csv", "json")
@click.option("--table", type=click.Choice(["skills", "students", "slips"]), default="skills", help="For CSV.")
def report(form: str, table: str) -> None:
    """Mastery by student and skill, and the commonest slips."""
    from lessons.classroom.report import students
    from tui.export.class_report import tables
    from tui.export.spreadsheet import as_csv
    from tui.views import class_report

    group = students(_roster())
    if form == "text":
        write("\n".join(map(plain, class_report.draw(group, 80))))
    elif form == "csv":
        click.echo(as_csv(tables(group)[table]), nl=False)
    else:
        named = {
            name: [dict(zip(head, row, strict=True)) for row in rows] for name, (head, *rows) in tables(group).items()
        }
        write_json(named)


COMMANDS = [serve, class_]
