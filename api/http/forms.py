"""Making a move without its notation."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from api.http import request_schemas, response_schemas
from api.http.context import access, open_replay
from api.http.openapi_parts import ETAG
from api.http.reply_fields import a_boolean, a_number, a_text, many
from api.http.respond import reply
from journal.session.forms import forms
from journal.session.next_move import try_move

blueprint = Blueprint("forms", __name__, description="Making a move without its notation")


class Choice(Schema):
    value = fields.Raw(required=True, allow_none=True)
    label = a_text()
    by = fields.List(fields.String(), required=True, allow_none=True)


class FormField(Schema):
    name = a_text()
    label = a_text()
    required = a_boolean()
    default = fields.Raw(required=True, allow_none=True)
    rare = a_boolean()
    choices = many(Choice)
    typed = a_text(null=True)
    parts = fields.List(fields.Nested(lambda: FormField()), required=True)
    is_list = fields.Boolean(required=True, data_key="many")
    most = a_number(null=True)
    instead = many(Choice)


class Form(Schema):
    type = a_text()
    title = a_text()
    hint = a_text()
    asked = fields.Nested(FormField, many=True, required=True, data_key="fields")
    next = fields.List(fields.Dict(), required=True)


class Tried(Schema):
    text = a_text(null=True)
    problems = many(response_schemas.Flag)
    warnings = many(response_schemas.Flag)
    readable = a_boolean()


@blueprint.route("/sessions/<id>/forms")
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.response(200, Form(many=True), headers=ETAG)
def list_forms(query: dict[str, Any], id: str) -> Response:
    """Each move's fields, with the choices that the table offers"""
    session, replay = open_replay(id, query)
    return reply(forms(replay, access().own_viewer(session)))


@blueprint.route("/sessions/<id>/lines", methods=["POST"])
@blueprint.arguments(request_schemas.View(), location="query")
@blueprint.arguments(request_schemas.NewMove())
@blueprint.response(200, Tried, headers=ETAG)
def write_line(query: dict[str, Any], move: dict[str, Any], id: str) -> Response:
    """A move's line and its problems, storing nothing"""
    access().require_recorder(as_played=False)
    return reply(try_move(open_replay(id, query)[1], move if "type" in move else move["text"]))
