"""What a file held and what an amendment changes, for a terminal."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import cast

from api.cli.terminal import show, show_json, tell
from journal import Amended, Problem, Refused, TuonelaError
from journal.importers.chat.options import FOLDER_SORTS
from journal.importing.report import Check, Found, Report, Together
from journal.plurals import plural
from projections.model.text import one_line
from projections.session.amendments import preview


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)


def summary(report: Report) -> str:
    parts = [
        f"{plural(report['messages'], 'message')} ({report['private']} private), "
        f"{plural(report['rolls'], 'roll')}, {report['unreadable']} unreadable",
        f"kept as: {counted(report['kinds'])}",
        *([f"left out: {counted(report['left_out'])}"] if report["left_out"] else []),
    ]
    return f"{report['format']}: {'; '.join(parts)}"


def found_in(world: Found, *, is_stored: bool) -> Iterator[str]:
    """Describe what a world or a vault held besides its sessions, in a few lines."""
    for folder, sorts in world["folders"].items():
        yield f"read {'the top folder' if folder == '.' else f'“{folder}”'} as {counted(sorts)}"
    if world["folders"]:
        yield f"to read a folder otherwise, give --folder NAME=SORT ({', '.join(FOLDER_SORTS)})"
    names = ("characters", "people", "places", "things", "handouts", "pictures")
    held = counted({name: cast(dict[str, int], world)[name] for name in names})
    left_out = f"; left out: {counted(world['left_out'])}" if world["left_out"] else ""
    yield f"{world['program']}: {held or 'no sheets'}; {world['private']:,} private{left_out}"
    if not world["new_copies"]:
        yield f"its sheets and notes are already in “{world['campaign']}”"
        return
    copies = f"{world['new_copies']:,} dated copies" if world["new_copies"] > 1 else "a copy"
    changes = f", with {plural(world['changes'], 'change')}" if world["changes"] else ""
    yield f"{'added' if is_stored else 'would add'} {copies} to “{world['campaign']}”{changes}"


def changed(changes: dict[str, int]) -> str:
    """Describe what a file does to the messages that are already stored."""
    return (
        f"{plural(changes['added'], 'message')} added, {changes['edited']:,} edited, "
        f"{changes['deleted']:,} deleted (hidden)"
    )


def refuse(name: str, error: TuonelaError, out: Callable[[str], None]) -> list[Problem]:
    if not isinstance(error, Refused):
        tell(f"{name}: {str(error).removeprefix(f'{name}: ')}")
        return [Problem(None, "LOG", str(error))]
    list_problems(name, error.problems, out)
    list_problems(name, error.warnings, tell, "warning: ")
    count = plural(len(error.problems), "problem")
    tell(f"{name}: {count}; nothing was stored. {error.hint}".strip())
    return list(error.problems)


def list_problems(
    name: str, problems: Iterable[Problem], out: Callable[[str], None], label: str = ""
) -> None:
    for problem in problems:
        place = f"{name}:{problem.line}" if problem.line else name
        out(f"{place}: {label}{problem.rule} {problem.message}")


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
        tell(
            "Nothing was stored." + (" Storing it needs --as-played." if found["new_flags"] else "")
        )
    else:
        tell(f"{unchanged}; nothing was stored.")


def about_together(joined: Together) -> str:
    began, ended = (str(time).replace("T", " ") for time in (joined["began"], joined["ended"]))
    return (
        f"on the chat's clock, the recording runs from {began} to {ended}, "
        f"and has {plural(joined['messages'], 'message')} among its words"
    )


def about_recording(report: Check) -> str:
    """Describe a recording that is checked, and so not transcribed."""
    length = f" of {timedelta(seconds=report['seconds'])}" if report["seconds"] else ""
    voices = ", ".join(report["speakers"]) or "the whole table"
    verdict = "Importing would transcribe it"
    if report["stored_in"]:
        verdict = "It is already there; importing would add nothing"
    return f"a recording{length}, in {plural(report['tracks'], 'track')} ({voices}). {verdict}"
