"""The block of `key: value` lines that opens a log.

It is YAML when Obsidian wrote it and only looks like YAML when a person did ("title: Act 2: #1"),
so a value goes to the YAML parser only if it is quoted, bracketed or laid out over several lines.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from journal import limits
from journal.engine.decider import Meaningless
from journal.engine.line_scanner import Line
from journal.engine.names import unmarked
from journal.errors import TooLarge, refusal
from journal.logfile.bullets import BULLET
from journal.logfile.text_file import is_our_export
from journal.patterns import lazy_pattern

_RULE = r"[^\S\n]*+(?:-{3,}+|[—–][-—–]*+)[^\S\n]*+$"
_OPENING = lazy_pattern(rf"\s*+{_RULE}\n?", re.MULTILINE)
_CLOSING = lazy_pattern(rf"^(?:{_RULE}|\.\.\.$)\n?", re.MULTILINE)
_KEY = lazy_pattern(r"(\s*+)([^\s#:：-][^:：]*+)[:：]")
_WIKILINK = lazy_pattern(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_PLAIN = lazy_pattern(r"\w[\w '’,.!?()/-]*(?<! )")
_BULLET = lazy_pattern(f"^{BULLET}", re.MULTILINE)
_CURLY_QUOTED = lazy_pattern(r"\s*(?:“([^“”]*)”|‘([^‘’]*)’)\s*")
_REMARK = lazy_pattern(r"(?<=\s)#\s.*")
_COMMENT = lazy_pattern(r"%%.*%%|<![-—–].*[-—–]>")
_NOT_YAML = lazy_pattern("[\x7f-\x9f\ufffe\uffff]")  # which `write_text` does not escape
_NOTHING = ("", "null", "~")
_LONGEST_VALUE = 8_000


@dataclass
class Field:
    line: int
    name: str
    value: str
    source: str

    @property
    def key(self) -> str:
        return " ".join(re.split(r"[\s_-]+", self.name.strip("\"' ").casefold()))

    def text(self) -> str:
        value = self._parsed()
        if isinstance(value, list) and not self.value.lstrip().startswith("["):
            if len(value) > 1:
                raise Meaningless(f"“{self.key}” takes one value, not a list")
            value = value[0]
        return " ".join((value if isinstance(value, str) else self._bare()).split())

    def lines(self) -> str:
        """Its text, with any line breaks that YAML gives it."""
        value = self._parsed()
        return value.strip() if isinstance(value, str) else self.text()

    def names(self) -> tuple[str, ...]:
        return tuple(unmarked(_unlinked(name).strip()) for name in self._items() if name)

    def link(self) -> str:
        return " ".join(_unlinked(self.text()).split())

    def _items(self) -> list[str]:
        value = self._parsed()
        if isinstance(value, list) and (len(value) != 1 or self.value.lstrip().startswith("[")):
            return value
        if self.value.lstrip(" \t").startswith("\n") and not isinstance(value, list):
            text = _BULLET.sub("", _REMARK.sub("", self._bare())).replace("\n", ",")
        else:
            text = self.text() if value else _REMARK.sub("", self.text())
        text = _unlinked(text).strip()
        line = Line(text[1:-1] if text.startswith("[") and text.endswith("]") else text)
        names: list[str] = []
        while not line.done:
            line.take("and", "&")
            names.append(line.fresh("name", ("and", "&"), brackets=True))
        return names

    def _bare(self) -> str:
        if _COMMENT.search(self.value):
            raise Meaningless(f"a comment in “{self.key}” would not be private; move it below")
        if quoted := _CURLY_QUOTED.fullmatch(self.value):
            return quoted[1] or quoted[2] or ""
        return "" if self.value.strip() in _NOTHING else self.value

    def _parsed(self) -> str | list[str] | None:
        value = self.value.strip()
        if len(value) > _LONGEST_VALUE or value.count("[") + value.count("{") > limits.SEATS * 2:
            raise Meaningless(f"the value of “{self.key}” is too long or too nested", "LIMIT")
        if not value.startswith(('"', "'", "[")) and "\n" not in self.value:
            return None
        import yaml  # slow to load, and most headers do without it

        try:
            written = self.value.expandtabs(2)
            if value.startswith(('"', '["')):
                written = _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
            parsed = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
            return None
        items = parsed if isinstance(parsed, list) else [parsed]
        if not all(isinstance(item, str) for item in items):
            if value.startswith("["):
                return None
            raise Meaningless(f"“{self.key}” must be plain text or a flat list; try quotes")
        if any(re.search("[\0\ud800-\udfff]", item) for item in items):
            raise Meaningless(f"“{self.key}” holds an escape that is not text")
        return items if isinstance(parsed, list) else items[0]


def _unlinked(text: str) -> str:
    while _WIKILINK.search(text):
        text = _WIKILINK.sub(r"\1", text)
    return text


def split(text: str) -> tuple[list[Field], str, int]:
    """The header's fields, the body, and the number of the body's first line."""
    opening = _OPENING.match(text)
    if not opening:
        cause = "the log must start with a header" if text.strip() else "the log is empty"
        raise refusal(f"{cause}: a line of ---, then title:, game: and players:, then --- again")
    first = text.count("\n", 0, opening.end()) + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise refusal("the header is never closed: end it with a line of ---", max(first - 1, 1))
    length, most = closing.start() - opening.end(), limits.HEADER_CHARACTERS
    # An export adds its stamp, and may quote what was typed bare.
    if length > most and not (length <= 2 * most and is_our_export(text)):
        raise TooLarge(f"a header can be at most {limits.HEADER_CHARACTERS:,} characters")
    lines = text[opening.end() : closing.start()].split("\n")[:-1]
    return _fields(lines, first), text[closing.end() :], first + len(lines) + 1


def _fields(lines: list[str], first: int) -> list[Field]:
    fields: list[Field] = []
    margin = None
    last: Field | None = None  # the field that an indented line would go on, past any remark
    for number, line in enumerate(lines, first):
        if line.lstrip().startswith("@"):
            raise refusal("a move stands in the header: close it with a line of --- first", number)
        key = _KEY.match(line)
        if key and margin is None:
            margin = len(key[1])
        # A lone stray space before a key is a slip, not nesting.
        if key and len(key[1]) <= (margin or 0) + bool(last and last.value.strip()):
            fields.append(last := Field(number, key[2], line[key.end() :], line.strip()))
        elif line.startswith("#") or (not last and line.lstrip().startswith("#")):
            fields.append(Field(number, "#", "", line.strip()))
        elif last and line.strip() and (line[0] in " \t-" or _BULLET.match(line)):
            last.value += "\n" + line
            last.source += "\n" + line.rstrip()
        elif line.strip():
            raise refusal("a header line must read “key: value”", number)
    return fields


def write_text(value: str) -> str:
    plain = _PLAIN.fullmatch(value) and value not in _NOTHING
    return value if plain else json.dumps(value, ensure_ascii=False)


def write_names(names: tuple[str, ...]) -> str:
    joined = ", ".join(names)
    with suppress(Meaningless):
        if write_text(joined) == joined and Field(0, "", joined, "").names() == names:
            return joined
    return json.dumps(names, ensure_ascii=False)
