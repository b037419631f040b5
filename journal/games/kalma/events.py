"""Kalma's facts. They hold changes, not totals, so that an amendment alters few of them."""

from typing import Annotated, Literal

from journal.engine.decider import Event, Worded
from journal.engine.marks import Named, OffRecord
from journal.games.kalma.terms import MementoStatus, SceneKind, Stance, Trait


class MementoBrought(Event, frozen=True):
    topic = "kalma.memento_brought"
    memento: Annotated[str, Named()]
    seat: str | None


class BowlChosen(Event, frozen=True):
    topic = "kalma.bowl_chosen"
    memento: Annotated[str, Named()]


class CharacterCreated(Event, frozen=True):
    topic = "kalma.character_created"
    character: str
    seat: str
    traits: dict[Trait, int]
    breath: int


class FlawNamed(Worded, frozen=True):
    topic = "kalma.flaw_named"
    character: str


class GoalNamed(Worded, frozen=True):
    topic = "kalma.goal_named"
    character: str


class FirstTheftTold(Worded, frozen=True):
    """It happened before play, and the text is how."""

    topic = "kalma.first_theft_told"
    character: str
    victim: Annotated[str | None, OffRecord()]


class SceneFramed(Worded, frozen=True):
    """The text is the scene's title."""

    topic = "kalma.scene_framed"
    framer: str
    kind: SceneKind
    memento: Annotated[str | None, Named(instead=None)] = None
    memento_forgotten: bool = False
    past: bool = False
    when: Annotated[str | None, OffRecord()] = None


class KalmaChosen(Event, frozen=True):
    topic = "kalma.kalma_chosen"
    player: str


class KalmaShared(Event, frozen=True):
    topic = "kalma.kalma_shared"
    players: tuple[str, str]


class PartVoiced(Event, frozen=True):
    topic = "kalma.part_voiced"
    player: str
    part: Annotated[str, Named()]


class IntentStated(Worded, frozen=True):
    topic = "kalma.intent_stated"
    character: str


class BreathTaken(Event, frozen=True):
    topic = "kalma.breath_taken"
    character: str
    reason: Literal["scene", "stance"]


class BreathRegained(Event, frozen=True):
    topic = "kalma.breath_regained"
    character: str
    amount: int
    reason: Literal["theft", "sacrifice"]


class BreathStolen(Worded, frozen=True):
    """The text is what it did to the victim."""

    topic = "kalma.breath_stolen"
    character: str
    victim: Annotated[str | None, OffRecord()]


class StanceBought(Event, frozen=True):
    topic = "kalma.stance_bought"
    character: str
    stance: Stance


class StanceLost(Event, frozen=True):
    topic = "kalma.stance_lost"
    character: str
    stance: Stance


class DiceRolled(Event, frozen=True):
    """No faces means that nobody wrote them down."""

    topic = "kalma.dice_rolled"
    character: str
    purpose: Literal["check", "theft"]
    faces: tuple[int | None, ...]
    total: int | None


class CheckResolved(Event, frozen=True):
    topic = "kalma.check_resolved"
    character: str
    trait: Trait | None
    succeeded: bool | None
    helping: bool = False


class TraitWorsened(Event, frozen=True):
    topic = "kalma.trait_worsened"
    character: str
    trait: Trait


class MementoTransferred(Event, frozen=True):
    topic = "kalma.memento_transferred"
    memento: Annotated[str, Named()]
    holders: tuple[str, ...]
    status: MementoStatus
    reason: Literal["won", "death", "ruling"]


class MementoSacrificed(Event, frozen=True):
    topic = "kalma.memento_sacrificed"
    memento: Annotated[str, Named()]
    character: str
    kept_by: tuple[str, ...] = ()


class AccountGiven(Worded, frozen=True):
    topic = "kalma.account_given"
    memento: Annotated[str, Named()]
    character: str


class GoalNeared(Event, frozen=True):
    topic = "kalma.goal_neared"
    character: str
    reason: Literal["mementoes", "deaths"]


class GoalDecided(Event, frozen=True):
    topic = "kalma.goal_decided"
    character: str
    status: Literal["fulfilled", "failed"]


class CharacterDied(Event, frozen=True):
    topic = "kalma.character_died"
    character: str


class ValueSet(Event, frozen=True):
    topic = "kalma.value_set"
    character: str
    what: Trait | Literal["breath"]
    value: int
