"""The commands that make books, and attach the pictures for them."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from api.cli.options import (
    Command,
    json_option,
    open_archive,
    order_option,
    read_file,
)
from api.cli.outputs import output_options, write_files
from api.cli.subjects import SessionOrCampaign, Subject, with_subject
from api.cli.terminal import progress, show_document, show_json, tell, warn_of_missing
from journal import NotFound, limits
from journal.archive import Subject as Pictured
from journal.engine.names import SPECTATOR
from projections import open_campaign
from projections.campaign import linking
from projections.indexes.catalogue import Catalogue
from projections.publishing.build import PAPERS, book
from projections.publishing.formats import FORMATS

# The commands that make books.


def _book_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.option("--format", type=click.Choice(FORMATS.names), help="Default: by -o, or md."),
        order_option,
        click.option("--mechanics", is_flag=True, help="Put dice and counts in the margin."),
        click.option("--unedited", is_flag=True, help="As generated, without its edits."),
        click.option("--scenes", metavar="3-7", help="Only these, numbered as in the timeline."),
        click.option(
            "--last", type=click.IntRange(1), metavar="N", help="Only the last N evenings."
        ),
        click.option("--paper", type=click.Choice(PAPERS), default="a5", show_default=True),
        click.option("--print", is_flag=True, help="A PDF as a print shop wants it."),
        click.option("--server", default="", metavar="URL", help="Link the HTML to replays there."),
        output_options,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=SessionOrCampaign)
@with_subject
@click.argument("character")
@_book_options
def narrative(subject: Subject, character: str, **options: Any) -> None:
    """A character's last days, in one SESSION or through a --campaign."""
    _bind(subject, character, **options)


@click.command("book")
@click.argument("session", required=False)
@click.option("--campaign", help="Bind this campaign, and not one session.")
@_book_options
def book_(session: str | None, campaign: str | None, **options: Any) -> None:
    """The story of a whole session or campaign."""
    if bool(session) == bool(campaign):
        raise click.UsageError("Name either a SESSION or a --campaign.")
    archive = open_archive()
    if session:
        _bind(archive.replay(Catalogue(archive).find(session)), None, **options)
    elif campaign:
        _bind(open_campaign(archive, campaign, viewer=SPECTATOR), None, **options)


def _bind(
    subject: Subject,
    character: str | None,
    format: Any,
    output: Path | None,
    force: bool,
    as_json: bool,
    **options: Any,
) -> None:
    suffix = output.suffix[1:].lower() if output else None
    usual = "pdf" if options["print"] else "md"
    format = format or (suffix if suffix in FORMATS.names else usual)
    with progress("Making the book") as advance:
        bound = book(open_archive(), subject, character, format=format, progress=advance, **options)
    warn_of_missing(bound.missing)
    is_text = bound.media_type.startswith("text/")
    if output and output.is_dir():
        output /= bound.name
    elif not output and not is_text and (as_json or sys.stdout.isatty()):
        output = Path(bound.name)
    if output:
        write_files({output: bound.content}, force=force)
    if as_json:
        show_json({"file": str(output)} if output else {"narrative": bound.content.decode()})
    elif not output:
        show_document(bound.content)


# `attach`.


@click.command(cls=SessionOrCampaign)
@click.argument("name")
@click.argument("file", required=False)
@click.option("--remove", is_flag=True, help="Take the picture off.")
@click.option(
    "--character", is_flag=True, help="NAME is the character, though a memento shares it."
)
def attach(
    session: str | None, campaign: str, name: str, file: str | None, remove: bool, character: bool
) -> None:
    """Attach a picture to a memento, an item or a character."""
    if bool(file) == remove:
        raise click.UsageError("Give either a FILE or --remove.")
    picture = read_file(file, limits.PICTURE_BYTES) if file else None
    if session is None:
        name = _in_campaign(campaign, name, character, picture)
    else:
        name = _in_session(session, name, character, picture)
    tell(f"{'Attached to' if file else 'Removed from'} {name}.")


def _in_session(wanted: str, name: str, character: bool, picture: bytes | None) -> str:
    archive = open_archive()
    session = archive.session(Catalogue(archive).find(wanted))
    subject: Pictured = "character" if character else "memento"
    try:
        name = linking.pictured_name(session.latest, subject, name)
    except NotFound:
        if not session.latest.table.roster.find(name):
            raise
        subject, name = "character", linking.pictured_name(session.latest, "character", name)
    if picture is None and (subject, name) not in session.photographs:
        raise NotFound(f"There is no photograph of {name}")
    archive.attach(session, subject, name, picture)
    return name


def _in_campaign(wanted: str, name: str, character: bool, picture: bytes | None) -> str:
    campaign = open_campaign(open_archive(), wanted)
    find = campaign.identities.find
    identity = find(name, "character") if character else find(name, "object", "character")
    if picture is None and not campaign.photograph(identity):
        raise NotFound(f"There is no photograph of {identity.name}")
    linking.attach(open_archive(), campaign, identity, picture)
    return identity.name
