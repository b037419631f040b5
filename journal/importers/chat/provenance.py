"""Each imported step remembers its message, in a form that can stand in a comment."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

from msgspec import to_builtins

from journal.engine.source import Source
from journal.importers.chat.escaping import storable

_UNSAFE = re.compile(r"[>\s]+")


def source_of(
    format: str,
    message: str,
    time: datetime | timedelta | None,
    by: str | None,
    to: str = "",
    end: timedelta | None = None,
    thread: str = "",
) -> Source:
    start = _seconds(time) if isinstance(time, timedelta) else None
    return Source(
        format,
        key_of(message),
        None if time is None else _written(time),
        _author(by) if by else None,
        _author(to.replace('"', "”")) if to else None,
        start,
        None if start is None or end is None else max(start, _seconds(end)),
        _author(thread.replace('"', "”")) if thread else None,
    )


def key_of(message: str) -> str:
    """A message's id as it is stored."""
    if message.isascii() and message.isalnum():
        return message[:80]
    return _UNSAFE.sub("_", storable(message[:80])) or "_"


@lru_cache(maxsize=1024)
def _author(name: str) -> str | None:
    return _UNSAFE.sub(" ", storable(name[:100])).strip() or None


def _seconds(time: timedelta) -> float:
    return time // timedelta(milliseconds=1) / 1000


def _written(time: datetime | timedelta) -> str:
    if isinstance(time, datetime):
        # This is `isoformat` to the second, in a third of its time.
        exact: str = to_builtins(time)
        zone = exact[19:].lstrip(".0123456789")
        return exact[:19] + ("+00:00" if zone == "Z" else zone)
    minutes, seconds = divmod(int(time.total_seconds()), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
