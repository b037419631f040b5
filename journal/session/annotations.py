"""A step's source, kept apart from what is said about it.

An annotation gives a step, or some of its words, a kind, a privacy or a speaker. It never changes
the source. What readers see is the source with the annotations laid over it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.decider import Move, is_private
from journal.engine.game import TABLE_TALK, Game
from journal.engine.step import Step, split_source
from journal.logfile.asides import (
    PRIVATE_GAP,
    Aside,
    Span,
    as_comment,
    as_talk,
    is_gap,
    uncommented,
    with_asides,
    without_comments,
)
from journal.session import events as j
from journal.session.corrections import Change, Correction, corrections_between, moved

_RANK = {"importer": 0, "model": 1, "archivist": 2}
# Spacing, escapes, emphasis and the signs of asides differ between a log, a page and an export.
_SIGNIFICANT = re.compile(r"%%|\(\(|\)\)|([^\s\\*_])")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def find_words(words: str, text: str, followed_by: str | None = None) -> list[Span]:
    """Find each place where the words stand in a text. Whole words win over parts of words.

    `followed_by` chooses among the places. It is the start of what follows, or all of it.
    """
    places = [found.start() for found in _SIGNIFICANT.finditer(text) if found[1]]
    wanted, searched, rest = map(_significant, (words, text, followed_by or ""))
    if not wanted:
        return []
    if followed_by is not None and searched.endswith(wanted + rest):
        starts = [len(searched) - len(wanted + rest)]
    else:
        starts = [found.start() for found in re.finditer(re.escape(wanted + rest), searched)]
    spans = [(places[at], places[at + len(wanted) - 1] + 1) for at in starts]
    return [span for span in spans if not any(_splits_a_word(text, at) for at in span)] or spans


def _significant(text: str) -> str:
    return "".join(_SIGNIFICANT.findall(text)).translate(_PLAIN_QUOTES)


def _splits_a_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()


class Quote(NamedTuple):
    """The words of a span, by which it is found again when an importer changes its step."""

    text: str  # all of the step's words when the span was marked
    span: Span

    @property
    def words(self) -> str:
        return self.text[slice(*self.span)]

    def places_in(self, text: str) -> list[Span]:
        """Find the words in a changed text. If they cannot be told from repeats, give them all."""
        if not self.words:
            return []
        if text == self.text:
            return [self.span]
        before, now = find_words(self.words, self.text), find_words(self.words, text)
        if len(before) == len(now) and self.span in before:
            return [now[before.index(self.span)]]
        return now

    def sure_places_in(self, text: str) -> list[Span]:
        """Find the words in a changed text, but only if no repeat could be mistaken for them."""
        is_sure = text == self.text or all(
            len(find_words(self.words, version)) == 1 for version in (self.text, text)
        )
        return self.places_in(text) if is_sure else []


class Seen(NamedTuple):
    """A step as it was when the archivist marked all of it as public."""

    step: Step
    source_hid: bool
    corrections: int  # how many had been made to it


class Annotation(Struct, frozen=True):
    """What one `Annotated` event says of one step. A value that is `None` is left as it is."""

    origin: j.Origin
    revision: int
    kind: str | None = None
    private: bool | None = None
    speaker: str | None = None
    quote: Quote | None = None
    renames: bool = False
    seen: Seen | None = None

    def places_in(self, text: str) -> list[Span]:
        """Find what it covers. A doubt hides more words, and never shows more."""
        if not self.quote:
            return [(0, len(text))]
        if self.private is False:
            return self.quote.sure_places_in(text)
        return self.quote.places_in(text)


class Overlay(NamedTuple):
    """The combined effect of a step's annotations. In `words`, marked spans are asides."""

    kind: str | None
    private: bool | None
    speaker: str | None
    words: str


class Layers(Struct, frozen=True):
    """One step: its source, what has been said of it and done to it, and the result."""

    source: Step | None  # as it was last imported or recorded; `None` if it was inserted later
    written: Step  # the source, unless the archivist has rewritten or corrected it
    shown: Step  # `written` with the annotations laid over it
    annotations: tuple[Annotation, ...] = ()
    lead: str = ""  # see `StepDecided`
    rewritten: bool = False  # these four tell what the archivist did
    moved: bool = False
    removed: bool = False
    revealed: bool = False  # by rewriting a step that its source hid
    corrections: tuple[Correction, ...] = ()  # these hold through its source's later versions

    @classmethod
    def of(cls, step: Step, origin: j.Origin = "importer") -> "Layers":
        return cls(step if origin == "importer" else None, step, step)

    def with_version(self, game: Game[Any], step: Step, origin: j.Origin) -> "Layers":
        """Take a new version. The archivist edits the text as shown, so hers replaces the marks."""
        if origin == "importer":
            kept = self.annotations
            if speaker_of(game, step) != speaker_of(game, self.written):
                kept = tuple(old for old in kept if not old.renames)
            return replace(
                self,
                source=step,
                written=step,
                shown=step,
                annotations=kept,
                lead="",
                revealed=False,
            )
        return replace(
            self,
            written=step,
            shown=step,
            annotations=(),
            lead="",
            rewritten=True,
            corrections=(),
            revealed=(self.revealed or self._source_hides()) and not is_hidden(step),
        )

    def corrected(self, game: Game[Any], step: Step, changes: Sequence[Change]) -> "Layers":
        """Take a version in which some words are corrected. Each mark covers what it did."""
        old, new = (split_source(version.words)[0] for version in (self.written, step))

        def followed(said: Annotation) -> Iterator[Annotation]:
            if said.seen and self._is_as_seen(game, said.seen):
                yield replace(said, seen=said.seen._replace(step=step))
            elif said.quote and (places := said.places_in(old)):
                for place in places:
                    span = moved(place, changes, widens=said.private is not False)
                    if span[0] < span[1]:
                        yield replace(said, quote=Quote(new, span))
            else:
                yield said

        return replace(
            self,
            written=step,
            shown=step,
            annotations=tuple(now for said in self.annotations for now in followed(said)),
            lead="",
            corrections=(*self.corrections, *corrections_between(old, new, changes)),
        )

    def annotated(self, event: j.Annotated, revision: int) -> "Layers":
        text = split_source(self.written.words)[0]
        quote = Quote(text, event.span) if event.span else None
        new = Annotation(
            event.origin, revision, event.kind, event.private, event.speaker, quote, event.renames
        )
        if event.private is False and not quote:
            new = replace(new, seen=Seen(self.written, self._source_hides(), len(self.corrections)))
        return replace(self, annotations=(*self.annotations, new))

    @property
    def vouched(self) -> int | None:
        """How many of its corrections a public mark has seen, if one has seen its present words."""
        marks = (said.seen for said in self.annotations if said.seen)
        own = (mark.corrections for mark in marks if mark.step.words == self.written.words)
        return max(own, default=None)

    def is_revealed(self, game: Game[Any]) -> bool:
        """Whether the archivist chose to show these very words, though their source hid them."""
        return self.revealed or any(
            said.seen and said.seen.source_hid and self._is_as_seen(game, said.seen)
            for said in self.annotations
        )

    def _source_hides(self) -> bool:
        """Whether the step is hidden by its file or its importer, and not just by a mark."""
        if is_hidden(self.written) and not self.rewritten:
            return True
        return any(said.private and said.origin == "importer" for said in self.annotations)

    def _is_as_seen(self, game: Game[Any], seen: Seen) -> bool:
        """Whether the step says what it said then, and its source has no new reason to hide it."""
        if self._source_hides() and not seen.source_hid:
            return False
        if any(test(self.written) and not test(seen.step) for test in (is_hidden, _is_deleted)):
            return False
        return seen.step is self.written or _told(game, seen.step) == _told(game, self.written)

    def without(self, revision: int) -> "Layers":
        """Drop the annotations that one amendment made."""
        kept = tuple(old for old in self.annotations if old.revision != revision)
        return replace(self, annotations=kept)

    def showing(self, step: Step) -> "Layers":
        return replace(self, shown=step)

    def decided(self, game: Game[Any], step: Step, lead: str) -> "Layers":
        """Take this step's line, move and events, with the words that the annotations give."""
        words = self.words(game, self.overlay(game), game.move_of(step), lead)
        return replace(self, shown=replace(step, words=words), lead=lead)

    def overlay(self, game: Game[Any]) -> Overlay:
        """Combine the annotations. The archivist beats a model, and a model beats an importer.

        Of two from one origin, the later wins. A public mark counts only while the step is as the
        archivist saw it. Fingerprints hash the result, so a change to what this gives for stored
        annotations needs a migration of the fingerprints.
        """
        words = self.written.words
        if not self.annotations:
            return Overlay(None, None, None, words)
        text = split_source(words)[0]
        kind = private = speaker = story_kind = None
        talk, hidden = [game.kind_of(self.written) == TABLE_TALK] * len(text), [False] * len(text)
        is_lost = False
        for said in sorted(self.annotations, key=lambda said: _RANK[said.origin]):
            places = said.places_in(text)
            for start, end in places:
                if said.kind:
                    talk[start:end] = [said.kind == TABLE_TALK] * (end - start)
                if said.quote and said.private is not None:
                    hidden[start:end] = [said.private] * (end - start)
            if not said.quote:
                kind, speaker = said.kind or kind, said.speaker or speaker
                if said.private:
                    private = True
                elif said.seen and self._is_as_seen(game, said.seen):
                    private = is_lost = False  # she read this text, so no lost span hides it
            elif not places:
                is_lost = is_lost or bool(said.private)
            elif said.kind not in (None, TABLE_TALK):
                story_kind = said.kind
        if (kind or game.kind_of(self.written)) == TABLE_TALK:
            if story_kind and not all(talk):
                kind = story_kind
            else:
                talk = [False] * len(text)  # the whole step is table talk already
        if not is_gap(words):
            words = with_asides(text, _asides(talk, hidden)) + words[len(text) :]
        return Overlay(kind, is_lost or private, speaker, words)

    def words(self, game: Game[Any], overlay: Overlay, move: Move | None, lead: str) -> str:
        """Work out the words to show. If the move cannot be private, they become a comment."""
        written = self.written
        kind, private, _, words = overlay
        hides_whole = move is not None and is_private(move)
        if is_gap(words):
            note = words[len(split_source(words)[0]) :]
            return PRIVATE_GAP + note if private and not hides_whole else words
        if lead or (move and not written.line):
            words = "\n".join(line.strip() for line in (lead, *words.split("\n"))).strip()
        if private is False and not (written.line and game.kind_of(written)):
            words = uncommented(words)
        if kind and not (game.kinds or move):
            words = as_talk(words)
        return as_comment(words) if private and not hides_whole else words


def _asides(talk: list[bool], hidden: list[bool]) -> Iterator[tuple[Span, Aside]]:
    start = 0
    for (is_talk, is_secret), run in groupby(zip(talk, hidden, strict=True)):
        end = start + len(list(run))
        if is_secret or is_talk:
            yield (start, end), "comment" if is_secret else "talk"
        start = end


def _told(game: Game[Any], step: Step) -> tuple[Move | str, str]:
    """Return a step's move and words, as they would be if it were public."""
    move = game.move_of(step)
    public = move and (game.made_private(move, False) or move)
    return public or step.line, uncommented(split_source(step.words)[0])


def _is_deleted(step: Step) -> bool:
    return bool(step.origin and step.origin.deleted)


def is_hidden(step: Step) -> bool:
    """Whether a step is private, by its move or because all of its words are a comment."""
    if any(map(is_private, step.events)):
        return True
    return step.words.startswith("%%") and not without_comments(step.words)


def speaker_of(game: Game[Any], step: Step) -> str:
    move = game.move_of(step)
    return move.by if move else ""


def new_speaker(game: Game[Any], old: Step, new: Step) -> str | None:
    """Find the new speaker, if that is all that differs between two versions of a step."""
    was, now = speaker_of(game, old), speaker_of(game, new)
    if not (was and now) or was == now or old.words != new.words:
        return None
    before, after = (game.grammar.line(speaker, "").rstrip() for speaker in (was, now))
    return now if old.line.removeprefix(before) == new.line.removeprefix(after) else None
