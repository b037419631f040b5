"""A session's replays for other eyes and of earlier revisions, kept as the session changes."""

from typing import NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace

from journal.logfile.header import Edition
from journal.session.redaction import Viewer, redact
from journal.session.replay import Replay
from journal.session.splices import Splice

_VIEWS_KEPT = 12


class _Revised(NamedTuple):
    before: Edition
    after: Edition
    splice: Splice


class Views(LRUCache[tuple[int, Viewer | None], Replay]):
    """By revision and viewer. Its session's lock guards it. A view holds only up to its `step`."""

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
                    seen = _spliced(self.seen(before, viewer), after, splice, viewer)
                else:
                    seen = replace(seen, revision=after.revision, step=min(seen.step, splice.start))
                del self[revision, viewer]
                self[after.revision, viewer] = seen

    def splices(self, since: Edition, latest: Edition) -> list[Splice] | None:
        """From one edition to a later, if every amendment between them was seen to be made."""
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


def _spliced(seen: Replay, after: Replay, splice: Splice, viewer: Viewer) -> Replay:
    start, stop, shift, _ = splice
    places = zip(after.steps[start:stop], after.tables[start:stop], strict=True)
    steps = [redact(after.game, step, table, viewer) for step, table in places]
    return seen.revised(after.revision, start, steps, stop - shift)
