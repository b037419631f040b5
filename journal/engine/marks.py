"""Marks that say which fields of a move or an event are secret, and from whom.

class Draw(Move, frozen=True, tag="draw"):
    card: Annotated[str | None, Secret()]
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from msgspec import UNSET, Struct
from msgspec.structs import replace

S = TypeVar("S", bound=Struct)

# The ids of seats, with `GM` for the GM's. `None` is everyone, spectators included.
Audience = tuple[str, ...] | None


class Mark:
    """Goes in `Annotated`, around the whole type of a move's or an event's own field."""


@dataclass(frozen=True)
class Blanking(Mark):
    """A hidden value is shown as `instead`. By default that is `None`, or one for each item."""

    instead: object = UNSET

    def blank(self, value: object) -> object:
        if self.instead is not UNSET:
            return self.instead
        return (None,) * len(value) if isinstance(value, tuple) else None


class Secret(Blanking):
    """Only the move's audience sees this field."""


class OffRecord(Blanking):
    """No viewer sees this field if the move was made off the record."""


@dataclass(frozen=True)
class Named(Mark):
    """This field of an event holds a name, which no viewer sees until it is said on the record.

    Until then the event is hidden, or if later events depend on it, shown with `instead`.
    A name that the rules may have filled in is not `said`, and shows only if the line has it too.
    """

    instead: object = UNSET
    said: bool = True


@dataclass(frozen=True)
class Person(Mark):
    """This field of an event holds the name of a seat, a player or a character, or several."""


@dataclass(frozen=True)
class Thing(Mark):
    """This field of an event holds the name of an object, or of an event that is told of."""


Holds = type[Person | Thing] | None

# Fields that usually hold words or a game's own terms, which a name may happen to match.
_NOT_NAMES = frozenset(
    {"text", "when", "reason", "how", "manner", "status", "about", "trait", "pronoun", "what"}
)


class HidesMove(Mark):
    """If this field is true, only the audience sees the move. Off the record, no viewer does.

    Its events go with it, so they must change nothing that later events depend on.
    """


@cache
def marks_of(kind: type[Struct]) -> tuple[tuple[str, Mark], ...]:
    """Each mark of a type, after the name of its field."""
    hints = get_type_hints(kind, include_extras=True)
    found = []
    for name in kind.__struct_fields__:
        own = [each for each in getattr(hints[name], "__metadata__", ()) if isinstance(each, Mark)]
        if own != list(_marks_within(hints[name], set())):
            raise TypeError(
                f"{kind.__name__}.{name} has a mark that would hide nothing: "
                "mark the whole field, as in Annotated[str | None, Secret()]"
            )
        found += [(name, mark) for mark in own]
    return tuple(found)


def _marks_within(hint: Any, visited: set[type]) -> Iterator[object]:
    if isinstance(hint, Mark) or (isinstance(hint, type) and issubclass(hint, Mark)):
        yield hint
    elif isinstance(hint, type) and issubclass(hint, Struct) and hint not in visited:
        for inner in get_type_hints(hint, include_extras=True).values():
            yield from _marks_within(inner, visited | {hint})
    else:
        for inner in get_args(hint):
            yield from _marks_within(inner, visited)


def needs_audience(*facts: Struct) -> bool:
    """Whether any of these holds something that is for its audience only."""
    for fact in facts:
        for name, mark in marks_of(type(fact)):
            if isinstance(mark, Secret) or (isinstance(mark, HidesMove) and getattr(fact, name)):
                return True
    return False


def is_private(move: Struct) -> bool:
    """Whether the whole move is for its audience only, as a whisper is."""
    marks = marks_of(type(move))
    return any(isinstance(mark, HidesMove) and getattr(move, name) for name, mark in marks)


def shown(fact: S, *, in_audience: bool, off_record: bool) -> S | None:
    """What a viewer sees of a move or an event, or `None` if the whole move is hidden."""
    for name, mark in marks_of(type(fact)):
        value = getattr(fact, name)
        match mark:
            case HidesMove() if off_record or (value and not in_audience):
                return None
            case Secret() if not in_audience:
                fact = replace(fact, **{name: mark.blank(value)})
            case OffRecord() if off_record:
                fact = replace(fact, **{name: mark.blank(value)})
    return fact


@cache
def named_fields(kind: type[Struct]) -> tuple[tuple[str, Named], ...]:
    return tuple((field, mark) for field, mark in marks_of(kind) if isinstance(mark, Named))


@cache
def name_fields(kind: type[Struct], game: tuple[type[Struct], ...]) -> list[tuple[str, Holds]]:
    """An event's fields that hold a `Person` or a `Thing`, given all the events of its game.

    If a game marks none, any field of its own events may hold either.
    """

    def marked(kind: type[Struct]) -> list[tuple[str, Holds]]:
        return [(field, type(m)) for field, m in marks_of(kind) if isinstance(m, Person | Thing)]

    if kind not in game or any(map(marked, game)):
        return marked(kind)
    return [(field, None) for field in kind.__struct_fields__ if field not in _NOT_NAMES]


def without_names(event: S, is_secret: Callable[[str, Named], bool]) -> S | None:
    """The event without its secret names, or `None` if it means nothing without them."""
    for field, mark in named_fields(type(event)):
        if (name := getattr(event, field)) and is_secret(name, mark):
            if mark.instead is UNSET:
                return None
            event = replace(event, **{field: mark.instead})
    return event
