"""The streams that are sessions, and how one is opened and known again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast
from uuid import uuid4

from journal import limits
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.errors import TooLarge
from journal.games import require_installed
from journal.logfile.entries import check_length
from journal.logfile.header import Header
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.size import size_of
from journal.session.step_order import digest_of, digest_of_sum, facts_of, sum_of
from journal.store.codec import Fact, Request
from journal.store.database import AS_IT_CAME, Fingerprint, Overtaken
from journal.streams.repository import Streams


class Sessions(Streams[Session]):
    def openings(self) -> Iterator[tuple[str, j.SessionOpened]]:
        return cast(Iterator[tuple[str, j.SessionOpened]], super().openings())

    def with_digest(self, digest: str) -> list[str]:
        statement = "SELECT session FROM fingerprints WHERE digest = ? ORDER BY revision, session"
        return [row["session"] for row in self.database.query(statement, digest)]

    def amended_to(self, header: Header, steps: Sequence[Step]) -> Session | None:
        """A session that said the same as this log in some revision after its first."""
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
        """If a session has `new_id` already, this is a retry, and that session is the answer."""
        require_installed(header.game)
        check_length(len(steps))
        session = Session(new_id or str(uuid4()), j.SessionOpened(header, len(steps), parent))
        facts = [(None, session.opened), *facts_of(steps)]
        fingerprint = Fingerprint(session.id, AS_IT_CAME, digest, must_be_new) if digest else None
        try:
            self.append(session, 0, facts, fingerprint, known=tables)
        except Overtaken:
            if new_id:
                return self.get(new_id)
            raise
        return session

    def append(
        self,
        stream: Session,
        version: int,
        facts: Iterable[Fact],
        fingerprint: Fingerprint | None = None,
        request: Request | None = None,
        known: Any = None,
    ) -> None:
        """A log is never "already there" as a what-if."""
        facts = list(facts)
        if not stream.has_room(size_of(event for _, event in facts), limits.SESSION_BYTES):
            raise TooLarge(f"a session can be at most {limits.SESSION_BYTES // 2**20} MB as a log")
        fingerprint = None if stream.opened.parent else fingerprint
        super().append(stream, version, facts, fingerprint, request, known)
