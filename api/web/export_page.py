"""The Export page of a session, a campaign, or a `character` in either."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, Response, g, make_response, redirect, render_template, request
from marshmallow import Schema, fields
from msgspec.structs import replace
from werkzeug.exceptions import BadRequest

from api.http.context import access, authenticate, open_campaign
from api.http.jobs import is_short_session, prefers_async, respond_by_job, wait_for_job
from api.http.requests import CampaignView, count, one_of
from api.http.respond import book_file
from api.web.next_steps import likely_players
from api.web.page_context import PageView, kept, open_view, query, viewed, within
from api.web.templating import here
from api.web.view_parts import foremost
from journal import NotFound, Replay
from journal.engine.names import SPECTATOR
from journal.errors import Refused
from journal.progress import Stages
from projections import Campaign
from projections.books import edited_book
from projections.campaign.cast import Identity
from projections.campaign.evenings import SessionEvening
from projections.publishing.compose import story_options
from projections.publishing.formats import FORMATS, PAPERS
from projections.publishing.typesetting import forecast
from projections.story.abridging import word_count

blueprint = Blueprint("export", __name__)
blueprint.before_request(authenticate)

Opener = Callable[[], Replay | Campaign]  # opens the subject again, in a worker
_LAST_EVENINGS = 3  # that are offered as the book of one who has died


class _Form(Schema):
    format = one_of(*FORMATS.names)
    order = one_of("table", "story")
    paper = one_of(*PAPERS)
    first_scene = count(1)
    last_scene = count(1)
    first_evening = count(1)
    last_evening = count(1)
    words = count()
    mechanics = fields.Boolean()
    unedited = fields.Boolean()
    print = fields.Boolean()


def _needs_verdict(chosen: dict[str, Any]) -> bool:
    """Whether to check the choices. With `checked`, the page has done so already."""
    return "check" in request.args or ("format" in chosen and "checked" not in request.args)


@blueprint.get("/sessions/<id>/export")
def of_session(id: str) -> str | Response:
    _, replay = viewed(id)
    wanted = request.args.get("character")
    scope = access().scope(replay)
    who, scenes = scope.character(wanted) if wanted else None, scope.scenes()
    is_framed = any(scene.kind != "evening" for scene in scenes)
    view = {k: request.args[k] for k in ("as", "for", "revision", "step") if request.args.get(k)}
    reopen = partial(_replay, id, query(PageView))
    values = {"character_id": who and who.id, "view": view, **_offered(scope, who)}
    values["scenes"] = [scene.title for scene in scenes if is_framed]
    return _page(replay, reopen, who.name if who else None, replay=replay, **values)


def _replay(id: str, view: dict[str, Any]) -> Replay:
    return open_view(id, view)[1]


@blueprint.get("/campaigns/<path:campaign>/export")
def of_campaign(campaign: str) -> str | Response:
    reopen = partial(open_campaign, campaign, {"viewer": SPECTATOR} | query(CampaignView))
    found = g.campaign = reopen()
    wanted = request.args.get("character")
    who = found.character(wanted) if wanted else None
    name = who.name if who else None
    return _page(found, reopen, name, campaign=found, view=kept(), **_offered(found, who))


def _offered(scope: Campaign, who: Identity | None) -> dict[str, Any]:
    """List whose story can be told, and the evenings to choose from, by their numbers."""
    evenings: dict[int, list[SessionEvening]] = defaultdict(list)
    theirs = scope.turns.get(who) if who else None
    death = scope.ledger.sheets[who].death if who in scope.ledger.sheets else None
    died = scope.evenings.at(death.session, death.step).number if death else None
    for evening in scope.evenings:
        # She takes no turn in the evenings that mourn her.
        if not theirs or evening in theirs or (died and evening.number >= died):
            evenings[evening.number].append(evening)
    lived = [number for number in evenings if died and number <= died]
    return {
        "heroes": _heroes(scope),
        "evenings": evenings,
        "died": died,
        "last_days": lived[-_LAST_EVENINGS] if len(lived) > _LAST_EVENINGS else None,
    }


def _heroes(scope: Campaign) -> list[str]:
    """List the characters, without any speaker whom the campaign's page takes for a player."""
    scopes = [scope] if scope.is_session else []
    if scope.name and not access().grant.session:
        scopes.append(open_campaign(scope.name, {"viewer": SPECTATOR}))
    players = {name for own in scopes for name in likely_players(access().archive, own)}
    return [hero.name for hero in foremost(scope) if hero.name not in players]


def _page(
    subject: Replay | Campaign, reopen: Opener, character: str | None, **values: Any
) -> str | Response:
    """Show the form. With `check`, show only a verdict on it; with `format`, go to the book."""
    chosen = query(_Form)
    if chosen.get("format", "pdf") != "pdf":
        chosen.pop("print", None)
    is_short = isinstance(subject, Replay) and is_short_session(subject.session)
    if prefers_async() and "format" in chosen:
        # The job starts with this very request, since the page may close before it makes another.
        quick = is_short and chosen["format"] in ("md", "html")
        return respond_by_job(_book, reopen, character, chosen, _needs_verdict(chosen), quick=quick)
    verdict: dict[str, Any] = {}
    if _needs_verdict(chosen):  # this composes the whole story, but typesets nothing
        verdict = wait_for_job(_verdict, reopen, character, chosen, quick=is_short)
    if "check" in request.args:
        return render_template("export_verdict.html", **verdict)
    if "format" in chosen and "problem" not in verdict:
        return make_response(redirect(_address(subject, character, chosen)))
    values["has_sound"] = access().may_hear and _has_sound(subject)
    return render_template("export.html", character=character, chosen=chosen, **verdict, **values)


def _has_sound(subject: Replay | Campaign) -> bool:
    if isinstance(subject, Replay):
        return bool(access().sound(subject))
    return access().archive.has_sound(summary.session for summary in subject.summaries)


def _book(
    reopen: Opener, character: str | None, chosen: dict[str, Any], check: bool, stage: Stages
) -> Response:
    # Only a range can give an empty book that would not be refused anyway.
    check = check and any(_ranges(chosen).values())
    verdict = _verdict(reopen, character, chosen, stage) if check else {}
    if "problem" in verdict:
        raise BadRequest(verdict["problem"])
    return book_file(reopen(), character, chosen | _ranges(chosen), stage)


def _verdict(
    reopen: Opener, character: str | None, chosen: dict[str, Any], stage: Stages
) -> dict[str, Any]:
    if chosen.get("unedited"):
        access().require_archivist()
    stage("Reading the story")
    for what in ("scene", "evening"):
        first = chosen.get(f"first_{what}", 1)
        if chosen.get(f"last_{what}", first) < first:
            return {"problem": f"This book would be empty: its last {what} comes before its first."}
    order, mechanics = chosen.get("order", "table"), chosen.get("mechanics", False)
    try:
        choices = story_options(
            order, mechanics, last=None, words=chosen.get("words"), **_ranges(chosen)
        )
        choices = replace(choices, alone=bool(access().grant.session))
        book = edited_book(
            access().archive, reopen(), character, choices, chosen.get("unedited", False)
        )
    except NotFound as error:
        return {"problem": f"This book would be empty. {error}."}
    except Refused as error:
        return {"problem": f"This book would be empty: {error.problems[0].message}."}
    passages, missing = forecast(book)
    if not passages and (ranges := [key for key, value in _ranges(chosen).items() if value]):
        where = f"{f' of {character}' if character else ''} in these {ranges[0]}"
        return {"problem": f"This book would be empty: there is nothing to tell{where}."}
    named = [(char, f"U+{ord(char):04X}", unicodedata.name(char, "").lower()) for char in missing]
    runs = (run for story in book.stories for run in story.sections())
    words = sum(word_count(passage.text) for run in runs for passage in run) if passages else 0
    return {"words": int(float(f"{words:.2g}")), "missing": named, "is_abridged": bool(book.notice)}


def _ranges(chosen: dict[str, Any]) -> dict[str, str | None]:
    """Write the chosen scenes and evenings as a book takes them."""

    def between(what: str) -> str | None:
        first, last = (chosen.get(f"{end}_{what}", "") for end in ("first", "last"))
        return f"{first}..{last}" if first or last else None

    return {"scenes": between("scene"), "evenings": between("evening")}


def _address(subject: Replay | Campaign, character: str | None, chosen: dict[str, Any]) -> str:
    options = {key: request.args[key] for key in chosen if not key.endswith(("_scene", "_evening"))}
    values: dict[str, Any] = options | _ranges(chosen) | {"job": request.args.get("job")}
    if isinstance(subject, Campaign):
        if character:
            return within("books.campaign_narrative", character=character, **values)
        return within("books.campaign_book", **values)
    values["step"] = request.args.get("step") or None
    if character:
        return here(
            "books.narrative", character=access().scope(subject).character(character).id, **values
        )
    return here("books.session_book", **values)
