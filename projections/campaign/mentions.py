"""The steps in which someone or something comes up, by any of their names."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from journal.engine.names import without_article
from journal.engine.step import split_source
from journal.logfile.asides import without_link_targets
from projections.indexes.summary import SessionSummary
from projections.model.history import Mention
from projections.model.text import name_pattern, one_line
from projections.model.words import UNSPACED

_AROUND = 80  # characters on each side of the name
_LETTER = re.compile(rf"[^\W_{UNSPACED}]")  # so wide a range is too slow to compile for each name


class Name:
    """A name as words may spell it. A `proper` one of a single word needs its capital: Hope."""

    def __init__(self, name: str, *, proper: bool) -> None:
        words = without_article(name).split()
        self.clues = set(re.findall(r"[^\s'’]+", " ".join(words).lower()))
        spelt = name_pattern(without_article(name))
        if proper and len(name.split()) == 1:
            spelt = f"(?-i:{re.escape(name[0])}){spelt.removeprefix(re.escape(name[0]))}"
        self._starts_a_word = bool(_LETTER.match(words[0]))
        self._ends_a_word = bool(_LETTER.match(words[-1][-1]))
        # A step opens with the name of its speaker, which is no mention.
        self._pattern = re.compile(rf"(?<!\A@){spelt}", re.IGNORECASE)

    def search(self, text: str) -> re.Match[str] | None:
        """Find the name where it is not part of a longer word."""
        found = self._pattern.search(text)
        while found:
            start, end = found.span()
            is_joined = self._starts_a_word and start and _LETTER.match(text, start - 1)
            if not (is_joined or (self._ends_a_word and _LETTER.match(text, end))):
                break
            found = self._pattern.search(text, start + 1)
        return found


class Wording:
    """A session's steps, kept so that many names can be looked for in them."""

    def __init__(self, summary: SessionSummary) -> None:
        self._summary = summary

    def mentions(self, names: Iterable[Name]) -> Iterator[Mention]:
        found: dict[int, str] = {}
        for name in names:
            for index in self._holding(name.clues):
                text = split_source(self._texts[index])[0]
                if index not in found and (match := name.search(text)):
                    labelled = name.search(without_link_targets(text))
                    found[index] = _around(labelled or match)
        for index in sorted(found):
            summary = self._summary
            yield Mention(summary.session, index + 1, summary.step_ids[index], found[index])

    @cached_property
    def _texts(self) -> list[str]:
        summary = self._summary
        texts = [step.text for step in summary.replay.steps] if summary.replay else None
        return (summary.text.steps if texts is None else texts)[: summary.step]

    @cached_property
    def _lowered(self) -> tuple[str, list[int]]:
        """All the steps as one text, and where each ends in it."""
        lowered = [text.lower() for text in self._texts]
        return "\n".join(lowered), list(accumulate(len(text) + 1 for text in lowered))

    def _holding(self, clues: set[str]) -> Iterator[int]:
        """Find the steps that have a name's rarest word, since many names may share another."""
        summary = self._summary
        if not (clues and (summary.replay or all(map(summary.text.may_hold, clues)))):
            return
        lowered, ends = self._lowered
        clue = min(clues, key=lowered.count)
        at = lowered.find(clue)
        while at >= 0:
            yield (index := bisect_right(ends, at))
            at = lowered.find(clue, ends[index])


def _around(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    start = text.rfind(" ", 0, max(start - _AROUND, 0)) + 1
    end = text.find(" ", end + _AROUND)
    return ("… " if start else "") + one_line(text[start:] if end < 0 else f"{text[start:end]} …")
