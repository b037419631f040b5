"""How much memory a replay's tables take. Each shares most of its parts with the one before."""

import sys
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple

from journal.engine.table.state import Table

_SAMPLES = 16


def tables_weight(tables: Sequence[Table]) -> int:
    """An estimate in bytes, from a few of the steps."""
    places = range(1, len(tables), len(tables) // _SAMPLES | 1)
    sampled = sum(_unshared(tables[place], tables[place - 1]) for place in places)
    return sampled * len(tables) // max(len(places), 1)


def _unshared(part: object, earlier: object) -> int:
    if part is earlier:
        return 0
    inner = 0
    if isinstance(part, Struct) and isinstance(earlier, type(part)):
        inner = sum(map(_unshared, astuple(part), astuple(earlier)))
    elif isinstance(part, dict) and isinstance(earlier, dict):
        inner = sum(map(_unshared, part.values(), map(earlier.get, part)))
    return sys.getsizeof(part) + inner
