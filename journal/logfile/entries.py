"""Splitting a log's body into moves and paragraphs, before any game looks at it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from journal import limits
from journal.engine.decider import Move
from journal.engine.game import Game
from journal.engine.line_scanner import QUOTED, QUOTES
from journal.engine.source import Source, with_source
from journal.engine.step import Step
from journal.errors import TooLarge, refusal
from journal.logfile import asides
from journal.logfile.bullets import ASIDE, MOVE_START
from journal.patterns import lazy_pattern

_MOVE = lazy_pattern(MOVE_START)
# A clause with more pieces than this is over the limit, wherever its colon is.
_PIECES = 2 * limits.MOVE_CHARACTERS + 2
_CLAUSE = lazy_pattern(rf"(?:[^:：{QUOTES}]+|{QUOTED}|[{QUOTES}]){{0,{_PIECES}}}")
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
        """A typed move, or else prose. The note of a `source` is added to the words."""
        clause = game.write(move)[1:] if move else None
        return cls(line, clause, with_source(words, source), move, source)

    @property
    def text(self) -> str:
        return Step("", "" if self.clause is None else f"@{self.clause}", self.words).text


def read_entries(body: str, first_line: int = 1) -> list[Entry]:
    try:
        masked = asides.mask(body, asides.comments(body), ASIDE)
    except asides.UnclosedComment as error:
        line = first_line + body.count("\n", 0, error.at)
        raise refusal(f"{error}; to keep it as text, put a backslash before it", line) from None
    masked = asides.mask(masked, asides.talk(masked), ASIDE)
    entries: list[Entry] = []
    line, counted = first_line, 0
    for start, end in _blocks(masked):
        line, counted = line + body.count("\n", counted, start), start
        entries.append(_entry(line, body[start:end], masked[start:end]))
        check_length(len(entries))
    return entries


def read_words(words: str) -> str:
    """A typed move's words as a log would give them back."""
    first, *more = read_entries(Entry(1, "table says", words).text)
    if more:
        raise refusal("a move's words cannot hold a blank line, or a line that starts with @")
    return first.words


def check_length(steps: int) -> None:
    if steps > limits.STEPS:
        raise TooLarge(f"a session can have at most {limits.STEPS:,} steps")


def _blocks(masked: str) -> Iterator[asides.Span]:
    """Where each move, with its indented lines, and each paragraph begins and ends."""
    start = end = -1
    in_prose = False
    words_below: int | None = None  # the indent of the move whose words may go on
    for found in _LINE.finditer(masked):
        text = found[0]
        indent = len(text) - len(text.lstrip())
        move = _MOVE.match(text)
        continues = in_prose or (words_below is not None and indent > words_below)
        if move or not continues or found.start() != end + 1:
            if start >= 0:
                yield start, end
            start, in_prose = found.start(), not move
            words_below = indent if move and _colon(text, move.end()) < len(text) else None
        end = found.end()
    if start >= 0:
        yield start, end


def _colon(masked: str, start: int) -> int:
    clause = _CLAUSE.match(masked, start)
    return clause.end() if clause else start


def _plain(clause: str, words: str, closer: str) -> tuple[str, str]:
    """A move in bold or italics, which may end before its colon, after it, or with the line."""
    if closer in clause:
        return clause.replace(closer, " ", 1), words
    if words.count(closer) % 2 == 0:
        return clause, words
    if words.startswith(f"{closer} "):
        return clause, words.removeprefix(closer)
    return clause, words.removesuffix(closer)


def _entry(line: int, text: str, masked: str) -> Entry:
    move = _MOVE.match(masked)
    if not move:
        return Entry(line, None, text.strip())
    colon = _colon(masked, move.end())
    clause, words = masked[move.end() : colon], text[colon + 1 :]
    opening = masked[: move.end() - 1]
    if emphasis := opening[len(opening.rstrip("*_")) :][::-1]:
        clause, words = _plain(clause.strip(), words.strip(), emphasis)
    if ASIDE in masked[:colon]:
        # An aside within the move itself is kept among its words.
        found = (text[slice(*each.span())] for each in _ASIDES.finditer(masked, 0, colon))
        clause, words = _ASIDES.sub(" ", clause), " ".join([words.strip(), *found])
    if "\n" in words:
        words = "\n".join(each.strip() for each in words.split("\n"))
    return Entry(line, clause.strip(), words.strip())
