"""A running note often has each evening written above the one before."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from journal.importers.chat.message import Chat, Message
from journal.importers.notes.evenings import Dated

_WRONG_YEAR = timedelta(days=300)  # as people write in January


class Evening(NamedTuple):
    opening: Message  # its first play, or the heading above that
    date: Dated
    line: Message | None = None  # that gives the date, unless a property does
    heading: Message | None = None  # just above that line


def put_in_order(chat: Chat, evenings: Sequence[Evening], days: Sequence[datetime]) -> None:
    """Give each evening its day. Those that were written newest first change places."""
    back = [each for each, (a, b) in zip(evenings[1:], pairwise(days), strict=True) if b < a]
    if back and _is_newest_first(chat, evenings, days):
        _turn_round(chat, evenings, days)
        chat.warn("the evenings are written newest first, and were put in the order of play")
        return
    for evening, day in zip(evenings, days, strict=True):
        evening.opening.time = day
    for each in back:
        chat.warn(f"“{each.date.text}” is earlier than the date before it, so it begins no evening")


def _is_newest_first(chat: Chat, evenings: Sequence[Evening], days: Sequence[datetime]) -> bool:
    if len(days) == 2 and days[0] - days[1] > _WRONG_YEAR:
        return False
    # Counters were added up as they were read.
    if any(each.tallies for each in chat.messages) or not all(each.line for each in evenings):
        return False
    # With day and month the other way round, the dates may be in order after all.
    for order in evenings[0].date.readings:
        read = [each.date.readings.get(order) for each in evenings]
        if all(a and b and a <= b for a, b in pairwise(read)):
            return False
    return all(a > b for a, b in pairwise(days))


def _turn_round(chat: Chat, evenings: Sequence[Evening], days: Sequence[datetime]) -> None:
    firsts = [each.heading or each.line for each in evenings]
    if not evenings[1].heading:  # then a heading above the first is the whole note's
        firsts[0] = evenings[0].line
    places = {id(message): place for place, message in enumerate(chat.messages)}
    starts = [places[id(each)] for each in firsts]
    ordered = chat.messages[: starts[0]]
    for day, (start, end) in reversed(list(zip(days, pairwise([*starts, None]), strict=True))):
        section = chat.messages[start:end]
        section[0].time = day
        ordered += section
    chat.messages = ordered
