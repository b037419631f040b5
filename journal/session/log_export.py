"""A replay as a log that can be imported again, and its size as a log and in memory."""

import sys
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import astuple, replace

from journal.engine.decider import Event
from journal.engine.names import SPECTATOR
from journal.engine.step import Step
from journal.engine.table.events import RecordSwitched
from journal.engine.table.state import Table
from journal.errors import Refused
from journal.logfile.asides import TALK_BARRIER, UNREVIEWED
from journal.logfile.header import Edition, Header, Stamp
from journal.logfile.log import read_log, write_log
from journal.session import events as j
from journal.session.referee import Referee
from journal.session.replay import Replay
from journal.store.codec import Record

BREAK = "*The record breaks off here. What followed was lost to damage.*"

# Upper bounds, in bytes, on what a log adds to the steps' own text.
_AROUND_A_STEP = len(": \n") + TALK_BARRIER
_AROUND_AN_ASIDE = len(" ((  )) ")
_STAMP = 200

_SAMPLES = 16  # the tables that are weighed to estimate them all


def export(replay: Replay) -> str:
    """Write the log up to the replay's step, with only what its viewer may see."""
    replay.require_whole()
    steps = replay.steps[: replay.step]
    if replay.viewer is None:
        return write_log(replay.header, stamp_of(replay), steps)

    # A viewer's copy is not the session, so it has no id, and cannot be used to amend it.
    seat = replay.viewer.seat
    name = SPECTATOR if seat is None else seat
    shown = replay.game.in_hindsight(steps)
    text = write_log(replay.header, Stamp(seen_by=name), shown)
    if replay.flags or not _is_clean(text):
        return write_log(replay.header, Stamp(as_played=True, seen_by=name), shown)
    return text


def salvaged_log(replay: Replay) -> str:
    """Export even a damaged session. Its log says where it breaks off, and imports as new.

    If what was lost may have hidden some of it, all of it waits for a review.
    """
    if not replay.cut_short:
        return export(replay)
    ending = Step("", "", BREAK)
    if replay.viewer:
        steps = (*replay.steps[: replay.step], ending)
        return export(replace(replay, steps=steps, step=len(steps), cut_short=""))
    hold = [Step("", "@table goes off the record", UNREVIEWED)] if replay.may_hide else []
    kept = list(hold)
    for step in replay.steps[: replay.step]:
        kept += [step, *hold] if RecordSwitched(False) in step.events else [step]
    stamp = Stamp(None, Edition(replay.revision, len(kept) + 1), bool(replay.flags))
    return write_log(replay.header, stamp, [*kept, ending])


def stamp_of(replay: Replay) -> Stamp:
    return Stamp(replay.session, Edition(replay.revision, replay.step), bool(replay.flags))


def _is_clean(text: str) -> bool:
    """Check that a log breaks no rule. A secret breach can show once cards are turned over."""
    try:
        log = read_log(text)
        referee = Referee.of(log)
        referee.take_all(log.entries)
    except Refused:
        return False
    return not referee.breaches


class Gauge:
    """An upper bound on a session's size as a log, so that its export can always be imported.

    The session's lock guards it.
    """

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
        self._bytes += size_of(record.data for record in records[self._version :])
        self._version = len(records)
        if self._bytes > most:  # amendments may have replaced some of what was counted
            self._bytes = sum(_size(step.line, step.words) for step in latest.steps)
        return self._bytes <= most


def size_of(events: Iterable[Event]) -> int:
    """Work out the most bytes that the steps among these events can take in a log."""
    total = 0
    for event in events:
        if type(event) is j.MoveMade:  # `isinstance` is slow on a struct that does not match
            total += _size(event.line, event.words)
        elif type(event) is j.ProseWritten:
            total += _size("", event.text)
        elif type(event) is j.StepDecided:
            total += _size(event.line, event.lead)
        elif type(event) is j.Annotated:
            total += _AROUND_AN_ASIDE * len(event.steps)
    return total


def most_size_of(steps: Sequence[Step]) -> int:
    """Bound `size_of` from above, without encoding the steps. No character takes over 4 bytes."""
    characters = sum([len(step.line) + len(step.words) for step in steps])
    return 4 * characters + _AROUND_A_STEP * len(steps)


def _size(line: str, words: str) -> int:
    written = words.encode("utf-8", "replace")
    indents = 2 * written.count(b"\n") if line and "\n" in words else 0
    return len(line.encode("utf-8", "replace")) + len(written) + indents + _AROUND_A_STEP


def tables_weight(tables: Sequence[Table]) -> int:
    """Estimate the tables' memory in bytes. Each shares most of its parts with the one before."""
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
