"""Searching every session."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from api.http import requests
from api.http.context import access, note_damage_among
from api.http.respond import LINK, page, typed
from projections.indexes.search import Hit

blueprint = Blueprint("archive", __name__, description="Search")


@blueprint.route("/search")
@blueprint.arguments(requests.SearchQuery(), location="query")
@blueprint.response(200, typed(list[Hit]), headers=LINK)
def search(query: dict[str, Any]) -> Response:
    """Steps that hold every word and quoted phrase"""
    limit = query.pop("limit")
    hits = access().search(**query, limit=limit + 1)
    note_damage_among((hit.title, hit.damage or None) for hit in hits)
    return page(hits, limit, "position")
