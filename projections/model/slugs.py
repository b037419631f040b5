"""Ids for characters and objects: safe in an address, and the same after export and import."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar

from journal.engine.names import fold, fold_thing, suggestion
from journal.engine.table.state import Roster, Seat
from journal.errors import NotFound

T = TypeVar("T")


@lru_cache(maxsize=4096)
def id_of(name: str) -> str:
    key = fold(name)
    slug = re.sub(r"[\W_]+", "-", key).strip("-")
    # Where the slug loses something, two names could share it.
    exact = slug.replace("-", " ") == key
    return slug if exact and slug else f"{slug}-{sha256(key.encode()).hexdigest()[:6]}".lstrip("-")


def visible(name: str) -> str:
    """As `fold`, and without joiners, control characters and the like."""
    return fold("".join(sign for sign in name if sign.isprintable() or sign.isspace()))


def find(wanted: str, choices: Iterable[T], name_of: Callable[[T], str], what: str) -> T:
    named = {name_of(each): each for each in choices}
    for name, each in named.items():
        if fold_thing(name) == fold_thing(wanted) or id_of(name) == wanted:
            return each
    if len(alike := [name for name in named if visible(name) == visible(wanted)]) == 1:
        return named[alike[0]]
    raise NotFound(f"There is no {what} called “{wanted}” here{suggestion(wanted, named)}")


def find_seat(wanted: str, roster: Roster) -> Seat:
    return roster.find(wanted) or find(wanted, roster.seats.values(), lambda s: s.name, "character")
