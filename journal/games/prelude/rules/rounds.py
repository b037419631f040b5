"""The rules of dealing and of playing a round, and the checks that other rules share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from journal.engine.decider import Breach, Outcomes, ParseError, Reminder, Rulebook, first
from journal.engine.names import GM, check_room, fold, fold_thing, suggestion, the
from journal.engine.table.events import CharacterNamed, DoubtRaised
from journal.engine.table.rules import check_unreserved, claim_name
from journal.engine.table.state import SCENE, doubt
from journal.games.prelude import events as e
from journal.games.prelude import moves as m
from journal.games.prelude.cards import (
    HAND,
    MANY_CARDS,
    OBSTACLES,
    ONE_DECK,
    Card,
    Role,
    RoundKind,
    colour,
    order,
    value,
)
from journal.games.prelude.moves import Pick
from journal.games.prelude.state import Character, Obstacle, Played, PreludeTable

# The rulebook, and the clauses that several rules share.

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


# The rules of dealing and of playing a round.

# P1 and P4: the characters, their theme, the deal and the cache.


@rulebook
def create(table: PreludeTable, move: m.Create) -> Outcomes:
    seat = table.roster.seat(move.by)
    claim_name(table, move.name, seat)
    if seat.character and fold(seat.character) != fold(move.name):
        yield Breach("P1", f"{seat.player} already plays {seat.character}")
    yield CharacterNamed(seat.id, seat.player, move.name, move.pronoun)


@rulebook
def set_theme(table: PreludeTable, move: m.SetTheme) -> Outcomes:
    yield e.ThemeSet(text=move.words)


@rulebook
def offer(table: PreludeTable, move: m.Offer) -> Outcomes:
    check_room(len(table.item_names) + len(move.kinds), "items")
    late = Breach("P4", "the cache is listed before play begins") if table.round.kind else None
    listed, repeats = set(table.kinds), []
    for kind in move.kinds:
        check_unreserved(kind)
        if fold_thing(kind) in listed:
            repeats.append(Breach("P4", f"the cache already lists {kind}"))
        else:
            listed.add(fold_thing(kind))
            yield e.KindOffered(kind, move.unique)
    yield from first(late, *repeats)


@rulebook
def deal(table: PreludeTable, move: m.Deal) -> Outcomes:
    """A deal that can be made has become a `Hold` for each player before it gets here."""
    raise ParseError("there is nobody left to deal to, or too few cards", "P1")


@rulebook
def hold(table: PreludeTable, move: m.Hold) -> Outcomes:
    holder, name = table.character(move.by), table.roster.seat(move.by).name
    known = [card for card in move.cards if card]
    gone = accounted_for(table)
    if holder.dealt or holder.cards < HAND:
        yield Breach("P1", f"{name} already has a hand")
    elif len(move.cards) != HAND:
        yield Breach("P1", f"each player is dealt five cards, and {name} has {len(move.cards)}")
    elif twice := [card for card in known if card in gone or known.count(card) > 1]:
        yield dealt_twice(twice[0])
    if len(move.cards) < HAND:
        # The missing cards may only have been left out of the notes.
        yield from (DoubtRaised(doubt(aspect, holder.seat)) for aspect in ("hand", "cards"))
    yield e.HandDealt(holder.seat)
    for card in move.cards:
        yield e.CardDealt(holder.seat, card)


# P5 to P7 and P13: cards face down, and their turning over.

_RULES: dict[RoundKind | None, str] = {"opening": "P5", "obstacle": "P6", "last": "P13", None: "P6"}
_COUNT = "obstacles"  # the doubt that a missing or extra obstacle raises


def unfinished_round(table: PreludeTable) -> Breach | None:
    """P7: no round starts while a card is face down or an effect unresolved."""
    if not table.round.revealed and (table.round.plays or table.round.kind == "obstacle"):
        return Breach("P7", "the cards on the table have not been revealed", SCENE)
    if table.due:
        return Breach("P7", f"{table.name(table.due[0].seat)} has a card to resolve first", SCENE)
    return None


def _before_a_round(table: PreludeTable, objection: Breach | None) -> Outcomes:
    # A loose end of the last round must not excuse anything in the new one.
    if loose := unfinished_round(table):
        yield Breach(loose.rule, loose.message, excuse=SCENE)
    yield from first(objection)


@rulebook
def set_scene(table: PreludeTable, move: m.SetScene) -> Outcomes:
    late = Breach("P5", "the opening comes first, and only once") if table.round.kind else None
    yield from first(late)
    yield e.RoundBegan("opening", text=move.words)


@rulebook
def pose(table: PreludeTable, move: m.Pose) -> Outcomes:
    check_room(len(table.obstacles) + 1, "obstacles")
    objection = None
    if table.round.kind == "obstacle" and not (table.round.revealed or table.round.plays):
        yield DoubtRaised(_COUNT)  # one obstacle may have been noted twice
    elif len(table.obstacles) >= OBSTACLES:
        objection = Breach("P6", "there are only four obstacles", excuse=_COUNT)
    elif table.last_cards:
        objection = Breach("P13", "last cards have been called", _COUNT)
    yield from _before_a_round(table, objection)
    posed_before = move.card and any(each.card == move.card for each in table.obstacles)
    if move.card and ONE_DECK in table.house_rules and (posed_before or move.card in table.seen):
        yield dealt_twice(move.card)
    elif posed_before:
        yield Reminder("P1", "the GM has posed this card before")
    yield e.RoundBegan("obstacle", text=move.words)
    yield e.ObstaclePosed(move.card, move.manner, text=move.words)


@rulebook
def call_last_cards(table: PreludeTable, move: m.CallLastCards) -> Outcomes:
    objection = None
    if table.last_cards:
        objection = Breach("P13", "last cards have already been called")
    elif (count := len(table.obstacles)) < OBSTACLES:
        objection = Breach(
            "P13", f"last cards follow the fourth obstacle, and there have been {count}", _COUNT
        )
    yield from _before_a_round(table, objection)
    yield e.RoundBegan("last", text=move.words)


@rulebook
def play(table: PreludeTable, move: m.Play) -> Outcomes:
    player = table.character(move.by)
    check_room(len(table.round.plays) + len(move.cards), "cards in a round")
    objection = _no_play_now(table, move, player.seat)
    yield from first(objection)
    for outcome in from_hand(table, player, move.cards, _RULES[table.round.kind]):
        if not (objection and isinstance(outcome, Breach)):
            yield outcome
    if objection and not table.round.revealed and _has_played(table, player.seat):
        yield DoubtRaised(doubt("cards", player.seat))  # one play may have been noted twice
    for card in move.cards:
        yield e.CardPlayed(player.seat, card, move.significator)


def _has_played(table: PreludeTable, seat: str) -> bool:
    return any(each.seat == seat for each in table.round.plays)


def _no_play_now(table: PreludeTable, move: m.Play, seat: str) -> Breach | None:
    kind, rule = table.round.kind, _RULES[table.round.kind]
    if table.round.revealed:
        return Breach(rule, "cards are played before the reveal, and no round is open", SCENE)
    if kind != "last" and _has_played(table, seat):
        return Breach(rule, f"{table.name(seat)} has already played in this round", excuse=SCENE)
    several = kind == "last" or (kind == "obstacle" and MANY_CARDS in table.house_rules)
    if len(move.cards) > 1 and not several:
        return Breach(rule, "each player plays one card, no more")
    if kind == "obstacle" and not move.significator:
        return Breach(
            rule, "a card at an obstacle needs a significator: red or black", excuse=SCENE
        )
    if kind != "obstacle" and move.significator:
        return Breach(rule, "only a card at an obstacle takes a significator", excuse=SCENE)
    return None


@rulebook
def reveal(table: PreludeTable, move: m.Reveal) -> Outcomes:
    if table.round.revealed:
        yield Breach("P7", "no round is waiting to be revealed", SCENE)
        if any(each.significator and not each.role for each in table.round.plays):
            yield DoubtRaised(_COUNT)  # these cards answered an obstacle that was never noted
    facing = table.round.kind == "obstacle" and not table.round.revealed
    if facing:
        yield e.CardRevealed(GM, table.obstacles[-1].card, "obstacle")
    for each in table.round.plays:
        if each.role is None:
            yield e.CardRevealed(each.seat, each.card, role_of(table, each))
    yield e.RoundRevealed()
    if facing and table.obstacles[-1].basis is None:
        yield _outcome(table, table.obstacles[-1])


def role_of(table: PreludeTable, played: Played) -> Role:
    """P6: a card opposes if its colour is the significator's."""
    if table.round.kind != "obstacle":
        return "effect"
    if played.card is None or played.significator is None:
        return "unknown"
    return "opposes" if colour(played.card) == played.significator else "effect"


def _outcome(table: PreludeTable, obstacle: Obstacle) -> e.ObstacleResolved:
    roles = [(each, each.role or role_of(table, each)) for each in obstacle.plays]
    opposing = [each for each, role in roles if role == "opposes"]
    worth: Counter[str] = Counter()
    for each in opposing:
        worth[each.seat] += value(each.card) if each.card else 0
    if obstacle.card is None:
        overcome_by: tuple[str, ...] = ()
    elif obstacle.manner == "jointly":
        overcome_by = tuple(worth) if worth.total() >= value(obstacle.card) else ()
    else:
        overcome_by = tuple(seat for seat in worth if worth[seat] >= value(obstacle.card))
    highest = max(opposing, key=lambda each: order(each.card), default=None)
    unknown = any(role == "unknown" for _, role in roles) or (opposing and obstacle.card is None)
    return e.ObstacleResolved(
        overcome_by, highest.seat if highest else None, "uncertain" if unknown else "cards"
    )


@rulebook
def rule_outcome(table: PreludeTable, move: m.RuleOutcome) -> Outcomes:
    if not table.obstacles:
        raise ParseError("no obstacle has been posed, so there is none to rule on", "P7")
    obstacle = table.obstacles[-1]
    seats = tuple(dict.fromkeys(table.roster.seat(name).id for name in move.overcome_by))
    if obstacle.basis == "cards" and set(seats) != set(obstacle.overcome_by):
        yield Reminder("P7", "the cards give another outcome; the ruling stands")
    yield e.ObstacleResolved(seats, obstacle.prime_mover, "ruling")
