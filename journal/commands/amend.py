"""Correcting a session. Nothing is rewritten: an amendment appends the steps that it changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from journal import limits
from journal.commands.amend_steps import Proposal
from journal.commands.conditions import Conditions
from journal.engine.decider import Event
from journal.engine.step import Step
from journal.engine.table.events import BreachFlagged
from journal.engine.table.state import Table
from journal.errors import Problem, refusal
from journal.logfile.cleaning import clean
from journal.logfile.entries import check_length
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.referee import Referee
from journal.session.replay import Replay
from journal.session.repository import Sessions
from journal.session.step_order import digest_of, extend_digest, facts_of
from journal.store.codec import Fact
from journal.store.database import Fingerprint


@dataclass(frozen=True)
class Signature:
    author: str
    reason: str

    def event(self, events: int) -> j.AmendmentMade:
        author, reason = clean(self.author).strip(), clean(self.reason).strip()
        if not (author and reason) or max(len(author), len(reason)) > limits.MOVE_CHARACTERS:
            raise refusal("an amendment needs an author and a reason, in a few words", None)
        return j.AmendmentMade(author, reason, events)


@dataclass(frozen=True)
class Amended:
    """`stored` is false for a dry run, and when there was nothing to change."""

    before: Replay
    after: Replay
    stored: bool
    warnings: list[Problem] = field(default_factory=list)
    kept: int = 0  # at least so many first steps are the same in both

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
    """`asked` is the request in any form, by which an idempotency key knows it again."""

    def attempt(session: Session) -> Amended:
        with session.lock:
            if done := conditions.answered(session, f"amend {asked}"):
                before, after = session.replay(done.revision - 1), session.replay(done.revision)
                return Amended(before, after.at(done.last_step), stored=True)
            version, before, proposal = session.version, session.latest, propose(session)
            kept = proposal.kept
            digest = session.digest_at(kept) if kept else digest_of(proposal.header, ())
        check_length(kept + len(proposal.steps))
        base = (
            before
            if proposal.header == before.header
            else Replay.empty(session.id, proposal.header)
        )
        referee = _decide_again(before, base.tables[kept], proposal)
        # A preview is there to show the new breaches, so they do not stop it.
        referee.verdict(as_played=as_played or proposal.as_played or dry_run)
        after = base.revised(before.revision + 1, kept, referee.steps)
        facts = list(_differences(before, after, proposal))
        opening = signature.event(len(facts))
        if dry_run or not facts:
            return Amended(before, after, stored=False, warnings=referee.warnings, kept=kept)
        fingerprint = Fingerprint(session.id, after.revision, extend_digest(digest, referee.steps))
        request = conditions.request(f"amend {asked}", after.revision, 0, after.step)
        sessions.append(session, version, [(None, opening), *facts], fingerprint, request, after)
        return Amended(before, after, stored=True, warnings=referee.warnings, kept=kept)

    return sessions.write(session, attempt)


def _decide_again(before: Replay, table: Table, proposal: Proposal) -> Referee:
    """A step keeps its stored outcome unless its text, or the table before it, has changed."""
    referee = Referee(before.game, table, after=proposal.kept)
    referee.errors += proposal.errors
    referee.warnings += proposal.warnings
    for entry, origin, _ in proposal.steps:
        if origin is None:
            referee.take(entry)
            continue
        old, same_table = before.steps[origin], referee.table == before.tables[origin]
        if same_table and entry.text == old.text:
            referee.keep(old, before.tables[origin + 1])
            continue
        count, breaches, warnings = len(referee.steps), len(referee.breaches), len(referee.warnings)
        referee.take(entry, old.id)
        if len(referee.steps) == count:
            continue
        referee.steps[-1] = replace(referee.steps[-1], recorder=old.recorder)
        flagged = {flag.rule for flag in old.flags}
        referee.breaches[breaches:] = [
            b for b in referee.breaches[breaches:] if b.rule not in flagged
        ]
        if referee.steps[-1].text == old.text:
            del referee.warnings[warnings:]
            if same_table:
                del referee.steps[-1], referee.tables[-1], referee.breaches[breaches:]
                referee.keep(old, before.tables[origin + 1])
            elif _outcome(referee.steps[-1]) == _outcome(old):
                referee.steps[-1] = old
    # Whoever sent edits has no lines to look at.
    numbers = {
        each.entry.line: number for number, each in enumerate(proposal.steps, proposal.kept + 1)
    }
    referee.errors = [replace(each, step=numbers.get(each.line or 0)) for each in referee.errors]
    return referee


def _outcome(step: Step) -> list[Event]:
    """A flag is the same flag on another line."""
    return [
        replace(each, line=0) if isinstance(each, BreachFlagged) else each for each in step.events
    ]


def _differences(before: Replay, after: Replay, proposal: Proposal) -> Iterator[Fact]:
    if after.header != before.header:
        yield None, j.HeaderChanged(after.header)
    kept = proposal.kept
    staying = {step.id for step in after.steps[kept:]}
    yield from (
        (step.id, j.StepRemoved()) for step in before.steps[kept:] if step.id not in staying
    )
    previous = after.steps[kept - 1].id if kept else None
    for step, (_, origin, moved) in zip(after.steps[kept:], proposal.steps, strict=True):
        if origin is None or moved:
            yield step.id, j.StepPlaced(previous)
        if origin is None or step is not before.steps[origin]:
            yield from facts_of([step])
        previous = step.id
