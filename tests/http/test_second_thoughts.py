"""Stale drafts, second uploads, and searches for a name without its accents."""

import re

import pytest

from journal.games import GAMES
from projections.games import LENSES
from tests.importers.imported import RECORDS
from tests.support.examples import KALMA
from tests.support.web import Caller

NOTES = KALMA + "\nRain.\n\nFog.\n\nSun.\n"


@pytest.mark.parametrize(
    ("old", "new", "ending"),
    [
        ("Rain.", "Hail.", ["Hail.", "Fog.", "Dusk."]),
        ("Sun.\n", "Sun.\n\nMoon.\n", ["Fog.", "Dusk.", "Moon."]),
        ("Sun.", "Dusk.", ["Rain.", "Fog.", "Dusk."]),
    ],
)
def test_a_stale_draft_is_brought_up_to_date(api, archive, old, new, ending):
    session = api.imported(NOTES)
    draft = api.get(f"{session}/log").text.replace(old, new)
    api.post(f"{session}/undo", {})
    api.post(f"{session}/moves", {"text": "Dusk."})
    merged = api.post(f"{session}/merges", {"log": draft}).json
    assert merged["clashes"] == 0
    saved = api.post(f"{session}/amendments", {"reason": "R", "log": merged["log"]})
    assert [step.text for step in archive.replay(saved.json["id"]).steps[-3:]] == ending
    assert api.post(f"{session}/merges", {"log": NOTES}).status_code == 422


@pytest.mark.parametrize(
    ("old", "yours", "theirs"),
    [
        ("Fog.", "Mist.", "Smoke."),
        ("Fog.", "Mist.", ""),
        ("Fog.", "", "Smoke."),
        ("title: Two Chairs", "title: Mine", "title: Theirs"),
    ],
)
def test_a_clash_shows_both_versions_and_is_not_stored_until_settled(api, old, yours, theirs):
    session = api.imported(NOTES)
    log = api.get(f"{session}/log").text
    api.post(f"{session}/amendments", {"reason": "R", "log": log.replace(old, theirs)})
    stored = api.get(f"{session}/log").text
    merged = api.post(f"{session}/merges", {"log": log.replace(old, yours)}).json
    before, own, other, after = re.split(r"(?m)^[<=>]{7} .*\n", merged["log"])
    assert (merged["clashes"], own.strip(), other.strip()) == (1, yours, theirs)

    half_settled = re.sub(r"(?m)^[<>]{7} .*\n", "", merged["log"])
    for draft in (merged["log"], half_settled):
        body = {"reason": "R", "log": draft}
        for refused in (api.post(f"{session}/amendments", body, force=True), api.post_log(draft)):
            assert "clash is not settled" in refused.json["errors"][0]["message"]
    assert api.get(f"{session}/log").text == stored

    saved = api.post(f"{session}/amendments", {"reason": "R", "log": before + own + after})
    assert saved.status_code == 201
    assert yours in api.get(f"{session}/log").text


def test_a_refused_import_keeps_its_warnings(api):
    refused = api.post_log(KALMA + "\nHarold frames with brass key\n\n@Harold chekcs\n").json
    assert "start the line with @" in refused["warnings"][0]["message"]


@pytest.mark.parametrize("record", ["discord-api.json", "zoom.vtt"])
def test_a_second_upload_says_which_options_came_too_late(api, record):
    export = (RECORDS / record).read_bytes()
    first, second, *_ = api.request("POST", "/checks", data=export).json["speakers"]
    imported = api.post_log(export, rename=f"{first}=Zed").json
    assert "Zed" in imported["speakers"]
    assert first not in imported["speakers"]
    again = api.post_log(export, title="Other", rename=[f"{first}=Zed", f"{second}=Yan"]).json
    said = " ".join(each["message"] for each in again["warnings"])
    if again["created"]:
        assert (again["title"], "Yan" in again["speakers"]) == ("Other", True)
    else:
        assert "to change its title" in said
        assert f"“{second}” keeps that name" in said


def test_search_ignores_a_characters_accents_and_lists_only_what_is_covered(api):
    def log(campaign, name):
        text = KALMA.replace("game:", f"campaign: {campaign}\ngame:").replace("Harold", name)
        return f"{text}@{name} frames with brass key: The sauna.\n"

    api.imported(log("Ours", "Väinö"))
    api.imported(log("Theirs", "Harold"))
    for scope in ({}, {"campaign": "Ours"}):
        hits = api.get("/search", q="sauna", character="vaino", **scope).json
        assert [each["campaign"] for each in hits] == ["Ours"]
    reader = Caller(
        api.app, api.post("/tokens", {"role": "reader", "campaign": "Ours"}).json["token"]
    )
    page = reader.client.get("/search", headers=reader.headers).text
    assert '<option value="Väinö">' in page
    assert "Harold" not in page
    assert "Theirs" not in page


@pytest.mark.parametrize("game", ["kalma", "prelude"])
def test_every_house_rule_is_explained(game):
    assert tuple(LENSES[game].house_rules) == GAMES[game].house_rules
