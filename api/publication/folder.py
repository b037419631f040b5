"""The files of a publication: their names, and bringing a folder up to date with them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import TypeVar

import msgspec

from journal import Conflict
from journal.filenames import file_name

# Names of files that are valid on every system, and differ even where case is ignored.

Key = TypeVar("Key")

_MOST_LETTERS = 60
_SUFFIXES = {"image/jpeg": "jpg", "image/png": "png"}


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """Make a name fit for an address. The letters help a reader, and the digest keeps it unique."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join([*re.findall(r"[a-z0-9]+", letters[:24]), digest(name)])


def picture_name(picture: bytes, media_type: str) -> str:
    return f"{sha256(picture).hexdigest()[:16]}.{_SUFFIXES[media_type]}"


def note_names(titles: Mapping[Key, str]) -> dict[Key, str]:
    """Give each title a file name of its own.

    Titles that would share one all get a suffix, so that none inherits the file of one that goes.
    """
    names = {key: _stem(title) for key, title in titles.items()}
    while True:
        uses = Counter(map(_as_a_disk_compares, names.values()))
        shared = [key for key, name in names.items() if uses[_as_a_disk_compares(name)] > 1]
        if not shared:
            return names
        for key in shared:
            names[key] += f" ({digest(repr(key))[:6]})"


def _stem(title: str) -> str:
    plain = unicodedata.normalize("NFKC", title).replace("'", "’")
    return file_name(plain[:_MOST_LETTERS], "md").removesuffix(".md")


def _as_a_disk_compares(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper().casefold())


# Bringing a folder up to date with a publication, and leaving all else in it alone.

MANIFEST = ".tuonela-published.json"
_DRAFT = ".tuonela-draft"
_NOT_A_FILE = "not a file"


class Manifest(msgspec.Struct):
    """Lists the files that we wrote, with their hashes. A file has two while it is replaced."""

    campaign: str | None
    files: dict[str, list[str]]


@dataclass
class Outcome:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    kept: list[str] = field(default_factory=list)  # in the way, and someone else's work


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = self._read_manifest()

    def update(self, files: Mapping[str, bytes], campaign: str | None) -> Outcome:
        (self.root / _DRAFT).unlink(missing_ok=True)  # a killed publication leaves it
        ours = dict(self.manifest.files) if self.manifest else {}
        outcome = Outcome()
        # Removals come first, since on some disks an old name and a new one are the same file.
        for path in sorted(ours.keys() - files.keys()):
            found = self._hash_of(path)
            if found in ours[path]:
                self._remove(path)
                outcome.removed.append(path)
            elif found:
                outcome.kept.append(path)
                continue
            del ours[path]
        fresh = {}
        for path, content in files.items():
            wanted, found, known = _hash(content), self._hash_of(path), ours.get(path, [])
            if found and known == [wanted]:
                outcome.unchanged += 1
            elif found is None or found in known:
                fresh[path] = wanted
            else:
                outcome.kept.append(path)
        if outcome.kept and not self.manifest:
            raise Conflict(
                f"{self.root / outcome.kept[0]} is in the way, and Tuonela did not write it."
                " Nothing was published; move it, or choose another folder"
            )
        both = {path: [*ours.get(path, ()), wanted] for path, wanted in fresh.items()}
        self._record(Manifest(campaign, ours | both))
        for path in fresh:
            self._write(path, files[path])
            outcome.written.append(path)
        self._record(Manifest(campaign, ours | {path: [wanted] for path, wanted in fresh.items()}))
        return outcome

    def _read_manifest(self) -> Manifest | None:
        path = self.root / MANIFEST
        if not path.exists():
            return None
        with suppress(msgspec.DecodeError):
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
            if all(map(_stays_inside, manifest.files)):
                return manifest
        raise Conflict(
            f"{path} is damaged, so Tuonela cannot tell which files it wrote."
            " Publish to an empty folder"
        )

    def _record(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            self._write(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
            self.manifest = manifest

    def _hash_of(self, path: str) -> str | None:
        """Hash a file, or return None if its place is free. A symbolic link is never followed."""
        place = self.root
        for part in path.split("/"):
            if place.is_file() or (place := place / part).is_symlink():
                return _NOT_A_FILE
            if not place.exists():
                return None
        return _hash(place.read_bytes()) if place.is_file() else _NOT_A_FILE

    def _write(self, path: str, content: bytes) -> None:
        target, draft = self.root / path, self.root / _DRAFT
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _remove(self, path: str) -> None:
        (self.root / path).unlink()
        with suppress(OSError):  # at the first folder that is not empty
            for parent in Path(path).parents[:-1]:
                (self.root / parent).rmdir()


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()


def _stays_inside(path: str) -> bool:
    strictest = PureWindowsPath(path)
    return bool(strictest.parts) and not strictest.anchor and ".." not in strictest.parts
