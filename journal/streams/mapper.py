"""Rows to events and back. A topic names an event of a stream or of a game, never a class."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import JSONTranscoder, Mapper, StoredEvent

from journal.engine.decider import Event
from journal.errors import Damaged
from journal.games import GAMES
from journal.store.codec import Numbered, Record, encode
from journal.store.database import event_row
from journal.streams.events import Purged, foreign
from journal.streams.stream import Stream, Upcaster

_NEWER = "it may have been written by a newer Tuonela"
UNKNOWN_NAME = f"its name is unknown; {_NEWER}"


class _Reader(NamedTuple):
    event: type[Event]
    decode: Callable[[bytes], Record[Event]]
    versions: range  # those that need no upcasting
    upcasters: Mapping[tuple[str, int], Upcaster]

    @classmethod
    def of(cls, event: type[Event], upcasters: Mapping[tuple[str, int], Upcaster]) -> "_Reader":
        decoder = msgspec.json.Decoder(Record[event])  # type: ignore[valid-type]
        versions = range(event.compatible_since or event.schema, event.schema + 1)
        return cls(event, decoder.decode, versions, upcasters)


class EventMapper(Mapper[str]):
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
        return next(self.to_domain_events(str(stored_event.originator_id), [stored_event]))

    def to_domain_events(self, stream: str, rows: Iterable[StoredEvent]) -> Iterator[Numbered]:
        readers = self._readers
        for row in rows:
            topic, version, state = row.topic, row.originator_version, row.state
            try:
                _, decode, versions, _ = reader = readers.get(topic) or self._reader(topic)
                try:
                    is_current = (record := decode(state)).v in versions
                except ValueError:
                    is_current = False  # it may fit once it is upcast
                if not is_current:
                    record = _upcast(reader, state)
            except ValueError as error:
                raise unreadable(stream, version, topic, error) from None
            yield Numbered(stream, version, record, len(state))

    def _reader(self, topic: str) -> _Reader:
        """A topic starts with its owner's name, so a game is loaded only once it is met."""
        owner = topic.partition(".")[0]
        if topic in self._own:
            reader = _Reader.of(*self._own[topic])
        elif game := GAMES.get(owner):
            if not (event := next((each for each in game.events if each.topic == topic), None)):
                raise ValueError(UNKNOWN_NAME)
            reader = _Reader.of(event, game.upcasters)
        elif any(each.startswith(f"{owner}.") for each in self._own):
            raise ValueError(UNKNOWN_NAME)
        else:
            reader = _Reader.of(foreign(topic), {})._replace(versions=range(2**31))
        self._readers[topic] = reader
        return reader


def _upcast(reader: _Reader, state: bytes) -> Record[Event]:
    event = reader.event
    record = msgspec.json.decode(state, type=Record[Any])
    if record.v > event.schema:
        raise ValueError(f"schema version {record.v} is unknown; {_NEWER}")
    for version in range(record.v, reader.versions.start):
        if (event.topic, version) not in reader.upcasters:
            raise ValueError(f"schema version {version} is unknown")
        record.data = reader.upcasters[event.topic, version](record.data)
    record.data = msgspec.json.decode(encode(record.data), type=event)
    return record


def unreadable(stream: str, version: int, topic: str, cause: object) -> Damaged:
    return Damaged(f"Event {version} of {stream} ({topic}) cannot be read: {cause}")
