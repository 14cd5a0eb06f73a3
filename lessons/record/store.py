"""The progress file. Whatever goes wrong with it, nothing is overwritten and the tutor keeps running."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import starmap
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path

from engine import access
from lessons.record.rows import FORMAT, SCHEMA, TABLES, Place, Row

APPLICATION_ID = int.from_bytes(b"nlpt")
PROGRESS_FILE = "progress.sqlite"
PATIENCE = 3.0  # seconds to wait for another tutor's write

_ASK_THE_TEACHER = "Your progress cannot be saved on this server just now. Tell your teacher."

Kind = TypeVar("Kind", bound=Row)


class _Foreign(Exception):
    """The file is not one that this version may write to. The text says what to do."""


def data_folder() -> Path:
    return Path(os.environ.get("NLPTUTOR_HOME") or user_data_path("nlptutor")).expanduser()


def corpora_folder() -> Path:
    return data_folder() / "corpora"


class Store:
    """While `trouble` is set, rows live in memory, and each write tries the file again unless it is unusable."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / PROGRESS_FILE
        self.trouble = ""
        self.is_unusable = False  # damaged, newer or another program's: it is neither read nor written
        self._file: sqlite3.Connection | None = None
        self._memory = _prepared(sqlite3.connect(":memory:", isolation_level=None))
        self._unsaved: list[Row] = []
        with self._watching():
            self._connect()

    def close(self) -> None:
        for connection in filter(None, [self._file, self._memory]):
            connection.close()

    def rows(self, kind: type[Kind]) -> list[Kind]:
        """Oldest first."""
        if self._file and not self._unsaved:
            with self._watching():
                return _rows(self._file, kind)
        return _rows(self._memory, kind)

    def everything(self) -> list[Row]:
        return [row for kind in TABLES for row in self.rows(kind)]

    def put(self, rows: Iterable[Row]) -> int:
        """Write all or none. Of two rows with one key the later stands. Returns how many changed anything."""
        rows, earlier = list(rows), self._unsaved
        if not self.is_unusable:
            with self._watching():
                changed = _merge(self._file or self._connect(), [*earlier, *rows])
                self._unsaved, self.trouble = [], ""
                return changed
        if not earlier:
            _merge(self._memory, self.everything())
        self._unsaved = [*earlier, *rows]
        return _merge(self._memory, rows)

    def delete(self, rows: Iterable[Row]) -> None:
        with self._watching(), transaction(self._file or self._connect()) as connection:
            for row in rows:
                connection.execute(f"DELETE FROM {TABLES[type(row)]} WHERE {row._fields[0]} = ?", [row[0]])

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)
        try:
            self._file = _prepared(connection)
        except BaseException:
            connection.close()
            raise
        return self._file

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except _Foreign as fault:
            self._abandon(str(fault))
        except (OSError, sqlite3.OperationalError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self.trouble = (
                _ASK_THE_TEACHER
                if access.is_confined()
                else (
                    f"Progress cannot be saved to {self.path}: {cause}. What was saved before is safe. "
                    "Free some space, or set NLPTUTOR_HOME to a folder that you can write to."
                )
            )
        except sqlite3.DatabaseError:
            self._abandon("is damaged. Move it aside to start afresh, then import an export if you have one")

    def _abandon(self, why: str) -> None:
        said = f"The progress file {self.path} {why}. It has been left as it is."
        self.trouble, self.is_unusable = _ASK_THE_TEACHER if access.is_confined() else said, True
        if self._file:
            self._file.close()
        self._file = None


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield connection
        connection.execute("COMMIT")
    except BaseException:
        with suppress(sqlite3.Error):  # a full disk has rolled back already
            connection.execute("ROLLBACK")
        raise


def _identity(connection: sqlite3.Connection) -> tuple[int, int, int]:
    """Whose file it is, its format and how many tables it has, read at one instant."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    return tuple(connection.execute(query).fetchone())


def _prepared(connection: sqlite3.Connection) -> sqlite3.Connection:
    if _identity(connection) == (0, 0, 0):
        with transaction(connection):
            if _identity(connection) == (0, 0, 0):  # unless another tutor came first
                for table in SCHEMA:
                    connection.execute(f"CREATE TABLE {table}")
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT}")
    owner, version, tables = _identity(connection)
    if owner != APPLICATION_ID:
        raise _Foreign("belongs to another program. Move it aside, or set NLPTUTOR_HOME to another folder")
    if version > FORMAT:
        raise _Foreign(f"has format {version}, from a newer nlptutor. Upgrade nlptutor to use it")
    if tables < len(SCHEMA) or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    return connection


def _rows(connection: sqlite3.Connection, kind: type[Kind]) -> list[Kind]:
    return list(starmap(kind, connection.execute(f"SELECT * FROM {TABLES[kind]} ORDER BY at, 1")))


def _merge(connection: sqlite3.Connection, rows: list[Row]) -> int:
    changed = 0
    with transaction(connection):
        for row in rows:
            before = connection.total_changes
            updates = ", ".join(f"{name} = excluded.{name}" for name in row._fields[1:] if name != "standing")
            places = ", ".join("?" * len(row))
            connection.execute(
                f"INSERT INTO {TABLES[type(row)]} VALUES ({places}) ON CONFLICT DO UPDATE SET {updates} "
                "WHERE excluded.at > at",
                row,
            )
            if isinstance(row, Place):
                rise = "UPDATE places SET standing = :standing WHERE lesson = :lesson AND standing < :standing"
                connection.execute(rise, row._asdict())
            changed += connection.total_changes > before
    return changed
