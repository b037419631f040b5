"""The command that publishes."""

from pathlib import Path

import click

from api.cli.options import open_archive
from api.cli.terminal import tell
from api.publication.folder import Folder
from journal import Archive, Conflict, NotFound
from journal.engine.names import fold
from projections.indexes.catalogue import Catalogue
from projections.model.player_text import plural


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--campaign", help="Only this campaign.")
@click.option("--format", type=click.Choice(["site", "vault"]), default="site", show_default=True)
@click.option("--private", is_flag=True, help="In a vault, add what only archivists see.")
@click.option("--table-talk", is_flag=True, help="Add table talk, which may be about real lives.")
def publish(
    folder: Path, campaign: str | None, format: str, private: bool, table_talk: bool
) -> None:
    """Write what a spectator may see to FOLDER, as a static site or an Obsidian vault."""
    if private and format != "vault":
        raise click.UsageError("--private is for --format vault. A site is always public.")
    # Other commands start sooner without Flask.
    from api.app import create_app
    from api.publication.audience import Audience
    from api.publication.site import site
    from api.publication.vault import vault

    archive, target = open_archive(), Folder(folder)
    name = None if campaign is None else _campaign(archive, campaign, target)
    audience = Audience(archive, campaign=name, private=private, table_talk=table_talk)
    files = site(create_app(archive), audience) if format == "site" else vault(audience)
    done = target.update(files, name)
    tell(
        f"Published {plural(len(audience.entries), 'session')} to {folder}:"
        f" {plural(len(done.written), 'file')} written, {len(done.removed)} removed,"
        f" {done.unchanged} unchanged"
    )
    for path in done.kept:
        tell(f"Kept {folder / path}, which someone else wrote or changed")
    if done.kept:
        raise Conflict(
            "What was kept may hold what is no longer public. Move it away, and publish again"
        )


def _campaign(archive: Archive, wanted: str, target: Folder) -> str:
    """One whose last session was withdrawn is gone, and must still leave its folder."""
    try:
        return Catalogue(archive).campaign(wanted)[0]
    except NotFound:
        published = target.manifest and target.manifest.campaign
        if not published or fold(published) != fold(wanted):
            raise
        return published
