"""A recording and its tracks, before anything in them is heard."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from typing import NamedTuple

from journal.errors import Problem, Refused
from journal.importers.chat.message import malformed
from journal.importers.folder import File


class TrackSpan(NamedTuple):
    """A part of a track, in seconds from the recording's start."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Track(NamedTuple):
    file: File
    speaker: str | None  # none if it holds the whole table


@dataclass(frozen=True, eq=False)
class Recording:
    """Its tracks all start at `began`, which has a zone only if the source gives one."""

    format: str
    title: str | None
    tracks: list[Track]
    began: datetime | None = None
    warnings: list[Problem] = field(default_factory=list)

    @cached_property
    def digests(self) -> list[str]:
        """The hash of each track's file, or nothing for one that cannot be read."""
        return [_digest(track.file) for track in self.tracks]

    @property
    def key(self) -> str:
        """Every copy has this, however it is named or zipped. It is stored, so it cannot change.

        Each download from Craig may have other files, but all give one start, to the millisecond.
        """
        start = self.began if self.format == "craig" else None
        marks = [start.isoformat()] if start else sorted(self.digests)
        return sha256(" ".join(marks).encode()).hexdigest()[:32]


def _digest(file: File) -> str:
    digest = sha256()
    try:
        with file.open() as source:
            while block := source.read(2**20):
                digest.update(block)
    except Refused:
        return ""
    return digest.hexdigest()


def require_audio() -> None:
    if not (find_spec("av") and find_spec("faster_whisper")):
        raise malformed(f"this is a recording. To transcribe it, {how_to_add_audio()}")


def how_to_add_audio() -> str:
    """Name the extra's own libraries. Asking pip for Tuonela by name could fetch a stranger's."""
    from importlib.metadata import requires  # slow to load

    needs = (line.partition(";") for line in requires("tuonela") or ())
    libraries = (f'"{need.strip()}"' for need, _, marker in needs if "audio" in marker)
    return f"run this in Tuonela's Python environment: pip install {' '.join(libraries)}"
