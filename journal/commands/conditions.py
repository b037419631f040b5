"""Idempotency keys and expected versions."""

from dataclasses import dataclass

from journal.errors import Stale
from journal.logfile.header import Edition
from journal.session.aggregate import Session
from journal.store.codec import Request, digest_of_request


@dataclass(frozen=True)
class Conditions:
    """What makes a write safe to repeat, and safe beside other writers."""

    key: str | None = None
    expected: tuple[Edition, ...] | None = None

    def answered(self, session: Session, asked: str) -> Request | None:
        """Return the earlier write with this key. If there is none, check that we may write."""
        if request := session.answered(self.key, asked):
            return request
        session.require_open()
        if self.expected is not None and (now := session.latest.edition) not in self.expected:
            raise Stale(f"The session has moved on to revision {now.revision}, step {now.steps}")
        return None

    def request(self, asked: str, revision: int, first: int, last: int) -> Request | None:
        if not self.key:
            return None
        return Request(self.key, digest_of_request(asked), revision, first, last)
