"""The cards, and the terms in which the prelude speaks of them."""

import unicodedata
from typing import Literal

from journal.engine.decider import ParseError
from journal.engine.line_scanner import Line
from journal.engine.names import fold
from journal.patterns import lazy_pattern

Colour = Literal["red", "black"]
Manner = Literal["jointly", "each"]
RoundKind = Literal["opening", "obstacle", "last"]
TieKind = Literal["conflict", "vinculum"]
EffectKind = Literal["equipment", "conflict", "vinculum", "fate", "improvised"]
Count = Literal["options", "dice", "rerolls", "skill_points"]
# A revealed card is the GM's, opposes the GM's, is a party effect, or is either of the last two.
Role = Literal["obstacle", "opposes", "effect", "unknown"]

TIE_WORDS: dict[TieKind, str] = {"vinculum": "bond", "conflict": "rivalry"}

MOST_PLAYERS = 10
MOST_PLAYERS_ONE_DECK = 9
HAND = 5
ACE = 5  # the most that a card is worth
OBSTACLES = 4
FIRST_OPTIONS = 4
POOL_DICE = 10
DIE = 10
POOL_BASE = 600
POOL_CAP = 100

MANY_CARDS = "many-cards"
ONE_DECK = "one-deck"
FREE_BONDS = "free-bonds"
UNCAPPED_POOL = "uncapped-pool"


# P2 and P3: cards, written `9H`, `10C`, `AS`. `None` is a card that is hidden or forgotten.

Card = str

_VALUES = {"2": 1, "3": 1, "4": 1, "5": 1, "6": 2, "7": 2, "8": 2, "9": 3, "10": 3}
_VALUES |= {"J": 4, "Q": 4, "K": 4, "A": 5}
DECK: tuple[Card, ...] = tuple(rank + suit for rank in _VALUES for suit in "CDHS")  # lowest first

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_RANKS = {rank.lower(): rank for rank in _VALUES} | dict(zip(_RANK_WORDS, _VALUES, strict=True))
_RANKS |= {"t": "10", "knave": "J", "deuce": "2"}
_SUITS = {
    spelling: word[0].upper()
    for word, signs in (("club", "♣♧"), ("diamond", "♦♢"), ("heart", "♥♡❤"), ("spade", "♠♤"))
    for spelling in (word, word + "s", word[0], *signs)
}
_RANK, _SUIT = (f"({'|'.join(spellings)})" for spellings in (_RANKS, _SUITS))
_RANK_FIRST = lazy_pattern(rf"{_RANK}[ -]?(?:of[ -])?{_SUIT}")
_SUIT_FIRST = lazy_pattern(rf"{_SUIT}[ -]?{_RANK}")
_LONGEST_SPELLING = 3  # words


def value(card: Card) -> int:
    return _VALUES[card[:-1]]


def order(card: Card | None) -> int:
    """Rank a card for sorting. A higher card ranks higher, and an unknown one lowest."""
    return -1 if card is None else DECK.index(card)


def colour(card: Card) -> Colour:
    return "red" if card[-1] in "HD" else "black"


def spoken(card: Card) -> str:
    """`9H` is the “nine of hearts”."""
    suit = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}[card[-1]]
    return f"{_RANK_WORDS[order(card) // 4]} of {suit}"


def written(card: Card | None) -> str:
    return "?" if card is None else card[:-1] + card[-1].lower()


def card_follows(line: Line) -> bool:
    start = line.at
    found = bool(line.take("?") or _take_card(line))
    line.at = start
    return found


def read_card(line: Line) -> Card | None:
    if line.take("?"):
        return None
    if card := _take_card(line):
        return card
    raise line.missing("a card, such as 9h, Q♠ or ace of spades")


def card_called(name: str | None) -> Card | None:
    """Read the card that a typed move's field names."""
    if name is None:
        return None
    if card := _parse(fold(name)):
        return card
    raise ParseError("a card is written like 9H")


def _take_card(line: Line) -> Card | None:
    start = line.at
    for article in (False, True):
        if article and not line.take("the", "a", "an"):
            break
        for count in range(1, _LONGEST_SPELLING + 1):
            if card := _parse(line.words_ahead(count)):
                line.at += count
                return card
    line.at = start
    return None


def _parse(text: str) -> Card | None:
    if len(text) == 1:
        text = unicodedata.name(text, "").casefold().removeprefix("playing card ")
    if found := _RANK_FIRST.fullmatch(text):
        return _RANKS[found[1]] + _SUITS[found[2]]
    if found := _SUIT_FIRST.fullmatch(text):
        return _RANKS[found[2]] + _SUITS[found[1]]
    return None
