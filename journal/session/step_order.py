"""A session's text, folded from its events: the header, and the steps in their order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import compress, count, pairwise
from typing import Any

from msgspec.structs import replace

from journal.engine.decider import Event
from journal.engine.game import Game
from journal.engine.step import NO_MOVE, Step, without_details
from journal.logfile.header import Header
from journal.session import events as j
from journal.session import legacy
from journal.session.annotations import Layers
from journal.store.codec import NewEvent, Record

_ENDS = ""  # closes the ring of steps: the first follows it, and it follows the last
_UNREAD = NO_MOVE, ()  # a plain speech of a game that is not installed


class StepOrder:
    """Steps are linked, so that an amendment folds in the time that its changes take."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self._plain_speech = header.rules.plain_speech  # a session's game never changes
        self.redated = False  # whether the archivist has changed the session's date
        self.annotated: dict[int, set[str]] = defaultdict(set)  # the steps' ids, by revision
        self.cited: set[str] = set()  # the steps that a suggested move has ever rested on
        self._steps: dict[str, Step] = {}  # as they are shown
        self._layers: dict[str, Layers] = {}  # only of those that an amendment has touched
        # Most sessions are never amended, so the links are made only when they are first needed.
        self._next: dict[str, str] = {}
        self._previous: dict[str, str] = {}
        self._version = self._revision = self._amendment_end = 0
        self._origin: j.Origin = "importer"
        self._correcting: j.WordsCorrected | None = None  # it comes just before its version
        self._is_legacy = False
        self._legacy_changes: list[tuple[Layers, Layers]] = []

    def __iter__(self) -> Iterator[Step]:
        return self.after(None)

    def __contains__(self, step_id: str) -> bool:
        return step_id in self._steps

    def after(self, step: Step | None) -> Iterator[Step]:
        self._make_links()
        step_id = self._next[step.id if step else _ENDS]
        while step_id != _ENDS:
            yield self._steps[step_id]
            step_id = self._next[step_id]

    def layers(self, step_id: str) -> Layers:
        return self._layers.get(step_id) or Layers.of(self._steps[step_id])

    def all_layers(self) -> Iterator[Layers]:
        """Yield the layers of the steps in order, then of those that the archivist removed."""
        yield from (self.layers(step.id) for step in self)
        yield from (layers for layers in self._layers.values() if layers.removed)

    def start_with(self, steps: Sequence[Step], version: int) -> None:
        """Take the steps of a session that was just opened, rather than make them all again."""
        self._steps, self._version = {step.id: step for step in steps}, version
        self.cited.update(*(step.rests_on for step in steps if step.rests_on))

    def fold(self, records: Sequence[Record[Event]], own: Sequence[int] = ()) -> list[Step]:
        """Apply whole commits, and return the steps that they wrote.

        `own` is their `journal_events`, if the caller has those already.
        """
        written = []
        events = tuple([record.data for record in records])
        starts = own or journal_events(events)
        for start, end in zip(starts, [*starts[1:], len(events)], strict=False):
            step_id, version = records[start].step or _ENDS, self._version + start + 1
            match events[start]:
                case j.MoveMade() as e:
                    if e.plain:
                        move, caused = self._plain_speech(e.line) or _UNREAD
                    else:
                        move, caused = e.move, events[start + 1 : end]
                    if e.rests_on:
                        self.cited.update(e.rests_on)
                    step = Step(
                        step_id,
                        e.line,
                        e.words,
                        caused,
                        move,
                        e.audience,
                        e.source,
                        e.recorder,
                        e.rests_on,
                    )
                    written.append(self._write(step, version))
                case j.ProseWritten() as e:
                    step = Step(step_id, "", e.text, source=e.source, recorder=e.recorder)
                    written.append(self._write(step, version))
                case j.WordsCorrected() as e:
                    self._correcting = e
                case j.AmendmentMade() as e:
                    self._revision += 1
                    self._amendment_end = version + e.events
                    self._origin, self._is_legacy = legacy.origin_of(e), e.origin is None
                case event:
                    written += self._amend(step_id, event, events[start + 1 : end])
            if self._legacy_changes and self._version + end >= self._amendment_end:
                for layers in list(legacy.renamed(self.header.rules, self._legacy_changes, self)):
                    self._put(layers)
                self._legacy_changes = []
        self._version += len(events)
        return written

    def named_by(self, records: Sequence[Record[Event]]) -> set[str]:
        """Collect the ids of the steps that these commits change, or put another step after."""
        self._make_links()
        named = {record.step for record in records if record.step}
        for record in records:
            match record.data:
                case j.StepPlaced(after):
                    named.add(after or self._next[_ENDS])
                case j.Annotated(steps):
                    named.update(steps)
                case j.AnnotationsWithdrawn(revision):
                    named |= self.annotated[revision]
        return named

    def _write(self, step: Step, version: int) -> Step:
        if self._next and step.id not in self._next:
            self._link(step.id, self._previous[_ENDS])
        if version > self._amendment_end:
            self._steps[step.id] = step
        elif step.id not in self._steps:
            self._put(Layers.of(step, self._origin))
        elif self._is_legacy:
            game, layers = self.header.rules, self.layers(step.id)
            self._put(legacy.with_version(game, layers, step, self._origin, self._revision))
            self._legacy_changes.append((layers, self.layers(step.id)))
        else:
            game, layers = self.header.rules, self.layers(step.id)
            if self._correcting:
                self._put(layers.corrected(game, step, self._correcting.changes))
                self._correcting = None
            else:
                self._put(layers.with_version(game, step, self._origin))
            if self.layers(step.id).annotations:
                return self._lay(self.layers(step.id))
        return step

    def _amend(self, step_id: str, event: Event, caused: tuple[Event, ...]) -> Iterator[Step]:
        """Apply an amendment's event that writes no words. Yields the steps that it changes."""
        by_archivist = self._origin == "archivist"
        match event:
            case j.Annotated(steps):
                self.annotated[self._revision].update(steps)
                for target in steps:
                    yield self._lay(self.layers(target).annotated(event, self._revision))
            case j.AnnotationsWithdrawn(revision):
                for target in filter(self.__contains__, self.annotated[revision]):
                    yield self._lay(self.layers(target).without(revision))
            case j.StepDecided(line, move, audience, lead, plain):
                if plain:
                    move, caused = self._plain_speech(line) or _UNREAD
                layers = self.layers(step_id)
                step = replace(layers.shown, line=line, events=caused, move=move, audience=audience)
                yield self._put(layers.decided(self.header.rules, step, lead))
            case j.StepPlaced(after):
                if by_archivist and step_id in self:
                    self._put(replace(self.layers(step_id), moved=True))
                self._unlink(step_id)
                self._link(step_id, after or _ENDS)
            case j.StepRemoved():
                self._layers[step_id] = replace(self.layers(step_id), removed=by_archivist)
                self._unlink(step_id)
                del self._steps[step_id]
            case j.PassagePurged() if step_id in self:
                self._put(replace(self.layers(step_id), rewritten=True))
            case j.HeaderChanged(header):
                self.redated |= by_archivist and header.played != self.header.played
                self.header = header

    def _lay(self, layers: Layers) -> Step:
        """Lay the annotations over a step's words. Its outcome changes only by a `StepDecided`."""
        return self._put(layers.decided(self.header.rules, layers.shown, layers.lead))

    def _put(self, layers: Layers) -> Step:
        step = layers.shown
        self._layers[step.id], self._steps[step.id] = layers, step
        return step

    def _make_links(self) -> None:
        """Link the steps, which until now are in the order in which they were first written."""
        if not self._next:
            ring = [_ENDS, *self._steps, _ENDS]
            self._previous = dict(zip(ring[1:], ring, strict=False))
            self._next = dict(pairwise(ring))

    def _link(self, step_id: str, after: str) -> None:
        before = self._next[after]
        self._next[after] = self._previous[before] = step_id
        self._previous[step_id], self._next[step_id] = after, before

    def _unlink(self, step_id: str) -> None:
        self._make_links()
        if step_id in self._next:
            after, before = self._previous.pop(step_id), self._next.pop(step_id)
            self._next[after], self._previous[before] = before, after


def journal_events(events: Sequence[Event]) -> list[int]:
    """List the indexes of the journal's own events, leaving out those that moves caused."""
    kinds = list(map(type, events))
    own = {kind for kind in set(kinds) if issubclass(kind, j.JournalEvent)}
    return list(compress(count(), map(own.__contains__, kinds)))


def facts_of(steps: Iterable[Step], game: Game[Any] | None = None) -> Iterator[NewEvent]:
    """Yield the events that store these steps. `StepOrder.fold` reads them back.

    Given their game, each plain speech is one event.
    """
    for step in steps:
        plain = game is not None and game.is_plain(step)
        if step.line:
            yield (
                step.id,
                j.MoveMade(
                    step.line,
                    step.words,
                    NO_MOVE if plain else step.move,
                    step.audience,
                    step.source,
                    step.recorder,
                    step.rests_on,
                    plain,
                ),
            )
        else:
            yield step.id, j.ProseWritten(step.words, step.source, step.recorder)
        if not plain:
            for event in step.events:
                yield step.id, event


def decision_of(step: Step, lead: str, game: Game[Any]) -> list[NewEvent]:
    """List the events that store a step's new outcome."""
    if game.is_plain(step):
        return [(step.id, j.StepDecided(step.line, NO_MOVE, step.audience, lead, plain=True))]
    decided = j.StepDecided(step.line, step.move, step.audience, lead)
    return [(step.id, event) for event in (decided, *step.events)]


def digest_of(header: Header, steps: Iterable[Step]) -> str:
    """Hash a log's text. Two logs that say the same have the same digest."""
    return extend_digest(sha256("\n".join(header.lines()).encode()).hexdigest(), steps)


def extend_digest(digest: str, steps: Iterable[Step]) -> str:
    for step in steps:
        digest = sha256(_identifying_text(step, digest)).hexdigest()
    return digest


def sum_of(steps: Iterable[Step]) -> int:
    """Add up the steps' hashes. Unlike a digest, a sum can be updated from the changes alone.

    It ignores order, so whoever finds a matching sum must then compare the texts.
    """
    return sum(int.from_bytes(sha256(_identifying_text(step)).digest()) for step in steps)


def change_in_sum(removed: Sequence[Step], added: Sequence[Step]) -> int:
    """Work out how the sum changes, without hashing the steps that are in both lists."""
    old, new = ({id(step): step for step in steps} for steps in (removed, added))
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    return sum_of(new[key] for key in come) - sum_of(old[key] for key in gone)


def digest_of_sum(header: Header, total: int) -> str:
    """Make the fingerprint of an amended revision."""
    return sha256(f"{digest_of(header, ())} sum {total}".encode()).hexdigest()


def _identifying_text(step: Step, before: str = "") -> bytes:
    words, source = step.words, step.source
    if source and (source.start is not None or source.thread):
        words = without_details(words)
    return f"{before}{step.line}\n".encode() + words.encode()
