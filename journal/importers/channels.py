"""How a chat says which channel it is from: by an id, by a name, or by its file's name."""

import re
from hashlib import sha256
from typing import NamedTuple

from journal.engine.names import fold

_FILE = re.compile(r"file (\w+) part \d+")
_ID_AND_NAME = re.compile(r"(\d+)?(?:(?:^| )(named [0-9a-f]{16}))?")


class Channel(NamedTuple):
    """What a session's header says of its channel. Any of it may be unknown, and is then empty."""

    id: str = ""
    name: str = ""
    file: str = ""  # weak evidence, since unrelated files often have one name

    @classmethod
    def read(cls, written: str) -> "Channel":
        if _FILE.fullmatch(written):
            return cls(file=written)
        if found := _ID_AND_NAME.fullmatch(written):
            return cls(*found.groups(""))
        return cls(name=by_name(fold(written)))

    def differs_from(self, other: "Channel") -> bool:
        """Whether these are certainly two channels. Only ids can show that, since names change."""
        return bool(self.id and other.id) and self.id != other.id

    def is_same_as(self, other: "Channel") -> bool:
        if self.id and other.id:
            return self.id == other.id
        return bool(self.name) and self.name == other.name

    def is_part_with(self, other: "Channel") -> bool:
        """Whether their files are named as two parts of one export."""
        first, second = _FILE.fullmatch(self.file), _FILE.fullmatch(other.file)
        return bool(first and second and first[1] == second[1] and self != other)


def by_name(name: str) -> str:
    """Identify a channel by a digest of its name, since a header would cut a long name short."""
    return f"named {_digest(name)}"


def by_file(name: str, part: int) -> str:
    return f"file {_digest(name)} part {part}"


def _digest(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:16]
