"""Checking that what is stored is what was recorded."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from journal.errors import Damaged, NotFound
from journal.maintenance.examination import given_up
from journal.maintenance.hash_chain import Chains, events_in_digest
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.store import pictures
from journal.store.database import Database
from journal.streams.repository import Streams
from journal.streams.stream import Stream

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
            pictures.load(database, stream.id, digest)
        except Damaged:
            if (stream.id, digest) not in lost:
                yield f"the photograph of {subject} was altered or is missing"
