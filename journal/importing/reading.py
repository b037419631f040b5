"""Turning any file or folder into logs, chats and snapshots. Nothing is stored here."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath

from journal import limits
from journal.advice import advise
from journal.commands.sessions import header_from
from journal.engine.names import fold
from journal.errors import Problem, Refused, TuonelaError
from journal.games import GAMES
from journal.importers import documents, registry
from journal.importers.chat.message import Chat, malformed
from journal.importers.chat.options import ChatOptions
from journal.importers.documents.text import Document
from journal.importers.file_names import is_private_name, only_says_private
from journal.importers.folder import File, Folder, is_zip, natural
from journal.importers.importer import Contents, Export, Fit, Importer, Record
from journal.importers.recordings import layouts
from journal.importers.registry import Claimed, detect, programs, read_chat, read_export
from journal.importers.unknown_formats import (
    HEADER_RULES,
    has_moves,
    names_our_game,
    refuse_a_backups_text,
    why_not_notes,
)
from journal.importing import dates
from journal.importing.batches import Batch, Input, Single
from journal.importing.chats import as_log
from journal.importing.other_formats import poorer_copies
from journal.logfile.header import Edition, Stamp, read_header, split
from journal.logfile.log import Log, read_body, read_log
from journal.logfile.text import check_log_size, check_size, clean, read_text
from journal.maintenance.backup_format import EVENTS, MANIFEST
from journal.plurals import plural
from journal.session.aggregate import Session


def as_read(
    data: bytes | Path | Single | Batch, options: ChatOptions, encoding: str | None, name: str
) -> Single | Batch:
    if isinstance(data, Path):
        return read_path(data, options, encoding, name)
    return read_file(data, options, encoding, name) if isinstance(data, bytes) else data


def read_path(
    path: Path, options: ChatOptions, encoding: str | None, name: str = ""
) -> Single | Batch:
    """Read a file or a folder. A zip stays on disk, and only what is needed is unpacked."""
    name = name or path.name
    try:
        if path.is_dir():
            return read_folder(Folder.at(path), options, encoding)
        with path.open("rb") as file:
            if file.seekable() and is_zip(file.peek(100)):
                return _read_zip(path, options, encoding, name)
            if file.seekable() and layouts.is_recording(name, file.peek(100)):
                return layouts.alone(File.at(path, name), path.resolve().parent.name)
            # One byte more than the limit is enough to refuse a huge file.
            data = file.read(limits.EXPORT_BYTES + 1)
    except OSError as error:
        raise TuonelaError(f"cannot be read: {error.strerror}") from None
    read = partial(read_file, data, options, encoding, name)
    return _set_apart(read) if only_says_private(path.parent.name) else read()


def read_file(
    data: bytes, options: ChatOptions, encoding: str | None, name: str = ""
) -> Single | Batch:
    if is_zip(data):
        return _read_zip(data, options, encoding, name)
    if layouts.is_recording(name, data[:100]):
        return layouts.alone(File.at(data, name or "Recording"))
    if document := documents.read_unzipped(data):
        return _read_document(document, options, name)
    return _read_text(Export(data, encoding, options.dates, name), options)


def _read_zip(
    source: Path | bytes, options: ChatOptions, encoding: str | None, name: str
) -> Single | Batch:
    folder = documents.unzipped(source, name)
    if documents.is_package(folder):
        return _read_document(documents.read_package(folder), options, name)
    return read_folder(folder, options, encoding)


def _read_document(document: Document, options: ChatOptions, name: str) -> Single | Batch:
    """Only notes keep their emphasis, which would disguise a chat's or a log's lines."""
    export = Export(clean(document.plain()).encode(), "utf-8", options.dates, name)
    if not export.head:
        raise malformed("this document has no text that a reader would see")
    check_size(len(export.data))
    found = None if names_our_game(export) else detect(export)
    if found and found.claim.fit is Fit.ANY_TEXT and not has_moves(export):
        if refused := why_not_notes(export.head, programs()):
            raise refused
        export = Export(clean(document.markdown()).encode(), "utf-8", options.dates, name)
    file = _read_text(export, options)
    if isinstance(file, Chat):
        file.adjust(partial(_add_findings, document))
    return file


def _add_findings(document: Document, chat: Chat) -> None:
    chat.left_out += document.left_out
    for warning in document.warnings:
        chat.warn(warning)
    has_secrets = any(
        message.private and (message.speaker or not chat.is_document) for message in chat.messages
    )
    if document.has_guessed_breaks and has_secrets and chat.marks_secrets:
        chat.hold_for_review("this PDF has private messages, and does not say where each ends.")


def _read_text(export: Export, options: ChatOptions) -> Single | Batch:
    data, encoding = export.data, export.encoding
    refuse_a_backups_text(export.head)
    found = None if names_our_game(export) else detect(export)
    if found and found.claim.fit > Fit.ANY_TEXT:
        read = read_export(export, found)
        return read if isinstance(read, Chat) else _listed(read, found.importer, options, encoding)
    if refused := why_not_notes(export.head, programs()):
        raise refused
    check_log_size(data)
    if found and export.head and not has_moves(export):
        return read_chat(export, found)
    return _read_own(export, options)


def read_folder(folder: Folder, options: ChatOptions, encoding: str | None) -> Single | Batch:
    """List a folder's files and worlds. They join the campaign of its logs, or else of its name.

    A world names its own campaign, unless it is the only one, among other files.
    """
    # A backup's readable copies hold secrets as plain text, which notes would publish.
    if folder.file(MANIFEST) and folder.file(EVENTS):
        raise malformed("this is a backup of an archive. Use “tuonela restore” for it")
    claimed, others = registry.survey(folder)
    has_text = bool(claimed) or any(map(is_readable, others))
    paired = transcripts_with_sound(others, options, encoding)
    others = [file for file in others if not any(file in own for own in paired.values())]
    recordings = list(layouts.find(others, folder.name, has_text=has_text))
    taken = {file for each in recordings for file in each.files}
    others = [file for file in others if file not in taken]
    if len(recordings) == 1 and not (claimed or any(map(is_readable, others))):
        return recordings[0].recording
    wanted = [file for file in others if is_readable(file) and not (claimed and _is_about(file))]
    if not (claimed or wanted or recordings):
        raise malformed("this folder holds no logs, chats, transcripts, recordings or notes")
    warnings = []
    books = [file for file in wanted if file.suffix == ".pdf"]
    if books and (claimed or recordings or len(books) < len(wanted)):
        wanted = [file for file in wanted if file.suffix != ".pdf"]
        cause = (
            f"passed over {plural(len(books), 'file')} in PDF, such as {books[0].name}. "
            "Among other records, a PDF is often a rulebook or the GM's adventure. "
            "To import one, give its name"
        )
        warnings.append(Problem(None, "FOLDER", cause))
    if about := [file for file in wanted if _is_about(file) and not all(map(_is_about, wanted))]:
        wanted = [file for file in wanted if file not in about]
        cause = f"passed over {about[0].name}, as no record of play. To import it, give its name"
        warnings.append(Problem(None, "FOLDER", cause))
    copies = poorer_copies(
        (file for file in wanted if file not in paired),
        lambda file: read_file(file.read(), options, encoding, file.name),
    )
    for copy, original in copies.items():
        cause = f"passed over {copy.name}, since {original.name} has the same in a richer format"
        warnings.append(Problem(None, "FOLDER", cause))
    inputs = []
    for file in (file for file in wanted if file not in copies):
        record = Record.of(file, folder)
        read_record = partial(_read, record, None, options, encoding)
        if file in paired:
            read_record = partial(with_sound, read_record, paired[file][0])
        within = PurePath(record.name).parent.parts
        if only_says_private(folder.name) or any(map(is_private_name, within)):
            read_record = partial(_set_apart, read_record)
        inputs.append(Input(record.name, read_record))
    inputs += (_heard(each, folder) for each in recordings)
    campaign = _campaign_of_logs(wanted, encoding) or folder.name
    shared = campaign if wanted and len(claimed) == 1 else None
    above = {parent for each in claimed for parent in each.folder.path.parents}
    for each in sorted(claimed, key=lambda each: [*map(natural, each.folder.path.parts)]):
        name = "/".join(each.folder.path.relative_to(folder.path).parts)
        read = partial(_read_claimed, each, shared, options, encoding)
        inputs.append(Input(name, partial(_if_any, read) if each.folder.path in above else read))
    if passed := [file for file in others if not is_readable(file)]:
        cause = f"passed over {plural(len(passed), 'file')} with no text, such as {passed[0].name}"
        warnings.append(Problem(None, "FOLDER", cause))
    return Batch(campaign or None, inputs, warnings)


def _campaign_of_logs(files: Sequence[File], encoding: str | None) -> str | None:
    """Find the campaign that the logs among these files name, if they agree."""
    named: dict[str, str] = {}
    for file in files:
        with suppress(TuonelaError):  # it is reported in that file's turn
            if names_our_game(Export(file.head(), encoding)):
                header, *_ = read_header(split(read_text(file.read(), encoding)[0])[0])
                if header.campaign:
                    named.setdefault(fold(header.campaign), header.campaign)
    return next(iter(named.values())) if len(named) == 1 else None


def _set_apart(read: Callable[[], Single | Batch]) -> Single | Batch:
    if isinstance(chat := read(), Chat):
        chat.adjust(_hold_as_set_apart)
    return chat


def _hold_as_set_apart(chat: Chat) -> None:
    chat.is_set_apart = True
    if chat.marks_secrets:
        chat.hold_for_review("this file's folder is named as a private one.")


def transcripts_with_sound(
    files: Sequence[File], options: ChatOptions, encoding: str | None
) -> dict[File, list[File]]:
    """Find the transcripts that come with their recordings, which then need no transcribing."""

    def is_timed(file: File) -> bool:
        with suppress(TuonelaError):  # it is reported in that file's turn
            read = read_file(file.read(), options, encoding, file.name)
            return isinstance(read, Chat) and bool(read.track)
        return False

    files = [file for file in files if is_readable(file) or layouts.is_recording(file.name)]
    return layouts.pairs(files, is_timed)


def with_sound(read: Callable[[], Single | Batch], sound: File) -> Single | Batch:
    if isinstance(transcript := read(), Chat):
        transcript.sound = layouts.alone(sound)
    return transcript


def _heard(found: layouts.Located, folder: Folder) -> Input:
    return Input("/".join(found.path.relative_to(folder.path).parts), lambda: found.recording)


def is_readable(file: File) -> bool:
    return file.suffix in registry.SUFFIXES and file.size > 0


def _is_about(file: File) -> bool:
    return file.path.stem.casefold() in ("readme", "license", "licence")


def _read_claimed(
    claimed: Claimed, campaign: str | None, options: ChatOptions, encoding: str | None
) -> Batch:
    def read_as(folders: Mapping[str, str]) -> Batch:
        contents = claimed.importer.read_folder(claimed.folder, folders)
        batch = _listed(contents, claimed.importer, options, encoding)
        return dataclasses.replace(batch, campaign=campaign or batch.campaign, read_as=read_as)

    return read_as(options.folders)


def _if_any(read: Callable[[], Batch]) -> Batch:
    """Read what lies around a vault's campaigns, which need not hold anything."""
    try:
        return read()
    except Refused as error:
        return Batch(None, [], list(error.problems))


def _listed(
    contents: Contents, importer: Importer, options: ChatOptions, encoding: str | None
) -> Batch:
    inputs = [
        Input(record.name, partial(_read, record, importer, options, encoding))
        for record in contents.records
    ]
    if latest := next(reversed(contents.snapshots), None):
        inputs.append(Input("", lambda: contents))
    if not inputs:
        raise Refused(
            [Problem(None, "FOLDER", "this holds no chat, notes or sheets")], "", contents.warnings
        )
    title = " ".join(contents.title.split())[: limits.TITLE_CHARACTERS]
    return Batch(title or None, inputs, contents.warnings, latest)


def _read(
    record: Record, importer: Importer | None, options: ChatOptions, encoding: str | None
) -> Single | Batch:
    read = record.read()
    if isinstance(read, Chat):
        return registry.finished(read, importer) if importer else read
    # A zip could hold itself.
    if is_zip(read.data) and not documents.is_package(documents.unzipped(read.data, read.name)):
        raise malformed("this is a zip within a folder. Import it by itself")
    file = read_file(read.data, options, read.encoding or encoding, read.name)

    def place_in_vault(chat: Chat) -> None:
        chat.vault = record.vault

    if isinstance(file, Chat):
        file.adjust(place_in_vault)
    return file


def read_correction(data: bytes | str, session: Session, encoding: str | None) -> Log:
    """Read an edited log. Edited notes or a transcript count as a copy of the first import."""
    header = session.latest.header
    options = ChatOptions(header.game, header.title, players=header.players, game_was_chosen=True)
    if isinstance(data, str):
        data, encoding = clean(data).encode(), None
    if names_our_game(Export(data, encoding)):
        return read_log(data, encoding)
    file = read_file(data, options, encoding)
    if not (isinstance(file, Log) or (isinstance(file, Chat) and file.is_document)):
        raise malformed("this is a chat export. Import it again, or amend from the exported log")
    if isinstance(file, Chat):
        file = as_log(dates.by_session(file, session.latest), options)
    stamp = Stamp(session.id, Edition(0, session.opened.steps))
    return file._replace(header=header, stamp=stamp)


def _read_own(export: Export, options: ChatOptions) -> Log:
    """Read a log in our notation. If it has no header, the options supply one."""
    if export.head.startswith(HEADER_RULES) or names_our_game(export) or not export.head:
        return read_log(export.data, export.encoding)
    check_size(len(export.data))
    text, guesses = read_text(export.data, export.encoding)
    if not options.names_game or (GAMES[options.game].has_seats and not options.players):
        cause = (
            "this has moves, so the log must start with a header: a line of ---, then title:, "
            "game: and players:, then --- again."
        )
        raise Refused([Problem.advising(1, "LOG", cause, advise("name_game"))])
    texts = {"title": options.title or export.title or "Untitled", "game": options.game}
    lists = {"players": options.players, "house rules": options.house_rules}
    header = header_from({**texts, **lists, "campaign": options.campaign})
    return read_body(text, 1, Log(header, Stamp(), [], [], guesses))
