"""The main paths, in a stock Firefox."""

from zipfile import ZipFile

import pytest

from tests.support.browser import find_firefox
from tests.support.campaigns import freeform, play
from tests.support.cues import evenings
from tests.support.examples import KALMA, example
from tests.support.firefox import Firefox
from tests.support.web import OWNER
from tests.web.test_listening import EAR, evening
from tests.web.test_review import site as site  # its one suggester needs no model


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    binary = find_firefox() or pytest.skip("Firefox is not installed")
    firefox = Firefox(binary, tmp_path_factory.mktemp("firefox"))
    yield firefox
    firefox.close()


@pytest.fixture
def page(browser, site):
    """It is signed in. Any error in a page's scripts fails the test."""
    browser.go(f"{site.url}/signin?token={OWNER}")
    yield browser
    assert browser.errors() == []


def at(page, step):
    page.shows("", f".step[data-step='{step}']:last-child")


def test_sign_in_import_review_and_search(page, tmp_path):
    page.press("Sign out")
    page.fill("Link or token", OWNER)
    page.press("Sign in")
    page.follow("Import")
    files = {tmp_path / f"{number}.md": log for number, log in enumerate(evenings("Fox"))}
    for file, log in files.items():
        file.write_text(log)
    page.fill("Or choose a file", "\n".join(map(str, files)))
    page.shows(f"All {len(files)} files are ready to import")
    page.press("Import")
    page.follow("Go on to Fox")
    page.shows("2 evenings", "h1")
    page.follow("Review")
    page.press("Look for suggestions")
    page.shows("Gus is the game master", "#review[aria-busy=false] #claim")
    page.keys("a")
    page.shows("Ana plays Orla", "#claim")

    page.follow("Tuonela")
    page.fill("Words", "eel")
    page.keys("ENTER")
    page.shows("The eel rears up", "main li").find_element("tag name", "a").click()
    page.shows("The eel rears up", ".step:last-child")


def test_a_replay_by_key_and_with_sound(page, site, tmp_path):
    page.go(f"{site.url}/sessions/{site.archive.import_log(example('tower-block')).session}")
    page.press("Begin")
    page.keys("ARROW_DOWN", "ARROW_RIGHT", "ARROW_RIGHT", "ARROW_RIGHT")
    at(page, 17)
    page.shows("brass key", ".mementoes .changed")
    page.press("Previous scene")
    page.keys("SPACE")  # which must play, and not press that button again
    at(page, 15)
    page.keys("END")
    at(page, 118)

    page.go(f"{site.url}/sessions/{evening(site.archive, tmp_path)}?step=3")
    page.run(EAR)
    page.press("Play")
    page.until(lambda: page.run("return heard[1]?.until > 0.5"), "the second clip")
    at(page, 4)
    assert page.run("return heard[0].until") > 2
    assert "lantern" in page.run("return lit")


def test_a_move_is_recorded(page, site):
    session = site.archive.import_log(KALMA).session
    page.go(f"{site.url}/sessions/{session}")
    page.fill("Prose, or a move", "Rain.")
    page.keys("ENTER")
    at(page, 4)
    page.press("Frame a scene: brass key")
    page.press("Harold", within="dialog")
    page.fill("The scene", "The stairwell")
    page.reload()
    assert page.field("The scene").get_property("value") == "The stairwell"
    page.press("Record", within="dialog")
    at(page, 5)
    assert site.archive.replay(session).steps[-1].text.endswith("brass key: The stairwell")
    page.press("Undo")
    page.shows("Took back: ")
    at(page, 4)


def test_a_record_is_marked_up_and_its_book_edited_exported_and_published(page, site, tmp_path):
    lines = ("Fog sits on the water.", "@Odo says: Who cut the rope?", "@Ida says: Hushword.")
    [session] = play(site.archive, freeform("The ferry", 6, *lines, campaign="Vixen"))
    page.go(f"{site.url}/sessions/{session}/markup")
    page.press("Mark step 3")
    page.press("Private")
    page.shows("1 mark to save")
    page.press("Save")
    page.shows("Private", ".step .privacy")

    page.go(f"{site.url}/campaigns/Vixen/manuscript")
    page.shows("Fog sits on the water.", "#lines .text").click()
    page.shows("", "#writing textarea").send_keys(" Mist too.")
    page.press("Save")
    page.shows("Reworded", "#lines")

    page.go(f"{site.url}/campaigns/Vixen/export")
    page.press("EPUB")
    with ZipFile(page.saved(".epub")) as epub:
        text = "".join(epub.read(name).decode() for name in epub.namelist() if "html" in name)
    assert ("Mist too." in text, "Hushword" in text) == (True, False)
    page.follow("Website")
    with ZipFile(page.saved(".zip")) as files:
        files.extractall(tmp_path)

    page.go(min(tmp_path.rglob("index.html"), key=lambda file: len(file.parts)).as_uri())
    page.fill("Words", "rope")
    page.keys("ENTER")
    page.shows("Who cut the rope?", "main li").find_element("tag name", "a").click()
    at(page, 2)
    page.keys("ARROW_LEFT")
    page.shows("Mist too.", ".step:last-child")
    page.follow("Read the story")
    page.shows("Who cut the rope?", "main p:not(.words)")
