"""Kalma's moves, and the game's terms."""

from typing import Annotated, Literal

from msgspec import Struct

from journal.engine.decider import Move, OffRecord
from journal.engine.table.state import Pronoun

Trait = Literal["tired", "frail", "lonely"]
Stance = Literal["energised", "vigorous", "open"]
SceneKind = Literal["ordinary", "theft", "final", "death"]
Status = Literal["active", "fulfilled", "failed", "dead", "away"]
MementoStatus = Literal["bowl", "unowned", "owned", "contested", "sacrificed"]

STANCE_FOR: dict[Trait, Stance] = {"tired": "energised", "frail": "vigorous", "lonely": "open"}
TRAITS = tuple(STANCE_FOR)

MEMENTOES_EACH = 3
TRAIT_POINTS = 6
MAX_TRAIT = 6
DIE = 6
FIRST_BREATH = 5
MAX_BREATH = 7
BREATH_FOR_OWNED = 3
OWNED_FOR_GOAL = 5
CONTESTED_FOR_GOAL = 3
SCENES_TO_FINAL = 2

MANY_CHECKS = "many-checks"
CONTESTED_COUNT = "contested-count"
SHARED_SACRIFICE = "shared-sacrifice"

FORGOTTEN: Literal["?"] = "?"


Kalma = str | tuple[str, str] | None  # a player, or two who share the part


class Bring(Move, frozen=True, tag="bring"):
    mementoes: tuple[str, ...]


class UseAsBowl(Move, frozen=True, tag="use_as_bowl"):
    memento: str


class Create(Move, frozen=True, tag="create"):
    name: str
    tired: int
    frail: int
    lonely: int
    pronoun: Pronoun | None = None


class NameFlaw(Move, frozen=True, tag="cannot"):
    needs_words = True


class NameGoal(Move, frozen=True, tag="hope"):
    needs_words = True


class TellFirstTheft(Move, frozen=True, tag="tell_first_theft"):
    victim: Annotated[str | None, OffRecord()] = None


class Frame(Move, frozen=True, tag="frame"):
    memento: str | None = None  # "?" if forgotten
    kind: Literal["ordinary", "theft", "final"] = "ordinary"
    time: Literal["past", "present"] | None = None
    when: Annotated[str | None, OffRecord()] = None
    kalma: Kalma = None


class BeKalma(Move, frozen=True, tag="be_kalma"):
    pass


class ShareKalma(Move, frozen=True, tag="share_kalma"):
    partner: str


class Voice(Move, frozen=True, tag="voice"):
    part: str


class Want(Move, frozen=True, tag="want"):
    needs_words = True


class Buy(Move, frozen=True, tag="buy"):
    stance: Stance


class Attempt(Struct, frozen=True, forbid_unknown_fields=True):
    """One side of a check. `None` is whatever nobody remembers."""

    by: str
    trait: Trait | None
    dice: tuple[int | None, ...] | Literal["roll"] = ()
    total: int | None = None
    succeeds: bool | None = None


class Check(Move, frozen=True, tag="check"):
    trait: Trait | None
    dice: tuple[int | None, ...] | Literal["roll"] = ()
    total: int | None = None
    succeeds: bool | None = None
    against: Attempt | None = None
    kalma: Kalma = None
    helping: bool = False

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        own = Attempt(self.by, self.trait, self.dice, self.total, self.succeeds)
        return (own, self.against) if self.against else (own,)


class Steal(Move, frozen=True, tag="steal"):
    """A theft off the record still counts, but its victim is private."""

    die: int | Literal["roll"] | None
    victim: Annotated[str | None, OffRecord()] = None


class Say(Move, frozen=True, tag="say"):
    needs_words = True
    memento: str


class Sacrifice(Move, frozen=True, tag="sacrifice"):
    memento: str


class Death(Move, frozen=True, tag="die"):
    pass


class Set(Move, frozen=True, tag="set"):
    character: str
    what: Trait | Literal["breath"]
    value: int


class Give(Move, frozen=True, tag="give"):
    memento: str
    to: tuple[str, ...]
    contested: bool = False
