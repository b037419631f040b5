"""Checking that what is stored is what was recorded."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256

from eventsourcing.persistence import StoredEvent
from msgspec import structs

from journal.engine.decider import Event
from journal.errors import Damaged, NotFound, refusal
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.store.codec import Record, encode, stored_hash, true_hash
from journal.store.database import Database, load
from journal.streams.losses import Salvaged
from journal.streams.repository import S, Streams, is_chained
from journal.streams.stream import Stream

# Following every stream's hash chain along the log, and making one again after a change.

_DIGEST = re.compile(r"([0-9]{1,18}):([0-9a-f]{64})")


class Chains:
    """Give it events in the order of the log. Only each stream's first fault is kept."""

    def __init__(self) -> None:
        self.events = 0
        self.heads: dict[str, tuple[int, str]] = {}
        self.faults: dict[str, str] = {}
        self._hashes = sha256()

    @property
    def digest(self) -> str:
        """Covers every event so far and their order, and is the same on any store."""
        return f"{self.events}:{self._hashes.hexdigest()}"

    def follow(self, row: StoredEvent) -> None:
        stream = str(row.originator_id)
        version, previous = self.heads.get(stream, (0, ""))
        digest = true_hash(row, previous)
        if (row.originator_version, digest) != (version + 1, stored_hash(row)):
            self.faults.setdefault(stream, _fault(row, version + 1))
        self.heads[stream] = row.originator_version, digest
        self._hashes.update(digest.encode())
        self.events += 1


def _fault(row: StoredEvent, expected: int) -> str:
    if row.originator_version != expected:
        return f"event {expected} is missing or out of order: {row.originator_version} comes next"
    return f"event {expected} ({row.topic}) was altered or reordered: its hash does not fit"


def events_in_digest(digest: str) -> int:
    if not (found := _DIGEST.fullmatch(digest)):
        raise refusal("a digest is a count, a colon and 64 hexadecimal digits", None)
    return int(found[1])


def resealed(
    rows: Sequence[StoredEvent], changed: Mapping[int, Record[Event]]
) -> Iterator[StoredEvent]:
    """The rows from the first version that changed. The others change only in their hash."""
    before = min(changed) - 1
    previous = stored_hash(rows[before - 1]) if before else ""
    for row in rows[before:]:
        record = changed.get(row.originator_version)
        state = encode(structs.replace(record, v=record.data.schema)) if record else row.state
        previous = true_hash(replace(row, state=state), previous)
        ending = b'%s"}' % previous.encode()
        yield replace(row, state=state[: -len(ending)] + ending)


# Looking for damage in the rows as they are now, whatever is cached.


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


# Checking that what is stored is what was recorded.

Check = Callable[[Stream], Iterable[str]]


@dataclass(frozen=True)
class Verdict:
    sessions: int
    events: int
    digest: str
    faults: list[str]


def verify(
    streams: Streams[Stream],
    against: str | None = None,
    also: Check = lambda _: (),
    progress: Progress = quietly,
) -> Verdict:
    """`against` is a digest from before. `also` checks each stream that is whole."""
    database, chains = streams.database, Chains()
    faults: list[str] = []
    covered, then = events_in_digest(against) if against else None, Chains().digest
    last = database.last_position()
    for row in database.log(last):
        chains.follow(row)
        then = chains.digest if chains.events == covered else then
        if row.id % 5_000 == 0:
            progress(row.id, 2 * last)

    fingerprinted = {
        row["session"] for row in database.query("SELECT DISTINCT session FROM fingerprints")
    }
    other_kinds = {
        row.originator_id for row in database.first_events() if row.topic != Session.opening.topic
    }
    everyone, sessions = sorted(fingerprinted | set(chains.heads)), 0
    lost = given_up(streams)
    for done, stream_id in enumerate(everyone, 1):
        try:
            if stream_id in chains.faults:
                with suppress(Damaged, NotFound):
                    streams.load(stream_id)  # so that the catalogue hears of it
                raise Damaged(chains.faults[stream_id])
            stream = streams.load(stream_id)
            found = [*_beside_the_events(database, stream, lost), *also(stream)]
            sessions += isinstance(stream, Session)
        except Damaged as error:
            found = [str(error)]
        except NotFound:
            found = [] if database.events(stream_id) else ["all of its events are missing"]
        noun = "Stream" if stream_id in other_kinds else "Session"
        faults += (f"{noun} {stream_id}: {fault}" for fault in found)
        progress(len(everyone) + done, 2 * len(everyone))

    if covered is not None and then != against:
        what = (
            f"{covered - chains.events:,} events are gone"
            if covered > chains.events
            else "the events differ"
        )
        excuse = " A purge since it was taken would do this." * database.purged_since(0)
        faults.append(f"The archive does not match the digest: {what}.{excuse}")
    return Verdict(sessions, chains.events, chains.digest, faults)


def _beside_the_events(
    database: Database, stream: Stream, lost: set[tuple[str, str]]
) -> Iterator[str]:
    for digest, subject in stream.pictures().items():
        try:
            load(database, stream.id, digest)
        except Damaged:
            if (stream.id, digest) not in lost:
                yield f"the photograph of {subject} was altered or is missing"
