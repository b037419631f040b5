"""The Flask application."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, g, request
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from api import web
from api.http import openapi, problems
from api.http.context import COOKIE, Services, authenticate, services
from api.http.respond import reply
from api.jobs import JobRunner
from journal import Archive, limits
from journal.errors import TooLarge
from projections.indexes.follower import behind

# JSON escapes make a log longer than its own limit, which is checked once it is decoded.
_MOST_BYTES = 2 * limits.LOG_BYTES
_DAMAGE_CHARACTERS = 400  # since proxies limit a header's length

_SIZES = (
    f"a log can be at most {limits.LOG_BYTES >> 20} MB, a picture {limits.PICTURE_BYTES >> 20} MB, "
    f"a zip or a recording {limits.ZIP_BYTES >> 20:,} MB "
    f"and a chat export {limits.EXPORT_BYTES >> 20} MB"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Content-Security-Policy": web.POLICY,
}


class _App(Flask):
    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Give every reply our headers, unless it has set its own."""

        def start(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            own = {name.lower() for name, _ in headers}
            ours = [header for header in _HEADERS.items() if header[0].lower() not in own]
            return start_response(status, headers + ours, error)

        return super().wsgi_app(environ, start)

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view or hook is a coroutine, and Flask would ask ten times in each request."""
        return func


def create_app(
    archive: Archive, owner_token: str | None = None, *, jobs: JobRunner | None = None
) -> Flask:
    """Make the application. Without `jobs`, long requests are answered in their own threads."""
    app = _App(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    app.extensions["tuonela"] = Services.of(archive, owner_token)
    app.extensions["jobs"] = jobs
    app.extensions["app_for_jobs"] = _app_for_jobs
    app.before_request(_begin)
    openapi.mount(app)
    web.mount(app)

    @app.get("/healthz")
    def healthz() -> Response:
        services().archive.ping()
        return reply({"status": "ok"})

    app.after_request(_add_warnings)
    for kind in (Exception, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


@cache
def _app_for_jobs(archive: Archive) -> Flask:
    """An application cannot be sent to a worker, so each makes its own to draw pages with."""
    return create_app(archive)


def _is_api() -> bool:
    return (request.path + "/").startswith(openapi.PREFIX + "/")


def _begin() -> None:
    """Authenticate before routing errors are raised, so that a stranger learns nothing but 401."""
    behind.set(False)  # a thread serves many requests
    if _is_api() and request.path != openapi.DOCUMENT:
        authenticate()


def _add_warnings(response: Response) -> Response:
    if behind.get():
        response.headers["Tuonela-Behind"] = "disk-full"
    if damage := g.get("damage"):
        response.headers["Tuonela-Damage"] = quote(" ".join(damage)[:_DAMAGE_CHARACTERS], " ,:;()")
    return response


def _explain(error: Any) -> Response:
    if isinstance(error, RequestEntityTooLarge):
        error = TooLarge(_SIZES)
    elif isinstance(error, RecursionError) and request.is_json:
        error = BadRequest("The JSON is nested too deeply.")
    # The pages link straight to books and logs in the API, so a browser gets a page there too.
    browsing = COOKIE in request.cookies and "text/html" in request.headers.get("Accept", "")
    for_programs = (_is_api() and not browsing) or request.path == "/healthz"
    return problems.respond(error) if for_programs else web.error_page(error)
