"""The command that erases for good."""

from contextlib import suppress
from itertools import groupby

import click

from api.cli.options import author_option, open_archive, revision_option
from api.cli.terminal import tell
from journal import Archive, Conflict, Damaged, NotFound, Place, PurgePlan
from projections.indexes.catalogue import Catalogue
from projections.model.player_text import excerpt, plural

_LISTED = 12  # of each session
_WIDTH = 80


@click.command()
@click.argument("session")
@click.option("--step", metavar="N", help="Only the words of this step, or of a range such as 3-7.")
@revision_option
@click.option("--reason", default="", help="Kept on the tombstone.")
@author_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(
    session: str, step: str | None, revision: int | None, reason: str, author: str, yes: bool
) -> None:
    """Erase a session, or a passage of one, for good."""
    if revision is not None and step is None:
        raise click.UsageError("--revision says where to count --step, so give that too.")
    archive = open_archive()
    session = Catalogue(archive).find(session)
    if step is None:
        _purge_session(archive, session, reason, yes=yes)
        return
    plan = archive.plan_purge(session, step, revision)
    if plan.going:
        _tell_of(plan)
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
    tell(f"This erases {name} with every revision and photograph. It cannot be undone.")
    if copies := archive.copies_of(session):
        tell("These hold copies of its words, and go with it, whatever was added to them since:")
    for copy in copies:
        kind = "what-if" if copy.opened.parent else "game"
        steps = plural(len(copy.latest.steps), "step")
        tell(f"  The {kind} “{copy.latest.header.title}” ({copy.id}), {steps}")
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


def _tell_of(plan: PurgePlan) -> None:
    tell("This erases these words from every revision. A move stays, up to its colon.")
    _list(plan.going, most=_LISTED)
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
    tell("\n    ".join([f"  {heading}", *(excerpt(each, _WIDTH) for each in texts)]))


def _list(places: list[Place], most: int) -> None:
    for (session, title), run in groupby(places, lambda each: (each.session, each.title)):
        own = list(run)
        tell(f"  In “{title}” ({session}):")
        for each in own[:most]:
            tell(f"    {_named(each)}: {excerpt(each.text, _WIDTH)}")
        if own[most:]:
            tell(f"    and {len(own) - most:,} more, the last in {_named(own[-1])}")


def _named(place: Place) -> str:
    if place.number:
        return f"step {place.number}"
    return f"removed step {place.step}" if place.step else "the header"
