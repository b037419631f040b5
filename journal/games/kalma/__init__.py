"""Kalma, a story game by Joe Murphy (2007)."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from journal.engine import format_1
from journal.engine.decider import Breach, Chance, Event, Move, events_in
from journal.engine.game import Game
from journal.engine.step import Step
from journal.engine.table.moves import SayOf, TableMove
from journal.engine.table.state import Roster
from journal.games.kalma import events as kalma_events
from journal.games.kalma import moves, notation, rules
from journal.games.kalma import moves as m
from journal.games.kalma.prompts import candidates, prompts
from journal.games.kalma.rules import near_goals
from journal.games.kalma.state import KalmaTable, Memento, changes
from journal.games.kalma.suggesters import SUGGESTERS


class Kalma(Game[KalmaTable]):
    name = "kalma"
    version = 2
    house_rules = (moves.MANY_CHECKS, moves.CONTESTED_COUNT, moves.SHARED_SACRIFICE)
    events = events_in(vars(kalma_events))
    old_lines = format_1.KALMA
    grammar = notation.grammar
    rulebook = rules.rulebook
    clues = SUGGESTERS
    apply = staticmethod(changes.apply)
    candidates = staticmethod(candidates)
    prompts = staticmethod(prompts)
    resolve_fields = staticmethod(notation.resolve_fields)
    phrase = staticmethod(notation.phrase)
    consequences = staticmethod(near_goals)

    def start(self, roster: Roster, house_rules: frozenset[str]) -> KalmaTable:
        return KalmaTable(roster=roster, house_rules=house_rules)

    def seating_problem(self, players: int, house_rules: frozenset[str]) -> Breach | None:
        return Breach("K1", "Kalma needs two or more players") if players < 2 else None

    def vocabulary(self, table: KalmaTable) -> tuple[object, ...]:
        return table.roster, table.memento_names

    def resolve(self, table: KalmaTable, move: Move) -> Move:
        """In Kalma, the only objects that have accounts are mementoes."""
        if isinstance(move, SayOf):
            move = m.Say(move.subject, by=move.by)
        return super().resolve(table, move)

    def objections(self, table: KalmaTable, move: Move) -> Iterable[Breach]:
        if table.ended and not isinstance(move, TableMove | m.Set | m.Give):
            yield Breach("K16", "the table has ended this game", "end")

    def roll(self, table: KalmaTable, move: Move, chance: Chance) -> Sequence[Move]:
        if isinstance(move, m.Steal) and move.die == "roll":
            move = replace(move, die=chance.randint(1, moves.DIE))
        elif isinstance(move, m.Check) and any(each.dice == "roll" for each in move.attempts):
            own, *against = (_rolled(table, attempt, chance) for attempt in move.attempts)
            move = replace(move, dice=own.dice, against=against[0] if against else None)
        return (move,)

    def says_names(self, event: Event) -> bool:
        """A check or a death passes a memento on without anyone naming it."""
        if isinstance(event, kalma_events.MementoTransferred):
            return event.reason == "ruling"
        if isinstance(event, kalma_events.AccountGiven):
            return bool(event.text)
        return super().says_names(event)

    def redact(self, step: Step, before: KalmaTable, seat: str | None) -> Step:
        """A secret memento comes to a viewer's table when it is first named on the record."""
        if not before.secret_names:
            return step
        revealed = before.secret_names & self.names_said(before, *step.events)
        names = (name for key, name in before.memento_names.items() if key in revealed)
        events = [event for name in names for event in _as_it_stands(before.mementoes[name])]
        return replace(step, events=(*events, *step.events))


def _as_it_stands(memento: Memento) -> Iterator[Event]:
    yield kalma_events.MementoBrought(memento.name, memento.brought_by)
    if memento.status == "bowl":
        yield kalma_events.BowlChosen(memento.name)
    elif memento.status != "unowned":
        yield kalma_events.MementoTransferred(
            memento.name, memento.holders, memento.status, "ruling"
        )


def _rolled(table: KalmaTable, attempt: m.Attempt, chance: Chance) -> m.Attempt:
    if attempt.dice != "roll":
        return attempt
    stances = table.scene.stances_of(table.character(attempt.by).name) if table.scene else []
    count = 2 if attempt.trait and moves.STANCE_FOR[attempt.trait] in stances else 1
    return replace(attempt, dice=tuple(chance.randint(1, moves.DIE) for _ in range(count)))
