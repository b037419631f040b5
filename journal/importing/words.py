"""Splitting texts into words and phrases, by which two versions of one text are compared."""

import re
from collections.abc import Sequence

Phrases = set[int]

# Chinese and Japanese have no spaces, so each of their signs counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SPACED_WORD = re.compile(r"\w+")
_ADDRESS = re.compile(r"https?://\S+")


def folded_words(text: str) -> list[str]:
    """List a text's words in any script, without their case."""
    return WORD.findall(text.casefold())


def unbroken_words(text: str) -> list[str]:
    """As `folded_words`, but only a space or a mark ends a word, and `snake_case` is one."""
    return _SPACED_WORD.findall(text.casefold())


def typed_words(text: str) -> set[str]:
    """The words of a message without its addresses, which differ from one export to the next."""
    return set(unbroken_words(_ADDRESS.sub(" ", text)))


def phrases_of(words: Sequence[str]) -> Phrases:
    """Hash each run of three words. An edit changes only the runs that touch it."""
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def phrases_in(text: str) -> Phrases:
    """A text's phrases. One that is too short to have any is known by its single words."""
    words = folded_words(text)
    return phrases_of(words) or set(map(hash, words))


def share_in_common(one: Phrases, other: Phrases) -> float:
    """The share of all their phrases that both texts have, from 0 to 1."""
    return len(one & other) / max(len(one | other), 1)
