"""Checking a move that was built in code or sent as JSON, and so was never read from a line.

A game spells each name in it as the table does, and refuses whatever no line could have said.
The move is then the one that its line reads as, so an exported log gives the same steps.
"""

from collections.abc import Callable, Mapping, Sized
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from journal import limits
from journal.engine.dates import read_date
from journal.engine.decider import Move, ParseError
from journal.engine.line_scanner import Unknown
from journal.engine.names import check_room, fold, fold_thing, tidy
from journal.engine.table import moves as m
from journal.engine.table.state import Table

M = TypeVar("M", bound=Move)


def with_names(move: M, change: Callable[[str], str]) -> M:
    """Apply `change` to every string in a move, however deep, and drop the move's words."""

    def changed(value: Any) -> Any:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, tuple):
            return tuple(map(changed, value))
        if isinstance(value, Struct):
            fields = asdict(value).items()
            return type(value)(**{name: changed(old) for name, old in fields if name != "words"})
        return value

    return changed(move)  # type: ignore[no-any-return]


def tidied(move: M) -> M:
    """Tidy a move's names. A blank or "?" stays, since it can mean nothing or forgotten."""
    return with_names(move, lambda name: name if name in ("", "?") else tidy(name))


def find(name: str, known: Mapping[str, str]) -> str | None:
    """Find the table's spelling of a name. `known` is keyed by `fold`."""
    return known.get(fold(name)) or known.get(fold_thing(name))


def known(name: str, names: Mapping[str, str], what: str) -> str:
    if found := find(name, names):
        return found
    raise Unknown.among(names.values(), name, f"there is no {what}")


def person(table: Table, name: str) -> str:
    return known(name, table.roster.people, "player or character")


def optional(name: str | None) -> str | None:
    return tidy(name) if name else None


def check_some(values: Sized, what: str) -> None:
    if not values:
        raise ParseError(f"this move needs {what}")


def check_numbers(*numbers: object) -> None:
    """Refuse a number with too many digits. Other values, such as a forgotten die, pass."""
    if any(isinstance(n, int) and len(str(n)) > limits.DIGITS for n in numbers):
        raise ParseError(f"a number can have at most {limits.DIGITS} digits", "LIMIT")


def check_dice(faces: tuple[int | None, ...] | str) -> None:
    check_room(len(faces), "dice in a move", limits.DICE)
    check_numbers(*faces)


def resolve_table_move(table: Table, move: m.TableMove) -> Move:
    match move:
        case m.PlayFor(player):
            return m.PlayFor(person(table, player), by=move.by)
        case m.Alias(alias):
            return m.Alias(tidy(alias), by=move.by)
        case m.Meet(date):
            return m.Meet(read_date(date), by=move.by)
        case m.Tell(subject):
            return type(move)(tidy(subject), by=move.by)
        case m.Believe(whom, subject):
            whom = table.roster.people.get(fold(whom)) or tidy(whom)
            return m.Believe(whom, tidy(subject), by=move.by)
    return move
