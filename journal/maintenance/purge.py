"""Erasing a stream for good. With `passages`, it is the one exception to immutability."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from journal.errors import Unavailable
from journal.logfile.cleaning import clean
from journal.manuscript.aggregate import ManuscriptStream, pictures_in
from journal.manuscript.events import Revised
from journal.manuscript.repository import Manuscripts
from journal.session.repository import Sessions
from journal.store import pictures
from journal.store.codec import seal
from journal.store.database import TOMBSTONE, Database, Sql
from journal.streams.events import Purged
from journal.streams.repository import StreamStore

log = logging.getLogger("tuonela")

# Projections are cleared here too, so that no word waits on a follower to be forgotten.
PROJECTED = ("passages", "searchable", "catalogue", "projected")
_BY_STREAM = ("fingerprints", "photographs", "tokens", "leads", *PROJECTED)

Book = tuple[ManuscriptStream, tuple[Revised, ...]]  # a manuscript, and the revisions it keeps


def purge(store: StreamStore, stream_id: str, reason: str = "") -> None:
    """It needs nothing of the stream but its id, so a damaged one can be purged too.

    One that was purged already keeps its tombstone, and is only scrubbed again.
    """
    with purging(store.database) as sql:
        purged = "SELECT 1 FROM stored_events WHERE originator_id = ? AND topic = ?"
        if sql.run(purged, stream_id, TOMBSTONE):
            return
        books = list(_books_without(Manuscripts(store, ManuscriptStream), stream_id))
        replace_manuscripts(store, sql, books, "It told of a session that was purged")
        _erase(store, sql, stream_id, clean(reason))


@contextmanager
def purging(database: Database) -> Iterator[Sql]:
    """A transaction that has the archive to itself, and whose deletions leave its files."""
    with database.transaction(patient=True) as sql:
        database.take_turn(sql)
        sql.run("UPDATE positions SET position = position")  # wait for any follower
        yield sql
    try:
        database.scrub()
    except Unavailable as error:
        # No error, since the purge has committed and its caller has more to tell.
        log.warning(
            "The erased bytes may still be in the database's files. %s. "
            "Once that is mended, give the same command again to clear them.",
            error,
        )


def replace_manuscripts(store: StreamStore, sql: Sql, books: Sequence[Book], reason: str) -> None:
    """Each goes on in a new stream, if it keeps any revisions."""
    manuscripts, database = Manuscripts(store, ManuscriptStream), store.database
    # All is read before anything is erased, which would lock readers out.
    shown = [
        {each: pictures.load(database, stream.id, each) for each, _ in pictures_in(revisions)}
        for stream, revisions in books
    ]
    for (stream, revisions), own in zip(books, shown, strict=True):
        _erase(store, sql, stream.id, reason)
        if revisions:
            successor = manuscripts.successor(stream)
            sealed = seal(successor, 0, "", [(None, each) for each in (stream.opened, *revisions)])
            database.add_events(sql, list(map(store.mapper.to_stored_event, sealed)))
            for digest, picture in own.items():
                pictures.save(sql, successor, digest, picture)


def _erase(store: StreamStore, sql: Sql, stream_id: str, reason: str) -> None:
    count = "SELECT count(*) AS events FROM stored_events WHERE originator_id = ?"
    tombstone = Purged(sql.run(count, stream_id)[0]["events"], reason)
    [sealed] = seal(stream_id, 0, "", [(None, tombstone)])
    store.database.replace_events(sql, store.mapper.to_stored_event(sealed))
    tokens = "SELECT id FROM tokens WHERE session = ?"
    sql.run(f"DELETE FROM sign_ins WHERE token IN ({tokens})", stream_id)
    for table in _BY_STREAM:
        sql.run(f"DELETE FROM {table} WHERE session = ?", stream_id)


def _books_without(manuscripts: Manuscripts, session_id: str) -> Iterator[Book]:
    for stream in manuscripts.all():
        if stream.opened.of == session_id:
            yield stream, ()
        elif (kept := stream.without(session_id)) != stream.revisions:
            yield stream, kept


def what_ifs_of(sessions: Sessions, session_id: str) -> list[str]:
    """They hold copies of its steps, and outlive it."""
    parents = {each: opened.parent for each, opened in sessions.openings()}
    found = [session_id]
    for parent in found:
        found += (each for each in parents if parents[each] == parent)
    return found[1:]
