"""The prelude's facts. They name seats, since a character may be named after the deal."""

from typing import Annotated, Literal

from journal.engine.decider import Event, Named, Person, Secret, Thing, Worded
from journal.games.prelude.cards import (
    Card,
    Colour,
    Count,
    EffectKind,
    Manner,
    Role,
    RoundKind,
    TieKind,
)

# An item keeps its place among its holder's equipment, even while its name is secret.
UNNAMED = "something"


class KindOffered(Event, frozen=True):
    topic = "prelude.kind_offered"
    kind: Annotated[str, Named(), Thing()]
    unique: bool


class ThemeSet(Worded, frozen=True):
    topic = "prelude.theme_set"


class HandDealt(Event, frozen=True):
    """The cards dealt next replace the five unknown ones that a seat starts with."""

    topic = "prelude.hand_dealt"
    seat: Annotated[str, Person()]


class CardDealt(Event, frozen=True):
    topic = "prelude.card_dealt"
    seat: Annotated[str, Person()]
    card: Annotated[Card | None, Secret()]


class RoundBegan(Worded, frozen=True):
    topic = "prelude.round_began"
    kind: RoundKind


class ObstaclePosed(Worded, frozen=True):
    topic = "prelude.obstacle_posed"
    card: Annotated[Card | None, Secret()]
    manner: Manner


class CardPlayed(Event, frozen=True):
    topic = "prelude.card_played"
    seat: Annotated[str, Person()]
    card: Annotated[Card | None, Secret()]
    significator: Colour | None


class CardRevealed(Event, frozen=True):
    topic = "prelude.card_revealed"
    seat: Annotated[str, Person()]
    card: Card | None
    role: Role


class RoundRevealed(Event, frozen=True):
    topic = "prelude.round_revealed"


class ObstacleResolved(Event, frozen=True):
    topic = "prelude.obstacle_resolved"
    overcome_by: Annotated[tuple[str, ...], Person()]
    prime_mover: Annotated[str | None, Person()]
    basis: Literal["cards", "uncertain", "ruling"]


class EffectResolved(Event, frozen=True):
    """`place` is the card's in the queue, or `None` if the seat had no card to resolve."""

    topic = "prelude.effect_resolved"
    seat: Annotated[str, Person()]
    effect: EffectKind
    card: Card | None
    place: int | None


class TieFormed(Worded, frozen=True):
    topic = "prelude.tie_formed"
    kind: TieKind
    seats: Annotated[tuple[str, ...], Person()]
    value: int | None


class TieJoined(Worded, frozen=True):
    topic = "prelude.tie_joined"
    seat: Annotated[str, Person()]


class TieViewed(Worded, frozen=True):
    """One side's own view of their latest tie of this kind with the other."""

    topic = "prelude.tie_viewed"
    seat: Annotated[str, Person()]
    kind: TieKind
    other: Annotated[str, Person()]


class CardDiscarded(Event, frozen=True):
    topic = "prelude.card_discarded"
    seat: Annotated[str, Person()]
    card: Card | None


class CountChanged(Event, frozen=True):
    topic = "prelude.count_changed"
    seat: Annotated[str, Person()]
    what: Count
    amount: int
    reason: Literal["conflict", "vinculum", "fate", "grant", "conversion", "reroll", "purchase"]


class ItemStruck(Event, frozen=True):
    topic = "prelude.item_struck"
    seat: Annotated[str, Person()]
    kind: Annotated[str, Named(instead=UNNAMED), Thing()]


class EquipmentRolled(Event, frozen=True):
    """A roll on the GM's random equipment table."""

    topic = "prelude.equipment_rolled"
    seat: Annotated[str, Person()]
    result: Annotated[str, Named(instead=UNNAMED), Thing()]


class ItemTaken(Event, frozen=True):
    topic = "prelude.item_taken"
    seat: Annotated[str, Person()]
    kind: Annotated[str, Named(instead=UNNAMED), Thing()]
    name: Annotated[str, Named(instead=UNNAMED), Thing()]
    quality: Annotated[str | None, Named(instead=None)]
    how: Literal["card", "trade", "option", "share"]


class ItemGiven(Event, frozen=True):
    """`place` is the item's among its holder's equipment. Given to no seat, it is lost."""

    topic = "prelude.item_given"
    seat: Annotated[str, Person()]
    name: Annotated[str, Named(instead=UNNAMED, said=False), Thing()]
    place: int
    to: Annotated[str | None, Person()]


class ItemRated(Event, frozen=True):
    topic = "prelude.item_rated"
    seat: Annotated[str, Person()]
    name: Annotated[str, Named(instead=UNNAMED, said=False), Thing()]
    place: int
    condition: int
    quality: Annotated[str | None, Named(instead=None)]


class DiceRolled(Event, frozen=True):
    topic = "prelude.dice_rolled"
    seat: Annotated[str, Person()]
    faces: tuple[int | None, ...]
    replacing: tuple[int, ...] = ()


class PoolSet(Event, frozen=True):
    topic = "prelude.pool_set"
    seat: Annotated[str, Person()]
    total: int | None
    pool: int | None


class OptionsSpent(Event, frozen=True):
    """Options were spent on something other than equipment."""

    topic = "prelude.options_spent"
    seat: Annotated[str, Person()]
    on: Annotated[str, Named(instead=UNNAMED)]
    options: int


class Passed(Event, frozen=True):
    topic = "prelude.passed"
    seat: Annotated[str, Person()]


class Closed(Event, frozen=True):
    topic = "prelude.closed"


class RerollSpent(Event, frozen=True):
    topic = "prelude.reroll_spent"
    seat: Annotated[str, Person()]
