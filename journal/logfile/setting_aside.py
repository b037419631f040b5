"""Putting words that are already in a log into a comment, or into table talk."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from journal.engine.source import split_source
from journal.logfile import asides
from journal.logfile.bullets import MOVE_START
from journal.patterns import lazy_pattern

Aside = Literal["comment", "talk"]

# What stands for purged words. Logs hold these as any words, so a purged step is exported and
# amended like another.
GAP = "[purged]"  # where the rules or a sentence need words
UNTOLD_GAP = "(( purged ))"  # table talk, which stories leave out
PRIVATE_GAP = "%% purged %%"

_WHOLE_COMMENT = lazy_pattern(r"%% ((?:(?!%%).)*) %%", re.DOTALL)
_LINK = lazy_pattern(r"!?\[(?:\[[^\[\]]*+\]\]|[^\[\]]*+\]\([^()\n]*+\))")
_MOVE = lazy_pattern(MOVE_START)
_SIGNS = ("\\", "%", "(", ")")  # beside an aside, these would be read as part of its sign


def is_gap(words: str) -> bool:
    return split_source(words)[0] in (GAP, UNTOLD_GAP, PRIVATE_GAP)


def as_comment(words: str) -> str:
    return _joined(words, _outside(asides.comments(words), ["comment"] * len(words)))


def uncommented(words: str) -> str:
    """Only a comment that holds all the words is opened: one among others was meant to be one."""
    text = split_source(words)[0]
    whole = _WHOLE_COMMENT.fullmatch(text)
    return whole[1] + words[len(text) :] if whole else words


def as_talk(words: str) -> str:
    return with_asides(words, [((0, len(words)), "talk")])


def with_asides(words: str, spans: Iterable[tuple[asides.Span, Aside]]) -> str:
    """The words with these spans set aside. Asides that they have already stay as they are."""
    wanted: list[Aside | None] = [None] * len(words)
    for (start, end), aside in spans:
        while start and words[start - 1] == "\\":
            start -= 1  # an escape stays with its character
        wanted[start:end] = [aside] * (end - start)
    if not any(wanted):
        return words
    # Half of a link is no link, and would show its target.
    for start, end in (link.span() for link in _LINK.finditer(words)):
        if "comment" in wanted[start:end]:
            wanted[start:end] = ["comment"] * (end - start)
    comments = list(asides.comments(words))
    for start, end in asides.talk(asides.mask(words, comments, " ")):
        for at in range(start, end):
            if wanted[at] == "talk" or not start + 2 <= at < end - 2:
                wanted[at] = None
    return _joined(words, _outside(comments, wanted))


def _outside(kept: Iterable[asides.Span], wanted: list[Aside | None]) -> list[Aside | None]:
    """Comments do not nest, so each stretch between them is set aside by itself."""
    for start, end in kept:
        wanted[start:end] = [None] * (end - start)
    return wanted


def _joined(words: str, wanted: list[Aside | None]) -> str:
    pieces, start = [], 0
    for aside, run in groupby(wanted):
        end = start + len(list(run))
        piece = words[start:end]
        if aside and (text := piece.strip()):
            before = " " if words.endswith(_SIGNS, 0, start) and piece.startswith(text) else ""
            after = " " if words.startswith(_SIGNS, end) and piece.endswith(text) else ""
            piece = before + piece.replace(text, _wrapped(text, aside), 1) + after
        elif start and (found := _MOVE.match(piece)):
            # After an aside, an at-sign could begin a move.
            piece = f"{piece[: found.end() - 1]}\\{piece[found.end() - 1 :]}"
        pieces.append(piece)
        start = end
    return "".join(pieces)


def _wrapped(text: str, aside: Aside) -> str:
    if aside == "comment":
        return f"%% {_apart(text, '%')} %%"
    return f"(( {_apart(_apart(text, '('), ')')} ))"


def _apart(text: str, sign: str) -> str:
    """Two of these together would open or close the aside."""
    return re.sub(rf"(?<=[{sign}])(?=[{sign}])", " ", text)
