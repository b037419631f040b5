"""The envelope around a stored event: plain JSON, in a hash chain."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Generic, NamedTuple
from zlib import crc32

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Struct
from typing_extensions import TypeVar

from journal.engine.decider import Event

E = TypeVar("E")
V = TypeVar("V", default=int)  # a decoder narrows this to the schema versions that it can read
NewEvent = tuple[str | None, Event]  # with the id of its step

# A server is silent while it joins rows, which looks like an outage. No database joins over 1 GB.
_JOINED_BYTES = 32 * 2**20


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """A write's idempotency key, and enough to answer it again. Only sessions have steps."""

    key: str
    digest: str
    revision: int = 0
    first_step: int = 0
    last_step: int = 0


def digest_of_request(asked: str) -> str:
    return sha256(asked.encode(errors="replace")).hexdigest()


class Record(Struct, Generic[E, V], omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The envelope around an event. The hash comes last, and covers all that comes before it."""

    v: V
    at: str
    data: E
    step: str | None = None
    request: Request | None = None
    hash: str = ""


class Numbered(Struct, gc=False):
    """A record at its place in a stream: what the `eventsourcing` library calls a domain event."""

    originator_id: str
    originator_version: int
    record: Record[Event]
    state: bytes = b""  # the record as it is stored


class Lines(NamedTuple):
    """A run of a stream's rows. Each topic and each state is a line."""

    last_version: int
    topics: bytes
    states: bytes

    @classmethod
    def of(cls, events: Sequence[Numbered]) -> "Lines":
        topics = "\n".join([event.record.data.topic for event in events]).encode()
        states = b"\n".join([event.state for event in events])
        return cls(events[-1].originator_version, topics, states)


class Totals(NamedTuple):
    """What a stream's rows add up to. Comparing these is far quicker than checking each hash."""

    last_version: int = 0
    size: int = 0
    crc_of_topics: int = 0
    crc_of_states: int = 0

    @property
    def checksum(self) -> str:
        return f"{self.last_version} {self.crc_of_topics} {self.crc_of_states}"

    @property
    def checksum_to_store(self) -> str | None:
        """A stream that is too long to read as `Lines` has none, and so is read row by row."""
        return self.checksum if self.size <= _JOINED_BYTES else None

    def plus(self, lines: Lines) -> "Totals":
        return Totals(
            lines.last_version,
            self.size + len(lines.states),
            crc32(lines.topics, crc32(b"\n", self.crc_of_topics)),
            crc32(lines.states, crc32(b"\n", self.crc_of_states)),
        )


encode = msgspec.json.Encoder().encode
_SEAL = len(b',"hash":""}') + 2 * sha256().digest_size
_SEALED_AT_ONCE = 100


class Sealing:
    """The events that follow rows with these totals, of which the last had the hash `previous`.

    They are encoded and hashed as they are reached. So a long commit is never in memory as
    bytes, and a server can store its start while its end is being sealed.
    """

    def __init__(
        self,
        stream: str,
        before: Totals,
        previous: str,
        new_events: Iterable[NewEvent],
        request: Request | None = None,
    ) -> None:
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._stream, self._before, self._previous = stream, before, previous
        self.records = [Record(event.schema, at, event, step) for step, event in new_events]
        self.totals = before  # with those that are sealed so far
        if self.records:
            self.records[0].request = request

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Numbered]:
        previous, self.totals = self._previous, self._before
        for start in range(0, len(self.records), _SEALED_AT_ONCE):
            sealed = self._sealed(self.records[start : start + _SEALED_AT_ONCE], previous)
            previous, self.totals = sealed[-1].record.hash, self.totals.plus(Lines.of(sealed))
            yield from sealed

    def _sealed(self, records: Sequence[Record[Event]], previous: str) -> list[Numbered]:
        stream, sealed = self._stream, []
        for version, record in enumerate(records, self.totals.last_version + 1):
            record.hash = ""  # a write that shared a failed transaction is sealed again
            head = f"{previous}\n{stream}\n{version}\n{record.data.topic}\n"
            body = encode(record)[:-1]
            record.hash = previous = sha256(head.encode() + body).hexdigest()  # as `true_hashes`
            state = b'%b,"hash":"%b"}' % (body, previous.encode())
            sealed.append(Numbered(stream, version, record, state))
        return sealed


def seal(
    stream: str, version: int, previous: str, new_events: Iterable[NewEvent]
) -> list[Numbered]:
    return list(Sealing(stream, Totals(version), previous, new_events))


def stored_hash(row: StoredEvent) -> str:
    return row.state[-66:-2].decode(errors="replace")


def true_hash(row: StoredEvent, previous: str) -> str:
    return true_hashes([row], previous)[0]


def true_hashes(rows: Iterable[StoredEvent], previous: str = "") -> list[str]:
    """Work out the hashes that a stream's rows should have, after the hash `previous`."""
    hashes = []
    for row in rows:
        head = f"{previous}\n{row.originator_id}\n{row.originator_version}\n{row.topic}\n"
        hashes.append(previous := sha256(head.encode() + row.state[:-_SEAL]).hexdigest())
    return hashes
