"""A manuscript as its editors see it. A long list is made into JSON only where it is read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from journal import NotFound
from journal.manuscript import events as m
from journal.manuscript.edits import Revision
from journal.manuscript.stream import pictures_in
from projections.manuscript.changes import MATTER
from projections.manuscript.editing import Line, Mark, Part, SetAside, recalled
from projections.manuscript.manuscript import Manuscript
from projections.manuscript.record import QUOTES, Record


class LineView(Struct):
    """A line for an editor. `edited_in` names the book in which it was edited, if another."""

    number: int
    key: str
    part: Part
    kind: str
    text: str
    dateline: str | None
    picture: str | None
    speaker: str | None
    session: str
    step_id: str | None
    mark: Mark | None
    was: str | None
    look: str | None
    edited_in: str | None


class OtherBook(Struct):
    """Another book, and how many passages of this one its edits change."""

    book: str
    passages: int


class ManuscriptSummary(Struct):
    revision: int
    next_undo: int | None
    lines: int
    matter: dict[m.Matter, str]
    needs_a_look: list[LineView]
    set_aside: list[SetAside]
    edited_elsewhere: list[OtherBook]


class Speaker(Struct):
    name: str
    passages: int


class StepLeftOut(Struct):
    number: int
    session: str
    step_id: str
    text: str


class RevisionView(Struct):
    revision: int
    author: str
    at: str
    edits: dict[str, int]
    undoes: int | None
    undone: bool


class Untold(NamedTuple):
    session: str
    step_id: str
    text: str


class _Survey(NamedTuple):
    """What is found by reading the whole record. No edit changes it."""

    speakers: dict[str, str]  # by a passage's key
    untold: list[Untold]


class ManuscriptView:
    """Lists a manuscript's lines, and the steps that its story left out, each numbered from 1."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        self.lines = manuscript.edited.lines

    def summary(self) -> ManuscriptSummary:
        manuscript, edits = self.manuscript, self.manuscript.edits
        withheld = [
            SetAside(field, text, QUOTES)
            for field, text in edits.matter.items()
            if manuscript.record.gives_away(text)
        ]
        return ManuscriptSummary(
            manuscript.revision,
            manuscript.next_undo,
            len(self.lines),
            {field: edits.matter.get(field, "") for field in MATTER},
            [self.line(number) for number, line in enumerate(self.lines, 1) if line.look],
            [*manuscript.edited.set_aside, *withheld],
            self.elsewhere(),
        )

    def line(self, number: int) -> LineView:
        line = self.lines[number - 1]
        passage = line.passage
        return LineView(
            number=number,
            key=line.key,
            part=line.part,
            kind=passage.kind,
            text=line.text,
            dateline=line.dateline,
            picture=passage.picture[1] if passage.picture else None,
            speaker=self.manuscript.record.speaker(passage),
            session=passage.session,
            step_id=passage.step_id or next(iter(passage.step_ids), None),
            mark=line.mark,
            was=line.was,
            look=line.look,
            edited_in=self._edited_in(line) if line.mark else None,
        )

    def _edited_in(self, line: Line) -> str | None:
        edits = self.manuscript.edits
        placed = self.manuscript.edited.placed
        found = (placed.cuts.get(key) or placed.rewordings.get(key) for key in line.passage.keys)
        edit = next((of_key[-1] for of_key in found if of_key), None)
        if not edit or edits.made_in[edit].is_own:
            return None
        return book_name(edits.made_in[edit])

    def elsewhere(self) -> list[OtherBook]:
        books = Counter(self._edited_in(line) for line in self.lines if line.mark)
        return [OtherBook(book, count) for book, count in books.items() if book]

    def numbers(self, words: str = "") -> list[int]:
        """Find the numbers of the lines that hold all of the words."""
        return _holding(words, (line.text for line in self.lines))

    def speakers(self) -> list[Speaker]:
        """List the speakers, starting with those who have the most passages still in the book."""
        spoken = self._survey.speakers
        counts = Counter(spoken.get(line.key) for line in self.lines if line.mark != "cut")
        return [Speaker(name, count) for name, count in counts.most_common() if name]

    def left_out_numbers(self, words: str = "") -> list[int]:
        untold = self._survey.untold
        back = {edit.at.steps[0] for edit in self.manuscript.edits.recalled.values()}
        found = _holding(words, (step.text for step in untold))
        return [number for number in found if untold[number - 1].step_id not in back]

    def left_out(self, number: int) -> StepLeftOut:
        """Show a step that was left out, in the words that it would have if it were recalled."""
        session, step_id, text = self._survey.untold[number - 1]
        step = self.manuscript.record.step(step_id, [session])
        passage = step and recalled(step)
        text = passage.text if passage else text
        return StepLeftOut(number, session, step_id, text)

    def revision(self, number: int) -> RevisionView:
        revision = self.manuscript.revisions[number]
        edits, undone = dict(Counter(map(_done, revision.edits))), number in self.manuscript.undone
        return RevisionView(number, revision.author, revision.at, edits, revision.undoes, undone)

    def picture(self, digest: str) -> tuple[bytes, str]:
        if digest not in dict(pictures_in(list(self.manuscript.revisions.values()))):
            raise NotFound("This book has no such picture")
        return self.manuscript.archive.picture(self.manuscript.stream.id, digest)

    @cached_property
    def _survey(self) -> _Survey:
        manuscript, record = self.manuscript, self.manuscript.record

        def survey() -> _Survey:
            passages = [line.passage for line in manuscript.generated.lines]
            told = {step_id for passage in passages for step_id in passage.step_ids}
            speakers = {p.key: who for p in passages if (who := record.speaker(p))}
            return _Survey(speakers, list(_untold(record, told)))

        key = "survey", *manuscript.key
        return manuscript.archive.views.get(key, [record], survey, len(self.lines))


def book_name(revision: Revision) -> str:
    hero, holder = revision.revised.hero, revision.opened.holder
    return f"a character's book of the {holder}" if hero else f"the {holder}'s book"


def _untold(record: Record, told: set[str]) -> Iterator[Untold]:
    for session in record.sessions:
        steps = (step for step in record.public(session).steps if step.id not in told)
        yield from (Untold(session, step.id, step.text) for step in steps if step.text)


def _holding(words: str, texts: Iterable[str]) -> list[int]:
    wanted = set(words.casefold().split())
    folded = enumerate(map(str.casefold, texts) if wanted else texts, 1)
    return [number for number, text in folded if all(map(text.__contains__, wanted))]


def _done(edit: m.Edit) -> str:
    return "set" if isinstance(edit, m.MatterSet) else str(edit.__struct_config__.tag)
