"""What one viewer may hear of a session. As with words, this is the one place that decides."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import starmap

from msgspec import Struct

from journal.engine.step import Step, split_source
from journal.errors import NotFound
from journal.logfile.asides import without_comments
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.annotations import Layers, is_hidden
from journal.session.corrections import Correction
from journal.session.mishearing import only_corrects
from journal.session.opus import silenced
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from journal.session.spoken import (
    Span,
    Spans,
    Utterance,
    retimed,
    spread,
    utterances,
    words_in,
)
from journal.store.database import CLIPS, Database

_ALL_TIME = Span(0, 2**62)


class Audio(Struct):
    """A step's sound. It begins `start` seconds into the recording.

    `words` has each of the step's words, with its start and end in seconds into the clip.
    """

    start: float
    seconds: float
    words: list[tuple[str, float, float]]


class Soundtrack:
    """The clips that a viewer may hear, each less the time that is hidden from them."""

    def __init__(
        self,
        database: Database,
        holder: str = "",
        spoken: Mapping[str, Utterance] | None = None,
        views: Sequence[tuple[Session, Replay]] = (),
    ) -> None:
        """`holder` stores the clips. A step must be whole in every one of `views` to be heard."""
        self._database, self._holder, spoken = database, holder, spoken or {}
        withheld = {step for view in views for step in _withheld(spoken, *view)}
        self._hidden = Spans(span for step in withheld for span in _hidden_time(spoken[step]))
        self._audible = {
            step: (clip, said.heard)
            for step, said in spoken.items()
            if (clip := said.clip) and clip.digest and not self._hidden.cover(clip)
        }

    def __bool__(self) -> bool:
        return bool(self._audible)

    def __contains__(self, step_id: str) -> bool:
        return step_id in self._audible

    def of(self, step: Step) -> Audio | None:
        if step.id not in self._audible:
            return None
        clip, heard = self._audible[step.id]
        old, words = words_in(heard), words_in(split_source(step.words)[0])
        length, times = clip.end - clip.start, list(clip.words)
        times = retimed(old, times, words) if len(times) == len(old) else spread(words, 0, length)
        timed = [(word, a / 1000, b / 1000) for word, (a, b) in zip(words, times, strict=True)]
        return Audio(clip.start / 1000, length / 1000, timed)

    def read(self, step: Step) -> bytes:
        """Return a step's sound. A hidden step is refused just as one that never had any."""
        if step.id not in self._audible:
            raise NotFound("This step has no sound")
        clip, _ = self._audible[step.id]
        sound = CLIPS.load(self._database, self._holder, clip.digest or "")
        hidden = self._hidden.within(clip)
        return silenced(sound, hidden) if hidden else sound


def withheld_steps(session: Session, also: Set[str]) -> dict[str, Utterance]:
    """Find the speech that a spectator may not hear, and that of the steps in `also`."""
    spoken = utterances(session)
    withheld = {*_withheld(spoken, session, session.replay(None, Viewer(None))), *also}
    return {step: said for step, said in spoken.items() if step in withheld}


def silenced_by_new_words(session: Session, changed: Mapping[int, Layers]) -> list[int]:
    """Find which of these steps, by their numbers, have no secret but the words that they lost."""
    timed = {
        number: layers
        for number, layers in changed.items()
        if layers.source and layers.source.origin and not _has_secret(layers.shown)
        if layers.source.origin.start is not None
    }
    spoken = utterances(session) if timed else {}
    return [
        number
        for number, layers in timed.items()
        if (said := spoken.get(layers.shown.id)) and said.clip and said.clip.digest
        if not _is_whole(layers.shown, layers, said.heard or said.text)
    ]


def _has_secret(step: Step) -> bool:
    text = split_source(step.words)[0]
    return is_hidden(step) or without_comments(text) != text


def _hidden_time(said: Utterance) -> Iterator[Span]:
    yield from said.extents()
    if said.is_adrift:
        yield _ALL_TIME


def _withheld(spoken: Mapping[str, Utterance], session: Session, seen: Replay) -> Iterator[str]:
    """Yield each step of which the viewer lacks any word.

    Words' times are only estimates, so a step is heard whole or not at all.
    """
    with session.lock:
        held = {record.step for record in session.records}
    steps = {step.id: step for step in seen.steps}
    for step_id, said in spoken.items():
        if step_id not in held:
            continue  # this is a what-if, which parted from its original before then
        layers = session.layers(step_id)
        if step_id in steps:
            is_public = _is_whole(steps[step_id], layers, said.heard or said.text)
        else:
            is_public = _was_heard_again(layers, said.clip) and session.index_of(step_id) is None
        if said.is_purged or not is_public:
            yield step_id


def _was_heard_again(layers: Layers, clip: j.Clip | None) -> bool:
    """Whether a step is gone only because a later transcription has other steps for its time."""
    return bool(clip and clip.words) and not (layers.removed or _has_secret(layers.shown))


def _is_whole(seen: Step, layers: Layers, heard: str) -> bool:
    text = split_source(layers.shown.words)[0]
    if seen.words != text and words_in(split_source(seen.words)[0]) != words_in(text):
        return False
    vouched = layers.vouched
    # A public mark does not vouch for the corrections that were made after it.
    changes = _each_run(layers.corrections[vouched:])
    if not all(starmap(only_corrects, changes)):
        return False
    for correction in layers.corrections:
        heard = correction.made_in(heard) if correction.text == heard else heard
    return vouched is not None or text == heard or only_corrects(heard, text)


def _each_run(corrections: Sequence[Correction]) -> list[tuple[str, str]]:
    """List the text before and after each run of corrections. A new transcription ends a run."""
    runs: list[tuple[str, str]] = []
    for made in corrections:
        first = runs.pop()[0] if runs and runs[-1][1] == made.text else made.text
        runs.append((first, made.made_in(made.text)))
    return runs
