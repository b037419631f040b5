"""What each part of a published folder was made from, so that it need not be made again.

A digest of the record could confirm a guess at a secret, and its changing would show that there is
one. So receipts are kept in the user's cache, and never in the folder. Losing them costs only time.
A purge does not reach that cache, so they hold nothing but digests: not even a file's name.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import msgspec
from platformdirs import user_cache_path


def mark_of(path: str, hash: str) -> str:
    """Digest a file's name with its content, so that no guess at a name is confirmed."""
    return sha256(ascii((path, hash)).encode()).hexdigest()


class Receipts:
    """A receipt lists the marks of a part's files, under the digest of what they were made from."""

    def __init__(self, folder: Path) -> None:
        name = sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        self._file = user_cache_path("tuonela") / "published" / name / "receipts.json"
        self._program = _program()

    def digest(self, part: str, sources: object) -> str:
        return sha256(ascii((self._program, part, sources)).encode()).hexdigest()

    def load(self) -> dict[str, set[str]]:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, set[str]])
        return {}

    def save(self, receipts: dict[str, set[str]]) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.write_bytes(msgspec.json.encode(receipts))


def _program() -> str:
    """Digest the installed versions, and the files of ours and of games, which may be edited."""
    installed = [path.name for place in sys.path for path in Path(place).glob("*.*-info")]
    plugins = (
        entry for group in ("games", "lenses") for entry in entry_points(group=f"tuonela.{group}")
    )
    packages = {"api", "journal", "projections", *(e.module.partition(".")[0] for e in plugins)}
    files = ((str(path), path.stat()) for name in packages for path in _files_of(name))
    stamps = sorted((path, stat.st_size, stat.st_mtime_ns) for path, stat in files)
    return sha256(ascii((sys.version, sorted(installed), stamps)).encode()).hexdigest()


def _files_of(package: str) -> Iterator[Path]:
    if not (spec := find_spec(package)):
        return
    if spec.origin:
        yield Path(spec.origin)
    for place in spec.submodule_search_locations or ():
        yield from (p for p in Path(place).rglob("*.*") if p.suffix != ".pyc" and p.is_file())
