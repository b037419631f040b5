"""A site or a vault, as a zip."""

from typing import Any

from flask import Response, current_app
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from api.http.context import access
from api.http.jobs import long_request, respond_by_job
from api.http.respond import FILE_NAME, content, file
from api.publication.audience import Audience
from api.publication.site import site
from api.publication.vault import vault
from journal import Conflict
from journal.filenames import file_name
from journal.progress import Stages
from projections.publishing.build import ZIP, zipped

blueprint = Blueprint("publications", __name__, description="A static site or a vault, as a zip")

_ZIP = {
    200: {
        "description": "What a spectator may see",
        "headers": FILE_NAME,
        **content(ZIP),
    }
}


class PublicationQuery(Schema):
    format = fields.String(load_default="site", validate=validate.OneOf(["site", "vault"]))
    table_talk = fields.Boolean(load_default=False)


@blueprint.route("/sessions/<id>/publication")
@blueprint.doc(responses=_ZIP)
@blueprint.arguments(PublicationQuery(), location="query")
@long_request
def session_publication(query: dict[str, Any], id: str) -> Response:
    """One session, as a static site or an Obsidian vault"""
    return respond_by_job(_of_session, id, query)


def _of_session(id: str, query: dict[str, Any], stage: Stages) -> Response:
    session = access().session(id).id
    audience = Audience(access().archive, session=session, table_talk=query["table_talk"])
    if not audience.entries:
        raise Conflict("A what-if or a withdrawn session is not public, so it cannot be published")
    return _zip(audience, audience.entries[0]["title"], query["format"], stage)


@blueprint.route("/campaigns/<path:campaign>/publication")
@blueprint.doc(responses=_ZIP)
@blueprint.arguments(PublicationQuery(), location="query")
@long_request
def campaign_publication(query: dict[str, Any], campaign: str) -> Response:
    """A campaign, as a static site or an Obsidian vault"""
    return respond_by_job(_of_campaign, campaign, query)


def _of_campaign(campaign: str, query: dict[str, Any], stage: Stages) -> Response:
    name = access().campaign(campaign).name
    audience = Audience(
        access().archive,
        campaign=name,
        session=access().grant.session,
        table_talk=query["table_talk"],
    )
    return _zip(audience, name, query["format"], stage)


def _zip(audience: Audience, title: str, format: str, stage: Stages) -> Response:
    advance = stage(f"Making the {format}")
    files = site(current_app, audience, advance) if format == "site" else vault(audience)
    stage("Packing")
    return file(zipped(files), ZIP, file_name(f"{title} ({format})", "zip"), save=True)
