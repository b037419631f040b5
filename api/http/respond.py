"""Successful responses and their headers, and how OpenAPI describes them."""

import re
from collections.abc import Iterable
from hashlib import sha256
from ipaddress import ip_address
from itertools import islice
from typing import Any, NotRequired, TypedDict
from urllib.parse import quote, urlencode, urlsplit
from uuid import UUID

from flask import Response, g, request, url_for
from msgspec import json, to_builtins
from werkzeug.exceptions import BadRequest

from api.http.context import access
from journal import Replay
from journal.advice import Advice
from journal.archive import Conditions
from journal.engine.step import Step
from journal.errors import Problem
from journal.filenames import ascii_name
from journal.logfile.header import Edition
from journal.progress import Stages
from journal.session.soundtrack import Soundtrack
from projections import Campaign
from projections.books import book
from projections.publishing.formats import FORMATS, RenderedBook

_MOST_NAMED = 50  # missing characters, in a header
_BOOK_OPTIONS = (
    "format",
    "order",
    "mechanics",
    "unedited",
    "scenes",
    "last",
    "evenings",
    "words",
    "paper",
    "print",
)


def reply(body: object, status: int = 200) -> Response:
    """Encode the body as JSON. It must be of the type that its route documents."""
    return _tagged(Response(json.encode(body), status, content_type="application/json"))


def page(items: Iterable[object], limit: int, cursor: str) -> Response:
    """Reply with the first `limit` items, and a link to those after the last one's `cursor`."""
    found = list(islice(items, limit + 1))
    response = reply(found[:limit])
    if len(found) > limit:
        query = urlencode({**request.args, "after": to_builtins(found[limit - 1])[cursor]})
        response.headers["Link"] = (
            f'<{quote(request.script_root + request.path)}?{query}>; rel="next"'
        )
    return response


def file(content: str | bytes, mimetype: str, name: str, *, save: bool = False) -> Response:
    response = Response(content, mimetype=mimetype)
    disposition = "attachment" if save else "inline"
    response.headers["Content-Disposition"] = (
        f"{disposition}; filename=\"{ascii_name(name)}\"; filename*=UTF-8''{quote(name, safe='')}"
    )
    return _tagged(response)


def printed(made: RenderedBook, *, save: bool = False) -> Response:
    response = file(made.content, made.media_type, made.name, save=save)
    if made.missing:
        codes = (f"U+{ord(char):04X}" for char in made.missing[:_MOST_NAMED])
        response.headers["Tuonela-Missing-Characters"] = ", ".join(codes)
    return response


def book_file(
    subject: Replay | Campaign, character: str | None, query: dict[str, Any], stage: Stages
) -> Response:
    if query.get("unedited"):
        access().require_archivist()
    options = {key: query[key] for key in _BOOK_OPTIONS if key in query}
    server = query.get("server") or _address_for_others()
    options["progress"] = stage("Making the book")
    options["alone"] = bool(access().grant.session)
    if query.get("voices"):
        access().require_voices()
    options["voices"] = access().may_hear and (query.get("voices") or _audio_route)
    made = book(access().archive, subject, character, server=server, **options)
    chosen = FORMATS[query["format"]]
    response = printed(made, save=not chosen.opens_in_browser)
    if chosen.policy:
        response.headers["Content-Security-Policy"] = f"{chosen.policy}; frame-ancestors 'none'"
    return response


def _audio_route(session: str, step: Step, _: Soundtrack) -> str:
    return url_for("sound.audio", id=session, step=step.id) + "?as=spectator"


def _address_for_others() -> str:
    """Return this server's address for a book's links, unless only this machine could open it."""
    host = (urlsplit(request.root_url).hostname or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        is_local = host.rpartition(".")[2] == "localhost"
    else:
        is_local = address.is_loopback or address.is_unspecified
    return "" if is_local else request.root_url


def _tagged(response: Response) -> Response:
    if etag := g.get("etag"):
        response.headers["ETag"] = f'"{etag.revision}.{etag.steps}"'
    return response


# What the OpenAPI document says of replies, of headers, and of bodies that have no schema.

REPLY_TYPE = "x-reply-type"

LINES = {
    "description": "Lines of a log",
    "content": {"application/json": {"schema": {"type": "array", "items": {"type": "string"}}}},
}


def header(name: str, description: str, *, required: bool = True) -> dict[str, object]:
    return {name: {"description": description, "required": required, "schema": {"type": "string"}}}


ETAG = header("ETag", "The session's revision and steps, to send as If-Match")
LINK = header("Link", "The next page, if there is one", required=False)
LOCATION = header("Location", "The session")
FILE_NAME = header("Content-Disposition", "A name for the file")


def content(*mimetypes: str) -> dict[str, object]:
    """Describe a response or a request body that is not JSON."""
    return {"content": {mimetype: {"schema": {"type": "string"}} for mimetype in mimetypes}}


def typed(reply: object) -> dict[str, object]:
    """Make a reply's schema, for `blueprint.response`, from any type that msgspec can encode."""
    return {REPLY_TYPE: reply}


class ProblemDetails(TypedDict):
    """What any route answers when it fails."""

    type: str
    title: str
    status: int
    detail: str
    errors: NotRequired[list[Problem]]
    warnings: NotRequired[list[Problem]]
    advice: NotRequired[Advice]


# The headers that make a write safe to repeat, or refuse it if the session has moved on.

_ETAG = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_LONGEST_KEY = 255

CONDITIONAL = [
    {"name": name, "in": "header", "schema": {"type": "string"}, "description": description}
    for name, description in {
        "Idempotency-Key": "Sending the same key again repeats the answer, and adds nothing",
        "If-Match": "The ETag of any read of the session; 412 if it has moved on since",
    }.items()
]
REPEATABLE = CONDITIONAL[:1]


def conditions() -> Conditions:
    """Read the Idempotency-Key and If-Match headers."""
    key = request.headers.get("Idempotency-Key")
    if key is not None and not (0 < len(key) <= _LONGEST_KEY and "\0" not in key):
        raise BadRequest(f"An Idempotency-Key has 1 to {_LONGEST_KEY} characters.")
    if "If-Match" not in request.headers or request.if_match.star_tag:
        return Conditions(key)
    # Werkzeug reads an empty tag as None.
    tags = (_ETAG.fullmatch(tag or "") for tag in request.if_match.as_set(include_weak=True))
    return Conditions(key, tuple(Edition(int(tag[1]), int(tag[2])) for tag in tags if tag))


def new_id(caller: str) -> str | None:
    """Derive a new session's id from the Idempotency-Key, so that a retry names the same one."""
    if key := conditions().key:
        asked = repr((caller, key, request.path, request.get_data()))
        return str(UUID(bytes=sha256(asked.encode()).digest()[:16], version=4))
    return None
