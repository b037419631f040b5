from typing import Annotated, Literal

from msgspec import Struct

from journal.engine.decider import Move
from journal.engine.marks import OffRecord
from journal.engine.table.state import Pronoun
from journal.games.kalma.terms import Stance, Trait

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
    """A theft off the record still counts, but whom it robbed is part of the telling."""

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
