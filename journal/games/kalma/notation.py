"""Kalma's notation: from a line to a move, and back."""

import re
from typing import Literal

from msgspec.structs import replace

from journal import limits
from journal.engine import table_notation
from journal.engine import typed_moves as typed
from journal.engine.decider import Move, ParseError
from journal.engine.format_1 import KALMA_VERBS, KEYWORDS
from journal.engine.grammar import Actor, Grammar
from journal.engine.line_scanner import Line
from journal.engine.names import ARTICLES, NOBODY, fold, listed, tidy
from journal.engine.table_notation import read_person, read_pronoun
from journal.games.kalma import moves as m
from journal.games.kalma.moves import FORGOTTEN, STANCE_FOR, TRAITS, Stance, Trait
from journal.games.kalma.state import KalmaTable

# Kalma's notation, from a line to a move.

grammar = Grammar[KalmaTable](table_notation.grammar, keywords=KEYWORDS, first_verbs=KALMA_VERBS)

grammar.accept("rolls rolled checked", "checks")
grammar.suggest("tests throws fails succeeds passes wins takes gets grabs", "checks")
grammar.suggest("starts opens begins chooses picks narrates framed", "frames")
grammar.suggest("makes introduces created", "creates")
grammar.suggest("adds puts places offers brought", "brings")
grammar.suggest("spends pays bought", "buys")
grammar.suggest("sacs burns discards destroys drops loses sacrificed", "sacrifices")
grammar.suggest("tells claims explains describes said", "says of")
grammar.suggest("tries intends needs wanted", "wants")
grammar.suggest("wishes dreams longs", "hopes")
grammar.suggest("robs drains stole", "steals")
grammar.suggest("perishes expires died", "dies")
grammar.suggest("acts portrays", "voices")

_TRAITS: dict[str, Trait] = {trait: trait for trait in TRAITS}
_STANCES: dict[str, Stance] = {**{s: s for s in STANCE_FOR.values()}, "energized": "energised"}
_OUTCOMES = {
    **dict.fromkeys(("succeeds", "succeeded", "success"), True),
    **dict.fromkeys(("fails", "failed", "failure"), False),
}
_SHORT_TRAIT = re.compile(r"[tfl]\d")
_INITIALS = {trait[0]: trait for trait in TRAITS}
_YEAR = re.compile(r"[12]\d{3}s?")
_BRACKETED = re.compile(r"\(?([^()]+)\)")
_FRAME_PARTS = ("with", "past", "present", "kalma")
_SCENE_PARTS = (*_FRAME_PARTS, "theft", "final", "scene")
_CHECK_PARTS = ("against", "vs", "versus", "kalma", "helping", "with", *_OUTCOMES)
_FILLERS = ("and", "as", "in", "set", "(", ")", *ARTICLES)
# After "kalma Bea and", these words go on with the move and do not name a second player.
NOT_A_PARTNER = frozenset((*_SCENE_PARTS, *_CHECK_PARTS, *_FILLERS))


def _memento(line: Line, table: KalmaTable, *until: str) -> str:
    return line.known(table.memento_names, "memento", until)


def _unpunctuated(line: Line) -> str:
    """Take words that follow their verb with no colon, unless they were meant to be private."""
    return "" if line.holds("privately") or line.holds("secretly") else line.rest()


def _kalma(line: Line, table: KalmaTable) -> m.Kalma:
    line.take("is", "are", "=")
    if line.take(FORGOTTEN):
        return None
    player = read_person(line, table, *_FRAME_PARTS, "and", "&")
    if not _partner_follows(line, table):
        return player
    partner = read_person(line, table, *_FRAME_PARTS, "and", "&")
    if _partner_follows(line, table):
        raise ParseError("at most two players share the kalma's part", "K5")
    return player, partner


def _partner_follows(line: Line, table: KalmaTable) -> bool:
    if not line.take("and", "&"):
        return False
    start = line.at
    while line.take(*_FILLERS):
        pass
    word, line.at = line.peek(), start
    return word not in NOT_A_PARTNER if word is not None else any(line.matches(table.roster.people))


@grammar.verb("brings", "@Ann brings brass key, tin soldier", Actor.SEAT, Actor.TABLE)
def brings(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Bring(line.fresh_things("memento"), by=by)


@grammar.verb("uses", "@table uses cracked teacup as the bowl", Actor.TABLE)
def uses(line: Line, by: str, table: KalmaTable) -> Move:
    memento = _memento(line, table, "as", "for")
    line.expect("as the bowl", "as a bowl", "as bowl", "for the bowl")
    return m.UseAsBowl(memento, by=by)


@grammar.verb("creates", "@Ann creates Harold (he), tired 1, frail 2, lonely 3")
def creates(line: Line, by: str, table: KalmaTable) -> Move:
    # Beside the traits in full, "T3" can only be part of a name.
    short = [] if all(map(line.holds, TRAITS)) else line.words_like(_SHORT_TRAIT)
    name = line.fresh("character's name", (*TRAITS, "with", *short))
    pronoun = None
    traits: dict[str, int] = {}
    while not line.done:
        if found := read_pronoun(line):
            pronoun = found
        elif word := line.take(*short):
            line.once(_INITIALS[word[0]])
            traits[_INITIALS[word[0]]] = int(word[1])
        elif not line.take("and", "with", "&"):
            number = line.number()
            trait = line.choice(_TRAITS, "a trait")
            line.once(trait)
            if number is None:
                number = line.expect_number(f"a number for {trait}")
            traits[trait] = number
    if lacking := [trait for trait in TRAITS if trait not in traits]:
        raise ParseError(f"{name} needs a number for {listed(lacking)}", "K2")
    return m.Create(name, traits["tired"], traits["frail"], traits["lonely"], pronoun, by=by)


@grammar.verb("cannot|can't|can not", "@Harold cannot: walk without a cane")
def cannot(line: Line, by: str, table: KalmaTable) -> Move:
    return m.NameFlaw(by=by, words=_unpunctuated(line))


@grammar.verb("hopes", "@Harold hopes: to see my children again")
def hopes(line: Line, by: str, table: KalmaTable) -> Move:
    return m.NameGoal(by=by, words=_unpunctuated(line))


@grammar.verb("first stole|first steals", "@Harold first stole from his father: In the shed")
def first_stole(line: Line, by: str, table: KalmaTable) -> Move:
    line.take("breath", "a breath")
    if line.done:
        return m.TellFirstTheft(by=by)
    line.expect("from")
    return m.TellFirstTheft(None if line.take(FORGOTTEN) else line.free_text("victim"), by=by)


@grammar.verb("frames", "@Harold frames with brass key, past 1962, kalma Bea: The shed")
def frames(line: Line, by: str, table: KalmaTable) -> Move:
    move = m.Frame(by=by)
    for part in line.parts(*_SCENE_PARTS, "now", "today", *line.words_like(_YEAR)):
        match part:
            case "with" if line.peek() == "kalma":
                continue
            case "with":
                line.once("with")
                memento = line.take(FORGOTTEN) or _memento(line, table, *_FRAME_PARTS)
                move = replace(move, memento=memento)
            case "theft" | "final":
                line.once("the kind of scene")
                move = replace(move, kind=part)
            case "past" | "present":
                line.once("the time")
                move = replace(move, time=part, when=_when(line) if part == "past" else None)
            case "kalma":
                line.once("kalma")
                move = replace(move, kalma=_kalma(line, table))
            case "now" | "today":
                line.once("the time")
                move = replace(move, time="present")
            case year if _YEAR.fullmatch(year):
                line.once("the time")
                move = replace(move, time="past", when=year)
    return move


def _when(line: Line) -> str | None:
    if (line.at_pause and not line.number_follows) or line.peek() in (None, ")", *_FRAME_PARTS):
        return None
    # "With" may be part of the date ("the summer with Eino") once the memento is known.
    until = ("kalma",) if "with" in line.given else ("kalma", "with")
    if line.peek() == "":
        return line.fresh("date")
    when = line.fresh("date", until, brackets=True)
    while line.at_pause and line.number_follows:
        when += ", " + line.fresh("date", until, brackets=True)
    # The brackets of "past (1962)" and "(past 1962)" are no part of the date.
    bracketed = _BRACKETED.fullmatch(when)
    return tidy(bracketed[1]) if bracketed else when


@grammar.verb("is the kalma|is kalma", "@Cal is the kalma")
def is_the_kalma(line: Line, by: str, table: KalmaTable) -> Move:
    return m.BeKalma(by=by)


@grammar.verb("shares", "@Cal shares the kalma with Bea")
def shares(line: Line, by: str, table: KalmaTable) -> Move:
    line.take("the")
    line.expect("kalma", "kalma's part", "kalma's role", "part of the kalma")
    line.expect("with")
    return m.ShareKalma(read_person(line, table), by=by)


@grammar.verb("voices", "@Cal voices the landlord")
def voices(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Voice(line.free_text("part"), by=by)


@grammar.verb("wants", "@Harold wants: to get the door open")
def wants(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Want(by=by, words=_unpunctuated(line))


@grammar.verb("buys", "@Harold buys vigorous")
def buys(line: Line, by: str, table: KalmaTable) -> Move:
    stance = line.choice(_STANCES, "a stance")
    line.take("stance")
    return m.Buy(stance, by=by)


@grammar.verb("checks", "@Harold checks frail 4, or: @Harold checks frail, succeeds")
def checks(line: Line, by: str, table: KalmaTable) -> Move:
    sides = [_attempt(line, by)]
    kalma, helping = None, False
    for part in line.parts(*_CHECK_PARTS):
        if part in _OUTCOMES:
            line.once(f"the outcome for {sides[-1].by}")
            sides[-1] = replace(sides[-1], succeeds=_OUTCOMES[part])
        elif part == "helping":
            helping = True
        elif part == "kalma":
            line.once("kalma")
            kalma = _kalma(line, table)
        elif part != "with":
            line.once("against")
            sides.append(_attempt(line, read_person(line, table, *TRAITS, FORGOTTEN)))
    for side in sides:
        _check_known(side)
    own, against = sides[0], sides[1] if len(sides) > 1 else None
    return m.Check(own.trait, own.dice, own.total, own.succeeds, against, kalma, helping, by=by)


def _check_known(side: m.Attempt) -> None:
    if not side.dice and side.total is None and side.succeeds is None:
        raise ParseError(f"{side.by}'s check needs its dice, or “succeeds” or “fails”", "K7")


def _attempt(line: Line, by: str) -> m.Attempt:
    dice = _dice(line) if line.number_follows else ()
    trait = None if line.take(FORGOTTEN) else line.choice(_TRAITS, "a trait")
    if line.take("total", "totals", "sum"):
        return m.Attempt(by, trait, dice, line.expect_number("the total"))
    return m.Attempt(by, trait, dice or ("roll" if line.take("roll") else _dice(line)))


def _dice(line: Line) -> tuple[int | None, ...]:
    line.take("=")
    bracket = line.take("(")
    faces: list[int | None] = []
    while (face := line.number()) is not None or line.take(FORGOTTEN):
        faces.append(face)
        if line.take("+") and not line.number_follows and line.peek() != FORGOTTEN:
            raise line.missing("a die after the plus")
        line.take("and", "&")
    if bracket:
        line.take(")")
    if len(faces) > limits.DICE:
        raise ParseError(f"a move can have at most {limits.DICE} dice", "LIMIT")
    return tuple(faces)


@grammar.verb("steals", "@Harold steals 4 from the night nurse: She never sings again")
def steals(line: Line, by: str, table: KalmaTable) -> Move:
    victim = line.fresh("victim", brackets=True) if line.take("from") else None
    die: int | Literal["roll"] | None = None
    if line.take("roll"):
        die = "roll"
    elif not line.take(FORGOTTEN):
        die = line.expect_number("the die, or ? if nobody knows")
    line.take("breath", "breaths")
    if victim is None and line.take("from"):
        victim = None if line.take(FORGOTTEN) else line.free_text("victim")
    return m.Steal(die, victim, by=by)


@grammar.verb("says of|says about", "@Harold says of brass key: It opened my father's shed")
def says_of(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Say(_memento(line, table), by=by)


@grammar.verb("sacrifices", "@Harold sacrifices brass key")
def sacrifices(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Sacrifice(line.take(FORGOTTEN) or _memento(line, table), by=by)


@grammar.verb("dies", "@Harold dies: The last bus")
def dies(line: Line, by: str, table: KalmaTable) -> Move:
    return m.Death(by=by)


@grammar.verb("sets", "@table sets Harold breath 2", Actor.TABLE)
def sets(line: Line, by: str, table: KalmaTable) -> Move:
    character = read_person(line, table, "breath", *TRAITS)
    values: dict[str, Trait | Literal["breath"]] = {"breath": "breath", **_TRAITS}
    what = line.choice(values, "breath or a trait")
    line.take("to")
    return m.Set(character, what, line.expect_number(f"a number for {what}"), by=by)


@grammar.verb("gives", "@table gives brass key to Harold, contested", Actor.TABLE)
def gives(line: Line, by: str, table: KalmaTable) -> Move:
    memento = _memento(line, table, "to", "contested")
    contested = bool(line.take("contested"))
    line.expect("to")
    holders: list[str] = []
    if not line.take(NOBODY, "no one"):
        while not holders or line.peek() not in (None, "contested", "owned"):
            line.take("and", "&")
            holders.append(read_person(line, table, "and", "contested"))
    contested |= line.take("contested", "owned") == "contested"
    return m.Give(memento, tuple(holders), contested, by=by)


def resolve_fields(table: KalmaTable, move: Move) -> Move:
    """Make the checks of the readers above on a typed move."""

    def memento(name: str) -> str:
        return typed.known(name, table.memento_names, "memento")

    def kalma(players: m.Kalma) -> m.Kalma:
        if isinstance(players, tuple):
            return typed.person(table, players[0]), typed.person(table, players[1])
        return typed.person(table, players) if players else None

    match move:
        case m.Bring(mementoes):
            typed.check_some(mementoes, "a memento")
            return replace(move, mementoes=tuple(map(tidy, mementoes)))
        case m.Sacrifice(name) if name == FORGOTTEN:
            return move
        case m.UseAsBowl(name) | m.Say(name) | m.Sacrifice(name):
            return replace(move, memento=memento(name))
        case m.Create(name, tired, frail, lonely):
            typed.check_numbers(tired, frail, lonely)
            tidy(name)
        case m.TellFirstTheft(victim):
            return replace(move, victim=typed.optional(victim))
        case m.Steal(die, victim):
            typed.check_numbers(die)
            return replace(move, victim=typed.optional(victim))
        case m.Frame(name, kind, time, when, players):
            name = memento(name) if name and name != FORGOTTEN else name or None
            time = "past" if when else time
            return m.Frame(name, kind, time, typed.optional(when), kalma(players), by=move.by)
        case m.ShareKalma(partner):
            return replace(move, partner=typed.person(table, partner))
        case m.Voice(part):
            tidy(part)
        case m.Check(against=against):
            for side in move.attempts:
                _check_attempt(side)
            against = against and replace(against, by=typed.person(table, against.by))
            return replace(move, against=against, kalma=kalma(move.kalma))
        case m.Set(character, _, value):
            typed.check_numbers(value)
            return replace(move, character=typed.person(table, character))
        case m.Give(name, holders):
            to = tuple(typed.person(table, holder) for holder in holders)
            return replace(move, memento=memento(name), to=to)
    return move


def _check_attempt(side: m.Attempt) -> None:
    _check_known(side)
    if side.dice and side.total is not None:
        raise ParseError(f"{side.by}'s check takes its dice or their total, but not both")
    typed.check_dice(side.dice)
    typed.check_numbers(side.total)


# Kalma's notation, from a move to a line.

quoted = grammar.quoted

_BARE: dict[type[Move], str] = {
    m.NameFlaw: "cannot",
    m.NameGoal: "hopes",
    m.BeKalma: "is the kalma",
    m.Want: "wants",
    m.Death: "dies",
}
_KINDS = {"ordinary": "frames", "theft": "frames a theft", "final": "frames the final scene"}


def phrase(move: Move) -> str:
    match move:
        case m.Frame(memento, kind, time, when, kalma):
            return _parts(
                _KINDS[kind] + (f" with {_written_memento(memento)}" if memento else ""),
                f"past {_written_when(when)}" if when else time,
                _written_kalma(kalma),
            )
        case m.Check(against=against, kalma=kalma, helping=helping):
            rival = f" against {quoted(against.by)} {_written_attempt(against)}" if against else ""
            return _parts(
                f"checks {_written_attempt(move.attempts[0])}{rival}",
                "helping" if helping else None,
                _written_kalma(kalma),
            )
        case m.Say(memento):
            return f"says of {quoted(memento)}"
        case m.Buy(stance):
            return f"buys {stance}"
        case m.Steal(die, victim):
            return f"steals {_face(die)}" + (f" from {quoted(victim)}" if victim else "")
        case m.TellFirstTheft(victim):
            return "first stole" + (f" from {quoted(victim)}" if victim else "")
        case m.ShareKalma(partner):
            return f"shares the kalma with {quoted(partner)}"
        case m.Sacrifice(memento):
            return f"sacrifices {_written_memento(memento)}"
        case m.Voice(part):
            return f"voices {quoted(part)}"
        case m.Bring(mementoes):
            return "brings " + ", ".join(quoted(name, new=True) for name in mementoes)
        case m.UseAsBowl(memento):
            return f"uses {quoted(memento)} as the bowl"
        case m.Create(name, tired, frail, lonely, pronoun):
            who = quoted(name) + (f" ({pronoun})" if pronoun else "")
            return f"creates {who}, tired {tired}, frail {frail}, lonely {lonely}"
        case m.Set(character, what, value):
            return f"sets {quoted(character)} {what} {value}"
        case m.Give(memento, to, contested):
            holders = ", ".join(map(quoted, to)) or NOBODY
            return _parts(
                f"gives {quoted(memento)} to {holders}", "contested" if contested else None
            )
    return _BARE[type(move)]


def _parts(*parts: str | None) -> str:
    return ", ".join(part for part in parts if part)


def _written_kalma(kalma: m.Kalma) -> str | None:
    if not isinstance(kalma, tuple):
        return kalma and f"kalma {quoted(kalma)}"
    player, partner = kalma
    unclear = not NOT_A_PARTNER.isdisjoint(fold(partner).split())
    return f"kalma {quoted(player)} and {quoted(partner, always=unclear)}"


def _written_memento(name: str) -> str:
    return name if name == FORGOTTEN else quoted(name)


def _written_when(when: str) -> str:
    words, bracket, year = when.removesuffix(")").rpartition(" (")
    plain = bracket and year.isdecimal() and when.endswith(")") and quoted(words) == words
    return when if plain else quoted(when)


def _face(face: int | str | None) -> str:
    return FORGOTTEN if face is None else str(face)


def _written_attempt(attempt: m.Attempt) -> str:
    words: list[str] = [attempt.trait or FORGOTTEN]
    if attempt.dice:
        words.append("roll" if attempt.dice == "roll" else "+".join(map(_face, attempt.dice)))
    if attempt.total is not None:
        words.append(f"total {attempt.total}")
    outcome = {True: "succeeds", False: "fails", None: None}[attempt.succeeds]
    return _parts(" ".join(words), outcome)
