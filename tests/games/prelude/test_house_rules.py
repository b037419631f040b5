import pytest

from journal import Refused, check
from tests.games.prelude.tables import (
    DONE,
    OPEN,
    POSE,
    REVEAL,
    counts,
    crowd,
    dealt,
    empty,
    header,
    opening,
    queue,
)
from tests.support.rules import given


def test_many_cards_are_each_compared_with_the_significator_and_add_up():
    table = dealt("@GM poses Ac, each", house_rules="many-cards")
    revealed = table.after("@Amir plays 9h Kd 3c red", "@Rumi plays Kc black", REVEAL)
    assert revealed.table.obstacles[0].overcome_by == ("Amir",)
    assert queue(revealed) == [("Amir", "3C")]


def test_many_cards_still_means_one_play_and_only_at_an_obstacle():
    table = dealt(house_rules="many-cards")
    table.when(POSE, "@Amir plays 9h red", "@Amir plays Kd red").then_breaks("P6")
    table.when(OPEN, "@Amir plays 9h Kd").then_breaks("P5")


def test_one_deck_has_each_card_once():
    dealt(house_rules="one-deck").when("@GM poses 9h, each").then_breaks("P1")
    posed = empty("one-deck").after(POSE)
    posed.when("@Amir plays 10c black").then_breaks("P1")
    posed.when(REVEAL, POSE).then_breaks("P1")


def test_one_deck_serves_nine():
    given(header(crowd(9), "one-deck")).when("@Eve arrives").then_breaks("P1")
    with pytest.raises(Refused) as refused:
        check(header(crowd(10), "one-deck"))
    assert [problem.rule for problem in refused.value.problems] == ["P1"]


@pytest.mark.parametrize("line", ["@Rumi joins, agreed", "@Rumi joins with 2s, agreed"])
def test_free_bonds_cost_no_card(line):
    joined = dealt(opening(Dieter="7d"), "@Dieter bonds with Dave", line, house_rules="free-bonds")
    assert (counts(joined, "dice"), counts(joined, "cards")) == ([0, 2, 2, 2], [5, 4, 5, 5])


def test_free_bonds_still_need_consent_and_a_conflict_still_costs():
    table = dealt(opening(Dieter="7d"), house_rules="free-bonds")
    table.when("@Dieter bonds with Dave", "@Rumi joins").then_breaks("P10")
    table.when("@Dieter clashes with Dave", "@Rumi joins").then_breaks("P9")


@pytest.mark.parametrize(("house_rules", "pool"), [("", 700), ("uncapped-pool", 715)])
def test_an_uncapped_pool_counts_the_whole_sum(house_rules, pool):
    rolled = dealt(DONE, "@GM grants Amir 2 dice", "@Amir rolls total 115", house_rules=house_rules)
    assert rolled.table.character("Amir").pool == pool
