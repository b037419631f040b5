"""The games that are installed, and a stand-in for any that is not."""

from functools import cache
from typing import Any

from journal.engine.game import Game
from journal.errors import Conflict
from journal.games.absent import Absent
from journal.plugins import Plugins

GAMES = Plugins[Game[Any]]("tuonela.games")

_stand_in = cache(Absent)


def game_called(name: str) -> Game[Any]:
    return GAMES.get(name) or _stand_in()


def require_installed(name: str) -> None:
    GAMES.require_loadable(name)
    if name not in GAMES:
        raise Conflict(f"This session needs the game “{name}”, whose package is not installed")
