"""What importing a file would do, found by the same steps but storing nothing."""

from collections.abc import Callable
from typing import Any

from journal.commands.import_chat import check_chat
from journal.commands.import_log import Checked, EditedExport, examine
from journal.errors import Refused
from journal.importers import dates
from journal.importers.chat.message import Chat
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.report import report
from journal.importers.dispatch import is_export, overruled, too_late
from journal.importers.documents import as_log
from journal.logfile.reader import Log
from journal.progress import Progress, quietly
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from journal.session.repository import Sessions


def rehearse(
    sessions: Sessions | None,
    read: Callable[[], Log | Chat],
    options: ChatOptions,
    *,
    as_played: bool,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """As JSON. With no `sessions`, the archive is taken to be empty."""
    dating = {}
    try:
        file = read()
        if isinstance(file, Chat):
            dating = _dating(file)
            file = dates.by_archive(sessions, file, options)
        if isinstance(file, Chat) and not file.is_document:
            parts = check_chat(
                file, options, as_played=as_played, progress=progress, sessions=sessions
            )
        else:
            log = as_log(file, options) if isinstance(file, Chat) else file
            parts = [examine(sessions, log, as_played=as_played, within=options.within, wary=True)]
    except Refused as error:
        refused = {"errors": error.problems, "warnings": error.warnings, "hint": error.hint}
        edited = {"edited_copy_of": error.session} if isinstance(error, EditedExport) else {}
        return {"ok": False, "steps": None, "flags": [], **refused, **edited, **dating}
    if isinstance(file, Chat):
        stored = [sessions.get(p.stored_in).latest for p in parts if sessions and p.stored_in]
        notes = file.warnings + dates.left_undated(file, stored) + too_late(stored, options)
    else:
        notes = overruled(file, options)
    return {
        "ok": True,
        "steps": sum(each.replay.step for each in parts),
        "errors": [],
        "flags": [flag for each in parts for flag in each.replay.flags],
        "warnings": notes + [warning for each in parts for warning in each.warnings],
        **_in_the_archive(parts),
        **dating,
        "rereadable": is_export(file) and any(each.stored_in for each in parts),
        **(report(file) if isinstance(file, Chat) else _counts(parts[0].replay)),
    }


def _dating(chat: Chat) -> dict[str, Any]:
    """What a client that brings several files needs, to let them settle each other's dates."""
    if not (chat.date_order or chat.ambiguous_date):
        return {}
    ambiguous = chat.ambiguous_date or None
    return {"dates": {"program": chat.program, "order": chat.date_order, "ambiguous": ambiguous}}


def _in_the_archive(parts: list[Checked]) -> dict[str, Any]:
    return {
        "stored_in": [each.stored_in for each in parts if each.stored_in],
        "added": sum(each.added for each in parts),
        "edited_copy_of": next(filter(None, (each.resembles for each in parts)), None),
    }


def _counts(replay: Replay) -> dict[str, Any]:
    """A log counted as a chat is: each step is a message."""
    seen = replay.seen_by(Viewer(None)).steps
    events = (event for step in replay.steps for event in step.events)
    return {
        "format": "log",
        "messages": replay.step,
        "rolls": sum(event.topic.endswith(".dice_rolled") for event in events),
        "private": sum(a.text != b.text for a, b in zip(replay.steps, seen, strict=True)),
    }
