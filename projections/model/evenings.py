"""A session's evenings, and how they are counted and dated."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from journal.engine.table.events import EveningBegan
from journal.plurals import plural
from journal.session.replay import Replay


class Evening(NamedTuple):
    """One meeting of the table. A chat has many, and most logs have one."""

    step: int  # its first
    played: str | None


def evenings(replay: Replay, among: Iterable[int] | None = None) -> list[Evening]:
    """List a replay's evenings. If only some steps can begin one, `among` has their numbers."""
    steps = replay.steps
    begun = [
        Evening(number, event.date)
        for number in (range(1, replay.step + 1) if among is None else among)
        for event in steps[number - 1].events
        if isinstance(event, EveningBegan)
    ]
    return begun if begun and begun[0].step == 1 else [Evening(1, replay.header.played), *begun]


def by_day(own: Iterable[Evening]) -> list[Evening]:
    """Join the meetings of one day, which people remember as one evening."""
    return [next(same) for _, same in groupby(own, lambda evening: evening.played)]


def day_of(written: str) -> str:
    """Write an ISO date as a book prints it: 2 March 2024."""
    day = date.fromisoformat(written)
    return f"{day.day} {day:%B} {day.year}"


def in_brief(dates: Sequence[str | None]) -> str:
    """Count evenings and say when they were. Sessions of one date count as one evening."""
    days = sorted(set(filter(None, dates)))
    when = " to ".join(map(day_of, dict.fromkeys(days[:1] + days[-1:])))
    return ", ".join(filter(None, (plural(len(days) + dates.count(None), "evening"), when)))
