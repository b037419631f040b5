"""The search page: its filters, and its hits under their evenings."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import render_template, request

from api.http.context import access, note_damage_among
from api.http.search import SearchQuery, results
from api.web.page_context import query
from journal.engine.names import fold
from projections.model.evenings import day_of
from projections.model.words import words_of
from projections.searching.hits import Hit
from projections.searching.searchable import SearchableText

_PAGE = 60


class Filter(NamedTuple):
    """A list that narrows a search. Its choices come from the catalogue, so they are public."""

    name: str
    choices: dict[str, str]  # each one's label
    chosen: str


def search() -> str:
    asked: dict[str, Any] = query(SearchQuery) | {"limit": _PAGE + 1}
    found = results(**asked)
    everything, searchable = access().searchable(), access().searchable(asked.get("campaign"))
    note_damage_among(
        (entry["title"], entry.get("damage")) for entry in searchable.sessions.values()
    )
    filters = [
        _filter("campaign", everything.campaigns),
        _filter("character", searchable.characters()),
        _filter("game", (entry["game"] for entry in everything.sessions.values())),
        _evening_filter(searchable),
    ]
    hits = found.hits[:_PAGE]
    return render_template(
        "search.html",
        # A list of one would change nothing.
        filters=[own for own in filters if own.chosen or len(own.choices) > 1],
        found=found,
        parts=[(part, _by_evening(own)) for part, own in groupby(hits, _part_of)],
        after=hits[-1].position if len(found.hits) > _PAGE else None,
        has_campaigns=len(searchable.campaigns) > 1,
        changed=_address_with,
    )


def _part_of(hit: Hit) -> str:
    return "note" if hit.note else hit.match


def _by_evening(hits: Iterable[Hit]) -> list[list[Hit]]:
    return [list(own) for _, own in groupby(hits, lambda hit: (hit.session, hit.played))]


def _filter(name: str, names: Iterable[str]) -> Filter:
    """Make a filter. What the address asks for is always a choice, so the list shows the truth."""
    asked = request.args.get(name, "")
    choices = {fold(choice): choice for choice in (asked, *names) if choice}
    labels = {choice: choice for choice in sorted(choices.values(), key=words_of)}
    return Filter(name, labels, choices.get(fold(asked), ""))


def _evening_filter(searchable: SearchableText) -> Filter:
    """An evening is chosen among the counts. This list keeps it for the next search."""
    asked = request.args.get("evening", "")
    label = searchable.sessions[asked]["title"] if asked in searchable.sessions else asked
    with suppress(ValueError):
        label = day_of(asked)
    return Filter("evening", {asked: label} if asked else {}, asked)


def _address_with(**changes: object) -> str:
    wanted = {**request.args.to_dict(), "after": None, **changes}
    return "?" + urlencode({name: value for name, value in wanted.items() if value})
