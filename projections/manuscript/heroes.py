"""Whose book a revision was made in, though they may have been renamed or linked since."""

from contextlib import suppress
from functools import cache

from journal import Archive, NotFound, Replay
from journal.manuscript.events import Hero
from projections.campaign.campaign import Campaign
from projections.campaign.identities import Identity
from projections.campaign.linking import member_id
from projections.campaign.opening import open_scope
from projections.manuscript.record import Record
from projections.publishing.compose import character_in


class Heroes:
    """A revision points at an id in the cast.

    It also has a name and a first step, for where no cast knows that id: in a session that is in
    no campaign or has moved to another, and in the revisions of format 2.
    """

    def __init__(
        self, archive: Archive, subject: Replay | Campaign, character: str | None, record: Record
    ) -> None:
        self._archive, self._record = archive, record
        self._who: Identity | None = None
        if character is not None:
            self._scope = open_scope(archive, subject) if isinstance(subject, Replay) else subject
            self._who = character_in(self._scope, subject, character)
        self.name = self._who.name if self._who else None
        self.is_ours = cache(self._is_ours)

    def ours(self) -> Hero | None:
        """Stores an id for the character, if the cast has none yet."""
        if not (who := self._who):
            return None
        session = next((id for id in self._record.sessions if who.names.get(id)), None)
        name = who.names[session][0] if session else who.name
        session, member = session or self._record.sessions[0], None
        if self._scope.name and not self._archive.session(session).opened.parent:
            with suppress(NotFound):
                member = member_id(self._archive, self._scope.name, who.name)
        return Hero(name, session, self._first_step(session, name), member)

    def _is_ours(self, hero: Hero | None) -> bool:
        if hero is None or self._who is None:
            return hero is None and self._who is None
        identities = self._scope.identities
        if hero.member and (who := identities.member(hero.member)):
            return who is self._who
        name = self._name_now(hero)
        who = identities.meant("character", hero.session, name)
        return (who or identities.called("character", name)) is self._who

    def _first_step(self, session: str, name: str) -> str | None:
        replay = self._record.public(session)
        roster, seat = replay.table.roster, replay.table.roster.find(name)
        moves = ((step.id, replay.game.move_of(step)) for step in replay.steps if seat)
        return next((step for step, move in moves if move and roster.find(move.by) == seat), None)

    def _name_now(self, hero: Hero) -> str:
        if hero.session not in self._record.sessions:
            return hero.name
        replay = self._record.public(hero.session)
        step = self._record.step(hero.step, [hero.session]) if hero.step else None
        move = replay.game.move_of(step.public) if step else None
        roster = replay.table.roster
        seat = roster.find(hero.name) or (roster.find(move.by) if move else None)
        return seat.name if seat else hero.name
