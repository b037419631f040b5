"""A book's lines with its edits made, and the edits that no longer have a place in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.source import split_source
from journal.manuscript import events as m
from journal.manuscript.edits import Edits, is_heading, role_of
from projections.manuscript.lines import Line
from projections.manuscript.record import Behind, Record, holds, quotes
from projections.model.player_text import literal, one_line
from projections.story.document import Passage

_CHANGED = "its step was reworded or decided again"
_PARTLY_CUT = "a part of it was cut where it stands alone"
_REPEATS = "it repeats the old words of a passage that was reworded"
_GONE = {"removed": "its step was removed", "private": "its step was made private"}
QUOTES = "it holds words that are private in the record"


class SetAside(Struct, frozen=True):
    """An edit that is in no book."""

    key: str
    text: str
    why: str


class Edited:
    def __init__(
        self, generated: Sequence[Line], edits: Edits, record: Record, stream: str
    ) -> None:
        self.set_aside: list[SetAside] = []
        self._edits, self._record, self._stream = edits, record, stream
        placed = list(self._with_added(self._with_recalled(generated)))
        self._passages = {key: line.passage for line in placed for key in line.passage.keys}
        self._told: set[m.Reworded] = set()
        lines = [self._cut(self._reworded(line)) for line in placed]
        self._withheld = dict(self._words_withheld())
        self.lines = [self._unless_it_repeats(line) for line in lines]
        self._note_the_lost()

    def _cut(self, line: Line) -> Line:
        cuts = [self._edits.cut.get(key) for key in line.passage.keys]
        if not (cut := next(filter(None, cuts), None)):
            return line
        if self._record.standing(cut.at) == "changed":
            return replace(line, mark="cut", look=_CHANGED)
        return replace(line, mark="cut", look=None if all(cuts) else _PARTLY_CUT)

    def _reworded(self, line: Line) -> Line:
        """Sentences that one book joins may stand apart in another, and be reworded in either."""
        found = dict.fromkeys(filter(None, map(self._edits.reworded.get, line.passage.keys)))
        if not (edits := [edit for edit in found if self._fits(edit, line.passage)]):
            return line
        if not (untold := [edit for edit in edits if edit not in self._told]):
            return replace(line, mark="cut")
        self._told.update(untold)
        is_covered = set(line.passage.keys) <= {key for edit in edits for key in edit.at.keys}
        changed = not is_covered or any(self._record.standing(e.at) == "changed" for e in untold)
        passage = replace(line.passage, text=" ".join(edit.text for edit in untold))
        look = _CHANGED if changed else line.look
        return replace(
            line, passage=passage, mark=line.mark or "reworded", was=line.text, look=look
        )

    def _fits(self, edit: m.Reworded, passage: Passage) -> bool:
        """A rewording that must not be printed is set aside."""
        if why := why_withheld(edit, self._record):
            if (aside := SetAside(edit.at.keys[0], edit.text, why)) not in self.set_aside:
                self.set_aside.append(aside)
            return False
        # A campaign's afterword can say more under a key than a session's does.
        is_own = self._edits.made_in[edit].is_own
        return is_own or set(self._record.anchor(passage).sessions) <= set(edit.at.sessions)

    def _words_withheld(self) -> Iterator[tuple[str, m.Cut | m.Reworded]]:
        """The steps whose words were cut or reworded, each with the edit that did so."""
        for edit in self._edits.of_passages():
            if is_heading(edit.at) or edit.at.keys[0].endswith(".recalled"):
                continue
            if isinstance(edit, m.Reworded) and why_withheld(edit, self._record):
                continue
            passage = self._passages.get(edit.at.keys[0])
            for step_id in edit.at.quoted:
                step = self._record.step(step_id, edit.at.sessions)
                if not step or (passage and not quotes(passage, step.public)):
                    continue
                if isinstance(edit, m.Cut):
                    if self._edits.cuts(edit, step_id):
                        yield step_id, edit
                elif not holds(edit.text, split_source(step.public.words)[0]):
                    yield step_id, edit

    def _unless_it_repeats(self, line: Line) -> Line:
        """An afterword or a margin may give a step's words again, and then goes with them."""
        passage = line.passage
        if line.mark or line.part != "passage":
            return line
        for step_id in passage.step_ids:
            if not (edit := self._withheld.get(step_id)):
                continue
            step = self._record.step(step_id, edit.at.sessions)
            # Each paragraph of a long post is edited on its own.
            is_sibling = role_of(line.key) == role_of(edit.at.keys[0]) == "prose"
            if step and not is_sibling and quotes(passage, step.public):
                look = _REPEATS if isinstance(edit, m.Reworded) else None
                return replace(line, mark="cut", look=look)
        return line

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
            place = known.get(edit.at.keys[0])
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

    def _note_the_lost(self) -> None:
        """Only this book's own, since another book may tell steps that this one does not."""
        for edit in dict.fromkeys(self._edits.reworded.values()):
            keys = edit.at.keys
            is_lost = self._passages.keys().isdisjoint(keys) and keys[0] not in self._edits.cut
            if is_lost and self._edits.made_in[edit].is_own:
                standing = self._record.standing(edit.at)
                why = _GONE.get(standing, "the story no longer tells its step")
                self.set_aside.append(SetAside(keys[0], edit.text, why))


def why_withheld(edit: m.Reworded, record: Record) -> str | None:
    """Why a rewording can be shown nowhere, if that is so."""
    quotes_a_secret = QUOTES if record.gives_away(edit.text) else None
    return _GONE.get(record.standing(edit.at), quotes_a_secret)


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
