"""An SQLite file: its connections, write-ahead log and statements.

SQLite's own checkpoints run while others write. Up to 3.51.2, one that meets a writer who starts
the log again can lose committed pages (https://sqlite.org/wal.html#walresetbug). So they are off,
and ours run only while we hold the write lock. The modes FULL and TRUNCATE would not do: they carry
on without that lock if they cannot get it, and they keep it while they wait for readers.
"""

import secrets
import shutil
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent
from eventsourcing.sqlite import (
    SQLiteApplicationRecorder,
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
)

from journal.errors import Corrupt, Unavailable
from journal.store.codec import Lines, encode
from journal.store.database import (
    CLIPS,
    EVENT_COLUMNS,
    INDEX_COLUMNS,
    PATIENT_SECONDS,
    Database,
    Fingerprint,
    Fold,
    IndexRow,
    Row,
    Sql,
    Term,
    Tip,
    selected,
    selecting,
    with_folded,
)

_LONGEST = 4 * 2**20  # bytes, which is about where SQLite would checkpoint
_SLOW_TO_COPY = 4 * _LONGEST
_BRIEF_SECONDS = 0.05
_READER_SECONDS = 5
_EMPTY_PAGES = 3  # a log this short holds only the write that started it again
_LOCK_SECONDS = 4
_NO_ROOM = 2**20  # bytes
_OLDEST = (3, 35)  # for RETURNING
_FEATURES = {"FTS5": "CREATE VIRTUAL TABLE words USING fts5(word)", "JSON": "SELECT json('1')"}
_FEW_ROWS = 100
_ROWS_UNAIDED = 3_000
_ROWS_AT_ONCE = 1_000
_BATCHES_AHEAD = 4
_LONG_COMMIT = 1_000  # events
_APPLICATION_ID = 0x54554F4E  # "TUON", so that another program's file is left alone
_COMMIT = "INSERT INTO commits (tips, events, fingerprints) VALUES (?, ?, ?)"


# Keeping SQLite's write-ahead log short, and getting purged words out of it and the file.


def configure(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Turn off checkpoints, and cut the log back on restart, so that its size shows growth."""
    connection.execute("PRAGMA wal_autocheckpoint = 0")
    connection.execute(f"PRAGMA journal_size_limit = {_LONGEST}")
    return connection


def note_purge(sql: Sql) -> None:
    """The file's `user_version` says what a purge has left to do, so that anyone can finish it.

    It is positive until the file is rewritten, negative until the log is emptied, and then zero.
    Each purge has its own number, so that finishing one is not taken for finishing a later one.
    """
    sql.run(f"PRAGMA user_version = {1 + secrets.randbelow(2**31 - 1)}")


class WriteAheadLog:
    def __init__(self, path: Path, uri: str) -> None:
        self._file = path.with_name(f"{path.name}-wal")
        self._uri = uri
        self._checkpointer: threading.Thread | None = None
        self._next_look = 0.0

    def tidy(self, writer: sqlite3.Connection) -> None:
        """Checkpoint after a commit if one is due. On any failure, the next commit tries again."""
        with suppress(sqlite3.Error, OSError, RuntimeError):  # the last, if no thread can start
            if (purge := unfinished_purge(writer)) < 0:
                with self._connect(_BRIEF_SECONDS) as connection:
                    self._empty(connection, purge)
            elif (size := self._file.stat().st_size) > _SLOW_TO_COPY:
                # The commit is already safe in the log, so its writer need not wait for the copy.
                checkpointer = threading.Thread(target=self._try_checkpoint)
                checkpointer.start()
                self._checkpointer = checkpointer
            elif size > _LONGEST:
                self._try_checkpoint()

    def tidy_soon(self, writer: sqlite3.Connection) -> None:
        """Tidy after a short commit, unless a look just now found no purge to finish."""
        if (now := time.monotonic()) >= self._next_look:
            self.tidy(writer)
            with suppress(sqlite3.Error):
                self._next_look = 0 if unfinished_purge(writer) else now + _BRIEF_SECONDS

    def wait_for_checkpoint(self) -> None:
        """Call this before writing, since a long checkpoint could outlast a wait for the lock."""
        if checkpointer := self._checkpointer:
            checkpointer.join()

    def finish_purge(self, lock_seconds: float, *, waits_for_readers: bool) -> bool:
        """Scrub the files. Return False if a reader still needs the old pages after a wait."""
        with self._connect(lock_seconds) as connection:
            if (purge := unfinished_purge(connection)) > 0:
                connection.execute("INSERT INTO passage_words (passage_words) VALUES ('rebuild')")
                connection.execute("VACUUM")
                _advance(connection, purge, -purge)
            deadline = time.monotonic() + (_READER_SECONDS if waits_for_readers else 0)
            while purge and not self._empty(connection, -abs(purge)):
                if time.monotonic() > deadline:
                    return False
                time.sleep(_BRIEF_SECONDS)
        return True

    def _empty(self, connection: sqlite3.Connection, purge: int) -> bool:
        """Empty the log: checkpoint it, and then write once, which restarts and truncates it."""
        if not self._checkpoint(connection):
            return False
        connection.execute("PRAGMA journal_size_limit = 0")
        with _write_lock(connection):
            connection.execute(f"PRAGMA user_version = {unfinished_purge(connection)}")
        [page] = connection.execute("PRAGMA page_size").fetchone()
        if self._file.stat().st_size > _EMPTY_PAGES * page:
            return False
        _advance(connection, purge, 0)
        return True

    def _try_checkpoint(self) -> None:
        with suppress(sqlite3.Error, OSError), self._connect(_BRIEF_SECONDS) as connection:
            self._checkpoint(connection)

    def _checkpoint(self, connection: sqlite3.Connection) -> bool:
        """Checkpoint on a second connection. Return whether all of the log is now in the file."""
        with self._connect(_BRIEF_SECONDS) as other, _write_lock(connection):
            busy, frames, copied = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        return not busy and bool(frames == copied)

    def _connect(self, lock_seconds: float) -> closing[sqlite3.Connection]:
        connection = sqlite3.connect(self._uri, lock_seconds, isolation_level=None, uri=True)
        return closing(configure(connection))


def unfinished_purge(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _advance(connection: sqlite3.Connection, before: int, after: int) -> None:
    with _write_lock(connection):
        if unfinished_purge(connection) == before:
            connection.execute(f"PRAGMA user_version = {after}")


@contextmanager
def _write_lock(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


# Connections to an SQLite file, which go on reading when its disk is full.


class _LastUsedFirst(deque[SQLiteConnection]):
    """A write empties every other connection's cache of pages, so taking turns would waste them."""

    def popleft(self) -> SQLiteConnection:
        return self.pop()


class _Pool(SQLiteConnectionPool):
    def __init__(self, uri: str) -> None:
        super().__init__(db_name=uri, pool_size=8, max_overflow=100, pool_timeout=_LOCK_SECONDS)
        self._pool = _LastUsedFirst()

    def _create_connection(self) -> SQLiteConnection:
        """Cache statements. The library's connections compile each anew, with its triggers."""
        connection = sqlite3.connect(
            self.db_name,
            _LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=32,
            uri=True,
        )
        configure(connection)
        connection.execute("PRAGMA journal_mode = WAL")  # a file made from a dump has lost it
        # Otherwise each long statement writes the pages that it changes to a temporary file too.
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)


class Datastore(SQLiteDatastore):
    """The first to open a file makes an index of its write-ahead log, in 32 kB beside it.

    While there is no room for that, connections only read, and keep the index in their memory.
    """

    def __init__(self, path: Path) -> None:
        self._folder, self._uri = path.parent, uri_of(path)
        super().__init__(self._uri, originator_id_type="text")
        self.pool = _Pool(self._uri)
        self.log = WriteAheadLog(path, self._uri)
        self._only_reading = False
        # A process's connections share one handle on the index, even one that cannot write.
        self._alone = threading.RLock()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Open a connection outside the pool, which waits for minutes for a lock."""
        with self._alone:
            with _open(self._uri) as connection:
                self._only_reading = not self._has_room(connection)
                if not self._only_reading:
                    yield connection
                    return
            with _reading(self._uri) as connection:
                yield connection

    @contextmanager
    def get_connection(self, *, commit: bool, is_short: bool = False) -> Iterator[SQLiteConnection]:
        if self._only_reading:
            with self.connect() as connection:
                if self._only_reading:
                    connection.row_factory = sqlite3.Row
                    yield SQLiteConnection(connection, max_age=None)
                    return
        if commit:
            self.log.wait_for_checkpoint()
        pooled = self.pool.get_connection(is_writer=commit)
        try:
            connection = pooled._sqlite_conn
            changes = connection.total_changes
            yield pooled
            if connection.total_changes != changes:
                (self.log.tidy_soon if is_short else self.log.tidy)(connection)
        finally:
            self.pool.put_connection(pooled)

    def is_full(self, error: BaseException) -> bool:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_READONLY"):
            return self._only_reading
        if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
            return True
        # Where a file cannot even be made, SQLite does not say why.
        with suppress(OSError):
            vague = name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
            return vague and shutil.disk_usage(self._folder).free < _NO_ROOM
        return False

    def _has_room(self, connection: sqlite3.Connection) -> bool:
        try:
            connection.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            if self.is_full(error):
                return False
            raise
        return True


def _open(uri: str) -> AbstractContextManager[sqlite3.Connection]:
    return closing(configure(sqlite3.connect(uri, PATIENT_SECONDS, isolation_level=None, uri=True)))


@contextmanager
def _reading(uri: str) -> Iterator[sqlite3.Connection]:
    """Open read-only, holding one read open: none can begin while a process makes the index."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        with _open(f"{uri}?mode=ro&readonly_shm=1") as connection:
            try:
                held = connection.execute("SELECT name FROM sqlite_master")
            except sqlite3.OperationalError as error:
                passing = error.sqlite_errorname == "SQLITE_READONLY_RECOVERY"
                if not passing or time.monotonic() > deadline:
                    raise
            else:
                with closing(held):
                    yield connection
                return
        time.sleep(0.005)


def uri_of(path: PurePath) -> str:
    """Make a path's URI. SQLite takes no host, so a network path's server goes in the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


# An SQLite file, through the `eventsourcing` library's recorder.


class _Sql:
    def __init__(self, cursor: SQLiteCursor) -> None:
        self._cursor = cursor

    def run(self, statement: str, *parameters: object) -> list[Row]:
        self._cursor.execute(statement, parameters)
        return list(self._cursor.fetchall())

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._cursor.executemany(statement, rows)


def _begin_writing(sql: Sql) -> None:
    """Take the write lock now, since a deferred transaction that reads first cannot wait for it."""
    sql.run("DELETE FROM migrations WHERE false")


class _Recorder(SQLiteApplicationRecorder):
    datastore: Datastore

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        """Select as the library does, but without a transaction around the one statement."""
        statement, bounds = selecting(gt, lte, desc, limit)
        with self.datastore.get_connection(commit=False) as connection, connection.cursor() as c:
            c.row_factory = None
            return selected(originator_id, c.execute(statement, (originator_id, *bounds)))

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Store events, fingerprints and clips, if the tips are still what the writers saw."""
        if len(stored_events) <= _FEW_ROWS and not kwargs.get("clips"):
            # Python's lock changes hands at each statement, so a short commit is only one.
            with self.datastore.get_connection(commit=True, is_short=True) as connection:
                connection._sqlite_conn.execute(_COMMIT, _commit(stored_events, **kwargs))
            return
        with self.datastore.transaction(commit=True) as cursor:
            sql, rows = _Sql(cursor), iter(stored_events)
            if len(stored_events) > _LONG_COMMIT and kwargs.get("consecutive"):
                # If the first row follows its stream's last, so do the rest. Checking each one
                # would double the time. Dropping a trigger is part of the transaction, so nobody
                # else sees it, and an error or a crash undoes it.
                _insert(sql, islice(rows, 1))
                with _lifted(sql, "refuse_gap"), _lifted(sql, "refuse_replace"):
                    _insert(sql, rows)
            else:
                _insert(sql, rows)
            CLIPS.save_many(sql, kwargs.get("clips", ()))
            sql.run(_COMMIT, *_commit((), **kwargs))


def _commit(
    rows: Iterable[StoredEvent],
    tips: Sequence[Tip] = (),
    fingerprints: Iterable[Fingerprint] = (),
    **_: Any,
) -> list[str]:
    events = [(r.originator_id, r.originator_version, r.topic, r.state.decode()) for r in rows]
    return [encode(items).decode() for items in (tips, events, list(fingerprints))]


def _insert(sql: Sql, rows: Iterable[StoredEvent]) -> None:
    # The driver takes a bytearray as it is, but looks for an adapter for every `bytes`.
    cells = ((r.originator_id, r.originator_version, r.topic, bytearray(r.state)) for r in rows)
    _insert_many(sql, "stored_events", EVENT_COLUMNS, cells)


def _insert_many(
    sql: Sql, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Insert many rows a statement, since SQLite and FTS5 do their bookkeeping after each one."""
    cells, width = chain.from_iterable(rows), len(columns)

    def take(count: int) -> tuple[object, ...]:
        return tuple(islice(cells, count * width))

    def insert(batch: tuple[object, ...]) -> None:
        values = ", ".join([f"({', '.join('?' * width)})"] * (len(batch) // width))
        sql.run(f"INSERT INTO {table} ({', '.join(columns)}) VALUES {values}", *batch)

    # A thread and a long statement each take milliseconds to set up, so the first rows do without.
    for _ in range(_ROWS_UNAIDED // _FEW_ROWS):
        if not (batch := take(_FEW_ROWS)):
            return
        insert(batch)
    # SQLite works without Python's lock, so each batch is made while the last is stored.
    with ThreadPoolExecutor(1) as inserter:
        waiting: deque[Future[None]] = deque()
        while batch := take(_ROWS_AT_ONCE):
            waiting.append(inserter.submit(insert, batch))
            if len(waiting) > _BATCHES_AHEAD:
                waiting.popleft().result()
        for inserted in waiting:
            inserted.result()


class Sqlite(Database):
    dialect = "sqlite"
    scrubs_wholly = True
    failures = (PersistenceError, sqlite3.Error, OSError)
    clashes = (IntegrityError, sqlite3.IntegrityError)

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
        self._datastore.log.wait_for_checkpoint()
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
        with self.explaining(), self._datastore.get_connection(commit=False) as connection:
            return connection._sqlite_conn.execute(statement, parameters).fetchall()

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

    def lines(self, stream: str) -> Lines:
        # The index gives the rows in order. If it did not, no checksum would fit them.
        [(last, topics, states)] = self.query(
            "SELECT max(originator_version), CAST(group_concat(topic, '\n') AS BLOB),"
            " CAST(group_concat(state, '\n') AS BLOB) FROM stored_events WHERE originator_id = ?",
            stream,
        )
        return Lines(last or 0, topics or b"", states or b"")

    def add_passages(self, sql: Sql, passages: Iterable[IndexRow], fold: Fold) -> None:
        rows = with_folded(passages, fold, str.isascii)  # the tokenizer folds ASCII by itself
        _insert_many(sql, "passages", (*INDEX_COLUMNS, "folded"), rows)

    def matching(self, terms: Iterable[Term]) -> tuple[str, str]:
        query = " AND ".join(f'"{word}"{"*" * is_start}' for word, is_start in terms)
        return "passages.id IN (SELECT rowid FROM passage_words WHERE passage_words MATCH ?)", query

    def close(self) -> None:
        self._datastore.log.wait_for_checkpoint()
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
        """Finish an interrupted purge. The file is rewritten only if two copies of it fit."""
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
    """Drop a trigger inside a transaction, and then put it back. An error must roll back.

    The trigger may be missing already, if someone mended a row by hand.
    """
    found = sql.run("SELECT sql FROM sqlite_master WHERE name = ?", trigger)
    sql.run(f"DROP TRIGGER IF EXISTS {trigger}")
    yield
    for row in found:
        sql.run(row["sql"])


def _lack() -> str | None:
    """Say what this system's SQLite lacks, if anything."""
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
    """Split a script into statements, since `executescript` would commit and give up the lock."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
