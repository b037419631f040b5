"""What is on the table."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.names import GM, fold_thing
from journal.engine.table.state import SCENE, Table
from journal.games.prelude.cards import Card, value
from journal.games.prelude.terms import (
    ACE,
    FIRST_OPTIONS,
    FREE_BONDS,
    HAND,
    Colour,
    Manner,
    Role,
    RoundKind,
    TieKind,
)


class Item(Struct, frozen=True):
    kind: str
    name: str
    quality: str | None = None
    condition: int | None = None


class Background(Struct, frozen=True):
    """What options were spent on, other than equipment."""

    name: str
    options: int


class Character(Struct, frozen=True):
    seat: str
    hand: tuple[Card | None, ...] = (None,) * HAND
    cards: int = HAND  # fewer than the hand shows if nobody knows which card left it
    dealt: bool = False
    options: int = FIRST_OPTIONS
    dice: int = 0
    skill_points: int = 0
    rerolls: int = 0
    rolled: bool = False
    faces: tuple[int | None, ...] = ()
    total: int | None = None
    pool: int | None = None
    equipment: tuple[Item, ...] = ()
    passed: bool = False
    background: tuple[Background, ...] = ()


class Played(Struct, frozen=True):
    seat: str
    card: Card | None
    significator: Colour | None
    role: Role | None = None  # none while it is face down


class Round(Struct, frozen=True):
    kind: RoundKind | None = None
    plays: tuple[Played, ...] = ()
    revealed: bool = True


class Obstacle(Struct, frozen=True):
    title: str
    card: Card | None
    manner: Manner
    revealed: bool = False
    plays: tuple[Played, ...] = ()
    overcome_by: tuple[str, ...] = ()
    prime_mover: str | None = None
    basis: str | None = None


class Pending(Struct, frozen=True):
    """Only one that is `due` blocks play. A `lapsed` one was left behind by a later round."""

    seat: str
    card: Card | None
    standing: Literal["due", "maybe", "lapsed"]


class Tie(Struct, frozen=True):
    kind: TieKind
    seats: tuple[str, ...]
    value: int | None
    story: tuple[tuple[str, str], ...] = ()  # who said what
    views: dict[tuple[str, str], str] = {}  # each side's latest, by their seat and the other's

    def told(self, seat: str, text: str) -> "Tie":
        return replace(self, story=(*self.story, (seat, text))) if text else self


class PreludeTable(Table, frozen=True):
    characters: dict[str, Character] = {}
    general: tuple[str, ...] = ()
    unique_left: tuple[str, ...] = ()
    kinds: dict[str, str] = {}  # all ever offered, by `fold_thing`
    item_names: dict[str, str] = {}  # those, and every item's own name
    seen: frozenset[Card] = frozenset()  # of the players' deck
    round: Round = Round()
    last_cards: bool = False
    obstacles: tuple[Obstacle, ...] = ()
    pending: tuple[Pending, ...] = ()
    ties: tuple[Tie, ...] = ()
    tie_open: bool = False
    closed: bool = False
    theme: str = ""

    def has_name(self, name: str) -> bool:
        return fold_thing(name) in self.item_names or super().has_name(name)

    def character(self, name: str) -> Character:
        return self.characters[self.roster.seat(name).id]

    def name(self, seat: str) -> str:
        return GM if seat == GM else self.roster.seats[seat].name

    def place_of_tie(self, kind: TieKind, *seats: str) -> int | None:
        """That of the latest tie of this kind which holds all these seats."""
        for place, tie in reversed(list(enumerate(self.ties))):
            if tie.kind == kind and set(seats) <= set(tie.seats):
                return place
        return None

    @property
    def joining_is_free(self) -> bool:
        """Under free-bonds a card may be named to join a vinculum, and yet stay in the hand."""
        bond = bool(self.ties) and self.ties[-1].kind == "vinculum"
        return bond and FREE_BONDS in self.house_rules

    @property
    def present(self) -> list[Character]:
        return [self.characters[seat.id] for seat in self.roster.present]

    @property
    def due(self) -> list[Pending]:
        seats = self.roster.seats
        return [
            each for each in self.pending if each.standing == "due" and not seats[each.seat].away
        ]

    def overdue(self, seat: str | None = None) -> int:
        """The worth of the effects, a seat's or anyone's, that play has moved on without.

        That slip has its flag already, and may be why the record shows too little of something.
        """
        left = (each for each in self.pending if each.standing == "lapsed")
        return sum(
            value(each.card) if each.card else ACE
            for each in (*left, *(self.due if SCENE in self.doubts else ()))
            if seat in (None, each.seat) and not self.roster.seats[each.seat].away
        )

    @property
    def over(self) -> bool:
        return self.closed or self.ended
