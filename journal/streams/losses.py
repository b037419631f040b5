"""The stream by which an archive that was restored from a salvage knows what it lacks."""

from collections.abc import Sequence
from typing import Any

from journal.engine.decider import Event
from journal.store.codec import Record
from journal.streams.stream import Stream


class Salvaged(Event, frozen=True):
    """What a salvage lost. It holds only ids and hashes, so a purge has nothing to erase here."""

    topic = "salvage.made"
    cut_short: tuple[str, ...]
    pictures: tuple[tuple[str, str], ...]  # pairs of a stream's id and a picture's hash


class SalvageStream(Stream):
    """Tells an archive that was restored from a salvage what it lacks."""

    noun = "salvage"
    opening = Salvaged
    events = (Salvaged,)

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """There is nothing to fold after the opening."""
