"""Which requests are a worker's to answer, and how far each has come."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from subprocess import CalledProcessError
from typing import IO, Any

from flask import Response, current_app, request
from flask_smorest import Blueprint
from marshmallow import Schema

from api.http.context import COOKIE, access
from api.http.reply_fields import a_number, a_text
from api.http.request_fields import about, short
from api.http.respond import reply
from api.tokens import digest_of
from api.workshop.messages import Order, Stage
from api.workshop.queue import Job, Workshop
from api.workshop.worker import Stopped
from journal.progress import Progress, quietly

blueprint = Blueprint("jobs", __name__, description="The progress of books, sites and big imports")
View = Callable[..., Any]

REPORT = "tuonela.report"  # in a worker's WSGI environment
PARAMETER = {
    "name": "job",
    "in": "query",
    "description": "Any key, by which to ask /jobs for this request's progress",
    "schema": {"type": "string"},
}
_FEW_STEPS = 500
_FEW_BYTES = 200_000


class JobQuery(Schema):
    job = short(required=True, metadata=about("The key that was sent with the request"))


class JobProgress(Schema):
    stage = a_text()
    percent = a_number(null=True)
    place = a_number(null=True)


@blueprint.route("/jobs")
@blueprint.arguments(JobQuery(), location="query")
@blueprint.response(200, JobProgress(many=True))
def list_jobs(query: dict[str, str]) -> Response:
    """The caller's own unfinished requests that were sent with this key"""
    shop = _workshop()
    return reply(shop.progress(_ticket(query["job"])) if shop else [])


def heavy(unless: Callable[[], bool] = lambda: False) -> Callable[[View], View]:
    """A worker is sent the whole request. Where there are none, as in a worker, the view runs."""

    def decorate(view: View) -> View:
        @wraps(view)
        def answer(*arguments: Any, **named: Any) -> Any:
            if (shop := _workshop()) and not unless():
                body, status, headers = shop.do(_job())
                return Response([body], status, headers)  # a list keeps the length that HEAD gives
            try:
                return view(*arguments, **named)
            except (MemoryError, CalledProcessError) as error:
                # A long PDF's parts are set by processes of their own.
                if isinstance(error, MemoryError) or error.returncode < 0:
                    raise Stopped from error
                raise

        vars(answer)["is_heavy"] = True
        return answer

    return decorate


def is_short_session() -> bool:
    session_id = (request.view_args or {}).get("id")
    return bool(session_id and access().session(session_id).latest.step <= _FEW_STEPS)


def is_small_upload() -> bool:
    """A zip is never small, since it may unpack to any size."""
    return _is_short_body() and b"PK\x03\x04" not in request.get_data()


def stage(name: str) -> Progress:
    """Say what a job is doing now. The result takes how far it is with that."""
    if not (report := request.environ.get(REPORT)):
        return quietly
    report(said := Stage(name))

    def advance(done: int, total: int) -> None:
        nonlocal said
        if (now := Stage(name, 100 * done // max(total, 1))) != said:
            report(said := now)

    return advance


def is_job() -> bool:
    return REPORT in request.environ


def _workshop() -> Workshop | None:
    return current_app.extensions.get("workshop")


def _job() -> Job:
    key, grant = request.args.get("job"), access().grant
    return Job(
        _ticket(key) if key else None,
        None if grant.role == "owner" else grant.id,
        Order({name: value for name, value in request.environ.items() if isinstance(value, str)}),
        _body(),
        request.environ.get("waitress.client_disconnected", lambda: False),
    )


def _ticket(key: str) -> str:
    """Many may hold one link, and a key alone may be guessed. It takes both."""
    return digest_of(repr((key, request.headers.get("Authorization"), request.cookies.get(COOKIE))))


def _is_short_body() -> bool:
    return (request.content_length or 0) <= _FEW_BYTES


def _body() -> IO[bytes]:
    """A long one stays where the server spooled it, until the worker reads it."""
    return BytesIO(request.get_data()) if _is_short_body() else request.stream
