"""Linking, splitting and renaming, and what each token then sees."""

import json
from zipfile import ZipFile

import pytest

from journal import Archive, Conflict, NotFound, Refused
from projections import give_role, link, open_campaign, rename, split, unlink
from projections.indexes import upkeep
from tests.support.campaigns import PRELUDE, freeform, play
from tests.support.web import Caller

CHAT = freeform(
    "The ferry",
    6,
    "@Ilse Marr gains 3 gold",
    "@Noor narrates: Fog.",
    "@Pia says: Is it my turn?",
    "@Dicebot chats: Ready.",
    "@Bram takes compass",
    "@hushman says privately: I am Bram.",
)


@pytest.fixture
def sessions(archive):
    return play(archive, PRELUDE, CHAT)


def cast(archive, **view):
    return open_campaign(archive, "Reeds", **view).cast


def roles(archive):
    return {each["name"]: each["role"] for each in cast(archive, viewer="spectator")["characters"]}


def test_near_matches_are_offered_and_not_merged(archive, sessions):
    assert [(each["name"], each["other"]) for each in cast(archive)["near_matches"]] == [
        ("Ilse Marr", "Ilse"),
        ("brass compass", "compass"),
    ]
    assert open_campaign(archive, "Reeds").sheet("Ilse")["counters"] == {"rerolls": 2}


def test_a_name_up_to_its_apostrophe_is_a_near_match_unless_it_is_an_owner(archive):
    names = ["Kel", "Kel\u2019dorin", "Kel's mother"]
    play(archive, freeform("The weir", 1, *(f"@{name} says: Fog." for name in names)))
    assert [(each["name"], each["other"]) for each in cast(archive)["near_matches"]] == [
        ("Kel\u2019dorin", "Kel")
    ]


def test_a_numbered_name_is_no_near_match_for_the_plain_one(archive):
    names = ["Eel", "Eel 1", "Eel #2", "Giant Eel 1"]
    play(archive, freeform("The weir", 1, *(f"@{name} says: Fog." for name in names)))
    assert [(each["name"], each["other"]) for each in cast(archive)["near_matches"]] == [
        ("Giant Eel 1", "Eel 1")
    ]


def test_two_who_are_kept_apart_are_not_offered_until_that_is_taken_back(archive, sessions):
    assert link(archive, "Reeds", "Ilse Marr", "Ilse", apart=True)
    assert not link(archive, "Reeds", "ilse", "Ilse Marr", apart=True)
    assert link(archive, "Reeds", "brass compass", "compass", apart=True)
    assert cast(archive)["near_matches"] == []
    unlink(archive, "Reeds", "compass", apart_from="brass compass")
    assert [each["other"] for each in cast(archive)["near_matches"]] == ["compass"]
    assert link(archive, "Reeds", "Ilse Marr", "Ilse")
    assert [each["type"] for each in cast(archive)["links"]] == ["link"]
    with pytest.raises(Conflict, match="are one now"):
        link(archive, "Reeds", "Ilse Marr", "Ilse", apart=True)


def test_keeping_two_apart_reveals_no_hidden_name(archive, sessions):
    link(archive, "Reeds", "Bram", "hushman", apart=True)
    assert "hushman" in json.dumps(cast(archive)["links"])
    assert "hushman" not in json.dumps(cast(archive, viewer="spectator"))


def test_a_link_joins_two_names_until_it_is_taken_back(archive, sessions):
    assert link(archive, "Reeds", "ilse marr", "ILSE")
    assert not link(archive, "Reeds", "Ilse Marr", "Ilse")
    sheet = open_campaign(archive, "Reeds").sheet("Ilse")
    assert (sheet["name"], sheet["also_called"]) == ("Ilse Marr", ["Ilse"])
    assert (sheet["counters"], sheet["sessions"]) == ({"rerolls": 2, "gold": 3}, sessions)
    assert open_campaign(archive, "Reeds", session=sessions[0]).sheet("Ilse")["name"] == "Ilse Marr"
    link(archive, "Reeds", "brass compass", "compass")
    assert open_campaign(archive, "Reeds").history("compass")["holders"] == ["Bram"]
    unlink(archive, "Reeds", "Ilse")
    assert open_campaign(archive, "Reeds").sheet("Ilse")["items"] == []
    assert open_campaign(archive, "Reeds").sheet("Ilse Marr")["counters"] == {"gold": 3}


def test_a_split_parts_one_sessions_name_from_the_rest(archive, sessions):
    split(archive, "Reeds", sessions[1], "Bram", "Young Bram")
    campaign = open_campaign(archive, "Reeds")
    assert [campaign.sheet(who)["items"] for who in ("Bram", "young-bram")] == [[], ["compass"]]
    assert campaign.timeline()[-1]["characters"] == ["Ilse Marr", "Young Bram", "hushman"]
    unlink(archive, "Reeds", "Young Bram")
    assert open_campaign(archive, "Reeds").sheet("Bram")["items"] == ["compass"]


def test_a_renaming_changes_only_what_is_shown(archive, sessions):
    rename(archive, "Reeds", "Bram", "Bram of the Weir")
    assert open_campaign(archive, "Reeds").sheet("Bram")["name"] == "Bram of the Weir"
    assert archive.replay(sessions[0]).revision == 0


def test_players_and_game_masters_are_not_characters(archive, sessions):
    assert roles(archive) == {
        **dict.fromkeys(["Ilse", "Bram", "Ilse Marr"], "character"),
        "Noor": "game master",
        "Pia": "player",
        "Dicebot": "player",
    }
    give_role(archive, "Reeds", "Dicebot", "bot")
    assert roles(archive)["Dicebot"] == "bot"


@pytest.mark.parametrize(
    ("change", "names", "error", "message"),
    [
        (link, ("Ilse", "Ilse Mar"), NotFound, "did you mean “Ilse Marr”"),
        (link, ("Ilse", "compass"), Conflict, "a character and “compass” an object"),
        (link, ("Ilse", "Bram"), Conflict, "both at the table in “Prelude”"),
        (rename, ("Ilse", "Bram"), Conflict, "link them"),
        (rename, ("Ilse", "table"), Refused, "cannot be a name"),
        (unlink, ("Ilse",), NotFound, "No link or split"),
        (split, (0, "Ilse Marr", "Other"), NotFound, "no “Ilse Marr” in “Prelude”"),
        (split, (0, "Ilse", "ilse"), Conflict, "give the other one a new name"),
    ],
)
def test_what_cannot_be_is_explained_and_not_stored(
    archive, sessions, change, names, error, message
):
    position = archive.database.last_position()
    with pytest.raises(error, match=message):
        change(archive, "Reeds", *(sessions[0] if each == 0 else each for each in names))
    assert archive.database.last_position() == position


def test_links_survive_a_backup_and_can_be_read_in_it(archive, sessions, tmp_path):
    link(archive, "Reeds", "Ilse Marr", "Ilse")
    with (tmp_path / "all.zip").open("wb") as out:
        archive.back_up(out)
    with ZipFile(tmp_path / "all.zip") as backup:
        [name] = (each for each in backup.namelist() if "Who is who in Reeds" in each)
        assert "“Ilse” is the same character as “Ilse Marr”." in backup.read(name).decode()
    with Archive(tmp_path / "new.db") as restored:
        restored.restore(tmp_path / "all.zip")
        assert cast(restored) == cast(archive)
        assert upkeep.verify(restored).faults == []


def test_a_campaign_whose_links_were_purged_can_have_new_ones(archive, sessions):
    link(archive, "Reeds", "Ilse Marr", "Ilse")
    archive.purge(archive.campaigns.called("Reeds").id)
    assert cast(archive)["links"] == []
    link(archive, "Reeds", "Ilse", "Ilse Marr")
    assert len(cast(archive)["links"]) == 1


def test_a_token_sees_no_hidden_name_and_nothing_from_another_session(archive, sessions):
    api = Caller.owning(archive)
    for name, other in (("hushman", "Bram"), ("Ilse Marr", "Ilse")):
        assert api.post("/campaigns/Reeds/links", {"name": name, "other": other}).status_code == 201
    assert api.get("/campaigns/Reeds/characters/bram").json["name"] == "hushman"

    def everything(**scope):
        reader = Caller(api.app, api.post("/tokens", {"role": "reader", **scope}).json["token"])
        views = ("", "/cast", "/characters/bram", "/characters/ilse-marr", "/disputes", "/timeline")
        replies = [reader.get(f"/campaigns/Reeds{view}") for view in views]
        assert {each.status_code for each in replies} == {200}
        assert reader.post("/campaigns/Reeds/unlinks", {"name": "Ilse"}).status_code == 403
        return "".join(each.text for each in replies)

    assert "hush" not in everything(campaign="Reeds")
    alone = everything(session=sessions[1])
    assert [
        word for word in ("hush", "reroll", "brass", "weir", sessions[0]) if word in alone
    ] == []


@pytest.mark.parametrize("name", ["D&D 3/5", "Winter/timeline", "/"])
def test_a_campaigns_name_may_hold_a_slash(archive, name):
    play(archive, freeform("One", 1, "@Odo gains 1 gold", campaign=json.dumps(name)))
    api, campaign = Caller.owning(archive), open_campaign(archive, name)
    for address in [campaign.id, *[name] * (name == "D&D 3/5")]:
        assert api.get(f"/campaigns/{address}").json["name"] == name
        assert api.get(f"/campaigns/{address}/characters/odo").json["counters"] == {"gold": 1}


def test_the_command_line(run, imported):
    imported(PRELUDE), imported(CHAT)
    assert "“Ilse Marr” and “Ilse” may be one" in run("cast", "--campaign", "Reeds").stderr
    run("link", "--campaign", "Reeds", "Ilse Marr", "Ilse")
    run("split", "--campaign", "Reeds", "The ferry", "Bram", "Young Bram")
    run("rename", "compass", "tin compass", "--campaign=Reeds")
    run("role", "--campaign", "Reeds", "Dicebot", "bot")
    sheet = run("sheet", "--campaign", "Reeds", "Ilse").stdout.splitlines()
    assert sheet[:3] == [
        "Ilse Marr: active, played by Pia",
        "rerolls 2 · gold 3 · brass compass · bond with Bram",
        "Prelude",
    ]
    early = run(
        "sheet", "--campaign", "Reeds", "Ilse", "--session", "Prelude", "--step", 9, "--json"
    )
    assert json.loads(early.stdout)["counters"] == {}
    assert run("sheet", "The ferry", "Ilse Marr").stdout.splitlines()[1] == "gold 3"
    assert "held by Young Bram" in run("history", "--campaign", "Reeds", "tin compass").stdout
    assert "The ferry\n" in run("timeline", "--campaign", "Reeds").stdout
    assert json.loads(run("disputes", "--campaign", "Reeds", "--json").stdout) == []
    assert "did you mean “Reeds”" in run("sheet", "--campaign", "Reed", "Ilse", status=1).stderr
    run("sheet", "Ilse", status=2)
