"""A session's rows in the search index: each step's public words, and who they concern."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from journal.session.replay import Moment, Replay
from projections.games import lens_of
from projections.indexes.places import Places
from projections.model.scene import Scene, whole_scenes
from projections.model.slugs import id_of

# PostgreSQL bounds the words and positions of one row, so a very long step takes several.
_PIECE = re.compile(r".{1,2000}(?:\s|\Z)|.{2000}", re.DOTALL)


class Passage(NamedTuple):
    place: int
    step_id: str | None
    characters: str
    text: str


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
        yield Passage(next(keys), None, "", text)
    part, lens = replay.part(max(numbers.start - 1, 0), numbers.stop - 1), lens_of(replay)
    scenes: list[Scene] = lens.scenes(part)[::-1] if lens.scenes_are_shared else []
    for place, moment in zip(keys, part.moments(), strict=True):
        while scenes and scenes[-1].last_step < moment.number:
            scenes.pop()
        present = scenes[-1].characters if scenes and scenes[-1].step <= moment.number else []
        cast = " ".join(dict.fromkeys(map(id_of, (*present, *_named_first(replay, moment)))))
        for piece in _PIECE.findall(moment.step.text.replace("\n  \\\n", "\n")):
            yield Passage(place, moment.step.id, f" {cast} ", piece)


def _named_first(replay: Replay, moment: Moment) -> list[str]:
    """Whoever makes the move, or speaks the paragraph."""
    step = moment.step
    move = replay.game.move_of(step)
    name = move.by if move else step.words[:100].partition(":")[0]
    seat = moment.after.roster.find(name)
    return [seat.name] if seat else []
