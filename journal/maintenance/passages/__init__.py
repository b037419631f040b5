"""Purging a passage: some steps lose their words for good, and the rest of the record stands."""

from journal.commands.amend import Signature
from journal.logfile.cleaning import clean
from journal.maintenance.hash_chain import resealed
from journal.maintenance.passages.erasure import Erasure
from journal.maintenance.passages.plan import plan_purge
from journal.maintenance.passages.survey import Passage, Survey
from journal.maintenance.purge import PROJECTED, erase_and_scrub, replace_manuscripts
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.purged import outline
from journal.session.repository import Sessions
from journal.session.step_order import StepOrder, digest_of_sum, sum_of
from journal.store.codec import seal, stored_hash
from journal.store.database import AS_IT_CAME, Fingerprint, Sql
from journal.streams.repository import StreamStore

__all__ = ["plan_purge", "purge_passage"]


def purge_passage(store: StreamStore, passage: Passage, author: str, reason: str) -> None:
    """One that was purged already is only scrubbed again, in case that was cut short."""
    quotation = None

    def erase(sql: Sql) -> None:
        nonlocal quotation
        survey = Survey.of(store, passage, quotation)
        quotation = survey.quotation
        _carry_out(store, sql, survey, author, quotation.blotted(clean(reason).strip()))

    erase_and_scrub(
        Sessions(store, Session), erase, lambda: bool(Survey.of(store, passage, quotation).erasures)
    )


def _carry_out(store: StreamStore, sql: Sql, survey: Survey, author: str, reason: str) -> None:
    database = store.database
    signature = Signature(author, f"Purged: {reason}" if reason else "Purged")
    stored = [database.events(each.session.id) for each in survey.erasures]
    replace_manuscripts(store, sql, survey.books, "It told of a passage that was purged")
    for erasure, before in zip(survey.erasures, stored, strict=True):
        session, rows = erasure.session, list(resealed(before, erasure.changed))
        database.rewrite_events(sql, rows)
        tombstones = [(step_id, j.PassagePurged(reason)) for step_id in erasure.steps]
        facts = [(None, signature.event(len(tombstones))), *tombstones]
        sealed = seal(session.id, len(before), stored_hash(rows[-1]), facts)
        database.add_events(sql, list(map(store.mapper.to_stored_event, sealed)))
        for table in PROJECTED:
            sql.run(f"DELETE FROM {table} WHERE session = ?", session.id)
        _fingerprint_again(sql, erasure)


def _fingerprint_again(sql: Sql, erasure: Erasure) -> None:
    """A fingerprint of any log that held the words would confirm a guess at them."""
    session = erasure.session
    first = min(v for v, record in erasure.changed.items() if record.step in erasure.steps)
    revision = sum(each.version <= first for each in session.amendments)
    sql.run("DELETE FROM fingerprints WHERE session = ? AND revision >= ?", session.id, revision)
    opened = session.opened
    if opened.parent:
        return
    if any(step.id in erasure.steps for step in session.replay(0).steps[: opened.steps]):
        Fingerprint(session.id, AS_IT_CAME, outline(opened.header, opened.steps)).save(sql)
    order = StepOrder(opened.header)
    order.fold([erasure.changed.get(v, each) for v, each in enumerate(session.records, 1)])
    digest = digest_of_sum(order.header, sum_of(order))
    Fingerprint(session.id, len(session.amendments) + 1, digest).save(sql)
