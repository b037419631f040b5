"""The catalogue, a campaign's page and its timeline, as a newcomer meets them."""

import re
from zipfile import ZipFile

import pytest
from lxml import html
from playwright.sync_api import expect

from tests.conftest import EXAMPLES
from tests.suggestions.test_cast import spoken
from tests.support.campaigns import PRELUDE, freeform, play
from tests.support.chats import discord_export
from tests.support.web import Caller
from tests.web.test_replay import PHONE

EXTRAS = [(f"Guard {number}", "Halt there.") for number in range(9)]
EVENING = [("Noor (GM)", "The fog lifts."), *EXTRAS, *[("Odo", "I wade into the river.")] * 3]


@pytest.fixture
def chat(owner):
    """The path of a chat of twelve evenings, in the campaign Reeds."""
    export = discord_export(EVENING * 12, an_evening=len(EVENING))
    return owner.imported(export, campaign="Reeds")


def shown(caller, path, selector="main"):
    page = html.fromstring(caller.client.get(path, headers=caller.headers).text)
    return [" ".join(found.text_content().split()) for found in page.cssselect(selector)]


def test_a_newcomer_goes_from_a_folder_to_a_book_and_a_site(window, audit):
    page = window(**PHONE)
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Campaign", exact=True).fill("The Drowned Bell")
    page.get_by_label("Or a folder").set_input_files(EXAMPLES / "the-drowned-bell")
    expect(page.get_by_role("status")).to_contain_text("Ready to import")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Go on to The Drowned Bell").click()
    expect(page.locator("h1")).to_contain_text("3 evenings, 5 March 2026 to 19 March 2026")
    audit(page)

    page.get_by_role("button", name="Read the record").click()
    page.get_by_role("button", name="Accept all").click(timeout=120_000)
    page.get_by_role("link", name="Maren’s").click(timeout=120_000)
    expect(page.get_by_label("From evening")).to_contain_text("2. 12 March 2026 — Maren dies")
    page.get_by_label("From evening").select_option("2")
    expect(page.get_by_role("status")).to_contain_text("The story has about")
    audit(page)
    with page.expect_download(timeout=120_000) as book:
        page.get_by_role("button", name="PDF").click()
    assert "Maren" in book.value.suggested_filename
    assert book.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="The Drowned Bell").click()
    page.get_by_role("link", name="Make the website").click()
    with page.expect_download(timeout=120_000) as site:
        page.get_by_role("link", name="Website").click()
    with ZipFile(site.value.path()) as files:
        [overview] = (name for name in files.namelist() if re.search(r"campaigns/.*/index", name))
        published = files.read(overview).decode()
    assert ("Maren" in published, "From here to a book" in published) == (True, False)


def test_files_that_name_no_campaign_are_put_in_one(window, audit):
    page = window("/import")
    said = "MATT: The ferry leaves at {0}.\nLIAM: I run for it, at {0}.\nMATT: You make it.\n" * 3
    texts = {f"ferry {hour}.txt": said.format(hour).encode() for hour in ("dawn", "dusk")}
    files = [{"name": n, "mimeType": "text/plain", "buffer": text} for n, text in texts.items()]
    page.get_by_label("Or choose a file").set_input_files(files)
    expect(page.get_by_text("All 2 files are ready to import.")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Put this in a campaign").click()
    page.get_by_label("The campaign’s name").fill("Ferries / Fords?")
    audit(page)
    page.get_by_role("button", name="Put the ticked ones in it").click()
    expect(page.locator("h1")).to_have_text("Ferries / Fords? 2 evenings")
    expect(page.get_by_role("button", name="Read the record")).to_be_visible()


def test_a_chat_that_was_put_in_a_campaign_still_takes_its_later_export(owner):
    path = owner.imported(discord_export(EVENING, an_evening=len(EVENING)))
    for name, status in ((" ", 422), ("x" * 400, 422), ("Reeds", 201), ("Reeds", 200)):
        moved = owner.post(f"{path}/amendments", {"campaign": name, "reason": "Gathered"})
        assert moved.status_code == status, moved.json
    owner.post_log(discord_export(EVENING * 2, an_evening=len(EVENING)))
    [entry] = owner.get("/sessions").json
    assert (entry["campaign"], len(entry["evenings"])) == ("Reeds", 2)

    token = owner.post("/tokens", {"role": "archivist", "campaign": "Reeds"}).json["token"]
    away = {"campaign": "Elsewhere", "reason": "Taken"}
    assert Caller(owner.app, token).post(f"{path}/amendments", away).status_code == 403


def test_a_chat_is_its_evenings_on_every_page(owner, chat):
    twelve = "12 evenings, 5 January 2024 to 22 March 2024"
    assert shown(owner, "/", ".volume h2") == shown(owner, "/campaigns/Reeds", "h1")
    assert shown(owner, "/", ".volume h2") == [f"Reeds {twelve}"]
    days = shown(owner, "/", ".sessions details a")
    assert (len(days), days[1]) == (12, "12 January 2024")
    assert shown(owner, "/campaigns/Reeds", ".evenings h3") == days
    offered = shown(owner, "/campaigns/Reeds/export", "[name=last_evening] option")
    assert offered[1:] == [f"{number}. {day}" for number, day in enumerate(days, 1)]
    for scope in ("/campaigns/Reeds", chat):
        assert shown(owner, f"{scope}/characters/Odo", ".evenings h3 a") == days
        assert "I wade into the river." in shown(owner, f"{scope}/characters/Odo")[0]
        for order in ("table", "story"):
            rows = shown(owner, f"{scope}/timeline?order={order}", "tbody th")
            assert rows[1].startswith("Evening 2 · played on 12 January 2024")


def test_a_timeline_keeps_the_storys_dates_apart_from_the_tables(owner):
    play(owner.archive, freeform("Weir", 1, "@table frames, past 1962: The shed", "@Odo says: Oh."))
    assert shown(owner, "/campaigns/Reeds/timeline", "th.date, td.date") == ["In the story", "1962"]
    assert shown(owner, "/campaigns/Reeds/timeline", "tbody .eyebrow") == [
        "Weir · played on 1 March 2026"
    ]


def test_those_who_played_most_come_first_and_the_game_master_is_no_character(owner, chat):
    for page in ("", "/cast"):
        names = shown(owner, f"/campaigns/Reeds{page}", ".cast")[0]
        assert names.startswith("O Odo 12 evenings")
        assert "Noor" not in names
    assert shown(owner, "/campaigns/Reeds/timeline", "th.lane")[0] == "Odo"


def test_a_link_to_one_session_warns_of_nothing_that_another_explains(owner):
    _, weir = play(owner.archive, PRELUDE, freeform("Weir", 1, "@Ilse spends 2 rerolls"))
    token = owner.post("/tokens", {"role": "reader", "session": weir}).json["token"]
    for caller in (owner, Caller(owner.app, token)):
        assert shown(caller, "/campaigns/Reeds", "h1")[0].startswith("Reeds")
        assert shown(caller, "/campaigns/Reeds", ".warnings") == []
        assert shown(caller, "/campaigns/Reeds/characters/Ilse", ".warnings") == []


def test_no_page_shows_notation(owner):
    lines = "@Ilse gives brass compass to Bram: Keep it dry.", "@Ilse spends 1 reroll"
    play(owner.archive, PRELUDE, freeform("Weir", 1, *lines))
    kalma = owner.imported((EXAMPLES / "tower-block.md").read_bytes())
    pages = ["", "/timeline", "/characters/Ilse", "/mementoes/brass compass", "/export"]
    for path in ("/", f"{kalma}/characters/harold", *(f"/campaigns/Reeds{p}" for p in pages)):
        assert "@" not in shown(owner, path)[0], path
    assert "Keep it dry." in shown(owner, "/campaigns/Reeds/characters/Ilse", "#page + ol")[0]


def test_a_chats_rolls_are_counted_and_not_listed(owner):
    lines = (
        "@Odo says: I wade into the river.",
        "@Odo rolls 1d20, faces 7, total 7: Swim",
        "@Odo takes rope",
    )
    [session] = play(owner.archive, freeform("Weir", 1, *lines))
    page = f"/sessions/{session}/characters/odo"
    assert shown(owner, page, ".evenings small")[0].endswith("1 roll")
    [change] = shown(owner, page, "#page + ol li")
    assert change.count("rope") == 1


def test_a_long_timeline_leads_to_each_evening(owner):
    scenes = [f"@table frames: Scene {number}" for number in range(70)]
    play(owner.archive, freeform("Weir", 1, *scenes), freeform("Wake", 8, *scenes[:2]))
    page = owner.client.get("/campaigns/Reeds/timeline", headers=owner.headers).text
    assert '<a href="?page=2#evening-2">2. Wake</a>' in page
    [row] = shown(owner, "/campaigns/Reeds/timeline?page=2", "#evening-2")
    assert row == "Evening 2 · Wake · played on 8 March 2026 Scene 0"


def test_the_next_step_follows_what_has_been_done(owner, chat):
    def next_step():
        return shown(owner, "/campaigns/Reeds", "[aria-current=step]")[0]

    assert "Read the record" in next_step()
    assert owner.post("/campaigns/Reeds/suggestions", {"accept": True}).status_code == 200
    assert "Whose story shall it tell? Everyone’s Odo’s" in next_step()
    owner.post_log(discord_export(EVENING * 14, an_evening=len(EVENING)), campaign="Reeds")
    assert "2 new evenings have not been read yet" in next_step()
    token = owner.post("/tokens", {"role": "reader", "campaign": "Reeds"}).json["token"]
    assert shown(Caller(owner.app, token), "/campaigns/Reeds", ".next-steps") == []


def test_a_speaker_who_may_be_a_player_is_asked_about_and_offered_no_book(owner):
    # Marko may be the real name behind the handle, so that part waits for an answer.
    evening = spoken(gus="voidwhale", ana="xX_pixel", ben="brb4tea", cat="BigMoose77", pim="Marko")
    path = owner.imported(evening.encode(), campaign="Reeds")
    owner.post("/campaigns/Reeds/suggestions", {"accept": True})
    [step] = shown(owner, "/campaigns/Reeds", "[aria-current=step]")
    assert ("Orla’s" in step, "BigMoose77’s" in step) == (True, False)
    assert "Does BigMoose77 play Marko?" in step
    for scope in ("/campaigns/Reeds", path):
        menu = shown(owner, f"{scope}/export", "[name=character] option")
        assert ("Orla" in menu, "BigMoose77" in menu) == (True, False)
    asked_for = "/campaigns/Reeds/export?character=BigMoose77"
    assert shown(owner, asked_for, "[name=character] [selected]") == ["BigMoose77"]


def test_a_chat_that_waits_for_review_says_why_no_book_has_it(owner):
    export = (EXAMPLES.parent / "tests/importers/records/maptool-new.html").read_bytes()
    path = owner.imported(export, campaign="Reeds")
    assert "is in no book yet" in shown(owner, "/campaigns/Reeds", ".warnings")[0]
    owner.post(f"{path}/review")
    assert "is in no book yet" not in shown(owner, "/campaigns/Reeds")[0]
