"""What an amendment or a mark changes, or would change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TypedDict

from msgspec import Struct, to_builtins

from journal.commands.amend import Amended
from journal.engine.game import TABLE_TALK
from journal.engine.names import listed
from journal.engine.step import split_source
from journal.errors import Problem
from journal.logfile.asides import comments_in, mask, talk, without_comments
from journal.logfile.text import ASIDE
from journal.markup import Row
from journal.session.aggregate import Session
from journal.session.events import Origin
from journal.session.replay import Replay
from projections.games import lens_of
from projections.lens import Json, Scene
from projections.model.scene import whole_scenes
from projections.session.views import changes


class AmendmentView(Struct):
    revision: int
    author: str
    reason: str
    at: str
    step_ids: list[str]
    origin: Origin


class ToldStep(TypedDict):
    step: int
    text: str
    outcome: list[str]


class AmendedStep(TypedDict):
    kind: str
    step: int
    id: str
    before: ToldStep | None
    after: ToldStep | None


class Preview(TypedDict):
    id: str
    stored: bool
    revision: int
    steps: int
    changes: list[AmendedStep]
    effects: list[str]
    new_flags: list[Problem]
    flags: list[Problem]
    warnings: list[Problem]


def amendments(session: Session) -> list[AmendmentView]:
    return [
        AmendmentView(
            made.revision, made.author, made.reason, made.at, sorted(made.step_ids), made.origin
        )
        for made in session.amendments
    ]


def preview(amended: Amended) -> Preview:
    before, after, kept, tail = amended.before, amended.after, amended.kept, amended.tail
    # The last steps, which are the same in both, need no look.
    old, new = before.at(before.step - tail), after.at(after.step - tail)
    new_flags, cleared = _flags_only_in(after, before), _flags_only_in(before, after)
    steps = list(_steps(old, new, kept))
    effects = [
        *_header(before, after),
        *_made_public(old, new, kept),
        *lens_of(after).differences(before.table, after.table),
        *_characters(before, after),
        *_outcomes(before, after, kept),
        *_breaches(new_flags),
        *(f"step {flag.step} no longer breaks {flag.rule}" for flag in cleared),
    ]
    return {
        "id": after.session,
        "stored": amended.stored,
        "revision": amended.revision,
        "steps": after.step,
        "changes": steps,
        "effects": effects,
        "new_flags": new_flags,
        "flags": after.flags,
        "warnings": amended.warnings,
    }


def _header(before: Replay, after: Replay) -> Iterator[str]:
    was, now = before.header.lines(), after.header.lines()
    yield from (f"the header loses “{line}”" for line in was if line not in now)
    yield from (f"the header gains “{line}”" for line in now if line not in was)


def _outcomes(before: Replay, after: Replay, kept: int) -> Iterator[str]:
    lens = lens_of(after)
    if not lens.scenes_have_outcomes:
        return
    start = whole_scenes(after, lens.scene_openers, kept, after.step).start
    last_scenes = before.part(start, before.step), after.part(start, after.step)
    # Their numbers need all the earlier scenes too.
    if any(_changed_outcomes(*last_scenes)):
        yield from _changed_outcomes(before, after)


def _changed_outcomes(before: Replay, after: Replay) -> Iterator[str]:
    was = {before.steps[scene.step - 1].id: scene.outcome for scene in _decided_scenes(before)}
    for scene in _decided_scenes(after):
        if (then := was.get(after.steps[scene.step - 1].id, scene.outcome)) != scene.outcome:
            yield f"the outcome of scene {scene.number} is now {scene.outcome} (before: {then})"


def _decided_scenes(replay: Replay) -> list[Scene]:
    return [scene for scene in lens_of(replay).scenes(replay) if scene.outcome]


def _breaches(flags: list[Problem]) -> Iterator[str]:
    steps: dict[str, list[str]] = defaultdict(list)
    for flag in flags:
        steps[f"{flag.rule}: {flag.message}"].append(str(flag.step))
    for breach, numbers in steps.items():
        who = (
            f"steps {listed(numbers)} now break" if numbers[1:] else f"step {numbers[0]} now breaks"
        )
        yield f"{who} {breach}"


def _made_public(before: Replay, after: Replay, kept: int) -> Iterator[str]:
    """Warn of steps that come back on the record, as deleting one line can make many do."""
    hidden = {
        moment.step.id
        for moment in before.moments(kept)
        if moment.before.off_record and moment.step.words
    }
    shown = [
        moment.number
        for moment in after.moments(kept)
        if moment.step.id in hidden and not moment.before.off_record
    ]
    if shown:
        yield f"what was off the record becomes public, from step {shown[0]} to step {shown[-1]}"


def _steps(before: Replay, after: Replay, kept: int) -> Iterator[AmendedStep]:
    """Yield the steps that differ, under their new numbers. A removed step keeps its old one."""
    old = {step.id: index for index, step in enumerate(before.steps[kept : before.step], kept)}
    new = {step.id: index for index, step in enumerate(after.steps[kept : after.step], kept)}
    for step_id, index in old.items():
        if step_id not in new:
            yield _step("removed", index, step_id, _told(before, index), None)
    staying = [step_id for step_id in old if step_id in new]
    places = {step_id: place for place, step_id in enumerate(staying)}
    last = -1
    for step_id, index in new.items():
        step, origin = after.steps[index], old.get(step_id)
        if origin is None:
            yield _step("inserted", index, step_id, None, _told(after, index))
            continue
        was = before.steps[origin]
        kind = "changed" if step.text != was.text else "decided again" if step != was else None
        kind = kind or ("moved" if places[step_id] < last else None)
        last = max(last, places[step_id])
        if kind:
            yield _step(kind, index, step_id, _told(before, origin), _told(after, index))


def _step(
    kind: str, index: int, step_id: str, before: ToldStep | None, after: ToldStep | None
) -> AmendedStep:
    return {"kind": kind, "step": index + 1, "id": step_id, "before": before, "after": after}


def _told(replay: Replay, index: int) -> ToldStep:
    moment = next(replay.moments(index))
    return {
        "step": moment.number,
        "text": moment.step.text,
        "outcome": [change.text for change in changes(replay, moment)],
    }


def _characters(before: Replay, after: Replay) -> Iterator[str]:
    was, now = (
        {c["name"]: c for c in lens_of(r).state(r.table)["characters"]} for r in (before, after)
    )
    for name in (name for name in now if name in was):
        old, new = _numbers(was[name]), _numbers(now[name])
        for key in (key for key in new if new[key] != old.get(key)):
            yield f"{name} ends with {key.replace('_', ' ')} {new[key]} (before: {old.get(key)})"


def _numbers(character: Json) -> Json:
    """Pick the counts on a sheet, and its status."""
    groups = (value for value in character.values() if isinstance(value, dict))
    flat = character | {key: value for group in groups for key, value in group.items()}
    return {key: value for key, value in flat.items() if type(value) is int or key == "status"}


def _flags_only_in(replay: Replay, other: Replay) -> list[Problem]:
    flagged = (other.steps[number - 1] for number in other.flagged)
    theirs = {(step.id, flag.rule) for step in flagged for flag in step.flags}
    return [f for f in replay.flags if (replay.steps[(f.step or 0) - 1].id, f.rule) not in theirs]


# A step that is being marked up, with what is proposed for it.


class ProposedEdit(Struct):
    edit: Json
    move: Json | None


class Piece(Struct):
    """A stretch of a step's words, as its log has them."""

    text: str
    is_aside: bool


class MarkedStep(Struct):
    step: int
    id: str
    was: str
    line: str
    by: str | None
    words: str
    comments: list[str]
    source: str | None
    message_kind: str | None
    private: bool
    problems: Sequence[Problem]
    proposed: list[ProposedEdit]
    sure: bool
    doubts: Sequence[str]
    pieces: list[Piece]


def kinds_offered(latest: Replay) -> list[str]:
    """List the kinds that a step can be marked as. A roll is not one, since it needs dice."""
    return [kind for kind in latest.game.kinds if kind != "roll"] or [TABLE_TALK]


def marked_step(latest: Replay, row: Row) -> MarkedStep:
    step, proposed = row.marked, row.proposed
    move, words = latest.game.move_of(step), without_comments(step.words)
    source = step.origin.note() if step.origin else None
    kept = [step.words[start:end] for start, end in comments_in(step.words)]
    only_comments = not words and any(comment != source for comment in kept)
    return MarkedStep(
        step=row.number,
        id=row.stored.id,
        was=row.stored.text,
        line=step.line,
        by=move.by if move else None,
        words=words,
        comments=[comment for comment in kept if comment != source],
        source=source,
        message_kind=latest.game.kind_of(step),
        private=row.off_record or step.audience is not None or only_comments,
        problems=row.problems,
        proposed=[
            ProposedEdit(
                edit={key: value for key, value in asdict(edit).items() if value and key != "move"},
                move=to_builtins(edit.move),
            )
            for edit in proposed.edits
        ],
        sure=proposed.sure,
        doubts=proposed.doubts,
        pieces=_pieces(split_source(step.words)[0]),
    )


def _pieces(words: str) -> list[Piece]:
    masked = mask(words, comments_in(words), ASIDE)
    masked = mask(masked, talk(masked), ASIDE)
    runs = re.finditer(f"{ASIDE}+|[^{ASIDE}]+", masked)
    return [Piece(words[run.start() : run.end()], run[0][0] == ASIDE) for run in runs]
