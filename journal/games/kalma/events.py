"""Kalma's facts. They hold changes, not totals, so that an amendment alters few of them."""

from typing import Annotated, Literal

from journal.engine.decider import Event, Named, OffRecord, Person, Thing, Worded
from journal.games.kalma.moves import MementoStatus, SceneKind, Stance, Trait


class MementoBrought(Event, frozen=True):
    topic = "kalma.memento_brought"
    memento: Annotated[str, Named(), Thing()]
    seat: Annotated[str | None, Person()]


class BowlChosen(Event, frozen=True):
    topic = "kalma.bowl_chosen"
    memento: Annotated[str, Named(), Thing()]


class CharacterCreated(Event, frozen=True):
    topic = "kalma.character_created"
    character: Annotated[str, Person()]
    seat: Annotated[str, Person()]
    traits: dict[Trait, int]
    breath: int


class FlawNamed(Worded, frozen=True):
    topic = "kalma.flaw_named"
    character: Annotated[str, Person()]


class GoalNamed(Worded, frozen=True):
    topic = "kalma.goal_named"
    character: Annotated[str, Person()]


class FirstTheftTold(Worded, frozen=True):
    """A theft from before play began. The text says how it happened."""

    topic = "kalma.first_theft_told"
    character: Annotated[str, Person()]
    victim: Annotated[str | None, OffRecord(), Person()]


class SceneFramed(Worded, frozen=True):
    """The text is the scene's title."""

    topic = "kalma.scene_framed"
    framer: Annotated[str, Person()]
    kind: SceneKind
    memento: Annotated[str | None, Named(instead=None), Thing()] = None
    memento_forgotten: bool = False
    past: bool = False
    when: Annotated[str | None, OffRecord()] = None


class KalmaChosen(Event, frozen=True):
    topic = "kalma.kalma_chosen"
    player: Annotated[str, Person()]


class KalmaShared(Event, frozen=True):
    topic = "kalma.kalma_shared"
    players: Annotated[tuple[str, str], Person()]


class PartVoiced(Event, frozen=True):
    topic = "kalma.part_voiced"
    player: Annotated[str, Person()]
    part: Annotated[str, Named(), Person()]


class IntentStated(Worded, frozen=True):
    topic = "kalma.intent_stated"
    character: Annotated[str, Person()]


class BreathTaken(Event, frozen=True):
    topic = "kalma.breath_taken"
    character: Annotated[str, Person()]
    reason: Literal["scene", "stance"]


class BreathRegained(Event, frozen=True):
    topic = "kalma.breath_regained"
    character: Annotated[str, Person()]
    amount: int
    reason: Literal["theft", "sacrifice"]


class BreathStolen(Worded, frozen=True):
    """The text is what it did to the victim."""

    topic = "kalma.breath_stolen"
    character: Annotated[str, Person()]
    victim: Annotated[str | None, OffRecord(), Person()]


class StanceBought(Event, frozen=True):
    topic = "kalma.stance_bought"
    character: Annotated[str, Person()]
    stance: Stance


class StanceLost(Event, frozen=True):
    topic = "kalma.stance_lost"
    character: Annotated[str, Person()]
    stance: Stance


class DiceRolled(Event, frozen=True):
    """`faces` is empty if nobody wrote them down."""

    topic = "kalma.dice_rolled"
    character: Annotated[str, Person()]
    purpose: Literal["check", "theft"]
    faces: tuple[int | None, ...]
    total: int | None


class CheckResolved(Event, frozen=True):
    topic = "kalma.check_resolved"
    character: Annotated[str, Person()]
    trait: Trait | None
    succeeded: bool | None
    helping: bool = False


class TraitWorsened(Event, frozen=True):
    topic = "kalma.trait_worsened"
    character: Annotated[str, Person()]
    trait: Trait


class MementoTransferred(Event, frozen=True):
    topic = "kalma.memento_transferred"
    memento: Annotated[str, Named(), Thing()]
    holders: Annotated[tuple[str, ...], Person()]
    status: MementoStatus
    reason: Literal["won", "death", "ruling"]


class MementoSacrificed(Event, frozen=True):
    topic = "kalma.memento_sacrificed"
    memento: Annotated[str, Named(), Thing()]
    character: Annotated[str, Person()]
    kept_by: Annotated[tuple[str, ...], Person()] = ()


class AccountGiven(Worded, frozen=True):
    topic = "kalma.account_given"
    memento: Annotated[str, Named(), Thing()]
    character: Annotated[str, Person()]


class GoalNeared(Event, frozen=True):
    topic = "kalma.goal_neared"
    character: Annotated[str, Person()]
    reason: Literal["mementoes", "deaths"]


class GoalDecided(Event, frozen=True):
    topic = "kalma.goal_decided"
    character: Annotated[str, Person()]
    status: Literal["fulfilled", "failed"]


class CharacterDied(Event, frozen=True):
    topic = "kalma.character_died"
    character: Annotated[str, Person()]


class ValueSet(Event, frozen=True):
    topic = "kalma.value_set"
    character: Annotated[str, Person()]
    what: Trait | Literal["breath"]
    value: int
