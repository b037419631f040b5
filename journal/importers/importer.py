"""What an importer is: it knows one program's files, and reads them into a `Chat`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from journal.errors import Problem
from journal.importers.chat.message import Chat
from journal.importers.parsing import DateOrder, as_utf8, head_of

Reader = Callable[[bytes, DateOrder | None], Chat]


@dataclass
class Export:
    """A file as it was brought, with what the archivist said about it."""

    data: bytes
    encoding: str | None = None
    dates: DateOrder | None = None
    name: str = ""  # the file's, without its folder, if that is known
    warnings: list[Problem] = field(default_factory=list)

    @cached_property
    def head(self) -> str:
        """Its start as text, without leading space."""
        return head_of(self.data)

    @property
    def title(self) -> str | None:
        """What its name calls it."""
        return " ".join(PurePath(self.name).stem.replace("_", " ").split()) or None

    def as_utf8(self) -> bytes:
        data, self.warnings = as_utf8(self.data, self.encoding)
        return data


class Fit(IntEnum):
    """Every importer is asked about a file, and the best fit reads it."""

    ANY_TEXT = 0  # nothing speaks against it
    LAST_RESORT = 1  # it is the right sort of file, such as any JSON or any page
    LIKELY = 2  # it has this program's shape, which others may share
    SURE = 3  # it has a mark that only this program writes


class Claim(NamedTuple):
    format: str
    fit: Fit


class Importer(ABC):
    """Registered in the entry point group `tuonela.importers`, which gives it its name."""

    label: str  # the program, as people call it
    formats: Mapping[str, Reader]

    @abstractmethod
    def detect(self, export: Export) -> Claim | None:
        """Which of our formats this is, if any. Asked of other programs' files too, so be quick."""

    def read(self, export: Export, format: str) -> Chat:
        """Readers are given UTF-8. Override this if one needs more, such as the file's name."""
        return self.formats[format](export.as_utf8(), export.dates)

    def pack(self, folder: Path) -> bytes | None:
        """If this folder is the program's store, the one file that stands for it."""
        return None
