"""What kind of message a step is, and changing that."""

from enum import StrEnum

from journal.engine.decider import Move, ParseError
from journal.engine.names import TABLE
from journal.engine.step import Step
from journal.games.freeform import events as e
from journal.games.freeform import moves as m
from journal.games.freeform.moves import Manner
from journal.games.freeform.notation import phrase


class Kind(StrEnum):
    """What a message is. Stories take speech, action and narration; replays show every kind."""

    SPEECH = "speech"
    ACTION = "action"
    NARRATION = "narration"
    TABLE_TALK = "table talk"
    ROLL = "roll"
    CARD = "card"  # an item, spell or rule that was shown
    BOOKKEEPING = "bookkeeping"


UNNAMED_CARD = "A card"
PLAY = (Kind.SPEECH, Kind.ACTION, Kind.NARRATION)
MANNERS: dict[Kind, Manner] = {
    Kind.SPEECH: "says",
    Kind.ACTION: "acts",
    Kind.NARRATION: "narrates",
    Kind.TABLE_TALK: "chats",
    Kind.BOOKKEEPING: "notes",
}
_KINDS = {manner: kind for kind, manner in MANNERS.items()}


def kind_of(step: Step) -> Kind | None:
    """Return `None` for a step that is no message, such as a gift or the start of a scene."""
    match step.events:
        case [e.Spoken(manner=manner), *_]:
            return _KINDS[manner]
        case [e.DiceRolled(), *_]:
            return Kind.ROLL
        case [e.CardShown(), *_]:
            return Kind.CARD
    return Kind.NARRATION if step.words and not step.line else None


def marked(move: Move | None, kind: Kind) -> tuple[Move, str]:
    """Turn a move into another kind. Also return what it held that must now go into its words."""
    if kind is Kind.ROLL:
        raise ParseError("a roll needs dice, so amend its text: @Odo rolls 1d6, total 4")
    old = move if isinstance(move, m.Hideable) else m.Speak(by=TABLE)
    match old:
        case m.Show(card) if card != UNNAMED_CARD:
            held = card
        case m.Roll(formula, faces, dropped, total):
            held = phrase(m.Roll(formula, faces, dropped, total, by=old.by))
        case _:
            held = ""
    if kind is Kind.CARD:
        return m.Show(UNNAMED_CARD, by=old.by, private=old.private), held
    return m.Speak(MANNERS[kind], by=old.by, private=old.private), held
