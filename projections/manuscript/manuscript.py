"""The manuscript of one book: a session's or a campaign's, with or without a character."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from msgspec.structs import replace

from journal import Archive, Conflict, NotFound, Replay, limits
from journal.engine.names import SPECTATOR
from journal.errors import refusal
from journal.logfile.cleaning import clean
from journal.manuscript import events as m
from journal.manuscript.aggregate import ManuscriptStream
from projections.campaign.campaign import Campaign
from projections.campaign.opening import open_campaign
from projections.manuscript.changes import Change, Desk, with_clean_pictures
from projections.manuscript.editing import Edited, Edits
from projections.manuscript.heroes import Heroes
from projections.manuscript.lines import Line, lines_of, stories_of
from projections.manuscript.record import Record
from projections.publishing.compose import Subject, compose
from projections.story.document import Book, Telling

_BOOKS_KEPT = 4


class _Generated(NamedTuple):
    of: object  # the replay or campaign, which is a new object once anything in it has changed
    book: Book
    lines: list[Line]
    record: Record
    edited: dict[tuple[str, int], Edited]  # only the latest, by its stream and revision


_generated: WeakKeyDictionary[Archive, LRUCache[object, _Generated]] = WeakKeyDictionary()
_lock = threading.Lock()


class Manuscript:
    """As it stood when it was opened. Open it again to see what has changed since."""

    def __init__(
        self,
        archive: Archive,
        subject: Replay | Campaign,
        character: str | None = None,
        stream: ManuscriptStream | None = None,
    ) -> None:
        self.archive, self.subject, self.character = archive, subject, character
        self.holder: m.Holder = "session" if isinstance(subject, Replay) else "campaign"
        self.of = subject.session if isinstance(subject, Replay) else subject.name
        self.stream = stream or archive.manuscripts.of(self.holder, self.of)
        self._all_revisions = self.stream.revisions

    @cached_property
    def revisions(self) -> dict[int, m.Revised]:
        """This book's, by number. The books of one session or campaign share their numbers."""
        numbered = enumerate(self._all_revisions, 1)
        return {number: each for number, each in numbered if self._heroes.is_ours(each.hero)}

    @property
    def revision(self) -> int:
        return max(self.revisions, default=0)

    @cached_property
    def edits(self) -> Edits:
        return Edits(self.revisions)

    @cached_property
    def edited(self) -> Edited:
        """The whole book's lines, those that were cut among them."""
        kept, key = self.generated.edited, (self.stream.id, self.revision)
        if not (found := kept.get(key)):
            found = self.as_of(self.revision)
            with _lock:
                kept.clear()
                kept[key] = found
        return found

    def as_of(self, revision: int) -> Edited:
        """Today's record, with the edits of an earlier revision."""
        edits = Edits({n: each for n, each in self.revisions.items() if n <= revision})
        return Edited(self.generated.lines, edits, self.record, self.stream.id)

    @property
    def record(self) -> Record:
        return self.generated.record

    @cached_property
    def generated(self) -> _Generated:
        """The whole book before any edit. It is kept, since an editor asks for it at every turn."""
        key = self.holder, self.of, self._heroes.name
        with _lock:
            kept = _generated.setdefault(self.archive, LRUCache(_BOOKS_KEPT))
            found = kept.get(key)
        if not found or found.of is not self.subject:
            book = compose(self.archive, self.subject, self.character, Telling())
            found = _Generated(self.subject, book, list(lines_of(book)), self._new_record(), {})
            with _lock:
                kept[key] = found
        return found

    def applied_to(self, book: Book) -> Book:
        """Any telling of this subject, such as some of its scenes, with its edits made."""
        if not self.revisions:
            return book
        record = self._new_record()
        edited = Edited(list(lines_of(book)), self.edits, record, self.stream.id)
        stories = stories_of(edited.lines)
        # A session whose every passage was cut leaves no bare heading.
        pairs = zip(stories, book.stories, strict=True)
        kept = [now for now, was in pairs if any(now.sections()) or not any(was.sections())]
        stories = kept or stories
        matter = {k: text for k, text in self.edits.matter.items() if not record.gives_away(text)}
        cover = matter.pop("cover", None)
        if [each.title for each in book.stories] == [book.title]:
            stories[0].title = matter["title"] = matter.get("title", stories[0].title)
        return replace(book, stories=stories, cover=cover and (self.stream.id, cover), **matter)

    def change(
        self, changes: Sequence[Change], *, author: str = "owner", key: str | None = None
    ) -> m.Revised | None:
        """Store them as one revision, unless they change nothing. A repeated `key` adds nothing."""
        digests, pictures = with_clean_pictures(changes)

        def decide(stream: ManuscriptStream) -> m.Revised | None:
            now = self._with(stream)
            desk = Desk(now.edited, now.edits, now.record)
            pairs = zip(changes, digests, strict=True)
            edits = tuple(edit for pair in pairs for edit in desk.edits(*pair))
            return self._revised(author, edits=edits) if edits else None

        asked = f"{self._heroes.name} {[replace(each, picture=None) for each in changes]} {digests}"
        return self.archive.revise(self.stream, decide, pictures, key, asked)

    def undo(
        self, revision: int | None = None, *, author: str = "owner", key: str | None = None
    ) -> m.Revised | None:
        """Take back a revision: by default, the last that made edits and still stands."""

        def decide(stream: ManuscriptStream) -> m.Revised:
            now = self._with(stream)
            standing = [n for n in now.revisions if n not in now.edits.undone]
            if revision is not None and revision not in now.revisions:
                raise NotFound(f"This book has no revision {revision}")
            made_edits = [n for n in standing if now.revisions[n].edits]
            if (number := revision or max(made_edits, default=0)) not in standing:
                raise Conflict("That is undone already" if revision else "There is no edit to undo")
            return self._revised(author, undoes=number)

        return self.archive.revise(self.stream, decide, {}, key, f"undo {revision}")

    def _with(self, stream: ManuscriptStream) -> "Manuscript":
        unchanged = stream.revisions is self._all_revisions
        return self if unchanged else Manuscript(self.archive, self.subject, self.character, stream)

    def _revised(
        self, author: str, edits: tuple[m.Edit, ...] = (), undoes: int | None = None
    ) -> m.Revised:
        if not 0 < len(name := clean(author).strip()) <= limits.TITLE_CHARACTERS:
            raise refusal("an edit needs an author, in a few words", None, "INPUT")
        at = datetime.now(UTC).isoformat(timespec="seconds")
        return m.Revised(self._heroes.ours(), name, at, edits, undoes)

    def _new_record(self) -> Record:
        subject = self.subject
        if isinstance(subject, Replay):
            return Record(self.archive, [subject.session], subject.cut)
        cut = {step for each in subject.chronicles if each.replay for step in each.replay.cut}
        return Record(self.archive, subject.titles, cut)

    @cached_property
    def _heroes(self) -> Heroes:
        return Heroes(self.subject, self.character, self._new_record())


def open_manuscript(
    archive: Archive,
    *,
    session: str | None = None,
    campaign: str | None = None,
    character: str | None = None,
) -> Manuscript:
    """Of a session, by its id, or of a campaign, as the record stands now."""
    if session:
        stored = archive.session(session)
        stored.require_open()
        return Manuscript(archive, stored.replay(None, SPECTATOR), character)
    return Manuscript(archive, open_campaign(archive, campaign or "", viewer=SPECTATOR), character)


def steps_cut(archive: Archive, replay: Replay) -> frozenset[str]:
    """The ids of its steps whose passages are cut from any book of the session or its campaign."""
    streams = [archive.manuscripts.of("session", replay.session)]
    if replay.header.campaign:
        streams.append(archive.manuscripts.of("campaign", replay.header.campaign))
    steps, cut = {step.id: step for step in replay.steps}, set()
    for key in (key for stream in streams for key in _keys_cut(stream)):
        step_id, _, role = key.partition(".")
        if step := steps.get(step_id):
            # A heading is a scene's title, or else only borrows the key of the message under it.
            has_title = role == "chapter" and step.line and not replay.game.kind_of(step)
            if has_title or "chapter" not in role:
                cut.add(step_id)
    return frozenset(cut)


def _keys_cut(stream: ManuscriptStream) -> Iterator[str]:
    books: dict[str | None, dict[int, m.Revised]] = defaultdict(dict)
    for number, revision in enumerate(stream.revisions, 1):
        hero = revision.hero
        books[(hero.step or hero.name) if hero else None][number] = revision
    for revisions in books.values():
        for cut in Edits(revisions).cut.values():
            yield from cut.at.keys


def manuscript_of(archive: Archive, subject: Subject, character: str | None) -> Manuscript | None:
    """Several replays go by their campaign's manuscript."""
    if isinstance(subject, Replay | Campaign):
        return Manuscript(archive, subject, character)
    name = subject[0].header.campaign
    if not name or not archive.manuscripts.of("campaign", name).revisions:
        return None
    return open_manuscript(archive, campaign=name, character=character)
