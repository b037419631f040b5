"""Reading one session."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

import projections
from api.http import request_schemas, response_schemas
from api.http.context import open_replay
from api.http.openapi_parts import ETAG, FILE_NAME, LINK, content, typed
from api.http.respond import file, page, reply
from journal import export
from journal.filenames import file_name
from journal.session.log_export import salvaged_log
from projections.session.event_listing import ListedEvent, replayed_events, stored_events

blueprint = Blueprint(
    "views", __name__, description="Any view of a session, at any moment, through anyone's eyes"
)
Query = dict[str, Any]

_LOG = {"description": "The log", "headers": ETAG | FILE_NAME}


@blueprint.route("/sessions/<id>/state")
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.response(200, response_schemas.State, headers=ETAG)
def state(query: Query, id: str) -> Response:
    """What is on the table"""
    return reply(projections.state(open_replay(id, query)[1]))


@blueprint.route("/sessions/<id>/steps")
@blueprint.arguments(request_schemas.PagedView(), location="query")
@blueprint.response(200, response_schemas.Step(many=True), headers=ETAG | LINK)
def steps(query: Query, id: str) -> Response:
    """The steps, with what each changed"""
    _, replay = open_replay(id, query)
    return page(projections.steps(replay, query["after"]), query["limit"], "step")


@blueprint.route("/sessions/<id>/events")
@blueprint.arguments(request_schemas.PagedView(), location="query")
@blueprint.response(200, typed(list[ListedEvent]), headers=ETAG | LINK)
def events(query: Query, id: str) -> Response:
    """The stored events; with `step`, `revision` or `as`, those of that view"""
    session, replay = open_replay(id, query)
    if replay.viewer or "step" in query or "revision" in query:
        return page(replayed_events(replay, query["after"]), query["limit"], "position")
    return page(stored_events(session, query["after"]), query["limit"], "position")


@blueprint.route("/sessions/<id>/characters/<character>")
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.response(200, response_schemas.Sheet, headers=ETAG)
def sheet(query: Query, id: str, character: str) -> Response:
    """A character's sheet, with what changed and why"""
    return reply(projections.sheet(open_replay(id, query)[1], character))


@blueprint.route("/sessions/<id>/mementoes/<memento>")
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.response(200, response_schemas.History, headers=ETAG)
def history(query: Query, id: str, memento: str) -> Response:
    """An object's or event's holders, transfers and accounts"""
    return reply(projections.history(open_replay(id, query)[1], memento))


@blueprint.route("/sessions/<id>/disputes")
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.response(200, response_schemas.History(many=True), headers=ETAG)
def disputes(query: Query, id: str) -> Response:
    """The history of each object or event with more than one teller"""
    return reply(projections.disputes(open_replay(id, query)[1]))


@blueprint.route("/sessions/<id>/timeline")
@blueprint.arguments(request_schemas.TimelineQuery(), location="query")
@blueprint.response(200, response_schemas.Scene(many=True), headers=ETAG)
def timeline(query: Query, id: str) -> Response:
    """The scenes as played, or as they happened in the fiction"""
    return reply(projections.timeline(open_replay(id, query)[1], query["order"]))


@blueprint.route("/sessions/<id>/log")
@blueprint.doc(responses={200: _LOG | content("text/markdown")})
@blueprint.arguments(request_schemas.LogQuery(), location="query")
def log(query: Query, id: str) -> Response:
    """The log, which can be imported again"""
    _, replay = open_replay(id, query, examine=True)
    text = salvaged_log(replay) if query["salvage"] else export(replay)
    return file(text, "text/markdown", file_name(replay.header.title, "md"))
