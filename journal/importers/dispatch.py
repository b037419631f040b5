"""Any file that an archivist brings: a log or an export, known by its content."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from dataclasses import replace as replace_field
from datetime import timedelta
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from journal.advice import advise
from journal.commands.amend import Amended
from journal.commands.import_chat import Changes, Mode, Outcome, as_log, import_chat
from journal.commands.import_log import EditedExport, Receipt, examine, import_log
from journal.engine.names import fold
from journal.errors import Problem, Refused, refusal
from journal.games.freeform.kinds import Kind
from journal.importers import dates
from journal.importers.chat.message import Chat, Message, malformed
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.report import Check, Dates, Report, report
from journal.importers.chat.split_sessions import UNREVIEWED
from journal.importers.importer import Export, Fit
from journal.importers.registry import detect, programs, read_chat
from journal.importers.unknown_formats import has_moves, names_our_game, read_own, stranger
from journal.logfile.header import Edition, Stamp
from journal.logfile.log import Log, read_log
from journal.logfile.text import check_log_size, clean
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from journal.session.repository import Sessions

# Merging the tracks of one recording.


def together(tracks: Sequence[tuple[str, Chat]]) -> Chat:
    """Tracks of one recording, each with its file's name, merged by time."""
    for index, (name, chat) in enumerate(tracks):
        if not chat.track:
            cause = f"{name} is not a transcript with times, so it cannot be merged with others"
            raise refusal(cause, None, "CHAT")
        if twin := next((other for other, each in tracks[:index] if each.track == chat.track), ""):
            raise refusal(f"{name} holds the same as {twin}; give only one of them", None, "CHAT")
    first = tracks[0][1]
    merged = Chat(first.format, first.family, is_document=True, program=first.program)
    shared = _shared_words([chat.title or "" for _, chat in tracks])
    merged.title = " ".join(shared) or None
    for name, chat in tracks:
        voice = chat.voice
        if voice and voice == chat.title:  # such as “Ferry Noor” beside “Ferry Pim”
            voice = " ".join(word for word in _words(voice) if word not in shared) or voice
        merged.messages += [_on_track(each, voice, name) for each in chat.track]
        for each in chat.warnings:
            merged.warn(f"{name}: {each.message}", each.line, each.advice)
        merged.left_out += chat.left_out
        merged.unreadable += chat.unreadable
    merged.messages.sort(key=lambda each: (each.timecode or timedelta(), each.id))
    return merged


def _on_track(message: Message, voice: str | None, name: str) -> Message:
    speaker = voice if voice and message.kind is not Kind.BOOKKEEPING else message.speaker
    return replace(message, id=f"{message.id}/{PurePath(name).stem}", speaker=speaker)


def _shared_words(titles: list[str]) -> list[str]:
    first, *others = map(_words, titles)
    return [word for word in first if all(word in each for each in others)]


def _words(title: str) -> list[str]:
    """Hyphens part words, but not those of a date."""
    return re.sub(r"-(?!\d)|(?<!\d)-", " ", title).split()


# Any file that an archivist brings: a log or a chat export, known by its content.

_ASKS_FOR_REVIEW = (advise("review"), advise("review_added"))


@dataclass(frozen=True)
class Imported:
    """A receipt for each session that holds the file. `report` is empty for a log."""

    receipts: list[Receipt]
    warnings: list[Problem]
    report: Report = field(default_factory=Report)


@dataclass(frozen=True)
class Reread:
    """An amendment for each session that holds the file. `warnings` are the reader's."""

    amendments: list[Amended]
    warnings: list[Problem]
    changes: dict[str, int]


def read_file(
    data: bytes, options: ChatOptions, encoding: str | None, name: str = ""
) -> Log | Chat:
    export = Export(data, encoding, options.dates, name)
    found = None if names_our_game(export) else detect(export)
    if found and found.claim.fit > Fit.ANY_TEXT:
        return read_chat(export, found)
    if refused := stranger(export.head, programs()):
        raise refused
    check_log_size(data)
    if found and export.head and not has_moves(export):
        return read_chat(export, found)
    return read_own(export, options)


def as_read(
    data: bytes | Log | Chat, options: ChatOptions, encoding: str | None, name: str
) -> Log | Chat:
    return data if isinstance(data, Log | Chat) else read_file(data, options, encoding, name)


def read_tracks(
    tracks: Iterable[tuple[str, bytes]], options: ChatOptions, encoding: str | None
) -> Chat:
    """Several speakers' tracks, each after its file's name, as one transcript."""
    chats = []
    for name, data in tracks:
        try:
            track = read_file(data, options, encoding, name)
        except Refused as error:
            named = (replace(each, message=f"{name}: {each.message}") for each in error.problems)
            raise Refused(named, error.hint) from None
        if isinstance(track, Log):
            raise malformed(f"{name} is a log, so it cannot be merged with others")
        chats.append((name, track))
    if not chats:
        raise malformed("there are no tracks to merge")
    return together(chats)


def read_correction(data: bytes | str, session: Session, encoding: str | None) -> Log:
    """An edited log; or edited notes or a transcript, as a copy of what was first imported."""
    header = session.latest.header
    options = ChatOptions(header.game, header.title, players=header.players, game_was_chosen=True)
    if isinstance(data, str):
        data, encoding = clean(data).encode(), None
    if names_our_game(Export(data, encoding)):
        return read_log(data, encoding)
    file = read_file(data, options, encoding)
    if isinstance(file, Chat) and not file.is_document:
        raise malformed("this is a chat export. Import it again, or amend from the exported log")
    if isinstance(file, Chat):
        file = as_log(dates.by_session(file, session.latest), options)
    stamp = Stamp(session.id, Edition(0, session.opened.steps))
    return file._replace(header=header, stamp=stamp)


def import_file(
    sessions: Sessions,
    file: Log | Chat,
    options: ChatOptions,
    *,
    as_played: bool,
    progress: Progress = quietly,
) -> Imported:
    taken = _take(sessions, file, options, Mode(as_played=as_played), progress)
    receipts = [
        Receipt(
            outcome.replay.session,
            not outcome.stored_in,
            outcome.replay.step,
            outcome.replay.flags,
            outcome.warnings,
            outcome.added,
            outcome.resembles,
        )
        for outcome in taken.outcomes
    ]
    summary = report(taken.file) if isinstance(taken.file, Chat) else Report()
    summary.pop("roll_results", None)
    if summary:
        summary["message_changes"] = asdict(taken.changes)
    return Imported(receipts, taken.all_warnings, summary)


def reread(
    sessions: Sessions,
    file: Log | Chat,
    options: ChatOptions,
    *,
    author: str,
    as_played: bool,
    dry_run: bool,
) -> Reread:
    if isinstance(file, Log):
        raise malformed("a log is not read again. To change its session, amend that from the log")
    mode = Mode(reread=True, dry_run=dry_run, as_played=as_played, author=author)
    taken = _take(sessions, file, options, mode, quietly)
    amendments = [outcome.amended for outcome in taken.outcomes if outcome.amended]
    # A reader asks for a review without knowing that it has been done.
    is_waiting = any(step.words == UNREVIEWED for each in amendments for step in each.after.steps)
    warnings = [
        warning
        for warning in taken.warnings
        if is_waiting or warning.advice not in _ASKS_FOR_REVIEW
    ]
    return Reread(amendments, warnings, asdict(taken.changes))


def dry_run_import(
    sessions: Sessions | None,
    read: Callable[[], Log | Chat],
    options: ChatOptions,
    *,
    as_played: bool,
    progress: Progress = quietly,
) -> Check:
    """What importing a file would do, as JSON. With no `sessions`, the archive counts as empty."""
    check = Check(ok=False, steps=None, errors=[], flags=[], warnings=[])
    try:
        file = read()
        if isinstance(file, Chat) and (file.date_order or file.ambiguous_date):
            # With these, a client that brings several files lets them settle each other's dates.
            ambiguous = file.ambiguous_date or None
            check["dates"] = Dates(program=file.program, order=file.date_order, ambiguous=ambiguous)
        taken = _take(sessions, file, options, Mode(dry_run=True, as_played=as_played), progress)
    except Refused as error:
        check["errors"], check["warnings"] = list(error.problems), list(error.warnings)
        check["hint"] = error.hint
        if isinstance(error, EditedExport):
            check["edited_copy_of"] = error.session
        return check
    outcomes, file = taken.outcomes, taken.file
    stored_in = [outcome.stored_in for outcome in outcomes if outcome.stored_in]
    original = next(filter(None, (outcome.resembles for outcome in outcomes)), None)
    held = report(file) if isinstance(file, Chat) else _counts(outcomes[0].replay)
    if isinstance(file, Chat):
        held["message_changes"] = asdict(taken.changes)
    return {
        **check,
        "ok": True,
        "steps": sum(outcome.replay.step for outcome in outcomes),
        "flags": [flag for outcome in outcomes for flag in outcome.replay.flags],
        "warnings": taken.all_warnings,
        "stored_in": stored_in,
        "added": sum(outcome.added for outcome in outcomes),
        "edited_copy_of": original,
        "rereadable": isinstance(file, Chat) and bool(stored_in or original),
        **held,
    }


class _Taken(NamedTuple):
    """The file with its dates settled, its sessions, and the warnings that are about the file."""

    file: Log | Chat
    outcomes: list[Outcome]
    warnings: list[Problem]

    @property
    def changes(self) -> Changes:
        return sum((outcome.changes for outcome in self.outcomes), Changes())

    @property
    def all_warnings(self) -> list[Problem]:
        return self.warnings + [w for outcome in self.outcomes for w in outcome.warnings]


def _take(
    sessions: Sessions | None,
    file: Log | Chat,
    options: ChatOptions,
    mode: Mode,
    progress: Progress,
) -> _Taken:
    if isinstance(file, Log):
        return _Taken(file, [_take_log(sessions, file, options, mode)], overruled(file, options))
    file = dates.by_archive(sessions, file, options)
    if file.is_document and not mode.reread:
        outcomes = [_take_document(sessions, file, options, mode)]
    else:
        outcomes = import_chat(sessions, file, options, mode, progress)
    stored = [outcome.replay for outcome in outcomes if outcome.stored_in]
    warnings = file.warnings + dates.left_undated(file, stored) + too_late(stored, options)
    return _Taken(file, outcomes, warnings)


def _take_log(sessions: Sessions | None, log: Log, options: ChatOptions, mode: Mode) -> Outcome:
    as_played, within = mode.as_played, options.within
    if sessions and not mode.dry_run:
        done = import_log(sessions, log, as_played=as_played, within=within, wary=True)
        replay, stored_in = (
            sessions.get(done.session).latest,
            None if done.created else done.session,
        )
        return Outcome(replay, done.warnings, stored_in, done.added, resembles=done.edited_copy_of)
    found = examine(sessions, log, as_played=as_played, within=within, wary=True)
    replay = sessions.get(found.stored_in).latest if sessions and found.stored_in else found.replay
    return Outcome(replay, found.warnings, found.stored_in, found.added, resembles=found.resembles)


def _take_document(
    sessions: Sessions | None, chat: Chat, options: ChatOptions, mode: Mode
) -> Outcome:
    """It is stored as a log is. A stored note is read again if that only settles its dates."""
    log = as_log(chat, options)
    outcome = _take_log(sessions, log, options, mode)
    if not (sessions and outcome.stored_in):
        return replace_field(outcome, changes=Changes(len(chat.messages)))
    session, day = sessions.get(outcome.stored_in), log.header.played
    if session.withdrawn or day in (None, session.latest.header.played):
        return outcome
    if not (message := dates.why_not_redated(session, log, options)):
        redating = replace_field(mode, reread=True, as_played=True)
        [outcome] = import_chat(sessions, chat, options, redating, quietly)
        verb = "would be" if mode.dry_run else "is now"
        message = f"“{session.latest.header.title}” {verb} dated {day}, by an amendment"
    return replace_field(outcome, warnings=[*outcome.warnings, Problem(None, "CHAT", message)])


def overruled(log: Log, options: ChatOptions) -> list[Problem]:
    asked = {"title": options.title, "campaign": options.campaign}
    unused = [
        f"a log's {key} comes from its header, so “{value}” was not used"
        for key, value in asked.items()
        if value and fold(value) != fold(getattr(log.header, key) or "")
    ]
    unused += (f"a log's names are its own, so “{old}” was not renamed" for old in options.rename)
    return [Problem(None, "LOG", each) for each in unused]


def too_late(stored: list[Replay], options: ChatOptions) -> list[Problem]:
    """The options that cannot change the sessions which hold a file already."""
    unused = []
    titles = [each.header.title for each in stored]
    if options.title and titles and fold(options.title) not in map(fold, titles):
        unused.append(f"this is already stored as “{titles[0]}”; amend that to change its title")
    for old, new in options.rename.items():
        holders = (each.header.title for each in stored if each.table.roster.find(old))
        if fold(old) != fold(new) and (title := next(holders, None)):
            unused.append(f"“{old}” keeps that name in “{title}”; amend that to rename them")
    return [Problem(None, "CHAT", each) for each in unused]


def _counts(replay: Replay) -> Report:
    """A log counted as a chat is: each step is a message."""
    seen = replay.seen_by(Viewer(None)).steps
    events = (event for step in replay.steps for event in step.events)
    return {
        "format": "log",
        "messages": replay.step,
        "rolls": sum(event.topic.endswith(".dice_rolled") for event in events),
        "private": sum(a.text != b.text for a, b in zip(replay.steps, seen, strict=True)),
    }
