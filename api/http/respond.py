"""Successful responses: JSON, pages of it, and files."""

from collections.abc import Iterable
from itertools import islice
from urllib.parse import quote, urlencode

from flask import Response, g, request
from msgspec import json, to_builtins

from journal.filenames import ascii_name
from projections.publishing.build import RenderedBook

_MOST_NAMED = 50


def reply(body: object, status: int = 200) -> Response:
    """The body is of the type that its route documents, and is encoded as it is."""
    return _tagged(Response(json.encode(body), status, mimetype="application/json"))


def page(items: Iterable[object], limit: int, cursor: str) -> Response:
    """The first `limit` items, and a link to the rest that starts after the last one's `cursor`."""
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


def printed(bound: RenderedBook, *, save: bool = False) -> Response:
    response = file(bound.content, bound.media_type, bound.name, save=save)
    if bound.missing:
        codes = (f"U+{ord(each):04X}" for each in bound.missing[:_MOST_NAMED])
        response.headers["Tuonela-Missing-Characters"] = ", ".join(codes)
    return response


def _tagged(response: Response) -> Response:
    if etag := g.get("etag"):
        response.headers["ETag"] = f'"{etag.revision}.{etag.steps}"'
    return response
