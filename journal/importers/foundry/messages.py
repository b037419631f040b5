"""What a record is: a player's words, a roll, a card, or the program's own notice."""

import re
from typing import Any

from journal.games.freeform.kinds import PLAY, Kind
from journal.importers.chat.languages import keep_to_speakers
from journal.importers.chat.message import ODD_SHAPE, Chat, Message, Roll
from journal.importers.foundry.clocks import sent_at
from journal.importers.foundry.content import Content, Look, title_of
from journal.importers.foundry.record import Record, Style
from journal.importers.foundry.rolls import read_roll
from journal.importers.parsing.timestamps import from_milliseconds

_TYPED: dict[object, Kind] = {
    Style.OUT_OF_CHARACTER: Kind.TABLE_TALK,
    Style.IN_CHARACTER: Kind.SPEECH,
    Style.EMOTE: Kind.ACTION,
    Style.WHISPER: Kind.SPEECH,
}
_SENTENCE = re.compile(r'[^\d\s][.!?…"”。]|\d[.!?](?!\d)')
_SUMS = re.compile(r"\d[\dd+*/ -]*")
_COMMAND = re.compile(r"^/(?:r|roll|gmr|gmroll|br|blindroll) ", re.MULTILINE)  # that was not run
_WORD = re.compile(r"[^\W\d]+")
_LONGEST_LABEL = 4  # in words


def read_message(record: Record, chat: Chat) -> Message:
    stored = record.rolls or ([record.roll] if record.roll else [])
    flavor = Content.of_label(record.flavor or "", chat)
    body = Content.of_body("" if record.content is None else str(record.content), chat, stored)
    alias = None if body.look is Look.STATUS or record.narrated_as else record.alias
    message = Message(
        record.id or "",
        from_milliseconds(sent_at(record)),
        alias,
        body.text,
        private=bool(record.whisper or record.blind or record.manner == Style.WHISPER),
        account="" if record.alias else record.account,
    )
    message.private |= record.narrated_as == "notification"  # a note for the GMs
    message.hidden = f"{flavor.hidden} {body.hidden}".strip()
    if body.doubtful or flavor.doubtful:
        message.private = True
        chat.warn(f"what message {message.id[:40]} hid from players is unclear, so it is private")
    sources, unreadable = [*stored, *flavor.inline_rolls, *body.inline_rolls], chat.unreadable
    rest = _take_rolls(message, sources, flavor.text or body.name, chat)
    for check in body.checks:
        check.label = f"{title_of(flavor.text, 300)} {check.label}".strip()
        message.rolls.append(check)
    message.kind = _kind(record, body, message)
    if message.kind is Kind.CARD:
        message.card = body.name or title_of(flavor.text or message.text)
    elif chat.unreadable > unreadable or (rest and not message.text):
        message.kind = Kind.BOOKKEEPING
    elif message.kind is Kind.ACTION and alias:
        message.text = message.text.removeprefix(f"{alias} ")
    is_told = message.rolls or flavor.text == message.card or message.text.startswith(flavor.text)
    message.text = "\n".join(filter(None, ["" if is_told else flavor.text, message.text, *rest]))
    keep_to_speakers(message, record.language, body.language)
    # Modules sign their notices with names of their own.
    is_notice = message.kind in (Kind.CARD, Kind.BOOKKEEPING) and not (sources or body.checks)
    message.bot = bool(alias) and is_notice and not record.has_actor
    return message


def _take_rolls(message: Message, sources: list[Any], label: str, chat: Chat) -> list[str]:
    """Returns a line for each that is no roll of dice, or could not be read."""
    rest = []
    for source in sources:
        try:
            roll = read_roll(source)
        except ODD_SHAPE:
            chat.could_not_read("a roll", f"message {message.id}")
            rest.append(f"((a roll that could not be read: {str(source)[:500]}))")
            continue
        if _is_total(message.text, roll):
            message.text = ""
        if roll.faces:
            roll.label = f"{title_of(label, 300)} {roll.label}".strip()
            message.rolls.append(roll)
        elif not message.text:
            rest.append(f"{roll.formula} = {roll.label if roll.total is None else roll.total}")
    return rest


def _is_total(text: str, roll: Roll) -> bool:
    """That is all that a plain roll's content holds."""
    return text == str(roll.total) or roll.label == f"(total {text})"


def _kind(record: Record, body: Content, message: Message) -> Kind:
    if record.narrated_as:
        return Kind.BOOKKEEPING if record.narrated_as == "notification" else Kind.NARRATION
    typed = _TYPED.get(record.manner)
    if body.look in (Look.NOTICE, Look.STATUS):
        return Kind.BOOKKEEPING
    is_card = body.look is Look.CARD or (body.look is Look.LAID_OUT and not typed)
    if is_card and (message.text or body.name):
        return Kind.CARD
    kind = typed or _untyped(record, message)
    if kind in PLAY and body.inline_rolls and _only_labels(message.text):
        return Kind.BOOKKEEPING
    if kind in PLAY and (_SUMS.fullmatch(message.text) or _COMMAND.search(message.text)):
        return Kind.TABLE_TALK
    return kind


def _untyped(record: Record, message: Message) -> Kind:
    """Systems and macros post these. From version 12, so do players who whisper."""
    if record.manner is None:
        return Kind.SPEECH if record.alias else Kind.NARRATION
    is_plain = record.type in ("base", None, Style.ROLL) and not (record.flavor or message.rolls)
    return Kind.SPEECH if is_plain and (record.alias or message.private) else Kind.BOOKKEEPING


def _only_labels(text: str) -> bool:
    """As a macro writes them beside its inline rolls: `Sword: 16`."""
    labels = re.split(r"[\d\n]+", text)
    is_short = all(len(_WORD.findall(each)) <= _LONGEST_LABEL for each in labels)
    return is_short and not _SENTENCE.search(text)
