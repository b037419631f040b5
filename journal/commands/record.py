"""Adding moves and prose to a session as it is played."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from journal import limits
from journal.commands.conditions import Conditions
from journal.engine.names import fold
from journal.engine.step import Recorder
from journal.engine.table.moves import PlayFor
from journal.engine.table.state import Roster
from journal.errors import Forbidden, Problem, Refused, TooLarge
from journal.games import require_installed
from journal.logfile.header import Edition
from journal.logfile.log import Entry, check_length
from journal.session.aggregate import Session
from journal.session.log_export import size_of
from journal.session.next_move import as_sent, decided, entries_in
from journal.session.redaction import Viewer
from journal.session.referee import Referee
from journal.session.replay import Replay
from journal.session.repository import Sessions
from journal.session.step_order import facts_of
from journal.store.codec import Request
from journal.store.database import Fingerprint, VersionConflict


@dataclass(frozen=True)
class Recorded:
    """The steps that were added run from `first` to `step`. A deal is several."""

    revision: int
    first: int
    step: int
    warnings: list[Problem] = field(default_factory=list)
    repeated: bool = False


def record(
    sessions: Sessions,
    session: Session,
    move: str | Mapping[str, Any],
    conditions: Conditions,
    *,
    as_played: bool,
    player: Viewer | None = None,
    recorder: Recorder | None = None,
) -> Recorded:
    require_installed(session.game)

    def attempt(session: Session) -> Recorded:
        text, sent = as_sent(session.latest.game, move)
        with session.lock:
            if done := conditions.answered(session, text):
                return Recorded(done.revision, done.first_step, done.last_step, repeated=True)
            latest = session.latest
            seen = session.replay(None, player) if player else None
        entries = entries_in(sent)
        if seen and player:
            referee = _decide_for_player(latest, seen, player, entries)
        else:
            referee = decided(latest, entries, session.known_lines)
            referee.verdict(as_played=as_played)
        _check_room(session, referee)
        referee.steps = [replace(step, recorder=recorder) for step in referee.steps]
        first, last = latest.step + 1, latest.step + len(referee.steps)
        request = conditions.request(text, latest.revision, first, last)
        append_steps(sessions, session, latest.edition, referee, request)
        return Recorded(latest.revision, first, last, referee.warnings)

    return sessions.write(session, attempt)


def append_steps(
    sessions: Sessions,
    session: Session,
    after: Edition,
    referee: Referee,
    request: Request | None = None,
) -> None:
    """Store steps that were decided at this edition, or raise `VersionConflict`."""
    with session.lock:
        if session.latest.edition != after or session.withdrawn:
            raise VersionConflict
        version, digest = session.version, session.fingerprint(referee.steps)
    check_length(after.steps + len(referee.steps))
    fingerprint = Fingerprint(session.id, after.revision, digest)
    if referee.steps:
        facts = facts_of(referee.steps, referee.game)
        sessions.append(session, version, facts, fingerprint, request, referee.tables)


def _check_room(session: Session, referee: Referee) -> None:
    """Refuse steps well before the largest size of a session, which leaves room to correct it."""
    if not session.has_room(size_of(e for _, e in facts_of(referee.steps)), limits.LOG_BYTES):
        most = limits.LOG_BYTES // 2**20
        raise TooLarge(f"this would take the session past {most} MB; go on in a new session")


def _decide_for_player(
    latest: Replay, seen: Replay, player: Viewer, entries: list[Entry]
) -> Referee:
    """Judge a player's move by what they can see, so that a refusal gives nothing away.

    A breach that only the secrets show is kept, and flagged for the archivist.
    """
    judged = _judge_as_player(seen, player, entries)
    known = _others(seen.table.roster, player)
    has_private_speakers = bool(_others(latest.table.roster, player) - known)
    # Every new name is refused. Refusing only a private speaker's would give that name away.
    if has_private_speakers and _others(judged.table.roster, player) - known:
        raise Forbidden("In this session, only an archivist may bring in a new name")
    referee = decided(latest, entries)
    # At the true table, a stand-in would be taken for a newcomer.
    if referee.errors or any(map(referee.table.roster.find, seen.stand_ins.values())):
        raise Forbidden("Only an archivist may record this move")
    if has_private_speakers or latest.table.secret_names or seen.stand_ins:
        referee.warnings = judged.warnings
    return referee


def _judge_as_player(seen: Replay, player: Viewer, entries: list[Entry]) -> Referee:
    referee = decided(seen, entries)
    if player.seat is None:
        raise Forbidden("This token has no seat in this session")
    for move in referee.moves:
        if not player.is_called(move.by, referee.table.roster) or isinstance(move, PlayFor):
            raise Forbidden("A player may record only their own seat's moves")
    if any(step.origin for step in referee.steps):
        raise Forbidden("Only an archivist may end a step with a source note, <!-- from … -->")
    try:
        referee.verdict(as_played=False)
    except Refused as error:
        raise Refused(error.problems, "An archivist can record it as played.") from None
    return referee


def _others(roster: Roster, player: Viewer) -> set[str]:
    """Every name at the table but that of the player's own seat."""
    return roster.people.keys() - {fold(player.seat or "")}
