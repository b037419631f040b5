"""The streams that a process keeps in memory, up to a bound."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from weakref import WeakValueDictionary

from journal.streams.stream import Stream

_WATCHED_SECONDS = 90  # a browser polls from a hidden tab only once a minute
_WEIGHED_SECONDS = 2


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
