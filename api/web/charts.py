"""A number over the steps of a session, as the points of a small drawing."""

from dataclasses import dataclass

from projections.lens import Json

WIDTH, HEIGHT = 600, 56
_MOST_MARKS = 200


@dataclass(frozen=True)
class Track:
    label: str
    last: int
    path: str
    marks: list[tuple[float, float, Json]]


def tracks(sheet: Json) -> list[Track]:
    """One for each count on the sheet: a trait, or anything else that a step has changed."""
    series: dict[str, list[Json]] = {name: [] for name in sheet.get("traits", ())}
    for change in sheet["changes"]:
        if type(change["after"]) is int:
            series.setdefault(change["field"], []).append(change)
    found = [_track(field, changes, sheet) for field, changes in series.items()]
    return sorted(found, key=lambda track: track.label in sheet.get("traits", ()))


def _track(field: str, changes: list[Json], sheet: Json) -> Track:
    first = changes[0]["before"] if changes else sheet["traits"][field]
    values = [changes[0]["after"] if first is None else first, *(each["after"] for each in changes)]
    low, high = min(0, *values), max(7, *values)

    def y(value: int) -> float:
        return round(HEIGHT * (high - value) / (high - low), 1)

    marks = [(round(WIDTH * c["step"] / sheet["step"], 1), y(c["after"]), c) for c in changes]
    path = f"M0 {y(values[0])}" + "".join(f"H{x}V{level}" for x, level, _ in marks) + f"H{WIDTH}"
    return Track(field.replace("_", " "), values[-1], path, marks[-_MOST_MARKS:])
