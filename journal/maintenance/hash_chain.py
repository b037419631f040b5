"""Following every stream's hash chain along the log, and making one again after a change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from eventsourcing.persistence import StoredEvent
from msgspec import structs

from journal.engine.decider import Event
from journal.errors import refusal
from journal.store.codec import Record, encode, stored_hash, true_hash

_DIGEST = re.compile(r"([0-9]{1,18}):([0-9a-f]{64})")


class Chains:
    """Give it events in the order of the log. Only each stream's first fault is kept."""

    def __init__(self) -> None:
        self.events = 0
        self.heads: dict[str, tuple[int, str]] = {}
        self.faults: dict[str, str] = {}
        self._hashes = sha256()

    @property
    def digest(self) -> str:
        """Covers every event so far and their order, and is the same on any store."""
        return f"{self.events}:{self._hashes.hexdigest()}"

    def follow(self, row: StoredEvent) -> None:
        stream = str(row.originator_id)
        version, previous = self.heads.get(stream, (0, ""))
        digest = true_hash(row, previous)
        if (row.originator_version, digest) != (version + 1, stored_hash(row)):
            self.faults.setdefault(stream, _fault(row, version + 1))
        self.heads[stream] = row.originator_version, digest
        self._hashes.update(digest.encode())
        self.events += 1


def _fault(row: StoredEvent, expected: int) -> str:
    if row.originator_version != expected:
        return f"event {expected} is missing or out of order: {row.originator_version} comes next"
    return f"event {expected} ({row.topic}) was altered or reordered: its hash does not fit"


def events_in_digest(digest: str) -> int:
    if not (found := _DIGEST.fullmatch(digest)):
        raise refusal("a digest is a count, a colon and 64 hexadecimal digits", None)
    return int(found[1])


def resealed(
    rows: Sequence[StoredEvent], changed: Mapping[int, Record[Event]]
) -> Iterator[StoredEvent]:
    """The rows from the first version that changed. The others change only in their hash."""
    before = min(changed) - 1
    previous = stored_hash(rows[before - 1]) if before else ""
    for row in rows[before:]:
        record = changed.get(row.originator_version)
        state = encode(structs.replace(record, v=record.data.schema)) if record else row.state
        previous = true_hash(replace(row, state=state), previous)
        ending = b'%s"}' % previous.encode()
        yield replace(row, state=state[: -len(ending)] + ending)
