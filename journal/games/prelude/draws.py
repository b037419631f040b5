"""The cards and dice that a move can ask the server for."""

from collections.abc import Sequence

from msgspec.structs import replace

from journal import limits
from journal.engine.decider import Chance, Move
from journal.engine.names import check_room
from journal.games.prelude import moves as m
from journal.games.prelude.cards import DECK, DIE, HAND, ONE_DECK, POOL_DICE
from journal.games.prelude.rules.rounds import accounted_for
from journal.games.prelude.state import PreludeTable


def roll(table: PreludeTable, move: Move, chance: Chance) -> Sequence[Move]:
    match move:
        case m.Deal():
            return _deal(table, chance) or (move,)
        case m.Pose(card="draw"):
            gone = {each.card for each in table.obstacles}
            gone |= table.seen if ONE_DECK in table.house_rules else set()
            [card] = chance.sample([each for each in DECK if each not in gone] or DECK, 1)
            return (replace(move, card=card),)
        case m.Roll(faces="roll"):
            return (replace(move, faces=_dice(POOL_DICE + table.character(move.by).dice, chance)),)
        case m.Reroll(old, "roll"):
            return (replace(move, new=_dice(len(old), chance)),)
    return (move,)


def _deal(table: PreludeTable, chance: Chance) -> list[Move]:
    waiting = [each for each in table.present if not each.dealt and each.cards == HAND]
    gone = accounted_for(table)
    deck = [card for card in DECK if card not in gone]
    if len(deck) < HAND * len(waiting):
        return []
    cards = chance.sample(deck, HAND * len(waiting))
    return [
        m.Hold(tuple(cards[number :: len(waiting)]), by=table.name(each.seat))
        for number, each in enumerate(waiting)
    ]


def _dice(count: int, chance: Chance) -> tuple[int, ...]:
    check_room(count, "dice in a move", limits.DICE)
    return tuple(chance.randint(1, DIE) for _ in range(count))
