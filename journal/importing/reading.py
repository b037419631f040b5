"""Turning the bytes of any file into a log or a chat. Nothing is stored here."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import PurePath

from msgspec.structs import replace

from journal.advice import advise
from journal.commands.sessions import header_from
from journal.errors import Problem, Refused, refusal
from journal.games import GAMES
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message, malformed
from journal.importers.chat.options import ChatOptions
from journal.importers.importer import Export, Fit
from journal.importers.registry import detect, programs, read_chat
from journal.importers.unknown_formats import HEADER_RULES, has_moves, names_our_game, why_not_notes
from journal.importing import dates
from journal.importing.chats import as_log
from journal.logfile.header import Edition, Stamp
from journal.logfile.log import Log, read_body, read_log
from journal.logfile.text import check_log_size, check_size, clean, read_text
from journal.session.aggregate import Session


def read_file(
    data: bytes, options: ChatOptions, encoding: str | None, name: str = ""
) -> Log | Chat:
    export = Export(data, encoding, options.dates, name)
    found = None if names_our_game(export) else detect(export)
    if found and found.claim.fit > Fit.ANY_TEXT:
        return read_chat(export, found)
    if refused := why_not_notes(export.head, programs()):
        raise refused
    check_log_size(data)
    if found and export.head and not has_moves(export):
        return read_chat(export, found)
    return _read_own(export, options)


def as_read(
    data: bytes | Log | Chat, options: ChatOptions, encoding: str | None, name: str
) -> Log | Chat:
    return data if isinstance(data, Log | Chat) else read_file(data, options, encoding, name)


def read_tracks(
    tracks: Iterable[tuple[str, bytes]], options: ChatOptions, encoding: str | None
) -> Chat:
    """Read one track a speaker, each given with its file's name, as one transcript."""
    chats = []
    for name, data in tracks:
        try:
            track = read_file(data, options, encoding, name)
        except Refused as error:
            named = (
                replace(problem, message=f"{name}: {problem.message}") for problem in error.problems
            )
            raise Refused(named, error.hint) from None
        if isinstance(track, Log):
            raise malformed(f"{name} is a log, so it cannot be merged with others")
        chats.append((name, track))
    if not chats:
        raise malformed("there are no tracks to merge")
    return merge_tracks(chats)


def read_correction(data: bytes | str, session: Session, encoding: str | None) -> Log:
    """Read an edited log. Edited notes or a transcript count as a copy of the first import."""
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


def _read_own(export: Export, options: ChatOptions) -> Log:
    """Read a log in our notation. If it has no header, the options supply one."""
    if export.head.startswith(HEADER_RULES) or names_our_game(export) or not export.head:
        return read_log(export.data, export.encoding)
    check_size(len(export.data))
    text, guesses = read_text(export.data, export.encoding)
    if not options.names_game or (GAMES[options.game].has_seats and not options.players):
        cause = (
            "this has moves, so the log must start with a header: a line of ---, then title:, "
            "game: and players:, then --- again."
        )
        raise Refused([Problem.advising(1, "LOG", cause, advise("name_game"))])
    texts = {"title": options.title or export.title or "Untitled", "game": options.game}
    lists = {"players": options.players, "house rules": options.house_rules}
    header = header_from({**texts, **lists, "campaign": options.campaign})
    return read_body(text, 1, Log(header, Stamp(), [], [], guesses))


# Merging the tracks of one recording.


def merge_tracks(tracks: Sequence[tuple[str, Chat]]) -> Chat:
    """Merge the tracks of one recording by time. Each is given with its file's name."""
    for index, (name, chat) in enumerate(tracks):
        if not chat.track:
            cause = f"{name} is not a transcript with times, so it cannot be merged with others"
            raise refusal(cause, None, "CHAT")
        if twin := next(
            (other for other, earlier in tracks[:index] if earlier.track == chat.track), ""
        ):
            raise refusal(f"{name} holds the same as {twin}; give only one of them", None, "CHAT")
    first = tracks[0][1]
    merged = Chat(first.format, first.family, is_document=True, program=first.program)
    shared = _shared_words([chat.title or "" for _, chat in tracks])
    merged.title = " ".join(shared) or None
    for name, chat in tracks:
        voice = chat.voice
        if voice and voice == chat.title:  # such as “Ferry Noor” beside “Ferry Pim”
            voice = " ".join(word for word in _words(voice) if word not in shared) or voice
        merged.messages += [_on_track(message, voice, name) for message in chat.track]
        for warning in chat.warnings:
            merged.warn(f"{name}: {warning.message}", warning.line, warning.advice)
        merged.left_out += chat.left_out
        merged.unreadable += chat.unreadable
    merged.messages.sort(key=lambda message: (message.timecode or timedelta(), message.id))
    return merged


def _on_track(message: Message, voice: str | None, name: str) -> Message:
    speaker = voice if voice and message.kind is not Kind.BOOKKEEPING else message.speaker
    return replace(message, id=f"{message.id}/{PurePath(name).stem}", speaker=speaker)


def _shared_words(titles: list[str]) -> list[str]:
    first, *others = map(_words, titles)
    return [word for word in first if all(word in words for words in others)]


def _words(title: str) -> list[str]:
    """Split a title at spaces and at hyphens, except for those in a date."""
    return re.sub(r"-(?!\d)|(?<!\d)-", " ", title).split()
