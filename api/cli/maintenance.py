"""The commands that look after the archive as a whole."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import click

from api.cli.options import json_option, open_archive
from api.cli.outputs import drafted
from api.cli.terminal import progress, show, show_json, tell
from journal import Archive, Conflict, Manifest
from journal.errors import Corrupt
from journal.progress import Progress
from projections.indexes import upkeep
from projections.model.player_text import plural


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
    """Check the events, photographs and projections, and print a digest to keep elsewhere."""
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
        manifest = _written(file, partial(archive.back_up, salvage=salvage))
    except Corrupt:
        if not salvage:
            raise
        _keep(file)
        location = click.get_current_context().meta.get("database")
        manifest = _written(file, partial(Archive.rescue, location))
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


def _written(file: Path, write: Callable[[IO[bytes], Progress], Manifest]) -> Manifest:
    with progress("Backing up") as advance, drafted(file, mode=0o600) as out:
        manifest = write(out, advance)
        if manifest.losses:
            _keep(file)
    return manifest


def _keep(file: Path) -> None:
    """Under --force, a scheduled job would put a salvage in the place of the last whole backup."""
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
        keys = ("sessions", "events", "digest", *["losses"] * bool(manifest.losses))
        show_json({key: getattr(manifest, key) for key in keys})
    else:
        show(manifest.digest)
    tell(f"{done} {plural(manifest.events, 'event')} in {plural(manifest.sessions, 'session')}")
    if manifest.losses:
        tell("This is a salvage. What it lacks is kept, as it was found, in the file's damaged/:")
    for loss in manifest.losses:
        tell(f"  {loss.message}")
