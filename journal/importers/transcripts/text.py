"""Transcripts as text. A time may stand before the words, after a name, or on a line of its own."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from journal.games.freeform.kinds import Kind
from journal.importers.importer import Fit
from journal.importers.transcripts.cues import CLOCK, Cue, seconds
from journal.importers.transcripts.sentences import is_finished
from journal.importers.transcripts.speakers import is_field, is_name, is_whisper, label_of

_TIME = rf"(?:\d{{4}}-\d\d-\d\d[ T])?({CLOCK}|\d{{1,6}}\.\d{{1,3}})s?(?: ?[AP]M)?"
_SPAN = rf"{_TIME}(?: {{0,3}}(?:-{{1,2}}>|[-–—→]|to) {{0,3}}{_TIME})?"
_TIME_FIRST = re.compile(rf"(?:[\[({{] ?{_SPAN} ?[\])}}]|(?=[\d-]+[: ]\d){_SPAN}(?=[\s:]|$))")
_NAME_FIRST = re.compile(rf"(.{{1,60}}?)(?:\s?[\[(]{_SPAN}[\])]:?|(\s+|\s[-–|]\s){_SPAN}:?$)")
_AFTER_TIME = re.compile(r"\s*(?:[-–—|:](?:\s+|$))?")
_BOLD_OPENING = re.compile(r"(\*\*|__)(.{1,150}?)\1")
_HEADING = re.compile(r"#{1,6}\s+")
_RULE = re.compile(r"[-=_*─\s]*")
_BULLET = re.compile(r"[-*+•|]\s|\d+[.)]\s|```|!\[")
_FOOTER = re.compile(
    r"\*?(?:Transcribed by https?://|(?:Transcription|Meeting|Session) ended after \d"
    r"|This editable transcript was|.{1,60} (?:started|stopped) transcription$)"
)
_ROLL20 = re.compile(r"^\s{0,9}\((?:To|From) .{1,100}\):|\brolling \d*d\d.{0,200}\n\s{0,9}\(", re.M)
_ODD_SPACE = re.compile("[\u00a0\u2009\u202f]")
_LONG_LINE = 2000


def fit(head: str) -> Fit | None:
    """Notes have times and colons too, so most of the text must be turns of speech."""
    cues = list(_lines(head))
    said = [each for each in cues if each.text and each.kind is Kind.SPEECH]
    if not said or 5 * sum(bool(_BULLET.match(each.text)) for each in said) > len(said):
        return None
    timed = [each for each in cues if each.start is not None]
    labels = [label_of(each.text) for each in said]
    named = Counter(filter(None, [each.speaker for each in cues] + [e and e[0] for e in labels]))
    turns = sum(count for count in named.values() if count > 1)
    if any(each.kind is Kind.BOOKKEEPING for each in cues) and timed and named:
        return Fit.LIKELY
    if len(timed) > 1 and _opens_a_recording(cues[0]) and all(each.speaker for each in timed):
        return Fit.LIKELY
    if len(timed) > 1 and 5 * len(timed) >= len(said):
        starts = [each.start or 0 for each in timed]
        close = sum(abs(b - a) < 120 for a, b in pairwise(starts)) >= 10
        if close or turns or any(each.end is not None for each in timed):
            return Fit.LIKELY
    spoken = sum(is_finished(each.text) for each in said)
    if len(named) > 1 and turns >= max(4, len(said) / 5, named.total() * 0.7):
        # Fields such as `Race: elf` recur too, but are not sentences. Prose is not wrapped.
        prose = sum(not b and is_finished(a.text) for a, b in zip(said, labels[1:], strict=False))
        if 3 * spoken >= len(said) and (timed or prose <= turns or "".join(named).isupper()):
            return Fit.LAST_RESORT
    if len(cues) <= 3 and len(said[-1].text) > _LONG_LINE:
        return Fit.LAST_RESORT
    return None


def _opens_a_recording(cue: Cue) -> bool:
    """Whether it is a speaker's name with a time in the first minute, as Otter writes it."""
    return bool(cue.speaker) and cue.start is not None and cue.start < 60


def is_pasted_chat(text: str) -> bool:
    """Roll20's chat looks like a transcript, but nothing shows where its whispers end."""
    return bool(_ROLL20.search(text))


def read(text: str) -> list[Cue]:
    cues = list(_lines(text))
    opening = _opening(cues)
    _names_on_their_own_lines(cues)
    # A speaker's name may stand above the first time.
    opening = next((n for n in range(opening) if cues[n].speaker), opening)
    heading = "\n".join(each.text or each.scene for each in cues[:opening])
    return [Cue(heading, kind=Kind.BOOKKEEPING)] * bool(heading) + [
        *_under_their_times(cues[opening:])
    ]


def _lines(text: str) -> Iterator[Cue]:
    for written in map(str.strip, _ODD_SPACE.sub(" ", text).split("\n")):
        if _RULE.fullmatch(written):
            continue
        heading = _HEADING.match(written)
        line = written[heading.end() :] if heading else written
        cue = _timed(_unbolded(line))
        if _FOOTER.match(cue.text):
            cue.kind = Kind.BOOKKEEPING
        elif heading and cue.start is None:
            cue.scene, cue.text = cue.text, ""
        yield cue


def _unbolded(line: str) -> str:
    found = _BOLD_OPENING.match(line)
    return (
        (found[2] + line[found.end() :] if found else line).replace("\\[", "[").replace("\\]", "]")
    )


def _timed(line: str) -> Cue:
    if found := _TIME_FIRST.match(line):
        words = _AFTER_TIME.sub("", line[found.end() :], count=1)
        start, end = found[1] or found[3], found[2] or found[4]
        return Cue(_unbolded(words), seconds(start), seconds(end) if end else None)
    if found := _NAME_FIRST.match(line[:200]):
        name, start, end, gap, bare_start, bare_end = found.groups()
        name, words = name.strip(": "), line[found.end() :].strip()
        name = name[1:-1] if (bracketed := name[:1] + name[-1:] == "[]") else name
        set_off = bracketed or found[0].endswith(":") or len(gap or "") > 1
        if name and ": " not in name and not is_field(name) and (set_off or is_name(name)):
            start, end = start or bare_start, end or bare_end
            return Cue(words, seconds(start), seconds(end) if end else None, name)
    return Cue(line)


def _opening(cues: list[Cue]) -> int:
    """How many lines of heading there are."""
    timed = [index for index, each in enumerate(cues) if each.start is not None]
    before = cues[: timed[0]] if timed else cues
    labels = [(label_of(each.text) or [""])[0] for each in before]
    counts = Counter(filter(None, labels))
    first = next(
        (
            index
            for index, each in enumerate(labels)
            if each and (counts[each] > 1 or is_whisper(each))
        ),
        len(before),
    )
    if timed and first == len(before):
        return first
    return next((n for n in range(first) if is_finished(cues[n].text) or cues[n].text[100:]), first)


def _names_on_their_own_lines(cues: list[Cue]) -> None:
    """A heading or a bare name beside a time is a speaker, where the same ones come back."""
    beside = [
        cue
        for before, cue, after in zip([Cue(""), *cues], cues, cues[1:], strict=False)
        if cue.start is None
        and (after.start is not None or (before.start is not None and not before.text))
        and is_name(name := cue.scene or cue.text)
        and not (is_finished(name) or ":" in name)
    ]
    if len(beside) >= 1.5 * len({each.scene or each.text for each in beside}):
        for cue in beside:
            cue.speaker, cue.scene, cue.text = cue.scene or cue.text, "", ""


def _under_their_times(cues: list[Cue]) -> Iterator[Cue]:
    """A line has the last time that was given, and the last speaker who had a line as heading."""
    start = end = speaker = None
    for above, cue in pairwise([Cue(""), *cues]):
        if cue.start is not None:
            start, end = cue.start, cue.end
        cue.wrapped = cue.start is None and cue.speaker is None and bool(above.text or above.scene)
        if cue.speaker is not None:
            speaker = None if cue.text else cue.speaker
        if cue.text or cue.scene:
            cue.start, cue.end = start, end
            if cue.kind is Kind.SPEECH:
                cue.speaker = cue.speaker or speaker
            yield cue
