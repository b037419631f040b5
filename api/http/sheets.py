"""Sheets to bring to the table."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from api.http import request_schemas
from api.http.context import access, open_replay
from api.http.openapi_parts import FILE_NAME, content
from api.http.respond import printed
from projections import printed_sheet
from projections.session.views import name_of

blueprint = Blueprint("sheets", __name__, description="Sheets to bring to the table")
Query = dict[str, Any]

_SHEET = {
    200: {
        "description": "One page",
        "headers": FILE_NAME,
        **content("application/pdf"),
    }
}


@blueprint.route("/sessions/<id>/characters/<character>/sheet.pdf")
@blueprint.doc(responses=_SHEET)
@blueprint.arguments(request_schemas.SheetQuery(), location="query")
def session_sheet(query: Query, id: str, character: str) -> Response:
    """A character's sheet, to print"""
    session, replay = open_replay(id, query)
    portrait = access().photograph(session, "character", name_of(replay, "character", character))
    options = {"paper": query["paper"], "photograph": portrait}
    return printed(printed_sheet(access().archive, replay, character, **options))


@blueprint.route("/campaigns/<path:campaign>/characters/<character>/sheet.pdf")
@blueprint.doc(responses=_SHEET)
@blueprint.arguments(request_schemas.CampaignSheetQuery(), location="query")
def campaign_sheet(query: Query, campaign: str, character: str) -> Response:
    """A character's continuing sheet, to print"""
    paper = query.pop("paper")
    found = access().campaign(campaign, **query)
    return printed(printed_sheet(access().archive, found, character, paper=paper))
