"""File names from titles, safe on every system."""

import re
import unicodedata

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)
_MOST_BYTES = 120


def file_name(title: str, extension: str) -> str:
    kept = "".join(each if _is_safe(each) else " " for each in title)
    stem = " ".join(kept.split()).encode()[:_MOST_BYTES].decode(errors="ignore").strip(" -")
    return f"{'tuonela' if not stem or _DEVICES.fullmatch(stem) else stem}.{extension}"


def ascii_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip()
    return "tuonela" + letters if letters.startswith(".") else letters


def _is_safe(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "’,()-_"
