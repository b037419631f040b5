"""What each amendment did to names, worked out from the steps that it changed.

A step keeps its id when it is amended, so whoever made it before and after is the same. Nothing is
stored for this, so it holds for sessions of any age.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from journal.engine.decider import Event
from journal.engine.names import fold
from journal.engine.step import Step
from journal.engine.table.state import Roster, Seat
from journal.logfile.header import Header
from journal.session.replay import Replay
from journal.session.step_order import StepOrder
from journal.store.codec import Record

NewNames = dict[tuple[str, str], str]  # by subject and folded old name


class Renaming(NamedTuple):
    """`seats` has each seat's new id, or `None` if the id is another's now."""

    before: Roster
    seats: dict[str, str | None]
    names: NewNames


class _Draft(NamedTuple):
    roster: Roster
    steps: dict[str, Step]
    makers: dict[str, str]  # each move's seat, by its step


def renamings(
    header: Header, records: Sequence[Record[Event]], amendments: Sequence[slice]
) -> Iterator[Renaming]:
    """One for each amendment, which is given as its place among the records."""
    order, movers, folded = StepOrder(header), dict[str, str | None](), 0
    replay = Replay.empty("", header)

    def draft(end: int) -> _Draft:
        nonlocal folded, replay
        for step in order.fold(records[folded:end]):
            move = order.header.rules.move_of(step)
            movers[step.id] = move.by if move else None
        folded, replay = end, _replayed(order, replay)
        roster, steps = replay.table.roster, {step.id: step for step in replay.steps}
        seats = ((each, roster.find(movers[each] or "")) for each in steps)
        return _Draft(roster, steps, {each: seat.id for each, seat in seats if seat})

    for amendment in amendments:
        before, after = draft(amendment.start), draft(amendment.stop)
        seats, characters = _seats(before, after)
        yield Renaming(before.roster, seats, characters | _things(before, after))


def _replayed(order: StepOrder, last: Replay) -> Replay:
    """The steps before the first that changed are not folded again."""
    steps = list(order)
    if order.header != last.header:
        return Replay.empty("", order.header).extended(steps)
    return last.revised(0, 0, steps)


def _seats(before: _Draft, after: _Draft) -> tuple[dict[str, str | None], NewNames]:
    heirs, forebears = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for step in before.makers.keys() & after.makers.keys():
        heirs[before.makers[step]].add(after.makers[step])
        forebears[after.makers[step]].add(before.makers[step])
    moving = set(after.makers.values())
    seats: dict[str, str | None] = {}
    names: NewNames = {}
    for was in before.roster.seats.values():
        own = heirs[was.id]
        now = after.roster.seats.get(next(iter(own)) if len(own) == 1 else was.id)
        if now is None:
            continue
        # Its steps are all another's, and yet someone moves under its name.
        replaced = bool(own) and was.id not in own and was.id in moving
        swapped = now.id == was.id and _takes_a_name(now, was, before.roster)
        if replaced or swapped:
            seats[was.id] = None
            continue
        is_new = now.id not in before.roster.seats and not _takes_a_name(now, was, before.roster)
        if is_new and forebears[now.id] == {was.id}:
            seats |= {was.id: now.id, now.id: None}
        if _is_renamed(was, now, after.roster):
            names["character", fold(was.name)] = now.name
    return seats, names


def _takes_a_name(now: Seat, was: Seat, before: Roster) -> bool:
    owner = before.find(now.name)
    return now.name != was.name and owner is not None and owner.id != was.id


def _is_renamed(was: Seat, now: Seat, after: Roster) -> bool:
    unmade = now.id == was.id and was.character and not now.character
    owner = after.find(was.name)
    return now.name != was.name and not unmade and (not owner or owner.id in (was.id, now.id))


def _things(before: _Draft, after: _Draft) -> NewNames:
    """A name that is gone, where one that is new stands in all its places."""
    heirs: dict[str, set[str]] = defaultdict(set)
    for step_id in before.steps.keys() & after.steps.keys():
        was, now = before.steps[step_id], after.steps[step_id]
        for old, new in zip(was.events, now.events, strict=False) if was is not now else ():
            if type(old) is type(new):
                own = _words(new)
                for key, name in _words(old).items():
                    heirs[name].add(own.get(key, name))
    changed = {name: new.pop() for name, new in heirs.items() if len(new) == 1 and name not in new}
    if not changed:
        return {}
    had, has = _all_words(before), _all_words(after)
    return {
        ("memento", fold(old)): new
        for old, new in changed.items()
        if old not in has and new not in had
    }


def _words(event: Event) -> dict[str, str]:
    fields = asdict(event).items()
    return {key: value for key, value in fields if isinstance(value, str) and key != "text"}


def _all_words(draft: _Draft) -> set[str]:
    events = (event for step in draft.steps.values() for event in step.events)
    return {word for event in events for word in _words(event).values()}
