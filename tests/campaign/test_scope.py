"""A session's views use its campaign's cast, and agree with the campaign's."""

import json

import pytest

from journal import Archive
from projections import give_role, link, rename
from tests.support.campaigns import freeform, play
from tests.support.examples import example
from tests.support.web import Caller

FORD = freeform(
    "The ford",
    1,
    "@table frames: At the ford",
    "@Noor says: The water is high.",
    "@Ilse says: I wade in.",
    "@Ilse gains 2 rerolls",
    "@Ilse spends 1 reroll",
    "@Ilse takes lamp",
)
MILL = freeform(
    "The mill", 2, "@Ilse Marr says: They called me Magpie once.", "@Ilse Marr gains 5 rerolls"
)


@pytest.fixture
def owner(archive):
    return Caller.owning(archive)


def holder_of(owner, role, **scope):
    return Caller(owner.app, owner.post("/tokens", {"role": role, **scope}).json["token"])


def test_a_session_shows_the_casts_names_and_roles_but_its_state_is_its_logs(archive, owner, run):
    ford, _ = play(archive, FORD, MILL)
    path = f"/sessions/{ford}"
    assert owner.get(f"{path}/timeline").json[0]["characters"] == ["Noor", "Ilse"]
    link(archive, "Reeds", "Ilse Marr", "Ilse")
    give_role(archive, "Reeds", "Noor", "game master")
    for name in ("Ilse", "ilse-marr"):
        sheet = owner.get(f"{path}/characters/{name}").json
        assert (sheet["name"], sheet["counters"]) == ("Ilse Marr", {"rerolls": 1})
        assert [change["after"] for change in sheet["changes"][:2]] == [2, 1]
    assert json.loads(run("sheet", ford, "Ilse", "--json").stdout) == sheet
    assert owner.get(f"{path}/characters/Noor").json["role"] == "game master"
    assert owner.get(f"{path}/timeline").json[0]["characters"] == ["Ilse Marr"]
    assert owner.get(f"{path}/mementoes/lamp").json["holders"] == ["Ilse Marr"]
    _, ilse = owner.get(f"{path}/state").json["characters"]
    assert (ilse["name"], ilse["counters"]) == ("Ilse", {"rerolls": 2, "reroll": -1})


def test_a_player_s_deeds_are_on_her_character_s_sheet(archive, owner):
    [ford] = play(archive, FORD)
    owner.post("/campaigns/Reeds/roles", {"name": "Ilse", "role": "player", "of": "Isket"})
    sheet = owner.get(f"/sessions/{ford}/characters/Isket").json
    assert (sheet["player"], sheet["counters"], sheet["items"]) == (
        "Ilse",
        {"rerolls": 1},
        ["lamp"],
    )
    for page in ("characters/Isket", "export?character=isket"):
        assert (
            owner.client.get(f"/sessions/{ford}/{page}", headers=owner.headers).status_code == 200
        )


def test_a_game_master_whom_another_session_names_is_one_here_too(archive, owner):
    ford, _ = play(archive, FORD, MILL.replace("game: freeform", "game: freeform\ngm: Noor"))
    assert owner.get(f"/sessions/{ford}/characters/Noor").json["role"] == "game master"


@pytest.mark.parametrize("name", ["tower-block", "salt-road"])
def test_a_session_and_a_campaign_of_only_that_give_the_same_views(archive, owner, name):
    replay = archive.replay(archive.import_log(example(name)).session)
    parents = f"/sessions/{replay.session}", f"/campaigns/{replay.header.campaign}"
    things = owner.get(f"{parents[1]}/cast").json["objects"]
    for view in ("disputes", "timeline", *(f"mementoes/{thing['id']}" for thing in things)):
        own, whole = (owner.get(f"{parent}/{view}") for parent in parents)
        assert (own.status_code, own.json) == (200, whole.json)


@pytest.mark.parametrize("role", ["reader", "archivist"])
def test_a_token_for_one_session_learns_no_name_from_another(archive, owner, role):
    ford, _ = play(archive, FORD, MILL)
    link(archive, "Reeds", "Ilse", "Magpie")
    link(archive, "Reeds", "Ilse Marr", "Ilse")
    views = ("characters/Ilse", "mementoes/lamp", "timeline", "characters/Magpie")
    paths = [f"/sessions/{ford}/{view}" for view in views]
    assert "Magpie" in owner.get(paths[0]).json["also_called"]
    guest = holder_of(owner, role, session=ford)
    assert [guest.get(path).status_code for path in paths] == [200, 200, 200, 404]
    for path in (*paths[:3], "/campaigns/Reeds/cast"):
        for text in (guest.get(path).text, guest.client.get(path, headers=guest.headers).text):
            assert "Marr" not in text
            assert "Magpie" not in text


def test_a_view_follows_each_move_amendment_and_renaming(archive, owner):
    ford, _ = play(archive, FORD, MILL)

    def seen():
        sheet = owner.get(f"/sessions/{ford}/characters/Ilse").json
        return sheet["name"], sheet["counters"]["rerolls"]

    assert seen() == ("Ilse", 1)
    archive.record(ford, "@Ilse gains 3 rerolls")
    assert seen() == ("Ilse", 4)
    rename(archive, "Reeds", "Ilse", "Wader")
    assert seen() == ("Wader", 4)
    archive.undo(ford)
    assert seen() == ("Wader", 1)


def test_other_sessions_are_not_read_for_a_role_alone(tmp_path):
    with Archive(tmp_path / "a.db") as archive:
        ford, mill = play(archive, FORD, MILL)
        give_role(archive, "Reeds", "Noor", "game master")
    with Archive(tmp_path / "a.db") as archive:
        sheet = Caller.owning(archive).get(f"/sessions/{ford}/characters/Noor").json
        assert (sheet["role"], archive.remembered(mill)) == ("game master", None)


def test_a_reader_learns_no_name_that_was_cut_from_another_session(archive, owner):
    ford, mill = play(archive, FORD, MILL)
    link(archive, "Reeds", "Ilse", "Magpie")
    reader, path = holder_of(owner, "reader", campaign="Reeds"), f"/sessions/{ford}/characters/Ilse"
    assert reader.get(path).json["also_called"] == ["Magpie"]
    lines = owner.get(f"/sessions/{mill}/manuscript/lines").json
    cuts = [{"action": "cut", "key": line["key"]} for line in lines if "Magpie" in line["text"]]
    assert owner.post(f"/sessions/{mill}/manuscript/changes", {"changes": cuts}).status_code == 201
    assert reader.get(path).json["also_called"] == []
    assert owner.get(path).json["also_called"] == ["Magpie"]
