"""The library's event store, which here checks each row that it reads against its hash."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import EventStore, Mapper, Recording, StoredEvent

from journal.errors import Damaged
from journal.store.codec import Numbered, stored_hash, true_hash
from journal.streams.mapper import EventMapper

_Events = Sequence[DomainEventProtocol[str]]


class SparingEventStore(EventStore[str]):
    mapper: EventMapper

    def get(self, originator_id: str, **bounds: Any) -> Iterator[Any]:
        rows = self.recorder.select_events(originator_id, **bounds)
        return _chained(rows, self.mapper.to_domain_events(originator_id, rows))

    def put(self, domain_events: _Events, **kwargs: Any) -> list[Recording[str]]:
        rows = cast(Sequence[StoredEvent], _Rows(self.mapper, domain_events))
        self.recorder.insert_events(rows, **kwargs)
        return []  # our recorders give no notification ids


def _chained(rows: Sequence[StoredEvent], events: Iterator[Numbered]) -> Iterator[Numbered]:
    """If they begin within a stream, the caller must compare the first with one that it has."""
    previous = ""
    if rows and rows[0].originator_version > 1:
        previous, rows = stored_hash(rows[0]), rows[1:]
        yield next(events)
    for row, event in zip(rows, events, strict=True):
        previous = true_hash(row, previous)
        if previous != event.record.hash:
            raise Damaged(f"Event {row.originator_version} of {row.originator_id} was altered")
        yield event


class _Rows:
    """Each is made as it is read. A long chat's rows together are as large as its session."""

    def __init__(self, mapper: Mapper[str], events: _Events) -> None:
        self._mapper, self._events = mapper, events

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[StoredEvent]:
        return map(self._mapper.to_stored_event, self._events)
