"""PostgreSQL, through the `eventsourcing` library's recorder and connections of our own."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import Any, cast
from uuid import UUID

import psycopg
from eventsourcing.persistence import PersistenceError, StoredEvent
from eventsourcing.postgres import (
    PostgresApplicationRecorder,
)
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import DiskFull
from psycopg.rows import tuple_row

from journal.errors import Unavailable
from journal.store.database import (
    Database,
    Fingerprint,
    IndexRow,
    Overtaken,
    Row,
    Sql,
    selected,
    selecting,
)
from journal.store.postgres_connections import (
    ANSWER_SECONDS,
    PATIENT_SECONDS,
    Connection,
    Datastore,
    Statements,
)
from journal.store.postgres_migrations import migrate

_LONG_COMMIT = 500  # events
_ROWS_AT_ONCE = 2_000
_APPENDING = 0x7475_6F6E_02  # an advisory lock; migrations take the one before
# After a bare @ or / in a password, the rest of it would be taken for a host or a database name.
_SPILT_PASSWORD = re.compile(r"\w+://(?:[^@/]*@|[^@/?]*/)[^?]*@")
_COLUMNS = ("originator_id", "originator_version", "topic", "state")
_TYPES = ("text", "bigint", "text", "bytea")
_INSERT = (
    f"INSERT INTO stored_events ({', '.join(_COLUMNS)}) SELECT new.*"
    " FROM unnest(%b::text[], %b::bigint[], %b::text[], %b::bytea[]) AS new"
)
_COPY_EVENTS = f"COPY stored_events ({', '.join(_COLUMNS)}) FROM STDIN (FORMAT BINARY)"
_COPY_PASSAGES = "COPY passages (session, place, step_id, characters, text, words) FROM STDIN"
_cells = attrgetter(*_COLUMNS)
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
        AS new (session text, revision int, digest text, must_be_new boolean)
    ),
    fingerprint AS ({Fingerprint.upsert("SELECT * FROM given")})
    {_INSERT}, turn
"""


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
        """As the library's, but in binary and without a dictionary for each row."""
        statement, bounds = selecting(gt, lte, desc, limit)
        with (
            self.datastore.get_connection() as connection,
            connection.cursor(binary=True, row_factory=tuple_row) as cursor,
        ):
            cursor.execute(statement.replace("?", "%s"), (originator_id, *bounds), prepare=True)
            return selected(originator_id, cursor.fetchall())

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """A short commit is one statement, and so one round trip."""
        tips, fingerprints = (
            json.dumps([each._asdict() for each in kwargs.get(name, ())])
            for name in ("tips", "fingerprints")
        )
        rows, is_long = map(_cells, stored_events), len(stored_events) > _LONG_COMMIT
        first = _columns(islice(rows, 1) if is_long else rows)
        if not first:
            return
        with self.datastore.get_connection() as found:
            connection = cast(Connection, found)
            if is_long:
                connection.patience = PATIENT_SECONDS
            else:
                connection.allow_for_sending(sum(map(len, first[-1])))
            with connection.transaction() if is_long else nullcontext():
                appended = connection.execute(_APPEND, [tips, fingerprints, *first], prepare=True)
                if not appended.rowcount:
                    raise Overtaken
                if is_long:
                    Statements(connection).copy(_COPY_EVENTS, rows, _TYPES)


@lru_cache(maxsize=512)
def _vector(length: int) -> str:
    """A `tsvector` to fill with words, since PostgreSQL's own parser would differ by locale."""
    return " ".join(f"'%s':{place}" for place in range(1, length + 1))


def _with_vector(row: IndexRow) -> IndexRow:
    words = tuple(row[-1].split())
    return (*row[:-1], _vector(len(words)) % words)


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
        sql.run("LOCK TABLE stored_events, photographs IN SHARE ROW EXCLUSIVE MODE")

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
                "VACUUM (PARALLEL 0) stored_events, photographs, passages, catalogue"
            )

    def add_passages(self, sql: Sql, passages: Iterable[IndexRow]) -> None:
        cast(Statements, sql).copy(_COPY_PASSAGES, map(_with_vector, passages))

    def matching(self, phrases: list[list[str]]) -> tuple[str, object]:
        query = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in phrases)
        return "words @@ ?::tsquery", query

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
