"""What the archive already has of a chat."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from journal.engine.names import fold
from journal.engine.source import split_source
from journal.engine.step import Step
from journal.errors import NotFound
from journal.games.freeform.kinds import Kind
from journal.importers.chat.channels import are_different, are_parts, is_certain
from journal.importers.chat.message import Chat
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.provenance import key_of
from journal.importers.chat.same_log import is_same_log
from journal.importers.chat.split_sessions import origin_of
from journal.importers.parsing.timestamps import instant
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.purged import purged_messages
from journal.session.repository import Sessions

_BETWEEN_PARTS = timedelta(days=30)


@dataclass
class Overlap:
    """The sessions that hold this channel, oldest first, and the messages that they ever held."""

    sessions: list[Session] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    purged: set[str] = field(default_factory=set)  # from these or any others, even withdrawn ones

    @classmethod
    def find(cls, sessions: Sessions, chat: Chat, options: ChatOptions) -> "Overlap":
        """By its channel, by a message that the two share, or as another part of one export."""
        wanted = {message_key(chat, each.id) for each in chat.messages}
        own, held = _channel_in(origin_of(chat), chat.family) or "", []
        overlap = cls()
        for session, channel in _candidates(sessions, chat.family, own, options):
            if session.game == options.game and not session.withdrawn:
                held.append((session, channel, dict.fromkeys(_ever_held(session))))
            if (purged := wanted.intersection(purged_messages(session))) and (
                not chat.ids_recur or _is_copy(chat, dict.fromkeys(_ever_held(session)))
            ):
                overlap.purged |= purged
        sharing = {
            session.id
            for session, _, seen in held
            if not wanted.isdisjoint(seen) and (not chat.ids_recur or _is_copy(chat, seen))
        }
        # Another format may have another name for the channel, and may have filled many sessions.
        names = {own, *(channel for session, channel, _ in held if session.id in sharing)}
        names = set(filter(is_certain, names))
        found = sharing | {session.id for session, channel, _ in held if channel in names}
        if not found:
            found = _nearest([s for s, channel, _ in held if are_parts(own, channel)], chat)
        for session, _, seen in held:
            if session.id in found:
                overlap.sessions.append(session)
                overlap.seen.update(seen)
        overlap.sessions.sort(
            key=lambda each: (each.opened.header.played or "", each.records[0].at)
        )
        return overlap

    def names(self, chat: Chat) -> dict[str, str]:
        """What each speaker is called in the archive, where the archivist has changed that."""
        written = {
            message_key(chat, each.id): (each.rolls[-1].by if each.rolls else None) or each.speaker
            for each in chat.messages
        }
        last: dict[str, str | None] = {}
        for session in self.sessions:
            replay = session.latest
            # A message's last step is its last roll, or else its words.
            steps = {source.message: step for step in replay.steps if (source := step.origin)}
            for key, step in steps.items():
                if (name := written.get(key)) and (move := replay.game.move_of(step)):
                    last[name] = replay.table.roster.actors.get(fold(move.by))
        return {
            old: new
            for old, new in last.items()
            if new and not re.fullmatch(rf"{re.escape(old)}( \(\d+\))?", new)
        }


def _candidates(
    sessions: Sessions, family: str, own: str, options: ChatOptions
) -> Iterator[tuple[Session, str]]:
    """The sessions that may be of this chat, each with its channel."""
    for session_id, opened in sessions.openings():
        channel = _channel_in(opened.header.extra, family)
        if channel is None or are_different(own, channel) or opened.parent:
            continue
        try:
            session = sessions.get(session_id)
        except NotFound:
            continue
        if not options.within or session.latest.header.is_in(options.within):
            yield session, channel


def _channel_in(header_lines: str, family: str) -> str | None:
    """Empty if the export named no channel, and `None` if it was of another family."""
    line = rf"^source: [\"']?{re.escape(family)}(?: (.*?))?[\"']?$"
    found = re.search(line, header_lines, re.MULTILINE)
    return found[1] or "" if found else None


def _nearest(parts: list[Session], chat: Chat) -> set[str]:
    """A file's name is weak evidence, so the two must also share a speaker or be close in time."""
    times = [instant(each.time) for each in chat.messages if each.time]
    speakers = {each.character for each in chat.messages if each.character}
    gaps = {}
    for session in parts:
        stored = [instant(time) for _, _, time in timeline(session) if time]
        ends = (abs(a - b) for a in times[:1] + times[-1:] for b in stored)
        gap = min(ends, default=timedelta.max)
        if gap < _BETWEEN_PARTS or any(map(session.latest.table.roster.find, speakers)):
            gaps[session.id] = gap
    return set(sorted(gaps, key=gaps.__getitem__)[:1])


def message_key(chat: Chat, message_id: str) -> str:
    return key_of(message_id)


def timeline(session: Session) -> Iterator[tuple[int, str, datetime | None]]:
    """The number, message and time of each imported step."""
    for number, step in enumerate(session.latest.steps, 1):
        if source := step.origin:
            yield number, source.message, time_of(step)


def time_of(step: Step) -> datetime | None:
    try:
        return datetime.fromisoformat((step.origin and step.origin.at) or "")
    except ValueError:
        return None


def _is_copy(chat: Chat, held: Collection[str]) -> bool:
    """Table talk that the session lacks may have been left out on purpose."""
    keys = ((message_key(chat, each.id), each.kind) for each in chat.messages)
    brought = [key for key, kind in keys if key in held or kind is not Kind.TABLE_TALK]
    return is_same_log(list(held), brought)


def _ever_held(session: Session) -> Iterator[str]:
    """In any revision, so that a message which was amended away does not come back."""
    for record in session.records:
        match record.data:
            case j.MoveMade(words=words) | j.ProseWritten(text=words):
                if source := split_source(words)[1]:
                    yield source.message
