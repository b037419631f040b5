"""A file's clean text, or a refusal that says what the file is instead."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from journal import limits
from journal.errors import Problem, Refused, TooLarge, refusal
from journal.logfile.cleaning import clean
from journal.logfile.encoding import decode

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
    """Such a log is held to looser limits, so that whatever was stored can be read again."""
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
    """The text, and a warning if its encoding had to be guessed."""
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
    """A stray control character or two is only damage."""
    if len(_CONTROL.findall(start)) > max(3, len(start) // 20):
        raise refusal(
            "this looks like a binary file, such as a recording, a picture or a program's own "
            "format; bring its text as plain text (UTF-8)"
        )
