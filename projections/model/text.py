"""The players' words made ready for a story, and names made ready for an address."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from typing import TypeVar

from journal.engine.line_scanner import QUOTES
from journal.engine.names import fold, fold_thing, suggestion
from journal.engine.table.state import Roster, Seat
from journal.errors import NotFound
from journal.logfile.asides import without_asides
from journal.patterns import lazy_pattern

# The players' words, made ready for a story without being changed.

_HEADING = lazy_pattern(r" {0,3}#{1,6}(?:\s|$)")
CONTROL = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_RULE = lazy_pattern(r"\s*(?:[-*_]\s*){3,}$|\s*={3,}\s*$")
_WIKILINK = lazy_pattern(r"(?<![!\\])\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
_SPECIAL = lazy_pattern(r"[\\`*\[\]<>]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|~(?=~)")
_CLOSED = lazy_pattern(r"""[.!?…。！？:;—\u2600-\u27bf\ufe0f\U0001f300-\U0001faff][)\]"'”’»*_]*$""")
SENTENCE_END = lazy_pattern(
    r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bvs)(?<!\bft)"""
    r"""(?<![.!?…])[.!?…]++(?!["”][*_]*+ [a-z])["”’')\]*_]*+\s++"""  # but: "Go!" she says
    r"""|(?:--|—)["”’')\]*_]*+\s++(?=[A-Z])|[。！？]++[」』”]?|\n++"""
)
_RUN_OF_WORDS = lazy_pattern(r"\S.{0,299}(?=\s|\Z)|\S{300}")  # for speech that has no stops
_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def story_text(words: str) -> str:
    """Take out comments, table talk, headings and horizontal rules."""
    lines = CONTROL.sub("", without_asides(words)).split("\n")
    if len(lines) == 2 and re.fullmatch(r"\s*(=+|-{3,})\s*", lines[1]):
        return ""
    kept = "\n".join(line for line in lines if not (_HEADING.match(line) or _RULE.match(line)))
    return _WIKILINK.sub(r"\1", kept).strip()


def sentences_in(line: str) -> list[str]:
    """Split a line of plain text into sentences, and a very long one into runs of words."""
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(line)), len(line)]
    sentences = (line[start:stop].strip() for start, stop in pairwise(ends))
    return [run for sentence in sentences for run in _RUN_OF_WORDS.findall(sentence)]


def literal(text: str) -> str:
    """Escape plain text, such as a name, for Markdown."""
    return _SPECIAL.sub(r"\\\g<0>", CONTROL.sub("", text))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_line(text: str) -> str:
    return " ".join(text.split())


def excerpt(text: str, most: int = 60) -> str:
    line = one_line(text)
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """Add a full stop, unless the text already ends like a sentence."""
    return text if _CLOSED.search(text[-12:]) else text.rstrip(",") + "."


def in_quotes(text: str) -> str:
    if text[0] in QUOTES and text.rstrip(".!?")[-1:] in QUOTES:
        return text
    return f"‘{closed(text)}’" if "“" in text else f"“{closed(text)}”"


def counted(number: int, one: str, many: str | None = None) -> str:
    word = _NUMBERS[number] if 0 <= number < len(_NUMBERS) else str(number)
    return f"{word} {one if number == 1 else many or one + 's'}"


# Ids for characters and objects: safe in an address, and the same after export and import.

T = TypeVar("T")


@lru_cache(maxsize=4096)
def id_of(name: str) -> str:
    key = fold(name)
    slug = re.sub(r"[\W_]+", "-", key).strip("-")
    # Where the slug loses something, two names could share it.
    exact = slug.replace("-", " ") == key
    return slug if exact and slug else f"{slug}-{sha256(key.encode()).hexdigest()[:6]}".lstrip("-")


def visible(name: str) -> str:
    """Fold a name, and drop joiners, control characters and other invisible ones."""
    return fold("".join(sign for sign in name if sign.isprintable() or sign.isspace()))


def find(wanted: str, choices: Iterable[T], name_of: Callable[[T], str], what: str) -> T:
    named = {name_of(choice): choice for choice in choices}
    for name, choice in named.items():
        if fold_thing(name) == fold_thing(wanted) or id_of(name) == wanted:
            return choice
    if len(alike := [name for name in named if visible(name) == visible(wanted)]) == 1:
        return named[alike[0]]
    raise NotFound(f"There is no {what} called “{wanted}” here{suggestion(wanted, named)}")


def find_seat(wanted: str, roster: Roster) -> Seat:
    return roster.find(wanted) or find(wanted, roster.seats.values(), lambda s: s.name, "character")


def name_pattern(name: str) -> str:
    """Make a pattern that finds a name with any spaces between its words, and either apostrophe."""
    return r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in name.split())
