from playwright.sync_api import expect

from projections import Change, book, open_manuscript
from tests.support.campaigns import freeform
from tests.support.pictures import picture
from tests.support.web import Caller

LOG = freeform(
    "The edited ferry",
    6,
    "@table frames: The jetty",
    "Fog sits on the <b>water</b>.",
    "@Odo says: Who cut the rope?",
    "@Ida chats: back in five",
    "@Ida says: The eels did.",
    "@Odo says: Eels have no knives.",
    "It is gone.",
)


def test_a_book_is_edited_by_mouse_and_keys_and_nothing_typed_is_lost(window, site, audit):
    path = Caller.owning(site.archive).imported(LOG)
    page = window(f"{path}/manuscript", expected=("ERR_FAILED", "409"))
    keys, words = page.keyboard, page.locator("#writing textarea")

    def manuscript():
        return open_manuscript(site.archive, session=path.rpartition("/")[2])

    def line(text):
        return page.locator("#lines > li", has=page.locator(".text", has_text=text))

    def says(text):
        expect(page.locator("#problems")).to_contain_text(text)

    line("on the <b>water</b>").locator(".text").click()
    words.fill("Mist lies on the river.")
    page.reload()
    expect(words).to_have_value("Mist lies on the river.")
    fog = line("<b>water").get_attribute("id")
    manuscript().change([Change("reword", fog, "Rain falls.")], author="Ann")
    keys.press("Control+Enter")
    says("It now reads: Rain falls.")
    audit(page)
    page.get_by_role("button", name="Save").dblclick()
    expect(line("Mist lies")).to_contain_text("Reworded")
    says("Reworded.")

    # The paragraph is stored, but its answer is lost, and then the page is reloaded.
    keys.press("a")
    keys.type("A bell rings.")
    page.route("**/changes*", lambda route: (route.fetch(), route.abort()), times=1)
    keys.press("Control+Enter")
    says("Not saved yet")
    page.reload()
    says("Added a paragraph.")
    expect(line("A bell rings.")).to_have_count(1)

    for key in ("ArrowDown", "ArrowDown", "Shift+ArrowDown", "Delete"):
        keys.press(key)
    says("Cut.")
    expect(page.locator("#lines .cut")).to_have_count(2)
    page.get_by_role("button", name="Undo").dblclick()
    says("Undid revision 4.")
    assert manuscript().revision == 5

    line("It is gone").get_by_role("checkbox").check()
    page.get_by_role("button", name="Start a chapter").click()
    keys.type("The far bank")
    keys.press("Control+Enter")
    says("Started a chapter.")
    keys.press("p")
    file = {"name": "a.png", "mimeType": "image/png", "buffer": picture()}
    page.get_by_label("The picture").set_input_files(file)
    keys.press("Control+Enter")
    expect(page.locator("#lines img")).not_to_have_js_property("naturalWidth", 0)

    for tab, button, done in (
        ("Left out", "Bring back", "Brought back"),
        ("Speakers", "Cut all of Odo", "Cut all of Odo."),
    ):
        page.get_by_role("link", name=tab).click()
        page.get_by_role("button", name=button).last.click()
        says(done)
    page.get_by_role("link", name="Front matter").click()
    page.get_by_label("Dedication").fill("For the eels")
    page.reload()
    page.get_by_label("A picture for the cover").set_input_files(file)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_alt_text("The cover")).to_be_visible()

    assert manuscript().edits.matter["dedication"] == "For the eels"
    told = book(site.archive, manuscript().subject, None, format="html").content.decode()
    order = ["Mist lies", "A bell rings", "back in five", "eels did", "The far bank", "It is gone"]
    assert sorted(order, key=told.rindex) == order
    assert "knives" not in told


def test_a_run_is_made_private_beside_a_cut_from_another_book(window, site):
    path = Caller.owning(site.archive).imported(LOG.replace("edited ferry", "private ferry"))
    session = path.rpartition("/")[2]
    odos = open_manuscript(site.archive, session=session, character="Odo")
    odos.change([Change("cut", next(e.key for e in odos.edited.lines if "rope" in e.text))])
    page = window(f"{path}/manuscript")
    expect(page.get_by_title("In a character's book")).to_have_text("Cut")
    for words in ("The eels did", "no knives"):
        page.locator("#lines > li", has_text=words).get_by_role("checkbox").check()
    page.get_by_role("button", name="Make private").click()
    expect(page.locator("#problems")).to_contain_text("Made private.")
    expect(page.locator("#lines")).not_to_contain_text("knives")
    seen = " ".join(step.text for step in site.archive.replay(session, viewer="spectator").steps)
    assert ("rope" in seen, "eels" in seen.lower()) == (True, False)


def test_a_long_book_is_edited_a_session_at_a_time(window, site, audit):
    chatter = ["@Ida chats: back in five"] * 1_250  # long, but not in the book
    for day, place in enumerate(("ford", "mill", "weir", "fen"), 1):
        lines = f"@Odo says: Here is the {place}.", f"@Ida says: What a {place}!", *chatter
        site.archive.import_log(freeform(f"At the {place}", day, *lines, campaign="Long"))
    page = window("/campaigns/Long/manuscript")
    lines = page.locator("#lines")
    expect(lines).to_contain_text("Here is the ford.")
    expect(lines).not_to_contain_text("fen")
    lines.get_by_role("checkbox").last.check()
    page.get_by_role("link", name="Go on to At the mill").click()
    expect(lines).to_contain_text("Here is the mill.")
    expect(page.locator("#tools")).to_be_hidden()
    audit(page)

    page.get_by_role("searchbox").fill("what weir")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name="What a weir!").click()
    expect(page.get_by_label("The part of the book").locator(":checked")).to_contain_text("weir")
    expect(page.locator(".text", has_text="What a weir!")).to_be_focused()
    page.keyboard.press("Delete")
    expect(page.locator("#problems")).to_contain_text("Cut.")

    page.get_by_label("The part of the book").select_option("all")
    page.get_by_role("button", name="Open").click()
    expect(lines).to_contain_text("Here is the fen.")
    expect(lines.locator(".cut")).to_contain_text("What a weir!")


def test_a_latecomers_evenings_keep_their_numbers_in_the_campaign(window, site):
    chatter = ["@Ida chats: back in five"] * 1_700
    for day, (place, who) in enumerate((("ford", "Odo"), ("mill", "Una"), ("weir", "Una")), 1):
        lines = f"@{who} says: Here is the {place}.", *chatter
        site.archive.import_log(freeform(f"At the {place}", day, *lines, campaign="Late"))
    page = window("/campaigns/Late/manuscript?character=Una")
    expect(page.get_by_label("The part of the book").locator("option")).to_have_text(
        ["2. At the mill", "3. At the weir", "The whole book"]
    )
