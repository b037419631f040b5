"""Changing a stream's stored events, and making its hash chain again from the first of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace as replace_field

from eventsourcing.persistence import StoredEvent
from msgspec.structs import replace

from journal.engine.decider import Event
from journal.errors import Damaged
from journal.maintenance.hash_chain import Chains
from journal.session.repository import has_lost_its_tail
from journal.store.codec import Record, encode, stored_hash, true_hash
from journal.streams.repository import S, Streams


def unharmed(streams: Streams[S], stream_id: str) -> S:
    """A new chain over damaged events would vouch for them."""
    chains = Chains()
    for row in streams.database.events(stream_id):
        chains.follow(row)
    try:
        for fault in chains.faults.values():
            raise Damaged(fault)
        stream = streams.get(stream_id)
        if has_lost_its_tail(streams.database, stream):
            raise Damaged("its last events are missing")
        return stream
    except Damaged as error:
        raise Damaged(
            f"Nothing was erased, since {stream_id} may hold this passage and is damaged: {error}. "
            "Restore a backup, which may be one made now with --salvage, and purge it there; "
            f"or first erase all of that: tuonela purge {stream_id}"
        ) from None


def resealed(
    rows: Sequence[StoredEvent], changed: Mapping[int, Record[Event]]
) -> Iterator[StoredEvent]:
    """The rows from the first version that changed. The others change only in their hash."""
    before = min(changed) - 1
    previous = stored_hash(rows[before - 1]) if before else ""
    for row in rows[before:]:
        record = changed.get(row.originator_version)
        state = encode(replace(record, v=record.data.schema)) if record else row.state
        previous = true_hash(replace_field(row, state=state), previous)
        ending = b'%s"}' % previous.encode()
        yield replace_field(row, state=state[: -len(ending)] + ending)
