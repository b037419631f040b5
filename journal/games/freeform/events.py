"""Freeform's facts. A `seat` of `None` is the table's or the GM's. A new seat joins the roster."""

from typing import Annotated

from journal.engine.decider import Event, HidesMove, Named, OffRecord, Person, Thing, Worded
from journal.games.freeform.moves import Manner


class Done(Event, frozen=True):
    seat: Annotated[str | None, Named(), Person()]
    private: Annotated[bool, HidesMove()]


class Spoken(Done, frozen=True):
    """Someone spoke or acted. The text is in the step's words."""

    topic = "freeform.spoken"
    manner: Manner


class DiceRolled(Done, frozen=True):
    topic = "freeform.dice_rolled"
    formula: str
    faces: tuple[int, ...]
    dropped: tuple[int, ...]
    total: int | None


class CardPlayed(Done, frozen=True):
    topic = "freeform.card_played"
    card: str


class CardShown(Done, frozen=True):
    """An item, spell or rule was put before the table. Its text is the step's words."""

    topic = "freeform.card_shown"
    card: str


class SceneFramed(Worded, frozen=True):
    topic = "freeform.scene_framed"


class SceneDated(Event, frozen=True):
    """When the scene that was just framed happens in the fiction."""

    topic = "freeform.scene_dated"
    past: bool
    when: Annotated[str | None, OffRecord()]


class PartVoiced(Event, frozen=True):
    """A player voices a minor part. This gives neither of them a seat."""

    topic = "freeform.part_voiced"
    player: Annotated[str, Named(), Person()]
    part: Annotated[str, Named(), Person()]


class ItemTransferred(Event, frozen=True):
    topic = "freeform.item_transferred"
    item: Annotated[str, Named(), Thing()]
    giver: Annotated[str | None, Named(instead=None, said=False), Person()]
    holder: Annotated[str | None, Named(), Person()]


class CounterChanged(Event, frozen=True):
    topic = "freeform.counter_changed"
    seat: Annotated[str, Named(), Person()]
    counter: Annotated[str, Named()]
    amount: int


class CharacterDied(Event, frozen=True):
    topic = "freeform.character_died"
    seat: Annotated[str, Named(), Person()]
