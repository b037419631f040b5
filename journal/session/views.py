"""A session's replays for other eyes and of earlier revisions, kept as the session changes."""

from typing import NamedTuple

from cachetools import LRUCache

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
    """By revision and viewer. Its session's lock guards it."""

    def __init__(self) -> None:
        super().__init__(_VIEWS_KEPT)
        self._revised: dict[int, _Revised] = {}  # by the earlier revision

    def seen(self, whole: Replay, viewer: Viewer) -> Replay:
        seen = self.get((whole.revision, viewer))
        if seen is None or len(seen.steps) < len(whole.steps):
            seen = self[whole.revision, viewer] = whole.seen_by(viewer, seen)
        return seen

    def revise(self, before: Replay, after: Replay, splice: Splice) -> None:
        """Carry each view over to the new revision, unless it is as well made again."""
        self._revised[before.revision] = _Revised(before.edition, after.edition, splice)
        if not splice.is_small or before.header != after.header:
            return
        start, stop, shift, _ = splice
        for revision, viewer in list(self):
            if viewer and revision == before.revision:
                seen = before.seen_by(viewer, self.pop((revision, viewer)))
                places = zip(after.steps[start:stop], after.tables[start:stop], strict=True)
                steps = [redact(after.game, step, table, viewer) for step, table in places]
                rest = seen.steps[stop - shift :]
                self[after.revision, viewer] = seen.revised(after.revision, start, [*steps, *rest])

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
