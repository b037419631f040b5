import random

import pytest

from journal.games.kalma import events as e
from tests.games.kalma.tables import FINAL, FRAME, NEAR, THEFT, holding, rolled, seated, won

LOSE_VIGOROUS = FRAME, "@Harold buys vigorous", "@Harold checks frail 1+1"


def many_checks(*lines):
    return seated(*lines, house_rules="many-checks")


def test_many_checks_each_fall_under_k7_and_k8():
    many_checks(FRAME).when("@Harold checks frail 2", "@Harold checks frail 4").then(
        *rolled("Harold", "frail", 2, succeeds=False),
        e.TraitWorsened("Harold", "frail"),
        *rolled("Harold", "frail", 4, succeeds=True),
        won("key", "Harold"),
    )


@pytest.mark.parametrize("scene", [THEFT, FINAL])
def test_many_checks_is_for_ordinary_scenes_only(scene):
    table = many_checks(NEAR, scene, "@Harold checks frail 1")
    table.when("@Harold checks frail 6").then_breaks("K7")


def test_many_checks_allows_a_stance_and_a_sacrifice_after_the_first():
    scene = many_checks(holding("Harold", "key"), FRAME)
    scene.when("@Harold sacrifices key").then_breaks("K11")
    later = scene.after("@Harold checks frail 6", "@Harold buys open", "@Harold sacrifices key")
    later.when("@Harold checks lonely 3+3").then(*rolled("Harold", "lonely", 3, 3, succeeds=True))


def test_many_checks_a_lost_stance_gives_no_more_dice_in_its_own_scene():
    scene = many_checks(*LOSE_VIGOROUS)
    scene.when("@Harold checks frail 4").then(
        *rolled("Harold", "frail", 4, succeeds=True), won("key", "Harold")
    )
    scene.when("@Harold checks frail 4+4").then_breaks("K6")
    assert (
        len(scene.when("@Harold checks frail roll", chance=random.Random(1)).events[0].faces) == 1
    )


def test_many_checks_a_lost_stance_was_still_the_scenes_one_stance():
    many_checks(*LOSE_VIGOROUS).when("@Harold buys open").then_breaks("K6")


def test_many_checks_a_lost_stance_bought_again_as_played_gives_two_dice():
    scene = many_checks(*LOSE_VIGOROUS)
    scene.when("@Harold buys vigorous", "@Harold checks frail 4+4").then_breaks("K6")


@pytest.mark.parametrize(
    ("owned", "contested", "near"), [(3, 1, False), (3, 2, True), (4, 1, True), (0, 3, True)]
)
def test_contested_count(owned, contested, near):
    table = seated(
        holding("Harold", *["key", "soldier", "ticket", "watch"][:owned]),
        holding("Harold", *["ring", "comb", "photo"][:contested], contested=True),
        house_rules="contested-count",
    ).table
    assert table.characters["Harold"].near_goal is near


def test_shared_sacrifice_takes_the_memento_from_both():
    table = seated(holding("Harold and Edith", "key"), house_rules="shared-sacrifice")
    given_up = table.when("@Harold sacrifices key").then(
        e.MementoSacrificed("key", "Harold"), e.BreathRegained("Harold", 2, "sacrifice")
    )
    key = given_up.table.mementoes["key"]
    assert (key.status, key.holders) == ("sacrificed", ())
