import re

import pytest

from journal import check
from projections import narrative
from projections.publishing.compose import compose
from projections.publishing.formats import markdown
from projections.story.document import StoryOptions
from tests.support.examples import KALMA

SCENE = "@Harold frames with brass key, kalma Cal: The shed\n"


def story(lines, who="Harold", **choices):
    return narrative(check(KALMA + lines).replay, who, **choices)


def titles(text):
    return re.findall(r"^## (.*)", text, re.MULTILINE)


def test_harolds_story_has_his_scenes_and_those_that_touched_him(tower_block):
    replay = check(tower_block).replay
    own = ["The night nurse", "The last night of the Palais", "Lost property", "Cribbage"]
    first = ["The shed", "The ninth floor", "Return to sender"]
    last = ["Five hours behind", "What Harold left behind"]
    assert titles(narrative(replay, "Harold")) == first + own + last
    assert titles(narrative(replay, "Harold", order="story"))[:2] == ["The shed", own[1]]
    assert titles(narrative(replay, "Harold", scenes="4-7")) == [*first[1:], own[0]]
    assert "Harold: frail 2, rolled 4" in narrative(replay, "Harold", mechanics=True)
    assert not re.search(r"\brolled\b|@|kalma", narrative(replay, "Harold"))
    assert "dice" not in narrative(replay, "Väinö")


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("cannot: walk far", "I am old and cannot walk far."),
        ("cannot: Crippled", "I am old, and crippled."),
        ("cannot: yodel.", "I am old and cannot yodel."),
        ("cannot: Bad knees", "I am old. Bad knees."),
        ("cannot: I can't sleep", "I am old and can't sleep."),
        ("cannot: I am old and can no longer walk", "I am old and can no longer walk."),
        ("cannot: I'm too old to dance", "I'm too old to dance."),
        ("cannot: Old and deaf", "I am old and deaf."),
        ("cannot: arthritis", "I am old, and this is my trouble: arthritis."),
        ("hopes: See the sea!", "My last act will be to see the sea!"),
        ("hopes: To go home", "My last act will be to go home."),
        ("hopes: That my son forgives me", "My last wish is that my son forgives me."),
        ("hopes: that old car", "My last wish: that old car."),
        ("hopes: peace", "My last wish: peace."),
    ],
)
def test_flaws_and_goals_survive_however_they_were_typed(line, sentence):
    assert f"*{sentence}*" in story(f"@Harold {line}")


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("Mum's ring", "wins Mum's ring."), ("the last photograph", "wins the last photograph.")],
)
def test_a_memento_gets_an_article_only_if_it_needs_one(name, phrase):
    assert phrase in story(
        f"@Bea brings {name}\n@Harold frames with {name}\n@Harold checks tired 4"
    )


def test_our_sentences_take_the_players_tense():
    rest = "\n\n@Harold wants: to get in\n@Harold checks frail 4"
    assert "Harold wanted to get in. He won the" in story(f"{SCENE}\nIt was late.{rest}")
    assert "Harold wants to get in. He wins the" in story(f"{SCENE}\nIt is late.{rest}")


def test_no_pronoun_is_used_unless_the_log_gave_one():
    text = story("@Edith frames with brass key\n@Edith checks frail 6\n" * 3, "Edith")
    assert not re.search(r"\b(he|she|they|his|her|their|him|them)\b", text, re.IGNORECASE)


def test_talk_headings_and_comments_stay_out_and_html_stays_text():
    text = story(f"{SCENE}\n## Break\n\nRain ((tea?)), *hard* %% hush %% <b>rain</b>.\n\n((Ha.))")
    assert "Rain, *hard* \\<b\\>rain\\</b\\>." in text
    assert not re.search("Break|tea|hush|Ha\\.", text)


def test_only_characters_and_voiced_parts_speak():
    text = story(f"{SCENE}@Bea voices the clerk\n\nClerk: Name?\nHarold: Harold\n\nNote: it rains.")
    assert "The clerk asks, “Name?”\n\nHarold says, “Harold.”\n\nNote: it rains." in text


@pytest.mark.parametrize(
    ("lines", "ending"),
    [
        ("", "Harold's story is still being played, with five breaths left."),
        ("@table ends", "The game ended here"),
        ("@table sets Harold breath 0\n@Harold dies", "Harold is dead."),
        (
            "@Harold hopes: to sing\n@table sets Harold breath 0\n@Harold dies",
            "his last wish unful",
        ),
    ],
)
def test_the_ending_fits(lines, ending):
    assert ending in story(lines)


WON_BY_EDITH = "@Edith frames with brass key\n@Edith checks tired 6\n"
WON_BY_HAROLD = "@Harold frames with brass key\n@Harold checks tired 6\n"
HERS, HIS = "@Edith says of brass key: Mine.\n", "@Harold says of brass key: No, mine.\n"


@pytest.mark.parametrize(
    ("lines", "sentences"),
    [
        (WON_BY_HAROLD, "key\n\nHarold wins the brass key.\n"),
        (
            "@Bea brings spectacles\n@Harold frames with spectacles\n@Harold checks tired 6",
            "Harold wins the spectacles.",
        ),
        (
            f"{WON_BY_EDITH}{HERS}{SCENE}@Harold wants: to win\n@Harold checks tired 6\n{HIS}",
            "He wins the brass key from Edith. “No, mine.”",
        ),
        (
            f"{WON_BY_HAROLD}@Edith frames with brass key\n"
            "@Edith checks tired 6 against Harold frail 1",
            "Edith gets the better of Harold, and wins the brass key from him.",
        ),
        (
            f"{SCENE}@Harold checks tired 6 against Edith frail 6",
            "Harold and Edith contend, and neither gives way. The two now hold the brass key",
        ),
        (f"{SCENE}@Harold checks tired 1 against Edith frail 1", "contend, and both fail."),
        (
            f"{SCENE}@Harold wants: to get in\n@Harold checks frail 1",
            "Harold wants to get in. He fails to win the brass key.\n",
        ),
    ],
)
def test_a_check_and_what_it_won_read_as_one_movement(lines, sentences):
    assert sentences in story(lines)


def test_a_second_check_does_not_contradict_the_first():
    log = KALMA.replace("game: kalma", "game: kalma\nhouse rules: many-checks")
    log += f"{SCENE}@Harold checks lonely 1\n@Harold checks lonely 6"
    assert "Harold fails. He tries again, and succeeds." in narrative(check(log).replay, "Harold")


@pytest.mark.parametrize(
    ("lines", "afterword"),
    [
        (WON_BY_HAROLD + HIS, "Held by Harold.\n\n> “No, mine.” — Harold\n"),
        (HIS, "Not yet held by anyone.\n\n> “No, mine.” — Harold\n\nThat account never stood.\n"),
        (WON_BY_HAROLD + HIS + WON_BY_EDITH, "— Harold\n\nThat account no longer stands.\n"),
        (WON_BY_HAROLD + HIS + WON_BY_EDITH + HERS, "Edith's account is the one that stands.\n"),
        (WON_BY_HAROLD + WON_BY_EDITH + WON_BY_HAROLD, "then by Edith, then by Harold again.\n"),
    ],
)
def test_the_afterword_says_which_account_stands(lines, afterword):
    assert story(lines).endswith(afterword)


def test_margin_notes_are_terse():
    text = story(f"{SCENE}\nRain.\n\n@Harold checks frail 1", mechanics=True)
    assert re.findall(r"^> \*(.*)\*", text, re.MULTILINE) == [
        "breath 5 → 4",
        "Harold: frail 2, rolled 1, failed · frail 2 → 3",
    ]


def as_played(lines, who="Harold", **choices):
    replay = check(KALMA + lines, as_played=True).replay
    return markdown.render(compose(None, replay, who, StoryOptions(**choices)))


def test_a_theft_after_a_failed_check_happens_all_the_same():
    theft = "@Edith frames a theft\n@Edith checks frail {}\n@Edith steals 2 from the boy"
    failed = as_played(theft.format(1), "Edith")
    assert "Edith fails, but steals breath from the boy all the same." in failed
    assert "all the same" not in as_played(theft.format(6), "Edith")


def test_a_helper_is_named_unless_the_players_name_them():
    scene = "@Edith frames with ?\n@Edith checks ?, fails\n@Harold checks tired 2, helping\n\n"
    assert "Edith spends a breath, but fails. Harold tries to help." in (
        as_played(f"{scene}There is only dust.")
    )
    assert "to help" not in as_played(f"{scene}Harold holds the ladder.")


def test_an_opponent_whom_the_prose_leaves_out_is_named():
    text = story(
        "@Edith frames with brass key\n@Edith checks tired 6 against Harold frail 1\n\nShe wins."
    )
    assert "Harold stands in the way." in text


def test_an_account_differs_only_from_one_that_has_been_read():
    earlier = "@Edith frames with brass key, past 1950\n@Edith checks tired 6\n"
    log = WON_BY_HAROLD + HIS + earlier + HERS
    assert re.findall("differently: (.*)", story(log)) == ["“Mine.”"]
    assert re.findall("differently: (.*)", story(log, order="story")) == ["“No, mine.”"]


def test_a_death_in_the_past_tense_is_in_the_simple_past():
    log = "@Harold hopes: to sing\n@table sets Harold breath 0\n@Harold dies\n\nHe did not get up."
    assert "Harold died with his last wish unfulfilled." in story(log)


def test_a_ruling_belongs_to_those_whose_memento_it_is():
    log = f"{WON_BY_HAROLD}@table gives tin soldier to Edith\n"
    assert "soldier" not in story(log)
    assert "Edith gets the tin soldier." in story(log, "Edith")
    assert "Edith gets the brass key." in story(f"{WON_BY_HAROLD}@table gives brass key to Edith")


def test_no_sentence_has_a_name_twice():
    log = "@Cal creates Kim, tired 1, frail 2, lonely 3\n@Kim frames with brass key\n"
    text = story(f"{log}@Kim checks lonely 6 against Edith frail 1", "Kim")
    assert "Kim gets the better of Edith, and wins the brass key." in text


def test_the_game_ends_once_for_the_whole_table():
    assert re.findall("The game ended.*", as_played("@table ends", None)) == [
        "The game ended here, leaving the stories of Harold and Edith unfinished."
    ]


def test_a_year_may_drop_its_century():
    scene = "@Harold frames with brass key, past {0}: In {0}\n@Harold checks tired 1\n"
    text = as_played("".join(map(scene.format, ("1940", "'38", "1937"))), order="story")
    assert titles(text) == ["In 1937", "In '38", "In 1940"]


@pytest.mark.parametrize(
    ("prose", "verb"),
    [
        ("They kept the fire going all night.", "wanted"),
        ("The bus broke down.", "wanted"),
        ("The door opened. Edith waited in the hall.", "wanted"),
        ("Wolves circled the camp.", "wanted"),
        ("The old rusted padlock gives way.", "wants"),
        ("The fire is kept alight. Edith waits, tired and lost.", "wants"),
        ("@Harold says of brass key: It was mine, and I kept it.", "wants"),
    ],
)
def test_the_tense_is_that_of_the_narration(prose, verb):
    assert f"Harold {verb} to" in story(f"{SCENE}\n{prose}\n\n@Harold wants: to get in")


def test_margin_notes_can_be_copied_and_searched(tower_block):
    text = narrative(check(tower_block).replay, "Harold", mechanics=True)
    assert "breath 5 → 4" in text
    assert "\N{WORD JOINER}" not in text


def test_the_afterword_says_why_no_account_that_it_quotes_stands():
    says = "@Harold says of brass key: "
    hidden = f"@table goes off the record\n{says}I stole it.\n@table goes on the record\n"
    told = story(f"{SCENE}@Harold checks frail 4\n{says}It was mine.\n{hidden}")
    assert told.endswith("What stands was said off the record.\n")
    assert "stole" not in told


def test_a_rival_whose_intent_was_told_is_not_introduced_again(tower_block):
    told = narrative(check(tower_block).replay, "Harold")
    assert "leave with the card.\n\nThey dance" in told


@pytest.mark.parametrize("victim", ["Edith", "edith"])
def test_a_theft_is_in_its_victims_story(victim):
    log = f"@Harold frames a theft\n@Harold checks frail 5\n@Harold steals 3 from {victim}: Ow."
    assert (
        f"breath\n\nharold steals breath from {victim}. ow.".lower() in story(log, "Edith").lower()
    )


def test_a_description_is_told_once_to_the_table_and_to_its_owner():
    log = "@Ann brings cup: Dented tin.\n" + "@Harold frames with cup\n@Harold checks frail 5\n" * 2
    for who, times in ((None, 1), ("Harold", 1), ("Edith", 0)):
        assert as_played(log, who).count("The cup: Dented tin.") == times


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (f"{SCENE}@Harold checks frail 6\n\nRain.", "Rain.\n\nHarold wins the brass key."),
        (f"{SCENE}@Harold checks frail 1\n\nHe waits.", "Harold fails to win the brass key."),
        (f"{SCENE}@Harold checks frail 1 against Edith tired 1\n\nThey wait.", "Nobody wins the"),
        (f"{WON_BY_EDITH}{SCENE}@Harold checks frail 1\n\nHe waits.", "Harold fails to win the"),
        (f"{WON_BY_HAROLD}{SCENE}@Harold checks frail 1", "Harold fails, but keeps the brass key."),
        (
            f"{WON_BY_EDITH}{SCENE}@Harold checks frail 1 against Edith tired 6\n\nThey wait.",
            "They wait.\n\nEdith keeps the brass key.",
        ),
        ("@Harold frames a theft\n@Harold checks frail 1\n\nRain.", "but fails.\n\nRain."),
    ],
)
def test_a_paragraph_after_a_check_does_not_hide_its_outcome(lines, told):
    assert told in as_played(lines)


def test_a_plain_sentence_repeats_and_no_trait_is_spelt_out(tower_block):
    told = narrative(check(tower_block).replay, "Harold")
    assert told.count("Harold wants") == 7
    assert not re.search("hopes to|means to|intends|at stake|turns to|Frailty|Loneliness", told)
