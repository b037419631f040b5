"""An edited copy of a log, brought up to date with what has happened to its session since."""

from difflib import SequenceMatcher
from typing import NamedTuple

from journal.errors import refusal
from journal.logfile.reader import read_log
from journal.session.aggregate import Session
from journal.session.log_export import export
from journal.session.purged import predates_a_purge


class Merged(NamedTuple):
    """`clashes` counts the places that both had changed, where the copy's lines were kept."""

    log: str
    clashes: int


class _Change(NamedTuple):
    start: int
    end: int
    lines: list[str]


def brought_up_to_date(session: Session, copy: str) -> Merged:
    stamp = read_log(copy).stamp
    if stamp.id != session.id or not stamp.exported_at:
        raise refusal("this text does not say which export of this session it was made from", None)
    revision, steps = stamp.exported_at
    if predates_a_purge(session, revision, steps):
        raise refusal("a passage of this text has since been purged; start from a new export", None)
    base = _lines(export(session.replay(revision).at(steps)))
    own, theirs = _changes(base, copy), _changes(base, export(session.latest))
    touched = {line for each in own for line in range(each.start, each.end)}
    split = {each.start for each in own}
    kept, clashes = [], 0
    for change in (each for each in theirs if each not in own):
        inside = range(change.start + 1, change.end)
        if change.start == change.end:
            clashing = change.start in touched and change.start not in split
        else:
            clashing = change.start in touched or not split.isdisjoint(inside)
        clashes += clashing
        kept += [] if clashing else [change]
    lines, at = [], 0
    for change in sorted(kept + own, key=lambda each: (each.start, each.end)):
        lines += base[at : change.start] + change.lines
        at = change.end
    return Merged("\n".join(lines + base[at:]) + "\n", clashes)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n")


def _changes(base: list[str], text: str) -> list[_Change]:
    lines = _lines(text)
    return [
        _Change(start, end, lines[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, base, lines).get_opcodes()
        if kind != "equal"
    ]
