"""Turning entries into steps: decide each move, and note what was wrong."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from operator import is_
from string import whitespace
from typing import Any

from msgspec.structs import replace

from journal import limits
from journal.advice import advise
from journal.engine.decider import (
    Breach,
    Chance,
    Event,
    Move,
    NoChance,
    ParseError,
    Reminder,
    needs_audience,
)
from journal.engine.game import Game
from journal.engine.line_scanner import Line, Unknown
from journal.engine.names import fold
from journal.engine.step import Source, Step, split_source, stored
from journal.engine.table.events import BreachFlagged
from journal.engine.table.moves import Remember
from journal.engine.table.state import SCENE, Table
from journal.errors import Problem, Refused
from journal.logfile.asides import comments_in, without_asides, without_comments
from journal.logfile.log import Entry, Log

_MUST_BE_READABLE = " A line that cannot be read must be mended, and may cause later problems."
_KEPT_PRIVATE = (
    "this may give away a secret, so its text is kept private. If it is a move, give it a line "
    "that starts with @; if not, reword it, or put the secret part between %% and %%"
)
_DECORATION = re.compile(r"[\s>*_`#+•@-]*")
_LINES_KEPT = 4_000
_IDS_AT_ONCE = 1024
_LONGEST_LOOKALIKE = 200  # a longer line is not a move that lost its at-sign


# Asking the system for each id would slow a long import, and make a server's threads change turns.
_spare_ids: list[str] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spare_ids.clear)


def _new_id() -> str:
    while True:
        try:
            return "s" + _spare_ids.pop()
        except IndexError:
            _spare_ids.extend(os.urandom(8 * _IDS_AT_ONCE).hex(" ", 8).split())


def id_after(step_id: str) -> str:
    """Derive the next step's id, for a move that makes several steps, such as a deal."""
    return "s" + sha256(step_id.encode()).hexdigest()[:16]


def last_move(steps: Sequence[Step]) -> range:
    """Find the numbers of the steps that the last move made."""
    first = len(steps)
    while first > 1 and steps[first - 1].id == id_after(steps[first - 2].id):
        first -= 1
    return range(first, len(steps) + 1)


class KnownLines:
    """Lines that were read or written before. A table repeats most of its lines."""

    def __init__(self) -> None:
        self.written: dict[bytes, str] = {}  # by stored move
        self._read: dict[str, Move] = {}  # by clause
        self._vocabulary: tuple[object, ...] = ()

    def read_with(self, vocabulary: tuple[object, ...]) -> dict[str, Move]:
        """Get the moves that were read since a name last changed, for the caller to add to."""
        if len(self._read) + len(self.written) > _LINES_KEPT:
            self.written, self._read = {}, {}
        if not (self._vocabulary and all(map(is_, vocabulary, self._vocabulary))):
            self._vocabulary, self._read = vocabulary, {}
        return self._read


class Referee:
    """Plays entries on from a table, and keeps going after a problem so as to list them all."""

    def __init__(
        self,
        game: Game[Any],
        table: Table,
        chance: Chance | None = None,
        *,
        after: int = 0,
        lines: KnownLines | None = None,
    ) -> None:
        self.game = game
        self.table = table
        self.moves: list[Move] = []
        self.steps: list[Step] = []
        self.tables: list[Table] = []
        self.errors: list[Problem] = []
        self.misspelt: dict[tuple[str, str], list[Problem]] = {}  # by typed and nearest name
        self.breaches: list[Problem] = []
        self.warnings: list[Problem] = []
        self._chance = chance or NoChance()
        self._after = after
        self._unread_words: set[str] = set()
        self._lines = lines or KnownLines()
        self._speeches: dict[str | None, tuple[Table, Step]] = {}  # by clause

    @classmethod
    def of(cls, log: Log) -> "Referee":
        """Start at the log's empty table, with the problems that were found in its header."""
        referee = cls(log.header.rules, log.header.empty_table())
        referee.errors += log.errors
        referee.warnings += log.warnings
        return referee

    def take_all(self, entries: Iterable[Entry]) -> None:
        """Take entries in turn. A plain speech that repeats at one table is decided only once."""
        for entry in entries:
            table, known = self.table, self._speeches.get(entry.clause)
            if known and known[0] is table and not self._gives_away(entry):
                self.repeat(known[1], entry.words, entry.source or split_source(entry.words)[1])
                continue
            before = len(self.steps), len(self.warnings)
            self.take(entry)
            if self.table is table and (len(self.steps) - 1, len(self.warnings)) == before:
                step = self.steps[-1]
                if step.line[1:] == entry.clause and self.game.is_plain(step):
                    self._speeches[entry.clause] = table, step

    def take(self, entry: Entry, step_id: str | None = None) -> None:
        if len(self.errors) >= limits.PROBLEMS:
            self.errors.append(Problem(entry.line, "LIMIT", "too many problems; stopped here"))
            self.verdict(as_played=False)
        if self._gives_away(entry):
            number = self._after + len(self.steps) + 1
            self.warnings.append(Problem(entry.line, "SECRET", _KEPT_PRIVATE, number))
        if entry.clause is None:
            if entry.source is None:  # an importer has escaped whatever looks like notation
                self._warn_about_prose(entry)
            source = entry.source or split_source(entry.words)[1]
            self.keep(Step(step_id or _new_id(), "", entry.words, source=source), self.table)
            return
        try:
            if entry.move:
                move = self._resolved(entry.move, entry.clause)
            else:
                move = self._read(entry.clause, entry.line)
            entry, moves = self._with_words(entry, move)
            for number, move in enumerate(moves):
                if number:
                    entry, step_id = (
                        entry._replace(words="", source=None),
                        id_after(self.steps[-1].id),
                    )
                self._play(move, entry, step_id)
        except ParseError as error:
            self._unreadable(entry, error)

    def keep(self, step: Step, table: Table) -> None:
        self.steps.append(step)
        self.tables.append(table)
        self.table = table

    def repeat(self, step: Step, words: str, source: Source | None) -> None:
        """Add a step again with other words. It must have been decided here and changed nothing."""
        again = Step(_new_id(), step.line, words, step.events, step.move, step.audience, source)
        self.steps.append(again)
        self.tables.append(self.table)

    def verdict(self, *, as_played: bool) -> None:
        """Raise `Refused` unless the steps can be stored."""
        problems = self.errors + ([] if as_played else self.breaches)
        if problems:
            in_order = sorted(problems, key=lambda problem: problem.line or 0)
            if as_played:
                raise Refused(in_order, "", self.warnings)
            advice = advise("as_played" if self.breaches else "mend_line")
            more = _MUST_BE_READABLE if self.breaches and self.errors else ""
            raise Refused(in_order, advice.text + more, self.warnings).with_advice(advice)

    def _gives_away(self, entry: Entry) -> bool:
        return self.game.gives_away(without_comments(entry.words))

    def _resolved(self, move: Move, clause: str) -> Move:
        if len(clause) > 2 * limits.MOVE_CHARACTERS:  # its export could not be read
            raise _too_long()
        return self.game.resolve(self.table, move)

    def _read(self, clause: str, number: int) -> Move:
        read = self._lines.read_with(self.game.vocabulary(self.table))
        if known := read.get(clause):
            return known
        if len(clause) > limits.MOVE_CHARACTERS and not self._is_as_we_write_it(clause):
            raise _too_long()
        line = Line(clause)
        try:
            move = self.game.grammar.read(line, self.table)
        finally:
            for slip in line.slips:
                self._report(number, slip)
        if not line.slips:
            read[clause] = move
        return move

    def _with_words(self, entry: Entry, move: Move) -> tuple[Entry, Sequence[Move]]:
        if move.words:  # they came with no colon, as in "wants to go home"
            colon = ":" if without_asides(entry.words) else ""
            entry = entry._replace(words=f"{move.words}{colon} {entry.words}".strip())
        if words := without_asides(entry.words):
            move = replace(move, words=words)
        elif move.needs_words and not (self.table.off_record or _has_private_words(entry)):
            raise ParseError(f"this move needs words after a colon: {self.game.write(move)}: …")
        self.moves.append(move)
        return entry, self.game.roll(self.table, move, self._chance)

    def _is_as_we_write_it(self, clause: str) -> bool:
        """Recognise our own export, whose added spaces and quotes may pass the length limit."""
        if len(clause) <= 2 * limits.MOVE_CHARACTERS:
            with suppress(ParseError):
                move = self.game.grammar.read(Line(clause), self.table)
                return self.game.write(move) == f"@{clause}"
        return False

    def _play(self, move: Move, entry: Entry, step_id: str | None) -> None:
        game, table = self.game, self.table
        events: list[Event] = []
        flags: list[BreachFlagged] = []
        number = self._after + len(self.steps) + 1
        for outcome in list(game.decide(table, move)):
            match outcome:
                case Event():
                    events.append(outcome)
                case Reminder(rule, message):
                    self.warnings.append(Problem(entry.line, rule, message, number))
                case Breach(rule, message, about, excuse, secret):
                    if about not in table.doubts and excuse not in table.doubts:
                        flags.append(BreachFlagged(rule, message, entry.line, about, secret))
                        self.breaches.append(Problem(entry.line, rule, message, number))
        for event in events:
            table = game.evolve(table, event)
        following = game.consequences(table) if table is not self.table else ()
        for event in (*following, *flags):
            events.append(event)
            table = game.evolve(table, event)
        fields = stored(move)
        if (line := self._lines.written.get(key := bytes(fields))) is None:
            line = self._lines.written[key] = game.write(move)
        step = Step(
            step_id or _new_id(),
            line,
            entry.words,
            tuple(events),
            fields,
            game.audience(self.table, move) if needs_audience(move, *events) else None,
            entry.source or split_source(entry.words)[1],
        )
        self.keep(step, table)

    def _unreadable(self, entry: Entry, error: ParseError) -> None:
        """Report the line, but not the later ones that fail only for want of it."""
        self.table = self.table.doubting(SCENE)
        unknown = set(fold(error.name).split()) if isinstance(error, Unknown) else set()
        if unknown and unknown <= self._unread_words:
            return
        self._report(entry.line, error)
        words = set(fold((entry.clause or "")[: limits.MOVE_CHARACTERS]).split())
        self._unread_words |= words - unknown

    def _report(self, line: int, error: ParseError) -> None:
        self.errors.append(problem := Problem(line, error.rule, str(error)))
        if isinstance(error, Unknown) and error.nearest:
            self.misspelt.setdefault((error.name, error.nearest), []).append(problem)

    def _warn_about_prose(self, entry: Entry) -> None:
        story = without_asides(entry.words)
        for number, text in enumerate(story.split("\n"), entry.line):
            if len(self.warnings) >= limits.PROBLEMS:
                return
            if "((" in text.replace("\\((", ""):
                message = "this (( is never closed, so what follows is not table talk"
                self.warnings.append(Problem(number, "LOG", message))
            clause, colon, _ = text.partition(":")
            if len(clause) < _LONGEST_LOOKALIKE and self._is_move(clause, bool(colon)):
                message = "this is kept as prose; if it is a move, start the line with @"
                self.warnings.append(Problem(number, "LOG", message))

    def _is_move(self, clause: str, has_words: bool) -> bool:
        if not self.game.grammar.mentions_verb(clause):
            return False
        clause = _DECORATION.sub("", clause, 1).rstrip(f"{whitespace}*_`")
        if not self._may_open_with_a_name(clause):
            return False
        line = Line(clause)
        try:
            if self.game.grammar.could_start(line, self.table):
                move = self.game.grammar.read(line, self.table)
                # "Harold remembers the shed." and "Harold wants to go." are plain prose.
                plain = move.words or (isinstance(move, Remember) and not has_words)
                return not (line.slips or plain)
        except ParseError:
            pass
        return False

    def _may_open_with_a_name(self, clause: str) -> bool:
        """Rule out most prose, which is far quicker than reading it as a move."""
        # An article may come before the name, so the first two words are tried.
        start = fold(" ".join(clause.split(None, 2)[:2])).split()
        return any(name.partition(" ")[0] in start for name in self.table.roster.actors)


def _too_long() -> ParseError:
    most = f"{limits.MOVE_CHARACTERS:,}"
    return ParseError(f"a move can have at most {most} characters before a colon", "LIMIT")


def _has_private_words(entry: Entry) -> bool:
    return any(comments_in(split_source(entry.words)[0]))
