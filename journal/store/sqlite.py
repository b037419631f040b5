"""An SQLite file, through the `eventsourcing` library's recorder."""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any
from uuid import UUID

from eventsourcing.persistence import PersistenceError, StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor

from journal.errors import Corrupt, Unavailable
from journal.store.database import Database, IndexRow, Overtaken, Row, Sql, selected, selecting
from journal.store.sqlite_connections import PATIENT_SECONDS, Datastore
from journal.store.sqlite_log import note_purge

_OLDEST = (3, 35)  # for RETURNING
_FEATURES = {"FTS5": "CREATE VIRTUAL TABLE words USING fts5(word)", "JSON": "SELECT json('1')"}
_ROWS_AT_ONCE = 1_000
_LONG_COMMIT = 5_000  # events
_APPLICATION_ID = 0x54554F4E  # "TUON", so that another program's file is left alone
_COLUMNS = ("originator_id", "originator_version", "topic", "state")
_CHANGED_TIP = """SELECT 1 FROM json_each(?) AS tip WHERE json_extract(tip.value, '$[2]') IS NOT (
    SELECT CAST(substr(CAST(state AS BLOB), -66, 64) AS TEXT) FROM stored_events
    WHERE originator_id = json_extract(tip.value, '$[0]')
    AND originator_version = json_extract(tip.value, '$[1]')
)"""


class _Sql:
    def __init__(self, cursor: SQLiteCursor) -> None:
        self._cursor = cursor

    def run(self, statement: str, *parameters: object) -> list[Row]:
        self._cursor.execute(statement, parameters)
        return list(self._cursor.fetchall())

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._cursor.executemany(statement, rows)


def _begin_writing(sql: Sql) -> None:
    """The library's transactions are deferred, and one that reads first cannot wait its turn."""
    sql.run("DELETE FROM migrations WHERE false")


class _Recorder(SQLiteApplicationRecorder):
    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        """As the library's, but without a transaction around one statement."""
        statement, bounds = selecting(gt, lte, desc, limit)
        with self.datastore.get_connection(commit=False) as connection, connection.cursor() as c:
            c.row_factory = None
            return selected(originator_id, c.execute(statement, (originator_id, *bounds)))

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """With the fingerprints, and only if the tips are the events that the writers saw."""
        with self.datastore.transaction(commit=True) as cursor:
            sql, rows = _Sql(cursor), iter(stored_events)
            for fingerprint in kwargs.get("fingerprints", ()):
                fingerprint.save(sql)
            if len(stored_events) > _LONG_COMMIT and kwargs.get("consecutive"):
                # If the first row follows its stream's last, so do the rest. Checking each one
                # would double the time, and nobody else sees the table without its triggers.
                _insert(sql, islice(rows, 1))
                with _lifted(sql, "refuse_gap"), _lifted(sql, "refuse_replace"):
                    _insert(sql, rows)
            else:
                _insert(sql, rows)
            # Last, since a transaction that begins by reading cannot wait for its turn to write.
            if (tips := kwargs.get("tips")) and sql.run(_CHANGED_TIP, json.dumps(tips)):
                raise Overtaken


def _insert(sql: Sql, rows: Iterable[StoredEvent]) -> None:
    _insert_many(sql, f"stored_events ({', '.join(_COLUMNS)})", map(attrgetter(*_COLUMNS), rows))


def _insert_many(sql: Sql, table: str, rows: Iterator[Sequence[object]]) -> None:
    """Many to a statement, since after each SQLite saves its counters and FTS5 its index."""

    def insert(batch: list[Sequence[object]]) -> None:
        values = ", ".join([f"({', '.join('?' * len(batch[0]))})"] * len(batch))
        sql.run(f"INSERT INTO {table} VALUES {values}", *chain.from_iterable(batch))

    if first := list(islice(rows, _ROWS_AT_ONCE)):
        insert(first)
    if len(first) == _ROWS_AT_ONCE:
        # SQLite works without Python's lock, so each batch is made while the last is stored.
        with ThreadPoolExecutor(1) as inserter:
            batch = list(islice(rows, _ROWS_AT_ONCE))
            while batch:
                inserted = inserter.submit(insert, batch)
                batch = list(islice(rows, _ROWS_AT_ONCE))
                inserted.result()


class Sqlite(Database):
    dialect = "sqlite"
    scrubs_wholly = True
    failures = (PersistenceError, sqlite3.Error, OSError)

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        if lack := _lack():
            raise self.unavailable(
                f"this Python's SQLite {lack}. Tuonela needs 3.35 or later, with FTS5 and JSON: "
                "install a newer Python, or use PostgreSQL"
            )
        path = path.resolve()  # so that no name, not even ":memory:", is special to SQLite
        self._datastore = Datastore(path)
        with self.explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # it will hold private text
            self._migrate()
        self.recorder = _Recorder(self._datastore)
        with suppress(Unavailable), self.explaining():  # an unfinished purge stops no other work
            self._finish_any_purge(path)

    @contextmanager
    def transaction(self, *, patient: bool = False) -> Iterator[Sql]:
        # Taken as a reader, since the pool makes readers queue behind a waiting writer.
        with (
            self.explaining(),
            self._datastore.get_connection(commit=False) as connection,
            connection.transaction(commit=True) as cursor,
        ):
            sql = _Sql(cursor)
            if patient:
                _until_unlocked(lambda: _begin_writing(sql))
            else:
                _begin_writing(sql)
            yield sql

    def query(self, statement: str, *parameters: object) -> list[Row]:
        with self.explaining(), self._datastore.transaction(commit=False) as cursor:
            return _Sql(cursor).run(statement, *parameters)

    def take_turn(self, sql: Sql) -> None:
        """Every transaction that may write has the whole file to itself."""

    def add_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        _insert(sql, rows)

    def replace_events(self, sql: Sql, tombstone: StoredEvent) -> None:
        with _lifted(sql, "refuse_delete"):
            sql.run("DELETE FROM stored_events WHERE originator_id = ?", tombstone.originator_id)
        self.add_events(sql, [tombstone])

    def rewrite_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        where = "originator_id = ? AND originator_version = ?"
        with _lifted(sql, "refuse_update"):
            sql.run_many(
                f"UPDATE stored_events SET state = ? WHERE {where}",
                ((row.state, row.originator_id, row.originator_version) for row in rows),
            )

    def note_purge(self, sql: Sql) -> None:
        note_purge(sql)

    def scrub(self) -> None:
        with self.explaining():
            if not self._datastore.log.finish_purge(PATIENT_SECONDS, waits_for_readers=True):
                raise Unavailable(f"Another program is reading {self.name}; close that program")

    def add_passages(self, sql: Sql, passages: Iterable[IndexRow]) -> None:
        columns = "session, place, step_id, characters, text, words"
        _insert_many(sql, f"passages ({columns})", iter(passages))

    def matching(self, phrases: list[list[str]]) -> tuple[str, object]:
        query = " AND ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
        return "passages.id IN (SELECT rowid FROM passage_words WHERE passage_words MATCH ?)", query

    def close(self) -> None:
        self._datastore.close()

    def is_full(self, error: BaseException) -> bool:
        return self._datastore.is_full(error)

    def check(self) -> None:
        with self.explaining(), self._datastore.connect() as connection:
            [found] = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if found != "ok":
            raise self._corrupt()

    def unavailable(self, cause: object) -> Unavailable:
        error = getattr(cause, "__cause__", None) or cause
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            return super().unavailable(
                "the file is not a database. If it was your archive, its start is damaged: "
                "keep it, and restore your latest backup into a new file"
            )
        if name.startswith("SQLITE_CORRUPT") or str(error).startswith("Could not decode to UTF-8"):
            return self._corrupt()
        return super().unavailable(cause)

    def _corrupt(self) -> Corrupt:
        return Corrupt(
            f"The file {self.name} is damaged. Stop any server, and keep a copy of the file. Then "
            "save what can be read with “tuonela backup FILE --salvage”, and restore that into a "
            "new archive"
        )

    def _finish_any_purge(self, path: Path) -> None:
        """A rewriting with no room for its two copies would only fill the disk at every start."""
        if purge := self.query("PRAGMA user_version")[0][0]:
            has_room = shutil.disk_usage(path.parent).free > 2 * path.stat().st_size
            if purge < 0 or has_room:
                self._datastore.log.finish_purge(0, waits_for_readers=False)

    def _migrate(self) -> None:
        with self._datastore.connect() as connection:
            if not self.pending_migrations(self._applied(connection)):
                return
            _until_unlocked(lambda: connection.execute("PRAGMA journal_mode = WAL"))
            connection.execute("BEGIN IMMEDIATE")
            for number, script in self.pending_migrations(self._applied(connection)):
                for statement in _statements(script):
                    connection.execute(statement)
                connection.execute("INSERT INTO migrations (number) VALUES (?)", [number])
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute("COMMIT")

    def _applied(self, connection: sqlite3.Connection) -> int:
        about = "SELECT application_id, (SELECT count(*) FROM sqlite_master)"
        owner, tables = connection.execute(f"{about} FROM pragma_application_id").fetchone()
        if not tables:
            return 0
        if owner != _APPLICATION_ID:
            raise self.unavailable("it is not a Tuonela archive")
        return int(connection.execute("SELECT max(number) FROM migrations").fetchone()[0] or 0)


@contextmanager
def _lifted(sql: Sql, trigger: str) -> Iterator[None]:
    """Within a transaction. Whoever mended a row by hand may have left the trigger off."""
    found = sql.run("SELECT sql FROM sqlite_master WHERE name = ?", trigger)
    sql.run(f"DROP TRIGGER IF EXISTS {trigger}")
    yield
    for each in found:
        sql.run(each["sql"])


def _lack() -> str | None:
    """Python uses whichever SQLite the system has."""
    if sqlite3.sqlite_version_info < _OLDEST:
        return f"is {sqlite3.sqlite_version}"
    with closing(sqlite3.connect(":memory:")) as connection:
        for feature, statement in _FEATURES.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                return f"was built without {feature}"
    return None


def _until_unlocked(action: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENT_SECONDS
    while True:
        try:
            action()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit, and so give up the lock."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
