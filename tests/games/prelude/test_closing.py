"""P14 to P17: the pool, background options, the close and saved rerolls."""

import pytest

from journal.games.prelude import events as e
from tests.games.prelude.tables import (
    DONE,
    FOUR,
    LAST,
    PASSED,
    REVEAL,
    ROLLED,
    TEN,
    counts,
    dealt,
    items,
)

TABLE = dealt(DONE)


def pool(played):
    return played.table.character("Amir").pool


def test_p14_the_pool_is_600_and_ten_dice_and_the_vinculum_dice():
    assert pool(TABLE.after(f"@Amir rolls {TEN}")) == 655
    bonded = TABLE.after("@GM grants Amir 3 dice", "@Amir converts 1")
    assert pool(bonded.after(f"@Amir rolls {TEN} 4 4")) == 663
    assert pool(bonded.when(f"@Amir rolls {TEN}").then_breaks("P14")) == 655


def test_p14_the_cap_is_on_the_sum_as_it_stands_after_rerolls():
    rolled = TABLE.after(
        "@GM grants Amir 1 dice", "@GM grants Amir 2 rerolls", "@Amir rolls" + " 10" * 11
    )
    assert pool(rolled) == pool(rolled.after("@Amir rerolls 10 as 1")) == 700
    assert pool(rolled.after("@Amir rerolls 10 as 1", "@Amir rerolls 10 1 as 2 3")) == 695


@pytest.mark.parametrize(
    "roll",
    [
        f"{TEN} 1",
        "1 2 3",
        "11 2 3 4 5 6 7 8 9 10",
        "total 9",
        "total 101",
        f"{TEN}\n@Amir rolls {TEN}",
    ],
)
def test_p14_an_impossible_roll(roll):
    TABLE.when(f"@Amir rolls {roll}").then_breaks("P14")


def test_p14_one_reroll_rethrows_any_dice_that_show():
    rolled = TABLE.after("@GM grants Amir 1 rerolls", f"@Amir rolls {TEN}")
    rolled.when("@Amir rerolls 1 10 as 2 2").then(
        e.CountChanged("Amir", "rerolls", -1, "reroll"),
        e.DiceRolled("Amir", (2, 2), (1, 10)),
        e.PoolSet("Amir", 48, 648),
    )
    rolled.when("@Amir rerolls 1 1 as 2 2").then_breaks("P14")
    rolled.when("@Amir rerolls 1 as 2", "@Amir rerolls 2 as 3").then_breaks("P14")
    rolled.when("@Amir rerolls 1 2 as 3").then_unreadable("P14")


@pytest.mark.parametrize(
    "so_far", [FOUR, f"{LAST}\n@Dave plays Ah", f"{LAST}\n@Dave plays Ah\n{REVEAL}"]
)
@pytest.mark.parametrize(
    ("line", "rule"),
    [
        (f"rolls {TEN}", "P14"),
        ("buys rope", "P15"),
        ("passes", "P15"),
        ("receives old rifle", "P16"),
    ],
)
def test_p14_to_p16_wait_until_the_cards_are_done(so_far, line, rule):
    dealt(so_far).when(f"@Amir {line}").then_breaks(rule)


def test_p15_an_option_buys_one_item():
    TABLE.when("@Amir buys old rifle (bolt-action)").then(
        e.CountChanged("Amir", "options", -1, "purchase"),
        e.ItemTaken("Amir", "old rifle", "bolt-action", None, "option"),
    )
    broke = TABLE.after("@GM grants Amir -4 options").when("@Amir buys rope").then_breaks("P15")
    assert (items(broke, "Amir"), counts(broke, "options")[0]) == (["rope"], 0)


@pytest.mark.parametrize(
    "line", ["@Dave passes", "@Dave buys rope", "@GM grants Dave -4 options", "@Dave leaves"]
)
def test_p15_those_with_the_fewest_items_choose_first(line):
    table = TABLE.after("@Amir buys rope", "@Dieter passes", "@Rumi passes")
    table.when("@Amir buys rations").then_breaks("P15")
    table.when(line, "@Amir buys rations").then_breaks()


def test_p15_passing_is_final():
    TABLE.after("@Amir passes").when("@Amir buys rope").then_breaks("P15")


def test_p16_unique_items_are_shared_out_after_the_buying():
    TABLE.when("@Rumi receives old rifle").then_breaks("P16")
    TABLE.after(PASSED).when("@Rumi receives rope").then_breaks("P16")
    TABLE.after(PASSED).when("@Rumi receives old rifle").then(
        e.ItemTaken("Rumi", "old rifle", "old rifle", None, "share")
    )


def test_p16_the_gm_closes_when_all_is_rolled_and_rated():
    TABLE.after(PASSED).when("@GM closes").then_breaks("P16")
    table = TABLE.after("@Amir buys rope (cable)", PASSED, ROLLED)
    table.when("@GM closes").then_breaks("P16")
    table.when("@Dave rates cable 7").then_breaks("P16")
    closed = table.after("@Amir rates cable 7, quality good", "@GM closes")
    [cable] = closed.table.character("Amir").equipment
    assert (cable.condition, cable.quality, closed.table.over) == (7, "good", True)
    assert closed.table.unique_left == ("old rifle", "geiger counter")
    closed.when("@GM grants Amir 1 dice").then_breaks("P16")


def test_p16_two_items_of_a_name_are_rated_in_turn():
    table = dealt(LAST, "@Amir plays As", REVEAL, "@Amir takes rope, rope")
    rated = table.after("@Amir rates rope 3", "@Amir rates rope 8")
    assert [item.condition for item in rated.table.character("Amir").equipment] == [3, 8]


@pytest.mark.parametrize("close", ["", "@GM closes"])
def test_p17_saved_rerolls_are_counted_down(close):
    table = TABLE.after("@GM grants Amir 1 rerolls", PASSED, ROLLED, close)
    table.when("@Amir spends a reroll: the fall").then(
        e.RerollSpent("Amir"), e.CountChanged("Amir", "rerolls", -1, "reroll")
    )
    table.after("@Amir spends a reroll").when("@Amir spends a reroll").then_breaks("P17")
