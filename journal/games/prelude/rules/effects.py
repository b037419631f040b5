"""P8 to P12: party effects."""

from collections.abc import Generator
from typing import Literal

from journal.engine.decider import Breach, Event, Outcomes, ParseError, Reminder, first
from journal.engine.names import check_room, fold_thing, the
from journal.engine.table.events import DoubtRaised
from journal.engine.table.state import SCENE, doubt
from journal.games.prelude import events as e
from journal.games.prelude import moves as m
from journal.games.prelude.cards import Count, EffectKind, TieKind, value
from journal.games.prelude.rules.rounds import (
    from_cache,
    from_hand,
    role_of,
    rulebook,
    take,
    unlisted,
)
from journal.games.prelude.state import Character, Pending, PreludeTable, evolve

_GAINS: dict[TieKind, Count] = {"conflict": "options", "vinculum": "dice"}
_RULES: dict[TieKind, str] = {"conflict": "P9", "vinculum": "P10"}


def _resolve(
    table: PreludeTable, move: m.Effect, effect: EffectKind
) -> Generator[Event | Breach, None, int | None]:
    """P7: use up the actor's next card. Returns its value, if that is known."""
    seat, name = table.character(move.by).seat, table.roster.seat(move.by).name
    face_down = [each for each in table.round.plays if each.seat == seat and not each.role]
    early = bool(face_down) and _next_card(table, seat, move) is None
    if early:
        # Resolving a card shows it, but shows nobody else's.
        yield Breach("P7", "effects are resolved after the reveal", SCENE)
        for each in face_down:
            yield (revealed := e.CardRevealed(seat, each.card, role_of(table, each)))
            table = evolve(table, revealed)
    pending = _next_card(table, seat, move)
    if pending is None:
        which = f"the {move.using}" if move.using else "a card"
        if not early:
            yield Breach("P7", f"{name} does not have {which} waiting to be resolved", SCENE)
        yield e.EffectResolved(seat, effect, move.using, None)
        return value(move.using) if move.using else None
    ahead = [each for each in table.due if each.card]
    if not early and pending in ahead[1:]:
        message = (
            f"the highest card is resolved first: {table.name(ahead[0].seat)}'s {ahead[0].card}"
        )
        yield Breach("P7", message, SCENE)
    card = pending.card or move.using
    yield e.EffectResolved(seat, effect, card, table.pending.index(pending))
    return value(card) if card else None


def _next_card(table: PreludeTable, seat: str, move: m.Effect) -> Pending | None:
    own = [each for each in table.pending if each.seat == seat]
    if move.using:
        own = [each for each in own if each.card == move.using] or [x for x in own if not x.card]
    return min(own, key=lambda each: ("due", "maybe", "lapsed").index(each.standing), default=None)


def _gain(
    seat: str, what: Count, amount: int | None, reason: Literal["conflict", "vinculum", "fate"]
) -> Event:
    if amount is None:
        return DoubtRaised(doubt(what, seat))
    return e.CountChanged(seat, what, amount, reason)


@rulebook
def take_equipment(table: PreludeTable, move: m.Take) -> Outcomes:
    worth = yield from _resolve(table, move, "equipment")
    if worth is not None and len(move.items) > worth:
        yield Breach(
            "P8", f"a card worth {worth} cannot take {len(move.items)} items", excuse=SCENE
        )
    yield from from_cache(table, table.character(move.by), move.items, "card")


@rulebook
def trade(table: PreludeTable, move: m.Trade) -> Outcomes:
    trader = table.character(move.by)
    yield from _resolve(table, move, "equipment")
    if move.kind in table.unique_left:
        yield e.ItemStruck(trader.seat, move.kind)
    else:
        about = None if fold_thing(move.kind) in table.kinds else unlisted(table, move.kind)
        yield Breach("P8", f"{the(move.kind)} is not a unique item still in the cache", about)
    yield e.EquipmentRolled(trader.seat, move.result.kind)
    yield from take(table, trader, [move.result], "trade")


@rulebook
def tie(table: PreludeTable, move: m.Tie) -> Outcomes:
    seats = (table.character(move.by).seat, table.character(move.other).seat)
    if seats[0] == seats[1]:
        raise ParseError(f"a {move.kind} is with another character", _RULES[move.kind])
    check_room(len(table.ties) + 1, "bonds and rivalries")
    worth = yield from _resolve(table, move, move.kind)
    yield e.TieFormed(move.kind, seats, worth, text=move.words)
    for seat in seats:
        yield _gain(seat, _GAINS[move.kind], worth, move.kind)


@rulebook
def join(table: PreludeTable, move: m.Join) -> Outcomes:
    joiner = table.character(move.by)
    last = table.ties[-1] if table.ties else None
    rule = _RULES[last.kind] if last else "P9"
    free = table.joining_is_free
    cards = () if free else move.cards
    objection = _no_joining(table, move, joiner, free=free)
    yield from first(objection)
    if not table.tie_open and table.due:
        # What is being joined may be a waiting card's effect, which was never noted.
        yield DoubtRaised(SCENE)
        yield from (DoubtRaised(doubt(what, joiner.seat)) for what in _GAINS.values())
    elif last and joiner.seat in last.seats and cards:
        yield DoubtRaised(doubt("cards", joiner.seat))  # one joining may have been noted twice
    if free and move.cards:
        yield Reminder("P10", "under free-bonds joining costs no card, so it stays in the hand")
    for outcome in from_hand(table, joiner, cards, rule):
        if not (objection and isinstance(outcome, Breach)):
            yield outcome
    for card in cards:
        yield e.CardDiscarded(joiner.seat, card)
    if last and joiner.seat not in last.seats:
        yield e.TieJoined(joiner.seat, text=move.words)
        yield _gain(joiner.seat, _GAINS[last.kind], last.value, last.kind)


def _no_joining(
    table: PreludeTable, move: m.Join, joiner: Character, *, free: bool
) -> Breach | None:
    if not table.tie_open:
        message = "a conflict or vinculum can be joined only until the next effect or round"
        return Breach(_RULES[table.ties[-1].kind] if table.ties else "P9", message, excuse=SCENE)
    last = table.ties[-1]
    rule = _RULES[last.kind]
    if joiner.seat in last.seats:
        return Breach(rule, f"{table.name(joiner.seat)} is already part of this {last.kind}")
    if last.kind == "vinculum" and not move.agreed:
        return Breach(rule, "joining a vinculum needs the consent of both: add “agreed”")
    if free:
        return None
    if len(move.cards) != 1:
        return Breach(rule, "joining costs one card from the hand")
    if (card := move.cards[0]) and last.value and value(card) < last.value:
        return Breach(rule, f"joining costs a card worth {last.value}; this is worth {value(card)}")
    return None


@rulebook
def view_tie(table: PreludeTable, move: m.ViewTie) -> Outcomes:
    seat, other = table.character(move.by).seat, table.character(move.other).seat
    if seat == other:
        raise ParseError(f"a {move.kind} is with another character", _RULES[move.kind])
    if table.place_of_tie(move.kind, seat, other) is None and not table.overdue():
        message = f"{table.name(seat)} has no {move.kind} with {table.name(other)}"
        yield Breach(_RULES[move.kind], message, doubt(move.kind, " ".join(sorted((seat, other)))))
    yield e.TieViewed(seat, move.kind, other, text=move.words)


@rulebook
def convert(table: PreludeTable, move: m.Convert) -> Outcomes:
    who, name = table.character(move.by), table.roster.seat(move.by).name
    if move.dice < 1:
        raise ParseError("convert one die or more", "P10")
    if who.rolled:
        yield Breach("P10", f"dice are converted before rolling, and {name} has rolled")
    elif move.dice > who.dice + table.overdue():
        yield Breach(
            "P10", f"{name}'s vinculum dice number only {who.dice}", doubt("dice", who.seat)
        )
        if table.due:
            yield DoubtRaised(SCENE)  # the dice may be from a waiting card's effect, never noted
    yield e.CountChanged(who.seat, "dice", -min(move.dice, who.dice), "conversion")
    yield e.CountChanged(who.seat, "skill_points", move.dice, "conversion")


@rulebook
def take_fate(table: PreludeTable, move: m.TakeFate) -> Outcomes:
    worth = yield from _resolve(table, move, "fate")
    yield _gain(table.character(move.by).seat, "rerolls", worth, "fate")


@rulebook
def improvise(table: PreludeTable, move: m.Improvise) -> Outcomes:
    yield from _resolve(table, move, "improvised")


@rulebook
def grant(table: PreludeTable, move: m.Grant) -> Outcomes:
    who = table.character(move.character)
    has = getattr(who, move.what)
    if has + move.amount < 0:
        message = f"{table.name(who.seat)} has only {has} to lose"
        yield Breach("P12", message, doubt(move.what, who.seat))
    yield e.CountChanged(who.seat, move.what, max(move.amount, -has), "grant")


@rulebook
def lose(table: PreludeTable, move: m.Lose) -> Outcomes:
    yield from _part_with(table, table.character(move.by), move.item, None)


@rulebook
def give(table: PreludeTable, move: m.Give) -> Outcomes:
    yield from _part_with(table, table.character(move.by), move.item, table.character(move.to).seat)


def _part_with(table: PreludeTable, holder: Character, item: str, to: str | None) -> Outcomes:
    if places := places_of(holder, item):
        yield e.ItemGiven(holder.seat, holder.equipment[places[0]].name, places[0], to)
    else:
        yield from not_held(table, holder, item, "P12")
        if to is not None:
            yield from take(table, table.characters[to], [m.Pick(item)], "share")


def places_of(holder: Character, item: str) -> list[int]:
    """Where an item is among someone's equipment: by its exact name, or else by its kind."""
    key, held = fold_thing(item), list(enumerate(holder.equipment))
    named = [place for place, each in held if fold_thing(each.name) == key]
    return named or [place for place, each in held if fold_thing(each.kind) == key]


def not_held(table: PreludeTable, holder: Character, item: str, rule: str) -> Outcomes:
    if not table.overdue(holder.seat):
        message = f"{table.name(holder.seat)} does not hold {the(item)}"
        yield Breach(rule, message, doubt("equipment", holder.seat))
