"""A campaign's views, and saying who is who in it."""

from collections.abc import Callable

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema

import projections
from api.http import requests
from api.http.context import access, open_campaign
from api.http.requests import Body, Query
from api.http.respond import reply, typed
from projections.campaign.scope import Cast, Overview

blueprint = Blueprint("campaigns", __name__, description="What runs through a campaign's sessions")
View = Callable[..., Response]

_CAMPAIGN = "/campaigns/<path:campaign>"
_UNCHANGED = {"schema": typed(Cast), "description": "It was so already", "success": True}
_viewed = blueprint.arguments(requests.CampaignView(), location="query")


@blueprint.route(_CAMPAIGN)
@_viewed
@blueprint.response(200, typed(Overview))
def overview(query: Query, campaign: str) -> Response:
    """A campaign's sessions, characters, mementoes and dice"""
    return reply(open_campaign(campaign, query).at_a_glance)


@blueprint.route(f"{_CAMPAIGN}/cast")
@_viewed
@blueprint.response(200, typed(Cast))
def cast(query: Query, campaign: str) -> Response:
    """Who is who, the links so far, and names that may be one"""
    return reply(open_campaign(campaign, query).everyone)


def _changing(path: str, body: type[Schema]) -> Callable[[View], View]:
    """Make a POST route for one kind of change to the cast. It answers with the new cast."""

    def decorate(view: View) -> View:
        view = blueprint.response(201, typed(Cast))(view)
        view = blueprint.alt_response(200, **_UNCHANGED)(view)
        view = blueprint.arguments(body())(view)
        blueprint.route(f"{_CAMPAIGN}/{path}", methods=["POST"])(view)
        return view

    return decorate


@_changing("links", requests.NewLink)
def link(body: Body, campaign: str) -> Response:
    """`other` is the same character or object as `name`"""
    return _change(projections.link, campaign, body)


@_changing("splits", requests.NewSplit)
def split(body: Body, campaign: str) -> Response:
    """That session's `name` is another one, shown as `new`"""
    return _change(projections.split, campaign, body)


@_changing("unlinks", requests.Unlinking)
def unlink(body: Body, campaign: str) -> Response:
    """Take back a link, a split or a renaming"""
    return _change(projections.unlink, campaign, body)


@_changing("renamings", requests.Renaming)
def rename(body: Body, campaign: str) -> Response:
    """Show a character or object under another name"""
    return _change(projections.rename, campaign, body)


@_changing("roles", requests.NewRole)
def give_role(body: Body, campaign: str) -> Response:
    """Say that a speaker is a character, a player, a game master or a bot"""
    return _change(projections.give_role, campaign, body)


@_changing("rulings", requests.NewRuling)
def settle(body: Body, campaign: str) -> Response:
    """Say who holds a thing on which sources disagree"""
    return _change(projections.settle, campaign, body)


@blueprint.route(f"{_CAMPAIGN}/review", methods=["POST"])
@blueprint.response(201, typed(Cast))
def review(campaign: str) -> Response:
    """Show readers the notes of its vaults and worlds that wait for a review"""
    name = access().campaign_as_archivist(campaign).name
    access().archive.review_notes(name)
    return reply(access().campaign(name).everyone, 201)


def _change(change: Callable[..., bool], campaign: str, body: Body) -> Response:
    name = access().campaign_as_archivist(campaign).name
    changed = change(access().archive, name, **body)
    return reply(access().campaign(name).everyone, 201 if changed else 200)
