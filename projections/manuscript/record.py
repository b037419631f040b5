"""The record behind a book: each passage's steps, what has become of them, and what is secret."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from hashlib import blake2s
from typing import Literal, NamedTuple

from msgspec import NODEFAULT, Struct, json
from msgspec.structs import FieldInfo, fields

from journal import Archive, Replay
from journal.engine.names import SPECTATOR
from journal.engine.step import Step, split_source
from journal.logfile.asides import comments_in, talk, without_asides
from journal.manuscript.edits import role_of
from journal.manuscript.events import Anchor, Reworded
from projections.model.text import story_text
from projections.model.words import holds_words, words_of
from projections.story.document import Passage
from projections.story.turns import split_label

Standing = Literal["unchanged", "changed", "removed", "private"]

PARAGRAPH_BREAK = "\n\\\n"  # within a step's words
GONE = {"removed": "its step was removed", "private": "its step was made private"}
_TALK = "it holds words that are now table talk"
QUOTES = "it holds words that are private in the record"
_PHRASE = 5  # words: fewer are shared by chance
_STABLE = "2:"  # begins a digest of events as they are stored; format 2 digested their `repr`


class RecordedStep(NamedTuple):
    """A step of the record, both whole and as a spectator sees it."""

    session: str
    number: int
    whole: Step
    public: Step

    @property
    def hidden(self) -> str:
        """The text of the step that a spectator does not see."""
        words = split_source(self.whole.words)[0]
        spans = comments_in(words) if self.public.words else [(0, len(words))]
        line = self.whole.line if not self.public.line else ""
        return " ".join(filter(None, [line, *(words[start:end] for start, end in spans)]))


class Record:
    """The latest revision of some sessions. Nothing is read until an edit asks for it."""

    def __init__(self, archive: Archive, sessions: Iterable[str]) -> None:
        self.sessions = list(sessions)
        self._archive = archive
        self._read: dict[str, tuple[Replay, Replay, Mapping[str, int]]] = {}
        self._first: dict[str, tuple[Replay, Mapping[str, Step]]] = {}

    def public(self, session: str) -> Replay:
        return self._session(session)[1]

    def step(self, step_id: str, sessions: Iterable[str]) -> RecordedStep | None:
        for session in sessions:
            if session in self.sessions:
                whole, public, numbers = self._session(session)
                if number := numbers.get(step_id):
                    index = number - 1
                    return RecordedStep(session, number, whole.steps[index], public.steps[index])
        return None

    def speaker(self, passage: Passage) -> str | None:
        """Name whoever made the step behind a passage of the players' own words."""
        found = self.step(passage.step_id, [passage.session]) if passage.step_id else None
        if not found or passage.kind not in ("prose", "account"):
            return None
        return _maker(self.public(found.session), found.public)

    def first_speaker(self, passage: Passage) -> str | None:
        """Name whoever made a passage's step before its session was amended."""
        if passage.session not in self._first:
            first = self._archive.session(passage.session, salvage=True).replay(0)
            self._first[passage.session] = first, {step.id: step for step in first.steps}
        first, steps = self._first[passage.session]
        step = steps.get(passage.step_id or "")
        return _maker(first, step) if step else None

    def anchor(self, passage: Passage) -> Anchor:
        # An afterword's passage can draw on any session.
        where = [passage.session, *self.sessions]
        steps = [found for id in passage.step_ids if (found := self.step(id, where))]
        sessions = tuple(dict.fromkeys([passage.session, *(step.session for step in steps)]))
        ids = tuple(step.whole.id for step in steps)
        quoted = tuple(step.whole.id for step in steps if quotes(passage, step.public))
        paragraph = _paragraph(passage, steps[0].public) if len(steps) == 1 else None
        return Anchor(passage.keys, sessions, ids, *_digests(steps), quoted, paragraph)

    def standing(self, anchor: Anchor) -> Standing:
        found = [self.step(id, anchor.sessions) for id in anchor.steps]
        steps = [step for step in found if step]
        public, private = _digests(steps)
        if len(steps) < len(found):
            return "removed"
        if private and private != anchor.private:
            return "private"
        if not anchor.public.startswith(_STABLE):
            public = _digest("\n".join(f"{s.public.text} {s.public.events}" for s in steps))
        return "unchanged" if public == anchor.public else "changed"

    def has_become_talk(self, anchor: Anchor, text: str) -> bool:
        """Whether a rewording holds words that its steps, since changed, give as table talk."""
        steps = filter(None, (self.step(id, anchor.sessions) for id in anchor.quoted))
        for words in (step.public.words for step in steps):
            asides = [words[start:end] for start, end in talk(words)]
            if asides and (
                not words_of(without_asides(words))
                or any(
                    holds_words(text, aside) or _phrases(text) & _phrases(aside) for aside in asides
                )
            ):
                return self.standing(anchor) == "changed"
        return False

    def gives_away(self, text: str) -> bool:
        """Whether it shares a run of words with private text, and not with any public."""
        phrases = _phrases(text)
        shared = phrases and phrases & self._private_phrases  # a short text needs no session read
        return bool(shared) and not shared <= self._public_phrases

    @cached_property
    def _private_phrases(self) -> set[int]:
        found: set[int] = set()
        for session in self.sessions:
            whole, public, _ = self._session(session)
            for pair in zip(whole.steps, public.steps, strict=True):
                if hidden := RecordedStep(session, 0, *pair).hidden:
                    found |= _phrases(hidden)
        return found

    @cached_property
    def _public_phrases(self) -> set[int]:
        """The private phrases that were also said in public."""
        steps = (step for session in self.sessions for step in self.public(session).steps)
        return {phrase for step in steps for phrase in _phrases(step.text) & self._private_phrases}

    def _session(self, session_id: str) -> tuple[Replay, Replay, Mapping[str, int]]:
        if session_id not in self._read:
            session = self._archive.session(session_id, salvage=True)
            with session.lock:
                whole, public = session.latest, session.replay(None, SPECTATOR)
            numbers = {step.id: number for number, step in enumerate(whole.steps, 1)}
            self._read[session_id] = whole, public, numbers
        return self._read[session_id]


def why_withheld(edit: Reworded, record: Record) -> str | None:
    """Say why a rewording must not be shown anywhere, or return None if it may be."""
    quotes_a_secret = QUOTES if record.gives_away(edit.text) else None
    why = GONE.get(record.standing(edit.at), quotes_a_secret)
    if why or role_of(edit.at.keys[0]) == "recalled":
        return why
    return _TALK if record.has_become_talk(edit.at, edit.text) else None


def _maker(replay: Replay, step: Step) -> str | None:
    move = replay.game.move_of(step)
    seat = replay.table.roster.find(move.by) if move else None
    return seat.name if seat else None


def quotes(passage: Passage, step: Step) -> bool:
    """Whether a passage holds the words of one of its steps, perhaps in another person or tense."""
    said = split_source(step.words)[0]
    if passage.kind in ("prose", "account", "echo"):
        is_its_own = any(key.startswith(f"{step.id}.") for key in passage.keys)
        return is_its_own or holds_words(passage.text, said)
    # A book leaves out table talk, so a long aside must not outweigh the words that it tells.
    words = set(words_of(without_asides(said)) or words_of(said))
    if passage.kind == "picture" or not words:
        return False
    has_most = 2 * len(words.intersection(words_of(passage.text))) > len(words)
    return has_most or not _phrases(said).isdisjoint(_phrases(passage.text))


def _paragraph(passage: Passage, step: Step) -> int | None:
    """Find which of a step's several paragraphs a passage is, if there is no doubt of it."""
    parts = step.words.split(PARAGRAPH_BREAK)
    if len(parts) == 1 or passage.kind != "prose" or len(passage.keys) > 1:
        return None
    held = [place for place, part in enumerate(parts) if holds_words(passage.text, part)]
    return held[0] if len(held) == 1 else None


def repeats_lost_words(step: Step, left: Mapping[str, str]) -> bool:
    """Whether a suggested move has words that edits took from the steps that it rests on.

    `left` has the words that remain of each edited step.
    """
    if not step.words or left.keys().isdisjoint(step.rests_on):
        return False
    return not holds_words(" ".join(left.get(source, "") for source in step.rests_on), step.words)


def _digests(steps: list[RecordedStep]) -> tuple[str, str]:
    """Digest the steps' public and private text. Events count, so deciding a step again shows."""
    told = [
        (step.public.text, [(event.topic, _stated(event)) for event in step.public.events])
        for step in steps
    ]
    public = _STABLE + _digest(json.encode(told, order="sorted").decode()) if steps else ""
    return public, _digest("".join(step.hidden for step in steps))


def _stated(value: object) -> object:
    """Leave out the names of classes and the fields at their defaults, which a release may add."""
    if isinstance(value, tuple | list):
        return [_stated(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _stated(item) for key, item in value.items()}
    if not isinstance(value, Struct):
        return value
    return {
        stored_as: _stated(item)
        for name, stored_as, default in _fields(type(value))
        if (item := getattr(value, name)) != default
    }


@cache
def _fields(kind: type[Struct]) -> list[tuple[str, str, object]]:
    """List each field's name, the name that it is stored under, and its default."""

    def default(field: FieldInfo) -> object:
        return field.default if field.default_factory is NODEFAULT else field.default_factory()

    return [(field.name, field.encode_name, default(field)) for field in fields(kind)]


def paragraph_digest(text: str) -> str:
    """Digest a paragraph's words alike in a book and in its step: without a label or markup.

    Edits store these digests, so the same text must always give the same one.
    """
    said = split_label(split_source(text)[0])[1]
    return _digest(" ".join(words_of(said)) or said.strip())


class Covered(NamedTuple):
    """The paragraphs of a step that an edit covers, and whether it is known to be about them."""

    places: list[int]
    is_sure: bool


def find_paragraph(at: Anchor, digests: Sequence[str], counted: int | None) -> Covered:
    """Find an edit's paragraph by its words, or else every paragraph that it may have become.

    `counted` is its place when it was edited, which is given only if the step is unchanged.
    """
    same = [place for place, digest in enumerate(digests) if at.words and digest == at.words]
    if counted is not None and (counted in same or not same):
        return Covered([counted], True)
    if same:
        return Covered(same, True)
    others = set(at.others)
    return Covered([place for place, digest in enumerate(digests) if digest not in others], False)


def paragraph_followed(at: Anchor, digests: Sequence[str]) -> int:
    """Find the paragraph that an addition now follows, or -1 if it comes before them all.

    That is the one with its paragraph's words, or else whatever stands in their place.
    """
    was = min(int(at.keys[0].partition(".prose-")[2] or 1) - 1, len(at.others))
    before = [*at.others[:was], at.words, *at.others[was:]]
    runs = SequenceMatcher(None, before, digests, autojunk=False).get_opcodes()
    _, start, _, first, stop = next(run for run in runs if run[1] <= was < run[2])
    place = min(first + was - start, stop - 1)
    same = (n for n, digest in enumerate(digests) if digest == at.words)
    return min(same, key=lambda n: abs(n - place), default=place)


def digests_with_talk(step: Step) -> dict[str, str]:
    """Map each paragraph's digest in a book to the one it had before any talk in it was marked."""
    parts = (part for part in step.words.split(PARAGRAPH_BREAK) if any(talk(part)))
    return {paragraph_digest(story_text(part)): paragraph_digest(part) for part in parts}


def _digest(text: str) -> str:
    return blake2s(text.encode(), digest_size=6).hexdigest() if text else ""


def _phrases(text: str) -> set[int]:
    words = words_of(text)
    return {hash(tuple(words[at : at + _PHRASE])) for at in range(len(words) - _PHRASE + 1)}
