"""A whole log, read as far as it can be without playing it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from journal.errors import Problem
from journal.log import frontmatter
from journal.log.encoding import check_size, read_text
from journal.log.entries import Entry, read_entries
from journal.log.header import Header, Stamp, read_header

_HOUR = re.compile(r"\s[0-2]?[0-9]$")
_MINUTES = re.compile(r"[0-5][0-9](?:$|[,:]| ?[ap]\.?m\b| [0-9])")


class Log(NamedTuple):
    header: Header
    stamp: Stamp
    entries: list[Entry]
    errors: list[Problem]
    warnings: list[Problem]


def read_log(data: bytes | str, encoding: str | None = None) -> Log:
    check_size(len(data))
    text, guesses = read_text(data, encoding)
    fields, body, first_line = frontmatter.split(text)
    header, stamp, errors, warnings = read_header(fields)
    entries = read_entries(body, first_line)
    return Log(header, stamp, entries, errors, [*guesses, *warnings, *_cut_times(entries)])


def _cut_times(entries: list[Entry]) -> Iterator[Problem]:
    """In "past 10:30, kalma Bea", the colon of the time ends the move."""
    for line, clause, words in entries:
        if clause and _MINUTES.match(words) and _HOUR.search(clause):
            message = "the move's words start at this time's colon; put the time in double quotes"
            yield Problem(line, "LOG", message)
