"""Steps back into a log."""

from collections.abc import Iterable, Iterator

from journal.games.step import Step
from journal.log.entries import Entry
from journal.log.header import Header, Stamp


def write_log(header: Header, stamp: Stamp, steps: Iterable[Step]) -> str:
    lines = ["---", *header.lines(), *stamp.lines(), "---"]
    after_move = False
    for step in steps:
        # A paragraph that is private from end to end is left with no text at all.
        if step.text:
            if not (after_move and step.line):
                lines.append("")
            lines.append(step.text)
            after_move = bool(step.line)
    return "\n".join(lines) + "\n"


def line_numbers(header: Header, stamp: Stamp, entries: Iterable[Entry]) -> Iterator[int]:
    """The line on which `write_log` would start each of these."""
    line = write_log(header, stamp, ()).count("\n") + 1
    after_move = False
    for entry in entries:
        line += not (after_move and entry.clause)
        yield line
        line += entry.words.count("\n") + 1
        after_move = bool(entry.clause)
