"""Text as the words that search compares: no case, no accents, and the same on both stores."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

# Letters whose stroke is not an accent that Unicode can take off.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Chinese and Japanese have no spaces, so each sign is a word and a query is a phrase of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_QUERY = re.compile(r'["“”„]([^"“”]*)["“”]?|(\S+)')
_CHUNK = re.compile(r"\S+")
_LONGEST_WORD = 60
_LONGEST_CHUNK = 2000
_AROUND = 110  # characters on each side of a hit


def words_of(text: str) -> list[str]:
    chunks = text.split()
    if len(text) > _LONGEST_CHUNK:
        chunks = [chunk[:_LONGEST_CHUNK] for chunk in chunks]
    return list(chain.from_iterable(map(_words, chunks)))


@lru_cache(maxsize=50_000)
def _words(chunk: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chunk).casefold())
    bare = "".join(each for each in letters if unicodedata.category(each)[0] != "M")
    return tuple(word[:_LONGEST_WORD] for word in _WORD.findall(bare.translate(_STROKED)))


def phrases_of(query: str) -> list[list[str]]:
    """Quoted words belong together. Nothing else in a query has any special meaning."""
    found = (words_of(quoted or loose) for quoted, loose in _QUERY.findall(query))
    return [phrase for phrase in found if phrase]


def excerpt(text: str, wanted: set[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text around its first wanted word, and where such words stand in that."""
    text = " ".join(text.split())
    first = next(iter(_marks(text, wanted)), (0, 0))
    start = text.rfind(" ", 0, max(first[0] - _AROUND, 0)) + 1
    end = text.find(" ", first[1] + _AROUND)
    shown = "… " * bool(start) + (text[start:] if end < 0 else text[start:end] + " …")
    return shown, _marks(shown, wanted)


def _marks(text: str, wanted: set[str]) -> list[tuple[int, int]]:
    return [
        each.span() for each in _CHUNK.finditer(text) if not wanted.isdisjoint(words_of(each[0]))
    ]
