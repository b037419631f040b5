"""What the forms say, and that nothing typed into them is lost."""

from playwright.sync_api import expect

from tests.importers.imported import RECORDS
from tests.support.examples import KALMA

CHECKED = KALMA + "@Harold frames with brass key\n@Harold checks frail 4\n"


def test_new_reads_names_and_starts_one_session(window, site):
    page = window("/new", expected=["422"])
    page.get_by_label("Title").fill("Three friends")
    page.get_by_label("Game").select_option("kalma")
    page.get_by_label("An ordinary scene may have several checks").check()
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#problems li")).to_have_text("the session needs its players")
    page.get_by_label("Players").fill('Ann, "Salt and Pepper", Bea and Cal')
    page.get_by_role("button", name="Start").dblclick()
    page.wait_for_url("**/sessions/*")
    [made] = (s for s in site.request("GET", "/sessions").json() if s["title"] == "Three friends")
    assert made["players"] == ["Ann", "Salt and Pepper", "Bea", "Cal"]


def test_a_draft_outlives_an_undo_and_its_preview_is_plain(window, site, audit):
    log = CHECKED.replace("Two Chairs", "Drafted") + "\nRain.\n"
    session = site.archive.import_log(log).session
    page = window(f"/sessions/{session}/amend", expected=["409", "422"])
    text, problems = page.locator("[name=text]"), page.locator("#problems")
    draft = text.input_value()
    text.fill(draft + "\n@Harold xyzzy\n@Harold xyzzy\n")
    page.get_by_role("button", name="Preview").click()
    expect(problems.locator("li")).to_have_count(1)
    expect(problems).to_contain_text("Steps 7, 8")

    text.fill(draft.replace("frail 4", "frail 1"))
    site.archive.undo(session)
    page.get_by_role("button", name="Preview").click()
    expect(problems).to_contain_text("Your draft is kept.")
    page.get_by_role("button", name="Bring the draft up to date").click()
    expect(problems).to_contain_text("scene 1 is now failure (before: success)")
    audit(page)
    page.get_by_label("Reason").fill("It was a 1")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**step=5")
    assert site.archive.replay(session).steps[-1].text == "@Harold checks frail 1"


def test_a_clash_is_shown_in_the_draft_and_cannot_be_saved(window, site):
    session = site.archive.import_log(CHECKED.replace("Two Chairs", "Clash") + "\nRain.\n").session
    page, other = (window(f"/sessions/{session}/amend", expected=["409", "422"]) for _ in "ab")
    for editor, words in ((other, "Snow."), (page, "Hail.")):
        text = editor.locator("[name=text]")
        text.fill(text.input_value().replace("Rain.", words))
        editor.get_by_label("Reason").fill("The weather")
        editor.get_by_role("button", name="Save").click()
        other.wait_for_url("**step=*")
    page.get_by_role("button", name="Bring the draft up to date").click()
    expect(page.locator("#problems")).to_contain_text("shows both versions")
    assert "Hail.\n======= in the session now\nSnow." in text.input_value()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#problems")).not_to_contain_text("shows both versions")
    expect(page.locator("#problems")).to_contain_text("clash is not settled")
    assert site.archive.replay(session).steps[-1].text == "Snow."


def test_import_says_all_that_is_wrong_where_it_can_be_seen(window, tmp_path):
    page = window("/import", viewport={"width": 390, "height": 700})
    file, problems = tmp_path / "log.md", page.locator("#problems")
    file.write_text(KALMA + "\nHarold frames with brass key\n\n@Harold chekcs frail 4\n")
    page.get_by_label("Or choose a file").set_input_files(file)
    expect(problems).to_contain_text("start the line with @")
    expect(problems.locator(".error").last).to_be_in_viewport()
    file.write_text(CHECKED)
    page.get_by_role("button", name="Import").click()
    expect(problems).to_contain_text("log.md has changed since you chose it")

    page.get_by_label("Or choose a file").set_input_files(RECORDS / "foundry-export.txt")
    expect(problems).to_contain_text("chosen “Mark as reviewed”")
    page.locator("[name=text]").fill("@Ann brings brass key")
    page.get_by_role("button", name="Check").click()
    expect(problems).to_contain_text("choose the game and the players under “Options”")
