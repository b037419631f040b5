"""Making a backup, while others go on writing."""

from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from eventsourcing.persistence import StoredEvent
from msgspec import Raw, json

from journal.commands.grants import Grant, Grants
from journal.errors import Conflict, Damaged, NotFound
from journal.filenames import file_name
from journal.maintenance import backup_format as f
from journal.maintenance.examination import vanished
from journal.maintenance.hash_chain import Chains
from journal.maintenance.salvage import Salvage
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.store import pictures
from journal.store.database import Database
from journal.streams.repository import Streams, StreamStore
from journal.streams.stream import Stream

_LINES_AT_ONCE = 2_000


def back_up(
    store: StreamStore,
    out: IO[bytes],
    progress: Progress = quietly,
    *,
    salvage: bool = False,
    unread: Collection[str] = (),
) -> f.Manifest:
    """Events commit in the order of the log, so all up to one position are a consistent whole.

    If the store was rescued from a damaged file, `unread` has the tables that lost rows.
    """
    database, saved = store.database, Salvage(store, unread)
    last = database.last_position()
    try:
        if salvage:
            saved.survey(last, progress)
        with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            manifest = _write(archive, store, last, saved, progress)
    except Damaged as error:
        _check_no_purge(database, last)
        advice = "To save all the rest, run “tuonela backup FILE --salvage”"
        raise Damaged(f"{str(error).rstrip('.')}. {advice}") from None
    _check_no_purge(database, last)
    return manifest


def _write(
    archive: ZipFile, store: StreamStore, last: int, saved: Salvage, progress: Progress
) -> f.Manifest:
    database, chains, sessions = store.database, Chains(), 0
    files: dict[str, str] = {}
    fingerprints: list[bytes] = []

    def add(name: str, pieces: Iterable[bytes]) -> None:
        digest = sha256()
        with archive.open(name, "w", force_zip64=name.endswith(f.EVENTS)) as member:
            for piece in pieces:
                member.write(piece)
                digest.update(piece)
        files[name] = digest.hexdigest()

    add(f.EVENTS, _lines(saved.log(last), last, chains, progress))
    for stream_id, fault in chains.faults.items():
        raise Damaged(f"{stream_id}: {fault}")
    for stream_id in set(vanished(database)) - {each.stream for each in saved.losses}:
        raise Damaged(f"All of the events of {stream_id} are missing")
    for done, stream in enumerate(_streams(store, chains, saved), 1):
        for name, content in _members(database, stream, saved):
            add(name, [content])
        if isinstance(stream, Session):
            fingerprints += _fingerprints(
                database, stream, is_whole=stream.id not in saved.cut_short
            )
            sessions += 1
        progress(len(chains.heads) + done, 2 * len(chains.heads))
    add(f.FINGERPRINTS, fingerprints)
    if links := _links(database, saved):
        add(f.LINKS, [json.Encoder().encode_lines(links)])
    for name, content in saved.remains():
        add(name, [content])
    made = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = f.Manifest(
        f.FORMAT, made, sessions, chains.events, chains.digest, files, len(links), saved.losses
    )
    archive.writestr(f.MANIFEST, json.format(json.encode(manifest)))
    return manifest


def _lines(
    rows: Iterator[StoredEvent], last: int, chains: Chains, progress: Progress
) -> Iterator[bytes]:
    encoder = json.Encoder()
    while batch := list(islice(rows, _LINES_AT_ONCE)):
        for row in batch:
            chains.follow(row)
        yield encoder.encode_lines(
            f.EventLine(str(row.originator_id), row.originator_version, row.topic, Raw(row.state))
            for row in batch
        )
        progress(chains.events, 2 * last)


def _streams(store: StreamStore, chains: Chains, saved: Salvage) -> Iterator[Stream]:
    streams = Streams(store, Stream)  # type: ignore[type-abstract]
    for stream_id, (version, _) in chains.heads.items():
        if copy := saved.copies.get(stream_id):
            yield copy
            continue
        try:
            stream = streams.load(stream_id, version)
        except NotFound:
            continue  # a tombstone
        if stream.has_lost_its_tail(store.database):
            raise Damaged(f"The last events of {stream_id} are missing")
        yield stream


def _members(database: Database, stream: Stream, saved: Salvage) -> Iterator[tuple[str, bytes]]:
    if readable := stream.readable():
        title, text = readable
        stem = file_name(title, "md").removesuffix(".md")
        yield f"{f.LOGS}{stem} {stream.id}.md", text.encode()
    for digest in stream.pictures():
        try:
            picture = pictures.load(database, stream.id, digest)
        except Damaged:
            if (stream.id, digest) in saved.lost_pictures:
                continue
            raise
        extension = pictures.media_type(picture).removeprefix("image/")
        yield f"{f.PHOTOGRAPHS}{stream.id}/{digest}.{extension}", picture


def _fingerprints(database: Database, session: Session, *, is_whole: bool) -> Iterator[bytes]:
    """The last revision's is worked out afresh, since it may have moved on.

    One that was cut short has no other, or its whole log would pass for being there already.
    """
    if session.opened.parent:
        return
    statement = "SELECT revision, digest FROM fingerprints WHERE session = ? AND revision < ?"
    rows = database.query(statement, session.id, session.latest.revision) if is_whole else []
    digests = {row["revision"]: row["digest"] for row in rows}
    for revision, digest in sorted(
        (digests | {session.latest.revision: session.fingerprint()}).items()
    ):
        yield json.encode([session.id, revision, digest]) + b"\n"


def _links(database: Database, saved: Salvage) -> list[tuple[str, Grant]]:
    return [
        (digest, grant)
        for digest, grant in Grants(database).shared()
        if not (saved.seats_in_doubt and grant.campaign and grant.seat)
    ]


def _check_no_purge(database: Database, last: int) -> None:
    if database.purged_since(last):
        raise Conflict("A session was purged while the backup was being made; make it again")
