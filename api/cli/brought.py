"""The files and folders on a command line, as things to import."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from api.cli.options import read_file
from api.cli.terminal import tell
from journal import ChatOptions, TuonelaError, limits
from journal.importers import dates, dispatch, folders
from journal.importers.chat.message import Chat, DateOrder
from journal.importers.registry import packed
from journal.logfile.reader import Log
from projections.model.player_text import plural


class Brought(NamedTuple):
    name: str
    read: Callable[[], Log | Chat]  # put off, so that one refusal does not stop the rest
    options: ChatOptions


def brought(
    names: Sequence[str], options: ChatOptions, encoding: str | None, together: bool
) -> Iterator[Brought]:
    files = [each for name in names for each in _unfolded(name, options)]
    if not together:
        batch = _Batch(files, encoding)
        for file in files:
            yield Brought(file.name, partial(batch.read, file), file.options)
        return
    if len(names) == 1 and Path(names[0]).is_dir():
        options = replace(options, title=options.title or Path(names[0]).resolve().name)
    tracks = ((Path(file.name).name, file.content()) for file in files)
    yield Brought(names[0], partial(dispatch.read_tracks, tracks, options, encoding), options)


class _File(NamedTuple):
    """A file, or a folder that is some program's store."""

    name: str
    options: ChatOptions
    fault: TuonelaError | None = None  # found in looking at it, and told in its turn

    def read(self, encoding: str | None) -> Log | Chat:
        title = "" if self.name == "-" else Path(self.name).name
        return dispatch.read_file(self.content(), self.options, encoding, title)

    def content(self) -> bytes:
        if self.fault:
            raise self.fault
        with _looking_into(self.name) as path:
            store = packed(path) if path.is_dir() else None
        return store or read_file(self.name, limits.EXPORT_BYTES)


class _Batch:
    """The files of one import, which settle each other's dates."""

    def __init__(self, files: Sequence[_File], encoding: str | None) -> None:
        self._files, self._encoding = files, encoding
        self._orders: dict[str, tuple[str, DateOrder | None]] = {}
        self._seen: set[str] = set()

    def read(self, file: _File) -> Log | Chat:
        read = self._read(file)
        if isinstance(read, Log) or not read.ambiguous_date:
            return read
        for other in self._files:
            with suppress(TuonelaError, OSError):  # these are told in that file's turn
                # A pipe can be read only once, so it is not read early.
                if other.name not in self._seen and Path(other.name).is_file():
                    self._read(other)
        return dates.by_neighbours(read, self._orders.values())

    def _read(self, file: _File) -> Log | Chat:
        self._seen.add(file.name)
        read = file.read(self._encoding)
        if isinstance(read, Chat):
            self._orders[file.name] = read.program, read.date_order
        return read


def _unfolded(name: str, options: ChatOptions) -> list[_File]:
    """A folder's files, which belong to a campaign of its name."""
    try:
        with _looking_into(name) as folder:
            if not folder.is_dir() or packed(folder):
                return [_File(name, options)]
            contents = list(folders.contents(folder))
    except TuonelaError as error:
        return [_File(name, options, error)]
    if not any(wanted for _, wanted in contents):
        empty = TuonelaError(f"{name}: this folder holds no logs, chats, transcripts or notes")
        return [_File(name, options, empty)]
    if passed := [path.name for path, wanted in contents if not wanted]:
        tell(f"{name}: passed over {plural(len(passed), 'file')} with no text, such as {passed[0]}")
    own = replace(options, campaign=options.campaign or folder.resolve().name)
    return [_File(str(path), own) for path, wanted in contents if wanted]


@contextmanager
def _looking_into(name: str) -> Iterator[Path]:
    try:
        yield Path(name)
    except OSError as error:
        raise TuonelaError(f"{name}: {error.filename} cannot be read: {error.strerror}") from None
