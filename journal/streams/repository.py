"""Loading streams and appending to them, over a bounded cache that is checked on every use."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Generic, TypeVar, cast

from eventsourcing.application import AggregateNotFoundError, Repository
from eventsourcing.persistence import StoredEvent

from journal.engine.decider import Event
from journal.errors import Damaged, NotFound, Unavailable
from journal.store.codec import Fact, Numbered, Request, Sealing, digest_of_request
from journal.store.database import TOMBSTONE, Database, Fingerprint, Overtaken, Tip
from journal.streams.cache import StreamCache
from journal.streams.cutting import MISFITS, cut_short, is_chained
from journal.streams.damage import Damage, digest_of_rows
from journal.streams.event_store import SparingEventStore
from journal.streams.events import Purged
from journal.streams.group_commit import GroupCommit, Write
from journal.streams.mapper import EventMapper
from journal.streams.stream import ForeignStream, Stream

S = TypeVar("S", bound=Stream)
T = TypeVar("T")

_TURN_SECONDS = 20
_LONGEST_BACKOFF = 0.02
_RECHECK_SECONDS = 60


class StreamStore:
    """What the repositories of one archive share: the library's parts, and one cache.

    `when_damaged` has the subclass that a kind is read as once it is damaged, if it has one.
    """

    def __init__(
        self,
        database: Database,
        kinds: Sequence[type[Stream]],
        cache: StreamCache,
        when_damaged: Mapping[type[Stream], type[Stream]],
    ) -> None:
        self.database = database
        self.kinds: tuple[type[Stream], ...] = (*kinds, ForeignStream)
        self.mapper = EventMapper(kinds)
        self.events = SparingEventStore(self.mapper, database.recorder)
        self.repository = Repository(self.events)
        self.commit = GroupCommit(self._put)
        self.cache = cache
        self.when_damaged = when_damaged
        # For the stored projections to follow, since damage adds nothing to the notification log.
        self.found: dict[str, Damage | None] = {}  # by stream, and None once it is mended

    def _put(self, writes: Sequence[Write]) -> None:
        is_alone = len(writes) == 1
        events: Any = writes[0].events if is_alone else [e for w in writes for e in w.events]
        with self.database.appending():
            self.events.put(
                events,
                consecutive=is_alone,
                tips=[each.tip for each in writes if each.tip],
                fingerprints=[each.fingerprint for each in writes if each.fingerprint],
            )


class Streams(Generic[S]):
    """The streams of one kind, or with `Stream` itself, of every kind."""

    def __init__(self, store: StreamStore, kind: type[S]) -> None:
        self.database = store.database
        self._store = store
        self._kind = kind

    def get(self, stream_id: str, *, salvage: bool = False) -> S:
        """The stream as the database has it now. A damaged one is an error, unless `salvage`."""
        cache = self._store.cache
        if not (stream := self._cached(stream_id)):
            with cache.loading(stream_id):
                stream = self._cached(stream_id) or self.load(stream_id, salvage=True)
                cache.keep(stream)
        if not isinstance(stream, self._kind):
            raise self._not_found(stream_id)
        if not salvage:
            stream.require_whole()
        return stream

    def remembered(self, stream_id: str) -> S | None:
        """As it was last seen, without asking the database. Only a stored write confirms it."""
        stream = self._store.cache.get(stream_id)
        return stream if isinstance(stream, self._kind) else None

    def load(self, stream_id: str, version: int | None = None, *, salvage: bool = False) -> S:
        """The stream from its events alone, without the cache."""
        if stream_id.isascii() and stream_id.isprintable():
            with suppress(AggregateNotFoundError), self.database.explaining():
                project: Any = self._project  # the library's type wants a settable version
                try:
                    found: Any = self._store.repository.get(
                        stream_id, version=version, projector_func=project
                    )
                except MISFITS:
                    found = self.cut_short(self.database.events(stream_id)[:version])
                if version is None and found.is_known_to_go_on(self.database):
                    rows = self.database.events(stream_id)
                    # Unless the rest was written just now.
                    if rows and rows[-1].originator_version == found.last_version:
                        found = self.cut_short(rows, tail_is_lost=True)
                if version is None and not found.damage and stream_id in self._store.found:
                    self._store.found[stream_id] = None
                if not salvage:
                    found.require_whole()
                return cast(S, found)
        raise self._not_found(stream_id)

    def cut_short(self, rows: Sequence[StoredEvent], *, tail_is_lost: bool = False) -> S:
        """A stream as far as its rows can be read and their hashes hold."""
        stream_id, store = str(rows[0].originator_id), self._store
        kinds = (k for row in rows for k in store.kinds for e in k.events if e.topic == row.topic)
        kind = next(kinds, ForeignStream)
        if rows[0].topic == TOMBSTONE or not (
            kind is ForeignStream or issubclass(kind, self._kind)
        ):
            raise self._not_found(stream_id)
        kind = store.when_damaged.get(kind, kind)
        stream = cut_short(kind, rows, store.mapper, self.database, tail_is_lost=tail_is_lost)
        if not isinstance(stream, self._kind):
            raise self._not_found(stream_id)
        if stream.damage:
            store.found[stream_id] = stream.damage
            if (cached := store.cache.get(stream_id)) and not cached.damage:
                store.cache.forget(cached)
        return stream

    def refresh(self, stream: Stream) -> bool:
        """Take in new events. False if the database no longer agrees with the stream.

        The library's own cache would not notice a purge or a restore, as it reads only what is new.
        """
        if damage := stream.damage:
            rows = self.database.events(stream.id, max(damage.kept - 1, 0))
            return digest_of_rows(rows) == damage.rest
        with stream.lock:
            version, last = stream.version, stream.records[-1].hash
        with self.database.explaining():
            events = cast(Iterator[Numbered], self._store.events.get(stream.id, gt=version - 1))
        try:
            if (first := next(events, None)) is None or first.record.hash != last:
                return False
            if new := _in_order(events, version):
                stream.absorb(version, new)
        except MISFITS:
            return False  # it may be half changed, and loading it afresh will find the damage
        return True

    def openings(self) -> Iterator[tuple[str, Event]]:
        """The id and the first event of each stream of this kind, if that can be read."""
        for row in self.database.first_events():
            if row.topic == self._kind.opening.topic:
                with suppress(Damaged):
                    opened = self._store.mapper.to_domain_event(row).record.data
                    yield str(row.originator_id), opened

    def ids(self) -> list[str]:
        statement = (
            "SELECT originator_id FROM stored_events WHERE originator_version = 1 AND topic = ?"
        )
        return [
            row["originator_id"] for row in self.database.query(statement, self._kind.opening.topic)
        ]

    def beginnings(self, count: int) -> Iterator[tuple[str, Event]]:
        """The first few events of every stream, as far as they can be read."""
        for row in self.database.first_events(count):
            with suppress(Damaged):
                yield str(row.originator_id), self._store.mapper.to_domain_event(row).record.data

    def write(self, stream: S, attempt: Callable[[S], T]) -> T:
        """Run `attempt` on a stream just got, and again whenever another writer overtakes it."""
        deadline = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < deadline:
            # Threads of one process take turns; processes are parted by the version's uniqueness.
            if stream.writing.acquire(timeout=0.5):
                try:
                    with suppress(Overtaken):
                        return attempt(stream)
                finally:
                    stream.writing.release()
                time.sleep(random.uniform(0, _LONGEST_BACKOFF))
            stream = self.get(stream.id, salvage=bool(stream.damage))
        raise Unavailable(f"This {stream.noun} is too busy just now; try again")

    def commit(
        self,
        stream: S,
        decide: Callable[[S], Iterable[Event]],
        key: str | None = None,
        asked: str = "",
    ) -> S:
        """Store what `decide` makes of the latest state. A repeated `key` adds nothing.

        A stream that has no events yet is opened in the same commit.
        """

        def attempt(stream: S) -> S:
            with stream.lock:
                version = stream.version
                events = [] if stream.answered(key, asked) else list(decide(stream))
            if events:
                request = Request(key, digest_of_request(asked)) if key else None
                facts = [(None, each) for each in (events if version else [stream.opened, *events])]
                self.append(stream, version, facts, request=request)
            return stream

        return self.write(stream, attempt)

    def append(
        self,
        stream: S,
        version: int,
        facts: Iterable[Fact],
        fingerprint: Fingerprint | None = None,
        request: Request | None = None,
        known: Any = None,
    ) -> None:
        """Commit facts that were decided at `version`, or raise `Overtaken`."""
        stream.require_whole()
        previous = stream.records[version - 1].hash if version else ""
        sealed = Sealing(stream.id, version, previous, facts, request)
        tip = Tip(stream.id, version, previous) if version else None
        self._store.commit(Write(sealed, tip, fingerprint))
        stream.absorb_records(version, sealed.records, sealed.size, known)
        self._store.cache.keep(stream)

    def append_past_damage(self, stream: S, events: Iterable[Event]) -> None:
        """After its last row, where they stand in nobody's way, and hold once it is mended."""
        if damage := stream.damage:
            facts = [(None, each) for each in events]
            self._store.commit(Write(Sealing(stream.id, damage.last, damage.last_hash, facts)))

    def _cached(self, stream_id: str) -> Stream | None:
        cache = self._store.cache
        if stream := cache.get(stream_id):
            if self.refresh(stream) and self._is_still_chained(stream):
                cache.keep(stream)
                return stream
            cache.forget(stream)
        return None

    def _is_still_chained(self, stream: Stream) -> bool:
        """What is in memory stays true if a row is altered, but people must hear of the damage."""
        now = time.monotonic()
        if stream.damage or now < stream.checked_at + _RECHECK_SECONDS:
            return True
        stream.checked_at = now
        return is_chained(self.database.events(stream.id))

    def _project(self, _: None, events: Iterator[Numbered]) -> Stream | None:
        if (first := next(events, None)) is None:
            return None
        stream_id, opened = first.originator_id, first.record.data
        if isinstance(opened, Purged):
            raise NotFound(
                f"The {self._kind.noun} {stream_id} was purged on {first.record.at[:10]}"
            )
        kind = next((each for each in self._store.kinds if isinstance(opened, each.opening)), None)
        if kind is None or first.originator_version != 1:
            raise Damaged(f"The events of {stream_id} do not begin with an opening event")
        if not issubclass(kind, self._kind):
            return None
        stream = kind(stream_id, opened)
        stream.absorb(0, _in_order(chain([first], events), 0))
        if stream.is_unfinished:
            raise Damaged(f"The last events of {stream_id} are missing")
        return stream

    def _not_found(self, stream_id: str) -> NotFound:
        return NotFound(f"There is no {self._kind.noun} “{stream_id}”")


def _in_order(events: Iterable[Numbered], after: int) -> list[Numbered]:
    found = list(events)
    # Versions are unique and rise, so the last shows whether any is missing.
    if found and found[-1].originator_version != after + len(found):
        gap = next(n for n, each in enumerate(found, after + 1) if each.originator_version != n)
        raise Damaged(f"Event {gap} of {found[0].originator_id} is missing")
    return found
