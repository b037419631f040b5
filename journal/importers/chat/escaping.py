"""Text from a chat as a log's words and names, where nothing in it may become notation."""

import re
import unicodedata
from functools import lru_cache

from journal import limits
from journal.engine.decider import Meaningless
from journal.engine.names import RESERVED, fold, tidy
from journal.logfile import asides
from journal.logfile.bullets import MOVE_START
from journal.logfile.cleaning import clean

BLANK_LINE = "\\"

_NOT_TEXT = re.compile("[\x00\x1a\ud800-\udfff]")
_PILE = 100
_PILED_UP = re.compile(rf"([^\w\s\x00-\x7f]{{{_PILE}}})[^\w\s\x00-\x7f]+")
_COMMENT = re.compile(r"(\\[\\%<(])|%(?=%)|(?<=%)%|<(?=!(?:--|[—–]))")
_BRACKETS = re.compile(r"(\\[\\(])|\((?=\()|(?<=\()\(")
_MOVE = re.compile(MOVE_START)


def storable(text: str) -> str:
    """As it will be when its log has been exported and read again."""
    if text.isprintable() and (text.isascii() or len(text.encode()) < len(text) + _PILE):
        return unicodedata.normalize("NFC", text)
    return clean(_PILED_UP.sub(r"\1", _NOT_TEXT.sub("\ufffd", text)))


def as_words(text: str) -> str:
    if not text:
        return ""
    text = storable(text).strip()
    if "\n" not in text and text.strip("\u200b"):
        return _escaped(text)
    lines = [line.strip() for line in text.split("\n")]
    return (
        "\n".join(_escaped(line) if line.strip("\u200b") else BLANK_LINE for line in lines)
        if any(lines)
        else ""
    )


def _escaped(line: str) -> str:
    if "%" in line or "<" in line:
        line = _COMMENT.sub(_backslashed, line)
    # Table talk stays table talk, but only if it closes on its own line.
    if "((" in line and "((" in asides.mask(line, asides.talk(line), " "):
        line = _BRACKETS.sub(_backslashed, line)
    found = ("@" in line or "＠" in line) and _MOVE.match(line)
    return f"{line[: found.end() - 1]}\\{line[found.end() - 1 :]}" if found else line


def _backslashed(found: re.Match[str]) -> str:
    return found[1] or "\\" + found[0]


@lru_cache(maxsize=1024)
def as_name(name: str) -> str:
    printable = "".join(
        " " if unicodedata.category(each) in ("Cc", "Cs") else each for each in name[:500]
    )
    try:
        tidied = tidy(clean(printable[: limits.NAME_CHARACTERS - 10]))
    except Meaningless:
        return "Someone"
    return f"{tidied} (speaker)" if fold(tidied) in RESERVED else tidied
