"""The prelude's notation, from a move to a line."""

import re
from collections.abc import Iterable

from journal.engine.decider import Meaningless, Move
from journal.engine.names import NOBODY
from journal.games.prelude import moves as m
from journal.games.prelude.cards import Card, written
from journal.games.prelude.terms import TIE_WORDS
from journal.games.prelude.verbs import grammar
from journal.patterns import lazy_pattern

quoted = grammar.quoted

_MISLEADING = lazy_pattern(r"^(his|her|their) |\b(\d+|condition)\b", re.IGNORECASE)
_BARE: dict[type[Move], str] = {
    m.Deal: "deals",
    m.SetTheme: "sets the theme",
    m.SetScene: "sets the scene",
    m.CallLastCards: "calls last cards",
    m.Reveal: "reveals",
    m.TakeFate: "takes fate",
    m.Improvise: "improvises",
    m.Pass: "passes",
    m.Close: "closes",
    m.SpendReroll: "spends a reroll",
}


def phrase(move: Move) -> str:
    using = f", using {_cards([move.using])}" if isinstance(move, m.Effect) and move.using else ""
    return _phrase(move) + using


def _phrase(move: Move) -> str:
    match move:
        case m.Create(name, pronoun):
            return f"creates {quoted(name)}" + f" ({pronoun})" * bool(pronoun)
        case m.Offer(kinds, unique):
            return "offers " + "unique " * unique + ", ".join(quoted(k, new=True) for k in kinds)
        case m.Hold(cards):
            return f"holds {_cards(cards)}"
        case m.Pose(manner, card):
            return f"poses {manner}" if card == "draw" else f"poses {_cards([card])}, {manner}"
        case m.Play(cards, significator):
            return f"plays {_cards(cards)} {significator or ''}".rstrip()
        case m.RuleOutcome(names):
            return f"rules {', '.join(map(quoted, names)) or NOBODY} overcome"
        case m.Take(items):
            return f"takes {_picks(items)}"
        case m.Trade(kind, result):
            return f"trades {_item(kind)} for {_picks([result])}"
        case m.Tie(kind, other):
            return f"{'clashes' if kind == 'conflict' else 'bonds'} with {quoted(other)}"
        case m.Join(cards, agreed):
            return "joins" + f" with {_cards(cards)}" * bool(cards) + ", agreed" * agreed
        case m.ViewTie(kind, other):
            return f"sees the {TIE_WORDS[kind]} with {quoted(other)}"
        case m.SpendOptions(on, options):
            return f"spends {'an option' if options == 1 else f'{options} options'} on {quoted(on)}"
        case m.Convert(dice):
            return f"converts {dice}"
        case m.Grant(character, amount, what):
            return f"grants {quoted(character)} {amount} {what.replace('_', ' ')}"
        case m.Lose(item):
            return f"loses {_item(item)}"
        case m.Give(item, to):
            return f"gives {_item(item)} to {quoted(to)}"
        case m.Roll(faces, total):
            return f"rolls {_faces(faces) if total is None else f'total {total}'}".rstrip()
        case m.Reroll(old, new):
            return f"rerolls {_faces(old)} as {_faces(new) or 'roll'}"
        case m.Buy(item):
            return f"buys {_picks([item])}"
        case m.Receive(items):
            return f"receives {_picks(items)}"
        case m.Rate(item, condition, quality):
            rated = f"rates {_item(item)} {condition}"
            return f"{rated}, quality {quoted(quality)}" if quality else rated
    return _BARE[type(move)]


def _cards(cards: Iterable[Card | None]) -> str:
    # A typed move can hold any text where a card should be.
    if not all(card is None or (card and card.replace(" ", "").isalnum()) for card in cards):
        raise Meaningless("a card is written like 9H")
    return " ".join(map(written, cards))


def _faces(faces: Iterable[int | None] | str) -> str:
    return "" if faces == "roll" else " ".join("?" if face is None else str(face) for face in faces)


def _item(name: str) -> str:
    """An item that the table may not know, so that only its spelling shows where it ends."""
    text = quoted(name, new=True)
    return f'"{text}"' if text == name and _MISLEADING.search(name) else text


def _picks(picks: Iterable[m.Pick]) -> str:
    return ", ".join(map(_pick, picks))


def _pick(pick: m.Pick) -> str:
    details = [pick.name and quoted(pick.name), pick.quality and f"quality {quoted(pick.quality)}"]
    inside = ", ".join(filter(None, details))
    return quoted(pick.kind, new=True) + f" ({inside})" * bool(inside)
