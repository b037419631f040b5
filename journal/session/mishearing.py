"""Telling the correction of a mishearing from a change that takes words off the record."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from journal.engine.names import bare
from journal.session.spoken import differences, words_in

_LONGEST = 3  # words in a row; a longer change is no longer the correction of a slip
_ALIKE = 0.66
# Hearing one of these gives nothing away.
_FILLERS = frozenset({"ah", "er", "erm", "hm", "hmm", "mm", "uh", "um"})
_SMALL_WORDS = frozenset({"a", "an", "the", "and", "or", "of", "to", "in", "on", "at", "is", "it"})
_SOUNDS = (
    (r"[^a-z]", ""),
    (r"ph|th|v", "f"),
    (r"c(?=[eiy])|z|sh|ch", "s"),
    (r"ck|[cqg]", "k"),
    (r"x", "ks"),
    (r"d", "t"),
    (r"b", "p"),
    (r"(?<=.)h|(?<=[aeiou])w", ""),
    (r"[aeiouy]+", "a"),
    (r"(.)\1+", r"\1"),
)


@lru_cache(maxsize=50_000)
def sound(name: str) -> str:
    """Spell a name by its sounds, with those alike that a transcriber confuses."""
    name = bare(name)
    for letters, replacement in _SOUNDS:
        name = re.sub(letters, replacement, name)
    return name


def only_corrects(heard: str, text: str) -> bool:
    """Whether listening to what was `heard` would give away nothing that the `text` lacks."""
    old, new = words_in(heard.casefold()), words_in(text.casefold())
    kept = {*_FILLERS, *_SMALL_WORDS, *new}

    def is_slip(lost: Sequence[str], put: Sequence[str]) -> bool:
        if kept.issuperset(lost):
            return True
        if len(lost) > _LONGEST:
            return False
        # One word may have been heard as several, or several as one.
        return any(
            (kept.issuperset(first) or any(_is_near("".join(first), run) for run in _runs(put)))
            and is_slip(lost[len(first) :], put)
            for first in (lost[:size] for size in range(1, len(lost) + 1))
        )

    has_placeholder = text.count("[") > heard.count("[")
    changes = ((old[was], new[now]) for same, was, now in differences(old, new) if not same)
    return not has_placeholder and all(is_slip(*change) for change in changes)


def _runs(words: Sequence[str]) -> Iterator[str]:
    for start in range(len(words)):
        yield from {"".join(words[start : start + size + 1]) for size in range(_LONGEST)}


def _is_near(heard: str, said: str) -> bool:
    """Whether two words differ by at most one sound, and are spelt much alike."""
    from rapidfuzz.distance import OSA, Indel  # slow to load, and seldom needed

    heard, said = (re.sub(r"\W", "", bare(word)) for word in (heard, said))
    if re.findall(r"\d", heard) != re.findall(r"\d", said):
        return False  # one digit is all that tells two addresses apart
    # The sounds are known only for Latin letters. A last “e” is mostly silent.
    is_latin = (heard + said).isascii()
    sounds = [sound(word.removesuffix("e")) if is_latin else word for word in (heard, said)]
    is_close = sounds[0] == sounds[1] or (
        OSA.distance(*sounds) == 1 and OSA.distance(heard, said) <= 2
    )
    likeness = Indel.normalized_similarity(heard, said) + OSA.normalized_similarity(*sounds)
    return is_close and likeness / 2 >= _ALIKE
