import re

import pytest

from journal import Archive, ChatOptions, NotFound
from projections import book, give_role, link, narrative, open_campaign, rename, split
from projections.publishing.compose import compose
from projections.story.document import StoryOptions
from tests.support.campaigns import PRELUDE, freeform, play
from tests.support.examples import EXAMPLES, example
from tests.support.pictures import picture

pytestmark = pytest.mark.slow

GIFT = freeform(
    "Gift",
    1,
    "@Ilse gives brass compass to Bram: She wants both hands for the climb.",
    "@Bram says: Thank you.",
    "@table frames: Alone",
    "Bram sits up alone.",
)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path / "a.db") as archive:
        yield archive


@pytest.fixture(scope="module")
def burn(tmp_path_factory):
    later = EXAMPLES / "after-the-burn"
    with Archive(tmp_path_factory.mktemp("burn") / "a.db") as archive:
        play(archive, example("salt-road"), *(each.read_bytes() for each in later.glob("*.md")))
        chat = ChatOptions(title="The Aqueduct", campaign="After the Burn")
        archive.import_file((later / "2-the-aqueduct.json").read_bytes(), chat)
        yield archive


def told(archive, who, name="Reeds", view=None, **options):
    campaign = open_campaign(archive, name, **view or {})
    return book(archive, campaign, who, **{"format": "md", **options}).content.decode()


def in_order(text, *parts):
    places = [text.index(each) for each in parts]
    return places == sorted(places)


def test_one_story_runs_from_the_origin_to_what_was_said_after_the_death(burn):
    text = told(burn, "Rumi", "After the Burn")
    assert open_campaign(burn, "After the Burn").ledger.warnings == []
    assert in_order(
        text,
        "# The Last Days of Rumi\n\nRumi sets out with",
        "## The Aqueduct\n\nThree weeks past the bridge",
        "## The hot sluice\n\n*Day 32*",
        "Rumi dies.",
        "This is how Dieter remembers the death in the shaft: “The line parted.",
        "It is Amir's account of the death in the shaft that is believed.",
        "So ends the story of Rumi.\n\n## What Rumi left behind",
        "The climbing line passed from Rumi to Dieter, and was lost.",
        "carried it back.” — Dave\n\nDave's account is the one that stands.",
        "Amir's account is the one that stands, though Dieter's account once did.",
    )
    for absent in ("kettle", "Noor", "innkeeper", "record ends"):
        assert absent not in text


def test_the_last_sessions_keep_what_followed_them(burn):
    text = told(burn, "Rumi", "After the Burn", last=1)
    assert text.startswith("# The Last Days of Rumi\n\n## The blue door")
    assert "An empty coffin" in text


def test_a_campaigns_book_is_one_book(burn):
    text = told(burn, None, "After the Burn")
    assert in_order(
        text, "## The Salt Road", "fall from the aqueduct", "mule down here", "## After"
    )
    assert text.count("record ends") == text.count("## Afterword") == 1
    assert "start of the campaign" not in text
    assert "### Noor" not in text


@pytest.mark.parametrize("who", ["Rumi", "Amir", None])
@pytest.mark.parametrize("order", ["table", "story"])
def test_every_passage_has_its_own_key_and_session(burn, who, order):
    campaign = open_campaign(burn, "After the Burn")
    steps = {each: {step.id for step in burn.replay(each).steps} for each in campaign.titles}
    stories = compose(burn, campaign, who, StoryOptions(order, mechanics=True)).stories
    passages = [each for story in stories for section in story.sections() for each in section]
    keys = [key for each in passages for key in each.keys]
    assert len(keys) == len(set(keys))
    assert {each.session for each in passages} == set(steps)
    assert all(each.step_id in (None, *steps[each.session]) for each in passages)


def test_keys_outlast_a_new_session_and_a_renaming(archive):
    def keys(who):
        [story] = compose(archive, open_campaign(archive, "Reeds"), who, StoryOptions()).stories
        return {each.key for section in story.sections() for each in section}

    play(archive, PRELUDE, GIFT)
    before = keys("Ilse")
    play(archive, freeform("Later", 2, "@Ilse says: Hello."))
    rename(archive, "Reeds", "Ilse", "Ilse Marr")
    assert before < keys("Ilse Marr")


def test_replays_give_the_characters_story_with_one_compass(archive):
    replays = [archive.replay(each) for each in play(archive, PRELUDE, GIFT)]
    text = book(archive, replays, character="Ilse", format="md").content.decode()
    assert text.startswith("# The Story of Ilse\n")
    assert "Ilse gives the brass compass to Bram. She wants both hands for the climb." in text
    assert "The brass compass passed from Ilse to Bram." in text
    assert "sits up alone" not in text
    assert "account" not in text
    assert text.count("both hands") == narrative(replays[1], "Bram").count("both hands") == 1


def test_the_title_page_credits_people_and_photographs_follow_the_thing(archive):
    prelude, gift = play(archive, PRELUDE, GIFT)
    archive.attach(archive.session(gift), "memento", "brass compass", picture())
    archive.attach(archive.session(gift), "character", "Ilse", picture())
    for who, figures in ((None, ["picture"]), ("Ilse", ["portrait", "picture"])):
        page = told(archive, who, format="html", server="https://example.org")
        assert ('class="cast"' in page) == (who is None)
        players = "Pia" if who else "Pia and Tom"
        assert f">as played by {players}, with Noor as game master<" in page
        assert re.findall(r'<figure class="(\w+)"', page) == figures
        assert in_order(page, "a brass compass", '<figure class="picture"', "both hands")
        assert in_order(page, f"/sessions/{prelude}?step=", "gives", f"/sessions/{gift}?step=")


def test_a_preludes_photograph_stands_where_the_item_is_taken(archive):
    [prelude] = play(archive, PRELUDE)
    archive.attach(archive.session(prelude), "memento", "compass", picture())
    page = book(archive, archive.replay(prelude), format="html").content.decode()
    assert in_order(page, "a brass compass", "<figcaption>The brass compass", "still being")


def test_our_sentences_use_the_shown_name_in_every_game(archive):
    kalma = example("tower-block").replace("Winter Table", "Reeds")
    play(archive, PRELUDE, kalma, freeform("Next", 1, "@Ilsa takes lamp", "Ilsa: It is dark."))
    link(archive, "Reeds", "Ilse", "Ilsa")
    rename(archive, "Reeds", "Harold", "Mr Crane")
    assert "Ilse takes the lamp." in told(archive, "Ilsa")
    text = told(archive, "Mr Crane")
    assert text.startswith("# The Last Days of Mr Crane\n\n*I am old")
    assert "Harold's father" in text
    assert "— Mr Crane" in text
    assert "— Harold" not in text
    assert text.count("My last act was") == 1


def test_a_namesake_has_another_story(archive):
    *_, other = play(archive, PRELUDE, freeform("Inn", 1, "@Ilse says: Ilse is my name too."))
    split(archive, "Reeds", other, "Ilse", "Ilse the innkeeper")
    assert "my name too" not in told(archive, "Ilse")
    assert "**Ilse the innkeeper:** Ilse is my name too." in told(archive, "Ilse the innkeeper")


def test_a_memorial_is_prose(archive):
    moves = ["@Ilse spends 11 hit points", "@Ilse spends 1 reroll", "@Ilse dies"]
    _, last = play(archive, PRELUDE, freeform("Fall", 1, "@Ilse gains 40 gold", *moves))
    assert told(archive, "Ilse").endswith(
        "Ilse was bound to Bram, left a brass compass, "
        "and had one reroll and 40 gold at the last count.\n"
    )
    assert narrative(archive.replay(last), "Ilse").endswith("Ilse had 40 gold at the last count.\n")


def test_story_order_crosses_sessions(archive):
    wake = freeform("One", 1, "@table frames, on 1984-03-02: The wake", "@Ilse says: Late.")
    shed = freeform("Two", 2, "@table frames, past 1962: The shed", "@Ilse says: Early.")
    play(archive, wake, shed)
    for who in ("Ilse", None):
        assert in_order(told(archive, who), "Late.", "Early.")
        assert in_order(told(archive, who, order="story"), "*1962*", "Early.", "*2 March 1984*")


@pytest.mark.parametrize("name", ["tower-block", "salt-road"])
def test_an_account_is_told_in_games_with_rules(archive, name):
    who, log = {"tower-block": "Harold", "salt-road": "Rumi"}[name], example(name)
    moves = f"@{who} remembers the flood: It came at night.\n@table believes {who} about the flood"
    [session] = play(archive, f"{log}\n{moves}\n")
    text = narrative(archive.replay(session), who)
    assert f"{who} remembers the flood: “It came at night.”\n\nIt is {who} who is believed" in text
    assert f"### The flood\n\n> “It came at night.” — {who}" in text


def test_only_characters_have_stories(archive):
    lines = ["@Dice says: Welcome!", "@Dice takes lamp", "@Noor says: Night.", "@Ilse says: Hm."]
    play(archive, PRELUDE, freeform("Chat", 1, *lines))
    give_role(archive, "Reeds", "Dice", "bot")
    for who in ("Dice", "Noor"):
        with pytest.raises(NotFound, match="only a character has a story"):
            told(archive, who)
    text = told(archive, None)
    assert "\n\nNight.\n\n**Ilse:** Hm." in text
    assert "Welcome" not in text
    assert "### Dice" not in text


def test_a_book_holds_nothing_hidden_later_or_out_of_scope(archive):
    lines = ["@Ilse says privately: A secret.", "@Ilse says: Aloud.", "@Ilse dies"]
    _, fall = play(archive, PRELUDE, freeform("Fall", 1, *lines))
    assert "secret" not in told(archive, "Ilse")
    for viewer in (None, "spectator"):
        then = told(archive, "Ilse", view={"session": fall, "step": 2, "viewer": viewer})
        assert then.startswith("# The Story of Ilse")
        assert "Aloud." in then
        assert "dies" not in then
        alone = told(archive, "Ilse", view={"only": fall, "viewer": viewer})
        assert not re.search("compass|Bram|reroll", alone)


def test_the_command_tells_the_last_sessions(run):
    for log in (PRELUDE, GIFT):
        run("import", "-", input=log)
    text = run("narrative", "--campaign", "Reeds", "Ilse", "--last", "1").stdout
    assert "both hands" in text
    assert "A river" not in text


def test_a_move_is_not_told_again_after_words_that_tell_it(archive):
    lines = "Ilse takes the lamp.", "@Ilse takes lamp", "The water rises.", "@Ilse dies"
    play(archive, freeform("Flood", 1, "@Ilse says: Wait.", *lines))
    story = told(archive, "Ilse")
    assert (story.count("takes the lamp"), story.count("Ilse dies.")) == (1, 1)


def test_the_mourning_is_theirs_though_it_does_not_name_them(archive):
    mourning = [f"@Bram says: She was {each}." for each in ("kind", "brave", "tired", "ours")]
    play(archive, freeform("Flood", 1, "@Ilse says: Go on.", "@Ilse dies", *mourning))
    assert "She was ours." in told(archive, "Ilse")
