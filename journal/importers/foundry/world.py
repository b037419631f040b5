"""A world's folder, or a zip of it, as one JSON file of its messages and names."""

import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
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

from journal import limits
from journal.errors import Refused, TooLarge
from journal.importers.chat.message import malformed
from journal.importers.parsing import as_utf8, check_count, check_json, decode_json

# The store of version 11 and later. Opening one rewrites it, so only a copy is ever opened.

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
    """The JSON of each that has not been deleted."""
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


# A world's folder, or a zip of it, as one JSON file: its messages, and who its users are.

PACKED = b'{"foundry-world":'

_NEDB = ("messages.db", "chat.db")  # the newer first
_ASSISTANT = 3  # The roles from this one up are game masters'.
_BAD_ZIP = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


class _File(NamedTuple):
    size: int
    open: Opener


class _Named(msgspec.Struct):
    """A user's record also holds a password, which goes no further than this."""

    id: str = msgspec.field(name="_id", default="")
    name: str = ""
    title: str = ""
    role: Any = None


def from_folder(folder: Path) -> bytes | None:
    """Given a world, its `data` or its `messages`."""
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
    """Whether it is a zip that names a store, even one that is cut off."""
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
                PurePosixPath(each.filename.replace("\\", "/")): _File(
                    each.file_size, partial(_member, zipped, each)
                )
                for each in zipped.infolist()
                if not each.filename.endswith(("/", "\\"))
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
    """By these a world is known though it has no chat at all."""
    return (path.suffix == ".db" or _is_store(path) for path in data.iterdir())


def _is_store(folder: Path) -> bool:
    return any(folder.glob("MANIFEST-[0-9]*")) or any(folder.glob("[0-9]*.ldb"))


def _stores(paths: Iterable[PurePath]) -> list[PurePath]:
    own = (path for path in paths if FILE.fullmatch(path.name) and path.suffix != ".log")
    folders = {path.parent for path in own}
    return sorted(each for each in folders if each.name not in ("lost", "users"))


def _chats(files: Mapping[PurePath, _File]) -> list[PurePath]:
    """Each world's. One that was upgraded still has its older files, which are out of date."""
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
