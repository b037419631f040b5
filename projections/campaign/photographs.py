"""Photographs that hang on a character or object, under whatever name."""

from journal import Archive, NotFound, Replay
from journal.archive import Subject
from journal.campaign.events import Sort
from projections.campaign.campaign import Campaign
from projections.campaign.identities import Identity
from projections.campaign.linking import member_id
from projections.games import lens_of
from projections.model.deeds import Passed
from projections.model.slugs import find
from projections.session.views import name_of

SORTS: dict[Subject, Sort] = {"character": "character", "memento": "object"}


def pictured_name(replay: Replay, subject: Subject, wanted: str) -> str:
    """The name that a session's photograph goes by. An item needs no history to have one."""
    try:
        return name_of(replay, subject, wanted)
    except NotFound as error:
        if subject == "character":
            raise
        deeds = (deed for each in replay.moments() for deed in lens_of(replay).deeds(replay, each))
        try:
            return find(wanted, {each.thing for each in deeds if isinstance(each, Passed)}, str, "")
        except NotFound:
            raise error from None


def carried_photograph(
    campaign: Campaign, session: str, subject: Subject, name: str
) -> tuple[str, str] | None:
    """The campaign's photograph of what one session calls by a name."""
    histories = (
        h for each in campaign.chronicles if each.session == session for h in each.histories
    )
    exact = (each.also_called for each in histories if each.name == name)
    known = (campaign.identities.meant(SORTS[subject], session, n) for n in (*exact, name) if n)
    identity = next(filter(None, known), None)
    return campaign.photograph(identity) if identity else None


def attach(
    archive: Archive, campaign: Campaign, identity: Identity, picture: bytes | None
) -> str | None:
    """Returns the picture's hash. With no `picture`, the campaign shows none."""
    if picture is None and campaign.photograph(identity) is None:
        return None
    member = member_id(archive, campaign.name, identity.name, identity.sort)
    return archive.attach_in_campaign(campaign.name, member, picture)
