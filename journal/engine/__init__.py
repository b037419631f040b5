"""What a game is made of: moves, events, a table and a grammar. A game needs no other import."""

from journal.engine.decider import (
    Audience,
    Breach,
    Chance,
    Event,
    HidesMove,
    Move,
    OffRecord,
    Opener,
    Outcomes,
    ParseError,
    Reminder,
    Rulebook,
    Secret,
    Worded,
    events_in,
    first,
)
from journal.engine.game import Game
from journal.engine.grammar import Actor, Grammar
from journal.engine.line_scanner import Line
from journal.engine.names import GM, TABLE, check_room
from journal.engine.prompts import Ask, Choice, Prompt, Prompts, among
from journal.engine.step import Step
from journal.engine.table.moves import TableMove
from journal.engine.table.state import Roster, Seat, Table
from journal.engine.table_notation import grammar as table_grammar
from journal.engine.table_notation import read_person

__all__ = [
    "GM",
    "TABLE",
    "Actor",
    "Ask",
    "Audience",
    "Breach",
    "Chance",
    "Choice",
    "Event",
    "Game",
    "Grammar",
    "HidesMove",
    "Line",
    "Move",
    "OffRecord",
    "Opener",
    "Outcomes",
    "ParseError",
    "Prompt",
    "Prompts",
    "Reminder",
    "Roster",
    "Rulebook",
    "Seat",
    "Secret",
    "Step",
    "Table",
    "TableMove",
    "Worded",
    "among",
    "check_room",
    "events_in",
    "first",
    "read_person",
    "table_grammar",
]
