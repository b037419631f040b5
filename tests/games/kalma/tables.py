"""The tables that Kalma's tests start from, and shorthand for the events that they expect."""

from journal.games.kalma import events as e
from tests.support.rules import given

SEATS = {
    "Ann": ("Harold (he), tired 1, frail 2, lonely 3", "key, soldier, ticket"),
    "Bea": ("Edith (she), tired 2, frail 2, lonely 2", "ring, comb, photo"),
    "Cal": ("Otto, tired 3, frail 2, lonely 1", "watch, medal, teacup"),
    "Dee": ("Maud, tired 1, frail 1, lonely 4", "shell, spoon, glove"),
}
FRAME = "@Harold frames with key"
THEFT = "@Harold frames a theft"
FINAL = "@Harold frames the final scene"


def header(players=3, house_rules=""):
    rules = f"house rules: {house_rules}\n" if house_rules else ""
    names = ", ".join(list(SEATS)[:players])
    return f"---\ntitle: Test\ngame: kalma\nplayers: {names}\n{rules}---\n"


def empty(players=3):
    return given(header(players))


def seated(*lines, players=3, house_rules=""):
    """Everyone has a character and three mementoes, and then these lines are played."""
    seats = list(SEATS.items())[:players]
    setup = [f"@{who} creates {sheet}\n@{who} brings {things}" for who, (sheet, things) in seats]
    return given(header(players, house_rules) + "\n".join(setup)).after(*lines)


def holding(name, *mementoes, contested=False):
    return "\n".join(f"@table gives {m} to {name}{', contested' * contested}" for m in mementoes)


def breath(name, value):
    return f"@table sets {name} breath {value}"


def death(name):
    return f"{breath(name, 0)}\n@{name} dies"


NEAR = holding("Harold", "ring", "comb", "photo", contested=True)
FULFILLED = f"{NEAR}\n{FINAL}\n@Harold checks frail 6"
FAILED = f"{NEAR}\n{FINAL}\n@Harold checks frail 1"
INACTIVE = {
    "dead": death("Harold"),
    "fulfilled": FULFILLED,
    "failed": FAILED,
    "away": "@Ann leaves",
}


def rolled(name, trait, *faces, succeeds, helping=False):
    return (
        e.DiceRolled(name, "check", faces, sum(faces) if faces else None),
        e.CheckResolved(name, trait, succeeds, helping),
    )


def won(memento, *holders, status="owned"):
    return e.MementoTransferred(memento, holders, status, "won")


def stole(name, die, gained, victim=None, text=""):
    return (
        e.DiceRolled(name, "theft", (die,), die),
        e.BreathStolen(name, victim, text=text),
        e.BreathRegained(name, gained, "theft"),
    )


def paid(name, reason="scene"):
    return e.BreathTaken(name, reason)
