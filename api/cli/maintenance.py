"""The commands that look after the archive as a whole."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

import click

from api.cli.options import author_option, json_option, open_archive
from api.cli.outputs import drafted
from api.cli.terminal import progress, show, show_json, tell
from journal import Archive, Conflict, Damaged, Manifest, NotFound, Place, PurgePlan
from journal.errors import Corrupt
from journal.plurals import plural
from journal.progress import Progress
from projections.indexes import upkeep
from projections.indexes.catalogue import Catalogue
from projections.model.text import excerpt

_PLACES_LISTED = 12  # for each session, before a purge
_EXCERPT_WIDTH = 80


@click.command()
@json_option
def rebuild(as_json: bool) -> None:
    """Remake the stored projections from the events alone."""
    with progress("Rebuilding") as advance:
        sessions = upkeep.rebuild(open_archive(), advance)
    if as_json:
        show_json({"sessions": sessions})
    tell(f"Rebuilt the projections of {plural(sessions, 'session')}")


@click.command()
@click.option("--digest", help="One that verify or backup printed earlier, to check against.")
@json_option
def verify(digest: str | None, as_json: bool) -> None:
    """Check the events, pictures, sound and projections, and print a digest to keep elsewhere."""
    with progress("Verifying") as advance:
        verdict = upkeep.verify(open_archive(), digest and digest.strip(), advance)
    if as_json:
        show_json({"ok": not verdict.faults, **vars(verdict)})
    else:
        show("\n".join(verdict.faults) or verdict.digest)
    if verdict.faults:
        sys.exit(1)
    if not verdict.events:
        tell(f"warning: the archive {open_archive().name} is empty")
        return
    tell(f"{plural(verdict.events, 'event')} in {plural(verdict.sessions, 'session')}: all is well")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--salvage", is_flag=True, help="Leave out what is damaged, and list it.")
@json_option
def backup(file: Path, force: bool, salvage: bool, as_json: bool) -> None:
    """Write the whole archive to one file."""
    if file.exists() and not force:
        raise Conflict(f"{file} exists; choose another name, or pass --force")
    try:
        archive = open_archive()
        _check_target(file, archive)
        manifest = _write_backup(file, partial(archive.back_up, salvage=salvage))
    except Corrupt:
        if not salvage:
            raise
        _refuse_to_replace(file)
        location = click.get_current_context().meta.get("database")
        manifest = _write_backup(file, partial(Archive.rescue, location))
        tell("The archive's file is damaged. Keep it, and restore this backup into a new one")
    _report("Backed up", manifest, as_json)


def _check_target(file: Path, archive: Archive) -> None:
    if file.resolve() == Path(archive.name).resolve():
        raise Conflict(f"{file} is the archive itself")
    # A scheduled job that has lost its TUONELA_DATABASE opens a new archive.
    if archive.is_empty():
        if file.exists():
            raise Conflict(f"The archive {archive.name} is empty, so {file} was kept")
        tell(f"warning: the archive {archive.name} is empty")


def _write_backup(file: Path, write: Callable[[IO[bytes], Progress], Manifest]) -> Manifest:
    with progress("Backing up") as advance, drafted(file, mode=0o600) as out:
        manifest = write(out, advance)
        if manifest.losses:
            _refuse_to_replace(file)
    return manifest


def _refuse_to_replace(file: Path) -> None:
    """Keep an existing backup. With --force, a scheduled salvage would replace a whole one."""
    if file.exists():
        raise Conflict(f"{file} may hold what is now damaged, and was kept; choose another name")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--links", is_flag=True, help="Bring back share links, even those revoked since.")
@json_option
def restore(file: Path, links: bool, as_json: bool) -> None:
    """Fill an empty archive from a backup."""
    archive = open_archive()
    with progress("Restoring") as advance:
        manifest = archive.restore(file, advance, links=links)
    with progress("Indexing") as advance:
        upkeep.rebuild(archive, advance)
    _report("Restored", manifest, as_json)
    shared = plural(manifest.links, "share link")
    if links:
        tell(f"Restored {shared}, as of {manifest.made}. Revoke again any that was revoked since")
    elif manifest.links:
        tell(f"Left out {shared}. To keep them, restore with --links")


def _report(done: str, manifest: Manifest, as_json: bool) -> None:
    if as_json:
        keys = ("sessions", "events", "digest", *(["losses"] if manifest.losses else []))
        show_json({key: getattr(manifest, key) for key in keys})
    else:
        show(manifest.digest)
    tell(f"{done} {plural(manifest.events, 'event')} in {plural(manifest.sessions, 'session')}")
    if manifest.losses:
        tell("This is a salvage. What it lacks is kept, as it was found, in the file's damaged/:")
    for loss in manifest.losses:
        tell(f"  {loss.message}")


# Purging.


@click.command()
@click.argument("session")
@click.option("--step", metavar="N", help="Only the words of this step, or of a range such as 3-7.")
@click.option(
    "--revision",
    type=click.IntRange(0),
    help="The revision in which --step is counted. Default: the latest.",
)
@click.option("--reason", default="", help="Kept on the tombstone.")
@author_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(
    session: str, step: str | None, revision: int | None, reason: str, author: str, yes: bool
) -> None:
    """Erase a session, a passage of one, or a world, for good."""
    if revision is not None and step is None:
        raise click.UsageError("--revision says where to count --step, so give that too.")
    archive = open_archive()
    session = Catalogue(archive).find(session)
    if step is None:
        _purge_session(archive, session, reason, yes=yes)
        return
    plan = archive.plan_purge(session, step, revision)
    if plan.going:
        _tell_plan(plan)
        _ask(yes=yes)
    archive.purge_passage(plan, reason, author=author)
    if not plan.going:
        tell("That was purged already.")
        return
    _tell_erased(archive)
    if plan.staying:
        tell(f"Its words are still in {plural(len(plan.staying), 'other place')}, as listed above.")


def _purge_session(archive: Archive, session: str, reason: str, *, yes: bool) -> None:
    name = session
    with suppress(Damaged, NotFound):
        name = f"“{archive.replay(session).header.title}” ({session})"
    with suppress(Damaged, NotFound):
        name = f"every copy of the world “{archive.worlds.get(session).title}” ({session}),"
    tell(f"This erases {name} with every revision, photograph and sound. It cannot be undone.")
    if copies := archive.copies_of(session):
        tell("These hold copies of its words, and go with it, whatever was added to them since:")
    for copy in copies:
        kind = "what-if" if copy.opened.parent else "game"
        steps = plural(len(copy.latest.steps), "step")
        tell(f"  The {kind} “{copy.latest.header.title}” ({copy.id}), {steps}")
    if worlds := archive.worlds_left_by([session, *(copy.id for copy in copies)]):
        tell("It is its campaign's last session, so the sheets and notes of these worlds go too:")
        tell("\n".join(f"  {world}" for world in worlds))
    _ask(yes=yes)
    if late := set(archive.purge(session, reason)) - {copy.id for copy in copies}:
        tell(f"These copies were made meanwhile, and went too: {' '.join(sorted(late))}")
    _tell_erased(archive)


def _tell_erased(archive: Archive) -> None:
    tell("Erased. Earlier backups and exports still hold it, and earlier digests no longer match.")
    if not archive.can_clear_its_files:
        tell("PostgreSQL can keep the old bytes in its own files until it writes over them.")


def _ask(*, yes: bool) -> None:
    if not (yes or click.confirm("Erase it?", err=True)):
        raise Conflict("Nothing was erased.")


def _tell_plan(plan: PurgePlan) -> None:
    tell("This erases these words from every revision. A move stays, up to its colon.")
    _list(plan.going, most=_PLACES_LISTED)
    if plan.has_sound:
        tell("Their sound is erased too, with whatever anyone else said at the same time.")
    for book, texts in plan.edits.items():
        _quote(
            f"In the books of the {book.holder} {book.of}, as a rewording or a quotation:", texts
        )
    if plan.reasons:
        _quote("In the reasons given for changes, as a quotation:", plan.reasons)
    if plan.staying:
        tell("These repeat some of the words, and stay. Purge a step by its number or id:")
        _list(plan.staying, most=len(plan.staying))
    if plan.unread:
        tell(f"These sessions are damaged, and were not looked through: {' '.join(plan.unread)}")
    if plan.leaves_digest:
        tell(
            "Its export gave it no id, so a digest of the message stays, to keep it out of later "
            "imports. An archivist who guessed it exactly could check their guess against that."
        )
    tell("It cannot be undone.")


def _quote(heading: str, texts: list[str]) -> None:
    tell("\n    ".join([f"  {heading}", *(excerpt(text, _EXCERPT_WIDTH) for text in texts)]))


def _list(places: list[Place], most: int) -> None:
    for (session, title), run in groupby(places, lambda place: (place.session, place.title)):
        own = list(run)
        tell(f"  In “{title}” ({session}):")
        for place in own[:most]:
            tell(f"    {_named(place)}: {excerpt(place.text, _EXCERPT_WIDTH)}")
        if own[most:]:
            tell(f"    and {len(own) - most:,} more, the last in {_named(own[-1])}")


def _named(place: Place) -> str:
    if place.number:
        return f"step {place.number}"
    return f"removed step {place.step}" if place.step else "the header"
