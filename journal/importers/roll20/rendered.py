"""The messages that an archive page shows."""

import re

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import FATE_FACES, Chat, Die, Message, cut_off, is_made_up
from journal.importers.parsing.markup import Element, as_markdown, every, has, parse, plain
from journal.importers.parsing.timestamps import read_times
from journal.importers.roll20 import rendered_templates
from journal.importers.roll20.messages import PUBLIC, report_roll, say, show_markup
from journal.importers.roll20.page_parts import Page, blank
from journal.importers.roll20.rolls import Result, typed_roll, unreadable
from journal.importers.roll20.speakers import credit_emotes
from journal.importers.roll20.templates import Sheets
from journal.importers.roll20.times import time_in

_FURNITURE = ("by", "tstamp", "avatar", "spacer", "flyout")
_STATUS = {"system", "error", "news", "hidden-message"}
_LAID_OUT = ("div", "table", "h1", "h2", "h3", "h4")
_SECRET = re.compile(r"(?<!\S)(?:private|whisper|hidden|gmroll|(?:super)?secret)")
_PARTY = re.compile(r"\((To|From) (.*)\)")


def read(page: Page, chat: Chat) -> None:
    reader, stamps = _Reader(chat), []
    for element in page.messages():
        chat.messages.append(reader.message(element))
        stamps.append(page.stamps[-1][1] if page.stamps else "")
    if not page.is_whole:
        raise cut_off("its HTML stops early")
    credit_emotes(chat.messages)
    chat.ids_recur = all(is_made_up(message.id) for message in chat.messages)
    # A shown time has no zone, so it is not mixed with those that ids give.
    if any(stamps) and not any(each.time for each in chat.messages):
        stamped = [pair for pair in zip(chat.messages, stamps, strict=True) if pair[1]]
        times = read_times([stamp for _, stamp in stamped], chat, None)
        for (message, _), time in zip(stamped, times, strict=True):
            message.time = time


class _Reader:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._sheets = Sheets()
        self._speaker: str | None = None

    def message(self, element: Element) -> Message:
        classes, given_id = element.get("class", ""), element.get("data-messageid", "")
        kind = next((name for name in PUBLIC if has(element, name)), None)
        parts = _by_class(element)
        by, formula = plain(parts.get("by")).removesuffix(":"), plain(parts.get("formula"))
        is_status = not _STATUS.isdisjoint(classes.split())
        message = Message(
            given_id or self._chat.made_up_id(element.text_content()),
            time_in(given_id),
            None if is_status else self._who(element, by if "by" in parts else None, kind),
            "",
            kind=Kind.BOOKKEEPING if is_status else PUBLIC.get(kind or "", Kind.SPEECH),
            private=kind is None
            or bool(_SECRET.search(classes) or _PARTY.fullmatch(by))
            or formula.startswith("(To "),
            to=_recipient(by, formula),
        )
        for furniture in (parts[name] for name in _FURNITURE if name in parts):
            blank(furniture)

        if formula and "rolled" in parts:
            typed = formula.partition("rolling ")[2] or formula
            dice = every(element, ".diceroll")
            report_roll(message, typed, self._result(message, typed, dice, plain(parts["rolled"])))
        elif formula:
            message.kind, message.text = Kind.BOOKKEEPING, as_markdown(element)
        else:
            self._read_words(message, element, parts)
        return message

    def _who(self, element: Element, name: str | None, kind: str | None) -> str | None:
        """Only the first of a run is named. A whisper names one party, who is not carried on.

        A game master narrates under a blank name, which starts a run like any other.
        """
        if party := _PARTY.fullmatch(name or ""):
            return party[2] if party[1] == "From" else None
        if kind in ("emote", "desc") or (has(element, "whisper") and not name):
            return None
        if name is not None:
            self._speaker = name.strip() or None
        return self._speaker

    def _read_words(self, message: Message, element: Element, parts: dict[str, Element]) -> None:
        spans = every(element, ".inlinerollresult") if "inlinerollresult" in parts else []
        results = {span: self._inline(message, span) for span in spans}
        if name := next((each for each in parts if each.startswith(rendered_templates.PREFIX)), ""):
            template = rendered_templates.read(name, element, results)
            self._sheets.show(template, message)
            return

        message.rolls = [result.roll for result in results.values() if result.roll]
        text = as_markdown(element, lambda part: results[part].shown if part in results else None)
        if any(map(plain, element.iterdescendants(*_LAID_OUT))):
            show_markup(message, text)
        else:
            pictures = (each.get("src", "") for each in element.iter("img"))
            picture = next((each for each in pictures if each.startswith("http")), "")
            say(message, text or picture, results.values())

    def _inline(self, message: Message, span: Element) -> Result:
        title = parse(span.get("title") or span.get("original-title") or "")
        typed = plain(title).removeprefix("Rolling ").rpartition(" = ")[0]
        return self._result(message, typed, every(title, ".basicdiceroll"), plain(span))

    def _result(self, message: Message, typed: str, dice: list[Element], total: str) -> Result:
        faces = [plain(_by_class(die).get("didroll", die)) for die in dice]
        if re.search(r"\dt\[", typed):  # a table's faces are its items
            return Result(", ".join(filter(None, faces)) or total)
        try:
            thrown = [
                Die(FATE_FACES[face] if face in FATE_FACES else int(face), has(die, "dropped"))
                for face, die in zip(faces, dice, strict=True)
            ]
            return Result(total, typed_roll(typed, thrown, total))
        except (ValueError, OverflowError):
            return unreadable(f"{typed} ({' '.join(faces)}) = {total}", message.id, self._chat)


def _recipient(by: str, formula: str) -> str:
    """A whisper that was received does not name whoever saved the page."""
    if (party := _PARTY.fullmatch(by)) and party[1] == "To":
        return party[2]
    return "GM" if formula.startswith("(To GM)") else ""


def _by_class(element: Element) -> dict[str, Element]:
    """The first descendant of each class."""
    parts: dict[str, Element] = {}
    for part in element.iterdescendants():
        for name in part.get("class", "").split():
            parts.setdefault(name, part)
    return parts
