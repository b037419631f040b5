"""A whole log, read as far as it can be without playing it."""

from typing import NamedTuple

from journal.errors import Problem
from journal.log import frontmatter
from journal.log.encoding import check_size, read_text
from journal.log.entries import Entry, read_entries
from journal.log.header import Header, Stamp, read_header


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
    return Log(header, stamp, read_entries(body, first_line), errors, guesses + warnings)
