"""Erasing a stream for good. With `passages`, it is the one exception to immutability."""

from collections.abc import Callable, Collection, Iterator, Sequence

from journal.errors import Damaged, Unavailable, Unscrubbed
from journal.logfile.cleaning import clean
from journal.maintenance.copies import copies_of
from journal.manuscript.aggregate import ManuscriptStream, pictures_in
from journal.manuscript.events import Revised
from journal.manuscript.repository import Manuscripts
from journal.session.aggregate import Session
from journal.session.repository import Sessions
from journal.store import pictures
from journal.store.codec import seal
from journal.store.database import TOMBSTONE, Database, Sql
from journal.streams.events import Purged
from journal.streams.repository import StreamStore

# Projections are cleared here too, so that no word waits on a follower to be forgotten.
PROJECTED = ("passages", "searchable", "catalogue", "projected")
_BY_STREAM = ("fingerprints", "photographs", "tokens", "leads", *PROJECTED)

Book = tuple[ManuscriptStream, tuple[Revised, ...]]  # a manuscript, and the revisions it keeps


def purge(store: StreamStore, stream_id: str, reason: str = "") -> list[str]:
    """Erase a stream, damaged or not, with the sessions that copied it. Returns their ids.

    One that was purged already keeps its tombstone, and is only scrubbed again.
    """
    sessions, manuscripts = Sessions(store, Session), Manuscripts(store, ManuscriptStream)
    taken: list[str] = []

    def copies() -> list[str]:
        return [copy.id for copy in copies_of(sessions, [stream_id, *taken])]

    def erase(sql: Sql) -> None:
        going = copies()
        taken.extend(going)
        purged = "SELECT 1 FROM stored_events WHERE originator_id = ? AND topic = ?"
        if not sql.run(purged, stream_id, TOMBSTONE):
            going.append(stream_id)
        books = list(_books_without(manuscripts, going))
        replace_manuscripts(store, sql, books, "It told of a session that was purged")
        for each in going:
            _erase(store, sql, each, clean(reason))

    erase_and_scrub(sessions, erase, lambda: bool(copies()))
    return taken


def erase_and_scrub(
    sessions: Sessions, erase: Callable[[Sql], None], is_copied: Callable[[], bool]
) -> None:
    """`erase` has the archive to itself for one transaction. Then its deletions leave the files.

    A what-if that was waiting for its turn is a copy of the session as it had been. So if there is
    a new session afterwards, and the words are in it, all is done again.
    """
    database = sessions.database
    while True:
        with database.transaction(patient=True) as sql:
            database.take_turn(sql)
            sql.run("UPDATE positions SET position = position")  # wait for any follower
            known = set(sessions.ids())
            erase(sql)
            sql.run("UPDATE jobs SET result = NULL")  # any of them may hold the words
            database.note_purge(sql)
        failure = None
        try:
            database.scrub()
        except Unavailable as error:
            failure = error
        if known.issuperset(sessions.ids()) or not is_copied():
            break
    if failure:
        raise Unscrubbed(failure) from failure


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


def _books_without(manuscripts: Manuscripts, going: Collection[str]) -> Iterator[Book]:
    for stream_id in manuscripts.ids():
        if stream_id in going:
            continue
        try:
            stream = manuscripts.get(stream_id, salvage=True)
            if stream.opened.of not in going:
                stream.require_whole()
        except Damaged:
            _refuse_if_it_tells_of(manuscripts.database, stream_id, going)
            continue
        if stream.opened.of in going:
            yield stream, ()
        elif (kept := stream.without(going)) != stream.revisions:
            yield stream, kept


def _refuse_if_it_tells_of(database: Database, damaged: str, sessions: Collection[str]) -> None:
    """Its other edits cannot be carried over whole, and they are not ours to erase."""
    if any(each.encode() in row.state for row in database.events(damaged) for each in sessions):
        raise Damaged(
            f"Nothing was erased, since the manuscript {damaged} tells of this session and is "
            "damaged. Restore a backup, which may be one made now with --salvage, and purge it "
            f"there; or first erase that manuscript: tuonela purge {damaged}"
        )
