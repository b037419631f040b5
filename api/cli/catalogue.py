"""The commands that list and search the sessions. They must start quickly, so import little."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, get_args

import click

from api.cli.options import json_option, open_archive
from api.cli.terminal import progress, show, show_json, tell
from journal.games import GAMES
from journal.plurals import plural
from projections.indexes.catalogue import Catalogue, CatalogueEntry, Shelf, with_own_titles
from projections.model.evenings import in_brief

if TYPE_CHECKING:
    from projections.searching.hits import Results


@click.command("list")
@click.option("--campaign", help="Only this campaign.")
@click.option("--game", type=click.Choice(GAMES.names), help="Only this game.")
@click.option(
    "--shelf",
    type=click.Choice(get_args(Shelf)),
    default="real",
    show_default=True,
    help="List the real sessions, the what-ifs or the withdrawn ones.",
)
@click.option("--worlds", is_flag=True, help="The sources of sheets and notes, and no sessions.")
@json_option
def list_(
    campaign: str | None, game: str | None, shelf: Shelf, worlds: bool, as_json: bool
) -> None:
    """The catalogue."""
    if worlds:
        _list_worlds(campaign, as_json=as_json)
        return
    campaigns = [campaign] if campaign else []
    entries = Catalogue(open_archive()).page(shelf=shelf, campaigns=campaigns, game=game)
    entries = with_own_titles(open_archive(), entries)
    if as_json:
        show_json(entries)
        return
    if not entries:
        tell("There are no such sessions. To add one: tuonela import FILE")
    for entry in entries:
        several = entry["evenings"]
        notes = [
            entry["campaign"],
            in_brief([own["played"] for own in several]) if several[1:] else None,
            plural(entry["steps"], "step"),
            "over" if entry["over"] else None,
        ]
        notes.append(
            entry["needs"] and f"needs {entry['needs']}, which {GAMES.why_missing(entry['needs'])}"
        )
        notes.append("damaged" if "damage" in entry else None)
        played, about = entry["played"] or "", ", ".join(filter(None, notes))
        show(f"{entry['id']}  {played:10}  {entry['game']:8}  {entry['title']} ({about})")


def _list_worlds(campaign: str | None, *, as_json: bool) -> None:
    worlds = open_archive().worlds.listed(campaign)
    if as_json:
        show_json(worlds)
        return
    for world in worlds:
        copies = "1 copy" if world.copies == 1 else f"{world.copies:,} copies"
        about = f"{world.campaign}, {copies}{', damaged' if world.damaged else ''}"
        show(f"{world.id}  {world.latest[:10]:10}  {world.program}  {world.title} ({about})")
    if not worlds:
        tell("There are no such worlds. To add one: tuonela import FOLDER")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--campaign", help="Only in this campaign.")
@click.option("--game", type=click.Choice(GAMES.names), help="Only in this game.")
@click.option("--character", help="Only in this character's scenes and moves.")
@click.option("--evening", help="Only on this day or month (2024-03), or in this session.")
@click.option("--public", is_flag=True, help="Leave out private text.")
@click.option("--prepare", is_flag=True, help="First let new evenings be searched by meaning.")
@click.option(
    "--limit",
    type=click.IntRange(1, 100_000),
    default=100,
    show_default=True,
    help="Show at most this many hits.",
)
@json_option
def search(
    words: tuple[str, ...],
    campaign: str | None,
    game: str | None,
    public: bool,
    prepare: bool,
    as_json: bool,
    **narrowed: Any,
) -> None:
    """Search the archive by words, and by meaning. Quote a phrase twice: '"brass key"'."""
    from projections.searching.finding import find
    from projections.searching.searchable import SearchableText

    is_asked = bool(words or narrowed["character"] or narrowed["evening"])
    if not (is_asked or prepare):
        raise click.UsageError("Give some words, --character or --evening.")
    look = partial(SearchableText.of_archive, open_archive(), campaign, game, private=not public)
    if prepare:
        _prepare(list(look().sessions.values()))
    if not is_asked:
        return
    found = find(look, " ".join(words), **narrowed)
    for entry in look().sessions.values():
        if "damage" in entry:
            tell(f"warning: {entry['title']} ({entry['id'][:8]}): {entry['damage']}")
    if as_json:
        show_json(found.hits)
    else:
        _show_hits(found)
    if found.unprepared:
        evenings = plural(found.unprepared, "evening")
        tell(f"{evenings} cannot yet be searched by meaning. To mend that, give --prepare.")


def _prepare(sessions: list[CatalogueEntry]) -> None:
    from projections.searching.preparing import prepare

    with progress("Preparing search by meaning") as advance:
        new = prepare(open_archive(), sessions, advance)
    ready, passages = plural(len(sessions), "session"), plural(new, "new passage")
    tell(f"{ready} can be searched by meaning ({passages}).")


def _show_hits(found: "Results") -> None:
    for match, hits in groupby(found.hits, lambda hit: hit.match):
        if match == "meaning":
            show("Close in meaning:")
        for hit in hits:
            place = f"{hit.session[:8]}  {hit.evening}, step {hit.step}"
            place = f"note      {hit.campaign}" if hit.note else place
            text = hit.text.replace("\n", "\n    ")
            show(f"{place}{' (private)' if hit.private else ''}: {text}")
    if found.found > len(found.hits):
        tell(f"These are {len(found.hits):,} of {found.found:,} hits; raise --limit for more.")
    elif found.found:
        tell(f"{plural(found.found, 'hit')} by words.")
    else:
        tell("Nothing has those very words." if found.hits else "Nothing was found.")
