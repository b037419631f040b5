"""Bytes, HTML and times, as any program may have written them."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from io import BytesIO, TextIOWrapper
from json import detect_encoding
from typing import NamedTuple, TypeVar

import msgspec
from dateutil import parser
from lxml import etree, html
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement as Element

from journal import limits
from journal.errors import Problem, TooLarge
from journal.importers.chat.message import Chat, cut_off, malformed
from journal.importers.chat.message import DateOrder as DateOrder
from journal.logfile.text import read_text

# An export's bytes. They stay UTF-8 while they can, since text takes four times the room.

T = TypeVar("T")

_PAIR = rb"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w"
_HALF_AN_EMOJI = re.compile(rb"(\\\\|%s)|\\u[dD][89a-fA-F]\w\w" % _PAIR)
_HEAD = 64_000


def head_of(data: bytes) -> str:
    """The start of a file, near enough to know its format by."""
    head = data[:_HEAD]
    return head.decode(detect_encoding(head), errors="replace").lstrip("\ufeff \t\r\n")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[Problem]]:
    """An export that is UTF-8 already, as nearly all are, is passed on as it is."""
    if (encoding or "utf-8").lower() == "utf-8" and detect_encoding(data).startswith("utf-8"):
        stream = TextIOWrapper(BytesIO(data), "utf-8")
        try:
            while stream.read(2**20):  # only to see that all of it decodes
                pass
            return data.removeprefix(codecs.BOM_UTF8), []
        except UnicodeDecodeError as error:
            if error.reason == "unexpected end of data":
                raise cut_off("it ends in the middle of a character") from None
    text, warnings = read_text(data, encoding)
    return text.encode(), warnings


def lines_of(data: bytes, *, keep_ends: bool = False) -> Iterator[str]:
    for line in TextIOWrapper(BytesIO(data), "utf-8"):
        yield line if keep_ends else line.removesuffix("\n")


def check_count(records: int) -> None:
    if records > limits.RECORDS:
        raise TooLarge(f"an export can hold at most {limits.RECORDS:,} records")


def check_density(data: bytes, marks: bytes, *, bytes_each: int) -> None:
    """Refuse a file of countless tiny parts, each with one of these marks, before it is read.

    A part takes about a hundred bytes of memory, however few it has in the file.
    """
    most = max(limits.RECORDS, len(data) // bytes_each)
    if len(data) > most and (count := sum(map(data.count, marks))) > most:
        raise TooLarge(f"this is no export: it has {count:,} parts with next to nothing in them")


def check_json(data: bytes) -> None:
    """Real worlds have 50 bytes or more for each object or array, and 25 for each value."""
    if len(data) > limits.RECORDS:
        check_density(data, b"{[", bytes_each=24)
        check_density(data, b",", bytes_each=6)


def decode_json(data: bytes, kind: type[T], line: int | None = None) -> T:
    check_json(data)
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(data, type=kind)
    # Chat programs cut long text anywhere, even between the halves of an emoji.
    if b"\\ud" in data or b"\\uD" in data:
        data = _HALF_AN_EMOJI.sub(lambda found: found[1] or rb"\ufffd", data)
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError as error:
        raise malformed(f"this is not shaped like an export: {error}", line) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        if "truncated" in str(error) or not data.rstrip().endswith((b"}", b"]")):
            raise cut_off("its JSON stops early", line) from None
        raise malformed(f"this is damaged or cut off: {error}", line) from None


# HTML as lxml's tree, and that as Markdown. No script is run and no link is followed.

__all__ = ["Element", "as_markdown", "every", "first", "has", "parse", "plain"]

Instead = Callable[[Element], str | None]

_BLOCKS = {"p", "div", "li", "tr", "caption", "section", "header", "footer", "blockquote", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_UNSEEN = {"script", "style", "template", "button", "title"}
_EMPHASIS = {"strong": "**", "b": "**", "em": "*", "i": "*", "s": "~~", "del": "~~"}
_DEEPEST = 200
_BLOCK_EDGE = "\0"


def parse(markup: bytes | str) -> Element:
    """A page or a fragment, in UTF-8. Its root is always `html`."""
    data = markup.encode(errors="replace") if isinstance(markup, str) else markup
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(data, parser)
    # The parser stops at its own limit, which must not pass for the end of the text.
    if any(each.type_name == "ERR_RESOURCE_LIMIT" for each in parser.error_log):
        raise malformed("its HTML is nested too deeply to read")
    return html.Element("html") if root is None else root


def every(element: Element, selector: str) -> list[Element]:
    """What a CSS selector finds, in order. The element itself may be among it."""
    return _compiled(selector)(element)


def first(element: Element, selector: str) -> Element | None:
    return next(iter(every(element, selector)), None)


def has(element: Element, name: str) -> bool:
    """Whether it is of this class."""
    return name in element.get("class", "").split()


def plain(element: Element | None) -> str:
    """Its text on one line, with ordinary spaces."""
    return "" if element is None else " ".join(element.text_content().split())


def as_markdown(element: Element, instead: Instead = lambda _: None, *, pre: bool = False) -> str:
    """`instead` gives the text of any element that needs its own reading. `pre` keeps newlines."""
    spaces = re.compile(r"[^\S\n]+" if pre else r"\s+")

    def words(text: str | None) -> str:
        return spaces.sub(" ", text or "")

    def written(node: Element, depth: int) -> str:
        if (text := instead(node)) is not None:
            return text
        if node.tag in _UNSEEN or node.tag == "br":
            return "\n" if node.tag == "br" else ""
        if depth > _DEEPEST:
            raise malformed("its HTML is nested too deeply to read")
        children = [written(child, depth + 1) + words(child.tail) for child in node]
        return _marked(str(node.tag), "".join([words(node.text), *children]))

    blocks = filter(None, map(str.strip, written(element, 0).split(_BLOCK_EDGE)))
    return "\n".join(" ".join(line.split()) for block in blocks for line in block.split("\n"))


def _marked(tag: str, inner: str) -> str:
    if tag in _BLOCKS:
        return f"{_BLOCK_EDGE}{'• ' * (tag == 'li')}{inner}{_BLOCK_EDGE}"
    if (mark := _EMPHASIS.get(tag)) and (core := inner.strip()) and _BLOCK_EDGE not in core:
        return inner.replace(core, f"{mark}{core}{mark}", 1)
    return inner + (" " if tag in ("td", "th") else "")


@cache
def _compiled(selector: str) -> CSSSelector:
    return CSSSelector(selector, translator="html")


# Times as exports write them. One with no zone stays without.

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")

# How the locales with a 12-hour clock mark its halves, without their stops and spaces.
_MORNING = {"am", "오전", "上午", "午前", "πμ", "ص", "sa", "öö", "pg", "pd", "dop", "vm", "fm"}
_EVENING = {"pm", "오후", "下午", "午後", "μμ", "م", "ch", "ös", "ptg", "md", "odp", "nm", "em"}
# Words that only say "year", "at" or "o'clock".
_FILLER = {"", "г", "р", "ж", "ч", "гч", "h", "kl", "klo", "uhr", "น", "at", "à", "um"}
_WORD = r"[^\W\d]|[ .,]"
_CLOCK = r"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_NUMERIC = re.compile(
    r"(\d{1,4})[/.年년-] ?(\d\d?)(?P<mark>[/.月월-]) ?(\d{1,4})(?!\d)[日일]?"
    rf"(?P<before>(?:{_WORD}){{1,20}}){_CLOCK}(?P<after>(?:{_WORD}){{0,12}})"
)
_DAY_AND_MONTH = re.compile(r"\A\D*+(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d")
_ISO_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{5,20}[+-]\d\d:\d\d")
_ON_THE_CLOCK = re.compile(rf"(?<![\d.:]){_CLOCK}(?P<after>\D{{0,12}})$")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
_BUDDHIST_ERA = 543
_SOLAR_OR_LUNAR_HIJRI = re.compile(r"(?<!\d)1[34]\d\d(?!\d)")
_YEARS = range(1970, 2200)
_HALF_A_DAY = 12 * 60
_LAST_SECOND = 2**32


class _Numbers(NamedTuple):
    """A date in figures, whose order may not be known yet."""

    date: tuple[int, int, int]
    clock: tuple[int, int, int]


def from_milliseconds(value: object) -> datetime | None:
    if isinstance(value, int | float) and 0 < value < _LAST_SECOND * 1000:
        return datetime.fromtimestamp(value / 1000, UTC)
    return None


def instant(time: datetime) -> datetime:
    """For comparing only: a time with no zone is taken as UTC."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def read_times(
    texts: Sequence[str],
    chat: Chat,
    order: DateOrder | None,
    *,
    with_am_pm: DateOrder | None = None,
) -> list[datetime | None]:
    """All of a file's times at once, since one unmistakable date settles the order of the rest.

    If none does, no time is given and `chat.ambiguous_date` says why. `with_am_pm` is the order
    that the program is known to write beside a 12-hour clock.
    """
    if all(map(_ISO_WITH_ZONE.fullmatch, texts)):  # as programs write them
        with suppress(ValueError):
            exact = list(map(datetime.fromisoformat, texts))
            if all(time.year in _YEARS for time in exact):
                return [*exact]
    starts = (_DAY_AND_MONTH.search(_plain(text)) for text in texts)
    if dates := list(filter(None, starts)):
        order = chat.date_order = order or _order(dates, with_am_pm)
        doubtful = next((date for date in dates if int(date[1]) != int(date[3])), None)
        if doubtful and not order:
            chat.ambiguous_date = doubtful.string
            return [None] * len(texts)
    times = [_time(text, order or "dmy") for text in texts]
    if None in times:
        unread = texts[times.index(None)][:40]
        chat.warn(f"{times.count(None)} times could not be read, such as “{unread}”")
    return times


def required_times(
    texts: Sequence[str], chat: Chat, order: DateOrder | None
) -> list[datetime | None]:
    """For a file that can be exported again: if none of its times can be read, it is refused."""
    times = read_times(texts, chat, order)
    if chat.ambiguous_date:
        return times
    if not any(times) and (example := next(filter(None, map(str.strip, texts)), "")[:40]):
        hijri = _SOLAR_OR_LUNAR_HIJRI.search(example)
        cause = "in the Persian or Hijri calendar" if hijri else "in a form that is not known"
        raise malformed(
            f"its dates, such as “{example}”, are {cause}. "
            "Export it again as JSON or HTML, or with the locale en-US"
        )
    return times


def agreed(orders: Iterable[DateOrder | None]) -> DateOrder | None:
    """The order that some dates or files show, unless others show the opposite."""
    shown = {order for order in orders if order}
    return shown.pop() if len(shown) == 1 else None


def zone_of(shown: str, time: datetime, usual: timedelta | None) -> timezone | None:
    """The zone in which a known time was shown, by its clock alone, which any locale has."""
    shown = _plain(shown)
    if not (clock := _ON_THE_CLOCK.search(shown)):
        return None
    hour = _hour(int(clock["hour"]), _letters(clock["after"]))
    ahead = (hour - time.hour) * 60 + int(clock["minute"]) - time.minute
    least = round(ahead / 15) * 15 % _HALF_A_DAY
    days = {int(each) for each in re.findall(r"\d+", shown[: clock.start()])}

    def misfit(offset: timedelta) -> tuple[bool, bool, bool]:
        far = usual is not None and abs(offset - usual) > timedelta(hours=2)
        return far, (time + offset).hour != hour, (time + offset).day not in days

    offsets = (least, least - _HALF_A_DAY, least + _HALF_A_DAY)
    return timezone(min((timedelta(minutes=m) for m in offsets if m <= 14 * 60), key=misfit))


def _plain(text: str) -> str:
    return " ".join(text[:100].translate(_DIRECTION_MARKS).split())


def _letters(text: str) -> str:
    return re.sub(r"[ .,]", "", text).lower()


def _hour(hour: int, half: str) -> int:
    return hour % 12 + 12 * (half in _EVENING) if half in _MORNING or half in _EVENING else hour


def _numbers(text: str) -> _Numbers | None:
    if _ISO_WITH_ZONE.fullmatch(text) or not (found := _NUMERIC.fullmatch(_plain(text))):
        return None
    half = "".join({_letters(found["before"]), _letters(found["after"])} - _FILLER)
    if half and half not in _MORNING and half not in _EVENING:
        return None
    clock = _hour(int(found["hour"]), half), int(found["minute"]), int(found["second"] or 0)
    date = int(found[1]), int(found[2]), int(found[4])
    return _Numbers(date, clock)


def _order(dates: list[re.Match[str]], with_am_pm: DateOrder | None) -> DateOrder | None:
    if any(int(date[1]) > 12 for date in dates):
        return "dmy"
    if any(int(date[3]) > 12 for date in dates):
        return "mdy"
    if with_am_pm and all(_letters(date.string).endswith(("am", "pm")) for date in dates):
        return with_am_pm
    # No locale writes the month first with stops.
    return "dmy" if all(date[2] == "." for date in dates) else None


def _time(text: str, order: DateOrder) -> datetime | None:
    try:
        numbers = _numbers(text)
        time = _from_numbers(numbers, order) if numbers else _from_words(text.strip(), order)
        time.utcoffset()  # raises if it is a day or more
        return time if time.year in _YEARS else None
    except (ValueError, ArithmeticError):
        return None


def _from_numbers(numbers: _Numbers, order: DateOrder) -> datetime:
    a, b, c = numbers.date
    year, month, day = (a, b, c) if a > 999 else (c, b, a) if order == "dmy" else (c, a, b)
    year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
    return datetime(year, month, day, *numbers.clock)


def _from_words(text: str, order: DateOrder) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = " ".join(text[:60].split())
        day_first = order == "dmy" and bool(_DAY_AND_MONTH.search(text))
        # With a default in the year 1, a time that has no date is not taken for today's.
        return parser.parse(text, default=datetime(1, 1, 1), ignoretz=True, dayfirst=day_first)
