"""Where one edition of a session differs from the next, so that views redo only that part."""

from operator import eq
from typing import NamedTuple

from journal.session.replay import Replay, run_of


class Splice(NamedTuple):
    """The newer edition's `steps[start:stop]` differ, or meet another table. The rest do not."""

    start: int
    stop: int
    shift: int  # how many steps more the newer has
    at: int  # the index at which those came in or went out

    @classmethod
    def adding(cls, had: int, has: int) -> "Splice":
        return cls(had, has, has - had, had)

    @classmethod
    def between(cls, before: Replay, after: Replay, start: int = 0, tail: int = 0) -> "Splice":
        """The first `start` steps and the last `tail` are known to be the same."""
        length, shift = len(after.steps), len(after.steps) - len(before.steps)
        if before.header != after.header:
            return cls(0, length, shift, min(length, length - shift))
        end = length - tail
        start += run_of(map(eq, before.steps[start : end - shift], after.steps[start:end]))
        old, new = before.steps[start : end - shift][::-1], after.steps[start:end][::-1]
        stop = end - run_of(map(eq, old, new))
        while stop < length and after.tables[stop] is not before.tables[stop - shift]:
            stop += 1
        staying = run_of(was.id == now.id for was, now in zip(old, new, strict=False))
        return cls(start, stop, shift, end - staying - max(shift, 0))

    @property
    def is_small(self) -> bool:
        return self.stop - self.start <= 1_000
