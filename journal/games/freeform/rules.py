"""Freeform's table, and the facts that each move adds to it. There are no rules to break."""

import re

from msgspec.structs import replace

from journal import limits
from journal.engine.decider import Chance, Event, Move, Outcomes, ParseError, Reminder, Rulebook
from journal.engine.names import GM, TABLE, check_room, closest, fold_thing
from journal.engine.table.events import AccountGiven, CharacterNamed, PlayerArrived, SceneEnded
from journal.engine.table.moves import TableMove, Tell
from journal.engine.table.rules import claim_name, swallowed_move
from journal.engine.table.state import Table, evolve_table
from journal.games.freeform import events as e
from journal.games.freeform import moves as m
from journal.games.freeform.moves import Roll

# What is on the table, and how each event changes it.


class FreeformTable(Table, frozen=True):
    scene: str | None = None
    holders: dict[str, str | None] = {}  # by item
    names: dict[str, str] = {}  # of items and counters, by `fold_thing`
    counters: dict[str, dict[str, int]] = {}  # by seat
    dead: frozenset[str] = frozenset()

    def has_name(self, name: str) -> bool:
        return fold_thing(name) in self.names or super().has_name(name)


def evolve(table: FreeformTable, event: Event) -> FreeformTable:
    match event:
        case e.Done(seat) | AccountGiven(seat):
            return _seating(table, seat)
        case e.SceneFramed(text=title):
            return replace(table, scene=title)
        case SceneEnded():
            return replace(table, scene=None)
        case e.ItemTransferred(item, giver, holder):
            table = _naming(_seating(_seating(table, giver), holder), item)
            return replace(table, holders={**table.holders, item: holder})
        case e.CounterChanged(seat, counter, amount):
            own = table.counters.get(seat, {})
            counters = {**table.counters, seat: {**own, counter: own.get(counter, 0) + amount}}
            return replace(_naming(_seating(table, seat), counter), counters=counters)
        case e.CharacterDied(seat):
            return replace(_seating(table, seat), dead=table.dead | {seat})
    return table


def _seating(table: FreeformTable, seat: str | None) -> FreeformTable:
    """Seat a newcomer. No event does, so someone who has only whispered stays hidden."""
    if seat is None or seat in table.roster.seats:
        return table
    return evolve_table(table, PlayerArrived(seat))


def _naming(table: FreeformTable, name: str) -> FreeformTable:
    key = fold_thing(name)
    return table if key in table.names else replace(table, names={**table.names, key: name})


# Rolling formulas that are sums of dice and numbers.

_DICE = re.compile(r"(\d{0,3})d(\d{1,4})(?!\d)", re.IGNORECASE)
_TERM = re.compile(r"([+-]?)(?:(\d{0,3})d([1-9]\d{0,3})|(\d{1,4}))", re.IGNORECASE)
_SUM = re.compile(rf"{_TERM.pattern}(?:(?=[+-]){_TERM.pattern})*", re.IGNORECASE)


def sides_of(formula: str, faces: int) -> list[int]:
    """List the size of each die that fell, or nothing if the formula does not account for all."""
    sides = [int(size) for count, size in _DICE.findall(formula) for _ in range(int(count or 1))]
    return sides if len(sides) == faces else []


def rolled(move: Roll, chance: Chance) -> Roll:
    formula = move.formula.replace(" ", "")
    if not _SUM.fullmatch(formula):
        raise ParseError("give the total, or “total ?”; the server rolls only sums like 2d6+1")
    faces: list[int] = []
    total = 0
    for sign, count, size, number in _TERM.findall(formula):
        thrown = [chance.randint(1, int(size)) for _ in range(int(count or 1) if size else 0)]
        faces += thrown
        check_room(len(faces), "dice in a move", limits.DICE)
        total += (sum(thrown) + int(number or 0)) * (-1 if sign == "-" else 1)
    return replace(move, faces=tuple(faces), total=total)


# There are no rules to break: each move simply becomes its fact.

rulebook = Rulebook[FreeformTable]()

_THOUSANDS = re.compile(r"\d{3}\b")


def _seat(table: FreeformTable, name: str) -> str:
    if seat := table.roster.find(name):
        return seat.id
    claim_name(table, name, None)
    return name


def misspelt_names(table: FreeformTable, move: Move) -> Outcomes:
    """Warn of a new name that is like a known one, since a typo would make a new character."""
    if isinstance(move, m.Voice | TableMove) and not isinstance(move, Tell):
        return
    if not table.roster.find(move.by):
        yield from swallowed_move(move.by)
    if isinstance(move, m.Create):
        return
    for name in (move.by, move.to if isinstance(move, m.Give) else None):
        if name and name not in (TABLE, GM) and not table.roster.find(name):
            known = table.roster.find(name.rpartition(" ")[0])
            people = table.roster.people.values()
            if guess := known.name if known else closest(name, people, least=0.75):
                yield Reminder("LOG", f"{name} takes a new seat; did you mean “{guess}”?")


def _doer(table: FreeformTable, move: m.Hideable) -> tuple[str | None, bool]:
    return None if move.by in (TABLE, GM) else _seat(table, move.by), move.private


def _thing(table: FreeformTable, name: str) -> str:
    if fold_thing(name) not in table.names:
        check_room(len(table.names) + 1, "items and counters")
    return table.names.get(fold_thing(name), name)


@rulebook
def speak(table: FreeformTable, move: m.Speak) -> Outcomes:
    yield e.Spoken(*_doer(table, move), move.manner)


@rulebook
def roll(table: FreeformTable, move: m.Roll) -> Outcomes:
    total = move.total if isinstance(move.total, int) else None
    yield e.DiceRolled(*_doer(table, move), move.formula, move.faces, move.dropped, total)


@rulebook
def play(table: FreeformTable, move: m.Play) -> Outcomes:
    yield e.CardPlayed(*_doer(table, move), move.card)


@rulebook
def show(table: FreeformTable, move: m.Show) -> Outcomes:
    yield e.CardShown(*_doer(table, move), move.card)


@rulebook
def create(table: FreeformTable, move: m.Create) -> Outcomes:
    seat = table.roster.find(move.by)
    if seat and seat.character:
        raise ParseError(f"{seat.player} plays {seat.character}; let {move.name} simply speak")
    claim_name(table, move.name, seat)
    yield CharacterNamed(
        _seat(table, move.by), seat.player if seat else move.by, move.name, move.pronoun
    )


@rulebook
def frame(table: FreeformTable, move: m.Frame) -> Outcomes:
    yield e.SceneFramed(text=move.words)
    if move.past or move.when:
        yield e.SceneDated(move.past, move.when)


@rulebook
def voice(table: FreeformTable, move: m.Voice) -> Outcomes:
    seat = table.roster.find(move.by)
    yield e.PartVoiced(seat.player if seat else move.by, move.part)


@rulebook
def take(table: FreeformTable, move: m.Take) -> Outcomes:
    item = _thing(table, move.item)
    yield e.ItemTransferred(item, table.holders.get(item), _seat(table, move.by))


@rulebook
def give(table: FreeformTable, move: m.Give) -> Outcomes:
    holder = _seat(table, move.to) if move.to else None
    yield e.ItemTransferred(_thing(table, move.item), _seat(table, move.by), holder)


@rulebook
def count(table: FreeformTable, move: m.Count) -> Outcomes:
    seat, counter = _seat(table, move.by), _thing(table, move.counter)
    if move.how != "sets" and (group := _THOUSANDS.match(move.counter)):
        advice = f"if you mean {move.amount}{group[0]}, write it so"
        yield Reminder("LOG", f"this is {move.amount} of “{move.counter}”; {advice}")
    now = table.counters.get(seat, {}).get(counter, 0)
    amounts = {"gains": move.amount, "spends": -move.amount, "sets": move.amount - now}
    yield e.CounterChanged(seat, counter, amounts[move.how])


@rulebook
def die(table: FreeformTable, move: m.Death) -> Outcomes:
    yield e.CharacterDied(_seat(table, move.by))
