"""Kalma's own words and numbers."""

from typing import Literal

Trait = Literal["tired", "frail", "lonely"]
Stance = Literal["energised", "vigorous", "open"]
SceneKind = Literal["ordinary", "theft", "final", "death"]
Status = Literal["active", "fulfilled", "failed", "dead", "away"]
MementoStatus = Literal["bowl", "unowned", "owned", "contested", "sacrificed"]

STANCE_FOR: dict[Trait, Stance] = {"tired": "energised", "frail": "vigorous", "lonely": "open"}
TRAITS = tuple(STANCE_FOR)

MEMENTOES_EACH = 3
TRAIT_POINTS = 6
MAX_TRAIT = 6
DIE = 6
FIRST_BREATH = 5
MAX_BREATH = 7
BREATH_FOR_OWNED = 3
OWNED_FOR_GOAL = 5
CONTESTED_FOR_GOAL = 3
SCENES_TO_FINAL = 2

MANY_CHECKS = "many-checks"
CONTESTED_COUNT = "contested-count"
SHARED_SACRIFICE = "shared-sacrifice"

FORGOTTEN: Literal["?"] = "?"
