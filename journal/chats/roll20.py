"""A saved Roll20 chat archive: its `msgdata` if it has one, or else its rendered messages."""

import binascii
import json
import re
from base64 import b64decode
from collections.abc import Iterator
from datetime import datetime
from html import unescape
from io import BytesIO, TextIOWrapper
from typing import Any

from journal.chats.files import decode_json
from journal.chats.markup import Element, TreeBuilder, as_markdown, parse
from journal.chats.model import Chat, Message, Roll, cut_off, malformed
from journal.chats.times import DateOrder, from_milliseconds
from journal.games.freeform.moves import Manner

MSGDATA = re.compile(
    rb"""^[^<\n]{0,200}?(?:<script[^>]*>\s*)?\bvar msgdata\s*=\s*["']""", re.MULTILINE
)
_BASE64 = re.compile(rb"[A-Za-z0-9+/=\s]*")
_TITLE = re.compile(rb"<title>\s*(?:Chat Log for )?([^<]{1,600})</title>")
_PUBLIC: dict[str, Manner] = {
    "general": "says",
    "rollresult": "says",
    "emote": "acts",
    "desc": "narrates",
}
_INLINE = re.compile(r"\$\[\[(\d{1,6})(?:\.computed)?\]\]")
_PAIR = re.compile(r"\{\{([^{}=]*)=([^{}]*)\}\}")
_FORMULA = re.compile(
    r"(?:[\d\s+\-*/(){},.]|\[[^\]]*\]|d[\dF%]+[a-z!<>=\d]*|(?<=\})[a-z<>=\d]+)+", re.IGNORECASE
)
_ID_DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_FURNITURE = ("by", "tstamp", "avatar", "spacer", "flyout", "formula", "rolled")
_FATE = {"+": 1, "-": -1, "−": -1, "": 0}
_ODD_SHAPE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_STRIDE = 2**20


def read(data: bytes, order: DateOrder | None) -> Chat:
    title = _TITLE.search(data, 0, 100_000)
    chat = Chat("roll20", "roll20", unescape(title[1].decode()).strip() if title else None)
    if b"var msgdata" in data and (found := MSGDATA.search(data)):
        _read_msgdata(_decoded(data, found.end()), chat)
    else:
        _read_rendered(data, chat)
    if not chat.messages:
        raise malformed("this page holds no Roll20 messages; save the whole chat archive page")
    return chat


def _decoded(data: bytes, start: int) -> bytes:
    end = _BASE64.match(data, start).end()  # type: ignore[union-attr]
    if data[end : end + 1] not in (b'"', b"'"):
        raise cut_off("its msgdata never ends")
    try:
        return b64decode(memoryview(data)[start:end])
    except binascii.Error:
        raise cut_off("its msgdata is damaged") from None


def _read_msgdata(data: bytes, chat: Chat) -> None:
    pages = [page for page in decode_json(data, list[Any]) if isinstance(page, dict)]
    records = {key: each for page in pages for key, each in page.items() if isinstance(each, dict)}
    for key, record in records.items():
        if record.get("type") == "api":
            chat.left_out["api commands"] += 1
        else:
            chat.messages.append(_message(key, record, chat))
    chat.messages.sort(key=lambda each: each.time.timestamp() if each.time else 0)


def _message(key: str, record: dict[str, Any], chat: Chat) -> Message:
    kind, text = str(record.get("type")), str(record.get("content") or "")
    message = Message(
        key,
        from_milliseconds(record.get(".priority")) or _time_in(key),
        str(record.get("who") or "") or None,
        "",
        manner=_PUBLIC.get(kind, "says"),
        private=kind not in _PUBLIC or bool(record.get("target")),
    )

    def result(typed: object, results: Any) -> str:
        try:
            results = json.loads(results) if isinstance(results, str) else results
            thrown = list(_thrown(results["rolls"], dropped=False))
            if thrown:
                faces, dropped = (
                    [f for f, _ in thrown],
                    [i for i, (_, out) in enumerate(thrown) if out],
                )
                message.rolls.append(_roll(str(typed), faces, dropped, str(results["total"])))
            return " ".join(_table_items(results["rolls"])) or str(results["total"])
        except _ODD_SHAPE:
            chat.could_not_read("a roll", f"message {key}")
            return f"((a roll that could not be read: {typed} {str(results)[:500]}))"

    if "origRoll" in record or kind.endswith("rollresult"):
        shown = result(record.get("origRoll") or "dice", text)
        text = "" if message.rolls else f"{record.get('origRoll', '')} = {shown}"
    inline = record.get("inlinerolls")
    totals = [
        result(each.get("expression"), each.get("results")) if isinstance(each, dict) else "?"
        for each in (inline if isinstance(inline, list) else ())
    ]
    text = _INLINE.sub(
        lambda found: totals[n] if (n := int(found[1])) < len(totals) else found[0], text
    )
    if record.get("rolltemplate") and (pairs := _PAIR.findall(text)):
        text = "\n".join(
            value if name in ("name", "rname") else f"{name}: {value}"
            for name, value in pairs
            if value.strip()
        )
    message.text = as_markdown(parse(text)) if kind == "advancedroll" else text
    return message


def _thrown(parts: list[Any], *, dropped: bool) -> Iterator[tuple[int, bool]]:
    for part in parts:
        if part.get("type") == "G":  # whose results are subtotals, not faces
            results = part.get("results") or []
            for index, group in enumerate(part["rolls"]):
                out = index < len(results) and bool(results[index].get("d"))
                yield from _thrown(group, dropped=dropped or out)
        elif part.get("type") == "R" and not part.get("table"):
            for each in part.get("results") or ():
                yield int(each["v"]), dropped or bool(each.get("d") or each.get("r"))


def _table_items(parts: list[Any]) -> Iterator[str]:
    for part in parts:
        if part.get("table"):
            yield from (str(each["tableItem"]["name"]) for each in part.get("results") or ())


def _roll(typed: str, faces: list[int], dropped: list[int], total: str) -> Roll:
    """What was typed is a formula, and then perhaps a comment."""
    found = _FORMULA.match(typed[:1000].strip())
    formula, comment = (found[0], typed.strip()[found.end() :]) if found else (typed, "")
    return Roll(
        re.sub(r"\[[^\]]*\]", "", formula).strip(), faces, dropped, int(total), comment.strip()
    )


def _time_in(message_id: str) -> datetime | None:
    """An id starts with its own time, in base 64."""
    digits = [_ID_DIGITS.find(each) for each in message_id[:8]]
    if len(digits) < 8 or -1 in digits:
        return None
    return from_milliseconds(sum(digit * 64**place for place, digit in enumerate(reversed(digits))))


class _Page(TreeBuilder):
    """Reads each message as it ends and forgets it, so that a long page is never held whole."""

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self._chat = chat
        self._speaker: str | None = None

    def closed(self, element: Element) -> None:
        if (
            element.tag == "div"
            and element.has("message")
            and not any(e.has("message") for e in self.open)
        ):
            self._chat.messages.append(self._message(element))
            self.open[-1].children.clear()

    def _message(self, element: Element) -> Message:
        kind = next((name for name in _PUBLIC if element.has(name)), None)
        message = Message(
            "", None, self._who(element, kind), "", manner=_PUBLIC.get(kind or "", "says")
        )
        formula, total = element.first("formula"), element.first("rolled")
        marked = any(map(element.has, ("private", "whisper", "hidden-message")))
        message.private = (
            marked or kind is None or bool(formula and formula.text.startswith("(To "))
        )

        def instead(part: Element) -> str | None:
            if part.has("inlinerollresult"):
                title = parse(
                    part.attributes.get("title") or part.attributes.get("original-title", "")
                )
                typed = title.text.strip().removeprefix("Rolling ").rpartition(" = ")[0]
                return (
                    self._dice(message, typed, title, "basicdiceroll", part.text.strip())
                    or part.text
                )
            equals = total and part.tag == "strong" and part.text == "="
            return "" if equals or any(map(part.has, _FURNITURE)) else None

        message.text = as_markdown(element, instead)
        if formula and total:
            typed = formula.text.partition("rolling ")[2] or formula.text
            unread = self._dice(message, typed, element, "diceroll", total.text.strip())
            message.text = unread or (message.text if message.rolls else f"{typed} = {total.text}")
        message.id = element.attributes.get("data-messageid") or self._chat.made_up_id(element.text)
        message.time = _time_in(element.attributes.get("data-messageid", ""))
        return message

    def _who(self, element: Element, kind: str | None) -> str | None:
        """Only the first of a run is named. A whisper names one party, who is not carried on."""
        by = element.first("by")
        name = by.text.strip().removesuffix(":") if by else None
        if name and (party := re.fullmatch(r"\((To|From) (.*)\)", name)):
            return party[2] if party[1] == "From" else None
        if kind in ("emote", "desc") or (element.has("whisper") and not name):
            return None
        self._speaker = name or self._speaker
        return self._speaker

    def _dice(
        self, message: Message, typed: str, within: Element, kind: str, total: str
    ) -> str | None:
        """Adds the roll, if there were dice. Returns it as text if it cannot be read."""
        dice = list(within.all(kind))
        shown = [(die.first("didroll") or die).text.strip() for die in dice]
        try:
            faces = [_FATE[each] if each in _FATE else int(each) for each in shown]
            dropped = [index for index, die in enumerate(dice) if die.has("dropped")]
            if dice:
                count, _, outcome = total.partition(" ")
                message.rolls.append(roll := _roll(typed, faces, dropped, count))
                roll.label = f"{roll.label} {outcome}".strip()
        except ValueError:
            self._chat.could_not_read("a roll", f"message {len(self._chat.messages) + 1}")
            return f"{typed} ({' '.join(shown)}) = {total}"
        return None


def _read_rendered(data: bytes, chat: Chat) -> None:
    page, text = _Page(chat), TextIOWrapper(BytesIO(data), "utf-8")
    try:
        while chunk := text.read(_STRIDE):
            page.feed(chunk)
    except AssertionError as error:
        raise malformed(f"this page's HTML cannot be read: {error}") from None
    if page.rawdata.strip() or any(each.tag in ("div", "script", "html") for each in page.open):
        raise cut_off("its HTML stops early")
