"""The commands for editing a book in one's own editor."""

from collections import Counter
from functools import wraps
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
    read_file,
)
from api.cli.outputs import output_options, pictures_beside, write_files
from api.cli.subjects import SessionOrCampaign
from api.cli.terminal import show, show_document, show_json, tell
from journal import limits
from journal.manuscript.events import Revised
from projections import Manuscript, draft, open_manuscript, revise
from projections.indexes.catalogue import Catalogue
from projections.manuscript.revising import Changed
from projections.manuscript.view import ManuscriptView
from projections.model.text import excerpt, plural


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
        files = {output.with_name(name): each for name, each in made.pictures.items()}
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
    for each in done.changes:
        show(f"line {each.line}: {_said(each)}")
    count = plural(len(done.changes), "change")
    if done.stored:
        show(f"Stored {count} as revision {done.revision}. To edit further, take a new draft.")
    else:
        show(f"{count} would be stored." if done.changes else "Nothing has changed.")


def _said(change: Changed) -> str:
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
            "author": each.author,
            "at": each.at,
            "summary": _summary(each),
            "undone": number in manuscript.undone,
        }
        for number, each in manuscript.revisions.items()
    ]
    lines = manuscript.edited.lines
    looks = [{"key": e.key, "text": e.text, "why": e.look} for e in lines if e.look]
    aside = [asdict(each) for each in manuscript.edited.set_aside]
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
        for each in rows:
            show(f"  “{excerpt(each['text'])}”: {each['why']} ({each['key']})")


def _summary(revision: Revised) -> str:
    if revision.undoes:
        return f"undid revision {revision.undoes}"
    counts = Counter(edit.__struct_config__.tag for edit in revision.edits)
    names = ("in the front matter" if tag == "matter" else tag for tag in counts)
    return ", ".join(map("{:,} {}".format, counts.values(), names)) or "erased by a purge"


@click.command(cls=SessionOrCampaign)
@_with_manuscript
@click.option("--revision", type=click.IntRange(1), help="Default: the last that still stands.")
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
