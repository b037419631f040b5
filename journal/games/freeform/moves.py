"""Freeform's moves."""

from typing import Annotated, Literal

from journal.engine.decider import HidesMove, Move, OffRecord
from journal.engine.table.state import Pronoun

Manner = Literal["says", "acts", "narrates", "chats", "notes"]


class Hideable(Move, frozen=True, kw_only=True):
    """A move that changes nothing on the table, and so can be hidden whole."""

    private: Annotated[bool, HidesMove()] = False


class Speak(Hideable, frozen=True, tag="speak"):
    manner: Manner = "says"


class Roll(Hideable, frozen=True, tag="roll"):
    """Its words are its label. `dropped` holds places in `faces`."""

    formula: str
    faces: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()
    total: int | Literal["roll"] | None = "roll"


class Play(Hideable, frozen=True, tag="play"):
    card: str


class Show(Hideable, frozen=True, tag="show"):
    """Its words are the card's text."""

    card: str


class Create(Move, frozen=True, tag="create"):
    name: str
    pronoun: Pronoun | None = None


class Frame(Move, frozen=True, tag="frame", omit_defaults=True):
    """`when` is its date in the fiction. An undated one is stored as it always was."""

    past: bool = False
    when: Annotated[str | None, OffRecord()] = None


class Voice(Move, frozen=True, tag="voice"):
    part: str


class Take(Move, frozen=True, tag="take"):
    item: str


class Give(Move, frozen=True, tag="give"):
    item: str
    to: str | None  # nobody, if it is lost


class Count(Move, frozen=True, tag="count"):
    counter: str
    amount: int
    how: Literal["gains", "spends", "sets"] = "gains"


class Death(Move, frozen=True, tag="die"):
    pass
