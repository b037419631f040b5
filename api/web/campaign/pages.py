"""The pages about a campaign. No list on them grows with it: each is cut short or paged."""

import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from flask import Blueprint, g, render_template, request

from api.http.context import access, authenticate, open_campaign
from api.http.request_schemas import CampaignTimelineQuery, CampaignView
from api.web.campaign.lanes import Timeline
from api.web.page_context import query
from api.web.paging import paged
from projections import Campaign
from projections.campaign.linking import ROLES
from projections.lens import Json

blueprint = Blueprint("campaign_pages", __name__, url_prefix="/campaigns/<path:campaign>")
blueprint.before_request(authenticate)

_NEARBY = 20  # sessions on each side that the list of moments offers
_lock = threading.Lock()
_views: WeakKeyDictionary[Campaign, dict[str, Any]] = WeakKeyDictionary()


@blueprint.get("")
def overview(campaign: str) -> str:
    found = _viewed(campaign)
    people = _once("people", lambda: _most_present(found.cast["characters"]))
    disputes = _once("disputes", found.disputes)
    return _page("overview", overview=found.overview, people=people, disputes=disputes)


@blueprint.get("/cast")
def cast(campaign: str) -> str:
    return _page("cast", cast=_viewed(campaign).cast, roles=ROLES)


@blueprint.get("/characters/<character>")
def character(campaign: str, character: str) -> str:
    found = _viewed(campaign)
    sheet = found.sheet(character)
    steps: dict[tuple[str, int], list[Json]] = {}
    for change in reversed(sheet["changes"]):
        steps.setdefault((change["session"], change["step"]), []).insert(0, change)
    last = sheet["in_last_session"]["session"]
    seated = any(each.seated for each in found.chronicles if each.session == last)
    return _page("character", sheet=sheet, steps=list(steps.values()), seated=seated)


@blueprint.get("/mementoes/<memento>")
def memento(campaign: str, memento: str) -> str:
    found = _viewed(campaign)
    pictured = found.photograph(found.identities.find(memento, "object"))
    return _page("memento", history=found.history(memento), pictured=pictured)


@blueprint.get("/disputes")
def disputes(campaign: str) -> str:
    return _page("disputes", disputes=_once("disputes", _viewed(campaign).disputes))


@blueprint.get("/timeline")
def timeline(campaign: str) -> str:
    found, order = _viewed(campaign), query(CampaignTimelineQuery)["order"]
    whole: Timeline = _once(f"timeline {order}", lambda: Timeline.of(found, order))
    scenes, only = whole.scenes, request.args.get("with")
    if only:
        only = found.character(only).name
        scenes = [each for each in scenes if only in each["characters"]]
    page = paged(scenes, 60)
    return _page("timeline", page=page, lanes=whole.lanes_of(page.rows), order=order, only=only)


def _viewed(name: str) -> Campaign:
    found = g.campaign = open_campaign(name, query(CampaignView))
    return found


def _page(template: str, **values: Any) -> str:
    found, wanted = g.campaign, query(CampaignView)
    is_past = "session" in wanted or "step" in wanted
    whole = access().campaign(found.name, wanted.get("viewer")) if is_past else found
    place = len(found.chronicles) - 1
    nearby = whole.chronicles[max(place - _NEARBY, 0) : place + _NEARBY + 1]
    values["may_correct"] = access().is_archivist and not access().grant.session
    return render_template(
        f"campaign/{template}.html", campaign=found, is_past=is_past, nearby=nearby, **values
    )


def _once(view: str, work_out: Callable[[], Any]) -> Any:
    """A campaign never changes, so what is worked out from one is kept as long as it is."""
    with _lock:
        views = _views.setdefault(g.campaign, {})
    if view not in views:
        views[view] = work_out()
    return views[view]


def _most_present(cast: list[Json]) -> list[Json]:
    characters = (each for each in cast if each["role"] == "character")
    return sorted(characters, key=lambda each: -len(each["sessions"]))
