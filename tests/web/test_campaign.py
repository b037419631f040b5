import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import projections
from tests.support.campaigns import PRELUDE, freeform, play
from tests.support.pictures import picture
from tests.support.web import Caller
from tests.web.test_replay import PHONE, at

TRAP = "<img src=x onerror=alert(1)>"
WEIR = (
    "@table frames, on 1984-03-02: At the weir",
    "@Ilse spends 5 rerolls",
    "@Ilse says of brass compass: It was my mother’s. %% hushword %%",
    f"@Bram says of brass compass: She stole it. {TRAP}",
    "@Ilse gives brass compass to Bram",
    "@Ilse says privately: hushword",
    "@Ilse dies",
)
WAKE = (
    "@table frames, past 1962: The shed",
    '@"Bram Holt" remembers the fall: She let go.',
    f'@"{TRAP}" remembers the fall: He cut the rope.',
    '@table believes "Bram Holt" about the fall',
)


def reeds(archive, name):
    return play(
        archive,
        PRELUDE.replace("Reeds", name),
        freeform("Weir", 1, *WEIR, campaign=name),
        freeform("Wake", 8, *WAKE, campaign=name),
    )


def visit(caller, path):
    return caller.client.get(path, headers=caller.headers, follow_redirects=True)


def test_an_archivist_says_who_plays_whom(window, audit, site):
    site.archive.import_log(freeform("Weir", 1, "@Pia says: Call me Izzy.", campaign="Parts"))
    page = window("/campaigns/Parts/cast", **PHONE)
    page.get_by_text("Say who plays").click()
    page.get_by_label("The player").fill("Pia")
    page.get_by_label("Plays", exact=True).fill("Isket")
    audit(page)
    page.get_by_role("button", name="Cast", exact=True).click()
    expect(page.locator("#players + ul")).to_have_text("Pia plays Isket")
    page.get_by_text("Link two names").click()
    page.get_by_label("The name to show").fill("Isket")
    page.get_by_label("Also called").fill("Izzy")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.locator("#page + ul")).to_contain_text("also Izzy")
    page.get_by_role("form", name=re.compile("Take back.*plays")).get_by_role("button").click()
    expect(page.locator("#players")).to_have_count(0)


def test_an_archivist_reads_a_campaign_and_says_who_is_who(window, audit, site):
    prelude, _, _ = reeds(site.archive, "Reeds/cast")
    site.archive.attach(site.archive.session(prelude), "character", "Ilse", picture())
    page = window(expected=["404"], **PHONE)
    page.get_by_role("link", name="Reeds/cast").first.click()
    expect(page.get_by_label("Warnings")).to_contain_text("Ilse spends 5 rerolls")

    page.get_by_role("link", name="Cast", exact=True).click()
    page.get_by_role("button", name="Link as Bram", exact=True).click()
    expect(page.locator(".links p")).to_have_text("“Bram Holt” is the same character as “Bram”.")
    page.get_by_text("Rename a character").click()
    page.get_by_label("The name now").fill("Ilsa")
    page.get_by_label("The new name").fill("Ilse/Marr")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator("#problems")).to_contain_text("Ilse")
    audit(page)
    page.get_by_label("The name now").fill("Ilse")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator(".links p")).to_have_count(2)
    page.get_by_text("Split a name").click()
    split = page.get_by_role("form", name="Split")
    split.get_by_label("In the session").select_option(label="2. Weir")
    split.get_by_label("The name").fill("Bram")
    split.get_by_label("Is another").fill("Old Bram")
    split.get_by_role("button").click()
    page.get_by_role("form", name=re.compile("Take back.*Old Bram")).get_by_role("button").click()
    expect(page.get_by_role("link", name="Old Bram")).to_have_count(0)
    page.get_by_text("Mark a player").click()
    page.get_by_label("The speaker").fill(TRAP)
    page.get_by_role("form", name="Role").get_by_role("combobox").last.select_option("bot")
    page.get_by_role("button", name="Mark").click()
    expect(page.locator("#others + ul")).to_contain_text(re.compile(rf"{re.escape(TRAP)}\s+bot"))

    page.get_by_role("link", name="Ilse/Marr").click()
    expect(page.locator(".counters div").first).to_have_text("rerolls-3")
    page.get_by_role("link", name="the sheet then").last.click()
    expect(page.locator(".moment summary")).to_contain_text("of Prelude")
    page.locator(".moment summary").click()
    page.get_by_role("combobox", name="Session").select_option("")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Read the story").click()
    expect(page.locator("h1")).to_contain_text("Ilse/Marr")
    page.wait_for_url("**/narrative?*")
    page.go_back()
    page.go_back()

    page.get_by_role("link", name="Disputes").click()
    page.get_by_role("link", name="brass compass").click()
    expect(page.locator(".verdict")).to_have_text("Bram’s account stands, because Bram holds it.")
    expect(page.locator(".badge")).to_have_text(["Once stood", "Stands"])
    expect(page.locator(".stands blockquote")).to_contain_text(TRAP)
    expect(page.locator(".shift")).to_have_text(
        ["Ilse/Marr’s account stands now.", "Bram’s account stands now, in place of Ilse/Marr’s."]
    )
    audit(page)

    page.get_by_role("link", name="Timeline").click()
    page.get_by_role("link", name="As it happened").click()
    expect(page.locator("td.fiction")).to_have_text(["1962", "", "1984-03-02"])
    expect(page.locator("th.lane")).to_have_text(["Ilse/Marr", "Bram"])
    expect(page.get_by_title("Ilse/Marr dies")).to_be_visible()
    audit(page)


def test_the_replay_runs_on_and_back_and_keeps_its_viewer(window, site):
    prelude, weir, wake = play(
        site.archive,
        PRELUDE.replace("Reeds", "Onward"),
        freeform("Weir", 1, "@Odo says: Hm.", campaign="Onward"),
        freeform("Wake", 8, '@"Ilse Marr" says: Oh.', campaign="Onward"),
    )
    projections.link(site.archive, "Onward", "Ilse", "Ilse Marr")
    page = window(f"/sessions/{prelude}?as=Ilse")
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(re.compile(f"{weir}\\?.*as=spectator"))
    page.get_by_role("button", name="Play").click()
    page.wait_for_url(re.compile(f"{wake}\\?.*step=1"))
    expect(page.get_by_label("Seen by")).to_have_value("Ilse Marr")
    page.keyboard.press("Home")
    at(page, 0)
    page.get_by_role("button", name="Previous step").click()
    page.wait_for_url(re.compile(f"{weir}\\?"))
    at(page, 1)
    page.get_by_role("link", name="Campaign").click()
    expect(page.locator(".moment summary")).to_have_text(
        "As it stood at step 1 of Weir, seen by Ilse"
    )


def test_every_link_works_and_keeps_the_viewer_and_the_moment(owner):
    prelude, _, wake = reeds(owner.archive, "../Reeds?")
    owner.archive.attach(owner.archive.session(prelude), "character", "Ilse", picture())
    start = visit(owner, f"/sessions/{wake}/campaign?as=spectator&step=3").request
    waiting, seen = [start.full_path], {start.path}
    while waiting:
        response = visit(owner, path := waiting.pop())
        assert response.status_code == 200, path
        if not path.startswith("/campaigns/"):
            continue
        assert "hushword" not in response.text, path
        assert "<img src=x" not in response.text, path
        for then, link in re.findall(r'(class="then" )?(?:href|src)="(/[^"]*)"', response.text):
            address = urlsplit(link := unescape(link))
            if not re.search("/campaigns/|/sessions/", link):
                continue
            if address.path.endswith(("/publication", "/manuscript")):
                continue  # always of the whole campaign, as a spectator sees it
            kept = parse_qs(address.query)
            assert kept["as"] == ["spectator"], link
            if "/campaigns/" in link and not then:
                assert (kept["session"], kept["step"]) == ([wake], ["3"]), link
            if address.path not in seen and not then and not address.path.endswith(".pdf"):
                seen.add(address.path)
                waiting.append(link)
    assert {"cast", "disputes", "timeline", "Ilse", "the%20fall", "photograph", "enter"} <= {
        each.rpartition("/")[2] for each in seen
    }


def test_a_session_leads_to_its_campaign_only_if_the_token_covers_that(owner):
    _, weir, _ = reeds(owner.archive, "Reeds")
    projections.split(owner.archive, "Reeds", weir, "Bram", "Old Bram")
    sheet = visit(owner, f"/sessions/{weir}/characters/bram?step=5").text
    link = re.search(r'href="([^"]*)">Their sheet across Reeds', sheet)[1]
    arrived = visit(owner, unescape(link)).request
    assert (arrived.path, arrived.args["step"]) == ("/campaigns/Reeds/characters/Old Bram", "5")
    namesake = visit(owner, f"/sessions/{weir}/enter?as=Bram").request
    assert namesake.args.to_dict() == {"as": "spectator", "for": "Bram"}

    for scope, covered in (({"session": weir}, False), ({"campaign": "Reeds"}, True)):
        reader = Caller(owner.app, owner.post("/tokens", {"role": "reader", **scope}).json["token"])
        replay = visit(reader, f"/sessions/{weir}").text
        assert ("Next session" in replay, "Previous session" in replay) == (covered, covered)
        assert ("across" in visit(reader, f"/sessions/{weir}/characters/bram").text) == covered
        assert ("Prelude" in visit(reader, "/campaigns/Reeds/characters/Ilse").text) == covered
        assert "data-path" not in visit(reader, "/campaigns/Reeds/cast").text


def test_long_lists_are_paged_and_a_crowd_gets_twelve_lanes(owner):
    scenes = (f"@table frames: Scene {n}\n\n@Extra{n} spends 1 gold" for n in range(70))
    play(owner.archive, freeform("Crowd", 1, *scenes))
    assert visit(owner, "/campaigns/Reeds").text.count("carried only") == 5
    first, last = (visit(owner, f"/campaigns/Reeds/timeline?page={n}").text for n in (1, 99))
    assert (first.count('scope="row"'), first.count('scope="col" class="lane"')) == (60, 12)
    assert "also Extra59" in first
    assert "61–70 of 70" in last
    assert visit(owner, "/campaigns/Reeds/timeline?with=Extra65").text.count('scope="row"') == 1


def test_a_near_match_is_refused_and_the_refusal_taken_back(window, site):
    lines = "@Una says: Fog.", "@Una Reed says: Rain."
    site.archive.import_log(freeform("The sluice", 1, *lines, campaign="Sluice"))
    page = window("/campaigns/Sluice/cast")
    page.get_by_role("button", name="Not the same").click()
    expect(page.locator(".links p")).to_have_text("“Una Reed” and “Una” are not the same.")
    expect(page.locator("#matches")).to_have_count(0)
    page.wait_for_load_state()
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#matches p")).to_have_text("Una Reed and Una")
