"""Who is in the class and how each signs in. The server and the teacher's commands use the file at the same time."""

import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from engine.errors import InputError, quoted, unknown
from lessons.classroom import codes
from lessons.record.store import PATIENCE, data_folder, transaction

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"nlpc")
LONGEST_NAME = 64
MOST_MEMBERS = 2_000

_SCHEMA = [
    "members (id TEXT PRIMARY KEY, name TEXT NOT NULL, teacher INTEGER NOT NULL, keys TEXT NOT NULL,"
    " passphrase TEXT NOT NULL, invitation TEXT NOT NULL, resets INTEGER NOT NULL, folded TEXT NOT NULL UNIQUE)",
    "settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
]


class Member(NamedTuple):
    id: str  # names their folder. It is random, so a name never becomes a path, nor inherits an earlier holder's record
    name: str
    is_teacher: bool = False
    keys: tuple[str, ...] = ()  # each as "type base64"
    passphrase: str = ""  # hashed
    invitation: str = ""  # a code that opens this name once
    resets: int = 0

    @property
    def signs_in_by(self) -> str:
        ways = {"key": self.keys, "passphrase": self.passphrase, f"one-time code {self.invitation}": self.invitation}
        return ", ".join(way for way, is_set in ways.items() if is_set)


class Enrolment(NamedTuple):
    name: str
    keys: Sequence[str] = ()
    is_teacher: bool = False


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"{quoted(name)} cannot be a name. One has 1 to {LONGEST_NAME} printable characters.")
    return name


class Roster:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder() / "class"
        self.path = self.folder / "class.sqlite"
        with self._writing() as file:
            if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                for table in _SCHEMA:
                    file.execute(f"CREATE TABLE {table}")
                file.execute("INSERT INTO settings VALUES ('code', ?)", [codes.new_code()])
                file.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                file.execute(f"PRAGMA user_version = {FORMAT}")
            owner, version = file.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if owner != APPLICATION_ID:
            raise InputError(f"{self.path} belongs to another program. Move it aside.")
        if version > FORMAT:
            raise InputError(f"{self.path} has format {version}, from a newer nlptutor. Upgrade nlptutor to use it.")

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)) as file:
                yield file
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(f"Cannot use {self.path}: {getattr(error, 'strerror', error)}.") from None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._opened() as file, transaction(file):
            yield file

    def home_of(self, member: Member) -> Path:
        return self.folder / "learners" / member.id

    @property
    def code(self) -> str:
        """Empty while the class takes no newcomers."""
        with self._opened() as file:
            return str(file.execute("SELECT value FROM settings WHERE name = 'code'").fetchone()[0])

    def set_code(self, code: str) -> None:
        with self._writing() as file:
            file.execute("UPDATE settings SET value = ? WHERE name = 'code'", [code])

    def members(self) -> list[Member]:
        with self._opened() as file:
            return list(map(_member, file.execute("SELECT * FROM members ORDER BY folded")))

    def find(self, name: str) -> Member | None:
        with self._opened() as file:
            return _find(file, name)

    def get(self, name: str) -> Member:
        if (member := self.find(name)) is None:
            if not (names := [each.name for each in self.members()]):
                raise InputError("The class is empty.")
            raise unknown("name", name, names)
        return member

    def enrol(self, enrolments: Sequence[Enrolment]) -> list[Member]:
        """All or none. A known name gains the keys; a new one without a key gets a one-time code."""
        members = []
        with self._writing() as file:
            for name, keys, is_teacher in enrolments:
                known = _find(file, checked_name(name))
                # Anyone with the class code may have taken the name first, and must not keep a way in.
                if known and is_teacher and not known.is_teacher:
                    raise InputError(f"{quoted(name)} is a student. Remove that name first, or choose another.")
                member = known or Member(uuid4().hex, checked_name(name), is_teacher, invitation=codes.new_code())
                if keys:
                    member = member._replace(keys=tuple(dict.fromkeys([*member.keys, *keys])), invitation="")
                members.append(_put(file, member))
        return members

    def join(self, name: str, invited: Member | None, *, key: str = "", passphrase: str = "") -> Member:
        """A newcomer who gave the class code, or a member who gave their one-time code. Either works only once."""
        with self._writing() as file:
            if _find(file, name) != invited:
                raise InputError(f"The name {quoted(name)} has just been taken. Choose another.")
            member = invited or Member(uuid4().hex, checked_name(name))
            return _put(file, member._replace(keys=(key,) if key else (), passphrase=passphrase, invitation=""))

    def reset(self, name: str) -> Member:
        """Forget how a member signs in, and keep their record."""
        member = self.get(name)
        with self._writing() as file:
            fresh = member._replace(keys=(), passphrase="", invitation=codes.new_code(), resets=member.resets + 1)
            return _put(file, fresh)

    def remove(self, name: str) -> Member:
        member = self.get(name)
        with self._writing() as file:
            file.execute("DELETE FROM members WHERE id = ?", [member.id])
        return member


def _member(row: tuple[str, str, int, str, str, str, int, str]) -> Member:
    return Member(row[0], row[1], bool(row[2]), tuple(row[3].splitlines()), *row[4:7])


def _find(file: sqlite3.Connection, name: str) -> Member | None:
    row = file.execute("SELECT * FROM members WHERE folded = ?", [folded(name)]).fetchone()
    return _member(row) if row else None


def _put(file: sqlite3.Connection, member: Member) -> Member:
    row = [*member[:3], "\n".join(member.keys), *member[4:], folded(member.name)]
    file.execute("INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    if file.execute("SELECT count(*) FROM members").fetchone()[0] > MOST_MEMBERS:
        raise InputError(f"A class may have {MOST_MEMBERS:,} members.")
    return member
