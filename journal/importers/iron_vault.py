"""Journals of Ironsworn and Starforged, kept with Obsidian's Iron Vault plugin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import ckdl

from journal.engine.names import UNNAMED_HERO
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Message, Roll, Tally
from journal.importers.importer import Claim, Export, Fit
from journal.importers.notes import Notes
from journal.importers.notes.markup import bookkeeping, card, plain_message, rolled, shown
from journal.importers.notes.reader import NoteReader
from journal.importers.unknown_formats import why_not_notes

# Mechanics are written as a block of KDL or as an inline code. Both are read into nodes.

# The names of a node's positional values.
_ORDER = {
    "roll": "stat-name action stat adds vs1 vs2",
    "progress-roll": "name score vs1 vs2",
    "meter": "name from to",
    "burn": "from to",
    "xp": "from to",
    "oracle": "name roll result",
    "add": "amount from",
    "dice-expr": "expr result",
}
# For each inline code, the node that it stands for, and its fields.
_CODES = {
    "move": ("roll", "move stat-name action stat adds vs1 vs2"),
    "action-roll": ("roll", "stat-name action stat adds vs1 vs2"),
    "reroll": ("roll", "die old new stat-name stat adds vs1 vs2 action"),
    "progress": ("progress-roll", "move name score vs1 vs2"),
    "oracle": ("oracle", _ORDER["oracle"]),
    "meter": ("meter", _ORDER["meter"]),
    "burn": ("burn", _ORDER["burn"]),
    "dice": ("dice-expr", _ORDER["dice-expr"]),
    "noroll": ("move", "name"),
    "initiative": ("initiative", "name from to"),
    "entity-create": ("new", "name called"),
    "track-advance": ("track", "name path from to rank steps"),
    "clock-advance": ("clock", "name path from to segments out-of"),
}
_MOST_BRACES = 1_000  # the parser's tree is freed by recursion


@dataclass
class Node:
    kind: str
    values: dict[str, str]
    children: Sequence["Node"] = ()

    def text(self, key: str) -> str:
        return shown(self.values.get(key, ""))

    def number(self, key: str, default: str = "") -> int:
        return int(self.values.get(key, default)[:20])

    def __str__(self) -> str:
        described = (
            self.text(key) if key == "name" or key.isdigit() else f"{key} {self.text(key)}"
            for key in sorted(self.values, key=lambda key: key != "name")
            if key not in ("path", "id") and self.text(key)
        )
        return f"{self.kind.replace('-', ' ').capitalize()}: {', '.join(described)}"


def from_kdl(text: str) -> list[Node]:
    """Parse a block of mechanics. Raises `ValueError` if it is not KDL."""
    if text.count("{") > _MOST_BRACES:
        raise ValueError("too many nodes")
    try:
        return [_node(node) for node in ckdl.parse(text, version="any").nodes]
    except (ckdl.ParseError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _node(node: ckdl.Node) -> Node:
    keys = _ORDER.get(node.name, "name").split()
    if node.name.endswith("roll") and node.args and not isinstance(node.args[0], str):
        del keys[0]  # the name may be left out
    values = _keyed(keys, [str(arg) for arg in node.args])
    values |= {key: str(value) for key, value in node.properties.items()}
    return Node(node.name, values, [_node(child) for child in node.children])


def from_code(name: str, fields: list[str]) -> Node:
    kind, order = _CODES.get(name, (name, "name path"))
    keys = order.split()
    values = _keyed(keys, fields[: len(keys)])
    for key, _, value in (field.partition("=") for field in fields[len(keys) :]):
        if value:
            values["with" if key == "adds" else key] = value
    if name == "reroll" and "new" in values:
        values |= {values["die"]: values["new"], "move": "Reroll"}
    return Node(kind, values)


def _keyed(keys: list[str], values: list[str]) -> dict[str, str]:
    return {keys[n] if n < len(keys) else str(n): value for n, value in enumerate(values)}


# Ironsworn's rolls. A journal holds their dice, and leaves the outcome to be worked out.

_BEST_SCORE = 10
_OUTCOMES = ("a miss", "a weak hit", "a strong hit")


class Challenge(NamedTuple):
    """A score against two ten-sided dice. A progress roll has no `action` die."""

    name: str
    action: int | None
    bonus: int
    vs1: int
    vs2: int

    def roll(self, burnt: int | None = None) -> Roll:
        """Make the roll. If momentum was `burnt`, it replaces the score."""
        score = min((self.action or 0) + self.bonus, _BEST_SCORE)
        described = self._against(score)
        if burnt is not None:
            score, described = burnt, f"{described}; with momentum burnt, {self._against(burnt)}"
        label = f"{self.name}: {described}" if self.name else described
        if self.action is None:
            return Roll(f"{self.bonus} vs 2d10", [self.vs1, self.vs2], [], score, label)
        faces = [self.action, self.vs1, self.vs2]
        return Roll(f"1d6{self.bonus:+} vs 2d10", faces, [], score, label)

    def _against(self, score: int) -> str:
        outcome = _OUTCOMES[(score > self.vs1) + (score > self.vs2)]
        match = " with a match" if self.vs1 == self.vs2 else ""
        return f"{score} against {self.vs1} and {self.vs2}, {outcome}{match}"


def named(move: str, detail: str) -> str:
    return f"{move} ({detail})" if move and detail else move or detail


def oracle(name: str, roll: int, result: str) -> Roll:
    return Roll("1d100", [roll], [], roll, f"{name}: {result}")


# A journal is a note whose mechanics become rolls, counters and bookkeeping.

_CODE = re.compile(r"iv-([a-z-]+):(.*)")
_KDL_COMMENT = re.compile(r"(?<![^\s;{}\"\d])(?://|/\*|/-)")
_FACES = re.compile(r"\{([^{}]*+)\}")


class IronVaultReader(NoteReader):
    format = "iron-vault"

    def __init__(self) -> None:
        super().__init__()
        self._actors: set[str] = set()
        self._last: tuple[Challenge, Message] | None = None  # for a burn or a reroll to change

    def fence(self, language: str, text: str) -> Iterator[Message]:
        if language not in ("iron-vault-mechanics", "mechanics"):
            yield from super().fence(language, text)
            return
        has_comment = bool(_KDL_COMMENT.search(text))
        try:
            nodes = from_kdl(text)
        except ValueError:
            self.chat.could_not_read("a block of mechanics", "this journal")
            yield card("Mechanics", text, private=has_comment)
            return
        self._last = None
        for node in nodes:
            yield from self._walk(node, None, "")
        if has_comment:
            yield card("Mechanics, with comments", text, private=True)

    def code(self, text: str, *, alone: bool) -> list[Message] | None:
        found = _CODE.fullmatch(text)
        if not found:
            # Writers put their asides, and their questions to the oracle, in plain backticks.
            is_aside = alone or "?" in text
            return (
                [plain_message(Kind.TABLE_TALK, text)]
                if is_aside
                else super().code(text, alone=alone)
            )
        if found[1] == "ooc":
            return [plain_message(Kind.TABLE_TALK, found[2])]
        self._last = None
        return list(self._walk(from_code(found[1], found[2].split("|")), None, ""))

    def finish(self) -> None:
        """Credit all rolls and counters to the hero, unless the journal has several actors."""
        super().finish()
        if len(self._actors) < 2:
            hero = next(iter(self._actors), UNNAMED_HERO)
            for message in self.chat.messages:
                if message.rolls or message.tallies:
                    message.speaker = hero

    def _walk(self, node: Node, actor: str | None, move: str) -> Iterator[Message]:
        if node.kind == "actor" and node.text("name"):
            self._actors.add(actor := node.text("name"))
        else:
            if node.kind == "move":
                move = node.text("name") or node.text("id").rpartition("/")[2].replace("_", " ")
            try:
                yield from self._events(node, actor, node.text("move") or move)
            except ValueError:
                self.chat.could_not_read(f"“{str(node)[:60]}”", "this journal")
                yield bookkeeping(str(node))
        for child in node.children:
            yield from self._walk(child, actor, move)

    def _events(self, node: Node, actor: str | None, move: str) -> Iterator[Message]:
        number, text = node.number, node.text
        match node.kind:
            case "-":
                yield plain_message(Kind.TABLE_TALK, " ".join(node.values.values()))
            case "move" if any(child.kind.endswith("roll") for child in node.children):
                pass  # its roll is named after it
            case "roll":
                name = named(move, ", ".join(filter(None, [text("stat-name"), text("with")])))
                bonus, against = number("stat") + number("adds", "0"), _against(node)
                yield self._roll(Challenge(name, number("action"), bonus, *against), actor)
                if burn := text("burn"):
                    values = dict(zip(("from", "to"), burn.split(":"), strict=True))
                    yield from self._events(Node("burn", values), actor, move)
            case "progress-roll":
                name = named(move, text("name"))
                yield self._roll(Challenge(name, None, number("score"), *_against(node)), actor)
            case "reroll" if self._last:
                old = self._last[0]
                action = number("action") if text("action") else old.action
                against = number("vs1", str(old.vs1)), number("vs2", str(old.vs2))
                name = named("Reroll", move)
                yield self._roll(Challenge(name, action, old.bonus, *against), actor)
            case "burn":
                if self._last:
                    challenge, message = self._last
                    message.rolls = [challenge.roll(burnt=number("from"))]
                yield _counted(node, "Momentum", actor)
            case "meter":
                yield _counted(node, text("name").rpartition(" / ")[2], actor)
            case "xp":
                yield _counted(node, "Experience", actor)
            case "oracle" if text("roll"):
                result = named(text("result"), text("cursed") and f"cursed die {text('cursed')}")
                yield rolled(oracle(text("name"), number("roll"), result), actor)
            case "dice-expr":
                thrown = " ".join(_FACES.findall(expression := node.values.get("expr", "")))
                faces = [int(face) for face in re.findall(r"\d{1,9}", thrown)] or None
                yield rolled(Roll(_FACES.sub("", expression), faces, [], number("result")), actor)
            case _:
                yield plain_message(Kind.BOOKKEEPING, str(node), actor)

    def _roll(self, challenge: Challenge, actor: str | None) -> Message:
        self._last = challenge, rolled(challenge.roll(), actor)
        return self._last[1]


def _against(node: Node) -> tuple[int, int]:
    return node.number("vs1"), node.number("vs2")


def _counted(node: Node, counter: str, actor: str | None) -> Message:
    message = plain_message(Kind.BOOKKEEPING, str(node), actor)
    message.tallies = (Tally(counter[:1].upper() + counter[1:] or "Meter", node.number("to")),)
    return message


# Recognising a journal.

_MARK = re.compile(r"```iron-vault-|```mechanics\s+(?:move|oracle|actor) |`iv-[a-z-]{1,20}:")


class IronVault(Notes):
    label = "Iron Vault"
    formats = {"iron-vault": IronVaultReader.read}

    def detect(self, export: Export) -> Claim | None:
        is_ours = _MARK.search(export.head) and not why_not_notes(export.head, [])
        return Claim("iron-vault", Fit.LIKELY) if is_ours else None
