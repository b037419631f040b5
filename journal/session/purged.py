"""Which steps of a session have lost their words to a purge."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from journal.engine.step import Step, split_source
from journal.logfile.asides import is_gap
from journal.logfile.header import Header
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.step_order import digest_of


class Wording(NamedTuple):
    """A step's text, as some revision had it."""

    step: str
    line: str
    words: str


def purged_steps(session: Session) -> dict[str, int]:
    """Map each purged step's id to the revision in which it was last purged."""
    with session.lock:
        return {
            step_id: amendment.revision
            for amendment in session.amendments
            if isinstance(session.records[amendment.last_version - 1].data, j.PassagePurged)
            for step_id in amendment.step_ids
        }


def purged_messages(session: Session) -> Iterator[str]:
    """Yield the keys of the imported messages whose steps were purged."""
    if purged := purged_steps(session):
        for step_id, _, words in wordings(session):
            if step_id in purged and (source := split_source(words)[1]):
                yield source.message


def wordings(session: Session) -> Iterator[Wording]:
    for record in session.records:
        match record.data:
            case j.MoveMade(line, words):
                yield Wording(record.step or "", line, words)
            case j.ProseWritten(text):
                yield Wording(record.step or "", "", text)


def predates_a_purge(session: Session, revision: int, steps: int) -> bool:
    """Whether a copy that was exported at this edition holds words that were purged since."""
    later = {step_id for step_id, when in purged_steps(session).items() if when > revision}
    return bool(later) and any(step.id in later for step in session.replay(revision).steps[:steps])


def outline(header: Header, steps: int) -> str:
    """Make a fingerprint from a log's header and length alone, for a log that lost words."""
    return sha256(f"{digest_of(header, ())} {steps}".encode()).hexdigest()


def came_as(session: Session, steps: Sequence[Step]) -> bool:
    """Tell whether the session was imported as these steps, ignoring its purged words."""
    return all(
        ours.line == theirs.line and (ours.words == theirs.words or is_gap(ours.words))
        for ours, theirs in zip(session.replay(0).steps, steps, strict=False)
    )
