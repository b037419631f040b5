"""The page on which an archivist marks up a record."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from api.http.context import access, authenticate
from api.web.page_context import viewed
from api.web.paging import paged
from projections.session.amendments import kinds_offered

blueprint = Blueprint("marker", __name__)
blueprint.before_request(authenticate)

_PAGE = 50


@blueprint.get("/sessions/<id>/markup")
def markup(id: str) -> str | Response:
    """`step` leads to the page that holds it."""
    session, replay = viewed(id)
    access().require_archivist()
    if "step" in request.args:
        page = max(replay.step - 1, 0) // _PAGE + 1
        hands, anchor = request.args.get("hands"), f"step-{replay.step}"
        return redirect(url_for(".markup", id=id, page=page, hands=hands, _anchor=anchor))
    latest = session.latest
    return render_template(
        "markup.html",
        replay=latest,
        page=paged(latest.steps, _PAGE),
        kinds=kinds_offered(latest),
    )
