"""The command that tries an import, and stores nothing."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from api.cli.brought import brought
from api.cli.import_options import chat_options, together_option
from api.cli.import_report import changed, list_problems, summary
from api.cli.options import (
    as_played_option,
    encoding_option,
    json_option,
    open_archive,
)
from api.cli.terminal import progress, show, show_json, tell
from journal import Archive, Unavailable
from journal.importers.chat.report import Check
from journal.importers.dispatch import rehearse
from projections.model.player_text import plural


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@together_option
@as_played_option
@encoding_option
@chat_options
@json_option
def check(files: tuple[str, ...], as_json: bool, as_played: bool, **choices: Any) -> None:
    """List every problem as FILE:LINE: RULE message, storing nothing."""
    reports, try_out = [], _rehearsal()
    for name, read, options in brought(files, **choices):
        with progress(f"Checking {Path(name).name}") as advance:
            report = try_out(read, options, as_played=as_played, progress=advance)
        reports.append({"file": name, **report})
        if not as_json:
            list_problems(name, [*report["errors"], *report["flags"]], show)
        _tell_verdict(name, report)
    if as_json:
        show_json(reports[0] if len(reports) == 1 else reports)
    if not all(report["ok"] for report in reports):
        sys.exit(1)


def _rehearsal() -> Callable[..., Check]:
    """Against the archive if there is one, though checking needs none."""
    try:
        if Archive.may_exist(click.get_current_context().meta.get("database")):
            return open_archive().rehearse
    except Unavailable as error:
        tell(f"warning: checked without the archive. {error}")
    return partial(rehearse, None)


def _tell_verdict(name: str, report: Check) -> None:
    list_problems(name, report["warnings"], tell, "warning: ")
    if not report["ok"]:
        tell(f"{name}: {plural(len(report['errors']), 'problem')}. {report['hint']}".strip())
        return
    if report["format"] != "log":
        tell(f"{name}: {summary(report)}")
    flags = plural(len(report["flags"]), "flag") if report["flags"] else "no problems"
    tell(f"{name}: {plural(report['steps'] or 0, 'step')}, {flags}")
    changes = report.get("message_changes", {})
    if report["stored_in"] and any(changes.values()):
        tell(f"{name}: importing would leave {changed(changes)}")
    if report["stored_in"] and report["added"]:
        tell(f"{name}: importing would add {plural(report['added'], 'new step')} to its session")
    elif report["stored_in"] and not any(changes.values()):
        tell(f"{name}: already there; importing would add nothing")
