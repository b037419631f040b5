"""Front matter that is not ours: Obsidian's properties, or a site generator's YAML or TOML."""

import re
from contextlib import suppress

import yaml

from journal import limits
from journal.engine.decider import Meaningless
from journal.logfile.asides import UnclosedComment, without_comments
from journal.logfile.frontmatter import Field

_RULE = r"(?:-{3,}+|\+\+\+|[—–][-—–]*+)"
_OPENING = re.compile(rf"\s*+{_RULE}[ \t]*+\n")
_CLOSING = re.compile(rf"^[ \t]?(?:{_RULE}|\.\.\.)[ \t]*+$", re.MULTILINE)
_BLANK_LINE = re.compile(r"^[ \t]*+$|\Z", re.MULTILINE)
_PLAIN_KEY = re.compile(r"(?:\s*+#.*+){0,20}\s*+[\w\"'][\w \"'.-]{0,60}[:=]")
_ANY_KEY = re.compile(r"^[^#\n][^:：=\n]{0,80}[:：=]", re.MULTILINE)
_FIELD = re.compile(r"^(\w[\w -]{0,60})[:=](.*(?:\n[ \t-].*)*)", re.MULTILINE)


def split_properties(text: str) -> tuple[str, str]:
    """The front matter, and the note with blank lines in its place."""
    if not (opening := _OPENING.match(text)):
        return "", text
    start = opening.end()
    closing, blank = _CLOSING.search(text, start), _BLANK_LINE.search(text, start)
    gap = blank.start() if blank else len(text)
    block = text[start : closing.start() if closing else gap]
    # A note may also open with a rule. What people type as properties is often not quite YAML.
    has_key = _PLAIN_KEY.match(block) or _ANY_KEY.search(block, 0, gap - start)
    if not (has_key or _is_mapping(block)):
        return "", text
    end = closing.end() if closing else gap
    return block, "\n" * text.count("\n", 0, end) + text[end:]


def _is_mapping(block: str) -> bool:
    try:
        node = yaml.compose(block[: limits.HEADER_CHARACTERS], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return False
    return isinstance(node, yaml.MappingNode)


def values_of(front_matter: str) -> dict[str, str]:
    """By lower-case key, with spaces for underscores. A list stays as it was typed."""
    values = {}
    for found in _FIELD.finditer(front_matter):
        field = Field(0, found[1], _public(found[2]), found[0])
        values[field.key] = field.value.strip()
        with suppress(Meaningless):
            values[field.key] = field.text()
    return values


def _public(value: str) -> str:
    try:
        return without_comments(value)
    except UnclosedComment as error:
        return _public(value[: error.at])
