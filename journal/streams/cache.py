"""What an archive keeps in memory, up to a bound: its streams, and views made from them."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from journal.streams.stream import Stream

_WATCHED_SECONDS = 90  # a browser polls from a hidden tab only once a minute
_WEIGHED_SECONDS = 2
# The views' bound is in steps, since what a view holds grows with the steps that it is made from.
_STEPS_KEPT = 256_000
_LEAST_STEPS, _MOST_STEPS = 1_000, 32_000  # that one view counts as

T = TypeVar("T")


@dataclass
class _Entry:
    stream: Stream
    weight: int = 0
    weighed_until: float = 0
    watched_until: float = 0


class StreamCache:
    """The least recently used goes first. One that is watched, and the last used, always stay."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes = megabytes
        self.weight = 0
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._turns: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, stream_id: str) -> Stream | None:
        entry = self._entries.get(stream_id)
        return entry.stream if entry else None

    def keep(self, stream: Stream) -> None:
        """Note a use of the stream, which may have grown since the last."""
        now = time.monotonic()
        with self._lock:
            entry = self._entries.setdefault(stream.id, _Entry(stream))
            self._entries.move_to_end(stream.id)
            if entry.weighed_until <= now:
                weight = entry.stream.weight
                self.weight += weight - entry.weight
                entry.weight, entry.weighed_until = weight, now + _WEIGHED_SECONDS
                self._make_room(now)

    def watch(self, stream: Stream) -> None:
        """Someone is following it, and will ask again soon."""
        if entry := self._entries.get(stream.id):
            entry.watched_until = time.monotonic() + _WATCHED_SECONDS

    def forget(self, stream: Stream) -> None:
        with self._lock:
            if self.get(stream.id) is stream:
                self.weight -= self._entries.pop(stream.id).weight

    def loading(self, stream_id: str) -> "threading.RLock":
        """Of those who want one stream at once, one loads it while the others wait."""
        with self._lock:
            return self._turns.setdefault(stream_id, threading.RLock())

    def _make_room(self, now: float) -> None:
        if self.weight <= (bound := self.megabytes * 2**20):
            return
        for stream_id, entry in list(self._entries.items())[:-1]:
            if self.weight > bound and entry.watched_until <= now:
                self.weight -= self._entries.pop(stream_id).weight


class _View(NamedTuple):
    source: object
    value: Any
    steps: int


class ViewCache:
    """Whatever is slow to work out from streams. The least recently used goes first.

    Nothing is ever invalidated. A view is kept with the immutable object that it was made from,
    and is served only to a caller who holds that very object.
    """

    def __init__(self) -> None:
        self._views: LRUCache[Hashable, _View] = LRUCache(_STEPS_KEPT, attrgetter("steps"))
        self._turns: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable, source: object, make: Callable[[], T], steps: int = 0) -> T:
        """The view of `source`. Of those who want it at once, one makes it and the others wait."""
        with self._lock:
            turn = self._turns.setdefault(key, threading.RLock())
        with turn:
            with self._lock:
                kept = self._views.get(key)
            value: T = kept.value if kept and kept.source is source else make()
            self.keep(key, value, steps, source)
        return value

    def latest(self, key: Hashable) -> Any:
        """What was last kept under a key, or None. The caller must see whether it is current."""
        with self._lock:
            kept = self._views.get(key)
        return kept.value if kept else None

    def keep(self, key: Hashable, value: object, steps: int = 0, source: object = None) -> None:
        with self._lock:
            self._views[key] = _View(source, value, max(_LEAST_STEPS, min(steps, _MOST_STEPS)))
