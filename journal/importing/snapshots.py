"""Storing the snapshots of a world or a vault, and reporting what they held."""

from typing import NamedTuple

from msgspec.structs import replace

from journal.advice import advise
from journal.commands.sessions import header_from, start, withdraw
from journal.commands.worlds import import_snapshot
from journal.errors import Problem
from journal.importers.importer import Contents
from journal.importers.snapshot import Snapshot
from journal.importing.batches import Home
from journal.importing.report import Found
from journal.importing.vault_sessions import no_longer_public
from journal.session.aggregate import PLACEHOLDER, Session
from journal.session.repository import Sessions
from journal.world.copies import is_vault
from journal.world.events import WorldOpened
from journal.world.stream import Worlds


class Stores(NamedTuple):
    sessions: Sessions
    worlds: Worlds


def import_snapshots(
    stores: Stores | None, contents: Contents, campaign: str, *, dry_run: bool
) -> tuple[Found, list[Problem]]:
    sessions, worlds = stores or (None, None)
    earlier = worlds.find(campaign, contents.snapshots[0].source) if worlds else None
    is_first, warnings = not earlier, list[Problem]()
    # This comes first, since the new copy forgets which notes were sessions.
    if sessions:
        for session in no_longer_public(
            sessions, earlier.world if earlier else None, contents, campaign
        ):
            warnings.append(_withdrawn(session, dry_run=dry_run))
            if not dry_run:
                withdraw(sessions, session, "Its note in the vault is no longer a public session")
    taken = [
        import_snapshot(worlds, campaign, snapshot, dry_run=dry_run)
        for snapshot in contents.snapshots
    ]
    latest, held = contents.snapshots[-1], taken[-1]
    # A campaign is known by its sessions, so a world with no chat gets an empty one.
    if sessions and not dry_run and not _has_session(sessions, campaign):
        header = header_from({"title": campaign, "game": "freeform", "campaign": campaign})
        start(sessions, replace(header, extra=PLACEHOLDER))
    warnings += (warning for snapshot in contents.snapshots for warning in snapshot.warnings)
    warnings += (warning for each in taken for warning in each.warnings)
    if held.waiting:
        warnings.append(_waiting(held.waiting, latest.program, campaign))
    found = Found(
        program=latest.program,
        title=latest.title,
        campaign=campaign,
        copies=len(taken),
        new_copies=sum(each.is_new for each in taken),
        changes=sum(each.changes for each in taken[is_first:]),
        characters=held.characters,
        things=held.things,
        people=held.people,
        places=held.places,
        handouts=held.handouts,
        pictures=held.pictures,
        private=held.private,
        waiting=held.waiting,
        left_out=dict(+latest.left_out),
        folders=contents.folders,
    )
    return found, list(dict.fromkeys(warnings))


def home_of(worlds: Worlds, snapshot: Snapshot, campaign: str, *, or_another: bool) -> Home | None:
    """Find an earlier copy in this campaign. One in another must share most of its notes too."""
    if stream := worlds.find(campaign, snapshot.source):
        return Home(campaign, stream.folders)
    ids = {note.id for note in (*snapshot.sheets, *snapshot.entries)}
    for stream_id, opened in worlds.openings() if or_another else ():
        if isinstance(opened, WorldOpened) and opened.source == snapshot.source:
            stream = worlds.get(stream_id, salvage=True)
            known = stream.copies[-1].pages.keys() if stream.copies else set()
            if 2 * len(ids & known) >= len(known) > 0:
                return Home(opened.campaign, stream.folders)
    return None


def retire_placeholder(stores: Stores, campaign: str | None) -> None:
    """Withdraw the empty session that stood for a campaign, once it has another."""
    if not (campaign and stores.worlds.ids_of(campaign)):
        return
    real = stores.sessions.real
    for session in real(lambda header: header.is_in(campaign) and header.extra == PLACEHOLDER):
        others = real(lambda header: header.is_in(campaign))
        if session.is_placeholder and not all(each.is_placeholder for each in others):
            withdraw(stores.sessions, session, "The campaign has sessions of its own now")


def _withdrawn(session: Session, *, dry_run: bool) -> Problem:
    cause = (
        f"“{session.latest.header.title}” {'would be' if dry_run else 'is now'} withdrawn, since "
        "its file is private, a draft or no longer a session. To show it again:"
    )
    return Problem.advising(None, "FOLDER", cause, advise("reinstate", session=session.id))


def _waiting(count: int, program: str, campaign: str) -> Problem:
    cause = (
        "a vault does not say what players have read, so viewers get only the names in its "
        f"sessions, and the notes on them wait for a review ({count:,})."
        if is_vault(program)
        else "this copy has lost its latest changes, which may have hidden something, so its "
        f"sheets and notes wait for a review ({count:,})."
    )
    return Problem.advising(None, "FOLDER", cause, advise("review_notes", campaign=campaign))


def _has_session(sessions: Sessions, campaign: str) -> bool:
    if any(sessions.real(lambda header: header.is_in(campaign))):
        return True
    return any(each.latest.header.is_in(campaign) for each in sessions.real(lambda _: True))
