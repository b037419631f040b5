"""What the rest of the journal may ask of a database, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from hashlib import sha256
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar, cast
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, IntegrityError, Notification, StoredEvent
from msgspec import Struct

from journal.errors import Damaged, DiskFull, Unavailable
from journal.store.codec import Lines, Totals

_LOG_STRIDE = 5_000
_ALL = 2**62
_PNG = b"\x89PNG"

PATIENT_SECONDS = 600
EVENT_COLUMNS = ("originator_id", "originator_version", "topic", "state")
AS_IT_CAME = -1  # the revision number of the fingerprint of a log as it was imported
TOMBSTONE = "journal.session_purged"  # for any kind of stream; the triggers know it by name
PASSAGE_TOMBSTONE = "journal.passage_purged"

Row = Any  # indexed by column name
E = TypeVar("E", bound=StoredEvent)


class Sql(Protocol):
    """A transaction. Statements take `?` for each parameter, in both dialects."""

    def run(self, statement: str, *parameters: object) -> list[Row]: ...

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None: ...


class Fingerprint(NamedTuple):
    """A hash of a revision's text, by which the same log is known when it comes again.

    Two that `must_be_new` cannot share a digest, so of two imports at once, only one is stored.
    A revision's changes as steps are recorded, so the imported log has its own: `AS_IT_CAME`.
    """

    session: str
    revision: int
    digest: str
    must_be_new: bool = False
    checksum: str | None = None  # of all the session's rows, as this write leaves them

    @staticmethod
    def upsert(values: str = "VALUES (?, ?, ?, ?, ?)") -> str:
        return (
            f"INSERT INTO fingerprints (session, revision, digest, imported, checksum) {values}"
            " ON CONFLICT (session, revision) DO UPDATE"
            " SET digest = excluded.digest, imported = false, checksum = excluded.checksum"
        )

    def save(self, sql: Sql) -> None:
        sql.run(self.upsert(), *self)


class StoredClip(NamedTuple):
    session: str
    digest: str
    sound: bytes


class Tip(NamedTuple):
    """The event that a write follows. After a restore, its version alone could be another's."""

    stream: str
    version: int
    hash: str


INDEX_COLUMNS = ("number", "place", "step_id", "audience", "characters", "caption", "text")
IndexRow = tuple[int, int, str | None, int, str, str, str]
Fold = Callable[[str], str]  # gives a text's words as letters and digits, with spaces between
Term = tuple[str, bool]  # a folded word, and whether it may be only the start of one


def with_folded(
    rows: Iterable[IndexRow], fold: Fold, is_plain: Callable[[str], object]
) -> Iterator[tuple[object, ...]]:
    """Add each row's folded words, unless they are so plain that the database can fold them."""
    for row in rows:
        words = f"{row[-2]} {row[-1]}"
        yield *row, None if is_plain(words) else fold(words)


class VersionConflict(Exception):
    """Another writer got there first, and nothing was written."""


class _EventRow(Struct, gc=False):
    """Stands in for a `StoredEvent` on its way to or from the mapper, and is quicker to make."""

    originator_id: UUID | str
    originator_version: int
    topic: str
    state: bytes


event_row = cast(type[StoredEvent], _EventRow)


def selecting(
    gt: int | None, lte: int | None, desc: bool, limit: int | None
) -> tuple[str, tuple[int, ...]]:
    """Build the statement for a recorder's `select_events`, and its parameters after the id."""
    statement = (
        "SELECT originator_version, topic, state FROM stored_events WHERE originator_id = ?"
        " AND originator_version > ? AND originator_version <= ?"
        f" ORDER BY originator_version {'DESC' if desc else 'ASC'} LIMIT ?"
    )
    return statement, (gt or 0, _ALL if lte is None else lte, _ALL if limit is None else limit)


def selected(stream: UUID | str, rows: Iterable[Sequence[Any]]) -> Sequence[StoredEvent]:
    return [event_row(stream, version, topic, state) for version, topic, state in rows]


def _in_bytes(row: E) -> E:
    """Make the state bytes. SQLite keeps any type, and a row edited by hand is often text."""
    return row if isinstance(row.state, bytes) else replace(row, state=str(row.state).encode())


class Database(ABC):
    dialect: ClassVar[str]
    scrubs_wholly: ClassVar[bool] = False
    name: str  # for messages, so without a password
    recorder: ApplicationRecorder

    @abstractmethod
    def transaction(self, *, patient: bool = False) -> AbstractContextManager[Sql]:
        """A transaction that may write. A patient one may wait and work for minutes."""

    @abstractmethod
    def query(self, statement: str, *parameters: object) -> list[Row]:
        """One statement that only reads."""

    @abstractmethod
    def take_turn(self, sql: Sql) -> None:
        """Keep every other writer of events or files waiting until this transaction ends."""

    @abstractmethod
    def add_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        """Rows of any streams, in this order, within a transaction that has its turn."""

    @abstractmethod
    def replace_events(self, sql: Sql, tombstone: StoredEvent) -> None:
        """Delete a stream's events, and leave this in their place."""

    @abstractmethod
    def rewrite_events(self, sql: Sql, rows: Sequence[StoredEvent]) -> None:
        """Give stored events of one stream these states. They keep their places in the log."""

    def note_purge(self, sql: Sql) -> None:  # noqa: B027
        """Record that a scrub is due, unless the database would come to that by itself."""

    @abstractmethod
    def scrub(self) -> None:
        """Get deleted rows out of the database's own files, or raise `Unavailable`."""

    @abstractmethod
    def lines(self, stream: str) -> Lines:
        """Read all of a stream's rows as one, which is quicker than reading them one by one."""

    def checksum(self, stream: str) -> str:
        """Sum up a stream's rows as they are stored, in a text that changes whenever they do."""
        return Totals().plus(self.lines(stream)).checksum

    @abstractmethod
    def add_passages(self, sql: Sql, passages: Iterable[IndexRow], fold: Fold) -> None: ...

    @abstractmethod
    def matching(self, terms: Iterable[Term]) -> tuple[str, str]:
        """Build a condition, and its parameter, that a `passages` row has every term."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def is_full(self, error: BaseException) -> bool:
        """Whether the driver's failure means that the disk is."""

    def check(self) -> None:  # noqa: B027
        """Raise `Corrupt` if its own files are damaged, where that can be asked."""

    def events(self, stream: str, after: int = 0) -> Sequence[StoredEvent]:
        with self.explaining():
            rows = self.recorder.select_events(stream, gt=after)
        return [
            _in_bytes(StoredEvent(stream, r.originator_version, r.topic, r.state)) for r in rows
        ]

    def as_written(self, stream: str) -> tuple[Lines, Totals] | None:
        """Read a session's rows, if a checksum shows that they are as its last write left them."""
        last = "SELECT checksum FROM fingerprints WHERE session = ? ORDER BY revision DESC LIMIT 1"
        for row in self.query(last, stream):
            if row["checksum"]:
                totals = Totals().plus(lines := self.lines(stream))
                return (lines, totals) if totals.checksum == row["checksum"] else None
        return None

    def first_events(self, count: int = 1) -> list[StoredEvent]:
        """Read the first few events of every stream."""
        rows = self.query(
            "SELECT originator_id, originator_version, topic, state FROM stored_events"
            " WHERE originator_version <= ? ORDER BY originator_id, originator_version",
            count,
        )
        return [_in_bytes(StoredEvent(**row)) for row in rows]

    def events_called(self, topic: str) -> list[StoredEvent]:
        """Read every stream's events of one of our topics, which should have an index."""
        # A partial index is used only if the statement itself has the value.
        rows = self.query(
            "SELECT originator_id, originator_version, topic, state FROM stored_events"
            f" WHERE topic = '{topic}'"
        )
        return [_in_bytes(StoredEvent(**row)) for row in rows]

    def last_position(self) -> int:
        with self.explaining():
            return self.recorder.max_notification_id() or 0

    def last_event(self) -> Notification | None:
        """Return the event at which the log ends. Every change, even a purge, adds one."""
        with self.explaining():
            found = self.recorder.select_notifications(self.last_position(), 1)
        return _in_bytes(found[0]) if found else None

    def purged_since(self, position: int) -> bool:
        """Tell whether a purge came after a position. No other write changes earlier events."""
        statement = "SELECT 1 FROM events WHERE position > ? AND name IN (?, ?)"
        return bool(self.query(statement, position, TOMBSTONE, PASSAGE_TOMBSTONE))

    def log(self, last: int) -> Iterator[Notification]:
        """Yield every event up to a position, in the order in which they were committed."""
        position = 0
        while position < last:
            with self.explaining():
                found = self.recorder.select_notifications(position + 1, _LOG_STRIDE, stop=last)
            yield from map(_in_bytes, found)
            position = found[-1].id if found else last

    def streams_since(self, position: int, limit: int) -> tuple[list[str], int]:
        """List the streams in the next stretch of the notification log, and say where it ends."""
        rows = self.query(
            "SELECT session, max(position) AS last, max(version) AS version"
            " FROM (SELECT session, position, version FROM events"
            " WHERE position > ? ORDER BY position LIMIT ?) AS stretch"
            " GROUP BY session ORDER BY last",
            *(position, limit),
        )
        if not rows:
            return [], position
        streams, end = [row["session"] for row in rows], rows[-1]["last"]
        if end - position >= limit:
            # The stretch takes in the rest of a long commit, if no other stream comes between.
            newest = "SELECT position, version FROM events WHERE session = ? ORDER BY version DESC"
            for tip in self.query(f"{newest} LIMIT 1", streams[-1]):
                if tip["position"] - end == tip["version"] - rows[-1]["version"]:
                    end = tip["position"]
        return streams, end

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Turn a clash in the recorder's insert, which stores all or nothing, into a conflict."""
        with self.explaining():
            try:
                yield
            except self.clashes:
                raise VersionConflict from None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's failures into ours."""
        try:
            yield
        except self.failures as error:
            raise self.unavailable(error) from error

    failures: ClassVar[tuple[type[Exception], ...]]
    clashes: ClassVar[tuple[type[Exception], ...]] = (IntegrityError,)

    def unavailable(self, cause: object) -> Unavailable:
        reason = str(cause).strip().split("\n")[0]
        # The library wraps the driver's errors.
        if isinstance(cause, Exception) and self.is_full(cause.__cause__ or cause):
            return DiskFull(f"The disk of the database {self.name} is full; free some space on it")
        return Unavailable(f"The database {self.name} cannot be used: {reason}")

    def pending_migrations(self, applied: int) -> list[tuple[int, str]]:
        """List the number and SQL of each migration after the last one applied."""
        folder = files("journal.store") / "migrations" / self.dialect
        scripts = sorted((int(file.name[:3]), file.read_text("utf-8")) for file in folder.iterdir())
        if applied > len(scripts):
            raise self.unavailable("it was made by a newer Tuonela; upgrade this one")
        return scripts[applied:]


class Blobs(NamedTuple):
    """Files of one kind, each kept by its hash beside the stream that attached it."""

    noun: str
    table: str
    column: str

    def save(self, sql: Sql, stream: str, digest: str, content: bytes) -> None:
        self.save_many(sql, [(stream, digest, content)])

    def save_many(self, sql: Sql, rows: Iterable[tuple[str, str, bytes]]) -> None:
        statement = f"INSERT INTO {self.table} (session, digest, {self.column}) VALUES (?, ?, ?)"
        sql.run_many(f"{statement} ON CONFLICT DO NOTHING", rows)

    def load(self, database: Database, stream: str, digest: str) -> bytes:
        if (content := self.unchecked(database, stream, digest)) is None:
            raise Damaged(f"{self.noun.title()} {digest} of {stream} is missing")
        if sha256(content).hexdigest() != digest:
            raise Damaged(f"{self.noun.title()} {digest} of {stream} was altered")
        return content

    def unchecked(self, database: Database, stream: str, digest: str) -> bytes | None:
        statement = f"SELECT {self.column} FROM {self.table} WHERE session = ? AND digest = ?"
        for row in database.query(statement, stream, digest):
            return found if isinstance(found := row[self.column], bytes) else str(found).encode()
        return None

    def held(self, database: Database, stream: str) -> list[str]:
        statement = f"SELECT digest FROM {self.table} WHERE session = ? ORDER BY digest"
        return [row["digest"] for row in database.query(statement, stream)]


PICTURES = Blobs("photograph", "photographs", "picture")
CLIPS = Blobs("clip", "clips", "sound")


def media_type(picture: bytes) -> str:
    return "image/png" if picture.startswith(_PNG) else "image/jpeg"
