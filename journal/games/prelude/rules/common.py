"""The rulebook, and the clauses that several rules share."""

from collections.abc import Iterator, Sequence
from typing import Literal

from journal.engine.decider import Breach, Outcomes, Rulebook, first
from journal.engine.names import check_room, fold_thing, suggestion, the
from journal.engine.table.events import DoubtRaised
from journal.engine.table.state import doubt
from journal.games.prelude import events as e
from journal.games.prelude.cards import ONE_DECK, Card
from journal.games.prelude.moves import Pick
from journal.games.prelude.state import Character, PreludeTable

rulebook = Rulebook[PreludeTable]()


def accounted_for(table: PreludeTable) -> frozenset[Card]:
    """The cards that are known to be out of the players' deck."""
    posed = (each.card for each in table.obstacles if each.card)
    return table.seen.union(posed) if ONE_DECK in table.house_rules else table.seen


def dealt_twice(card: Card) -> Breach:
    return Breach(
        "P1", f"the {card} has already been dealt, and the deck has only one", secret=True
    )


def from_hand(
    table: PreludeTable, holder: Character, cards: Sequence[Card | None], rule: str
) -> Outcomes:
    """Whether these cards can leave this hand. Most of the answer is secret."""
    name, hand = table.name(holder.seat), list(holder.hand)
    unsure = doubt("hand", holder.seat)
    if len(cards) > holder.cards:
        yield Breach(rule, f"{name} has too few cards left", doubt("cards", holder.seat))
        return
    gone = set(accounted_for(table))
    for card in cards:
        if card is None:
            if any(hand):
                yield DoubtRaised(unsure, secret=True)
        elif card in hand:
            hand.remove(card)
        elif None not in hand:
            yield Breach(rule, f"{name} does not hold the {card}", unsure, secret=True)
            return
        elif card in gone:
            yield dealt_twice(card)
            return
        else:
            hand.remove(None)
            gone.add(card)


def from_cache(
    table: PreludeTable,
    taker: Character,
    picks: Sequence[Pick],
    how: Literal["card", "option", "share"],
) -> Outcomes:
    """P4."""
    yield from first(*_not_in_cache(table, picks))
    yield from take(table, taker, picks, how)


def _not_in_cache(table: PreludeTable, picks: Sequence[Pick]) -> Iterator[Breach]:
    left = set(table.unique_left)
    for pick in picks:
        if fold_thing(pick.kind) not in table.kinds:
            hint = suggestion(pick.kind, table.kinds.values())
            yield Breach("P4", f"the cache has no {pick.kind}{hint}", unlisted(table, pick.kind))
        elif pick.kind not in left and pick.kind not in table.general:
            yield Breach("P4", f"{the(pick.kind)} is unique, and has already left the cache")
        left.discard(pick.kind)


def unlisted(table: PreludeTable, kind: str) -> str:
    """The doubt that an unlisted kind raises: a whole list's, if one of the two was never noted."""
    return doubt("offer", kind) if 0 < len(table.general) < len(table.kinds) else "cache"


def take(
    table: PreludeTable,
    taker: Character,
    picks: Sequence[Pick],
    how: Literal["card", "trade", "option", "share"],
) -> Outcomes:
    held = sum(len(each.equipment) for each in table.characters.values())
    check_room(max(len(table.item_names), held) + len(picks), "items")
    for pick in picks:
        yield e.ItemTaken(taker.seat, pick.kind, pick.name or pick.kind, pick.quality, how)
