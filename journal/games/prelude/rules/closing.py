"""P14 to P17: the pool, background options, the close, and what outlasts it."""

from collections import Counter
from collections.abc import Sequence

from journal.engine.decider import Breach, Outcomes, ParseError, first
from journal.engine.names import check_room, listed, the
from journal.engine.table.events import DoubtRaised
from journal.engine.table.state import SCENE, doubt
from journal.games.prelude import events as e
from journal.games.prelude import moves as m
from journal.games.prelude.cards import (
    DIE,
    OBSTACLES,
    POOL_BASE,
    POOL_CAP,
    POOL_DICE,
    UNCAPPED_POOL,
)
from journal.games.prelude.rules.effects import not_held, places_of
from journal.games.prelude.rules.rounds import from_cache, rulebook, unfinished_round
from journal.games.prelude.state import Character, PreludeTable

_BUYING = "buying"  # the doubt that buying or sharing out of turn raises


def _too_soon(table: PreludeTable, rule: str) -> Breach | None:
    no_cards = len(table.obstacles) >= OBSTACLES and not any(each.cards for each in table.present)
    if not (table.last_cards or no_cards):
        return Breach(rule, "this comes once the cards are done, after last cards", SCENE)
    if loose := unfinished_round(table):
        return Breach(rule, f"the cards are not done: {loose.message}", SCENE)
    return None


def _bad_face(faces: Sequence[int | None]) -> Breach | None:
    wrong = [face for face in faces if face is not None and not 1 <= face <= DIE]
    return Breach("P14", f"a ten-sided die cannot show {wrong[0]}") if wrong else None


def _sum(faces: Sequence[int | None]) -> int | None:
    return None if not faces or None in faces else sum(filter(None, faces))


def _pool(table: PreludeTable, who: Character, total: int | None) -> Outcomes:
    if total is None:
        yield e.PoolSet(who.seat, None, None)
        yield DoubtRaised(doubt("pool", who.seat))
    else:
        counted = total if UNCAPPED_POOL in table.house_rules else min(total, POOL_CAP)
        yield e.PoolSet(who.seat, total, POOL_BASE + counted)


def _spend_reroll(table: PreludeTable, who: Character, rule: str) -> Breach | None:
    if who.rerolls or table.overdue(who.seat):
        return None
    return Breach(rule, f"{table.name(who.seat)} has no rerolls left", doubt("rerolls", who.seat))


@rulebook
def roll(table: PreludeTable, move: m.Roll) -> Outcomes:
    who, name = table.character(move.by), table.roster.seat(move.by).name
    faces, count = () if move.faces == "roll" else move.faces, POOL_DICE + who.dice
    dice, miscount = f"{name} rolls ten dice and {who.dice} from vincula", None
    most = count + table.overdue()
    if faces not in ((), (None,)) and not count <= len(faces) <= most:
        miscount = f"{dice}, which is {count}, not {len(faces)}"
    elif move.total is not None and not count <= move.total <= most * DIE:
        miscount = f"{dice}, which cannot total {move.total}"
    yield from first(
        Breach("P14", f"{name} has already rolled") if who.rolled else _too_soon(table, "P14"),
        _bad_face(faces),
        Breach("P14", miscount, excuse=doubt("dice", who.seat)) if miscount else None,
    )
    yield e.DiceRolled(who.seat, () if faces == (None,) else faces)
    yield from _pool(table, who, _sum(faces) if move.total is None else move.total)


@rulebook
def reroll(table: PreludeTable, move: m.Reroll) -> Outcomes:
    who, name = table.character(move.by), table.roster.seat(move.by).name
    new = () if move.new == "roll" else move.new
    if not move.old or len(new) != len(move.old):
        raise ParseError("a reroll gives one new face for each old one", "P14")
    if not who.rolled:
        yield Breach("P14", f"{name} has not rolled yet", doubt("pool", who.seat))
        return
    absent = Counter(move.old) - Counter(face for face in who.faces if face is not None)
    unrolled = bool(who.faces) and absent.total() > who.faces.count(None)
    shown = listed([str(face) for face in absent.elements()])
    yield from first(
        _spend_reroll(table, who, "P14"),
        Breach("P14", f"{name}'s dice do not show {shown}") if unrolled else None,
        _bad_face((*move.old, *new)),
    )
    if who.rerolls:
        yield e.CountChanged(who.seat, "rerolls", -1, "reroll")
    yield e.DiceRolled(who.seat, new, replacing=move.old)
    gained = _sum(new)
    known = who.total is not None and gained is not None
    yield from _pool(
        table, who, (who.total or 0) - sum(move.old) + (gained or 0) if known else None
    )


def _still_buying(table: PreludeTable) -> list[Character]:
    return [each for each in table.present if each.options and not each.passed]


@rulebook
def buy(table: PreludeTable, move: m.Buy) -> Outcomes:
    who, name = table.character(move.by), table.roster.seat(move.by).name
    poorer = [
        each
        for each in _still_buying(table)
        if len(each.equipment) + table.overdue(each.seat) < len(who.equipment)
    ]
    objection = None
    if who.passed:
        objection = Breach("P15", f"{name} has passed, and passing is final")
    elif not (who.options or table.overdue()):
        objection = Breach("P15", f"{name} has no options left", doubt("options", who.seat))
    elif poorer:
        message = f"{table.name(poorer[0].seat)} has fewer items, so buys or passes first"
        objection = Breach("P15", message, _BUYING)
    yield from first(_too_soon(table, "P15"), objection)
    if who.options:
        yield e.CountChanged(who.seat, "options", -1, "purchase")
    yield from from_cache(table, who, [move.item], "option")


@rulebook
def spend_options(table: PreludeTable, move: m.SpendOptions) -> Outcomes:
    """It takes nothing from the cache, so it waits for nobody, and a pass does not bar it."""
    who = table.character(move.by)
    if move.options < 1:
        raise ParseError("spend one option or more", "P15")
    check_room(len(who.background) + 1, "things bought with options")
    lacking = None
    if move.options > who.options + table.overdue():
        left = f"only {who.options}" if who.options else "no options"
        lacking = Breach(
            "P15", f"{table.name(who.seat)} has {left} left", doubt("options", who.seat)
        )
    yield from first(None if table.over else _too_soon(table, "P15"), lacking)
    yield e.OptionsSpent(who.seat, move.on, move.options)
    if who.options:
        yield e.CountChanged(who.seat, "options", -min(move.options, who.options), "purchase")


@rulebook
def pass_(table: PreludeTable, move: m.Pass) -> Outcomes:
    who = table.character(move.by)
    again = Breach("P15", f"{table.name(who.seat)} has already passed") if who.passed else None
    yield from first(_too_soon(table, "P15"), again)
    yield e.Passed(who.seat)


@rulebook
def receive(table: PreludeTable, move: m.Receive) -> Outcomes:
    buyers = [table.name(each.seat) for each in _still_buying(table)]
    general = [pick.kind for pick in move.items if pick.kind in table.general]
    yield from first(
        _too_soon(table, "P16"),
        Breach("P16", f"{buyers[0]} has yet to buy or pass", _BUYING) if buyers else None,
        Breach("P16", f"only unique items are shared out, not {general[0]}") if general else None,
    )
    yield from from_cache(table, table.character(move.by), move.items, "share")


@rulebook
def rate(table: PreludeTable, move: m.Rate) -> Outcomes:
    who = table.character(move.by)
    places = places_of(who, move.item)
    if not places:
        yield from not_held(table, who, move.item, "P16")
        return
    place = min(places, key=lambda each: who.equipment[each].condition is not None)
    yield e.ItemRated(who.seat, who.equipment[place].name, place, move.condition, move.quality)


@rulebook
def close(table: PreludeTable, move: m.Close) -> Outcomes:
    yield from first(_too_soon(table, "P16"), *(_unready(table, each) for each in table.present))
    yield e.Closed()


def _unready(table: PreludeTable, who: Character) -> Breach | None:
    name = table.name(who.seat)
    if not who.rolled and doubt("pool", who.seat) not in table.doubts:
        return Breach("P16", f"{name} has not rolled their pool")
    unrated = [item.name for item in who.equipment if item.condition is None]
    if unrated and doubt("equipment", who.seat) not in table.doubts:
        return Breach("P16", f"{name} has not rated {the(unrated[0])}")
    return None


@rulebook
def spend_reroll(table: PreludeTable, move: m.SpendReroll) -> Outcomes:
    who = table.character(move.by)
    yield from first(_spend_reroll(table, who, "P17"))
    yield e.RerollSpent(who.seat)
    if who.rerolls:
        yield e.CountChanged(who.seat, "rerolls", -1, "reroll")
