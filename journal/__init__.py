"""What happened at the table. Only the names in `__all__` are public."""

from journal.archive import Archive
from journal.chats.options import ChatOptions
from journal.errors import (
    Conflict,
    Damaged,
    NotFound,
    Problem,
    Refused,
    TuonelaError,
    Unavailable,
)
from journal.export import export
from journal.importing import check
from journal.replay import Replay

__all__ = [
    "Archive",
    "ChatOptions",
    "Conflict",
    "Damaged",
    "NotFound",
    "Problem",
    "Refused",
    "Replay",
    "TuonelaError",
    "Unavailable",
    "check",
    "export",
]
