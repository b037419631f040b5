"""A session's rows in the search index: each step's public words, and who they concern."""

import re
from collections.abc import Iterator
from itertools import count

from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.session.replay import Replay
from projections.games import lens_of
from projections.indexes.places import Places
from projections.model.scene import Scene, whole_scenes
from projections.model.slugs import id_of

# PostgreSQL bounds the words and positions of one row, so a very long step takes several.
_LONGEST = 2000
_PIECE = re.compile(rf".{{1,{_LONGEST}}}(?:\s|\Z)|.{{{_LONGEST}}}", re.DOTALL)


# A step's place, its id, the characters that it concerns, and its text or a piece of that.
Passage = tuple[int, str | None, str, str]


def affected(replay: Replay, numbers: range) -> range:
    """The steps whose rows can change with these: a step can add to its whole scene's cast."""
    lens = lens_of(replay)
    if not lens.scenes_are_shared:
        return numbers
    steps = whole_scenes(replay, lens.scene_openers, max(numbers.start - 1, 0), numbers.stop - 1)
    return range(min(numbers.start, steps.start + 1), steps.stop + 1)


def passages(replay: Replay, places: Places, numbers: range) -> Iterator[Passage]:
    """`numbers` take in whole scenes."""
    keys, header = places.of(numbers), replay.header
    if 0 in numbers:
        text = " · ".join(filter(None, [header.title, header.campaign, *header.players, header.gm]))
        yield next(keys), None, "", text
    part, lens = replay.part(max(numbers.start - 1, 0), numbers.stop - 1), lens_of(replay)
    scenes: list[Scene] = lens.scenes(part)[::-1] if lens.scenes_are_shared else []
    casts: dict[str, str] = {}  # by line, while the table and the scene stay the same
    table, present = None, None
    steps = zip(count(1), keys, part.steps, part.tables[1:])
    for number, place, step, after in steps:
        while scenes and scenes[-1].last_step < number:
            scenes.pop()
        in_scene = scenes[-1].characters if scenes and scenes[-1].step <= number else ()
        if after is not table or in_scene is not present:
            table, present, casts = after, in_scene, {}
        if not (step.line and (cast := casts.get(step.line))):
            names = (*in_scene, *_named_first(replay, step, after))
            cast = casts[step.line] = f" {' '.join(dict.fromkeys(map(id_of, names)))} "
        text = step.text.replace("\n  \\\n", "\n")
        for piece in [text] if 0 < len(text) <= _LONGEST else _PIECE.findall(text):
            yield place, step.id, cast, piece


def _named_first(replay: Replay, step: Step, after: Table) -> list[str]:
    """Whoever makes the move, or speaks the paragraph."""
    move = replay.game.move_of(step)
    name = move.by if move else step.words[:100].partition(":")[0]
    seat = after.roster.find(name)
    return [seat.name] if seat else []
