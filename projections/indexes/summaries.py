"""Stored summaries, so that opening a campaign loads none of its sessions.

One is made when it is first wanted, since an import should not pay for it. It is used only while
its session's rows have the checksum that they had when their hash chain was checked.
"""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import msgspec
from msgspec import msgpack
from msgspec.structs import asdict, fields

from journal import Archive
from journal.errors import Unavailable
from journal.games import game_called
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.store.database import Sql
from projections.indexes.summary import SessionSummary, Text, compressed, joined, objects_in
from projections.model import facts

_VIEWERS = {False: "archivist", True: "spectator"}  # by whether a summary is public
_SELECT = (
    "SELECT summary FROM summaries WHERE session = ? AND made_from = ? AND viewer IN (?, 'both')"
)
_NOT_STORED = ("public", "is_redacted", "replay", "histories", "text", "facts")
_FACTS = [kind for kind in facts.Fact.__subclasses__() if kind.__module__ == facts.__name__]

# A summary without its steps' text, and without what follows from its viewer or its facts.
_Stored: Any = msgspec.defstruct(
    "_Stored",
    [
        *((own.name, own.type) for own in fields(SessionSummary) if own.name not in _NOT_STORED),
        ("facts", list[reduce(or_, _FACTS)]),  # type: ignore[misc]
        ("words", str),
        ("names", str),
        ("game_version", int),
    ],
)
_decoder = msgpack.Decoder(_Stored)


class _Made(NamedTuple):
    summary: SessionSummary
    made_from: str


def summary_of(session: Session, *, public: bool, step: int | str | None = None) -> SessionSummary:
    with session.lock:
        version, replay = session.version, session.replay(None, Viewer(None) if public else None)
    return SessionSummary.of(session, replay.at(step), version)


class Summaries:
    """Reads and stores summaries. They do not follow the log, so each row is checked when read."""

    version = 5  # raise it when the same events would give a different summary

    def __init__(self, archive: Archive) -> None:
        self._sessions, self._database = archive.sessions, archive.database

    def of(self, versions: Mapping[str, int], *, public: bool) -> dict[str, SessionSummary]:
        """Summarise these sessions, which the catalogue has at these versions."""
        start = self._database.last_position()
        found, missing = {}, {}
        for id, version in versions.items():
            made_from = self._made_from(id)
            stored = self._read(id, made_from, public=public)
            if stored and stored.version == version:
                found[id] = self._summary(stored, public=public)
            else:
                missing[id] = made_from
        made = []
        for id, made_from in missing.items():
            # Loading a session checks its chain. One that is in memory is not loaded, and its rows
            # may have been altered since, so they are checked here.
            is_checked = not self._sessions.remembered(id) or self._sessions.is_chained(id)
            found[id] = summary_of(self._sessions.get(id, salvage=True), public=public)
            if is_checked and not found[id].is_damaged:
                made.append(_Made(found[id], made_from))
        if made:
            with suppress(Unavailable):  # the disk may be full, or the archive busy or read-only
                self._save(made, start)
        return found

    def erase(self) -> None:
        with self._database.transaction(patient=True) as sql:
            sql.run("DELETE FROM summaries")

    def agree_with(self, session: Session) -> bool:
        """Whether each row that a reader would use is what the session's events give."""
        if not self._database.query("SELECT 1 FROM summaries WHERE session = ?", session.id):
            return True
        made_from = self._made_from(session.id)
        rows = {
            public: self._read(session.id, made_from, public=public) for public in (False, True)
        }
        return all(
            stored == _stored(summary_of(session, public=public))
            for public, stored in rows.items()
            if stored and stored.version == session.version
        )

    def _made_from(self, session_id: str) -> str:
        """Describe a session's stored rows, in a text that changes whenever they do.

        The last fingerprint counts too, since it may be the only sign that last events were lost.
        """
        last = self._database.query(
            "SELECT digest FROM fingerprints WHERE session = ? ORDER BY revision DESC LIMIT 1",
            session_id,
        )
        digests = (row["digest"] for row in last)
        return " ".join([str(self.version), self._database.checksum(session_id), *digests])

    def _read(self, session_id: str, made_from: str, *, public: bool) -> Any:
        rows = self._database.query(_SELECT, session_id, made_from, _VIEWERS[public])
        stored = _decoded(rows[0]["summary"]) if rows else None
        is_current = stored and stored.game_version == game_called(stored.entry["game"]).version
        return stored if is_current else None

    def _summary(self, stored: Any, *, public: bool) -> SessionSummary:
        id, revision, steps = stored.entry["id"], stored.entry["revision"], len(stored.step_ids)
        sessions, viewer = self._sessions, Viewer(None) if public else None

        def read() -> bytes:
            replay = sessions.get(id, salvage=True).replay(revision, viewer)
            return compressed(joined(replay.steps[:steps]))

        own = asdict(stored)
        del own["game_version"]
        text = Text(own.pop("words"), own.pop("names"), read)
        histories = objects_in(id, stored.facts)
        return SessionSummary(
            **own, text=text, histories=histories, public=public, is_redacted=public
        )

    def _save(self, made: list[_Made], start: int) -> None:
        rows = [(own, data) for own in made if (data := _encoded(_stored(own.summary)))]
        with self._database.transaction() as sql:
            # A purge takes this lock too, so none can come between the check and the commit.
            sql.run("UPDATE positions SET position = position WHERE projection = 'summaries'")
            if not self._database.purged_since(start):
                for (summary, made_from), data in rows:
                    _replace(sql, summary, made_from, data)


def _replace(sql: Sql, summary: SessionSummary, made_from: str, data: bytes) -> None:
    """Where nothing is secret, the viewers' summaries come out equal, and one row serves both."""
    id, other = summary.session, _VIEWERS[not summary.public]
    theirs = (_decoded(row["summary"]) for row in sql.run(_SELECT, id, made_from, other))
    viewer, kept = ("both", "") if _stored(summary) in theirs else (_VIEWERS[summary.public], other)
    delete = "DELETE FROM summaries WHERE session = ? AND (made_from <> ? OR viewer <> ?)"
    sql.run(delete, id, made_from, kept)
    sql.run("INSERT INTO summaries VALUES (?, ?, ?, ?)", id, viewer, made_from, data)


def _stored(summary: SessionSummary) -> Any:
    own = {name: value for name, value in asdict(summary).items() if name not in _NOT_STORED}
    version = game_called(summary.entry["game"]).version
    own |= {"words": summary.text.words, "names": summary.text.names}
    return _Stored(**own, facts=summary.facts, game_version=version)


def _encoded(stored: Any) -> bytes | None:
    """Encode a summary, unless it would not read back the same, as a lens's own types may not."""
    with suppress(TypeError, ValueError, OverflowError):
        data = zlib.compress(msgpack.encode(stored))
        return data if _decoded(data) == stored else None
    return None


def _decoded(data: bytes) -> Any:
    with suppress(TypeError, zlib.error, msgspec.DecodeError):
        return _decoder.decode(zlib.decompress(data))
    return None
