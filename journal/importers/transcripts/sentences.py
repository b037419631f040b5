"""Cues are cut to fit a screen. Here they become whole sentences, and those paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from journal.games.freeform.kinds import Kind
from journal.importers.transcripts.cues import Cue

_STOP = r"(?<!\b[DM]r)(?<!\bMrs)(?<!\b[MS][st])[.!?…。！？؟।][\"'”’»」』)\]*]{0,3}"
_FINISHED = re.compile(rf"(?:{_STOP}|--|—)$")
_SENTENCE_END = re.compile(rf"{_STOP}(?:\s|(?<=[。！？]))")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_QUOTE = re.compile(r'["“”]')
_OPENING_QUOTE = re.compile(r'["“]\S')
_PAUSE = 5  # seconds, after which a sentence has been given up
_PARAGRAPH_PAUSE = 2
# By the clock and not by length, so that correcting a word moves no step's start.
_PARAGRAPH_SECONDS = 30
_PARAGRAPH = 500  # characters
_INTERJECTION = 4  # words
_INTERJECTIONS = 4

Run = list[Cue]


def is_finished(text: str) -> bool:
    return bool(_FINISHED.search(text[-10:]))


def sentences(cues: list[Cue]) -> list[Cue]:
    """What others put in while a sentence was being said comes after it."""
    spoken = [each for each in cues if each.kind is Kind.SPEECH]
    punctuated = 10 * sum(is_finished(each.text) for each in spoken) >= len(spoken)
    _join_quotations(spoken)
    runs: list[Run] = []
    for cue in cues:
        if run := _unfinished(runs, cue, punctuated):
            run.append(cue)
        else:
            runs.append([cue])
    return [_joined(run) for run in runs]


def _join_quotations(spoken: list[Cue]) -> None:
    """Captions open a quotation again in each cue that it runs through."""
    is_open = False
    for before, cue in pairwise([Cue(""), *spoken]):
        is_open = is_open and _alike(before, cue) and _pause(before, cue) <= _PAUSE
        if is_open and cue.end is not None and _OPENING_QUOTE.match(cue.text):
            cue.text, cue.wrapped = cue.text[1:], True
        for mark in _QUOTE.findall(cue.text):
            is_open = not is_open if mark == '"' else mark == "“"


def _unfinished(runs: list[Run], cue: Cue, punctuated: bool) -> Run | None:
    """The sentence that this cue goes on with."""
    if cue.kind is not Kind.SPEECH or cue.scene:
        return None
    if cue.speaker == "" and not (cue.wrapped or cue.text[0].islower()):  # perhaps a new voice
        return None
    interrupted = False
    for run in reversed(runs[-_INTERJECTIONS - 1 :]):
        last = run[-1]
        if last.scene:
            return None
        if last.kind is not Kind.SPEECH:
            continue
        if _alike(last, cue):
            return run if _goes_on(run, cue, interrupted, punctuated) else None
        overlaps = cue.end is not None and (last.end or 0) > (cue.start or 0)
        if not overlaps and (len(run) > 1 or len(last.text.split()) > _INTERJECTION):
            return None
        interrupted = True
    return None


def _goes_on(run: Run, cue: Cue, interrupted: bool, punctuated: bool) -> bool:
    last, in_lower_case = run[-1], punctuated and cue.text[0].islower()
    if interrupted:
        return in_lower_case and not is_finished(last.text) and _pause(last, cue) <= _PAUSE
    if cue.wrapped and cue.end is not None:
        return True
    lasted = (cue.start or 0) - (run[0].start or 0)
    if _pause(last, cue) > _PAUSE or (lasted > _PARAGRAPH_SECONDS and not punctuated):
        return False
    return in_lower_case or not is_finished(last.text)


def paragraphs(cues: list[Cue]) -> Iterator[Cue]:
    """Speech that is nobody's is read as prose, which needs paragraphs of a decent length."""
    runs: list[Run] = []
    for cue in cues:
        if runs and _same_paragraph(runs[-1], cue):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    for cue in map(_joined, runs):
        for index, piece in enumerate(_pieces(cue.text)):
            yield replace(cue, text=piece, scene="" if index else cue.scene)


def _same_paragraph(run: Run, cue: Cue) -> bool:
    first = run[0]
    if cue.start is None or first.start is None or cue.speaker is not None or cue.scene:
        return False
    in_time = cue.start - first.start < _PARAGRAPH_SECONDS
    return _alike(first, cue) and in_time and _pause(run[-1], cue) <= _PARAGRAPH_PAUSE


def _pieces(text: str) -> Iterator[str]:
    """A long text, cut at the ends of sentences or, where there are none, between words."""
    at = 0
    while len(text) - at > 2 * _PARAGRAPH:
        earliest, latest = at + _PARAGRAPH, at + 2 * _PARAGRAPH
        stop = _SENTENCE_END.search(text, earliest, latest)
        cut = stop.end() if stop else text.find(" ", earliest, latest) + 1 or latest
        yield text[at:cut].strip()
        at = cut
    yield text[at:].strip()


def _alike(one: Cue, other: Cue) -> bool:
    same_speaker = (one.speaker or "") == (other.speaker or "")
    return same_speaker and (one.kind, one.private) == (other.kind, other.private)


def _pause(before: Cue, after: Cue) -> float:
    """No pause can be seen where cues have no ends."""
    return 0 if before.end is None or after.start is None else after.start - before.end


def _joined(run: Run) -> Cue:
    spaced = (
        " " * (not (_UNSPACED.match(before.text[-1:]) and _UNSPACED.match(cue.text))) + cue.text
        for before, cue in pairwise(run)
    )
    return replace(run[0], text=run[0].text + "".join(spaced), end=run[-1].end)
