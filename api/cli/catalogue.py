"""The command that lists the sessions."""

from typing import get_args

import click

from api.cli.options import json_option, open_archive
from api.cli.terminal import show, show_json, tell
from journal.games import GAMES
from projections.indexes.catalogue import Catalogue, Shelf, with_own_titles
from projections.model.player_text import plural


@click.command("list")
@click.option("--campaign", help="Only this campaign.")
@click.option("--game", type=click.Choice(GAMES.names), help="Only this game.")
@click.option("--shelf", type=click.Choice(get_args(Shelf)), default="real", show_default=True)
@json_option
def list_(campaign: str | None, game: str | None, shelf: Shelf, as_json: bool) -> None:
    """The catalogue."""
    campaigns = [campaign] if campaign else []
    entries = Catalogue(open_archive()).page(shelf=shelf, campaigns=campaigns, game=game)
    entries = with_own_titles(open_archive(), entries)
    if as_json:
        show_json(entries)
        return
    if not entries:
        tell("There are no such sessions. To add one: tuonela import FILE")
    for each in entries:
        notes = [each["campaign"], plural(each["steps"], "step"), "over" if each["over"] else None]
        notes.append(
            each["needs"] and f"needs {each['needs']}, which {GAMES.why_missing(each['needs'])}"
        )
        notes.append("damaged" if "damage" in each else None)
        played, about = each["played"] or "", ", ".join(filter(None, notes))
        show(f"{each['id']}  {played:10}  {each['game']:8}  {each['title']} ({about})")
