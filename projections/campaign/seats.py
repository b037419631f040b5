"""Which seat a name means in each session of a campaign. Where that is in doubt, it means none."""

from journal.campaign.members import Member
from journal.engine.names import GM
from journal.legacy.campaigns import SinceTime
from journal.session.aggregate import Session
from projections.campaign.campaign import Campaign
from projections.campaign.identities import Identity


def seat_in(campaign: Campaign, session: Session, name: str, since: str) -> str | None:
    """For a name that was given at the time `since`, through links, splits and renamings."""
    identities = campaign.identities

    def sitter(seat: str | None) -> Identity | None:
        found = session.latest.table.roster.seats.get(seat or "")
        return identities.meant("character", session.id, found.name) if found else None

    moment = SinceTime(time=since)
    called = identities.called("character", name)
    heir = identities.heir(Member("", "character", name, moment))
    seat = session.seat_of(name, since)
    if seat == GM:
        return seat
    namesake = identities.meant("character", session.id, name)
    was_split = namesake not in (None, called)
    own = (each for each in campaign.chronicles if each.session == session.id)
    was_renamed = any(each.name_now("character", name, moment) != name for each in own)
    is_own = not was_renamed or sitter(seat) in {called, heir} - {None}
    if seat and is_own and not was_split:
        return seat
    who = called or heir
    linked = (session.seat_of(each, since) for each in who.names.get(session.id, ())) if who else ()
    return next((each for each in linked if sitter(each) is who), None)
