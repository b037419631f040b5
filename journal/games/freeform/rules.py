"""There are no rules to break: each move simply becomes its fact."""

import re

from journal.engine.decider import Meaningless, Move, Outcomes, Reminder, Rulebook
from journal.engine.names import GM, TABLE, check_room, closest, fold_thing
from journal.engine.table.events import CharacterNamed
from journal.engine.table.moves import TableMove, Tell
from journal.engine.table.rules import claim_name, swallowed_move
from journal.games.freeform import events as e
from journal.games.freeform import moves as m
from journal.games.freeform.state import FreeformTable

rulebook = Rulebook[FreeformTable]()

_THOUSANDS = re.compile(r"\d{3}\b")


def _seat(table: FreeformTable, name: str) -> str:
    if seat := table.roster.find(name):
        return seat.id
    claim_name(table, name, None)
    return name


def strangers(table: FreeformTable, move: Move) -> Outcomes:
    """Anyone can take a seat, so a slip in a name would quietly make a new character."""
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


def _doer(table: FreeformTable, move: m.Deed) -> tuple[str | None, bool]:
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
        raise Meaningless(f"{seat.player} plays {seat.character}; let {move.name} simply speak")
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
def die(table: FreeformTable, move: m.Die) -> Outcomes:
    yield e.CharacterDied(_seat(table, move.by))
