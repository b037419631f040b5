"""K4 to K6 and K10: scenes, their kalma, stances and thefts."""

import pytest

from journal.games.kalma import events as e
from tests.games.kalma.tables import (
    FRAME,
    INACTIVE,
    THEFT,
    breath,
    death,
    holding,
    paid,
    rolled,
    seated,
    stole,
    won,
)

FRAMED = (e.SceneFramed("Harold", "ordinary", "key"), paid("Harold"))
STANCES = [("energised", "tired"), ("vigorous", "frail"), ("open", "lonely")]
inactive = pytest.mark.parametrize("fate", INACTIVE.values(), ids=INACTIVE)


def test_k4_framing_takes_a_breath():
    scene = (
        seated()
        .when(f"{FRAME}, past 1962, kalma Bea: The shed")
        .then(
            e.SceneFramed("Harold", "ordinary", "key", past=True, when="1962", text="The shed"),
            paid("Harold"),
            e.KalmaChosen("Bea"),
        )
    )
    assert scene.table.characters["Harold"].breath == 4


def test_k4_any_memento_in_play_whoever_holds_it():
    seated(holding("Edith", "key")).when(f"{FRAME}, present").then(*FRAMED)


def test_k4_there_is_no_turn_order():
    seated(FRAME).when(FRAME).then(*FRAMED)


def test_k4_framing_closes_the_scene_before_even_unchecked():
    seated(FRAME, "@Edith frames with ring").when("@Harold checks frail 4").then_breaks("K7")


def test_k4_a_scene_needs_a_memento_in_play():
    seated().when("@Harold frames").then_breaks("K4")
    seated(holding("Edith", "key"), "@Edith sacrifices key").when(FRAME).then_breaks("K4")


@inactive
def test_k4_only_the_active_frame(fate):
    seated(fate).when(FRAME).then_breaks("K4")


def test_k4_supporting_parts_and_intent():
    seated(FRAME).when("@Otto voices the landlord", "@Harold wants: to get in").then(
        e.PartVoiced("Cal", "the landlord"), e.IntentStated("Harold", text="to get in")
    )


def test_k5_the_kalma_is_not_the_framers_player():
    seated().when(f"{FRAME}, kalma Ann").then_breaks("K5")
    seated(FRAME).when("@Harold is the kalma").then_breaks("K5")


def test_k5_the_kalma_may_be_chosen_during_a_scene():
    seated(FRAME).when("@Cal is the kalma").then(e.KalmaChosen("Cal"))
    seated().when("@Cal is the kalma").then_breaks("K5")


def test_k5_an_unnamed_kalma_is_known_only_if_one_player_qualifies():
    seated(players=2).when(FRAME).then(*FRAMED, e.KalmaChosen("Bea"))
    assert seated(players=3).when(FRAME).then(*FRAMED).table.scene.kalma is None


def test_k5_after_one_death_that_player_is_the_only_kalma():
    table = seated(death("Otto"))
    table.when(FRAME).then(*FRAMED, e.KalmaChosen("Cal"))
    table.when(f"{FRAME}, kalma Bea").then_breaks("K5")


def test_k5_after_more_deaths_any_of_their_players():
    table = seated(death("Otto"), death("Maud"), players=4)
    table.when(FRAME).then(*FRAMED)
    for player in ("Cal", "Dee"):
        table.when(f"{FRAME}, kalma {player}").then(*FRAMED, e.KalmaChosen(player))
    table.when(f"{FRAME}, kalma Bea").then_breaks("K5")


@pytest.mark.parametrize(("stance", "trait"), STANCES)
def test_k6_a_stance_costs_a_breath_and_gives_two_dice(stance, trait):
    seated(FRAME).when(f"@Harold buys {stance}", f"@Harold checks {trait} 2+2").then(
        paid("Harold", "stance"),
        e.StanceBought("Harold", stance),
        *rolled("Harold", trait, 2, 2, succeeds=True),
        won("key", "Harold"),
    )


def test_k6_failing_loses_the_stance_for_good():
    table = seated(FRAME, "@Harold buys vigorous")
    table.when("@Harold checks frail 1+1").then(
        *rolled("Harold", "frail", 1, 1, succeeds=False),
        e.TraitWorsened("Harold", "frail"),
        e.StanceLost("Harold", "vigorous"),
    )
    later = table.after("@Harold checks frail 1+1", FRAME)
    later.when("@Harold buys vigorous").then_breaks("K6")
    later.when("@Harold buys open").then(paid("Harold", "stance"), e.StanceBought("Harold", "open"))


def test_k6_ruling_another_trait_uses_one_die_and_risks_no_stance():
    seated(FRAME, "@Harold buys vigorous").when("@Harold checks lonely 1").then(
        *rolled("Harold", "lonely", 1, succeeds=False), e.TraitWorsened("Harold", "lonely")
    )


@pytest.mark.parametrize(
    ("before", "move"),
    [
        pytest.param("", "buys open", id="no scene"),
        pytest.param(f"{FRAME}\n@Harold checks frail 4", "buys open", id="after the check"),
        pytest.param(f"{FRAME}\n{breath('Harold', 0)}", "buys open", id="no breath"),
        pytest.param(f"{FRAME}\n@Harold buys vigorous", "buys open", id="ruling: one a scene"),
        pytest.param(f"{FRAME}\n@Harold buys vigorous", "checks frail 4", id="too few dice"),
        pytest.param(f"{FRAME}\n@Harold buys open", "checks frail 4+1", id="another trait"),
        pytest.param(f"{FRAME}\n@Harold buys open\n{FRAME}", "checks lonely 4+1", id="expired"),
    ],
)
def test_k6_breaches(before, move):
    seated(before).when(f"@Harold {move}").then_breaks("K6")


@inactive
def test_k6_only_the_active_buy(fate):
    seated(fate, "@Edith frames with key").when("@Harold buys open").then_breaks("K6")


def test_k10_a_theft_needs_no_memento_and_costs_the_victim_no_breath():
    theft = seated().when(THEFT, "@Harold checks frail 3", "@Harold steals 2 from Edith: A cough")
    theft.then(
        e.SceneFramed("Harold", "theft"),
        paid("Harold"),
        *rolled("Harold", "frail", 3, succeeds=True),
        *stole("Harold", 2, gained=2, victim="Edith", text="A cough"),
    )
    assert [each.breath for each in theft.table.characters.values()] == [6, 5, 5]


def test_k10_a_theft_never_awards_its_memento():
    check = seated(f"{THEFT} with key").when("@Harold checks frail 6")
    check.then(*rolled("Harold", "frail", 6, succeeds=True))


@pytest.mark.parametrize(
    "before",
    [
        "",
        THEFT,
        f"{THEFT}\n@Harold checks frail 2",
        f"{THEFT}\n@Harold checks frail 2 against Edith frail 6",
        f"{THEFT}\n@Harold checks frail 6\n@Harold steals 1",
        f"{THEFT}\n@Harold checks frail 6\n@Edith frames with ring",
        f"{THEFT}\n@Harold checks frail 6\n@table ends the scene",
        f"{FRAME}\n@Harold checks frail 6",
        "@Edith frames a theft\n@Edith checks frail 6 against Harold frail 6",
    ],
)
def test_k10_only_a_successful_framer_steals_once_before_the_theft_closes(before):
    seated(before).when("@Harold steals 2 from the nurse").then_breaks("K10")


@pytest.mark.parametrize("die", [0, 7])
def test_k10_a_theft_is_one_die(die):
    seated(THEFT, "@Harold checks frail 6").when(f"@Harold steals {die}").then_breaks("K10")
