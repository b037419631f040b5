"""The manuscripts that tell of purged steps, without what they kept of them."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from journal.engine.names import fold
from journal.maintenance.copies import headers_of
from journal.maintenance.examination import unharmed
from journal.maintenance.passages.quotation import Quotation
from journal.maintenance.purge import Book
from journal.manuscript import events as m
from journal.manuscript.repository import Manuscripts
from journal.session.aggregate import Session

Written = m.Reworded | m.Added | m.MatterSet  # the edits that hold an editor's words


def edited_books(
    manuscripts: Manuscripts, holders: Mapping[Session, set[str]], quotation: Quotation
) -> Iterator[Book]:
    """Each manuscript that must change, with the revisions that it keeps."""
    steps = {step for held in holders.values() for step in held}
    subjects = {("session", session.id) for session in holders} | {
        ("campaign", fold(header.campaign))
        for session in holders
        for header in headers_of(session)
        if header.campaign
    }
    for stream_id, opened in manuscripts.beginnings(1):
        if isinstance(opened, m.ManuscriptOpened) and (opened.holder, fold(opened.of)) in subjects:
            stream = unharmed(manuscripts, stream_id)
            kept = tuple(
                replace(each, edits=tuple(_without(each.edits, steps, quotation)))
                for each in stream.revisions
            )
            if kept != stream.revisions:
                yield stream, kept


def _without(edits: tuple[m.Edit, ...], steps: set[str], quotation: Quotation) -> Iterator[m.Edit]:
    for edit in edits:
        kept = edit
        if not isinstance(edit, m.Restored | m.MatterSet) and steps.intersection(edit.at.steps):
            if isinstance(edit, m.Reworded | m.Recalled):
                continue
            # A cut may cover other steps too, and what was added beside it is the editor's own.
            kept = replace(edit, at=replace(edit.at, public="", private=""))
        if isinstance(kept, Written) and kept.text:
            kept = replace(kept, text=quotation.blotted(kept.text))
        yield kept
