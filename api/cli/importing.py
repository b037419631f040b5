"""`import` and `check`."""

import sys
from collections.abc import Callable, Iterable

import click

import journal
from api.cli.options import as_played_option, encoding_option, json_option, open_archive, read_file
from api.cli.terminal import show, show_json, tell
from journal import Problem, Refused, TuonelaError, Unavailable, limits
from projections.lens import Json
from projections.story.text import plural


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@as_played_option
@encoding_option
@json_option
def import_(files: tuple[str, ...], as_played: bool, encoding: str | None, as_json: bool) -> None:
    """Record logs, and print one session id a line."""
    reports: list[Json] = []
    for name in files:
        try:
            data = read_file(name, limits.LOG_BYTES)
            receipt = open_archive().import_log(data, as_played=as_played, encoding=encoding)
        except Unavailable:
            raise
        except TuonelaError as error:
            reports.append({"file": name, "errors": refuse(name, error, tell)})
            continue
        list_problems(name, receipt.warnings, tell, "warning: ")
        if receipt.created:
            list_problems(name, receipt.flags, tell, "flagged: ")
            tell(f"{name}: recorded {plural(receipt.steps, 'step')}")
        else:
            tell(f"{name}: already there; nothing was added")
        if not as_json:
            show(receipt.session)
        reports.append({"file": name, "id": receipt.session, **vars(receipt)})
    if as_json:
        show_json(reports)
    if any("errors" in report for report in reports):
        sys.exit(1)


@click.command()
@click.argument("file")
@as_played_option
@encoding_option
@json_option
def check(file: str, as_played: bool, encoding: str | None, as_json: bool) -> None:
    """List every problem as FILE:LINE: RULE message, storing nothing."""
    out = (lambda _: None) if as_json else show
    try:
        data = read_file(file, limits.LOG_BYTES)
        checked = journal.check(data, as_played=as_played, encoding=encoding)
    except TuonelaError as error:
        errors = refuse(file, error, out)
        if as_json:
            show_json({"file": file, "ok": False, "errors": errors})
        sys.exit(1)
    steps, flags, warnings = checked.replay.step, checked.replay.flags, checked.warnings
    list_problems(file, flags, out)
    list_problems(file, warnings, tell, "warning: ")
    tell(
        f"{file}: {plural(steps, 'step')}, {plural(len(flags), 'flag') if flags else 'no problems'}"
    )
    if as_json:
        report = {"steps": steps, "errors": [], "flags": flags, "warnings": warnings}
        show_json({"file": file, "ok": True, **report})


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
