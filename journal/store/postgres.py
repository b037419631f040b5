"""PostgreSQL, through the `eventsourcing` library's recorder and connections of our own."""

import os
import re
import selectors
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from itertools import islice
from typing import Any
from uuid import UUID

import psycopg
from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent
from eventsourcing.postgres import (
    PostgresAggregateRecorder,
    PostgresApplicationRecorder,
    PostgresDatastore,
)
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ConnectionTimeout, DuplicateTable, UniqueViolation
from psycopg.rows import DictRow, dict_row, tuple_row

from journal.errors import Unavailable
from journal.store.database import Database, Fingerprint, IndexRow, Row, Sql

_ANSWER_SECONDS = 3.5  # so that an outage is a 503 within five
_PROBE_SECONDS = 1.5  # long enough to turn away the requests that queued meanwhile
_PATIENT_SECONDS = 600
_BULK_ROWS = 500
_ROWS_AT_ONCE = 2_000
_IDLE_CONNECTIONS = 8
_MIGRATING, _APPENDING = 0x7475_6F6E_01, 0x7475_6F6E_02  # advisory locks
# After a bare @ or / in a password, the rest of it would be taken for a host or a database name.
_SPILT_PASSWORD = re.compile(r"\w+://(?:[^@/]*@|[^@/?]*/)[^?]*@")
_COLUMNS = ("originator_id", "originator_version", "topic", "state")
_LAST_VERSION = 2**62
_SELECT = (
    "SELECT originator_version, topic, state FROM stored_events WHERE originator_id = %s"
    " AND originator_version > %s AND originator_version <= %s"
    " ORDER BY originator_version {order} LIMIT %s"
)
_INSERT = (
    f"INSERT INTO stored_events ({', '.join(_COLUMNS)}) SELECT new.*"
    " FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::bytea[]) AS new"
)
# Writers take turns, so that notification ids commit in order. The library's table lock would do
# too, but needs the right to update or delete events. No row can be made before `turn` has run.
_APPEND = f"""
    WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock({_APPENDING})),
    given AS (SELECT %s::text AS session, %s::int, %s::text, %s::boolean FROM turn),
    fingerprint AS ({Fingerprint.upsert("SELECT * FROM given WHERE session IS NOT NULL")})
    {_INSERT}, turn
"""


class _Silence(psycopg.OperationalError):
    pass


class _Connection(psycopg.Connection[DictRow]):
    """Gives up on a server that has stopped answering, which no server setting can do."""

    patience: float = _ANSWER_SECONDS

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise _Silence("the server did not answer in time") from None

    @property
    def hung_up(self) -> bool:
        """An idle connection has something to read only when the server has ended it."""
        with selectors.DefaultSelector() as selector:
            selector.register(self.fileno(), selectors.EVENT_READ)
            return bool(selector.select(0))


class _Sql:
    def __init__(self, connection: psycopg.Connection[DictRow]) -> None:
        self._connection = connection

    def run(self, statement: str, *parameters: object) -> list[Row]:
        cursor = self._connection.execute(statement.replace("?", "%s"), parameters)
        reads = statement.startswith(("SELECT", "WITH")) or "RETURNING" in statement
        return cursor.fetchall() if reads else []

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.cursor().executemany(statement.replace("?", "%s"), rows)


class _Datastore(PostgresDatastore):
    """Replaces the library's pool, which takes no URL, hides why it failed, and waits for minutes.

    psycopg_pool itself is no better here: it reports any outage as a timeout, after the full wait.

    Failures leave here as `Unavailable`, which the library does not retry: a blind retry can
    report a conflict for a write that did commit.
    """

    def __init__(self, url: str, database: Database) -> None:
        super().__init__("", "", "", "", "", originator_id_type="text")
        self._settings: dict[str, Any] = {"connect_timeout": 3, **conninfo_to_dict(url)}
        self._unavailable = database.unavailable
        self._idle: deque[_Connection] = deque()
        self._process = os.getpid()
        self._outage: psycopg.Error | None = None
        self._next_probe = 0.0
        self._probing = threading.Lock()

    @contextmanager
    def get_connection(self) -> Iterator[_Connection]:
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

    def _probe(self) -> _Connection:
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

    def _take(self) -> _Connection:
        if self._process != os.getpid():
            self._idle, self._process = deque(), os.getpid()
        with suppress(IndexError):
            while (connection := self._idle.pop()).hung_up:
                connection.close()
            return connection
        connection = _Connection.connect(
            autocommit=True, row_factory=dict_row, **{**self._settings, "client_encoding": "utf8"}
        )
        # A frozen client must not keep the append lock from everyone else.
        connection.execute(
            "SET idle_in_transaction_session_timeout = '2min';"
            " SET default_transaction_isolation = 'read committed'"
        )
        return connection

    def _give_back(self, connection: _Connection) -> None:
        connection.patience = _ANSWER_SECONDS
        idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        if idle and len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close()


class _Recorder(PostgresApplicationRecorder):
    # The library's plain path, which is one statement and so one round trip.
    insert_events = PostgresAggregateRecorder.insert_events

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        """As the library's, but in binary and without a dictionary for each row."""
        statement = _SELECT.format(order="DESC" if desc else "ASC")
        bounds = gt or 0, _LAST_VERSION if lte is None else lte, limit
        with (
            self.datastore.get_connection() as connection,
            connection.cursor(binary=True, row_factory=tuple_row) as cursor,
        ):
            rows = cursor.execute(statement, (originator_id, *bounds), prepare=True).fetchall()
        return [StoredEvent(originator_id, *row) for row in rows]

    def _insert_stored_events(
        self, curs: psycopg.Cursor[DictRow], stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> None:
        if len(stored_events) > _BULK_ROWS and isinstance(curs.connection, _Connection):
            curs.connection.patience = _PATIENT_SECONDS
        fingerprint = kwargs.get("fingerprint") or (None,) * len(Fingerprint._fields)
        # The driver holds several copies of what it sends, so a long import goes in parts.
        later = range(_ROWS_AT_ONCE, len(stored_events), _ROWS_AT_ONCE)
        with curs.connection.transaction() if later else nullcontext():
            first = _columns(stored_events[:_ROWS_AT_ONCE])
            curs.execute(_APPEND, [*fingerprint, *first], prepare=True)
            for start in later:
                curs.execute(_INSERT, _columns(stored_events[start : start + _ROWS_AT_ONCE]))


@lru_cache(maxsize=512)
def _vector(length: int) -> str:
    """A `tsvector` to fill with words, since PostgreSQL's own parser would differ by locale."""
    return " ".join(f"'%s':{place}" for place in range(1, length + 1))


def _columns(rows: Sequence[StoredEvent]) -> list[list[Any]]:
    return [[getattr(row, name) for row in rows] for name in _COLUMNS]


class Postgres(Database):
    dialect = "postgres"
    failures = (PersistenceError,)

    def __init__(self, url: str) -> None:
        parts = _read_url(url)
        self.name = f"“{parts.get('dbname', '')}” on {parts.get('host', 'this machine')}"
        self._datastore = _Datastore(url, self)
        self._datastore.schema = self._migrate()
        self.recorder = _Recorder(self._datastore)

    @contextmanager
    def transaction(self, *, patient: bool = False) -> Iterator[Sql]:
        with self._datastore.get_connection() as connection:
            connection.patience = _PATIENT_SECONDS if patient else _ANSWER_SECONDS
            with connection.transaction():
                yield _Sql(connection)

    def query(self, statement: str, *parameters: object) -> list[Row]:
        with self._datastore.get_connection() as connection:
            return _Sql(connection).run(statement, *parameters)

    def take_turn(self, sql: Sql) -> None:
        # Not the appenders' own lock: they hold the table while they wait for that.
        sql.run("LOCK TABLE stored_events, photographs IN SHARE ROW EXCLUSIVE MODE")

    def add_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        sql.run(_INSERT, *_columns(rows))

    def replace_events(self, sql: Sql, tombstone: StoredEvent) -> None:
        sql.run("SELECT purge_session(?, ?)", tombstone.originator_id, tombstone.state)

    def rewrite_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        sql.run("ALTER TABLE stored_events DISABLE TRIGGER immutable")  # only its owner may
        sql.run(
            "UPDATE stored_events SET state = new.state"
            " FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::bytea[])"
            " AS new (id, version, topic, state)"
            " WHERE originator_id = new.id AND originator_version = new.version",
            *_columns(rows),
        )
        sql.run("ALTER TABLE stored_events ENABLE TRIGGER immutable")

    def scrub(self) -> None:
        with self._datastore.get_connection() as connection:
            connection.patience = _PATIENT_SECONDS
            connection.execute("VACUUM stored_events, photographs, passages, catalogue")

    def add_passages(self, sql: Sql, passages: Iterable[IndexRow]) -> None:
        rows = ((*each[:-1], _vector(len(each.words)) % tuple(each.words)) for each in passages)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            sql.run(
                "INSERT INTO passages (session, place, step_id, characters, text, words)"
                " SELECT * FROM unnest(%b::text[], %b::int[], %b::text[], %b::text[], %b::text[],"
                " %b::text[]::tsvector[])",
                *map(list, zip(*batch, strict=True)),
            )

    def matching(self, phrases: list[list[str]]) -> tuple[str, object]:
        query = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in phrases)
        return "words @@ ?::tsquery", query

    def close(self) -> None:
        self._datastore.close()

    def _migrate(self) -> str:
        """Bring the tables up to date, and say which schema they are in."""
        with self._datastore.get_connection() as connection:
            sql = _Sql(connection)
            [about] = sql.run("SELECT current_schema(), current_setting('server_encoding') AS code")
            if about["code"] != "UTF8":
                raise self.unavailable(f"its encoding is {about['code']}, and must be UTF8")
            if self.pending_migrations(_applied(sql)):
                connection.patience = _PATIENT_SECONDS
                with connection.transaction():
                    sql.run("SELECT pg_advisory_xact_lock(?)", _MIGRATING)
                    for number, script in self.pending_migrations(_applied(sql)):
                        try:
                            connection.execute(script)
                        except DuplicateTable as error:
                            raise self.unavailable(f"not a Tuonela archive: {error}") from None
                        sql.run("INSERT INTO migrations (number) VALUES (?)", number)
            return str(about["current_schema"])


def _read_url(url: str) -> Mapping[str, object]:
    # The driver's own message would repeat the password.
    with suppress(psycopg.Error, UnicodeError):
        if not _SPILT_PASSWORD.match(url):
            return conninfo_to_dict(url)
    raise Unavailable(
        "The database URL cannot be read; it should look like "
        "postgresql://user:password@host:5432/name, with odd characters percent-encoded"
    )


def _applied(sql: Sql) -> int:
    ours = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename IN (?, ?)"
    if len(sql.run(ours, "migrations", "stored_events")) < 2:
        return 0
    return int(sql.run("SELECT max(number) AS last FROM migrations")[0]["last"] or 0)
