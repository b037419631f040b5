"""Reading a move's line word by word, forgiving the way that people type."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from journal import limits
from journal.engine.decider import ParseError
from journal.engine.names import (
    ARTICLES,
    DIRECTION_MARKS,
    SEPARATORS,
    closest,
    fold,
    fold_word,
    listed,
    suggestion,
    tidy,
    unmarked,
    without_article,
)
from journal.patterns import lazy_pattern

T = TypeVar("T")

QUOTES = '"“”„«»'
_UNESCAPED = rf"[^\\{QUOTES}\n]*"
_QUOTATION = rf"{_UNESCAPED}(?:\\.{_UNESCAPED}){{0,{limits.MOVE_CHARACTERS}}}"
# The mark comes before the look behind it, which lets most places be passed over at once.
QUOTED = rf"[{QUOTES}](?<![^\s@＠{SEPARATORS}].){_QUOTATION}[{QUOTES}]"
_TOKEN = lazy_pattern(rf"{QUOTED}()|[{SEPARATORS}]|[^\s{SEPARATORS}\u200b\ufeff]+")
_DIRECTION_MARK = lazy_pattern(f"[{DIRECTION_MARKS}]")
_SECOND_MOVE = lazy_pattern(r"\s@\w")
_SINGLE_QUOTE_CLOSED = lazy_pattern(r"\w['’](?!\w)")
_PAUSES = frozenset({",", ";", "-", "--", ".", "...", "!", "/", "。", "、", "*", "**"})
_NUMBER = lazy_pattern(r"-?\d+")
_ENDS = r"(?=[.!*。]*(?:[\s;)]|[,，](?!\d)|$))"
# This matches digits grouped in thousands with one mark throughout, or in India's lakhs.
_GROUPED = lazy_pattern(
    rf"-?(?!0)(?:\d{{1,3}}(?P<mark>[,，٬'’ʼ_.\s])\d{{3}}(?:(?P=mark)\d{{3}})*+"
    rf"|\d{{1,2}}(?:,\d\d(?=,))++,\d{{3}}){_ENDS}(?! \d{{3}}\b)"
)
_BROKEN = lazy_pattern(rf"-?\d++(?:[,，٬'’ʼ_.]\d++| \d{{3}}(?=[,.]?\d| \d| ?$))++{_ENDS}")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ABBREVIATION = lazy_pattern(r"(\b[JS]r|\.\w)\.$")
_LONGEST_NAME = limits.NAME_CHARACTERS // 2 + 1  # in tokens


class Unknown(ParseError):
    """A name matches nothing at the table. `nearest` is one that it may be a misspelling of."""

    def __init__(self, name: str, message: str, nearest: str | None = None) -> None:
        super().__init__(message)
        self.name, self.nearest = name, nearest

    @classmethod
    def among(cls, known: Collection[str], name: str, cause: str) -> "Unknown":
        return cls(name, f"{cause} called “{name}”{suggestion(name, known)}", closest(name, known))


class Line:
    """A cursor over the part of a move that comes before its colon."""

    def __init__(self, text: str) -> None:
        self._text = text if text.isascii() else _DIRECTION_MARK.sub("", text)
        self._tokens = list(_TOKEN.finditer(self._text))
        # A quoted token has no key, so that it is never taken for a word of the notation.
        self._keys = ["" if token.lastindex else fold_word(token[0]) for token in self._tokens]
        self.at = 0
        self.given: set[str] = set()
        # Misspellings that were read as their likeliest meaning, so that reading could go on.
        self.slips: list[ParseError] = []

    @property
    def done(self) -> bool:
        return self.peek() is None

    @property
    def at_pause(self) -> bool:
        """Whether a comma, or the like, separates what was read from what comes next."""
        self.peek()
        return self._keys[self.at - 1] in _PAUSES

    @property
    def number_follows(self) -> bool:
        return bool(_NUMBER.fullmatch(self.peek() or ""))

    @property
    def amount_follows(self) -> bool:
        """Whether a number follows, even one whose digits are in groups."""
        return self.number_follows or bool(self._ahead(_GROUPED) or self._ahead(_BROKEN))

    def rewind(self) -> None:
        self.at, self.given, self.slips = 0, set(), []

    def peek(self) -> str | None:
        """Skip any pauses, and return the next word. A quoted name gives an empty string."""
        keys = self._keys
        while self.at < len(keys):
            if (key := keys[self.at]) not in _PAUSES:
                return key
            self.at += 1
        return None

    def words_ahead(self, count: int) -> str:
        ahead = [] if self.done else self._keys[self.at : self.at + count]
        return " ".join(ahead) if len(ahead) == count else ""

    def holds(self, phrase: str) -> bool:
        """Whether these words stand anywhere ahead."""
        return f" {phrase} " in f" {' '.join(self._keys[self.at :])} "

    def holds_any(self, words: set[str]) -> bool:
        return not words.isdisjoint(self._keys[self.at :])

    def words_like(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.fullmatch, self._keys[self.at :]))

    def rest(self) -> str:
        """Take everything that is left, as it was typed."""
        if self.done:
            return ""
        start, self.at = self._tokens[self.at].start(), len(self._keys)
        return self._text[start:].strip()

    def take(self, *phrases: str) -> str | None:
        """Step over the first of these phrases that comes next."""
        for phrase, words in _by_first_word(phrases).get(self.peek(), ()):
            if self._keys[self.at : (end := self.at + len(words))] == words:
                self.at = end
                return phrase
        return None

    def expect(self, *phrases: str) -> str:
        if phrase := self.take(*phrases):
            return phrase
        raise self.missing(f"“{phrases[0]}”")

    def choice(self, spellings: Mapping[str, T], what: str) -> T:
        """Read one of a few fixed words. A misspelt one is noted in `slips`."""
        self.take(*ARTICLES)
        if word := self.take(*sorted(spellings, key=len, reverse=True)):
            return spellings[word]
        typed = self.peek()
        if not typed or not (guess := closest(typed, spellings)):
            raise self.missing(f"{what} ({listed(_first_spellings(spellings), 'or')})")
        self.slips.append(ParseError(f"“{typed}” is not {what}; did you mean “{guess}”?"))
        self.at += 1
        return spellings[guess]

    def number(self) -> int | None:
        """Read one number of a list, such as a die's face. So "1,100" is two numbers."""
        word = self.peek() or ""
        if word in _NUMBER_WORDS:
            self.at += 1
            return _NUMBER_WORDS.index(word)
        if not _NUMBER.fullmatch(word):
            return None
        if len(word) > limits.DIGITS:
            raise ParseError(f"a number can have at most {limits.DIGITS} digits", "LIMIT")
        self.at += 1
        return int(word)

    def expect_number(self, what: str) -> int:
        """Read a number that stands alone, and so may have its digits in groups."""
        self.take("=", "+")
        if grouped := self._ahead(_GROUPED):
            return self._ungrouped(grouped, limits.DIGITS, "a number")
        if (number := self.number()) is None:
            raise self.missing(what)
        return number

    def expect_amount(self, what: str) -> int:
        """Read a counter's number. It may be longer than others, and a name may follow it."""
        self.take("=", "+")
        if grouped := self._ahead(_GROUPED):
            typed, after = grouped[0], self._text[grouped.end() :].split()
            # "2 500 gp gems" may be two gems, but no name starts with a zero.
            if typed.count(" ") == 1 and int(typed[-3]) and len(after) > 1:
                count, value = typed.split()
                raise ParseError(
                    f"“{typed}” could be one number or two; write {count}{value}, "
                    f'or {count} "{value} {" ".join(after)[:60]}"'
                )
            return self._ungrouped(grouped, limits.COUNTER_DIGITS, "a counter")
        if broken := self._ahead(_BROKEN):
            raise ParseError(
                f"“{broken[0][:60]}” is not a whole number with its digits in threes; "
                "count in a smaller unit, or put a name that starts with digits in double quotes"
            )
        if self.number_follows:
            digits = self._keys[self.at]
            self.at += 1
            return _within(digits, limits.COUNTER_DIGITS, "a counter")
        return self.expect_number(what)

    def matches(self, known: Mapping[str, T]) -> Iterable[tuple[T, int]]:
        """Yield each known name that starts here, longest first, with the position after it."""
        if self.done:
            return
        start, keys = self.at, self._keys
        for first in (start, start + 1) if keys[start] in ARTICLES else (start,):
            if first < len(keys) and not keys[first]:
                key = fold(self._unquoted(first))
                if (found := known.get(key) or known.get(without_article(key))) is not None:
                    yield found, first + 1
                continue
            found_here, longest = [], max(map(len, known), default=0)
            for end in range(first + 1, min(first + _LONGEST_NAME, len(keys)) + 1):
                if len(name := " ".join(keys[first:end])) > longest:
                    break
                if name in known:
                    found_here.append((known[name], end))
            yield from reversed(found_here)

    def known(self, known: Mapping[str, str], what: str, until: Collection[str] = ()) -> str:
        """Read a name that is already at the table, and return the table's spelling of it."""
        for name, end in self.matches(known):
            self.at = end
            return name
        typed = self.fresh(what, until)
        if typed.endswith(("'s", "’s")) and fold(typed[:-2]) in known:
            return known[fold(typed[:-2])]
        return self.forgive(Unknown.among(known.values(), typed, f"there is no {what}"))

    def forgive(self, unknown: Unknown) -> str:
        """Note a misspelt name in `slips` and give the nearest one, or raise if none is near."""
        if not unknown.nearest:
            raise unknown
        self.slips.append(unknown)
        return unknown.nearest

    def fresh(self, what: str, until: Collection[str] = (), *, brackets: bool = False) -> str:
        """Read a new name: a quoted one, or the words up to a comma, bracket or word of `until`."""
        if self.done:
            raise self.missing(f"the {what}")
        start = self.at
        if self._keys[start] in ARTICLES and self._keys[start + 1 : start + 2] == [""]:
            start += 1
        if not self._keys[start]:
            self.at = start + 1
            return tidy(self._unquoted(start))
        stops = {",", ";", "、", *until, *(() if brackets else "()")}
        while self.at < len(self._keys) and self._keys[self.at] not in stops:
            self.at += 1
        if self.at == start:
            raise self.missing(f"the {what}")
        name = self._text[self._tokens[start].start() : self._tokens[self.at - 1].end()]
        if name[0] in QUOTES:
            raise ParseError(f"the quotation mark before {name[1:]} is never closed")
        if second := _SECOND_MOVE.search(name):
            move = name[second.start() + 1 :][:60]
            raise ParseError(f"“{move}” looks like another move; give it a line of its own")
        name = unmarked(name if _ABBREVIATION.search(name) else name.rstrip(" .!。-–—"))
        after = self._tokens[self.at - 1].end()
        if name.startswith(("'", "‘")) and _SINGLE_QUOTE_CLOSED.search(self._text, after):
            raise ParseError(f"single quotes do not hold {name} together; use double ones")
        return tidy(name)

    def fresh_things(self, what: str) -> tuple[str, ...]:
        """Read a list of new things.

        "And" separates only the last two, so "salt and pepper, key" is two things.
        """
        things: list[tuple[str, bool]] = []
        while not things or not self.done:
            after_comma = self.at_pause
            last = not {",", ";"} & set(self._keys[self.at : -1])
            if things and self.take("and", "&") and after_comma:
                last = False
            quoted = self.peek() == ""
            things.append((self.fresh(what, ("and", "&") if last else (), brackets=True), quoted))
        # "The" can belong to a name ("the last photograph"), but not to every name of a list.
        all_articles = len(things) > 1 and all(without_article(n) != n for n, _ in things)
        return tuple(
            name
            if quoted or (name.casefold().startswith("the ") and not all_articles)
            else without_article(name)
            for name, quoted in things
        )

    def free_text(self, what: str) -> str:
        """Read a description that runs to the end of the line, commas and all."""
        pieces = [self.fresh(what, brackets=True)]
        while not self.done:
            pieces.append(self.fresh(what, brackets=True))
        return tidy(", ".join(pieces))

    def parts(self, *openers: str) -> Iterator[str]:
        """Yield the word that opens each remaining part of a move, in whatever order they come."""
        while not self.done:
            if not self.take("and", "as", "in", "set", "(", ")", *ARTICLES):
                yield self.take(*openers) or self._misspelt(openers)

    def once(self, part: str) -> None:
        if part in self.given:
            raise ParseError(f"{part} is given twice")
        self.given.add(part)

    def finish(self) -> None:
        if not self.done:
            raise ParseError(f"“{self.rest()[:60]}” is not understood here")

    def missing(self, what: str) -> ParseError:
        found = f", not “{self.rest()[:60]}”" if not self.done else ""
        return ParseError(f"expected {what}{found}")

    def _ahead(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return None if self.done else pattern.match(self._text, self._tokens[self.at].start())

    def _ungrouped(self, grouped: re.Match[str], most: int, what: str) -> int:
        typed, digits = grouped[0], re.sub(r"[^\d-]", "", grouped[0])
        if typed.count(".") == 1 and int(typed[-3:]):
            raise ParseError(
                f"the point in “{typed}” could mark thousands or a fraction; "
                f"write {digits} for thousands, since only whole numbers are kept"
            )
        while self.at < len(self._tokens) and self._tokens[self.at].start() < grouped.end():
            self.at += 1
        return _within(digits, most, what)

    def _misspelt(self, words: Iterable[str]) -> str:
        typed = self.peek()
        if not typed or not (guess := closest(typed, words)):
            raise ParseError(f"“{self.rest()[:60]}” is not understood here")
        self.slips.append(ParseError(f"“{typed}” is not understood here; did you mean “{guess}”?"))
        self.at += 1
        return guess

    def _unquoted(self, index: int) -> str:
        return re.sub(r"\\(.)", r"\1", self._tokens[index][0][1:-1])


@lru_cache(maxsize=1024)
def _by_first_word(phrases: tuple[str, ...]) -> dict[str | None, list[tuple[str, list[str]]]]:
    found: dict[str | None, list[tuple[str, list[str]]]] = {}
    for phrase in phrases:
        words = phrase.split(" ")
        found.setdefault(words[0], []).append((phrase, words))
    return found


def _within(digits: str, most: int, what: str) -> int:
    if len(digits.lstrip("-")) > most:
        raise ParseError(f"{what} can have at most {most} digits", "LIMIT")
    return int(digits)


def _first_spellings(spellings: Mapping[str, object]) -> list[str]:
    return list({meaning: word for word, meaning in reversed([*spellings.items()])}.values())[::-1]
