"""Books of a given length. All is invented."""

import json
import re
from pathlib import Path

import pytest

from projections import narrative
from tests.support.web import Caller

pytestmark = pytest.mark.slow

DEATH = "The eel drags Orla under, and she does not come up."
LAST_BLOW = "Brannock's axe takes off its head."
MOURNING = "Orla carried this lantern for all of us, and I will not let it go out."


def errand(place, asker, answerer, times=8):
    yield f"@table frames: {place}"
    for n in range(times):
        yield f"@table narrates: A clerk of {place} opens ledger {n}, and waits with a raised pen."
        yield f"@{asker} says: What is owed at {place} on page {n}?"
        yield f"@{answerer} says: Page {n} at {place} shows a debt of three eels and a boat."


def fight():
    yield "@table frames: The causeway"
    for n in range(40):
        yield f"@table narrates: The eel strikes at post {n}, and the attack throws up black water."
        yield f"@Pim says: I shoot arrow {n}, and hit."
    yield from (f"@table narrates: {DEATH}", "@Orla dies", "@Pim says: No! Get her out!")
    for n in range(12):
        yield f"@table narrates: The eel strikes at plank {n}, and the attack splinters it."
        yield f"@Brannock says: I swing for time {n}, and hit."
    yield f"@table narrates: {LAST_BLOW}"


def log(day, *scenes):
    header = (
        f"---\ntitle: Day {day}\ngame: freeform\ncampaign: Fen\nplayed: 2024-03-0{day}\n---\n\n"
    )
    return header + "\n\n".join(line for scene in scenes for line in scene) + "\n"


@pytest.fixture
def fen(imported):
    others = [errand(f"Wharf {n}", "Pim", "Brannock") for n in range(8)]
    asides = [[*scene, "@Pim says: Orla is late."] for scene in others]
    first = log(1, *asides[:4], errand("the Mill", "Orla", "Pim"), *asides[4:], fight())
    wake = ["@table frames: The wake", f"@Brannock says: {MOURNING}", "@Pim says: Nor will I."]
    return imported(first), imported(log(2, errand("the Ferry", "Pim", "Brannock"), wake))


def story(run, *options):
    return run("narrative", "--campaign", "Fen", "Orla", *options).stdout


@pytest.mark.parametrize("words", [1000, 2000, 3000])
def test_it_has_the_length_and_what_matters(run, fen, words):
    text = story(run, "--words", words)
    assert 0.93 * words <= len(text.split()) <= words
    assert all(line in text for line in (DEATH, "Get her out!", LAST_BLOW, MOURNING))
    assert text.count("at the Mill shows") == 8
    assert ("This book is abridged" in text, "\n[…]\n" in text) == (True, True)
    asked = re.findall(r"owed at (.+) on page (\d)", text)
    assert asked == [(place, n) for n, place in re.findall(r"Page (\d) at (.+) shows", text)]
    ours = re.compile(r"\[…\]|\*This book")
    whole = iter(story(run).split("\n\n"))
    assert all(part in whole for part in text.split("\n\n") if not ours.match(part))


def test_too_few_words_for_the_death_are_refused(run, fen):
    refused = run("narrative", "--campaign", "Fen", "Orla", "--words", 100, status=1).stderr
    text = story(run, "--words", re.search(r"ask for (\d+) or more", refused)[1])
    assert all(line in text for line in (DEATH, LAST_BLOW, MOURNING))


def lament(place, times):
    yield f"@table frames: {place}"
    for n in range(times):
        yield f"@Pim says: At {place} I remember Orla, my friend, and weep for her, day {n}."
        yield f"@Brannock says: She is gone, Pim, and the tide at {place} will not wait, day {n}."


def life():
    return [errand(f"Lock {n}", "Orla", "Pim") for n in range(24)]


def test_after_a_death_a_long_scene_needs_more_than_a_passing_mention(run, imported):
    def passing(place):
        return [*errand(place, "Pim", "Brannock", 30), "@Pim says: Orla liked eels."]

    toast = ["@table frames: The inn", "@Pim says: To Orla."]
    funeral = [*errand("the Quay", "Pim", "Brannock", 150), *list(lament("the Quay", 8))[1:]]
    lantern = [*errand("the Fair", "Pim", "Brannock", 30), "@Brannock takes lantern"]
    imported(log(1, passing("the Weir"), ["@Orla takes lantern"], fight(), passing("the Bank")))
    imported(log(2, passing("the Market"), toast, funeral, lantern, passing("the Tollhouse")))
    text = story(run)
    told = ["the Weir", "The causeway", "the Bank", "The inn", "the Quay", "the Fair"]
    assert re.findall(r"^## (?!What)(.+)", text, re.MULTILINE) == told
    assert text.count("at the Quay shows") == 150
    assert "the Market" in run("book", "--campaign", "Fen").stdout


@pytest.mark.parametrize("words", [3000, 6000])
def test_the_aftermath_is_short_however_long_they_mourn(run, imported, words):
    imported(log(1, *life(), fight()))
    imported(log(2, *(lament(f"Grave {n}", 5) for n in range(30))))
    text = story(run, "--words", words)
    before, after = text.split(LAST_BLOW)
    assert (DEATH in before, "I remember Orla" in after) == (True, True)
    assert len(after.split()) <= 0.17 * words < 0.93 * words <= len(text.split())


def test_it_opens_with_the_narrators_opening_and_no_scene_starts_on_an_answer(run, imported):
    opening = "The three of you had come down the river for nine days, in a stolen boat. " * 3
    start = ["@table frames: The river", f"@table narrates: (( Last we left off. )) {opening}"]
    start += [*list(errand("the river", "Pim", "Brannock"))[1:], "@Pim says: Orla is late."]
    asked = [*errand("the Shop", "Pim", "Brannock", 40), "@Pim says: Is the rope long?"]
    asked.insert(2, "@Pim says: Orla is late.")
    mill = list(errand("the Mill", "Orla", "Pim"))
    mill.insert(1, "@table narrates: Yeah, it is fifty feet. You reach the mill at dusk.")
    imported(log(1, start, asked, mill, fight()))
    text = story(run, "--words", 1500)
    assert text.split("## The river\n\n")[1].startswith(opening.strip())
    assert "## the Mill\n\nYou reach the mill at dusk." in text
    assert "Yeah, it is fifty feet." in story(run)


def test_a_short_book_is_unchanged(run, fen):
    assert story(run, "--words", 100_000) == story(run)


def test_edits_hold_and_none_are_stored(run, fen):
    draft = run("draft", "--campaign", "Fen", "Orla").stdout
    Path("orla.md").write_text(draft.replace("Get her out!", "Pull her out!"), "utf-8")
    run("revise", "orla.md")
    assert "Pull her out!" in story(run, "--words", 1000)
    assert (
        len(json.loads(run("edits", "--campaign", "Fen", "Orla", "--json").stdout)["revisions"])
        == 1
    )


def test_every_door_takes_a_length(run, fen, archive):
    api = Caller.owning(archive)
    for text in (
        run("book", "--campaign", "Fen", "--words", 900).stdout,
        api.get("/campaigns/Fen/characters/Orla/narrative", words=900).text,
        narrative(archive.replay(fen[0]), "Orla", words=900),
    ):
        assert (800 < len(text.split()) <= 900, DEATH in text) == (True, True)
    assert "This book is abridged" in story(run, "--words", 900, "--format", "html")
    assert api.get("/campaigns/Fen/book", words=5).status_code in (400, 422)


def test_a_record_that_nobody_has_looked_over_says_so(run, fen):
    Path("raw.txt").write_text("GUS: The fog lifts.\nANA: I look.\nGUS: A heron.\nANA: Oh.\n" * 3)
    run("import", "raw.txt", "--campaign", "The Raw")
    command = ("narrative", "--campaign", "The Raw", "ANA")
    assert "tuonela propose --campaign 'The Raw' --accept" in run(*command).stderr
    run("mark", "raw", 3, "--dies", "ANA")
    assert not run(*command).stderr
    assert not run("narrative", "--campaign", "Fen", "Orla").stderr
