import pytest

from journal import check
from projections import history, sheet, timeline
from projections.model.text import id_of
from tests.support.examples import KALMA


@pytest.fixture(scope="module")
def replay(tower_block):
    return check(tower_block).replay


def test_a_sheet_says_what_changed_and_why(replay):
    changes = sheet(replay.at(45), "Harold")["changes"]
    [worse] = [each for each in changes if each["field"] == "lonely"]
    assert (worse["before"], worse["after"], worse["why"]) == (3, 4, "@Harold checks lonely 3")
    assert [each["after"] for each in changes if each["field"] == "breath"] == [5, 4, 3]


def test_a_history_has_every_transfer_and_says_which_account_was_true_when(replay):
    key = history(replay, "brass key")
    moves = [(each["step"], each["from"], each["to"]) for each in key["transfers"]]
    assert moves == [(17, [], ["Harold"]), (38, ["Harold"], ["Edith"]), (75, ["Edith"], ["Harold"])]
    stood = [
        (account["by"], [(period["from"], period["until"]) for period in account["true_during"]])
        for account in key["accounts"]
    ]
    assert stood == [
        ("Harold", [(19, 38), (75, 76)]),
        ("Edith", [(40, 75)]),
        ("Harold", [(76, None)]),
    ]


def test_two_holders_can_mean_two_truths(replay):
    truth = history(replay.at(70), "dance card")["truth"]
    assert {each["by"] for each in truth} == {"Harold", "Edith"}


def test_story_order_is_the_dated_past_the_undated_past_and_then_the_present():
    times = [
        "present",
        "past",
        "past the 2000 days of war (1939)",
        "past June 1920",
        "past long ago",
    ]
    log = KALMA + "".join(f"@Harold frames with brass key, {time}\n" for time in times)
    replay = check(log + "@Edith frames with brass key, past 3 May, 1920").replay
    assert [scene["number"] for scene in timeline(replay)] == [1, 2, 3, 4, 5, 6]
    assert [scene["number"] for scene in timeline(replay, "story")] == [6, 4, 3, 2, 5, 1]


def test_different_names_never_share_an_id():
    names = ["brass key", "brass-key", "brass/key", "Väinö", "Vaino", "???", "..."]
    assert len({id_of(name) for name in names}) == len(names)
