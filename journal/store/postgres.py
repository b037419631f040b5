"""PostgreSQL: its connections, migrations and statements."""

import json
import os
import re
import selectors
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from operator import attrgetter
from typing import Any, cast
from uuid import UUID

import psycopg
from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent
from eventsourcing.postgres import (
    PostgresApplicationRecorder,
    PostgresDatastore,
)
from psycopg.adapt import PyFormat
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ConnectionTimeout, DiskFull, DuplicateTable, UniqueViolation
from psycopg.rows import DictRow, dict_row, tuple_row

from journal.errors import Unavailable
from journal.store.codec import Lines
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
    VersionConflict,
    selected,
    selecting,
    with_folded,
)

ANSWER_SECONDS = 3.5  # so that an outage is a 503 within five
_PROBE_SECONDS = 1.5  # long enough to turn away the requests that queued meanwhile
_SLOWEST_LINK = 32_000  # bytes a second
_IDLE_CONNECTIONS = 8
# For one look at one socket, the default selector takes four system calls where these take one.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)

_Exchange = Generator[Any, Any, Any]  # yields what it waits for, and is sent what is ready, if any

_MIGRATING = 0x7475_6F6E_01  # an advisory lock
# Every schema that holds an archive, with the one that this role's statements reach first.
_ARCHIVES = """SELECT schemaname AS schema, quote_ident(schemaname) AS quoted,
    array_position(current_schemas(false), schemaname) AS place
    FROM pg_tables WHERE tablename IN ('migrations', 'stored_events')
    GROUP BY schemaname HAVING count(*) = 2 ORDER BY place, schema
"""
# A URL that names one schema has chosen it, even for a second archive.
_SEARCH_PATH = """SELECT current_schema() AS first,
    source = 'client' AND strpos(setting, ',') = 0 AS chosen,
    quote_ident(current_user) AS role, quote_ident(current_database()) AS database
    FROM pg_settings WHERE name = 'search_path'
"""

_LONG_COMMIT = 500  # events
_ROWS_AT_ONCE = 2_000
_APPENDING = 0x7475_6F6E_02  # an advisory lock; migrations take the one before
# After a bare @ or / in a password, the rest of it would be taken for a host or a database name.
_SPILT_PASSWORD = re.compile(r"\w+://(?:[^@/]*@|[^@/?]*/)[^?]*@")
_TYPES = ("text", "bigint", "text", "bytea")
_INSERT = (
    f"INSERT INTO stored_events ({', '.join(EVENT_COLUMNS)}) SELECT new.*"
    " FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::bytea[]) AS new"
)
_COPY_EVENTS = f"COPY stored_events ({', '.join(EVENT_COLUMNS)}) FROM STDIN (FORMAT BINARY)"
_COPY_PASSAGES = f"COPY passages ({', '.join(INDEX_COLUMNS)}, folded) FROM STDIN (FORMAT BINARY)"
_PASSAGE_TYPES = ("integer", "integer", "text", "smallint", "text", "text", "text", "text")
# The SQL function `words_in` knows only these signs, and would not cut a word too long to index.
_FOLDED_BY_THE_SERVER = re.compile(r"""[A-Za-z0-9 .,'?!":()-]{0,2000}""")
_LINES = r"""SELECT max(originator_version) AS last,
    string_agg(textsend(topic), E'\n') AS topics, string_agg(state, E'\n') AS states
    FROM (SELECT * FROM stored_events WHERE originator_id = %s ORDER BY originator_version) AS own
"""
_cells = attrgetter(*EVENT_COLUMNS)
# Writers take turns, so that notification ids commit in order. The library's table lock would do
# too, but needs the right to update or delete events. No row can be made before `turn` has run.
_APPEND = f"""
    WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock({_APPENDING}) WHERE NOT EXISTS (
        SELECT FROM json_to_recordset(%s::json) AS tip (stream text, version bigint, hash text)
        WHERE convert_to(hash, 'UTF8') IS DISTINCT FROM (
            SELECT substr(state, length(state) - 65, 64) FROM stored_events
            WHERE originator_id = stream AND originator_version = version
        )
    )),
    given AS (
        SELECT new.* FROM turn, json_to_recordset(%s::json)
        AS new (session text, revision int, digest text, must_be_new boolean, checksum text)
    ),
    fingerprint AS ({Fingerprint.upsert("SELECT * FROM given")})
    {_INSERT}, turn
"""


# Connections to PostgreSQL, which bear with a slow link and give up on a silent one.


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

    def copy(self, statement: str, rows: Iterable[Sequence[object]], types: Sequence[str]) -> None:
        """Send rows in binary. The server stores the first while later ones are made."""
        cursor = self._connection.cursor()
        # Otherwise a `bytea` column takes the last dumper for that type, which is not compiled.
        cursor.adapters.register_dumper(None, cursor.adapters.get_dumper(bytes, PyFormat.BINARY))
        with cursor.copy(statement) as copy:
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


# Finding an archive among a PostgreSQL database's schemas, and bringing it up to date.


def migrate(database: Database, connection: Connection) -> str:
    """Bring the tables up to date, and say which schema they are in."""
    sql = Statements(connection)
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise database.unavailable(f"its encoding is {encoding}, and must be UTF8")
    schema, applied = _find_archive(database, sql)
    if database.pending_migrations(applied):
        connection.patience = PATIENT_SECONDS
        with connection.transaction():
            sql.run("SELECT pg_advisory_xact_lock(?)", _MIGRATING)
            schema, applied = _find_archive(database, sql)
            sql.run("SELECT set_config('search_path', quote_ident(?), true)", schema)
            for number, script in database.pending_migrations(applied):
                try:
                    connection.execute(script)
                except DuplicateTable as error:
                    raise database.unavailable(f"not a Tuonela archive: {error}") from None
                sql.run("INSERT INTO migrations (number) VALUES (?)", number)
    return schema


def _find_archive(database: Database, sql: Sql) -> tuple[str, int]:
    """Find the schema where the archive is or will be made, and its last migration.

    Each role has a search path of its own, so seeing no archive does not mean there is none.
    """
    archives = sql.run(_ARCHIVES)
    if archives and archives[0]["place"]:
        [row] = sql.run("SELECT max(number) AS last FROM migrations")
        return archives[0]["schema"], row["last"] or 0
    [path] = sql.run(_SEARCH_PATH)
    if archives and not (path["chosen"] and path["first"]):
        schemas = " or ".join(archive["quoted"] for archive in archives)
        raise database.unavailable(
            f"its archive is in the schema {schemas}, which the role {path['role']} does not "
            f"see. As an administrator, run: GRANT USAGE ON SCHEMA {archives[0]['quoted']} TO "
            f"{path['role']}; ALTER ROLE {path['role']} IN DATABASE {path['database']} "
            f"SET search_path = {archives[0]['quoted']}"
        )
    if not path["first"]:
        raise database.unavailable(f"the role {path['role']} may use no schema in its search_path")
    return path["first"], 0


# PostgreSQL, through the `eventsourcing` library's recorder and connections of our own.


class _Recorder(PostgresApplicationRecorder):
    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        """Select as the library does, but in binary and without a dictionary for each row."""
        statement, bounds = selecting(gt, lte, desc, limit)
        with (
            self.datastore.get_connection() as connection,
            connection.cursor(binary=True, row_factory=tuple_row) as cursor,
        ):
            cursor.execute(statement.replace("?", "%s"), (originator_id, *bounds), prepare=True)
            return selected(originator_id, cursor.fetchall())

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """A short commit is one statement, and so one round trip."""
        rows, is_long = map(_cells, stored_events), len(stored_events) > _LONG_COMMIT
        first, clips = _columns(islice(rows, 1) if is_long else rows), kwargs.get("clips")
        fingerprints: Iterable[Fingerprint] = kwargs.get("fingerprints", ())
        tips, known = (
            json.dumps([item._asdict() for item in items])
            for items in (kwargs.get("tips", ()), () if is_long else fingerprints)
        )
        if not first:
            return
        with self.datastore.get_connection() as found:
            connection = cast(Connection, found)
            if is_long or clips:
                connection.patience = PATIENT_SECONDS
            else:
                connection.allow_for_sending(sum(map(len, first[-1])))
            with connection.transaction() if is_long or clips else nullcontext():
                appended = connection.execute(_APPEND, [tips, known, *first], prepare=True)
                if not appended.rowcount:
                    raise VersionConflict
                if is_long:
                    # The trigger against gaps keeps the new rows, in a file if they do not fit.
                    connection.execute("SET LOCAL work_mem = '64MB'")
                    Statements(connection).copy(_COPY_EVENTS, rows, _TYPES)
                    for fingerprint in fingerprints:
                        fingerprint.save(Statements(connection))
                if clips:
                    CLIPS.save_many(Statements(connection), clips)


def _columns(rows: Iterable[Sequence[object]]) -> list[list[Any]]:
    return list(map(list, zip(*rows, strict=True)))


class Postgres(Database):
    dialect = "postgres"
    failures = (PersistenceError,)

    def __init__(self, url: str) -> None:
        parts = _read_url(url)
        self.name = f"“{parts.get('dbname', '')}” on {parts.get('host', 'this machine')}"
        self._datastore = Datastore(url, self)
        with self._datastore.get_connection() as connection:
            self._datastore.schema = migrate(self, connection)
        self.recorder = _Recorder(self._datastore)

    @contextmanager
    def transaction(self, *, patient: bool = False) -> Iterator[Sql]:
        with self._datastore.get_connection() as connection:
            connection.patience = PATIENT_SECONDS if patient else ANSWER_SECONDS
            with connection.transaction():
                yield Statements(connection)

    def query(self, statement: str, *parameters: object) -> list[Row]:
        with self._datastore.get_connection() as connection:
            return Statements(connection).run(statement, *parameters)

    def take_turn(self, sql: Sql) -> None:
        # Not the appenders' own lock: they hold the table while they wait for that.
        sql.run("LOCK TABLE stored_events, photographs, clips IN SHARE ROW EXCLUSIVE MODE")

    def add_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        cast(Statements, sql).copy(_COPY_EVENTS, map(_cells, rows), _TYPES)

    def replace_events(self, sql: Sql, tombstone: StoredEvent) -> None:
        sql.run("SELECT purge_session(?, ?)", tombstone.originator_id, tombstone.state)

    def rewrite_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        sql.run("ALTER TABLE stored_events DISABLE TRIGGER immutable")  # only its owner may
        cells = map(_cells, rows)
        while part := _columns(islice(cells, _ROWS_AT_ONCE)):
            sql.run(
                "UPDATE stored_events SET state = new.state"
                " FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::bytea[])"
                " AS new (id, version, topic, state)"
                " WHERE originator_id = new.id AND originator_version = new.version",
                *part,
            )
        sql.run("ALTER TABLE stored_events ENABLE TRIGGER immutable")

    def scrub(self) -> None:
        with self._datastore.get_connection() as connection:
            connection.patience = PATIENT_SECONDS
            # Parallel workers need shared memory, of which a container has little.
            connection.execute(
                "VACUUM (PARALLEL 0) stored_events, photographs, clips, passages, catalogue, jobs,"
                " job_parts, meanings, summaries, readings, suggestions, suggestion_runs"
            )

    def lines(self, stream: str) -> Lines:
        with self._datastore.get_connection() as connection:
            [row] = connection.execute(_LINES, [stream], prepare=True, binary=True).fetchall()
        return Lines(row["last"] or 0, row["topics"] or b"", row["states"] or b"")

    def checksum(self, stream: str) -> str:
        """Sum the rows up on the server, so that they need not be sent."""
        [row] = self.query(
            "SELECT encode(sha256(string_agg("
            "int8send(originator_version) || textsend(topic) || state, ''"
            " ORDER BY originator_version)), 'hex') AS sum"
            " FROM stored_events WHERE originator_id = ?",
            stream,
        )
        return str(row["sum"])

    def add_passages(self, sql: Sql, passages: Iterable[IndexRow], fold: Fold) -> None:
        def singly_spaced(text: str) -> str:
            return " ".join(fold(text).split())

        rows = with_folded(passages, singly_spaced, _FOLDED_BY_THE_SERVER.fullmatch)
        cast(Statements, sql).copy(_COPY_PASSAGES, rows, _PASSAGE_TYPES)

    def matching(self, terms: Iterable[Term]) -> tuple[str, str]:
        query = " & ".join(f"'{word}'{':*' * is_start}" for word, is_start in terms)
        return "words_in(caption, text, folded) @@ ?::tsquery", query

    def close(self) -> None:
        self._datastore.close()

    def is_full(self, error: BaseException) -> bool:
        # A container's shared memory runs out under the same code.
        return isinstance(error, DiskFull) and "shared memory" not in str(error)


def _read_url(url: str) -> Mapping[str, object]:
    # The driver's own message would repeat the password.
    with suppress(psycopg.Error, UnicodeError):
        if not _SPILT_PASSWORD.match(url):
            return conninfo_to_dict(url)
    raise Unavailable(
        "The database URL cannot be read; it should look like "
        "postgresql://user:password@host:5432/name, with odd characters percent-encoded"
    )
