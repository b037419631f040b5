"""The command that writes a site or a vault to a folder."""

import sys
from functools import partial
from pathlib import Path

import click

from api.cli.options import open_archive
from api.cli.terminal import progress, stage, tell
from api.publication.audience import Audience
from api.publication.folder import Folder
from journal import Archive, Conflict, NotFound
from journal.engine.names import fold
from journal.plurals import plural
from projections.indexes.catalogue import Catalogue


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--campaign", help="Only this campaign.")
@click.option(
    "--format",
    type=click.Choice(["site", "vault"]),
    default="site",
    show_default=True,
    help="Write a website, or notes for Obsidian.",
)
@click.option("--private", is_flag=True, help="In a vault, add what only archivists see.")
@click.option("--table-talk", is_flag=True, help="Add table talk, which may be about real lives.")
@click.option("--voices", is_flag=True, help="In a site, add the players' recorded voices.")
def publish(
    folder: Path, campaign: str | None, format: str, private: bool, table_talk: bool, voices: bool
) -> None:
    """Write what a spectator may see to FOLDER, as a static site or an Obsidian vault."""
    if private and format != "vault":
        raise click.UsageError("--private is for --format vault. A site is always public.")
    if voices and format != "site":
        raise click.UsageError("--voices is for a site. A vault has no sound.")
    # The audience holds every session anyway, so a small cache would only load each again.
    archive, target = open_archive(sys.maxsize), Folder(folder)
    name = None if campaign is None else _campaign(archive, campaign, target)
    audience = Audience(
        archive, campaign=name, private=private, table_talk=table_talk, voices=voices
    )
    make = partial(_make, format, audience, target)
    with progress("Looking for changes"):
        # A vault's notes are there to be written in.
        done = target.update(
            make, name, lambda: (format, audience.state()), is_editable=format == "vault"
        )
    tell(
        f"Published {plural(audience.size, 'session')} to {folder}:"
        f" {plural(len(done.written), 'file')} written, {len(done.removed)} removed,"
        f" {done.unchanged} unchanged"
    )
    for path in done.kept:
        tell(f"Kept {folder / path}, which someone else wrote or changed, or which is damaged")
    if done.kept:
        raise Conflict(
            "What was kept may hold what is no longer public."
            " Move it away or delete it, and publish again"
        )


def _make(format: str, audience: Audience, target: Folder) -> None:
    # These are slow to load, and a folder that is up to date needs none of them.
    from api.app import create_app
    from api.publication.site import site
    from api.publication.vault import vault

    if format == "site":
        site(create_app(audience.archive), audience, target, stage)
    else:
        vault(audience, target, stage)


def _campaign(archive: Archive, wanted: str, target: Folder) -> str:
    """Find a campaign's name. One with every session withdrawn must still leave its folder."""
    try:
        return Catalogue(archive).campaign(wanted)[0]
    except NotFound:
        published = target.manifest and target.manifest.campaign
        if not published or fold(published) != fold(wanted):
            raise
        return published
