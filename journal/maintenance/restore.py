"""Restoring a backup: check all of it, and then store all of it in one transaction."""

import zlib
from collections.abc import Iterator
from hashlib import file_digest
from io import BufferedReader
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from eventsourcing.persistence import StoredEvent
from msgspec import json

from journal.commands import grants
from journal.errors import Conflict, Damaged
from journal.maintenance import backup_format as f
from journal.maintenance.hash_chain import Chains
from journal.progress import Progress, quietly
from journal.store import pictures
from journal.store.database import Database, Fingerprint, Sql
from journal.streams.mapper import EventMapper
from journal.streams.repository import StreamStore

_EVENTS_AT_ONCE = 5_000
_UNREADABLE = (
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    OSError,
)


def restore(
    store: StreamStore, path: Path, progress: Progress = quietly, *, links: bool = False
) -> f.Manifest:
    """Only into an empty archive, so nothing is ever overwritten.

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
                    if links and f.LINKS in manifest.files:
                        _store_links(sql, backup)
        except (*_UNREADABLE, Damaged) as error:
            raise Damaged(
                f"{path} is damaged or is no backup, and nothing was restored: {error}"
            ) from None
    return manifest


def _require_empty(rows: list[object]) -> None:
    if rows:
        raise Conflict("This archive is not empty. Restore into a new one, with --database")


def _checked(backup: ZipFile, mapper: EventMapper, progress: Progress) -> f.Manifest:
    text = backup.read(f.MANIFEST)
    if json.decode(text, type=f.Versioned).format > f.FORMAT:
        raise Conflict("This backup is in a format that needs a newer Tuonela")
    manifest = json.decode(text, type=f.Manifest)
    for name, expected in manifest.files.items():
        with backup.open(name) as member:
            found = file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
        if found != expected or (
            name.startswith(f.PHOTOGRAPHS) and PurePosixPath(name).stem != found
        ):
            raise Damaged(f"{name} was altered")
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
    read = json.Decoder(f.EventLine).decode
    with backup.open(f.EVENTS) as member:
        for text in BufferedReader(member, 2**20):  # type: ignore[type-var]
            line = read(text)
            yield StoredEvent(line.session, line.version, line.name, bytes(line.record))


def _store(
    database: Database, sql: Sql, backup: ZipFile, manifest: f.Manifest, progress: Progress
) -> None:
    rows, done = _events(backup), 0
    while batch := list(islice(rows, _EVENTS_AT_ONCE)):
        database.add_events(sql, batch)
        done += len(batch)
        progress(manifest.events + done, 2 * manifest.events)
    for line in backup.read(f.FINGERPRINTS).splitlines():
        Fingerprint(*json.decode(line, type=tuple[str, int, str])).save(sql)
    for name in (each for each in manifest.files if each.startswith(f.PHOTOGRAPHS)):
        place = PurePosixPath(name)
        pictures.save(sql, place.parent.name, place.stem, backup.read(name))


def _store_links(sql: Sql, backup: ZipFile) -> None:
    for digest, grant in json.Decoder(tuple[str, grants.Grant]).decode_lines(backup.read(f.LINKS)):
        # A salvage may have cut a session short, and what is added now comes after the token.
        versions = grant.versions or {}
        for session, version in versions.items():
            last = "SELECT max(originator_version) AS v FROM stored_events WHERE originator_id = ?"
            versions[session] = min(version, sql.run(last, session)[0]["v"] or 0)
        grants.save(sql, grant, digest)
