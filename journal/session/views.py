"""A session's replays for other viewers and of earlier revisions, kept as the session changes."""

from operator import eq
from typing import NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace

from journal.logfile.header import Edition
from journal.session.redaction import Viewer, redact
from journal.session.replay import Replay, run_of


class Splice(NamedTuple):
    """The newer edition's `steps[start:stop]` differ, or meet another table. The rest do not."""

    start: int
    stop: int
    shift: int  # how many more steps the newer edition has
    at: int  # the index at which those were added or removed

    @classmethod
    def adding(cls, had: int, has: int) -> "Splice":
        return cls(had, has, has - had, had)

    @classmethod
    def between(cls, before: Replay, after: Replay, start: int = 0, tail: int = 0) -> "Splice":
        """Compare two replays. Their first `start` and last `tail` steps are known to be equal."""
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


_VIEWS_KEPT = 12


class _Revised(NamedTuple):
    before: Edition
    after: Edition
    splice: Splice


class Views(LRUCache[tuple[int, Viewer | None], Replay]):
    """A session's cached replays, by revision and viewer. The session's lock guards it.

    A cached replay is valid only up to its `step`.
    """

    def __init__(self) -> None:
        super().__init__(_VIEWS_KEPT)
        self._revised: dict[int, _Revised] = {}  # by the earlier revision

    def seen(self, whole: Replay, viewer: Viewer) -> Replay:
        seen = self.get((whole.revision, viewer))
        if seen and seen.step < len(seen.steps):
            seen = seen.part(0, seen.step)
        if seen is None or seen.step < len(whole.steps):
            seen = whole.seen_by(viewer, seen)
        self[whole.revision, viewer] = seen
        return seen

    def revise(self, before: Replay, after: Replay, splice: Splice) -> None:
        """Carry each view over to the new revision, as far as it still holds."""
        self._revised[before.revision] = _Revised(before.edition, after.edition, splice)
        if before.header != after.header:
            return
        for revision, viewer in list(self):
            if viewer and revision == before.revision:
                seen = self[revision, viewer]
                if splice.is_small and splice.stop < after.step:
                    seen = _spliced_view(self.seen(before, viewer), after, splice, viewer)
                else:
                    seen = replace(seen, revision=after.revision, step=min(seen.step, splice.start))
                del self[revision, viewer]
                self[after.revision, viewer] = seen

    def splices(self, since: Edition, latest: Edition) -> list[Splice] | None:
        """List the splices between two editions, or None if an amendment in between was missed."""
        found = []
        while since.revision < latest.revision:
            revised = self._revised.get(since.revision)
            if revised is None or revised.before.steps < since.steps:
                return None
            found += [Splice.adding(since.steps, revised.before.steps), revised.splice]
            since = revised.after
        if since.revision > latest.revision or since.steps > latest.steps:
            return None
        return [*found, Splice.adding(since.steps, latest.steps)]


def _spliced_view(seen: Replay, after: Replay, splice: Splice, viewer: Viewer) -> Replay:
    start, stop, shift, _ = splice
    places = zip(after.steps[start:stop], after.tables[start:stop], strict=True)
    steps = [redact(after.game, step, table, viewer) for step, table in places]
    return seen.revised(after.revision, start, steps, stop - shift)
