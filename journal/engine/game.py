"""The base class of every game, which is all that the journal knows of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, reduce
from itertools import chain
from operator import or_
from typing import Any, ClassVar, Generic, TypeVar, cast

import msgspec
from msgspec.structs import replace

from journal.engine import table_notation
from journal.engine.decider import (
    Audience,
    Breach,
    Chance,
    Event,
    Move,
    Opener,
    Outcomes,
    ParseError,
    Rulebook,
    Secret,
    is_private,
    marks_of,
    named_fields,
)
from journal.engine.format_1 import OldLines
from journal.engine.grammar import Grammar
from journal.engine.line_scanner import Line
from journal.engine.names import GM, fold_thing
from journal.engine.prompts import Prompts
from journal.engine.step import Step, stored
from journal.engine.suggesters import Suggester
from journal.engine.table import rules
from journal.engine.table.events import AccountGiven, TableEvent
from journal.engine.table.moves import TableMove
from journal.engine.table.state import Roster, Table, evolve_table, names_seated
from journal.engine.typed_moves import resolve_table_move, tidied

T = TypeVar("T", bound=Table)
Meaning = tuple[msgspec.Raw, tuple[Event, ...]]  # a step's stored move, and the events it caused

TABLE_TALK = "table talk"  # the one kind of message that every game has

_MOVES_KEPT = 1024


@cache
def _nature_of(kind: type[Event]) -> tuple[bool, bool]:
    """Tell whether an event can change any game's table, and whether it holds `Named` fields."""
    return issubclass(kind, TableEvent | AccountGiven), bool(named_fields(kind))


class Game(ABC, Generic[T]):
    """Pure rules and notation: no I/O, no clock, and no randomness of its own."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raised when redaction changes, so that the indexes are rebuilt
    installed: ClassVar[bool] = True
    house_rules: ClassVar[tuple[str, ...]] = ()
    has_seats: ClassVar[bool] = True
    has_gm: ClassVar[bool] = False
    kinds: ClassVar[tuple[str, ...]] = ()  # the kinds of message, if the game tells them apart
    events: ClassVar[tuple[type[Event], ...]]
    # Each (topic, schema) maps to a function that turns its data into the next schema's.
    upcasters: ClassVar[Mapping[tuple[str, int], Callable[[dict[str, Any]], dict[str, Any]]]] = {}
    old_lines: ClassVar[OldLines | None] = None  # only for the games that format 1 had
    grammar: Grammar[T]
    rulebook: Rulebook[T]
    clues: Sequence[Suggester[T]] = ()  # these find the game's moves in notes

    @abstractmethod
    def start(self, roster: Roster, house_rules: frozenset[str]) -> T:
        """Return the table as it is before the first move."""

    @abstractmethod
    def apply(self, table: T, event: Event) -> T:
        """Return the table after an event. Never judge it, and ignore one that is of no use."""

    @abstractmethod
    def phrase(self, move: Move) -> str:
        """Write one of this game's moves in its notation, from the verb to the colon."""

    def objections(self, table: T, move: Move) -> Iterable[Breach]:
        """Check the rules that apply to every move, whatever its kind."""
        return ()

    def seating_problem(self, players: int, house_rules: frozenset[str]) -> Breach | None:
        """Say why this many players cannot play, if they cannot."""
        return None

    def consequences(self, table: T) -> Iterable[Event]:
        """Yield further events that follow from the table as a move has left it."""
        return ()

    def candidates(self, table: T) -> Iterable[Move | Opener]:
        """Yield moves worth suggesting, likeliest first. They need not be legal."""
        return ()

    def prompts(self, table: T) -> Prompts:
        """Give the moves' forms titles, labels and choices, beyond what their types give."""
        return {}

    def vocabulary(self, table: T) -> tuple[object, ...]:
        """List the parts of the table that the grammar looks at.

        While each is the same object, a line that repeats is not read again.
        """
        return (table,)

    def resolve_fields(self, table: T, move: Move) -> Move:
        """Check one of this game's typed moves, and spell its names as the table does.

        It must return what the move's line reads as, or raise `ParseError`. A game that leaves its
        checks to its grammar keeps this default, which writes the line and reads it.
        """
        return self._as_its_line_reads(table, move)

    def roll(self, table: T, move: Move, chance: Chance) -> Sequence[Move]:
        """Fill in the dice or cards that a move asked for. A deal becomes several moves."""
        return (move,)

    def gives_away(self, text: str) -> bool:
        """Whether prose, or a move's words, may tell a secret. Such text is kept private."""
        return False

    def audience(self, table: T, move: Move) -> Audience:
        """Say who may see the secret fields of a move and its events. By default, its maker may."""
        if seat := table.roster.find(move.by):
            return (seat.id,)
        return (GM,) if move.by == GM else ()

    def says_names(self, event: Event) -> bool:
        """Whether an event on the record makes its names public. A private account does not."""
        return bool(event.text) if isinstance(event, AccountGiven) else not is_private(event)

    def names_said(self, table: T, *events: Event) -> set[str]:
        """Return the names that these events make public, folded by `fold_thing`."""
        return {
            fold_thing(name)
            for event in events
            if not table.off_record and self.says_names(event)
            for field, mark in named_fields(type(event))
            if mark.said and (name := getattr(event, field))
        }

    def redact(self, step: Step, before: T, seat: str | None) -> Step:
        """Make any last change to a viewer's step, after the marked fields have been hidden."""
        return step

    def in_hindsight(self, steps: Sequence[Step]) -> Sequence[Step]:
        """Complete the lines of redacted steps with what later steps among them reveal."""
        return steps

    def plain_speech(self, line: str) -> Meaning | None:
        """Give the move and events of a line that only says who spoke, whatever the table.

        A step that has just these is stored without them. So an answer must never change.
        """
        return None

    def is_plain(self, step: Step) -> bool:
        return self.plain_speech(step.line) == (step.move, step.events)

    def kind_of(self, step: Step) -> str | None:
        """Say which of `kinds` a step is, if it is a message."""
        return None

    def marked(self, move: Move | None, kind: str) -> tuple[Move, str]:
        """Turn a message's move (prose has none) into another kind.

        Also return any text that must now go before its words.
        """
        raise NotImplementedError

    def made_private(self, move: Move, private: bool) -> Move | None:
        """Hide the whole move, or show it again. Return `None` if only its words can be hidden."""
        return None

    @property
    def moves(self) -> tuple[type[Move], ...]:
        return (*rules.rulebook.rules, *self.rulebook.rules)

    def resolve(self, table: T, move: Move) -> Move:
        """Check a typed move, and return it as it is decided and stored, without its words."""
        move = tidied(move)
        if isinstance(move, TableMove):
            move = resolve_table_move(table, move)
        else:
            move = self.resolve_fields(table, move)
        by, verb = self.grammar.mover(move.by, self._phrase_of(move), table)
        if isinstance(move, TableMove) != any(verb.read is v.read for v in table_notation.grammar):
            return self._as_its_line_reads(table, move)  # the game has its own use for the verb
        return replace(move, by=by)

    def _as_its_line_reads(self, table: T, move: Move) -> Move:
        line = Line(self.write(move)[1:])
        read = self.grammar.read(line, table)
        if line.slips:
            raise ParseError(str(line.slips[0]))
        return read

    def decide(self, table: T, move: Move) -> Outcomes:
        rule = rules.rulebook.rules.get(type(move)) or self.rulebook.rules[type(move)]
        return chain(self.objections(table, move), rule(table, move))

    def evolve(self, table: T, event: Event) -> T:
        is_common, has_names = _nature_of(type(event))
        after = evolve_table(table, cast(TableEvent, event)) if is_common else table
        after = self.apply(after, event)
        if table.off_record and (names := names_seated(event)):
            seated = dict.fromkeys((*table.seated_off_record, *names))
            after = replace(after, seated_off_record=tuple(seated))
        if has_names and (after is not table or table.secret_names):
            return self._with_secret_names(table, event, after)
        return after

    def _with_secret_names(self, before: T, event: Event, after: T) -> T:
        """A name is secret from when it comes to the table unsaid, until it is said."""
        new = set()
        for field, _ in named_fields(type(event)):
            name = getattr(event, field)
            if name and not before.has_name(name) and after.has_name(name):
                new.add(fold_thing(name))
        if not (new or before.secret_names):
            return after
        said = self.names_said(before, event)
        if new <= said and said.isdisjoint(before.secret_names):
            return after
        return replace(after, secret_names=(before.secret_names | new) - said)

    def write(self, move: Move) -> str:
        return self.grammar.line(move.by, self._phrase_of(move))

    def _phrase_of(self, move: Move) -> str:
        if isinstance(move, TableMove):
            return table_notation.phrase(move, self.grammar.quoted)
        return self.phrase(move)

    def with_move(self, step: Step, move: Move) -> Step:
        """Give the step this move, and the line that is written from it."""
        return replace(step, line=self.write(move), move=stored(move))

    @cached_property
    def has_hands(self) -> bool:
        """Whether its players keep cards from each other."""
        return any(isinstance(mark, Secret) for event in self.events for _, mark in marks_of(event))

    def move_of(self, step: Step) -> Move | None:
        """Return a step's move without its words, or `None` for prose or an unreadable move."""
        if not step.move:
            return self.old_lines.read(step.line, self._build) if self.old_lines else None
        try:
            return self._decode(bytes(step.move))
        except msgspec.ValidationError:
            return None

    def whole_move(self, step: Step, before: T) -> Move | None:
        """Like `move_of`, but read every field even of a line that format 1 stored."""
        if step.line and not step.move:
            return self.grammar.read(Line(step.line[1:]), before)
        return self.move_of(step)

    def _build(self, fields: dict[str, Any]) -> Move:
        return self._decode(msgspec.json.encode(fields))

    @cached_property
    def _decode(self) -> Callable[[bytes], Move]:
        return lru_cache(_MOVES_KEPT)(msgspec.json.Decoder(reduce(or_, self.moves)).decode)
