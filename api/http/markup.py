"""Marking up a record afterwards. The marks are edits, which an amendment stores."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from api.http import requests
from api.http.context import access
from api.http.requests import StepField, about, short
from api.http.respond import LOCATION, reply, typed
from api.http.sessions import Imported, created
from journal import Edit, Replay
from journal.markup import Draft
from journal.session.next_move import Form, Tried, forms, try_move
from projections.session.amendments import MarkedStep, marked_step

blueprint = Blueprint("markup", __name__, description="Marking up a record afterwards")
Body = dict[str, Any]

_MOST_ROWS = 500


class Marks(Schema):
    edits = fields.List(
        fields.Nested(requests.StepEdit),
        load_default=list,
        validate=validate.Length(max=1000),
        metadata=about("Marks that are not stored yet, as an amendment takes them"),
    )


class ProposalsAsked(Marks):
    first = fields.Integer(load_default=1, validate=validate.Range(min=1))
    limit = fields.Integer(load_default=50, validate=validate.Range(1, _MOST_ROWS))
    declined = fields.List(
        short(), load_default=list, metadata=about("Ids of steps to propose nothing for")
    )


class MarkedPlace(Marks):
    step = StepField()


class MarkedMove(MarkedPlace):
    move = fields.Dict(required=True, metadata=about("A typed move"))


class Adoption(Schema):
    game = short(required=True)
    players = fields.List(short(), required=True)


def _draft(session_id: str, body: Body) -> tuple[Replay, Draft]:
    session = access().session(session_id)
    access().require_archivist()
    edits, cast = [Edit(**edit) for edit in body["edits"]], access().archive.cast_names(session)
    with session.lock:
        return session.latest, Draft(session, edits, cast)


def _place(session_id: str, body: Body) -> Replay:
    latest, draft = _draft(session_id, body)
    return draft.replay(latest.at(body.get("step")).step)


@blueprint.route("/sessions/<id>/proposals", methods=["POST"])
@blueprint.arguments(ProposalsAsked())
@blueprint.response(200, typed(list[MarkedStep]))
def propose(body: Body, id: str) -> Response:
    """Steps as pending marks leave them, with the moves that their words seem to tell of"""
    latest, draft = _draft(id, body)
    rows = draft.rows(body["first"], body["first"] + body["limit"] - 1, set(body["declined"]))
    return reply([marked_step(latest, row) for row in rows])


@blueprint.route("/sessions/<id>/proposals/forms", methods=["POST"])
@blueprint.arguments(MarkedPlace())
@blueprint.response(200, typed(list[Form]))
def marked_forms(body: Body, id: str) -> Response:
    """The moves' forms, at a table that pending marks have changed"""
    return reply(forms(_place(id, body)))


@blueprint.route("/sessions/<id>/proposals/lines", methods=["POST"])
@blueprint.arguments(MarkedMove())
@blueprint.response(200, typed(Tried))
def marked_line(body: Body, id: str) -> Response:
    """A move's line and its problems, at a table that pending marks have changed"""
    return reply(try_move(_place(id, body), body["move"]))


@blueprint.route("/sessions/<id>/adoptions", methods=["POST"])
@blueprint.arguments(Adoption())
@blueprint.response(201, typed(Imported), headers=LOCATION)
@blueprint.alt_response(200, schema=typed(Imported), description="Made already", success=True)
def adopt(body: Body, id: str) -> Response:
    """Make a session of a game with rules from notes that have none"""
    session = access().session(id)
    access().require_campaign(session.latest.header.campaign)
    return created(access().archive.adopt(session, body["game"], body["players"]))
