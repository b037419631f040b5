"""A number over the steps of a session, as the points of a small drawing."""

from dataclasses import dataclass

from projections.campaign.counters import Counters
from projections.campaign.ledger import SheetChange

WIDTH, HEIGHT = 600, 56
_MOST_MARKS = 200


@dataclass(frozen=True)
class Track:
    label: str
    last: int
    path: str
    marks: list[tuple[float, float, SheetChange]]


def tracks(changes: list[SheetChange], traits: dict[str, int], steps: int) -> list[Track]:
    """One for each count on the sheet: a trait, or anything else that a step has changed."""
    counts = [change for change in changes if change.field and type(change.after) is int]
    counters = Counters(change.field or "" for change in counts)
    series: dict[str, list[SheetChange]] = {name: [] for name in traits}
    for change in counts:
        series.setdefault(counters.shown(change.field or ""), []).append(change)
    found = [_track(field, run, traits.get(field), steps) for field, run in series.items()]
    return sorted(found, key=lambda track: track.label in traits)


def _track(field: str, changes: list[SheetChange], trait: int | None, steps: int) -> Track:
    first = changes[0].before if changes else trait
    values = [changes[0].after if first is None else first, *(change.after for change in changes)]
    low, high = min(0, *values), max(7, *values)

    def y(value: int) -> float:
        return round(HEIGHT * (high - value) / (high - low), 1)

    marks = [(round(WIDTH * c.step / steps, 1), y(c.after), c) for c in changes]
    path = f"M0 {y(values[0])}" + "".join(f"H{x}V{level}" for x, level, _ in marks) + f"H{WIDTH}"
    return Track(field.replace("_", " "), values[-1], path, marks[-_MOST_MARKS:])
