"""A step that is being marked up, with what is proposed for it."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from msgspec import Struct, to_builtins

from journal.engine.game import TABLE_TALK
from journal.engine.source import split_source
from journal.errors import Problem
from journal.logfile.asides import comments, mask, talk, without_comments
from journal.logfile.bullets import ASIDE
from journal.markup.draft import Row
from journal.session.replay import Replay
from projections.lens import Json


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
    """A roll needs dice, so nothing can be marked as one."""
    return [kind for kind in latest.game.kinds if kind != "roll"] or [TABLE_TALK]


def marked_step(latest: Replay, row: Row) -> MarkedStep:
    step, proposed = row.marked, row.proposed
    move, words = latest.game.move_of(step), without_comments(step.words)
    source = step.origin.note() if step.origin else None
    kept = [step.words[start:end] for start, end in comments(step.words)]
    only_comments = not words and any(each != source for each in kept)
    return MarkedStep(
        step=row.number,
        id=row.stored.id,
        was=row.stored.text,
        line=step.line,
        by=move.by if move else None,
        words=words,
        comments=[each for each in kept if each != source],
        source=source,
        message_kind=latest.game.kind_of(step),
        private=row.off_record or step.audience is not None or only_comments,
        problems=row.problems,
        proposed=[
            ProposedEdit(
                edit={key: value for key, value in asdict(edit).items() if value},
                move=to_builtins(proposed.moves.get(edit.text)),
            )
            for edit in proposed.edits
        ],
        sure=proposed.sure,
        doubts=proposed.doubts,
        pieces=_pieces(split_source(step.words)[0]),
    )


def _pieces(words: str) -> list[Piece]:
    masked = mask(words, comments(words), ASIDE)
    masked = mask(masked, talk(masked), ASIDE)
    runs = re.finditer(f"{ASIDE}+|[^{ASIDE}]+", masked)
    return [Piece(words[run.start() : run.end()], run[0][0] == ASIDE) for run in runs]
