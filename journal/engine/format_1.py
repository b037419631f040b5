"""Format 1 stored a move only as its line. This reads such lines, and must never change.

It needs no table, no game's classes and no part of today's grammar. Only a move that can hold a
secret is read in full, into the fields that later formats store for it.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from journal.engine.decider import Move
from journal.patterns import lazy_pattern

# Format 1 quoted a name that held one of these words, in every game.
KEYWORDS = (
    "against also and agreed arrives as bowl contested fate for frail from helping is kalma"
    " lonely no nobody owned past plays present privately quality secretly tired to unique"
    " using with"
)
FREEFORM_VERBS = (
    "acts arrives chats creates dies ends frames gains gives goes is leaves loses meets"
    " narrates plays rolls rules says sets spends takes whispers"
)
KALMA_VERBS = (
    "arrives brings buys can can't cannot checks creates dies ends frames gives goes hopes is"
    " leaves meets plays rules sacrifices says sets steals uses voices wants"
)
PRELUDE_VERBS = (
    "arrives bonds buys calls clashes closes converts creates deals ends gives goes grants"
    " holds improvises improvizes is joins leaves loses meets offers passes plays poses rates"
    " re-rolls receives rerolls reveals rolls rules sets spends takes trades"
)

_NAME = r'"(?:[^"\\]|\\.)+"|[^"]+?'
_CARD = r" (?:\?|(?:10|[2-9JQKA])[cdhs])"
_CARDS = f"((?:{_CARD})+)"

Fields = dict[str, Any]
# A reader takes what follows the verb. It returns no fields if the line holds no secret, and
# `None` if the line is unreadable.
Reader = Callable[[str], Fields | None]


class PlainLine(Move, frozen=True):
    """A move whose line holds no secret, and so is shown as it was stored."""


class OldLines:
    """Reads one game's lines. A name that held a verb was quoted, so the first bare verb counts."""

    def __init__(self, verbs: str, **readers: Reader) -> None:
        self._line = lazy_pattern(rf"@({_NAME}) ({'|'.join(verbs.split())})((?:[ ,].*)?)")
        self._readers: Mapping[str, Reader] = readers

    def read(self, line: str, build: Callable[[Fields], Move]) -> Move | None:
        if not (found := self._line.fullmatch(line)):
            return None
        by, verb, rest = found.groups()
        fields = self._readers[verb](rest) if verb in self._readers else {}
        if fields is None:
            return None
        return build({**fields, "by": unquoted(by)}) if fields else PlainLine(by=unquoted(by))


def unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith('"') else name


def _steals(rest: str) -> Fields | None:
    if not (found := re.fullmatch(rf" (?:\?|(-?\d+))(?: from ({_NAME}))?", rest)):
        return None
    die, victim = int(found[1]) if found[1] else None, found[2] and unquoted(found[2])
    return {"type": "steal", "die": die, "victim": victim}


def _cards(text: str) -> list[str | None]:
    return [None if card == "?" else card.upper() for card in text.split()]


def _holds(rest: str) -> Fields | None:
    return {"type": "hold", "cards": _cards(rest)} if re.fullmatch(_CARDS, rest) else None


def _plays(rest: str) -> Fields | None:
    if rest.startswith(" for "):
        return {}
    found = re.fullmatch(f"{_CARDS}(?: (red|black))?", rest)
    return {"type": "play", "cards": _cards(found[1]), "significator": found[2]} if found else None


def _poses(rest: str) -> Fields | None:
    found = re.fullmatch(f"({_CARD}), (jointly|each)", rest)
    return {"type": "pose", "card": _cards(found[1])[0], "manner": found[2]} if found else None


def _joins(rest: str) -> Fields | None:
    if not (found := re.fullmatch(f"(?: with{_CARDS})?(, agreed)?", rest)):
        return None
    return {"type": "join", "cards": _cards(found[1] or ""), "agreed": bool(found[2])}


# A freeform line needs no reader: its event says whether it is private, and then all of it is.
FREEFORM = OldLines(FREEFORM_VERBS)
KALMA = OldLines(KALMA_VERBS, steals=_steals)
PRELUDE = OldLines(PRELUDE_VERBS, holds=_holds, plays=_plays, poses=_poses, joins=_joins)
