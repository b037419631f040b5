"""The pages about a campaign. No list on them grows with it: each is cut short or paged."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, g, render_template

from api.http.context import access, authenticate, open_campaign
from api.http.requests import CampaignView
from api.web.page_context import query
from projections import Campaign
from projections.campaign.linking import ROLES
from projections.campaign.scope import Person

blueprint = Blueprint("campaign_pages", __name__, url_prefix="/campaigns/<path:campaign>")
blueprint.before_request(authenticate)

T = TypeVar("T")

_NEARBY = 20  # sessions on each side that the list of moments offers


@blueprint.get("")
def overview(campaign: str) -> str:
    found = viewed_campaign(campaign)
    people = kept_with(found, "people", lambda: _most_present(found.everyone.characters))
    return scope_page("campaign/overview.html", overview=found.summary, people=people)


@blueprint.get("/cast")
def cast(campaign: str) -> str:
    return scope_page("campaign/cast.html", cast=viewed_campaign(campaign).everyone, roles=ROLES)


def viewed_campaign(name: str) -> Campaign:
    found = g.campaign = open_campaign(name, query(CampaignView))
    return found


def scope_page(template: str, **values: Any) -> str:
    """A page about the scope that the request has opened."""
    found = g.campaign
    if not found.is_session:
        wanted, place = query(CampaignView), len(found.chronicles) - 1
        is_past = values["is_past"] = "session" in wanted or "step" in wanted
        whole = access().campaign(found.name, wanted.get("viewer")) if is_past else found
        values["nearby"] = whole.chronicles[max(place - _NEARBY, 0) : place + _NEARBY + 1]
    return render_template(template, campaign=found, may_correct=may_correct(found), **values)


def may_correct(scope: Campaign) -> bool:
    return access().is_archivist and (scope.is_session or not access().grant.session)


def kept_with(scope: Campaign, view: str, make: Callable[[], T]) -> T:
    """A scope never changes, so what a page works out from one is good as long as it is."""
    last = scope.chronicles[-1]
    key = view, scope.is_session, last.session, last.public
    return access().archive.views.get(key, scope, make, scope.steps)


def _most_present(cast: list[Person]) -> list[Person]:
    characters = (person for person in cast if person.role == "character")
    return sorted(characters, key=lambda person: -len(person.sessions))
