"""The tables that the prelude's tests start from."""

from tests.support.rules import given

HANDS = {
    "Amir": "9h 3c Kd As 5s",
    "Dieter": "4s 7d Qc 8h 2d",
    "Rumi": "Jh 6c 10d 2s Kc",
    "Dave": "6s Ah 9c 3d 7c",
}
CACHE = "@GM offers melee weapon, rations, rope\n@GM offers unique old rifle, geiger counter"
OPEN = "@GM sets the scene"
POSE = "@GM poses 10c, jointly"
REVEAL = "@GM reveals"
FOUR = "\n".join(f"@GM poses {card}, each\n{REVEAL}" for card in ("2h", "3h", "4h", "5h"))
LAST = f"{FOUR}\n@GM calls last cards"
DONE = f"{LAST}\n{REVEAL}"
TEN = "1 2 3 4 5 6 7 8 9 10"
PASSED = "\n".join(f"@{name} passes" for name in HANDS)
ROLLED = "\n".join(f"@{name} rolls total 50" for name in HANDS)


def header(players=HANDS, house_rules=""):
    rules = f"house rules: {house_rules}\n" if house_rules else ""
    return f"---\ntitle: Test\ngame: prelude\nplayers: {', '.join(players)}\n{rules}---\n"


def crowd(size):
    return [f"Player{letter}" for letter in "ABCDEFGHIJK"[:size]]


def empty(house_rules=""):
    return given(header(HANDS, house_rules))


def dealt(*lines, house_rules=""):
    """The cache is listed and the hands dealt, and then these lines are played."""
    hands = (f"@{name} holds {hand}" for name, hand in HANDS.items())
    return empty(house_rules).after(CACHE, *hands, *lines)


def opening(**cards):
    """An opening in which these cards are played and revealed, and so await their effects."""
    return "\n".join([OPEN, *(f"@{name} plays {card}" for name, card in cards.items()), REVEAL])


def items(played, name):
    return [item.name for item in played.table.character(name).equipment]


def counts(played, what):
    return [getattr(each, what) for each in played.table.characters.values()]


def queue(played):
    return [(each.seat, each.card) for each in played.table.due]
