"""Searching all that the caller may see, and preparing it for search by meaning."""

from functools import partial
from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema
from msgspec import Struct

from api.http.context import access, note_damage_among
from api.http.jobs import long_request, respond_by_job
from api.http.requests import Body, Limited, Query, about, count, one_of, short
from api.http.respond import LINK, header, page, reply, typed
from journal.engine.names import SPECTATOR
from journal.games import GAMES
from journal.progress import Stages
from projections.searching import preparing
from projections.searching.finding import find
from projections.searching.hits import Hit, Results

blueprint = Blueprint("search", __name__, description="Finding steps by their words or meaning")

_COUNTS = {
    **header("Tuonela-Found", "How many hits there are by words, on all pages"),
    **header("Tuonela-Unprepared", "How many evenings could not be searched by meaning"),
}


class SearchQuery(Limited):
    q = short(load_default="", metadata=about("Words, and phrases in double quotes"))
    campaign = short()
    game = one_of(*GAMES)
    character = short()
    evening = short(metadata=about("A day or a month, or a session's id or title"))
    viewer = one_of(SPECTATOR, data_key="as", metadata=about("Leave out private text"))
    after = count(load_default=0)


class NewPreparation(Schema):
    campaign = short(metadata=about("Only this campaign"))


class Prepared(Struct):
    """How many sessions can be searched by meaning, and how many of their passages were new."""

    sessions: int
    passages: int


def results(
    campaign: str | None = None, game: str | None = None, viewer: str | None = None, **asked: Any
) -> Results:
    return find(partial(access().searchable, campaign, game, viewer), **asked)


@blueprint.route("/search")
@blueprint.arguments(SearchQuery(), location="query")
@blueprint.response(200, typed(list[Hit]), headers=LINK | _COUNTS)
def search(query: Query) -> Response:
    """Steps that hold every word and quoted phrase, and then passages that mean the same"""
    limit = query.pop("limit")
    found = results(**query, limit=limit + 1)
    note_damage_among((hit.title, hit.damage or None) for hit in found.hits)
    response = page(found.hits, limit, "position")
    response.headers["Tuonela-Found"] = str(found.found)
    response.headers["Tuonela-Unprepared"] = str(found.unprepared)
    return response


@blueprint.route("/search/preparations", methods=["POST"])
@blueprint.arguments(NewPreparation(), required=False)
@blueprint.response(200, typed(Prepared))
@long_request
def prepare(body: Body) -> Response:
    """Let an archivist's sessions be searched by meaning, reading only what is new"""
    access().require_archivist()
    return respond_by_job(_prepare, body.get("campaign"))


def _prepare(campaign: str | None, stage: Stages) -> Response:
    searchable = access().searchable(campaign)
    own = [entry for id, entry in searchable.sessions.items() if id in searchable.keeps]
    return reply(Prepared(len(own), preparing.prepare(searchable.archive, own, stage("Reading"))))
