"""One session's events, and the replays that are kept up to date from them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from journal.campaign.events import Since
from journal.engine.decider import Event, events_in
from journal.engine.names import GM, fold
from journal.engine.step import Step
from journal.engine.table import events as table_events
from journal.errors import Conflict, NotFound
from journal.games import GAMES, require_installed
from journal.logfile.header import Edition, Header
from journal.session import events as j
from journal.session.annotations import Layers
from journal.session.legacy import origin_of
from journal.session.log_export import Gauge, export, tables_weight
from journal.session.redaction import Viewer, first_post
from journal.session.referee import KnownLines
from journal.session.renamings import inferred_renamings
from journal.session.replay import Replay, Splice, Views
from journal.session.step_order import (
    StepOrder,
    change_in_sum,
    digest_of,
    digest_of_sum,
    extend_digest,
    journal_events,
    sum_of,
)
from journal.store.codec import NewEvent, Record
from journal.store.database import Database
from journal.streams.answers import Answered
from journal.streams.event_store import UNKNOWN_NAME, unreadable
from journal.streams.stream import Foreign, Stream

PLACEHOLDER = "stands for: sheets and notes"  # in the header, if a campaign has no other session

_NOBODY = ""  # a name that has meant no seat yet, unlike one that has lost its seat
_NEAR = 64  # how far from its last known place a step is looked for
_LAST_KNOWN = """SELECT later, revision, digest, checksum
    FROM (SELECT count(*) AS later FROM catalogue WHERE session = ? AND version > ?) AS catalogued
    LEFT JOIN fingerprints ON session = ? ORDER BY revision DESC LIMIT 1
"""


class Amendment(Struct, frozen=True):
    revision: int
    author: str
    reason: str
    at: str
    version: int  # of its first event
    last_version: int
    origin: j.Origin
    renamed: j.Renaming | None  # formats 1 and 2 did not store it
    step_ids: set[str] = field(default_factory=set)


class Session(Stream):
    noun = "session"
    opening = j.SessionOpened
    events = (*events_in(vars(j)), *events_in(vars(table_events)))
    opened: j.SessionOpened

    def __init__(self, session_id: str, opened: j.SessionOpened) -> None:
        super().__init__(session_id, opened)
        self.amendments: list[Amendment] = []
        self.live: set[str] = set()  # the steps that were recorded one by one
        self.withdrawn = False
        self.answers: tuple[Answered, ...] = ()
        self.sounds: tuple[j.SoundAttached, ...] = ()
        self.latest = Replay.empty(session_id, opened.header)
        self.known_lines = KnownLines()  # of the moves recorded live; `writing` guards it
        self._order = StepOrder(opened.header)
        self._views = Views()
        self._gauge = Gauge()
        # These three are worked out when they are first needed.
        self._digest: tuple[str, int] | None = None  # with the number of steps that it covers
        self._sum: int | None = None
        self._indexes: dict[str, int] = {}  # where each step last was
        self._attached: dict[
            int, list[j.PhotographSet]
        ] = {}  # the photographs set in each revision
        self._renamings: list[j.Renaming] = []
        self._takeovers: list[tuple[int, Record[Any]]] = []  # each with its version

    @property
    def is_placeholder(self) -> bool:
        return self.opened.header.extra == PLACEHOLDER and not self.latest.steps

    @property
    def digest(self) -> str:
        """A hash of the latest text. Two logs that say the same have the same digest."""
        with self.lock:
            latest = self.latest
            digest, done = self._digest or (digest_of(latest.header, ()), 0)
            self._digest = extend_digest(digest, latest.steps[done:]), len(latest.steps)
            return self._digest[0]

    @property
    def redated(self) -> bool:
        """Whether the archivist has changed its date."""
        return self._order.redated

    @property
    def game(self) -> str:
        return self.latest.header.game

    @property
    def weight(self) -> int:
        """A viewer's replay has its own steps and tables, but shares most of the words."""
        tables = tables_weight(self.latest.tables)
        return super().weight + tables + len(self._views) * (self.totals.size + tables)

    @property
    def renamings(self) -> list[j.Renaming]:
        """List what each amendment did to names."""
        with self.lock:
            if new := self.amendments[len(self._renamings) :]:
                old = [slice(e.version - 1, e.last_version) for e in new if e.renamed is None]
                inferred = inferred_renamings(self.opened.header, self.records, old)
                found = [amendment.renamed or next(inferred) for amendment in new]
                self._renamings = self._renamings + found
            return self._renamings

    @property
    def photographs(self) -> dict[tuple[str, str], str]:
        """Map each subject and its latest name to the hash of its photograph."""
        found: dict[tuple[str, str], str] = {}
        with self.lock:
            for revision in range(len(self.amendments) + 1):
                for subject, old in list(found):
                    if new := self.renamings[revision - 1].new_name(subject, old):
                        found.setdefault((subject, new), found.pop((subject, old)))
                for photograph in self._attached.get(revision, ()):
                    if photograph.digest:
                        found[photograph.subject, photograph.name] = photograph.digest
                    else:
                        found.pop((photograph.subject, photograph.name), None)
        return found

    @property
    def is_unfinished(self) -> bool:
        if not self.amendments:
            return len(self.latest.steps) < self.opened.steps
        end = self.amendments[-1].last_version
        return end > self.version or isinstance(self.records[end - 1].data, j.SessionWithdrawn)

    def is_known_to_go_on(self, database: Database) -> bool:
        """Tell whether its last fingerprint or the catalogue shows that later events existed.

        Formats 1 and 2 stored the plain digest for amended revisions too.
        """
        with self.lock:
            revision, version, totals = len(self.amendments), self.last_version, self.totals
        [last] = database.query(_LAST_KNOWN, self.id, version, self.id)
        if last["digest"] is not None and last["checksum"] != totals.checksum:
            # A damaged session's text is cut short, so its digest is bound to differ.
            is_same = self.damage or last["digest"] == self.fingerprint()
            if last["revision"] > revision or not (is_same or last["digest"] == self.digest):
                return True
        return bool(last["later"])

    def seat_of(self, name: str, since: Since) -> str | None:
        """Find the seat that a name meant at a moment, or first meant after it, if certain."""
        with self.lock:
            revisions = since.revisions(self.id, [(e.version, e.at) for e in self.amendments])
            seats = {self._follow(name, revision) for revision in revisions} - {_NOBODY}
        return seats.pop() if len(seats) == 1 else None

    def was_taken_over(self, seat_id: str, name: str, since: Since) -> bool:
        """Whether the seat has passed, since a moment, to a player who is not called `name`."""
        with self.lock:
            seat = self.latest.table.roster.seats.get(seat_id)
            if seat is None or fold(seat.player) == fold(name):
                return False
            is_later: dict[str | None, bool] = {}
            for version, record in self._takeovers:
                if record.data.seat == seat_id:  # an amendment may store it again
                    is_later.setdefault(record.step, since.precedes(self.id, version, record.at))
            later = {step for step in is_later if is_later[step]}
            return bool(later) and any(step.id in later for step in self.latest.steps)

    def fingerprint(self, added: Sequence[Step] = ()) -> str:
        """Work out the latest revision's fingerprint, with these steps added at its end."""
        with self.lock:
            if not self.amendments:
                return extend_digest(self.digest, added)
            return self.amended_fingerprint(self.latest.header, (), added)

    def amended_fingerprint(
        self, header: Header, removed: Sequence[Step], added: Sequence[Step]
    ) -> str:
        with self.lock:
            if self._sum is None:
                self._sum = sum_of(self.latest.steps)
            return digest_of_sum(header, self._sum + change_in_sum(removed, added))

    def layers(self, step_id: str) -> Layers:
        """Get a step's source, annotations and edits, even if the step was removed."""
        with self.lock:
            return self._order.layers(step_id)

    def all_layers(self) -> list[Layers]:
        """List the layers of its steps in order, then those of steps that the archivist removed."""
        with self.lock:
            return list(self._order.all_layers())

    def annotated_in(self, revision: int) -> list[str]:
        """List the ids of the steps that still have an annotation which that amendment made."""
        with self.lock:
            ids = filter(self._order.__contains__, self._order.annotated.get(revision, ()))
            layers = map(self._order.layers, ids)
            return [step.shown.id for step in layers if step != step.without(revision)]

    def is_any_cited(self, steps: Iterable[Step]) -> bool:
        """Tell whether a suggested move may rest on one of these steps."""
        with self.lock:
            return not self._order.cited.isdisjoint(step.id for step in steps)

    def index_of(self, step_id: str) -> int | None:
        """Find a step in the latest revision, looking first near where it last was."""
        with self.lock:
            if step_id not in self._order:
                return None
            steps = self.latest.steps
            last_known = self._indexes.get(step_id, len(steps) - 1)
            for distance in range(_NEAR):
                for index in (last_known + distance, last_known - distance):
                    if 0 <= index < len(steps) and steps[index].id == step_id:
                        return index
            self._indexes = {step.id: index for index, step in enumerate(steps)}
            return self._indexes[step_id]

    def splices(self, since: Edition, until: Replay) -> list[Splice]:
        """List the splices that turn an earlier edition into `until`, in order."""
        with self.lock:
            known = self._views.splices(since, until.edition)
            if self._may_change_stand_ins(since, until):
                had, has = since.steps, len(until.steps)
                known = [Splice(0, has, has - had, min(had, has))]
            elif known is None:
                before = self._revision(since.revision).part(0, since.steps)
                after = self._revision(until.revision).part(0, len(until.steps))
                known = [Splice.between(before, after)]
            steps = self._revision(until.revision).steps
            if since.revision != until.revision and first_post(steps) is not None:
                known.append(Splice(0, 0, 0, 0))  # a viewer's title may have gone with a post
        return [
            splice
            for splice in known
            if splice.shift or splice.start < splice.stop or not splice.start
        ]

    def _may_change_stand_ins(self, since: Edition, until: Replay) -> bool:
        """A change of stand-ins alters a viewer's steps outside any splice."""
        whole = self._revision(until.revision)
        if until.viewer is None or not whole.tables[-1].seated_off_record:
            return False
        if since.revision != until.revision:
            return True
        return whole.part(0, since.steps).stand_ins_for(until.viewer) != until.stand_ins

    def has_room(self, more: int, most: int) -> bool:
        """Tell whether its log stays within `most` bytes. Adding nothing is always allowed."""
        with self.lock:
            return not more or self._gauge.is_within(most - more, self.records, self.latest)

    def require_open(self) -> None:
        self.require_whole()
        if self.withdrawn:
            raise Conflict("This session is withdrawn; reinstate it first")
        require_installed(self.game)

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """`known` is the tables after new steps, or the replay after an opening or amendment."""
        before = self.latest
        events = [record.data for record in records]
        self._note_caused(records, events)
        if known and not self.records:
            self._order.start_with(known.steps, len(records))
            self.latest = known
            return
        own = journal_events(events)
        self._note_own(records, own)
        if (revision := len(self.amendments)) == before.revision:
            added = self._order.fold(records, own)
            self.latest = before.extended(added, known)
            self._add_to_sum((), added)
            return
        start, stop = self._span_of(self._order.named_by(records)) if self.records else (0, 0)
        self._order.fold(records, own)
        self._digest = None
        if self._order.header != before.header or not self.records:
            self.latest, self._sum = known or self._replay(self._order, revision), None
            start, stop = 0, len(before.steps)
        else:
            if self.amendments[-1].last_version - self.amendments[-1].version + 1 != len(records):
                stop = len(before.steps)  # other commits came too, which may have added steps
            following = before.steps[stop].id if stop < len(before.steps) else None
            steps = self._order.after(before.steps[start - 1] if start else None)
            changed = list(takewhile(lambda step: step.id != following, steps))
            self.latest = known or before.revised(revision, start, changed, stop)
            self._add_to_sum(before.steps[start:stop], changed)
        if self.records:
            splice = Splice.between(before, self.latest, start, len(before.steps) - stop)
            self._views.revise(before, self.latest, splice)

    def readable(self) -> tuple[str, str]:
        return self.latest.header.title, export(self.latest)

    def pictures(self) -> dict[str, str]:
        attached = (
            record.data for record in self.records if isinstance(record.data, j.PhotographSet)
        )
        return {event.digest: event.name for event in attached if event.digest}

    def clips(self) -> dict[str, str]:
        numbers = {step.id: number for number, step in enumerate(self.latest.steps, 1)}
        return {
            clip.digest: f"step {numbers.get(clip.step, clip.step)}"
            for event in self.sounds
            for clip in event.clips
            if clip.digest
        }

    def taking_off(self, pictures: Collection[str]) -> list[NewEvent]:
        shown = (key for key, digest in self.photographs.items() if digest in pictures)
        events: list[Event] = [j.PhotographSet(subject, name, None) for subject, name in shown]
        latest = {clip.step: clip for event in self.sounds for clip in event.clips}
        if silent := [replace(c, digest=None) for c in latest.values() if c.digest in pictures]:
            events.append(j.SoundAttached(tuple(silent)))
        return [(None, event) for event in events]

    def replay(self, revision: int | None = None, viewer: str | Viewer | None = None) -> Replay:
        with self.lock:
            whole = self._revision(self.latest.revision if revision is None else revision)
            if viewer is None:
                return whole
            if isinstance(viewer, str):
                viewer = Viewer.called(viewer, whole.table.roster)
            return self._views.seen(whole, viewer)

    def _follow(self, name: str, revision: int) -> str | None:
        roster, seat = self.latest.table.roster, None
        for renaming in self.renamings[revision:] if revision < len(self.amendments) else ():
            seat = seat or renaming.called.get(fold(name))
            if seat and (seat := renaming.seats.get(seat, seat)) is None:
                return None
        now = Viewer.seat_called(name, roster)
        if seat is None or seat == now == GM:
            return now or _NOBODY
        return seat if seat in roster.seats else None

    def _add_to_sum(self, removed: Sequence[Step], added: Sequence[Step]) -> None:
        if self._sum is not None:
            self._sum += change_in_sum(removed, added)

    def _span_of(self, step_ids: set[str]) -> tuple[int, int]:
        """Find the range of steps that holds all of these ids, or an empty one at the end."""
        count = len(self.latest.steps)
        indexes = [index for index in map(self.index_of, step_ids) if index is not None]
        return min(indexes, default=count), max(indexes, default=count - 1) + 1

    def _note_caused(self, records: Sequence[Record[Event]], events: Sequence[Event]) -> None:
        kinds, first = set(map(type, events)), self.version + 1
        for kind in kinds if self.game in GAMES else ():
            if issubclass(kind, Foreign):
                version = first + list(map(type, events)).index(kind)
                raise unreadable(self.id, version, kind.topic, UNKNOWN_NAME)
        if table_events.SeatTakenOver in kinds:
            for version, record in enumerate(records, first):
                if isinstance(record.data, table_events.SeatTakenOver):
                    self._takeovers.append((version, record))

    def _note_own(self, records: Sequence[Record[Event]], own: Sequence[int]) -> None:
        """Note amendments, withdrawals, files and live steps. An opening has none of them."""
        opening = 0 if self.records else 1 + self.opened.steps
        first, amendment_end = self.version + 1, 0
        for index in own[opening:]:
            record, version = records[index], first + index
            event = record.data
            if record.step is None:
                if isinstance(event, j.AmendmentMade):
                    number, amendment_end = len(self.amendments) + 1, version + event.events
                    self.amendments.append(
                        Amendment(
                            number,
                            event.author,
                            event.reason,
                            record.at,
                            version,
                            amendment_end,
                            origin_of(event),
                            event.renamed,
                        )
                    )
                elif isinstance(event, j.Annotated):
                    self.amendments[-1].step_ids.update(event.steps)
                elif isinstance(event, j.AnnotationsWithdrawn):
                    self.amendments[-1].step_ids.update(
                        self.amendments[event.revision - 1].step_ids
                    )
                elif isinstance(event, j.SuggestionsAnswered):
                    versions = range(version + 1, amendment_end + 1)
                    self.answers += (Answered(event.answers, record.at, versions),)
                elif isinstance(event, j.AnswersTakenBack):
                    self.answers = tuple(a for a in self.answers if a.answers.batch != event.batch)
                elif isinstance(event, j.SessionWithdrawn | j.SessionReinstated):
                    self.withdrawn = isinstance(event, j.SessionWithdrawn)
                elif isinstance(event, j.PhotographSet):
                    self._attached.setdefault(len(self.amendments), []).append(event)
                elif isinstance(event, j.SoundAttached):
                    self.sounds += (event,)
            elif version <= amendment_end:
                self.amendments[-1].step_ids.add(record.step)
            else:
                self.live.add(record.step)

    def _revision(self, revision: int) -> Replay:
        last = self.latest.revision
        if revision == last:
            return self.latest
        if not 0 <= revision < last:
            raise NotFound(f"There is no revision {revision}: the revisions run from 0 to {last}")
        if (revision, None) not in self._views:
            order = StepOrder(self.opened.header)
            order.fold(self.records[: self.amendments[revision].version - 1])
            self._views[revision, None] = self._replay(order, revision)
        return self._views[revision, None]

    def _replay(self, order: StepOrder, revision: int) -> Replay:
        return Replay.empty(self.id, order.header, revision).extended(list(order))
