"""K11, K12 and K15: giving mementoes up, gathering them, and telling their histories."""

import pytest

from journal.games.kalma import events as e
from tests.games.kalma.tables import (
    FINAL,
    FRAME,
    FULFILLED,
    INACTIVE,
    NEAR,
    breath,
    death,
    holding,
    rolled,
    seated,
    won,
)

SACRIFICE = "@Harold sacrifices key"
FOUR = ("soldier", "ticket", "ring", "comb")


@pytest.mark.parametrize(
    ("contested", "had", "gained"), [(False, 0, 3), (False, 5, 2), (True, 0, 7), (True, 5, 2)]
)
def test_k11_owned_gives_three_and_contested_a_full_seven(contested, had, gained):
    table = seated(holding("Harold", "key", contested=contested), breath("Harold", had))
    given_up = table.when(SACRIFICE).then(
        e.MementoSacrificed("key", "Harold"), e.BreathRegained("Harold", gained, "sacrifice")
    )
    key = given_up.table.mementoes["key"]
    assert (key.status, key.holders) == ("sacrificed", ())


@pytest.mark.parametrize("holder", ["nobody", "Edith"])
def test_k11_only_a_holder_sacrifices(holder):
    seated(holding(holder, "key")).when(SACRIFICE).then_breaks("K11")


@pytest.mark.parametrize("fate", INACTIVE.values(), ids=INACTIVE)
@pytest.mark.parametrize("line", [SACRIFICE, "@Harold sacrifices ?"])
def test_k11_only_the_active_sacrifice(fate, line):
    seated(holding("Harold", "key"), fate).when(line).then_breaks("K11")


def test_k11_ruling_any_time_but_while_the_memento_awaits_its_check():
    table = seated(holding("Harold", "key"))
    events = e.MementoSacrificed("key", "Harold"), e.BreathRegained("Harold", 2, "sacrifice")
    table.after("@Edith frames with ring").when(SACRIFICE).then(*events)
    at_stake = table.after("@Edith frames with key")
    at_stake.when(SACRIFICE).then_breaks("K11")
    at_stake.after("@Edith checks frail 1").when(SACRIFICE).then(*events)
    at_stake.after("@table ends the scene").when(SACRIFICE).then(*events)


def test_k11_ruling_of_two_holders_only_the_sacrificers_share_goes():
    given_up = (
        seated(holding("Harold and Edith", "key"))
        .when(SACRIFICE)
        .then(
            e.MementoSacrificed("key", "Harold", ("Edith",)),
            e.BreathRegained("Harold", 2, "sacrifice"),
        )
    )
    key = given_up.table.mementoes["key"]
    assert (key.status, key.holders) == ("contested", ("Edith",))


@pytest.mark.parametrize(
    ("before", "status"),
    [
        (holding("Harold", *FOUR), "owned"),
        (
            holding("Harold", *FOUR[:2], contested=True) + "\n" + holding("Edith", "key"),
            "contested",
        ),
    ],
)
def test_k12_five_owned_or_three_contested(before, status):
    seated(before, FRAME).when("@Harold checks frail 3").then(
        *rolled("Harold", "frail", 3, succeeds=True),
        won("key", "Harold", status=status),
        e.GoalNeared("Harold", "mementoes"),
    )


def test_k12_ruling_owned_and_contested_are_counted_apart():
    table = seated(holding("Harold", *FOUR), holding("Harold", "key", "photo", contested=True))
    assert not table.table.characters["Harold"].near_goal


def test_k12_ruling_once_near_always_near():
    table = seated(NEAR, "@Harold sacrifices ring", holding("Edith", "comb")).table
    assert table.characters["Harold"].near_goal


@pytest.mark.parametrize(("delay", "reminders"), [(0, []), (1, []), (2, ["K12"])])
def test_k12_a_late_final_scene_earns_a_reminder_not_a_breach(delay, reminders):
    table = seated(NEAR, "@Edith frames with key", *[FRAME] * delay)
    assert table.when(FINAL).then_breaks().reminders == reminders


def test_k15_anyone_not_dead_gives_an_account():
    line = "@Harold says of key: The shed's"
    for before in ("", FULFILLED):
        seated(before).when(line).then(e.AccountGiven("key", "Harold", text="The shed's"))
    seated(death("Harold")).when(line).then_breaks("K15")


def test_k15_a_sacrificed_memento_gets_no_more_accounts():
    table = seated(holding("Harold", "key"), SACRIFICE)
    table.when("@Edith says of key: Mine").then_breaks("K15")


@pytest.mark.parametrize(
    ("holders", "truth"),
    [
        ("Harold", {"Harold": "Found"}),
        ("Edith", {"Edith": "Stolen"}),
        ("Harold and Edith", {"Harold": "Found", "Edith": "Stolen"}),
        ("Otto", {}),
        ("nobody", {}),
    ],
)
def test_k15_the_truth_is_the_current_holders_latest_account(holders, truth):
    accounts = (
        "@Harold says of key: Lent",
        "@Harold says of key: Found",
        "@Edith says of key: Stolen",
    )
    table = seated(holding("Harold", "key"), *accounts, holding(holders, "key")).table
    assert table.mementoes["key"].truth == truth
