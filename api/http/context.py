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
    token, known = _bearer(), services()
    grants = g.grants = _grants(known, token, _cookie(token))
    if not grants:
        raise Unauthorized("Send a valid token as “Authorization: Bearer TOKEN”.")
    # Another site can make a browser send the cookie, but not a header of our choosing.
    is_write = request.method not in ("GET", "HEAD")
    if is_write and token is None and "X-Tuonela" not in request.headers:
        raise Forbidden("A write that is signed in by cookie needs the X-Tuonela header")
    links = g.access = access_for(known.archive, grants)
    named = request.view_args or {}
    if "id" in named:
        g.access = links.for_session(named["id"])
    else:
        g.access = links.for_campaign(named.get("campaign") or request.args.get("campaign"))


def use_link_to(campaign: str | None) -> None:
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
    """Limit the cookie to our own prefix, so that it is not sent to others on the same host."""
    return request.script_root or "/"


def grant_finder() -> Callable[[], list[Grant]]:
    """Return a function that finds the caller's valid links. It works after the request too."""
    return partial(_grants, services(), token := _bearer(), _cookie(token))


def _cookie(token: str | None) -> str | None:
    """A token is used alone, so then the cookies need not be parsed."""
    return request.cookies.get(COOKIE) if token is None else None


def _bearer() -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _grants(services: Services, token: str | None, cookie: str | None) -> list[Grant]:
    if token is None:
        return services.browsers.grants(cookie) if cookie else []
    grant = services.tokens.grant_for(token) if token else None
    return [grant] if grant else []


def note_damage(session: Session) -> None:
    """Note damage for the page's notice and the reply's header."""
    if session.damage:
        g.damage = [session.notice]
        if access().is_archivist:  # the cause may quote a private event
            g.damage.append(f"{session.damage}.")


def note_damage_among(sessions: Iterable[tuple[str, str | None]]) -> None:
    """Note damage in the sessions that a search covers, given as titles and notices."""
    g.damage = list(dict.fromkeys(f"“{title}”: {notice}" for title, notice in sessions if notice))


def open_campaign(name: str, query: Mapping[str, Any]) -> Campaign:
    campaign = access().campaign(name, **query)
    g.damage = campaign.damage
    return campaign


def scope_of(replay: Replay) -> Campaign:
    """Add the campaign's cast to a replay. The cast may be damaged though the session is not."""
    scope = access().scope(replay)
    g.damage = g.get("damage") or scope.damage
    return scope


def open_scope(query: Mapping[str, Any], named: Mapping[str, str]) -> Campaign:
    """Open the session or the campaign that a route has `named`."""
    if "id" in named:
        return scope_of(open_replay(named["id"], query)[1])
    return open_campaign(named["campaign"], query)


def open_replay(
    session_id: str, query: Mapping[str, Any], *, examine: bool = False
) -> tuple[Session, Replay]:
    """Open a session at the step, revision and viewer asked for, if the caller may see that."""
    session = access().session(session_id)
    if examine:
        session = access().archive.examined(session.id)
    g.etag = session.latest.edition
    note_damage(session)
    replay = access().replay(session, query.get("revision"), query.get("viewer"))
    return session, replay.at(query.get("step"))
