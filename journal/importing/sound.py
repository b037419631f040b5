"""Cutting a recording into a clip for each of a session's steps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from journal.commands.sound import Cut, attach
from journal.errors import Problem, Refused
from journal.importers.chat.message import Message
from journal.importers.chat.transcriber import key_of
from journal.importers.recordings.recording import Recording, TrackSpan, how_to_add_audio
from journal.plurals import plural
from journal.progress import Progress, Stages
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.repository import Sessions
from journal.session.spoken import Span, Utterance, retimed, spread, utterances, words_in

_LEAD, _TAIL = 150, 250  # milliseconds kept around a step, since its times are estimates
_SLACK = 1000  # by which a stored clip may be too long for its step, and still be used
_LONGEST = 600_000  # which bounds the memory that one clip takes
_TRACK_ID = 16  # characters of a file's hash
_ADRIFT = (
    "this transcript has private text with no time, which could be anywhere in the recording. "
    "While that is private, only archivists hear any of it"
)


class _Wanted(NamedTuple):
    step: str
    said: Utterance
    message: Message | None  # if it has just been heard

    @property
    def span(self) -> Span:
        return self.said.spans[-1]


def keep_sound(
    sessions: Sessions,
    session: Session,
    recording: Recording,
    heard: Sequence[Message],
    stages: Stages,
) -> tuple[int, list[Problem]]:
    """Give each timed step its sound, unless it has that. Returns how many got it, and warnings.

    `heard` are the messages that the recording has just been transcribed into, if it has.
    """
    if session.withdrawn:
        return 0, [_warning("its session is withdrawn, so the sound was not kept")]
    if not find_spec("av"):
        return 0, [_warning(f"the sound was not kept. To keep it, {how_to_add_audio()}")]
    spoken = utterances(session)
    by_track = _by_track(session, spoken, recording, {key_of(each.id): each for each in heard})
    cutter = _Cutter(recording, sum(map(len, by_track.values())), stages("Keeping the sound"))
    cuts = (cut for track, wanted in by_track.items() for cut in cutter.cuts(track, wanted))
    attach(sessions, session, cuts)
    if not by_track and not session.sounds:
        return 0, [_warning("the sound was not kept, since the session's steps have no times")]
    warnings = cutter.problems
    if cutter.silent and not (warnings or heard):
        steps = plural(cutter.silent, "step")
        warnings.append(_warning(f"the recording is silent, or has ended, at the time of {steps}"))
    if any(said.is_adrift for said in spoken.values()):
        warnings.append(_warning(_ADRIFT))
    return cutter.kept, warnings


def _warning(message: str) -> Problem:
    return Problem(None, "CHAT", message)


def _by_track(
    session: Session,
    spoken: Mapping[str, Utterance],
    recording: Recording,
    heard: Mapping[str, Message],
) -> dict[int, list[_Wanted]]:
    found = defaultdict[int, list[_Wanted]](list)
    for step in session.latest.steps:
        said = spoken.get(step.id)
        if said and said.spans and said.source and not said.is_purged:
            message = heard.get(said.source.message)
            if (track := _track_of(said, message, len(recording.tracks))) is not None:
                found[track].append(_Wanted(step.id, said, message))
    return {track: sorted(own, key=lambda each: each.span) for track, own in found.items()}


def _track_of(said: Utterance, message: Message | None, tracks: int) -> int | None:
    if tracks == 1 or message:
        return (message.track or 0) if message else 0
    number = said.source.message.rpartition("/")[2] if said.source else ""
    is_known = number.isdecimal() and 0 < int(number) <= tracks
    return int(number) - 1 if is_known and not (said.clip and said.clip.digest) else None


class _Cutter:
    def __init__(self, recording: Recording, total: int, progress: Progress) -> None:
        self._recording, self._total, self._progress = recording, total, progress
        self._done = self.kept = self.silent = 0
        self.problems: list[Problem] = []

    def cuts(self, track: int, wanted: Sequence[_Wanted]) -> Iterator[Cut]:
        from journal.importers.recordings import encoding

        file, track_id = self._recording.tracks[track].file, self._recording.digests[track]
        new = []
        for each, span in zip(wanted, _padded([each.span for each in wanted]), strict=True):
            old = each.said.clip
            if not (old and _fits(old, track_id[:_TRACK_ID], each.span)):
                new.append(_clip(each, track_id[:_TRACK_ID], span, None))
            elif each.message:
                yield _clip(each, old.track, Span(old.start, old.end), old.digest), None
        self._done += len(wanted) - len(new)
        audible = {each.step for each in wanted if each.said.clip and each.said.clip.digest}
        new.sort(key=lambda clip: clip.start)
        sounds = encoding.clips(
            file, [TrackSpan(clip.start / 1000, clip.end / 1000) for clip in new]
        )
        try:
            for clip, sound in zip(new, sounds, strict=True):
                self._done += 1
                self.kept += sound is not None
                self.silent += sound is None
                self._progress(self._done, self._total)
                if sound or clip.step not in audible:  # a wrong file must not take sound away
                    yield clip, sound
        except Refused as error:  # the other tracks go on
            self.problems.append(_warning(f"{error.problems[0].message}, so its sound is not kept"))


def _padded(spans: Sequence[Span]) -> Iterator[Span]:
    """Widen each span of a track, but only halfway to its neighbours, so nothing is heard twice."""
    for index, (start, end) in enumerate(spans):
        lead = start - spans[index - 1].end if index else 2 * start
        tail = spans[index + 1].start - end if index + 1 < len(spans) else 2 * _TAIL
        start, end = start - min(max(lead // 2, 0), _LEAD), end + min(max(tail // 2, 0), _TAIL)
        yield Span(start, min(end, start + _LONGEST))


def _fits(clip: j.Clip, track: str, span: Span) -> bool:
    end = min(span.end, clip.start + _LONGEST)
    is_around = 0 <= span.start - clip.start <= _SLACK and 0 <= clip.end - end <= _SLACK
    return bool(clip.digest) and clip.track == track and is_around


def _clip(wanted: _Wanted, track: str, span: Span, digest: str | None) -> j.Clip:
    """Describe a clip. The engine's words are matched to the step's, which may be split apart."""
    words, times = list[str](), list[tuple[int, int]]()
    for word in wanted.message.words if wanted.message else ():
        start, end = (round(time * 1000) - span.start for time in (word.start, word.end))
        words += (parts := words_in(word.text))
        times += spread(parts, start, end)
    times = retimed(words, times, words_in(wanted.said.text)) if words else []
    return j.Clip(wanted.step, track, *span, digest, tuple(times))
