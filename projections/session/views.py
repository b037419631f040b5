"""What a session's log says, step by step, under the session's own names."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from msgspec import Struct, to_builtins

from journal.engine.source import Source, split_source
from journal.engine.step import Recorder
from journal.engine.table.state import Seat
from journal.errors import NotFound, Problem
from journal.session.replay import Moment, Replay
from projections.games import lens_of
from projections.lens import Change, Json
from projections.model.history import History
from projections.model.slugs import find, find_seat, id_of
from projections.session.histories import histories
from projections.session.table_changes import table_change


class Character(TypedDict):
    """Each game adds fields of its own."""

    id: str
    name: str


class State(TypedDict):
    """Each game adds fields of its own."""

    game: str
    step: int
    steps: int
    over: bool
    characters: list[Character]


class StepChange(Struct):
    text: str
    characters: list[str]
    memento: str | None
    field: str | None
    before: Any
    after: Any

    @classmethod
    def of(cls, change: Change, moment: Moment) -> "StepChange":
        seats = moment.after.roster.seats
        characters = [id_of(seats[seat].name) for seat in change.seats]
        thing = change.thing and id_of(change.thing)
        return cls(change.text, characters, thing, change.field, change.before, change.after)


class StepView(Struct):
    step: int
    id: str
    kind: Literal["move", "prose"]
    message_kind: str | None
    text: str
    move: str | None
    words: str
    source: Source | None
    recorded_by: Recorder | None
    events: list[str]
    changes: list[StepChange]
    flags: list[Problem]


def state(replay: Replay) -> Json:
    """What is on the table."""
    place = {"game": replay.header.game, "step": replay.step, "steps": len(replay.steps)}
    return place | lens_of(replay).state(replay.table)


def steps(replay: Replay, after: int = 0) -> Iterator[Json]:
    """Each step up to the replay's own, with what it changed, as plain JSON."""
    return map(to_builtins, step_views(replay, after))


def step_views(replay: Replay, after: int = 0) -> Iterator[StepView]:
    for moment in replay.moments(after):
        step = moment.step
        yield StepView(
            step=moment.number,
            id=step.id,
            kind="move" if step.line else "prose",
            message_kind=(kind := replay.game.kind_of(step)) and str(kind),
            text=step.text,
            move=step.line or None,
            words=split_source(step.words)[0],
            source=step.origin,
            recorded_by=step.recorder,
            events=[event.topic for event in step.events],
            changes=[StepChange.of(change, moment) for change in changes(replay, moment)],
            flags=[Problem(f.line, f.rule, f.message, moment.number) for f in step.flags],
        )


def find_history(known: list[History], wanted: str, noun: str) -> History:
    """By its name, its exact name, or the id of either."""
    names = {history.also_called: history for history in known if history.also_called}
    names |= {history.name: history for history in known}
    return names[find(wanted, names, str, noun)]


def name_of(replay: Replay, subject: str, wanted: str) -> str:
    """A character's or a memento's own name, from any that it is known by."""
    if subject == "character":
        return find_character(replay, wanted)[0].name
    return find_history(histories(replay), wanted, lens_of(replay).thing).name


def find_character(replay: Replay, wanted: str) -> tuple[Seat, Json]:
    if not replay.table.roster.find(wanted) and replay.tables[-1].roster.find(wanted):
        raise NotFound(f"{wanted} has not come into the game by step {replay.step}")
    seat = find_seat(wanted, replay.table.roster)
    for character in lens_of(replay).state(replay.table)["characters"]:
        if character["name"] == seat.name:
            return seat, character
    raise NotFound(f"{seat.player} has no character at step {replay.step}")


def changes(replay: Replay, moment: Moment) -> Iterator[Change]:
    for each in replay.event_by_event(moment):
        if change := lens_of(replay).change(*each) or table_change(*each):
            yield change
