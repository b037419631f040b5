"""Reading a damaged stream as far as it is whole."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress

from eventsourcing.persistence import StoredEvent

from journal.errors import Damaged
from journal.store.codec import Numbered, stored_hash, true_hash
from journal.store.database import Database
from journal.streams.damage import Damage, Remnant, digest_of_rows
from journal.streams.mapper import EventMapper
from journal.streams.stream import Stream

# What folding raises at an event that can be read, but makes no sense where it stands.
MISFITS = (Damaged, LookupError, ValueError, TypeError, AttributeError)


def cut_short(
    kind: type[Stream],
    rows: Sequence[StoredEvent],
    mapper: EventMapper,
    database: Database,
    *,
    tail_is_lost: bool = False,
) -> Stream:
    """Raises `Damaged` if nothing is left of it, and its kind has no stand-in."""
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
    kept = kind.whole_part([each.record for each in events], remnants) if events else 0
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
    hashes = ["", *map(stored_hash, rows)]
    return all(true_hash(row, hashes[i]) == hashes[i + 1] for i, row in enumerate(rows))


def _sound(rows: Sequence[StoredEvent], mapper: EventMapper) -> tuple[list[Numbered], str]:
    """The events before the first that is missing, unreadable or altered, and which of those."""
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
