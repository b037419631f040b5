"""Reading an export's bytes as text, JSON or HTML, within the limits on its size."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO, TextIOWrapper
from json import detect_encoding
from typing import TypeVar

import msgspec
from lxml import etree, html
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement

from journal import limits
from journal.errors import Problem, TooLarge
from journal.importers.chat.message import cut_off, malformed
from journal.logfile.text import read_text

# Exports are kept as UTF-8 bytes for as long as possible, since a `str` can be four times as large.

T = TypeVar("T")

_PAIR = rb"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w"
_HALF_AN_EMOJI = re.compile(rb"(\\\\|%s)|\\u[dD][89a-fA-F]\w\w" % _PAIR)
HEAD_BYTES = 64_000  # enough of a file to recognise its format


def head_of(data: bytes) -> str:
    """Decode the start of a file, well enough to recognise its format."""
    head = data[:HEAD_BYTES]
    return head.decode(detect_encoding(head), errors="replace").lstrip("\ufeff \t\r\n")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[Problem]]:
    """Convert a file to UTF-8. Nearly all are that already, and are not copied into a `str`."""
    if (encoding or "utf-8").lower() == "utf-8" and detect_encoding(data).startswith("utf-8"):
        stream = TextIOWrapper(BytesIO(data), "utf-8")
        try:
            while stream.read(2**14):  # only to see that all of it decodes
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
    """Refuse a file that has far too many of these marks for its size, before it is parsed.

    Each mark starts a part, which takes about 100 bytes of memory however small it is in the file.
    """
    most = max(limits.RECORDS, len(data) // bytes_each)
    if len(data) > most and (count := sum(map(data.count, marks))) > most:
        raise TooLarge(f"this is no export: it has {count:,} parts with next to nothing in them")


def check_json(data: bytes) -> None:
    """Refuse JSON that is too dense. Real exports have 50 bytes a container and 25 a value."""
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


# HTML is parsed with lxml and turned into Markdown. No script is run and no link is followed.


Element = HtmlElement
Instead = Callable[[Element], str | None]

_BLOCKS = {"p", "div", "li", "tr", "caption", "section", "header", "footer", "blockquote", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_UNSEEN = {"script", "style", "template", "button", "title"}
_EMPHASIS = {"strong": "**", "b": "**", "em": "*", "i": "*", "s": "~~", "del": "~~"}
_DEEPEST = 200
_BLOCK_EDGE = "\0"


def parse(markup: bytes | str) -> Element:
    """Parse a page or a fragment in UTF-8. The root is always an `html` element."""
    data = markup.encode(errors="replace") if isinstance(markup, str) else markup
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(data, parser)
    # The parser stops silently at its depth limit, which would lose the rest of the page.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise malformed("its HTML is nested too deeply to read")
    return html.Element("html") if root is None else root


def check_page_ends(data: bytes) -> None:
    if b"</html>" not in data[-200:].lower():
        raise cut_off("its page stops early")


def every(element: Element, selector: str) -> list[Element]:
    """Find all that match a CSS selector, in order. The element itself may match."""
    return _compiled(selector)(element)


def first(element: Element, selector: str) -> Element | None:
    return next(iter(every(element, selector)), None)


def local_name(element: etree._Element) -> str:
    """The tag of an XML element, without its namespace."""
    return str(element.tag).rpartition("}")[2]


def has(element: Element, name: str) -> bool:
    """Whether the element has this CSS class."""
    return name in element.get("class", "").split()


def plain(element: Element | None) -> str:
    """The element's text on one line, with ordinary spaces."""
    return "" if element is None else " ".join(element.text_content().split())


def blank(element: Element) -> None:
    """Empty an element. Removing it would rewrite its tail, which lxml refuses for odd text."""
    element.clear(keep_tail=True)
    element.tag = "span"


def as_markdown(element: Element, instead: Instead = lambda _: None, *, pre: bool = False) -> str:
    """Write an element as Markdown. With `pre`, its newlines are kept.

    `instead` may return the text for an element, or `None` to leave it to the usual rules.
    """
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


def emphasised(text: str, mark: str) -> str:
    """Put a mark around each line's words, since emphasis cannot end in a space or span lines."""
    return "\n".join(
        line.replace(core, f"{mark}{core}{mark}", 1) if (core := line.strip()) else line
        for line in text.split("\n")
    )


def _marked(tag: str, inner: str) -> str:
    if tag in _BLOCKS:
        return f"{_BLOCK_EDGE}{'• ' * (tag == 'li')}{inner}{_BLOCK_EDGE}"
    if (mark := _EMPHASIS.get(tag)) and (core := inner.strip()) and _BLOCK_EDGE not in core:
        return inner.replace(core, f"{mark}{core}{mark}", 1)
    return inner + (" " if tag in ("td", "th") else "")


@cache
def _compiled(selector: str) -> CSSSelector:
    return CSSSelector(selector, translator="html")
