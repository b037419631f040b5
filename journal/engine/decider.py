"""Moves and events, the marks on their fields, and what a rule can yield.

A mark says who may see a field, or what kind of name it holds:

    class Draw(Move, frozen=True, tag="draw"):
        card: Annotated[str | None, Secret()]
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    NoReturn,
    Protocol,
    TypeVar,
    get_args,
    get_type_hints,
)

from msgspec import UNSET, Struct
from msgspec.structs import replace

S = TypeVar("S", bound=Struct)
T = TypeVar("T")
E = TypeVar("E", bound="Event")
M = TypeVar("M", bound="Move")

# The ids of seats, with `GM` for the GM's. `None` is everyone, spectators included.
Audience = tuple[str, ...] | None

# These fields usually hold prose or a game's own terms, which a name may match by chance.
_NOT_NAMES = frozenset(
    {"text", "when", "reason", "how", "manner", "status", "about", "trait", "pronoun", "what"}
)


class Mark(Struct, frozen=True):
    """A mark goes in `Annotated`, around the whole type of a move's or an event's own field."""


class Blanking(Mark, frozen=True):
    """A hidden value is shown as `instead`. By default that is `None`, or one for each item."""

    instead: object = UNSET

    def blank(self, value: object) -> object:
        if self.instead is not UNSET:
            return self.instead
        return (None,) * len(value) if isinstance(value, tuple) else None


class Secret(Blanking, frozen=True):
    """Only the move's audience sees this field."""


class OffRecord(Blanking, frozen=True):
    """No viewer sees this field if the move was made off the record."""


class Named(Mark, frozen=True):
    """This field of an event holds a name, which no viewer sees until it is said on the record.

    Until then the event is hidden, or if later events depend on it, shown with `instead`.
    A name that the rules may have filled in is not `said`, and shows only if the line has it too.
    """

    instead: object = UNSET
    said: bool = True


class Person(Mark, frozen=True):
    """This field of an event holds the name of a seat, a player or a character, or several."""


class Thing(Mark, frozen=True):
    """This field of an event holds the name of an object, or of a remembered event."""


Holds = type[Person | Thing] | None


class HidesMove(Mark, frozen=True):
    """If this field is true, only the audience sees the move. Off the record, no viewer does.

    Its events go with it, so they must change nothing that later events depend on.
    """


@cache
def marks_of(kind: type[Struct]) -> tuple[tuple[str, Mark], ...]:
    """List a type's marks as (field, mark). Refuse one that is nested inside a field's type."""
    hints = get_type_hints(kind, include_extras=True)
    found = []
    for name in kind.__struct_fields__:
        own = [
            extra for extra in getattr(hints[name], "__metadata__", ()) if isinstance(extra, Mark)
        ]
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


def needs_audience(*structs: Struct) -> bool:
    """Whether any of these moves or events holds something for its audience only."""
    for struct in structs:
        for name, mark in _audience_marks(type(struct)):
            if isinstance(mark, Secret) or getattr(struct, name):
                return True
    return False


@cache
def _audience_marks(kind: type[Struct]) -> tuple[tuple[str, Mark], ...]:
    return tuple(each for each in marks_of(kind) if isinstance(each[1], Secret | HidesMove))


def is_private(move: Struct) -> bool:
    """Whether the whole move is for its audience only, as a whisper is."""
    marks = _audience_marks(type(move))
    return any(isinstance(mark, HidesMove) and getattr(move, name) for name, mark in marks)


def shown(struct: S, *, in_audience: bool, off_record: bool) -> S | None:
    """Return what a viewer sees of a move or an event, or `None` if it is hidden whole."""
    for name, mark in marks_of(type(struct)):
        value = getattr(struct, name)
        match mark:
            case HidesMove() if off_record or (value and not in_audience):
                return None
            case Secret() if not in_audience:
                struct = replace(struct, **{name: mark.blank(value)})
            case OffRecord() if off_record:
                struct = replace(struct, **{name: mark.blank(value)})
    return struct


@cache
def named_fields(kind: type[Struct]) -> tuple[tuple[str, Named], ...]:
    return tuple((field, mark) for field, mark in marks_of(kind) if isinstance(mark, Named))


@cache
def name_fields(kind: type[Struct], game: tuple[type[Struct], ...]) -> list[tuple[str, Holds]]:
    """List an event's fields that hold a `Person` or a `Thing`. `game` is all its game's events.

    If a game marks no field, any field of its own events may hold either.
    """

    def marked(kind: type[Struct]) -> list[tuple[str, Holds]]:
        return [(field, type(m)) for field, m in marks_of(kind) if isinstance(m, Person | Thing)]

    if kind not in game or any(map(marked, game)):
        return marked(kind)
    return [(field, None) for field in kind.__struct_fields__ if field not in _NOT_NAMES]


def without_names(event: S, is_secret: Callable[[str, Named], bool]) -> S | None:
    """Replace the event's secret names. Return `None` if one of them has no replacement."""
    for field, mark in named_fields(type(event)):
        if (name := getattr(event, field)) and is_secret(name, mark):
            if mark.instead is UNSET:
                return None
            event = replace(event, **{field: mark.instead})
    return event


# Moves, and what the rules make of them.


class Move(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type"):
    """What someone did. It is stored, so its tag and its fields are a file format."""

    needs_words: ClassVar[bool] = False
    invites_words: ClassVar[bool] = False  # it is suggested with a colon, but words are optional
    by: str
    words: str = ""


class Opener(Struct, frozen=True):
    """The start of a move that its player must finish."""

    by: str
    start: str
    kind: type[Move] | None = None  # the kind of move whose form finishes it


class Event(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """One stored fact. Its topic and fields are a file format: change them only by upcasting."""

    topic: ClassVar[str]
    schema: ClassVar[int] = 1
    # The oldest schema that reads as this one, because only optional fields were added since.
    compatible_since: ClassVar[int | None] = None


class Worded(Event, frozen=True, kw_only=True):
    """An event that carries its move's words, which are private when off the record."""

    text: Annotated[str, OffRecord(instead="")] = ""


class Breach(Struct, frozen=True):
    """A broken rule: refused by default, flagged when recorded as played.

    `about` names the fact that the breach rests on. A fact in doubt is no ground for a breach,
    and a kept breach puts its fact in doubt, so one slip gives one flag. An `excuse` is a doubt
    that pardons the breach in the same way, but that the breach does not raise.
    """

    rule: str
    message: str
    about: str | None = None
    excuse: str | None = None
    secret: bool = False


class Reminder(Struct, frozen=True):
    """Something worth saying that breaks no rule."""

    rule: str
    message: str


class ParseError(Exception):
    """A move that cannot be kept even as played, because nobody can tell what it means."""

    def __init__(self, message: str, rule: str = "LOG") -> None:
        super().__init__(message)
        self.rule = rule


Outcomes = Iterator[Event | Breach | Reminder]


class Rulebook(Generic[T]):
    """One function for each kind of move, found by the annotation of its `move` argument."""

    def __init__(self) -> None:
        self.rules: dict[type[Move], Callable[[T, Any], Outcomes]] = {}

    def __call__(self, rule: Callable[[T, M], Outcomes]) -> Callable[[T, M], Outcomes]:
        self.rules[get_type_hints(rule)["move"]] = rule
        return rule


class Changes(Generic[T]):
    """One function for each kind of event that changes a table, found as a `Rulebook` finds rules.

    A `match` does the same, but each case that it passes costs as much as copying the table.
    """

    def __init__(self) -> None:
        self._changes: dict[type[Event], Callable[[T, Any], T]] = {}

    def __call__(self, change: Callable[[T, E], T]) -> Callable[[T, E], T]:
        hint = get_type_hints(change)["event"]
        self._changes |= dict.fromkeys(get_args(hint) or [hint], change)
        return change

    def apply(self, table: T, event: Event) -> T:
        change = self._changes.get(type(event))
        return change(table, event) if change else table


def first(*breaches: Breach | None) -> Outcomes:
    """Yield only the first breach, since the others would report the same mistake."""
    for breach in breaches:
        if breach:
            yield breach
            return


def events_in(namespace: dict[str, Any]) -> tuple[type[Event], ...]:
    """List the event classes of a module, given its `vars()`."""
    classes = (value for value in namespace.values() if isinstance(value, type))
    return tuple(kind for kind in classes if issubclass(kind, Event) and hasattr(kind, "topic"))


class Chance(Protocol):
    """The source of a game's dice and cards: the part of `random.Random` that it may use."""

    def randint(self, a: int, b: int) -> int: ...

    def sample(self, population: Sequence[T], k: int) -> list[T]: ...


class NoChance:
    """The `Chance` that a log gets. A log records what fell, so it never rolls or draws."""

    def randint(self, a: int, b: int) -> NoReturn:
        raise ParseError("a log never rolls: write the faces that fell, or ? if nobody knows")

    def sample(self, population: Sequence[T], k: int) -> NoReturn:
        raise ParseError("a log never draws: write the cards that fell, or ? if nobody knows")
