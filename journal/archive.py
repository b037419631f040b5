"""The journal's front door."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

from journal import importing, recording
from journal.importing import Receipt
from journal.log.reader import read_log
from journal.recording import Conditions, Recorded
from journal.replay import Replay
from journal.script import digest_of
from journal.sessions import Sessions
from journal.store.location import open_database


class Archive:
    """The sessions in one database: a `postgresql://` URL, or the path of an SQLite file.

    The default is `TUONELA_DATABASE`, or else a file in the user's data folder. An archive can be
    shared between threads.
    """

    def __init__(self, database: str | os.PathLike[str] | None = None) -> None:
        self.database = open_database(database)
        self.sessions = Sessions(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def import_log(
        self, log: bytes | str, *, as_played: bool = False, encoding: str | None = None
    ) -> Receipt:
        """Store a log as a new session, unless it is already there."""
        return importing.import_log(self.sessions, read_log(log, encoding), as_played=as_played)

    def start(
        self,
        title: str,
        game: str,
        players: Iterable[str] = (),
        *,
        campaign: str | None = None,
        played: str | None = None,
        gm: str | None = None,
        house_rules: Iterable[str] = (),
    ) -> Receipt:
        """Open an empty session."""
        texts = {"title": title, "game": game, "campaign": campaign, "played": played, "gm": gm}
        lists = {"players": tuple(players), "house rules": tuple(house_rules)}
        header = importing.header_from({**texts, **lists})
        session = self.sessions.open(header, (), (), digest=digest_of(header, ()))
        return Receipt.of(session, created=True, warnings=[])

    def record(
        self,
        session: str,
        move: str | Mapping[str, Any],
        *,
        as_played: bool = False,
        key: str | None = None,
    ) -> Recorded:
        """Add lines of a log, or one typed move. A repeated `key` adds nothing."""
        stored = self.sessions.get(session)
        return recording.record(self.sessions, stored, move, Conditions(key), as_played=as_played)

    def replay(
        self,
        session: str,
        *,
        step: int | str | None = None,
        revision: int | None = None,
        viewer: str | None = None,
    ) -> Replay:
        """The session at a step (by default its last), as a character or "spectator" saw it."""
        return self.sessions.get(session).replay(revision, viewer).at(step)
