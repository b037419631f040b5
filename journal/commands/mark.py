"""Changing what kind of message a step is, whose it is, and who may see it."""

import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from journal.engine.decider import Meaningless, Move
from journal.engine.game import TABLE_TALK, Game
from journal.engine.names import fold, listed, tidy
from journal.engine.source import split_source
from journal.engine.step import Step
from journal.engine.table.moves import Tell
from journal.errors import refusal
from journal.importers.chat.escaping import as_words
from journal.logfile.entries import Entry
from journal.logfile.setting_aside import as_comment, as_talk, uncommented
from journal.session.redaction import Viewer, redact
from journal.session.replay import Replay

_RANGE = re.compile(r"\s*(\w+)\s*(?:[-–—]|\.\.)\s*(\w+)\s*")
GOING_OFF = Entry(0, "table goes off the record", "")
GOING_ON = Entry(0, "table goes on the record", "")
_PRIVACY = {"private": True, "public": False}


class Mark(NamedTuple):
    """What is `None` stays as it is."""

    kind: str | None = None
    private: bool | None = None
    speaker: str | None = None

    @classmethod
    def called(cls, kind: str | None, speaker: str | None = None) -> "Mark":
        """On a command line, "private" and "public" stand where a kind does."""
        private = _PRIVACY.get(fold(kind or ""))
        return cls(kind or None if private is None else None, private, speaker)

    def then(self, later: "Mark") -> "Mark":
        return self._replace(**{k: v for k, v in later._asdict().items() if v is not None})


def kind_called(latest: Replay, typed: str) -> str:
    kinds, kind = latest.game.kinds, fold(re.sub("[-_]", " ", typed))
    if not kinds and kind != TABLE_TALK:
        game = latest.header.game
        raise refusal(f"a game of {game} has no kinds of message besides table talk", None)
    if kinds and kind not in kinds:
        raise refusal(f"“{typed[:60]}” is not a kind; choose {listed(kinds, 'or')}", None)
    return kind


def ends_of(steps: int | str) -> tuple[str, str | None]:
    """One step, or the ends of a range such as 3-7."""
    ends = _RANGE.fullmatch(str(steps))
    return (ends[1], ends[2]) if ends else (str(steps).strip(), None)


def steps_between(latest: Replay, one: int, other: int, mark: Mark) -> list[int]:
    """Those that can take the mark. A roll stays a roll, and a move stays its maker's."""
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
    numbers = [each.number for each in moments if takes(each.step) or takes_privacy(each.number)]
    if not numbers:
        raise refusal(f"steps {first} to {last} hold no message that can be marked", None)
    return numbers


def marked(latest: Replay, number: int, mark: Mark) -> Entry | None:
    """The step with the mark, or `None` if that changes nothing."""
    game, step = latest.game, latest.steps[number - 1]
    kind = mark.kind and kind_called(latest, mark.kind)
    was = game.kind_of(step)
    if kind and was is None and (game.kinds or step.line):
        raise refusal(f"step {number} (“{step.text[:60]}”) is not a message", None)
    try:
        old = move = game.whole_move(step, latest.tables[number - 1])
        words = step.words
        if mark.speaker is not None and not move and was:
            kind = kind or "speech"
        if kind and not game.kinds:
            words = as_talk(words)
        elif kind and (kind != was or (mark.speaker and not move)):
            move, held = game.marked(move, kind)
            lines = (each.strip() for each in (as_words(held), *words.split("\n")))
            words = "\n".join(lines).strip()
        if mark.speaker is not None:
            if not move:
                raise Meaningless("prose has no speaker in this game; add a move beside it")
            move = replace(move, by=tidy(mark.speaker))
        if mark.private is not None:
            move, words = _with_privacy(game, move, words, mark.private)
    except Meaningless as error:
        raise refusal(f"step {number}: {error}", None) from None
    if (move, words) == (old, step.words):
        return None
    return Entry(0, game.write(move)[1:] if move else None, words)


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
    seen_now, seen_off = (
        redact(game, step, table, Viewer(None)).line
        for table in (before, replace(before, off_record=True))
    )
    return seen_now != seen_off


def is_alone_off_the_record(latest: Replay, number: int) -> bool:
    """Whether the steps on either side do nothing but take this one off the record."""
    around = [step.text for step in latest.steps[max(number - 2, 0) : number + 1]]
    return (
        around[::2] == [GOING_OFF.text, GOING_ON.text] and not latest.tables[number - 2].off_record
    )


def _with_privacy(
    game: Game[Any], move: Move | None, words: str, private: bool
) -> tuple[Move | None, str]:
    if move and (whole := game.made_private(move, private)):
        return whole, words
    if move and private and not split_source(words)[0]:
        raise Meaningless("this move cannot be hidden; have the table go off the record before it")
    return move, as_comment(words) if private else uncommented(words)
