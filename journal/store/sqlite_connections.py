"""Connections to an SQLite file, which go on reading when its disk is full."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path, PurePath

from eventsourcing.sqlite import SQLiteConnection, SQLiteConnectionPool, SQLiteDatastore

from journal.store.sqlite_log import WriteAheadLog, configure

_LOCK_SECONDS = 4
PATIENT_SECONDS = 600
_NO_ROOM = 2**20  # bytes


class _Pool(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        """The library's keep one statement, and so compile each anew, with all of its triggers."""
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
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)


class Datastore(SQLiteDatastore):
    """The first to open a file makes an index of its write-ahead log, in 32 kB beside it.

    While there is no room for that, connections only read, and keep the index in their memory.
    """

    def __init__(self, path: Path) -> None:
        self._folder, self._uri = path.parent, uri_of(path)
        super().__init__(self._uri, originator_id_type="text")
        self.pool = _Pool(
            db_name=self._uri, pool_size=8, max_overflow=100, pool_timeout=_LOCK_SECONDS
        )
        self.log = WriteAheadLog(path, self._uri)
        self._only_reading = False
        # A process's connections share one handle on the index, even one that cannot write.
        self._alone = threading.RLock()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """A patient connection, outside the pool."""
        with self._alone:
            with _open(self._uri) as connection:
                self._only_reading = not self._has_room(connection)
                if not self._only_reading:
                    yield connection
                    return
            with _reading(self._uri) as connection:
                yield connection

    @contextmanager
    def get_connection(self, *, commit: bool) -> Iterator[SQLiteConnection]:
        if self._only_reading:
            with self.connect() as connection:
                if self._only_reading:
                    connection.row_factory = sqlite3.Row
                    yield SQLiteConnection(connection, max_age=None)
                    return
        pooled = self.pool.get_connection(is_writer=commit)
        try:
            connection = pooled._sqlite_conn
            changes = connection.total_changes
            yield pooled
            if connection.total_changes != changes:
                self.log.tidy(connection)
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
    """No read can begin while another process tries to make the index, so one is held open."""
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
    """SQLite takes no host in a URI, so a network path's server goes in the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"
