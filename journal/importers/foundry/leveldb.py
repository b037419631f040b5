"""The store of version 11 and later. Opening one rewrites it, so only a copy is ever opened."""

import re
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from journal import limits
from journal.errors import TooLarge
from journal.importers.chat.message import malformed
from journal.importers.parsing.decoding import check_count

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
