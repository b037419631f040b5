"""What an archivist wants a session to say, and how edits to single steps say it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from journal.commands.mark import (
    GOING_OFF,
    GOING_ON,
    Mark,
    ends_of,
    is_alone_off_the_record,
    marked,
    needs_the_record_off,
    steps_between,
)
from journal.engine.step import Step
from journal.errors import Conflict, Problem, refusal
from journal.logfile.cleaning import clean
from journal.logfile.entries import Entry, read_entries
from journal.logfile.header import Header
from journal.logfile.text_file import check_size
from journal.logfile.writer import line_numbers
from journal.session.aggregate import Session
from journal.session.log_export import stamp_of
from journal.session.replay import Replay
from journal.session.step_ids import last_move

_FORMS = (
    "an edit is “step” with “text”, “remove” or any of “kind”, “private” and “speaker”; "
    "or “after” or “before” with “text”"
)


class ProposedStep(NamedTuple):
    entry: Entry
    origin: int | None  # the index of the step that it is now
    moved: bool = False


@dataclass(frozen=True)
class Proposal:
    header: Header
    steps: list[ProposedStep]
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    as_played: bool = False
    beside: list[int] = field(default_factory=list)  # for each step, the one that its edit named
    kept: int = 0  # so many first steps stay as they are, and `steps` are those that follow


@dataclass(frozen=True)
class Edit:
    """New `text` for a `step`, or to go `after` or `before` one; or a step to `remove`.

    `kind`, `private` and `speaker` mark the step, or each one from it `through` another. `was` is
    the step's text as the editor last saw it.
    """

    step: int | str | None = None
    after: int | str | None = None
    text: str = ""
    remove: bool = False
    was: str | None = None
    kind: str | None = None
    private: bool | None = None
    speaker: str | None = None
    through: int | str | None = None
    before: int | str | None = None

    @property
    def mark(self) -> Mark | None:
        mark = Mark(self.kind, self.private, self.speaker)
        return None if mark == Mark() else mark


def from_edits(latest: Replay, edits: Sequence[Edit]) -> Proposal:
    """Steps are named as they are numbered before any of the edits."""
    check_size(sum(len(edit.text) for edit in edits))
    ids = {step.id: number for number, step in enumerate(latest.steps, 1)}

    def number_of(step: int | str | None) -> int:
        return ids.get(str(step)) or latest.at(step).step

    replaced: dict[int, list[Entry]] = {}
    marks: dict[int, Mark] = defaultdict(Mark)
    before: dict[int, list[Entry]] = defaultdict(list)
    after: dict[int, list[Entry]] = defaultdict(list)
    for edit in edits:
        entries = read_entries(clean(edit.text))
        _check_form(edit, has_text=bool(entries))
        if edit.after is not None:
            after[number_of(edit.after)] += entries
        elif edit.before is not None:
            before[max(number_of(edit.before), 1)] += entries
        elif edit.mark and edit.through is not None:
            for n in steps_between(
                latest, number_of(edit.step), number_of(edit.through), edit.mark
            ):
                marks[n] = marks[n].then(edit.mark)
        elif (number := number_of(edit.step)) == 0 or number in replaced:
            raise refusal(f"step {number} cannot be edited" + " twice" * bool(number), None)
        elif edit.was not in (None, latest.steps[number - 1].text):
            raise Conflict(f"Someone has amended {named(latest, [number - 1])} meanwhile")
        elif edit.mark:
            marks[number] = marks[number].then(edit.mark)
        else:
            replaced[number] = entries
    if twice := marks.keys() & replaced.keys():
        raise refusal(f"step {min(twice)} cannot be edited twice", None)
    for number, mark in marks.items():
        if mark.private and needs_the_record_off(latest, number):
            before[number].append(GOING_OFF)
            after[number].insert(0, GOING_ON)
            mark = mark._replace(private=None)
        elif mark.private is False and is_alone_off_the_record(latest, number):
            replaced[number - 1] = replaced[number + 1] = []
        if entry := marked(latest, number, mark):
            replaced[number] = [entry]
    if before and not latest.steps:
        raise refusal("there is no step for this to go before", None)
    wanted = [ProposedStep(entry, None) for entry in after[0]]
    beside = [0] * len(wanted)
    for number, step in enumerate(latest.steps, 1):
        entries = replaced.get(number, [entry_of(step, 0)])
        wanted += (ProposedStep(each, None) for each in before.get(number, ()))
        wanted += (ProposedStep(each, None if n else number - 1) for n, each in enumerate(entries))
        wanted += (ProposedStep(each, None) for each in after.get(number, ()))
        beside += [number] * (len(wanted) - len(beside))
    lines = line_numbers(latest.header, stamp_of(latest), (each.entry for each in wanted))
    return Proposal(
        latest.header,
        [w._replace(entry=w.entry._replace(line=n)) for w, n in zip(wanted, lines, strict=True)],
        beside=beside,
    )


def _check_form(edit: Edit, *, has_text: bool) -> None:
    places = [each for each in (edit.step, edit.after, edit.before) if each is not None]
    asks = has_text + edit.remove + bool(edit.mark)
    misplaced = edit.step is None if edit.mark else edit.through is not None
    if len(places) != 1 or asks != 1 or misplaced:
        raise refusal(_FORMS, None)


def marking(steps: int | str, mark: Mark, session: Session) -> Proposal:
    first, last = ends_of(steps)
    return from_edits(session.latest, [Edit(step=first, through=last, **mark._asdict())])


def undoing(session: Session) -> Proposal:
    if not session.latest.steps:
        raise Conflict("There is no step to undo")
    return Proposal(session.latest.header, [], kept=last_move(session.latest.steps).start - 1)


def entry_of(step: Step, line: int) -> Entry:
    return Entry(line, step.line.removeprefix("@") if step.line else None, step.words)


def named(replay: Replay, indexes: list[int]) -> str:
    first = f"step {indexes[0] + 1} (“{replay.steps[indexes[0]].text[:60]}”)"
    return first + f" and {len(indexes) - 1} more" * (len(indexes) > 1)
