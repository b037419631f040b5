"""The moves that a paragraph seems to tell of."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct

from journal.commands.amend_steps import Edit
from journal.engine.decider import Meaningless, Move
from journal.engine.game import TABLE_TALK, Game
from journal.engine.jotting import Clue, Guess, Jotting, Reading, Unclear, named_in
from journal.engine.names import GM, TABLE
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.logfile.asides import without_asides
from journal.logfile.entries import Entry
from journal.session.referee import Referee

_LONGEST = 2_000  # characters of a paragraph that are searched
_OPENING_STEPS = 30
_WRITER = re.compile(r"\b(?:me|I) \((\w[^()]{0,40})\)|(\w+) \(me\)", re.IGNORECASE)
_CHATTER = re.compile(
    r"\b(?:brb|afk|ooc|pizza|\d+ ?min(?:ute)?s? break|next (?:wk|week|session)"
    r"|(?:started|stopped|finished) (?:at )?\d)|^\W*(?:we )?talked about",
    re.IGNORECASE,
)
_ONLY_CHATTER = re.compile(r"\W*(?:(?:brb|afk)\W*$|ooc\b)", re.IGNORECASE)
_TOLD = (None, "narration", "action", "speech")


class Proposed(Struct, frozen=True):
    """`edits` name their step by its id. `doubts` say why a move is not among them.

    Edits that are not `sure` wait for a person, and are not accepted in bulk.
    """

    edits: list[Edit] = []
    doubts: list[str] = []
    moves: dict[str, Move] = {}  # by the text of their edits
    sure: bool = True


class Neighbours(NamedTuple):
    """The kinds of move that stand right beside a paragraph."""

    before: Collection[type[Move]]
    after: Collection[type[Move]]


def writer_of(steps: Iterable[Step], table: Table) -> str | None:
    """The player who signs the notes with "me (Sam)", or else the only one that they never name."""
    opening = [step.words[:_LONGEST] for step in islice(steps, _OPENING_STEPS)]
    for found in _WRITER.finditer("\n".join(opening)):
        if seat := table.roster.find(found[1] or found[2]):
            return seat.player
    players = [seat.player for seat in table.roster.present]
    unnamed = set(players).difference(named_in(" ".join(opening), players))
    return unnamed.pop() if len(unnamed) == 1 and len(players) > 1 else None


def propose(
    game: Game[Any], table: Table, step: Step, writer: str | None, near: Neighbours
) -> tuple[Proposed, Table]:
    """With the table as the moves would leave it. A paragraph whose moves are `near` is done."""
    jotting = _jotting(game, table, step, writer)
    if jotting is None:
        return Proposed(), table
    edits, doubts, moves, untouched, sure = [], [], {}, table, True
    for clue in game.clues:
        for reading in _readings(clue, jotting, table):
            if isinstance(reading, Unclear):
                doubts.append(reading.cause)
                continue
            move = reading.move if isinstance(reading, Guess) else reading
            if type(move) in (near.before if clue.opens_scene else near.after):
                return Proposed(), untouched
            entry = Entry.of(game, move, " ".join(move.words.split()))
            referee = Referee(game, table)
            referee.take(entry)
            if problems := referee.errors + referee.breaches:
                doubts.append(f"{entry.text} ({problems[0].message})")
                continue
            table, moves[entry.text] = referee.table, move
            sure = sure and move is reading
            before, after = (step.id, None) if clue.opens_scene else (None, step.id)
            edits.append(Edit(before=before, after=after, text=entry.text))
    # Once its moves tell the story, shorthand stays in the record but out of the book.
    spent = edits and game.has_seats and jotting.is_shorthand
    if not doubts and (spent or (not edits and _CHATTER.search(jotting.text))):
        if not edits:  # "pizza" and "next week" can be part of a story too
            jotted = game.has_seats and jotting.is_shorthand
            sure = jotted or bool(_ONLY_CHATTER.match(jotting.text))
        edits.append(Edit(step=step.id, kind=TABLE_TALK))
    # With no rules, later moves do not need a guess, and a false death must not hide the real one.
    return Proposed(edits, doubts, moves, sure), table if sure or game.has_seats else untouched


def _jotting(game: Game[Any], table: Table, step: Step, writer: str | None) -> Jotting | None:
    """Only public words, since a move made from a secret would give it away."""
    kind, text = game.kind_of(step), without_asides(step.words)[:_LONGEST]
    hidden = table.off_record or step.audience is not None
    if hidden or not text or text.startswith("#") or kind not in _TOLD or (step.line and not kind):
        return None
    move = game.move_of(step)
    return Jotting(text, move.by if move and move.by not in (TABLE, GM) else writer)


def _readings(clue: Clue[Any], jotting: Jotting, table: Table) -> Iterator[Reading]:
    with suppress(Meaningless):
        yield from clue.read(jotting, table)
