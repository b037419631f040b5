"""A session as it would be with marks that are not stored yet."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from msgspec.structs import replace

from journal.commands.amend_steps import Edit, ProposedStep, from_edits
from journal.commands.mark import Marking, marked
from journal.engine.decider import Move
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.errors import Problem
from journal.markup.proposals import Neighbours, Proposed, propose, writer_of
from journal.session.aggregate import Session
from journal.session.annotations import Layers
from journal.session.referee import Referee
from journal.session.replay import Replay

_NEAR = 6  # moves after a paragraph that may have been made from it


@dataclass
class Row:
    """A stored step, with what the marks make of it."""

    number: int
    stored: Step
    marked: Step
    off_record: bool = False
    problems: list[Problem] = field(default_factory=list)
    proposed: Proposed = field(default_factory=Proposed)


class Draft:
    """A mark that the rules refuse is a problem of its row, so that it can be seen and mended."""

    def __init__(
        self, session: Session | Replay, marks: Sequence[Edit] = (), cast: Collection[str] = ()
    ) -> None:
        latest = self._latest = session.latest if isinstance(session, Session) else session
        proposal = from_edits(latest, marks, cast)
        self._wanted = list(zip(proposal.steps, proposal.beside, strict=True))
        numbers = {step.id: number for number, step in enumerate(latest.steps, 1)}

        def layers_of(step_id: str) -> Layers:
            if isinstance(session, Session):
                return session.layers(step_id)
            return Layers.of(latest.steps[numbers[step_id] - 1])

        marking = Marking(latest, layers_of)
        for mark, step_ids in proposal.marks:
            marking.add(mark, map(numbers.__getitem__, step_ids))
        self._marked = marking.changed

    def rows(self, first: int, last: int, declined: Collection[str] = ()) -> list[Row]:
        """Each row's proposal supposes that those above it are accepted, but for the `declined`."""
        latest = self._latest
        rows = {n: Row(n, s, s) for n, s in enumerate(latest.steps[first - 1 : last], first)}
        table = self.replay(first - 1).table
        referee = Referee(latest.game, table)
        for wanted, number, problems in self._play(referee, first, last):
            row = rows[number]
            row.problems += problems
            if (
                wanted.origin is not None
                and referee.steps
                and referee.steps[-1].id == row.stored.id
            ):
                row.marked, row.off_record = referee.steps[-1], referee.table.off_record
        touched = {number for wanted, number in self._wanted if wanted.origin is None}
        writer = writer_of(latest.steps, latest.tables[0])
        rests_on_a_guess = False
        referee = Referee(latest.game, table)
        for _, number, _ in self._play(referee, first, last):
            row = rows[number]
            if number not in touched and row.stored.id not in declined:
                near = self._neighbours(number)
                row.proposed, referee.table = propose(
                    latest.game, referee.table, row.marked, writer, near
                )
                if row.proposed.moves and latest.game.has_seats:
                    rests_on_a_guess = rests_on_a_guess or not row.proposed.sure
                    row.proposed = replace(row.proposed, sure=not rests_on_a_guess)
        return list(rows.values())

    def replay(self, number: int) -> Replay:
        """Up to a stored step, and whatever the marks put after it."""
        latest = self._latest
        referee = Referee(latest.game, latest.tables[0])
        for _ in self._play(referee, 0, number):
            pass
        empty = Replay.empty(latest.session, latest.header, latest.revision)
        return empty.extended(referee.steps, referee.tables)

    def _play(
        self, referee: Referee, first: int, last: int
    ) -> Iterator[tuple[ProposedStep, int, list[Problem]]]:
        """Each entry once it is played, with its row's number and what is newly wrong with it."""
        latest = self._latest
        for wanted, number in self._wanted:
            if not first <= number <= last:
                continue
            old = None if wanted.origin is None else latest.steps[wanted.origin]
            if old and (layers := self._marked.get(old.id)):
                entry = marked(latest.game, latest.tables[number - 1], layers).entry
                wanted = wanted._replace(entry=entry._replace(line=wanted.entry.line))
            if old and old.text == wanted.entry.text and self._stands(referee.table, number):
                referee.keep(old, latest.tables[number])
            elif old and old.text == wanted.entry.text and self._is_idle(number):
                referee.keep(old, referee.table)
            else:
                referee.take(wanted.entry, old.id if old else None)
            flagged = {flag.rule for flag in old.flags} if old else set()
            breaches = [each for each in referee.breaches if each.rule not in flagged]
            yield wanted, number, referee.errors + breaches
            referee.errors, referee.breaches = [], []

    def _stands(self, table: Table, number: int) -> bool:
        return table == self._latest.tables[number - 1]

    def _is_idle(self, number: int) -> bool:
        """Most of a chat is messages that change nothing, and need not be decided again."""
        latest = self._latest
        is_message = latest.game.kind_of(latest.steps[number - 1]) is not None
        return is_message and latest.tables[number] is latest.tables[number - 1]

    def _neighbours(self, number: int) -> Neighbours:
        game, steps = self._latest.game, self._latest.steps

        def kinds(near: Sequence[Step]) -> set[type[Move]]:
            run = takewhile(lambda step: step.line and not game.kind_of(step), near)
            return {type(move) for move in map(game.move_of, run) if move}

        return Neighbours(
            kinds(steps[max(number - 2, 0) : number - 1]), kinds(steps[number : number + _NEAR])
        )
