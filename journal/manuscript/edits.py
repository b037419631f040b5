"""Which edits are in force in a book.

A campaign has one manuscript. Each revision is stored with the session or campaign whose book it
was made in, and a book reads them all. So nothing has to move when a session changes its campaign.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from journal.manuscript import events as m


class Revision(NamedTuple):
    """A revision that was not undone. `is_own` says that it was made in the book being read."""

    opened: m.ManuscriptOpened
    number: int
    revised: m.Revised
    is_own: bool = False

    def with_edits(self, edits: Iterable[m.Edit]) -> "Revision":
        return self._replace(revised=replace(self.revised, edits=tuple(edits)))

    def shared_with(self, sessions: Collection[str]) -> "Revision":
        """Keep only the edits that hold in another book, which covers these sessions."""

        def holds(edit: m.Edit) -> bool:
            match edit:
                case m.Cut(at):
                    return is_shared(at) and at.sessions[0] in sessions
                case m.Reworded(at):
                    return is_shared(at) and all(session in sessions for session in at.sessions)
            return isinstance(edit, m.Restored)

        return self.with_edits(filter(holds, self.revised.edits))


def steps_told(at: m.Anchor) -> list[str]:
    """List the steps that a passage takes its keys from."""
    return [step for key in at.keys if (step := key.partition(".")[0]) in at.steps]


def role_of(key: str) -> str:
    """Get a key's role without its number: `prose` from `s1f….prose.2`."""
    return re.split(r"[.-]", key.partition(".")[2])[0]


def is_heading(at: m.Anchor) -> bool:
    return ".chapter" in at.keys[0]


def is_paragraph(key: str) -> bool:
    """Tell whether a key is that of a paragraph of a step's own words."""
    return role_of(key) == "prose" and ".chapter" not in key


def is_shared(at: m.Anchor) -> bool:
    """Tell whether a passage comes from the record. A heading does if its scene had a title."""
    return bool(at.quoted if is_heading(at) else steps_told(at))


class Edits:
    """The last edit of each passage. One that joins several sentences is under each one's key."""

    def __init__(self, revisions: Iterable[Revision]) -> None:
        self.cut: dict[str, m.Cut] = {}
        self.reworded: dict[str, m.Reworded] = {}
        self.recalled: dict[str, m.Recalled] = {}
        self.added: dict[str, m.Added] = {}
        self.matter: dict[m.Matter, str] = {}
        self.made_in: dict[m.Cut | m.Reworded, Revision] = {}
        for revision in revisions:
            for edit in revision.revised.edits:
                self._take(edit, revision)

    def __bool__(self) -> bool:
        return any((self.cut, self.reworded, self.recalled, self.added, self.matter))

    def of_passages(self) -> list[m.Cut | m.Reworded]:
        """List the rewordings and then the cuts, each once."""
        edits: list[m.Cut | m.Reworded] = [*self.reworded.values(), *self.cut.values()]
        return list(dict.fromkeys(edits))

    def cuts(self, cut: m.Cut, step_id: str) -> bool:
        """Whether a cut still holds for one of its steps, since a part may have been restored."""
        keys = [key for key in cut.at.keys if key.startswith(f"{step_id}.")] or cut.at.keys
        return any(key in self.cut for key in keys)

    def _take(self, edit: m.Edit, revision: Revision) -> None:
        match edit:
            case m.Cut(at):
                self.cut |= dict.fromkeys(at.keys, edit)
                self.made_in[edit] = revision
            case m.Reworded(at):
                for key in at.keys:
                    self._uncut(key, revision)
                    self._unword(key, revision)
                if not any(key in self.reworded for key in at.keys):
                    self.reworded |= dict.fromkeys(at.keys, edit)
                    self.made_in[edit] = revision
            case m.Recalled(at):
                self._uncut(at.keys[0], revision)
                self.recalled[at.keys[0]] = edit
            case m.Added(key):
                self.added[key] = edit
            case m.Restored(key, "cut"):
                self._uncut(key, revision)
            case m.Restored(key):
                self._unword(key, revision)
            case m.MatterSet(field, str(text)):
                self.matter[field] = text
            case m.MatterSet(field):
                self.matter.pop(field, None)

    def _uncut(self, key: str, revision: Revision) -> None:
        if (edit := self.cut.get(key)) and _reaches(revision, edit.at):
            del self.cut[key]

    def _unword(self, key: str, revision: Revision) -> None:
        if (edit := self.reworded.get(key)) and _reaches(revision, edit.at):
            for own_key in edit.at.keys:
                del self.reworded[own_key]


def _reaches(revision: Revision, at: m.Anchor) -> bool:
    """Tell whether a revision may replace an edit. A session's cannot touch other sessions'."""
    if revision.is_own:
        return True
    return is_shared(at) and (revision.opened.holder == "campaign" or len(at.sessions) == 1)
