"""What is on the table."""

from msgspec import Struct

from journal.engine.decider import Meaningless
from journal.engine.names import fold_thing
from journal.engine.table.state import Seat, Table
from journal.games.kalma.terms import MANY_CHECKS, MementoStatus, SceneKind, Stance, Status, Trait


class FirstTheft(Struct, frozen=True):
    victim: str | None
    text: str


class Character(Struct, frozen=True):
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


class Memento(Struct, frozen=True):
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
        return {each: self.accounts[each] for each in self.holders if each in self.accounts}


class Scene(Struct, frozen=True):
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
            raise Meaningless(f"{seat.player} has not created a character yet", "K2")
        return self.characters[seat.character]

    def seat_of(self, character: Character) -> Seat:
        return self.roster.seats[character.seat]

    def status(self, character: Character) -> Status:
        away = character.fate == "active" and self.seat_of(character).away
        return "away" if away else character.fate

    def near_death(self, character: Character) -> bool:
        return character.breath == 0 and self.status(character) == "active"

    def holders_of(self, memento: str) -> tuple[str, ...]:
        """Nobody, if it is not on this table yet."""
        return self.mementoes[memento].holders if memento in self.mementoes else ()

    def held(self, character: Character, status: MementoStatus) -> list[str]:
        return [
            memento.name
            for memento in self.mementoes.values()
            if memento.status == status and character.name in memento.holders
        ]

    @property
    def dead(self) -> list[Character]:
        return [each for each in self.characters.values() if each.fate == "dead"]

    @property
    def over(self) -> bool:
        statuses = [self.status(each) for each in self.characters.values()]
        return self.ended or (bool(statuses) and "active" not in statuses)

    @property
    def can_check(self) -> bool:
        """Whether the open scene has room for a check."""
        if self.scene is None or self.scene.kind == "death":
            return False
        many = MANY_CHECKS in self.house_rules and self.scene.kind == "ordinary"
        return many or not self.scene.checked
