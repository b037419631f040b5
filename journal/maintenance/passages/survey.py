"""All that must change for a passage to be gone."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from journal.games import require_installed
from journal.maintenance.copies import holders_of
from journal.maintenance.passages.edits import edited_books
from journal.maintenance.passages.erasure import Erasure, said
from journal.maintenance.passages.quotation import Quotation
from journal.maintenance.purge import Book
from journal.manuscript.aggregate import ManuscriptStream
from journal.manuscript.repository import Manuscripts
from journal.session.aggregate import Session
from journal.session.purged import wordings
from journal.session.repository import Sessions
from journal.streams.repository import StreamStore


class Passage(NamedTuple):
    """Steps by their ids, which no amendment moves while the archivist makes up their mind."""

    session: str
    steps: frozenset[str]


@dataclass(frozen=True)
class Survey:
    quotation: Quotation
    erasures: list[Erasure]
    books: list[Book]

    @classmethod
    def of(cls, store: StreamStore, passage: Passage, quotation: Quotation | None = None) -> Self:
        holders = holders_of(Sessions(store, Session), passage.session, set(passage.steps))
        for session in holders:
            require_installed(session.game)  # only it can read its events
        quotation = quotation or Quotation(
            said(each.words)
            for session in holders
            for each in wordings(session)
            if each.step in passage.steps  # a game made from notes has their moves as words too
        )
        every = (Erasure(session, steps, quotation) for session, steps in holders.items())
        erasures = [each for each in every if each.changed]
        books = edited_books(Manuscripts(store, ManuscriptStream), holders, quotation)
        return cls(quotation, erasures, list(books) if erasures else [])
