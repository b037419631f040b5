"""Marks: what kind of message a step is, whose it is, and who may see it.

A mark is stored as an annotation. This module checks one, and works out the move that results.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from journal.engine.decider import ParseError
from journal.engine.game import TABLE_TALK, Game
from journal.engine.names import TABLE, closest, fold, listed, tidy
from journal.engine.step import Step, split_source
from journal.engine.table.moves import SwitchRecord, Tell
from journal.engine.table.state import Table, names_seated
from journal.errors import refusal
from journal.importers.chat.transcriber import as_words
from journal.logfile.asides import Span
from journal.logfile.log import Entry
from journal.logfile.text import clean
from journal.session import events as j
from journal.session.annotations import Layers, find_words
from journal.session.redaction import Viewer, redact
from journal.session.replay import Replay

_RANGE = re.compile(r"\s*(\w+)\s*(?:[-–—]|\.\.)\s*(\w+)\s*")
_WORD = re.compile(r"\w+")
GOING_OFF = SwitchRecord(True, by=TABLE)
GOING_ON = SwitchRecord(False, by=TABLE)
_PRIVACY = {"private": True, "public": False}
_ONLY_THE_ARCHIVIST = "only the archivist can make a secret public"
_KINDS_OF_WORDS = (TABLE_TALK, "speech", "action", "narration")


class Mark(NamedTuple):
    """A change to a step. Fields that are `None` change nothing. `words` limits it to those."""

    kind: str | None = None
    private: bool | None = None
    speaker: str | None = None
    words: str | None = None
    followed_by: str | None = None  # tells which, if the step has the words more than once
    span: Span | None = None  # in place of `words`, where a program has found them already

    @classmethod
    def called(cls, kind: str | None) -> "Mark":
        """Read a kind as the command line gives it, where "private" and "public" count as kinds."""
        private = _PRIVACY.get(fold(kind or ""))
        return cls(kind or None if private is None else None, private)


class Marked(NamedTuple):
    """A step under its annotations, ready for the referee."""

    entry: Entry
    lead: str


class Marking:
    """The annotations of one amendment, before they are stored."""

    def __init__(
        self, latest: Replay, stored: Callable[[str], Layers], origin: j.Origin = "archivist"
    ) -> None:
        self.events: list[j.Annotated | j.AnnotationsWithdrawn] = []
        self.changed: dict[str, Layers] = {}  # by the step's id
        self._latest, self._stored, self._origin = latest, stored, origin

    def layers(self, step_id: str) -> Layers:
        return self.changed.get(step_id) or self._stored(step_id)

    def add(self, mark: Mark, numbers: Iterable[int]) -> None:
        """Mark the steps with these numbers. Nothing is stored where it would mean nothing."""
        if mark.private is False and self._origin != "archivist":
            raise refusal(_ONLY_THE_ARCHIVIST, None)
        event, ids = None, []
        for number in numbers:
            step, table = self._latest.steps[number - 1], self._latest.tables[number - 1]
            old = self.layers(step.id)
            try:
                event = self._event(mark, number, old.written)
                new = old.annotated(event, self._latest.revision + 1)
                if self._matters(old, new, table):
                    self.changed[step.id] = new
                    ids.append(step.id)
            except ParseError as error:
                raise refusal(f"step {number}: {error}", None) from None
        if event and ids:
            self.events.append(replace(event, steps=tuple(ids)))

    def withdraw(self, revision: int, step_ids: Iterable[str]) -> None:
        for step_id in step_ids:
            layers = self.layers(step_id)
            for said in layers.annotations:
                if said.revision == revision and self._origin != "archivist":
                    if said.private:
                        raise refusal(_ONLY_THE_ARCHIVIST, None)
                    if said.origin == "archivist":
                        raise refusal("only the archivist can take back an archivist's marks", None)
            self.changed[step_id] = layers.without(revision)
        self.events.append(j.AnnotationsWithdrawn(revision))

    def _event(self, mark: Mark, number: int, written: Step) -> j.Annotated:
        game, table = self._latest.game, self._latest.tables[number - 1]
        kind = kind_called(self._latest, mark.kind) if mark.kind else None
        speaker = None if mark.speaker is None else tidy(mark.speaker)
        event = j.Annotated((), self._origin, kind, mark.private, speaker)
        if mark.words is not None or mark.span:
            if speaker or kind not in (None, *_KINDS_OF_WORDS):
                raise ParseError("some words can be private, table talk or part of the story")
            return replace(event, span=mark.span or span_of(mark, written))
        was, move = game.kind_of(written), game.whole_move(written, table)
        if kind and was is None and (game.kinds or move):
            raise refusal(f"step {number} (“{written.text[:60]}”) is not a message", None)
        if kind and game.kinds and kind != was:
            game.marked(move, kind)  # it raises if the message cannot be of that kind
        if speaker and not (move or was):
            raise ParseError("prose has no speaker in this game; add a move beside it")
        has_words = bool(split_source(written.words)[0])
        if mark.private and move and not (has_words or game.made_private(move, True)):
            raise ParseError(
                "this move cannot be hidden; have the table go off the record before it"
            )
        return event

    def _matters(self, old: Layers, new: Layers, table: Table) -> bool:
        """Whether an annotation changes its step, or would after a withdrawal or a new source."""
        game, latest = self._latest.game, new.annotations[-1]
        if marked(game, table, old).entry.text != marked(game, table, new).entry.text:
            return True
        source = old.source.origin if old.source else None
        is_spoken = source is not None and source.start is not None
        if is_spoken and (old.corrections or old.rewritten) and new.vouched != old.vouched:
            return True  # its sound may have gone with the words that were replaced
        privacy = [said for said in old.annotations if said.private is not None]
        if latest.private and privacy:
            # The step may be hidden only for as long as its source keeps its present words.
            return replace(privacy[-1], revision=latest.revision) != latest
        is_repeat = any(replace(a, revision=latest.revision) == latest for a in old.annotations)
        return not is_repeat and any(a.origin != latest.origin for a in old.annotations)


def span_of(mark: Mark, step: Step) -> Span:
    words, rest = clean(mark.words or ""), mark.followed_by and clean(mark.followed_by)
    spans = find_words(words, split_source(step.words)[0], rest)
    if not spans:
        place = f" before “{rest[:60]}”" if rest else ""
        raise ParseError(f"it does not have the words “{words[:60]}”{place}")
    if len(spans) > 1:
        raise ParseError(
            f"it has “{words[:60]}” {len(spans)} times; give more words, or those that follow"
        )
    return spans[0]


def death_of(latest: Replay, typed: str, cast: Collection[str]) -> Entry:
    """Make the move by which someone dies. They need not have spoken, but a typo is refused."""
    try:
        name = tidy(clean(typed))
    except ParseError as error:
        raise refusal(str(error), None) from None
    if not (latest.game.has_seats or latest.table.roster.find(name)):
        name = _spelling_of(name, [*latest.table.roster.people.values(), *cast], latest.steps)
    # Each game has its own move for a death, but they all give it the same tag.
    for move_type in latest.game.moves:
        if move_type.__struct_config__.tag == "die":
            return Entry.of(latest.game, move_type(by=name))
    raise refusal(f"a game of {latest.header.game} has no move for a death", None)


def _spelling_of(name: str, known: list[str], steps: Iterable[Step]) -> str:
    """Spell a name as the cast or the session's words do. Refuse one that is nearly theirs."""
    if same := [other for other in known if fold(other) == fold(name)]:
        return same[0]
    text = "\n".join(split_source(step.words)[0] for step in steps)
    if said := re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
        return name if name != name.lower() else min(said)  # capitals sort first
    named = (word for word in dict.fromkeys(_WORD.findall(text)) if word[0].isupper())
    if guess := closest(name, known) or closest(name, named, least=0.75):
        raise refusal(
            f"nobody in this session is called “{name}”; did you mean “{guess}”? "
            f"If not, add the move “@{name} dies”",
            None,
        )
    return name


def kind_called(latest: Replay, typed: str) -> str:
    kinds, kind = latest.game.kinds, fold(re.sub("[-_]", " ", typed))
    if not kinds and kind != TABLE_TALK:
        game = latest.header.game
        raise refusal(f"a game of {game} has no kinds of message besides table talk", None)
    if kinds and kind not in kinds:
        raise refusal(f"“{typed[:60]}” is not a kind; choose {listed(kinds, 'or')}", None)
    return kind


def ends_of(steps: int | str) -> tuple[str, str | None]:
    """Split a range such as 3-7 into its ends. For a single step, the second is `None`."""
    ends = _RANGE.fullmatch(str(steps))
    return (ends[1], ends[2]) if ends else (str(steps).strip(), None)


def steps_between(latest: Replay, one: int, other: int, mark: Mark) -> list[int]:
    """List the steps of a range that can take a mark.

    A roll cannot change its kind, and a move of the game cannot change its speaker.
    """
    (first, last), game = sorted((one, other)), latest.game

    def takes(step: Step) -> bool:
        if mark.kind is None and mark.speaker is None:
            return bool(split_source(step.words)[0] or game.kind_of(step))
        if not game.kinds:
            return bool(step.line) == (mark.kind is None)
        return game.kind_of(step) not in (None, "roll" if mark.kind else None)

    def takes_privacy(number: int) -> bool:
        if mark != Mark(private=mark.private):
            return False
        return (needs_the_record_off if mark.private else is_alone_off_the_record)(latest, number)

    moments = latest.at(last).moments(max(first - 1, 0))
    numbers = [
        moment.number for moment in moments if takes(moment.step) or takes_privacy(moment.number)
    ]
    if not numbers:
        raise refusal(f"steps {first} to {last} hold no message that can be marked", None)
    return numbers


def marked(game: Game[Any], table: Table, layers: Layers) -> Marked:
    """Apply a step's annotations. One that no longer fits, after an import, has no effect."""
    written = layers.written
    kind, private, speaker, _ = overlay = layers.overlay(game)
    was, move, lead = game.kind_of(written), game.whole_move(written, table), ""
    if was and speaker and not move:
        kind = kind or "speech"
    if was and kind and (kind != was or (speaker and not move)):
        with suppress(ParseError):
            move, held = game.marked(move, kind)
            lead = as_words(held)
    if move and speaker:
        move = replace(move, by=speaker)
    if move and private is not None:
        move = game.made_private(move, private) or move
    return Marked(Entry.of(game, move, layers.words(game, overlay, move, lead)), lead)


def needs_the_record_off(latest: Replay, number: int) -> bool:
    """Whether a step's move names something which hiding its words would leave public."""
    game, step, before = latest.game, latest.steps[number - 1], latest.tables[number - 1]
    move = game.move_of(step)
    if (
        move is None
        or isinstance(move, Tell)
        or game.kind_of(step)
        or game.made_private(move, True)
    ):
        return False
    seated = (name for event in step.events for name in names_seated(event))
    if not before.off_record and not all(map(before.has_name, seated)):
        return True
    seen_now, seen_off = (
        redact(game, step, table, Viewer(None)).line
        for table in (before, replace(before, off_record=True))
    )
    return seen_now != seen_off


def is_alone_off_the_record(latest: Replay, number: int) -> bool:
    """Whether the steps on either side do nothing but take this one off the record."""
    around = [step.text for step in latest.steps[max(number - 2, 0) : number + 1]]
    switches = [latest.game.write(GOING_OFF), latest.game.write(GOING_ON)]
    return around[::2] == switches and not latest.tables[number - 2].off_record
