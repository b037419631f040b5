"""The revisions that were made in the books of one session or campaign."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from journal.engine.decider import Event, events_in
from journal.legacy.manuscripts import with_a_clock
from journal.manuscript import events as m
from journal.manuscript.edits import Revision
from journal.store.codec import Record
from journal.streams.stream import Stream, Upcaster


class ManuscriptStream(Stream):
    noun = "manuscript"
    opening = m.ManuscriptOpened
    events = events_in(vars(m))
    upcasters: ClassVar[Mapping[tuple[str, int], Upcaster]] = {(m.Revised.topic, 1): with_a_clock}
    opened: m.ManuscriptOpened
    revisions: tuple[m.Revised, ...] = ()  # numbered from 1
    sessions: frozenset[str] = frozenset()  # in which a passage was ever cut or reworded
    has_rewordings = False

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        new = tuple(record.data for record in records if isinstance(record.data, m.Revised))
        edits = [e for revised in new for e in revised.edits if isinstance(e, m.Cut | m.Reworded)]
        self.sessions |= {edit.at.sessions[0] for edit in edits}
        self.has_rewordings |= any(isinstance(edit, m.Reworded) for edit in edits)
        self.revisions += new

    def pictures(self) -> dict[str, str]:
        return dict(pictures_in(self.revisions))

    def without(self, sessions: Collection[str]) -> tuple[m.Revised, ...]:
        """Its revisions, less all that was written about these. They keep their numbers."""

        def stays(edit: m.Edit) -> bool:
            if isinstance(edit, m.Restored | m.MatterSet):
                return True
            return not any(session in sessions for session in edit.at.sessions)

        return tuple(
            replace(each, edits=tuple(filter(stays, each.edits))) for each in self.revisions
        )


def standing(opened: m.ManuscriptOpened, revisions: Mapping[int, m.Revised]) -> list[Revision]:
    """Those that were not undone. An undoing can be undone in its turn."""
    undone = set()
    for number in sorted(revisions, reverse=True):
        if number not in undone:
            undone.add(revisions[number].undoes)
    return [Revision(opened, n, revised) for n, revised in revisions.items() if n not in undone]


def pictures_in(revisions: Sequence[m.Revised]) -> Iterator[tuple[str, str]]:
    for edit in (edit for revision in revisions for edit in revision.edits):
        match edit:
            case m.Added(picture=str(digest), text=caption):
                yield digest, caption
            case m.MatterSet("cover", str(digest)):
                yield digest, "The cover"
