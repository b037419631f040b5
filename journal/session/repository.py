"""Opening, finding and appending to sessions, and reading a damaged one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, cast
from uuid import uuid4

from msgspec import json
from msgspec.structs import replace

from journal import limits
from journal.engine.decider import Event, events_in
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.errors import Damaged, NotFound, TooLarge
from journal.games import require_installed
from journal.logfile.header import Header
from journal.logfile.log import check_length
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.log_export import BREAK, most_size_of, size_of
from journal.session.redaction import Viewer
from journal.session.referee import id_after
from journal.session.replay import Replay
from journal.session.step_order import digest_of, digest_of_sum, facts_of, sum_of
from journal.store.codec import NewEvent, Numbered, Record, Request
from journal.store.database import AS_IT_CAME, Database, Fingerprint, StoredClip, VersionConflict
from journal.streams.repository import Streams
from journal.streams.stream import Damage, Remnant

UNTITLED = "A damaged session"
WHY_PRIVATE = "what is lost may have made some of it private"

_OWN_TOPICS = {event.topic for event in events_in(vars(j))}
_SHELVING = {j.SessionWithdrawn.topic: True, j.SessionReinstated.topic: False}
_HIDE_NOTHING = {
    event.topic for event in (j.MoveMade, j.ProseWritten, j.SoundAttached)
} | _SHELVING.keys()


class DamagedSession(Session):
    """A session that is readable only up to some damage. It takes no write but a withdrawal."""

    is_private = False  # whether only archivists may read it
    _withdrawal = j.SessionWithdrawn("")

    @classmethod
    def whole_part(cls, records: Sequence[Record[Event]], rest: Sequence[Remnant]) -> int:
        """Count the records up to the end of the last whole step or amendment."""
        count = len(records)
        while not rest and records[count - 1].data.topic in _SHELVING:
            count -= 1  # these came after the last events were lost
        for index, record in enumerate(records[:count]):
            if isinstance(made := record.data, j.AmendmentMade) and index + made.events >= count:
                return index
        last = next(
            i for i in reversed(range(count)) if isinstance(records[i].data, j.JournalEvent)
        )
        move = records[last].data
        if not isinstance(move, j.MoveMade) or move.plain or _ends_amendment(records[:count]):
            return count
        return count if _begins_another(records[last].step, count + 1, rest) else last

    @classmethod
    def stand_in(cls, stream_id: str, database: Database) -> list[Numbered]:
        """Make an opening from the session's catalogue row, so that its campaign shows the gap."""
        rows = database.query("SELECT title_key, entry FROM catalogue WHERE session = ?", stream_id)
        known = json.decode(rows[0]["entry"]) if rows else {}
        title = rows[0]["title_key"] if rows else UNTITLED
        header = Header(title, "freeform", known.get("campaign"), known.get("played"))
        opened = j.SessionOpened(header, 0, known.get("parent"))
        recorded = known.get("recorded", "1970-01-01T00:00:00.000+00:00")
        return [Numbered(stream_id, 1, Record(opened.schema, recorded, opened))]

    def stop_at(self, damage: Damage, rest: Sequence[Remnant]) -> None:
        super().stop_at(damage, rest)
        for remnant in rest:
            self.withdrawn = _SHELVING.get(remnant.topic, self.withdrawn)
            if remnant.record and isinstance(remnant.record.data, j.SessionWithdrawn):
                self._withdrawal = remnant.record.data
        self.is_private = damage.tail_is_lost or not damage.kept or self._may_hide(rest)
        steps = len(self.latest.steps)
        self.notice = "This session is damaged, and " + (
            f"stops after step {steps:,}." if steps else "none of its steps can be read."
        )
        if self.is_private and steps:
            self.notice += f" Only archivists can read it, since {WHY_PRIVATE}."
        self.latest = replace(self.latest, cut_short=self.notice)

    def is_known_to_go_on(self, database: Database) -> bool:
        """Skip a private one: it has no more to hide, and may have uncounted amendments."""
        return not self.is_private and super().is_known_to_go_on(database)

    @property
    def photographs(self) -> dict[tuple[str, str], str]:
        return {} if self.is_private else super().photographs

    def replay(self, revision: int | None = None, viewer: str | Viewer | None = None) -> Replay:
        found = super().replay(revision, viewer)
        if found.viewer and self.is_private:
            header = replace(found.header, title=UNTITLED, players=(), gm=None)
            found = replace(Replay.empty(self.id, header, found.revision), viewer=found.viewer)
        return replace(found, cut_short=self.notice, may_hide=self.is_private)

    def salvaged(self) -> tuple[Event, list[NewEvent]]:
        """End the copy with a line that says it breaks off. A private one is withdrawn too."""
        new_events: list[NewEvent] = []
        imported = min(self.opened.steps, len(self.replay(0).steps))
        if len(self.latest.steps) < limits.STEPS:
            new_events.append((id_after(self.records[-1].hash), j.ProseWritten(BREAK)))
        if self.withdrawn:
            new_events.append((None, self._withdrawal))
        elif self.is_private:
            new_events.append((None, j.SessionWithdrawn(f"It was salvaged, and {WHY_PRIVATE}")))
        return replace(self.opened, steps=imported), new_events

    def _may_hide(self, rest: Sequence[Remnant]) -> bool:
        """Assume that the lost part hides something, unless it is only steps and withdrawals."""
        caused = {event.topic for event in (*self.events, *self.latest.game.events)} - _OWN_TOPICS
        harmless = caused | _HIDE_NOTHING
        if not self.pictures():
            harmless.add(j.PhotographSet.topic)  # there is none for it to take off
        known = [Remnant(self.version, "", self.records[-1])]
        known += (remnant for remnant in rest if remnant.topic in harmless)
        hiding = _OWN_TOPICS - harmless
        if any(remnant.topic in hiding for remnant in rest) or (rest and known[-1] is not rest[-1]):
            return True
        return not all(_one_commit(*pair) for pair in _gaps(known))


def _ends_amendment(records: Sequence[Record[Event]]) -> bool:
    return any(
        isinstance(record.data, j.AmendmentMade) and version + record.data.events == len(records)
        for version, record in enumerate(records, 1)
    )


def _begins_another(step_id: str | None, version: int, rest: Sequence[Remnant]) -> bool:
    """Whether the event at `version` was surely not caused by this step."""
    for remnant in rest[:2]:
        if remnant.version == version and remnant.topic in _OWN_TOPICS:
            return True
        if remnant.version == version + 1 and remnant.record and remnant.topic not in _OWN_TOPICS:
            return remnant.record.step != step_id
    return False


def _gaps(known: Sequence[Remnant]) -> Iterator[tuple[Remnant, Remnant]]:
    return (pair for pair in pairwise(known) if pair[0].version + 1 != pair[1].version)


def _one_commit(before: Remnant, after: Remnant) -> bool:
    """Tell whether a gap lies inside one commit, where no amendment or withdrawal can be lost.

    The events of a commit share their time.
    """
    return bool(before.record and after.record and before.record.at == after.record.at)


class Sessions(Streams[Session]):
    def openings(self) -> Iterator[tuple[str, j.SessionOpened]]:
        return cast(Iterator[tuple[str, j.SessionOpened]], super().openings())

    def headers(self) -> Iterator[tuple[str, Header]]:
        """Yield every header that each session but a what-if has had, without loading any."""
        opened = {id: opening.header for id, opening in self.openings() if not opening.parent}
        yield from opened.items()
        for row in self.database.events_called(j.HeaderChanged.topic):
            with suppress(Damaged):
                event = self.store.mapper.to_domain_event(row).record.data
                if isinstance(event, j.HeaderChanged) and str(row.originator_id) in opened:
                    yield str(row.originator_id), event.header

    def header_events(self, session_id: str) -> list[j.SessionOpened | j.HeaderChanged]:
        """Read the events that gave a session its headers, in order, without loading it."""
        # A partial index is used only if the statement itself has the topic.
        changes = self.database.query(
            "SELECT originator_version FROM stored_events"
            f" WHERE originator_id = ? AND topic = '{j.HeaderChanged.topic}'",
            session_id,
        )
        found: list[Event] = []
        for version in sorted([1, *(row["originator_version"] for row in changes)]):
            with suppress(Damaged), self.database.explaining():
                rows = self.database.recorder.select_events(session_id, gt=version - 1, lte=version)
                found += (self.store.mapper.to_domain_event(row).record.data for row in rows)
        return [event for event in found if isinstance(event, j.SessionOpened | j.HeaderChanged)]

    def real(self, began_as: Callable[[Header], bool]) -> Iterator[Session]:
        """Yield the sessions whose first header fits, but no what-if, withdrawn or damaged one."""
        openings = (opening for opening in self.openings() if not opening[1].parent)
        found = self.whole(session_id for session_id, opened in openings if began_as(opened.header))
        return (session for session in found if not session.withdrawn)

    def whole(self, session_ids: Iterable[str]) -> Iterator[Session]:
        """Load each of these in turn, passing over any that is damaged or gone."""
        for session_id in session_ids:
            with suppress(NotFound, Damaged):
                yield self.get(session_id)

    def with_digest(self, digest: str) -> list[str]:
        statement = "SELECT session FROM fingerprints WHERE digest = ? ORDER BY revision, session"
        return [row["session"] for row in self.database.query(statement, digest)]

    def amended_to(self, header: Header, steps: Sequence[Step]) -> Session | None:
        """Find a session that said the same as this log in some revision after its first."""
        if not self.database.query("SELECT 1 FROM fingerprints WHERE revision > 0 LIMIT 1"):
            return None  # which saves hashing every step
        statement = "SELECT session, revision FROM fingerprints WHERE digest = ?"
        for row in self.database.query(statement, digest_of_sum(header, sum_of(steps))):
            session = self.get(row["session"])
            replay = session.replay(min(row["revision"], session.latest.revision))
            if digest_of(replay.header, replay.steps) == digest_of(header, steps):
                return session
        return None

    def open(
        self,
        header: Header,
        steps: Sequence[Step],
        tables: Sequence[Table],
        *,
        digest: str | None,
        must_be_new: bool = False,
        parent: str | None = None,
        new_id: str | None = None,
    ) -> Session:
        """Store a new session. If `new_id` is taken, this is a retry, so return that session."""
        require_installed(header.game)
        check_length(len(steps))
        session = Session(new_id or str(uuid4()), j.SessionOpened(header, len(steps), parent))
        new_events = [(None, session.opened), *facts_of(steps, header.rules)]
        if not session.has_room(most_size_of(steps), limits.SESSION_BYTES):
            _check_size(session, new_events)
        fingerprint = Fingerprint(session.id, AS_IT_CAME, digest, must_be_new) if digest else None
        known = session.latest.extended(steps, tables)
        try:
            super().append(session, 0, new_events, None if parent else fingerprint, known=known)
        except VersionConflict:
            if new_id:
                return self.get(new_id)
            raise
        return session

    def append(
        self,
        stream: Session,
        version: int,
        new_events: Iterable[NewEvent],
        fingerprint: Fingerprint | None = None,
        request: Request | None = None,
        known: Any = None,
        clips: Sequence[StoredClip] = (),
    ) -> None:
        """Check the size first. A what-if stores no fingerprint, so no import mistakes it."""
        new_events = list(new_events)
        _check_size(stream, new_events)
        fingerprint = None if stream.opened.parent else fingerprint
        super().append(stream, version, new_events, fingerprint, request, known, clips)


def _check_size(session: Session, new_events: Sequence[NewEvent]) -> None:
    if not session.has_room(size_of(event for _, event in new_events), limits.SESSION_BYTES):
        raise TooLarge(f"a session can be at most {limits.SESSION_BYTES // 2**20} MB as a log")
