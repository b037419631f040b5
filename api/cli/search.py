"""`search`."""

from typing import Any

import click

import projections
from api.cli.options import json_option, open_archive
from api.cli.terminal import show, show_json, tell
from journal.games import GAMES


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--campaign", help="Only in this campaign.")
@click.option("--game", type=click.Choice(list(GAMES)), help="Only in this game.")
@click.option("--character", help="Only in this character's scenes and moves.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=100, show_default=True)
@json_option
def search(words: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Search the archive. Quote a phrase twice: '"brass key"'."""
    hits = projections.search(open_archive(), " ".join(words), **filters)
    for entry in projections.catalogue(open_archive(), filters["campaign"]):
        if "damage" in entry:
            tell(f"warning: {entry['title']} ({entry['id'][:8]}): {entry['damage']}")
    if as_json:
        show_json(hits)
        return
    for hit in hits:
        show(f"{hit['session'][:8]}  {hit['title']}, step {hit['step']}: {hit['text']}")
    if not hits or len(hits) == filters["limit"]:
        tell("There may be more; raise --limit." if hits else "Nothing was found.")
