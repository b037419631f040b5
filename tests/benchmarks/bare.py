"""The driver alone, psycopg or sqlite3: the limit that the database sets on a piece of work."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

_COLUMNS = "originator_id, originator_version, topic, state"
_TABLE = "CREATE TABLE IF NOT EXISTS bare (id text, version bigint, topic text, state bytea)"


class Bare:
    def __init__(self, url: str) -> None:
        self._connection: Any
        if url.startswith("postgresql:"):
            self._connection, self._mark = psycopg.connect(url, autocommit=True), "%s"
            self._writer = self._connection
        else:
            # It writes to a file of its own, as the library does, so that ours is not disturbed.
            self._connection, self._writer = (
                sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
                for path in (url, f"{url}.bare")
            )
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._mark = "?"
        self._writer.execute(_TABLE)

    def close(self) -> None:
        self._connection.close()
        self._writer.close()

    def select(self, stream: str) -> list[Any]:
        statement = f"SELECT {_COLUMNS} FROM stored_events WHERE originator_id = {self._mark}"
        ordered = f"{statement} ORDER BY originator_version"
        return list(self._cursor().execute(ordered, [stream]).fetchall())

    def streams(self) -> list[str]:
        statement = "SELECT originator_id FROM stored_events WHERE originator_version = 1"
        return [stream for (stream,) in self._connection.execute(statement)]

    def insert(self, rows: Sequence[Any]) -> None:
        """In one transaction, to a table with no index or trigger."""
        self._writer.execute("BEGIN")
        cursor = self._writer.cursor()
        if self._mark == "?":
            cursor.executemany("INSERT INTO bare VALUES (?, ?, ?, ?)", rows)
        else:
            with cursor.copy("COPY bare FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        self._writer.execute("COMMIT")

    def _cursor(self) -> Any:
        return (
            self._connection.cursor() if self._mark == "?" else self._connection.cursor(binary=True)
        )


def drop(url: str) -> None:
    if url.startswith("postgresql:"):
        with psycopg.connect(url, dbname="postgres", autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {conninfo_to_dict(url)['dbname']}")
    else:
        Path(url).unlink()


def reading_and_writing(url: str) -> tuple[float, float]:
    """The seconds to read every event of an archive, and to write them all again."""
    reading = writing = 0.0
    with closing(Bare(url)) as bare:
        for stream in bare.streams():
            start = time.perf_counter()
            rows = bare.select(stream)
            read = time.perf_counter()
            bare.insert(rows)
            reading, writing = reading + read - start, writing + time.perf_counter() - read
    return reading, writing
