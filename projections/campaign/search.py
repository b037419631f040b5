"""Searching for a character under all the names that a campaign's cast has for her."""

from collections.abc import Callable
from functools import partial

from msgspec import to_builtins

from journal import Archive, NotFound
from journal.engine.names import SPECTATOR
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign
from projections.indexes.search import Search, Speaker, spelt_like
from projections.lens import Json


def search(
    archive: Archive,
    query: str,
    *,
    campaign: str | None = None,
    game: str | None = None,
    character: str | None = None,
    limit: int = 100,
) -> list[Json]:
    """Find the steps that hold every word and quoted phrase, whatever their case and accents."""
    opening = partial(open_campaign, archive, viewer=SPECTATOR)
    hits = Search(archive).find(
        query,
        campaigns=[campaign] if campaign else [],
        game=game,
        character=character,
        speakers=speakers_for(opening, campaign, character),
        limit=limit,
    )
    return list(map(to_builtins, hits))


def speakers_for(
    opening: Callable[[str], Campaign], campaign: str | None, character: str | None
) -> list[Speaker]:
    """List a character's own names in each session, and her players' while they play her."""
    if not (campaign and character):
        return []
    try:
        identities = opening(campaign).identities
        if not identities.called("character", character):
            everyone = (who.name for who in identities.all("character"))
            character = next(spelt_like(character, everyone), character)
        who = identities.find(character, "character")
    except NotFound:
        return []
    own = [Speaker(session, name) for session, names in who.names.items() for name in names]
    return own + [Speaker(*turn) for turn in identities.turns_as(who)]
