"""Turning a file's bytes into clean text, and what may start a move in that text."""

import json
import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from journal import limits
from journal.advice import advise
from journal.errors import Problem, Refused, TooLarge, refusal
from journal.patterns import lazy_pattern

_ODD_ENDS = "\r\x0b\x0c\x85\u2028"
_LINE_END = lazy_pattern(f"\r{{1,3}}\n|[{_ODD_ENDS}]")
COLOUR = lazy_pattern(r"\x1b(?:\[[\d;:]{0,60}[mK]|\(B)")  # as grep, git and tput write them
UNSTORABLE = lazy_pattern("[\x00\ud800-\udfff]")  # a database refuses these even in a query
_SIGN = r"[^\x00-\u02ff\w\s]"
_SIGNS_IN_A_ROW = lazy_pattern(f"{_SIGN}{_SIGN}{{{limits.ACCENTS},}}")  # quicker than one repeat


def clean(text: str) -> str:
    """Normalise line ends and Unicode composition, and refuse what cannot be stored."""
    if any(end in text for end in _ODD_ENDS):  # this is far quicker than the pattern's search
        text = _LINE_END.sub("\n", text)
    text = text.replace("\u2029", "\n\n").replace("\ufeff", "")
    if found := UNSTORABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise refusal(f"this line holds U+{ord(found[0]):04X}, which is not text", line)
    for found in _SIGNS_IN_A_ROW.finditer(text):
        if sum(unicodedata.category(sign) == "Mn" for sign in found[0]) > limits.ACCENTS:
            line = text.count("\n", 0, found.start()) + 1
            raise refusal(f"a letter can have at most {limits.ACCENTS} accents", line, "LIMIT")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))


# From bytes to text.

# Other old encodings cannot be told apart in a log's few names, so the archivist names them.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_GUESSED = "this is not UTF-8, and was read as Windows-1252; if letters look wrong,"


def _encoding_of(data: bytes) -> str:
    import chardet  # most commands read no file, and need not wait for it

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )
    # chardet takes unmarked UTF-16 for binary when hardly any of it is Latin.
    return found["encoding"] or json.detect_encoding(data)


def decode(data: bytes, named: str | None = None) -> tuple[str, list[Problem]]:
    """Decode the bytes. Warn if they are not Unicode and their encoding was not named."""
    found = _encoding_of(data)
    # A named encoding is often just a client's default, so a byte order mark overrides it.
    encoding = named if named and found not in ("utf-8-sig", "utf-16", "utf-32") else found
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"this line is not {named or 'UTF-8'} text;"
        raise Refused([Problem.advising(line, "LOG", cause, advise("encoding"))]) from None
    except (LookupError, ValueError):
        raise refusal(f"“{encoding}” is not a text encoding that fits this file") from None
    if named or found != "cp1252":
        return text, []
    line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return text, [Problem.advising(line, "LOG", _GUESSED, advise("encoding"))]


# Reading a file, or refusing it with a message that says what it is.

_NOT_TEXT = {
    b"PK\x03\x04": "a Word document or another zip file",
    b"\xd0\xcf\x11\xe0": "an old Word document",
    b"{\\rtf": "rich text (RTF)",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"ID3\x03": "a recording",
    b"ID3\x04": "a recording",
    b"OggS\x00": "a recording",
    b"SQLite format": "a database",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STAMP = re.compile(r"^(?:exported at: revision [0-9]|seen by: )", re.MULTILINE)
_LONGEST_HEADER = 4 * limits.HEADER_CHARACTERS


def is_our_export(data: bytes | str) -> bool:
    """Whether Tuonela wrote this log. If so its limits are looser, so that it always opens."""
    start = data[:_LONGEST_HEADER]
    text = start if isinstance(start, str) else start.replace(b"\0", b"").decode("latin-1")
    return bool(_STAMP.search(text))


def check_log_size(data: bytes | str) -> None:
    if len(data) <= limits.LOG_BYTES or not is_our_export(data):
        check_size(len(data))
    elif len(data) > limits.SESSION_BYTES:
        raise TooLarge(f"an exported log can be at most {limits.SESSION_BYTES // 2**20} MB")


def check_size(size: int) -> None:
    if size > limits.LOG_BYTES:
        raise TooLarge(f"a log can be at most {limits.LOG_BYTES // 2**20} MB")


def read_text(data: bytes | str, encoding: str | None = None) -> tuple[str, list[Problem]]:
    """Return a file's clean text, with a warning if its encoding had to be guessed."""
    if isinstance(data, str):
        return clean(data), []
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise refusal(f"this is {kind}, not a log; save it as plain text (UTF-8)")
    try:
        text, warnings = decode(data, encoding)
        text = clean(text)
    except Refused:
        if not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            _check_not_binary(data[:4096].decode("latin-1"))
        raise
    _check_not_binary(text[:4096])
    return text, warnings


def _check_not_binary(start: str) -> None:
    """Refuse text that is full of control characters. A few strays are allowed."""
    if len(_CONTROL.findall(start)) > max(3, len(start) // 20):
        raise refusal(
            "this looks like a binary file, such as a recording, a picture or a program's own "
            "format; bring its text as plain text (UTF-8)"
        )


# What editors put at the start of a list item, and so may stand before a move's at-sign.

ASIDE = "\0"  # stands for each character of a masked aside; cleaned text cannot hold it

_SPACES = r" \t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_UNSEEN = r"\xad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f"
# Word's bullets come from symbol fonts, and are saved as private-use characters or as "§" and "o".
_SIGNS = r"\-*+_•‣⁃∙·・‐-—−§■-◿☐-☒✓✔➢➤→\uf000-\uf0ff"
_LABEL = r"\(?(?:\d{1,6}|[a-zA-Z]|[ivx]{2,5})[.)]|\[[ xX/-]\]|o(?=\s)"
# This is one class, as a repeated group takes memory for each repeat. It is atomic, as possessive
# groups misbehave before Python 3.11.5.
_FILLER = rf"(?>[{_SPACES}{_UNSEEN}{_SIGNS}{ASIDE}]*)"

BULLET = rf"[{_SPACES}]*(?:[{_SIGNS}]|{_LABEL})[{_SPACES}]"
MOVE_START = rf"{_FILLER}(?:(?:{_LABEL}){_FILLER}){{0,8}}[@＠]"
_MOVE = lazy_pattern(MOVE_START)


def with_move_escaped(line: str) -> str:
    """Put a backslash before an at-sign that would make this line a move."""
    found = ("@" in line or "＠" in line) and _MOVE.match(line)
    return f"{line[: found.end() - 1]}\\{line[found.end() - 1 :]}" if found else line
