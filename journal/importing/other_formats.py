"""Finding the files of a folder that hold the same record as another, in a poorer format."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from journal.errors import TuonelaError
from journal.importers.chat.message import Chat
from journal.importers.folder import File
from journal.importers.importer import Export, Fit
from journal.importers.registry import detect
from journal.importing.words import Phrases, phrases_of, unbroken_words

_RICHEST_FIRST = (".json", ".html", ".htm", ".vtt", ".srt", ".txt", ".csv")
_SHARED = 0.8  # of a copy's phrases; formats differ in how they write links, mentions and dice
_FEWEST_PHRASES = 20


class _Words(NamedTuple):
    phrases: Phrases
    ending: Phrases  # those of the last message that has any
    speakers: int

    @classmethod
    def of(cls, chat: Chat) -> "_Words":
        phrases: Phrases = set()
        ending: Phrases = set()
        for message in chat.messages:
            ending = phrases_of(unbroken_words(message.text)) or ending
            phrases |= ending
        return cls(phrases, ending, len({message.character for message in chat.messages} - {None}))

    def holds(self, copy: "_Words") -> bool:
        """A copy that goes on for longer, or names more speakers, has something of its own."""
        return (
            len(copy.phrases) >= _FEWEST_PHRASES
            and len(copy.phrases & self.phrases) >= _SHARED * len(copy.phrases)
            and len(copy.ending & self.phrases) >= _SHARED * len(copy.ending)
            and copy.speakers <= self.speakers
        )


def poorer_copies(files: Iterable[File], read: Callable[[File], object]) -> dict[File, File]:
    """Map each such file to the richer one. Only one program's files in two formats are read.

    They are read again for the import, since keeping their chats would hold a whole folder at once.
    """
    copies = {}
    for alike in _by_program([file for file in files if file.suffix in _RICHEST_FIRST]):
        kept: dict[File, _Words] = {}
        for file in sorted(alike, key=lambda file: _RICHEST_FIRST.index(file.suffix)):
            with suppress(TuonelaError):  # it is reported in that file's turn
                if not isinstance(chat := read(file), Chat):
                    continue
                words = _Words.of(chat)
                richer = (f for f in kept if f.suffix != file.suffix and kept[f].holds(words))
                if original := next(richer, None):
                    copies[file] = original
                else:
                    kept[file] = words
    return copies


def _by_program(files: Sequence[File]) -> list[list[File]]:
    found = defaultdict(list)
    for file in files if _are_mixed(files) else ():
        with suppress(TuonelaError):
            detected = detect(Export(file.read(), name=file.name))
            if detected and detected.claim.fit > Fit.ANY_TEXT:
                found[detected.importer.label].append(file)
    return list(filter(_are_mixed, found.values()))


def _are_mixed(files: Sequence[File]) -> bool:
    return len({file.suffix for file in files}) > 1
