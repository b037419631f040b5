"""A note's headings, paragraphs and fenced blocks, in order and without their nesting."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from journal.errors import refusal
from journal.importers.notes.evenings import opens_a_session

_DEEPEST = 60  # the parser drops what lies deeper; a list takes two levels
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST}).disable(
    ["code", "reference", "inline"]  # people indent their prose, and no line may vanish
)
_BULLETS = ("•", "–", "·", "··", "···")
_TITLE = re.compile(r".{0,79}[^.!?\"”\n]")
_MARGINS = range(66, 130)  # where editors break lines
_WRAPPED = range(50, 130)  # a long word may have gone down to the next


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "fence", "unclosed fence"]
    text: str
    end: int  # the line after it, from 0
    mark: str = ""  # a heading's h1 to h6, a list item's bullet, or a fence's language


def blocks(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    depth, bullet = 0, ""
    tokens = _PARSER.parse(text + "\n")
    for before, token in zip([None, *tokens], tokens, strict=False):
        start, end = token.map or (0, 0)
        if token.level >= _DEEPEST - 1:
            raise refusal("lists or quotations are nested too deeply here", start + 1, "LIMIT")
        if token.type.startswith("list_item"):
            depth += token.nesting
            sign = (
                token.info + token.markup if token.info else _BULLETS[min(depth, len(_BULLETS)) - 1]
            )
            bullet = sign if token.nesting > 0 else ""
        elif token.type == "fence":
            closed = end - start > token.content.count("\n") + 1
            yield Block("fence" if closed else "unclosed fence", token.content, end, token.info)
        elif before and token.type == "inline":
            # A rule or an empty bullet straight below a paragraph was not meant to underline it.
            is_heading = before.markup.startswith("#") or (
                before.type == "heading_open"
                and len(lines[end].strip()) > 2
                and _TITLE.fullmatch(token.content)
            )
            if is_heading:
                yield Block("heading", token.content, end, before.tag)
            elif token.level > 1:  # in a list or a quotation
                yield Block("paragraph", token.content, end, bullet)
            else:
                yield from _parted_at_sessions(token.content, start)
            bullet = ""


def _parted_at_sessions(paragraph: str, end: int) -> Iterator[Block]:
    for are_headings, run in groupby(paragraph.split("\n"), lambda s: opens_a_session(s.strip())):
        lines = list(run)
        if are_headings:
            for line in lines:
                end += 1
                yield Block("heading", line.strip().strip("*_"), end, "h2")
        else:
            end += len(lines)
            yield Block("paragraph", "\n".join(lines), end)


def unwrapped(lines: list[str]) -> Iterator[str]:
    """Each line is a paragraph, as Obsidian shows it, unless the text was wrapped to a margin."""
    wrapped = any(
        len(line) in _MARGINS and line[-1] not in ".!?" and following[:1].islower()
        for line, following in pairwise(lines)
    )
    run: list[str] = []
    for line in lines:
        run.append(line)
        if not (wrapped and len(line) in _WRAPPED):
            yield " ".join(run)
            run = []
    if run:
        yield " ".join(run)
