"""A message as Foundry stores it, from version 0.7 to 13."""

from enum import IntEnum
from typing import Any

from msgspec import Struct, field


class Style(IntEnum):
    OTHER = 0
    OUT_OF_CHARACTER = 1
    IN_CHARACTER = 2
    EMOTE = 3
    WHISPER = 4  # up to version 11
    ROLL = 5  # likewise


class Speaker(Struct):
    alias: str | None = None
    actor: Any = None
    token: Any = None


class Stats(Struct):
    created: float | None = field(name="createdTime", default=None)


class Flags(Struct):
    """What two modules note on a message. Others' flags can hold anything, and are never kept."""

    polyglot: Any = None
    narrator_tools: Any = field(name="narrator-tools", default=None)


class Record(Struct):
    """Only these fields are read."""

    id: str | None = field(name="_id", default=None)
    deleted: bool = field(name="$$deleted", default=False)
    timestamp: float | None = None
    stats: Stats | None = field(name="_stats", default=None)
    type: float | str | None = None
    style: float | None = None
    speaker: Speaker | None = None
    content: str | int | float | None = None
    flavor: str | None = None
    whisper: Any = None
    blind: Any = None
    roll: Any = None
    rolls: list[Any] | None = None
    user: Any = None
    author: Any = None
    flags: Flags | list[Any] | str | float | bool | None = None

    @property
    def is_message(self) -> bool:
        """A world's other records, such as journals and fog, have a content or a time too."""
        holds = (self.content, self.roll, self.rolls)
        is_posted = self.timestamp is not None and any(part is not None for part in holds)
        return is_posted or self.speaker is not None or self.whisper is not None

    @property
    def language(self) -> str:
        """The game's language in which it was spoken, with the module Polyglot."""
        return _text(self.flags.polyglot, "language") if isinstance(self.flags, Flags) else ""

    @property
    def narrated_as(self) -> str:
        """With the module Narrator Tools: "narration", "description" or "notification"."""
        return _text(self.flags.narrator_tools, "type") if isinstance(self.flags, Flags) else ""

    @property
    def manner(self) -> float | None:
        """Its `Style`, wherever its version keeps that."""
        return self.type if isinstance(self.type, float) else self.style

    @property
    def alias(self) -> str | None:
        return (self.speaker.alias or "").strip() or None if self.speaker else None

    @property
    def has_actor(self) -> bool:
        return bool(self.speaker and (self.speaker.actor or self.speaker.token))

    @property
    def account(self) -> str:
        user = self.author or self.user
        return user if isinstance(user, str) else ""

    @property
    def recipients(self) -> list[str]:
        """The ids of the users to whom it was whispered."""
        listed = self.whisper if isinstance(self.whisper, list) else []
        return [each for each in listed if isinstance(each, str)]


def _text(flag: Any, key: str) -> str:
    return str(flag.get(key) or "") if isinstance(flag, dict) else ""
