"""What the events mean. Only the names in `__all__` are public."""

from projections.catalogue import catalogue
from projections.story.narrative import narrative
from projections.views import history, sheet, state, steps, timeline

__all__ = ["catalogue", "history", "narrative", "sheet", "state", "steps", "timeline"]
