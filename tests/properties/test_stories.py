"""A story has every paragraph of its scenes once, and nothing that was not part of the fiction."""

import random
import re
from collections import Counter

import pytest

from journal import check
from projections import narrative
from projections.publishing.compose import compose
from projections.publishing.formats import markdown
from projections.story.document import StoryOptions
from tests.support.kalma_games import RandomGame
from tests.support.prelude_games import RandomPrelude

pytestmark = pytest.mark.slow

OPENS = re.compile(r"@(.+?) (?:frames|dies|poses|sets the scene|calls last cards)")
TAKES_WORDS = re.compile(r"@(.+?) (?:checks|steals|sacrifices|wants|says of|bonds|clashes|takes)\b")
MARK = re.compile(r"\bSTORY\d+\b")
TALK = (" ((HIDDEN talk))", " %% HIDDEN comment %%", " <!-- HIDDEN comment -->", "", "")
ASIDES = (
    "((HIDDEN talk))",
    "## HIDDEN heading",
    "%% HIDDEN\ncomment %%",
    "@table rules: HIDDEN house rule",
    "@table goes off the record\n\nHIDDEN prose.\n\n@table goes on the record",
)


class Marked:
    """A game with numbered paragraphs mixed in. `owed` has the marks due in each one's story."""

    def __init__(self, seed, header, moves, names, *, shared_scenes):
        self._random = random.Random(seed)
        self.marks, self.owed = [], {name: [] for name in names}
        steps, readers = [], None
        for move in moves:
            if opened := OPENS.match(move):
                readers = names if shared_scenes else [opened[1]]
                steps.append(f"{move.partition(': ')[0]}: {self._mark(readers)}{self._pick(TALK)}")
            elif readers and (worded := TAKES_WORDS.match(move)):
                steps.append(self._worded(move, [worded[1]] if shared_scenes else readers))
            else:
                steps.append(move)
                readers = None if move == "@table ends the scene" else readers
            if readers and self._random.random() < 0.4:
                speaker = self._pick(("", "", f"{self._pick(names)}: "))
                steps.append(f"{speaker}Rain on {self._mark(readers)}{self._pick(TALK)} again.")
            if self._random.random() < 0.2:
                steps.append(self._pick(ASIDES))
        self.replay = check("\n\n".join([header, *steps]) + "\n").replay

    def _worded(self, move, readers):
        line = move.partition(": ")[0].rstrip()
        if self._random.random() < 0.2:
            return f"@table goes off the record\n{line}: HIDDEN words\n@table goes on the record"
        return f"{line}: to find {self._mark(readers)}{self._pick(TALK)}"

    def _mark(self, readers):
        self.marks.append(f"STORY{len(self.marks)}")
        for name in readers:
            self.owed[name].append(self.marks[-1])
        return self.marks[-1]

    def _pick(self, choices):
        return self._random.choice(choices)


def kalma(seed):
    game = RandomGame(seed, players=2 + seed % 3)
    moves = [step for step in game.steps if step.startswith("@")]
    names = [sheet.name for sheet in game.sheets]
    return Marked(seed, game.header, moves, names, shared_scenes=False)


def prelude(seed):
    game = RandomPrelude(seed)
    header, _, moves = game.log().rpartition("---\n")
    return Marked(
        seed, header + "---", moves.strip().split("\n\n"), game.players, shared_scenes=True
    )


def counted(text):
    """The afterword quotes accounts again, on purpose."""
    assert "HIDDEN" not in text
    scenes = re.split(r"^## (?:What .* left behind|The mementoes so far)$", text, flags=re.M)[0]
    return Counter(MARK.findall(scenes))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("play", [kalma, prelude])
def test_every_paragraph_is_told_once_and_nothing_private_at_all(play, seed):
    game = play(seed)
    assert game.marks
    for name, owed in game.owed.items():
        as_played = counted(narrative(game.replay, name))
        assert set(owed) <= set(as_played)
        assert set(as_played.values()) <= {1}
        assert counted(narrative(game.replay, name, order="story", mechanics=True)) == as_played
    for order in ("table", "story"):
        everyone = markdown.render(compose(None, game.replay, None, StoryOptions(order)))
        assert counted(everyone) == Counter(game.marks)
