"""Format 1 stored a move only as its line. This reads such lines, and must never change.

It needs no table, and no part of today's grammar. A game reads in full only the moves that can
hold a secret.
"""

import re
from collections.abc import Callable, Mapping

from journal.engine.decider import Move
from journal.patterns import lazy_pattern

# Format 1 quoted a name that held one of these words, in every game.
KEYWORDS = (
    "against also and agreed arrives as bowl contested fate for frail from helping is kalma"
    " lonely no nobody owned past plays present privately quality secretly tired to unique"
    " using with"
)
NAME = r'"(?:[^"\\]|\\.)+"|[^"]+?'

# From whoever moves, and what follows the verb, to the move; or to `None` if that is unreadable.
Reader = Callable[[str, str], Move | None]


class PlainLine(Move, frozen=True):
    """A move whose line holds no secret, and so is shown as it was stored."""


class OldLines:
    """A name that held a verb was quoted, so the first verb outside quotes is the move's."""

    def __init__(self, verbs: str, **readers: Reader) -> None:
        self._line = lazy_pattern(rf"@({NAME}) ({'|'.join(verbs.split())})((?:[ ,].*)?)")
        self._readers: Mapping[str, Reader] = readers

    def read(self, line: str) -> Move | None:
        if not (found := self._line.fullmatch(line)):
            return None
        by, verb, rest = found.groups()
        reader = self._readers.get(verb)
        return reader(unquoted(by), rest) if reader else PlainLine(by=unquoted(by))


def unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith('"') else name
