"""Streams that are found by what they are about, and not by an id that someone was given."""

from collections.abc import Iterator
from itertools import count
from uuid import UUID, uuid5

from journal.engine.decider import Event
from journal.errors import NotFound
from journal.streams.repository import S, Streams

_NAMES = UUID("6f1d3c52-0b7e-4a49-9d55-74756f6e656c")


class NamedStreams(Streams[S]):
    """An id follows from the name, so that two writers cannot open two. A purged id is spent."""

    def named(self, name: str, opening: Event, *, salvage: bool = False) -> S:
        """The stream, which has no events until something is committed to it."""
        ids = self.ids_for(name)
        while True:
            try:
                return self.get(stream_id := next(ids), salvage=salvage)
            except NotFound:
                if not self.database.events(stream_id):
                    return self._kind(stream_id, opening)

    def ids_for(self, name: str) -> Iterator[str]:
        return (str(uuid5(_NAMES, f"{self._kind.noun} {purges} {name}")) for purges in count())
