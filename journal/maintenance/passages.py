"""Purging a passage: some steps lose their words for good, and the rest stays."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from msgspec.structs import replace

from journal.commands.amend import Signature, amend
from journal.commands.conditions import Conditions
from journal.commands.mark import ends_of
from journal.commands.proposals import Edit, Proposal, editing
from journal.commands.thread_names import Post, threads_from
from journal.engine.decider import Event, Worded
from journal.engine.names import fold
from journal.engine.step import ChatThread, Source, split_source, with_source
from journal.errors import Conflict, Damaged, NotFound
from journal.games import require_installed
from journal.importers.chat.message import is_made_up
from journal.logfile.asides import (
    GAP,
    PRIVATE_GAP,
    UNREVIEWED,
    UNTOLD_GAP,
    is_gap,
    without_asides,
    without_comments,
)
from journal.logfile.header import Header
from journal.logfile.text import clean
from journal.maintenance.purge import (
    Book,
    erase_and_scrub,
    erase_projections,
    headers_in,
    headers_of,
    holders_of,
    replace_manuscripts,
)
from journal.maintenance.sound import SoundErasure
from journal.maintenance.verify import resealed, unharmed
from journal.manuscript import events as m
from journal.manuscript.events import ManuscriptOpened, Revised
from journal.manuscript.stream import Manuscripts, ManuscriptStream
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.purged import Wording, outline, wordings
from journal.session.redaction import first_post, is_named_after, name_in_title, name_repeats
from journal.session.repository import Sessions
from journal.session.step_order import StepOrder, digest_of_sum, sum_of
from journal.store.codec import NewEvent, Record, seal, stored_hash
from journal.store.database import AS_IT_CAME, Fingerprint, Sql
from journal.streams.repository import StreamStore

_WORD = re.compile(r"[^\W_]+")
_PHRASE = 5  # words: fewer are shared by chance, unless they are the whole passage
_TELLING = 10  # letters: a shorter passage, such as "I agree", is said by everyone

_Explained = j.AmendmentMade | j.SessionWithdrawn | j.PassagePurged  # the events with a reason
Written = m.Reworded | m.Added | m.MatterSet  # the edits that hold an editor's words


class Quotation:
    """Finds a passage's words in other text, whatever their case, punctuation and emphasis."""

    def __init__(self, passages: Iterable[str]) -> None:
        self._phrases: set[tuple[str, ...]] = set()
        for text in {form for passage in passages for form in (passage, without_comments(passage))}:
            words = [word.casefold() for word in _WORD.findall(text)]
            if sum(map(len, words)) >= _TELLING:
                starts = range(max(len(words) - _PHRASE, 0) + 1)
                self._phrases.update(tuple(words[at : at + _PHRASE]) for at in starts)
        self._openers = {phrase[0] for phrase in self._phrases}

    def is_in(self, text: str) -> bool:
        return any(self._spans(text))

    def blotted(self, text: str) -> str:
        """Replace each run of the passage's words with a gap."""
        kept, done = list[str](), 0
        for start, end in self._spans(text):
            if start >= done:
                kept += text[done:start], GAP
            done = max(done, end)
        return "".join(kept) + text[done:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        found = list(_WORD.finditer(text))
        words = [match[0].casefold() for match in found]
        for at, word in enumerate(words):
            if word in self._openers:
                for end in range(at + 1, min(at + _PHRASE, len(words)) + 1):
                    if tuple(words[at:end]) in self._phrases:
                        yield found[at].start(), found[end - 1].end()


# One session's events, without the words of some of its steps.


def said(words: str) -> str:
    """Get the words that can be erased, leaving out what Tuonela itself wrote."""
    return "" if is_gap(words) or words == UNREVIEWED else split_source(words)[0].strip()


class Erasure:
    def __init__(
        self, session: Session, steps: set[str], quotation: Quotation, began_with: str = ""
    ) -> None:
        """`began_with` is a post that goes from another session, if this thread grew from it."""
        self.session = session
        self.changed: dict[int, Record[Event]] = {}  # by version
        self.steps: dict[str, None] = {}  # the ids of those that lose words, in order
        self.reasons: list[str] = []  # that quoted them
        self._records = list(session.records)
        for index, record in enumerate(self._records):
            if record.step in steps:
                self._erase(index)
        if self.changed or began_with:
            self._erase_annotations()
            self._blot_reasons(quotation)
            self._blot_title(self._blot_threads(quotation, began_with), began_with)
        if self.changed:
            self._forget_requests()

    @property
    def records(self) -> list[Record[Event]]:
        return [self.changed.get(v, record) for v, record in enumerate(self._records, 1)]

    @property
    def headers(self) -> list[Header]:
        return headers_in(self.records)

    def _erase(self, index: int) -> None:
        match written := self._records[index].data:
            case j.MoveMade(words=words) if said(words):
                carriers = dict(self._carriers(index))
                words, source = _gap(words, is_needed=bool(carriers))
                self._put(index, replace(written, words=words, source=source))
                for place, event in carriers.items():
                    self._put(place, replace(event, text=without_asides(words)))
            case j.ProseWritten(text) if said(text):
                text, source = _gap(text, is_needed=False)
                self._put(index, replace(written, text=text, source=source))
            case _:
                return
        self.steps[self._records[index].step or ""] = None

    def _erase_annotations(self) -> None:
        """Blank spans, which tell how long words were, and outcomes, which may repeat them."""
        for index, record in enumerate(self._records):
            match event := record.data:
                case j.Annotated(steps, span=(_, _)) if steps[0] in self.steps:
                    self._put(index, replace(event, span=(0, 0)))
                case j.WordsCorrected() if record.step in self.steps:
                    self._put(index, replace(event, changes=()))
                case j.StepDecided() if record.step in self.steps:
                    self._put(index, replace(event, lead=""))
                    for place, carrier in self._carriers(index):
                        self._put(place, replace(carrier, text=GAP))

    def _carriers(self, index: int) -> Iterator[tuple[int, Worded]]:
        """Yield the events of a move that repeat its words, with their indexes."""
        for place in range(index + 1, len(self._records)):
            if isinstance(event := self._records[place].data, j.JournalEvent):
                return
            if isinstance(event, Worded) and event.text:
                yield place, event

    def _blot_reasons(self, quotation: Quotation) -> None:
        for index, record in enumerate(self._records):
            event = record.data
            if isinstance(event, _Explained) and quotation.is_in(event.reason):
                self._put(index, replace(event, reason=quotation.blotted(event.reason)))
                self.reasons.append(event.reason)

    def _blot_threads(self, quotation: Quotation, began_with: str) -> dict[str, str]:
        """A thread is often named after its first post, and all of its steps hold that name.

        Return what is left of each name that changed.
        """
        firsts: dict[str, str | None] = {}
        names, posts = set[ChatThread](), list[tuple[str, str, bool]]()
        for step_id, _, words in wordings(self.session):
            text, source = split_source(words)
            if source and source.thread:
                if (thread := ChatThread.read(source.thread)) not in names and began_with:
                    posts.append((thread.id, began_with, True))
                names.add(thread)
                is_first = firsts.setdefault(thread.id, step_id) == step_id
                if step_id in self.steps:
                    posts.append((thread.id, text, is_first))
        blotted = {
            thread: GAP
            if any(
                id == thread.id and name_repeats(thread.name, text, is_first=is_first)
                for id, text, is_first in posts
            )
            else quotation.blotted(thread.name)
            for thread in names
        }
        for index, record in enumerate(self._records):
            event = self.changed.get(index + 1, record).data
            if not isinstance(event, j.MoveMade | j.ProseWritten) or not event.source:
                continue
            thread = ChatThread.read(event.source.thread or "")
            if blotted.get(thread, thread.name) != thread.name:
                thread = thread._replace(name=blotted[thread])
                source = replace(event.source, thread=thread.written())
                key = "words" if isinstance(event, j.MoveMade) else "text"
                words = with_source(split_source(getattr(event, key))[0], source)
                self._put(index, replace(event, source=source, **{key: words}))
        return {thread.name: left for thread, left in blotted.items() if left != thread.name}

    def _blot_title(self, names: Mapping[str, str], began_with: str) -> None:
        """Take a thread's name out of the title, which is all that older releases kept of it."""
        opened, posts = self.session.replay(0).steps, [began_with]
        if (first := first_post(opened)) is not None and opened[first].id in self.steps:
            posts.append(said(opened[first].words))
        for index, record in enumerate(self._records):
            if isinstance(event := record.data, j.SessionOpened | j.HeaderChanged):
                title = event.header.title
                for name in filter(None, names):
                    title = title.replace(name, names[name])
                name = name_in_title(title)
                if any(is_named_after(name, post) for post in posts):
                    title = title.replace(name, GAP)
                if title != event.header.title:
                    self._put(index, replace(event, header=replace(event.header, title=title)))

    def _forget_requests(self) -> None:
        """Blank the requests' digests, which could confirm a guess. Their keys stay, for retries.

        Any later amendment's request may have held the whole log.
        """
        times = {record.at for record in self.changed.values()}  # a commit's events share theirs
        first = min(self.changed)
        for version, record in enumerate(self._records, 1):
            is_later = version > first and isinstance(record.data, j.AmendmentMade)
            if record.request and (record.at in times or is_later):
                request = replace(record.request, digest="")
                self.changed[version] = replace(self.changed.get(version, record), request=request)

    def _put(self, index: int, event: Event) -> None:
        self.changed[index + 1] = replace(self._records[index], data=event)


def _gap(words: str, *, is_needed: bool) -> tuple[str, Source | None]:
    """Make a step's gap. It keeps the message's id and time, so that an import leaves it out."""
    gap = GAP if is_needed else UNTOLD_GAP if without_comments(words) else PRIVATE_GAP
    if source := split_source(words)[1]:
        source = replace(source, by=None, to=None)
        return f"{gap} {source.note()}", source
    return gap, None


# The manuscripts that tell of purged steps, without what they kept of them.


def edited_books(
    manuscripts: Manuscripts, holders: Mapping[Session, set[str]], quotation: Quotation
) -> Iterator[Book]:
    """Yield each manuscript that must change, with the revisions that it keeps."""
    steps = {step for held in holders.values() for step in held}
    subjects = {("session", session.id) for session in holders} | {
        ("campaign", fold(header.campaign))
        for session in holders
        for header in headers_of(session)
        if header.campaign
    }
    for stream_id, opened in manuscripts.beginnings(1):
        if isinstance(opened, m.ManuscriptOpened) and (opened.holder, fold(opened.of)) in subjects:
            stream = unharmed(manuscripts, stream_id)
            kept = tuple(
                replace(revised, edits=tuple(_without(revised.edits, steps, quotation)))
                for revised in stream.revisions
            )
            if kept != stream.revisions:
                yield stream, kept


def _without(edits: tuple[m.Edit, ...], steps: set[str], quotation: Quotation) -> Iterator[m.Edit]:
    for edit in edits:
        kept = edit
        if not isinstance(edit, m.Restored | m.MatterSet) and steps.intersection(edit.at.steps):
            if isinstance(edit, m.Reworded | m.Recalled):
                continue
            # A cut may cover other steps too, and what was added beside it is the editor's own.
            kept = replace(edit, at=replace(edit.at, public="", private="", words="", others=()))
        if isinstance(kept, Written) and kept.text:
            kept = replace(kept, text=quotation.blotted(kept.text))
        if isinstance(kept, m.Reworded) and kept.was:
            kept = replace(kept, was=quotation.blotted(kept.was))
        yield kept


class Passage(NamedTuple):
    """Steps by their ids, which no amendment moves while the archivist makes up their mind."""

    session: str
    steps: frozenset[str]


@dataclass(frozen=True)
class Survey:
    """All that must change for a passage to be gone."""

    quotation: Quotation
    erasures: list[Erasure]
    books: list[Book]

    @classmethod
    def of(cls, store: StreamStore, passage: Passage, quotation: Quotation | None = None) -> Self:
        holders = holders_of(Sessions(store, Session), passage.session, set(passage.steps))
        for session in holders:
            require_installed(session.game)  # only it can read its events
        quotation = quotation or Quotation(
            said(wording.words)
            for session in holders
            for wording in wordings(session)
            if wording.step in passage.steps  # a game made from notes has their moves as words too
        )
        every = [Erasure(session, steps, quotation) for session, steps in holders.items()]
        posts = {
            source.message: Post(said(words))
            for session, steps in holders.items()
            for step, _, words in reversed(list(wordings(session)))
            if step in steps and (source := split_source(words)[1]) and said(words)
        }
        every += (
            Erasure(thread, set(), quotation, post.words)
            for thread, post in threads_from(Sessions(store, Session), posts)
            if thread.id not in {session.id for session in holders}
        )
        erasures = [erasure for erasure in every if erasure.changed]
        books = edited_books(Manuscripts(store, ManuscriptStream), holders, quotation)
        return cls(quotation, erasures, list(books) if erasures else [])


# What an archivist is shown before a passage is purged: what goes, and what stays.


class Place(NamedTuple):
    """Words in a session. A removed step has no number, and the header has no id either."""

    session: str
    title: str
    number: int | None
    step: str | None
    text: str


@dataclass
class PurgePlan:
    passage: Passage
    going: list[Place] = field(default_factory=list)  # each wording, in every copy
    edits: dict[ManuscriptOpened, list[str]] = field(default_factory=dict)  # that lose words
    reasons: list[str] = field(default_factory=list)  # given for changes, that quote it
    staying: list[Place] = field(default_factory=list)  # as in a reply that quotes it
    unread: list[str] = field(default_factory=list)  # sessions too damaged to look through
    has_sound: bool = False
    leaves_digest: bool = False  # as the id of a message whose export gave it none


def plan_purge(
    store: StreamStore, session_id: str, steps: int | str, revision: int | None
) -> PurgePlan:
    sessions = Sessions(store, Session)
    plan = PurgePlan(Passage(session_id, _chosen(unharmed(sessions, session_id), steps, revision)))
    survey = Survey.of(store, plan.passage)
    for stream, kept in survey.books:
        if lost := _texts(stream.revisions) - _texts(kept):
            plan.edits[stream.opened] = list(lost)
    for erasure in survey.erasures:
        going = [e for e in wordings(erasure.session) if e.step in erasure.steps and said(e.words)]
        sources = filter(None, (split_source(wording.words)[1] for wording in going))
        plan.going += _places(erasure.session, [e._replace(words=said(e.words)) for e in going])
        plan.reasons += erasure.reasons
        plan.has_sound |= bool(erasure.session.sounds)
        plan.leaves_digest |= any(is_made_up(source.message) for source in sources)
    erased = {erasure.session.id: erasure for erasure in survey.erasures}
    for other_id in sessions.ids() if erased else ():
        try:
            plan.staying += _echoes(sessions.get(other_id), survey.quotation, erased.get(other_id))
        except Damaged:
            plan.unread.append(other_id)
    return plan


def _chosen(session: Session, steps: int | str, revision: int | None) -> frozenset[str]:
    """Find the ids of the steps to purge. A step that was removed can be chosen by its id."""
    first, last = ends_of(steps)
    if last is None and any(record.step == first for record in session.records):
        ids = {first}
    else:
        replay = session.replay(revision)
        start, end = sorted(replay.at(given).step for given in (first, last or first))
        if not start:
            raise NotFound("There is no step 0 to purge: the first is step 1")
        ids = {step.id for step in replay.steps[start - 1 : end]}
    # An accepted account or scene title repeats the words that it was found in.
    moves = ((r.step, r.data) for r in session.records if isinstance(r.data, j.MoveMade))
    ids |= {step for step, move in moves if step and not ids.isdisjoint(move.rests_on)}
    own = (wording for wording in wordings(session) if wording.step in ids)
    if not (worded := frozenset(e.step for e in own if said(e.words) or is_gap(e.words))):
        raise Conflict(f"Step {steps} has no words to erase. A move stays, up to its colon")
    return worded


def _texts(revisions: Iterable[Revised]) -> Counter[str]:
    edits = (edit for revised in revisions for edit in revised.edits)
    return Counter(edit.text for edit in edits if isinstance(edit, Written) and edit.text)


def _echoes(session: Session, quotation: Quotation, erasure: Erasure | None) -> Iterator[Place]:
    headers = erasure.headers if erasure else headers_of(session)
    lines = dict.fromkeys(line for header in headers for line in header.lines())
    for line in filter(quotation.is_in, lines):
        yield Place(session.id, session.latest.header.title, None, None, line)
    quoting = {}
    for step, line, words in wordings(session):
        staying = "" if erasure and step in erasure.steps else said(words)
        if quotation.is_in(staying) or quotation.is_in(line):
            quoting[step] = Wording(step, line, staying)
    yield from _places(session, quoting.values())
    if not erasure:  # otherwise its threads lose the words too
        first_steps = {s.thread.name: s.id for s in reversed(session.latest.steps) if s.thread}
        for name in filter(quotation.is_in, first_steps):
            yield from _places(session, [Wording(first_steps[name], "the thread's name", name)])


def _places(session: Session, found: Iterable[Wording]) -> Iterator[Place]:
    latest = session.latest
    numbers = {step.id: number for number, step in enumerate(latest.steps, 1)}
    for step, line, words in dict.fromkeys(found):
        text = ": ".join(filter(None, (line, words)))
        yield Place(session.id, latest.header.title, numbers.get(step), step, text)


# Carrying a purge out.


def purge_passage(store: StreamStore, passage: Passage, author: str, reason: str) -> None:
    """Erase a passage. One that was purged already is scrubbed again, in case that failed."""
    quotation = None
    _remove_suggested_moves(Sessions(store, Session), passage, author)

    def erase(sql: Sql) -> None:
        nonlocal quotation
        survey = Survey.of(store, passage, quotation)
        quotation = survey.quotation
        _carry_out(store, sql, survey, author, quotation.blotted(clean(reason).strip()))

    erase_and_scrub(
        Sessions(store, Session), erase, lambda: bool(Survey.of(store, passage, quotation).erasures)
    )


def _remove_suggested_moves(sessions: Sessions, passage: Passage, author: str) -> None:
    """A purge leaves a move's line, which here would go on telling what the passage said."""

    def propose(session: Session) -> Proposal:
        steps = (s for s in session.latest.steps if not passage.steps.isdisjoint(s.rests_on))
        return editing([Edit(step=step.id, remove=True) for step in steps], session)

    signature = Signature(author, "Removed what was suggested from a purged passage")
    for session in holders_of(sessions, passage.session, set(passage.steps)):
        # Where there are rules, later moves need these, and so they lose only their words.
        is_free = not (session.withdrawn or session.latest.game.has_seats)
        if is_free and any(step.rests_on for step in session.latest.steps):
            amend(sessions, session, propose, signature, Conditions())


def _carry_out(store: StreamStore, sql: Sql, survey: Survey, author: str, reason: str) -> None:
    database = store.database
    signature = Signature(author, f"Purged: {reason}" if reason else "Purged")
    stored = [database.events(erasure.session.id) for erasure in survey.erasures]
    sounds = [SoundErasure(database, e.session, e.steps) for e in survey.erasures]
    replace_manuscripts(store, sql, survey.books, "It told of a passage that was purged")
    for erasure, sound, before in zip(survey.erasures, sounds, stored, strict=True):
        session, rows = erasure.session, list(resealed(before, erasure.changed | sound.changed))
        sound.carry_out(sql)
        database.rewrite_events(sql, rows)
        tombstones = [(step_id, j.PassagePurged(reason)) for step_id in erasure.steps]
        # A thread that only loses its name has no step to mark, but still needs a new revision.
        facts: Sequence[NewEvent] = tombstones or [(None, j.HeaderChanged(erasure.headers[-1]))]
        new_events = [(None, signature.event(len(facts))), *facts]
        sealed = seal(session.id, len(before), stored_hash(rows[-1]), new_events)
        database.add_events(sql, list(map(store.mapper.to_stored_event, sealed)))
        erase_projections(sql, session.id)
        _fingerprint_again(sql, erasure)


def _fingerprint_again(sql: Sql, erasure: Erasure) -> None:
    """Replace the fingerprints of text that held the words, which could confirm a guess."""
    session = erasure.session
    erased = (v for v, record in erasure.changed.items() if record.step in erasure.steps)
    first = min(erased, default=1) if erasure.headers == headers_of(session) else 1
    revision = sum(amendment.version <= first for amendment in session.amendments)
    sql.run("DELETE FROM fingerprints WHERE session = ? AND revision >= ?", session.id, revision)
    sql.run("UPDATE fingerprints SET checksum = NULL WHERE session = ?", session.id)
    opened = replace(session.opened, header=erasure.headers[0])
    if opened.parent:
        return
    imported = session.replay(0).steps[: opened.steps]
    if opened != session.opened or any(step.id in erasure.steps for step in imported):
        Fingerprint(session.id, AS_IT_CAME, outline(opened.header, opened.steps)).save(sql)
    order = StepOrder(opened.header)
    order.fold(erasure.records)
    digest = digest_of_sum(order.header, sum_of(order))
    Fingerprint(session.id, len(session.amendments) + 1, digest).save(sql)
