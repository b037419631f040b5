"""P1 to P7 and P13: the deal, the cache and the rounds."""

import pytest

from journal import Refused, check
from journal.games.prelude import events as e
from tests.games.prelude.tables import (
    DONE,
    FOUR,
    LAST,
    OPEN,
    POSE,
    REVEAL,
    crowd,
    dealt,
    empty,
    header,
    items,
    opening,
    queue,
)
from tests.support.rules import given


def test_p1_a_hand_is_five_cards():
    empty().when("@Amir holds 9h 10c ? As 5s").then(
        e.HandDealt("Amir"),
        *(e.CardDealt("Amir", card) for card in ("9H", "10C", None, "AS", "5S")),
    )


@pytest.mark.parametrize("hand", ["2h 3h 4h 5h", "2h 3h 4h 5h 6h 7h", "2h 2h 4h 5h 6h"])
def test_p1_any_other_hand_is_refused(hand):
    empty().when(f"@Amir holds {hand}").then_breaks("P1")


def test_p1_a_player_has_one_hand():
    dealt().when("@Amir holds 2h 3h 4h 5h 6h").then_breaks("P1")


def test_p1_ten_can_play_but_not_eleven():
    given(header(crowd(10))).when("@Eve arrives").then_breaks("P1")
    with pytest.raises(Refused) as refused:
        check(header(crowd(11)))
    assert [problem.rule for problem in refused.value.problems] == ["P1"]


def test_p1_an_unknown_card_becomes_known_when_played():
    played = empty().after("@Amir holds 9h ? ? ? ?", OPEN, "@Amir plays 2c", "@Dave plays 3c")
    assert played.table.character("Amir").hand == ("9H", None, None, None)
    assert played.table.character("Dave").hand == (None,) * 4
    played.when("@Rumi plays 9h").then_breaks("P1")


def test_p1_the_gm_has_a_second_deck():
    once = dealt("@GM poses 9h, each", REVEAL)
    assert once.when("@GM poses 9h, each").then_breaks().reminders == ["P1"]


@pytest.mark.parametrize(
    ("ranks", "worth"), [("2 3 4 5", 1), ("6 7 8", 2), ("9 10", 3), ("J Q K", 4), ("A", 5)]
)
def test_p2_what_each_rank_is_worth(ranks, worth):
    for rank in ranks.split():
        played = empty().after(opening(Amir=f"{rank}d"), "@Amir takes fate")
        assert played.table.character("Amir").rerolls == worth


def test_p3_cards_go_by_rank_and_then_by_suit():
    played = empty().after(
        LAST, "@Amir plays Qs Kc Kh 9s 2s", "@Dave plays Kd 10c Ks Ac Js", REVEAL
    )
    assert " ".join(card for _, card in queue(played)) == "AC KS KH KD KC QS JS 10C 9S 2S"


def test_p4_a_general_kind_never_runs_out_but_a_unique_item_does():
    taken = dealt(opening(Amir="As", Dave="9c"), "@Amir takes rope, rope (cable), old rifle")
    assert items(taken, "Amir") == ["rope", "cable", "old rifle"]
    assert taken.table.unique_left == ("geiger counter",)
    taken.when("@Dave takes rope").then_breaks()
    taken.when("@Dave takes old rifle").then_breaks("P4")
    taken.when("@Dave takes geiger counter, geiger counter").then_breaks("P4")
    taken.when("@Dave takes tank, zeppelin").then_breaks("P4")


def test_p4_the_cache_is_listed_once_and_before_play():
    dealt(OPEN).when("@GM offers tent").then_breaks("P4")
    dealt().when("@GM offers rope, rations").then_breaks("P4").as_played()


def test_p5_every_card_of_the_opening_is_a_party_effect():
    dealt(OPEN).when("@Amir plays 9h", REVEAL).then(
        e.CardPlayed("Amir", "9H", None), e.CardRevealed("Amir", "9H", "effect"), e.RoundRevealed()
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["@Amir plays 9h red"],
        ["@Amir plays 9h 3c"],
        ["@Amir plays 9h", "@Amir plays 3c"],
        ["@Amir plays Qh"],
        [REVEAL, "@Amir plays 9h"],
        [REVEAL, OPEN],
    ],
)
def test_p5_one_card_from_the_hand_with_no_significator(lines):
    dealt(OPEN).when(*lines).then_breaks("P5")


@pytest.mark.parametrize(
    ("play", "role"),
    [
        ("9h red", "opposes"),
        ("Kd red", "opposes"),
        ("3c black", "opposes"),
        ("As red", "effect"),
        ("9h black", "effect"),
    ],
)
def test_p6_a_card_opposes_if_the_colours_match(play, role):
    assert dealt(POSE, f"@Amir plays {play}", REVEAL).table.round.plays[0].role == role


@pytest.mark.parametrize("play", ["9h", "9h Kd red"])
def test_p6_a_play_is_one_card_and_a_significator(play):
    dealt(POSE).when(f"@Amir plays {play}").then_breaks("P6")


def test_p6_a_played_card_is_spent():
    dealt(POSE, "@Amir plays 9h red", REVEAL, POSE).when("@Amir plays 9h red").then_breaks("P6")


def test_p7_an_obstacle_that_nobody_opposes_has_no_prime_mover():
    revealed = dealt(POSE, "@Amir plays As red").when(REVEAL).then_breaks()
    assert revealed.events[-1] == e.ObstacleResolved((), None, "cards")


def test_p7_effects_are_resolved_highest_first():
    table = dealt(opening(Amir="3c", Dave="Ah"))
    assert queue(table) == [("Dave", "AH"), ("Amir", "3C")]
    table.when("@Dave takes fate", "@Amir takes fate", POSE).then_breaks()
    table.when("@Amir takes fate", "@Dave takes fate").then_breaks("P7")


@pytest.mark.parametrize(
    "lines",
    [
        [POSE, "@Amir plays 9h black", "@Amir takes fate"],
        [POSE, "@Amir plays 9h red", REVEAL, "@Amir takes fate"],
        [POSE, REVEAL, REVEAL],
        [POSE, "@GM poses 2c, each"],
    ],
    ids=["before the reveal", "an opposing card", "revealed twice", "never revealed"],
)
def test_p7_the_reveal_comes_between_plays_and_effects(lines):
    dealt().when(*lines).then_breaks("P7")


def test_p13_any_leftover_cards_are_party_effects_and_one_kept_back_can_join():
    table = dealt(LAST, "@Amir plays 3c 9h", REVEAL)
    assert queue(table) == [("Amir", "9H"), ("Amir", "3C")]
    table.when("@Amir clashes with Rumi", "@Dave joins with 9c", "@Amir takes rope").then_breaks()


@pytest.mark.parametrize(
    "lines",
    [
        [POSE, REVEAL, "@GM calls last cards"],
        [LAST, "@Amir plays 9h red"],
        [DONE, "@Amir plays 9h"],
        [DONE, "@GM calls last cards"],
    ],
    ids=["too soon", "a significator", "kept back", "called twice"],
)
def test_p13_last_cards_come_once_after_the_fourth_obstacle(lines):
    dealt().when(*lines).then_breaks("P13")


def test_p6_a_fifth_obstacle_is_refused_but_faced_as_played():
    fifth = dealt(FOUR).after(POSE, "@Amir plays 9h red", REVEAL, breaking=["P6"])
    assert fifth.table.obstacles[4].overcome_by == ("Amir",)
    fifth.when("@GM calls last cards").then_breaks()
