from collections.abc import Iterable, Mapping
from typing import ClassVar

from journal.engine.decider import Event
from journal.engine.names import listed
from journal.games.prelude import terms
from journal.games.prelude.events import DiceRolled, RoundBegan
from journal.games.prelude.state import PreludeTable
from projections.games.prelude import (
    captions,
    changes,
    deeds,
    printed,
    scenes,
    state_json,
    story,
)
from projections.lens import Lens


class PreludeLens(Lens[PreludeTable]):
    thing = "unique item"
    credit = "The card prelude comes from the “PA-Characters” house rules for Rolemaster."
    scene_openers = (RoundBegan,)
    captioned = ("faces",)
    house_rules: ClassVar[Mapping[str, str]] = {
        terms.MANY_CARDS: "A player may play several cards at an obstacle",
        terms.ONE_DECK: "One deck serves the whole table, so nine can play at most",
        terms.FREE_BONDS: "Joining a vinculum costs no card",
        terms.UNCAPPED_POOL: "The whole of a pool counts, with no cap",
    }
    state = staticmethod(state_json.state)
    summary = staticmethod(state_json.summary)
    printed = staticmethod(printed.printed)
    change = staticmethod(changes.change)
    caption = staticmethod(captions.caption)
    outcome = staticmethod(captions.outcome)
    scenes = staticmethod(scenes.scenes)
    story = staticmethod(story.tell)
    deeds = staticmethod(deeds.deeds)

    def dice(self, event: Event) -> Iterable[tuple[int, int | None]]:
        return [(terms.DIE, face) for face in event.faces] if isinstance(event, DiceRolled) else ()

    def differences(self, before: PreludeTable, after: PreludeTable) -> Iterable[str]:
        for number, (was, now) in enumerate(
            zip(before.obstacles, after.obstacles, strict=False), 1
        ):
            if set(was.overcome_by) != set(now.overcome_by):
                winners = listed([after.name(seat) for seat in now.overcome_by]) or "nobody"
                yield f"obstacle {number} is now overcome by {winners}"
