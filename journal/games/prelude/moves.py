"""The prelude's moves."""

from typing import Annotated, Literal

from msgspec import Struct

from journal.engine.decider import Move, Secret
from journal.engine.table.state import Pronoun
from journal.games.prelude.cards import Card, Colour, Count, Manner, TieKind


class Pick(Struct, frozen=True, forbid_unknown_fields=True):
    """An item by its kind, and what its taker says that it is exactly."""

    kind: str
    name: str | None = None
    quality: str | None = None


class Create(Move, frozen=True, tag="create"):
    name: str
    pronoun: Pronoun | None = None


class Offer(Move, frozen=True, tag="offer"):
    kinds: tuple[str, ...]
    unique: bool = False


class SetTheme(Move, frozen=True, tag="set_theme"):
    needs_words = True


class Deal(Move, frozen=True, tag="deal"):
    pass


class Hold(Move, frozen=True, tag="hold"):
    cards: Annotated[tuple[Card | None, ...], Secret()]


class SetScene(Move, frozen=True, tag="set_scene"):
    invites_words = True


class Pose(Move, frozen=True, tag="pose"):
    manner: Manner
    card: Annotated[Card | None, Secret()] = "draw"


class CallLastCards(Move, frozen=True, tag="call_last_cards"):
    pass


class Play(Move, frozen=True, tag="play"):
    cards: Annotated[tuple[Card | None, ...], Secret()]
    significator: Colour | None = None


class Reveal(Move, frozen=True, tag="reveal"):
    pass


class RuleOutcome(Move, frozen=True, tag="rule_outcome"):
    overcome_by: tuple[str, ...]


class Effect(Move, frozen=True, kw_only=True):
    """Resolves the actor's next card, or the one that `using` names."""

    using: Card | None = None


class Take(Effect, frozen=True, tag="take"):
    items: tuple[Pick, ...]


class Trade(Effect, frozen=True, tag="trade"):
    kind: str
    result: Pick


class Tie(Effect, frozen=True, tag="tie"):
    kind: TieKind
    other: str


class TakeFate(Effect, frozen=True, tag="take_fate"):
    pass


class Improvise(Effect, frozen=True, tag="improvise"):
    pass


class Join(Move, frozen=True, tag="join"):
    # One, or none under free-bonds.
    cards: Annotated[tuple[Card | None, ...], Secret(instead=())] = ()
    agreed: bool = False


class ViewTie(Move, frozen=True, tag="view_tie"):
    needs_words = True
    kind: TieKind
    other: str


class Convert(Move, frozen=True, tag="convert"):
    dice: int


class Grant(Move, frozen=True, tag="grant"):
    character: str
    amount: int
    what: Count


class Lose(Move, frozen=True, tag="lose"):
    item: str


class Give(Move, frozen=True, tag="give"):
    item: str
    to: str


class Roll(Move, frozen=True, tag="roll"):
    faces: tuple[int | None, ...] | Literal["roll"] = "roll"
    total: int | None = None


class Reroll(Move, frozen=True, tag="reroll"):
    old: tuple[int, ...]
    new: tuple[int | None, ...] | Literal["roll"] = "roll"


class Buy(Move, frozen=True, tag="buy"):
    item: Pick


class SpendOptions(Move, frozen=True, tag="spend_options"):
    on: str
    options: int = 1


class Pass(Move, frozen=True, tag="pass"):
    pass


class Receive(Move, frozen=True, tag="receive"):
    items: tuple[Pick, ...]


class Rate(Move, frozen=True, tag="rate"):
    item: str
    condition: int
    quality: str | None = None


class Close(Move, frozen=True, tag="close"):
    pass


class SpendReroll(Move, frozen=True, tag="spend_reroll"):
    pass
