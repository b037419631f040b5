"""Text as it is stored, however it was typed or saved."""

import unicodedata

from journal import limits
from journal.errors import refusal
from journal.patterns import lazy_pattern

_LINE_END = lazy_pattern("\r{1,3}\n|[\r\x0b\x0c\x85\u2028]")
_UNSTORABLE = lazy_pattern("[\x00\ud800-\udfff]")
_SIGNS_IN_A_ROW = lazy_pattern(rf"[^\x00-\u02ff\w\s]{{{limits.ACCENTS + 1},}}")


def clean(text: str) -> str:
    """One kind of line end, one Unicode composition, and nothing that cannot be stored."""
    text = _LINE_END.sub("\n", text).replace("\u2029", "\n\n").replace("\ufeff", "")
    if found := _UNSTORABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise refusal(f"this line holds U+{ord(found[0]):04X}, which is not text", line)
    for found in _SIGNS_IN_A_ROW.finditer(text):
        if sum(unicodedata.category(sign) == "Mn" for sign in found[0]) > limits.ACCENTS:
            line = text.count("\n", 0, found.start()) + 1
            raise refusal(f"a letter can have at most {limits.ACCENTS} accents", line, "LIMIT")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))
