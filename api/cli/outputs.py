"""Writing files, so that each appears whole or not at all, and nothing half written stays."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from journal import TuonelaError

_PARTIAL = ".tuonela-partial"


@contextmanager
def drafted(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A failure spares an earlier file. What a killed command left in the folder is cleared."""
    draft = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}{_PARTIAL}")
    try:
        _sweep(path.parent)
        with _claimed(draft, mode):
            with draft.open("wb") as out:
                yield out
                out.flush()
                os.fsync(out.fileno())
            draft.replace(path)
    except OSError as error:
        raise TuonelaError(f"{path} cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


if sys.platform == "win32":

    @contextmanager
    def _claimed(draft: Path, mode: int) -> Iterator[None]:
        draft.touch(mode)
        yield

    def _remove_unless_claimed(draft: Path) -> None:
        draft.unlink()  # Windows refuses while it is open

else:
    import fcntl

    @contextmanager
    def _claimed(draft: Path, mode: int) -> Iterator[None]:
        """By a lock, which dies with its process."""
        while True:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, mode), "wb") as claim:
                with suppress(OSError):  # a disk without locks is never swept either
                    fcntl.flock(claim, fcntl.LOCK_EX)
                if draft.exists():  # or else it was swept before it was locked
                    yield
                    return

    def _remove_unless_claimed(draft: Path) -> None:
        with draft.open("r+b") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def _sweep(folder: Path) -> None:
    for draft in folder.glob(f"*{_PARTIAL}"):
        with suppress(OSError):
            _remove_unless_claimed(draft)
