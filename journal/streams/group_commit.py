"""Small writes that wait at the same moment share one transaction, and so one flush to disk."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from journal.store.codec import Numbered
from journal.store.database import Fingerprint, Overtaken

_SMALL = 50  # events


class _Write(NamedTuple):
    events: Sequence[Numbered]
    fingerprints: Sequence[Fingerprint]
    outcome: Future[None]


class GroupCommit:
    """Whoever has the turn commits all that waits. Nobody is answered before their own commit."""

    def __init__(self, put: Callable[[Sequence[Numbered], Sequence[Fingerprint]], None]) -> None:
        self._put = put
        self._waiting: list[_Write] = []
        self._is_committing = False
        self._change = threading.Condition()

    def __call__(self, events: Sequence[Numbered], fingerprint: Fingerprint | None = None) -> None:
        fingerprints = [fingerprint] if fingerprint else []
        if len(events) > _SMALL:
            return self._put(events, fingerprints)
        write = _Write(events, fingerprints, Future())
        if writes := self._wait(write):
            try:
                self._commit(writes)
            finally:
                with self._change:
                    self._is_committing = False
                    self._change.notify_all()
        return write.outcome.result()

    def _wait(self, write: _Write) -> list[_Write]:
        """Until another has committed this write, or else for the turn, with all that waits."""
        with self._change:
            self._waiting.append(write)
            self._change.wait_for(lambda: write.outcome.done() or not self._is_committing)
            if write.outcome.done():
                return []
            writes, self._waiting, self._is_committing = self._waiting, [], True
            return writes

    def _commit(self, writes: list[_Write]) -> None:
        try:
            self._put(
                [event for each in writes for event in each.events],
                [fingerprint for each in writes for fingerprint in each.fingerprints],
            )
        except BaseException as error:
            for each in writes:
                if isinstance(error, Overtaken) and len(writes) > 1:
                    self._commit([each])  # nothing was stored, and most were not at fault
                else:
                    each.outcome.set_exception(error)
        else:
            for each in writes:
                each.outcome.set_result(None)
