import re

import pytest

from journal import check
from projections import narrative
from projections.publishing.compose import compose
from projections.publishing.formats import markdown
from projections.story.document import StoryOptions
from projections.story.english import indefinite
from tests.support.examples import example


@pytest.fixture(scope="module")
def salt_road():
    return check(example("salt-road")).replay


def test_purchases_and_later_rerolls_do_not_fall_under_the_last_cards(salt_road):
    assert narrative(salt_road, "Amir").partition("## Making ready\n\n")[2].split("\n\n")[:6] == [
        "Amir chooses a bolt-action.",
        "* * *",
        "So Amir comes to the start of the campaign.",
        "Amir gets a second chance. Three weeks later, on the fall from the aqueduct.",
        "## Into Rolemaster",
        "Bound to Rumi and Dave.",
    ]


def test_an_obstacle_is_summed_up_after_the_players_have_told_it(salt_road):
    text = markdown.render(compose(None, salt_road, None, StoryOptions()))
    assert "who get up.\n\nAmir and Dieter get the party through, with Amir in the lead." in text
    assert "Rumi comes through, but Amir, Dieter and Dave are beaten." in text
    assert "Rumi steps in. She has been down this road" in text
    assert "### Dieter\n" in text


def test_the_margin_has_everyones_cards_but_only_the_heros_counts(salt_road):
    notes = re.findall(r"^> \*(.*)\*", narrative(salt_road, "Amir", mechanics=True), re.MULTILINE)
    assert "obstacle: 10C · Amir: 9H against · Dieter: 4S against · Dave: 6S for effect" in notes
    assert [each for each in notes if "options" in each] == ["options 4 → 6", "options 6 → 5"]


def test_a_latecomer_did_not_set_out_with_the_others():
    log = example("salt-road").partition("@GM poses 8d")[0]
    replay = check(log + "@Eve arrives\n@GM poses 8d, each: The well\n@GM reveals\n").replay
    assert "Amir sets out with Dieter, Rumi and Dave." in narrative(replay, "Amir")
    late = narrative(replay, "Eve")
    assert "Eve joins Amir, Dieter, Rumi and Dave along the way." in late
    assert "pumping station" not in late
    assert "Nomads" not in late


@pytest.mark.parametrize(
    ("article", "name"),
    [
        *[("a ", name) for name in ("sabre", "compass", "box of nails", "uniform", "Geiger tube")],
        *[("an ", name) for name in ("old rifle", "hourglass")],
        *[("", name) for name in ("rations", "rope", "Excalibur", "Mum's ring", "two mules")],
        ("", "the last map"),
    ],
)
def test_a_new_thing_gets_the_article_that_it_needs(article, name):
    assert indefinite(name) == article + name


def origins(lines):
    header = "---\ntitle: Ash\ngame: prelude\ngm: Noor\nplayers: Ivy, Jon\n---\n"
    return narrative(check(header + lines, as_played=True).replay, "Ivy")


def test_the_words_of_moves_set_the_tense():
    assert "Ivy set out with Jon." in origins("@GM sets the scene: The bus broke down.")
    assert "Ivy sets out with Jon." in origins("@GM sets the scene: The bus breaks down.")


@pytest.mark.parametrize(
    ("lines", "chapter"),
    [
        ("", "## The pass\n\nWhat comes of this is still to be seen.\n"),
        ("@table ends", "## The pass\n\nHow it ended is not recorded.\n"),
        ("@GM reveals", "## The opening\n\nThe pass.\n"),
    ],
)
def test_no_heading_stands_bare(lines, chapter):
    assert chapter in origins(f"@GM sets the scene: The pass\n{lines}")


def test_a_thing_taken_is_no_means_of_travel():
    takings = "@Ivy takes boots\n@Ivy takes rope"
    text = origins(f"@GM offers rope, boots\n@GM sets the scene\n@GM reveals\n{takings}")
    assert "Ivy takes boots. Ivy takes rope." in text


def test_bookkeeping_stays_out_of_the_story(salt_road):
    text = markdown.render(compose(None, salt_road, None, StoryOptions()))
    assert "Carrying rations, rope and a fire axe." in text
    assert not re.search("luck|fate|condition|quality|for themselves", text)


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("She presses the rope on Jon.", "rope.\n\nShe presses the rope on Jon.\n"),
        ("It is heavy.", "gives the rope to Jon. It is heavy."),
    ],
)
def test_a_gift_is_said_once(words, told):
    taken = "@GM offers rope\n@GM sets the scene\n@GM reveals\n@Ivy takes rope\n"
    assert told in origins(f"{taken}@Ivy gives rope to Jon: {words}")
