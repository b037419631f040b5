"""Inline Markdown as runs of styled text. Emphasis is all that players' markup can do."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

_PARSER = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "escape", "newline"])
_MARKUP = re.compile(r"[*_~`\\\n]")
# A log needs these backslashes even in code, where Markdown would print them.
_ESCAPED_MARK = re.compile(r"\\([%<(])")
_STYLES = {"em": "italic", "strong": "bold", "s": "struck"}
_TAGS = {"code": "code"} | {style: tag for tag, style in _STYLES.items()}


class Run(NamedTuple):
    """Text in one style. A line break is a run of its own."""

    text: str
    styles: tuple[str, ...] = ()


def runs(markdown: str) -> Iterator[Run]:
    if markdown and not _MARKUP.search(markdown):
        yield Run(markdown)
        return
    styles: list[str] = []
    for block in _PARSER.parseInline(markdown):
        for token in block.children or ():
            if token.nesting > 0:
                styles.append(_STYLES[token.tag])
            elif token.nesting < 0:
                styles.pop()
            elif token.type.endswith("break"):
                yield Run("\n" if token.type == "hardbreak" else " ")
            elif token.content:
                code = ("code",) if token.type == "code_inline" else ()
                text = _ESCAPED_MARK.sub(r"\1", token.content) if code else token.content
                yield Run(text, (*dict.fromkeys(styles), *code))


def plain(markdown: str) -> str:
    return "".join(run.text for run in runs(markdown))


def as_html(markdown: str) -> Markup:
    return runs_as_html(runs(markdown))


def runs_as_html(styled: Iterable[Run]) -> Markup:
    pieces = []
    for run in styled:
        piece = Markup("<br/>") if run.text == "\n" else escape(run.text)
        for style in run.styles:
            piece = Markup("<{0}>{1}</{0}>").format(_TAGS[style], piece)
        pieces.append(piece)
    return Markup().join(pieces)
