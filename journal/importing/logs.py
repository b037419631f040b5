"""Checking a log, and making a session of it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter

from msgspec.structs import replace as replace_in_struct

from journal import limits
from journal.advice import advise
from journal.commands.sessions import Receipt, as_prose, header_from, withdraw
from journal.errors import Conflict, NotFound, Problem, Refused, refusal
from journal.importing import edited_copies
from journal.importing.headers import (
    is_within,
)
from journal.logfile.header import Stamp
from journal.logfile.log import Entry, Log, read_log
from journal.session.aggregate import Session
from journal.session.misspellings import at_their_source
from journal.session.purged import came_as, outline
from journal.session.referee import Referee
from journal.session.replay import Replay
from journal.session.repository import Sessions
from journal.session.step_order import digest_of
from journal.store.database import VersionConflict

_ALIASED_NAME = re.compile(r"\[\[([^\[\]|]*+\|[^\[\]]++)\]\]")


@dataclass(frozen=True)
class Checked:
    """A log that can be stored, played through but not stored."""

    replay: Replay
    warnings: list[Problem]
    added: int = 0  # how many of its steps the archive lacks
    stored_in: str | None = None  # the session that holds the rest
    resembles: str | None = None  # the session that it seems to be an edited copy of

    @cached_property
    def digest(self) -> str:
        return digest_of(self.replay.header, self.replay.steps)


class EditedExport(Refused):
    """The log names a stored session, and differs from it."""

    def __init__(self, original: Session, error: Refused | None = None) -> None:
        advice = advise("amend_instead", session=original.id)
        message = (
            f"This is an edited export of “{original.latest.header.title}”. To correct that "
            f"session, amend it: {advice.text}. To keep this as a separate session, delete its "
            "“id:” line."
        )
        if error:
            super().__init__(error.problems, f"{error.hint} {message}".strip())
        else:
            super().__init__([Problem(1, "LOG", message, advice=advice)])
        self.advice = advice
        self.session = original.id


def check(log: bytes | str, *, as_played: bool = False, encoding: str | None = None) -> Checked:
    """Play a log without storing it. Raises `Refused` with every problem that it has."""
    return play(read_log(log, encoding), as_played=as_played)


def play(log: Log, *, as_played: bool) -> Checked:
    referee = Referee.of(log)
    referee.take_all(log.entries)
    referee.errors = at_their_source(referee, log.entries)
    referee.verdict(as_played=as_played or log.stamp.as_played)
    replay = Replay.empty("", log.header).extended(referee.steps, referee.tables)
    if not log.typed:
        referee.warnings = about_the_game(referee.warnings)
    if replay.game.has_seats and replay.steps and not any(step.line for step in replay.steps):
        message = f"no move of {replay.game.name} was found, so all is prose; a move starts with @"
        referee.warnings.append(Problem(None, "LOG", message))
    if replay.table.off_record and log.typed:
        left = max(number for number, table in enumerate(replay.tables) if not table.off_record)
        message = "the table never goes back on the record, so all that follows is private"
        referee.warnings.append(Problem(log.entries[left].line, "LOG", message))
    return Checked(replay, referee.warnings, replay.step)


def about_the_game(warnings: list[Problem]) -> list[Problem]:
    """Drop the reminders about how a log was typed, which do not apply to a chat or a note."""
    return [warning for warning in warnings if warning.rule != "LOG"]


def examine(
    sessions: Sessions | None,
    log: Log,
    *,
    as_played: bool,
    within: str | None,
    look_for_edits: bool,
) -> Checked:
    """Play a log and look for it in the archive, and perhaps for an earlier version of it.

    `within` is the one campaign that the caller may know of.
    """
    original = _original(sessions, log, within) if sessions else None
    if sessions and not original and (misread := _as_once_read(sessions, log)):
        return misread
    try:
        checked = play(log, as_played=as_played)
    except Refused as error:
        raise EditedExport(original, error) if original else error from None
    if not sessions:
        return checked
    digest = checked.digest
    if twin := original if original and original.digest == digest else _twin(sessions, checked):
        warnings = [*checked.warnings]
        if twin.withdrawn:
            advice = advise("reinstate", session=twin.id)
            warnings.append(Problem.advising(None, "LOG", "that session is withdrawn;", advice))
        return Checked(checked.replay, warnings, stored_in=twin.id)
    if original:
        raise EditedExport(original)
    is_coloured = log.coloured or log.coloured_header
    if is_coloured and (notes := edited_copies.coloured_notes(sessions, log, within)):
        warnings = [edited_copies.taken_for_notes_warning(notes, "log")]
        return Checked(checked.replay, warnings, stored_in=notes.id)
    if twin := _twin_with_link_targets(sessions, log):
        warnings = [*checked.warnings, edited_copies.read_otherwise_warning(twin)]
        return Checked(checked.replay, warnings, stored_in=twin.id)
    if not log.typed and (twin := edited_copies.read_otherwise(sessions, checked.replay)):
        warnings = [*checked.warnings]
        if not edited_copies.differs_in_dates_alone(twin, checked.replay):
            warnings.append(edited_copies.read_otherwise_warning(twin))
        return Checked(checked.replay, warnings, stored_in=twin.id)
    if look_for_edits and (earlier := edited_copies.resembled(sessions, checked.replay, within)):
        warnings = [*checked.warnings, edited_copies.warning(earlier, typed=log.typed)]
        return replace(checked, warnings=warnings, resembles=earlier.id)
    return checked


def import_log(
    sessions: Sessions,
    log: Log,
    *,
    as_played: bool,
    within: str | None = None,
    look_for_edits: bool = False,
) -> Receipt:
    while True:
        checked = examine(
            sessions, log, as_played=as_played, within=within, look_for_edits=look_for_edits
        )
        replay, warnings = checked.replay, checked.warnings
        if checked.stored_in:
            return Receipt.of(sessions.get(checked.stored_in), created=False, warnings=warnings)
        with suppress(VersionConflict):
            session = sessions.open(
                replay.header,
                replay.steps,
                replay.tables[1:],
                digest=checked.digest,
                must_be_new=True,
            )
            receipt = Receipt.of(session, created=True, warnings=warnings)
            return replace(receipt, edited_copy_of=checked.resembles)


def _as_once_read(sessions: Sessions, log: Log) -> Checked | None:
    """Find a session that an earlier release made by misreading this log, to avoid a second."""
    reword = cache(log.header.rules.grammar.as_once_read)
    entries = [
        entry._replace(clause=reword(entry.clause))
        if entry.clause and reword(entry.clause) != entry.clause
        else entry
        for entry in log.coloured or log.entries
    ]
    if entries == log.entries:
        return None
    today = {entry.line: entry for entry in log.entries}
    lines = [entry.line for entry in entries if entry != today.get(entry.line)]
    try:
        checked = play(log._replace(entries=entries), as_played=True)
    except Refused:
        return None
    if not (twin := _twin(sessions, checked)):
        return None
    cause = "an earlier Tuonela stored this log, and read this line differently."
    advice = advise("preview_amendment", session=twin.id)
    warnings = [Problem.advising(line, "LOG", cause, advice) for line in lines[: limits.PROBLEMS]]
    return Checked(checked.replay, warnings, stored_in=twin.id)


def _twin(sessions: Sessions, checked: Checked) -> Session | None:
    """Find the session with this content, even if a passage of it has been purged.

    A second session would bring that passage back.
    """
    for session_id in sessions.with_digest(checked.digest):
        return sessions.get(session_id)
    header, steps = checked.replay.header, checked.replay.steps
    if amended := sessions.amended_to(header, steps):
        return amended
    purged = map(sessions.get, sessions.with_digest(outline(header, len(steps))))
    return next((session for session in purged if came_as(session, steps)), None)


def _twin_with_link_targets(sessions: Sessions, log: Log) -> Session | None:
    """Find this log as earlier releases read it, taking all of `[[target|name]]` for the name."""
    entries = [
        entry._replace(clause=_ALIASED_NAME.sub(r'"\1"', entry.clause))
        if entry.clause and "|" in entry.clause
        else entry
        for entry in log.entries
    ]
    with suppress(Refused):
        if entries != log.entries:
            return _twin(sessions, play(log._replace(entries=entries), as_played=True))
    return None


def _original(sessions: Sessions, log: Log, within: str | None) -> Session | None:
    """Find the stored session that this log is an export of."""
    try:
        session = sessions.get(log.stamp.id) if log.stamp.id else None
    except NotFound:
        return None
    if session is None or session.withdrawn:
        return None
    return session if is_within(session, within) else None


def adopt(sessions: Sessions, notes: Replay, game: str, players: Iterable[str]) -> Receipt:
    """Make a game with rules from notes. It is a new session, since none can change its game.

    The notes are withdrawn, or else a campaign would tell the evening twice, and what is later
    made private in the game would stay public in them.
    """
    old = notes.header
    if notes.game.has_seats:
        raise Conflict(f"This session is a game of {old.game} already")
    names = [name.strip() for name in players if name.strip()]
    header = header_from({"title": old.title, "game": game, "players": names})
    if not header.rules.has_seats:
        raise refusal(f"a game of {header.game} has no rules; choose one that has", None)
    header = replace_in_struct(header, campaign=old.campaign, played=old.played)
    entries = []
    for number, step in enumerate(filter(attrgetter("text"), as_prose(notes)), 1):
        move = notes.game.whole_move(step, notes.table) if step.line else None
        entries.append(Entry.of(header.rules, move, step.words.strip(), line=number))
    log = Log(header, Stamp(), entries, [], [])
    receipt = import_log(sessions, log, as_played=False)
    if not sessions.get(receipt.session).withdrawn:
        withdraw(sessions, sessions.get(notes.session), f"Made into a game of {header.game}")
    return receipt
