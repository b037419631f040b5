"""Setting a chat's messages for reading. Until then each is a passage, to be edited on its own."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from projections.model.text import closed, literal
from projections.story.document import Passage

_POST = 240  # characters that make a paragraph rather than a line
_FULL = 480  # after which a paragraph ends with its sentence
_BLOCK = re.compile(r">|[-*+•] |[0-9]{1,3}[.)] |.*\n")  # a quotation, a list, a verse


def label(speaker: str) -> str:
    return f"**{literal(speaker)}:** "


def in_turns(passages: Iterable[Passage]) -> Iterator[Passage]:
    """One speaker's messages run together. Margin notes wait for the paragraph's end."""
    turn: list[Passage] = []
    for passage in passages:
        if turn and passage.kind != "margin" and _voice(passage) != _voice(turn[0]):
            yield from _set(turn)
            turn = []
        if turn or passage.speaker:
            turn.append(passage)
        else:
            yield passage
    if turn:
        yield from _set(turn)


def _voice(passage: Passage) -> tuple[str, bool]:
    """Narration has no label, and nor has a message that an editor turned into narration."""
    return passage.speaker, passage.text.startswith(label(passage.speaker))


def _set(turn: list[Passage]) -> Iterator[Passage]:
    speaker, named = _voice(turn[0])
    lead = label(speaker)
    paragraphs = list(_paragraphs(replace(e, text=e.text.removeprefix(lead)) for e in turn))
    is_post = sum(len(each.text) - len(lead) for each in turn if each.speaker) >= _POST
    if named and is_post:
        yield Passage("speaker", literal(speaker), session=turn[0].session)
    elif named:
        paragraphs[0] = replace(paragraphs[0], text=lead + paragraphs[0].text)
    yield from paragraphs


def _paragraphs(turn: Iterable[Passage]) -> Iterator[Passage]:
    waiting: list[Passage] = []  # the open paragraph, and its notes
    last = None
    for passage in turn:
        if passage.kind == "margin":
            waiting.append(passage)
            continue
        if last and _runs_on(last, passage, len(waiting[0].text)):
            # A line with no stop may or may not end a sentence, so it keeps its break.
            gap = " " if _is_closed(last.text) or last.text.endswith(",") else "  \n"
            waiting[0] = replace(waiting[0], text=waiting[0].text + gap + passage.text)
        else:
            yield from waiting
            waiting = [passage]
        last = passage
    yield from waiting


def _runs_on(last: Passage, passage: Passage, length: int) -> bool:
    if last.step_id == passage.step_id or length >= _FULL * (1 if _is_closed(last.text) else 2):
        return False
    return not (_stands_alone(last.text) or _stands_alone(passage.text))


def _stands_alone(text: str) -> bool:
    """A stray mark could pair with one in another message, and style all that lies between."""
    has_stray_mark = any(text.count(mark) % 2 for mark in "*`")
    return len(text) >= _POST or has_stray_mark or bool(_BLOCK.match(text))


def _is_closed(text: str) -> bool:
    return closed(text) == text
