"""One move or paragraph, with the facts that it caused."""

from typing import NamedTuple

from msgspec import Raw, Struct, json, to_builtins

from journal.engine.decider import Event, Move
from journal.engine.marks import Audience
from journal.engine.source import Source, split_source
from journal.engine.table.events import BreachFlagged

NO_MOVE = Raw()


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
        """As a message and its source hold it."""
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
    """A move as a step holds it. Its words are the step's, and are not stored twice."""
    fields = to_builtins(move)
    fields.pop("words", None)
    return Raw(json.encode(fields))
