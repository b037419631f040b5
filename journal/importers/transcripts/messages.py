"""Cues as the messages of a chat: whole sentences, in the order spoken."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from msgspec.structs import replace

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message, malformed
from journal.importers.transcripts.cues import (
    Cue,
    groups_among,
    is_hesitation,
    is_numbered,
    mark_noises,
    mend_slips,
    name_speakers,
    warn_of_names,
)

# Cues are cut to fit a screen. Here they become whole sentences, and those paragraphs.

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
        (" " if not (_UNSPACED.match(before.text[-1:]) and _UNSPACED.match(cue.text)) else "")
        + cue.text
        for before, cue in pairwise(run)
    )
    return replace(run[0], text=run[0].text + "".join(spaced), end=run[-1].end)


# What a transcript's name and heading say of its recording: when it was, and whose voice.

_ENDINGS = re.compile(
    r"(?:\.(?:vtt|srt|sbv|txt|md|json|flac|wav|mp[34]|m4a|ogg|aac|transcript|cc"
    r"|[a-z]{2}(?:-\w{2,4})?(?=\.(?:vtt|srt)$)))+$",
    re.IGNORECASE,
)
_ZOOM = re.compile(r"GMT(\d{8}-\d{6})(?:_Recording\w*)?")
_DATE = re.compile(r"(?<!\d)(20\d\d)[-_.](\d\d)[-_.](\d\d)(?!\d)")
_CRAIG_TRACK = re.compile(r"\d{1,2}-(.+?)(?:_0|[_#]\d{4})?")
_ZOOM_TRACK = re.compile(r"audio(\D+)\d{9,}")
_WHOSE = re.compile(r"(?:\w+ )?transcript(?:ion)? for:? (.+)|(?:speaker|user|track): (.+)", re.I)


def title_of(name: str) -> str | None:
    stem = _stem(name)
    return "Zoom recording" if _ZOOM.fullmatch(stem) else _spaced(_ZOOM.sub("", stem))


def start_of(name: str) -> datetime | None:
    with suppress(ValueError):
        if found := _ZOOM.search(name):
            return datetime.strptime(found[1], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
        if found := _DATE.search(name):
            return datetime(int(found[1]), int(found[2]), int(found[3]))
    return None


def voice_in_name(name: str) -> str | None:
    stem = _stem(name)
    found = _CRAIG_TRACK.fullmatch(stem) or _ZOOM_TRACK.fullmatch(stem)
    return _spaced(found[1] if found else stem)


def voice_in_heading(lines: list[str]) -> str | None:
    found = next(filter(None, map(_WHOSE.fullmatch, lines)), None)
    whose = found and (found[1] or found[2])
    # A heading may as well say what the transcript is for: a session, or a file.
    is_person = whose and len(whose.split()) <= 4 and not re.search(r" \d|\.\w{3}$|/", whose)
    return whose if is_person else None


def _stem(name: str) -> str:
    return _ENDINGS.sub("", name[:255])


def _spaced(stem: str) -> str | None:
    return " ".join(stem.replace("_", " ").split()) or None


# Cues as the messages of a chat.


def fill(chat: Chat, cues: list[Cue], name: str) -> Chat:
    """`name` is the file's."""
    chat.left_out["empty cues"] = sum(not (each.text or each.scene) for each in cues)
    name_speakers(cues)
    mark_noises(cues, chat)
    cues = sentences([each for each in cues if each.text or each.scene])
    if not cues:
        raise malformed("this looks like a transcript, but it holds no words")

    mend_slips(cues, chat)
    turns = Counter(each.speaker for each in cues if each.speaker)
    groups = groups_among(turns)
    warn_of_names(Counter({k: n for k, n in turns.items() if k not in groups}), chat)
    if not turns and (voice := voice_in_heading(_heading(cues))):
        chat.voice = voice
        for cue in cues:
            cue.speaker = voice if cue.kind is Kind.SPEECH else None
    elif len(turns) <= 1 and all(map(is_numbered, turns)):
        chat.voice = voice_in_name(name)

    chat.title, began = title_of(name), start_of(name)
    chat.messages = list(_messages(paragraphs(cues), groups, began))
    if any(each.start is not None for each in cues):
        chat.track = list(_messages(cues, groups, began))
    return chat


def _heading(cues: list[Cue]) -> list[str]:
    return cues[0].text.split("\n") if cues[0].kind is Kind.BOOKKEEPING else []


def _messages(
    cues: Iterable[Cue], groups: dict[str, list[str]], began: datetime | None
) -> Iterator[Message]:
    """A message's id is its start, which an edited copy still has."""
    seen = Counter[str]()
    for cue in cues:
        start = "untimed" if cue.start is None else f"{cue.start:.3f}"
        voices: Sequence[str | None] = groups.get(cue.speaker or "", [cue.speaker or None])
        text = cue.text if voices else f"{cue.speaker}: {cue.text}"
        for speaker in voices or [None]:
            seen[start] += 1
            yield Message(
                start if seen[start] == 1 else f"{start}-{seen[start]}",
                began,
                speaker,
                text,
                kind=Kind.TABLE_TALK if is_hesitation(cue.text) else cue.kind,
                private=cue.private,
                scene=cue.scene,
                timecode=None if cue.start is None else timedelta(seconds=cue.start),
                end=None if cue.end is None else timedelta(seconds=cue.end),
            )
