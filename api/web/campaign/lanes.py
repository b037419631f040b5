"""A timeline, with a lane for each character."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from projections import Campaign
from projections.model.scene import Order, Scene

MOST_LANES = 40


@dataclass
class Lane:
    """It runs from a character's first scene to their last, by their places in the timeline."""

    name: str
    first: int
    last: int
    death: int | None = None


@dataclass(frozen=True)
class Timeline:
    scenes: list[tuple[int, Scene]]  # each after its place
    lanes: dict[str, Lane]

    @classmethod
    def of(cls, scope: Campaign, order: Order) -> "Timeline":
        deaths = {who.name: sheet.death for who, sheet in scope.ledger.sheets.items()}
        scenes, lanes = list(enumerate(scope.scenes(order))), dict[str, Lane]()
        for place, scene in scenes:
            for name in scene.characters:
                lane = lanes.setdefault(name, Lane(name, place, place))
                lane.last, death = place, deaths.get(name)
                there = death and death.session == scene.session
                if death and there and scene.step <= death.step <= scene.last_step:
                    lane.death = place
        return cls(scenes, lanes)

    def lanes_of(self, scenes: Sequence[tuple[int, Scene]]) -> list[Lane]:
        """Those of the characters who are most in these scenes, in order of appearance."""
        seen = Counter(name for _, scene in scenes for name in scene.characters)
        most = dict(seen.most_common(MOST_LANES))
        return [lane for name, lane in self.lanes.items() if name in most]
