"""Making a move without its notation."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from api.http import requests
from api.http.context import access, open_replay
from api.http.respond import ETAG, reply, typed
from journal.session.next_move import Form, Tried, forms, try_move

blueprint = Blueprint("forms", __name__, description="Making a move without its notation")


@blueprint.route("/sessions/<id>/forms")
@blueprint.arguments(requests.View(), location="query")
@blueprint.response(200, typed(list[Form]), headers=ETAG)
def list_forms(query: dict[str, Any], id: str) -> Response:
    """Each move's fields, with the choices that the table offers"""
    session, replay = open_replay(id, query)
    return reply(forms(replay, access().own_viewer(session)))


@blueprint.route("/sessions/<id>/lines", methods=["POST"])
@blueprint.arguments(requests.View(), location="query")
@blueprint.arguments(requests.NewMove())
@blueprint.response(200, typed(Tried), headers=ETAG)
def write_line(query: dict[str, Any], move: dict[str, Any], id: str) -> Response:
    """A move's line and its problems, storing nothing"""
    access().require_recorder(as_played=False)
    return reply(try_move(open_replay(id, query)[1], move if "type" in move else move["text"]))
