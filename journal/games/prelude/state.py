"""What is on a prelude's table, and how each event changes it."""

from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.decider import Event
from journal.engine.names import GM, fold_thing
from journal.engine.table.events import PlayerArrived
from journal.engine.table.state import SCENE, Table
from journal.games.prelude import events as e
from journal.games.prelude.cards import (
    ACE,
    FIRST_OPTIONS,
    FREE_BONDS,
    HAND,
    Card,
    Colour,
    Manner,
    Role,
    RoundKind,
    TieKind,
    order,
    value,
)

T = TypeVar("T")

# What is on the table.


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
    """An unresolved effect. A `due` one blocks play; a `lapsed` one is from an earlier round."""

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
    item_names: dict[str, str] = {}  # the kinds, and every item's own name
    seen: frozenset[Card] = frozenset()  # the known cards of the players' deck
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
        """Find the index of the latest tie of this kind that holds all these seats."""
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
            effect
            for effect in self.pending
            if effect.standing == "due" and not seats[effect.seat].away
        ]

    def overdue(self, seat: str | None = None) -> int:
        """Add up the values of the effects that play has skipped: a seat's, or everyone's.

        Skipping them was already flagged, and may be why the record shows too little of something.
        """
        left = (effect for effect in self.pending if effect.standing == "lapsed")
        return sum(
            value(effect.card) if effect.card else ACE
            for effect in (*left, *(self.due if SCENE in self.doubts else ()))
            if seat in (None, effect.seat) and not self.roster.seats[effect.seat].away
        )

    @property
    def over(self) -> bool:
        return self.closed or self.ended


# How each event changes the table.


def evolve(table: PreludeTable, event: Event) -> PreludeTable:
    match event:
        case PlayerArrived(seat) if seat not in table.characters:
            return replace(table, characters={**table.characters, seat: Character(seat)})
        case e.KindOffered(kind, unique):
            kinds = {**table.kinds, fold_thing(kind): kind}
            table = replace(_naming(table, kind), kinds=kinds)
            if unique:
                return replace(table, unique_left=(*table.unique_left, kind))
            return replace(table, general=(*table.general, kind))
        case e.HandDealt(seat):
            return _character(table, seat, hand=(), cards=0, dealt=True)
        case e.CardDealt(seat, card):
            hand = (*table.characters[seat].hand, card)
            return _character(_seeing(table, card), seat, hand=hand, cards=len(hand))
        case e.RoundBegan(kind):
            return replace(
                table.sure_of(SCENE),
                round=Round(kind, (), revealed=False),
                last_cards=table.last_cards or kind == "last",
                pending=tuple(
                    replace(effect, standing="lapsed")
                    for effect in table.pending
                    if effect.standing != "maybe"
                ),
                tie_open=False,
            )
        case e.ObstaclePosed(card, manner, text=title):
            return replace(table, obstacles=(*table.obstacles, Obstacle(title, card, manner)))
        case e.CardPlayed(seat, card, significator):
            plays = (*table.round.plays, Played(seat, card, significator))
            return _with_plays(_leaving_hand(table, seat, card), plays)
        case e.CardDiscarded(seat, card):
            return _leaving_hand(table, seat, card)
        case e.CardRevealed(_, card, "obstacle"):
            return _obstacle(table, card=card, revealed=True)
        case e.CardRevealed():
            return _turn_over(table, event)
        case e.RoundRevealed():
            return replace(table, round=replace(table.round, revealed=True))
        case e.ObstacleResolved(overcome_by, prime_mover, basis):
            return _obstacle(table, overcome_by=overcome_by, prime_mover=prime_mover, basis=basis)
        case e.EffectResolved(place=place):
            pending = table.pending if place is None else _without(table.pending, place)
            return replace(table, pending=pending, tie_open=False)
        case e.TieFormed(kind, seats, worth, text=text):
            tie = Tie(kind, seats, worth).told(seats[0], text)
            return replace(table, ties=(*table.ties, tie), tie_open=True)
        case e.TieJoined(seat, text=text):
            tie = replace(table.ties[-1], seats=(*table.ties[-1].seats, seat)).told(seat, text)
            return replace(table, ties=(*table.ties[:-1], tie))
        case e.TieViewed():
            return _with_view(table, event)
        case e.ThemeSet(text=text):
            return replace(table, theme=text)
        case e.OptionsSpent(seat, on, options):
            background = (*table.characters[seat].background, Background(on, options))
            return _character(table, seat, background=background)
        case e.CountChanged(seat, what, amount):
            return _character(table, seat, **{what: getattr(table.characters[seat], what) + amount})
        case e.ItemStruck() | e.ItemTaken() | e.ItemGiven() | e.ItemRated():
            return _evolve_equipment(table, event)
        case e.DiceRolled(seat, faces, replacing):
            kept = _swapped(table.characters[seat].faces, replacing, faces) if replacing else faces
            return _character(table, seat, rolled=True, faces=kept)
        case e.PoolSet(seat, total, pool):
            return _character(table, seat, total=total, pool=pool)
        case e.Passed(seat):
            return _character(table, seat, passed=True)
        case e.Closed():
            return replace(table, closed=True)
    return table


def _evolve_equipment(
    table: PreludeTable, event: e.ItemStruck | e.ItemTaken | e.ItemGiven | e.ItemRated
) -> PreludeTable:
    held = table.characters[event.seat].equipment
    if isinstance(event, e.ItemGiven | e.ItemRated) and event.name != e.UNNAMED:
        # A viewer learns the name of an item that was taken off the record.
        named = replace(held[event.place], name=event.name)
        held = (*held[: event.place], named, *held[event.place + 1 :])
    match event:
        case e.ItemStruck(_, kind):
            return _off_the_list(table, kind)
        case e.ItemTaken(seat, kind, name, quality, how):
            table = _naming(table if how == "trade" else _off_the_list(table, kind), kind, name)
            return _character(table, seat, equipment=(*held, Item(kind, name, quality)))
        case e.ItemGiven(seat, _, place, to):
            table = _character(table, seat, equipment=_without(held, place))
            if to is None:
                return table
            return _character(table, to, equipment=(*table.characters[to].equipment, held[place]))
        case e.ItemRated(seat, _, place, condition, quality):
            rated = replace(
                held[place], condition=condition, quality=quality or held[place].quality
            )
            return _character(table, seat, equipment=(*held[:place], rated, *held[place + 1 :]))


def _with_view(table: PreludeTable, view: e.TieViewed) -> PreludeTable:
    place = table.place_of_tie(view.kind, view.seat, view.other)
    if place is None:
        return table
    ties = list(table.ties)
    views = {**ties[place].views, (view.seat, view.other): view.text}
    ties[place] = replace(ties[place], views=views)
    return replace(table, ties=tuple(ties))


def _leaving_hand(table: PreludeTable, seat: str, card: Card | None) -> PreludeTable:
    holder = table.characters[seat]
    hand, cards = holder.hand, max(holder.cards - 1, 0)
    if card in hand or None in hand:
        hand = _without(hand, hand.index(card if card in hand else None))
    return _character(_seeing(table, card), seat, hand=hand if cards else (), cards=cards)


def _turn_over(table: PreludeTable, event: e.CardRevealed) -> PreludeTable:
    plays = list(table.round.plays)
    place = next(i for i, play in enumerate(plays) if play.seat == event.seat and not play.role)
    plays[place] = replace(plays[place], card=event.card, role=event.role)
    table = _with_plays(_seeing(table, event.card), tuple(plays))
    noted_twice = event.card and any(
        (effect.seat, effect.card) == (event.seat, event.card) for effect in table.pending
    )
    if event.role == "opposes" or noted_twice:
        return table
    waiting = Pending(event.seat, event.card, "due" if event.role == "effect" else "maybe")
    queue = sorted((*table.pending, waiting), key=lambda effect: -order(effect.card))
    return replace(table, pending=tuple(queue))


def _with_plays(table: PreludeTable, plays: tuple[Played, ...]) -> PreludeTable:
    table = replace(table, round=replace(table.round, plays=plays))
    return _obstacle(table, plays=plays) if table.round.kind == "obstacle" else table


def _swapped(
    faces: tuple[int | None, ...], old: tuple[int, ...], new: tuple[int | None, ...]
) -> tuple[int | None, ...]:
    if not faces:
        return ()
    for face in old:
        if face in faces or None in faces:
            faces = _without(faces, faces.index(face if face in faces else None))
    return (*faces, *new)


def _off_the_list(table: PreludeTable, kind: str) -> PreludeTable:
    return replace(table, unique_left=tuple(left for left in table.unique_left if left != kind))


def _naming(table: PreludeTable, *names: str) -> PreludeTable:
    return replace(table, item_names={fold_thing(name): name for name in names} | table.item_names)


def _seeing(table: PreludeTable, card: Card | None) -> PreludeTable:
    return replace(table, seen=table.seen | {card}) if card else table


def _character(table: PreludeTable, seat: str, **changes: Any) -> PreludeTable:
    changed = replace(table.characters[seat], **changes)
    return replace(table, characters={**table.characters, seat: changed})


def _obstacle(table: PreludeTable, **changes: Any) -> PreludeTable:
    return replace(
        table, obstacles=(*table.obstacles[:-1], replace(table.obstacles[-1], **changes))
    )


def _without(items: tuple[T, ...], place: int) -> tuple[T, ...]:
    return items[:place] + items[place + 1 :]
