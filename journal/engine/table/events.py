"""The events that every game has."""

from typing import Annotated, Literal

from journal.engine.decider import Event, Named, Person, Thing, Worded


class TableEvent(Event, frozen=True):
    """A fact about the table itself, whatever is played at it."""


class PlayerArrived(TableEvent, frozen=True):
    topic = "table.player_arrived"
    seat: Annotated[str, Person()]


class PlayerLeft(TableEvent, frozen=True):
    topic = "table.player_left"
    seat: Annotated[str, Person()]


class SeatTakenOver(TableEvent, frozen=True):
    topic = "table.seat_taken_over"
    seat: Annotated[str, Person()]
    player: Annotated[str, Person()]


class CharacterNamed(TableEvent, frozen=True):
    """A new `seat` means that `player` now has a second character."""

    topic = "table.character_named"
    seat: Annotated[str, Person()]
    player: Annotated[str, Person()]
    name: Annotated[str, Person()]
    pronoun: str | None


class AliasGiven(TableEvent, frozen=True):
    topic = "table.alias_given"
    seat: Annotated[str, Person()]
    alias: Annotated[str, Named(), Person()]


class EveningBegan(TableEvent, frozen=True):
    topic = "table.evening_began"
    date: str


class SceneEnded(TableEvent, frozen=True):
    topic = "table.scene_ended"


class GameEnded(TableEvent, frozen=True):
    topic = "table.game_ended"


class RecordSwitched(TableEvent, frozen=True):
    topic = "table.record_switched"
    off: bool


class HouseRuleMade(Worded, frozen=True):
    topic = "table.house_rule_made"


class AccountGiven(Worded, frozen=True):
    """What someone says of an object, or how they remember an event."""

    topic = "table.account_given"
    seat: Annotated[str, Named(), Person()]
    subject: Annotated[str, Named(), Thing()]
    about: Literal["object", "event"]


class AccountBelieved(Event, frozen=True):
    """This seat's latest account of an event stands, until the table believes another.

    Someone who told it in an earlier session may have no seat here, and then `seat` is their name.
    """

    topic = "table.account_believed"
    seat: Annotated[str, Named(), Person()]
    subject: Annotated[str, Named(), Thing()]


class DoubtRaised(TableEvent, frozen=True):
    """Something depends on what nobody remembers."""

    topic = "table.doubt_raised"
    about: str
    secret: bool = False


class BreachFlagged(TableEvent, frozen=True):
    """`line` is where the move stood in the text that it was recorded from."""

    topic = "table.breach_flagged"
    rule: str
    message: str
    line: int
    about: str | None = None
    secret: bool = False
