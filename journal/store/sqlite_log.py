"""Keeping SQLite's write-ahead log short, and getting purged words out of it and the file.

SQLite's own checkpoints run while others write. Up to 3.51.2, one that meets a writer who starts
the log again can lose committed pages (https://sqlite.org/wal.html#walresetbug). So they are off,
and ours run only while we hold the write lock. The modes FULL and TRUNCATE would not do: they carry
on without that lock if they cannot get it, and they keep it while they wait for readers.
"""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from journal.store.database import Sql

_LONGEST = 4 * 2**20  # bytes, which is about where SQLite would checkpoint
_BRIEF_SECONDS = 0.05
_READER_SECONDS = 5
_EMPTY_PAGES = 3  # a log this short holds only the write that started it again


def configure(connection: sqlite3.Connection) -> sqlite3.Connection:
    """The log's file is cut back whenever it starts again, so its size shows when it has grown."""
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

    def tidy(self, writer: sqlite3.Connection) -> None:
        """Follows a commit, so it must not fail. What is left undone waits for the next one."""
        with suppress(sqlite3.Error, OSError):
            if (purge := unfinished_purge(writer)) < 0:
                with self._connect(_BRIEF_SECONDS) as connection:
                    self._empty(connection, purge)
            elif self._file.stat().st_size > _LONGEST:
                with self._connect(_BRIEF_SECONDS) as connection:
                    self._checkpoint(connection)

    def finish_purge(self, lock_seconds: float, *, waits_for_readers: bool) -> bool:
        """False if some reader still needs the old pages. No lock is held while it waits."""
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
        """Once all of the log is in the file, the next write starts it again and cuts it short."""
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

    def _checkpoint(self, connection: sqlite3.Connection) -> bool:
        """Whether all of the log is now in the file. It takes a second connection to do it."""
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
