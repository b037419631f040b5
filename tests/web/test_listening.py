"""Hearing the record in a real browser. Each line of these evenings is a tone."""

import re
from io import BytesIO
from itertools import count
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from api.tokens import Tokens
from journal import ChatOptions
from journal.commands.proposals import Edit
from tests.support import sound
from tests.support.sound import Line
from tests.web.test_replay import PHONE, at

LINES = (
    Line(1, 3, "Noor", 300, "The boat comes out of the fog"),
    Line(4, 5, "Ida", 700, "My sister lives in Tampere now"),
    Line(6, 9, "Ida", 1100, "I take the lantern pass the crisps from Waller"),
    Line(10, 11, "Noor", 1500, "Waller sits by the river and Waller sleeps"),
)
BOAT, SISTER, LANTERN, RIVER = LINES

# This notes each clip that starts to sound, how far it gets, and each word that is lit.
EAR = """
window.heard = [];
window.lit = [];
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = async function () {
  await play.call(this);
  const clip = { src: this.currentSrc, from: this.currentTime };
  heard.push(clip);
  window.player = this;
  const note = () => Object.assign(clip, { until: this.currentTime, speed: this.playbackRate });
  this.ontimeupdate = () => {
    if (this.src === clip.src && this.currentTime) note().bytes = this.webkitAudioDecodedByteCount;
  };
};
new MutationObserver((changes) => {
  for (const { target } of changes) if (target.matches(".word.now")) lit.push(target.textContent);
}).observe(document, { subtree: true, attributeFilter: ["class"] });
"""

SPECTATOR = {"as": "spectator"}

_numbers = count()


def evening(archive, folder, lines=LINES, *, is_mixed=False):
    """Import an evening into a campaign of its own, and return its session."""
    number = next(_numbers)
    lines = [line._replace(pitch=line.pitch + number) for line in lines]
    lines[0] = lines[0]._replace(start=lines[0].start - number / 1000)
    chat = sound.transcribed(folder, lines)
    for message in chat.messages if is_mixed else ():
        message.speaker = None
    options = ChatOptions(campaign=f"Sull {number}", within=f"Sull {number}")
    return archive.import_file(chat, options).receipts[0].session


@pytest.fixture
def session(site, tmp_path):
    session = evening(site.archive, tmp_path)
    site.archive.mark(session, 2, "table talk")
    site.archive.mark(session, 3, "table talk", words="pass the crisps")
    return session


def listening(page, address=None):
    page.add_init_script(EAR)
    page.goto(address or page.url)
    return page


def steps_heard(page, site, session):
    ids = [step.id for step in site.archive.replay(session).steps]
    sources = (clip["src"] for clip in page.evaluate("heard"))
    return [ids.index(re.search(r"steps/(\w+)/audio", src)[1]) + 1 for src in sources]


def until(page, condition):
    """The pages' policy forbids the `eval` that Playwright's own waiting uses."""
    for _ in range(600):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(25)
    raise AssertionError(condition)


def stopped(page):
    expect(page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")


def texts(site, session):
    return [step.text.partition(" <!--")[0] for step in site.archive.replay(session).steps]


def test_the_replay_plays_on_among_dice_and_skips_talk(window, site, session, audit):
    site.archive.edit(session, [Edit(after=3, text="@Ida rolls 1d20, total 17")], reason="Dice")
    page = listening(window(f"/sessions/{session}?step=1"))
    page.keyboard.press(" ")
    at(page, 4)
    assert steps_heard(page, site, session) == [1, 3]
    at(page, 5)
    stopped(page)
    assert steps_heard(page, site, session) == [1, 3, 5]
    boat = page.evaluate("heard")[0]
    assert boat["until"] == pytest.approx(2.4, abs=0.3)
    assert boat["bytes"] > 0
    lit = page.evaluate("lit")
    assert {"boat", "lantern", "from"} <= set(lit)
    assert lit.index("boat") < lit.index("lantern") < lit.index("from")
    assert not {"pass", "crisps", "sister"} & set(lit)
    audit(page)


def test_keys_pause_and_change_speed_and_bring_talk_back(window, site, session):
    page = listening(window(f"/sessions/{session}?step=3"))
    page.keyboard.press(" ")
    until(page, "heard[0]?.until > 0.3")
    page.keyboard.press(" ")
    paused = page.evaluate("player.paused && player.currentTime")
    for key in ("t", ">", ">", " "):
        page.keyboard.press(key)
    until(page, "heard[1]?.speed === 1.5 && lit.includes('crisps')")
    assert paused > 0.3
    assert page.evaluate("heard[1].from") == pytest.approx(paused, abs=0.25)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    until(page, "lit.includes('sister')")


def test_a_reader_hears_only_what_her_link_allows(window, site, session, audit):
    site.archive.mark(session, 1, "private")
    tokens = Tokens(site.archive)
    mute = window(f"/sessions/{session}", token=tokens.issue("reader", session=session)[1])
    expect(mute.get_by_label("Speed")).to_have_count(0)

    token = tokens.issue("reader", session=session, voices=True)[1]
    page = listening(window(f"/sessions/{session}", token=token, **PHONE))
    page.get_by_label("Speed").select_option("2")
    page.get_by_role("button", name="Play").tap()
    until(page, "heard.length === 2")
    assert steps_heard(page, site, session) == [3, 4]
    page.get_by_text("river").tap()
    expect(page.get_by_label("What was said")).to_have_count(0)
    audit(page)


@pytest.mark.parametrize("kind", ["offline", "site"])
def test_a_published_replay_plays_from_a_disk_if_it_has_voices(window, session, tmp_path, kind):
    page = window()

    def published(**query):
        folder = tmp_path / f"{kind}{len(query)}"
        folder.mkdir()
        if kind == "offline":
            made = page.request.get(f"/sessions/{session}/offline", params=query | SPECTATOR)
            (folder / "index.html").write_bytes(made.body())
            return folder / "index.html"
        made = page.request.get(f"/api/v1/sessions/{session}/publication", params=query)
        ZipFile(BytesIO(made.body())).extractall(folder)
        return next(folder.rglob("sessions/*/index.html"))

    silent, voiced = published(), published(voices="true")
    page.goto(silent.as_uri())
    expect(page.get_by_label("Speed")).to_have_count(0)
    listening(page, voiced.as_uri())
    page.get_by_label("Speed").select_option("2")
    page.get_by_role("button", name="Play").click()
    at(page, 4)
    stopped(page)
    # A step that has lost its talk has lost its sound, and is passed.
    assert [clip["bytes"] > 0 for clip in page.evaluate("heard")] == [True, True]
    assert {"boat", "river"} <= set(page.evaluate("lit"))
    if kind == "site":
        page.get_by_role("link", name="Read the story").click()
        hears_a_passage(page, clips=1)


def test_the_page_tells_of_a_correction_that_silences_and_can_have_it_heard(window, site, session):
    def is_heard():
        replay = site.archive.session(session).replay(None, "spectator")
        return replay.steps[3].id in site.archive.sound(replay)

    page = window(f"/sessions/{session}?step=4")
    page.locator(".step[data-step='4'] .word", has_text="river").click()
    page.keyboard.type("harbour")
    page.keyboard.press("Enter")
    expect(page.locator("#problems")).to_contain_text("step 4 silent")
    expect(page.locator("#problems")).not_to_contain_text("tuonela mark")
    assert not is_heard()
    page.get_by_role("button", name="Let step 4 be heard").click()
    expect(page.get_by_text("Readers can hear step 4 again.")).to_be_visible()
    assert is_heard()


def test_a_word_is_corrected_with_a_click_and_then_everywhere(window, site, session, audit):
    page = window(f"/sessions/{session}?step=4")
    page.locator(".step[data-step='4'] .word", has_text="Waller").last.click()
    audit(page)
    page.keyboard.type("Walla")
    page.keyboard.press("Enter")
    expect(page.locator(".step[data-step='4'] .words")).to_have_text(
        "Waller sits by the river and Walla sleeps"
    )
    page.get_by_role("button", name="Make it “Walla” everywhere").click()
    expect(page.get_by_text("Corrected 2 more steps.")).to_be_visible()
    expect(page.locator("#steps")).not_to_contain_text("Waller")

    for key in ("e", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("sat")
    page.keyboard.press("Enter")
    expect(page.locator(".step[data-step='4'] .words")).to_contain_text("Walla sat by")
    assert texts(site, session)[2:] == [
        "@Ida says: I take the lantern (( pass the crisps )) from Walla",
        "@Noor says: Walla sat by the river and Walla sleeps",
    ]


def test_a_mixed_recordings_turns_are_given_out_by_key(window, site, tmp_path, audit):
    session = evening(site.archive, tmp_path, is_mixed=True)
    page = listening(window(f"/sessions/{session}?step=1"))
    page.get_by_role("button", name="Speakers").click()
    page.keyboard.type("Noor, Ida")
    page.keyboard.press("Enter")
    page.keyboard.press(" ")
    until(page, "heard.length")
    stopped(page)
    at(page, 1)
    audit(page)
    for step, key in enumerate("1221", 1):
        at(page, step)
        until(page, f"heard.length === {step}")
        page.keyboard.press(key)
    expect(page.locator(".step .speaker")).to_have_text(["Noor", "Ida", "Ida", "Noor"])
    assert texts(site, session) == [f"@{line.speaker} says: {line.text}" for line in LINES]


def hears_a_passage(page, clips):
    button = page.locator("p", has_text="The boat").get_by_role("button", name="Hear this")
    button.click()
    until(page, "heard[0]?.until > 0.3")
    expect(button).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("heard.length") == clips


def test_a_books_passage_is_heard_and_a_saved_book_is_silent(window, site, tmp_path, audit):
    lines = (BOAT, Line(4, 5, "Noor", 700, "It is very cold."), LANTERN)
    session = evening(site.archive, tmp_path, lines)
    address = f"/api/v1/sessions/{session}/book?format=html"
    page = listening(window(), address)
    hears_a_passage(page, clips=2)
    audit(page)

    (saved := tmp_path / "saved.html").write_bytes(page.request.get(address).body())
    assert "audio/ogg" not in saved.read_text("utf-8")
    page.goto(saved.as_uri())
    expect(page.get_by_role("button", name="Hear this")).to_have_count(0)
    saved.write_bytes(page.request.get(f"{address}&voices=true").body())
    page.goto(saved.as_uri())
    hears_a_passage(page, clips=2)

    token = Tokens(site.archive).issue("reader", session=session)[1]
    reader = window(token=token).request
    assert "/audio" not in reader.get(address).text()
    assert reader.get(f"{address}&voices=true").status == 403
