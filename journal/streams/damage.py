"""What is known of a stream's events from the first that cannot be used."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent

from journal.engine.decider import Event
from journal.store.codec import Record


class Remnant(NamedTuple):
    """A row at or past the damage. It has a `record` if that can be read."""

    version: int
    topic: str
    record: Record[Event] | None


@dataclass(frozen=True)
class Damage:
    cause: str  # for archivists only, since it may quote the event
    kept: int  # the events before it that make a whole
    last: int  # the version of the last row
    last_hash: str
    tail_is_lost: bool
    rest: str  # `digest_of_rows` from the last kept, so a mending, a withdrawal or a purge shows

    def __str__(self) -> str:
        lost = f"Events {self.kept + 1:,} to {self.last:,} are left out"
        if self.last <= self.kept + 1:
            lost = f"All from event {self.kept + 1:,} on is left out"
        return f"{self.cause}. {lost}"


def digest_of_rows(rows: Iterable[StoredEvent]) -> str:
    digest = sha256()
    for row in rows:
        digest.update(f"\n{row.originator_version} {row.topic} ".encode() + row.state)
    return digest.hexdigest()
