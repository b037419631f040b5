"""The salvage of a damaged SQLite file, by way of a scratch copy of its readable rows."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from journal.maintenance.backup import back_up
from journal.maintenance.backup_format import Manifest
from journal.progress import Progress
from journal.store.sqlite import Sqlite
from journal.store.sqlite_rescue import copy_readable_rows
from journal.streams.repository import StreamStore


def rescue(
    path: Path, store_of: Callable[[Sqlite], StreamStore], out: IO[bytes], progress: Progress
) -> Manifest:
    with TemporaryDirectory() as folder, closing(Sqlite(Path(folder, "rescued.db"))) as copy:
        unread = copy_readable_rows(path, copy)
        return back_up(store_of(copy), out, progress, salvage=True, unread=unread)
