"""The command that erases for good."""

from contextlib import suppress

import click

from api.cli.options import open_archive
from api.cli.terminal import tell
from journal import Conflict, Damaged
from projections.indexes.catalogue import Catalogue


@click.command()
@click.argument("session")
@click.option("--reason", default="", help="Kept on the tombstone.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(session: str, reason: str, yes: bool) -> None:
    """Erase a session for good."""
    archive = open_archive()
    name = session = Catalogue(archive).find(session)
    with suppress(Damaged):
        name = f"“{archive.replay(session).header.title}” ({session})"
    tell(f"This erases {name} with every revision and photograph. It cannot be undone.")
    if not (yes or click.confirm("Erase it?", err=True)):
        raise Conflict("Nothing was erased.")
    what_ifs = archive.purge(session, reason)
    tell("Erased. Earlier backups still hold it, and earlier digests no longer match.")
    if what_ifs:
        tell(f"These what-ifs hold copies of its steps, and were not purged: {' '.join(what_ifs)}")
