"""The Import page, with what people really bring to it."""

from playwright.sync_api import expect

from tests.cli.test_folders import TRACKS, write
from tests.importers.imported import RECORDS
from tests.importers.test_vaults import VAULT
from tests.support import sound, speech

NOTE = "Orla finds the rope cut, and the ferry gone.\n\nBrannock blames the eels again.\n"


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_an_edited_note_can_amend_its_session_or_stand_beside_it(window, site, audit):
    [first] = site.archive.import_file(NOTE.encode(), name="Jetty.md").receipts
    page = window("/import")
    page.get_by_label("Or choose a file").set_input_files(file("Jetty 2.md", f"{NOTE}\nFog.\n"))
    expect(page.locator("#problems")).to_contain_text("an edited copy of “Jetty”")
    audit(page)
    page.get_by_role("button", name="Amend the stored session").click()
    page.wait_for_url("**/amend")
    page.get_by_label("Reason").fill("The weather")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".step").last).to_contain_text("Fog.")
    assert site.archive.replay(first.session).revision == 1

    page.goto("/import")
    page.locator("[name=text]").fill(f"{NOTE}\nFog.\n\nSun.\n")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("button", name="Keep both").click()
    expect(page.locator("#problems")).to_contain_text("Imported: ")


def test_a_folder_becomes_a_campaign_and_tracks_one_session(window, tmp_path):
    write(tmp_path / "Marsh", {"Day 10.md": "Reeds.", "Day 9.md": "Mud.", "map.png": "x"})
    page = window("/import")
    page.get_by_label("Or a folder").set_input_files(tmp_path / "Marsh")
    expect(page.locator("#problems div > ul li")).to_have_text(["Day 9.md: new", "Day 10.md: new"])
    expect(page.locator("progress")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#problems li a")).to_have_text(["Day 9", "Day 10"])
    page.goto("/campaigns/Marsh")
    expect(page.get_by_role("link", name="Day 10").first).to_be_visible()

    page.goto("/import")
    page.get_by_label("one recording's tracks").check()
    page.get_by_label("Or choose a file").set_input_files([file(*each) for each in TRACKS.items()])
    expect(page.locator("#problems")).to_contain_text("4 steps, ready to import")


def test_a_vault_is_sent_whole_and_a_folder_is_corrected(window, site, tmp_path):
    write(tmp_path / "Marsh", VAULT | {"song.mp3": "x", "Écrits/The weir.md": "Mud."})
    page = window("/import")
    page.get_by_label("Or a folder").set_input_files(tmp_path / "Marsh")
    problems = page.locator("#problems")
    expect(problems.get_by_role("row", name="Écrits")).to_contain_text("unclassed, so private (1)")
    page.get_by_label("Read Écrits as").select_option("sessions")
    expect(problems.get_by_role("row", name="Écrits")).to_contain_text("sessions (1)")
    expect(page.locator("progress")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    expect(problems.locator("li a")).to_have_text(["Session 2", "Session 10", "The weir"])
    expect(problems).to_contain_text("pictures (1)")


def test_a_short_card_is_shown_and_a_long_one_is_folded_away(window, site, audit):
    [receipt] = site.archive.import_file((RECORDS / "foundry-cards.db").read_bytes()).receipts
    site.archive.record(receipt.session, "@Odo shows Tides: " + "The water rises. " * 12)
    page = window(f"/sessions/{receipt.session}")
    expect(page.locator(".step", has_text="Boathook").first.locator(".gist")).to_be_visible()
    card = page.locator(".step.folded").last
    expect(card.locator(".words")).to_be_hidden()
    card.get_by_text("Its text").click()
    expect(card.locator(".words")).to_be_visible()
    audit(page)


def test_files_settle_each_others_dates_or_the_page_asks(window, site):
    def imported():
        page.get_by_role("button", name="Import").click()
        link = page.locator("#problems a:not(.button)").first
        return site.archive.replay(link.get_attribute("href").rpartition("/")[2]).header.played

    page = window("/import")
    notes = [file("1.md", "4/2/2025\n\nMud."), file("2.md", "4/16/2025\n\nReeds.")]
    page.get_by_label("Or choose a file").set_input_files(notes)
    expect(page.get_by_text("All 2 files are ready to import.")).to_be_visible()
    assert imported() == "2025-04-02"

    page.goto("/import")
    page.get_by_label("Or choose a file").set_input_files(file("3.md", "5/3/2025\n\nEels."))
    expect(page.locator("#problems")).to_contain_text("is ambiguous")
    page.get_by_role("button", name="Day first").click()
    expect(page.locator("#problems")).not_to_contain_text("is ambiguous")
    expect(page.locator("#problems")).to_contain_text("ready to import")
    assert imported() == "2025-03-05"


def test_a_recording_is_checked_and_then_transcribed(whisper, window, tmp_path, audit):
    page = window("/import")
    problems = page.locator("#problems")
    page.get_by_label("Or a folder").set_input_files(speech.zoom_folder(tmp_path))
    expect(problems).to_contain_text("in 2 tracks. Speakers: Ida, Noor.")
    page.get_by_label("Or choose a file").set_input_files(speech.craig_zip(tmp_path / "craig.zip"))
    expect(problems).to_contain_text("Speakers: ida, noor.")
    expect(problems).to_contain_text("Ready to transcribe")
    audit(page)
    page.get_by_role("button", name="Import").click()
    problems.get_by_role("link", name="Recording, 2026-03-13").click(timeout=120_000)
    page.get_by_role("button", name="Begin").click()
    expect(page.locator(".step").first).to_contain_text("fog")


def test_a_recording_goes_with_its_transcript_and_voices_are_asked_for(window, site, tmp_path):
    (words := tmp_path / "Ferry.transcript.vtt").write_text(sound.vtt())
    page = window("/import")
    page.get_by_label("Or choose a file").set_input_files(
        [sound.record(tmp_path / "Ferry.m4a"), words]
    )
    expect(page.locator("#problems")).to_contain_text("4 steps, ready to import")
    page.get_by_role("button", name="Import").click()
    session = page.locator("#problems a").first.get_attribute("href").rpartition("/")[2]
    assert len(site.archive.session(session).clips()) == 4

    page.goto(f"/sessions/{session}/export")
    expect(page.get_by_label("recorded voices")).not_to_be_checked()
    page.goto("/tokens")
    page.get_by_label("Covering").select_option(session)
    page.get_by_label("recorded voices").check()
    page.get_by_role("button", name="Make a link").click()
    expect(page.locator("#grants")).to_contain_text("with voices")


def test_a_log_whose_only_problem_is_a_breach_points_to_the_way_to_keep_it(window):
    page = window("/import")
    log = "---\ntitle: Breach\ngame: kalma\nplayers: Ann, Bea, Cy\n---\n"
    page.locator("[name=text]").fill(f"{log}@Ann creates Odo, tired 3, frail 3, lonely 3")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#problems")).to_contain_text("tick “Keep broken rules as played”")
    page.get_by_label("Keep broken rules as played").check()
    page.get_by_role("button", name="Import").click()
    page.wait_for_url("**/sessions/*")


def test_a_long_folder_leaves_the_next_button_in_view(window, tmp_path):
    write(tmp_path / "Fen", {f"Night {n}.md": f"We count {n} eels." for n in range(30)})
    page = window("/import")
    page.get_by_label("Or a folder").set_input_files(tmp_path / "Fen")
    expect(page.get_by_text("30 files, 30 of them new")).to_be_visible()
    expect(page.get_by_role("button", name="Import")).to_be_in_viewport()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("link", name="Go on to Fen")).to_be_in_viewport()
    page.get_by_text("30 files").click()
    expect(page.get_by_role("link", name="Night 29")).to_be_visible()


def test_many_files_are_checked_once_and_summed_up_above_their_reports(window):
    files = [file(f"Weir {n}.md", f"The weir stands {n} feet high.\n") for n in range(1, 9)]
    page = window("/import", expected=["422"], viewport={"width": 900, "height": 500})
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.get_by_label("Campaign", exact=True).fill("Weirs")
    page.get_by_label("Or choose a file").set_input_files([*files, file("Weir 9.pdf", "%PDF-1.7")])
    expect(page.get_by_text("ready to import: 8 of 9. Not ready")).to_be_in_viewport()
    assert sum("/checks?" in url for url in sent) == 9

    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("8 of 9. Not imported: Weir 9.pdf.")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Go on to Weirs")).to_be_in_viewport()
