"""`import` and `check`."""

import sys
from collections.abc import Callable, Iterable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from api.cli.amendment_report import report_amendment
from api.cli.brought import brought
from api.cli.options import (
    Command,
    as_played_option,
    author_option,
    encoding_option,
    json_option,
    open_archive,
)
from api.cli.terminal import progress, show, show_json, tell
from journal import Archive, Problem, Refused, Reread, TuonelaError, Unavailable
from journal.games import GAMES
from journal.importers.chat.options import ChatOptions, renamings
from journal.importers.checking import rehearse
from journal.importers.dispatch import Imported
from projections import open_campaign
from projections.campaign.doubts import doubts
from projections.indexes import upkeep
from projections.lens import Json
from projections.model.player_text import plural
from projections.session.amendments import preview


def _chat_options(command: Command) -> Command:
    """Adds the options for chat exports, and passes them as one."""

    @click.option("--game", type=click.Choice(list(GAMES)), help="Default: freeform.")
    @click.option("--title", help="A chat's title.")
    @click.option("--campaign", help="A chat's campaign.")
    @click.option("--players", default="", metavar="A,B", help="Default: whoever makes a move.")
    @click.option("--house-rules", default="", metavar="A,B")
    @click.option("--zone", metavar="Europe/Helsinki", help="Where a chat was exported.")
    @click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="The order of a chat's dates.")
    @click.option("--rename", multiple=True, metavar="OLD=NEW", help="Rename or merge a speaker.")
    @click.option("--no-table-talk", is_flag=True, help="Leave out-of-character messages out.")
    @wraps(command)
    def wrapper(
        players: str, house_rules: str, rename: list[str], no_table_talk: bool, **others: Any
    ) -> None:
        chosen = {key: others.pop(key) for key in ("title", "campaign", "zone", "dates")}
        if game := others.pop("game"):
            chosen |= {"game": game, "game_was_chosen": True}
        options = ChatOptions(
            players=[each.strip() for each in players.split(",") if each.strip()],
            house_rules=house_rules.replace(",", " ").split(),
            rename=renamings(rename),
            table_talk=not no_table_talk,
            **chosen,
        )
        command(options=options, **others)

    return wrapper


_together_option = click.option(
    "--together", is_flag=True, help="The files are one recording's tracks, one a speaker."
)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_together_option
@click.option("--reread", is_flag=True, help="Read a stored export again, as an amendment.")
@click.option("--dry-run", is_flag=True, help="With --reread: only say what would change.")
@author_option
@as_played_option
@encoding_option
@_chat_options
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
    reports = []
    for amended in again.amendments:
        list_problems(name, amended.warnings, tell, "warning: ")
        if as_json:
            warnings = [*again.warnings, *amended.warnings]
            reports.append({"file": name, **preview(amended), "warnings": warnings})
        else:
            show(amended.after.session)
            report_amendment(amended, False, f"{name}: it reads the same as its session")
            reports.append({"id": amended.after.session})
    return reports


def _tell_of(name: str, imported: Imported) -> None:
    list_problems(name, imported.warnings, tell, "warning: ")
    if imported.report:
        tell(f"{name}: {_summary(imported.report)}")
    for receipt in imported.receipts:
        if receipt.created:
            list_problems(name, receipt.flags, tell, "flagged: ")
            tell(f"{name}: recorded {plural(receipt.steps, 'step')}")
        elif receipt.added:
            tell(f"{name}: added {plural(receipt.added, 'new step')} to its session")
        else:
            tell(f"{name}: already there; nothing was added")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_together_option
@as_played_option
@encoding_option
@_chat_options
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


def _rehearsal() -> Callable[..., Json]:
    """Against the archive if there is one, though checking needs none."""
    try:
        if Archive.may_exist(click.get_current_context().meta.get("database")):
            return open_archive().rehearse
    except Unavailable as error:
        tell(f"warning: checked without the archive. {error}")
    return partial(rehearse, None)


def _tell_verdict(name: str, report: Json) -> None:
    list_problems(name, report["warnings"], tell, "warning: ")
    if not report["ok"]:
        tell(f"{name}: {plural(len(report['errors']), 'problem')}. {report['hint']}".strip())
        return
    if report["format"] != "log":
        tell(f"{name}: {_summary(report)}")
    flags = plural(len(report["flags"]), "flag") if report["flags"] else "no problems"
    tell(f"{name}: {plural(report['steps'], 'step')}, {flags}")
    if report["stored_in"] and report["added"]:
        tell(f"{name}: importing would add {plural(report['added'], 'new step')} to its session")
    elif report["stored_in"]:
        tell(f"{name}: already there; importing would add nothing")


def _summary(report: Json) -> str:
    def counted(counts: dict[str, int]) -> str:
        return ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)

    parts = [
        f"{plural(report['messages'], 'message')} ({report['private']} private), "
        f"{plural(report['rolls'], 'roll')}, {report['unreadable']} unreadable",
        f"kept as: {counted(report['kinds'])}",
        *([f"left out: {counted(report['left_out'])}"] if report["left_out"] else []),
    ]
    return f"{report['format']}: {'; '.join(parts)}"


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
