"""Merging the tracks of one recording."""

import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import PurePath

from msgspec.structs import replace

from journal.errors import refusal
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message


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
