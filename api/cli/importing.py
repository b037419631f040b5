"""`import` and `check`."""

import sys
from collections.abc import Callable, Iterable

import click

from api.cli.options import as_played_option, encoding_option, json_option, open_archive, read_file
from api.cli.terminal import show, show_json, tell
from journal import Problem, Refused, TuonelaError, Unavailable, limits
from projections.checks import check_report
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
    report = check_report(read_file(file, limits.LOG_BYTES), as_played=as_played, encoding=encoding)
    if as_json:
        show_json({"file": file, **report})
    else:
        list_problems(file, [*report["errors"], *report["flags"]], show)
    list_problems(file, report["warnings"], tell, "warning: ")
    if not report["ok"]:
        tell(f"{file}: {plural(len(report['errors']), 'problem')}. {report['hint']}".strip())
        sys.exit(1)
    flags = plural(len(report["flags"]), "flag") if report["flags"] else "no problems"
    tell(f"{file}: {plural(report['steps'], 'step')}, {flags}")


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
