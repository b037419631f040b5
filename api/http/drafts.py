"""Books as Markdown to edit."""

from typing import Any

from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from api.http.context import access
from api.http.jobs import Upload, are_small, is_short_session, long_request, respond_by_job
from api.http.requests import about, short
from api.http.respond import FILE_NAME, content, file, reply, typed
from journal.engine.names import fold
from journal.errors import refusal
from journal.progress import Stages
from projections import draft, open_manuscript
from projections.manuscript.drafts import read_draft
from projections.manuscript.revising import Revision, store

blueprint = Blueprint("drafts", __name__, description="Books as Markdown to edit")
Query = dict[str, Any]


class DraftQuery(Schema):
    character = short(metadata=about("Whose story; by default the whole table's"))


class ReviseQuery(Schema):
    author = short(metadata=about("By default the token's label"))
    dry_run = fields.Boolean(load_default=False, metadata=about("Store nothing"))


_MARKDOWN = content("text/markdown")
_DRAFT = {200: {"description": "The draft", "headers": FILE_NAME, **_MARKDOWN}}
_RETURNED = content("text/markdown", "multipart/form-data")


@blueprint.route("/sessions/<id>/draft")
@blueprint.doc(responses=_DRAFT)
@blueprint.arguments(DraftQuery(), location="query")
@long_request
def session_draft(query: Query, id: str) -> Response:
    """A session's book to edit, with its edits so far"""
    return respond_by_job(_drafted, "session", id, query, quick=is_short_session(id))


@blueprint.route("/campaigns/<path:campaign>/draft")
@blueprint.doc(responses=_DRAFT)
@blueprint.arguments(DraftQuery(), location="query")
@long_request
def campaign_draft(query: Query, campaign: str) -> Response:
    """A campaign's book to edit, with its edits so far"""
    return respond_by_job(_drafted, "campaign", campaign, query)


@blueprint.route("/sessions/<id>/draft", methods=["POST"])
@blueprint.doc(requestBody=_RETURNED)
@blueprint.arguments(ReviseQuery(), location="query")
@blueprint.response(200, typed(Revision))
@long_request
def revise_session(query: Query, id: str) -> Response:
    """Store how a file differs from the draft that it came from"""
    session, (text, pictures) = _session(id), _uploaded()
    quick = is_short_session(id) and are_small([text, *pictures])
    return respond_by_job(_revised, "session", session, text, pictures, query, quick=quick)


@blueprint.route("/campaigns/<path:campaign>/draft", methods=["POST"])
@blueprint.doc(requestBody=_RETURNED)
@blueprint.arguments(ReviseQuery(), location="query")
@blueprint.response(200, typed(Revision))
@long_request
def revise_campaign(query: Query, campaign: str) -> Response:
    """Store how a file differs from the campaign's draft that it came from"""
    return respond_by_job(_revised, "campaign", _campaign(campaign), *_uploaded(), query)


def _session(session_id: str) -> str:
    session = access().session(session_id)
    access().require_archivist()
    return session.id


def _campaign(name: str) -> str:
    found = access().campaign(name)
    access().require_campaign(found.name)
    return found.name


def _drafted(holder: str, name: str, query: Query, stage: Stages) -> Response:
    where = {holder: _session(name) if holder == "session" else _campaign(name)}
    stage("Making the draft")
    made = draft(open_manuscript(access().archive, **where, **query))
    return file(made.text, "text/markdown", made.name, save=True)


def _revised(
    holder: str, name: str, text: Upload, uploads: list[Upload], query: Query, stage: Stages
) -> Response:
    stage("Reading the draft")
    returned = read_draft(text.read(), text.charset)
    # The file names its own subject, and the token was checked against the route's.
    if fold(returned.value(holder)) != fold(name):
        raise refusal(f"this is not a draft of this {holder}", returned.line(holder), "DRAFT")
    pictures = {upload.name: upload.read() for upload in uploads}
    grant = access().grant
    done = store(
        returned.manuscript(access().archive),
        returned,
        pictures.get,
        author=query.get("author") or grant.label or grant.role,
        dry_run=query["dry_run"],
    )
    return reply(done)


def _uploaded() -> tuple[Upload, list[Upload]]:
    """The draft and its pictures."""
    if request.mimetype != "multipart/form-data":
        return Upload.body(), []
    if "draft" not in request.files:
        raise refusal("send the draft as a file called “draft”", None, "INPUT")
    return Upload.parts("draft")[0], Upload.parts("picture")
