"""Freeform's notation, and how its moves are asked for."""

import re
from functools import partial
from typing import Literal, get_args

from msgspec.structs import replace

from journal import limits
from journal.engine import table_notation
from journal.engine import typed_moves as typed
from journal.engine.dates import read_date
from journal.engine.decider import Move, ParseError
from journal.engine.format_1 import FREEFORM_VERBS, KEYWORDS
from journal.engine.grammar import Actor, Grammar
from journal.engine.line_scanner import Line
from journal.engine.names import NOBODY, TABLE, check_room, tidy, without_article
from journal.engine.prompts import Ask, Choice, Prompt, Prompts
from journal.engine.table_notation import BY_TABLE, read_pronoun, seated
from journal.games.freeform import moves as m
from journal.games.freeform.rules import FreeformTable

_DAY = re.compile(r"day ?(\d{1,6})", re.IGNORECASE)
_YEAR_OR_MONTH = re.compile(r"[0-9]{1,6}|[0-9]{4}-(?:0[1-9]|1[0-2])")

_COUNT_THEN_NAME = r"(?i)\b((?:gains|spends|loses)[\s=+]++-?\d++)(?!(?:,\d{3}){2})[,，\s](?=\s*\d)"
_LOST_ITEM = r"(?i)\b(loses) (?=\s*-?\d++[٬'’ʼ_.]\d)"


def read_story_date(text: str) -> str:
    """Read a date in the fiction. It must be sortable: `day 12`, a year, a month or a date."""
    if day := _DAY.fullmatch(text):
        return f"day {int(day[1])}"
    if _YEAR_OR_MONTH.fullmatch(text):
        return text
    try:
        return read_date(text)
    except ParseError as error:
        raise ParseError(f"{error}. A year will do too, or a day such as “day 12”") from None


# Freeform's notation, from a line to a move.


class _Grammar(Grammar[FreeformTable]):
    def read(self, line: Line, table: FreeformTable) -> Move:
        """Refuse "privately" in a move that stays public, where it would become part of a name."""
        secret = line.holds("privately") or line.holds("secretly")
        move = super().read(line, table)
        if secret and not (isinstance(move, m.Hideable) and move.private):
            raise ParseError(
                "this would be public. Only speech, rolls and cards can be private, "
                "as in: @Odo says privately: …, or @Odo rolls 1d6, total 4, privately"
            )
        return move

    def as_once_read(self, clause: str) -> str:
        """A release read "gains 1,000 gold" as 1 of "000 gold", and "loses 1'000 gold" as loss
        of an item.
        """
        return re.sub(_LOST_ITEM, r"\1 the ", re.sub(_COUNT_THEN_NAME, r"\1, ", clause))


grammar = _Grammar(
    table_notation.grammar, keywords=KEYWORDS, first_verbs=FREEFORM_VERBS, open_table=True
)
grammar.suggest("asks shouts replies answers tells speaks yells said", "says")
grammar.suggest("grabs gets finds picks steals loots buys receives took", "takes")
grammar.suggest("hands passes lends sells gave", "gives")
grammar.suggest("drops discards breaks lost", "loses")
grammar.suggest("checks tests throws rolled", "rolls")
grammar.suggest("attacks casts moves runs does tries", "acts")
grammar.suggest("earns heals wins", "gains")
grammar.suggest("pays uses", "spends")
grammar.suggest("starts opens begins", "frames")
grammar.suggest("perishes died", "dies")

_ANYONE = (Actor.NEWCOMER, Actor.TABLE, Actor.GM)


def _private(line: Line) -> bool:
    return bool(line.take("privately"))


def _thing(line: Line, what: str, *until: str) -> str:
    quoted = line.peek() == ""
    name = line.fresh(what, until, brackets=True)
    return name if quoted else without_article(name)


def _speaks(manner: m.Manner, line: Line, by: str, table: FreeformTable) -> Move:
    return m.Speak(manner, by=by, private=_private(line))


for _manner in get_args(m.Manner):
    grammar.verb(_manner, f"@Odo {_manner}: words", *_ANYONE)(partial(_speaks, _manner))


@grammar.verb("whispers", "@Odo whispers: Not a word to Ida", *_ANYONE)
def whispers(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Speak(by=by, private=True)


@grammar.verb("rolls", "@Odo rolls 2d20kh1 + 3, faces (6) 20, total 23: Stealth", *_ANYONE)
def rolls(line: Line, by: str, table: FreeformTable) -> Move:
    formula = line.fresh("formula", ("faces", "total", "privately"), brackets=True)
    faces: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()
    total: int | Literal["roll"] | None = "roll"
    for part in line.parts("faces", "total", "privately"):
        line.once(part)
        if part == "faces":
            faces, dropped = _faces(line)
        elif part == "total":
            total = None if line.take("?") else line.expect_number("the total")
    total = None if faces and total == "roll" else total
    return m.Roll(formula, faces, dropped, total, by=by, private="privately" in line.given)


def _faces(line: Line) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Read the faces, and the places of dropped dice, which stand in brackets."""
    faces: list[int] = []
    dropped = []
    while not faces or line.number_follows or line.peek() == "(":
        if bracket := line.take("("):
            dropped.append(len(faces))
        line.take("=", "+")
        if (face := line.number()) is None:
            raise line.missing("a face")
        faces.append(face)
        if bracket:
            line.expect(")")
    check_room(len(faces), "dice in a move", limits.DICE)
    return tuple(faces), tuple(dropped)


@grammar.verb("plays", "@Odo plays the Tower", *_ANYONE)
def plays(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Play(_thing(line, "card", "privately"), by=by, private=_private(line))


@grammar.verb("shows", "@Odo shows Boathook: Reach, and 1d6 piercing", *_ANYONE)
def shows(line: Line, by: str, table: FreeformTable) -> Move:
    card = line.fresh("card", ("privately",), brackets=True)
    return m.Show(card, by=by, private=_private(line))


@grammar.verb("creates", "@Wrenna creates Odo (he)", Actor.NEWCOMER)
def creates(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Create(line.fresh("character's name"), read_pronoun(line), by=by)


@grammar.verb("frames", "@table frames, on 1984-03-02: The wake", Actor.SEAT, Actor.TABLE, Actor.GM)
def frames(line: Line, by: str, table: FreeformTable) -> Move:
    line.take("a scene")
    match line.take("past", "in the past", "on", "in", "present"):
        case "past" | "in the past":
            return m.Frame(True, None if line.done else line.free_text("date"), by=by)
        case "on" | "in":
            return m.Frame(False, read_story_date(line.free_text("date")), by=by)
    return m.Frame(by=by)


@grammar.verb("voices", "@Wrenna voices the landlord", Actor.NEWCOMER, Actor.GM)
def voices(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Voice(line.free_text("part"), by=by)


grammar.verb(*table_notation.SAYS_OF, Actor.NEWCOMER)(table_notation.says_of)
grammar.verb(*table_notation.REMEMBERS, Actor.NEWCOMER)(table_notation.remembers)


@grammar.verb("takes", "@Odo takes the abbot's hat", Actor.NEWCOMER)
def takes(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Take(_thing(line, "item"), by=by)


@grammar.verb("gives", "@Odo gives rope to Ida", Actor.NEWCOMER)
def gives(line: Line, by: str, table: FreeformTable) -> Move:
    item = _thing(line, "item", "to")
    line.expect("to")
    return m.Give(item, None if line.take(NOBODY) else line.fresh("taker", brackets=True), by=by)


@grammar.verb("loses", "@Odo loses rope, or: @Odo loses 3 hit points", Actor.NEWCOMER)
def loses(line: Line, by: str, table: FreeformTable) -> Move:
    if line.amount_follows:
        return _counts("spends", line, by, table)
    return m.Give(_thing(line, "item"), None, by=by)


def _counts(how: Literal["gains", "spends"], line: Line, by: str, table: FreeformTable) -> Move:
    amount = line.expect_amount("how many")
    return m.Count(_thing(line, "counter"), amount, how, by=by)


grammar.verb("gains", "@Odo gains 3 gold", Actor.NEWCOMER)(partial(_counts, "gains"))
grammar.verb("spends", "@Odo spends 2 gold", Actor.NEWCOMER)(partial(_counts, "spends"))


@grammar.verb("sets", "@Odo sets hit points to 12", Actor.NEWCOMER)
def sets(line: Line, by: str, table: FreeformTable) -> Move:
    counter = _thing(line, "counter", "to")
    line.expect("to")
    return m.Count(counter, line.expect_amount("a number"), "sets", by=by)


@grammar.verb("dies", "@Odo dies: The water returns", Actor.NEWCOMER)
def dies(line: Line, by: str, table: FreeformTable) -> Move:
    return m.Death(by=by)


def resolve_fields(table: FreeformTable, move: Move) -> Move:
    """Make the checks of the readers above on a typed move."""
    match move:
        case m.Roll(formula, faces, dropped, total):
            typed.check_dice(faces)
            typed.check_numbers(total)
            dropped = tuple(place for place in range(len(faces)) if place in dropped)
            total = None if faces and total == "roll" else total
            return replace(move, formula=tidy(formula), dropped=dropped, total=total)
        case m.Frame(past, when):
            when = typed.optional(when)
            return replace(move, when=read_story_date(when) if when and not past else when)
        case m.Give(item, to):
            return replace(move, item=tidy(item), to=typed.optional(to))
        case m.Count(counter, amount):
            if abs(amount) >= 10**limits.COUNTER_DIGITS:
                most = limits.COUNTER_DIGITS
                raise ParseError(f"a counter can have at most {most} digits", "LIMIT")
            tidy(counter)
        case m.Play(name) | m.Show(name) | m.Create(name) | m.Voice(name) | m.Take(name):
            tidy(name)
    return move


# Freeform's notation, from a move to a line.

quoted = grammar.quoted

_PLAIN_FORMULA = re.compile(r"\d*d\d+[a-z]{0,2}\d*(?: ?[+-] ?\d[\dd]*)*")


def phrase(move: Move) -> str:
    if isinstance(move, m.Speak):
        return f"{move.manner} privately" if move.private else move.manner
    return _phrase(move) + (", privately" if isinstance(move, m.Hideable) and move.private else "")


def _phrase(move: Move) -> str:
    match move:
        case m.Roll(formula, faces, dropped, total):
            shown = (f"({face})" if n in dropped else str(face) for n, face in enumerate(faces))
            parts = [
                formula if _PLAIN_FORMULA.fullmatch(formula) else quoted(formula, always=True),
                f"faces {' '.join(shown)}" if faces else "",
                "" if total == "roll" else f"total {'?' if total is None else total}",
            ]
            return "rolls " + ", ".join(filter(None, parts))
        case m.Play(card):
            return f"plays {_written_thing(card)}"
        case m.Show(card):
            return f"shows {quoted(card, always=True)}"
        case m.Create(name, pronoun):
            return f"creates {quoted(name)}" + (f" ({pronoun})" if pronoun else "")
        case m.Frame(True, when):
            return "frames, past" + (f" {quoted(when)}" if when else "")
        case m.Frame(_, str(when)):
            return f"frames, on {quoted(when)}"
        case m.Voice(part):
            return f"voices {quoted(part)}"
        case m.Take(item):
            return f"takes {_written_thing(item)}"
        case m.Give(item, to):
            return (
                f"gives {_written_thing(item)} to {quoted(to)}"
                if to
                else f"loses {_written_thing(item)}"
            )
        case m.Count(counter, amount, "sets"):
            return f"sets {_written_thing(counter)} to {amount}"
        case m.Count(counter, amount, how):
            return f"{how} {amount} {_written_thing(counter)}"
    return "dies" if isinstance(move, m.Death) else "frames"


def _written_thing(name: str) -> str:
    return quoted(name, new=True, always=name[:1].isdigit())


# The forms for freeform's moves. Anyone can make them, even a newcomer.


def prompts(table: FreeformTable) -> Prompts:
    who = seated(table, open=True)
    anyone = Ask("Who", [*(who.choices or ()), Choice(TABLE, "The table")], open=True)
    return {
        m.Speak: Prompt("Speak or act", {"by": anyone}),
        m.Frame: Prompt(
            "Start a scene",
            {
                "by": BY_TABLE,
                "past": Ask("In the past"),
                "when": Ask("Date in the story"),
                "words": Ask("The scene"),
            },
        ),
        m.Roll: Prompt(
            "Roll dice",
            {
                "by": who,
                "formula": Ask("Dice, like 2d6+1"),
                "faces": Ask(rare=True),
                "dropped": Ask("Places of dropped dice, from 0", rare=True),
                "words": Ask("What for"),
            },
        ),
        m.Play: Prompt("Play a card", {"by": who}),
        m.Show: Prompt("Show a card", {"by": who, "words": Ask("Its text")}),
        m.Create: Prompt("Create a character", {"by": who}),
        m.Voice: Prompt("Voice a part", {"by": who}),
        m.Take: Prompt("Take an item", {"by": who}),
        m.Give: Prompt(
            "Give or lose an item",
            {"by": who, "to": Ask("To", who.choices, open=True, none="Nobody: it is lost")},
        ),
        m.Count: Prompt("Change a counter", {"by": who}),
        m.Death: Prompt("Die", {"by": who}),
    }
