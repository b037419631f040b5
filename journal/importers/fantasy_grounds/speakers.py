"""Who speaks. Nothing marks a name, and narration may hold a colon too."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from journal.importers.fantasy_grounds.launches import Entry

_SAID = re.compile(
    r"(?P<name>[^:()\[\]\n]{0,80})(?:\((?P<aside>[^:\n]{1,200})\))?"
    r"(?: \[(?P<language>[^:\[\]\n]{1,40})\]){0,9}:(?:\s|$)"
)
_PASTED = re.compile(r"[a-z,] ?\n[a-z]")  # a line break in the middle of a sentence
_PARTICLES = {"the", "of", "de", "du", "la", "le", "van", "von", "der", "al", "el", "and", "&"}
_LONGEST_NAME = 6  # words


class Said(NamedTuple):
    """`Name (aside) [language]: words`. The aside is a mood, or out of character, the character."""

    name: str
    aside: str
    language: str
    words: str

    @classmethod
    def of(cls, text: str) -> "Said | None":
        if not (found := _SAID.match(text)) or not (found["name"].strip() or found["aside"]):
            return None
        name, aside, language = (each.strip() for each in found.groups(""))
        return cls(name, aside, language, text[found.end() :].strip())

    @property
    def may_be_a_power(self) -> bool:
        """`Orla: Second Wind` is what using one writes."""
        return self.words[-1:].isalpha() and _is_name(self.words)

    @property
    def is_plainly_speech(self) -> bool:
        """A passage that the narrator pasted from a book may start with a name too."""
        return _is_name(self.name) and not _PASTED.search(self.words)

    @property
    def full_name(self) -> str:
        return f"{self.name} ({self.aside})".strip() if self.aside else self.name


class Cast:
    """Those who roll, say more than one thing, or have a name that is written as names are."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._names: set[str] = set()
        lines = defaultdict[str, set[str]](set)
        for entry in entries:
            if said := Said.of(entry.text):
                lines[said.name].add(said.words)
                if entry.dice:
                    self._names.add(said.full_name)
                elif not said.name:
                    self._names.add(said.aside)
                elif len(lines[said.name]) > 1 or said.language or said.is_plainly_speech:
                    self._names.add(said.name)

    def said(self, text: str) -> Said | None:
        """`None` if what stands before the colon is nobody."""
        said = Said.of(text)
        if said and said.name and said.full_name in self._names:
            return said._replace(name=said.full_name, aside="")
        return said if said and (not said.name or said.name in self._names) else None

    def actor(self, text: str) -> str | None:
        """The name that an emote starts with."""
        words = text.split(" ", _LONGEST_NAME)[:-1]
        starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
        return next((each for each in starts if each in self._names), None)


def _is_name(text: str) -> bool:
    words = text.split()
    return (
        len(words) <= _LONGEST_NAME
        and text[0].isalpha()
        and not any(word[0].islower() and word not in _PARTICLES for word in words)
    )
