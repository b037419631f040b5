"""Finding a passage's words where something else repeats them."""

import re
from collections.abc import Iterable, Iterator

from journal.logfile.asides import without_comments
from journal.logfile.setting_aside import GAP

_WORD = re.compile(r"[^\W_]+")
_PHRASE = 5  # words: fewer are shared by chance, unless they are the whole passage
_TELLING = 10  # letters: a shorter passage, such as "I agree", is said by everyone


class Quotation:
    """Case, punctuation and emphasis make no difference."""

    def __init__(self, passages: Iterable[str]) -> None:
        self._phrases: set[tuple[str, ...]] = set()
        for text in {each for passage in passages for each in (passage, without_comments(passage))}:
            words = [each.casefold() for each in _WORD.findall(text)]
            if sum(map(len, words)) >= _TELLING:
                starts = range(max(len(words) - _PHRASE, 0) + 1)
                self._phrases.update(tuple(words[at : at + _PHRASE]) for at in starts)
        self._openers = {phrase[0] for phrase in self._phrases}

    def is_in(self, text: str) -> bool:
        return any(self._spans(text))

    def blotted(self, text: str) -> str:
        """The text with a gap for each run of the passage's words."""
        kept, done = list[str](), 0
        for start, end in self._spans(text):
            if start >= done:
                kept += text[done:start], GAP
            done = max(done, end)
        return "".join(kept) + text[done:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        found = list(_WORD.finditer(text))
        words = [each[0].casefold() for each in found]
        for at, word in enumerate(words):
            if word in self._openers:
                for end in range(at + 1, min(at + _PHRASE, len(words)) + 1):
                    if tuple(words[at:end]) in self._phrases:
                        yield found[at].start(), found[end - 1].end()
