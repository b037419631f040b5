"""Making, listing and adding to sessions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NotRequired

from flask import Response, g, request, url_for
from flask_smorest import Blueprint
from msgspec import Struct
from werkzeug.exceptions import UnsupportedMediaType

from api.access import NextMove
from api.http import requests
from api.http.context import access, open_replay, services, use_link_to
from api.http.jobs import (
    FEW_BYTES,
    DiskUpload,
    Upload,
    are_small,
    file_sent,
    is_short_body,
    long_request,
    respond_by_job,
    tracks_sent,
)
from api.http.requests import Body, Query
from api.http.respond import (
    CONDITIONAL,
    ETAG,
    LINES,
    LINK,
    LOCATION,
    REPEATABLE,
    conditions,
    content,
    new_id,
    page,
    reply,
    typed,
)
from journal import ChatOptions, Problem, Receipt, Replay, TuonelaError, limits
from journal.errors import TooLarge, refusal
from journal.importers.registry import is_chat
from journal.importing import reading
from journal.importing.batches import Batch, Single
from journal.importing.joint_reading import read_together
from journal.importing.report import Check, Report
from journal.logfile.header import Edition
from journal.logfile.log import Log
from journal.progress import FileCount, Stages, unreported
from journal.session.aggregate import Session
from journal.session.next_move import Form, Tried, forms, suggestions, try_move
from projections.campaign.opening import doubts
from projections.indexes.catalogue import CatalogueEntry, entry
from projections.indexes.upkeep import catch_up
from projections.session.amendments import Preview, preview
from projections.session.views import CausedEvent, events_of_steps
from projections.suggestions.spoken_names import public_names

blueprint = Blueprint("sessions", __name__, description="The catalogue, and recording")
blueprint.ARGUMENTS_PARSER = requests.MoveParser()

Uploads = Sequence[Upload | DiskUpload]


class SessionView(CatalogueEntry):
    flags: list[Problem]


class Imported(SessionView, Report):
    """`amendments` are those of a reread."""

    created: bool
    added: int
    warnings: list[Problem]
    edited_copy_of: str | None
    sessions: NotRequired[list[str]]
    amendments: NotRequired[list[Preview]]


class Recorded(Struct):
    step: int
    first_step: int
    revision: int
    text: str
    events: list[CausedEvent]
    flags: list[Problem]
    warnings: list[Problem]


def describe(session: Session, replay: Replay) -> SessionView:
    return {**entry(session, replay), "flags": list(replay.flags)}


@blueprint.route("/sessions", methods=["GET"])
@blueprint.arguments(requests.CatalogueQuery(), location="query")
@blueprint.response(200, typed(list[CatalogueEntry]), headers=LINK)
def list_sessions(query: Query) -> Response:
    """The catalogue, in the order in which the sessions were played"""
    entries = access().catalogue(**query | {"limit": query["limit"] + 1})
    return page(entries, query["limit"], "id")


def _admit_upload() -> None:
    access().require_archivist()
    request.max_content_length = limits.EXPORT_BYTES + 1 if request.is_json else limits.ZIP_BYTES


@blueprint.route("/sessions", methods=["POST"])
@blueprint.doc(headers=REPEATABLE)
@blueprint.doc(requestBody=content("text/markdown", "application/octet-stream"))
@blueprint.arguments(requests.ImportOrRereadQuery(), location="query")
@blueprint.alt_response(
    200, schema=typed(Imported), description="Already there, or read again", success=True
)
@blueprint.response(201, typed(Imported), headers=LOCATION)
@long_request
def create_session(query: Query) -> Response:
    """Import a log, a chat, a recording or a zipped folder, or open an empty session from JSON"""
    _admit_upload()
    is_json = request.is_json and not query["reread"]
    if is_json and is_short_body() and not is_chat(request.get_data()):
        fields = blueprint.ARGUMENTS_PARSER.parse(requests.NewSession(), location="json")
        use_link_to(fields.get("campaign"))
        access().require_campaign(fields.get("campaign"))
        return created(access().archive.start(**fields, new_id=new_id(access().grant.id)))
    uploads = _uploads(query)
    work = _import_long_json if is_json and not is_short_body() else _import
    return respond_by_job(work, uploads, query, quick=are_small(uploads))


def _import_long_json(uploads: Uploads, query: Query, stage: Stages) -> Response:
    """Import only a known export. Other JSON, such as a log in a string, could pass for notes."""
    stage("Reading the file")
    if not (isinstance(uploads[0], Upload) and is_chat(uploads[0].read())):
        raise TooLarge(
            "this is no export that Tuonela reads, "
            f"and JSON for a new session can be at most {FEW_BYTES // 1000} kB"
        )
    return _import(uploads, query, stage)


def _import(uploads: Uploads, query: Query, stage: Stages) -> Response:
    archive, options = services().archive, _options(query)
    stage("Reading the file")
    file = _read(uploads, query, options)
    campaign = file.header.campaign if isinstance(file, Log) else options.campaign
    use_link_to(campaign)
    access().require_campaign(campaign)
    options = _options(query)  # again, since the link may have changed
    hearing = replace(options.hearing, names=partial(public_names, archive), stages=stage)
    options = replace(options, hearing=hearing)
    if query["reread"]:
        return _reread(file, options, query, stage)
    count = FileCount("Importing", stage)
    imported = archive.import_file(
        file, options, as_played=query["as_played"], progress=count.within_file, files=count.files
    )
    _index(stage)
    if not imported.receipts:
        return _of_sheets_alone(imported.report, imported.warnings)
    first = next((receipt for receipt in imported.receipts if receipt.added), imported.receipts[-1])
    first = imported.receipts[0] if "together" in imported.report else first
    sessions = [receipt.session for receipt in imported.receipts]
    rereadable = not isinstance(file, Log) and not all(
        receipt.created for receipt in imported.receipts
    )
    warnings = [*imported.warnings]
    for receipt in imported.receipts:
        if receipt.added:
            replay = archive.replay(receipt.session)
            warnings += doubts(access().campaign, replay, receipt.steps - receipt.added)
    return created(
        replace(first, warnings=warnings),
        sessions=sessions,
        rereadable=rereadable,
        **imported.report,
    )


def _of_sheets_alone(report: Report, warnings: list[Problem], **more: Any) -> Response:
    """Answer for a world with no chat. Its campaign's last session stands in for one of its own."""
    is_new = any(world["new_copies"] for world in report["found"])
    entries = access().catalogue(campaign=report["found"][0]["campaign"])
    if not entries:
        raise refusal("this is not stored yet, so it cannot be read again", None, "FOLDER")
    session = services().archive.session(entries[-1]["id"])
    receipt = Receipt.of(session, created=is_new and not more, warnings=warnings)
    return created(replace(receipt, added=0), sessions=[], **report, **more)


def _index(stage: Stages) -> None:
    """Index the import, to spare the next search the work. The import stands even if this fails."""
    if stage is not unreported:  # in a worker
        stage("Indexing")
        with suppress(TuonelaError):
            catch_up(services().archive)


def _reread(file: Single | Batch, options: ChatOptions, query: Query, stage: Stages) -> Response:
    archive = services().archive
    count = FileCount("Comparing it with what is stored", stage)
    again = archive.reread(
        file,
        options,
        author=access().author,
        as_played=query["as_played"],
        dry_run=query["dry_run"],
        files=count.files,
    )
    _index(stage)
    sessions = [amended.after.session for amended in again.amendments]
    found = Report(found=again.found) if again.found else Report()
    if not sessions:
        return _of_sheets_alone(found, again.warnings, amendments=[])
    receipt = Receipt.of(archive.session(sessions[0]), created=False, warnings=again.warnings)
    return created(
        receipt,
        sessions=sessions,
        amendments=list(map(preview, again.amendments)),
        message_changes=again.changes,
        **found,
    )


@blueprint.route("/checks", methods=["POST"])
@blueprint.doc(requestBody=content("text/markdown", "application/octet-stream"))
@blueprint.arguments(requests.ImportQuery(), location="query")
@blueprint.response(200, typed(Check))
@long_request
def check(query: Query) -> Response:
    """List a file's problems, storing nothing"""
    _admit_upload()
    uploads = _uploads(query)
    return respond_by_job(_check, uploads, query, quick=are_small(uploads))


def _check(uploads: Uploads, query: Query, stage: Stages) -> Response:
    archive, options, count = services().archive, _options(query), FileCount("Checking", stage)
    read = partial(_read, uploads, query, options)
    report = archive.dry_run_import(
        read, options, as_played=query["as_played"], progress=count.within_file, files=count.files
    )
    return reply(report)


def _options(query: Query) -> ChatOptions:
    options: ChatOptions = query["options"]
    own = access().grant.campaign
    return replace(options, campaign=options.campaign or own, within=own)


def _uploads(query: Query) -> Uploads:
    if query["together"] != (request.mimetype == "multipart/form-data"):
        raise UnsupportedMediaType(
            "Send the file itself as the body, as text/markdown. "
            "Only one evening's files, with ?together=true, are sent as multipart/form-data."
        )
    return tracks_sent() if query["together"] else [file_sent(query["name"])]


def _read(uploads: Uploads, query: Query, options: ChatOptions) -> Single | Batch:
    if query["together"]:
        files = ((f.name, f.path if isinstance(f, DiskUpload) else f.read()) for f in uploads)
        return read_together(files, options, None)
    [body] = uploads
    if isinstance(body, DiskUpload):
        return reading.read_path(body.path, options, None, body.name or "Upload")
    return reading.read_file(body.read(), options, body.charset, query["name"])


def created(receipt: Receipt, **more: Any) -> Response:
    about = {
        **describe(*open_replay(receipt.session, {})),
        "created": receipt.created,
        "added": receipt.added,
        "warnings": receipt.warnings,
        "edited_copy_of": receipt.edited_copy_of,
        **more,
    }
    response = reply(about, 201 if receipt.created else 200)
    response.headers["Location"] = url_for("sessions.show_session", id=receipt.session)
    return response


@blueprint.route("/sessions/<id>", methods=["GET"])
@blueprint.arguments(requests.View(), location="query")
@blueprint.response(200, typed(SessionView), headers=ETAG)
def show_session(query: Query, id: str) -> Response:
    """One session, with its flags"""
    return reply(describe(*open_replay(id, query)))


@blueprint.route("/sessions/<id>/moves", methods=["POST"])
@blueprint.doc(headers=CONDITIONAL)
@blueprint.arguments(requests.MoveQuery(), location="query")
@blueprint.arguments(requests.NewMove())
@blueprint.response(201, typed(Recorded), headers=ETAG)
def record_move(query: Query, move: Body, id: str) -> Response:
    """Record a move or a paragraph"""
    caller = access()
    given = move if "type" in move else move["text"]
    next_move = NextMove(caller, given, query["as_played"], query.get("viewer"))
    done, replay = next_move.record(id, conditions())
    g.etag = Edition(done.revision, done.step)
    steps = replay.steps[done.first - 1 : done.step]
    return reply(
        Recorded(
            step=done.step,
            first_step=done.first,
            revision=done.revision,
            text="\n".join(step.text for step in steps),
            events=events_of_steps(replay, done.first),
            flags=replay.flags_after(done.first - 1),
            warnings=[*done.warnings, *doubts(caller.campaign, replay, done.first - 1)],
        ),
        201,
    )


@blueprint.route("/sessions/<id>/suggestions")
@blueprint.doc(responses={200: LINES})
@blueprint.arguments(requests.Viewed(), location="query")
def suggest_moves(query: Query, id: str) -> Response:
    """The moves that could come next"""
    session, replay = open_replay(id, query)
    return reply(suggestions(replay, access().own_viewer(session)))


# Making a move without its notation.


@blueprint.route("/sessions/<id>/forms")
@blueprint.arguments(requests.View(), location="query")
@blueprint.response(200, typed(list[Form]), headers=ETAG)
def list_forms(query: Query, id: str) -> Response:
    """Each move's fields, with the choices that the table offers"""
    session, replay = open_replay(id, query)
    return reply(forms(replay, access().own_viewer(session)))


@blueprint.route("/sessions/<id>/lines", methods=["POST"])
@blueprint.arguments(requests.View(), location="query")
@blueprint.arguments(requests.NewMove())
@blueprint.response(200, typed(Tried), headers=ETAG)
def write_line(query: Query, move: Body, id: str) -> Response:
    """A move's line and its problems, storing nothing"""
    access().require_recorder(as_played=False)
    return reply(try_move(open_replay(id, query)[1], move if "type" in move else move["text"]))
