"""WebVTT, SRT and YouTube's SBV, read alike, since real files mix their habits.

The subtitle libraries either drop a cue that has a blank line, or take cue ids and notes for words.
"""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from journal.importers.chat.message import Chat
from journal.importers.transcripts.cues import CLOCK, Cue, literal, seconds
from journal.importers.transcripts.sentences import is_finished
from journal.importers.transcripts.speakers import is_name

TIMING = re.compile(rf"({CLOCK})(?:\s*(?:-{{1,2}}|[–—])>\s*|,)({CLOCK})(?:\s+\w+:\S+)*$")

_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_CUE_ID = re.compile(r"\S*\d[^\s.!?]*")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s([^<>]{0,200})>")
_TAG = re.compile(
    r"</?(?:[biusc]|font|lang|ruby|span)(?:[.\s][^<>]{0,200})?>|</v>|<[\d:.]{1,16}>"
    r"|<r[tp](?:\.[^<>]{0,200})?>[^<>]{0,200}(?:</r[tp]>)?|\{\\[^{}]{0,200}\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\N")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,10};)")


class _Block(NamedTuple):
    start: float
    end: float
    lines: list[str]


def read(text: str, chat: Chat) -> Iterator[Cue]:
    blocks = list(_blocks(text, chat))
    named = _opens_with_names(blocks)
    for start, end, lines in _unrolled(blocks):
        if named and len(lines) > 1:
            lines = [f"<v {lines[0]}>{lines[1]}", *lines[2:]]
        cues = [cue for line in lines for cue in _voices(line)] or [Cue("")]
        for index, cue in enumerate(cues):
            cue.start, cue.end, cue.wrapped = start, end, index > 0 and cue.speaker is None
            yield cue


def _blocks(text: str, chat: Chat) -> Iterator[_Block]:
    lines = [line.strip() for line in text.split("\n")]
    timings = [TIMING.match(line) for line in lines]
    block, in_note = None, True
    for index, (line, timing) in enumerate(zip(lines, timings, strict=True)):
        if timing:
            if block:
                yield block
            block, in_note = _Block(seconds(timing[1]), seconds(timing[2]), []), False
        elif not block or not line:
            in_note = False
        elif in_note or (not lines[index - 1] and _NOT_A_CUE.match(line)):
            in_note = True
        elif "-->" in line and line[0].isdigit():
            chat.warn("this time could not be read, so its words have the one before", index + 1)
        elif not _names_a_cue(lines, index):
            block.lines.extend(filter(None, map(str.strip, _BREAK.split(_TAG.sub("", line)))))
    if block:
        yield block


def _names_a_cue(lines: list[str], index: int) -> bool:
    """Whether it is the number or id above a time, and not the last words of the cue before."""
    above, line = lines[index - 1], lines[index]
    if index + 1 < len(lines) and TIMING.match(lines[index + 1]):
        return not above or (line.isdigit() and not TIMING.match(above))
    return not above and not TIMING.match(lines[index - 2]) and bool(_CUE_ID.fullmatch(line))


def _opens_with_names(blocks: list[_Block]) -> bool:
    """Teams once gave the speaker a line above the words."""
    pairs = [block.lines[:2] for block in blocks if len(block.lines) > 1]
    names = [a for a, _ in pairs if is_name(a) and ":" not in a and not is_finished(a)]
    recur = len(names) >= 2 * len(set(names))
    open_sentences = len(pairs) > 2 and all(b[0].isupper() and not b.isupper() for _, b in pairs)
    return len(names) > 0.9 * len(blocks) and (recur or open_sentences)


def _unrolled(blocks: list[_Block]) -> Iterator[_Block]:
    """Rolling captions show each line again above the next."""
    shown = [block.lines for block in blocks]
    repeated = [0] + [_overlap(before, after) for before, after in pairwise(shown)]
    rolls = 2 * sum(map(bool, repeated)) >= len(blocks) and any(len(each) > 1 for each in shown)
    for block, count in zip(blocks, repeated, strict=False):
        if not rolls:
            yield block
        elif block.lines[count:]:
            yield block._replace(lines=block.lines[count:])


def _overlap(before: list[str], after: list[str]) -> int:
    return next((count for count in (3, 2, 1) if before[-count:] == after[:count] != []), 0)


def _voices(line: str) -> Iterator[Cue]:
    opening, *rest = map(_unescaped, _VOICE.split(line))
    if opening:
        yield Cue(literal(opening))
    for voice, words in zip(rest[::2], rest[1::2], strict=True):
        yield Cue(literal(words), speaker=voice)


def _unescaped(markup: str) -> str:
    """Captions are often escaped twice."""
    return _ENTITY.sub(lambda found: unescape(f"&{found[1]}"), markup).strip()
