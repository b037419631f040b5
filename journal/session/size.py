"""How large a session is: as a log, and in memory."""

import sys
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from journal.engine.decider import Event
from journal.engine.table.state import Table
from journal.logfile.asides import TALK_BARRIER
from journal.logfile.header import Header
from journal.session import events as j
from journal.session.replay import Replay
from journal.store.codec import Record

# How long a session's log would be, so that nothing is stored whose export would be refused.

_AROUND_A_STEP = len(": \n") + TALK_BARRIER
_AROUND_AN_ASIDE = len(" ((  )) ")
_STAMP = 200


class Gauge:
    """An upper bound that grows with each step written. Its session's lock guards it."""

    def __init__(self) -> None:
        self._version = 0
        self._bytes = 0
        self._header: Header | None = None
        self._header_bytes = 0

    def is_within(self, most: int, records: Sequence[Record[Event]], latest: Replay) -> bool:
        if latest.header is not self._header:
            self._header = latest.header
            self._header_bytes = _STAMP + len("\n".join(latest.header.lines()).encode())
        most -= self._header_bytes
        self._bytes += size_of(each.data for each in records[self._version :])
        self._version = len(records)
        if self._bytes > most:  # but amendments may have replaced some of what was counted
            self._bytes = sum(_size(step.line, step.words) for step in latest.steps)
        return self._bytes <= most


def size_of(events: Iterable[Event]) -> int:
    """At most how many bytes the steps among these take in a log."""
    total = 0
    for event in events:
        if isinstance(event, j.MoveMade):
            total += _size(event.line, event.words)
        elif isinstance(event, j.ProseWritten):
            total += _size("", event.text)
        elif isinstance(event, j.StepDecided):
            total += _size(event.line, event.lead)
        elif isinstance(event, j.Annotated):
            total += _AROUND_AN_ASIDE * len(event.steps)
    return total


def _size(line: str, words: str) -> int:
    indents = 2 * words.count("\n") if line else 0
    return _length(line) + _length(words) + indents + _AROUND_A_STEP


def _length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


# How much memory a replay's tables take. Each shares most of its parts with the one before.

_SAMPLES = 16


def tables_weight(tables: Sequence[Table]) -> int:
    """An estimate in bytes, from a few of the steps."""
    places = range(1, len(tables), len(tables) // _SAMPLES | 1)
    sampled = sum(_unshared(tables[place], tables[place - 1]) for place in places)
    return sampled * len(tables) // max(len(places), 1)


def _unshared(part: object, earlier: object) -> int:
    if part is earlier:
        return 0
    inner = 0
    if isinstance(part, Struct) and isinstance(earlier, type(part)):
        inner = sum(map(_unshared, astuple(part), astuple(earlier)))
    elif isinstance(part, dict) and isinstance(earlier, dict):
        inner = sum(map(_unshared, part.values(), map(earlier.get, part)))
    return sys.getsizeof(part) + inner
