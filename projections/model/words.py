"""Text as the words that search compares: no case, no accents, and the same on both stores.

A book's edits store digests of these words, so folding them differently would misplace edits.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from journal.logfile.asides import Span

# Letters whose stroke is not an accent that Unicode can take off.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Chinese and Japanese have no spaces, so each sign is a word and a query is a phrase of them.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ASCII = bytes(range(128))
_FOLDED_ASCII = re.sub(rb"[^a-z0-9]", b" ", bytes(range(256)).lower())
_QUERY = re.compile(r'["“”„]([^"“”]*)["“”]?|(\S+)')
_CHUNK = re.compile(r"\S+")
_LONGEST_WORD = 500  # PostgreSQL indexes none of over 2,046 bytes
_LONGEST_KEPT = 60
_LONGEST_CHUNK = 2000
_CHUNKS_KEPT = 50_000
_MOST_WORDS = 32
_SHORTEST_PREFIX = 3
_AROUND = 110  # characters on each side of a hit


def words_of(text: str) -> list[str]:
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """Return the text's words, with one space between them."""
    return " ".join(filter(None, map(_KNOWN.__getitem__, text.split())))


def holds_words(text: str, said: str) -> bool:
    """Whether the text has all that was said, word for word, whatever its accents or markup."""
    words = spaced_words(said)
    return bool(words) and f" {words} " in f" {spaced_words(text)} "


def loosely_spaced_words(text: str) -> str:
    """As `spaced_words`, but with any number of spaces. For most English, that is far quicker."""
    signs = text.encode(errors="replace").translate(None, _ASCII)
    if len(text) <= _LONGEST_WORD and len(signs) <= _LONGEST_KEPT and _only_part_words(signs):
        return text.encode("ascii", "replace").translate(_FOLDED_ASCII).decode()
    return spaced_words(text)


@lru_cache(maxsize=1024)
def _only_part_words(signs: bytes) -> bool:
    return all(spaced_words(f"a{sign}b") == "a b" for sign in signs.decode())


class _KnownChunks(dict[str, str]):
    """Caches the words of each run of text without spaces, twice as fast as `lru_cache`."""

    def __missing__(self, chunk: str) -> str:
        letters = unicodedata.normalize("NFKD", chunk[:_LONGEST_CHUNK]).casefold()
        if not letters.isascii():
            letters = unicodedata.normalize("NFKD", letters)
            letters = "".join(sign for sign in letters if unicodedata.category(sign)[0] != "M")
            letters = letters.translate(_STROKED)
        words = " ".join([word[:_LONGEST_WORD] for word in _WORD.findall(letters)])
        if len(self) >= _CHUNKS_KEPT:
            self.clear()
        if len(chunk) <= _LONGEST_KEPT:
            self[chunk] = words
        return words


_KNOWN = _KnownChunks()


class Phrase(NamedTuple):
    words: tuple[str, ...]
    is_open: bool  # its last word may be only the start of one


class Query(NamedTuple):
    """What a text must hold. Quoted words belong together, and nothing else is special."""

    phrases: tuple[Phrase, ...]
    has_quotes: bool = False

    @classmethod
    def read(cls, text: str) -> "Query":
        parts = _QUERY.findall(text)
        found = ((words_of(quoted or loose)[:_MOST_WORDS], loose) for quoted, loose in parts)
        phrases = [
            Phrase(tuple(words), bool(loose) and len(words[-1]) >= _SHORTEST_PREFIX)
            for words, loose in found
            if words
        ]
        return cls(tuple(phrases[:_MOST_WORDS]), any(quoted for quoted, _ in parts))

    @property
    def whole(self) -> "Query":
        """The same query, for whole words only."""
        return self._replace(phrases=tuple(Phrase(words, False) for words, _ in self.phrases))

    @property
    def terms(self) -> set[tuple[str, bool]]:
        """Each word, and whether it may be only the start of one."""
        return {
            (word, is_open and number == len(words))
            for words, is_open in self.phrases
            for number, word in enumerate(words, 1)
        }

    def is_in(self, text: str) -> bool:
        held = f" {spaced_words(text)} "
        return all(
            f" {' '.join(words)}{' ' * (not is_open)}" in held for words, is_open in self.phrases
        )

    def wants(self, word: str) -> bool:
        return any(
            word in words or (is_open and word.startswith(words[-1]))
            for words, is_open in self.phrases
        )


def excerpt_around(
    text: str, wants: Callable[[str], bool], lead: int = 0
) -> tuple[str, list[Span]]:
    """Cut out the text around the longest wanted word, and find the wanted words in that.

    The first `lead` characters say who speaks, so they always stay.
    """
    main = max(marks_in(text[lead:], wants), key=lambda span: span[1] - span[0], default=(0, 0))
    start = max(text.rfind(" ", 0, max(lead + main[0] - _AROUND, 0)) + 1, lead)
    end = text.find(" ", max(lead + main[1] + _AROUND, start + 2 * _AROUND))
    kept = text[start:] if end < 0 else f"{text[start:end]} …"
    shown = text[:lead] + ("… " if start > lead else "") + kept
    return shown, marks_in(shown, wants)


def marks_in(text: str, wants: Callable[[str], bool]) -> list[Span]:
    return [chunk.span() for chunk in _CHUNK.finditer(text) if any(map(wants, words_of(chunk[0])))]
