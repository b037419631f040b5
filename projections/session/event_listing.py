"""The events themselves."""

from collections.abc import Iterator
from itertools import islice

from msgspec import UNSET, Struct, UnsetType, json

from journal.engine.decider import Event
from journal.session.aggregate import Session
from journal.session.replay import Replay
from journal.session.step_order import facts_of
from projections.lens import Json


class CausedEvent(Struct):
    name: str
    step: int | None
    data: Json


class ListedEvent(CausedEvent):
    """Only the stored events have a time and a hash."""

    position: int
    schema_version: int
    step_id: str | None
    at: str | UnsetType = UNSET
    hash: str | UnsetType = UNSET


def stored_events(session: Session, after: int = 0) -> Iterator[ListedEvent]:
    """Every event as stored, amendments and hashes included. For archivists only."""
    numbers = {step.id: number for number, step in enumerate(session.latest.steps, 1)}
    for index in range(after, session.version):
        record = session.records[index]
        event = _event(index + 1, numbers.get(record.step or ""), record.step, record.data)
        event.schema_version, event.at, event.hash = record.v, record.at, record.hash
        yield event


def replayed_events(replay: Replay, after: int = 0) -> Iterator[ListedEvent]:
    """The events that a replay is made of.

    They are numbered afresh, since a gap or a hash would give a secret away.
    """
    facts = (
        (number, step.id, event)
        for number, step in enumerate(replay.steps[: replay.step], 1)
        for _, event in facts_of([step])
    )
    for position, fact in islice(enumerate(facts, 1), after, None):
        yield _event(position, *fact)


def events_of_steps(replay: Replay, first: int) -> list[CausedEvent]:
    """What the steps from `first` on caused."""
    return [
        CausedEvent(event.topic, moment.number, _data(event))
        for moment in replay.moments(first - 1)
        for _, event in facts_of([moment.step])
    ]


def _event(position: int, step: int | None, step_id: str | None, event: Event) -> ListedEvent:
    return ListedEvent(event.topic, step, _data(event), position, event.schema, step_id)


def _data(event: Event) -> Json:
    """By way of JSON, since that is how a typed move is held."""
    data: Json = json.decode(json.encode(event))
    return data
