"""What every kind of stream shares."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from journal.engine.decider import Event
from journal.errors import refusal
from journal.store.codec import Numbered, Record, Request, digest_of_request
from journal.streams.events import Foreign

_OBJECTS_TO_JSON = 4  # measured at 3.2 to 4.4, for games and for chats

# From one schema version's data to the next one's.
Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


class Stream(ABC):
    """A stream's events, folded. Threads share it: it only ever grows, and only under its lock.

    A kind of stream is a subclass, and is known by the event that opens it.
    """

    noun: ClassVar[str] = "stream"
    opening: ClassVar[type[Event]]
    events: ClassVar[tuple[type[Event], ...]]
    upcasters: ClassVar[Mapping[tuple[str, int], Upcaster]] = {}  # by topic and old version

    def __init__(self, stream_id: str, opened: Event) -> None:
        self.id = stream_id
        self.opened = opened
        self.records: list[Record[Event]] = []
        self.stored_bytes = 0
        self.lock = threading.RLock()
        self.writing = threading.Lock()
        self._requests: dict[str, Request] = {}

    @abstractmethod
    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """Apply whole commits. `known` is whatever their writer has worked out already."""

    def readable(self) -> tuple[str, str] | None:
        """A title and a text, for people who open a backup without Tuonela."""
        return None

    def pictures(self) -> dict[str, str]:
        """The hash of every picture that was ever attached, and what it shows."""
        return {}

    @property
    def version(self) -> int:
        return len(self.records)

    @property
    def weight(self) -> int:
        """About how many bytes of memory it takes."""
        return _OBJECTS_TO_JSON * self.stored_bytes

    @property
    def game(self) -> str:
        """The game whose rules say what is secret here, if there is one."""
        return ""

    def absorb(self, after: int, events: Sequence[Numbered], known: Any = None) -> None:
        """Take in the commits that follow version `after`, unless another thread just has."""
        with self.lock:
            if self.version > after:
                events, known = events[self.version - after :], None
            if records := [each.record for each in events]:
                self.fold(records, known)
                self._requests |= {r.request.key: r.request for r in records if r.request}
                self.records += records
                self.stored_bytes += sum([each.size for each in events])

    def answered(self, key: str | None, asked: str) -> Request | None:
        """The earlier write with this idempotency key, if there was one."""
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
