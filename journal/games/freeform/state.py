"""What is on the table, and how each event changes it."""

from msgspec.structs import replace

from journal.engine.decider import Event
from journal.engine.names import fold_thing
from journal.engine.table.events import AccountGiven, PlayerArrived, SceneEnded
from journal.engine.table.state import Table, evolve_table
from journal.games.freeform import events as e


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
    """Arriving is no event, so that someone who has only whispered is not at a viewer's table."""
    if seat is None or seat in table.roster.seats:
        return table
    return evolve_table(table, PlayerArrived(seat))


def _naming(table: FreeformTable, name: str) -> FreeformTable:
    key = fold_thing(name)
    return table if key in table.names else replace(table, names={**table.names, key: name})
