"""The Review page, on a server whose only suggester goes by fixed phrases."""

import os
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect

from journal import Archive, ChatOptions
from projections import open_campaign
from tests.importers.test_folder import zipped
from tests.importers.test_foundry_world import files_of
from tests.support.campaigns import freeform, play
from tests.support.cues import evenings, install_alone
from tests.support.foundry import store
from tests.support.server import Server
from tests.web.test_replay import PHONE

_numbers = count()


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    install_alone(folder := tmp_path_factory.mktemp("cues"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", f"{folder}{os.pathsep}{Path(__file__).parents[2]}")
        server = Server(url := cluster.create_database())
    with server, Archive(url) as server.archive:
        yield server


@pytest.fixture
def fen(site):
    """A campaign's name, and the ids of its sessions."""
    name = f"Fen {next(_numbers)}?"
    return name, play(site.archive, *evenings(f'"{name}"'))


@pytest.fixture
def review(window, fen):
    def review(**options):
        page = window(f"/campaigns/{fen[0].replace('?', '%3F')}", **options)
        page.get_by_role("link", name="Review", exact=True).click()
        click(page, "Look for suggestions")
        return page

    return review


def test_a_world_that_lost_its_log_says_why_it_waits(window, site, tmp_path):
    def review():
        site.archive.import_file(zipped(files), ChatOptions(campaign="Sull"))
        page = window("/campaigns/Sull/review")
        expect(page.locator("h1")).to_have_text("Review")
        return page.locator("#notes")

    actor = {"_id": "aTull", "name": "Tull", "type": "character", "ownership": {"default": 3}}
    actor["items"] = [{"_id": "iOar", "name": "Black oar", "type": "weapon"}]
    store(tmp_path / "data", "actors", [actor], [actor | {"name": "Old Tull"}])
    (tmp_path / "world.json").write_text('{"title": "The Eel Ferry"}')
    whole = files_of(tmp_path)
    files = {name: content for name, content in whole.items() if not name.endswith(".log")}
    notes = review()
    notes.get_by_text("Readers do not get 1 page of your Foundry world yet").click()
    expect(notes).to_contain_text("has lost its latest changes")
    expect(notes).not_to_contain_text("vault")

    files = {"Sessions/Session 1.md": "[[Ana]] rows.", "NPCs/Ana.md": "A ferrywoman."}
    notes = review()
    notes.get_by_text("1 note of your vault or 1 page of your Foundry world yet").click()
    expect(notes).to_contain_text("from Foundry")

    files = whole
    expect(review().locator("summary")).to_have_text("Readers do not get 1 note of your vault yet")


def test_a_vaults_notes_are_read_and_shown(window, site):
    notes = {"Sessions/Session 1.md": "[[Tull]] rows.", "NPCs/Tull.md": "A ferryman."}
    site.archive.import_file(zipped(notes), ChatOptions(campaign="Marsh"))
    page = window("/campaigns/Marsh")
    page.get_by_role("link", name="Some notes wait for your review").click()
    page.get_by_text("Readers do not get 1 note of your vault yet").click()
    expect(page.locator("#notes")).to_contain_text("A ferryman.")
    page.get_by_role("button", name="Show them to readers").click()
    page.get_by_role("button", name="Show them", exact=True).click()
    expect(page.locator("#notes")).to_have_text("Readers now get the notes.")
    public = open_campaign(site.archive, "Marsh", viewer="spectator")
    assert "ferryman" in public.history("Tull")["description"]


def settled(page):
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def asks(page, claim):
    expect(page.locator("#claim")).to_have_text(claim)


def texts(site, session):
    return [step.text for step in site.archive.replay(session).steps]


def test_one_key_accepts_rejects_corrects_skips_or_undoes(review, site, fen):
    page = review()
    asks(page, "Gus is the game master")
    press(page, "a")
    asks(page, "Ana plays Orla")
    press(page, "a", "c")
    page.get_by_label("Character").fill("")
    page.keyboard.type("Brannock")  # which has the letters of three answers
    press(page, "Enter")
    asks(page, "Orla dies")
    expect(page.locator("#context mark")).to_have_text("Orla dies.")
    expect(page.locator("#context")).to_contain_text("Where are my dice?")
    press(page, "a")
    assert "@Orla dies" in texts(site, fen[1][0])
    press(page, "u")
    asks(page, "Orla dies")
    assert "@Orla dies" not in texts(site, fen[1][0])
    press(page, "s", "r")
    expect(page.get_by_role("status")).to_have_text("Rejected: Tull dies")
    # The things were suggested again once the cast was known.
    asks(page, "Orla gets “lantern”")
    press(page, "s")
    asks(page, "Brannock gets “oar”")
    page.reload()
    asks(page, "Orla dies")
    expect(page.get_by_role("button", name="Death: 1")).to_be_visible()
    with page.expect_popup() as replay:
        page.get_by_role("link", name="Weir, step 8").click()
    expect(replay.value.locator(".step").last).to_contain_text("The eel rears up")


def test_an_answer_is_undone_though_the_suggestions_were_made_again(review):
    page = review()
    press(page, "r", "u")
    asks(page, "Gus is the game master")
    press(page, "a")
    expect(page.get_by_role("status")).to_have_text("Accepted: Gus is the game master")


def test_the_strong_ones_are_accepted_told_of_and_undone(review, site, fen):
    page, before = review(), texts(site, fen[1][0])
    click(page, "Accept the 7 strong ones")
    for said in ("Accepted 7 suggestions. Left for you: 7.", "Orla dies.", "Table talk: 2"):
        expect(page.locator("#bulk")).to_contain_text(said)
    asks(page, "Ben plays Branok")
    assert "@Orla dies" in texts(site, fen[1][0])
    page.reload()
    click(page, "Undo the strong ones")
    expect(page.locator("#bulk")).to_contain_text("Took back 7 suggestions.")
    asks(page, "Gus is the game master")
    assert texts(site, fen[1][0]) == before


def test_it_learns_from_an_answer_and_says_when_nothing_waits(review):
    page = review()
    click(page, "Accept the 7 strong ones")
    click(page, "Table talk: 2")
    expect(page.get_by_role("button", name="Correct")).to_be_disabled()
    click(page, "Accept")
    click(page, "Look again")
    click(page, "Accept the strong one")
    press(page, *"sssrr")
    expect(page.locator("#finished")).to_contain_text("Nothing else waits.")
    click(page, "Show those that you skipped")
    press(page, *"rrr")
    expect(page.locator("#finished")).to_contain_text("Nothing waits.")


@pytest.mark.parametrize(("key", "looks"), [("r", 0), ("s", 0), ("a", 1)])
def test_it_looks_again_after_a_doubtful_alias_only_if_that_is_accepted(window, site, key, looks):
    name = f"Mere{key}"
    play(site.archive, freeform("Sluice", 1, "@Orla says: Call me Wren.", campaign=name))
    page = window(f"/campaigns/{name}/review")
    click(page, "Look for suggestions")
    asks(page, "“Wren” is another name for Orla")
    sent = []
    page.on("request", lambda request: sent.append((request.method, request.url)))
    press(page, key)
    expect(page.locator("#finished")).to_be_visible()
    assert sum(method == "POST" and "/suggestions" in url for method, url in sent) == looks


def test_a_refused_correction_stays_to_be_mended(review, site, fen):
    page = review(expected=["422"])
    click(page, "Death: 2")
    click(page, "Correct")
    page.get_by_label("Character").fill("")
    click(page, "Accept as corrected")
    expect(page.get_by_role("status")).to_contain_text("the character cannot be empty")
    page.get_by_label("Character").fill("Pim")
    click(page, "Accept")
    assert "@Pim dies" in texts(site, fen[1][0])


def test_one_whose_words_have_changed_gives_way_to_the_next(review, site, fen):
    page = review(expected=["409"])
    click(page, "Death: 2")
    site.archive.mark(fen[1][0], 8, "private")
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("have changed")
    asks(page, "Tull dies")


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_it_is_accessible_and_shows_notices_and_words_as_text(review, audit, site, fen, screen):
    trap = "<img src=x onerror=alert(1)>"
    site.archive.record(fen[1][0], f"@Ben says: Tuolla on noita. I take the {trap}.")
    page = review(**screen)
    expect(page.get_by_label("Notices")).to_have_text("Some of this is not in English.")
    click(page, "Accept the 7 strong ones")
    click(page, "Item: 4")
    press(page, "s", "s", "c")
    asks(page, f"Ben gets “{trap}”")
    for name in ("Accept", "Undo"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    assert page.locator("img").count() == 0
    audit(page)


def test_an_import_into_a_campaign_leads_to_its_review(window, tmp_path):
    files = [tmp_path / f"{day}.md" for day in (1, 2)]
    for day, file in enumerate(files, 1):
        file.write_text(freeform(f"Day {day}", day, "@Gus says: I run the game.", campaign="A/B"))
    page = window("/import")
    page.get_by_label("Or choose a file").set_input_files(files)
    expect(page.get_by_text("All 2 files are ready to import.")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Go on to A/B").click()
    page.get_by_role("link", name="Review", exact=True).click()
    click(page, "Look for suggestions")
    asks(page, "Gus is the game master")
