"""What a file held and what an amendment changes, for a terminal."""

from collections.abc import Callable, Iterable

from api.cli.terminal import show, show_json, tell
from journal import Amended, Problem, Refused, TuonelaError
from journal.importing.report import Report
from projections.model.text import one_line, plural
from projections.session.amendments import preview


def summary(report: Report) -> str:
    def counted(counts: dict[str, int]) -> str:
        return ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)

    parts = [
        f"{plural(report['messages'], 'message')} ({report['private']} private), "
        f"{plural(report['rolls'], 'roll')}, {report['unreadable']} unreadable",
        f"kept as: {counted(report['kinds'])}",
        *([f"left out: {counted(report['left_out'])}"] if report["left_out"] else []),
    ]
    return f"{report['format']}: {'; '.join(parts)}"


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
