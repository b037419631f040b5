"""Views across sessions."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from api.http import requests, responses
from api.http.context import access
from api.http.replies import page, reply
from projections import campaigns

blueprint = Blueprint("archive", __name__, description="Search and campaigns")


@blueprint.route("/search")
@blueprint.arguments(requests.SearchQuery(), location="query")
@blueprint.response(200, responses.Hit(many=True), headers=responses.LINK)
def search(query: dict[str, Any]) -> Response:
    """Steps that hold every word and quoted phrase"""
    limit = query.pop("limit")
    return page(access().search(**query, limit=limit + 1), limit, "position")


@blueprint.route("/campaigns/<path:campaign>")
@blueprint.response(200, responses.Campaign)
def campaign(campaign: str) -> Response:
    """A campaign's sessions, characters, mementoes and dice"""
    return reply(campaigns.campaign(access().archive, access().campaign(campaign)))
