"""A caller's move, recorded with no more questions to the database than it needs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from api.access import Access
from journal import Recorded, Replay
from journal.archive import Conditions
from journal.engine.step import Recorder
from journal.errors import Conflict, Damaged, Forbidden, NotFound, Refused
from journal.session.aggregate import Session
from journal.session.redaction import Viewer

_Made = tuple[Recorded, Viewer | None]


@dataclass(frozen=True)
class NextMove:
    caller: Access
    move: str | Mapping[str, Any]
    as_played: bool
    seen_as: str | None

    def record(self, session_id: str, asked: Conditions) -> tuple[Recorded, Replay]:
        """With the replay at its last step, as the caller may see it."""
        archive = self.caller.archive
        remembered = archive.remembered(session_id)
        made = self._from_memory(remembered, asked) if remembered else None
        done, viewer = made or self._in(self.caller.session(session_id), asked)
        session = archive.remembered(session_id)
        if session is None or session.latest.edition < (done.revision, done.step):
            session = archive.session(session_id)
        # A retry is answered from its own revision, though the caller may not browse that.
        return done, session.replay(done.revision, viewer).at(done.step)

    def _from_memory(self, session: Session, asked: Conditions) -> _Made | None:
        """A stored move shows that memory was up to date. No other answer can be trusted."""
        edition = session.latest.edition
        if self.caller.covers(session) and (asked.expected is None or edition in asked.expected):
            with suppress(Conflict, Damaged, Forbidden, NotFound, Refused):
                done, viewer = self._in(session, Conditions(asked.key, (edition,)))
                return None if done.repeated else (done, viewer)
        return None

    def _in(self, session: Session, asked: Conditions) -> _Made:
        caller, grant = self.caller, self.caller.grant
        caller.require_recorder(as_played=self.as_played)
        viewer = caller.replay(session, None, self.seen_as).viewer
        done = caller.archive.record(
            session,
            self.move,
            as_played=self.as_played,
            key=asked.key,
            expected=asked.expected,
            player=caller.own_viewer(session),
            recorder=Recorder(grant.id, grant.role, grant.label),
        )
        return done, viewer
