"""When two counters are one: `reroll` and `rerolls`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from journal.engine.names import fold_thing

_IRREGULAR = {"die": "dice", "man": "men", "foot": "feet", "tooth": "teeth", "penny": "pence"}


class Counters:
    """In the order in which they were first counted, each under its plural once that is known."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: list[str] = []
        self._values: list[int] = []
        self._places: dict[str, int] = {}  # by the folded name
        self._plural_places: dict[str, int] = {}
        for name in names:
            self._place(name)

    def shown(self, name: str) -> str:
        return self._names[self._place(name)]

    def as_dict(self) -> dict[str, int]:
        return dict(zip(self._names, self._values, strict=True))

    def count(self, name: str, amount: int, *, sets: bool = False) -> tuple[str, int, int]:
        """The name to show, and the number before and after."""
        place = self._place(name)
        before = self._values[place]
        self._values[place] = amount if sets else before + amount
        return self._names[place], before, self._values[place]

    def _place(self, name: str) -> int:
        key = fold_thing(name)
        if key in self._places:
            return self._places[key]
        plurals = [self._places[each] for each in _plurals(key) if each in self._places]
        if plurals:
            place = min(plurals)
        elif key in self._plural_places:
            place = self._plural_places[key]
            self._names[place] = name
        else:
            place = len(self._names)
            self._names.append(name)
            self._values.append(0)
            self._plural_places |= dict.fromkeys(_plurals(key), place)
        self._places[key] = place
        return place


@lru_cache(maxsize=4096)
def _plurals(name: str) -> set[str]:
    head, of, rest = name.partition(" of ")
    start, space, word = head.rpartition(" ")
    forms = {f"{word}s", f"{word}es", re.sub("y$", "ies", word), re.sub("fe?$", "ves", word)}
    forms.add(_IRREGULAR.get(word, word))
    return {start + space + form + of + rest for form in forms - {word}}
