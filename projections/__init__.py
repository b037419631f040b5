"""What the events mean. Only the names in `__all__` are public."""

from projections.book.binding import book
from projections.catalogue import catalogue
from projections.search import search
from projections.story.narrative import narrative
from projections.views import history, sheet, state, steps, timeline

__all__ = [
    "book",
    "catalogue",
    "history",
    "narrative",
    "search",
    "sheet",
    "state",
    "steps",
    "timeline",
]
