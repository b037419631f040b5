"""A session at one step of one revision as one viewer sees it, and a session's cache of these."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile
from operator import attrgetter, eq, is_
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import replace

from journal.engine.decider import Event
from journal.engine.game import Game
from journal.engine.step import ChatThread, Step
from journal.engine.table.events import (
    AliasGiven,
    BreachFlagged,
    PlayerArrived,
    PlayerLeft,
    SeatTakenOver,
)
from journal.engine.table.state import Table
from journal.errors import Damaged, NotFound, Problem
from journal.logfile.header import Edition, Header
from journal.session.redaction import (
    Viewer,
    redact,
    redact_all,
    safe_title,
    secret_threads,
    with_safe_thread_names,
    without_table_talk,
    without_words,
)
from journal.session.stand_ins import StandIns, stand_ins_for, with_stand_ins

Item = TypeVar("Item")

_events = attrgetter("events")

_VIEWS_KEPT = 12


class Moment(NamedTuple):
    number: int
    step: Step
    before: Any  # the game's own kind of table
    after: Any


class Replay(Struct, frozen=True):
    """What every projection is made from. It never changes, so threads can share it."""

    session: str
    header: Header
    revision: int
    steps: tuple[Step, ...]  # all of the revision's, even those after `step`
    tables: tuple[Table, ...]  # the empty one, then one after each step
    step: int
    viewer: Viewer | None = None
    flagged: tuple[int, ...] = ()  # the numbers of the steps that have flags
    cut_short: str = ""  # the notice, if its session is damaged
    has_threads: bool = False  # kept on a viewer's replay, so that no change scans every step
    stand_ins: StandIns = {}  # the ones in a viewer's steps
    may_hide: bool = False  # what was lost to damage may have made some of it private

    @classmethod
    def empty(cls, session: str, header: Header, revision: int = 0) -> "Replay":
        return cls(session, header, revision, (), (header.empty_table(),), 0)

    @property
    def game(self) -> Game[Any]:
        return self.header.rules

    @property
    def table(self) -> Any:
        return self.tables[self.step]

    @property
    def edition(self) -> Edition:
        return Edition(self.revision, len(self.steps))

    @property
    def flags(self) -> list[Problem]:
        return self.flags_after(0)

    def require_whole(self) -> None:
        """Refuse a damaged replay where it would pass for the whole record, as in a book."""
        if self.cut_short:
            advice = "Until it is mended, only a salvage is exported."
            raise Damaged(notice=f"{self.cut_short} {advice}")

    def flags_after(self, step: int) -> list[Problem]:
        return [
            Problem(flag.line, flag.rule, flag.message, number)
            for number in self._flagged_between(step, self.step)
            for flag in self.steps[number - 1].flags
        ]

    def at(self, step: int | str | None) -> "Replay":
        """Go to a step, given by number or by id."""
        if step is None:
            return self
        if isinstance(step, str) and not (step.isdecimal() and len(step) < 10):
            found = (number for number, own in enumerate(self.steps, 1) if own.id == step)
            number = next(found, -1)
        else:
            number = int(step)
        if not 0 <= number <= len(self.steps):
            raise NotFound(f"There is no step {step}: the steps run from 0 to {len(self.steps)}")
        return replace(self, step=number)

    def where(self, other: "Replay") -> "Replay":
        """Go to the step that `other` is at, or to the nearest earlier one that both have."""
        numbers = {step.id: number for number, step in enumerate(self.steps, 1)}
        earlier = (numbers.get(step.id) for step in reversed(other.steps[: other.step]))
        return self.at(next(filter(None, earlier), 0))

    def moments(self, after: int = 0) -> Iterator[Moment]:
        for index in range(after, self.step):
            yield Moment(index + 1, self.steps[index], self.tables[index], self.tables[index + 1])

    def event_by_event(self, moment: Moment) -> Iterator[tuple[Event, Any, Any]]:
        """Yield each event of a step, with the tables before and after it."""
        before = moment.before
        for event in moment.step.events:
            after = self.game.evolve(before, event)
            yield event, before, after
            before = after

    def extended(self, steps: Sequence[Step], tables: Iterable[Table] | None = None) -> "Replay":
        """Add steps at the end. Give the tables after them if those are known already."""
        tables = self._fold(steps, self.tables[-1]) if tables is None else tables
        return replace(
            self,
            steps=self.steps + tuple(steps),
            tables=self.tables + tuple(tables),
            step=len(self.steps) + len(steps),
            flagged=self.flagged + tuple(_flagged(steps, len(self.steps))),
        )

    def part(self, start: int, stop: int) -> "Replay":
        """Make a replay of `steps[start:stop]` alone, numbered from 1."""
        return replace(
            self,
            steps=self.steps[start:stop],
            tables=self.tables[start : stop + 1],
            step=stop - start,
            flagged=tuple(number - start for number in self._flagged_between(start, stop)),
        )

    def revised(
        self, revision: int, start: int, steps: Sequence[Step], stop: int | None = None
    ) -> "Replay":
        """Put other steps in the place of `steps[start:stop]`.

        The later steps are folded again only until the table is what it was before.
        """
        stop = len(self.steps) if stop is None else stop
        same = _count_leading(map(is_, steps, self.steps[start:stop]))
        start, steps = start + same, steps[same:]
        same = _count_leading(map(is_, reversed(steps), reversed(self.steps[start:stop])))
        stop, steps = stop - same, steps[: len(steps) - same]

        tables, end = [self.tables[start], *self._fold(steps, self.tables[start])], stop
        while end < len(self.steps) and tables[-1] != self.tables[end]:
            tables += self._fold([self.steps[end]], tables[-1])
            end += 1
        old = self.tables[end]
        if tables[-1] is old or (tables[-1] == old and repr(tables[-1]) == repr(old)):
            tables[-1] = old
        else:  # equal tables can still have their seats or items in another order
            tables += self._fold(self.steps[end:], tables[-1])
            end = len(self.steps)

        shift = len(steps) - (stop - start)
        return replace(
            self,
            revision=revision,
            steps=_spliced(self.steps, start, stop, steps),
            tables=_spliced(self.tables, start, end + 1, tables),
            step=len(self.steps) + shift,
            flagged=(
                *self._flagged_between(0, start),
                *_flagged(steps, start),
                *(number + shift for number in self._flagged_between(stop, len(self.steps))),
            ),
        )

    def seen_by(self, viewer: Viewer, so_far: "Replay | None" = None) -> "Replay":
        """Remove what is secret from the viewer. `so_far` is their view of an earlier edition."""
        stand_ins = self.stand_ins_for(viewer)
        if so_far is None or so_far.stand_ins != stand_ins:
            empty = Replay.empty(self.session, replace(self.header, extra=""), self.revision)
            so_far = replace(empty, viewer=viewer, stand_ins=stand_ins)
        seen = len(so_far.steps)
        steps = list(redact_all(self.game, self.steps[seen:], self.tables[seen:], viewer))
        steps = with_stand_ins(self.game, steps, stand_ins)
        # Where nothing that happened was hidden, the viewer's tables are the true ones.
        is_open = seen == 0 or so_far.tables[-1] is self.tables[seen]
        if is_open and all(map(eq, map(_events, steps), map(_events, self.steps[seen:]))):
            view = so_far.extended(steps, self.tables[seen + 1 :])
        else:
            view = so_far.extended(steps)
        has_threads = so_far.has_threads or _has_threads(self.steps[seen:])
        return view.with_threads_of(self, has_threads=has_threads).at(self.step)

    def stand_ins_for(self, viewer: Viewer) -> StandIns:
        return stand_ins_for(self.game, self.steps, self.tables, viewer)

    def with_threads_of(self, whole: "Replay", *, has_threads: bool = True) -> "Replay":
        """Take `whole`'s title and threads' names, unless they repeat words that are only there."""
        steps, secret = self.steps, set[ChatThread]()
        if has_threads:
            secret = secret_threads(whole.header, whole.steps, steps)
            steps = tuple(with_safe_thread_names(whole.steps, steps, secret))
        header = replace(self.header, title=safe_title(whole.header, whole.steps, steps, secret))
        return replace(self, header=header, steps=steps, has_threads=has_threads)

    def abridged(self, *, table_talk: bool, cut: frozenset[str] = frozenset()) -> "Replay":
        """Remove the words of the `cut` steps, and table talk unless it is wanted.

        Steps keep their numbers. Someone with no step left is no longer at the table.
        """
        game, steps = self.game, list[Step]()
        for step in self.steps:
            if step.id in cut:
                step = without_words(game, step)
            steps.append(step if table_talk else without_table_talk(game, step))
        if all(map(is_, steps, self.steps)):
            return self
        header = replace(self.header, players=self._players_left(steps))
        empty = replace(self.part(0, 0), header=header, tables=(header.empty_table(),))
        return empty.extended(steps if game.has_seats else list(map(_seated, steps))).at(self.step)

    def _players_left(self, steps: Sequence[Step]) -> tuple[str, ...]:
        """List the header's players, except those whose every step was removed."""

        def seats_in(steps: Sequence[Step]) -> set[object]:
            events = (event for step in steps for event in step.events)
            return {getattr(event, field) for event in events for field in _seat_fields(event)}

        if self.game.has_seats or not self.header.players:
            return self.header.players
        gone = seats_in(self.steps) - seats_in(steps)
        return tuple(player for player in self.header.players if player not in gone)

    def _flagged_between(self, after: int, last: int) -> tuple[int, ...]:
        return self.flagged[bisect_right(self.flagged, after) : bisect_right(self.flagged, last)]

    def _fold(self, steps: Iterable[Step], table: Table) -> Iterator[Table]:
        evolve = self.game.evolve
        for step in steps:
            for event in step.events:
                table = evolve(table, event)
            yield table


def _has_threads(steps: Iterable[Step]) -> bool:
    return any(map(attrgetter("thread"), filter(None, map(attrgetter("source"), steps))))


def _flagged(steps: Sequence[Step], after: int) -> list[int]:
    if BreachFlagged not in set(map(type, chain.from_iterable(map(_events, steps)))):
        return []  # which is usual, and much quicker to tell
    numbered = enumerate(steps, after + 1)
    return [number for number, step in numbered if BreachFlagged in map(type, step.events)]


def _spliced(
    items: tuple[Item, ...], start: int, stop: int, new: Sequence[Item]
) -> tuple[Item, ...]:
    if len(new) == stop - start and all(map(is_, new, items[start:stop])):
        return items
    if stop == len(items):  # as after an undo, where one copy is enough
        return items[:start] + tuple(new)
    copy = list(items)
    copy[start:stop] = new
    return tuple(copy)


def _seat_fields(event: Event) -> Iterator[str]:
    return (field for field in event.__struct_fields__ if field in ("seat", "giver", "holder"))


def _seated(step: Step) -> Step:
    """Seat the step's player first, since the message that seated them may have been cut."""
    match step.events:
        case [PlayerLeft(seat) | SeatTakenOver(seat) | AliasGiven(seat), *_]:
            return replace(step, events=(PlayerArrived(seat), *step.events))
    return step


def _count_leading(answers: Iterable[bool]) -> int:
    """Count the true answers before the first false one."""
    return sum(takewhile(bool, answers))


# A session's replays for other viewers and of earlier revisions, kept as the session changes.


class Splice(NamedTuple):
    """The newer edition's `steps[start:stop]` differ, or meet another table. The rest do not."""

    start: int
    stop: int
    shift: int  # how many more steps the newer edition has
    at: int  # the index at which those were added or removed

    @classmethod
    def adding(cls, had: int, has: int) -> "Splice":
        return cls(had, has, has - had, had)

    @classmethod
    def between(cls, before: Replay, after: Replay, start: int = 0, tail: int = 0) -> "Splice":
        """Compare two replays. Their first `start` and last `tail` steps are known to be equal."""
        length, shift = len(after.steps), len(after.steps) - len(before.steps)
        if before.header != after.header:
            return cls(0, length, shift, min(length, length - shift))
        end = length - tail
        start += _count_leading(map(eq, before.steps[start : end - shift], after.steps[start:end]))
        old, new = before.steps[start : end - shift][::-1], after.steps[start:end][::-1]
        stop = end - _count_leading(map(eq, old, new))
        while stop < length and after.tables[stop] is not before.tables[stop - shift]:
            stop += 1
        staying = _count_leading(was.id == now.id for was, now in zip(old, new, strict=False))
        return cls(start, stop, shift, end - staying - max(shift, 0))

    @property
    def is_small(self) -> bool:
        return self.stop - self.start <= 1_000


class _Revised(NamedTuple):
    before: Edition
    after: Edition
    splice: Splice


class Views(LRUCache[tuple[int, Viewer | None], Replay]):
    """A session's cached replays, by revision and viewer. The session's lock guards it.

    A cached replay is valid only up to its `step`.
    """

    def __init__(self) -> None:
        super().__init__(_VIEWS_KEPT)
        self._revised: dict[int, _Revised] = {}  # by the earlier revision

    def seen(self, whole: Replay, viewer: Viewer) -> Replay:
        seen = self.get((whole.revision, viewer))
        if seen and seen.step < len(seen.steps):
            seen = seen.part(0, seen.step)
        if seen is None or seen.step < len(whole.steps):
            seen = whole.seen_by(viewer, seen)
        self[whole.revision, viewer] = seen
        return seen

    def revise(self, before: Replay, after: Replay, splice: Splice) -> None:
        """Carry each view over to the new revision, as far as it still holds."""
        self._revised[before.revision] = _Revised(before.edition, after.edition, splice)
        if before.header != after.header:
            return
        for revision, viewer in list(self):
            if viewer and revision == before.revision:
                seen = self[revision, viewer]
                if splice.is_small and splice.stop < after.step:
                    seen = _spliced_view(self.seen(before, viewer), after, splice, viewer)
                else:
                    seen = replace(seen, revision=after.revision, step=min(seen.step, splice.start))
                del self[revision, viewer]
                self[after.revision, viewer] = seen

    def splices(self, since: Edition, latest: Edition) -> list[Splice] | None:
        """List the splices between two editions, or None if an amendment in between was missed."""
        found = []
        while since.revision < latest.revision:
            revised = self._revised.get(since.revision)
            if revised is None or revised.before.steps < since.steps:
                return None
            found += [Splice.adding(since.steps, revised.before.steps), revised.splice]
            since = revised.after
        if since.revision > latest.revision or since.steps > latest.steps:
            return None
        return [*found, Splice.adding(since.steps, latest.steps)]


def _spliced_view(seen: Replay, after: Replay, splice: Splice, viewer: Viewer) -> Replay:
    if seen.stand_ins != after.stand_ins_for(viewer):
        return after.seen_by(viewer)
    start, stop, shift, _ = splice
    places = zip(after.steps[start:stop], after.tables[start:stop], strict=True)
    steps = [redact(after.game, step, table, viewer) for step, table in places]
    steps = with_stand_ins(after.game, steps, seen.stand_ins)
    view = seen.revised(after.revision, start, steps, stop - shift)
    has_threads = seen.has_threads or _has_threads(after.steps[start:stop])
    return view.with_threads_of(after, has_threads=has_threads)
