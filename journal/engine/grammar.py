"""A game's verbs: who may use each, and how its line is read and written."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from typing import Generic, NoReturn, TypeVar

from msgspec import Struct

from journal.engine.decider import Move, ParseError
from journal.engine.line_scanner import QUOTES, Line, Unknown
from journal.engine.names import (
    ARTICLES,
    GM,
    TABLE,
    closest,
    fold,
    fold_thing,
    listed,
    suggestion,
    tidy,
)
from journal.engine.table.state import Table

T = TypeVar("T", bound=Table)
Reader = Callable[[Line, str, T], Move]

_AT_SIGN = "(To start prose with an at-sign, write \\@.)"
_PLAIN = re.compile(r"[^\W_]+(?:(?:\.? |['’.-])[^\W_]+)*")


class Actor(Enum):
    SEAT = "a player or character"
    NEWCOMER = "anyone"
    TABLE = "@table"
    GM = "@GM"


class Verb(Struct, Generic[T], frozen=True):
    phrase: str
    actors: tuple[Actor, ...]
    example: str
    read: Reader[T]

    def suits(self, name: str) -> bool:
        if name in (TABLE, GM):
            return (Actor.TABLE if name == TABLE else Actor.GM) in self.actors
        return Actor.SEAT in self.actors or Actor.NEWCOMER in self.actors


class Grammar(Generic[T]):
    """A game's verbs.

    `keywords` are the words that end a name or change a move's meaning; a name that holds one is
    quoted. `first_verbs` holds the first word of each verb that the game was released with, the
    inherited ones included. Verbs can then be added without changing any older line. Lines are
    hashed into fingerprints, so a released game never changes these two lists.

    With `open_table`, anyone may move, so an unknown name is no fault.
    """

    def __init__(
        self,
        *inherited: "Grammar[Table]",
        keywords: str = "",
        first_verbs: str = "",
        open_table: bool = False,
    ) -> None:
        self.keywords = frozenset(keywords.split())
        self.first_verbs = frozenset(first_verbs.split())
        self._later_verbs: set[str] = set()
        self._as_released = Grammar[T]() if first_verbs else self
        self._by_first_word: dict[str, list[Verb[T]]] = {}
        self._open_table = open_table
        self._synonyms: set[str] = set()
        self._meanings: dict[str, str] = {}
        for grammar in inherited:
            self._meanings |= grammar._meanings
            for verb in grammar:
                self._add(Verb(verb.phrase, verb.actors, verb.example, verb.read))

    def __iter__(self) -> Iterator[Verb[T]]:
        return (verb for verbs in self._by_first_word.values() for verb in verbs)

    def verb(self, phrases: str, example: str, *actors: Actor) -> Callable[[Reader[T]], Reader[T]]:
        """Register a reader under one phrase, or under several that are separated by `|`.

        For its actors, it overrides an inherited verb with the same phrase.
        """

        def register(read: Reader[T]) -> Reader[T]:
            for phrase in phrases.split("|"):
                self._add(Verb(phrase, actors or (Actor.SEAT,), example, read), own=True)
            return read

        return register

    def accept(self, words: str, phrase: str) -> None:
        """Read each word as this verb, in a line that has no other reading."""
        self._synonyms.update(words.split())
        self.suggest(words, phrase)

    def suggest(self, words: str, phrase: str) -> None:
        """Suggest this verb to whoever types one of these words."""
        self._meanings |= dict.fromkeys(words.split(), phrase)

    def read(self, line: Line, table: T) -> Move:
        if line.holds_any(self._later_verbs):
            # The word may be part of a name in a line that is older than the verb.
            with suppress(ParseError):
                move = self._as_released.read(line, table)
                if not line.slips:
                    return move
            line.rewind()
        by, verb = self._known_actor(line, table) or self._other_actor(line, table)
        try:
            move = verb.read(line, by, table)
            line.finish()
        except Unknown:
            raise
        except ParseError as error:
            raise ParseError(f"{error}. For example: {verb.example}", error.rule) from None
        return move

    def mover(self, name: str, phrase: str, table: T) -> tuple[str, Verb[T]]:
        """Find a typed move's maker, as the table spells them, and the verb of its phrase."""
        actors, words = table.roster.actors, f"{phrase.replace(',', ' ')} "
        verbs = self._by_first_word[words.partition(" ")[0]]
        verbs = [verb for verb in verbs if words.startswith(f"{verb.phrase} ")]
        known = actors.get(fold(name)) or actors.get(fold_thing(name))
        for verb in verbs:
            if known and verb.suits(known):
                return known, verb
        for verb in verbs:
            if Actor.NEWCOMER in verb.actors and fold(name) not in actors:
                return tidy(name), verb
        if known:
            raise _not_theirs(verbs[0])
        raise Unknown.among(actors.values(), name, "nobody at this table is")

    def as_once_read(self, clause: str) -> str:
        """Reword a line to mean what an earlier release read, to recognise a log that it stored."""
        return clause

    def quoted(self, name: str, *, new: bool = False, always: bool = False) -> str:
        """Write a name for a log, in quotes if it could be read two ways."""
        return _quoted(name, self.keywords, new, always)

    def line(self, by: str, phrase: str) -> str:
        """Write a move's line. The name is quoted if it holds a verb, as "Ann Leaves" does."""
        verb, _, rest = phrase.partition(" ")
        if verb in self._later_verbs:
            unclear = self.mentions_verb(f"{by} {rest.replace(',', ' ')}")
        else:
            unclear = self._as_released.mentions_verb(by)
        return f"@{self.quoted(by, always=unclear)} {phrase}"

    def mentions_verb(self, text: str) -> bool:
        return not self._by_first_word.keys().isdisjoint(text.casefold().rstrip(".!*_").split())

    def could_start(self, line: Line, table: T) -> bool:
        """Whether the line opens with a known name and one of their verbs."""
        found = self._known_actor(line, table)
        line.at = 0
        return found is not None

    def _add(self, verb: Verb[T], *, own: bool = False) -> None:
        word = verb.phrase.split()[0]
        if word in self.first_verbs:
            self._as_released._add(verb, own=own)
        elif self.first_verbs:
            self._later_verbs.add(word)
        verbs = self._by_first_word.setdefault(word, [])
        rivals = (n for n, other in enumerate(verbs) if own and other.phrase == verb.phrase)
        verbs.insert(next(rivals, len(verbs)), verb)
        verbs.sort(key=lambda other: -len(other.phrase))

    def _verb_here(self, line: Line, by: str) -> Verb[T] | None:
        for verb in self._by_first_word.get(line.peek() or "", ()):
            if verb.suits(by) and line.take(verb.phrase):
                return verb
        return None

    def _known_actor(self, line: Line, table: T) -> tuple[str, Verb[T]] | None:
        for by, end in list(line.matches(table.roster.actors)):
            line.at = end
            if verb := self._verb_here(line, by):
                return by, verb
        return None

    def _other_actor(self, line: Line, table: T) -> tuple[str, Verb[T]]:
        """Read the start of a line whose actor is new or misspelt, or whose verb is misspelt."""
        actors = table.roster.actors
        line.at = 0
        known = next(iter(line.matches(actors)), None)
        typed = line.fresh("name of whoever moves", self._name_enders(line), brackets=True)
        if fold(typed) not in actors and line.peek() in self._by_first_word:
            verb_at = line.at
            if (verb := self._verb_here(line, typed)) and Actor.NEWCOMER in verb.actors:
                return typed, verb
            line.at = verb_at
            meant = not self._meanings.keys().isdisjoint(fold(typed).split()[1:])
            if not known or (closest(typed, actors.values()) and not meant):
                by = line.forgive(Unknown.among(actors.values(), typed, "nobody at this table is"))
                return by, self._verb_here(line, by) or self._misspelt_verb(line, by)
        if not known:
            first, *others = typed.split()
            if self._open_table and others:
                self._blame_verb(first, others)
            hint = suggestion(first, actors.values())
            raise Unknown(
                first,
                f"nobody at this table is called “{first}”{hint or '.'} {_AT_SIGN}",
            )
        by, line.at = known
        return by, self._misspelt_verb(line, by)

    def _blame_verb(self, first: str, others: list[str]) -> NoReturn:
        """Report the word likeliest to be a wrong verb: a known synonym, or one in lower case."""
        guesses = (word for word in others if fold(word) in self._meanings)
        typed = fold(next(guesses, None) or next(filter(str.islower, others), others[0]))
        verb = self._meant(typed, first) or self._spelt_like(typed, first)
        advice = _advice(verb) if verb else f"the moves are: {self._phrases(first)}"
        raise ParseError(f"“{typed}” is not a move; {advice} {_AT_SIGN}")

    def _meant(self, typed: str, by: str) -> Verb[T] | None:
        verbs = [verb for verb in self if verb.phrase == self._meanings.get(typed)]
        return next((verb for verb in verbs if verb.suits(by)), verbs[0] if verbs else None)

    def _spelt_like(self, typed: str, by: str) -> Verb[T] | None:
        own = {verb.phrase: verb for verb in self if verb.suits(by)}
        guess = closest(typed, own) or next((p for p in own if closest(typed, p.split()[:1])), None)
        return own[guess] if guess else None

    def _phrases(self, by: str) -> str:
        return ", ".join(sorted({verb.phrase for verb in self if verb.suits(by)}))

    def _name_enders(self, line: Line) -> Collection[str]:
        """List the verbs that end the actor's name.

        If the line has a newcomer's verb, only that does, so that "Mary Leaves" can arrive.
        """
        own = (v.phrase for v in self if Actor.NEWCOMER in v.actors and line.holds(v.phrase))
        return {phrase.split()[0] for phrase in own} or self._by_first_word

    def _misspelt_verb(self, line: Line, by: str) -> Verb[T]:
        typed = line.peek() or ""
        for verb in self._by_first_word.get(typed, ()):
            if not verb.suits(by) and line.take(verb.phrase):
                raise _not_theirs(verb)
        if meant := self._meant(typed, by):
            if typed not in self._synonyms or not meant.suits(by):
                raise ParseError(f"“{typed}” is not a move; {_advice(meant)}")
            line.at += 1
            return meant
        if not (guess := self._spelt_like(typed, by)):
            problem = f"“{typed}” is not a move" if typed else "the verb is missing"
            raise ParseError(f"{problem}; the moves of {by} are: {self._phrases(by)}")
        line.slips.append(ParseError(f"“{typed}” is not a move; did you mean “{guess.phrase}”?"))
        line.at += 1
        for word in guess.phrase.split()[1:]:
            line.take(word)
        return guess


def _not_theirs(verb: Verb[T]) -> ParseError:
    who = listed([actor.value for actor in verb.actors], "or")
    return ParseError(f"“{verb.phrase}” is a move for {who}, as in: {verb.example}")


def _advice(verb: Verb[T]) -> str:
    return f"did you mean “{verb.phrase}”? For example: {verb.example}"


def actor_of(written: str, table: Table) -> str | None:
    """Find the actor at this table whose name starts a typed line."""
    return next((by for by, _ in Line(written[1:]).matches(table.roster.actors)), None)


@lru_cache(maxsize=4096)
def _quoted(name: str, keywords: frozenset[str], new: bool, always: bool) -> str:
    words = fold(name).split()
    if (
        not always
        and _PLAIN.fullmatch(name)
        and keywords.isdisjoint(words)
        and not (new and words[0] in ARTICLES)
    ):
        return name
    # Besides quotes, escape whatever would open a comment or table talk.
    return '"' + re.sub(rf"[\\{QUOTES}%<]|(?<=\()\(", r"\\\g<0>", name) + '"'
