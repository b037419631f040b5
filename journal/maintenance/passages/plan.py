"""What an archivist is shown before a passage is purged: what goes, and what stays."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from journal.commands.mark import ends_of
from journal.engine.source import split_source
from journal.errors import Conflict, Damaged, NotFound
from journal.importers.chat.message import is_made_up
from journal.logfile.setting_aside import is_gap
from journal.maintenance.copies import headers_of
from journal.maintenance.examination import unharmed
from journal.maintenance.passages.edits import Written
from journal.maintenance.passages.erasure import said
from journal.maintenance.passages.quotation import Quotation
from journal.maintenance.passages.survey import Passage, Survey
from journal.manuscript.events import ManuscriptOpened, Revised
from journal.session.aggregate import Session
from journal.session.purged import Wording, wordings
from journal.session.repository import Sessions
from journal.streams.repository import StreamStore


class Place(NamedTuple):
    """Words in a session. A removed step has no number, and the header has no id either."""

    session: str
    title: str
    number: int | None
    step: str | None
    text: str


@dataclass
class PurgePlan:
    passage: Passage
    going: list[Place] = field(default_factory=list)  # each wording, in every copy
    edits: dict[ManuscriptOpened, list[str]] = field(default_factory=dict)  # that lose words
    reasons: list[str] = field(default_factory=list)  # given for changes, that quote it
    staying: list[Place] = field(default_factory=list)  # as in a reply that quotes it
    unread: list[str] = field(default_factory=list)  # sessions too damaged to look through
    leaves_digest: bool = False  # as the id of a message whose export gave it none


def plan_purge(
    store: StreamStore, session_id: str, steps: int | str, revision: int | None
) -> PurgePlan:
    sessions = Sessions(store, Session)
    plan = PurgePlan(Passage(session_id, _chosen(unharmed(sessions, session_id), steps, revision)))
    survey = Survey.of(store, plan.passage)
    for stream, kept in survey.books:
        if lost := _texts(stream.revisions) - _texts(kept):
            plan.edits[stream.opened] = list(lost)
    for erasure in survey.erasures:
        going = [e for e in wordings(erasure.session) if e.step in erasure.steps and said(e.words)]
        sources = filter(None, (split_source(each.words)[1] for each in going))
        plan.going += _places(erasure.session, [e._replace(words=said(e.words)) for e in going])
        plan.reasons += erasure.reasons
        plan.leaves_digest |= any(is_made_up(each.message) for each in sources)
    erased = {each.session.id: each.steps for each in survey.erasures}
    for each in sessions.ids() if erased else ():
        try:
            plan.staying += _echoes(sessions.get(each), survey.quotation, erased.get(each, ()))
        except Damaged:
            plan.unread.append(each)
    return plan


def _chosen(session: Session, steps: int | str, revision: int | None) -> frozenset[str]:
    """An id may be that of a step which was removed."""
    first, last = ends_of(steps)
    if last is None and any(record.step == first for record in session.records):
        ids = {first}
    else:
        replay = session.replay(revision)
        start, end = sorted(replay.at(each).step for each in (first, last or first))
        if not start:
            raise NotFound("There is no step 0 to purge: the first is step 1")
        ids = {step.id for step in replay.steps[start - 1 : end]}
    own = (each for each in wordings(session) if each.step in ids)
    if not (worded := frozenset(e.step for e in own if said(e.words) or is_gap(e.words))):
        raise Conflict(f"Step {steps} has no words to erase. A move stays, up to its colon")
    return worded


def _texts(revisions: Iterable[Revised]) -> Counter[str]:
    edits = (edit for each in revisions for edit in each.edits)
    return Counter(each.text for each in edits if isinstance(each, Written) and each.text)


def _echoes(session: Session, quotation: Quotation, erased: Container[str]) -> Iterator[Place]:
    lines = dict.fromkeys(line for each in headers_of(session) for line in each.lines())
    for line in filter(quotation.is_in, lines):
        yield Place(session.id, session.latest.header.title, None, None, line)
    quoting = {}
    for step, line, words in wordings(session):
        staying = "" if step in erased else said(words)
        if quotation.is_in(staying) or quotation.is_in(line):
            quoting[step] = Wording(step, line, staying)
    yield from _places(session, quoting.values())


def _places(session: Session, found: Iterable[Wording]) -> Iterator[Place]:
    latest = session.latest
    numbers = {step.id: number for number, step in enumerate(latest.steps, 1)}
    for step, line, words in dict.fromkeys(found):
        text = ": ".join(filter(None, (line, words)))
        yield Place(session.id, latest.header.title, numbers.get(step), step, text)
