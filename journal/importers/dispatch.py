"""Any file that an archivist brings: a log or a chat export, known by its content."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from journal.commands import import_log
from journal.commands.import_chat import import_chat
from journal.commands.import_log import Receipt
from journal.engine.names import fold
from journal.errors import Problem, Refused
from journal.importers import dates
from journal.importers.chat.message import Chat, malformed
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.report import report
from journal.importers.documents import as_log, together
from journal.importers.importer import Export, Fit
from journal.importers.own_notation import has_moves, names_our_game, read_own
from journal.importers.registry import detect, programs, read_chat
from journal.importers.strangers import stranger
from journal.logfile.cleaning import clean
from journal.logfile.header import Edition, Stamp
from journal.logfile.reader import Log, read_log
from journal.logfile.text_file import check_log_size
from journal.progress import Progress, quietly
from journal.session.aggregate import Session
from journal.session.replay import Replay
from journal.session.repository import Sessions


@dataclass(frozen=True)
class Imported:
    """A receipt for each session that holds the file. `report` is empty for a log."""

    receipts: list[Receipt]
    warnings: list[Problem]
    report: dict[str, Any] = field(default_factory=dict)


def read_file(
    data: bytes, options: ChatOptions, encoding: str | None, name: str = ""
) -> Log | Chat:
    export = Export(data, encoding, options.dates, name)
    found = None if names_our_game(export) else detect(export)
    if found and found.claim.fit > Fit.ANY_TEXT:
        return read_chat(export, found)
    if refused := stranger(export.head, programs()):
        raise refused
    check_log_size(data)
    if found and export.head and not has_moves(export):
        return read_chat(export, found)
    return read_own(export, options)


def as_read(
    data: bytes | Log | Chat, options: ChatOptions, encoding: str | None, name: str
) -> Log | Chat:
    return data if isinstance(data, Log | Chat) else read_file(data, options, encoding, name)


def read_tracks(
    tracks: Iterable[tuple[str, bytes]], options: ChatOptions, encoding: str | None
) -> Chat:
    """Several speakers' tracks, each after its file's name, as one transcript."""
    chats = []
    for name, data in tracks:
        try:
            track = read_file(data, options, encoding, name)
        except Refused as error:
            named = (replace(each, message=f"{name}: {each.message}") for each in error.problems)
            raise Refused(named, error.hint) from None
        if isinstance(track, Log):
            raise malformed(f"{name} is a log, so it cannot be merged with others")
        chats.append((name, track))
    if not chats:
        raise malformed("there are no tracks to merge")
    return together(chats)


def read_correction(data: bytes | str, session: Session, encoding: str | None) -> Log:
    """An edited log; or edited notes or a transcript, as a copy of what was first imported."""
    header = session.latest.header
    options = ChatOptions(header.game, header.title, players=header.players, game_was_chosen=True)
    if isinstance(data, str):
        data, encoding = clean(data).encode(), None
    if names_our_game(Export(data, encoding)):
        return read_log(data, encoding)
    file = read_file(data, options, encoding)
    if isinstance(file, Chat) and not file.is_document:
        raise malformed("this is a chat export. Import it again, or amend from the exported log")
    if isinstance(file, Chat):
        file = as_log(dates.by_session(file, session.latest), options)
    stamp = Stamp(session.id, Edition(0, session.opened.steps))
    return file._replace(header=header, stamp=stamp)


def is_export(file: Log | Chat) -> bool:
    """Whether its messages are known again in the archive, so that it can be read again."""
    return isinstance(file, Chat) and not file.is_document


def import_file(
    sessions: Sessions,
    file: Log | Chat,
    options: ChatOptions,
    *,
    as_played: bool,
    progress: Progress = quietly,
) -> Imported:
    if isinstance(file, Log):
        receipt = import_log.import_log(
            sessions, file, as_played=as_played, within=options.within, wary=True
        )
        return Imported([receipt], [*overruled(file, options), *receipt.warnings])
    file = dates.by_archive(sessions, file, options)
    if file.is_document:
        log = as_log(file, options)
        receipt = import_log.import_log(
            sessions, log, as_played=as_played, within=options.within, wary=True
        )
        receipts = [receipt if receipt.created else dates.redated(sessions, receipt, log, options)]
    else:
        receipts = import_chat(sessions, file, options, as_played=as_played, progress=progress)
    summary = {key: value for key, value in report(file).items() if key != "roll_results"}
    stored = [sessions.get(each.session).latest for each in receipts if not each.created]
    own = [warning for each in receipts for warning in each.warnings]
    own += dates.left_undated(file, stored)
    return Imported(receipts, file.warnings + own + too_late(stored, options), summary)


def overruled(log: Log, options: ChatOptions) -> list[Problem]:
    asked = {"title": options.title, "campaign": options.campaign}
    unused = [
        f"a log's {key} comes from its header, so “{value}” was not used"
        for key, value in asked.items()
        if value and fold(value) != fold(getattr(log.header, key) or "")
    ]
    unused += (f"a log's names are its own, so “{old}” was not renamed" for old in options.rename)
    return [Problem(None, "LOG", each) for each in unused]


def too_late(stored: list[Replay], options: ChatOptions) -> list[Problem]:
    """The options that cannot change the sessions which hold a file already."""
    unused = []
    titles = [each.header.title for each in stored]
    if options.title and titles and fold(options.title) not in map(fold, titles):
        unused.append(f"this is already stored as “{titles[0]}”; amend that to change its title")
    for old, new in options.rename.items():
        holders = (each.header.title for each in stored if each.table.roster.find(old))
        if fold(old) != fold(new) and (title := next(holders, None)):
            unused.append(f"“{old}” keeps that name in “{title}”; amend that to rename them")
    return [Problem(None, "CHAT", each) for each in unused]
