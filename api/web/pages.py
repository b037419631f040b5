"""The catalogue, the help pages, and the pages that a session and a campaign both have."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from flask import Blueprint, g, redirect, render_template, request, url_for
from werkzeug import Response

from api.http.context import access, authenticate, scope_of, services
from api.http.requests import CatalogueQuery, TimelineQuery
from api.tokens import caution_for
from api.web import campaign_pages, search_page
from api.web.campaign_pages import campaign_of, kept_with, may_correct, scope_page, viewed_campaign
from api.web.page_context import paged, query, segment, viewed, within
from api.web.templating import speakers_in
from api.web.view_parts import Timeline, note_on, tracks
from journal import NotFound, export, limits
from journal.archive import Subject
from journal.engine import table_grammar
from journal.engine.grammar import Verb
from journal.games import GAMES
from journal.importers.chat.options import FOLDER_SORTS
from journal.importers.recordings.models import NAMES as SPEECH_MODELS
from journal.importers.registry import SUFFIXES, programs
from journal.session.aggregate import Amendment, Session
from projections import Campaign
from projections.campaign.cast import Identity
from projections.campaign.evenings import SessionEvening
from projections.campaign.ledger import SheetChange
from projections.games import LENSES
from projections.indexes.catalogue import ALL
from projections.lens import Json
from projections.memorial.view import Memorial
from projections.model.text import id_of
from projections.session.amendments import amendments, kinds_offered

blueprint = Blueprint("pages", __name__)
blueprint.before_request(authenticate)
blueprint.get("/search")(search_page.search)

_PAGE = 60
_STEPS_TO_MARK = 50


@blueprint.get("/")
def catalogue() -> str:
    wanted: dict[str, Any] = query(CatalogueQuery) | {"limit": ALL}
    entries = access().catalogue(**wanted)
    return render_template("catalogue.html", entries=entries, shelf=wanted.get("shelf", "real"))


def _of_any_scope(path: str) -> Callable[[Callable[..., str]], Callable[..., str]]:
    """Serve a page under each session and each campaign. It is given their scope."""

    def register(page: Callable[..., str]) -> Callable[..., str]:
        def of_session(id: str, **named: str) -> str:
            g.campaign = scope_of(viewed(id)[1])
            return page(g.campaign, **named)

        def of_campaign(campaign: str, **named: str) -> str:
            return page(viewed_campaign(campaign), **named)

        blueprint.add_url_rule(f"/sessions/<id>{path}", page.__name__, of_session)
        campaign_pages.blueprint.add_url_rule(path, page.__name__, of_campaign)
        return page

    return register


@_of_any_scope("/characters/<character>")
def character(scope: Campaign, character: str) -> str:
    who = scope.character(character)
    memorial = Memorial(access().archive, scope, who)
    sheet, steps = memorial.sheet, dict[tuple[str, int, object], list[SheetChange]]()
    for change in reversed(sheet.changes):
        steps.setdefault((change.session, change.step, change.source), []).insert(0, change)
    own, last, replay = sheet.game_sheet, sheet.in_last_session["session"], scope.replay
    moved = [change for change in sheet.changes if not change.source]
    counts = tracks(moved, own.get("traits", {}), replay.step) if replay else []
    seated = any(summary.seated for summary in scope.summaries if summary.session == last)
    charted = memorial.chart.label if memorial.chart else None
    return scope_page(
        "character.html",
        memorial=memorial,
        note=note_on(scope, who),
        # A chat's rolls change nothing, and the memorial counts them.
        steps=[own for own in steps.values() if seated or any(c.field != "dice" for c in own)],
        seated=seated,
        tracks=[track for track in counts if track.label != charted],
        **_likeness(scope, "character", who),
    )


@_of_any_scope("/mementoes/<memento>")
def memento(scope: Campaign, memento: str) -> str:
    subject = scope.subject(memento)
    if subject.sort == "character" and subject in scope.ledger.sheets:
        return character(scope, subject.name)
    history = scope.history_of(subject)
    return scope_page("memento.html", history=history, **_likeness(scope, "memento", subject))


@_of_any_scope("/disputes")
def disputes(scope: Campaign) -> str:
    return scope_page("disputes.html")


@_of_any_scope("/timeline")
def timeline(scope: Campaign) -> str:
    order, only = query(TimelineQuery)["order"], request.args.get("with")
    whole = kept_with(scope, f"timeline {order}", lambda: Timeline.of(scope, order))
    scenes = whole.scenes
    if only:
        only = scope.character(only).name
        scenes = [(place, scene) for place, scene in scenes if only in scene.characters]
    page = paged(scenes, _PAGE)
    lanes = whole.lanes_of(page.rows)
    starts: dict[SessionEvening, int] = {}  # the page on which each evening begins
    for row, (_, scene) in enumerate(scenes if page.count > 1 else ()):
        starts.setdefault(scope.evenings.at(scene.session, scene.step), row // _PAGE + 1)
    return scope_page(
        "timeline.html", page=page, lanes=lanes, order=order, only=only, starts=starts
    )


class _Photograph(NamedTuple):
    """The addresses that show and change a picture, if there is one and the caller may."""

    shown: str | None
    changed: str | None


def _likeness(scope: Campaign, subject: Subject, identity: Identity) -> Json:
    """Gather a sheet's or history's heading: the session's own name, picture and campaign link."""
    replay, own_name = scope.replay, scope.own_name(identity)
    part_of = campaign_of(access().session(replay.session), replay) if replay else None
    named: dict[str, Any]
    if replay and own_name:
        named = {subject: id_of(scope.table_name(identity))}
        changed = url_for(f"photographs.show_{subject}", id=replay.session, **named)
        shown = f"{changed}?carried=true"
    else:
        named = {"campaign": segment(scope.name), subject: segment(identity.name)}
        changed = url_for(f"photographs.show_campaign_{subject}", **named)
        shown = within(f"photographs.show_campaign_{subject}", **{subject: identity.name})
    pictured = access().portrait(scope, identity)
    photograph = _Photograph(shown if pictured else None, changed if may_correct(scope) else None)
    return {"own_name": own_name or identity.name, "part_of": part_of, "photograph": photograph}


@blueprint.get("/sessions/<id>/amend")
def amend(id: str) -> str:
    """Show the whole log to edit, or with `step` only that step."""
    session, replay = viewed(id)
    access().require_archivist()
    latest = session.latest
    step = latest.at(request.args["step"]) if request.args.get("step") else None
    edited = step.steps[step.step - 1] if step and step.step else None
    archive, grant = access().archive, access().grant
    return render_template(
        "amend.html",
        replay=replay,
        latest=latest,
        edited=edited,
        text=edited.text if edited else export(latest),
        amendments=amendments(session),
        together=None if edited or grant.session else archive.clock_of(session, grant.campaign),
    )


@blueprint.get("/import")
def import_log() -> str:
    access().require_archivist()
    named = (entry["campaign"] for entry in access().catalogue(limit=ALL))
    return render_template(
        "import.html",
        campaigns=dict.fromkeys(filter(None, named)),
        programs=programs(),
        suffixes=sorted(SUFFIXES),
        sorts=FOLDER_SORTS,
        models=SPEECH_MODELS,
        most_bytes=limits.ZIP_BYTES,
    )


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


@blueprint.get("/games/<game>/notation")
def verbs(game: str) -> str:
    if game not in GAMES:
        raise NotFound(f"There is no game “{game}”")
    shared = {verb.read for verb in table_grammar}
    own = [verb for verb in GAMES[game].grammar if verb.read not in shared]
    replaced = {(verb.phrase, verb.actors) for verb in own}
    common = (verb for verb in table_grammar if (verb.phrase, verb.actors) not in replaced)
    sections = [("This game’s moves", _by_example(own)), ("In every game", _by_example(common))]
    return render_template("notation.html", game=game, sections=sections)


def _by_example(verbs: Iterable[Verb[Any]]) -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = {}
    for verb in sorted(verbs, key=lambda verb: verb.phrase):
        phrases.setdefault(verb.example, []).append(verb.phrase)
    return phrases


@blueprint.get("/sessions/<id>/markup")
def markup(id: str) -> str | Response:
    """Show the page on which a record is marked up. With `step`, go to the page that holds it."""
    session, replay = viewed(id)
    access().require_archivist()
    if "step" in request.args:
        page = max(replay.step - 1, 0) // _STEPS_TO_MARK + 1
        hands, anchor = request.args.get("hands"), f"step-{replay.step}"
        return redirect(url_for(".markup", id=id, page=page, hands=hands, _anchor=anchor))
    latest = session.latest
    cast, names = speakers_in(latest), (seat.name for seat in latest.table.roster.seats.values())
    return render_template(
        "markup.html",
        replay=latest,
        speakers={name: cast.characters_of(name) for name in names},
        page=paged(latest.steps, _STEPS_TO_MARK),
        kinds=kinds_offered(latest),
        last_marks=_last_marks(session),
    )


def _last_marks(session: Session) -> Amendment | None:
    """Find an archivist's latest amendment whose marks still apply."""
    own = (made for made in reversed(session.amendments) if made.origin == "archivist")
    return next((made for made in own if session.annotated_in(made.revision)), None)
