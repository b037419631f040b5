"""File names from titles, safe on every system."""

import re
import unicodedata

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)
_MOST_BYTES = 120


def file_name(title: str, extension: str, note: str = "") -> str:
    """Make a file name from a title. A `note` follows in brackets, however long the title is."""
    stem, note = _fitted(title, _MOST_BYTES), _fitted(note, _MOST_BYTES // 2)
    stem = "tuonela" if not stem or _DEVICES.fullmatch(stem) else stem
    return f"{stem} ({note}).{extension}" if note else f"{stem}.{extension}"


def ascii_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip()
    return "tuonela" + letters if letters.startswith(".") else letters


def _fitted(text: str, most_bytes: int) -> str:
    kept = "".join(character if _is_safe(character) else " " for character in text)
    return " ".join(kept.split()).encode()[:most_bytes].decode(errors="ignore").strip(" -")


def _is_safe(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "’,()-_"
