"""What a request has to hand: the archive, and the caller's view of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from flask import current_app, g, request
from werkzeug import Response
from werkzeug.exceptions import Unauthorized

from api.access import Access, access_for
from api.tokens import Browsers, Tokens
from journal import Archive, Replay
from journal.archive import Grant
from journal.errors import Forbidden
from journal.session.aggregate import Session
from projections import Campaign

COOKIE = "tuonela"


@dataclass(frozen=True)
class Services:
    archive: Archive
    tokens: Tokens
    browsers: Browsers

    @classmethod
    def of(cls, archive: Archive, owner_token: str | None) -> "Services":
        tokens = Tokens(archive, owner_token)
        return cls(archive, tokens, Browsers(archive, tokens))


def services() -> Services:
    return cast(Services, current_app.extensions["tuonela"])


def access() -> Access:
    return cast(Access, g.access)


def authenticate() -> None:
    """Find the caller's best link to the session or campaign that the address names."""
    grants = g.grants = grant_finder()()
    if not grants:
        raise Unauthorized("Send a valid token as “Authorization: Bearer TOKEN”.")
    # Another site can make a browser send the cookie, but not a header of our choosing.
    is_write = request.method not in ("GET", "HEAD")
    if is_write and _bearer() is None and "X-Tuonela" not in request.headers:
        raise Forbidden("A write that is signed in by cookie needs the X-Tuonela header")
    g.access, named = access_for(services().archive, grants), request.view_args or {}
    if "id" in named:
        g.access = access().for_session(named["id"])
    else:
        turn_to(named.get("campaign") or request.args.get("campaign"))


def turn_to(campaign: str | None) -> None:
    """Act through the caller's best link to this campaign, for the rest of the request."""
    g.access = access().for_campaign(campaign)


def remember(grant: Grant, response: Response) -> Response:
    """Add a link to those that this browser holds."""
    cookie = services().browsers.sign_in(request.cookies.get(COOKIE, ""), grant)
    lifetime = services().archive.sign_ins.lifetime
    response.set_cookie(
        COOKIE,
        cookie,
        lifetime,
        path=cookie_path(),
        httponly=True,
        samesite="Lax",
        secure=request.is_secure,
    )
    return response


def cookie_path() -> str:
    """So that it is not sent to whatever else the same host serves."""
    return request.script_root or "/"


def grant_finder() -> Callable[[], list[Grant]]:
    """A function that finds which of the caller's links still work, even after the request."""
    return partial(_grants, services(), _bearer(), request.cookies.get(COOKIE))


def _bearer() -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _grants(services: Services, token: str | None, cookie: str | None) -> list[Grant]:
    if token is None:
        return services.browsers.grants(cookie) if cookie else []
    grant = services.tokens.grant_for(token) if token else None
    return [grant] if grant else []


def note_damage(session: Session) -> None:
    """For the page's notice and the reply's header. The cause may quote the event."""
    if session.damage:
        g.damage = [session.notice, *[f"{session.damage}."] * access().is_archivist]


def note_damage_among(sessions: Iterable[tuple[str, str | None]]) -> None:
    """For a search, which finds nothing past a session's damage. Each has a title and a notice."""
    g.damage = list(dict.fromkeys(f"“{title}”: {notice}" for title, notice in sessions if notice))


def open_campaign(name: str, query: Mapping[str, Any]) -> Campaign:
    campaign = access().campaign(name, **query)
    g.damage = campaign.damage
    return campaign


def scope_of(replay: Replay) -> Campaign:
    """The session may be whole, and its campaign's cast not."""
    scope = access().scope(replay)
    g.damage = g.get("damage") or scope.damage
    return scope


def open_scope(query: Mapping[str, Any], named: Mapping[str, str]) -> Campaign:
    """The session or the campaign that a route has `named`."""
    if "id" in named:
        return scope_of(open_replay(named["id"], query)[1])
    return open_campaign(named["campaign"], query)


def open_replay(
    session_id: str, query: Mapping[str, Any], *, examine: bool = False
) -> tuple[Session, Replay]:
    """The session at the step and revision asked for, through the eyes that are allowed."""
    session = access().session(session_id)
    if examine:
        session = access().archive.examined(session.id)
    g.etag = session.latest.edition
    note_damage(session)
    replay = access().replay(session, query.get("revision"), query.get("viewer"))
    return session, replay.at(query.get("step"))
