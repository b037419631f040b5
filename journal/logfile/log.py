"""A whole log: reading it into entries, as far as that needs no game, and writing it back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from journal import limits
from journal.engine.decider import Move
from journal.engine.game import Game
from journal.engine.line_scanner import QUOTED, QUOTES
from journal.engine.step import Source, Step, with_source
from journal.errors import Problem, Refused, TooLarge, refusal
from journal.logfile.asides import (
    TALK_BARRIER,
    Span,
    UnclosedComment,
    comments_around_code,
    comments_in,
    leaves_talk_open,
    mask,
    talk,
)
from journal.logfile.header import Header, Stamp, read_header, split
from journal.logfile.text import ASIDE, COLOUR, MOVE_START, check_log_size, read_text
from journal.patterns import lazy_pattern

# Splitting a log's body into moves and paragraphs.

# A clause with more pieces than this is over the limit, wherever its colon is.
_PIECES = 2 * limits.MOVE_CHARACTERS + 2
_CLAUSE = rf"(?:[^:：{QUOTES}]+|{QUOTED}|[{QUOTES}]){{0,{_PIECES}}}"
_MOVE = lazy_pattern(rf"{MOVE_START}(?P<clause>{_CLAUSE})")
_ASIDES = lazy_pattern(f"{ASIDE}+")
_LINE = lazy_pattern(r"^[^\S\n]*+[^\s\u200b].*", re.MULTILINE)


class Entry(NamedTuple):
    """A step that is not decided yet. Every write reaches the referee as one of these.

    `clause` runs from the at-sign to the colon; prose has none. The referee reads it only if there
    is no `move`, which is so when a person typed the line.
    """

    line: int
    clause: str | None
    words: str
    move: Move | None = None
    source: Source | None = None

    @classmethod
    def of(
        cls,
        game: Game[Any],
        move: Move | None,
        words: str = "",
        source: Source | None = None,
        line: int = 0,
    ) -> "Entry":
        """Make an entry of a typed move, or of prose. A source's note is added to the words."""
        clause = game.write(move)[1:] if move else None
        return cls(line, clause, with_source(words, source), move, source)

    @property
    def text(self) -> str:
        return Step("", "" if self.clause is None else f"@{self.clause}", self.words).text


def read_entries(body: str, first_line: int = 1) -> list[Entry]:
    try:
        masked = mask(body, comments_in(body), ASIDE)
    except UnclosedComment as error:
        line = first_line + body.count("\n", 0, error.at)
        raise refusal(f"{error}; to keep it as text, put a backslash before it", line) from None
    masked = mask(masked, talk(masked), ASIDE)
    entries: list[Entry] = []
    line, counted = first_line, 0
    for start, end, clause in _blocks(masked):
        line, counted = line + body.count("\n", counted, start), start
        text = body[start:end]
        entries.append(
            _move(line, text, masked[start:end], *clause)
            if clause
            else Entry(line, None, text.strip())
        )
        check_length(len(entries))
    return entries


def read_words(words: str) -> str:
    """Return a typed move's words as a log would give them back."""
    first, *more = read_entries(Entry(1, "table says", words).text)
    if more:
        raise refusal("a move's words cannot hold a blank line, or a line that starts with @")
    return first.words


def check_length(steps: int) -> None:
    if steps > limits.STEPS:
        raise TooLarge(f"a session can have at most {limits.STEPS:,} steps")


def _blocks(masked: str) -> Iterator[tuple[int, int, Span | None]]:
    """Yield the span of each paragraph, and of each move with its indented lines.

    A move comes with the span of its clause, counted from its own start.
    """
    start = end = -1
    clause: Span | None = None
    words_below: int | None = None  # the indent of the move whose words may go on
    for found in _LINE.finditer(masked):
        text = found[0]
        indent = len(text) - len(text.lstrip())
        move = _MOVE.match(text)
        continues = not clause or (words_below is not None and indent > words_below)
        if move or not continues or found.start() != end + 1 or start < 0:
            if start >= 0:
                yield start, end, clause
            start, clause = found.start(), move.span("clause") if move else None
            words_below = indent if clause and clause[1] < len(text) else None
        end = found.end()
    if start >= 0:
        yield start, end, clause


def _plain(clause: str, words: str, closer: str) -> tuple[str, str]:
    """Remove the mark that closes a move in bold or italics.

    It may come before the colon, just after it, or at the end of the line.
    """
    if closer in clause:
        return clause.replace(closer, " ", 1), words
    if words.count(closer) % 2 == 0:
        return clause, words
    if words.startswith(f"{closer} "):
        return clause, words.removeprefix(closer)
    return clause, words.removesuffix(closer)


def _move(line: int, text: str, masked: str, start: int, colon: int) -> Entry:
    clause, words = masked[start:colon], text[colon + 1 :]
    opening = masked[: start - 1]
    if emphasis := opening[len(opening.rstrip("*_")) :][::-1]:
        clause, words = _plain(clause.strip(), words.strip(), emphasis)
    if ASIDE in masked[:colon]:
        # An aside within the move itself is kept among its words.
        found = (text[slice(*aside.span())] for aside in _ASIDES.finditer(masked, 0, colon))
        clause, words = _ASIDES.sub(" ", clause), " ".join([words.strip(), *found])
    if "\n" in words:
        words = "\n".join(part.strip() for part in words.split("\n"))
    return Entry(line, clause.strip(), words.strip())


# Reading a file: its header, its entries, and warnings about likely mistakes.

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
    coloured: Sequence[Entry] = ()  # the entries with their colour codes, as releases stored them
    coloured_header: bool = False  # releases took such a log for notes


def read_log(data: bytes | str, encoding: str | None = None) -> Log:
    check_log_size(data)
    text, guesses = read_text(data, encoding)
    if all_coloured := bool(COLOUR.match(text)):  # the header is in colour too
        text = COLOUR.sub("", text)
    if clash := _CLASH.search(text):
        message = "this clash is not settled; keep the words you want, and delete its three markers"
        raise refusal(message, text.count("\n", 0, clash.start()) + 1)
    fields, body, first_line = split(text)
    header, stamp, errors, warnings = read_header(fields)
    log = Log(header, stamp, [], errors, [*guesses, *warnings], coloured_header=all_coloured)
    return read_body(body, first_line, log)


def read_body(body: str, first_line: int, so_far: Log) -> Log:
    # An export holds what was stored, so its colour codes stay.
    if COLOUR.search(body) and not so_far.stamp.exported_at:
        with suppress(Refused):
            so_far = so_far._replace(coloured=read_entries(body, first_line))
        body = COLOUR.sub("", body)
    entries = read_entries(body, first_line)
    doubts = chain(
        _cut_times(entries), _parted_words(entries, body, first_line), _coloured_moves(entries)
    )
    warnings = [*so_far.warnings, *islice(doubts, limits.PROBLEMS)]
    # An export must always open again, so there an exposed comment is only a warning.
    exposed, errors = list(_exposed_comment(body, first_line)), [*so_far.errors]
    (warnings if so_far.stamp.exported_at else errors).extend(exposed)
    return so_far._replace(entries=entries, errors=errors, warnings=warnings)


def _exposed_comment(body: str, first_line: int) -> Iterator[Problem]:
    """Find a comment that is public because a comment mark in code paired with its opener."""
    if "`" not in body and "~~~" not in body:
        return
    public = mask(body, comments_in(body), " ")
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
    """Warn where a time's colon ends a move early, as in "past 10:30, kalma Bea"."""
    for line, clause, words, _, _ in entries:
        if clause and words[:1].isdigit() and _MINUTES.match(words) and _HOUR.search(clause):
            message = "the move's words start at this time's colon; put the time in double quotes"
            yield Problem(line, "LOG", message)


def _coloured_moves(entries: list[Entry]) -> Iterator[Problem]:
    for entry in (entry for entry in entries if "\x1b" in entry.words):
        for line, text in enumerate(entry.words.split("\n"), entry.line):
            if "\x1b" in text and _MOVE.match(COLOUR.sub("", text)):
                message = "terminal colour codes make this line prose; delete them if it is a move"
                yield Problem(line, "LOG", message)


def _parted_words(entries: list[Entry], body: str, line: int) -> Iterator[Problem]:
    """Warn of an indented paragraph after a move.

    In Markdown it would continue the move's words, so its writer may think that it is private.
    """
    indented, counted = set(), 0
    for gap in islice(_INDENTED_AFTER_GAP.finditer(body), limits.STEPS):
        line, counted = line + body.count("\n", counted, gap.end()), gap.end()
        indented.add(line)
    if (
        all(entry.line in indented for entry in entries if entry.clause is None)
        and len(indented) > 2
    ):
        return  # it is only how this writer starts a paragraph
    for move, prose in pairwise(entries):
        if move.clause and move.words and prose.clause is None and prose.line in indented:
            message = "a blank line ends a move's words, so this is a public paragraph of its own"
            yield Problem(prose.line, "LOG", message)


# Writing steps back into a log.


def write_log(header: Header, stamp: Stamp, steps: Iterable[Step]) -> str:
    lines = ["---", *header.lines(), *stamp.lines(), "---"]
    # A paragraph that is private from end to end is left with no text at all.
    for blanks, text in _spaced((step.text, bool(step.line)) for step in steps if step.text):
        lines += [*[""] * blanks, text]
    return "\n".join(lines) + "\n"


def line_numbers(header: Header, stamp: Stamp, entries: Iterable[Entry]) -> Iterator[int]:
    """Yield the line on which `write_log` would start each entry."""
    line = write_log(header, stamp, ()).count("\n") + 1
    for blanks, text in _spaced((entry.text, bool(entry.clause)) for entry in entries):
        yield line + blanks
        line += blanks + text.count("\n") + 1


def _spaced(texts: Iterable[tuple[str, bool]]) -> Iterator[tuple[int, str]]:
    """Yield each text with the number of blank lines that keep it a step of its own."""
    previous, after_move = "", False
    for text, is_move in texts:
        if is_move:
            yield int(not after_move), text
        else:
            yield (TALK_BARRIER if leaves_talk_open(previous) else 1), text
        previous, after_move = text, is_move
