"""The revisions of every book of one session or campaign."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from journal.engine.decider import Event, events_in
from journal.manuscript import events as m
from journal.store.codec import Record
from journal.streams.stream import Stream


class ManuscriptStream(Stream):
    noun = "manuscript"
    opening = m.ManuscriptOpened
    events = events_in(vars(m))
    opened: m.ManuscriptOpened
    revisions: tuple[m.Revised, ...] = ()  # numbered from 1

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        self.revisions += tuple(each.data for each in records if isinstance(each.data, m.Revised))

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


def pictures_in(revisions: Sequence[m.Revised]) -> Iterator[tuple[str, str]]:
    for edit in (edit for revision in revisions for edit in revision.edits):
        match edit:
            case m.Added(picture=str(digest), text=caption):
                yield digest, caption
            case m.MatterSet("cover", str(digest)):
                yield digest, "The cover"
