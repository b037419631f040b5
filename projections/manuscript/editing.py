"""A book's lines with its edits made, and the edits that no longer fit the record."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count, pairwise
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.names import fold_thing
from journal.engine.step import split_source
from journal.engine.table.events import AccountGiven
from journal.manuscript import events as m
from journal.manuscript.edits import Edits, is_heading, is_paragraph, role_of
from journal.session.redaction import mentions, name_repeats
from projections.games import lens_of
from projections.manuscript.edited_steps import EditedSteps
from projections.manuscript.record import (
    GONE,
    QUOTES,
    Record,
    RecordedStep,
    digests_with_talk,
    find_paragraph,
    paragraph_digest,
    paragraph_followed,
    quotes,
    repeats_lost_words,
    why_withheld,
)
from projections.manuscript.renaming import with_new_names
from projections.model.evenings import evenings
from projections.model.text import literal, one_line
from projections.model.words import holds_words
from projections.story.document import Book, Chapter, Member, PartTitle, Passage, Story, nth
from projections.story.turns import label, plain, split_label

# A book as one run of headings and passages, which is how it is edited, and back again.

Part = Literal["story", "chapter", "ending", "afterword", "passage"]
Mark = Literal["cut", "reworded", "added", "recalled"]
PassageEdit = TypeVar("PassageEdit", m.Cut, m.Reworded)


class Line(Struct, frozen=True):
    """A passage or a heading. A heading's text is plain, and a break in the story has none."""

    part: Part
    passage: Passage
    dateline: str | None = None
    story: Story | None = None  # that it opens
    mark: Mark | None = None
    was: str | None = None  # its text before it was reworded
    look: str | None = None  # why its edit needs a look
    evening: PartTitle | None = None  # of a chapter

    @property
    def key(self) -> str:
        return self.passage.key

    @property
    def text(self) -> str:
        return self.passage.text


def lines_of(book: Book) -> Iterator[Line]:
    """Flatten a book into lines. Two chapters that begin in one step get different keys."""
    seen: set[str] = set()
    for line in _lines_of(book):
        if line.part == "chapter":
            key = next(k for n in count() if (k := nth(line.key, n)) not in seen)
            seen.add(key)
            yield replace(line, passage=replace(line.passage, keys=(key,)))
        else:
            yield line


def _lines_of(book: Book) -> Iterator[Line]:
    for story in book.stories:
        # A character's story keeps its keys when an earlier session is added.
        # So does a campaign's first story, when a second joins it.
        whose = "book" if len(book.stories) == 1 and story.title == book.title else story.session

        def heading(role: str, text: str, story: Story = story, whose: str = whose) -> Passage:
            return Passage("link", text, keys=(f"{whose}.{role}",), session=story.session)

        yield Line("story", heading("title", story.title), story=story)
        yield from (Line("passage", passage) for passage in story.opening)
        yield from _chapters(story.chapters)
        yield Line("ending", heading("end", ""))
        yield from (Line("passage", passage) for passage in story.ending)
        yield Line("afterword", heading("afterword", story.afterword_title))
        yield from _chapters(story.afterword)


def _chapters(chapters: Iterable[Chapter]) -> Iterator[Line]:
    for chapter in filter(lambda chapter: chapter.passages, chapters):
        first = chapter.passages[0]
        # Without a step of its own, it goes by its first passage.
        key = f"{chapter.step_id}.chapter" if chapter.step_id else f"{first.key}.chapter"
        ids = (chapter.step_id,) if chapter.step_id else ()
        heading = Passage("link", chapter.title or "", keys=(key,), step_ids=ids)
        heading = replace(heading, session=first.session)
        yield Line("chapter", heading, chapter.dateline, evening=chapter.part)
        yield from (Line("passage", passage) for passage in chapter.passages)


def stories_of(lines: Iterable[Line]) -> list[Story]:
    """Rebuild stories from the uncut lines. A cut heading's passages join the chapter before."""
    stories: list[Story] = []
    chapters: list[Chapter] = []
    passages: list[Passage] = []
    for line in lines:
        if line.story:
            chapters, passages = [], []
            story = replace(line.story, title=line.text, opening=passages, chapters=chapters)
            stories.append(replace(story, ending=[], afterword=[]))
        elif line.part == "ending":
            passages = stories[-1].ending
        elif line.part == "afterword":
            stories[-1].afterword_title, chapters = line.text, stories[-1].afterword
            chapters.append(Chapter(None, passages := []))
        elif line.mark == "cut":
            continue
        elif line.part == "chapter":
            if passages is stories[-1].ending and passages:
                chapters.append(Chapter(None, passages))
                stories[-1].ending = []
            passages = []
            chapters.append(Chapter(line.text or None, passages, line.dateline, part=line.evening))
        else:
            passages.append(replace(line.passage, is_edited=True) if line.mark else line.passage)
    for story in stories:
        story.chapters = [chapter for chapter in story.chapters if chapter.passages]
        story.afterword = [chapter for chapter in story.afterword if chapter.passages]
    return stories


# Applying the edits to a book's lines.

_CHANGED = "its step was reworded or decided again"
_UNSURE = "its step has changed, and this may hold words that were cut or reworded"
_PARTLY_CUT = "a part of it was cut where it stands alone"
_OWN_CHAPTER = "a chapter that you added starts at the same place"
_REPEATS = "it repeats the old words of a passage that was reworded"
SET_ASIDE = "it is left out, since its rewording was set aside"
_DRAWS_ON_CUT = "it tells of a move that was cut or reworded"


class SetAside(Struct, frozen=True):
    """An edit that cannot be applied, and why."""

    key: str
    text: str
    why: str


class Placed:
    """A book's cuts and rewordings by the keys that their passages have now, and its other places.

    An edit of a paragraph follows its words. If they are not found, the edit is `unsure`, and
    covers every paragraph of the step that is not known to be another.
    """

    def __init__(self, lines: Sequence[Line], edits: Edits, record: Record) -> None:
        self.unsure: set[m.Cut | m.Reworded] = set()
        self.idle: set[m.Cut | m.Reworded] = set()  # whose step is told without their paragraph
        self._lines, self._record = lines, record
        self._index = {key: n for n, line in enumerate(lines) for key in line.passage.keys}
        self._told = cache(lambda session: sorted(_steps_told(lines, record, session)))
        self._scenes = cache(lambda session: _scene_starts(record, session))
        self._evenings = cache(lambda session: [e.step for e in evenings(record.public(session))])
        self._paragraphs: dict[str, dict[str, str]] = defaultdict(dict)  # digests by step and key
        for line in lines:
            for key in filter(is_paragraph, line.passage.keys):
                self._paragraphs[key.partition(".")[0]][key] = paragraph_digest(line.text)
        self.cuts = self._by_present_key(edits.cut)
        self.rewordings = self._by_present_key(edits.reworded)
        for edit in edits.reworded.values():
            if (heir := self._heading_instead(edit.at)) and heir not in self.rewordings:
                self.rewordings[heir] = [edit]

    def paragraphs_beside(self, key: str) -> Mapping[str, str]:
        """Return the digests of all the paragraphs of this key's step, by key."""
        return self._paragraphs.get(key.partition(".")[0], {})

    def followed(self, at: m.Anchor) -> str | None:
        """Find the present key of the paragraph or heading that an addition was put after."""
        if not (at.words and (keys := list(self.paragraphs_beside(at.keys[0])))):
            return self._heading_instead(at)
        place = paragraph_followed(at, self._digests(at.keys[0], at))
        return keys[place] if place >= 0 else self._lines[self._index[keys[0]] - 1].key

    def last_in_scene(self, at: m.Anchor) -> str | None:
        """Find the last line up to a step that is no longer told, if the book has its scene."""
        if not (step := self._first_step(at)):
            return None
        told, starts = self._told(step.session), self._scenes(step.session)
        scene = starts[bisect_right(starts, step.number) - 1]
        earlier = bisect_left(told, (step.number + 1, 0))
        if earlier and told[earlier - 1][0] >= scene:
            return self._lines[told[earlier - 1][1]].key
        return None

    def distance(self, at: m.Anchor, *, is_displaced: bool) -> tuple[float, bool]:
        """Rank the additions that have come to follow one line, so that they keep their order."""
        step = self._first_step(at)
        number = step.number if step else math.inf if is_displaced else 0
        return number, is_displaced or at.words not in self._digests(at.keys[0], at)

    def _heading_instead(self, at: m.Anchor) -> str | None:
        """Find the heading that has taken the place of an evening's, such as a new scene's."""
        if not is_heading(at) or at.quoted or at.keys[0] in self._index:
            return None
        if not (step := self._first_step(at)):
            return None
        told, starts = self._told(step.session), self._evenings(step.session)
        later = (self._lines[n] for _, n in told[bisect_left(told, (step.number, 0)) :])
        if not (first := next((line for line in later if line.part == "passage"), None)):
            return None
        heading = self._lines[self._index[first.key] - 1]
        opening = self._record.step(first.passage.step_id or "", [step.session])
        if heading.part != "chapter" or not opening:
            return None
        is_same_evening = bisect_right(starts, step.number) == bisect_right(starts, opening.number)
        is_same_thread = step.public.thread in (None, opening.public.thread)
        return heading.key if is_same_evening and is_same_thread else None

    def _first_step(self, at: m.Anchor) -> RecordedStep | None:
        return self._record.step(at.steps[0], at.sessions) if at.steps else None

    def _digests(self, key: str, at: m.Anchor) -> list[str]:
        """Digest a step's paragraphs as an edit knew them, before any table talk was marked."""
        step = self._record.step(key.partition(".")[0], at.sessions)
        before = digests_with_talk(step.public) if step else {}
        known = {at.words, *at.others}
        digests = self.paragraphs_beside(key).values()
        return [digest if digest in known else before.get(digest, digest) for digest in digests]

    def _by_present_key(self, edits: Mapping[str, PassageEdit]) -> dict[str, list[PassageEdit]]:
        placed: dict[str, list[PassageEdit]] = {}
        for stored_key, edit in edits.items():
            for key in self._follow(stored_key, edit) if is_paragraph(stored_key) else [stored_key]:
                placed.setdefault(key, []).append(edit)
        return placed

    def _follow(self, stored_key: str, edit: m.Cut | m.Reworded) -> list[str]:
        if not (paragraphs := self.paragraphs_beside(stored_key)):
            return []
        keys, was_at = list(paragraphs), edit.at.was_at or stored_key
        is_counted = was_at in paragraphs and self._record.standing(edit.at) == "unchanged"
        counted = keys.index(was_at) if is_counted else None
        found = find_paragraph(edit.at, self._digests(stored_key, edit.at), counted)
        if not found.is_sure:
            self.unsure.add(edit)
        if not found.places:
            self.idle.add(edit)
        return [keys[place] for place in found.places]


def _steps_told(lines: Sequence[Line], record: Record, session: str) -> Iterator[tuple[int, int]]:
    """Yield the step number and index of each of a session's lines within the chapters."""
    part = "story"
    for place, line in enumerate(lines):
        if line.part != "passage" and (line.part != "chapter" or part == "story"):
            part = line.part
        step_id = line.passage.step_id or next(iter(line.passage.step_ids), None)
        if part == "chapter" and step_id and (found := record.step(step_id, [session])):
            yield found.number, place


def _scene_starts(record: Record, session: str) -> list[int]:
    """List the steps at which a scene starts or has ended, from 0."""
    replay = record.public(session)
    scenes = lens_of(replay).scenes(replay)
    return sorted({0, *(step for scene in scenes for step in (scene.step, scene.last_step + 1))})


class Edited:
    """A book's `lines` with its edits made, and the edits that had to be `set_aside`."""

    def __init__(
        self, generated: Sequence[Line], edits: Edits, record: Record, stream: str
    ) -> None:
        self.set_aside: list[SetAside] = []
        self._edits, self._record, self._stream = edits, record, stream
        self.placed = Placed(generated, edits, record)
        placed = list(self._with_added(self._with_recalled(generated)))
        self._passages = {key: line.passage for line in placed for key in line.passage.keys}
        self._told: set[m.Reworded] = set()
        lines = [self._cut(self._reworded(line)) for line in placed]
        lines[1:] = (self._unless_preempted(*pair) for pair in pairwise(lines))
        self._withheld = dict(self._words_withheld())
        self._edited_sessions = {id for edit in self._withheld.values() for id in edit.at.sessions}
        lines = list(map(self._unless_it_repeats, lines))
        left = self._words_left(lines)
        lines = [self._unless_it_rests_on(line, left) for line in lines] if left else lines
        lines = list(self._without_cut_things(lines))
        self.lines = self._without_cut_thread_names(lines, left)
        self._set_aside_unplaced()

    def _cut(self, line: Line) -> Line:
        cuts = [self.placed.cuts.get(key, []) for key in line.passage.keys]
        if not (found := [cut for of_key in cuts for cut in of_key]):
            return line
        if not (cut := next((cut for cut in found if cut not in self.placed.unsure), None)):
            return replace(line, mark="cut", look=self._doubt(line))
        if self._record.standing(cut.at) == "changed":
            return replace(line, mark="cut", look=_CHANGED)
        return replace(line, mark="cut", look=None if all(cuts) else _PARTLY_CUT)

    def _doubt(self, line: Line) -> str:
        return _UNSURE if len(self.placed.paragraphs_beside(line.key)) > 1 else _CHANGED

    def _rewording(self, key: str) -> m.Reworded | None:
        """Choose among a key's rewordings: the last that is surely its own, or the next untold."""
        edits = self.placed.rewordings.get(key, [])
        sure = [edit for edit in reversed(edits) if edit not in self.placed.unsure]
        untold = [edit for edit in edits if edit not in self._told]
        return next(iter(sure or untold or edits), None)

    def _reworded(self, line: Line) -> Line:
        """Apply a line's rewordings. It may have several, if another book splits its sentences."""
        found = dict.fromkeys(filter(None, map(self._rewording, line.passage.keys)))
        if not (edits := [edit for edit in found if self._fits(edit, line.passage)]):
            # The words that were reworded away must not come back by themselves.
            is_withheld = any(why_withheld(edit, self._record) for edit in found)
            if is_withheld and line.part in ("passage", "chapter"):
                return replace(line, mark="cut", look=SET_ASIDE)
            return line
        if not (untold := [edit for edit in edits if edit not in self._told]):
            is_sure = self.placed.unsure.isdisjoint(edits)
            return replace(line, mark="cut", look=None if is_sure else _UNSURE)
        self._told.update(untold)
        is_covered = all(
            any(edit in edits for edit in self.placed.rewordings.get(key, ()))
            for key in line.passage.keys
        )
        changed = not is_covered or any(
            edit in self.placed.unsure or self._record.standing(edit.at) == "changed"
            for edit in untold
        )
        text = " ".join(with_new_names(edit, line.passage) for edit in untold)
        if line.passage.speaker and self._keeps_label(untold[0], line.passage):
            # The speaker may have been renamed, or given a part, since the rewording.
            text = split_label(line.text)[0] + split_label(text)[1]
        passage = replace(line.passage, text=text)
        look = _CHANGED if changed else line.look
        return replace(
            line, passage=passage, mark=line.mark or "reworded", was=line.text, look=look
        )

    def _keeps_label(self, edit: m.Reworded, passage: Passage) -> bool:
        if edit.keeps_label is not None:
            return edit.keeps_label
        # Format 2 labelled a message with the name that it has, or once had, in the record.
        names = self._record.speaker(passage), self._record.first_speaker(passage)
        return any(name and edit.text.startswith(label(name)) for name in names)

    def _fits(self, edit: m.Reworded, passage: Passage) -> bool:
        """Say whether a rewording applies here, and set it aside if it must not be printed."""
        if why := why_withheld(edit, self._record):
            if (aside := SetAside(edit.at.keys[0], edit.text, why)) not in self.set_aside:
                self.set_aside.append(aside)
            return False
        # A campaign's afterword can say more under a key than a session's does.
        is_own = self._edits.made_in[edit].is_own
        return is_own or set(self._record.anchor(passage).sessions) <= set(edit.at.sessions)

    def _unless_preempted(self, before: Line, line: Line) -> Line:
        """Cut a scene's heading that would leave the editor's own chapter empty."""
        is_titled = before.part == "chapter" and before.mark == "added" and before.text
        is_next = is_titled and line.part == "chapter" and not line.mark
        if is_next and self._record.anchor(line.passage).quoted:
            return replace(line, mark="cut", look=_OWN_CHAPTER)
        return line

    def _words_withheld(self) -> Iterator[tuple[str, m.Cut | m.Reworded]]:
        """Yield the steps whose words were cut or reworded, each with the edit that did so."""
        for edit in self._edits.of_passages():
            if is_heading(edit.at) or edit.at.keys[0].endswith(".recalled"):
                continue
            if edit in self.placed.idle:
                continue
            passage = self._passages.get(edit.at.keys[0])
            for step_id in edit.at.quoted:
                step = self._record.step(step_id, edit.at.sessions)
                if not step or (passage and not quotes(passage, step.public)):
                    continue
                if isinstance(edit, m.Cut):
                    if self._edits.cuts(edit, step_id):
                        yield step_id, edit
                elif not holds_words(edit.text, split_source(step.public.words)[0]):
                    yield step_id, edit

    def _unless_it_repeats(self, line: Line) -> Line:
        """Cut a line, such as an afterword's, that repeats words which were cut or reworded."""
        passage = line.passage
        if line.mark or line.part != "passage":
            return line
        for step_id in passage.step_ids:
            if not (edit := self._withheld.get(step_id)):
                continue
            step = self._record.step(step_id, edit.at.sessions)
            is_account = step and AccountGiven in map(type, step.public.events)
            if is_account and isinstance(edit, m.Cut) and role_of(line.key) == "verdict":
                return replace(line, mark="cut")  # It would judge an account that is not there.
            # Each paragraph of a long post is edited on its own.
            is_sibling = role_of(line.key) == role_of(edit.at.keys[0]) == "prose"
            if step and not is_sibling and quotes(passage, step.public):
                look = _REPEATS if isinstance(edit, m.Reworded) else None
                return replace(line, mark="cut", look=look)
        return line

    def _words_left(self, lines: list[Line]) -> dict[str, str]:
        """Collect what the book still tells of each step whose words were edited."""
        left = dict.fromkeys(self._withheld, "")
        for line in lines:
            if line.part == "passage" and line.mark != "cut":
                for step_id in self._withheld.keys() & line.passage.step_ids:
                    left[step_id] += f" {line.text}"
        return left

    def _unless_it_rests_on(self, line: Line, left: Mapping[str, str]) -> Line:
        """Leave out a suggested title or account, if the words that it repeats were edited out."""
        ids = line.passage.step_ids or (line.key.partition(".")[0],)
        # A move rests on steps of its own session, so no other need be loaded.
        steps = filter(None, (self._record.step(id, self._edited_sessions) for id in ids))
        if line.mark or not any(repeats_lost_words(step.public, left) for step in steps):
            return line
        if line.part == "chapter":
            return replace(line, passage=replace(line.passage, text=""))
        return replace(line, mark="cut")

    def _without_cut_things(self, lines: list[Line]) -> Iterator[Line]:
        """Cut what an afterword, a margin or a photograph would still tell of a cut move."""
        sessions = {edit.at.sessions[0] for edit in self._edits.of_passages()}
        told = cache(lambda: " ".join(_told(lines)))
        is_told = cache(lambda name: mentions(told(), [name]))
        cut: dict[str, set[str]] = {}
        for session in sessions.intersection(self._record.sessions):
            replay = self._record.public(session)
            cut |= EditedSteps(replay, self._edits, self._record, is_told).things_cut()
        things = {name for names in cut.values() for name in names}
        is_afterword, heading = False, ""
        for line in lines:
            heading = heading if line.part == "passage" else line.text
            is_afterword = line.part == "afterword" or (is_afterword and line.part != "story")
            names = {name for id in line.passage.step_ids for name in cut.get(id, ())}
            if line.mark or line.part != "passage" or not things:
                yield line
            elif line.passage.kind == "picture":
                shown = fold_thing(line.text)
                is_lost = shown in things and not is_told(shown)
                yield replace(line, mark="cut") if is_lost else line
            elif names and (is_afterword or line.passage.kind == "margin"):
                is_history = role_of(line.key) in ("whereabouts", "verdict")
                text = f"{heading if is_afterword else ''} {plain(line.text)}"
                tells = is_history or mentions(text, names)
                yield replace(line, mark="cut", look=_DRAWS_ON_CUT) if tells else line
            else:
                yield line

    def _without_cut_thread_names(self, lines: list[Line], left: Mapping[str, str]) -> list[Line]:
        """Take the title from a chapter whose thread is named with words that were edited out."""
        names = set()
        for step_id, edit in self._withheld.items():
            step = self._record.step(step_id, edit.at.sessions)
            if step and (thread := step.public.thread):
                steps = self._record.public(step.session).steps
                first = next(s for s in steps if s.thread and s.thread.id == thread.id)
                is_first = first.id == step_id
                if name_repeats(thread.name, step.public.words, left[step_id], is_first=is_first):
                    names.add(plain(thread.name))
        titles = tuple(names)  # a thread's later chapters add a date
        return [
            replace(line, passage=replace(line.passage, text=""))
            if line.part == "chapter" and line.mark != "reworded" and line.text.startswith(titles)
            else line
            for line in lines
        ]

    def _with_recalled(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Put each recalled step after the last line of its session that tells an earlier one."""
        wanted: dict[str, list[tuple[int, Line]]] = defaultdict(list)
        for key, edit in self._edits.recalled.items():
            found = self._record.step(edit.at.steps[0], edit.at.sessions)
            if found and (passage := recalled(found)):
                wanted[found.session].append(
                    (found.number, Line("passage", passage, mark="recalled"))
                )
            elif edit.at.sessions[0] in self._record.sessions:
                self.set_aside.append(SetAside(key, "", GONE["private" if found else "removed"]))
        after: dict[int, list[Line]] = defaultdict(list)
        for session, own in wanted.items():
            told = sorted(_steps_told(lines, self._record, session))
            place = told[0][1] - 1 if told else None
            for number, line in sorted(own, key=lambda pair: pair[0]):
                while told and told[0][0] <= number:
                    place = told.pop(0)[1]
                if place is not None:
                    after[place].append(line)
        for place, line in enumerate(lines):
            yield from (line, *after.get(place, ()))

    def _with_added(self, lines: Iterable[Line]) -> Iterator[Line]:
        lines = list(lines)
        known = {key: line.key for line in lines for key in line.passage.keys}
        after: dict[str, list[Line]] = defaultdict(list)
        distance: dict[str, tuple[float, bool]] = {}
        for edit in self._edits.added.values():
            place = own_place = known.get(self.placed.followed(edit.at) or edit.at.keys[0])
            if not place and edit.at.sessions[0] in self._record.sessions:
                # If its step is still there, this is only a part of the book.
                follows_another = edit.at.keys[0] in self._edits.added
                is_changed = self._record.standing(edit.at) != "unchanged"
                if is_changed or not (edit.at.steps or follows_another):
                    near = (known.get(key) for key in edit.near)
                    place = self.placed.last_in_scene(edit.at) or next(filter(None, near), None)
                if not place:
                    self.set_aside.append(SetAside(edit.key, edit.text, "it has lost its place"))
            if place:
                known[edit.key] = edit.key
                distance[edit.key] = self.placed.distance(edit.at, is_displaced=not own_place)
                after[place].append(self._added(edit, moved=not own_place))
        waiting = lines[::-1]
        while waiting:
            yield (line := waiting.pop())
            # `waiting` is a stack, so the newest of several additions at one place comes first.
            added = after.get(line.key, ())
            waiting += sorted(added, key=lambda line: distance[line.key], reverse=True)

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

    def _set_aside_unplaced(self) -> None:
        """Set aside this book's rewordings that have no passage. Other books check theirs."""
        rewordings = self.placed.rewordings.items()
        placed = {edit for key, edits in rewordings if key in self._passages for edit in edits}
        for edit in dict.fromkeys(self._edits.reworded.values()):
            keys = edit.at.keys
            is_lost = edit not in placed and keys[0] not in self._edits.cut
            if is_lost and self._edits.made_in[edit].is_own:
                standing = self._record.standing(edit.at)
                why = GONE.get(standing, "the story no longer tells its step")
                self.set_aside.append(SetAside(keys[0], edit.text, why))


def _told(lines: Iterable[Line]) -> Iterator[str]:
    """Yield the words that are left in the stories themselves, without their afterwords."""
    for story in stories_of(lines):
        chapters = (passage for chapter in story.chapters for passage in chapter.passages)
        passages = (*story.opening, *chapters, *story.ending)
        yield from (plain(p.text) for p in passages if p.kind not in ("picture", "margin"))


def cast_left(book: Book, stories: Sequence[Story]) -> list[Member]:
    """Leave out of a book's cast anyone who is only in the passages that its `stories` lost."""

    def words(stories: Sequence[Story]) -> str:
        passages = (p for story in stories for section in story.sections() for p in section)
        return "\n".join(f"{passage.speaker}\n{passage.text}" for passage in passages)

    def is_in(text: str, member: Member) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(literal(member.name))}(?!\w)", text, re.I))

    was, now = words(book.stories), words(stories)
    return [member for member in book.cast if is_in(now, member) or not is_in(was, member)]


def public_matter(edits: Edits, record: Record) -> dict[str, str]:
    """Return the front matter, without any that quotes private words."""
    return {key: text for key, text in edits.matter.items() if not record.gives_away(text)}


def recalled(step: RecordedStep) -> Passage | None:
    """Make a passage of a step that the story left out, as a spectator sees it."""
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
