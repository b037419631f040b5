"""Writing files whole or not at all, and replacing only what can be made again."""

import os
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import IO

import click

import journal
import projections
from api.cli.options import Command, open_archive, read_file
from api.cli.terminal import tell
from journal import Conflict, TuonelaError, limits
from journal.logfile.log import read_log

_PARTIAL = ".tuonela-partial"
_SQLITE = b"SQLite format 3\0"


@contextmanager
def drafted(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Write to a draft that replaces `path` once it is whole. Remove drafts of killed commands."""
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
        """Lock the draft so that no other command removes it. The lock dies with this process."""
        while True:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, mode), "wb") as claim:
                with suppress(OSError):  # on a disk without locks, no draft is ever removed
                    fcntl.flock(claim, fcntl.LOCK_EX)
                if draft.exists():  # another command may have removed it before it was locked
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


# Writing a document for `-o`, without replacing anything that could not be made again.


def output_options(command: Command) -> Command:
    force = click.option("--force", is_flag=True, help="Replace a file that cannot be made again.")
    path = click.Path(path_type=Path)
    return click.option("-o", "--output", type=path, help="Write to this file.")(force(command))


def write_files(files: Mapping[Path, bytes], *, force: bool, is_record: bool = False) -> None:
    """Write all the files, or none if one of them would replace somebody's work.

    A log `is_record`. It may outlive its session, so no receipt allows it to be replaced later.
    """
    for path, content in files.items():
        if not path.is_file():
            continue
        if _read(path, len(_SQLITE)).startswith(_SQLITE):
            raise Conflict(f"{path} is a database, and was kept; choose another name")
        if not force and not _can_be_made_again(path, content):
            raise Conflict(
                f"{path} may hold work that Tuonela cannot make again, and was kept; "
                "choose another name, or pass --force to replace it"
            )
    for path, content in files.items():
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device
        else:
            with drafted(path) as out:
                out.write(content)
            if not is_record:
                _keep_receipt(path, content)
        tell(f"Wrote {path}")


def pictures_beside(file: Path) -> Callable[[str], bytes | None]:
    def picture(name: str) -> bytes | None:
        path = file.absolute().parent / name
        return _read(path, limits.PICTURE_BYTES) if path.is_file() else None

    return picture


def _read(path: Path, most: int) -> bytes:
    return read_file(str(path.absolute()), most)


def _can_be_made_again(path: Path, content: bytes) -> bool:
    if _read(path, len(content)) in (content, b"") or _matches_receipt(path):
        return True
    # A log and a draft both open with front matter, in whatever encoding an editor saved them.
    if b"---" not in _read(path, 64).replace(b"\0", b""):
        return False
    for is_stored in (_is_stored_log, _is_stored_draft):
        with suppress(TuonelaError):
            if is_stored(path):
                return True
    return False


def _is_stored_log(path: Path) -> bool:
    """Whether the file is an unedited export, or says exactly what its session says now."""
    text = _read(path, limits.SESSION_BYTES)
    stamp = read_log(text).stamp
    if not (stamp.id and stamp.exported_at):
        return False
    session = open_archive().examined(stamp.id)
    if session.damage:
        return False
    exported = session.replay(stamp.exported_at.revision).at(stamp.exported_at.steps)
    if journal.export(exported).encode() == text:
        return True
    return journal.check(text, as_played=True).digest == session.digest


def _is_stored_draft(path: Path) -> bool:
    text = _read(path, limits.DRAFT_BYTES)
    tried = projections.revise(open_archive(), text, pictures=pictures_beside(path), dry_run=True)
    return not (tried.changes or tried.warnings)  # a warning may be of a note that is not read


# A book cannot show by itself that nobody has edited it. So a hash of each is kept as a receipt,
# in the user's data folder. Losing a receipt costs no more than one --force.


def _receipt_for(path: Path) -> Path:
    from platformdirs import user_data_path  # slow to load

    name = sha256(os.fsencode(path.resolve())).hexdigest()
    return user_data_path("tuonela", appauthor=False) / "written" / name


def _receipt_text(digest: str) -> bytes:
    """Hash a book's digest with its archive's location: only that archive can make it again."""
    archive = open_archive()
    # A server is known by its name, which holds no password.
    where = archive.name if "://" in archive.location else archive.location
    return sha256(os.fsencode(f"{digest} {where}")).hexdigest().encode()


def _keep_receipt(path: Path, content: bytes) -> None:
    with suppress(OSError):
        receipt = _receipt_for(path)
        receipt.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        receipt.parent.mkdir(exist_ok=True)
        receipt.write_bytes(_receipt_text(sha256(content).hexdigest()))


def _matches_receipt(path: Path) -> bool:
    try:
        receipt = _receipt_for(path).read_bytes()
        with path.open("rb") as file:
            return receipt == _receipt_text(file_digest(file, "sha256").hexdigest())
    except OSError:
        return False
