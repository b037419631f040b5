"""K13, K14 and K16: final scenes, deaths, and the end of the game."""

import pytest

from journal.games.kalma import events as e
from tests.games.kalma.tables import (
    FAILED,
    FINAL,
    FRAME,
    FULFILLED,
    NEAR,
    THEFT,
    breath,
    death,
    empty,
    holding,
    paid,
    rolled,
    seated,
    won,
)

DIED = (e.SceneFramed("Harold", "death"), e.CharacterDied("Harold"))


def test_k13_the_final_scene_is_only_near_the_goal():
    seated().when(FINAL).then_breaks("K13")


def test_k13_it_costs_a_breath_and_needs_no_memento():
    seated(NEAR).when(FINAL, "@Harold checks frail 3").then(
        e.SceneFramed("Harold", "final"),
        paid("Harold"),
        *rolled("Harold", "frail", 3, succeeds=True),
        e.GoalDecided("Harold", "fulfilled"),
    )


def test_k13_a_failed_check_fails_the_goal():
    seated(NEAR, FINAL).when("@Harold checks frail 2").then(
        *rolled("Harold", "frail", 2, succeeds=False),
        e.TraitWorsened("Harold", "frail"),
        e.GoalDecided("Harold", "failed"),
    )


def test_k13_ruling_its_memento_is_won_as_usual():
    seated(NEAR, f"{FINAL} with key").when("@Harold checks frail 3").then(
        *rolled("Harold", "frail", 3, succeeds=True),
        won("key", "Harold"),
        e.GoalDecided("Harold", "fulfilled"),
    )


@pytest.mark.parametrize("fate", [FULFILLED, FAILED])
def test_k13_afterwards_their_mementoes_can_be_won_and_their_player_can_be_kalma(fate):
    scene = seated(fate, "@Edith frames with ring, kalma Ann")
    assert scene.table.mementoes["ring"].holders == ("Harold",)
    scene.when("@Edith checks frail 3").then(
        *rolled("Edith", "frail", 3, succeeds=True), won("ring", "Edith", status="contested")
    )


@pytest.mark.parametrize("scene", [FRAME, THEFT, FINAL])
def test_k14_near_death_the_next_scene_is_death_unless_they_sacrifice(scene):
    gasping = seated(NEAR, breath("Harold", 1), FRAME)
    assert gasping.table.near_death(gasping.table.characters["Harold"])
    gasping.when(scene).then_breaks("K14")
    assert gasping.after("@Harold sacrifices ring", scene).table.characters["Harold"].breath == 6


def test_k14_the_last_breath_pays_for_a_whole_scene():
    table = seated(breath("Harold", 1), THEFT, "@Harold checks frail 3", "@Harold steals 2").table
    assert table.characters["Harold"].breath == 2


def test_k14_ruling_the_death_scene_is_free_and_has_no_check():
    seated(breath("Harold", 0)).when("@Harold dies: The last bus").then(
        e.SceneFramed("Harold", "death", text="The last bus"), e.CharacterDied("Harold")
    )
    seated(death("Harold")).when("@Harold checks frail 3").then_breaks("K14")


@pytest.mark.parametrize("before", ["", FULFILLED, death("Harold")])
def test_k14_the_breathing_the_fulfilled_and_the_dead_do_not_die(before):
    seated(before).when("@Harold dies").then_breaks("K14")


def test_k14_a_character_who_failed_may_die_with_breath_left():
    harold = seated(FAILED, "@Harold dies").table.characters["Harold"]
    assert (harold.fate, harold.breath) == ("dead", 0)


def test_k14_the_dead_hold_nothing():
    seated(
        holding("Harold", "key"),
        holding("Harold", "ring", contested=True),
        holding("Harold and Edith", "watch"),
        breath("Harold", 0),
    ).when("@Harold dies").then(
        *DIED,
        e.MementoTransferred("key", (), "unowned", "death"),
        e.MementoTransferred("ring", (), "unowned", "death"),
        e.MementoTransferred("watch", ("Edith",), "contested", "death"),
    )


def test_k14_ruling_it_is_the_second_death_that_brings_everyone_near_their_goal():
    table = seated(death("Otto"), breath("Harold", 0), players=4)
    assert not any(each.near_goal for each in table.table.characters.values())
    table.when("@Harold dies").then(
        *DIED, e.GoalNeared("Edith", "deaths"), e.GoalNeared("Maud", "deaths")
    )


def test_k14_a_latecomer_after_two_deaths_is_near_their_goal_too():
    newcomer = "@Eve arrives", "@Eve creates Ivy, tired 2, frail 2, lonely 2"
    assert seated(death("Otto"), death("Edith"), *newcomer).table.characters["Ivy"].near_goal


def test_k16_over_when_there_are_characters_and_none_is_active():
    assert not empty().table.over
    last = seated(FULFILLED, death("Edith"), breath("Otto", 0))
    assert not last.table.over
    assert last.after("@Otto dies").table.over


def test_k16_the_table_may_stop_early():
    ended = seated("@table ends")
    assert ended.table.over
    ended.when(FRAME).then_breaks("K16")
