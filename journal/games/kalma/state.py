"""What is on a Kalma table, and how each event changes it."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.decider import Changes, ParseError
from journal.engine.names import fold_thing
from journal.engine.table.events import GameEnded, SceneEnded
from journal.engine.table.state import SCENE, Seat, Table, doubt
from journal.games.kalma import events as e
from journal.games.kalma.moves import (
    MANY_CHECKS,
    MAX_BREATH,
    MementoStatus,
    SceneKind,
    Stance,
    Status,
    Trait,
)

# What is on the table.


class FirstTheft(Struct, frozen=True):
    victim: str | None
    text: str


class Character(Struct, frozen=True, gc=False):
    name: str
    seat: str
    traits: dict[Trait, int]
    breath: int
    flaw: str = ""
    goal: str = ""
    fate: Status = "active"  # never "away", which belongs to the seat
    lost_stances: dict[Stance, int] = {}  # with the scene in which each was lost
    near_goal: bool = False
    scenes_since_near: int = 0
    first_theft: FirstTheft | None = None


class Memento(Struct, frozen=True, gc=False):
    name: str
    brought_by: str | None
    status: MementoStatus = "unowned"
    holders: tuple[str, ...] = ()
    accounts: dict[str, str] = {}  # each character's latest

    @property
    def in_play(self) -> bool:
        return self.status not in ("bowl", "sacrificed")

    @property
    def truth(self) -> dict[str, str]:
        return {name: self.accounts[name] for name in self.holders if name in self.accounts}


class Scene(Struct, frozen=True, gc=False):
    framer: str
    kind: SceneKind
    memento: str | None
    memento_forgotten: bool
    kalmas: tuple[str, ...] = ()  # two, if they share the part
    stances: tuple[tuple[str, Stance], ...] = ()  # those still in force
    buyers: tuple[str, ...] = ()  # of any stance, even one since lost
    checked: bool = False
    succeeded: bool | None = None
    stolen: bool = False

    @property
    def kalma(self) -> str | None:
        return self.kalmas[0] if self.kalmas else None

    def stances_of(self, name: str) -> list[Stance]:
        return [stance for whose, stance in self.stances if whose == name]


class KalmaTable(Table, frozen=True):
    characters: dict[str, Character] = {}
    mementoes: dict[str, Memento] = {}
    memento_names: dict[str, str] = {}  # by `fold_thing`
    scene: Scene | None = None
    scenes: int = 0

    def has_name(self, name: str) -> bool:
        return fold_thing(name) in self.memento_names or super().has_name(name)

    def character(self, name: str) -> Character:
        seat = self.roster.seat(name)
        if seat.character is None:
            raise ParseError(f"{seat.player} has not created a character yet", "K2")
        return self.characters[seat.character]

    def seat_of(self, character: Character) -> Seat:
        return self.roster.seats[character.seat]

    def status(self, character: Character) -> Status:
        away = character.fate == "active" and self.seat_of(character).away
        return "away" if away else character.fate

    def near_death(self, character: Character) -> bool:
        return character.breath == 0 and self.status(character) == "active"

    def holders_of(self, memento: str) -> tuple[str, ...]:
        """Return a memento's holders, or nobody if it is not on this table yet."""
        return self.mementoes[memento].holders if memento in self.mementoes else ()

    def held(self, character: Character, status: MementoStatus) -> list[str]:
        return [
            memento.name
            for memento in self.mementoes.values()
            if memento.status == status and character.name in memento.holders
        ]

    @property
    def dead(self) -> list[Character]:
        return [character for character in self.characters.values() if character.fate == "dead"]

    @property
    def over(self) -> bool:
        statuses = [self.status(character) for character in self.characters.values()]
        return self.ended or (bool(statuses) and "active" not in statuses)

    @property
    def can_check(self) -> bool:
        """Whether the open scene has room for a check."""
        if self.scene is None or self.scene.kind == "death":
            return False
        many = MANY_CHECKS in self.house_rules and self.scene.kind == "ordinary"
        return many or not self.scene.checked


# How each event changes the table.


changes = Changes[KalmaTable]()


@changes
def _frame_scene(table: KalmaTable, event: e.SceneFramed) -> KalmaTable:
    framer = table.characters[event.framer]
    if framer.near_goal:
        table = _with(table, replace(framer, scenes_since_near=framer.scenes_since_near + 1))
    scene = Scene(event.framer, event.kind, event.memento, event.memento_forgotten)
    return replace(table.sure_of(SCENE), scene=scene, scenes=table.scenes + 1)


@changes
def _end_scene(table: KalmaTable, event: SceneEnded | GameEnded) -> KalmaTable:
    return replace(table, scene=None)


@changes
def _choose_kalma(table: KalmaTable, event: e.KalmaChosen) -> KalmaTable:
    return replace(table, scene=table.scene and replace(table.scene, kalmas=(event.player,)))


@changes
def _share_kalma(table: KalmaTable, event: e.KalmaShared) -> KalmaTable:
    return replace(table, scene=table.scene and replace(table.scene, kalmas=event.players))


@changes
def _resolve_check(table: KalmaTable, event: e.CheckResolved) -> KalmaTable:
    if (scene := table.scene) and scene.framer == event.character and not event.helping:
        return replace(table, scene=replace(scene, checked=True, succeeded=event.succeeded))
    return table


@changes
def _take_breath(table: KalmaTable, event: e.BreathTaken) -> KalmaTable:
    character = table.characters[event.character]
    return _with(table, replace(character, breath=character.breath - 1))


@changes
def _regain_breath(table: KalmaTable, event: e.BreathRegained) -> KalmaTable:
    breath = table.characters[event.character].breath + event.amount
    table = _character(table, event.character, breath=breath)
    return table.sure_of(doubt("breath", event.character)) if breath == MAX_BREATH else table


@changes
def _steal_breath(table: KalmaTable, event: e.BreathStolen) -> KalmaTable:
    return _scene(table, stolen=True)


@changes
def _worsen_trait(table: KalmaTable, event: e.TraitWorsened) -> KalmaTable:
    traits, trait = table.characters[event.character].traits, event.trait
    return _character(table, event.character, traits={**traits, trait: traits[trait] + 1})


@changes
def _set_value(table: KalmaTable, event: e.ValueSet) -> KalmaTable:
    character = table.characters[event.character]
    if event.what == "breath":
        character = replace(character, breath=event.value)
    else:
        character = replace(character, traits={**character.traits, event.what: event.value})
    return _with(table, character).sure_of(doubt(event.what, character.name))


@changes
def _buy_stance(table: KalmaTable, event: e.StanceBought) -> KalmaTable:
    scene, name = table.scene, event.character
    if not scene or event.stance in scene.stances_of(name):
        return table
    stances = (*scene.stances, (name, event.stance))
    return _scene(table, stances=stances, buyers=(*scene.buyers, name))


@changes
def _lose_stance(table: KalmaTable, event: e.StanceLost) -> KalmaTable:
    name, stance = event.character, event.stance
    if table.scene:
        kept = tuple(held for held in table.scene.stances if held != (name, stance))
        table = _scene(table, stances=kept)
    lost = {**table.characters[name].lost_stances, stance: table.scenes}
    return _character(table, name, lost_stances=lost)


@changes
def _bring_memento(table: KalmaTable, event: e.MementoBrought) -> KalmaTable:
    name = event.memento
    return replace(
        table,
        mementoes={**table.mementoes, name: Memento(name, event.seat)},
        memento_names={**table.memento_names, fold_thing(name): name},
    )


@changes
def _choose_bowl(table: KalmaTable, event: e.BowlChosen) -> KalmaTable:
    return _memento(table, event.memento, status="bowl", holders=())


@changes
def _transfer_memento(table: KalmaTable, event: e.MementoTransferred) -> KalmaTable:
    table = _memento(table, event.memento, holders=event.holders, status=event.status)
    return table.sure_of(doubt("holders", event.memento))


@changes
def _give_account(table: KalmaTable, event: e.AccountGiven) -> KalmaTable:
    accounts = {**table.mementoes[event.memento].accounts, event.character: event.text}
    return _memento(table, event.memento, accounts=accounts)


@changes
def _sacrifice_memento(table: KalmaTable, event: e.MementoSacrificed) -> KalmaTable:
    if event.kept_by:
        return _memento(table, event.memento, holders=event.kept_by)
    if table.scene and table.scene.memento == event.memento:
        table = _scene(table, memento=None)
    return _memento(table, event.memento, holders=(), status="sacrificed")


@changes
def _create_character(table: KalmaTable, event: e.CharacterCreated) -> KalmaTable:
    return _with(table, Character(event.character, event.seat, event.traits, event.breath))


@changes
def _name_flaw(table: KalmaTable, event: e.FlawNamed) -> KalmaTable:
    return _character(table, event.character, flaw=event.text)


@changes
def _name_goal(table: KalmaTable, event: e.GoalNamed) -> KalmaTable:
    return _character(table, event.character, goal=event.text)


@changes
def _tell_first_theft(table: KalmaTable, event: e.FirstTheftTold) -> KalmaTable:
    return _character(table, event.character, first_theft=FirstTheft(event.victim, event.text))


@changes
def _near_goal(table: KalmaTable, event: e.GoalNeared) -> KalmaTable:
    return _character(table, event.character, near_goal=True)


@changes
def _decide_goal(table: KalmaTable, event: e.GoalDecided) -> KalmaTable:
    return _character(table, event.character, fate=event.status)


@changes
def _die(table: KalmaTable, event: e.CharacterDied) -> KalmaTable:
    table = _character(table, event.character, fate="dead", breath=0)
    return table.sure_of(doubt("breath", event.character))


def _with(table: KalmaTable, character: Character) -> KalmaTable:
    return replace(table, characters={**table.characters, character.name: character})


def _character(table: KalmaTable, name: str, **fields: Any) -> KalmaTable:
    return _with(table, replace(table.characters[name], **fields))


def _memento(table: KalmaTable, name: str, **fields: Any) -> KalmaTable:
    changed = replace(table.mementoes[name], **fields)
    return replace(table, mementoes={**table.mementoes, name: changed})


def _scene(table: KalmaTable, **fields: Any) -> KalmaTable:
    return replace(table, scene=replace(table.scene, **fields)) if table.scene else table
