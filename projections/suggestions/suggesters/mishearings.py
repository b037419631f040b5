"""Names that a speech model nearly heard right, offered as other names of whoever it meant."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from rapidfuzz.distance import OSA

from journal.engine.names import fold
from journal.session.mishearing import sound
from projections.campaign.cast import Identity
from projections.suggestions.kinds import Alias, Suggestion
from projections.suggestions.names import is_ordinary, key_of, words_in
from projections.suggestions.record import Evening, Record
from projections.suggestions.spoken_names import named_in
from projections.suggestions.suggester import Suggester

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_POSSESSIVE = re.compile(r"['’]s$")
_ALIKE = 0.65
_CLEAR_LEAD = 0.05
_MOST_SURE = 0.75  # two people may well have like names, so the archivist always decides

Spellings = dict[str, int]  # what may be a name, with the first sentence that has it


class Mishearings(Suggester[Spellings]):
    version = 1
    reading = Spellings
    order = 11

    def read(self, evening: Evening) -> Spellings:
        found: Spellings = {}
        for index, sentence in enumerate(evening.sentences):
            for spelling in _spellings(sentence.text):
                found.setdefault(spelling, index)
        return found

    def suggest(
        self, record: Record, readings: Mapping[Evening, Spellings]
    ) -> Iterator[Suggestion]:
        heard = [each for each in readings if each.replay.header.recording]
        if not (heard and record.scope.name):
            return
        names = _Names(named_in(record.scope))
        aliases = (found for found in record.found if isinstance(found, Alias))
        offered = {fold(name) for alias in aliases for name in (alias.name, alias.other)}
        for evening in heard:
            for spelling, index in readings[evening].items():
                is_new = fold(spelling) not in offered and not _is_known(record, spelling)
                if is_new and (nearest := names.nearest(spelling)):
                    yield Alias(
                        name=nearest[1].name,
                        other=spelling,
                        score=_MOST_SURE * nearest[0],
                        strong=False,
                        evidence=[evening.sentences[index].evidence],
                    )
                offered.add(fold(spelling))


def _spellings(sentence: str) -> Iterator[str]:
    """Yield each word that may be a name, and each pair of them, as a name may be heard as two."""
    before = None
    for place, found in enumerate(_WORD.finditer(sentence)):
        word = _POSSESSIVE.sub("", found[0])
        if not word[0].isupper() or word.startswith(("I'", "I’")) or word == "I":
            before = None
            continue
        if place or not is_ordinary(key_of(word)):
            yield word
        if before and sentence[before.end() : found.start()] == " ":
            yield f"{before[0]} {word}"
        before = found


def _is_known(record: Record, spelling: str) -> bool:
    called = record.scope.identities.called
    return any(called(sort, spelling) for sort in ("character", "place", "object"))


class _Names:
    """The campaign's names by their sound. A person may be called by any word of hers."""

    def __init__(self, cast: list[Identity]) -> None:
        owners = defaultdict[str, set[Identity]](set)
        for who in cast:
            for word in words_in(who.name):
                owners[word].add(who)
        self._words = set(owners)
        self._names = [
            (word, sound(word), next(iter(own)))
            for word, own in owners.items()
            if len(own) == 1 and len(word) > 3 and not is_ordinary(word)
        ]

    def nearest(self, spelling: str) -> tuple[float, Identity] | None:
        """Find the one name that this sounds like, and how much."""
        words = words_in(spelling)
        if not self._words.isdisjoint(words) or len(spelt := "".join(words)) < 4:
            return None
        heard, best = sound(spelt), dict[Identity, float]()
        for word, its_sound, who in self._names:
            like = OSA.normalized_similarity(heard, its_sound)
            like = (like + OSA.normalized_similarity(spelt, word)) / 2
            if like >= _ALIKE and not (len(words) > 1 and len(word) < len(spelt) - 2):
                best[who] = max(like, best.get(who, 0))
        ranked = sorted(best, key=best.__getitem__, reverse=True)
        if not ranked or (ranked[1:] and best[ranked[0]] - best[ranked[1]] < _CLEAR_LEAD):
            return None
        return best[ranked[0]], ranked[0]
