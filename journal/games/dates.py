"""Dates as people write them. One that could be read two ways is never guessed."""

import re
import warnings
from datetime import datetime

from dateutil import parser

from journal.games.outcomes import Meaningless

_YEAR_FIRST = re.compile(r"\d{4}")
# A part that the text leaves out comes from the default, and so differs between these two.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def read_date(text: str) -> str:
    """The date in ISO form."""
    text = re.sub(r"[‐‑–—]", "-", text).strip(" .[]")
    # A year that comes first is followed by the month everywhere.
    orders = [False] if _YEAR_FIRST.match(text) else [False, True]
    try:
        readings = [{_parse(text[:60], order, each) for each in _DEFAULTS} for order in orders]
    except (ValueError, ArithmeticError):
        raise Meaningless(f"“{text[:60]}” is not a date; write it like 2026-01-17") from None
    if len(readings[0]) > 1:
        raise Meaningless(f"the date “{text}” needs a day, month and year, like 2026-01-17")
    dates = sorted(set().union(*readings))
    if len(dates) > 1:
        raise Meaningless(
            f"the date “{text}” is ambiguous: write {dates[0]} or {dates[1]}, whichever it was"
        )
    return dates[0]


def _parse(text: str, day_first: bool, default: datetime) -> str:
    with warnings.catch_warnings(action="ignore"):
        moment = parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
    return moment.date().isoformat()
