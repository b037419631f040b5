"""Bringing a folder up to date with a publication, and leaving all else in it alone."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import starmap
from pathlib import Path, PureWindowsPath

import msgspec

from api.publication.output import Output, Sources
from api.publication.receipts import Receipts, mark_of
from journal import Conflict

MANIFEST = ".tuonela-published.json"
_DRAFTS = ".tuonela-drafts"
_WHOLE = ""  # the name of the part that holds all others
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


class Folder(Output):
    """New files wait as drafts until all are made, so that a failure changes nothing."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = self._read_manifest()
        self._store = Receipts(root)
        self._receipts, self._renewed = self._store.load(), dict[str, set[str]]()
        self._wanted: dict[str, str] = {}  # hashes, by path
        self._found: dict[str, str | None] = {}
        self._making: list[set[str]] = []  # the receipt of each part, since one may have parts

    def write(self, path: str, content: bytes) -> None:
        wanted = _hash(content)
        # What only seems to be in place may be an old name's file, on a disk that ignores case.
        is_ours = self.manifest and path in self.manifest.files
        if not self.has(path) and not (is_ours and self._hash_of(path) == wanted):
            (self.root / _DRAFTS).mkdir(parents=True, exist_ok=True)
            self._draft_of(path).write_bytes(content)
        self._want({path: wanted})

    def has(self, path: str) -> bool:
        return path in self._wanted

    def part(self, name: str, sources: Sources | None, make: Callable[[], None]) -> None:
        if sources is None:
            make()
            return
        key = self._store.digest(name, sources())
        self._making.append(set())
        if (files := self._still_whole(key)) is not None:
            self._want(files)
        else:
            make()
        self._renewed[key] = self._making.pop()

    def update(
        self,
        make: Callable[[], None],
        campaign: str | None,
        state: Sources | None = None,
        *,
        is_editable: bool = True,
    ) -> Outcome:
        """Bring the folder up to date with what `make` writes to it, unless `state` is as it was.

        A file of ours that someone has changed is never replaced. It counts as `kept` once it is
        out of date, or at once unless the publication `is_editable`.
        """
        self._erase_drafts()  # a killed publication leaves them
        before = state and state()
        try:
            self.part(_WHOLE, state and (lambda: before), make)
            outcome = self._replace(campaign, is_editable=is_editable)
        finally:
            self._erase_drafts()
        # After a write in the meantime, a part may be older than its sources say.
        is_as_it_was = self._renewed.items() <= self._receipts.items()
        if state and state() == before and not is_as_it_was:
            self._store.save(self._renewed)
        return outcome

    def _want(self, files: dict[str, str]) -> None:
        self._wanted |= files
        for receipt in self._making:
            receipt.update(starmap(mark_of, files.items()))

    def _still_whole(self, key: str) -> dict[str, str] | None:
        """Find the files that a receipt lists, with their hashes, if all are as they were made."""
        marks = self._receipts.get(key)
        if marks is None or not marks <= self._ours.keys():
            return None
        files = dict(self._ours[mark] for mark in marks)
        is_whole = all(self._hash_of(path) == hash for path, hash in files.items())
        return dict(sorted(files.items())) if is_whole else None

    @cached_property
    def _ours(self) -> dict[str, tuple[str, str]]:
        """Each file that we wrote and its hash, by its mark."""
        files = self.manifest.files.items() if self.manifest else ()
        return {mark_of(path, hash): (path, hash) for path, hashes in files for hash in hashes}

    def _replace(self, campaign: str | None, *, is_editable: bool) -> Outcome:
        ours = dict(self.manifest.files) if self.manifest else {}
        outcome = Outcome()

        def may_replace(path: str) -> bool:
            found = self._found[path] = self._look_at(path)  # it may have changed by now
            return found is None or found in ours.get(path, ())

        # Removals come first, since on some disks an old name and a new one are the same file.
        for path in sorted(ours.keys() - self._wanted.keys()):
            if not may_replace(path):
                outcome.kept.append(path)
                continue
            if self._hash_of(path):
                self._remove(path)
                outcome.removed.append(path)
            del ours[path]
        fresh = {}
        for path, wanted in self._wanted.items():
            if path in ours and self._hash_of(path) == wanted:
                outcome.unchanged += 1
                ours[path] = [wanted]
            elif may_replace(path):
                fresh[path] = wanted
            elif ours.get(path) == [wanted] and is_editable:
                outcome.unchanged += 1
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
            self._place(path)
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
            (self.root / _DRAFTS).mkdir(parents=True, exist_ok=True)
            self._draft_of(MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
            self._place(MANIFEST)
            self.manifest = manifest

    def _hash_of(self, path: str) -> str | None:
        if path not in self._found:
            self._found[path] = self._look_at(path)
        return self._found[path]

    def _look_at(self, path: str) -> str | None:
        """Hash a file, or return None if its place is free. A symbolic link is never followed."""
        place = self.root
        for part in path.split("/"):
            if place.is_file() or (place := place / part).is_symlink():
                return _NOT_A_FILE
            if not place.exists():
                return None
        return _hash(place.read_bytes()) if place.is_file() else _NOT_A_FILE

    def _draft_of(self, path: str) -> Path:
        return self.root / _DRAFTS / _hash(path.encode())

    def _place(self, path: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        self._draft_of(path).replace(self.root / path)

    def _erase_drafts(self) -> None:
        shutil.rmtree(self.root / _DRAFTS, ignore_errors=True)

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
