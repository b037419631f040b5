"""What a session hands on to its campaign, in words that every game shares.

A fact names people and things as its own session does.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict

from msgspec import Struct

from journal.engine.game import TABLE_TALK
from journal.engine.step import Step, split_source
from journal.engine.table.events import AccountBelieved, AccountGiven, TableEvent
from journal.session.replay import Moment, Replay
from projections.model.text import story_text


class Place(TypedDict):
    step: int
    step_id: str
    why: str


def at(moment: Moment) -> Place:
    """Return the fields that say where a fact arose, as in `Died("Odo", **at(moment))`."""
    why = split_source(moment.step.text)[0].removesuffix(":")
    return Place(step=moment.number, step_id=moment.step.id, why=why)


class Fact(Struct, frozen=True, kw_only=True):
    step: int
    step_id: str
    why: str  # the move

    @property
    def people(self) -> Iterator[str]:
        for key in ("who", "by", "whom", "givers", "holders", "between"):
            names = getattr(self, key, ())
            yield from [names] if isinstance(names, str) else names


class Counted(Fact, frozen=True):
    """A counter changes by `amount` or, with `sets`, becomes that amount."""

    who: str
    counter: str
    amount: int
    sets: bool = False


class Appeared(Fact, frozen=True):
    """An object is put on the table, where nobody holds it."""

    thing: str
    status: str
    brought_by: str | None = None
    description: str | None = None
    kind: str | None = None  # what the table calls it, if `thing` is a more exact name


class Passed(Fact, frozen=True):
    """An object changes hands. One that is `common`, such as a rope, has many like it."""

    thing: str
    givers: tuple[str, ...]
    holders: tuple[str, ...]
    status: str
    reason: str
    words: str = ""
    common: bool = False


class Told(Fact, frozen=True):
    by: str
    subject: str
    about: Literal["object", "event"]
    text: str


class Believed(Fact, frozen=True):
    whom: str
    subject: str


class Tied(Fact, frozen=True):
    """A bond or rivalry is formed. A later fact with the same `tie` replaces this one."""

    tie: int
    kind: Literal["bond", "rivalry"]
    between: tuple[str, ...]
    views: tuple[tuple[str, str], ...]  # who said what of it


class Died(Fact, frozen=True):
    who: str


class Noted(Fact, frozen=True):
    """A change to a sheet that ends with its session, such as a passing wound."""

    who: str
    text: str
    field: str
    before: object = None
    after: object = None


def accounts(replay: Replay, moment: Moment) -> Iterator[Told | Believed]:
    """Yield the accounts and beliefs that the moves shared by all games have recorded."""
    seats = replay.table.roster.seats
    for event in moment.step.events:
        match event:
            case AccountGiven(seat, subject, about, text=text):
                yield Told(seats[seat].name, subject, about, story_text(text), **at(moment))
            case AccountBelieved(seat, subject):
                yield Believed(seats[seat].name if seat in seats else seat, subject, **at(moment))


def is_in_story(replay: Replay, step: Step) -> bool:
    """Whether a player's step is her character's. Table talk and arrivals are her own."""
    is_about_the_table = bool(step.events) and isinstance(step.events[0], TableEvent)
    return not is_about_the_table and replay.game.kind_of(step) != TABLE_TALK


def things_by_step(facts: Iterable[Fact]) -> dict[str, list[str]]:
    """List the objects that change hands or are spoken of, by the step's id."""
    things: dict[str, list[str]] = {}
    for fact in facts:
        match fact:
            case Passed(name) | Told(_, name, "object"):
                things.setdefault(fact.step_id, []).append(name)
    return things
