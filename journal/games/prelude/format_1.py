"""The prelude's lines as format 1 stored them. This must never change."""

import re

from journal.engine.decider import Move
from journal.engine.format_1 import OldLines, PlainLine
from journal.games.prelude import moves as m
from journal.games.prelude.cards import Card, Colour, Manner

VERBS = (
    "arrives bonds buys calls clashes closes converts creates deals ends gives goes grants"
    " holds improvises improvizes is joins leaves loses meets offers passes plays poses rates"
    " re-rolls receives rerolls reveals rolls rules sets spends takes trades"
)
_CARD = r" (?:\?|(?:10|[2-9JQKA])[cdhs])"
_CARDS = f"((?:{_CARD})+)"
_COLOURS: dict[str, Colour] = {"red": "red", "black": "black"}
_MANNERS: dict[str, Manner] = {"jointly": "jointly", "each": "each"}


def _cards(text: str) -> tuple[Card | None, ...]:
    return tuple(None if each == "?" else each.upper() for each in text.split())


def _holds(by: str, rest: str) -> Move | None:
    return m.Hold(_cards(rest), by=by) if re.fullmatch(_CARDS, rest) else None


def _plays(by: str, rest: str) -> Move | None:
    if rest.startswith(" for "):
        return PlainLine(by=by)
    found = re.fullmatch(f"{_CARDS}(?: (red|black))?", rest)
    return m.Play(_cards(found[1]), _COLOURS.get(found[2]), by=by) if found else None


def _poses(by: str, rest: str) -> Move | None:
    found = re.fullmatch(f"({_CARD}), (jointly|each)", rest)
    return m.Pose(_MANNERS[found[2]], _cards(found[1])[0], by=by) if found else None


def _joins(by: str, rest: str) -> Move | None:
    found = re.fullmatch(f"(?: with{_CARDS})?(, agreed)?", rest)
    return m.Join(_cards(found[1] or ""), bool(found[2]), by=by) if found else None


LINES = OldLines(VERBS, holds=_holds, plays=_plays, poses=_poses, joins=_joins)
