"""An edited copy of a log, brought up to date with what has happened to its session since."""

from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec import Struct

from journal.errors import refusal
from journal.logfile.log import CLASH_CLOSES, CLASH_DIVIDES, CLASH_OPENS, read_log
from journal.session.aggregate import Session
from journal.session.log_export import export
from journal.session.purged import predates_a_purge


class Merged(Struct, frozen=True):
    """`clashes` counts the places that both had changed, where the log now shows both."""

    log: str
    clashes: int


class _Change(NamedTuple):
    start: int
    end: int
    lines: list[str]
    is_own: bool  # made in the copy, and not in the session


def brought_up_to_date(session: Session, copy: str) -> Merged:
    stamp = read_log(copy).stamp
    if stamp.id != session.id or not stamp.exported_at:
        raise refusal("this text does not say which export of this session it was made from", None)
    revision, steps = stamp.exported_at
    if predates_a_purge(session, revision, steps):
        raise refusal("a passage of this text has since been purged; start from a new export", None)
    base = _lines(export(session.replay(revision).at(steps)))
    own = _changes(base, copy, is_own=True)
    theirs = _changes(base, export(session.latest), is_own=False)
    lines: list[str] = []
    at = clashes = 0
    for group in _overlapping(own + theirs):
        start, end = group[0].start, max(change.end for change in group)
        yours = _applied(base, [change for change in group if change.is_own], start, end)
        stored = _applied(base, [change for change in group if not change.is_own], start, end)
        lines += base[at:start]
        if len(group) == 1 or yours == stored:
            lines += yours if group[0].is_own else stored
        else:
            lines += [CLASH_OPENS, *yours, CLASH_DIVIDES, *stored, CLASH_CLOSES]
            clashes += 1
        at = end
    return Merged("\n".join(lines + base[at:]) + "\n", clashes)


def _overlapping(changes: list[_Change]) -> list[list[_Change]]:
    """Group the changes that touch the same lines. Different additions at one place both stay."""
    groups: list[list[_Change]] = []
    end = 0
    for change in sorted(changes, key=lambda change: (change.start, change.end, change.is_own)):
        is_repeat = bool(groups) and change == groups[-1][-1]._replace(is_own=True)
        if change.start < end or is_repeat:
            groups[-1].append(change)
        else:
            groups.append([change])
        end = max(end, change.end)
    return groups


def _applied(base: list[str], changes: list[_Change], start: int, end: int) -> list[str]:
    lines: list[str] = []
    for change in changes:
        lines += base[start : change.start] + change.lines
        start = change.end
    return lines + base[start:end]


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n")


def _changes(base: list[str], text: str, *, is_own: bool) -> list[_Change]:
    lines = _lines(text)
    return [
        _Change(start, end, lines[first:last], is_own)
        for kind, start, end, first, last in SequenceMatcher(None, base, lines).get_opcodes()
        if kind != "equal"
    ]
