from collections.abc import Iterable

from journal.engine.decider import Event
from journal.engine.step import Step
from journal.games.freeform.dice import sides_of
from journal.games.freeform.events import DiceRolled
from journal.games.freeform.kinds import Kind, kind_of
from journal.games.freeform.state import FreeformTable
from projections.games.freeform import (
    captions,
    changes,
    company,
    deeds,
    scenes,
    state_json,
    story,
)
from projections.lens import Json, Lens, Printed

_STYLES: dict[Kind | None, str] = {
    Kind.ACTION: "acted",
    Kind.TABLE_TALK: "chatter",
    Kind.BOOKKEEPING: "chatter",
    Kind.ROLL: "rolled",
    Kind.CARD: "folded",
}


class FreeformLens(Lens[FreeformTable]):
    scenes_are_shared = False
    scenes_have_outcomes = False
    long_lists = ("characters", "items")
    captioned = ("dice", "card", "items")
    state = staticmethod(state_json.state)
    state_since = staticmethod(state_json.state_since)
    summary = staticmethod(state_json.summary)
    change = staticmethod(changes.change)
    caption = staticmethod(captions.caption)
    lately = staticmethod(company.lately)
    keeps_scene_starts = staticmethod(scenes.keeps_scene_starts)
    scenes = staticmethod(scenes.scenes)
    story = staticmethod(story.tell)
    bystanders = staticmethod(deeds.bystanders)
    deeds = staticmethod(deeds.deeds)

    def printed(self, character: Json) -> Printed:
        """All that it knows of a character carries over, and is on every sheet."""
        return Printed()

    def step_style(self, step: Step) -> str:
        return _STYLES.get(kind_of(step), "")

    def dice(self, event: Event) -> Iterable[tuple[int, int | None]]:
        if not isinstance(event, DiceRolled):
            return ()
        return zip(sides_of(event.formula, len(event.faces)), event.faces, strict=False)
