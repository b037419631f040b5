"""Text as the words that search compares: no case, no accents, and the same on both stores."""

import re
import unicodedata

# Letters whose stroke is not an accent that Unicode can take off.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Chinese and Japanese have no spaces, so each sign is a word and a query is a phrase of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_QUERY = re.compile(r'["“”„]([^"“”]*)["“”]?|(\S+)')
_CHUNK = re.compile(r"\S+")
_LONGEST_WORD = 60
_LONGEST_CHUNK = 2000
_CHUNKS_KEPT = 50_000
_AROUND = 110  # characters on each side of a hit


def words_of(text: str) -> list[str]:
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """Its words, with one or more spaces between them."""
    return " ".join(map(_KNOWN.__getitem__, text.split()))


class _KnownChunks(dict[str, str]):
    """The words in each run of text without spaces. A lookup takes half the time of `lru_cache`."""

    def __missing__(self, chunk: str) -> str:
        letters = unicodedata.normalize("NFKD", chunk[:_LONGEST_CHUNK]).casefold()
        if not letters.isascii():
            letters = unicodedata.normalize("NFKD", letters)
            letters = "".join(sign for sign in letters if unicodedata.category(sign)[0] != "M")
            letters = letters.translate(_STROKED)
        words = " ".join([word[:_LONGEST_WORD] for word in _WORD.findall(letters)])
        if len(self) >= _CHUNKS_KEPT:
            self.clear()
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = words
        return words


_KNOWN = _KnownChunks()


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
