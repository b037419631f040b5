"""The envelope around a stored event: plain JSON, in a hash chain."""

from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import sha256
from typing import Generic, TypeVar

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from journal.engine.decider import Event

E = TypeVar("E")
Fact = tuple[str | None, Event]  # with the id of its step


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """A write's idempotency key, and enough to answer it again. Only sessions have steps."""

    key: str
    digest: str
    revision: int = 0
    first_step: int = 0
    last_step: int = 0


def digest_of_request(asked: str) -> str:
    return sha256(asked.encode(errors="replace")).hexdigest()


class Record(Struct, Generic[E], omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The envelope around an event. The hash comes last, and covers all that comes before it."""

    v: int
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
    size: int = 0  # of the record as it is stored


encode = msgspec.json.Encoder().encode
_SEAL = len(b',"hash":""}') + 2 * sha256().digest_size


def seal(
    stream: str, version: int, previous: str, facts: Iterable[Fact], request: Request | None = None
) -> list[Numbered]:
    """Envelopes for the events that follow `version`, whose hash was `previous`."""
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    sealed = []
    for number, (step, event) in enumerate(facts, version + 1):
        record = Record(event.schema, at, event, step, request)
        body = encode(record)[:-1]
        record.hash = previous = _hash(previous, stream, number, event.topic, body)
        sealed.append(Numbered(stream, number, record, len(body) + _SEAL))
        request = None
    return sealed


def stored_hash(row: StoredEvent) -> str:
    return row.state[-66:-2].decode(errors="replace")


def true_hash(row: StoredEvent, previous: str) -> str:
    stream = str(row.originator_id)
    return _hash(previous, stream, row.originator_version, row.topic, row.state[:-_SEAL])


def _hash(previous: str, stream: str, version: int, topic: str, body: bytes) -> str:
    return sha256(f"{previous}\n{stream}\n{version}\n{topic}\n".encode() + body).hexdigest()
