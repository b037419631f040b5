"""How the moves that every game has are read, written, asked for and suggested."""

from collections.abc import Callable, Iterator
from itertools import islice

from journal import limits
from journal.engine.dates import read_date
from journal.engine.decider import Move, Opener, ParseError
from journal.engine.grammar import Actor, Grammar
from journal.engine.line_scanner import Line
from journal.engine.names import GM, TABLE, fold, without_article
from journal.engine.prompts import Ask, Choice, Prompt, Prompts, among
from journal.engine.table import moves as m
from journal.engine.table.state import Pronoun, Table

grammar = Grammar[Table]()

grammar.suggest("enters returns arrived", "arrives")
grammar.suggest("quits departs exits left", "leaves")
grammar.suggest("recalls recounts remembered", "remembers")

_PRONOUNS: dict[str, Pronoun] = {
    "he": "he",
    "she": "she",
    "they": "they",
    "he/him": "he",
    "she/her": "she",
    "they/them": "they",
}


def read_person(line: Line, table: Table, *until: str) -> str:
    return line.known(table.roster.people, "player or character", until)


def read_pronoun(line: Line) -> Pronoun | None:
    if not line.take("("):
        word = line.take(*_PRONOUNS)
        return _PRONOUNS[word] if word else None
    pronoun = line.choice(_PRONOUNS, "a pronoun")
    line.expect(")")
    return pronoun


@grammar.verb("arrives", "@Priya arrives", Actor.NEWCOMER)
def arrives(line: Line, by: str, table: Table) -> Move:
    return m.Arrive(by=by)


@grammar.verb("leaves", "@Sam leaves")
def leaves(line: Line, by: str, table: Table) -> Move:
    return m.Leave(by=by)


@grammar.verb("plays for", "@Will plays for Tom", Actor.NEWCOMER)
def plays_for(line: Line, by: str, table: Table) -> Move:
    return m.PlayFor(read_person(line, table), by=by)


@grammar.verb("is also", "@Sgt. Hale is also Hale")
def is_also(line: Line, by: str, table: Table) -> Move:
    return m.Alias(line.fresh("other name", brackets=True), by=by)


@grammar.verb("meets", "@table meets 2026-01-24", Actor.TABLE)
def meets(line: Line, by: str, table: Table) -> Move:
    line.take("again")
    line.take("on")
    return m.Meet(read_date(line.rest()), by=by)


@grammar.verb("ends", "@table ends the scene", Actor.TABLE)
def ends(line: Line, by: str, table: Table) -> Move:
    if line.take("the scene", "scene"):
        return m.EndScene(by=by)
    line.take("the game")
    return m.EndGame(by=by)


@grammar.verb("rules", "@table rules: we let the dead keep one memento", Actor.TABLE)
def rules(line: Line, by: str, table: Table) -> Move:
    return m.MakeHouseRule(by=by)


@grammar.verb("goes", "@table goes off the record", Actor.TABLE)
def goes(line: Line, by: str, table: Table) -> Move:
    line.take("back")
    if hyphenated := line.take("off-the-record", "on-the-record"):
        return m.SwitchRecord(hyphenated.startswith("off"), by=by)
    off = line.expect("off", "on") == "off"
    line.expect("the record", "record")
    return m.SwitchRecord(off, by=by)


SAYS_OF = ("says of|says about", "@Bram says of brass compass: It was my father's")
REMEMBERS = ("remembers", "@Bram remembers the fall at the weir: I was pushed")


@grammar.verb(*SAYS_OF)
def says_of(line: Line, by: str, table: Table) -> Move:
    quoted = line.peek() == ""
    thing = _subject(line, "object")
    return m.SayOf(thing if quoted else without_article(thing), by=by)


@grammar.verb(*REMEMBERS)
def remembers(line: Line, by: str, table: Table) -> Move:
    return m.Remember(_subject(line, "event"), by=by)


@grammar.verb("believes", "@table believes Bram about the fall at the weir", Actor.TABLE)
def believes(line: Line, by: str, table: Table) -> Move:
    whom = line.fresh("name of whoever is believed", ("about",), brackets=True)
    line.expect("about")
    return m.Believe(table.roster.people.get(fold(whom), whom), _subject(line, "event"), by=by)


def _subject(line: Line, what: str) -> str:
    if line.holds("privately") or line.holds("secretly"):
        raise ParseError("this would be public; to keep an account private, go off the record")
    return line.free_text(what)


def phrase(move: m.TableMove, quoted: Callable[..., str]) -> str:
    match move:
        case m.SayOf(thing):
            return f"says of {quoted(thing, new=True)}"
        case m.Remember(event):
            return f"remembers {quoted(event)}"
        case m.Believe(whom, event):
            unclear = "about" in fold(whom).split()
            return f"believes {quoted(whom, always=unclear)} about {quoted(event)}"
        case m.PlayFor(player):
            return f"plays for {quoted(player)}"
        case m.Alias(alias):
            return f"is also {quoted(alias)}"
        case m.Meet(date):
            return f"meets {date}"
        case m.SwitchRecord(off):
            return f"goes {'off' if off else 'on'} the record"
    return _BARE[type(move)]


_BARE: dict[type[Move], str] = {
    m.Arrive: "arrives",
    m.Leave: "leaves",
    m.EndScene: "ends the scene",
    m.EndGame: "ends",
    m.MakeHouseRule: "rules",
}


# How to ask for the moves that every game has.

BY_TABLE = Ask("Who", [Choice(TABLE, "The table")])
BY_GM = Ask("Who", among([GM]))


def seated(table: Table, label: str = "Who", *, open: bool = False) -> Ask:
    """Each seat, by its character's name if it has one."""
    return Ask(label, among(seat.name for seat in table.roster.seats.values()), open)


def players(table: Table, label: str = "Who") -> Ask:
    return Ask(label, among(seat.player for seat in table.roster.seats.values()))


def prompts(table: Table) -> Prompts:
    def told_of(label: str, *kinds: str) -> Ask:
        known = (subject.name for subject in table.told_of.values() if subject.about in kinds)
        return Ask(label, among(known), open=True)

    who, account = seated(table), Ask("Their account")
    away = among(seat.player for seat in table.roster.seats.values() if seat.away)
    return {
        m.SayOf: Prompt(
            "Tell of an object",
            {"by": who, "subject": told_of("Object", "object"), "words": account},
        ),
        m.Remember: Prompt(
            "Remember an event",
            {"by": who, "subject": told_of("Event", "event"), "words": account},
        ),
        m.Believe: Prompt(
            "Believe an account",
            {
                "by": BY_TABLE,
                "whom": seated(table, "Whose", open=True),
                "subject": told_of("About", "event"),
            },
        ),
        m.Arrive: Prompt("Arrive", {"by": Ask("Who", away, open=True)}),
        m.Leave: Prompt("Leave", {"by": players(table)}),
        m.PlayFor: Prompt(
            "Take over a seat",
            {"by": Ask("Who", players(table).choices, open=True), "player": players(table, "For")},
        ),
        m.Alias: Prompt("Give another name", {"by": who, "alias": Ask("Also called")}),
        m.Meet: Prompt("Meet again", {"by": BY_TABLE, "date": Ask("Date, like 2026-01-24")}),
        m.EndScene: Prompt("End the scene", {"by": BY_TABLE}),
        m.EndGame: Prompt("End the game", {"by": BY_TABLE}),
        m.MakeHouseRule: Prompt("Make a house rule", {"by": BY_TABLE, "words": Ask("The rule")}),
        m.SwitchRecord: Prompt(
            "Go off or on the record",
            {"by": BY_TABLE, "off": Ask("Go", [Choice(True, "Off"), Choice(False, "Back on")])},
        ),
    }


# Moves worth suggesting in any game.


def candidates(table: Table) -> Iterator[Move | Opener]:
    names = [seat.name for seat in islice(table.roster.present, limits.SEATS)]
    for name in names:
        yield from (Opener(name, "remembers "), Opener(name, "says of "))
    for subject in reversed(table.told_of.values()):
        if subject.about == "object":
            yield from (m.SayOf(subject.name, by=name) for name in names)
            continue
        tellers = (table.roster.seats[seat].name for seat in subject.tellers)
        yield from (m.Believe(teller, subject.name, by=TABLE) for teller in tellers)
        yield from (m.Remember(subject.name, by=name) for name in names)
