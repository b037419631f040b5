"""What a replay calls those who speak in it: the names that the campaign's book has."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from journal import Archive, Replay
from journal.session.replay import Moment
from projections.campaign.cast import Identities, Identity
from projections.campaign.scope import Campaign
from projections.model.facts import is_in_story


class Speaker(NamedTuple):
    name: str
    note: str = ""  # who plays them, or that they run the game


class Speakers:
    """Credits a player's part in the story to her character. Her table talk stays her own."""

    def __init__(self, archive: Archive, replay: Replay, scope: Callable[[Replay], Campaign]):
        """`scope` may read the whole campaign, so it is called only if there is a cast to ask."""
        self._replay = replay.at(len(replay.steps))
        self._identities: Identities | None = None
        # A game with seats names its characters itself, in every sentence.
        if replay.header.campaign and not replay.game.has_seats:
            cast = archive.campaigns.who_is_who(replay.header.campaign, public=bool(replay.viewer))
            if cast.bears_on_speakers:
                self._identities = scope(self._replay).identities

    def of_step(self, name: str, moment: Moment) -> Speaker:
        if not (self._identities and (who := self._meant(name))):
            return Speaker(name)
        if not is_in_story(self._replay, moment.step):
            return Speaker(who.name)
        credited = self._identities.speaker(self._replay.session, name, moment.number)
        return Speaker(credited.name, "" if credited is who else who.name)

    def at_the_table(self, name: str) -> Speaker:
        return self._seated.get(name) or Speaker(name)

    def characters_of(self, name: str) -> list[str]:
        """Name the characters that a speaker plays in this session."""
        if not (self._identities and self._meant(name)):
            return []
        return [who.name for who in self._identities.played_by(self._replay.session, name)]

    @cached_property
    def _seated(self) -> dict[str, Speaker]:
        """A seat has one name for the whole session, and keeps its own if two would be alike."""
        names = [seat.name for seat in self._replay.table.roster.seats.values()]
        shown = {name: self._for_the_session(name) for name in names}
        uses = Counter(speaker.name for speaker in shown.values())
        return {name: speaker for name, speaker in shown.items() if uses[speaker.name] == 1}

    def _for_the_session(self, name: str) -> Speaker:
        if not (self._identities and (who := self._meant(name))):
            return Speaker(name)
        match self._identities.played_by(self._replay.session, name):
            case [character]:
                return Speaker(character.name, who.name)
        return Speaker(who.name, "game master" if who.role == "game master" else "")

    def _meant(self, name: str) -> Identity | None:
        known = self._identities
        return known.meant("character", self._replay.session, name) if known else None
