"""What the archive already has of a chat."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from journal.engine.names import fold
from journal.engine.source import Source, split_source
from journal.engine.step import Step
from journal.errors import NotFound
from journal.games.freeform.kinds import Kind
from journal.importers.chat.channels import Channel
from journal.importers.chat.message import Chat, Message, is_made_up
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.provenance import key_of
from journal.importers.chat.same_log import is_same_channel, is_same_chat, is_same_log
from journal.importers.chat.split_sessions import NO_TALK, origin_of
from journal.importers.parsing.timestamps import instant
from journal.session.aggregate import Session
from journal.session.purged import purged_messages, wordings
from journal.session.repository import Sessions

_BETWEEN_PARTS = timedelta(days=30)
_MOST_A_MINUTE = 50  # stored messages with which a new one is compared
_WORD = re.compile(r"\w+")
_ADDRESS = re.compile(r"https?://\S+")
# Nothing marks the end of a mentioned name, which can have 32 characters.
_MENTION = re.compile(r"[@#].{1,32}\w*")


class _Stored(NamedTuple):
    """A session that may be of the chat, and its messages' times by their keys."""

    session: Session
    channel: Channel
    held: dict[str, str | None]

    def in_order(self) -> list[str]:
        """By time if all have one, since a message may have been put in its place later."""
        times = {key: time for key, at in self.held.items() if (time := _read_time(at))}
        if len(times) < len(self.held):
            return list(self.held)
        return sorted(times, key=lambda key: instant(times[key]))


@dataclass
class Overlap:
    """The sessions that hold this channel, oldest first, and the messages that they ever held."""

    sessions: list[Session] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    purged: set[str] = field(default_factory=set)  # from these or any others, even withdrawn ones

    @classmethod
    def find(cls, sessions: Sessions, chat: Chat, options: ChatOptions) -> "Overlap":
        """By its channel, by the messages that the two share, or as another part of one export.

        A stored message that this export words differently is given its stored id.
        """
        own = Channel.read(_channel_in(origin_of(chat), chat.family) or "")
        candidates = list(_candidates(sessions, chat.family, own, options))
        usable = [
            stored
            for stored in candidates
            if stored.session.game == options.game and not stored.session.withdrawn
        ]
        overlap = cls()
        for stored in _of_this_chat(usable, chat, own):
            overlap.sessions.append(stored.session)
            overlap.seen.update(stored.held)
        overlap.sessions.sort(
            key=lambda each: (each.opened.header.played or "", each.records[0].at)
        )
        if own.id or own.name:
            _restore_ids(chat, overlap)
        keys = {message_key(chat, message.id) for message in chat.messages}
        for stored in candidates:
            if (purged := keys.intersection(purged_messages(stored.session))) and (
                not chat.ids_recur or _is_copy(chat, own, stored)
            ):
                overlap.purged |= purged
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
    sessions: Sessions, family: str, own: Channel, options: ChatOptions
) -> Iterator[_Stored]:
    for session_id, opened in sessions.openings():
        written = _channel_in(opened.header.extra, family)
        if written is None or own.differs_from(channel := Channel.read(written)) or opened.parent:
            continue
        try:
            session = sessions.get(session_id)
        except NotFound:
            continue
        if not options.within or session.latest.header.is_in(options.within):
            held = {source.message: source.at for source, _, _ in _ever_held(session)}
            yield _Stored(session, channel, held)


def _of_this_chat(candidates: list[_Stored], chat: Chat, own: Channel) -> list[_Stored]:
    keys = {message_key(chat, message.id) for message in chat.messages}
    sharing = [stored for stored in candidates if not keys.isdisjoint(stored.held)]
    copies = [stored for stored in sharing if _is_copy(chat, own, stored)]
    # Another format may have another name for the channel, and may have filled many sessions.
    channels = {own, *(stored.channel for stored in copies)}
    found = {stored.session.id for stored in copies}
    for channel in channels:
        same = [stored for stored in candidates if channel.is_same_as(stored.channel)]
        # A name proves nothing if two channels have it.
        if len({stored.channel.id for stored in same} - {""}) < 2:
            found.update(stored.session.id for stored in same)
    if not (found or chat.ids_recur):
        # A session that holds every message gains nothing, whichever channel it is of.
        found = {s.session.id for s in sharing if s.held.keys() >= set(_brought(chat, s))}
    if not found:
        found = _nearest([s.session for s in candidates if own.is_part_with(s.channel)], chat)
    return [stored for stored in candidates if stored.session.id in found]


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
    return _read_time(step.origin.at if step.origin else None)


def _read_time(written: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(written or "")
    except ValueError:
        return None


def _brought(chat: Chat, stored: _Stored) -> list[str]:
    """The chat's keys, but for those of the remarks that this session leaves out on purpose."""
    without_talk = NO_TALK in stored.session.latest.header.extra
    remarks = (Kind.TABLE_TALK, Kind.BOOKKEEPING) if without_talk else ()
    keys = ((message_key(chat, message.id), message.kind) for message in chat.messages)
    return [key for key, kind in keys if key in stored.held or kind not in remarks]


def _is_copy(chat: Chat, own: Channel, stored: _Stored) -> bool:
    brought = _brought(chat, stored)
    if chat.ids_recur:
        return is_same_log(list(stored.held), brought)
    if own == stored.channel == Channel():
        return is_same_chat(stored.in_order(), brought)
    return is_same_channel(stored.in_order(), brought)


def _ever_held(session: Session) -> Iterator[tuple[Source, str, str]]:
    """Each imported step's source, line and words.

    They come from every revision, so that a message which was amended away does not come back.
    """
    for _, line, noted in wordings(session):
        words, source = split_source(noted)
        if source:
            yield source, line, words


@dataclass
class _Missing:
    """A stored message whose id is not in the new export."""

    key: str
    words: set[str] = field(default_factory=set)
    moves: set[str] = field(default_factory=set)  # the words of its lines, and its poster's name

    def is_by_speaker_of(self, message: Message) -> bool:
        return _words(message.speaker or "") <= self.moves

    def reads_like(self, message: Message) -> bool:
        """Whether they differ in nothing but addresses and the names that they mention."""
        numbers = (n for roll in message.rolls for n in (roll.total, *(roll.faces or ())))
        if not _words(" ".join(str(n) for n in numbers if n is not None)) <= self.moves:
            return False
        text = "\n".join([message.as_typed or message.text, *(r.label for r in message.rolls)])
        words = _words(text)
        if words == self.words:
            return bool(words or message.rolls)
        return (
            bool(_MENTION.search(text))
            and _words(_MENTION.sub(" ", text)) <= self.words
            and 2 * len(words & self.words) > min(len(words), len(self.words))
        )


def _restore_ids(chat: Chat, overlap: Overlap) -> None:
    """A made-up id is a digest of the text, which changes with a nickname or a picture's address.

    Such a message is known by standing at the time of a stored one that the export lacks.
    """
    timed = [(m.time, m) for m in chat.messages if m.time and not m.time.tzinfo]
    unknown = [(time, m) for time, m in timed if m.id not in overlap.seen and is_made_up(m.id)]
    if not (unknown and overlap.sessions):
        return
    first, last = min(time for time, _ in timed), max(time for time, _ in timed)
    present = {message.id for message in chat.messages}
    missing: dict[datetime, dict[str, _Missing]] = defaultdict(dict)
    overlaps = False
    for session in overlap.sessions:
        for source, line, words in _ever_held(session):
            if time := _read_time(source.at):
                time = time.replace(tzinfo=None)
                overlaps |= first < time < last
                if source.message not in present:
                    stored = missing[time].setdefault(source.message, _Missing(source.message))
                    stored.words |= _words(words)
                    stored.moves |= _words(f"{line} {source.by or ''}")
    # Two parts of one export can meet within a minute, where the speaker alone proves nothing.
    for test in [_Missing.reads_like, *([_Missing.is_by_speaker_of] if overlaps else [])]:
        for time, message in unknown:
            if message.id in overlap.seen:
                continue
            rivals = list(islice(missing[time].values(), _MOST_A_MINUTE))
            if not overlaps:
                rivals = [stored for stored in rivals if stored.is_by_speaker_of(message)]
            if match := next((stored for stored in rivals if test(stored, message)), None):
                message.id = missing[time].pop(match.key).key


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_ADDRESS.sub(" ", text).casefold()))
