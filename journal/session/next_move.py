"""A move that someone sends, as text or typed, and what the rules would make of it."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import or_
from typing import Any

import msgspec

from journal.engine.decider import Meaningless, Move
from journal.engine.game import Game
from journal.engine.typed_moves import tidied, with_names
from journal.errors import Problem, Refused, refusal
from journal.logfile.cleaning import clean
from journal.logfile.entries import Entry, read_entries, read_words
from journal.logfile.text_file import check_size
from journal.session.referee import Referee
from journal.session.replay import Replay


@dataclass(frozen=True)
class Tried:
    """A `readable` move's problems are broken rules, which can be kept as played."""

    text: str | None
    problems: list[Problem]
    warnings: list[Problem] = field(default_factory=list)
    readable: bool = False


def try_move(replay: Replay, move: str | Mapping[str, Any]) -> Tried:
    """What would come of a move after the replay's step. Dice that it asks for are not shown."""
    text = None
    try:
        text, sent = as_sent(replay.game, move)
        referee = decided(replay, entries_in(sent))
    except Refused as error:
        return Tried(text, list(error.problems))
    return Tried(text, referee.errors + referee.breaches, referee.warnings, not referee.errors)


def decided(latest: Replay, entries: list[Entry]) -> Referee:
    referee = Referee(latest.game, latest.table, random.SystemRandom(), after=latest.step)
    referee.take_all(entries)
    return referee


def entries_in(move: str | Entry) -> list[Entry]:
    if isinstance(move, Entry):
        return [move]
    check_size(len(move))
    if not (entries := read_entries(clean(move))):
        raise refusal("there is nothing to record: send a move or a paragraph")
    return entries


def as_sent(game: Game[Any], move: str | Mapping[str, Any]) -> tuple[str, str | Entry]:
    """The move's text, by which a retry is known, and that text or else its typed entry."""
    if isinstance(move, str):
        return move, move
    entry = typed_entry(game, move)
    return entry.text, entry


def typed_entry(game: Game[Any], fields: Mapping[str, Any]) -> Entry:
    try:
        move: Move = msgspec.convert(fields, _any_move(game))
        check_size(len(move.words))
        words = read_words(clean(move.words))
        return Entry.of(game, tidied(with_names(move, clean)), words, line=1)
    except (msgspec.ValidationError, Meaningless, UnicodeError) as error:
        raise refusal(f"this is not a move of {game.name}: {error}") from None


@cache
def _any_move(game: Game[Any]) -> Any:
    return reduce(or_, game.moves)
