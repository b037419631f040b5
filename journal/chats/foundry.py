"""Foundry VTT's text export, NeDB files and JSON."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from journal.chats.files import decode_json, lines_of
from journal.chats.markup import Element, as_markdown, parse
from journal.chats.model import Chat, Message, Roll, cut_off, malformed
from journal.chats.times import DateOrder, from_milliseconds, read_times
from journal.games.freeform.moves import Manner

_MANNERS: dict[object, Manner] = {1: "chats", 3: "acts"}
_WHISPER = 4
_SEPARATOR = "-" * 27
HEADING = re.compile(
    r"\[(\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4},? \d{1,2}[:.]\d\d[:.]\d\d[^\]]{0,6})\] ?(.*)"
)
_DICE = re.compile(r"(?<![a-zA-Z])(\d*)d(?:\d+|[fFc])(\S*)")
_ROLL_LINE = re.compile(r"([^=]{1,300}) = ([^=]{1,300}) = (-?\d{1,9})")
_ENTITY_LINK = re.compile(r"@\w+\[[^\[\]]*\]\{([^{}]*)\}")


class _Speaker(Struct):
    alias: str | None = None


class _Record(Struct):
    """Only these fields are read: `flags` can hold anything, and is never kept."""

    id: str | None = field(name="_id", default=None)
    deleted: bool = field(name="$$deleted", default=False)
    timestamp: float | None = None
    type: int | str | None = None
    style: int | None = None
    speaker: _Speaker | None = None
    content: str | float | None = None
    flavor: str | None = None
    whisper: Any = None
    blind: Any = None
    roll: Any = None
    rolls: list[Any] | None = None
    user: Any = None
    author: Any = None


class _Archive(Struct):
    messages: list[_Record]


def read_nedb(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("foundry-nedb", "foundry")
    records = (
        decode_json(line, _Record, number)
        for number, line in enumerate(BytesIO(data), 1)
        if line.strip()
    )
    return _replayed(chat, (each for each in records if each.id))


def read_json(data: bytes, order: DateOrder | None) -> Chat:
    bare = data[:100].lstrip().startswith(b"[")
    records = decode_json(data, list[_Record]) if bare else decode_json(data, _Archive).messages
    return _replayed(Chat("foundry-json", "foundry"), iter(records))


def _replayed(chat: Chat, records: Iterator[_Record]) -> Chat:
    """A later record replaces an earlier one with its id, or deletes it."""
    latest: dict[str, _Record] = {}
    for record in records:
        record.id = record.id or chat.made_up_id(str(record.timestamp), str(record.content))
        if latest.pop(record.id, None):
            chat.left_out["deleted messages" if record.deleted else "earlier versions"] += 1
        if not record.deleted:
            latest[record.id] = record
    if latest and all(each.content is None and each.timestamp is None for each in latest.values()):
        raise malformed("these records are not chat messages; Foundry keeps those in messages.db")
    in_order = sorted(latest.values(), key=lambda each: each.timestamp or 0)
    chat.messages = [_message(each, chat) for each in in_order]
    return chat


def _message(record: _Record, chat: Chat) -> Message:
    style = record.type if isinstance(record.type, int) else record.style
    alias = record.speaker.alias if record.speaker else None
    user = record.author or record.user
    message = Message(
        record.id or "",
        from_milliseconds(record.timestamp),
        alias or None,
        "",
        manner=_MANNERS.get(style, "says" if alias else "narrates"),
        private=bool(record.whisper or record.blind or style == _WHISPER),
        account=user if isinstance(user, str) and not alias else "",
    )
    inline: list[Any] = []

    def instead(element: Element) -> str | None:
        if element.has("secret"):
            chat.left_out["secret sections"] += 1
            return ""
        if encoded := element.attributes.get("data-roll"):
            inline.append(unquote(encoded))
        return None

    label, text = (_text(each, instead) for each in (record.flavor, record.content))
    unread = []
    for source in (*(record.rolls or filter(None, [record.roll])), *inline):
        try:
            roll = _roll(json.loads(source) if isinstance(source, str) else source)
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            chat.could_not_read("a roll", f"message {message.id}")
            unread.append(f"((a roll that could not be read: {str(source)[:500]}))")
            continue
        if roll.faces:
            roll.label = label
            message.rolls.append(roll)
    # A plain roll's content is only its total.
    text = "" if any(text == str(roll.total) for roll in message.rolls) else text
    heading = "" if message.rolls or text.startswith(label) else label
    if message.manner == "acts" and alias:
        text = text.removeprefix(f"{alias} ")
    message.text = "\n".join(filter(None, [heading, text, *unread]))
    return message


def _text(html: str | float | None, instead: Any) -> str:
    if not isinstance(html, str):
        return "" if html is None else f"{html:g}"
    plain = "<" not in html and "&" not in html
    return _ENTITY_LINK.sub(r"\1", html.strip() if plain else as_markdown(parse(html), instead))


def _roll(roll: dict[str, Any]) -> Roll:
    thrown = list(_thrown(roll, dropped=False))
    total = roll["total"] if "total" in roll else roll["_total"]
    formula = re.sub(r"\[[^\]]*\]", "", roll["formula"])
    if int(total) != total or (not thrown and _DICE.search(formula)):
        raise ValueError(total)
    dropped = [index for index, (_, out) in enumerate(thrown) if out]
    return Roll(formula, [face for face, _ in thrown], dropped, int(total))


def _thrown(term: Any, *, dropped: bool) -> Iterator[tuple[int, bool]]:
    """Every face in a roll or term, and whether it was dropped. Systems rename the classes."""
    if isinstance(term, str) and term.startswith("{") and '"' in term:
        term = json.loads(term)
    if not isinstance(term, dict):
        return
    if "faces" in term:
        for result in term.get("results") or term.get("rolls") or ():
            yield int(result.get("result", result.get("roll"))), dropped or _is_out(result)
        return
    results = term.get("results") or []
    for index, inner in enumerate(term.get("rolls") or ()):
        out = index < len(results) and isinstance(results[index], dict) and _is_out(results[index])
        yield from _thrown(inner, dropped=dropped or out)
    for inner in (*(term.get("dice") or ()), term.get("roll"), *(term.get("terms") or ())):
        yield from _thrown(inner, dropped=dropped)


def _is_out(result: dict[str, Any]) -> bool:
    return bool(result.get("active") is False or result.get("discarded") or result.get("rerolled"))


def read_text(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("foundry-txt", "foundry-txt", marks_secrets=False)
    chat.warn(
        "Foundry's text export cannot mark secrets: whispers and blind rolls look like any other "
        "message. All of it is private until you have read it through and run “tuonela review”"
    )
    posts: list[tuple[str, str, list[str]]] = []
    parted, last = True, ""
    for last in lines_of(data):
        if parted and (found := HEADING.fullmatch(last.strip())):
            posts.append((found[1], found[2], []))
        elif posts:
            posts[-1][2].append(last)
        parted = last.strip() == _SEPARATOR or (parted and not last.strip() and not posts)
    ending = [line.strip() for line in posts[-1][2][-2:]] if posts else []
    if not posts or (ending[:1] == [_SEPARATOR] and last.startswith("[")):
        raise cut_off("it ends inside a message's heading")
    for (when, name, body), time in zip(
        posts, read_times([p[0] for p in posts], chat, order), strict=True
    ):
        text = "\n".join(body).strip().removesuffix(_SEPARATOR).strip()
        message = Message(chat.made_up_id(when, name, text), time, name or None, "")
        message.text = _without_rolls(text, message)
        chat.messages.append(message)
    return chat


def _without_rolls(text: str, message: Message) -> str:
    lines = []
    for line in text.split("\n"):
        found = _ROLL_LINE.fullmatch(line)
        if found and _DICE.search(found[1]):
            faces = _lone_faces(found[1], found[2])
            message.rolls.append(
                Roll(found[1], faces, None if faces is None else [], int(found[3]))
            )
        else:
            lines.append(line)
    rest = "\n".join(lines).strip()
    if any(rest == str(roll.total) for roll in message.rolls):
        return ""
    return as_markdown(parse(rest)) if re.search(r"</(div|span|h\d|p|strong|b)>", rest) else rest


def _lone_faces(formula: str, sums: str) -> list[int] | None:
    """Each term is shown as its sum, which is a face only for one plain die."""
    terms, values = formula.split(), sums.split()
    dice = [(_DICE.fullmatch(t), v) for t, v in zip(terms, values, strict=False) if _DICE.search(t)]
    lone = all(
        die and die[1] in ("", "1") and not die[2] and value.isdecimal() for die, value in dice
    )
    return [int(value) for _, value in dice] if lone and len(terms) == len(values) else None
