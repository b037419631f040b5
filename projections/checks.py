"""What checking a file found, as JSON."""

from journal import Refused, check
from projections.lens import Json


def check_report(data: bytes, *, as_played: bool, encoding: str | None) -> Json:
    try:
        checked = check(data, as_played=as_played, encoding=encoding)
    except Refused as error:
        found = {"errors": error.problems, "warnings": error.warnings, "hint": error.hint}
        return {"ok": False, "steps": None, "flags": [], **found}
    found = {"flags": checked.replay.flags, "warnings": checked.warnings}
    return {"ok": True, "steps": checked.replay.step, "errors": [], **found}
