"""The commands that make books, edit them, and attach their pictures."""

import shlex
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from api.cli.options import (
    Command,
    author_option,
    encoding_option,
    json_option,
    open_archive,
    order_option,
    read_file,
)
from api.cli.outputs import output_options, pictures_beside, write_files
from api.cli.subjects import SessionOrCampaign, Subject, with_subject
from api.cli.terminal import progress, show, show_document, show_json, tell, warn_of_missing
from journal import NotFound, Replay, limits
from journal.archive import Subject as Pictured
from journal.engine.names import SPECTATOR
from journal.manuscript.events import Revised
from journal.plurals import plural
from journal.session.aggregate import Session
from projections import Manuscript, draft, open_campaign, open_manuscript, revise
from projections.books import book
from projections.campaign import linking
from projections.games import lens_of
from projections.indexes.catalogue import Catalogue
from projections.manuscript.revising import Changed
from projections.manuscript.view import ManuscriptView
from projections.model.text import excerpt
from projections.publishing.formats import FORMATS, PAPERS


def _book_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.option(
            "--format",
            type=click.Choice(FORMATS.names),
            help="The book's format. Default: the ending of the -o file, or md.",
        ),
        order_option,
        click.option("--mechanics", is_flag=True, help="Put dice and counts in the margin."),
        click.option("--unedited", is_flag=True, help="As generated, without its edits."),
        click.option("--scenes", metavar="3-7", help="Only these, numbered as in the timeline."),
        click.option(
            "--last", type=click.IntRange(1), metavar="N", help="Only the last N evenings."
        ),
        click.option(
            "--evenings", metavar="FIRST..LAST", help="Only these, by number, date or name."
        ),
        click.option("--words", type=int, metavar="N", help="Abridge it to at most N words."),
        click.option(
            "--paper",
            type=click.Choice(PAPERS),
            default="a5",
            show_default=True,
            help="The size of a PDF's pages.",
        ),
        click.option("--print", is_flag=True, help="A PDF as a print shop wants it."),
        click.option("--server", default="", metavar="URL", help="Link the HTML to replays there."),
        click.option("--voices", is_flag=True, help="In HTML, add the players' recorded voices."),
        output_options,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=SessionOrCampaign)
@partial(with_subject, is_for_book=True)
@click.argument("character")
@_book_options
def narrative(subject: Subject, character: str, **options: Any) -> None:
    """A character's last days, in one SESSION or through a --campaign."""
    _make_book(subject, character, **options)
    _advise(subject, is_abridged=bool(options["words"]))


def _advise(subject: Subject, *, is_abridged: bool) -> None:
    """Say how to get a better story from a record that nobody has looked over."""
    archive = open_archive()
    # The last session stands for the rest, since a campaign is looked over from its start.
    last = archive.session(
        subject.session if isinstance(subject, Replay) else [*subject.titles][-1]
    )
    if _is_raw(last):
        campaign = last.latest.header.campaign
        where = f"--campaign {shlex.quote(campaign)}" if campaign else last.id[:8]
        tell(
            "note: Nobody has looked over this record, so the story may hold table talk and lack"
            f" scenes and deaths. For a better one, run: tuonela propose {where} --accept"
            + ("" if is_abridged else "\nFor a shorter one, add --words 8000.")
        )


def _is_raw(session: Session) -> bool:
    """Whether it is a chat or a transcript that is still as it was imported."""
    replay = session.latest
    is_marked = session.answers or any(own.origin != "importer" for own in session.amendments)
    if is_marked or session.live or replay.game.has_seats:
        return False
    # Someone who wrote a log with scenes has looked it over.
    is_framed = any(scene.kind != "evening" for scene in lens_of(replay).scenes(replay))
    return not is_framed or any(step.source for step in replay.steps)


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
        _make_book(archive.replay(Catalogue(archive).find(session)), None, **options)
    elif campaign:
        _make_book(open_campaign(archive, campaign, viewer=SPECTATOR), None, **options)


def _make_book(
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
        made = book(open_archive(), subject, character, format=format, progress=advance, **options)
    warn_of_missing(made.missing)
    is_text = made.media_type.startswith("text/")
    if output and output.is_dir():
        output /= made.name
    elif not output and not is_text and (as_json or sys.stdout.isatty()):
        output = Path(made.name)
    if output:
        write_files({output: made.content}, force=force)
    if as_json:
        show_json({"file": str(output)} if output else {"narrative": made.content.decode()})
    elif not output:
        show_document(made.content)


# Attaching pictures.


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


# Editing a book in the user's own editor.


def _with_manuscript(command: Command) -> Command:
    @click.argument("character", required=False)
    @wraps(command)
    def wrapper(session: str | None, campaign: str, character: str | None, **others: Any) -> None:
        archive = open_archive()
        found = None if session is None else Catalogue(archive).find(session)
        book = open_manuscript(archive, session=found, campaign=campaign, character=character)
        command(book, **others)

    return wrapper


@click.command("draft", cls=SessionOrCampaign)
@_with_manuscript
@output_options
@json_option
def draft_(manuscript: Manuscript, output: Path | None, force: bool, as_json: bool) -> None:
    """A book as Markdown to edit, with its edits so far."""
    made = draft(manuscript)
    if output:
        output = output / made.name if output.is_dir() else output
        files = {output.with_name(name): data for name, data in made.pictures.items()}
        files[output] = made.text.encode()
        write_files(files, force=force)
    if as_json:
        show_json({"file": str(output)} if output else {"draft": made.text})
    elif not output:
        show_document(made.text.encode())


@click.command("revise")
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@author_option
@encoding_option
@json_option
def revise_(file: str, as_json: bool, **options: Any) -> None:
    """Store how FILE differs from the draft that it came from."""
    text = read_file(file, limits.DRAFT_BYTES)
    done = revise(open_archive(), text, pictures=pictures_beside(Path(file)), **options)
    for warning in done.warnings:
        tell(f"warning: {warning}")
    if as_json:
        show_json(done)
        return
    for change in done.changes:
        show(f"line {change.line}: {_describe(change)}")
    count = plural(len(done.changes), "change")
    if done.stored:
        show(f"Stored {count} as revision {done.revision}. To edit further, take a new draft.")
    else:
        show(f"{count} would be stored." if done.changes else "Nothing has changed.")


def _describe(change: Changed) -> str:
    was, text = f"“{excerpt(change.was)}”", f"“{excerpt(change.text)}”"
    match change.action:
        case "set":
            return (
                f"set the {change.key} to {text}" if change.text else f"took off the {change.key}"
            )
        case "cut":
            return f"cut {was if change.was else 'a break or a picture'}"
        case "reword":
            return f"reworded {was} as {text}"
        case "chapter":
            return f"began the chapter {text}" if change.text else "added a break"
        case "picture":
            return f"placed the picture {text}" if change.text else "placed a picture"
        case _:
            return f"added {text}"


@click.command(cls=SessionOrCampaign)
@_with_manuscript
@json_option
def edits(manuscript: Manuscript, as_json: bool) -> None:
    """A book's revisions, and the edits that need a look or were set aside."""
    revisions = [
        {
            "revision": number,
            "author": revision.author,
            "at": revision.at,
            "summary": _summary(revision),
            "undone": number in manuscript.undone,
        }
        for number, revision in manuscript.revisions.items()
    ]
    lines = manuscript.edited.lines
    looks = [{"key": line.key, "text": line.text, "why": line.look} for line in lines if line.look]
    aside = [asdict(edit) for edit in manuscript.edited.set_aside]
    elsewhere = ManuscriptView(manuscript).elsewhere()
    if as_json:
        listed = {"need_a_look": looks, "set_aside": aside, "edited_elsewhere": elsewhere}
        show_json({"revisions": revisions, **listed})
        return
    if not (revisions or elsewhere):
        show("This book has not been edited.")
    for row in revisions:
        undone = " (undone)" if row["undone"] else ""
        show(f"{row['revision']:>3}  {row['at']}  {row['author']}: {row['summary']}{undone}")
    for other in elsewhere:
        show(f"{plural(other.passages, 'passage')} edited in {other.book}.")
    for heading, rows in (("Needs a look", looks), ("Set aside", aside)):
        if rows:
            show(f"\n{heading}:")
        for line in rows:
            show(f"  “{excerpt(line['text'])}”: {line['why']} ({line['key']})")


def _summary(revision: Revised) -> str:
    if revision.undoes:
        return f"undid revision {revision.undoes}"
    counts = Counter(edit.__struct_config__.tag for edit in revision.edits)
    names = ("in the front matter" if tag == "matter" else tag for tag in counts)
    return ", ".join(map("{:,} {}".format, counts.values(), names)) or "erased by a purge"


@click.command(cls=SessionOrCampaign)
@_with_manuscript
@click.option(
    "--revision",
    type=click.IntRange(1),
    help="The revision to undo, as edits lists it. Default: the last that still stands.",
)
@author_option
@json_option
def unrevise(manuscript: Manuscript, revision: int | None, author: str, as_json: bool) -> None:
    """Undo one revision of a book."""
    done = manuscript.undo(revision, author=author)
    undone = done.undoes if done else None
    if as_json:
        show_json({"undone": undone})
    else:
        show(f"Undid revision {undone}.")
