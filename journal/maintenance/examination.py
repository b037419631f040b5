"""Looking for damage in the rows as they are now, whatever is cached."""

from journal.errors import Damaged
from journal.store.database import Database
from journal.streams.cutting import is_chained
from journal.streams.losses import Salvaged
from journal.streams.repository import S, Streams
from journal.streams.stream import Stream


def examined(streams: Streams[S], stream: S) -> S:
    """The stream, cut short if a hash does not hold or its last events are gone."""
    if stream.damage:
        return stream
    version = stream.version
    rows = streams.database.events(stream.id)[:version]
    if not is_chained(rows):
        return streams.cut_short(rows)
    if rows and stream.has_lost_its_tail(streams.database):
        return streams.cut_short(rows, tail_is_lost=True)
    return stream


def unharmed(streams: Streams[S], stream_id: str) -> S:
    """A passage is purged only from whole streams, since a new chain would vouch for damage."""
    try:
        stream = examined(streams, streams.get(stream_id))
        stream.require_whole()
    except Damaged as error:
        raise Damaged(
            f"Nothing was erased, since {stream_id} may hold this passage and is damaged: "
            f"{str(error).rstrip('.')}. "
            "Restore a backup, which may be one made now with --salvage, and purge it there; "
            f"or first erase all of that: tuonela purge {stream_id}"
        ) from None
    return stream


def vanished(database: Database) -> list[str]:
    """The sessions of which only a fingerprint is left."""
    rows = database.query(
        "SELECT DISTINCT session FROM fingerprints WHERE NOT EXISTS"
        " (SELECT 1 FROM stored_events WHERE originator_id = session) ORDER BY session"
    )
    return [row["session"] for row in rows]


def given_up(streams: Streams[Stream]) -> set[tuple[str, str]]:
    """The pictures that an earlier salvage could not save, each after its stream."""
    openings = (event for _, event in streams.beginnings(1))
    return {lost for each in openings if isinstance(each, Salvaged) for lost in each.pictures}
