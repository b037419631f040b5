"""Rows to events and back, checked against the hash chain, and commits that are shared."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from operator import call
from typing import Annotated, Any, NamedTuple, cast

import msgspec
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import EventStore, JSONTranscoder, Mapper, Recording, StoredEvent

from journal.engine.decider import Event
from journal.errors import Damaged, Unavailable
from journal.games import GAMES
from journal.store.codec import Lines, Numbered, Record, Sealing, encode, stored_hash, true_hashes
from journal.store.database import Fingerprint, StoredClip, Tip, VersionConflict, event_row
from journal.streams.stream import Foreign, Purged, Stream, Upcaster, foreign

_NEWER = "it may have been written by a newer Tuonela"
UNKNOWN_NAME = f"its name is unknown; {_NEWER}"
_SMALL = 50  # the most events in a write that shares a transaction

_Events = Sequence[DomainEventProtocol[str]]


class _Reader(msgspec.Struct, frozen=True):
    event: type[Event]
    decode: Callable[[bytes], Record[Event]]
    oldest: int  # the oldest schema version that needs no upcasting
    upcasters: Mapping[tuple[str, int], Upcaster]

    @classmethod
    def of(cls, event: type[Event], upcasters: Mapping[tuple[str, int], Upcaster]) -> "_Reader":
        oldest = event.compatible_since or event.schema
        versions = (
            msgspec.Meta()
            if issubclass(event, Foreign)
            else msgspec.Meta(ge=oldest, le=event.schema)
        )
        decoder = msgspec.json.Decoder(Record[event, Annotated[int, versions]])  # type: ignore[valid-type]
        return cls(event, decoder.decode, oldest, upcasters)

    def read(self, state: bytes) -> Record[Event]:
        try:
            return self.decode(state)
        except ValueError:
            return self._upcast(state)

    def _upcast(self, state: bytes) -> Record[Event]:
        event = self.event
        record = msgspec.json.decode(state, type=Record[Any])
        if record.v > event.schema:
            raise ValueError(f"schema version {record.v} is unknown; {_NEWER}")
        for version in range(record.v, self.oldest):
            if (event.topic, version) not in self.upcasters:
                raise ValueError(f"schema version {version} is unknown")
            record.data = self.upcasters[event.topic, version](record.data)
        record.data = msgspec.json.decode(encode(record.data), type=event)
        return record


class EventMapper(Mapper[str]):
    """Turns rows into events and back. A topic names an event, and is never a class's path."""

    def __init__(self, kinds: Iterable[type[Stream]]) -> None:
        super().__init__(JSONTranscoder())
        self._own = {
            event.topic: (event, kind.upcasters) for kind in kinds for event in kind.events
        }
        self._own[Purged.topic] = Purged, {}
        self._readers: dict[str, _Reader] = {}

    def to_stored_event(self, domain_event: DomainEventProtocol[str]) -> StoredEvent:
        new: Numbered = domain_event  # type: ignore[assignment]
        state = new.state or encode(new.record)
        return event_row(new.originator_id, new.originator_version, new.record.data.topic, state)

    def to_domain_event(self, stored_event: StoredEvent) -> Numbered:
        stream, version = str(stored_event.originator_id), stored_event.originator_version
        topic, state = stored_event.topic, stored_event.state
        try:
            return Numbered(stream, version, self._reader(topic).read(state), state)
        except ValueError as error:
            raise unreadable(stream, version, topic, error) from None

    def to_records(self, lines: Lines) -> list[Record[Event]]:
        """Decode many rows at once. A `ValueError` does not say which of them is at fault."""
        topics = lines.topics.split(b"\n")
        readers = {topic: self._reader(topic.decode()) for topic in set(topics)}
        decoders = {topic: reader.decode for topic, reader in readers.items()}
        try:
            return list(map(call, map(decoders.__getitem__, topics), BytesIO(lines.states)))
        except ValueError:  # some may fit once they are upcast
            rows = zip(topics, BytesIO(lines.states), strict=True)
            return [readers[topic].read(state) for topic, state in rows]

    def _reader(self, topic: str) -> _Reader:
        """Get a topic's reader. Its prefix names its game, which is loaded only when needed."""
        if reader := self._readers.get(topic):
            return reader
        owner = topic.partition(".")[0]
        if topic in self._own:
            reader = _Reader.of(*self._own[topic])
        elif game := GAMES.get(owner):
            if not (event := next((known for known in game.events if known.topic == topic), None)):
                raise ValueError(UNKNOWN_NAME)
            reader = _Reader.of(event, game.upcasters)
        elif any(own.startswith(f"{owner}.") for own in self._own):
            raise ValueError(UNKNOWN_NAME)
        else:
            reader = _Reader.of(foreign(topic), {})
        self._readers[topic] = reader
        return reader


def unreadable(stream: str, version: int, topic: str, cause: object) -> Damaged:
    return Damaged(f"Event {version} of {stream} ({topic}) cannot be read: {cause}")


# Small writes that wait at the same moment share one transaction, and so one flush to disk.


class Write(NamedTuple):
    events: Sealing
    tip: Tip | None = None
    fingerprint: Fingerprint | None = None
    clips: Sequence[StoredClip] = ()


class _Waiting:
    def __init__(self, write: Write) -> None:
        self.write = write
        self.has_turn = self.is_done = False
        self.error: BaseException | None = Unavailable("The write was interrupted")  # until stored
        # Each writer is woken alone, since waking all would have them fight for Python's lock.
        self.asleep = threading.Lock()
        self.asleep.acquire()


class GroupCommit:
    """One thread commits all the waiting writes. Nobody is answered before their own commit."""

    def __init__(self, put: Callable[[Sequence[Write]], None]) -> None:
        self._put = put
        self._waiting: list[_Waiting] = []
        self._is_committing = False
        self._lock = threading.Lock()

    def __call__(self, write: Write) -> None:
        if len(write.events) > _SMALL or write.clips:
            self._put([write])
            return
        own = _Waiting(write)
        with self._lock:
            self._waiting.append(own)
            own.has_turn, self._is_committing = not self._is_committing, True
        try:
            self._see_through(own)
        except KeyboardInterrupt:
            self._see_through(own)  # the writers behind it would otherwise wait for ever
            raise
        if own.error:
            raise own.error

    def _see_through(self, own: _Waiting) -> None:
        if not (own.has_turn or own.is_done):
            own.asleep.acquire()
        if not own.is_done:
            self._take_turn()

    def _take_turn(self) -> None:
        """Commit all that wait, and then pass the turn to the first who has come since."""
        with self._lock:
            group, self._waiting = self._waiting, []
        try:
            self._commit(group)
        finally:
            for waiting in group:
                waiting.is_done = True
            with self._lock:
                self._is_committing = bool(following := self._waiting[:1])
                for waiting in following:
                    waiting.has_turn = True
            for waiting in following + group[1:]:  # the first of the group is this writer
                waiting.asleep.release()

    def _commit(self, group: list[_Waiting]) -> None:
        try:
            self._put([waiting.write for waiting in group])
        except BaseException as error:
            for waiting in group:
                if isinstance(error, VersionConflict) and len(group) > 1:
                    self._commit([waiting])  # nothing was stored, and most were not at fault
                else:
                    waiting.error = error
        else:
            for waiting in group:
                waiting.error = None


class SparingEventStore(EventStore[str]):
    """Checks each row that it reads against its hash, and makes rows only as they are sent."""

    mapper: EventMapper

    def get(self, originator_id: str, **bounds: Any) -> Iterator[Any]:
        rows = self.recorder.select_events(originator_id, **bounds)
        events = list(map(self.mapper.to_domain_event, rows))
        _check_chain(rows, events)
        return iter(events)

    def put(self, domain_events: _Events, **kwargs: Any) -> list[Recording[str]]:
        rows = cast(Sequence[StoredEvent], _Rows(self.mapper, domain_events))
        self.recorder.insert_events(rows, **kwargs)
        return []  # our recorders give no notification ids


def _check_chain(rows: Sequence[StoredEvent], events: Sequence[Numbered]) -> None:
    """Check each event's hash. If the rows begin mid-stream, the caller must check the first."""
    previous = ""
    if rows and rows[0].originator_version > 1:
        previous, rows, events = stored_hash(rows[0]), rows[1:], events[1:]
    if true_hashes(rows, previous) != [event.record.hash for event in events]:
        raise Damaged(f"An event of {rows[0].originator_id} was altered")


class _Rows:
    """Makes each row as it is read, since all of a long commit's rows would take much memory."""

    def __init__(self, mapper: Mapper[str], events: _Events) -> None:
        self._mapper, self._events = mapper, events

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[StoredEvent]:
        return map(self._mapper.to_stored_event, self._events)
