"""Stories, as books in any format."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from flask import Response, request
from flask_smorest import Blueprint

from api.http import requests
from api.http.context import access, open_replay
from api.http.jobs import is_short_session, long_request, respond_by_job
from api.http.respond import FILE_NAME, content, printed
from journal import Replay
from journal.engine.names import SPECTATOR
from journal.progress import Stages
from projections import Campaign
from projections.publishing.build import ZIP, book
from projections.publishing.formats import FORMATS

blueprint = Blueprint("books", __name__, description="Stories, as books in any format")
Query = dict[str, Any]

_BOOK = {
    200: {
        "description": "The book",
        "headers": FILE_NAME,
        **content(*(each.media_type for each in FORMATS.values()), ZIP),
    }
}
_OPTIONS = ("format", "order", "mechanics", "unedited", "scenes", "last", "paper", "print")


def _is_quick(id: str, query: Query) -> bool:
    return is_short_session(id) and query["format"] in ("md", "html")


@blueprint.route("/sessions/<id>/characters/<character>/narrative")
@blueprint.doc(responses=_BOOK)
@blueprint.arguments(requests.NarrativeQuery(), location="query")
@long_request
def narrative(query: Query, id: str, character: str) -> Response:
    """A character's last days"""
    return respond_by_job(_of_session, id, character, query, quick=_is_quick(id, query))


@blueprint.route("/sessions/<id>/book")
@blueprint.doc(responses=_BOOK)
@blueprint.arguments(requests.NarrativeQuery(), location="query")
@long_request
def session_book(query: Query, id: str) -> Response:
    """The whole table's story"""
    return respond_by_job(_of_session, id, None, query, quick=_is_quick(id, query))


@blueprint.route("/campaigns/<path:campaign>/characters/<character>/narrative")
@blueprint.doc(responses=_BOOK)
@blueprint.arguments(requests.CampaignBookQuery(), location="query")
@long_request
def campaign_narrative(query: Query, campaign: str, character: str) -> Response:
    """A character's last days, as one story through a campaign"""
    return respond_by_job(_of_campaign, campaign, character, query)


@blueprint.route("/campaigns/<path:campaign>/book")
@blueprint.doc(responses=_BOOK)
@blueprint.arguments(requests.CampaignBookQuery(), location="query")
@long_request
def campaign_book(query: Query, campaign: str) -> Response:
    """A whole campaign's story"""
    return respond_by_job(_of_campaign, campaign, None, query)


def _of_session(id: str, character: str | None, query: Query, stage: Stages) -> Response:
    return _bound(open_replay(id, query)[1], character, query, stage)


def _of_campaign(name: str, character: str | None, query: Query, stage: Stages) -> Response:
    viewer = query.get("viewer") or SPECTATOR
    campaign = access().campaign(name, viewer, query.get("session"), query.get("step"))
    return _bound(campaign, character, query, stage)


def _bound(
    subject: Replay | Campaign, character: str | None, query: Query, stage: Stages
) -> Response:
    if query.get("unedited"):
        access().require_archivist()
    options = {key: query[key] for key in _OPTIONS if key in query}
    server = query.get("server") or _address_for_others()
    options["progress"] = stage("Making the book")
    options["alone"] = bool(access().grant.session)
    bound = book(access().archive, subject, character, server=server, **options)
    chosen = FORMATS[query["format"]]
    response = printed(bound, save=not chosen.opens_in_browser)
    if chosen.policy:
        response.headers["Content-Security-Policy"] = f"{chosen.policy}; frame-ancestors 'none'"
    return response


def _address_for_others() -> str:
    """A file is handed on, and a loopback address leads nowhere on another's machine."""
    host = (urlsplit(request.root_url).hostname or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        is_local = host.rpartition(".")[2] == "localhost"
    else:
        is_local = address.is_loopback or address.is_unspecified
    return "" if is_local else request.root_url
