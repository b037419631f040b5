"""The library's event store, with no call for each row read, and no list of all rows written."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import EventStore, Mapper, Recording, StoredEvent

from journal.streams.mapper import EventMapper

_Events = Sequence[DomainEventProtocol[str]]


class SparingEventStore(EventStore[str]):
    mapper: EventMapper

    def get(self, originator_id: str, **bounds: Any) -> Iterator[Any]:
        rows = self.recorder.select_events(originator_id, **bounds)
        return self.mapper.to_domain_events(originator_id, rows)

    def put(self, domain_events: _Events, **kwargs: Any) -> list[Recording[str]]:
        self.recorder.insert_events(_Rows(self.mapper, domain_events), **kwargs)
        return []  # our recorders give no notification ids


class _Rows(Sequence[StoredEvent]):
    """Each is made as it is read. A long chat's rows together are as large as its session."""

    def __init__(self, mapper: Mapper[str], events: _Events) -> None:
        self._row = mapper.to_stored_event
        self._events = events

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[StoredEvent]:
        return map(self._row, self._events)

    @overload
    def __getitem__(self, index: int) -> StoredEvent: ...

    @overload
    def __getitem__(self, index: slice) -> list[StoredEvent]: ...

    def __getitem__(self, index: int | slice) -> StoredEvent | list[StoredEvent]:
        if isinstance(index, slice):
            return list(map(self._row, self._events[index]))
        return self._row(self._events[index])
