"""The options that `import` and `check` share."""

from functools import wraps
from typing import Any

import click

from api.cli.options import (
    Command,
)
from journal.games import GAMES
from journal.importers.chat.options import ChatOptions, renamings


def chat_options(command: Command) -> Command:
    """Adds the options for chat exports, and passes them as one."""

    @click.option("--game", type=click.Choice(list(GAMES)), help="Default: freeform.")
    @click.option("--title", help="A chat's title.")
    @click.option("--campaign", help="A chat's campaign.")
    @click.option("--players", default="", metavar="A,B", help="Default: whoever makes a move.")
    @click.option("--house-rules", default="", metavar="A,B")
    @click.option("--zone", metavar="Europe/Helsinki", help="Where a chat was exported.")
    @click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="The order of a chat's dates.")
    @click.option("--rename", multiple=True, metavar="OLD=NEW", help="Rename or merge a speaker.")
    @click.option("--no-table-talk", is_flag=True, help="Leave out-of-character messages out.")
    @wraps(command)
    def wrapper(
        players: str, house_rules: str, rename: list[str], no_table_talk: bool, **others: Any
    ) -> None:
        chosen = {key: others.pop(key) for key in ("title", "campaign", "zone", "dates")}
        if game := others.pop("game"):
            chosen |= {"game": game, "game_was_chosen": True}
        options = ChatOptions(
            players=[each.strip() for each in players.split(",") if each.strip()],
            house_rules=house_rules.replace(",", " ").split(),
            rename=renamings(rename),
            table_talk=not no_table_talk,
            **chosen,
        )
        command(options=options, **others)

    return wrapper


together_option = click.option(
    "--together", is_flag=True, help="The files are one recording's tracks, one a speaker."
)
