"""The installed games, and a stand-in for one that is not installed."""

from functools import cache
from typing import Any

from journal.engine.decider import Event, Move, Rulebook
from journal.engine.game import Game
from journal.engine.grammar import Grammar
from journal.engine.step import Step
from journal.engine.table.state import Roster, Table
from journal.errors import Conflict
from journal.plugins import Plugins

GAMES = Plugins[Game[Any]]("tuonela.games")


class Absent(Game[Table]):
    """Stands in for a missing game, so that its sessions can be listed, exported and backed up."""

    name = "absent"
    version = 0
    installed = False
    events = ()
    grammar = Grammar[Table]()
    rulebook = Rulebook[Table]()

    def start(self, roster: Roster, house_rules: frozenset[str]) -> Table:
        return Table(roster=roster, house_rules=house_rules)

    def apply(self, table: Table, event: Event) -> Table:
        return table

    def phrase(self, move: Move) -> str:
        return ""

    def redact(self, step: Step, before: Table, seat: str | None) -> Step:
        """Hide everything, since only the missing game could say what is secret."""
        return Step(step.id, "", "", ())


_stand_in = cache(Absent)


def game_called(name: str) -> Game[Any]:
    return GAMES.get(name) or _stand_in()


def require_installed(name: str) -> None:
    if name not in GAMES:
        GAMES.require_loadable(name)
        raise Conflict(f"This session needs the game “{name}”, whose package is not installed")
