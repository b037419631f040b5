"""How far the others' words dwell on someone who has died."""

import re
from collections.abc import Sequence
from math import sqrt

from projections.story.document import Passage
from projections.story.spoken import is_narration
from projections.story.turns import split_label

_GRIEF = re.compile(
    r"\b(?:dead|died|death|body|grave|bur(?:y|ied|ial)|funeral|pyre|tear\w*|cr(?:y|ies|ying)"
    r"|weep\w*|griev\w+|mourn\w*|miss|remember|goodbye|farewell|soul|love[ds]?|friend|gone)\b",
    re.IGNORECASE,
)
_A_MENTION = 40  # words of a speech about the dead, which count as naming them once more
_IN_PASSING = 500  # words of a scene for each mention
_A_FAREWELL = 8  # mentions, which are enough in a scene of any length


def _words(passages: Sequence[Passage]) -> str:
    return " ".join(split_label(p.text)[1] for p in passages if p.kind == "prose")


def _mentions(passages: Sequence[Passage], named: re.Pattern[str]) -> int:
    """Count the mentions of the dead. A eulogy names them once, and then goes on at length."""
    spoken = (_words([passage]) for passage in passages if not is_narration(passage))
    eulogies = sum(len(words.split()) // _A_MENTION for words in spoken if named.search(words))
    return len(named.findall(_words(passages))) + eulogies


def grief_in(passages: Sequence[Passage], named: re.Pattern[str]) -> float:
    """Rate passages by how much they speak of the dead, and how. It is 0 if they never do."""
    return sqrt(_mentions(passages, named) * (1 + len(_GRIEF.findall(_words(passages)))))


def dwells_on(scene: Sequence[Passage], named: re.Pattern[str]) -> bool:
    """Whether a scene is about the dead, and not a long one that names them in passing."""
    needed = len(_words(scene).split()) / _IN_PASSING
    return _mentions(scene, named) >= min(needed, _A_FAREWELL)
