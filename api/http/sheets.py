"""Sheets to bring to the table."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from api.http import requests
from api.http.context import access, open_scope
from api.http.respond import FILE_NAME, content, printed
from projections import printed_sheet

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
@blueprint.arguments(requests.SheetQuery(), location="query")
def session_sheet(query: Query, id: str, character: str) -> Response:
    """A character's sheet, to print"""
    return _printed(query, character, id=id)


@blueprint.route("/campaigns/<path:campaign>/characters/<character>/sheet.pdf")
@blueprint.doc(responses=_SHEET)
@blueprint.arguments(requests.CampaignSheetQuery(), location="query")
def campaign_sheet(query: Query, campaign: str, character: str) -> Response:
    """A character's continuing sheet, to print"""
    return _printed(query, character, campaign=campaign)


def _printed(query: Query, character: str, **named: str) -> Response:
    paper = query.pop("paper")
    scope = open_scope(query, named)
    portrait = access().portrait(scope, scope.character(character))
    sheet = printed_sheet(access().archive, scope, character, paper=paper, photograph=portrait)
    return printed(sheet)
