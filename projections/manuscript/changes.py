"""What an editor asks for, checked against the book as it stands and turned into edits."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from journal import limits
from journal.commands.photographs import cleaned
from journal.engine.names import fold, suggestion
from journal.errors import Conflict, NotFound, TooLarge, check_choice, refusal
from journal.logfile.text import clean
from journal.manuscript import events as m
from journal.manuscript.edits import Edits, is_paragraph, steps_told
from projections.manuscript.editing import SET_ASIDE, Edited, Line, recalled
from projections.manuscript.record import Record
from projections.model.text import CONTROL, one_line
from projections.story.turns import split_label

Action = Literal[
    "cut",
    "reword",
    "restore",
    "add",
    "chapter",
    "picture",
    "cut speaker",
    "recall",
    "set",
    "make private",
]
ACTIONS: tuple[Action, ...] = get_args(Action)
MATTER: tuple[m.Matter, ...] = get_args(m.Matter)

EditsByKey = Mapping[str, Sequence[m.Cut | m.Reworded]]

_NEAR = 6  # An addition remembers this many lines before it, in case its own is removed.


class Change(Struct, frozen=True):
    """One thing that an editor asks for.

    | Action | `key` | Also |
    |---|---|---|
    | cut, restore | A passage or heading | `through` another, for a run |
    | make private | The same, but it amends the record | `through` |
    | reword | The same | `text` |
    | add, chapter, picture | What it follows | `text`, and a `picture` |
    | cut speaker | A name | |
    | recall | The id of a step that was left out | |
    | set | A field of the front matter | `text` or a `picture`; neither takes it away |

    `was` is the text that the editor last saw. Additions with one `key` keep their order.
    """

    action: Action
    key: str
    text: str = ""
    through: str | None = None
    was: str | None = None
    picture: bytes | None = None


def with_clean_pictures(changes: Sequence[Change]) -> tuple[list[str | None], dict[str, bytes]]:
    """Clean the changes' pictures. Return a hash or None for each change, and pictures by hash."""
    pictures = [change.picture and cleaned(change.picture) for change in changes]
    digests = [sha256(picture).hexdigest() if picture else None for picture in pictures]
    pairs = zip(digests, pictures, strict=True)
    return digests, {digest: picture for digest, picture in pairs if digest and picture}


class EditMaker:
    """Turns the changes of one revision into edits."""

    def __init__(self, edited: Edited, edits: Edits, record: Record) -> None:
        self._lines, self._edits, self._record = edited.lines, edits, record
        self._places = {key: n for n, line in enumerate(self._lines) for key in line.passage.keys}
        self._set_aside = {aside.key for aside in edited.set_aside}
        self._last_added: dict[str, str] = {}
        self._placed = edited.placed
        self._anchors: dict[str, m.Anchor] = {}  # of the paragraphs that this revision edits
        self._spared: dict[str, list[str]] = defaultdict(list)  # digests, by an unsure edit's key
        self._retired: set[m.Reworded] = set()

    def edits(self, change: Change, picture: str | None) -> Iterator[m.Edit]:
        check_choice("action", change.action, ACTIONS)
        match change.action:
            case "cut":
                yield from self._cut(self._run(change))
            case "cut speaker":
                yield from self._cut(self._spoken_by(change.key))
            case "restore" if self._is_set_aside(change.key) and not change.through:
                yield m.Restored(change.key)
                if added := self._edits.added.get(change.key):
                    yield m.Cut(m.Anchor((change.key,), added.at.sessions))
            case "restore":
                yield from self._restored(self._run(change))
            case "make private":
                raise refusal("“make private” amends the record, so send it alone", None, "INPUT")
            case "reword":
                [line] = self._run(change)
                text = _text(change.text, plain=line.part != "passage")
                if not text and line.part == "passage" and line.passage.kind != "picture":
                    yield from self._cut([line])
                elif not text and line.part in ("story", "afterword"):
                    raise refusal("this heading needs some words", None, "INPUT")
                elif text != line.text or line.look or line.mark == "cut":
                    yield from self._release(line, self._placed.rewordings)
                    yield from self._release(line, self._placed.cuts)
                    yield self._reworded(line, text)
            case "recall":
                found = self._record.step(change.key, self._record.sessions)
                if not (passage := found and recalled(found)):
                    raise NotFound(
                        f"There is no public step “{change.key}” in this book's sessions"
                    )
                yield m.Recalled(self._record.anchor(passage))
            case "set":
                yield from self._matter(change, picture)
            case _:
                yield self._added(change, picture)

    def steps_behind(self, change: Change) -> dict[str, list[str]]:
        """Find the ids of the steps that a run of passages tells, by session."""
        steps: dict[str, list[str]] = defaultdict(list)
        for line in self._run(change):
            at = self._record.anchor(line.passage)
            is_told = line.part == "passage" and line.passage.kind != "picture"
            sums_up = len(at.steps) > len(at.keys) and not at.quoted
            for step_id in steps_told(at) if is_told and not sums_up else at.quoted:
                step = self._record.step(step_id, at.sessions)
                if step and step_id not in steps[step.session]:
                    steps[step.session].append(step_id)
        if not steps:
            raise refusal("this tells no step of the record, so it can only be cut", None, "INPUT")
        return steps

    def _restored(self, run: list[Line]) -> Iterator[m.Edit]:
        """Undo the cuts in a run. For a single passage that is not cut, undo its rewording."""
        cut = [line for line in run if not self._placed.cuts.keys().isdisjoint(line.passage.keys)]
        for line in cut:
            keys = (key for key in line.passage.keys if not is_paragraph(key))
            yield from (m.Restored(key, "cut") for key in keys if key in self._edits.cut)
            yield from self._release(line, self._placed.cuts)
        if cut or len(run) > 1:
            return
        [line] = run
        if not self._placed.rewordings.keys().isdisjoint(line.passage.keys):
            keys = (key for key in line.passage.keys if not is_paragraph(key))
            reworded = filter(None, map(self._edits.reworded.get, keys))
            yield from map(m.Restored, dict.fromkeys(edit.at.keys[0] for edit in reworded))
            yield from self._release(line, self._placed.rewordings)
        elif line.mark == "cut":
            # It went only because it repeats another passage, and an edit of its own keeps it.
            yield self._reworded(line, line.text)

    def _is_set_aside(self, key: str) -> bool:
        """Whether a key means a set-aside edit. In format 2, it may be a paragraph's key too."""
        return key in self._set_aside and not (is_paragraph(key) and key in self._placed.rewordings)

    def _release(self, line: Line, placed: EditsByKey) -> Iterator[m.Edit]:
        """Take the edits off a line. An unsure edit still covers its step's other paragraphs."""
        for edit in placed.get(line.key, ()) if line.part == "chapter" else ():
            if edit.at.keys[0] != line.key:  # It was made on the heading that stood here before.
                yield m.Restored(edit.at.keys[0])
        for key in filter(is_paragraph, line.passage.keys):
            for edit in placed.get(key, ()):
                stored_key = next(filter(is_paragraph, edit.at.keys))
                if edit not in self._placed.unsure:
                    yield m.Restored(stored_key, "cut" if isinstance(edit, m.Cut) else "reworded")
                    continue
                self._spared[stored_key].append(self._placed.paragraphs_beside(key)[key])
                others = dict.fromkeys([*edit.at.others, *self._spared[stored_key]])
                at = replace(edit.at, others=tuple(others))
                if isinstance(edit, m.Cut):
                    yield m.Cut(at)
                elif edit in self._retired or line.was is not None or line.look == SET_ASIDE:
                    # Its new words stood here and now go, but the old ones must still stay out.
                    self._retired.add(edit)
                    yield from (m.Restored(stored_key), m.Cut(at))
                else:
                    yield replace(edit, at=at)
                    if cut := self._edits.cut.get(stored_key):
                        yield cut  # Storing the rewording again would lift it.

    def _anchor(self, line: Line) -> m.Anchor:
        """Anchor a cut or a rewording. A paragraph's takes the key of its earlier edit, if any."""
        at, key = self._record.anchor(line.passage), line.key
        if len(at.keys) > 1 or not is_paragraph(key):
            return at
        if key not in self._anchors:
            earlier = (*self._placed.rewordings.get(key, ()), *self._placed.cuts.get(key, ()))
            sure = (edit.at.keys[0] for edit in earlier if edit not in self._placed.unsure)
            own_key = next(sure, f"{key}.{os.urandom(4).hex()}")
            self._anchors[key] = replace(self._with_digests(at), keys=(own_key,), was_at=key)
        return self._anchors[key]

    def _with_digests(self, at: m.Anchor) -> m.Anchor:
        """Note a paragraph's words and those of its step's others, by which to find it again."""
        key = at.keys[0]
        digests = self._placed.paragraphs_beside(key)
        if len(at.keys) > 1 or key not in digests:
            return at
        others = tuple(digest for other, digest in digests.items() if other != key)
        return replace(at, words=digests[key], others=others)

    def _reworded(self, line: Line, text: str) -> m.Reworded:
        label, was = split_label(line.was or line.text)
        keeps_label = split_label(text)[0] == label
        return m.Reworded(self._anchor(line), text, keeps_label, "" if label else was)

    def _run(self, change: Change) -> list[Line]:
        first = self._place(change.key)
        last = self._place(change.through) if change.through else first
        if change.was is not None and self._lines[first].text != change.was:
            now = one_line(self._lines[first].text)[:80]
            raise Conflict(f"This passage has changed since you saw it. It now reads: {now}")
        return self._lines[min(first, last) : max(first, last) + 1]

    def _place(self, key: str) -> int:
        if key not in self._places:
            raise Conflict(f"The book has no passage “{key}”; the record may have changed")
        return self._places[key]

    def _cut(self, lines: list[Line]) -> Iterator[m.Edit]:
        for line in lines:
            if line.part in ("passage", "chapter") and (line.mark != "cut" or line.look):
                yield from self._release(line, self._placed.cuts)
                yield m.Cut(self._anchor(line))

    def _spoken_by(self, name: str) -> list[Line]:
        """Find lines by their speaker's recorded name, or by the name that the book gives them."""
        speakers = [
            ({self._record.speaker(line.passage) or "", line.passage.speaker} - {""}, line)
            for line in self._lines
        ]
        if found := [line for names, line in speakers if fold(name) in map(fold, names)]:
            return found
        hint = suggestion(name, sorted({who for names, _ in speakers for who in names}))
        raise NotFound(f"Nobody called “{name}” speaks in this book{hint}")

    def _added(self, change: Change, picture: str | None) -> m.Added:
        place = self._place(change.key)
        text = _text(change.text, plain=change.action != "add")
        if (change.action == "picture") != bool(picture) or (change.action == "add" and not text):
            raise refusal("a new paragraph needs its text, and a picture its file", None, "INPUT")
        key = f"a{os.urandom(8).hex()}"
        at = self._with_digests(self._record.anchor(self._lines[place].passage))
        near = [line.key for line in self._lines[max(place - _NEAR, 0) : place][::-1]]
        if previous := self._last_added.get(change.key):
            at, near = m.Anchor((previous,), at.sessions), [change.key, *near]
        self._last_added[change.key] = key
        kind: Literal["prose", "chapter", "picture"] = (
            "picture" if picture else "chapter" if change.action == "chapter" else "prose"
        )
        return m.Added(key, kind, text, at, tuple(near), picture)

    def _matter(self, change: Change, picture: str | None) -> Iterator[m.MatterSet]:
        check_choice("field of the front matter", change.key, MATTER)
        field = MATTER[MATTER.index(change.key)]
        is_line = field in ("title", "subtitle", "author")
        text = picture if field == "cover" else _text(change.text, plain=is_line) or None
        if change.was is not None and change.was != self._edits.matter.get(field, ""):
            raise Conflict(f"The {field} has changed since you saw it")
        if text != self._edits.matter.get(field):
            yield m.MatterSet(field, text)


def _text(typed: str, *, plain: bool) -> str:
    most = limits.TITLE_CHARACTERS if plain else limits.PASSAGE_CHARACTERS
    if len(typed) > most:
        raise TooLarge(
            f"{'a heading' if plain else 'a passage'} can be at most {most:,} characters"
        )
    text = CONTROL.sub("", clean(typed)).strip()
    return one_line(text) if plain else text
