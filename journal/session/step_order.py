"""A session's text, folded from its events: the header, and the steps in their order."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import compress, count

from journal.engine.decider import Event
from journal.engine.step import Step
from journal.logfile.header import Header
from journal.session import events as j
from journal.store.codec import Fact, Record

_ENDS = ""  # closes the ring of steps: the first follows it, and it follows the last


class StepOrder:
    """Steps are linked, so that an amendment folds in the time that its changes take."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self._steps: dict[str, Step] = {}
        self._next = {_ENDS: _ENDS}
        self._previous = {_ENDS: _ENDS}

    def __iter__(self) -> Iterator[Step]:
        return self.after(None)

    def after(self, step: Step | None) -> Iterator[Step]:
        step_id = self._next[step.id if step else _ENDS]
        while step_id != _ENDS:
            yield self._steps[step_id]
            step_id = self._next[step_id]

    def fold(self, records: Sequence[Record[Event]]) -> list[Step]:
        """Apply whole commits. Returns the steps that they wrote."""
        written = []
        events = [each.data for each in records]
        starts = journal_events(events)
        for start, end in zip(starts, [*starts[1:], len(events)], strict=False):
            step_id = records[start].step or _ENDS
            match events[start]:
                case j.MoveMade() as e:
                    caused = tuple(events[start + 1 : end])
                    step = Step(
                        step_id, e.line, e.words, caused, e.move, e.audience, e.source, e.recorder
                    )
                    written.append(self._write(step))
                case j.ProseWritten() as e:
                    step = Step(step_id, "", e.text, source=e.source, recorder=e.recorder)
                    written.append(self._write(step))
                case j.StepPlaced(after):
                    self._unlink(step_id)
                    self._link(step_id, after or _ENDS)
                case j.StepRemoved():
                    self._unlink(step_id)
                    del self._steps[step_id]
                case j.HeaderChanged(header):
                    self.header = header
        return written

    def untouched(self, steps: Sequence[Step], records: Sequence[Record[Event]]) -> int:
        """How many of today's first `steps` these commits, once folded, will have left alone."""
        named = {each.step for each in records if each.step}
        for each in records:
            if isinstance(each.data, j.StepPlaced):
                named.add(each.data.after or _ENDS)
        sought, kept = set(filter(self._next.__contains__, named)), len(steps)
        while kept and sought:
            kept -= 1
            sought.discard(steps[kept].id)
        return kept

    def _write(self, step: Step) -> Step:
        if step.id not in self._next:
            self._link(step.id, self._previous[_ENDS])
        self._steps[step.id] = step
        return step

    def _link(self, step_id: str, after: str) -> None:
        before = self._next[after]
        self._next[after] = self._previous[before] = step_id
        self._previous[step_id], self._next[step_id] = after, before

    def _unlink(self, step_id: str) -> None:
        if step_id in self._next:
            after, before = self._previous.pop(step_id), self._next.pop(step_id)
            self._next[after], self._previous[before] = before, after


def journal_events(events: Sequence[Event]) -> list[int]:
    """The indexes of the journal's own events, among those that moves caused."""
    kinds = list(map(type, events))
    own = {kind for kind in set(kinds) if issubclass(kind, j.JournalEvent)}
    return list(compress(count(), map(own.__contains__, kinds)))


def facts_of(steps: Iterable[Step]) -> Iterator[Fact]:
    """What `StepOrder.fold` reads back as these steps."""
    for step in steps:
        if step.line:
            yield (
                step.id,
                j.MoveMade(
                    step.line, step.words, step.move, step.audience, step.source, step.recorder
                ),
            )
        else:
            yield step.id, j.ProseWritten(step.words, step.source, step.recorder)
        for event in step.events:
            yield step.id, event


def digest_of(header: Header, steps: Iterable[Step]) -> str:
    """The same for any two logs that say the same."""
    return extend_digest(sha256("\n".join(header.lines()).encode()).hexdigest(), steps)


def extend_digest(digest: str, steps: Iterable[Step]) -> str:
    for step in steps:
        digest = sha256(f"{digest}{step.line}\n{step.words}".encode()).hexdigest()
    return digest
