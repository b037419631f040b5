"""What a viewer may know of hidden cards, and words that would give one away."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec.structs import replace

from journal.engine.game import Game
from journal.engine.names import GM
from journal.engine.step import Step
from journal.games.prelude import events as e
from journal.games.prelude import moves as m
from journal.games.prelude.cards import Card
from journal.games.prelude.state import PreludeTable
from journal.patterns import lazy_pattern

# Text that names hidden cards, because a move lost its at-sign or was mistyped.

_RANK = "(?:10|[2-9jqk])"
_RANK_WORD = "(?:two|deuce|three|four|five|six|seven|eight|nine|ten|jack|knave|queen|king|ace)"
_SIGN = "[♠♤♥♡❤♦♢♣♧]\ufe0f?"
_SURE = (
    rf"(?<![\w'’.])(?:{_RANK} ?[shdc]|[shdc]{_RANK})(?![^\W_])"
    rf"|(?:{_RANK}|[at]) ?{_SIGN}|{_SIGN} ?(?:{_RANK}|[at])|[\U0001f0a1-\U0001f0de]"
    rf"|\b(?:{_RANK}|{_RANK_WORD}|[at])[ -](?:of[ -])?(?:spade|heart|diamond|club)s"
    rf"|\b(?:{_RANK}|{_RANK_WORD})[ -](?:of[ -])?(?:spade|heart|diamond|club)\b"
)
# "As", "ah" and "ad" are aces only where no sentence goes on from them.
_CARD = rf"(?:{_SURE}|\b[at][shdc]\b(?!,? (?!red\b|black\b|and\b|{_SURE}|[at][shdc]\b)[a-z]))"
_GAP = r"[\W_]{1,12}"
_VERB = r"\b(?:hold(?:s|ing)?|held|play(?:s|ed)?|pos(?:es?|ed)|dealt|dr[ae]ws?|hand(?: is| was)?)"
_ANY_CARD = lazy_pattern(_CARD, re.IGNORECASE)
_SLIP = lazy_pattern(
    rf"{_VERB}{_GAP}(?:(?:the|an?|red|black|jointly|each){_GAP})?{_CARD}"
    rf"|{_CARD}(?:{_GAP})?(?:(?:and|the){_GAP}){{0,2}}{_CARD}"
    rf"|{_CARD}{_GAP}(?:red|black|jointly|each)\b"
    rf"|[@＠][^@＠]{{1,120}}?{_CARD}",
    re.IGNORECASE,
)


def names_a_card(text: str) -> bool:
    return _ANY_CARD.search(text) is not None


def gives_away(text: str) -> bool:
    """Whether it has a card after a verb or an at-sign, or beside a colour or another card."""
    return _SLIP.search(text) is not None


# A viewer's log, with the face-down cards that were turned up later.

_FaceDown = e.CardPlayed | e.ObstaclePosed


def in_hindsight(game: Game[PreludeTable], steps: Sequence[Step]) -> Sequence[Step]:
    """Fill in each play's cards as they were later revealed, so that the log can be replayed."""
    cards: dict[int, list[Card | None]] = {}
    waiting: dict[str, deque[tuple[int, int]]] = defaultdict(deque)
    for index, step in enumerate(steps):
        for event in step.events:
            if isinstance(event, e.RoundBegan):
                waiting.clear()
            elif isinstance(event, _FaceDown):
                waiting[_owner(event)].append((index, len(cards.setdefault(index, []))))
                cards[index].append(event.card)
            elif isinstance(event, e.CardRevealed):
                played, place = waiting[event.seat].popleft()
                cards[played][place] = event.card
    return [
        _showing(game, step, cards[index]) if index in cards else step
        for index, step in enumerate(steps)
    ]


def _showing(game: Game[PreludeTable], step: Step, cards: list[Card | None]) -> Step:
    match game.move_of(step):
        case m.Pose() as pose:
            return game.with_move(step, replace(pose, card=cards[0]))
        case m.Play() as play:
            return game.with_move(step, replace(play, cards=tuple(cards)))
    return step


def _owner(event: _FaceDown) -> str:
    return GM if isinstance(event, e.ObstaclePosed) else event.seat
