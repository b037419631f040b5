"""The next move: those that could be made, their forms, and what the rules make of one."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import chain, islice
from operator import or_
from typing import Any, Literal

import msgspec
from msgspec import NODEFAULT, Struct, inspect, to_builtins
from msgspec.structs import replace

from journal.engine.decider import Breach, Move, Opener, ParseError
from journal.engine.game import Game
from journal.engine.grammar import Actor
from journal.engine.names import GM, TABLE
from journal.engine.prompts import Ask, Choice, Prompt, Room, among
from journal.engine.table.moves import PlayFor
from journal.engine.table_notation import candidates, prompts
from journal.engine.typed_moves import tidied, with_names
from journal.errors import Problem, Refused, refusal
from journal.logfile.log import Entry, read_entries, read_words
from journal.logfile.text import COLOUR, check_size, clean, with_move_escaped
from journal.session.redaction import Viewer
from journal.session.referee import KnownLines, Referee
from journal.session.replay import Replay

Typing = Literal["text", "number", "words"]

_DICE = random.SystemRandom()
_MOST_CANDIDATES = 3_000
_TYPING: dict[type[inspect.Type], Typing] = {inspect.StrType: "text", inspect.IntType: "number"}
_LABELS = {"roll": "Roll for me"}
_YES_OR_NO = [Choice(True, "Yes"), Choice(False, "No")]


def suggestions(replay: Replay, player: Viewer | None = None) -> list[str]:
    """List legal lines, and the starts of lines that need more. A `player` gets only their own."""
    game, lines = replay.game, []
    for move in next_moves(replay, player):
        if isinstance(move, Move):
            lines.append(
                game.write(move) + (": " if move.needs_words or move.invites_words else "")
            )
        else:
            lines.append(f"@{game.grammar.quoted(move.by)} {move.start}")
    return list(dict.fromkeys(lines))


def next_moves(replay: Replay, player: Viewer | None = None) -> Iterator[Move | Opener]:
    game, table = replay.game, replay.table
    for move in islice(chain(game.candidates(table), candidates(table)), _MOST_CANDIDATES):
        theirs = not player or player.is_called(move.by, table.roster)
        if theirs and (isinstance(move, Opener) or _is_legal(replay, move)):
            yield move


def _is_legal(replay: Replay, move: Move) -> bool:
    try:
        rolled = replay.game.roll(replay.table, move, random.Random(0))[0]
        return not any(
            isinstance(outcome, Breach) and outcome.about not in replay.table.doubts
            for outcome in replay.game.decide(replay.table, rolled)
        )
    except ParseError:
        return False


# A form for each of a game's moves, made from its type and from what is on the table.


class Field(Struct, frozen=True):
    """A value is one of `choices`, is typed, or is made of `parts`. With `many`, it is a list."""

    name: str
    label: str
    required: bool
    default: Any
    rare: bool
    choices: list[Choice]
    typed: Typing | None
    parts: "list[Field]"
    many: bool = False
    most: int | None = None  # if it is set, a list of one is sent as a bare value
    instead: list[Choice] = []  # choices that replace the whole list
    room: list[Room] = []  # how many choices the rules allow; the first that fits counts


class Form(Struct, frozen=True):
    type: str
    title: str
    hint: str
    fields: list[Field]
    next: list[dict[str, Any]]  # moves of this type, whole or begun, that could come next


def forms(replay: Replay, player: Viewer | None = None) -> list[Form]:
    """List the forms of the game's moves, then of the common ones. A `player` gets their own."""
    game, table = replay.game, replay.table
    own = dict.fromkeys(game.rulebook.rules, Prompt())
    given = game.prompts(table)
    # The game's prompts come first, in the order of play, and again last, so that they prevail.
    prompted = {**given, **own, **prompts(table), **given}
    ahead, anyone = _ahead(replay, player), _anyone(replay)
    found = []
    for kind, prompt in prompted.items():
        if prompt is None or (player and kind is PlayFor):
            continue
        by = prompt.asks.get("by", anyone)
        if player:
            theirs = [c for c in by.choices or () if player.is_called(str(c.value), table.roster)]
            if not theirs:
                continue
            by = Ask(by.label, theirs)
        found.append(_form(kind, replace(prompt, asks={**prompt.asks, "by": by}), ahead[kind]))
    return found


def _anyone(replay: Replay) -> Ask:
    """Ask who moves, offering everyone whom any of the game's verbs allows."""
    actors = {actor for verb in replay.game.grammar for actor in verb.actors}
    seats = (seat.name for seat in replay.table.roster.seats.values())
    return Ask("Who", among((*seats, *([GM] if Actor.GM in actors else []), TABLE)))


def _ahead(replay: Replay, player: Viewer | None) -> dict[type[Move] | None, list[dict[str, Any]]]:
    ahead: dict[type[Move] | None, list[dict[str, Any]]] = defaultdict(list)
    for move in next_moves(replay, player):
        if isinstance(move, Move):
            ahead[type(move)].append(to_builtins(move))
        else:
            ahead[move.kind].append({"by": move.by})
    return ahead


def _form(kind: type[Move], prompt: Prompt, ahead: list[dict[str, Any]]) -> Form:
    shape = _shape(kind)
    fields = {part.name: _field(part, prompt.asks, part.name) for part in shape.fields}
    by, words = fields.pop("by"), fields.pop("words")
    words = replace(words, typed="words", required=kind.needs_words)
    title = prompt.title or _label(str(shape.tag))
    return Form(str(shape.tag), title, prompt.hint, [by, *fields.values(), words], ahead)


@cache
def _shape(kind: type[Move]) -> inspect.StructType:
    shape = inspect.type_info(kind)
    assert isinstance(shape, inspect.StructType)
    return shape


def _field(field: inspect.Field, asks: Mapping[str, Ask], path: str) -> Field:
    ask, whole = asks.get(path, Ask()), _alternatives(field.type)
    default = None if field.default is NODEFAULT else field.default
    items, many, most = whole, False, None
    for kind in whole:
        if isinstance(kind, inspect.VarTupleType):
            items, many = _alternatives(kind.item_type), True
        elif isinstance(kind, inspect.TupleType):
            items, many, most = _alternatives(kind.item_types[0]), True, len(kind.item_types)
    choices = _listed(items)
    if ask.choices is not None:
        told = {choice.value for choice in ask.choices}
        choices = [*ask.choices, *(choice for choice in choices if choice.value not in told)]
    # Where leaving a field out gives `None`, that needs no choice of its own.
    if inspect.NoneType() in items and (many or field.default is not None):
        choices.append(Choice(None, ask.none))
    typed = next((_TYPING[type(item)] for item in items if type(item) in _TYPING), None)
    parts = next((item.fields for item in items if isinstance(item, inspect.StructType)), ())
    return Field(
        field.encode_name,
        ask.label or _label(field.name),
        required=field.required and not ask.may_be_empty,
        default=() if ask.may_be_empty else default,
        rare=ask.rare,
        choices=choices,
        typed=typed if ask.choices is None or ask.open else None,
        parts=[_field(part, asks, f"{path}.{part.name}") for part in parts],
        many=many,
        most=most,
        instead=_listed(whole) if many else [],
        room=list(ask.room),
    )


def _alternatives(kind: inspect.Type) -> tuple[inspect.Type, ...]:
    return kind.types if isinstance(kind, inspect.UnionType) else (kind,)


def _listed(kinds: tuple[inspect.Type, ...]) -> list[Choice]:
    """List the values that literal and boolean types allow."""
    choices = []
    for kind in kinds:
        if isinstance(kind, inspect.LiteralType):
            choices += [Choice(value, _label(str(value))) for value in kind.values]
        elif isinstance(kind, inspect.BoolType):
            choices += _YES_OR_NO
    return choices


def _label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


# A move that someone sends, as text or typed, and what the rules would make of it.


@dataclass(frozen=True)
class Tried:
    """A `readable` move's problems are broken rules, which can be kept as played."""

    text: str | None
    problems: list[Problem]
    warnings: list[Problem] = field(default_factory=list)
    readable: bool = False


def try_move(replay: Replay, move: str | Mapping[str, Any]) -> Tried:
    """Try a move after the replay's step, storing nothing. Dice that it rolls are not shown."""
    text = None
    try:
        text, sent = as_sent(replay.game, move)
        referee = decided(replay, entries_in(sent))
    except Refused as error:
        return Tried(text, list(error.problems))
    return Tried(text, referee.errors + referee.breaches, referee.warnings, not referee.errors)


def decided(latest: Replay, entries: list[Entry], lines: KnownLines | None = None) -> Referee:
    referee = Referee(latest.game, latest.table, _DICE, after=latest.step, lines=lines)
    referee.take_all(entries)
    return referee


def entries_in(move: str | Entry) -> list[Entry]:
    if isinstance(move, Entry):
        return [move]
    check_size(len(move))
    if not (entries := read_entries(clean(COLOUR.sub("", move)))):
        raise refusal("there is nothing to record: send a move or a paragraph")
    return entries


def as_sent(game: Game[Any], move: str | Mapping[str, Any]) -> tuple[str, str | Entry]:
    """Return the move's text, which identifies a retry, and the text or entry to decide."""
    if isinstance(move, str):
        return move, move
    entry = typed_entry(game, move)
    return entry.text, entry


def typed_entry(game: Game[Any], fields: Mapping[str, Any]) -> Entry:
    try:
        move: Move = msgspec.convert(fields, _any_move(game))
        check_size(len(move.words))
        words = read_words(_held_together(clean(move.words)))
        return Entry.of(game, tidied(with_names(move, clean)), words, line=1)
    except (msgspec.ValidationError, ParseError, UnicodeError) as error:
        raise refusal(f"this is not a move of {game.name}: {error}") from None


def _held_together(words: str) -> str:
    """Escape the lines that would end a move's words in a log: blank ones, and those with an @."""
    first, *more = words.strip().split("\n")
    lines = (line if line.replace("\u200b", "").strip() else "\\" for line in more)
    return "\n".join([first, *map(with_move_escaped, lines)])


@cache
def _any_move(game: Game[Any]) -> Any:
    return reduce(or_, game.moves)
