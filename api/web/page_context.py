"""What every page of a session starts from."""

from typing import Any

from flask import g, request
from marshmallow import EXCLUDE, Schema, ValidationError
from werkzeug.exceptions import BadRequest

from api.http.context import open_replay
from api.http.requests import View, count
from journal import Replay
from journal.session.aggregate import Session


class PageView(View):
    of = count()


def query(schema: type[Schema] = View) -> dict[str, Any]:
    """A form sends the fields that were left empty too."""
    try:
        loaded: dict[str, Any] = schema(unknown=EXCLUDE).load(
            {key: value for key, value in request.args.items() if value}
        )
    except ValidationError as error:
        raise BadRequest(f"This address has a bad {', '.join(error.messages)}.") from None
    return loaded


def viewed(session_id: str) -> tuple[Session, Replay]:
    return open_view(session_id, query(PageView))


def open_view(session_id: str, view: dict[str, Any]) -> tuple[Session, Replay]:
    """`of` is the revision in which `step` was counted, so an address outlasts amendments."""
    g.session_id, wanted = session_id, dict(view)
    step = wanted.pop("step", None)
    session, replay = open_replay(session_id, wanted)
    if step is None or wanted.get("of") in (None, replay.revision):
        return session, replay.at(step)
    return session, replay.where(session.replay(wanted["of"]).at(step))
