"""A passage is purged only from streams that are whole."""

from journal.errors import Damaged
from journal.maintenance.hash_chain import Chains
from journal.session.repository import has_lost_its_tail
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
