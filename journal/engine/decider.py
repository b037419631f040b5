"""Moves and events, what the rules make of a move, and where its dice come from."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Generic, NoReturn, Protocol, TypeVar, get_type_hints

from msgspec import Struct

from journal.engine.marks import OffRecord

# Moves, and what the rules make of them.


class Move(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type"):
    """What someone did. It is stored, so its tag and its fields are a file format."""

    needs_words: ClassVar[bool] = False
    invites_words: ClassVar[bool] = False  # it is suggested with its colon, though it needs none
    by: str
    words: str = ""


class Opener(Struct, frozen=True):
    """The start of a move that its player must finish."""

    by: str
    start: str
    kind: type[Move] | None = None  # whose form finishes it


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
T = TypeVar("T")
M = TypeVar("M", bound=Move)


class Rulebook(Generic[T]):
    """One function for each kind of move, found by the annotation of its `move` argument."""

    def __init__(self) -> None:
        self.rules: dict[type[Move], Callable[[T, Any], Outcomes]] = {}

    def __call__(self, rule: Callable[[T, M], Outcomes]) -> Callable[[T, M], Outcomes]:
        self.rules[get_type_hints(rule)["move"]] = rule
        return rule


def first(*breaches: Breach | None) -> Outcomes:
    """The first breach only: the others would tell of the same slip."""
    for breach in breaches:
        if breach:
            yield breach
            return


def events_in(namespace: dict[str, Any]) -> tuple[type[Event], ...]:
    """The event classes of a module, given its `vars()`."""
    classes = (each for each in namespace.values() if isinstance(each, type))
    return tuple(each for each in classes if issubclass(each, Event) and hasattr(each, "topic"))


# Where dice and cards come from. Games only ever receive one of these.


class Chance(Protocol):
    """The part of `random.Random` that a game may use."""

    def randint(self, a: int, b: int) -> int: ...

    def sample(self, population: Sequence[T], k: int) -> list[T]: ...


class NoChance:
    """What a log gets: it records what fell, and never rolls or draws."""

    def randint(self, a: int, b: int) -> NoReturn:
        raise ParseError("a log never rolls: write the faces that fell, or ? if nobody knows")

    def sample(self, population: Sequence[T], k: int) -> NoReturn:
        raise ParseError("a log never draws: write the cards that fell, or ? if nobody knows")
