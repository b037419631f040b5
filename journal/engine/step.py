"""One move or paragraph, with the facts that it caused and the message that it came from."""

import re
from typing import NamedTuple

from msgspec import UNSET, Raw, Struct, json
from msgspec.structs import replace

from journal.engine.decider import Audience, Event, Move
from journal.engine.table.events import BreachFlagged

_CLOCK = r"\d{1,7}:\d\d:\d\d\.\d{3}"
# The author comes last, because a name may hold any words.
_NOTE = re.compile(
    rf" ?<!-- from (\S+) (\S+)(?: at (?:({_CLOCK})(?: until ({_CLOCK}))?|(\S+)))?"
    r"(?: edited (\S+))?( deleted)?"
    r'(?: in "([^">]*)")?(?: to "([^">]*)")?(?: by ([^>]*))? -->\Z'
)
_LONGEST_NOTE = 700

NO_MOVE = Raw()


class Source(Struct, frozen=True, forbid_unknown_fields=True, gc=False, omit_defaults=True):
    """The message that a step was imported from. A log keeps it in a private comment: its note.

    `at` is a date and time, or a place in a recording, to the second.
    """

    format: str
    message: str
    at: str | None
    by: str | None  # the export's name for its author, if that is not who makes the move
    to: str | None = None  # whom a whisper went to, if the export says
    start: float | None = None  # seconds into a recording, to the millisecond
    end: float | None = None
    thread: str | None = None
    edited: str | None = None  # a time by which its author had changed it to these words
    deleted: bool = False  # a later export lacked it, so the step was made private

    def note(self) -> str:
        note = f"<!-- from {self.format} {self.message}"
        if self.start is not None:
            note += f" at {clock(self.start)}"
            if self.end is not None:
                note += f" until {clock(self.end)}"
        elif self.at:
            note += f" at {self.at}"
        if self.edited:
            note += f" edited {self.edited}"
        if self.deleted:
            note += " deleted"
        if self.thread:
            note += f' in "{self.thread}"'
        if self.to:
            note += f' to "{self.to}"'
        return f"{note} by {self.by} -->" if self.by else f"{note} -->"


def clock(seconds: float) -> str:
    """Write a place in a recording, such as 1:02:03.450."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _seconds(written: str | None) -> float | None:
    if written is None:
        return None
    hours, minutes, seconds = map(float, written.split(":"))
    return round(3600 * hours + 60 * minutes + seconds, 3)


def with_source(words: str, source: Source | None) -> str:
    """Add the note of a source to the end of a step's words."""
    if source is None:
        return words
    return f"{words} {source.note()}" if words else source.note()


def split_source(words: str) -> tuple[str, Source | None]:
    """Split a step's words into their text and the source that their note gives."""
    found = (
        _NOTE.search(words, max(len(words) - _LONGEST_NOTE, 0)) if words.endswith("-->") else None
    )
    if not found:
        return words, None
    format, message, start, end, at, edited, deleted, thread, to, by = found.groups()
    at = start.partition(".")[0] if start else at
    source = Source(
        format, message, at, by, to, _seconds(start), _seconds(end), thread, edited, bool(deleted)
    )
    return words[: found.start()], source


def without_details(words: str) -> str:
    """Drop the exact times and the thread from a note, since they do not identify a text."""
    text, source = split_source(words)
    if source is None:
        return words
    return with_source(text, replace(source, start=None, end=None, thread=None, edited=None))


class Recorder(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """The token that a step was recorded with: its id, and never its secret."""

    token: str
    role: str
    label: str


class ChatThread(NamedTuple):
    """A thread of a chat. Its `id` tells it from the others in its session."""

    id: str
    name: str = ""

    @classmethod
    def read(cls, written: str) -> "ChatThread":
        id, _, name = written.partition(" ")
        return cls(id, name)

    def written(self) -> str:
        """Write the thread in the form that a message and its source hold."""
        return f"{self.id} {self.name}".rstrip()


class Step(Struct, frozen=True, gc=False):
    id: str
    line: str  # the move up to its colon; empty for prose
    words: str  # the move's words, or the paragraph
    events: tuple[Event, ...] = ()
    move: Raw = NO_MOVE  # JSON, which `Game.move_of` reads on demand; format 1 has none
    audience: Audience = None  # who could see its secrets when it was made
    source: Source | None = None
    recorder: Recorder | None = None
    rests_on: tuple[str, ...] = ()  # the steps in whose words a suggester found this move
    shown_thread: str | None = None  # all that a viewer learns of its source

    @property
    def thread(self) -> ChatThread | None:
        written = self.source.thread if self.source else self.shown_thread
        return ChatThread.read(written) if written else None

    @property
    def origin(self) -> Source | None:
        """Its source, which format 1 kept only as a note among the words."""
        return self.source or split_source(self.words)[1]

    @property
    def text(self) -> str:
        """The step as a log has it."""
        if not (self.line and self.words):
            return self.line or self.words
        return f"{self.line}: " + self.words.replace("\n", "\n  ")

    @property
    def flags(self) -> list[BreachFlagged]:
        return [event for event in self.events if isinstance(event, BreachFlagged)]


def stored(move: Move) -> Raw:
    """Encode a move for a step. Its words are left out, since the step holds them."""
    return Raw(json.encode(replace(move, words=UNSET)))
