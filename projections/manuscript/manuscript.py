"""The manuscript as one book has it: a session's, a campaign's or a character's."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import NamedTuple

from msgspec.structs import replace

from journal import Archive, Conflict, NotFound, Replay, limits
from journal.campaign.stream import WhoIsWho
from journal.commands.conditions import Conditions
from journal.commands.proposals import Edit
from journal.engine.names import SPECTATOR
from journal.errors import refusal
from journal.logfile.text import clean
from journal.manuscript import events as m
from journal.manuscript.edits import Edits, Revision
from journal.manuscript.events import Hero
from journal.manuscript.stream import ManuscriptStream, in_force, standing
from projections.campaign.cast import Identity
from projections.campaign.linking import member_id
from projections.campaign.opening import open_campaign, open_scope
from projections.campaign.scope import Campaign
from projections.campaign.story import Thread
from projections.indexes.summary import SessionSummary
from projections.manuscript.changes import Change, EditMaker, with_clean_pictures
from projections.manuscript.editing import (
    Edited,
    Line,
    cast_left,
    lines_of,
    public_matter,
    stories_of,
)
from projections.manuscript.published import latest_revisions, shareable
from projections.manuscript.record import Record
from projections.publishing.compose import Subject, character_in, compose
from projections.story.document import Book, StoryOptions

_LONG = 5_000  # steps, which take about half a second to tell


class BookSubject:
    """Tells whether a revision was made in this character's book, even after a rename or a link.

    A revision points at an id in the cast. It also has a name and a first step, for when no cast
    knows that id: in a session that is in no campaign or has moved to another, and in format 2.
    """

    def __init__(
        self, archive: Archive, subject: Replay | Campaign, character: str | None, record: Record
    ) -> None:
        self._archive, self._record = archive, record
        self.who: Identity | None = None
        if character is not None:
            self._scope = open_scope(archive, subject) if isinstance(subject, Replay) else subject
            self.who = character_in(self._scope, subject, character)
        self.name = self.who.name if self.who else None
        self.is_ours = cache(self._is_ours)

    def ours(self) -> Hero | None:
        """Identify this book's character for a new revision, storing an id if the cast has none."""
        if not (who := self.who):
            return None
        session = next((id for id in self._record.sessions if who.names.get(id)), None)
        name = who.names[session][0] if session else who.name
        session, member = session or self._record.sessions[0], None
        if self._scope.name and not self._archive.session(session).opened.parent:
            with suppress(NotFound):
                member = member_id(self._archive, self._scope.name, who.name)
        return Hero(name, session, self._first_step(session, name), member)

    def _is_ours(self, hero: Hero | None) -> bool:
        if hero is None or self.who is None:
            return hero is None and self.who is None
        identities = self._scope.identities
        if hero.member and (who := identities.member(hero.member)):
            return who is self.who
        name = self._name_now(hero)
        who = identities.meant("character", hero.session, name)
        return (who or identities.called("character", name)) is self.who

    def _first_step(self, session: str, name: str) -> str | None:
        replay = self._record.public(session)
        roster, seat = replay.table.roster, replay.table.roster.find(name)
        moves = ((step.id, replay.game.move_of(step)) for step in replay.steps if seat)
        return next((step for step, move in moves if move and roster.find(move.by) == seat), None)

    def _name_now(self, hero: Hero) -> str:
        if hero.session not in self._record.sessions:
            return hero.name
        replay = self._record.public(hero.session)
        step = self._record.step(hero.step, [hero.session]) if hero.step else None
        move = replay.game.move_of(step.public) if step else None
        roster = replay.table.roster
        seat = roster.find(hero.name) or (roster.find(move.by) if move else None)
        return seat.name if seat else hero.name


class Generated(NamedTuple):
    """A whole book before any edit."""

    book: Book
    lines: list[Line]
    record: Record


class Manuscript:
    """One book's edits as they stood when it was opened. Open it again to see later ones.

    A long book is slow to make, so it can be opened at one of its `parts`. It then has that
    session's lines as the whole book has them, among those of only a few others.
    """

    def __init__(
        self,
        archive: Archive,
        subject: Replay | Campaign,
        character: str | None = None,
        part: str | None = None,
    ) -> None:
        if isinstance(subject, Campaign) and subject.replay:
            subject = subject.replay
        self.archive, self.subject, self.character = archive, subject, character
        self._part_wanted = part
        self.holder: m.Holder = "session" if isinstance(subject, Replay) else "campaign"
        self.of = subject.session if isinstance(subject, Replay) else subject.name
        self.stream = archive.manuscripts.of(self.holder, self.of)
        self._revisions_read = self.stream.revisions
        self._stored = dict(enumerate(self._revisions_read, 1))
        sessions = latest_revisions(archive, subject)
        self._sessions = list(sessions)
        self._other_streams = {
            stream.id: (stream.opened, shareable(archive, stream))
            for stream in archive.manuscripts.telling_of(sessions)
            if stream.id != self.stream.id
        }

    @cached_property
    def parts(self) -> list[SessionSummary]:
        """The sessions at which it can be opened. A short book has none."""
        if isinstance(scope := self.subject, Replay) or scope.steps < _LONG:
            return []

        def told() -> list[SessionSummary]:
            who = self._whose.who
            summaries = Thread(scope, who).summaries() if who else scope.summaries
            return [summary for summary in summaries if summary.step]

        parts = self.archive.views.get(("parts", self.stream.id, self._whose.name), [scope], told)
        return parts if len(parts) > 1 else []

    @cached_property
    def part(self) -> str | None:
        """The session at which it was opened. One that is no part gives the whole book."""
        wanted = self._part_wanted
        return wanted if wanted and any(own.session == wanted for own in self.parts) else None

    def at(self, part: str | None) -> "Manuscript":
        return Manuscript(self.archive, self.subject, self.character, part)

    def parts_of_lines(self) -> list[str]:
        """Name the part of each line. The title is the first's, and the ending the last's."""
        lines = self.edited.lines
        end = max(place for place, line in enumerate(lines) if line.part == "ending")
        body = [line.passage.session for line in lines[1:end]]
        return [self.parts[0].session, *body, *[self.parts[-1].session] * (len(lines) - end)]

    @cached_property
    def _around(self) -> str | None:
        """The session to tell the book around, or `None` if the whole book must be told.

        A thing's photograph goes at its first mention, which only the whole book shows.
        """
        if isinstance(scope := self.subject, Replay) or not self.part:
            return None
        things = (*scope.ledger.histories, *scope.ledger.common)
        return None if any(map(scope.photograph, things)) else self.part

    def _holding(self, changes: Sequence[Change]) -> "Manuscript":
        """Open it again: at its part if all the changes are within that, and otherwise whole."""
        latest = self.at(self.part)
        if not latest._around:
            return latest
        pairs = zip(latest.edited.lines, latest.parts_of_lines(), strict=True)
        own = {key for line, part in pairs if part == self.part for key in line.passage.keys}
        keys = (key for c in changes if c.action != "set" for key in (c.key, c.through or c.key))
        return latest if own.issuperset(keys) else self.at(None)

    @cached_property
    def revisions(self) -> dict[int, m.Revised]:
        """The revisions made in this book, by number. Books in one stream share the numbering."""
        return {
            n: revised for n, revised in self._stored.items() if self._whose.is_ours(revised.hero)
        }

    @property
    def revision(self) -> int:
        return max(self.revisions, default=0)

    @cached_property
    def undone(self) -> set[int]:
        left = standing(self.stream.opened, self.revisions)
        return self.revisions.keys() - {revision.number for revision in left}

    @property
    def next_undo(self) -> int | None:
        """The last revision of this book that made edits and still stands."""
        numbers = (n for n, revised in self.revisions.items() if revised.edits)
        return max((n for n in numbers if n not in self.undone), default=None)

    @cached_property
    def _other_books(self) -> list[tuple[m.ManuscriptOpened, dict[int, m.Revised]]]:
        siblings = {n: revised for n, revised in self._stored.items() if n not in self.revisions}
        return [(self.stream.opened, siblings), *self._other_streams.values()]

    @cached_property
    def clock_elsewhere(self) -> int:
        """When another book last edited one of these sessions, or undid such an edit."""
        clock = 0
        for _, revisions in self._other_books:
            relevant: set[int] = set()
            for number, revised in revisions.items():
                if revised.undoes in relevant or self._touches(revised):
                    relevant.add(number)
                    clock = max(clock, revised.clock)
        return clock

    def _touches(self, revised: m.Revised) -> bool:
        return any(
            isinstance(edit, m.Restored)
            or (isinstance(edit, m.Cut | m.Reworded) and edit.at.sessions[0] in self._sessions)
            for edit in revised.edits
        )

    @cached_property
    def edits(self) -> Edits:
        return self.edits_as_of(self.revision, math.inf)

    def edits_as_of(self, revision: int, clock: float) -> Edits:
        """Combine this book's revisions up to a number with other books' up to a clock."""
        own = {n: revised for n, revised in self.revisions.items() if n <= revision}
        found: list[Revision] = [r._replace(is_own=True) for r in standing(self.stream.opened, own)]
        for opened, revisions in self._other_books:
            found += standing(opened, {n: r for n, r in revisions.items() if r.clock <= clock})
        return in_force(found, set(self._sessions))

    @cached_property
    def edited(self) -> Edited:
        """The whole book's lines, including those that were cut."""
        lines, others = self.generated.lines, self._other_streams.values()
        return self.archive.views.get(
            ("edited", *self.key),
            [lines, self._revisions_read, *(revisions for _, revisions in others)],
            lambda: Edited(lines, self.edits, self.record, self.stream.id),
            len(lines),
        )

    @property
    def key(self) -> tuple[str, str | None, str | None]:
        """Which book it is, for the archive's cache of views."""
        return self.stream.id, self._whose.name, self._around

    @property
    def record(self) -> Record:
        return self.generated.record

    @cached_property
    def generated(self) -> Generated:
        """The unedited book. It is cached, since every request of an editor needs it."""

        def generate() -> Generated:
            book = compose(
                self.archive, self.subject, self.character, StoryOptions(around=self._around)
            )
            record = self.archive.views.get(
                ("record", self.stream.id), [self.subject], self._new_record, steps
            )
            return Generated(book, list(lines_of(book)), record)

        steps = self.subject.step if isinstance(self.subject, Replay) else self.subject.steps
        told = min(steps, 2 * _LONG) if self._around else steps
        return self.archive.views.get(("generated", *self.key), [self.subject], generate, told)

    def applied_to(self, book: Book) -> Book:
        """Make the edits to a book of this subject, which may hold only some of its scenes."""
        if not self.edits:
            return book
        record = self._new_record()
        edited = Edited(list(lines_of(book)), self.edits, record, self.stream.id)
        stories = stories_of(edited.lines)
        # A session whose every passage was cut leaves no bare heading.
        pairs = zip(stories, book.stories, strict=True)
        told = [now for now, was in pairs if any(now.sections()) or not any(was.sections())]
        stories = told or stories
        matter = public_matter(self.edits, record)
        cover = matter.pop("cover", None)
        if [story.title for story in book.stories] == [book.title]:
            stories[0].title = matter["title"] = matter.get("title", stories[0].title)
        book = replace(book, stories=stories, cast=cast_left(book, stories), **matter)
        return replace(book, cover=cover and (self.stream.id, cover))

    def change(
        self, changes: Sequence[Change], *, author: str = "owner", key: str | None = None
    ) -> m.Revised | None:
        """Store changes as one revision, if they change anything. A repeated `key` is ignored."""
        digests, pictures = with_clean_pictures(changes)
        # Other streams are read before this one is locked, or two editors could wait on each other.
        latest = self._holding(changes)
        hero = latest._whose.ours()

        def decide(stream: ManuscriptStream) -> m.Revised | None:
            now = latest._with(stream)
            maker = EditMaker(now.edited, now.edits, now.record)
            pairs = zip(changes, digests, strict=True)
            edits = tuple(edit for pair in pairs for edit in maker.edits(*pair))
            return now._revised(hero, author, edits=edits) if edits else None

        asked = (
            f"{self._whose.name} {[replace(change, picture=None) for change in changes]} {digests}"
        )
        return self.archive.revise(self.stream, decide, pictures, key, asked)

    def make_private(
        self, change: Change, *, author: str = "owner", key: str | None = None
    ) -> bool:
        """Amend the record so that only archivists see the steps behind a run of passages.

        Return False if the `key` shows that this was done already.
        """
        asked = f"{change}"
        try:
            book = self._holding([change])
            behind = EditMaker(book.edited, book.edits, book.record).steps_behind(change)
        except Conflict:
            if any(
                self.archive.session(id).answered(key, f"amend {asked}") for id in self._sessions
            ):
                return False
            raise
        for session, steps in behind.items():
            edits = [Edit(step=step, private=True) for step in steps]
            self.archive.edit(
                session,
                edits,
                reason="Made private while editing a book",
                author=author,
                conditions=Conditions(key),
                asked=asked,
            )
        return True

    def undo(
        self, revision: int | None = None, *, author: str = "owner", key: str | None = None
    ) -> m.Revised | None:
        """Take back a revision: by default, the last that made edits and still stands."""

        def decide(stream: ManuscriptStream) -> m.Revised:
            now = self._with(stream)
            if revision is not None and revision not in now.revisions:
                raise NotFound(f"This book has no revision {revision}")
            if not (number := revision or now.next_undo) or number in now.undone:
                raise Conflict("That is undone already" if revision else "There is no edit to undo")
            return now._revised(now.revisions[number].hero, author, undoes=number)

        return self.archive.revise(self.stream, decide, {}, key, f"undo {revision}")

    def _with(self, stream: ManuscriptStream) -> "Manuscript":
        """Return this manuscript with the revisions that its stream has gained since it opened."""
        if stream.revisions is self._revisions_read:
            return self
        now = copy(self)
        for name in ("revisions", "undone", "_other_books", "clock_elsewhere", "edits", "edited"):
            vars(now).pop(name, None)
        now.stream, now._revisions_read = stream, stream.revisions
        now._stored = dict(enumerate(stream.revisions, 1))
        return now

    def _revised(
        self,
        hero: m.Hero | None,
        author: str,
        edits: tuple[m.Edit, ...] = (),
        undoes: int | None = None,
    ) -> m.Revised:
        if not 0 < len(name := clean(author).strip()) <= limits.TITLE_CHARACTERS:
            raise refusal("an edit needs an author, in a few words", None, "INPUT")
        at = datetime.now(UTC).isoformat(timespec="seconds")
        streams = [self._stored, *(revisions for _, revisions in self._other_streams.values())]
        # Another server's clock may be ahead of this one's.
        last = max((r.clock for revisions in streams for r in revisions.values()), default=0)
        clock = max(time.time_ns() // 1000, last + 1)
        return m.Revised(hero, name, at, clock, edits, undoes)

    def _new_record(self) -> Record:
        return Record(self.archive, self._sessions)

    @cached_property
    def _whose(self) -> BookSubject:
        return BookSubject(self.archive, self.subject, self.character, self._new_record())


def open_manuscript(
    archive: Archive,
    *,
    session: str | None = None,
    campaign: str | None = None,
    character: str | None = None,
    part: str | None = None,
) -> Manuscript:
    """Open the latest manuscript of a session, given by its id, or of a campaign."""
    if session:
        stored = archive.session(session)
        stored.require_open()
        return Manuscript(archive, stored.replay(None, SPECTATOR), character)
    scope = open_campaign(archive, campaign or "", viewer=SPECTATOR)
    return Manuscript(archive, scope, character, part)


def manuscript_of(archive: Archive, subject: Subject, character: str | None) -> Manuscript:
    """Open a subject's manuscript. Several replays use their campaign's, if they share one."""
    if isinstance(subject, Replay | Campaign):
        return Manuscript(archive, subject, character)
    name = subject[0].header.campaign
    if name and all(replay.header.campaign == name for replay in subject):
        with suppress(NotFound):
            whole = open_campaign(archive, name, viewer=SPECTATOR)
            if all(replay.session in whole.titles for replay in subject):
                return Manuscript(archive, whole, character)
    summaries = [
        SessionSummary.of(archive.session(replay.session), replay, 0) for replay in subject
    ]
    who_is_who = archive.campaigns.whole(name) if name else WhoIsWho()
    return Manuscript(archive, Campaign(summaries, who_is_who), character)
