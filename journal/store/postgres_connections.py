"""Connections to PostgreSQL, which bear with a slow link and give up on a silent one."""

import os
import selectors
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from eventsourcing.persistence import IntegrityError
from eventsourcing.postgres import PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ConnectionTimeout, UniqueViolation
from psycopg.rows import DictRow, dict_row

from journal.store.database import Database, Row

ANSWER_SECONDS = 3.5  # so that an outage is a 503 within five
PATIENT_SECONDS = 600
_PROBE_SECONDS = 1.5  # long enough to turn away the requests that queued meanwhile
_SLOWEST_LINK = 32_000  # bytes a second
_IDLE_CONNECTIONS = 8
# For one look at one socket, the default selector takes four system calls where these take one.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)

_Exchange = Generator[Any, Any, Any]  # yields what it waits for, and is sent what is ready, if any


class _Silence(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[DictRow]):
    """Gives up on a server that has stopped answering, which no server setting can do."""

    patience: float = ANSWER_SECONDS  # for one silence, and not for the whole answer

    def allow_for_sending(self, size: int) -> None:
        """Buffers and tunnels take megabytes at once, and nothing is heard while they drain."""
        self.patience += size / _SLOWEST_LINK

    def wait(self, gen: _Exchange, *args: Any, **kwargs: Any) -> Any:
        return super().wait(self._until_silence(gen), *args, **kwargs)

    def _until_silence(self, exchange: _Exchange) -> _Exchange:
        """psycopg wakes an exchange ten times a second, even if its socket has not stirred."""
        deadline = 0.0
        try:
            awaited = next(exchange)
            while True:
                if ready := (yield awaited):
                    deadline = 0.0
                elif not deadline:
                    deadline = time.monotonic() + self.patience
                elif time.monotonic() > deadline:
                    self.pgconn.finish()
                    raise _Silence("the server did not answer in time")
                awaited = exchange.send(ready)
        except StopIteration as done:
            return done.value

    @property
    def hung_up(self) -> bool:
        """An idle connection has something to read only when the server has ended it."""
        with _Selector() as selector:
            selector.register(self.fileno(), selectors.EVENT_READ)
            return bool(selector.select(0))


class Statements:
    """A connection as `Sql`."""

    def __init__(self, connection: psycopg.Connection[DictRow]) -> None:
        self._connection = connection

    def run(self, statement: str, *parameters: object) -> list[Row]:
        cursor = self._connection.execute(statement.replace("?", "%s"), parameters)
        reads = statement.startswith(("SELECT", "WITH")) or "RETURNING" in statement
        return cursor.fetchall() if reads else []

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.cursor().executemany(statement.replace("?", "%s"), rows)

    def copy(
        self, statement: str, rows: Iterable[Sequence[object]], types: Sequence[str] = ()
    ) -> None:
        """The server stores the first rows while later ones are made. Binary needs `types`."""
        with self._connection.cursor().copy(statement) as copy:
            if types:
                copy.set_types(types)
            for row in rows:
                copy.write_row(row)


class Datastore(PostgresDatastore):
    """Replaces the library's pool, which takes no URL, hides why it failed, and waits for minutes.

    psycopg_pool itself is no better here: it reports any outage as a timeout, after the full wait.

    Failures leave here as `Unavailable`, which the library does not retry: a blind retry can
    report a conflict for a write that did commit.
    """

    def __init__(self, url: str, database: Database) -> None:
        super().__init__("", "", "", "", "", originator_id_type="text")
        self._settings: dict[str, Any] = {"connect_timeout": 3, **conninfo_to_dict(url)}
        self._unavailable = database.unavailable
        self._idle: deque[Connection] = deque()
        self._process = os.getpid()
        self._outage: psycopg.Error | None = None
        self._next_probe = 0.0
        self._probing = threading.Lock()

    @contextmanager
    def get_connection(self) -> Iterator[Connection]:
        connection = None
        try:
            connection = self._probe() if self._outage else self._take()
            yield connection
        except UniqueViolation as error:
            raise IntegrityError(str(error)) from error
        except (psycopg.Error, UnicodeError) as error:
            if isinstance(error, _Silence | ConnectionTimeout):
                self._outage, self._next_probe = error, time.monotonic() + _PROBE_SECONDS
            raise self._unavailable(error) from error
        finally:
            if connection:
                self._give_back(connection)

    def register_type_adapters(self) -> None:
        """Rows are sent as arrays, so the library's composite type is not needed."""

    def close(self) -> None:
        with suppress(IndexError, AttributeError):
            while self._process == os.getpid():
                self._idle.pop().close()

    def _probe(self) -> Connection:
        """While the server is silent, one thread waits for it and the rest fail at once.

        Otherwise every thread would be waiting, and requests would queue for minutes.
        """
        if time.monotonic() < self._next_probe or not self._probing.acquire(blocking=False):
            raise self._unavailable(self._outage)
        try:
            self.close()
            connection = self._take()
            connection.execute("SELECT 1")
            self._outage = None
            return connection
        finally:
            self._probing.release()

    def _take(self) -> Connection:
        if self._process != os.getpid():
            self._idle, self._process = deque(), os.getpid()
        with suppress(IndexError):
            while (connection := self._idle.pop()).hung_up:
                connection.close()
            return connection
        connection = Connection.connect(
            autocommit=True, row_factory=dict_row, **{**self._settings, "client_encoding": "utf8"}
        )
        # A frozen client must not keep the append lock from everyone else.
        connection.execute(
            "SET idle_in_transaction_session_timeout = '2min';"
            " SET default_transaction_isolation = 'read committed'"
        )
        return connection

    def _give_back(self, connection: Connection) -> None:
        connection.patience = ANSWER_SECONDS
        idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        if idle and len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close()
