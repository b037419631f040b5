"""A book's lines with its edits made, and the edits that no longer have a place in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from journal.manuscript import events as m
from projections.manuscript.lines import Line
from projections.manuscript.record import Behind, Record
from projections.model.player_text import literal, one_line
from projections.story.document import Passage

_CHANGED = "its step was reworded or decided again"
_GONE = {"removed": "its step was removed", "private": "its step was made private"}
QUOTES = "it holds words that are private in the record"


class SetAside(NamedTuple):
    """An edit that is in no book."""

    key: str
    text: str
    why: str


class Edits:
    """Those in force: the last for each passage, of the revisions that were not taken back."""

    def __init__(self, revisions: dict[int, m.Revised]) -> None:
        self.undone: set[int] = set()
        for number, revision in reversed(revisions.items()):
            if revision.undoes and number not in self.undone:
                self.undone.add(revision.undoes)
        self.cut: dict[str, m.Cut] = {}
        self.reworded: dict[str, m.Reworded] = {}
        self.recalled: dict[str, m.Recalled] = {}
        self.added: dict[str, m.Added] = {}
        self.matter: dict[m.Matter, str] = {}
        for number, revision in revisions.items():
            for edit in () if number in self.undone else revision.edits:
                self._take(edit)

    def _take(self, edit: m.Edit) -> None:
        match edit:
            case m.Cut(at):
                self.cut[at.keys[0]] = edit
            case m.Reworded(at):
                self.cut.pop(at.keys[0], None)
                self.reworded[at.keys[0]] = edit
            case m.Recalled(at):
                self.cut.pop(at.keys[0], None)
                self.recalled[at.keys[0]] = edit
            case m.Added(key):
                self.added[key] = edit
            case m.Restored(key) if key in self.cut:
                del self.cut[key]
            case m.Restored(key):
                self.reworded.pop(key, None)
            case m.MatterSet(field, str(text)):
                self.matter[field] = text
            case m.MatterSet(field):
                self.matter.pop(field, None)


class Edited:
    def __init__(
        self, generated: Sequence[Line], edits: Edits, record: Record, stream: str
    ) -> None:
        self.set_aside: list[SetAside] = []
        self._edits, self._record, self._stream = edits, record, stream
        placed = list(self._with_added(self._with_recalled(generated)))
        # A paragraph that was edited whole may since have come apart.
        whole = [e.at for e in edits.cut.values()] + [e.at for e in edits.reworded.values()]
        self._taken_in = {key: at.keys[0] for at in whole for key in at.keys[1:]}
        self._keys = {line.key for line in placed}
        self.lines = [self._changed(line) for line in placed]
        self._note_the_lost({key for line in placed for key in line.passage.keys})

    def _changed(self, line: Line) -> Line:
        keys, edits = line.passage.keys, self._edits
        if reworded := next(filter(None, map(edits.reworded.get, keys)), None):
            line = self._reworded(line, reworded)
        elif self._taken_in.get(line.key) in self._keys:
            return replace(line, mark="cut")
        if cut := edits.cut.get(line.key):
            changed = self._record.standing(cut.at) == "changed"
            return replace(line, mark="cut", look=_CHANGED if changed else None)
        return line

    def _reworded(self, line: Line, edit: m.Reworded) -> Line:
        standing = self._record.standing(edit.at)
        if why := _GONE.get(standing) or (self._record.gives_away(edit.text) and QUOTES):
            self.set_aside.append(SetAside(edit.at.keys[0], edit.text, why))
            return line
        changed = standing == "changed" or not set(line.passage.keys) <= set(edit.at.keys)
        passage = replace(line.passage, text=edit.text)
        look = _CHANGED if changed else line.look
        return replace(
            line, passage=passage, mark=line.mark or "reworded", was=line.text, look=look
        )

    def _with_recalled(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Each goes after the last line of its session that tells an earlier step."""
        wanted: dict[str, list[tuple[int, Line]]] = defaultdict(list)
        for key, edit in self._edits.recalled.items():
            found = self._record.step(edit.at.steps[0], edit.at.sessions)
            if found and (passage := recalled(found)):
                wanted[found.session].append(
                    (found.number, Line("passage", passage, mark="recalled"))
                )
            elif edit.at.sessions[0] in self._record.sessions:
                self.set_aside.append(SetAside(key, "", _GONE["private" if found else "removed"]))
        after: dict[int, list[Line]] = defaultdict(list)
        for session, own in wanted.items():
            told = sorted(self._places(lines, session))
            place = told[0][1] - 1 if told else None
            for number, line in sorted(own, key=lambda each: each[0]):
                while told and told[0][0] <= number:
                    place = told.pop(0)[1]
                if place is not None:
                    after[place].append(line)
        for place, line in enumerate(lines):
            yield from (line, *after.get(place, ()))

    def _places(self, lines: Sequence[Line], session: str) -> Iterator[tuple[int, int]]:
        """The step and the place of each line of a session, but for openings and afterwords."""
        part = "story"
        for place, line in enumerate(lines):
            if line.part != "passage" and (line.part != "chapter" or part == "story"):
                part = line.part
            step_id = line.passage.step_id or next(iter(line.passage.step_ids), None)
            if part == "chapter" and step_id and (found := self._record.step(step_id, [session])):
                yield found.number, place

    def _with_added(self, lines: Iterable[Line]) -> Iterator[Line]:
        lines = list(lines)
        known = {key: line.key for line in lines for key in line.passage.keys}
        after: dict[str, list[Line]] = defaultdict(list)
        for edit in self._edits.added.values():
            standing = self._record.standing(edit.at)
            place = known.get(edit.at.keys[0]) or self._before_the_cut(lines, edit.at)
            if not place and edit.at.sessions[0] in self._record.sessions:
                # If its step is still there, this is only a part of the book.
                follows_another = edit.at.keys[0] in self._edits.added
                if standing != "unchanged" or not (edit.at.steps or follows_another):
                    place = next(filter(None, map(known.get, edit.near)), None)
                if not place:
                    self.set_aside.append(SetAside(edit.key, edit.text, "it has lost its place"))
            if place:
                known[edit.key] = edit.key
                after[place].append(self._added(edit, moved=edit.at.keys[0] not in known))
        waiting = lines[::-1]
        while waiting:
            yield (line := waiting.pop())
            waiting += after.get(line.key, ())  # so the newest is nearest

    def _before_the_cut(self, lines: Sequence[Line], at: m.Anchor) -> str | None:
        """A publication lacks a cut passage, so what was added after it follows an earlier one."""
        cut = (
            self._record.step(step, at.sessions) for step in at.steps if step in self._record.cut
        )
        if not (found := next(filter(None, cut), None)):
            return None
        told = sorted(self._places(lines, found.session))
        earlier = [place for number, place in told if number < found.number]
        return lines[earlier[-1] if earlier else told[0][1] - 1 if told else 0].key

    def _added(self, edit: m.Added, *, moved: bool) -> Line:
        picture = (self._stream, edit.picture) if edit.picture else None
        passage = Passage("picture" if picture else "prose", edit.text, picture=picture)
        passage = replace(passage, keys=(edit.key,), session=edit.at.sessions[0])
        line = Line("chapter" if edit.kind == "chapter" else "passage", passage, mark="added")
        if self._record.gives_away(edit.text):
            blank = replace(passage, text="")
            if edit.key in self._edits.reworded:
                return replace(line, passage=blank)
            self.set_aside.append(SetAside(edit.key, edit.text, QUOTES))
            return replace(line, passage=blank, mark="cut")
        return replace(line, look="the passage that it followed has gone") if moved else line

    def _note_the_lost(self, present: set[str]) -> None:
        for key, edit in self._edits.reworded.items():
            if key not in present and key not in self._edits.cut:
                why = _GONE.get(
                    self._record.standing(edit.at), "the story no longer tells its step"
                )
                self.set_aside.append(SetAside(key, edit.text, why))


def recalled(step: Behind) -> Passage | None:
    """A step that the story left out, in the words that a spectator has of it."""
    seen = step.public
    if not seen.text:
        return None
    words = one_line(seen.words.replace("((", "").replace("))", "").replace("\n\\\n", " "))
    line = literal(seen.line.removeprefix("@"))
    who, _, verb = line.rpartition(" ")
    if words and verb in ("says", "chats", "notes", "narrates"):
        line = "" if who == "table" else f"**{who.strip(chr(34))}:**"
    elif words and line:
        line += ":"
    keys, ids = (f"{seen.id}.recalled",), (seen.id,)
    text = f"{line} {words}".strip()
    return Passage(
        "prose", text, step.number, keys=keys, step_ids=ids, session=step.session, step_id=seen.id
    )
