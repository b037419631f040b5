"""Loading streams and appending to them, over a bounded cache that is checked on each use."""

import random
import threading
import time
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from operator import attrgetter, is_
from typing import Any, Generic, NamedTuple, TypeVar, cast
from uuid import UUID, uuid5
from weakref import WeakValueDictionary

from cachetools import LRUCache
from eventsourcing.application import AggregateNotFoundError, Repository
from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from journal.engine.decider import Event
from journal.errors import Damaged, NotFound, Unavailable
from journal.store.codec import (
    NewEvent,
    Numbered,
    Record,
    Request,
    Sealing,
    Totals,
    digest_of_request,
    stored_hash,
    true_hash,
    true_hashes,
)
from journal.store.database import (
    TOMBSTONE,
    Database,
    Fingerprint,
    StoredClip,
    Tip,
    VersionConflict,
)
from journal.streams.event_store import EventMapper, GroupCommit, SparingEventStore, Write
from journal.streams.stream import Damage, ForeignStream, Purged, Remnant, Stream, digest_of_rows

_WATCHED_SECONDS = 90  # a browser polls from a hidden tab only once a minute
_WEIGHED_SECONDS = 2
# The views' bound is in steps, since what a view holds grows with the steps that it is made from.
_STEPS_KEPT = 256_000
_LEAST_STEPS, _MOST_STEPS = 1_000, 32_000  # that one view counts as
_TURN_SECONDS = 20
_LONGEST_BACKOFF = 0.02
_RECHECK_SECONDS = 60
_NAMES = UUID("6f1d3c52-0b7e-4a49-9d55-74756f6e656c")  # the namespace of named streams' ids

# What folding raises at an event that can be read, but makes no sense where it stands.
MISFITS = (Damaged, LookupError, ValueError, TypeError, AttributeError)

T = TypeVar("T")
S = TypeVar("S", bound=Stream)


# What an archive keeps in memory, up to a bound: its streams, and views made from them.


class _Entry(Struct):
    stream: Stream
    weight: int = 0
    weighed_until: float = 0
    watched_until: float = 0


class StreamCache:
    """Evicts the least recently used stream, but never a watched one or the last one used."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes = megabytes
        self.weight = 0
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._turns: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, stream_id: str) -> Stream | None:
        entry = self._entries.get(stream_id)
        return entry.stream if entry else None

    def keep(self, stream: Stream) -> None:
        """Note a use of the stream, which may have grown since the last."""
        now = time.monotonic()
        with self._lock:
            entry = self._entries.setdefault(stream.id, _Entry(stream))
            self._entries.move_to_end(stream.id)
            if entry.weighed_until <= now:
                weight = entry.stream.weight
                self.weight += weight - entry.weight
                entry.weight, entry.weighed_until = weight, now + _WEIGHED_SECONDS
                self._make_room(now)

    def watch(self, stream: Stream) -> None:
        """Keep the stream for a while, since someone is following it and will ask again."""
        if entry := self._entries.get(stream.id):
            entry.watched_until = time.monotonic() + _WATCHED_SECONDS

    def forget(self, stream: Stream) -> None:
        with self._lock:
            if self.get(stream.id) is stream:
                self.weight -= self._entries.pop(stream.id).weight

    def loading(self, stream_id: str) -> "threading.RLock":
        """Get the lock that lets one thread load a stream while the others wait."""
        with self._lock:
            return self._turns.setdefault(stream_id, threading.RLock())

    def _make_room(self, now: float) -> None:
        if self.weight <= (bound := self.megabytes * 2**20):
            return
        for stream_id, entry in list(self._entries.items())[:-1]:
            if self.weight > bound and entry.watched_until <= now:
                self.weight -= self._entries.pop(stream_id).weight


class _View(NamedTuple):
    sources: Sequence[object]
    value: Any
    steps: int

    def is_made_from(self, sources: Sequence[object]) -> bool:
        return len(sources) == len(self.sources) and all(map(is_, sources, self.sources))


class ViewCache:
    """Whatever is slow to work out from streams. The least recently used goes first.

    Nothing is ever invalidated. A view is kept with the immutable objects that it was made from,
    and is served only to a caller who holds those very objects.
    """

    def __init__(self) -> None:
        self._views: LRUCache[Hashable, _View] = LRUCache(_STEPS_KEPT, attrgetter("steps"))
        self._turns: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(
        self, key: Hashable, sources: Sequence[object], make: Callable[[], T], steps: int = 0
    ) -> T:
        """Get or make the view of `sources`. One thread makes it, while the others wait."""
        with self._lock:
            turn = self._turns.setdefault(key, threading.RLock())
        with turn:
            with self._lock:
                kept = self._views.get(key)
            value: T = kept.value if kept and kept.is_made_from(sources) else make()
            self.keep(key, value, steps, sources)
        return value

    def latest(self, key: Hashable) -> Any:
        """Get what was last kept under a key, or None. The caller checks that it is current."""
        with self._lock:
            kept = self._views.get(key)
        return kept.value if kept else None

    def keep(
        self, key: Hashable, value: object, steps: int = 0, sources: Sequence[object] = ()
    ) -> None:
        with self._lock:
            self._views[key] = _View(sources, value, max(_LEAST_STEPS, min(steps, _MOST_STEPS)))


# Reading a damaged stream as far as it is whole.


def cut_short(
    kind: type[Stream],
    rows: Sequence[StoredEvent],
    mapper: EventMapper,
    database: Database,
    *,
    tail_is_lost: bool = False,
) -> Stream:
    """Fold the rows up to the damage. Raise `Damaged` if none is left, and there is no stand-in."""
    stream_id = str(rows[0].originator_id)
    events, cause = _sound(rows, mapper)
    if events and not isinstance(events[0].record.data, kind.opening):
        events, cause = [], f"The events of {stream_id} do not begin with an opening event"
    if events:
        try:
            whole = _folded(kind, events)
        except MISFITS as error:
            events = events[: bisect_left(range(len(events)), True, key=_fails(kind, events))]
            misfit = f"Event {len(events) + 1} of {stream_id} does not fit those before it"
            cause = str(error) if isinstance(error, Damaged) else f"{misfit}: {error!r}"
        else:
            if not (cause or tail_is_lost or whole.is_unfinished):
                return whole
    remnants = [_remnant(row, mapper) for row in rows[len(events) :]]
    kept = kind.whole_part([event.record for event in events], remnants) if events else 0
    damage = Damage(
        cause or f"The last events of {stream_id} are missing",
        kept,
        rows[-1].originator_version,
        stored_hash(rows[-1]),
        tail_is_lost or not cause,
        digest_of_rows(rows[max(kept - 1, 0) :]),
    )
    if not (events := events[:kept] or kind.stand_in(stream_id, database)):
        raise Damaged(damage.cause)
    stream = _folded(kind, events)
    stream.stop_at(damage, [_remnant(row, mapper) for row in rows[kept:]])
    return stream


def is_chained(rows: Sequence[StoredEvent]) -> bool:
    return true_hashes(rows) == list(map(stored_hash, rows))


def _sound(rows: Sequence[StoredEvent], mapper: EventMapper) -> tuple[list[Numbered], str]:
    """Return the events before the first missing, unreadable or altered one, and its fault."""
    events: list[Numbered] = []
    for version, row in enumerate(rows, 1):
        which = f"Event {version} of {row.originator_id}"
        if row.originator_version != version:
            return events, f"{which} is missing"
        try:
            event = mapper.to_domain_event(row)
        except Damaged as error:
            return events, str(error)
        if true_hash(row, events[-1].record.hash if events else "") != event.record.hash:
            return events, f"{which} ({row.topic}) was altered: its hash does not fit"
        events.append(event)
    return events, ""


def _folded(kind: type[Stream], events: Sequence[Numbered]) -> Stream:
    stream = kind(events[0].originator_id, events[0].record.data)
    stream.absorb(0, events)
    return stream


def _fails(kind: type[Stream], events: Sequence[Numbered]) -> Callable[[int], bool]:
    def fails_at(index: int) -> bool:
        with suppress(*MISFITS):
            _folded(kind, events[: index + 1])
            return False
        return True

    return fails_at


def _remnant(row: StoredEvent, mapper: EventMapper) -> Remnant:
    try:
        return Remnant(row.originator_version, row.topic, mapper.to_domain_event(row).record)
    except Damaged:
        return Remnant(row.originator_version, row.topic, None)


# Loading streams and appending to them.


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
        self.checked_at: dict[str, float] = {}  # for the chains that were checked without a load

    def _put(self, writes: Sequence[Write]) -> None:
        is_alone = len(writes) == 1
        events: Any = writes[0].events if is_alone else [e for w in writes for e in w.events]
        with self.database.appending():
            self.events.put(
                events,
                consecutive=is_alone,
                tips=[write.tip for write in writes if write.tip],
                # A recorder reads these after the events, since only then are the totals known.
                fingerprints=(
                    write.fingerprint._replace(checksum=write.events.totals.checksum_to_store)
                    for write in writes
                    if write.fingerprint
                ),
                clips=[clip for write in writes for clip in write.clips],
            )


class Streams(Generic[S]):
    """The streams of one kind, or with `Stream` itself, of every kind."""

    def __init__(self, store: StreamStore, kind: type[S]) -> None:
        self.database = store.database
        self._store = store
        self._kind = kind

    @property
    def store(self) -> StreamStore:
        return self._store

    def get(self, stream_id: str, *, salvage: bool = False) -> S:
        """Get the stream as the database has it now. Damage is an error, unless `salvage`."""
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
        """Get the cached stream without asking the database. It may be out of date."""
        stream = self._store.cache.get(stream_id)
        return stream if isinstance(stream, self._kind) else None

    def load(self, stream_id: str, version: int | None = None, *, salvage: bool = False) -> S:
        """Load the stream from its events alone, without the cache."""
        if stream_id.isascii() and stream_id.isprintable():
            with suppress(AggregateNotFoundError), self.database.explaining():
                try:
                    found = self._whole(stream_id, version)
                except MISFITS:
                    found = self.cut_short(self.database.events(stream_id)[:version])
                if version is None and found.is_known_to_go_on(self.database):
                    rows = self.database.events(stream_id)
                    # More rows would mean that the rest was written just now, and is not lost.
                    if rows and rows[-1].originator_version == found.last_version:
                        found = self.cut_short(rows, tail_is_lost=True)
                if version is None and not found.damage and stream_id in self._store.found:
                    self._store.found[stream_id] = None
                if not salvage:
                    found.require_whole()
                return cast(S, found)
        raise self._not_found(stream_id)

    def cut_short(self, rows: Sequence[StoredEvent], *, tail_is_lost: bool = False) -> S:
        """Load a stream as far as its rows can be read and their hashes hold."""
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
        try:
            with self.database.explaining():
                events = cast(Iterator[Numbered], self._store.events.get(stream.id, gt=version - 1))
            if (first := next(events, None)) is None or first.record.hash != last:
                return False
            if new := _in_order(events, version):
                stream.absorb(version, new)
        except MISFITS:
            return False  # it may be half changed, and loading it afresh will find the damage
        return True

    def is_chained(self, stream_id: str) -> bool:
        return is_chained(self.database.events(stream_id))

    def find_damage(self, stream_ids: Iterable[str]) -> bool:
        """Check these streams' chains, each once a minute. True if one is newly found damaged.

        Only a broken one is loaded, since hashing rows costs far less than folding them.
        """
        store, now = self._store, time.monotonic()
        unknown = [stream_id for stream_id in stream_ids if not store.found.get(stream_id)]
        for stream_id in unknown:
            cached = store.cache.get(stream_id)
            last = cached.checked_at if cached else store.checked_at.get(stream_id)
            if last is None or now >= last + _RECHECK_SECONDS:
                store.checked_at[stream_id] = now
                if cached:
                    cached.checked_at = now
                if not self.is_chained(stream_id):
                    with suppress(NotFound, Damaged):
                        self.load(stream_id, salvage=True)
        return any(map(store.found.get, unknown))

    def openings(self) -> Iterator[tuple[str, Event]]:
        """Yield the id and first event of each stream of this kind, if that can be read."""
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
        """Yield the first few events of every stream, as far as they can be read."""
        for row in self.database.first_events(count):
            with suppress(Damaged):
                yield str(row.originator_id), self._store.mapper.to_domain_event(row).record.data

    def write(self, stream: S, attempt: Callable[[S], T]) -> T:
        """Run `attempt` on the stream, and again whenever another writer gets there first."""
        deadline = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < deadline:
            # A process's threads take turns. Between processes, the unique version decides.
            if stream.writing.acquire(timeout=0.5):
                try:
                    with suppress(VersionConflict):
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
                new_events = [
                    (None, event) for event in (events if version else [stream.opened, *events])
                ]
                self.append(stream, version, new_events, request=request)
            return stream

        return self.write(stream, attempt)

    def append(
        self,
        stream: S,
        version: int,
        new_events: Iterable[NewEvent],
        fingerprint: Fingerprint | None = None,
        request: Request | None = None,
        known: Any = None,
        clips: Sequence[StoredClip] = (),
    ) -> None:
        """Commit events that were decided at `version`, or raise `VersionConflict`."""
        stream.require_whole()
        with stream.lock:
            if stream.version != version:
                raise VersionConflict
            previous = stream.records[-1].hash if version else ""
            sealed = Sealing(stream.id, stream.totals, previous, new_events, request)
        tip = Tip(stream.id, version, previous) if version else None
        self._store.commit(Write(sealed, tip, fingerprint, clips))
        stream.absorb_records(version, sealed.records, sealed.totals, known)
        self._store.cache.keep(stream)

    def append_past_damage(self, stream: S, events: Iterable[Event]) -> None:
        """Append after a damaged stream's last row, so that the events hold once it is mended."""
        if damage := stream.damage:
            new_events = [(None, event) for event in events]
            sealed = Sealing(stream.id, Totals(damage.last), damage.last_hash, new_events)
            self._store.commit(Write(sealed))

    def _cached(self, stream_id: str) -> Stream | None:
        cache = self._store.cache
        if stream := cache.get(stream_id):
            if self.refresh(stream) and self._is_still_chained(stream):
                cache.keep(stream)
                return stream
            cache.forget(stream)
        return None

    def _is_still_chained(self, stream: Stream) -> bool:
        """Check the stored hashes once a minute, so that the cache does not hide new damage."""
        now = time.monotonic()
        if stream.damage or now < stream.checked_at + _RECHECK_SECONDS:
            return True
        stream.checked_at = now
        return self.is_chained(stream.id)

    def _whole(self, stream_id: str, version: int | None) -> Stream:
        """Fold a stream, or raise one of `MISFITS`. A checksum saves checking each hash.

        Only a write with a fingerprint stores one. So a what-if has its hashes checked, and so
        does a session whose last write changed no step, such as a photograph or sound.
        """
        stream: Stream
        if version is None and (written := self.database.as_written(stream_id)):
            lines, totals = written
            records = self._store.mapper.to_records(lines)
            stream = self._opened(stream_id, records[0])
            stream.absorb_records(0, records, totals)
        else:
            project: Any = self._project  # the library's type wants a settable version
            stream = self._store.repository.get(stream_id, version=version, projector_func=project)
        if stream.is_unfinished:
            raise Damaged(f"The last events of {stream_id} are missing")
        return stream

    def _project(self, _: None, events: Iterator[Numbered]) -> Stream | None:
        if not (found := _in_order(events, 0)):
            return None
        stream = self._opened(found[0].originator_id, found[0].record)
        stream.absorb(0, found)
        return stream

    def _opened(self, stream_id: str, first: Record[Event]) -> Stream:
        """Make an empty stream of the kind that this event opens."""
        if isinstance(first.data, Purged):
            raise NotFound(f"The {self._kind.noun} {stream_id} was purged on {first.at[:10]}")
        kind = next((k for k in self._store.kinds if isinstance(first.data, k.opening)), None)
        if kind is None:
            raise Damaged(f"The events of {stream_id} do not begin with an opening event")
        if not issubclass(kind, self._kind):
            raise self._not_found(stream_id)
        return kind(stream_id, first.data)

    def _not_found(self, stream_id: str) -> NotFound:
        return NotFound(f"There is no {self._kind.noun} “{stream_id}”")


def _in_order(events: Iterable[Numbered], after: int) -> list[Numbered]:
    found = list(events)
    # Versions are unique and rise, so the last shows whether any is missing.
    if found and found[-1].originator_version != after + len(found):
        gap = next(n for n, event in enumerate(found, after + 1) if event.originator_version != n)
        raise Damaged(f"Event {gap} of {found[0].originator_id} is missing")
    return found


class NamedStreams(Streams[S]):
    """Streams whose id follows from a name, so that two writers cannot open two.

    A purged id is not used again: the name then gives the next id in its series.
    """

    def named(self, name: str, opening: Event, *, salvage: bool = False) -> S:
        """Get the stream, which has no events until something is committed to it."""
        ids = self.ids_for(name)
        while True:
            try:
                return self.get(stream_id := next(ids), salvage=salvage)
            except NotFound:
                if not self.database.events(stream_id):
                    return self._kind(stream_id, opening)

    def ids_for(self, name: str) -> Iterator[str]:
        return (str(uuid5(_NAMES, f"{self._kind.noun} {purges} {name}")) for purges in count())
