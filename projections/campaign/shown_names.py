"""A session retold under the names that its campaign shows. The players' words stay as typed."""

from typing import Any

from msgspec.structs import replace

from journal.campaign.events import Sort
from journal.engine.decider import Event, Holds, Person, Thing, name_fields
from journal.engine.step import Step, stored
from journal.engine.table import events as t
from journal.session.replay import Replay
from projections.campaign.cast import Identities
from projections.model.facts import is_in_story

_SORTS: dict[Holds, Sort] = {Person: "character", Thing: "object"}


def under_shown_names(replay: Replay, identities: Identities) -> Replay:
    """Replace linked names, and credit a player's part in the story to her character."""
    names = _Names(replay, identities)
    steps = [names.in_step(step, n) for n, step in enumerate(replay.steps[: replay.step], 1)]
    players = tuple(names.shown(player, Person) for player in replay.header.players)
    if not names.changed:
        return replay
    header = replace(replay.header, players=players)
    empty = replace(Replay.empty(replay.session, header, replay.revision), viewer=replay.viewer)
    return empty.extended(steps)


class _Names:
    def __init__(self, replay: Replay, identities: Identities) -> None:
        self.changed = False
        self._replay = replay
        self._session, self._game, self._identities = replay.session, replay.game, identities

    def shown(self, own: str, holds: Holds, step: int | None = None) -> str:
        """Return the name to show. With a `step`, a player is shown as her character.

        If `holds` is `None`, a name that means both a person and a thing is left alone.
        """
        sorts = [_SORTS[holds]] if holds else _SORTS.values()
        meant = [who for sort in sorts if (who := self._identities.meant(sort, self._session, own))]
        if step and len(meant) == 1 and meant[0].characters:
            meant = [self._identities.speaker(self._session, own, step)]
        names = {who.name for who in meant}
        shown = names.pop() if len(names) == 1 else own
        self.changed |= shown != own
        return shown

    def in_step(self, step: Step, number: int) -> Step:
        when = number if is_in_story(self._replay, step) else None
        events = tuple(self._in_event(event, when) for event in step.events)
        match events:
            case [t.PlayerLeft(seat) | t.SeatTakenOver(seat) | t.AliasGiven(seat), *_]:
                # All her earlier lines may now be her character's, so that she has no seat.
                events = events if self._game.has_seats else (t.PlayerArrived(seat), *events)
        if events == step.events:
            return step
        if step.move and (move := self._game.move_of(step)):
            step = replace(step, move=stored(replace(move, by=self.shown(move.by, Person, when))))
        return replace(step, events=events)

    def _in_event(self, event: Event, step: int | None) -> Event:
        values = {
            field: self._in_value(getattr(event, field), holds, step)
            for field, holds in name_fields(type(event), self._game.events)
        }
        if isinstance(event, t.DoubtRaised | t.BreachFlagged) and ":" in (event.about or ""):
            aspect, _, whose = str(event.about).partition(":")
            values["about"] = f"{aspect}:{self.shown(whose, None)}"
        return replace(event, **values)

    def _in_value(self, value: Any, holds: Holds, step: int | None) -> Any:
        if isinstance(value, tuple):
            return tuple(self._in_value(item, holds, step) for item in value)
        return self.shown(value, holds, step) if type(value) is str else value
