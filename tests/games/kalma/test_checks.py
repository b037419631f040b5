"""K7 to K9: checks, and what they win."""

import pytest

from journal.games.kalma import events as e
from tests.games.kalma.tables import (
    FINAL,
    FRAME,
    INACTIVE,
    NEAR,
    THEFT,
    holding,
    rolled,
    seated,
    won,
)

SUCCESS = rolled("Harold", "frail", 3, succeeds=True)
FAILURE = (*rolled("Harold", "frail", 2, succeeds=False), e.TraitWorsened("Harold", "frail"))
HER_SUCCESS = rolled("Edith", "tired", 3, succeeds=True)
HER_FAILURE = (*rolled("Edith", "tired", 2, succeeds=False), e.TraitWorsened("Edith", "tired"))
BOTH_SUCCEED = "@Harold checks frail 3 against Edith tired 3"


@pytest.mark.parametrize("trait", range(1, 7))
@pytest.mark.parametrize("die", range(1, 7))
def test_k7_higher_succeeds_and_failure_adds_one_up_to_six_without_killing(trait, die):
    check = seated(f"@table sets Harold frail {trait}", FRAME).when(f"@Harold checks frail {die}")
    worse = [e.TraitWorsened("Harold", "frail")] if trait < 6 else []
    results = [won("key", "Harold")] if die > trait else worse
    check.then(*rolled("Harold", "frail", die, succeeds=die > trait), *results)
    harold = check.table.characters["Harold"]
    assert (harold.traits["frail"], harold.fate) == (min(6, trait + (die <= trait)), "active")


@pytest.mark.parametrize(
    ("before", "move"),
    [
        pytest.param("", "@Harold checks frail 4", id="no scene"),
        pytest.param(FRAME, "@Edith checks frail 4", id="not the framer"),
        pytest.param(FRAME, "@Harold checks frail 7", id="no such face"),
        pytest.param(FRAME, "@Harold checks frail 0", id="blank face"),
        pytest.param(f"{FRAME}\n@Harold checks frail 1", "@Harold checks tired 4", id="second"),
    ],
)
def test_k7_breaches(before, move):
    seated(before).when(move).then_breaks("K7")


@pytest.mark.parametrize(
    ("held", "transfers"),
    [
        ("nobody", [won("key", "Harold")]),
        ("Edith", [won("key", "Harold", status="contested")]),
        ("Edith, contested", [won("key", "Harold", status="contested")]),
        ("Edith and Otto", [won("key", "Harold", status="contested")]),
        ("Edith and Harold", [won("key", "Harold", status="contested")]),
        ("Harold", []),
        ("Harold, contested", []),
    ],
)
def test_k8_winning_the_memento(held, transfers):
    seated(holding(held, "key"), FRAME).when("@Harold checks frail 3").then(*SUCCESS, *transfers)


def test_k8_failure_leaves_the_memento_where_it_was():
    seated(holding("Harold", "key"), FRAME).when("@Harold checks frail 2").then(*FAILURE)


@pytest.mark.parametrize(
    ("his", "hers", "events"),
    [
        (3, 2, [*SUCCESS, *HER_FAILURE, won("key", "Harold")]),
        (2, 3, [*FAILURE, *HER_SUCCESS, won("key", "Edith")]),
        (2, 2, [*FAILURE, *HER_FAILURE]),
        (3, 3, [*SUCCESS, *HER_SUCCESS, won("key", "Harold", "Edith", status="contested")]),
    ],
)
def test_k9_each_side_stands_alone_and_only_the_framer_pays(his, hers, events):
    scene = seated(f"{FRAME}, kalma Cal")
    check = scene.when(f"@Harold checks frail {his} against Edith tired {hers}").then(*events)
    assert [each.breath for each in check.table.characters.values()] == [4, 5, 5]


def test_k9_each_side_has_its_own_stance():
    scene = seated(f"{FRAME}, kalma Cal", "@Edith buys energised")
    scene.when("@Harold checks frail 3 against Edith tired 1+1").then(
        *SUCCESS,
        *rolled("Edith", "tired", 1, 1, succeeds=False),
        e.TraitWorsened("Edith", "tired"),
        e.StanceLost("Edith", "energised"),
        won("key", "Harold"),
    )


def test_k9_the_kalma_is_a_third_player():
    scene = seated(f"{FRAME}, kalma Bea")
    scene.when(BOTH_SUCCEED).then_breaks("K9")
    seated(FRAME).when(f"{BOTH_SUCCEED}, kalma Bea").then_breaks("K9")
    assert scene.after(f"{BOTH_SUCCEED}, kalma Cal").table.scene.kalma == "Cal"
    assert seated(FRAME, BOTH_SUCCEED).table.scene.kalma == "Cal"


def test_k9_two_players_need_no_third():
    assert seated(FRAME, BOTH_SUCCEED, players=2).table.scene.kalma == "Bea"


@pytest.mark.parametrize("fate", INACTIVE.values(), ids=INACTIVE)
def test_k9_the_rival_is_active(fate):
    scene = seated(fate, "@Edith frames with key")
    scene.when("@Edith checks frail 3 against Harold frail 6").then_breaks("K9")


def test_k9_is_between_the_framer_and_someone_else():
    seated(FRAME).when("@Edith checks frail 3 against Otto frail 3").then_breaks("K9")
    seated(FRAME).when("@Harold checks frail 3 against Ann tired 3").then_unreadable("K9")


def test_k9_ruling_thefts_can_be_opposed():
    seated(f"{THEFT} with key, kalma Cal").when(BOTH_SUCCEED).then(*SUCCESS, *HER_SUCCESS)


def test_k9_ruling_final_scenes_can_be_opposed_and_the_framers_check_decides():
    scene = seated(NEAR, f"{FINAL} with key, kalma Cal")
    scene.when("@Harold checks frail 2 against Edith tired 3").then(
        *FAILURE, *HER_SUCCESS, won("key", "Edith"), e.GoalDecided("Harold", "failed")
    )
