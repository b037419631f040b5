"""The catalogue, the pages about a session, and the forms."""

from typing import Any

from flask import Blueprint, render_template, request

import projections
from api.http.context import access, authenticate, note_damage_among, services
from api.http.request_schemas import CatalogueQuery, SearchQuery, TimelineQuery
from api.tokens import caution_for
from api.web.campaign.crossings import campaign_of
from api.web.charts import tracks
from api.web.page_context import query, viewed
from api.web.search_filters import search_filters
from journal import Replay, export
from journal.importers.folders import SUFFIXES
from journal.importers.registry import programs
from journal.session.aggregate import Session
from projections.games import LENSES
from projections.indexes.catalogue import ALL
from projections.lens import Json
from projections.session.amendments import amendments

blueprint = Blueprint("pages", __name__)
blueprint.before_request(authenticate)

_PAGE = 60


@blueprint.get("/")
def catalogue() -> str:
    wanted = query(CatalogueQuery)
    wanted["limit"] = _PAGE + 1
    entries = access().catalogue(**wanted)
    shelf = wanted.get("shelf", "real")
    return render_template(
        "catalogue.html", entries=entries[:_PAGE], more=len(entries) > _PAGE, shelf=shelf
    )


@blueprint.get("/search")
def search() -> str:
    wanted: dict[str, Any] = query(SearchQuery) if request.args.get("q") else {"q": ""}
    wanted["limit"] = _PAGE + 1
    hits = access().search(**wanted)
    entries = access().catalogue(limit=ALL)
    note_damage_among((entry["title"], entry.get("damage")) for entry in entries)
    filters = search_filters(entries, request.args)
    return render_template(
        "search.html", hits=hits[:_PAGE], more=len(hits) > _PAGE, filters=filters
    )


@blueprint.get("/sessions/<id>/characters/<character>")
def character(id: str, character: str) -> str:
    session, replay = viewed(id)
    return character_page(session, replay, projections.sheet(replay, character))


def character_page(session: Session, replay: Replay, sheet: Json) -> str:
    pictured = bool(access().photograph(session, "character", sheet["name"]))
    return render_template(
        "character.html",
        replay=replay,
        sheet=sheet,
        tracks=tracks(sheet),
        pictured=pictured,
        campaign=campaign_of(session, replay),
    )


@blueprint.get("/sessions/<id>/mementoes/<memento>")
def memento(id: str, memento: str) -> str:
    session, replay = viewed(id)
    return memento_page(session, replay, projections.history(replay, memento))


def memento_page(session: Session, replay: Replay, history: Json) -> str:
    pictured = bool(access().photograph(session, "memento", history["name"]))
    return render_template(
        "memento.html",
        replay=replay,
        history=history,
        pictured=pictured,
        campaign=campaign_of(session, replay),
    )


@blueprint.get("/sessions/<id>/timeline")
def timeline(id: str) -> str:
    _, replay = viewed(id)
    order = query(TimelineQuery)["order"]
    scenes = projections.timeline(replay, order)
    return render_template("timeline.html", replay=replay, scenes=scenes, order=order)


@blueprint.get("/sessions/<id>/disputes")
def disputes(id: str) -> str:
    _, replay = viewed(id)
    return render_template("disputes.html", replay=replay, disputes=projections.disputes(replay))


@blueprint.get("/sessions/<id>/amend")
def amend(id: str) -> str:
    """The whole log, or with `step` just that one."""
    session, replay = viewed(id)
    access().require_archivist()
    latest = session.latest
    step = latest.at(request.args["step"]) if request.args.get("step") else None
    edited = step.steps[step.step - 1] if step and step.step else None
    return render_template(
        "amend.html",
        replay=replay,
        latest=latest,
        edited=edited,
        text=edited.text if edited else export(latest),
        amendments=amendments(session),
    )


@blueprint.get("/import")
def import_log() -> str:
    access().require_archivist()
    return render_template("import.html", programs=programs(), suffixes=sorted(SUFFIXES))


@blueprint.get("/new")
def new_session() -> str:
    access().require_archivist()
    return render_template("new.html", lenses=LENSES)


@blueprint.get("/tokens")
def tokens() -> str:
    access().require_owner()
    return render_template(
        "tokens.html",
        grants=services().tokens.grants(),
        entries=access().catalogue(),
        caution=caution_for(request.host),
    )
