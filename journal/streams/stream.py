"""What every kind of stream shares: its common events, and what is known of its damage."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple

from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from journal.engine.decider import Event
from journal.errors import Damaged, refusal
from journal.store.codec import (
    Lines,
    NewEvent,
    Numbered,
    Record,
    Request,
    Totals,
    digest_of_request,
)
from journal.store.database import CLIPS, PICTURES, TOMBSTONE, Blobs, Database

_OBJECTS_TO_JSON = 4  # memory for each stored byte: measured at 3.2 to 4.4

# Turns one schema version's data into the next one's.
Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


class Purged(Event, frozen=True):
    """The tombstone: all that is left of a stream that had `events` events."""

    topic = TOMBSTONE
    events: int
    reason: str


class Foreign(Event, frozen=True, forbid_unknown_fields=False):
    """Written by a package that is not installed. Its data stays in the database, unread."""


@cache
def foreign(name: str) -> type[Event]:
    class Named(Foreign, frozen=True):
        topic = name

    return Named


class Remnant(NamedTuple):
    """A row at or past the damage. It has a `record` if that can be read."""

    version: int
    topic: str
    record: Record[Event] | None


class Damage(Struct, frozen=True):
    cause: str  # for archivists only, since it may quote the event
    kept: int  # how many events before the damage are used
    last: int  # the version of the last row
    last_hash: str
    tail_is_lost: bool
    rest: str  # `digest_of_rows` from the last kept row, which shows any later change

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


class Stream(ABC):
    """A stream's events, folded. Threads share it: it only ever grows, and only under its lock.

    A kind of stream is a subclass, and is known by the event that opens it.
    """

    noun: ClassVar[str] = "stream"
    opening: ClassVar[type[Event]]
    events: ClassVar[tuple[type[Event], ...]]
    upcasters: ClassVar[Mapping[tuple[str, int], Upcaster]] = {}  # by topic and old version
    damage: Damage | None = None  # if there is any, it holds only the events before that
    notice = ""  # of the damage, for anyone who reads it

    def __init__(self, stream_id: str, opened: Event) -> None:
        self.id = stream_id
        self.opened = opened
        self.records: list[Record[Event]] = []
        self.totals = Totals()
        self.checked_at = time.monotonic()  # when all of its rows were last seen to be whole
        self.lock = threading.RLock()
        self.writing = threading.Lock()
        self._requests: dict[str, Request] = {}

    @abstractmethod
    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """Apply whole commits. `known` is whatever their writer has worked out already."""

    def readable(self) -> tuple[str, str] | None:
        """Give a title and a text, for people who open a backup without Tuonela."""
        return None

    def pictures(self) -> dict[str, str]:
        """Map the hash of every picture that was ever attached to what it shows."""
        return {}

    def clips(self) -> dict[str, str]:
        """Map the hash of every clip that was ever attached to the step that it is of."""
        return {}

    def files(self) -> Iterator[tuple[Blobs, str, str]]:
        """Yield each picture's and clip's kind, hash and subject."""
        for kind, subjects in ((PICTURES, self.pictures()), (CLIPS, self.clips())):
            yield from ((kind, digest, subject) for digest, subject in subjects.items())

    @property
    def version(self) -> int:
        return len(self.records)

    @property
    def last_version(self) -> int:
        """The version of its last row, even past any damage."""
        return self.damage.last if self.damage else self.version

    @property
    def weight(self) -> int:
        """About how many bytes of memory it takes."""
        return _OBJECTS_TO_JSON * self.totals.size

    @property
    def game(self) -> str:
        """The game whose rules say what is secret here, if there is one."""
        return ""

    def absorb(self, after: int, events: Sequence[Numbered]) -> None:
        """Take in the commits that follow version `after`, unless another thread just has."""
        with self.lock:
            if new := events[max(self.version - after, 0) :]:
                totals = self.totals.plus(Lines.of(new))
                self.absorb_records(self.version, [event.record for event in new], totals)

    def absorb_records(
        self, after: int, records: Sequence[Record[Event]], totals: Totals, known: Any = None
    ) -> None:
        """Take in whole commits, which must be all new or all taken in already."""
        with self.lock:
            if records and self.version <= after:
                self.fold(records, known)
                self._requests |= {r.request.key: r.request for r in records if r.request}
                self.records += records
                self.totals = totals

    @property
    def is_unfinished(self) -> bool:
        """Whether its events announce more events than there are."""
        return False

    def is_known_to_go_on(self, database: Database) -> bool:
        """Tell whether another table shows that there were events after its last."""
        return False

    def has_lost_its_tail(self, database: Database) -> bool:
        """Tell whether its last events are gone, as opposed to written since it was loaded."""
        version = self.last_version
        return self.is_known_to_go_on(database) and not database.events(self.id, version)

    @classmethod
    def whole_part(cls, records: Sequence[Record[Event]], rest: Sequence[Remnant]) -> int:
        """Count the records before some damage that make sense without the rest."""
        return len(records)

    @classmethod
    def stand_in(cls, stream_id: str, database: Database) -> list[Numbered]:
        """Make up an opening for a stream whose own cannot be read, if that is possible."""
        return []

    def stop_at(self, damage: Damage, rest: Sequence[Remnant]) -> None:
        self.damage = damage
        self.notice = f"This {self.noun} is damaged, and its later changes cannot be read."

    def require_whole(self) -> None:
        if self.damage:
            raise Damaged(f"{self.damage.cause}.", notice=self.notice)

    def salvaged(self) -> tuple[Event, list[NewEvent]]:
        """Give the opening for a salvaged copy, and the events that the copy must end with."""
        return self.opened, []

    def taking_off(self, pictures: Collection[str]) -> list[NewEvent]:
        """List the events that would take these pictures, or clips, off."""
        return []

    def answered(self, key: str | None, asked: str) -> Request | None:
        """Find the earlier write with this idempotency key, if there was one."""
        request = self._requests.get(key) if key else None
        if request and request.digest != digest_of_request(asked):
            raise refusal("this idempotency key was already used for another request", None)
        return request


class ForeignStream(Stream):
    """A kind that this Tuonela does not know. It is still verified, backed up and purged."""

    opening = Foreign
    events = ()

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """Nothing is made of events that cannot be read."""


class Salvaged(Event, frozen=True):
    """What a salvage lost. It holds only ids and hashes, so a purge has nothing to erase here."""

    topic = "salvage.made"
    cut_short: tuple[str, ...]
    pictures: tuple[tuple[str, str], ...]  # pairs of a stream's id and a picture's or clip's hash


class SalvageStream(Stream):
    """Tells an archive that was restored from a salvage what it lacks."""

    noun = "salvage"
    opening = Salvaged
    events = (Salvaged,)

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """There is nothing to fold after the opening."""
