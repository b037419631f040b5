import pytest

from api.http.context import COOKIE, Services
from tests.support.web import OWNER

LOG = """\
---
title: {title}
game: prelude
campaign: {campaign}
players: Amir, Rumi
---
@GM offers unique old rifle
@Amir holds 9h 3c Kd As 5s
@Rumi holds Jh 6c 10d 2s Qc

Dust.
"""
WRITE = {"X-Tuonela": "1"}


@pytest.fixture
def ids(api):
    campaigns = {"One": "Ours", "Two": "Ours", "Three": "Theirs", "Four": "Others"}
    return {
        title: api.post_log(LOG.format(title=title, campaign=campaign)).json["id"]
        for title, campaign in campaigns.items()
    }


def issue(api, role, **scope):
    return api.post("/tokens", {"role": role, **scope}).json


def holding(api, *tokens):
    browser = api.app.test_client()
    for token in tokens:
        assert browser.get("/signin", query_string={"token": token}).status_code == 303
    return browser


def with_cookie(api, value):
    browser = api.app.test_client()
    browser.set_cookie(COOKIE, value)
    return browser


def titles(browser, path="/sessions"):
    return sorted(each["title"] for each in browser.get(f"/api/v1{path}").json)


def first_cards(browser, session):
    state = browser.get(f"/api/v1/sessions/{session}/state").json
    return [each["hand"][0] for each in state["characters"]]


def test_a_browser_sees_each_thing_through_its_best_link(api, ids):
    amir = issue(api, "player", session=ids["One"], seat="Amir")
    ours, theirs = issue(api, "reader", campaign="Ours"), issue(api, "archivist", campaign="Theirs")
    browser = holding(api, amir["token"], theirs["token"], ours["token"])
    assert titles(browser) == titles(browser, "/search?q=dust") == ["One", "Three", "Two"]
    assert titles(browser, "/search?q=dust&campaign=Others") == []
    assert first_cards(browser, ids["One"]) == ["9H", None]
    assert first_cards(browser, ids["Two"]) == [None, None]
    assert first_cards(browser, ids["Three"]) == ["9H", "JH"]
    assert browser.get(f"/sessions/{ids['Four']}").status_code == 404
    assert browser.get("/api/v1/campaigns/Others").status_code == 404
    assert len(browser.get("/api/v1/campaigns/ours").json["sessions"]) == 2
    assert ids["Two"] in browser.get(f"/sessions/{ids['One']}").text

    api.request("DELETE", f"/tokens/{ours['id']}")
    assert titles(browser) == ["One", "Three"]
    assert len(browser.get("/api/v1/campaigns/ours").json["sessions"]) == 1


def test_one_links_rights_do_not_reach_what_another_covers(api, ids):
    api.post(f"/sessions/{ids['One']}/forks", {"step": 1})
    scopes = {"Theirs": "archivist", "Others": "archivist", "Ours": "reader"}
    browser = holding(api, *(issue(api, role, campaign=c)["token"] for c, role in scopes.items()))
    assert titles(browser, "/sessions?shelf=what-if") == []
    assert browser.get(f"/sessions/{ids['One']}/amend?campaign=Theirs").status_code == 403
    undo = browser.post(f"/api/v1/sessions/{ids['One']}/undo", json={}, headers=WRITE)
    assert undo.status_code == 403
    for campaign, role in scopes.items():
        log = LOG.format(title="New", campaign=campaign)
        made = browser.post("/api/v1/sessions", data=log, mimetype="text/markdown", headers=WRITE)
        assert made.status_code == (201 if role == "archivist" else 403)


def test_of_two_seats_the_one_opened_last_wins(api, ids):
    amir, rumi = (issue(api, "player", campaign="Ours", seat=s)["token"] for s in ("Amir", "Rumi"))
    assert first_cards(holding(api, amir, rumi), ids["One"]) == [None, "JH"]
    assert first_cards(holding(api, amir, rumi, amir), ids["One"]) == ["9H", None]


def test_an_owner_keeps_her_sign_in_until_her_token_changes(api, archive, ids):
    browser = holding(api, OWNER, issue(api, "reader", session=ids["One"])["token"])
    assert browser.get("/tokens").status_code == 200
    api.app.extensions["tuonela"] = Services.of(archive, "another-token")
    assert browser.get("/tokens").status_code == 403
    assert titles(browser) == ["One"]


def test_signing_out_ends_every_cookie_that_the_browser_had_and_no_other(api, archive, ids):
    token = issue(api, "reader", session=ids["One"])["token"]
    browser, other = holding(api, token), holding(api, token)
    before = browser.get_cookie(COOKIE).value
    browser.get(f"/signin?token={OWNER}")
    after = browser.get_cookie(COOKIE).value
    assert titles(with_cookie(api, before)) == ["One"]
    stored = str([dict(row) for row in archive.database.query("SELECT * FROM sign_ins")])
    assert not any(secret in stored for secret in (before, after, token, OWNER))
    assert other.get("/", headers={"Authorization": f"Bearer {after}"}).status_code == 401
    assert browser.post("/signout", headers=WRITE).status_code == 204
    assert [with_cookie(api, each).get("/").status_code for each in (before, after)] == [401, 401]
    assert titles(other) == ["One"]


def test_a_sign_in_lapses_and_is_cleared(api, archive):
    browser = holding(api, OWNER)
    with archive.database.transaction() as sql:
        sql.run("UPDATE sign_ins SET opened = '2001-01-01T00:00:00+00:00'")
    assert browser.get("/").status_code == 401
    holding(api, OWNER)
    assert len(archive.database.query("SELECT * FROM sign_ins")) == 1


def test_a_token_is_not_a_cookie(api, ids):
    for token in (OWNER, issue(api, "reader", session=ids["One"])["token"]):
        assert with_cookie(api, token).get("/api/v1/sessions").status_code == 401


def test_a_purge_clears_the_sign_ins_of_its_tokens(api, archive, ids):
    gone, kept = (issue(api, "reader", session=ids[title]) for title in ("One", "Two"))
    browser = holding(api, gone["token"], kept["token"])
    archive.purge(ids["One"])
    rows = archive.database.query("SELECT token FROM sign_ins")
    assert [row["token"] for row in rows] == [kept["id"]]
    assert titles(browser) == ["Two"]


def test_a_whole_link_can_be_pasted(api, ids):
    link = issue(api, "reader", session=ids["One"])["link"]
    for pasted in (f" {link}\n", f"<{link}>", f"Here: {link}.", f"{link}&utm=1"):
        assert titles(holding(api, pasted)) == ["One"]
    assert len(titles(holding(api, f"http://localhost/signin?token={OWNER}"))) == 4


def test_a_campaign_links_seat_is_checked(api, ids):
    slip = api.post("/tokens", {"role": "player", "campaign": "Ours", "seat": "Amri"})
    assert (slip.status_code, "did you mean “Amir”?" in slip.json["detail"]) == (404, True)
    for seat in ("rumi", "GM"):
        assert issue(api, "player", campaign="Ours", seat=seat)["warnings"] == []
    [warning] = issue(api, "player", campaign="Ours", seat="Wendeline")["warnings"]
    assert "only what a spectator sees" in warning


@pytest.mark.parametrize(("host", "local"), [("localhost:8000", True), ("192.168.1.9:8000", False)])
def test_the_share_page_warns_of_an_address_that_a_friend_cannot_open(api, host, local):
    page = api.client.get("/tokens", headers=api.headers | {"Host": host})
    assert ("useless to a friend" in page.text) == local
