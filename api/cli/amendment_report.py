"""What an amendment changes, for a terminal."""

from api.cli.terminal import show, show_json, tell
from journal import Amended
from projections.model.player_text import one_line
from projections.session.amendments import preview


def report_amendment(
    amended: Amended, as_json: bool, unchanged: str = "The log says the same as the session"
) -> None:
    found = preview(amended)
    if as_json:
        show_json(found)
        return
    for change in found["changes"]:
        if change["kind"] == "moved" and change["before"]:
            show(f"step {change['step']} moved, from {change['before']['step']}")
            continue
        show(f"step {change['step']} {change['kind']}")
        for sign, side in (("-", change["before"]), ("+", change["after"])):
            if side:
                told = side["outcome"] if change["kind"] == "decided again" else [side["text"]]
                show(f"  {sign} {one_line('; '.join(told))}")
    for effect in found["effects"]:
        show(f"=> {effect}")
    if amended.stored:
        tell(f"Stored as revision {amended.revision}")
    elif found["changes"] or found["effects"]:
        tell("Nothing was stored." + " Storing it needs --as-played." * bool(found["new_flags"]))
    else:
        tell(f"{unchanged}; nothing was stored.")
