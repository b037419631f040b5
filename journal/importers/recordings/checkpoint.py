"""What has been heard of a recording so far, kept on disk so that a killed import can go on.

It holds words that nobody has read yet, so only its owner can open it.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

_KEPT = 7 * 24 * 3600  # seconds for which an import that was given up can be resumed


class Checkpoint:
    """A file with a line for each finished piece of work. `settings` are all that affects those."""

    def __init__(self, key: str, settings: str) -> None:
        self._path = _folder() / f"{key}-{sha256(settings.encode()).hexdigest()[:16]}"
        self._done: dict[str, msgspec.Raw] = {}
        for path in _folder().glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT:
                    path.unlink()
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, msgspec.DecodeError):  # a kill may cut a line short
                    name, result = msgspec.json.decode(line, type=tuple[str, msgspec.Raw])
                    self._done[name] = result

    def __contains__(self, name: str) -> bool:
        return name in self._done

    def result(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        """Return what this work gave in an earlier run, or else do it now."""
        if name in self._done:
            return msgspec.json.decode(self._done[name], type=kind)
        result = work()
        with suppress(OSError):  # a full disk costs only the chance to resume
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)
            with self._path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode((name, result)))
        return result


def forget(key: str = "") -> None:
    """Erase what is kept of one recording, or of all."""
    for path in _folder().glob(f"{key}*"):
        path.unlink(missing_ok=True)


def _folder() -> Path:
    from platformdirs import user_cache_path  # slow to load, and every import loads this module

    return user_cache_path("tuonela") / "heard"
