"""The commands that look after the archive as a whole."""

import click

from api.cli.options import json_option, open_archive
from api.cli.terminal import progress, show_json, tell
from projections import following
from projections.stored import stored_projections
from projections.story.text import plural


@click.command()
@json_option
def rebuild(as_json: bool) -> None:
    """Remake the stored projections from the events alone."""
    archive = open_archive()
    with progress("Rebuilding") as advance:
        sessions = following.rebuild(archive, stored_projections(archive), advance)
    if as_json:
        show_json({"sessions": sessions})
    tell(f"Rebuilt the projections of {plural(sessions, 'session')}")
