"""Which parts of a session an import wrote, and which are the archivist's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from journal.commands.reread.secrets import is_private
from journal.commands.update_chat import UPDATED
from journal.engine.decider import Event
from journal.engine.names import TABLE, fold
from journal.engine.step import Step
from journal.engine.table.events import EveningBegan
from journal.importers.chat.split_sessions import UNREVIEWED
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.step_order import StepOrder
from journal.store.codec import Record

# Stored amendments are known by these very words, so they can never change.
REREAD = "Read again from its export"


class Authorship:
    """Found by going through the session's amendments. Messages are named by their keys."""

    def __init__(self, session: Session) -> None:
        with session.lock:
            self.latest, records = session.latest, list(session.records)
            amendments = list(session.amendments)
        self.imported: dict[str, Step] = {}  # by id: each message's step as an import left it
        self.evenings: dict[str, str] = {}  # by id: the message that an import's evening opened
        self.moved: set[str] = set()  # the ids of steps that the archivist put elsewhere
        self.revealed: set[str] = set()  # and of those that they made public
        self.renamed: dict[str, str] = {}  # by `fold` of the old name
        self.redated = False
        self.was_held = False  # whether an import held it for review from its first message on
        self._now: dict[str, Step] = {}
        self._edited: set[str] = set()
        self._voices: Counter[str] = Counter()
        self._order = StepOrder(session.opened.header)

        done = 0
        for amendment in amendments:
            start = amendment.version
            self._by_an_import(records[done:start])
            opening = records[start - 1].data
            assert isinstance(opening, j.AmendmentMade)
            done = start + opening.events
            if amendment.reason in (REREAD, UPDATED.reason):
                self._by_an_import(records[start:done], amended=True)
            else:
                self._by_the_archivist(records[start:done])
        self._by_an_import(records[done:])

        self.held: dict[str, list[Step]] = defaultdict(list)  # `imported`, by message
        for step in self.imported.values():
            self.held[self.message_of(step) or ""].append(step)
        changed = (self.imported.get(each) or self._now.get(each) for each in self._edited)
        self.edited = {key for step in changed if step and (key := self.message_of(step))}
        self.evenings_edited = {key for id, key in self.evenings.items() if id in self._edited}

    def message_of(self, step: Step) -> str | None:
        """Even if the archivist has cut away the note of its source."""
        source = self.imported.get(step.id, step).origin
        return source.message if source else None

    def opens_evening(self, step: Step) -> bool:
        """Whether it is the start of an evening just as an import wrote it."""
        return step.id in self.evenings and step.id not in self._edited

    def own_evenings(self) -> set[str]:
        """The dates of those that the archivist began."""
        own = (step for step in self.latest.steps if not self.opens_evening(step))
        return {e.date for step in own for e in step.events if isinstance(e, EveningBegan)}

    def voice(self, step: Step) -> str:
        move = self.latest.game.move_of(step)
        return move.by if move else TABLE

    def voice_now(self, step: Step) -> str | None:
        """Who makes an imported step today, if the archivist has at most renamed them."""
        return None if step.id in self._edited else self.voice(self._now[step.id])

    def _by_an_import(self, records: Sequence[Record[Event]], *, amended: bool = False) -> None:
        """Or recorded live, which gives a step no source."""
        written = self._order.fold(records)
        for step in written:
            self._put(step.id, step)
            if step.origin and step.id not in self._edited:
                self.imported[step.id] = step
        self._note_evenings(records, list(self._order) if amended else written)
        opening = takewhile(lambda step: not step.origin, self._order)
        self.was_held |= any(step.words == UNREVIEWED for step in opening)
        for step_id in _steps_with(j.StepRemoved, records):
            self._put(step_id, None)
            if step_id not in self._edited:
                self.imported.pop(step_id, None)

    def _note_evenings(self, records: Sequence[Record[Event]], steps: Sequence[Step]) -> None:
        """An import's evening has no words, and was stored at once with the step after it."""
        stored_at = {each.step: each.at for each in records}
        begun = set(_steps_with(EveningBegan, records)) - self._edited
        waiting = None
        for step in steps:
            if step.id in begun and not step.words:
                waiting = step.id
            elif waiting and (key := self.message_of(step)):
                if stored_at.get(step.id, stored_at[waiting]) == stored_at[waiting]:
                    self.evenings[waiting] = key
                waiting = None

    def _by_the_archivist(self, records: Sequence[Record[Event]]) -> None:
        played = self._order.header.played
        written = self._order.fold(records)
        self.redated |= self._order.header.played != played
        self._edited.update(_steps_with(j.PassagePurged, records))
        placed = _steps_with(j.StepPlaced, records)
        self.moved.update(each for each in placed if each in self._now)
        self._edited.update(each for each in placed if each in self.evenings)
        for step_id in _steps_with(j.StepRemoved, records):
            self._put(step_id, None)
            self._edited.add(step_id)
        revoiced = []
        for step in written:
            was = self._put(step.id, step)
            if was and is_private(was) and not is_private(step):
                self.revealed.add(step.id)
            if was is None or self._unvoiced(was) != self._unvoiced(step):
                self._edited.add(step.id)
            elif was.line != step.line:
                revoiced.append((step.id, self.voice(was), self.voice(step)))
        renamed = {}
        for step_id, old, new in revoiced:
            # To give some of a speaker's steps to another is no renaming.
            if self._voices[old] or TABLE in (old, new):
                self._edited.add(step_id)
            else:
                renamed[fold(old)] = new
        self.renamed = {k: renamed.get(fold(new), new) for k, new in self.renamed.items()} | renamed

    def _put(self, step_id: str, step: Step | None) -> Step | None:
        """Returns the version that it replaces."""
        if was := self._now.pop(step_id, None):
            self._voices[self.voice(was)] -= 1
        if step:
            self._now[step_id] = step
            self._voices[self.voice(step)] += 1
        return was

    def _unvoiced(self, step: Step) -> tuple[str, str]:
        actor = self.latest.game.grammar.line(self.voice(step), "").rstrip()
        return step.line.removeprefix(actor), step.words


def _steps_with(event: type[Event], records: Sequence[Record[Event]]) -> list[str]:
    return [each.step for each in records if each.step and isinstance(each.data, event)]
