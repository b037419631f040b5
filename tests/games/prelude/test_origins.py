"""The party's theme, each side's view of a tie, and options that buy no equipment."""

from pathlib import Path

import pytest

from journal import Archive, check
from journal.games.prelude import events as e
from journal.session.next_move import suggestions
from projections import narrative, state
from projections.campaign.opening import open_campaign
from tests.games.prelude.tables import DONE, PASSED, ROLLED, dealt, opening
from tests.support.campaigns import PRELUDE

TWO_SIDES = (Path(__file__).parents[2] / "formats/2/typed/two-sides.md").read_text("utf-8")
BOND = f"{opening(Dave='6s')}\n@Dave bonds with Rumi"
LANGUAGE = "@Amir spends an option on a second language"


@pytest.mark.parametrize("line", ["@GM sets the theme", "@table chooses the theme"])
def test_the_latest_theme_stands(line):
    played = dealt("@table sets the party’s theme: Thieves").when(f"{line}: Exiles")
    assert played.then(e.ThemeSet(text="Exiles")).table.theme == "Exiles"


def test_each_sides_latest_view_stands():
    played = dealt(BOND, "@Rumi sees the bond with Dave: A debt").when(
        "@Dave views his vinculum with Rumi as: A duty", "@Rumi sees her bond to Dave: Paid"
    )
    [tie] = played.then_breaks().table.ties
    assert tie.views == {("Rumi", "Dave"): "Paid", ("Dave", "Rumi"): "A duty"}


def test_what_is_said_of_a_tie_is_a_view_and_no_objects_history():
    played = dealt(BOND).when("@Rumi says of the bond with Dave: A debt")
    played.then(e.TieViewed("Rumi", "vinculum", "Dave", text="A debt"))
    dealt(BOND).when("@Rumi says of the rivalry with Dave: Old").then_breaks("P9")


def test_a_view_does_not_end_the_chance_to_join():
    dealt(BOND, "@Rumi sees the bond with Dave: A debt").when(
        "@Amir joins with Kd, agreed", "@Amir sees the bond with Rumi: Luck"
    ).then_breaks()


def test_a_view_needs_a_tie_and_a_missing_one_is_flagged_once():
    table = dealt(BOND)
    table.when("@Rumi sees the rivalry with Dave: Old").then_breaks("P9")
    both = "@Amir sees the bond with Dave: Old\n@Dave sees the bond with Amir: New"
    assert table.when(both).then_breaks("P10").table.ties == table.table.ties
    table.when("@Rumi sees the bond with Rumi: Odd").then_unreadable("P10", "another character")


def test_an_option_is_spent_on_something_else():
    dealt(DONE).when(LANGUAGE).then(
        e.OptionsSpent("Amir", "a second language", 1),
        e.CountChanged("Amir", "options", -1, "purchase"),
    )


@pytest.mark.parametrize("before", ["@Amir buys rope", PASSED, f"{ROLLED}\n{PASSED}\n@GM closes"])
def test_it_waits_for_nobody_and_outlasts_a_pass_and_the_close(before):
    dealt(DONE, before).when(LANGUAGE).then_breaks()


def test_it_needs_the_cards_done_and_the_options():
    dealt().when(LANGUAGE).then_breaks("P15")
    played = dealt(DONE).when("@Amir spends five background options on land").then_breaks("P15")
    assert played.table.character("Amir").options == 0
    dealt(DONE).when("@Amir spends 0 options on land").then_unreadable("P15", "one option or more")
    dealt(DONE).when("@Amir spends 2 rerolls").then_unreadable("P17", "one at a time")


def test_the_state_and_the_story_have_all_three():
    replay = check(TWO_SIDES).replay
    now = state(replay)
    assert now["theme"] == "Exiles looking for a way home"
    assert now["characters"][1]["background"] == [{"name": "an uncle at court", "options": 2}]
    debt = {"by": "Rumi", "of": "Dave", "text": "A debt that I never asked for."}
    assert debt in now["ties"][0]["views"]
    story = narrative(replay, "Rumi")
    assert "theme: Exiles looking for a way home." in story.partition("\n## ")[0]
    assert story.count("the sister I could not save") == story.count("A debt that I") == 1
    assert "includes a second language" in story.partition("## Making ready")[2]
    assert "woken me first" not in story


@pytest.mark.parametrize(
    ("until", "line"),
    [
        ("@table sets", "@GM sets the theme: "),
        ("@Rumi sees", "@Rumi sees the bond with Dave: "),
        ("@Rumi spends", "@Rumi spends an option on "),
    ],
)
def test_each_is_suggested_in_its_time(until, line):
    assert line in suggestions(check(TWO_SIDES.partition(until)[0]).replay)
    assert line not in suggestions(check(TWO_SIDES.partition("@Dave plays")[0]).replay)


def test_views_reach_the_campaigns_sheet_unless_off_the_record(tmp_path):
    views = (
        "@Ilse sees the bond with Bram: He owes me nothing.\n@table goes off the record\n"
        "@Bram sees the bond with Ilse: I jumped.\n"
    )
    with Archive(tmp_path / "a.db") as archive:
        archive.import_log(PRELUDE + views)

        def heard(viewer):
            [tie] = open_campaign(archive, "Reeds", viewer=viewer).sheet("Ilse")["ties"]
            return {each["by"]: each["text"] for each in tie["views"]}

        assert heard(None) == {"Ilse": "He owes me nothing.", "Bram": "I jumped."}
        assert heard("spectator")["Bram"] == "She pulled me out of the weir."
