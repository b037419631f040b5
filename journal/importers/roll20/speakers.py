"""Who said what, where only the whole chat can tell."""

import re
from collections.abc import Sequence

from journal import limits
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Message

_END_OF_NAME = re.compile(r" |['’]s\b")
_GM = " (GM)"


def credit_emotes(messages: Sequence[Message]) -> None:
    """A shown emote only starts with its name. The longest that anyone speaks under is taken."""
    names = {each.speaker for each in messages if each.speaker}
    names |= {name.removesuffix(_GM) for name in names}
    for emote in (each for each in messages if each.kind is Kind.ACTION and not each.speaker):
        ends = _END_OF_NAME.finditer(emote.text, 0, limits.NAME_CHARACTERS)
        if end := max((at.start() for at in ends if emote.text[: at.start()] in names), default=0):
            emote.speaker, emote.text = emote.text[:end], emote.text[end:].lstrip()


def join_game_masters(messages: Sequence[Message]) -> None:
    """`Noor (GM)` is `Noor`, if there is one. A bare `(GM)` has a blank name, and narrates."""
    names = {each.speaker for each in messages}
    for message in messages:
        if message.speaker == _GM.strip():
            message.speaker = None
        elif message.speaker and (name := message.speaker.removesuffix(_GM)) in names:
            message.speaker = name
