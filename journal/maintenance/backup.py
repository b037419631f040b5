"""Making a backup while others go on writing, and restoring one."""

import tarfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from hashlib import file_digest, sha256
from io import BufferedReader
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from eventsourcing.persistence import StoredEvent
from msgspec import Raw, json

from journal.commands import access
from journal.commands.access import Grant, Grants
from journal.errors import Conflict, Damaged, NotFound
from journal.filenames import file_name
from journal.maintenance.backup_format import (
    EVENTS,
    FINGERPRINTS,
    FORMAT,
    LINKS,
    LOGS,
    MANIFEST,
    PHOTOGRAPHS,
    SOUND,
    EventLine,
    Manifest,
    Versioned,
)
from journal.maintenance.salvage import Salvage
from journal.maintenance.verify import Chains, vanished
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.store.codec import Lines, Totals
from journal.store.database import (
    CLIPS,
    PICTURES,
    Blobs,
    Database,
    Fingerprint,
    Sql,
    media_type,
)
from journal.store.sqlite import Sqlite
from journal.store.sqlite_rescue import copy_readable_rows
from journal.streams.event_store import EventMapper
from journal.streams.repository import Streams, StreamStore
from journal.streams.stream import Stream

_LINES_AT_ONCE = 2_000
_EVENTS_AT_ONCE = 5_000
_CLIPS_AT_ONCE = 50
_UNREADABLE = (
    BadZipFile,
    tarfile.TarError,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    OSError,
)


def back_up(
    store: StreamStore,
    out: IO[bytes],
    progress: Progress = quietly,
    *,
    salvage: bool = False,
    unread: Collection[str] = (),
) -> Manifest:
    """Back up all events to one position. They commit in order, so those are consistent.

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
) -> Manifest:
    database, chains, sessions = store.database, Chains(), 0
    files: dict[str, str] = {}
    fingerprints: list[bytes] = []

    def add(name: str, pieces: Iterable[bytes]) -> None:
        digest = sha256()
        with archive.open(name, "w", force_zip64=name.endswith((EVENTS, ".tar"))) as member:
            for piece in pieces:
                member.write(piece)
                digest.update(piece)
        files[name] = digest.hexdigest()

    add(EVENTS, _lines(saved.log(last), last, chains, progress))
    for stream_id, fault in chains.faults.items():
        raise Damaged(f"{stream_id}: {fault}")
    for stream_id in set(vanished(database)) - {loss.stream for loss in saved.losses}:
        raise Damaged(f"All of the events of {stream_id} are missing")
    for done, stream in enumerate(_streams(store, chains, saved), 1):
        for name, content in _members(database, stream, saved):
            add(name, [content])
        if clips := stream.clips():
            add(f"{SOUND}{stream.id}.tar", _tar(_loaded(database, CLIPS, stream, clips, saved)))
        if isinstance(stream, Session):
            fingerprints += _fingerprints(
                database, stream, is_whole=stream.id not in saved.cut_short
            )
            sessions += 1
        progress(len(chains.heads) + done, 2 * len(chains.heads))
    add(FINGERPRINTS, fingerprints)
    if links := _links(database, saved):
        add(LINKS, [json.Encoder().encode_lines(links)])
    for name, content in saved.remains():
        add(name, [content])
    made = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = Manifest(
        FORMAT, made, sessions, chains.events, chains.digest, files, len(links), saved.losses
    )
    archive.writestr(MANIFEST, json.format(json.encode(manifest)))
    return manifest


def _lines(
    rows: Iterator[StoredEvent], last: int, chains: Chains, progress: Progress
) -> Iterator[bytes]:
    encoder = json.Encoder()
    while batch := list(islice(rows, _LINES_AT_ONCE)):
        for row in batch:
            chains.follow(row)
        yield encoder.encode_lines(
            EventLine(str(row.originator_id), row.originator_version, row.topic, Raw(row.state))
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
        yield f"{LOGS}{stem} {stream.id}.md", text.encode()
    for digest, picture in _loaded(database, PICTURES, stream, stream.pictures(), saved):
        extension = media_type(picture).removeprefix("image/")
        yield f"{PHOTOGRAPHS}{stream.id}/{digest}.{extension}", picture


def _loaded(
    database: Database, kind: Blobs, stream: Stream, digests: Iterable[str], saved: Salvage
) -> Iterator[tuple[str, bytes]]:
    for digest in digests:
        try:
            yield digest, kind.load(database, stream.id, digest)
        except Damaged:
            if (stream.id, digest) not in saved.lost_files:
                raise


def _tar(clips: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """Pack a session's clips as one member, since a zip's list of members is held in memory."""
    for digest, sound in clips:
        entry = tarfile.TarInfo(f"{digest}.opus")
        entry.size = len(sound)
        yield entry.tobuf() + sound + bytes(-len(sound) % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _fingerprints(database: Database, session: Session, *, is_whole: bool) -> Iterator[bytes]:
    """Yield a session's fingerprints. The last is worked out again, as it may have moved on.

    A session that was cut short gets only that one, so that its whole log can be imported again.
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


# Restoring a backup: check all of it, and then store all of it in one transaction.


def restore(
    store: StreamStore, path: Path, progress: Progress = quietly, *, links: bool = False
) -> Manifest:
    """Restore into an empty archive, so that nothing is ever overwritten.

    `links` must be asked for, since it revives any that was revoked after the backup.
    """
    database = store.database
    _require_empty(database.query("SELECT 1 FROM stored_events LIMIT 1"))
    with path.open("rb") as file:
        try:
            with ZipFile(file) as backup:
                manifest = _checked(backup, store.mapper, progress)
                with database.transaction(patient=True) as sql:
                    database.take_turn(sql)
                    _require_empty(sql.run("SELECT 1 FROM stored_events LIMIT 1"))
                    _store(database, sql, backup, manifest, progress)
                    if links and LINKS in manifest.files:
                        _store_links(sql, backup)
        except (*_UNREADABLE, Damaged) as error:
            raise Damaged(
                f"{path} is damaged or is no backup, and nothing was restored: {error}"
            ) from None
    return manifest


def _require_empty(rows: list[object]) -> None:
    if rows:
        raise Conflict("This archive is not empty. Restore into a new one, with --database")


def _checked(backup: ZipFile, mapper: EventMapper, progress: Progress) -> Manifest:
    text = backup.read(MANIFEST)
    if json.decode(text, type=Versioned).format > FORMAT:
        raise Conflict("This backup is in a format that needs a newer Tuonela")
    manifest = json.decode(text, type=Manifest)
    for name, expected in manifest.files.items():
        with backup.open(name) as member:
            found = file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
        if found != expected or (
            name.startswith(PHOTOGRAPHS) and PurePosixPath(name).stem != found
        ):
            raise Damaged(f"{name} was altered")
    for session, digest, sound in _clips(backup, manifest):
        if sha256(sound).hexdigest() != digest:
            raise Damaged(f"clip {digest} of {session} was altered")
    chains = Chains()
    for row in _events(backup):
        chains.follow(row)
        mapper.to_domain_event(row)
        if chains.events % _EVENTS_AT_ONCE == 0:
            progress(chains.events, 2 * manifest.events)
    for stream, fault in chains.faults.items():
        raise Damaged(f"in {stream}, {fault}")
    if chains.digest != manifest.digest:
        raise Damaged("its events do not match its digest")
    return manifest


def _events(backup: ZipFile) -> Iterator[StoredEvent]:
    read = json.Decoder(EventLine).decode
    with backup.open(EVENTS) as member:
        for text in BufferedReader(member, 2**20):  # type: ignore[type-var]
            line = read(text)
            yield StoredEvent(line.session, line.version, line.name, bytes(line.record))


def _clips(backup: ZipFile, manifest: Manifest) -> Iterator[tuple[str, str, bytes]]:
    for name in (file for file in manifest.files if file.startswith(SOUND)):
        with backup.open(name) as member, tarfile.open(fileobj=member, mode="r|") as clips:
            for entry in clips:
                if sound := clips.extractfile(entry):
                    yield PurePosixPath(name).stem, PurePosixPath(entry.name).stem, sound.read()


def _store(
    database: Database, sql: Sql, backup: ZipFile, manifest: Manifest, progress: Progress
) -> None:
    rows, done, totals = _events(backup), 0, defaultdict[object, Totals](Totals)
    while batch := list(islice(rows, _EVENTS_AT_ONCE)):
        database.add_events(sql, batch)
        for row in batch:
            lines = Lines(row.originator_version, row.topic.encode(), row.state)
            totals[row.originator_id] = totals[row.originator_id].plus(lines)
        done += len(batch)
        progress(manifest.events + done, 2 * manifest.events)
    for line in backup.read(FINGERPRINTS).splitlines():
        session, revision, digest = json.decode(line, type=tuple[str, int, str])
        Fingerprint(session, revision, digest, checksum=totals[session].checksum_to_store).save(sql)
    for name in (file for file in manifest.files if file.startswith(PHOTOGRAPHS)):
        place = PurePosixPath(name)
        PICTURES.save(sql, place.parent.name, place.stem, backup.read(name))
    clips = _clips(backup, manifest)
    while some := list(islice(clips, _CLIPS_AT_ONCE)):
        CLIPS.save_many(sql, some)


def _store_links(sql: Sql, backup: ZipFile) -> None:
    for digest, grant in json.Decoder(tuple[str, Grant]).decode_lines(backup.read(LINKS)):
        # A salvage may have cut a session short, and what is added now comes after the token.
        versions = grant.versions or {}
        for session, version in versions.items():
            last = "SELECT max(originator_version) AS v FROM stored_events WHERE originator_id = ?"
            versions[session] = min(version, sql.run(last, session)[0]["v"] or 0)
        access.save(sql, grant, digest)


def rescue(
    path: Path, store_of: Callable[[Sqlite], StreamStore], out: IO[bytes], progress: Progress
) -> Manifest:
    """Salvage a damaged SQLite file, by way of a scratch copy of its readable rows."""
    with TemporaryDirectory() as folder, closing(Sqlite(Path(folder, "rescued.db"))) as copy:
        unread = copy_readable_rows(path, copy)
        return back_up(store_of(copy), out, progress, salvage=True, unread=unread)
