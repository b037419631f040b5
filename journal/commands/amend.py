"""Correcting a session. Nothing stored is rewritten: an amendment appends what it changed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce

from msgspec.structs import replace

from journal import limits
from journal.advice import advise
from journal.commands.conditions import Conditions
from journal.commands.mark import Marking, marked
from journal.commands.proposals import Proposal, ProposedStep, entry_of
from journal.commands.suggested_moves import unfounded
from journal.commands.thread_names import hide_names_of_threads
from journal.engine.decider import ParseError
from journal.engine.names import fold
from journal.engine.step import Step, split_source
from journal.engine.table.events import BreachFlagged
from journal.errors import Problem, refusal
from journal.logfile.asides import without_comments
from journal.logfile.log import Entry, check_length
from journal.logfile.text import clean
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.annotations import Layers, is_hidden, new_speaker, speaker_of
from journal.session.referee import Referee
from journal.session.renamings import renaming_between, renaming_to
from journal.session.replay import Replay
from journal.session.repository import Sessions
from journal.session.soundtrack import silenced_by_new_words
from journal.session.step_order import decision_of, facts_of
from journal.store.codec import NewEvent
from journal.store.database import Fingerprint

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Signature:
    author: str
    reason: str
    origin: j.Origin = "archivist"

    def event(self, events: int, renamed: j.Renaming | None = None) -> j.AmendmentMade:
        author, reason = clean(self.author).strip(), clean(self.reason).strip()
        if not (author and reason) or max(len(author), len(reason)) > limits.MOVE_CHARACTERS:
            raise refusal("an amendment needs an author and a reason, in a few words", None)
        return j.AmendmentMade(author, reason, events, self.origin, renamed or j.Renaming())


@dataclass(frozen=True)
class Amended:
    """The result of an amendment. `stored` is false for a dry run, or if nothing changed."""

    before: Replay
    after: Replay
    stored: bool
    warnings: list[Problem] = field(default_factory=list)
    kept: int = 0  # at least this many leading steps are the same in both
    tail: int = 0  # the same for trailing steps

    @property
    def revision(self) -> int:
        return (self.after if self.stored else self.before).revision


def amend(
    sessions: Sessions,
    session: Session,
    propose: Callable[[Session], Proposal],
    signature: Signature,
    conditions: Conditions,
    *,
    asked: str = "",
    as_played: bool = False,
    dry_run: bool = False,
) -> Amended:
    """Play a proposal, and store it as the session's next revision.

    `asked` is the request in any form. A repeated idempotency key must come with the same.
    """

    def attempt(session: Session) -> Amended:
        with session.lock:
            if done := conditions.answered(session, f"amend {asked}"):
                before, after = session.replay(done.revision - 1), session.replay(done.revision)
                return Amended(before, after.at(done.last_step), stored=True)
            version, before, proposal = session.version, session.latest, propose(session)
            check_length(proposal.kept + len(proposal.steps) + proposal.tail)
            plan = _Plan(session, proposal, signature.origin)
            if going := plan.left_without_words(session):
                proposal = proposal.without(before, going.keys())
                proposal.warnings.extend(going.values())
                plan = _Plan(session, proposal, signature.origin)
            if plan.needs_line_numbers:
                plan = _Plan(session, proposal.in_full(before), signature.origin)
            # A preview is there to show the new breaches, so they do not stop it.
            plan.referee.verdict(as_played=as_played or proposal.as_played or dry_run)
            after, facts = plan.replay(), list(plan.facts())
            stores = bool(facts) and not dry_run
            opening = signature.event(len(facts), plan.renaming(after) if stores else None)
            warnings = [*plan.referee.warnings, *plan.silences(session)]
            amended = Amended(before, after, stores, warnings, plan.start, plan.tail)
            if not stores:
                return amended
            digest = session.amended_fingerprint(after.header, *plan.replaced())
        # This comes first, so that a crash between the two writes shows nothing that was hidden.
        if not session.opened.parent:
            stop = len(after.steps) - plan.tail
            hide_names_of_threads(sessions, plan.replaced()[0], after, plan.start, stop)
        fingerprint = Fingerprint(session.id, after.revision, digest)
        request = conditions.request(f"amend {asked}", after.revision, 0, after.step)
        sessions.append(session, version, [(None, opening), *facts], fingerprint, request, after)
        return amended

    return sessions.write(session, attempt)


class _Plan:
    """A proposal, played through: the steps that it makes, and the events that say so.

    A step keeps its stored outcome unless its text, its annotations or the table before it have
    changed. So the steps after the proposed ones are played only until the table is as it was.
    """

    def __init__(self, session: Session, proposal: Proposal, origin: j.Origin) -> None:
        before = self._before = session.latest
        self._proposal, self._origin = proposal, origin
        self.start, self.tail = proposal.kept, proposal.tail
        self._base = before
        if proposal.header != before.header:
            self._base = Replay.empty(session.id, proposal.header)
        self._marking = Marking(before, session.layers, origin)
        if proposal.withdrawn is not None:
            self._marking.withdraw(proposal.withdrawn, session.annotated_in(proposal.withdrawn))
        for mark, step_ids in proposal.marks:
            indexes = (session.index_of(step_id) for step_id in step_ids)
            self._marking.add(mark, (index + 1 for index in indexes if index is not None))
        self._speakers: dict[tuple[str, str], list[str]] = defaultdict(list)  # by old and new name
        self._hidden_again: list[str] = []
        self._with_new_words: dict[int, Layers] = {}  # by each step's new number
        self._facts: list[NewEvent] = []

        referee = self.referee = Referee(
            before.game, self._base.tables[self.start], after=self.start
        )
        referee.errors += proposal.errors
        referee.warnings += proposal.warnings
        for step in proposal.steps:
            self._play(step)
        while self.tail and referee.table != before.tables[-1 - self.tail]:
            index = len(before.steps) - self.tail
            self._play(ProposedStep(entry_of(before.steps[index], 0), index))
            self.tail -= 1
        # Someone who sent edits has no log to look at, so errors also name their step.
        numbers = {step.entry.line: n for n, step in enumerate(proposal.steps, self.start + 1)}
        referee.errors = [replace(e, step=numbers.get(e.line or 0)) for e in referee.errors]

    @property
    def needs_line_numbers(self) -> bool:
        """Whether there are problems to report, but no line numbers to report them at.

        Numbering lines takes the whole session, so edits go without unless there is a problem.
        """
        referee = self.referee
        problems = [*referee.errors, *referee.breaches, *referee.warnings]
        flags = (event for _, event in self._facts if isinstance(event, BreachFlagged))
        return not self._proposal.is_numbered and bool(problems or any(flags))

    def replaced(self) -> tuple[tuple[Step, ...], list[Step]]:
        """The old steps that were played through, and the steps that take their place."""
        steps = self._before.steps
        return steps[self.start : len(steps) - self.tail], self.referee.steps

    def replay(self) -> Replay:
        revision, stop = self._before.revision + 1, len(self._base.steps) - self.tail
        return self._base.revised(revision, self.start, self.referee.steps, stop)

    def left_without_words(self, session: Session) -> dict[int, Problem]:
        """Find the suggested moves that must go too, by their indexes, each with a warning."""
        # A model hides and rewrites nothing.
        if self._origin == "model" or self.referee.errors:
            return {}
        if not session.is_any_cited(self.replaced()[0]):
            return {}
        return unfounded(self._before, self.replay(), self.start, self.tail)

    def silences(self, session: Session) -> Iterator[Problem]:
        """Warn of each step that loses its sound, because its new words are unlike the old."""
        for number in silenced_by_new_words(session, self._with_new_words):
            cause = (
                f"the new words leave step {number} silent for all but archivists, since its sound "
                "has the old ones. If those may be heard:"
            )
            step_id = self._with_new_words[number].shown.id
            advice = advise("hear_step", session=session.id, step=str(number), id=step_id)
            yield replace(Problem.advising(None, "SOUND", cause, advice), step=number)

    def renaming(self, after: Replay) -> j.Renaming:
        if name := self._proposal.new_name:
            return renaming_to(name, self._before.table.roster, after.table.roster)
        return renaming_between(self._before, after, self.start, self.tail)

    def facts(self) -> Iterator[NewEvent]:
        if self._proposal.answer:
            yield None, self._proposal.answer
        if self._proposal.exchanged_with:
            yield None, j.MessagesMoved(tuple(self._proposal.exchanged_with))
        if self._proposal.header != self._before.header:
            yield None, j.HeaderChanged(self._proposal.header)
        yield from ((None, event) for event in self._marking.events)
        roster = (self._before.table if self.tail else self.referee.table).roster
        for (was, now), step_ids in self._speakers.items():
            renames = fold(was) == fold(now) or not roster.find(was)
            yield None, j.Annotated(tuple(step_ids), self._origin, speaker=now, renames=renames)
        if self._hidden_again:
            yield None, j.Annotated(tuple(self._hidden_again), self._origin, private=True)
        old, new = self.replaced()
        staying = {step.id for step in new}
        for step in old:
            if step.id not in staying:
                self._check_may_rewrite()
                yield step.id, j.StepRemoved()
        yield from self._facts

    def _play(self, proposed: ProposedStep) -> None:
        entry, origin, moved, rests_on, step_id = proposed
        referee = self.referee
        earlier = referee.steps or self._before.steps[max(self.start - 1, 0) : self.start]
        placed = j.StepPlaced(earlier[-1].id if earlier else None)
        if origin is None:
            count = len(referee.steps)
            referee.take(entry, step_id)
            referee.steps[count:] = [replace(s, rests_on=rests_on) for s in referee.steps[count:]]
            for step in referee.steps[count:]:
                self._facts += [(step.id, placed), *facts_of([step], referee.game)]
            return
        old = self._before.steps[origin]
        if moved:
            self._facts.append((old.id, placed))
        if self._before.tables[origin].off_record and not referee.table.off_record:
            self._check_may_rewrite()
            if self._origin != "archivist":
                raise refusal("only the archivist can put a step back on the record", None)
        is_same = entry.text == old.text and old.id not in self._marking.changed
        is_same = is_same and old.id not in self._proposal.respellings
        is_same = is_same and not self._may_hide_as_marked(origin)
        if is_same and referee.table == self._before.tables[origin]:
            referee.keep(old, self._before.tables[origin + 1])
            return
        if is_same and self._is_unaffected(origin):
            referee.keep(old, reduce(referee.game.evolve, old.events, referee.table))
            return
        try:
            self._play_again(entry, origin)
        except _Unreadable:
            return
        except ParseError as error:
            referee.errors.append(Problem(entry.line, error.rule, str(error)))

    def _may_hide_as_marked(self, origin: int) -> bool:
        """Whether a file that gives this step as it is shown now hides what only a mark hid.

        That is a new source, which must still hide the words if the mark is taken back.
        """
        if origin not in self._proposal.from_file:
            return False
        layers = self._marking.layers(self._before.steps[origin].id)
        is_marked = any(said.private for said in layers.annotations)
        return is_marked and layers.shown.text != layers.written.text

    def _is_unaffected(self, origin: int) -> bool:
        """In a game with no rules, a message depends only on which seat its speaker has."""
        game, step = self.referee.game, self._before.steps[origin]
        if game.has_seats or not game.kind_of(step):
            return False
        speaker = speaker_of(game, step)
        seat = self.referee.table.roster.find(speaker)
        return seat is not None and seat == self._before.tables[origin].roster.find(speaker)

    def _play_again(self, entry: Entry, origin: int) -> None:
        """Play a step whose text, annotations or table may have changed, and store what did."""
        referee, game, old = self.referee, self._before.game, self._before.steps[origin]
        layers, table = self._marking.layers(old.id), referee.table
        is_marked = old.id in self._marking.changed
        version: Step | None
        if corrected := self._corrected(layers, entry.line):
            layers, version, is_marked = corrected, corrected.written, True
            entry = entry_of(corrected.written, entry.line)
        elif version := self._new_version(entry, layers, origin):
            self._check_may_rewrite()
            layers, is_marked = self._with_version(layers, version, origin), True
        else:
            entry = entry_of(old, entry.line)
        lead = layers.lead
        if is_marked and (layers.annotations or not version):
            shown, lead = marked(game, table, layers)
            entry = shown._replace(line=entry.line)
        if entry.text == old.text and table == self._before.tables[origin]:
            step = old
            referee.keep(old, self._before.tables[origin + 1])
        elif (decided := self._decide(entry, old)) is None:
            return
        else:
            step = decided
        if _outcome(step) != _outcome(layers.shown) or lead != layers.lead:
            self._facts += decision_of(step, lead, game)
        else:
            step = layers.shown
        # This is exactly the step that the session will build from the stored events.
        result = layers.decided(game, replace(step, source=layers.shown.source), lead)
        shown_step = result.shown
        referee.steps[-1] = old if shown_step == old else shown_step
        if version and shown_step.words != old.words and not table.off_record:
            self._with_new_words[self.start + len(referee.steps)] = result
        is_newly_hidden = is_hidden(shown_step) and not is_hidden(old)
        was_shown = any(said.seen for said in layers.annotations)
        if version and is_newly_hidden and (was_shown or not is_hidden(version)):
            self._warn_of_lost_words(self.start + len(referee.steps))

    def _warn_of_lost_words(self, number: int) -> None:
        """Say that a step is now wholly private, since a mark does not fit its new text."""
        cause = (
            f"step {number} has changed since you marked what is private in it, so all of it is "
            "now private. To show it again:"
        )
        advice = advise("show_step", session=self._before.session, step=str(number))
        warning = Problem.advising(None, "SECRET", cause, advice)
        self.referee.warnings.append(replace(warning, step=number))

    def _new_version(self, entry: Entry, layers: Layers, origin: int) -> Step | None:
        """Return the step that an entry writes, or `None` if the session has that text already."""
        old = layers.shown
        known = [] if self._may_hide_as_marked(origin) else [old.text]
        if self._origin == "importer" and layers.source:
            known += [layers.source.text, *([layers.written.text] if layers.corrections else ())]
        if entry.text in known:
            return None
        step = self._tried(entry, old)
        return None if step.text in known else step

    def _corrected(self, layers: Layers, line: int) -> Layers | None:
        """Store the correction of a step's words, if the proposal has one that changes any."""
        written = layers.written
        if not (respelling := self._proposal.respellings.get(written.id)):
            return None
        self._check_may_rewrite()
        words, changes = respelling.made_in(written)
        if not changes:
            return None
        step = self._tried(entry_of(written, line)._replace(words=words), layers.shown)
        self._facts += [(step.id, j.WordsCorrected(changes)), *facts_of([step], self._before.game)]
        return layers.corrected(self._before.game, step, changes)

    def _tried(self, entry: Entry, old: Step) -> Step:
        """Play an entry in place of an old step, on a table of its own."""
        trial = Referee(self._before.game, self.referee.table)
        trial.take(entry, old.id)
        if trial.errors:
            self.referee.take(entry, old.id)  # the real referee must report the errors
            raise _Unreadable
        return replace(trial.steps[0], recorder=old.recorder, rests_on=old.rests_on)

    def _with_version(self, layers: Layers, step: Step, origin: int) -> Layers:
        """Store a step's new text. If only its speaker is new, that is an annotation."""
        revision, game = self._before.revision + 1, self._before.game
        if self._origin == "archivist" and (speaker := new_speaker(game, layers.shown, step)):
            self._speakers[speaker_of(game, layers.shown), speaker].append(step.id)
            return layers.annotated(j.Annotated((), self._origin, speaker=speaker), revision)
        # The import of a file has already compared its words with the stored comments.
        is_unchecked = origin not in self._proposal.from_file
        was_secret = is_hidden(layers.written) or (
            is_unchecked and _opens_a_comment(layers.written, step)
        )
        if self._origin == "importer" and was_secret and not is_hidden(step):
            # Only the archivist can make a secret public.
            self._hidden_again.append(step.id)
            layers = layers.annotated(j.Annotated((), self._origin, private=True), revision)
        self._facts += facts_of([step], game)
        return layers.with_version(game, step, self._origin)

    def _decide(self, entry: Entry, old: Step) -> Step | None:
        """Play an entry in place of an old step, without repeating its flags or warnings."""
        referee = self.referee
        count, breaches, warnings = len(referee.steps), len(referee.breaches), len(referee.warnings)
        referee.take(entry, old.id)
        if len(referee.steps) == count:
            return None
        flagged = {flag.rule for flag in old.flags}
        referee.breaches[breaches:] = [
            breach for breach in referee.breaches[breaches:] if breach.rule not in flagged
        ]
        if referee.steps[-1].text == old.text:
            del referee.warnings[warnings:]
        return replace(referee.steps[-1], recorder=old.recorder, rests_on=old.rests_on)

    def _check_may_rewrite(self) -> None:
        if self._origin == "model":
            raise refusal("a model may mark steps and add moves, but not change the record", None)


class _Unreadable(Exception):
    """The referee could not read an entry, and has noted why."""


def _opens_a_comment(old: Step, new: Step) -> bool:
    """Whether a new version shows a word that the old one had only in a comment."""
    was, now = (split_source(step.words)[0] for step in (old, new))
    secret = set(_WORD.findall(was)) - set(_WORD.findall(without_comments(was)))
    return not secret.isdisjoint(_WORD.findall(without_comments(now)))


def _outcome(step: Step) -> tuple[object, ...]:
    """Return what a step did, ignoring its flags' line numbers."""
    events = [replace(e, line=0) if isinstance(e, BreachFlagged) else e for e in step.events]
    return step.line, events
