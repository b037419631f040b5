"""A saved archive page, read from its records if it has them, or else from what it shows."""

import binascii
import re
from base64 import b64decode
from collections import deque
from collections.abc import Iterator, Mapping
from copy import deepcopy
from email import message_from_bytes
from html import unescape
from itertools import islice
from typing import Any

from lxml import etree

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import (
    FATE_FACES,
    Chat,
    DateOrder,
    Message,
    Roll,
    RolledDie,
    cut_off,
    is_made_up,
    malformed,
)
from journal.importers.parsing import (
    Element,
    as_markdown,
    as_utf8,
    blank,
    every,
    first,
    has,
    parse,
    plain,
)
from journal.importers.roll20 import messages
from journal.importers.roll20 import records as msgdata
from journal.importers.roll20.messages import (
    PUBLIC,
    Result,
    Template,
    TemplateReader,
    credit_emotes,
    report_roll,
    say,
    show_markup,
    table_item,
    time_in,
    typed_roll,
    with_dropped,
)
from journal.importers.times import read_times

# A page is read a message at a time, so that a long one is never held whole as a tree.

_STRIDE = 2**16
_END = "end-of-file"
_PAGE_NUMBER = re.compile(r"(\d{1,6}) ?(?:/|of) ?(\d{1,6})")


class Page:
    """An archive page. Its attributes are set only once all its messages have been read."""

    def __init__(self, *pieces: memoryview) -> None:
        self._pieces = pieces
        self.is_whole = False
        self.number, self.of = 1, 1
        self.stamps: list[tuple[str, str]] = []  # message ids, with the times that are shown

    def messages(self) -> Iterator[Element]:
        """Yield the messages. Each is cleared when the next is asked for."""
        outermost: Element | None = None
        for event, element in self._events():
            if element.tag == _END:
                self.is_whole = next(element.iterancestors("div"), None) is None
            elif event == "start":
                if outermost is None and has(element, "message"):
                    outermost = element
            elif outermost is not None and element is outermost:
                yield from self._parted(element)
                outermost = None
                element.clear(keep_tail=True)
                parent = next(element.iterancestors())
                del parent[: parent.index(element)]
            elif outermost is None and has(element, "pagination"):
                self._read_number(element)
                blank(element)

    def _read_number(self, pagination: Element) -> None:
        if found := _PAGE_NUMBER.search(" ".join(" ".join(pagination.itertext()).split())):
            self.number, self.of = int(found[1]), int(found[2])

    def _events(self) -> Iterator[tuple[str, Any]]:
        """Parse the page in pieces. A last tag of our own shows whether it was cut off."""
        parser = etree.HTMLPullParser(
            ("start", "end"),
            tag=("div", _END),
            encoding="utf-8",
            huge_tree=True,
            remove_comments=True,
        )
        parser.set_element_class_lookup(etree.ElementDefaultClassLookup(Element))
        for piece in (*self._pieces, memoryview(f"<{_END}></{_END}>".encode())):
            for start in range(0, len(piece), _STRIDE):
                parser.feed(bytes(piece[start : start + _STRIDE]))
                yield from parser.read_events()
        parser.close()
        yield from parser.read_events()

    def _parted(self, outermost: Element) -> list[Element]:
        """Separate the messages that an unclosed tag has nested in this one, whispers included."""
        messages = [div for div in outermost.iter("div") if has(div, "message")]
        for index in range(len(messages) - 1, 0, -1):
            swallowed, messages[index] = messages[index], deepcopy(messages[index])
            blank(swallowed)
        for message in messages:
            stamps = (span for span in message.iter("span") if has(span, "tstamp"))
            if stamp := plain(next(stamps, None)):
                self.stamps.append((message.get("data-messageid", ""), stamp))
        return messages


# A roll template as the page shows it. Every sheet has its own markup, but they share habits.

PREFIX = "sheet-rolltemplate-"

_TITLES = (
    "caption, .sheet-roll-name, .sheet-trait-name",
    ".sheet-header, .sheet-title",
    ":not(.sheet-save) > .sheet-label",
    ".sheet-label",
    "h1, h2, h3, h4, th, [class*=title], [class*=header], [class*=name]",
)
_CREATURE = ".sheet-charname, .sheet-char-name"
_ROLL = "\ue000"  # stands for a roll while the words around it are read
_LONGEST_KEY = 40
_LONGEST_TITLE = 200


def read_template(css_class: str, element: Element, results: Mapping[Element, Result]) -> Template:
    """`element` is the whole message, and `results` holds its inline rolls."""
    name = css_class.removeprefix(PREFIX)
    creature = first(element, ".sheet-subheader" if name.startswith("npc") else _CREATURE)
    headings = (heading for selector in _TITLES for heading in every(element, selector)[:3])
    title = next(
        (h for h in headings if h is not creature and len(plain(h)) <= _LONGEST_TITLE), None
    )
    template = Template(name, _title_in(title), plain(creature))
    rolls = {span: result.roll for span, result in results.items() if result.roll}

    def shown(part: Element) -> str | None:
        # A sublabel is a weapon's range, or else a damage's type, which labels its roll.
        if part in (title, creature) or (rolls and has(part, "sheet-sublabel")):
            return ""
        if part in results:
            return "" if _is_grey(part) else f" {results[part].shown} "
        return None

    template.text = as_markdown(element, shown)
    _add_rolls(template, rolls, _keys(element, rolls, title))
    return template


def _add_rolls(
    template: Template, rolls: Mapping[Element, Roll], keys: Mapping[Element, str]
) -> None:
    """Add the rolls. Two with one formula and no word between them are one check's throws."""
    waiting = deque(rolls)
    while waiting:
        span = waiting.popleft()
        roll, key = rolls[span], _damage_type(span) or keys.get(span, "")
        twin = waiting[0] if waiting else None
        if (
            twin is None
            or rolls[twin].formula != roll.formula
            or keys.get(twin) not in ("", "|")
            or _damage_type(twin)
        ):
            template.rolls.append((key, roll))
        elif _is_grey(span) != _is_grey(twin):
            other = rolls[waiting.popleft()]
            template.rolls.append(
                (key, with_dropped(roll, other, other if _is_grey(span) else roll))
            )
        elif "d20" in roll.formula:
            template.add_undecided(key, roll, rolls[waiting.popleft()])
        else:
            template.rolls.append((key, roll))


def _is_grey(span: Element) -> bool:
    return any(has(parent, "sheet-grey") for parent in islice(span.iterancestors(), 3))


def _damage_type(span: Element) -> str:
    beside = (parent.getnext() for parent in islice(span.iterancestors("span"), 2))
    return next((plain(e) for e in beside if e is not None and has(e, "sheet-sublabel")), "")[:100]


def _title_in(heading: Element | None) -> str:
    return "" if heading is None else as_markdown(heading).replace("*", "")


def _keys(
    element: Element, rolls: Mapping[Element, Roll], title: Element | None
) -> dict[Element, str]:
    """Find each roll's label: the few words before it on its line, or in its table's row."""
    met = []

    def marked(part: Element) -> str | None:
        if part in rolls:
            met.append(part)
            return _ROLL
        return "" if part is title else None

    before = as_markdown(element, marked).replace("*", "").split(_ROLL) if rolls else []
    keys = (text.rpartition("\n")[2].partition(":")[0].strip() for text in before)
    return {span: key for span, key in zip(met, keys, strict=False) if len(key) <= _LONGEST_KEY}


# The messages that an archive page shows.

_NOT_CONTENT = ("by", "tstamp", "avatar", "spacer", "flyout")
_STATUS = {"system", "error", "news", "hidden-message"}
_LAID_OUT = ("div", "table", "h1", "h2", "h3", "h4")
_SECRET = re.compile(r"(?<!\S)(?:private|whisper|hidden|gmroll|(?:super)?secret)")
_PARTY = re.compile(r"\((To|From) (.*)\)")


def read_rendered(page: Page, chat: Chat) -> None:
    reader, stamps = _Reader(chat), []
    for element in page.messages():
        chat.messages.append(reader.message(element))
        stamps.append(page.stamps[-1][1] if page.stamps else "")
    if not page.is_whole:
        raise cut_off("its HTML stops early")
    credit_emotes(chat.messages)
    chat.ids_recur = all(is_made_up(message.id) for message in chat.messages)
    # A shown time has no zone, so it is not mixed with those that ids give.
    if any(stamps) and not any(message.time for message in chat.messages):
        stamped = [pair for pair in zip(chat.messages, stamps, strict=True) if pair[1]]
        times = read_times([stamp for _, stamp in stamped], chat, None)
        for (message, _), time in zip(stamped, times, strict=True):
            message.time = time


class _Reader:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._templates = TemplateReader()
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
        for part in (parts[name] for name in _NOT_CONTENT if name in parts):
            blank(part)

        typed = formula.partition("rolling ")[2] or formula
        dice = every(element, ".diceroll") if formula else []
        if formula and "rolled" in parts:
            report_roll(message, typed, self._result(message, typed, dice, plain(parts["rolled"])))
        elif items := _items(dice):  # A token's sides have no total, and nor have some tables.
            report_roll(message, typed, Result(items))
        elif formula:
            message.kind, message.text = Kind.BOOKKEEPING, as_markdown(element)
        else:
            self._read_words(message, element, parts)
        return message

    def _who(self, element: Element, name: str | None, kind: str | None) -> str | None:
        """Find a message's speaker. Only the first of a run is named, and a whisper starts no run.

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
        if name := next((part for part in parts if part.startswith(PREFIX)), ""):
            template = read_template(name, element, results)
            self._templates.show(template, message)
            return

        message.rolls = [result.roll for result in results.values() if result.roll]
        text = as_markdown(element, lambda part: results[part].shown if part in results else None)
        if any(map(plain, element.iterdescendants(*_LAID_OUT))):
            show_markup(message, text)
        else:
            pictures = (image.get("src", "") for image in element.iter("img"))
            picture = next((address for address in pictures if address.startswith("http")), "")
            say(message, text or picture, results.values())

    def _inline(self, message: Message, span: Element) -> Result:
        title = parse(span.get("title") or span.get("original-title") or "")
        typed = plain(title).removeprefix("Rolling ").rpartition(" = ")[0]
        return self._result(message, typed, every(title, ".basicdiceroll"), plain(span))

    def _result(self, message: Message, typed: str, dice: list[Element], total: str) -> Result:
        if re.search(r"\dt\[", typed):  # a table's faces are its items
            return Result(_items(dice) or total)
        faces = list(map(_face, dice))
        try:
            thrown = [
                RolledDie(
                    FATE_FACES[face] if face in FATE_FACES else int(face), has(die, "dropped")
                )
                for face, die in zip(faces, dice, strict=True)
            ]
            return Result(total, typed_roll(typed, thrown, total))
        except (ValueError, OverflowError):
            written = f"{typed} ({' '.join(faces)}) = {total}"
            return Result(self._chat.unreadable_roll(written, message.id))


def _face(die: Element) -> str:
    return plain(_by_class(die).get("didroll", die))


def _items(dice: list[Element]) -> str:
    """Say what came up on a table. An item that has a picture is shown as the picture alone."""

    def item(die: Element) -> str:
        image = first(die, "img")
        if (face := _face(die)) or image is None:
            return face
        names = (
            part.get(key) for part in (image, die) for key in ("title", "original-title", "alt")
        )
        return table_item(next(filter(None, names), ""), image.get("src", ""))

    return ", ".join(filter(None, map(item, dice)))


def _recipient(by: str, formula: str) -> str:
    """Find whom a whisper went to. One that was received does not say."""
    if (party := _PARTY.fullmatch(by)) and party[1] == "To":
        return party[2]
    return "GM" if formula.startswith("(To GM)") else ""


def _by_class(element: Element) -> dict[str, Element]:
    """Map each class to the first descendant that has it."""
    parts: dict[str, Element] = {}
    for part in element.iterdescendants():
        for name in part.get("class", "").split():
            parts.setdefault(name, part)
    return parts


# A saved page is read from its `msgdata` if it has one, or else from its rendered messages.

HOW_TO_SAVE = (
    "open the game's Chat Archive, choose “Show on One Page”, "
    "and save it from the browser as “Web Page, complete”"
)

_SCRIPT = re.compile(rb"<script\b[^<>]*>(.*?)(?:</script|\Z)", re.DOTALL | re.IGNORECASE)
_MSGDATA = re.compile(rb"""\bvar msgdata\s*=\s*["']([A-Za-z0-9+/=\s]*)(["'])?""")
_TITLE = re.compile(rb"<title>\s*+(?:Chat Log for )?([^<]{1,600})</title>")


def read(data: bytes, order: DateOrder | None) -> Chat:
    title = _TITLE.search(data, 0, 100_000)
    chat = Chat("roll20", "roll20", unescape(title[1].decode()).strip() if title else None)
    view, (start, end) = memoryview(data), _msgdata_span(data)
    page = Page(view[:start], view[end:])
    if records := _decoded(view[start:end]):
        msgdata.read(msgdata.records(records), chat)
    if chat.messages or chat.left_out:
        deque(page.messages(), maxlen=0)  # only for its times and its number
    else:
        read_rendered(page, chat)
    if not chat.messages:
        raise malformed(f"this page holds no Roll20 messages; {HOW_TO_SAVE}")
    if page.of > 1:
        chat.warn(
            f"this is only page {page.number} of the archive's {page.of}; "
            f"for the whole chat, {HOW_TO_SAVE}"
        )
    messages.localize(chat.messages, page.stamps)
    messages.join_game_masters(chat.messages)
    return chat


def read_single_file(data: bytes, order: DateOrder | None) -> Chat:
    """A browser's “Web page, single file” is laid out as an email, with the page first."""
    for part in message_from_bytes(data).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return read(as_utf8(page, None)[0], order)
    raise cut_off("it holds no page")


def _msgdata_span(page: bytes) -> tuple[int, int]:
    """Locate the encoded records. Only a script counts, since anyone can type the same words."""
    for script in _SCRIPT.finditer(page):
        if found := _MSGDATA.search(page, *script.span(1)):
            if not found[2]:
                raise cut_off("its msgdata never ends")
            return found.span(1)
    return 0, 0


def _decoded(encoded: memoryview) -> bytes:
    try:
        return b64decode(encoded)
    except binascii.Error:
        raise cut_off("its msgdata is damaged") from None
