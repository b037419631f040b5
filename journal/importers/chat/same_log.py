"""Whether two runs of messages are copies of one growing log, or only have some in common."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

_AGREEMENT = 0.8  # a few messages may have been edited or deleted between the copies
_LONG_RUN = 20


def is_same_log(one: Sequence[str], other: Sequence[str]) -> bool:
    """For ids that recur in unrelated logs. One must end within the other, and agree up to there.

    Two tables that open alike go their own ways, so neither log holds the other's end.
    """
    # Neighbours are compared, since a lone "yes" is in every log.
    ours, theirs = list(pairwise(one)), list(pairwise(other))
    shared = len(set(ours) & set(theirs))
    return any(
        shared >= _AGREEMENT * min(len(early), max(late.index(early[-1]) + 1, _LONG_RUN))
        for early, late in ((ours, theirs), (theirs, ours))
        if early and early[-1] in late
    )


def is_same_chat(one: Sequence[str], other: Sequence[str]) -> bool:
    """For a program with one chat a game, of which each user sees a different share.

    A copied game opens as its original does, but then each has messages in the other's place.
    """
    shared = set(one) & set(other)
    conflicts = _unshared(one, shared) & _unshared(other, shared)
    return conflicts.total() < len(shared)


def is_same_channel(one: Sequence[str], other: Sequence[str]) -> bool:
    """For channels that are called differently. They must agree wherever both were exported.

    A thread repeats the post that it grew from, and a notice may be posted in many channels.
    """
    shared = set(one) & set(other)
    if len(shared) < 2:
        return False
    ours, theirs = _unshared(one, shared), _unshared(other, shared)
    last = next(key for key in reversed(one) if key in shared)
    # Either export may begin earlier or end later than the other.
    at_the_ends = sum(min(ours.pop(end, 0), theirs.pop(end, 0)) for end in (None, last))
    return len(shared) >= _AGREEMENT * (len(shared) + at_the_ends + (ours | theirs).total())


def _unshared(keys: Sequence[str], shared: Collection[str]) -> Counter[str | None]:
    """How many other messages follow each shared one. Those before the first are under `None`."""
    counts, last = Counter[str | None](), None
    for key in keys:
        if key in shared:
            last = key
        else:
            counts[last] += 1
    return counts
