"""What is private or table talk, taken out before anything else reads the note."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message
from journal.importers.notes.pieces import card, piece
from journal.importers.notes.properties import split_properties
from journal.logfile.asides import Span, UnclosedComment, mask, talk
from journal.logfile.bullets import ASIDE
from journal.logfile.markdown import comments_around_code

SECRET = r"(?:secrets?|private|hidden|spoilers?|gm|dm|keeper)(?![a-z])"

_SECRET_LINES = re.compile(
    rf"^[ \t>*+-]*+(?<=[> \t])\[!{SECRET}.*(?:\n[ \t]*+\S.*)*"  # a callout
    r"|^[ \t]*+\[[^\[\]\n]*+\]: *+(?:#|<>)(?!\S).*",  # a link to nowhere, used as a comment
    re.IGNORECASE | re.MULTILINE,
)
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+)([^<>]*+)>", re.IGNORECASE)
_UNSHOWN = re.compile(
    rf"\shidden\b|display\s*+:\s*+none|visibility\s*+:\s*+hidden|class=[^=]*?\b{SECRET}",
    re.IGNORECASE,
)
_FENCED = re.compile(r"^(```|~~~)[^`\n]*+\n.*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_MARKS = re.compile(r"\A(?:%%|<![-—–]{1,2}|\(\()|(?:%%|[-—–]{1,2}>|\)\))\Z")


class Aside(NamedTuple):
    line: int  # of the text that is left, from 0
    message: Message


def take_secrets(text: str, chat: Chat) -> tuple[str, list[Message]]:
    """For a text that is read as a transcript, which may be a note with much dialogue."""
    front_matter, text = split_properties(text)
    text, asides = take_asides(text, chat, with_talk=False)
    properties = [card("Properties", front_matter, private=True)] if front_matter else []
    return text, [*properties, *(aside.message for aside in asides)]


def take_asides(text: str, chat: Chat, *, with_talk: bool = True) -> tuple[str, deque[Aside]]:
    """The rest of the text, and what was taken from it."""
    kept: list[str] = []
    asides: deque[Aside] = deque()
    at = line = 0
    for start, end, private in _spans(text, chat):
        if not (private or with_talk):
            continue
        before = text[at:start]
        joins = text[end : end + 1] in " .,;:!?" and before.rpartition("\n")[2].strip(" \t>-*+")
        kept.append(before.rstrip(" ") if joins else before)
        line, at = line + before.count("\n"), end
        if words := _MARKS.sub("", text[start:end]).strip():
            kind = Kind.BOOKKEEPING if private else Kind.TABLE_TALK
            asides.append(Aside(line, piece(kind, words, private=private)))
    return "".join([*kept, text[at:]]), asides


def _spans(text: str, chat: Chat) -> list[tuple[int, int, bool]]:
    """Those that overlap become one, which is private if any of them is."""
    secrets = list(_comments(text, chat))
    masked = mask(text, secrets, ASIDE)
    secrets += [*_unshown(masked, chat), *(each.span() for each in _SECRET_LINES.finditer(masked))]
    # Scripts are full of double brackets.
    chatter = talk(mask(masked, (each.span() for each in _FENCED.finditer(masked)), ASIDE))
    merged: list[tuple[int, int, bool]] = []
    found = [*((*each, True) for each in secrets), *((*each, False) for each in chatter)]
    for start, end, private in sorted(found):
        if merged and start < merged[-1][1]:
            start, other_end, other_private = merged.pop()
            end, private = max(end, other_end), private or other_private
        merged.append((start, end, private))
    return merged


def _comments(text: str, chat: Chat) -> Iterator[Span]:
    try:
        yield from comments_around_code(text)
    except UnclosedComment as error:
        chat.warn(f"{error}, so all that follows is private", text.count("\n", 0, error.at) + 1)
        yield error.at, len(text)


def _unshown(text: str, chat: Chat) -> Iterator[Span]:
    """HTML that a reader of the note would not see."""
    start, depth, hiding = 0, 0, ""
    for tag in _TAG.finditer(text):
        closes, name = tag[1], tag[2].lower()
        if depth and name == hiding:
            depth += -1 if closes else 1
            if not depth:
                yield start, tag.end()
        elif not (depth or closes) and (name in ("script", "style") or _UNSHOWN.search(tag[3])):
            start, depth, hiding = tag.start(), int(name not in ("img", "input", "br", "hr")), name
    if depth:
        cause = f"this hidden <{hiding}> is never closed, so all that follows is private"
        chat.warn(cause, text.count("\n", 0, start) + 1)
        yield start, len(text)
