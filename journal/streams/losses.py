"""The stream by which an archive that was restored from a salvage knows what it lacks."""

from collections.abc import Sequence
from typing import Any

from journal.engine.decider import Event
from journal.store.codec import Record
from journal.streams.stream import Stream


class Salvaged(Event, frozen=True):
    """It holds ids and hashes only, so a purge has nothing to erase here."""

    topic = "salvage.made"
    cut_short: tuple[str, ...]
    pictures: tuple[tuple[str, str], ...]  # each with its stream first


class SalvageStream(Stream):
    noun = "salvage"
    opening = Salvaged
    events = (Salvaged,)

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        """Its opening is all that there is to it."""
