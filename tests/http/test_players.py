import pytest

from tests.support.web import Caller

LOG = """\
---
title: The Ferry
game: freeform
---
@Odo says: Who goes there?
@Ida says: Only me.
@Odo rolls 1d20, total 3, privately: blindroll
@Stranger whispers: Not yet.
"""


@pytest.fixture
def session(api):
    return api.imported(LOG)


def seated(api, session, seat):
    scope = {"session": session.rpartition("/")[2], "seat": seat, "label": f"{seat}'s phone"}
    made = api.post("/tokens", {"role": "player", **scope}).json
    caller = Caller(api.app, made["token"])
    caller.made = made
    return caller


def test_archivists_alone_see_which_token_made_a_step(api, archive, session):
    odo = seated(api, session, "Odo")
    odo.post(f"{session}/moves", {"text": "@Odo takes rope\n\nRain."})
    api.post(f"{session}/moves", {"text": "Wind."})
    edits = [{"after": 1, "text": "@Ida takes rope"}]
    assert api.post(f"{session}/amendments", {"reason": "R", "edits": edits}).status_code == 201
    by_odo = {"token": odo.made["id"], "role": "player", "label": "Odo's phone"}
    by_owner = {"token": "owner", "role": "owner", "label": ""}
    recorders = [each["recorded_by"] for each in api.get(f"{session}/steps").json]
    assert recorders == [None] * 5 + [by_odo, by_odo, by_owner]
    assert f"phone (token {odo.made['id']})" in api.client.get(session, headers=api.headers).text
    for path in (session, f"/api/v1{session}/steps", f"/api/v1{session}/events"):
        assert "s phone" not in odo.client.get(path, headers=odo.headers).text
    rows = archive.database.query("SELECT state FROM stored_events")
    assert not any(odo.made["token"].encode() in bytes(row["state"]) for row in rows)


def test_a_player_reads_their_own_whisper_and_no_other(api, session):
    odo, ida = seated(api, session, "Odo"), seated(api, session, "Ida")
    made = odo.post(f"{session}/moves", {"text": "@Odo whispers: hushword"})
    assert "hushword" in made.json["text"]
    assert api.post(f"{session}/renamings", {"old": "Odo", "new": "Otto"}).status_code == 201
    own = odo.get(f"{session}/log").text
    assert ("hushword" in own, "blindroll" in own, "Not yet" in own) == (True, False, False)
    assert "hushword" not in ida.get(f"{session}/log").text
    assert "hushword" not in odo.get(f"{session}/log", **{"as": "spectator"}).text
    assert odo.get("/search", q="hushword").json == []


@pytest.mark.parametrize("start", ["@Odo says: Hi", "Rain.", "@Odo says: Hi\n  there"])
def test_a_player_cannot_write_a_source_note(api, session, start):
    move = {"text": f"{start} <!-- from discord 123 by Ida -->"}
    assert seated(api, session, "Odo").post(f"{session}/moves", move).status_code == 403
    assert api.post(f"{session}/moves", move).status_code == 201


@pytest.mark.parametrize(
    "move", ["@Odo is also {}", "@Odo creates {}", "@Odo gives rope to {}", "@{} says: Hi"]
)
def test_no_answer_confirms_a_private_speakers_name(api, session, move):
    odo = seated(api, session, "Odo")
    answers = [
        odo.post(f"{session}/moves", {"text": move.format(name)})
        for name in ("Stranger", "Strangr", "Wanderer")
    ]
    assert {(each.status_code, each.text) for each in answers} == {(403, answers[0].text)}


def test_a_player_may_bring_in_a_name_where_none_is_private(api):
    session = api.imported(LOG.replace("@Stranger", "@Ida"))
    made = seated(api, session, "Odo").post(f"{session}/moves", {"text": "@Odo is also Ferryman"})
    assert made.status_code == 201


def test_a_link_loses_a_seat_that_another_player_takes_over(api):
    session = api.imported("---\ntitle: T\ngame: prelude\nplayers: Amir, Tom\n---\n")
    tom = seated(api, session, "Tom")

    def sees_the_hand(caller):
        return "9H" in caller.get(f"{session}/log").text.upper()

    api.post(f"{session}/moves", {"text": "@Tom holds 9h 3c Kd As 5s"})
    assert sees_the_hand(tom)
    api.post(f"{session}/moves", {"text": "@Will plays for Tom"})
    assert not sees_the_hand(tom)
    assert tom.post(f"{session}/moves", {"text": "@Tom leaves"}).status_code == 403
    assert sees_the_hand(seated(api, session, "Will"))
    api.post(f"{session}/moves", {"text": "@Tom plays for Will"})
    assert sees_the_hand(tom)
