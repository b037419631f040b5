"""The example games, and comparing a state with the one that they must end in."""

import json
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.md"))

KALMA = """\
---
title: Two Chairs
game: kalma
players: Ann, Bea, Cal
---

@Ann brings brass key, tin soldier
@Ann creates Harold (he), tired 1, frail 2, lonely 3
@Bea creates Edith, tired 2, frail 3, lonely 1
"""


def example(name):
    return (EXAMPLES / f"{name}.md").read_text("utf-8")


def assert_final_state(state, name):
    expected = json.loads((EXAMPLES / f"{name}.state.json").read_text("utf-8"))
    assert _restricted(state, expected) == _restricted(expected, expected)


def _restricted(value, shape):
    """Only the fields that `shape` has, with lists of names in one order."""
    if isinstance(shape, dict):
        return {key: _restricted(value[key], inner) for key, inner in shape.items()}
    if isinstance(shape, list) and shape and isinstance(shape[0], dict):
        return [_restricted(*pair) for pair in zip(value, shape, strict=True)]
    return sorted(value) if isinstance(shape, list) else value
