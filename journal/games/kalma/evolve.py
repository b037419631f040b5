"""How each event changes the table."""

from typing import Any

from msgspec.structs import replace

from journal.engine.decider import Event
from journal.engine.names import fold_thing
from journal.engine.table.events import GameEnded, SceneEnded
from journal.engine.table.state import SCENE, doubt
from journal.games.kalma import events as e
from journal.games.kalma.state import Character, FirstTheft, KalmaTable, Memento, Scene
from journal.games.kalma.terms import MAX_BREATH, Stance


def evolve(table: KalmaTable, event: Event) -> KalmaTable:
    match event:  # the commonest come first
        case e.DiceRolled():
            pass
        case e.BreathTaken(character=name):
            return _character(table, name, breath=table.characters[name].breath - 1)
        case e.CheckResolved():
            if table.scene and table.scene.framer == event.character and not event.helping:
                return _scene(table, checked=True, succeeded=event.succeeded)
        case e.SceneFramed():
            return _open_scene(table, event)
        case e.KalmaChosen(player):
            return _scene(table, kalmas=(player,))
        case e.KalmaShared(players):
            return _scene(table, kalmas=players)
        case e.IntentStated():
            pass
        case e.MementoTransferred(name, holders, status):
            table = _memento(table, name, holders=holders, status=status)
            return table.sure_of(doubt("holders", name))
        case e.AccountGiven(name, by, text=text):
            return _memento(table, name, accounts={**table.mementoes[name].accounts, by: text})
        case e.TraitWorsened(name, trait):
            traits = table.characters[name].traits
            return _character(table, name, traits={**traits, trait: traits[trait] + 1})
        case e.BreathRegained(name, amount):
            breath = table.characters[name].breath + amount
            table = _character(table, name, breath=breath)
            return table.sure_of(doubt("breath", name)) if breath == MAX_BREATH else table
        case e.BreathStolen():
            return _scene(table, stolen=True)
        case e.StanceBought(name, stance) if table.scene:
            if stance not in table.scene.stances_of(name):
                stances = (*table.scene.stances, (name, stance))
                return _scene(table, stances=stances, buyers=(*table.scene.buyers, name))
        case e.StanceLost(name, stance):
            return _lose_stance(table, name, stance)
        case e.MementoSacrificed(name, _, kept_by):
            return _sacrifice(table, name, kept_by)
        case e.GoalNeared(name):
            return _character(table, name, near_goal=True)
        case e.GoalDecided(name, status):
            return _character(table, name, fate=status)
        case e.CharacterDied(name):
            table = _character(table, name, fate="dead", breath=0)
            return table.sure_of(doubt("breath", name))
        case e.ValueSet(name, "breath", value):
            return _character(table, name, breath=value).sure_of(doubt("breath", name))
        case e.ValueSet(name, trait, value):
            table = _character(table, name, traits={**table.characters[name].traits, trait: value})
            return table.sure_of(doubt(trait, name))
        case e.MementoBrought(name, seat):
            return replace(
                table,
                mementoes={**table.mementoes, name: Memento(name, seat)},
                memento_names={**table.memento_names, fold_thing(name): name},
            )
        case e.BowlChosen(name):
            return _memento(table, name, status="bowl", holders=())
        case e.CharacterCreated(name, seat, traits, breath):
            created = Character(name, seat, traits, breath)
            return replace(table, characters={**table.characters, name: created})
        case e.FlawNamed(name, text=text):
            return _character(table, name, flaw=text)
        case e.GoalNamed(name, text=text):
            return _character(table, name, goal=text)
        case e.FirstTheftTold(name, victim, text=text):
            return _character(table, name, first_theft=FirstTheft(victim, text))
        case SceneEnded() | GameEnded():
            return replace(table, scene=None)
    return table


def _open_scene(table: KalmaTable, event: e.SceneFramed) -> KalmaTable:
    framer = table.characters[event.framer]
    if framer.near_goal:
        table = _character(table, framer.name, scenes_since_near=framer.scenes_since_near + 1)
    scene = Scene(event.framer, event.kind, event.memento, event.memento_forgotten)
    return replace(table.sure_of(SCENE), scene=scene, scenes=table.scenes + 1)


def _lose_stance(table: KalmaTable, name: str, stance: Stance) -> KalmaTable:
    if table.scene:
        kept = tuple(each for each in table.scene.stances if each != (name, stance))
        table = _scene(table, stances=kept)
    lost = {**table.characters[name].lost_stances, stance: table.scenes}
    return _character(table, name, lost_stances=lost)


def _sacrifice(table: KalmaTable, name: str, kept_by: tuple[str, ...]) -> KalmaTable:
    if kept_by:
        return _memento(table, name, holders=kept_by)
    if table.scene and table.scene.memento == name:
        table = _scene(table, memento=None)
    return _memento(table, name, holders=(), status="sacrificed")


def _character(table: KalmaTable, name: str, **changes: Any) -> KalmaTable:
    changed = replace(table.characters[name], **changes)
    return replace(table, characters={**table.characters, name: changed})


def _memento(table: KalmaTable, name: str, **changes: Any) -> KalmaTable:
    changed = replace(table.mementoes[name], **changes)
    return replace(table, mementoes={**table.mementoes, name: changed})


def _scene(table: KalmaTable, **changes: Any) -> KalmaTable:
    return replace(table, scene=replace(table.scene, **changes)) if table.scene else table
