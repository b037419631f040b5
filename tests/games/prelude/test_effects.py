"""P8 to P12: party effects."""

import pytest

from journal.games.prelude import events as e
from tests.games.prelude.tables import DONE, POSE, counts, dealt, items, opening

SEVEN = dealt(opening(Dieter="7d", Amir="3c"))
CONFLICT = SEVEN.after("@Dieter clashes with Dave")
VINCULUM = SEVEN.after("@Dieter bonds with Dave")


def test_p8_a_card_takes_items_up_to_its_value():
    SEVEN.when("@Dieter takes melee weapon (sabre, quality good), rations").then(
        e.EffectResolved("Dieter", "equipment", "7D", 0),
        e.ItemTaken("Dieter", "melee weapon", "sabre", "good", "card"),
        e.ItemTaken("Dieter", "rations", "rations", None, "card"),
    )
    greedy = SEVEN.when("@Dieter takes rope, rations, old rifle").then_breaks("P8")
    assert items(greedy, "Dieter") == ["rope", "rations", "old rifle"]


def test_p8_a_trade_strikes_a_unique_item_and_uses_the_whole_card():
    traded = SEVEN.after("@Dieter trades old rifle for flare gun")
    assert (items(traded, "Dieter"), traded.table.unique_left) == (
        ["flare gun"],
        ("geiger counter",),
    )
    traded.when("@Dieter takes rope").then_breaks("P7")
    traded.when("@Amir trades old rifle for tent").then_breaks("P8")


@pytest.mark.parametrize("kind", ["rope", "zeppelin"])
def test_p8_only_a_unique_item_of_the_cache_can_be_struck(kind):
    assert items(SEVEN.when(f"@Dieter trades {kind} for tent").then_breaks("P8"), "Dieter") == [
        "tent"
    ]


@pytest.mark.parametrize(("card", "written"), [("6C", "6c"), ("KC", "Kc")])
def test_p9_a_joiner_gains_what_the_first_two_did(card, written):
    joined = CONFLICT.when(f"@Rumi joins with {written}").then(
        e.CardDiscarded("Rumi", card),
        e.TieJoined("Rumi"),
        e.CountChanged("Rumi", "options", 2, "conflict"),
    )
    assert counts(joined, "options") == [4, 6, 6, 6]
    joined_too = CONFLICT.after(f"@Rumi joins with {written}", "@Amir joins with As")
    assert counts(joined_too, "options") == [6, 6, 6, 6]


@pytest.mark.parametrize(
    "lines",
    [
        ["@Rumi joins with 2s"],
        ["@Rumi joins with As"],
        ["@Rumi joins"],
        ["@Amir takes fate", "@Rumi joins with Kc"],
    ],
    ids=["too low", "not held", "no card", "after the next effect"],
)
def test_p9_a_bad_joining_is_refused_but_joins_as_played(lines):
    assert counts(CONFLICT.when(*lines).then_breaks("P9"), "options") == [4, 6, 6, 6]


def test_p9_the_next_round_ends_the_joining():
    table = dealt(opening(Dieter="7d"), "@Dieter clashes with Dave", POSE)
    table.when("@Rumi joins with Kc").then_breaks("P9")


def test_p9_nobody_gains_twice_or_clashes_with_themselves():
    assert counts(CONFLICT.when("@Dave joins with Ah").then_breaks("P9"), "options")[3] == 6
    SEVEN.when("@Dieter clashes with Dieter").then_unreadable("P9")


def test_p10_joining_takes_consent_and_a_card():
    assert counts(VINCULUM.after("@Rumi joins with Kc, agreed"), "dice") == [0, 2, 2, 2]
    for line in ("joins with Kc", "joins with 2s, agreed", "joins, agreed"):
        VINCULUM.when(f"@Rumi {line}").then_breaks("P10")


def test_p10_dice_are_converted_one_for_one_before_rolling():
    dave = VINCULUM.after("@Dave converts 1").table.character("Dave")
    assert (dave.dice, dave.skill_points) == (1, 1)
    VINCULUM.when("@Dave converts 3").then_breaks("P10")
    rolled = VINCULUM.after("@Amir takes fate", DONE, "@Dave rolls total 50")
    rolled.when("@Dave converts 1").then_breaks("P10")


def test_p11_fate_gives_rerolls():
    SEVEN.when("@Dieter takes fate").then(
        e.EffectResolved("Dieter", "fate", "7D", 0), e.CountChanged("Dieter", "rerolls", 2, "fate")
    )


def test_p12_an_improvised_effect_only_uses_the_card():
    SEVEN.when("@Dieter improvises: A map").then(e.EffectResolved("Dieter", "improvised", "7D", 0))


@pytest.mark.parametrize("what", ["options", "dice", "rerolls", "skill points"])
def test_p12_the_gm_grants_and_takes(what):
    field = what.replace(" ", "_")
    dealt().when(f"@GM grants Rumi 2 {what}", f"@GM grants Rumi -1 {what}").then(
        e.CountChanged("Rumi", field, 2, "grant"), e.CountChanged("Rumi", field, -1, "grant")
    )
    assert counts(dealt().when(f"@GM grants Rumi -5 {what}").then_breaks("P12"), field)[2] == 0


def test_p12_only_an_item_held_can_be_lost():
    table = SEVEN.after("@Dieter takes rope, rations")
    assert items(table.after("@Dieter loses rations"), "Dieter") == ["rope"]
    table.when("@Dave loses rations").then_breaks("P12")
