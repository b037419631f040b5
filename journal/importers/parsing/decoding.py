"""An export's bytes. They stay UTF-8 while they can, since text takes four times the room."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from json import detect_encoding
from typing import TypeVar

import msgspec

from journal import limits
from journal.errors import Problem, TooLarge
from journal.importers.chat.message import cut_off, malformed
from journal.logfile.text_file import read_text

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
