"""The commands that import files, or check what importing them would do."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from api.cli.options import (
    Command,
    as_played_option,
    author_option,
    encoding_option,
    json_option,
    open_archive,
    read_file,
)
from api.cli.reports import (
    about_recording,
    about_together,
    changed,
    found_in,
    list_problems,
    refuse,
    report_amendment,
    summary,
)
from api.cli.terminal import progress, show, show_json, stage, tell
from journal import (
    Archive,
    ChatOptions,
    Imported,
    Problem,
    Reread,
    TuonelaError,
    Unavailable,
    limits,
)
from journal.games import GAMES
from journal.importers.chat.message import Chat
from journal.importers.chat.options import FOLDER_SORTS, Hearing, folder_sorts, renamings
from journal.importers.folder import File
from journal.importers.importer import Contents
from journal.importers.snapshot import Snapshot
from journal.importing import batches, reading
from journal.importing.batches import Batch, Home, Input, Part, Single
from journal.importing.joint_reading import read_together
from journal.importing.report import Check, Found
from journal.plurals import plural
from projections import open_campaign
from projections.campaign.opening import doubts
from projections.indexes import upkeep
from projections.lens import Json
from projections.session.amendments import preview

_MESSAGES_A_MEGABYTE = 200


def _chat_options(command: Command) -> Command:
    """Add the options for chat exports, and pass them as one `ChatOptions`."""

    @click.option(
        "--game",
        type=click.Choice(GAMES.names),
        help="The game whose rules and notation a chat follows. Default: freeform.",
    )
    @click.option("--title", help="A chat's title.")
    @click.option("--campaign", help="A chat's campaign.")
    @click.option(
        "--players",
        default="",
        metavar="A,B",
        help="With --game: its players. Default: whoever makes a move.",
    )
    @click.option(
        "--house-rules", default="", metavar="A,B", help="With --game: the house rules in use."
    )
    @click.option("--zone", metavar="Europe/Helsinki", help="Where a chat was exported.")
    @click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="The order of a chat's dates.")
    @click.option(
        "--match",
        metavar="0:12:30=20:14:05",
        help="With --together: a place in the recording, and the chat's time or words there.",
    )
    @click.option("--rename", multiple=True, metavar="OLD=NEW", help="Rename or merge a speaker.")
    @click.option("--no-table-talk", is_flag=True, help="Leave out-of-character messages out.")
    @click.option(
        "--folder",
        multiple=True,
        metavar="NAME=SORT",
        help=f"What a vault's folder holds: {', '.join(FOLDER_SORTS)}.",
    )
    @click.option(
        "--model", help="The Whisper model for a recording, or its folder. Default: small."
    )
    @click.option("--device", metavar="cuda", help="Where the Whisper model runs. Default: cpu.")
    @click.option("--language", metavar="fi", help="A recording's language. Default: as heard.")
    @wraps(command)
    def wrapper(
        players: str, house_rules: str, rename: list[str], no_table_talk: bool, **others: Any
    ) -> None:
        chosen = {key: others.pop(key) for key in ("title", "campaign", "zone", "dates", "match")}
        if game := others.pop("game"):
            GAMES.require_loadable(game)
            chosen |= {"game": game, "game_was_chosen": True}
        engine = {key: others.pop(key) for key in ("model", "device", "language")}
        options = ChatOptions(
            hearing=Hearing(names=_public_names, stages=stage, **engine),
            players=[name.strip() for name in players.split(",") if name.strip()],
            house_rules=house_rules.replace(",", " ").split(),
            rename=renamings(rename),
            folders=folder_sorts(others.pop("folder")),
            table_talk=not no_table_talk,
            **chosen,
        )
        command(options=options, **others)

    return wrapper


def _public_names(campaign: str) -> list[str]:
    from projections.suggestions.spoken_names import public_names  # only a recording needs it

    return public_names(open_archive(), campaign)


_together_option = click.option(
    "--together",
    is_flag=True,
    help="The files are one evening: a recording, its transcript or its tracks, and any chat.",
)


# Finding the files that a command line names.


def _parts(
    archive: Callable[[], Archive | None],
    names: Sequence[str],
    options: ChatOptions,
    encoding: str | None,
    together: bool,
) -> Iterator[Part]:
    """Read each file that the names stand for, and pass on what there is to say of its folder."""
    inputs = [
        Input(name, partial(_read, name, options, encoding), is_pipe=not _is_on_disk(name))
        for name in names
    ]
    if together:
        inputs = [Input(names[0], partial(read_together, map(_named, names), options, encoding))]
    else:
        inputs = _paired(inputs, options, encoding)

    def home_of(snapshot: Snapshot, campaign: str, *, or_another: bool) -> Home | None:
        opened = archive()  # only now, so that a file that is refused makes no archive
        return opened.home_of(snapshot, campaign, or_another=or_another) if opened else None

    for part in batches.parts(inputs, options, home_of):
        for folder, warning in part.warnings:
            list_problems(folder, [warning], tell, "warning: ")
        yield part


def _label(part: Part) -> str:
    count = f" ({part.done + 1:,} of {part.found:,})" if part.found > 1 else ""
    return Path(part.name).name + count


def _files(names: Iterable[str]) -> dict[File, str]:
    """Map the plain files among these to their names. Each keeps its folder in its path."""
    files = ((Path(name), name) for name in names if _is_on_disk(name) and Path(name).is_file())
    return {File.at(path, path.absolute().as_posix()): name for path, name in files}


def _paired(inputs: list[Input], options: ChatOptions, encoding: str | None) -> list[Input]:
    """Give each transcript the recording that was named with it."""
    names = _files(each.name for each in inputs)
    paired = reading.transcripts_with_sound([*names], options, encoding)
    sounds = {names[text]: copies[0] for text, copies in paired.items()}
    taken = {names[file] for copies in paired.values() for file in copies}
    return [
        each._replace(read=partial(reading.with_sound, each.read, sounds[each.name]))
        if each.name in sounds
        else each
        for each in inputs
        if each.name not in taken
    ]


def _is_on_disk(name: str) -> bool:
    with suppress(OSError):
        return Path(name).is_file() or Path(name).is_dir()
    return False


def _read(name: str, options: ChatOptions, encoding: str | None) -> Single | Batch:
    with progress(f"Reading {Path(name).name}"):
        if name == "-":
            return reading.read_file(read_file(name, limits.EXPORT_BYTES), options, encoding)
        return reading.read_path(Path(name), options, encoding)


def _named(name: str) -> tuple[str, bytes | Path]:
    if _is_on_disk(name):
        return Path(name).resolve().name if Path(name).is_dir() else Path(name).name, Path(name)
    return Path(name).name, read_file(name, limits.EXPORT_BYTES)


def _report_found(
    reports: list[Json], part: Part, found: list[Found], warnings: list[Problem], *, is_stored: bool
) -> None:
    """A world's sheets share their JSON with its chat, unless it has several records or none."""
    for line in (line for world in found for line in found_in(world, is_stored=is_stored)):
        tell(f"{part.name}: {line}")
    if not isinstance(part.file, Contents):
        return
    if len(part.file.records) == 1 and reports and not reports[-1].get("errors"):
        reports[-1] |= {"found": found, "warnings": [*reports[-1].get("warnings", []), *warnings]}
    else:
        reports.append({"file": part.name, "ok": True, "found": found, "warnings": warnings})


# Importing.


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_together_option
@click.option("--reread", is_flag=True, help="Read a stored file again, as an amendment.")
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

    A folder or a zip is imported as a campaign, with any sheets, things and portraits in it.
    """
    if dry_run and not reread:
        raise click.UsageError("--dry-run goes with --reread. To try an import, use “check”.")
    # SQLite stores a long import in a thread of its own, which needs the interpreter often.
    sys.setswitchinterval(0.0002)
    # Nearly all that an import makes stays in use, so looking for garbage in it is wasted time.
    gc.set_threshold(2_000_000)

    def take(part: Part) -> None:
        name, read, options = part.name, part.read, part.options
        _make_room_for(part)
        if reread:
            with progress(f"Reading {_label(part)} again"):
                again = open_archive().reread(
                    read(), options, author=author, as_played=as_played, dry_run=dry_run
                )
            reports.extend(_report_reread(name, again, as_json))
            _report_found(reports, part, again.found, again.warnings, is_stored=not dry_run)
            return
        with progress(f"Importing {_label(part)}") as advance:
            imported = open_archive().import_file(
                read(), options, as_played=as_played, progress=advance
            )
        _report_import(name, imported)
        for receipt in imported.receipts:
            if not as_json:
                show(receipt.session)
            reports.append(
                {"file": name, "id": receipt.session, **imported.report, **vars(receipt)}
            )
            reports[-1]["warnings"] = imported.warnings
        worlds = imported.report.get("found", [])
        _report_found(reports, part, worlds, imported.warnings, is_stored=True)

    reports: list[Json] = []
    for part in _parts(open_archive, files, **choices):
        try:
            take(part)
        except Unavailable:
            raise
        except TuonelaError as error:
            reports.append({"file": part.name, "errors": refuse(part.name, error, tell)})
        del part  # It holds all that was read, and indexing needs the room.
    # Warnings about the campaign come last, since a later file may hold an earlier session.
    for report in reports:
        if report.get("added"):
            replay, after = open_archive().replay(report["id"]), report["steps"] - report["added"]
            found = doubts(partial(open_campaign, open_archive()), replay, after)
            list_problems(report["file"], found, tell, "warning: ")
            report["warnings"] = [*report["warnings"], *found]
    if as_json:
        show_json(reports)
    if any("id" in report or "found" in report for report in reports):
        # Index now, so that the next search does not have to wait.
        with progress("Indexing"):
            upkeep.catch_up(open_archive())
    if any("errors" in report for report in reports):
        sys.exit(1)


def _make_room_for(part: Part) -> None:
    """A long chat fills several sessions, which would push each other out of a small cache."""
    if isinstance(part.file, Chat):
        open_archive().grow_cache(len(part.file.messages) / _MESSAGES_A_MEGABYTE)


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


def _report_import(name: str, imported: Imported) -> None:
    list_problems(name, imported.warnings, tell, "warning: ")
    if "messages" in imported.report:
        tell(f"{name}: {summary(imported.report)}")
    if joined := imported.report.get("together"):
        tell(f"{name}: {about_together(joined)}")
    changes = imported.report.get("message_changes", {})
    is_update = any(changes.values()) and not all(receipt.created for receipt in imported.receipts)
    if is_update:
        tell(f"{name}: {changed(changes)}")
    if clips := imported.report.get("clips"):
        tell(f"{name}: kept the sound of {plural(clips, 'step')}")
    for receipt in imported.receipts:
        if joined and receipt is not imported.receipts[0]:
            if receipt.added:
                tell(f"{name}: {plural(receipt.added, 'step')} of the chat went to another session")
        elif receipt.created:
            list_problems(name, receipt.flags, tell, "flagged: ")
            tell(f"{name}: recorded {plural(receipt.steps, 'step')}")
        elif receipt.added:
            tell(f"{name}: added {plural(receipt.added, 'new step')} to its session")
        elif not (is_update or clips or (joined and joined["is_new"])):
            tell(f"{name}: already there; nothing was added")


# Checking, which tries an import and stores nothing.


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_together_option
@as_played_option
@encoding_option
@_chat_options
@json_option
def check(files: tuple[str, ...], as_json: bool, as_played: bool, **choices: Any) -> None:
    """List every problem as FILE:LINE: RULE message, storing nothing."""
    reports: list[Json] = []
    archive = _archive_if_any()
    dry_run = archive.dry_run_import if archive else Archive.dry_run_first_import
    for part in _parts(lambda: archive, files, **choices):
        name = part.name
        with progress(f"Checking {_label(part)}") as advance:
            report = dry_run(part.read, part.options, as_played=as_played, progress=advance)
        if isinstance(part.file, Contents) and "found" in report:
            list_problems(name, report["warnings"], tell, "warning: ")
            _report_found(reports, part, report["found"], report["warnings"], is_stored=False)
            continue
        reports.append({"file": name, **report})
        if not as_json:
            list_problems(name, [*report["errors"], *report["flags"]], show)
        _tell_verdict(name, report)
        _report_found(reports, part, report.get("found", []), [], is_stored=False)
    if as_json:
        show_json(reports[0] if len(reports) == 1 else reports)
    if not all(report["ok"] for report in reports):
        sys.exit(1)


def _archive_if_any() -> Archive | None:
    """An import is tried against the archive if there is one, or else without."""
    try:
        if Archive.may_exist(click.get_current_context().meta.get("database")):
            return open_archive()
    except Unavailable as error:
        tell(f"warning: checked without the archive. {error}")
    return None


def _tell_verdict(name: str, report: Check) -> None:
    list_problems(name, report["warnings"], tell, "warning: ")
    if not report["ok"]:
        tell(f"{name}: {plural(len(report['errors']), 'problem')}. {report['hint']}".strip())
        return
    if joined := report.get("together"):
        is_new = joined["is_new"] or report["added"] or any(report["message_changes"].values())
        verdict = "ready to import" if is_new else "already there; importing would add nothing"
        for line in (summary(report), about_together(joined), verdict):
            tell(f"{name}: {line}")
        return
    if "tracks" in report:
        tell(f"{name}: {about_recording(report)}")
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
