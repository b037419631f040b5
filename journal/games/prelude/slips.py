"""Text that names hidden cards, because a move lost its at-sign or was mistyped."""

import re

from journal.patterns import lazy_pattern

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
