"""All that a campaign needs of one session, so that the session need not be kept or replayed."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from journal.campaign.events import Since
from journal.engine.step import Step
from journal.logfile.asides import UNREVIEWED
from journal.session.aggregate import Session
from journal.session.events import Renaming
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from projections.games import lens_of
from projections.indexes.catalogue import CatalogueEntry, entry
from projections.lens import Json
from projections.model.evenings import Evening, evenings
from projections.model.facts import Fact
from projections.model.history import History, histories_in
from projections.model.presence import Presence, presences
from projections.model.scene import Scene
from projections.model.text import name_pattern
from projections.session.views import facts_in

_LARGEST_DIE = 100
_WORD = re.compile(r"\w+")
_NAMES = re.compile(r"\b\w+(?: [A-Z]\w+)+")
_JOINED_NAME = re.compile(r"\b[A-Z]\w*['’-]\w+")  # such as O'Hara, which is not among `words`
_STEP_END = "\0\n"  # no stored text holds a null


class Text:
    """The lines and words of a session's steps. Most questions need only their `words`."""

    def __init__(self, words: str, names: str, read: Callable[[], bytes]) -> None:
        """`read` gives the `compressed` steps. It may load the session, so it is called once."""
        self.words = words  # each spelling once, in order of first use, with a space on each side
        self.names = names  # likewise each run of capitalised words, with the word before it
        self._read = cache(read)

    @property
    def steps(self) -> list[str]:
        return self._whole.split(_STEP_END)

    def has_words(self, words: Iterable[str]) -> bool:
        return all(f" {word} " in self.words for word in words)

    def surely_names(self, name: str) -> bool:
        """True only if a step has this name. False proves nothing, but no session is loaded."""
        return f" {name} " in self.names

    def may_hold(self, text: str) -> bool:
        """False only if no step has this text, in any case."""
        folded = self.words.casefold()
        return all(word.casefold() in folded for word in _WORD.findall(text))

    def spelling_of(self, name: str) -> str | None:
        """Find how the text first spells a name, if it has that as whole words in any case."""
        if not self.may_hold(name):
            return None
        if _WORD.fullmatch(name):
            return _spelling(name, self.words)
        has_each = all(_spelling(word, self.words) for word in _WORD.findall(name))
        return _spelling(name, self._whole) if has_each else None

    @property
    def _whole(self) -> str:
        return zlib.decompress(self._read()).decode()


class SessionSummary(Struct, frozen=True):
    version: int  # of the session's stream
    entry: CatalogueEntry
    seated: bool  # whether its game has seats, so that two names are sure to be two people
    characters: list[Json]  # as the game's state has them
    bystanders: set[str]
    facts: list[Fact]
    scenes: list[Scene]
    evenings: list[Evening]
    presence: dict[str, Presence]  # by its own names
    histories: list[History]  # of its objects, under its own names
    dice: dict[tuple[int, int], int]  # by sides and face
    photographs: dict[tuple[str, str], str]
    step: int
    public: bool  # whether it holds only what a spectator saw
    renamings: list[tuple[int, str, Renaming]]  # by version and time; never to be shown
    text: Text  # of all its steps, including those after `step`
    step_ids: tuple[str, ...]
    is_redacted: bool  # whether it was made for any viewer but an archivist
    awaits_review: bool  # so that readers get none of it yet
    times: tuple[str | None, ...]  # each step's, if its message had one; never to be shown
    replay: Replay | None = None  # only if it is abridged, or is the one session of a scope

    @classmethod
    def of(
        cls, session: Session | None, replay: Replay, version: int, text: Text | None = None
    ) -> "SessionSummary":
        """Summarise what the replay's viewer saw, up to the replay's step."""
        lens = lens_of(replay)
        facts = facts_in(replay)
        return cls(
            version,
            entry(session, replay),
            replay.game.has_seats,
            lens.state(replay.table)["characters"],
            lens.bystanders(replay),
            facts,
            lens.scenes(replay),
            evenings(replay),
            presences(lens.turns(replay), lens.rolls(replay)),
            objects_in(replay.session, facts),
            dict(Counter(_dice(replay))),
            session.photographs if session else {},
            replay.step,
            replay.viewer == Viewer(None),
            [
                (amendment.version, amendment.at, renaming)
                for amendment, renaming in zip(session.amendments, session.renamings, strict=False)
                if renaming.characters or renaming.things
            ]
            if session
            else [],
            text or text_of(replay),
            tuple(step.id for step in replay.steps),
            replay.viewer is not None,
            any(step.words == UNREVIEWED for step in replay.steps),
            _times(session.latest.steps if session else (), replay),
        )

    @property
    def session(self) -> str:
        return self.entry["id"]

    @property
    def title(self) -> str:
        return self.entry["title"]

    @property
    def is_damaged(self) -> bool:
        return "damage" in self.entry

    def name_now(self, subject: str, name: str, since: Since) -> str:
        """Find what this name has been renamed to since a moment."""
        for version, at, renaming in self.renamings:
            if since.precedes(self.session, version, at):
                name = renaming.new_name(subject, name) or name
        return name

    def renamed_at(self, subject: str, name: str, since: Since) -> str | None:
        """Find when a name was first changed after a moment, unless it was changed back."""
        if self.name_now(subject, name, since) == name:
            return None
        return next(
            at
            for version, at, renaming in self.renamings
            if renaming.new_name(subject, name) and since.precedes(self.session, version, at)
        )

    def kind_of(self, thing: str) -> str:
        """Return what the table calls an object that has a more exact name."""
        kinds = (history.name for history in self.histories if history.also_called == thing)
        return next(kinds, thing)

    def photograph(self, subject: str, name: str) -> str | None:
        """Find a photograph's hash. An object's may be under its kind, and not its exact name."""
        if not self.photographs:
            return None
        found = (self.photographs.get((subject, key)) for key in (name, self.kind_of(name)))
        return next(filter(None, found), None)


def each_once(summaries: Sequence[SessionSummary]) -> list[SessionSummary]:
    """Give one summary for each session: its first, in the place of its last."""
    return list({summary.session: summary for summary in reversed(summaries)}.values())[::-1]


def text_of(replay: Replay) -> Text:
    text = joined(replay.steps)
    whole = compressed(text)
    # Splitting first leaves the slower pattern only a fraction of the text.
    distinct = " ".join(dict.fromkeys(text.split()))
    words = dict.fromkeys(_WORD.findall(distinct))
    runs = dict.fromkeys([*_NAMES.findall(text), *_JOINED_NAME.findall(distinct)])
    names = _STEP_END.join(f" {run} " for run in runs)
    return Text(f" {' '.join(words)} ", names, lambda: whole)


def joined(steps: Iterable[Step]) -> str:
    return _STEP_END.join(step.text for step in steps)


def compressed(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def objects_in(session: str, facts: Iterable[Fact]) -> list[History]:
    return [history for history in histories_in(session, facts) if history.about == "object"]


def _spelling(name: str, text: str) -> str | None:
    # Chinese and Japanese put no spaces between words.
    start, end = (unicodedata.east_asian_width(name[edge]) != "W" for edge in (0, -1))
    pattern = (r"(?<!\w)" if start else "") + name_pattern(name) + (r"(?!\w)" if end else "")
    found = re.search(pattern, text, re.IGNORECASE)
    return " ".join(found[0].split()) if found else None


def _times(sourced: Sequence[Step], replay: Replay) -> tuple[str | None, ...]:
    """Find each step's time in the session's own steps, since a viewer's have no sources."""
    times = {step.id: step.source.at for step in sourced if step.source}
    return tuple([times.get(step.id) for step in replay.steps]) if times else ()


def words_as_spelt(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def _dice(replay: Replay) -> Iterator[tuple[int, int]]:
    lens = lens_of(replay)
    for step in replay.steps[: replay.step]:
        for event in step.events:
            for sides, face in lens.dice(event):
                if face is not None and 1 <= face <= sides <= _LARGEST_DIE:
                    yield sides, face
