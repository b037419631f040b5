import pytest

from journal import check
from journal.games.kalma import events as e
from journal.games.kalma import moves as m
from journal.session.next_move import suggestions
from projections import state, timeline
from tests.games.kalma.tables import FRAME, death, header, seated

SHARED = f"{FRAME}, kalma Bea and Cal"
SET_UP = header() + "@Ann brings key\n@Ann creates Harold, tired 1, frail 2, lonely 3\n"


@pytest.mark.parametrize(
    "lines",
    [
        SHARED,
        f"{FRAME}, kalma Edith & Otto, past 1962",
        f"{FRAME}\n@Cal shares the kalma with Bea",
        f"{FRAME}, kalma Bea\n@Otto shares the kalma’s part with Edith",
        f"{FRAME}\n@Harold checks frail 4, kalma Bea and Cal",
    ],
)
def test_two_players_share_the_part(lines):
    assert seated().when(lines).then_breaks().table.scene.kalmas == ("Bea", "Cal")


@pytest.mark.parametrize("rest", ["and past 1962", "and in the past", "and"])
def test_and_may_only_lead_on_to_the_rest_of_the_move(rest):
    played = seated().when(f"{FRAME}, kalma Bea {rest}").then_breaks()
    assert played.table.scene.kalmas == ("Bea",)


@pytest.mark.parametrize("name", ["Final", "A", "The Major", "Set Scene"])
def test_a_partner_with_an_awkward_name_reads_back(name):
    table = seated(f'@"{name}" arrives')
    line = table.game.write(m.Frame("key", kalma=("Bea", name), by="Harold"))
    assert table.when(line).then_breaks().table.scene.kalmas == ("Bea", name)


def test_both_must_qualify():
    seated().when(f"{FRAME}, kalma Bea and Ann").then_breaks("K5")
    seated(death("Edith")).when(SHARED).then_breaks("K5")


@pytest.mark.parametrize(
    ("kalma", "rule", "saying"),
    [
        ("Bea and Edith", "K5", "another player"),
        ("Bea and Cal and Dee", "K5", "at most two"),
        ("Bea and Call", "LOG", "“Cal”"),
    ],
)
def test_what_cannot_be_shared(kalma, rule, saying):
    seated(players=4).when(f"{FRAME}, kalma {kalma}").then_unreadable(rule, saying)


def test_if_one_of_them_rolls_the_other_carries_on_alone():
    played = seated(SHARED).when("@Harold checks frail 4 against Edith tired 1").then_breaks()
    assert played.events[0] == e.KalmaChosen("Cal")


def test_both_carry_on_if_neither_rolls():
    played = seated(SHARED, players=4).when("@Harold checks frail 4 against Maud tired 1")
    assert played.then_breaks().table.scene.kalmas == ("Bea", "Cal")


def test_the_views_name_both():
    replay = check(SET_UP + SHARED).replay
    assert state(replay)["scene"]["kalmas"] == ["Bea", "Cal"]
    assert timeline(replay)[0]["kalma"] == "Bea and Cal"


def test_only_a_player_who_could_is_offered_a_share():
    offered = suggestions(check(f"{SET_UP}{FRAME}, kalma Bea").replay)
    assert [each for each in offered if "shares" in each] == ["@Cal shares the kalma with Bea"]
