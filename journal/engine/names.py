"""Comparing, checking and wording the names of people and things."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from journal import limits
from journal.engine.decider import ParseError
from journal.patterns import lazy_pattern

TABLE = "table"
GM = "GM"
SPECTATOR = "spectator"
NOBODY = "nobody"
UNNAMED_HERO = "Protagonist"  # a solo journal never says who rolls, and counters need an owner
RESERVED = frozenset({TABLE, "gm", SPECTATOR, NOBODY, "fate"})
ARTICLES = ("the", "a", "an")
SEPARATORS = ",;()+=，；（）、،؛"

_DETERMINERS = frozenset({*ARTICLES, "my", "his", "her", "their", "our", "your", "some", "that"})

DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufe0f\ufeff" + DIRECTION_MARKS))
_LOOKALIKES = {
    **_INVISIBLE,
    **dict.fromkeys(map(ord, "‘’‚ʼ´`′"), "'"),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "“”„«»"), '"'),
    ord("،"): ",",
    ord("؛"): ";",
}
_PIECES = lazy_pattern(rf"[{SEPARATORS}]|[^\s{SEPARATORS}]+")
_MARKED_UP = lazy_pattern(
    r"@(\w.*)|\[\[(?:[^\[\]|]*\|)?(.+)\]\]|\*(.+)\*|_(.+)_|`(.+)`|['‘](.+)['’]|“([^“”]+)”"
)


@lru_cache(maxsize=8192)
def fold_word(word: str) -> str:
    plain = unicodedata.normalize("NFKC", word.translate(_LOOKALIKES)).casefold()
    plain = plain.replace("i\u0307", "i").replace("ı", "i")  # Turkish pairs İ with i, and I with ı
    return plain.lstrip("@").strip(".!?*_`'\"[]。") or ("?" if "?" in plain else plain)


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """Return the form in which names are compared, without case or variants of punctuation."""
    return " ".join(fold_word(piece) for piece in _PIECES.findall(name.translate(_INVISIBLE)))


def without_article(name: str) -> str:
    first, _, rest = name.partition(" ")
    return rest if rest not in ("", "?") and first.casefold() in ARTICLES else name


@lru_cache(maxsize=8192)
def fold_thing(name: str) -> str:
    """Like `fold`, but also drop an article, so that "the brass key" matches "brass key"."""
    return without_article(fold(name))


def unmarked(name: str) -> str:
    """Strip the emphasis, link brackets, single quotes or at-sign around a name."""
    while found := _MARKED_UP.fullmatch(name):
        name = found[found.lastindex or 0].strip()
    return name


def tidy(name: str) -> str:
    """Return a new name as it will be stored, or raise `ParseError` if it cannot be one."""
    name = " ".join(name.translate(_INVISIBLE).split())
    if not name or name == "?":
        raise ParseError("a name is missing")
    if len(name) > limits.NAME_CHARACTERS:
        raise ParseError(
            f"the name “{name[:30]}…” is over {limits.NAME_CHARACTERS} characters", "LIMIT"
        )
    if not name.isprintable() and "Cc" in map(unicodedata.category, name):
        raise ParseError(f"the name {name!r} holds a control character")
    return name


def check_room(count: int, what: str, most: int = limits.NAMES) -> None:
    if count > most:
        raise ParseError(f"a session can hold at most {most} {what}", "LIMIT")


def closest(typed: str, known: Iterable[str], least: float = 0.6) -> str | None:
    """Find the known name that `typed` is most likely a misspelling of."""
    from rapidfuzz.distance import OSA  # slow to load, and most runs meet no slip

    key = bare(typed)

    def likeness(name: str) -> float:
        other = bare(name)
        return max(OSA.normalized_similarity(key, other), 0.6 if key in other.split() else 0)

    best = max(known, key=likeness, default=None)
    return best if best is not None and likeness(best) >= least else None


def suggestion(typed: str, known: Iterable[str]) -> str:
    """Finish a message about an unknown name with the nearest one, or else with the choices."""
    choices = list(dict.fromkeys(known))
    if guess := closest(typed, choices):
        return f"; did you mean “{guess}”?"
    if any("," in name for name in choices):  # as in the title of a Discord channel
        choices = [f"“{name}”" for name in choices]
    return f"; the choices are {listed(choices)}" if 1 < len(choices) <= 12 else ""


def listed(names: Sequence[str], last: str = "and") -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {last} {names[-1]}"


def the(thing: str) -> str:
    """Write a thing's name as it stands in a sentence: "the brass key", but "Mum's ring"."""
    words = thing.translate(_LOOKALIKES).split()
    owned = any(word.endswith(("'s", "s'")) for word in takewhile(lambda w: w[0].isupper(), words))
    if owned or words[0].casefold() in _DETERMINERS:
        return thing
    return f"the {thing}"


@lru_cache(maxsize=8192)
def bare(name: str) -> str:
    """Like `fold_thing`, but also drop accents."""
    letters = unicodedata.normalize("NFD", fold_thing(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
