"""Importing a chat: only what the archive does not have yet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from journal.commands.edited_copies import taken_for_notes, taken_for_notes_warning
from journal.commands.import_log import Checked, Receipt
from journal.commands.record import append_steps
from journal.commands.update_chat import update_stored
from journal.errors import Problem, Stale
from journal.games.freeform.kinds import Kind
from journal.importers.chat.already_imported import Overlap, message_key, timeline
from journal.importers.chat.message import Chat, Message
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.split_sessions import (
    NO_TALK,
    Numbered,
    Part,
    header_for,
    is_played,
    plan,
)
from journal.importers.chat.to_freeform import Transcriber
from journal.importers.chat.to_game_moves import PlayedTranscriber
from journal.importers.parsing.timestamps import instant
from journal.logfile.entries import check_length
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.session.replay import Replay
from journal.session.repository import Sessions
from journal.session.step_order import digest_of
from journal.store.database import Overtaken


def transcribed(
    chat: Chat, options: ChatOptions, *, as_played: bool, progress: Progress = quietly
) -> Iterator[Part]:
    """The sessions that a chat would make in an empty archive."""
    transcriber = _transcriber(chat, options, {})
    return _decided(transcriber, options, _wanted(chat, options), None, as_played, progress)


class _News(NamedTuple):
    """A chat, set against what the archive has of it."""

    overlap: Overlap
    options: ChatOptions
    transcriber: Transcriber
    wanted: list[Numbered]
    early: set[int]  # new messages that belong among the stored ones
    later: list[Numbered]

    @classmethod
    def of(cls, sessions: Sessions | None, chat: Chat, options: ChatOptions) -> "_News":
        overlap = Overlap.find(sessions, chat, options) if sessions else Overlap()
        last = overlap.sessions[-1] if overlap.sessions else None
        if last and NO_TALK in last.latest.header.extra:
            options = replace(options, table_talk=False)
        if last and options.campaign and not last.latest.header.is_in(options.campaign):
            title = last.latest.header.title
            chat.warn(f"this chat is already in “{title}”; amend that to change its campaign")
        transcriber = _transcriber(chat, options, overlap.names(chat) if last else {})
        wanted = _wanted(chat, options)
        chat.left_out["purged"] = len(overlap.purged)
        known = overlap.seen | overlap.purged
        new = [(n, each) for n, each in wanted if message_key(chat, each.id) not in known]
        end = _last_time(last) if last else None
        early = {
            n
            for n, each in new
            if end and (time := transcriber.time(each)) and instant(time) < instant(end)
        }
        later = [each for each in new if each[0] not in early]
        return cls(overlap, options, transcriber, wanted, early, later)

    def parts(self, *, as_played: bool, progress: Progress) -> Iterator[Part]:
        last = self.overlap.sessions[-1] if self.overlap.sessions else None
        if self.later or not last:
            yield from _decided(
                self.transcriber, self.options, self.later, last, as_played, progress
            )


def check_chat(
    chat: Chat,
    options: ChatOptions,
    *,
    as_played: bool,
    progress: Progress,
    sessions: Sessions | None = None,
) -> list[Checked]:
    """Each session of the chat, as an import would leave it."""
    if sessions and (notes := taken_for_notes(sessions, chat, options)):
        return [Checked(notes.latest, [taken_for_notes_warning(notes)], stored_in=notes.id)]
    news = _News.of(sessions, chat, options)
    checked = {each.id: Checked(each.latest, [], 0, each.id) for each in news.overlap.sessions}
    if sessions:
        for amended in update_stored(
            sessions,
            news.overlap,
            news.transcriber,
            news.wanted,
            news.early,
            as_played=as_played,
            dry_run=True,
        ):
            after, added = amended.after, amended.after.step - amended.before.step
            checked[after.session] = Checked(after, [], added, after.session)
    for number, part in enumerate(news.parts(as_played=as_played, progress=progress)):
        empty = Checked(Replay.empty(str(number), part.header), [])
        so_far, steps = checked[part.stored.session] if part.stored else empty, part.referee.steps
        replay = so_far.replay.extended(steps, part.referee.tables)
        checked[replay.session] = Checked(
            replay, _notes(part), so_far.added + len(steps), so_far.stored_in
        )
    return list(checked.values())


def import_chat(
    sessions: Sessions, chat: Chat, options: ChatOptions, *, as_played: bool, progress: Progress
) -> list[Receipt]:
    """A receipt for each session of the chat. An import that is cut short can be run again."""
    if notes := taken_for_notes(sessions, chat, options):
        return [Receipt.of(notes, created=False, warnings=[taken_for_notes_warning(notes)])]
    warnings, unreadable = len(chat.warnings), chat.unreadable
    while True:
        with suppress(Overtaken, Stale):
            return _import(sessions, chat, options, as_played, progress)
        chat.warnings, chat.unreadable = chat.warnings[:warnings], unreadable


def _import(
    sessions: Sessions, chat: Chat, options: ChatOptions, as_played: bool, progress: Progress
) -> list[Receipt]:
    news = _News.of(sessions, chat, options)
    stored = news.overlap.sessions
    before = {session.id: session.latest.step for session in stored}
    update_stored(
        sessions, news.overlap, news.transcriber, news.wanted, news.early, as_played=as_played
    )
    touched = {session.id: (session, list[Problem]()) for session in stored}
    for part in news.parts(as_played=as_played, progress=progress):
        steps, tables = part.referee.steps, part.referee.tables
        if part.stored:
            append_steps(sessions, stored[-1], part.stored.edition, part.referee)
            touched[stored[-1].id] = stored[-1], _notes(part)
        else:
            digest = digest_of(part.header, steps)
            twins = [sessions.get(each) for each in sessions.with_digest(digest)]
            # A withdrawn twin is no reason not to start again.
            if not (opened := next((each for each in twins if not each.withdrawn), None)):
                opened = sessions.open(
                    part.header, steps, tables, digest=digest, must_be_new=not twins
                )
            else:
                before[opened.id] = opened.latest.step
            touched[opened.id] = opened, _notes(part)
    return [
        replace(
            Receipt.of(session, created=session.id not in before, warnings=notes),
            added=session.latest.step - before.get(session.id, 0),
        )
        for session, notes in touched.values()
    ]


def _transcriber(chat: Chat, options: ChatOptions, known: dict[str, str]) -> Transcriber:
    if is_played(options):
        return PlayedTranscriber(chat, options, {})
    return Transcriber(chat, options, known)


def _wanted(chat: Chat, options: ChatOptions) -> list[Numbered]:
    numbered = list(enumerate(chat.messages, 1))
    wanted = [(n, each) for n, each in numbered if options.table_talk or not _is_remark(each)]
    chat.left_out["table talk"] = len(numbered) - len(wanted)
    return wanted


def _is_remark(message: Message) -> bool:
    """Table talk, or a notice that changes nothing."""
    is_aside = message.kind in (Kind.TABLE_TALK, Kind.BOOKKEEPING)
    return is_aside and not (message.rolls or message.tallies or message.scene)


def _decided(
    transcriber: Transcriber,
    options: ChatOptions,
    messages: list[Numbered],
    after: Session | None,
    as_played: bool,
    progress: Progress,
) -> Iterator[Part]:
    if after:
        part = Part.following(after.latest)
    else:
        times = (transcriber.time(each) for _, each in messages)
        header = header_for(transcriber.chat, options, next(filter(None, times), None))
        part = Part.opening(header)
    for each in plan(transcriber, messages, part, _last_time(after) if after else None, progress):
        each.referee.verdict(as_played=as_played)
        check_length(each.steps)
        yield each


def _notes(part: Part) -> list[Problem]:
    """Reminders from the rules. Those about how a log was typed do not apply to a chat."""
    return [each for each in part.referee.warnings if each.rule != "LOG"]


def _last_time(session: Session) -> datetime | None:
    return next((time for _, _, time in reversed(list(timeline(session))) if time), None)
