"""Small writes that wait at the same moment share one transaction, and so one flush to disk."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from journal.store.codec import Sealing
from journal.store.database import Fingerprint, Overtaken, Tip

_SMALL = 50  # events


class Write(NamedTuple):
    events: Sealing
    tip: Tip | None = None
    fingerprint: Fingerprint | None = None


class _Waiting(NamedTuple):
    write: Write
    outcome: Future[None]


class GroupCommit:
    """Whoever has the turn commits all that waits. Nobody is answered before their own commit."""

    def __init__(self, put: Callable[[Sequence[Write]], None]) -> None:
        self._put = put
        self._waiting: list[_Waiting] = []
        self._is_committing = False
        self._change = threading.Condition()

    def __call__(self, write: Write) -> None:
        if len(write.events) > _SMALL:
            return self._put([write])
        own = _Waiting(write, Future())
        if group := self._wait(own):
            try:
                self._commit(group)
            finally:
                with self._change:
                    self._is_committing = False
                    self._change.notify_all()
        return own.outcome.result()

    def _wait(self, own: _Waiting) -> list[_Waiting]:
        """Until another has committed this write, or else for the turn, with all that waits."""
        with self._change:
            self._waiting.append(own)
            self._change.wait_for(lambda: own.outcome.done() or not self._is_committing)
            if own.outcome.done():
                return []
            group, self._waiting, self._is_committing = self._waiting, [], True
            return group

    def _commit(self, group: list[_Waiting]) -> None:
        try:
            self._put([each.write for each in group])
        except BaseException as error:
            for each in group:
                if isinstance(error, Overtaken) and len(group) > 1:
                    self._commit([each])  # nothing was stored, and most were not at fault
                else:
                    each.outcome.set_exception(error)
        else:
            for each in group:
                each.outcome.set_result(None)
