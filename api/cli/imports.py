"""The command that imports."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from api.cli.amendment_report import report_amendment
from api.cli.brought import brought
from api.cli.import_options import chat_options, together_option
from api.cli.import_report import changed, list_problems, refuse, summary
from api.cli.options import (
    as_played_option,
    author_option,
    encoding_option,
    json_option,
    open_archive,
)
from api.cli.terminal import progress, show, show_json, tell
from journal import Reread, TuonelaError, Unavailable
from journal.importers.dispatch import Imported
from projections import open_campaign
from projections.campaign.doubts import doubts
from projections.indexes import upkeep
from projections.lens import Json
from projections.model.player_text import plural
from projections.session.amendments import preview


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@together_option
@click.option("--reread", is_flag=True, help="Read a stored file again, as an amendment.")
@click.option("--dry-run", is_flag=True, help="With --reread: only say what would change.")
@author_option
@as_played_option
@encoding_option
@chat_options
@json_option
def import_(
    files: tuple[str, ...],
    reread: bool,
    dry_run: bool,
    author: str,
    as_json: bool,
    as_played: bool,
    **choices: Any,
) -> None:
    """Record logs, chats, transcripts and notes, and print one session id a line.

    A folder is imported as a campaign.
    """
    if dry_run and not reread:
        raise click.UsageError("--dry-run goes with --reread. To try an import, use “check”.")
    # SQLite stores a long import in a thread of its own, which needs the interpreter often.
    sys.setswitchinterval(0.0002)
    reports: list[Json] = []
    for name, read, options in brought(files, **choices):
        try:
            if reread:
                with progress(f"Reading {Path(name).name} again"):
                    again = open_archive().reread(
                        read(), options, author=author, as_played=as_played, dry_run=dry_run
                    )
                reports += _report_reread(name, again, as_json)
                continue
            with progress(f"Importing {Path(name).name}") as advance:
                imported = open_archive().import_file(
                    read(), options, as_played=as_played, progress=advance
                )
        except Unavailable:
            raise
        except TuonelaError as error:
            reports.append({"file": name, "errors": refuse(name, error, tell)})
            continue
        _tell_of(name, imported)
        for receipt in imported.receipts:
            if not as_json:
                show(receipt.session)
            reports.append(
                {"file": name, "id": receipt.session, **imported.report, **vars(receipt)}
            )
            reports[-1]["warnings"] = imported.warnings
    # Only now, since a later file may hold an earlier session.
    for report in reports:
        if report.get("added"):
            replay, after = open_archive().replay(report["id"]), report["steps"] - report["added"]
            found = doubts(partial(open_campaign, open_archive()), replay, after)
            list_problems(report["file"], found, tell, "warning: ")
            report["warnings"] = [*report["warnings"], *found]
    if as_json:
        show_json(reports)
    if any("id" in report for report in reports):
        # So that the next search does not have to wait for it.
        with progress("Indexing"):
            upkeep.catch_up(open_archive())
    if any("errors" in report for report in reports):
        sys.exit(1)


def _report_reread(name: str, again: Reread, as_json: bool) -> list[Json]:
    list_problems(name, again.warnings, tell, "warning: ")
    if any(again.changes.values()):
        tell(f"{name}: {changed(again.changes)}")
    reports = []
    for amended in again.amendments:
        list_problems(name, amended.warnings, tell, "warning: ")
        if as_json:
            warnings = [*again.warnings, *amended.warnings]
            reports.append({"file": name, **preview(amended), "warnings": warnings})
            reports[-1]["message_changes"] = again.changes
        else:
            show(amended.after.session)
            report_amendment(amended, False, f"{name}: it reads the same as its session")
            reports.append({"id": amended.after.session})
    return reports


def _tell_of(name: str, imported: Imported) -> None:
    list_problems(name, imported.warnings, tell, "warning: ")
    if imported.report:
        tell(f"{name}: {summary(imported.report)}")
    changes = imported.report.get("message_changes", {})
    is_update = any(changes.values()) and not all(each.created for each in imported.receipts)
    if is_update:
        tell(f"{name}: {changed(changes)}")
    for receipt in imported.receipts:
        if receipt.created:
            list_problems(name, receipt.flags, tell, "flagged: ")
            tell(f"{name}: recorded {plural(receipt.steps, 'step')}")
        elif receipt.added:
            tell(f"{name}: added {plural(receipt.added, 'new step')} to its session")
        elif not is_update:
            tell(f"{name}: already there; nothing was added")
