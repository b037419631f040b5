"""The lists that narrow a search. They come from the catalogue, which is a spectator's view."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from journal.engine.names import fold
from projections.indexes.search import words_of
from projections.lens import Json


class Filter(NamedTuple):
    name: str
    choices: list[str]
    chosen: str


def search_filters(entries: list[Json], asked: Mapping[str, str]) -> list[Filter]:
    campaign = fold(asked.get("campaign", ""))
    within = (each for each in entries if campaign in ("", fold(each["campaign"] or "")))
    names = {
        "campaign": (each["campaign"] for each in entries),
        "character": (who["name"] for each in within for who in each["characters"]),
        "game": (each["game"] for each in entries),
    }
    return [_filter(name, each, asked.get(name, "")) for name, each in names.items()]


def _filter(name: str, names: Iterable[str | None], asked: str) -> Filter:
    """What the address asks for is always a choice, so that the list never says otherwise."""
    choices = {fold(each): each for each in (asked, *names) if each}
    return Filter(name, sorted(choices.values(), key=words_of), choices.get(fold(asked), ""))
