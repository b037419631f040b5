"""The prelude's facts. They name seats, since a character may be named after the deal."""

from typing import Annotated, Literal

from journal.engine.decider import Event, Worded
from journal.engine.marks import Named, Secret
from journal.games.prelude.cards import Card
from journal.games.prelude.terms import Colour, Count, EffectKind, Manner, Role, RoundKind, TieKind

# An item keeps its place among its holder's equipment, even while its name is secret.
UNNAMED = "something"


class KindOffered(Event, frozen=True):
    topic = "prelude.kind_offered"
    kind: Annotated[str, Named()]
    unique: bool


class ThemeSet(Worded, frozen=True):
    topic = "prelude.theme_set"


class HandDealt(Event, frozen=True):
    """The cards dealt next replace the five unknown ones that a seat starts with."""

    topic = "prelude.hand_dealt"
    seat: str


class CardDealt(Event, frozen=True):
    topic = "prelude.card_dealt"
    seat: str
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
    seat: str
    card: Annotated[Card | None, Secret()]
    significator: Colour | None


class CardRevealed(Event, frozen=True):
    topic = "prelude.card_revealed"
    seat: str
    card: Card | None
    role: Role


class RoundRevealed(Event, frozen=True):
    topic = "prelude.round_revealed"


class ObstacleResolved(Event, frozen=True):
    topic = "prelude.obstacle_resolved"
    overcome_by: tuple[str, ...]
    prime_mover: str | None
    basis: Literal["cards", "uncertain", "ruling"]


class EffectResolved(Event, frozen=True):
    """`place` is the card's in the queue, or `None` if the seat had no card to resolve."""

    topic = "prelude.effect_resolved"
    seat: str
    effect: EffectKind
    card: Card | None
    place: int | None


class TieFormed(Worded, frozen=True):
    topic = "prelude.tie_formed"
    kind: TieKind
    seats: tuple[str, ...]
    value: int | None


class TieJoined(Worded, frozen=True):
    topic = "prelude.tie_joined"
    seat: str


class TieViewed(Worded, frozen=True):
    """One side's own view of their latest tie of this kind with the other."""

    topic = "prelude.tie_viewed"
    seat: str
    kind: TieKind
    other: str


class CardDiscarded(Event, frozen=True):
    topic = "prelude.card_discarded"
    seat: str
    card: Card | None


class CountChanged(Event, frozen=True):
    topic = "prelude.count_changed"
    seat: str
    what: Count
    amount: int
    reason: Literal["conflict", "vinculum", "fate", "grant", "conversion", "reroll", "purchase"]


class ItemStruck(Event, frozen=True):
    topic = "prelude.item_struck"
    seat: str
    kind: Annotated[str, Named(instead=UNNAMED)]


class EquipmentRolled(Event, frozen=True):
    """A roll on the GM's random equipment table."""

    topic = "prelude.equipment_rolled"
    seat: str
    result: Annotated[str, Named(instead=UNNAMED)]


class ItemTaken(Event, frozen=True):
    topic = "prelude.item_taken"
    seat: str
    kind: Annotated[str, Named(instead=UNNAMED)]
    name: Annotated[str, Named(instead=UNNAMED)]
    quality: Annotated[str | None, Named(instead=None)]
    how: Literal["card", "trade", "option", "share"]


class ItemGiven(Event, frozen=True):
    """`place` is the item's among its holder's equipment. Given to no seat, it is lost."""

    topic = "prelude.item_given"
    seat: str
    name: Annotated[str, Named(instead=UNNAMED, said=False)]
    place: int
    to: str | None


class ItemRated(Event, frozen=True):
    topic = "prelude.item_rated"
    seat: str
    name: Annotated[str, Named(instead=UNNAMED, said=False)]
    place: int
    condition: int
    quality: Annotated[str | None, Named(instead=None)]


class DiceRolled(Event, frozen=True):
    topic = "prelude.dice_rolled"
    seat: str
    faces: tuple[int | None, ...]
    replacing: tuple[int, ...] = ()


class PoolSet(Event, frozen=True):
    topic = "prelude.pool_set"
    seat: str
    total: int | None
    pool: int | None


class OptionsSpent(Event, frozen=True):
    """On something other than equipment."""

    topic = "prelude.options_spent"
    seat: str
    on: Annotated[str, Named(instead=UNNAMED)]
    options: int


class Passed(Event, frozen=True):
    topic = "prelude.passed"
    seat: str


class Closed(Event, frozen=True):
    topic = "prelude.closed"


class RerollSpent(Event, frozen=True):
    topic = "prelude.reroll_spent"
    seat: str
