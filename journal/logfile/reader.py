"""A whole log, read as far as it can be without playing it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import NamedTuple

from journal import limits
from journal.errors import Problem, refusal
from journal.logfile import frontmatter
from journal.logfile.asides import UnclosedComment, comments, mask
from journal.logfile.entries import Entry, read_entries
from journal.logfile.header import Header, Stamp, read_header
from journal.logfile.markdown import comments_around_code
from journal.logfile.text_file import check_log_size, read_text

# The lines that a merge puts round two versions of the same passage.
CLASH_OPENS = "<<<<<<< in your draft"
CLASH_DIVIDES = "======= in the session now"
CLASH_CLOSES = ">>>>>>> end of the clash"

_CLASH = re.compile(rf"^[ \t]*+(?:{CLASH_OPENS}|{CLASH_DIVIDES}|{CLASH_CLOSES})", re.MULTILINE)
_INDENTED_AFTER_GAP = re.compile(r"\n\n(?=[ \t]+\S)")
_HOUR = re.compile(r"\s[0-2]?[0-9]$")
_MINUTES = re.compile(r"[0-5][0-9](?:$|[,:]| ?[ap]\.?m\b| [0-9])")


class Log(NamedTuple):
    header: Header
    stamp: Stamp
    entries: list[Entry]
    errors: list[Problem]
    warnings: list[Problem]
    typed: bool = True  # in our notation, and not written by an importer


def read_log(data: bytes | str, encoding: str | None = None) -> Log:
    check_log_size(data)
    text, guesses = read_text(data, encoding)
    if clash := _CLASH.search(text):
        message = "this clash is not settled; keep the words you want, and delete its three markers"
        raise refusal(message, text.count("\n", 0, clash.start()) + 1)
    fields, body, first_line = frontmatter.split(text)
    header, stamp, errors, warnings = read_header(fields)
    return read_body(body, first_line, Log(header, stamp, [], errors, [*guesses, *warnings]))


def read_body(body: str, first_line: int, so_far: Log) -> Log:
    entries = read_entries(body, first_line)
    doubts = chain(_cut_times(entries), _parted_words(entries, body, first_line))
    warnings = [*so_far.warnings, *islice(doubts, limits.PROBLEMS)]
    # An export must always open again, so it is only warned of.
    exposed, errors = list(_exposed_comment(body, first_line)), [*so_far.errors]
    (warnings if so_far.stamp.exported_at else errors).extend(exposed)
    return so_far._replace(entries=entries, errors=errors, warnings=warnings)


def _exposed_comment(body: str, first_line: int) -> Iterator[Problem]:
    """The notation knows no code, so a mark in backticks can turn the comments inside out."""
    if "`" not in body and "~~~" not in body:
        return
    public = mask(body, comments(body), " ")
    with suppress(UnclosedComment):
        for start, end in comments_around_code(body):
            if re.search(r"\w", public[start:end]):
                message = (
                    "this comment would be public, since a %% or <!-- in code above it opens a "
                    "comment too; put a backslash before that one"
                )
                yield Problem(first_line + body.count("\n", 0, start), "LOG", message)
                return


def _cut_times(entries: list[Entry]) -> Iterator[Problem]:
    """In "past 10:30, kalma Bea", the colon of the time ends the move."""
    for line, clause, words, *_ in entries:
        if clause and _MINUTES.match(words) and _HOUR.search(clause):
            message = "the move's words start at this time's colon; put the time in double quotes"
            yield Problem(line, "LOG", message)


def _parted_words(entries: list[Entry], body: str, line: int) -> Iterator[Problem]:
    """Markdown would run an indented paragraph on, and a whisper's would then be private."""
    indented, counted = set(), 0
    for gap in islice(_INDENTED_AFTER_GAP.finditer(body), limits.STEPS):
        line, counted = line + body.count("\n", counted, gap.end()), gap.end()
        indented.add(line)
    if all(each.line in indented for each in entries if each.clause is None) and len(indented) > 2:
        return  # it is only how this writer starts a paragraph
    for move, prose in pairwise(entries):
        if move.clause and move.words and prose.clause is None and prose.line in indented:
            message = "a blank line ends a move's words, so this is a public paragraph of its own"
            yield Problem(prose.line, "LOG", message)
