"""Marking up notes and a chat in the browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from projections import give_role

JOTTED = Path(__file__).parent.parent / "importers/records/jotted-kalma.md"
PHONE = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_jotted_notes_become_a_game(site, window, audit, tmp_path):
    notes = site.archive.import_file(JOTTED.read_bytes(), name="Friday.md").receipts[0].session
    page = window(f"/sessions/{notes}/markup")
    page.get_by_text("These are notes of a game with rules").click()
    page.get_by_label("Game", exact=True).select_option("kalma")
    page.get_by_label("Players").fill("Sam, Pia and Tom")
    press(page, "Make that game")

    press(page, "Accept for step 9")
    expect(page.locator("#step-9 .error")).to_contain_text("no memento called “train ticket”")
    press(page, "Leave it, at step 26")
    expect(page.locator("#step-26 .proposed")).to_have_count(0)
    page.screenshot(path=tmp_path / "proposed.png")
    press(page, "Accept all on this page")
    expect(page.locator(".proposed, #rows .error")).to_have_count(0)

    press(page.locator("#step-9"), "Correct")
    page.locator(".move-form textarea").fill("The last train")
    expect(page.locator(".move-line")).to_contain_text("past 1983, kalma Pia: The last train")
    page.screenshot(path=tmp_path / "corrected.png")
    audit(page)
    press(page, "Mark it")
    expect(page.locator("#step-9 .marks")).to_contain_text("The last train")
    page.reload()
    press(page, "Preview")
    expect(page.locator("#problems")).to_contain_text("Nothing is saved yet")
    game = page.locator("#rows").get_attribute("data-session")
    press(page, "Save")
    page.wait_for_url(f"**/sessions/{game}?step=*")

    replay = site.archive.replay(game)
    assert (replay.revision, len(replay.table.characters), replay.table.scenes) == (1, 3, 6)
    assert "The last train" in [step.words for step in replay.steps]
    assert replay.steps[-1].words == "stopped 11pm, finish next wk"


def test_a_chat_is_marked_in_runs_on_a_phone(site, window, audit, tmp_path):
    lines = (f"@Odo says: Line {n} <!-- from discord {n} -->" for n in range(1, 61))
    log = "---\ntitle: Long\ngame: freeform\n---\n" + "\n".join(lines)
    chat = site.archive.import_log(log).session
    page = window(f"/sessions/{chat}/markup", **PHONE)
    expect(page.locator("#rows > li")).to_have_count(50)
    press(page, "Mark step 49")
    page.get_by_label("through step").fill("52")
    press(page, "Private")
    expect(page.locator("#step-50 .said")).to_contain_text("private")
    page.get_by_label("Another speaker").fill("Ida")
    press(page, "Give it to them")
    expect(page.locator("#count")).to_have_text("2 marks to save")
    page.screenshot(path=tmp_path / "phone.png")

    page.goto(f"/sessions/{chat}/markup?step=55")
    press(page, "Mark step 55")
    page.get_by_label("Where the move goes").select_option("step")
    page.get_by_label("Which move").select_option("say_of")
    page.locator(".move-form input[type=text]").last.fill("iron key")
    expect(page.locator(".move-line")).to_have_text("@Odo says of iron key: Line 55")
    audit(page)
    press(page, "Mark it")
    expect(page.locator("#count")).to_have_text("3 marks to save")
    press(page, "Save")
    page.wait_for_url(f"**/sessions/{chat}?step=*")

    steps = site.archive.replay(chat).steps
    assert [n for n, s in enumerate(steps, 1) if s.line == "@Ida says privately"] == [
        49,
        50,
        51,
        52,
    ]
    assert steps[54].text == "@Odo says of iron key: Line 55 <!-- from discord 55 -->"


def test_accept_all_leaves_what_is_not_sure(site, window, audit, tmp_path):
    log = """---\ntitle: Chat\ngame: freeform\n---
@Odo says: I died laughing
@table narrates: The life leaves Tavi.
@Isket acts: sinks down as her heart stops. She smiles, knowing she died well.
@table narrates: Dorrin cradles Isket's corpse.
"""
    chat = site.archive.import_log(log).session
    page = window(f"/sessions/{chat}/markup")
    expect(page.locator("#step-2 .proposed")).to_contain_text("@Tavi dies", timeout=60_000)
    expect(page.locator("#waiting")).to_have_text("1 proposal is not sure, and waits for you.")
    page.screenshot(path=tmp_path / "waiting.png")
    audit(page)
    press(page, "Accept all on this page")
    expect(page.locator("#count")).to_have_text("1 mark to save")
    press(page, "Save")
    page.wait_for_url(f"**/sessions/{chat}?step=*")
    steps = site.archive.replay(chat).steps
    deaths = [(step.line, step.rests_on) for step in steps if step.line.endswith("dies")]
    assert deaths == [("@Isket dies", (steps[2].id,))]


CHAT = """---
title: Eel Ferry
game: freeform
---
@Orla says: the eel, then the eel again. Any tea?
@Wick says: Mollymauk falls.
"""
SELECT = """([step, start, end]) => {
  const text = document.querySelector(`#step-${step} .own-words`).lastChild;
  getSelection().setBaseAndExtent(text, start, text, end);
}"""


def test_selected_words_and_a_death_are_marked(site, window, audit, tmp_path):
    session = site.archive.import_log(CHAT).session
    page = window(f"/sessions/{session}/markup", expected=["422"])
    expect(page.locator("#step-1")).to_contain_text("Any tea?")
    page.evaluate(SELECT, [1, 14, 21])
    expect(page.locator("#word-tools q")).to_have_text("the eel")
    press(page, "These are private")
    expect(page.locator("#step-1 .marks")).to_contain_text("“the eel” is private")
    page.evaluate(SELECT, [1, 8, 16])
    expect(page.locator("#word-tools q")).to_have_text("Any tea?")
    press(page, "Mark step 2")
    page.evaluate(SELECT, [1, 8, 16])
    page.screenshot(path=tmp_path / "selected.png")
    audit(page)
    press(page, "These are table talk")
    page.get_by_label("Who dies here").fill("Molymauk")
    press(page, "Record the death")
    expect(page.locator("#problems")).to_contain_text("did you mean “Mollymauk”")
    page.get_by_label("Who dies here").fill("Mollymauk")
    press(page, "Record the death")
    expect(page.locator("#count")).to_have_text("3 marks to save")
    press(page, "Save")
    page.wait_for_url(f"**/sessions/{session}?step=*")
    assert [step.text for step in site.archive.replay(session).steps] == [
        "@Orla says: the eel, then %% the eel %% again. (( Any tea? ))",
        "@Wick says: Mollymauk falls.",
        "@Mollymauk dies",
    ]


def test_the_last_saved_marks_are_taken_back(site, window, audit, tmp_path):
    log = "---\ntitle: Regret\ngame: freeform\n---\n@Odo says: I row.\n@Ida says: I steer."
    session = site.archive.import_log(log).session
    site.archive.mark(session, 1, "private", reason="A secret")
    site.archive.mark(session, 2, "table talk", reason="Chatter")
    page = window(f"/sessions/{session}/markup")
    expect(page.locator("#last-marks")).to_contain_text("“Chatter”, in revision 2")
    page.screenshot(path=tmp_path / "last-marks.png")
    audit(page)
    press(page, "Take back its marks")
    press(page, "Take them back")
    expect(page.locator("#last-marks")).to_contain_text("“A secret”, in revision 1")
    seen = site.archive.session(session).replay(None, "spectator").steps
    assert [step.text for step in seen if step.text] == ["@Ida says: I steer."]


def test_a_late_answer_takes_no_typing_and_no_message_away(site, window):
    session = site.archive.import_log(CHAT).session
    page = window(f"/sessions/{session}/markup", expected=["422"])
    expect(page.locator("#looking")).to_have_count(0)
    press(page, "Mark step 2")
    held = []
    page.route("**/proposals?", lambda route: held.append(route), times=1)
    with page.expect_request("**/proposals?"):
        press(page, "Table talk")
    page.get_by_label("Who dies here").press_sequentially("Moly")
    held[0].continue_()
    expect(page.locator("#count")).to_have_text("1 mark to save")
    page.keyboard.type("mauk\n")
    expect(page.locator("#problems")).to_contain_text("did you mean “Mollymauk”")
    with page.expect_response("**/proposals?"):
        page.evaluate(
            "key => dispatchEvent(new StorageEvent('storage', {key}))", f"markup {session}"
        )
    expect(page.locator("#rows")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#problems")).to_contain_text("did you mean “Mollymauk”")


def test_a_move_in_place_of_a_first_message_is_its_speakers(site, window):
    log = "---\ntitle: First\ngame: freeform\n---\n@Odo says: I row.\n@Ida says: It is mine."
    page = window(f"/sessions/{site.archive.import_log(log).session}/markup")
    press(page, "Mark step 2")
    page.get_by_label("Where the move goes").select_option("step")
    page.get_by_label("Which move").select_option("say_of")
    page.locator(".move-form input[type=text]").last.fill("oar")
    expect(page.get_by_role("button", name="Ida", pressed=True)).to_be_visible()
    expect(page.locator(".move-line")).to_have_text("@Ida says of oar: It is mine.")


NOTES = """---\ntitle: Notes\ngame: kalma\nplayers: Sam, Pia, Tom\n---
Harlod (Tom) - T1 F2 L3. can't walk

Aino (Pia) - T3 F2 L1

Voss (Sam) - T2 F3 L1

on the table: brass key, thimble

Aino, thimble (K Tom) tired, 4+5, wins

Voss tries to steal breath from the nurse. K = Pia. tired, rolled 1. +3 breath
"""


@pytest.fixture
def notes(site, window):
    return window(f"/sessions/{site.archive.import_log(NOTES).session}/markup")


def marks(page, step):
    return page.locator(f"#step-{step} .marks:not(.proposed) li > span")


def test_a_cancelled_correction_changes_nothing(notes):
    press(notes.locator("#step-1"), "Correct")
    expect(notes.locator(".move-line")).to_contain_text("Harlod")
    press(notes.locator(".move-form"), "Cancel")
    expect(notes.locator("#count")).to_have_text("No marks to save")
    expect(notes.locator("#step-1 .proposed")).to_be_visible()


def test_what_follows_a_corrected_name_follows_on(notes):
    press(notes.locator("#step-1"), "Correct")
    notes.locator(".move-form").get_by_label("Name", exact=True).fill("Harold")
    expect(notes.locator(".move-line")).to_contain_text("creates Harold")
    press(notes, "Mark it")
    expect(marks(notes, 1)).to_have_text(
        [
            "@Tom creates Harold, tired 1, frail 2, lonely 3",
            "@Harold cannot: walk",
            "This is table talk",
        ]
    )


def test_a_new_move_goes_where_the_rules_allow_and_can_be_moved(notes):
    for step in range(1, 5):
        press(notes, f"Accept for step {step}")
        expect(notes.locator(f"#step-{step} .proposed")).to_have_count(0)
    press(notes, "Mark step 5")
    notes.get_by_label("Which move").select_option("buy")
    press(notes.locator(".move-form"), "Aino")
    notes.locator(".move-form").get_by_role("button", name="Energised").click()
    expect(notes.locator(".move-line")).to_have_text("@Aino buys energised")
    expect(notes.locator(".move-problems li")).to_have_count(0)
    press(notes, "Mark it")
    expect(marks(notes, 5).nth(1)).to_have_text("@Aino buys energised")
    expect(notes.locator("#rows .error")).to_have_count(0)
    expect(notes.locator("#step-5 .proposed")).to_contain_text("checks tired 4+5")
    press(notes, "Accept for step 5")
    expect(marks(notes, 5).nth(2)).to_have_text("@Aino checks tired 4+5, succeeds")
    press(notes.locator("#step-5 .marks li").nth(2), "Move up")
    expect(marks(notes, 5).nth(2)).to_have_text("@Aino buys energised")
    expect(notes.locator("#step-5 .error").first).to_contain_text("K6")


def test_what_follows_a_corrected_die_is_proposed_again(notes):
    expect(notes.locator("#step-6")).to_contain_text("Not proposed: @Voss steals 3")
    press(notes, "Accept all on this page")
    press(notes.locator("#step-6 .marks li", has_text="checks"), "Correct")
    press(notes.locator(".move-form"), "Remove 1")
    press(notes.locator(".move-form"), "6")
    expect(notes.locator(".move-line")).to_contain_text("checks tired 6")
    press(notes, "Mark it")
    expect(marks(notes, 6).nth(2)).to_have_text("@Voss steals 3 from the nurse")


def test_a_player_s_lines_are_found_by_her_character_s_name(site, window):
    lines = "@ANA says: I row.\n@ANA chats: Tea?\n@BEN says: I bail.\n"
    log = f"---\ntitle: Weir\ngame: freeform\ncampaign: Fen\n---\n{lines}"
    chat = site.archive.import_log(log).session
    give_role(site.archive, "Fen", "ANA", "player", of="Orla")
    page = window(f"/sessions/{chat}/markup")
    expect(page.locator("#rows .said small")).to_have_text(
        ["Orla (ANA) · speech", "ANA · table talk", "BEN · speech"]
    )
    expect(page.locator("#speakers [label*=Orla]")).to_have_attribute("value", "ANA")
