"""The language and direction of a book, and of each of its paragraphs."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple
from unicodedata import bidirectional

from babel import Locale, UnknownLocaleError

Direction = Literal["ltr", "rtl"]

UNDETERMINED = "und"
_PARAGRAPHS = 200  # that are sampled
_SAMPLE = 400  # characters
_LEAST_CONFIDENCE = 0.4


class Language(NamedTuple):
    tag: str
    direction: Direction


ENGLISH = Language("en", "ltr")


def direction_of(text: str, otherwise: Direction = "ltr") -> Direction:
    """That of most of its letters. The first letter is a poor guide, as it may start a name."""
    if text.isascii():
        return "ltr" if text.lower() != text.upper() else otherwise
    kinds = Counter(map(bidirectional, text[: _SAMPLE * 5]))
    lead = kinds["R"] + kinds["AL"] - kinds["L"]
    return "rtl" if lead > 0 else "ltr" if lead < 0 else otherwise


def language_of(paragraphs: Sequence[str], declared: str | None = None) -> Language:
    """The one that was declared, or else the one that most of the text is surely in."""
    paragraphs = [text[:_SAMPLE] for text in paragraphs[:: len(paragraphs) // _PARAGRAPHS + 1]]
    rtl = [text for text in paragraphs if direction_of(text) == "rtl"]
    direction: Direction = "rtl" if 2 * sum(map(len, rtl)) > sum(map(len, paragraphs)) else "ltr"
    if declared:
        try:
            is_rtl = Locale.parse(declared, sep="-").text_direction == "rtl"
        except (UnknownLocaleError, ValueError):
            return Language(declared, direction)
        return Language(declared, "rtl" if is_rtl else "ltr")
    text = " ".join(text for text in paragraphs if direction_of(text) == direction)
    votes = Counter[str]()
    # The model is unpacked through a temporary file. A full disk costs the guess, but not the book.
    with suppress(OSError):
        for sample in textwrap.wrap(text, _SAMPLE):
            votes[_identifier().classify(sample)[0]] += len(sample)
    for tag, count in votes.most_common(1):
        if 2 * count > votes.total() and tag != "zxx":  # which is its code for no language
            return Language(tag, direction)
    return Language(UNDETERMINED, direction)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    return LanguageIdentifier.from_model_file(
        MODEL_FILE, norm_probs=True, min_confidence=_LEAST_CONFIDENCE
    )
