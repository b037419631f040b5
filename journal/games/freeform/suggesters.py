"""Suggesters that find items, counters and deaths in the notes of any game."""

import re
from collections.abc import Iterator

from journal.engine.decider import Move
from journal.engine.names import fold_thing
from journal.engine.suggesters import Guess, Paragraph, Reading, Suggester, named_in
from journal.games.freeform import moves as m
from journal.games.freeform.rules import FreeformTable

_WHO = r"\b([A-Z][\w'-]*) "
_THING = r"(?:the|his|her|my|their) ((?:[\w'-]+ ){0,2}?[\w'-]+)"
_ENDS = r"(?=[.,;!]|$| (?:and|from|off|out|with|in|to|before|as)\b)"
_TAKES = re.compile(
    rf"{_WHO}(?:takes?|took|grabs?|grabbed|picks? up|picked up|pockets?|pocketed) {_THING}{_ENDS}"
)
_GIVES = re.compile(rf"{_WHO}(?:gives?|gave|hands?|handed) {_THING} to ([A-Z][\w'-]*)")
_LOSES = re.compile(rf"{_WHO}(?:loses?|lost|drops?|dropped) {_THING}{_ENDS}")
_COUNTS = re.compile(
    rf"{_WHO}(?:(gains?|gained|earns?|earned)|spends?|spent|pays?|paid|loses?|lost)"
    r" (\d{1,3}(?:,\d{3}){1,3}|\d{1,6}) (hit points|[A-Za-z]+)"
)
_DIES = re.compile(rf"{_WHO}(?:dies|died|is killed|was killed)\b")
_PLAIN_DEATH = re.compile(r" (?:dies|is killed)(?:[.!,]|$| (?:in|at|on|by|with|of|from|there)\b)")
_PAST_DEATH = re.compile(r" (?:died|was killed)(?:[.!]|$)")
_USUAL_COUNTERS = ("gold", "silver", "copper", "coins", "gp", "sp", "hit points", "hp", "xp")
_NOT_NAMES = re.compile("he|she|they|we|you|it|who|then|and|(?:some|no|every)(?:one|body)", re.I)
_NOT_THINGS = re.compile(r"\b(?:lead|time|turn|stairs|road|path|way|hand|watch|chance|temper)$")


def _doer(typed: str, paragraph: Paragraph, table: FreeformTable) -> str | None:
    """Find who acts. Notes have no speakers, so a name that the table lacks is accepted too."""
    if typed == "I" or not _NOT_NAMES.fullmatch(typed):
        return paragraph.person(typed, table) or (None if typed == "I" else typed)
    return None


def _is_plain(found: re.Match[str], paragraph: Paragraph, table: FreeformTable) -> bool:
    """Whether the sentence is a plain statement about someone who is already at the table."""
    doer = paragraph.writer if found[1] == "I" else found[1]
    return bool(doer and table.roster.find(doer)) and paragraph.states(found.start())


def _things(paragraph: Paragraph, table: FreeformTable) -> Iterator[Reading]:
    """A new thing is a guess, since "takes the hint" looks just like "takes the key"."""
    for pattern in (_TAKES, _GIVES, _LOSES):
        for found in pattern.finditer(paragraph.text):
            who, typed, *taker = found.groups()
            if not (by := _doer(who, paragraph, table)) or _NOT_THINGS.search(typed):
                continue
            item = next(iter(named_in(typed, table.holders)), typed)
            sure = fold_thing(typed) == fold_thing(item) and item in table.holders
            move: Move
            if pattern is _TAKES and table.holders.get(item) != by:
                move = m.Take(item, by=by)
            elif taker and (to := _doer(taker[0], paragraph, table)):
                move, sure = m.Give(item, to, by=by), sure and bool(table.roster.find(taker[0]))
            elif pattern is _LOSES and item in table.holders:
                move = m.Give(item, None, by=by)
            else:
                continue
            yield move if sure and _is_plain(found, paragraph, table) else Guess(move)


def _counts(paragraph: Paragraph, table: FreeformTable) -> Iterator[Reading]:
    for found in _COUNTS.finditer(paragraph.text):
        who, gains, amount, counter = found.groups()
        if by := _doer(who, paragraph, table):
            number = int(amount.replace(",", ""))
            move = m.Count(counter, number, "gains" if gains else "spends", by=by)
            known = counter.casefold() in _USUAL_COUNTERS or fold_thing(counter) in table.names
            yield move if known and _is_plain(found, paragraph, table) else Guess(move)


def _deaths(paragraph: Paragraph, table: FreeformTable) -> Iterator[Reading]:
    """A death in the first person is only a guess, since "I died" is usually a figure of speech."""
    for found in _DIES.finditer(paragraph.text):
        if (by := _doer(found[1], paragraph, table)) and by not in table.dead:
            told = any(
                pattern.match(paragraph.text, found.end(1))
                for pattern in (_PLAIN_DEATH, _PAST_DEATH)
            )
            sure = told and found[1] != "I" and _is_plain(found, paragraph, table)
            yield m.Death(by=by) if sure else Guess(m.Death(by=by))


SUGGESTERS: tuple[Suggester[FreeformTable], ...] = tuple(
    map(Suggester, (_things, _counts, _deaths))
)
