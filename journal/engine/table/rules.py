"""The rules of the moves that every game has."""

import re
from typing import Literal

from journal import limits
from journal.engine.decider import Outcomes, ParseError, Reminder, Rulebook
from journal.engine.names import RESERVED, check_room, closest, fold, fold_thing
from journal.engine.table import events as e
from journal.engine.table import moves as m
from journal.engine.table.state import Seat, Table

rulebook = Rulebook[Table]()

_SWALLOWED_VERB = re.compile(r" (remembers|believes|voices|says of) ", re.IGNORECASE)


def check_unreserved(name: str) -> None:
    if fold(name) in RESERVED:
        raise ParseError(f"“{name}” is a word that logs reserve; choose another name")


def claim_name(table: Table, name: str, seat: Seat | None) -> None:
    """Make sure that a new name will address this seat and no other."""
    check_unreserved(name)
    holder = table.roster.find(name)
    if holder != seat and fold(name) in table.roster.actors:
        whose = f"{holder.player}'s seat" if holder else "the GM"
        raise ParseError(f"“{name}” already means {whose}, and a name cannot fit two seats")
    check_room(len(table.roster.people) + 1, "names of people")


def check_free_seat(table: Table) -> None:
    check_room(len(table.roster.seats) + 1, "seats", limits.SEATS)


def swallowed_move(newcomer: str) -> Outcomes:
    """Warn when a newcomer's name holds a verb.

    In `@Bram remembers the night Odo dies`, the older verb wins, and all before it is a name.
    """
    if found := _SWALLOWED_VERB.search(newcomer):
        advice = f"if the move is “{found[1]}”, put the name that ends it in double quotes"
        yield Reminder("LOG", f"“{newcomer}” is read as someone's name; {advice}")


@rulebook
def arrive(table: Table, move: m.Arrive) -> Outcomes:
    seat = table.roster.find(move.by)
    if seat is None:
        claim_name(table, move.by, None)
        check_free_seat(table)
        yield from swallowed_move(move.by)
        away = [other for other in table.roster.seats.values() if other.away]
        if guess := closest(
            move.by, [name for other in away for name in (other.player, other.name)]
        ):
            yield Reminder("LOG", f"{move.by} takes a new seat; did you mean “{guess}”?")
    yield e.PlayerArrived(seat.id if seat else move.by)


@rulebook
def leave(table: Table, move: m.Leave) -> Outcomes:
    seat = table.roster.seat(move.by)
    if seat.away:
        yield Reminder("LOG", f"{seat.player} has already left")
    yield e.PlayerLeft(seat.id)


@rulebook
def play_for(table: Table, move: m.PlayFor) -> Outcomes:
    seat, own = table.roster.seat(move.player), table.roster.find(move.by)
    if own is None:
        claim_name(table, move.by, None)
        yield from swallowed_move(move.by)
    yield e.SeatTakenOver(seat.id, own.player if own and own.character == move.by else move.by)


@rulebook
def alias(table: Table, move: m.Alias) -> Outcomes:
    seat = table.roster.seat(move.by)
    claim_name(table, move.alias, seat)
    yield e.AliasGiven(seat.id, move.alias)


@rulebook
def meet(table: Table, move: m.Meet) -> Outcomes:
    yield e.EveningBegan(move.date)


@rulebook
def end_scene(table: Table, move: m.EndScene) -> Outcomes:
    yield e.SceneEnded()


@rulebook
def end_game(table: Table, move: m.EndGame) -> Outcomes:
    if fold_thing(move.words[: limits.NAME_CHARACTERS]) == "scene":
        yield Reminder("LOG", "this ends the game; to end only the scene, leave out the colon")
    yield e.GameEnded()


@rulebook
def make_house_rule(table: Table, move: m.MakeHouseRule) -> Outcomes:
    yield e.HouseRuleMade(text=move.words)


@rulebook
def switch_record(table: Table, move: m.SwitchRecord) -> Outcomes:
    if move.off == table.off_record:
        side, before = ("off", "private") if move.off else ("on", "public")
        yield Reminder(
            "LOG", f"the table is already {side} the record, so what precedes is {before}"
        )
    yield e.RecordSwitched(move.off)


@rulebook
def say_of(table: Table, move: m.SayOf) -> Outcomes:
    yield _account(table, move, "object")


@rulebook
def remember(table: Table, move: m.Remember) -> Outcomes:
    yield _account(table, move, "event")


@rulebook
def believe(table: Table, move: m.Believe) -> Outcomes:
    seat, known = table.roster.find(move.whom), table.told_of.get(fold_thing(move.subject))
    if seat is None:
        check_unreserved(move.whom)
        if guess := closest(move.whom, table.roster.people.values(), least=0.75):
            yield Reminder("LOG", f"{move.whom} is not at this table; did you mean “{guess}”?")
    if known is None:
        if guess := closest(
            move.subject, (subject.name for subject in table.told_of.values()), 0.75
        ):
            yield Reminder("LOG", f"nobody here told of “{move.subject}”; did you mean “{guess}”?")
    elif known.about == "object":
        yield Reminder("LOG", f"“{known.name}” is an object, so its holder's account stands")
    yield e.AccountBelieved(seat.id if seat else move.whom, known.name if known else move.subject)


def _account(table: Table, move: m.Tell, about: Literal["object", "event"]) -> e.AccountGiven:
    seat, known = table.roster.find(move.by), table.told_of.get(fold_thing(move.subject))
    if seat is None:  # in an open game, anyone may take a seat
        claim_name(table, move.by, None)
    if known is None:
        check_room(len(table.told_of) + 1, "objects and events with accounts")
    subject = known.name if known else move.subject
    return e.AccountGiven(seat.id if seat else move.by, subject, about, text=move.words)
