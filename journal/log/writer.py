"""Steps back into a log."""

from collections.abc import Iterable

from journal.games.step import Step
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
