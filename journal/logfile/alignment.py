"""Working out which steps of an edited log are which steps of the original."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_ALIKE = 50  # out of 100
_COMPARED = 400  # characters of each step
_MOST_PAIRS = 40_000  # a larger block of changes is halved before it is searched


class Alignment(NamedTuple):
    origins: list[int | None]  # for each new step, the index of the old one that it is
    moved: set[int]  # the new steps that are out of their old order


def align(old: Sequence[str], new: Sequence[str]) -> Alignment:
    origins: list[int | None] = [None] * len(new)
    blocks = []
    for same, before, after in _differing_blocks(old, new):
        if same:
            origins[after.start : after.stop] = before
        else:
            blocks.append((before, after))

    # A step that was cut and pasted is the same step, so set those aside before guessing.
    loose: dict[str, deque[int]] = defaultdict(deque)
    for index in (index for before, _ in blocks for index in before):
        loose[old[index]].append(index)
    moved = set()
    for before, after in blocks:
        last = -1
        for index in after:
            if loose[new[index]]:
                origins[index] = origin = loose[new[index]].popleft()
                if origin in before and origin > last:
                    last = origin
                else:
                    moved.add(index)
    taken = set(origins)
    for before, after in blocks:
        olds = [(index, old[index]) for index in before if index not in taken]
        news = [(index, new[index]) for index in after if origins[index] is None]
        for origin, index in _likeliest(olds, news):
            origins[index] = origin
    return Alignment(origins, moved | _out_of_order(origins, moved))


def likeness(one: str, other: str) -> float:
    from rapidfuzz import fuzz  # slow to load, and most commands compare no logs

    if one.startswith("@") != other.startswith("@"):
        return 0
    return fuzz.ratio(one[:_COMPARED].casefold(), other[:_COMPARED].casefold())


def is_rewording(one: str, other: str) -> bool:
    return likeness(one, other) >= _ALIKE


def _differing_blocks(
    old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[bool, range, range]]:
    """Yield alternate runs of steps that differ and that are the same, as (same, old, new)."""
    from rapidfuzz.distance import Levenshtein

    numbers: dict[str, int] = {}
    olds, news = ([numbers.setdefault(text, len(numbers)) for text in side] for side in (old, new))
    i = j = 0
    for start, new_start, size in Levenshtein.opcodes(
        olds, news, score_hint=64
    ).as_matching_blocks():
        yield False, range(i, start), range(j, new_start)
        i, j = start + size, new_start + size
        yield True, range(start, i), range(new_start, j)


def _likeliest(
    olds: list[tuple[int, str]], news: list[tuple[int, str]]
) -> Iterator[tuple[int, int]]:
    """Pair the two steps that are most alike, and then do the same on each side of them."""
    waiting = [(olds, news)]
    while waiting:
        olds, news = waiting.pop()
        if not olds or not news:
            continue
        if len(olds) == len(news) == 1:
            # One step in place of another is a rewording, however thorough.
            if olds[0][1].startswith("@") == news[0][1].startswith("@"):
                yield olds[0][0], news[0][0]
        elif len(olds) * len(news) > _MOST_PAIRS:
            i, j = len(olds) // 2, len(news) // 2
            waiting += [(olds[:i], news[:j]), (olds[i:], news[j:])]
        else:
            # Among equal scores, take the pair nearest the middle, so that the search halves.
            score, _, i, j = max(
                (likeness(a, b), -abs(2 * i - len(olds)) - abs(2 * j - len(news)), i, j)
                for i, (_, a) in enumerate(olds)
                for j, (_, b) in enumerate(news)
            )
            if score >= _ALIKE:
                yield olds[i][0], news[j][0]
                waiting += [(olds[:i], news[:j]), (olds[i + 1 :], news[j + 1 :])]


def _out_of_order(origins: list[int | None], moved: set[int]) -> set[int]:
    late, last = set(), -1
    for index, origin in enumerate(origins):
        if origin is not None and index not in moved:
            if origin < last:
                late.add(index)
            last = max(last, origin)
    return late
