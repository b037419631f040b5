"""Finds the seat that a player's token has in each session. If that is in doubt, it has none."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from journal import Archive
from journal.archive import Grant
from journal.campaign.events import Member, PartGiven
from journal.engine.names import GM
from journal.errors import Damaged, NotFound
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from projections.campaign.cast import Identity
from projections.campaign.linking import member_id
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign


def seated(archive: Archive, grant: Grant) -> Grant:
    """Add to a new grant the member whom its seat names, and each session's present version."""
    versions, member = {}, None
    if grant.session:
        versions[grant.session] = archive.session(grant.session, salvage=True).version
    elif grant.campaign and grant.seat:
        with suppress(NotFound, Damaged):  # the campaign, or the player, may be yet to come
            campaign = open_campaign(archive, grant.campaign)
            versions = {summary.session: summary.version for summary in campaign.summaries}
            if campaign.identities.called("character", grant.seat):
                member = member_id(archive, grant.campaign, grant.seat)
    return replace(grant, member=member, versions=versions)


def seat_for(
    archive: Archive, grant: Grant, session: Session, opening: Callable[[str], Campaign]
) -> str | None:
    """Find the grant's seat in a session.

    `opening` opens a campaign as the token may see it, and is called only when needed.
    """
    if (name := grant.seat) is None:
        return None
    seat = session.seat_of(name, grant.since)
    if grant.campaign:
        who_is_who = archive.campaigns.who_is_who(grant.campaign, public=False)
        if who_is_who.is_damaged:
            return None  # what is lost may have given the name to someone else
        # Most often the name is simply there, and the other sessions need not be read.
        is_plain = seat and seat == Viewer.seat_called(name, session.latest.table.roster)
        is_linked = not all(isinstance(link, PartGiven) for link in who_is_who.links.values())
        if seat != GM and (is_linked or not is_plain):
            seat = _through_cast(opening(grant.campaign), session, grant, name, seat)
    return None if seat and session.was_taken_over(seat, name, grant.since) else seat


def _through_cast(
    campaign: Campaign, session: Session, grant: Grant, name: str, seat: str | None
) -> str | None:
    """Apply the campaign's links and splits to the `seat` that the session alone gives."""
    identities, since = campaign.identities, grant.since

    def sitter(seat: str | None) -> Identity | None:
        found = session.latest.table.roster.seats.get(seat or "")
        return identities.meant("character", session.id, found.name) if found else None

    called = identities.called("character", name)
    heir = identities.heir(Member("", "character", name, since))
    was_split = identities.meant("character", session.id, name) not in (None, called)
    own = (summary for summary in campaign.summaries if summary.session == session.id)
    was_renamed = any(summary.renamed_at("character", name, since) for summary in own)
    is_own = not was_renamed or sitter(seat) in {called, heir} - {None}
    if seat and is_own and not was_split:
        return seat
    who = identities.member(grant.member or "") or called or heir
    names = who.names.get(session.id, ()) if who else ()
    linked = (session.seat_of(own, since) for own in names)
    return next((seat for seat in linked if sitter(seat) is who), None)
