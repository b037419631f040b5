"""A roll's JSON, from before version 0.7 to today."""

import json
import re
from collections.abc import Iterator
from typing import Any

from journal.importers.chat.message import Die, Roll

DICE = re.compile(r"(?<![a-zA-Z])(\d*)d(?:\d+|[fFc])(\S*)")
_PARTS = ("dice", "roll", "terms", "term", "operands")  # The last two are pf2e's.


def read_roll(source: Any) -> Roll:
    """Its faces are empty if it is mere arithmetic. Raises one of `ODD_SHAPE`."""
    roll = json.loads(source) if isinstance(source, str) else source
    total = roll.get("total", roll.get("_total"))
    if total is None:  # pf2e's damage
        [pool] = roll["terms"]
        total = sum(each["result"] for each in pool["results"] if not _is_out(each))
    read = Roll.of(roll["formula"], list(_thrown(roll, dropped=False)), total)
    if not read.faces and DICE.search(read.formula):
        raise ValueError("its dice have no faces")
    return read


def _thrown(term: Any, *, dropped: bool) -> Iterator[Die]:
    """Every face in a roll or term, and whether it was dropped. Systems rename the classes."""
    if isinstance(term, str) and term.startswith("{") and '"' in term:
        term = json.loads(term)
    if not isinstance(term, dict):
        return
    if "faces" in term:
        yield from _thrown(term.get("number"), dropped=dropped)  # as in (1d4)d6
        yield from _thrown(term.get("die"), dropped=dropped)  # which pf2e wraps in another
        for result in term.get("results") or term.get("rolls") or ():
            yield Die(int(result.get("result", result.get("roll"))), dropped or _is_out(result))
        return
    results = term.get("results") or []
    for index, inner in enumerate(term.get("rolls") or ()):
        out = index < len(results) and isinstance(results[index], dict) and _is_out(results[index])
        yield from _thrown(inner, dropped=dropped or out)
    for key in _PARTS:
        parts = term.get(key)
        for inner in parts if isinstance(parts, list) else [parts]:
            yield from _thrown(inner, dropped=dropped)


def _is_out(result: dict[str, Any]) -> bool:
    """A die that a minimum or a maximum changed is marked as rerolled, but is still active."""
    if "active" in result:
        return bool(result["active"] is False or result.get("discarded"))
    return bool(result.get("discarded") or result.get("rerolled"))
