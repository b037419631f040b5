"""An Iron Vault journal: a note, with its mechanics as rolls, counters and bookkeeping."""

import re
from collections.abc import Iterator

from journal.engine.names import UNNAMED_HERO
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Message, Roll, Tally
from journal.importers.iron_vault.nodes import Node, from_code, from_kdl
from journal.importers.iron_vault.rolls import Challenge, named, oracle
from journal.importers.notes.pieces import bookkeeping, card, piece, rolled
from journal.importers.notes.reader import NoteReader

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
            return [piece(Kind.TABLE_TALK, text)] if is_aside else super().code(text, alone=alone)
        if found[1] == "ooc":
            return [piece(Kind.TABLE_TALK, found[2])]
        self._last = None
        return list(self._walk(from_code(found[1], found[2].split("|")), None, ""))

    def finish(self) -> None:
        """What names no actor is the hero's, unless there are several."""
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
                yield piece(Kind.TABLE_TALK, " ".join(node.values.values()))
            case "move" if any(each.kind.endswith("roll") for each in node.children):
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
                faces = [int(each) for each in re.findall(r"\d{1,9}", thrown)] or None
                yield rolled(Roll(_FACES.sub("", expression), faces, [], number("result")), actor)
            case _:
                yield piece(Kind.BOOKKEEPING, str(node), actor)

    def _roll(self, challenge: Challenge, actor: str | None) -> Message:
        self._last = challenge, rolled(challenge.roll(), actor)
        return self._last[1]


def _against(node: Node) -> tuple[int, int]:
    return node.number("vs1"), node.number("vs2")


def _counted(node: Node, counter: str, actor: str | None) -> Message:
    message = piece(Kind.BOOKKEEPING, str(node), actor)
    message.tallies = (Tally(counter[:1].upper() + counter[1:] or "Meter", node.number("to")),)
    return message
