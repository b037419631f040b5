"""Where a draft came from, and the book as it then stood."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from hashlib import blake2s
from operator import xor
from typing import NamedTuple

from journal import NotFound, Replay
from journal.engine.names import SPECTATOR
from journal.errors import Refused, refusal
from journal.logfile.frontmatter import Field
from journal.logfile.header import Edition
from journal.manuscript.edits import Edits
from projections.manuscript.blocks import in_a_draft
from projections.manuscript.editing import Edited
from projections.manuscript.lines import Line, lines_of
from projections.manuscript.manuscript import Manuscript
from projections.publishing.compose import compose
from projections.story.document import Telling

_ID = 8  # characters of a session's id: enough within one book
_ORIGIN = re.compile(
    r"r([0-9]{1,9})(?:\+([0-9]{1,18}))? ([0-9a-f]{16})((?: \w+\.[0-9]{1,9}\.[0-9]{1,9})++)"
)


class Origin(NamedTuple):
    revision: int
    clock: int  # of the last revision of another book that bears on this one, or 0
    tally: int  # of its keys
    editions: dict[str, Edition]

    @classmethod
    def of(cls, manuscript: Manuscript, lines: Iterable[Line]) -> "Origin":
        keys = tally(line.key for line in lines)
        return cls(manuscript.revision, manuscript.clock_elsewhere, keys, _editions(manuscript))

    @classmethod
    def read(cls, field: Field) -> "Origin":
        if not (found := _ORIGIN.fullmatch(" ".join(field.value.split()).strip("\"'"))):
            raise refusal("“drafted” was changed; put it back as it was", field.line, "DRAFT")
        parts = (each.split(".") for each in found[4].split())
        editions = {id: Edition(int(revision), int(steps)) for id, revision, steps in parts}
        return cls(int(found[1]), int(found[2] or 0), int(found[3], 16), editions)

    def __str__(self) -> str:
        editions = (f"{id}.{each.revision}.{each.steps}" for id, each in self.editions.items())
        clock = f"+{self.clock}" if self.clock else ""
        return f"r{self.revision}{clock} {self.tally:016x} {' '.join(editions)}"

    def edits(self, manuscript: Manuscript) -> Edits:
        return manuscript.edits_as_of(self.revision, self.clock)

    def lines(self, manuscript: Manuscript) -> list[Line]:
        """What the draft held, as nearly as can be told. Its tally shows whether that is exact."""
        generated = manuscript.generated.lines
        if self.editions != _editions(manuscript):
            with suppress(NotFound, Refused):
                generated = self._generated(manuscript)
        edited = Edited(generated, self.edits(manuscript), manuscript.record, manuscript.stream.id)
        return in_a_draft(edited.lines)

    def _generated(self, manuscript: Manuscript) -> list[Line]:
        archive, ids = manuscript.archive, {id[:_ID]: id for id in manuscript.record.sessions}
        replays = [
            archive.replay(ids[id], step=each.steps, revision=each.revision, viewer=SPECTATOR)
            for id, each in self.editions.items()
            if id in ids
        ]
        subject = replays[0] if replays and manuscript.holder == "session" else replays
        return list(lines_of(compose(archive, subject, manuscript.character, Telling())))


def tally(keys: Iterable[str]) -> int:
    """In any order. Those deleted from a draft must make up what those left in it lack."""
    digests = (blake2s(key.encode(), digest_size=8).digest() for key in keys)
    return reduce(xor, map(int.from_bytes, digests), 0)


def _editions(manuscript: Manuscript) -> dict[str, Edition]:
    subject = manuscript.subject
    if isinstance(subject, Replay):
        return {subject.session[:_ID]: subject.edition}
    return {
        each.session[:_ID]: Edition(each.entry["revision"], each.entry["steps"])
        for each in subject.chronicles
    }
