"""Foundry's stores of messages: a world's folder or its zip, NeDB, LevelDB and JSON."""

import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BytesIO, FileIO
from pathlib import Path, PurePath, PurePosixPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Raw, Struct, field

from journal import limits
from journal.advice import advise
from journal.errors import Refused, TooLarge
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, DateOrder, Message, malformed
from journal.importers.foundry.messages import Record, Style, in_order, read_message
from journal.importers.parsing import as_utf8, check_count, check_json, decode_json

# Message records come as NeDB lines, a bare array, a module's archive, or a packed world.

_NOT_MESSAGES = "records that are not messages"
_QUOTED = re.compile(r'["“«][^"“”«»]*["”»]')
_FULL_STOP = re.compile(r'[^\W\d][.!…]+["”»*\']*(?:\s|$)|[。！]')
# An aside is in brackets, has a link or a smiley, or is about the people at the table.
_ASIDE = re.compile(
    r"^[(\[/]|https?://|(?<!\S)[:;]-?[()DP](?!\S)|\bI\b"
    r"|(?i:\b(?:we|my|let's|ooc|brb|afk|lol|xd|sorry|guys|session|next week)\b)"
)
_SHORTEST_NARRATION = 15  # characters


class _Archive(Struct):
    messages: list[Raw]


class _About(Struct):
    title: str
    users: dict[str, str]
    has_log: bool
    game_masters: list[str] = []


class _World(_Archive):
    about: _About = field(name="foundry-world")


def read_nedb(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("foundry-nedb", "foundry")
    check_count(max(data.count(b"\n"), data.count(b"\r")))
    lines = (
        decode_json(line, Record, number)
        for number, line in enumerate(data.splitlines(), 1)
        if line.strip()
    )
    records = _replayed((record for record in lines if record.id), chat)
    ids = [record.id or "" for record in records]
    is_compacted = ids == sorted(ids)
    return _filled(chat, in_order(records, chat, as_sent=not is_compacted), {})


def read_json(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("foundry-json", "foundry")
    bare = data[:100].lstrip().startswith(b"[")
    listed = decode_json(data, list[Raw]) if bare else decode_json(data, _Archive).messages
    return _filled(chat, in_order(_replayed(_decoded(listed), chat), chat, as_sent=True), {})


def read_world(data: bytes, order: DateOrder | None) -> Chat:
    world = decode_json(data, _World)
    chat = Chat("foundry-world", "foundry", title=world.about.title.strip() or None)
    if not world.about.has_log:
        chat.warn(
            "the messages folder has lost its .log file, so the newest messages may be missing, "
            "and ones that were lately deleted or made whispers may show"
        )
    records = _replayed((record for record in _decoded(world.messages) if record.id), chat)
    if not records:
        raise malformed("this world's chat holds no messages; it may have been cleared in Foundry")
    records = in_order(records, chat, as_sent=False)
    return _filled(chat, records, world.about.users, world.about.game_masters)


def _decoded(records: list[Raw]) -> Iterator[Record]:
    """Decode the records one at a time, so that those which are not messages take no memory."""
    check_count(len(records))
    for number, record in enumerate(records, 1):
        try:
            yield decode_json(bytes(record), Record)
        except Refused as error:
            raise malformed(f"record {number:,}: {error.problems[0].message}") from None


def _replayed(records: Iterable[Record], chat: Chat) -> list[Record]:
    """Keep the last version of each message. A later record replaces or deletes an earlier one."""
    latest: dict[str, Record] = {}
    for record in records:
        if not (record.is_message or record.deleted):
            chat.left_out[_NOT_MESSAGES] += 1
            continue
        record.id = record.id or chat.made_up_id(str(record.timestamp), str(record.content))
        if record.id in latest:
            chat.left_out["deleted messages" if record.deleted else "earlier versions"] += 1
        latest[record.id] = record
        if record.deleted:
            del latest[record.id]
    if chat.left_out[_NOT_MESSAGES] and not latest:
        raise malformed("these records are not chat messages; Foundry keeps those in messages.db")
    return list(latest.values())


def _filled(
    chat: Chat, records: list[Record], users: Mapping[str, str], game_masters: Collection[str] = ()
) -> Chat:
    chat.messages = [read_message(record, chat) for record in records]
    chat.shows_deletions = True
    played = defaultdict(set)
    for record in records:
        if record.alias and record.has_actor:
            played[record.account].add(record.alias)
    _find_narration(records, chat.messages, game_masters or _game_masters(records, played))
    known = {user: min(parts) for user, parts in played.items() if len(parts) == 1} | dict(users)
    for record, message in zip(records, chat.messages, strict=True):
        message.to = ", ".join(known.get(user) or f"user {user}" for user in record.recipients)
        is_notice = message.kept_as in (Kind.CARD, Kind.BOOKKEEPING) and not message.rolls
        if not message.account or is_notice or message.kind is Kind.NARRATION:
            continue
        if name := users.get(message.account):
            message.speaker, message.account = name, ""
        elif message.kept_as is Kind.ROLL and len(played[message.account]) == 1:
            [message.speaker], message.account = played[message.account], ""
        else:
            message.speaker, message.nameless = message.account, True
    if unnamed := sorted({message.account for message in chat.messages if message.nameless}):
        chat.advise(
            f"some speakers have only a user's id, such as “{unnamed[0][:40]}”.",
            advise("name_users"),
        )
    return chat


def _game_masters(records: list[Record], played: Mapping[str, set[str]]) -> set[str]:
    """Guess which users are GMs, for a file that does not list its users."""
    # Foundry sends a blind roll to the GMs and to nobody else.
    if recipients := {user for record in records if record.blind for user in record.recipients}:
        return recipients
    parts = Counter({user: len(names) for user, names in played.items()})
    if voices_many := {user for user, count in parts.most_common(1) if count > 2}:
        return voices_many
    has_no_part = {record.account for record in records} - played.keys() - {""}
    return has_no_part if played and len(has_no_part) == 1 else set()


def _find_narration(
    records: list[Record], messages: list[Message], game_masters: Collection[str]
) -> None:
    """Find a GM's narration among what Foundry marks as out of character.

    It marks so everything that is typed with no token selected, so the words decide. Sentences
    are narration, and so are the fragments of a GM who mostly writes sentences.
    """
    typed = defaultdict[str, list[Message]](list)
    for record, message in zip(records, messages, strict=True):
        is_tokenless = record.manner == Style.OUT_OF_CHARACTER and not record.has_actor
        if is_tokenless and record.account in game_masters and message.kind is Kind.TABLE_TALK:
            typed[record.account].append(message)
    for own in typed.values():
        narrates = 2 * sum(_is_prose(message.text) for message in own) > len(own)
        for message in own:
            if (narrates or _is_prose(message.text)) and _may_be_story(message.text):
                message.kind, message.speaker = Kind.NARRATION, None


def _is_prose(text: str) -> bool:
    is_finished = text.rstrip("\"”»*'").endswith(tuple(".!?…。！？"))
    return len(text) >= _SHORTEST_NARRATION and is_finished and bool(_FULL_STOP.search(text))


def _may_be_story(text: str) -> bool:
    first = next(filter(str.isalpha, text), "a")
    return not (first.islower() or _ASIDE.search(_QUOTED.sub("", text)))


# Version 11 and later use LevelDB. Opening a store rewrites it, so only a copy is ever opened.

Opener = Callable[[], IO[bytes]]

FILE = re.compile(r"CURRENT|MANIFEST-[0-9]{1,20}|[0-9]{1,20}\.(?:ldb|sst|log)")
_CURRENT = re.compile(rb"\s*(MANIFEST-[0-9]{1,20})\s*")
_TABLE_END = bytes.fromhex("57fb808b247547db")
# Two builds of one library, neither of which has wheels for every Python.
_PLYVEL = "plyvel" if sys.version_info < (3, 13) else "plyvel_next"


class Damaged(Exception):
    """A file of the store is missing, or is not as it was written."""


def is_file(data: bytes) -> bool:
    is_journal = b"!messages!" in data[:40] and min(data[:20]) < ord("\t")
    return is_journal or data.endswith(_TABLE_END) or bool(_CURRENT.fullmatch(data[:40]))


def too_large() -> TooLarge:
    return TooLarge(f"a world's chat can be at most {limits.EXPORT_BYTES // 2**20} MB, unpacked")


def documents(files: Mapping[str, Opener], collection: str) -> list[bytes]:
    """Read the JSON of every document in a collection that has not been deleted."""
    plyvel = _plyvel()
    with TemporaryDirectory(prefix="tuonela-") as copy:
        _copy(files, Path(copy))
        found, size = [], 0
        try:
            with plyvel.DB(copy, paranoid_checks=True) as store:
                for _, value in store.iterator(
                    prefix=f"!{collection}!".encode(), verify_checksums=True
                ):
                    if (size := size + len(value)) > limits.EXPORT_BYTES:
                        raise too_large()
                    found.append(value)
                    check_count(len(found))
        except plyvel.Error as error:
            raise Damaged from error
        return found


def _copy(files: Mapping[str, Opener], folder: Path) -> None:
    for name in filter(FILE.fullmatch, files):
        with files[name]() as source, (folder / name).open("wb") as target:
            copyfileobj(source, target)
    # The library opens whatever path this file holds, and Git may have changed its line end.
    current = folder / "CURRENT"
    if not (manifest := current.exists() and _CURRENT.fullmatch(current.read_bytes())):
        raise Damaged
    current.write_bytes(manifest[1] + b"\n")


def _plyvel() -> Any:
    try:
        return import_module(_PLYVEL)
    except ImportError:
        raise malformed(
            "this is Foundry's LevelDB store, which needs one more library. "
            'In Tuonela\'s own folder, run: pip install ".[foundry]"'
        ) from None


# A world's folder or zip is packed into one JSON file of its messages and its users' names.

PACKED = b'{"foundry-world":'

_NEDB = ("messages.db", "chat.db")  # the newer first
_ASSISTANT = 3  # The roles from this one up are game masters'.
_BAD_ZIP = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


class _File(NamedTuple):
    size: int
    open: Opener


class _Named(msgspec.Struct):
    """The fields that we read of a user or a world. A user's password is never decoded."""

    id: str = msgspec.field(name="_id", default="")
    name: str = ""
    title: str = ""
    role: Any = None


def from_folder(folder: Path) -> bytes | None:
    """Pack a world's folder, or its `data` or `messages` folder. Any other gives `None`."""
    folder = folder.resolve()
    if _is_store(folder):
        data, stores = folder.parent, [folder]
    else:
        data = folder / "data" if (folder / "data").is_dir() else folder
        stores = [data / "messages"]
    paths = [data.parent / "world.json", *(data / name for name in (*_NEDB, "users.db"))]
    paths += (path for store in (*stores, data / "users") for path in store.glob("*"))
    try:
        files = {
            PurePath(path): _File(path.stat().st_size, partial(FileIO, path))
            for path in paths
            if path.is_file()
        }
        found = [folder] if stores == [folder] else _chats(files)
        if not found and data.name == "data" and any(_has_other_stores(data)):
            found = [data / _NEDB[0]] if data.parent / "world.json" in files else []
        return _packed(files, found[0]) if found else None
    except OSError as error:
        raise malformed(f"this world cannot be read ({error}). Stop Foundry first") from None


def is_zip(data: bytes) -> bool:
    """Whether it is a zip, even a cut-off one, that names a store of messages."""
    marks = (b"MANIFEST-", b"messages/0", b"messages.db", b"chat.db")
    return data.startswith(b"PK\x03\x04") and any(mark in data for mark in marks)


def from_zip(data: bytes) -> bytes:
    # Opening a zip lists all of its files, so they are counted first, by the mark that each has.
    if data.count(b"PK\x01\x02") > limits.ZIPPED_FILES:
        raise TooLarge(
            f"a zip can hold at most {limits.ZIPPED_FILES:,} files. Zip only the data folder"
        )
    try:
        with ZipFile(BytesIO(data)) as zipped:
            files: dict[PurePath, _File] = {
                PurePosixPath(member.filename.replace("\\", "/")): _File(
                    member.file_size, partial(_member, zipped, member)
                )
                for member in zipped.infolist()
                if not member.filename.endswith(("/", "\\"))
            }
            found = _chats(files) or _stores(files)
            if len(found) != 1:
                raise malformed(
                    f"this zip holds the chat of {len(found) or 'no'} Foundry worlds. "
                    "Zip one world's folder, or its data folder"
                )
            return _packed(files, found[0])
    except _BAD_ZIP:
        raise malformed("this zip is damaged, cut off or has a password. Zip it again") from None


def _member(zipped: ZipFile, member: ZipInfo) -> IO[bytes]:
    # Only with these does `zipfile` unpack no more than the size that is declared.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise malformed("this zip has an unusual compression. Zip it again, with Deflate")
    return zipped.open(member)


def _has_other_stores(data: Path) -> Iterator[bool]:
    """Say of each entry whether it is a store. Any store identifies a world that has no chat."""
    return (path.suffix == ".db" or _is_store(path) for path in data.iterdir())


def _is_store(folder: Path) -> bool:
    return any(folder.glob("MANIFEST-[0-9]*")) or any(folder.glob("[0-9]*.ldb"))


def _stores(paths: Iterable[PurePath]) -> list[PurePath]:
    own = (path for path in paths if FILE.fullmatch(path.name) and path.suffix != ".log")
    folders = {path.parent for path in own}
    return sorted(folder for folder in folders if folder.name not in ("lost", "users"))


def _chats(files: Mapping[PurePath, _File]) -> list[PurePath]:
    """Find each world's chat store. An upgraded world's old NeDB files are passed over."""
    in_worlds = (
        path
        for name in reversed(_NEDB)
        for path in files
        if path.name == name
        and (path.with_name("users.db") in files or path.parent.parent / "world.json" in files)
    )
    found = {path.parent: path for path in sorted(in_worlds, key=lambda path: files[path].size > 0)}
    found |= {store.parent: store for store in _stores(files) if store.name == "messages"}
    return list(found.values())


def _packed(files: Mapping[PurePath, _File], chat: PurePath) -> bytes:
    is_nedb = chat.name in _NEDB
    users, about = chat.parent / ("users.db" if is_nedb else "users"), chat.parent.parent
    about /= "world.json"
    files = {
        path: file
        for path, file in files.items()
        if path in (chat, users, about)
        or (path.parent in (chat, users) and FILE.fullmatch(path.name))
    }
    if sum(file.size for file in files.values()) > limits.EXPORT_BYTES:
        raise too_large()
    try:
        messages = b",".join(_documents(files, chat, "messages"))
    except Damaged:
        raise malformed(
            "this world's messages folder is damaged or incomplete. "
            "Stop Foundry, and copy the whole folder again"
        ) from None
    names, masters, title = {}, {}, ""
    # The chat is worth having even without these.
    with suppress(Damaged, Refused):
        for document in _documents(files, users, "users"):
            user = decode_json(document, _Named)
            names[user.id] = user.name
            masters[user.id] = isinstance(user.role, int) and user.role >= _ASSISTANT
    with suppress(KeyError, Refused):
        title = decode_json(_text(files[about]), _Named).title
    has_log = is_nedb or any(path.parent == chat and path.suffix == ".log" for path in files)
    game_masters = [user for user, is_master in masters.items() if is_master]
    head = {"title": title, "users": names, "game_masters": game_masters, "has_log": has_log}
    return b'%b%b,"messages":[%b]}' % (PACKED, msgspec.json.encode(head), messages)


def _documents(files: Mapping[PurePath, _File], store: PurePath, name: str) -> Iterator[bytes]:
    if store.suffix == ".db":
        return _lines(_text(files[store]) if store in files else b"")
    inside = {path.name: file.open for path, file in files.items() if path.parent == store}
    return iter(documents(inside, name))


def _lines(text: bytes) -> Iterator[bytes]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            decode_json(line, msgspec.Raw, number)  # Each must be one record, and whole.
            yield line


def _text(file: _File) -> bytes:
    read, feeds, returns = BytesIO(), 0, 0
    with file.open() as source:
        # Piece by piece, so that a file of countless records is refused before it is unpacked.
        while piece := source.read(2**23):
            feeds, returns = feeds + piece.count(b"\n"), returns + piece.count(b"\r")
            check_count(max(feeds, returns))
            check_json(piece)
            read.write(piece)
    return as_utf8(read.getvalue(), None)[0]
