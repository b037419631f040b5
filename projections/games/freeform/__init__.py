from collections.abc import Iterable

from journal.engine.decider import Event
from journal.engine.step import Step
from journal.games.freeform.events import CardPlayed, DiceRolled, ItemTransferred, PartVoiced
from journal.games.freeform.kinds import Kind, kind_of
from journal.games.freeform.rules import FreeformTable, sides_of
from projections.games.freeform import gists, story, views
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
    separable = (ItemTransferred, CardPlayed, PartVoiced)
    captioned = ("dice", "card", "items")
    state = staticmethod(views.state)
    state_since = staticmethod(views.state_since)
    summary = staticmethod(views.summary)
    change = staticmethod(views.change)
    caption = staticmethod(views.caption)
    lately = staticmethod(views.lately)
    keeps_scene_starts = staticmethod(views.keeps_scene_starts)
    scenes = staticmethod(views.scenes)
    story = staticmethod(story.tell)
    bystanders = staticmethod(views.bystanders)
    deeds = staticmethod(views.deeds)
    turns = staticmethod(views.turns)
    rolls = staticmethod(views.rolls)

    def printed(self, character: Json) -> Printed:
        """Add nothing, since every printed sheet has a character's counters and items already."""
        return Printed()

    def step_style(self, step: Step) -> str:
        kind = kind_of(step)
        if kind is Kind.CARD and gists.is_short(views.without_source(step)):
            return ""
        return _STYLES.get(kind, "")

    def dice(self, event: Event) -> Iterable[tuple[int, int | None]]:
        if not isinstance(event, DiceRolled):
            return ()
        return zip(sides_of(event.formula, len(event.faces)), event.faces, strict=False)
