"""Telling whether two exports are of one chat, by their channel or their shared messages."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from journal.engine.names import fold

# How a chat says where it is from: by an id, by a name, or only by what its file is called.

_FILE = re.compile(r"file (\w+) part \d+")
_ID_AND_NAME = re.compile(r"(\d+)?(?:(?:^| )(named [0-9a-f]{16}))?")


class Channel(NamedTuple):
    """What a session's header says of its channel. Any of it may be unknown, and is then empty."""

    id: str = ""
    name: str = ""
    file: str = ""  # weak evidence, since unrelated files often have one name

    @classmethod
    def read(cls, written: str) -> "Channel":
        if _FILE.fullmatch(written):
            return cls(file=written)
        if found := _ID_AND_NAME.fullmatch(written):
            return cls(*found.groups(""))
        return cls(name=by_name(fold(written)))

    def differs_from(self, other: "Channel") -> bool:
        """Only ids can tell, since names change."""
        return bool(self.id and other.id) and self.id != other.id

    def is_same_as(self, other: "Channel") -> bool:
        if self.id and other.id:
            return self.id == other.id
        return bool(self.name) and self.name == other.name

    def is_part_with(self, other: "Channel") -> bool:
        """Whether their files are named as two parts of one export."""
        first, second = _FILE.fullmatch(self.file), _FILE.fullmatch(other.file)
        return bool(first and second and first[1] == second[1] and self != other)


def by_name(name: str) -> str:
    """As a digest, since a header would cut a long name short."""
    return f"named {_digest(name)}"


def by_file(name: str, part: int) -> str:
    return f"file {_digest(name)} part {part}"


def _digest(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:16]


# Whether two runs of messages are copies of one growing log, or only have some in common.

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
