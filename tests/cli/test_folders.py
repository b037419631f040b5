"""Several files at once: a folder as a campaign, and tracks as one session."""

import json
from io import BytesIO
from pathlib import Path

import pytest

from tests.support.pictures import picture
from tests.support.web import Caller

SAMPLES = Path(__file__).parents[1] / "importers/samples"
TRACKS = {
    "1-noor.txt": "[0:01 - 0:03] The fog comes in.\n[0:09 - 0:10] Nobody answers.\n",
    "2-pim.txt": "[0:05 - 0:07] Who cut the rope?\n[0:12 - 0:14] I draw my knife.\n",
}
MERGED = ["The fog comes in.", "Who cut the rope?", "Nobody answers.", "I draw my knife."]


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def test_a_folder_is_a_campaign_in_the_order_of_its_names(run):
    notes = {f"Session {n}.md": f"Orla walks {n} miles." for n in (10, 2, 1)}
    others = {".git/config.txt": "{}", "maps/ferry.jpg": picture(), "Untitled.md": ""}
    write("The Reeds", notes | others)
    assert len(json.loads(run("check", "The Reeds", "--json").stdout)) == 3
    result = run("import", "The Reeds")
    assert "passed over 2 files with no text, such as ferry.jpg" in result.stderr
    listed = [
        (each["campaign"], each["title"]) for each in json.loads(run("list", "--json").stdout)
    ]
    assert listed == [("The Reeds", f"Session {n}") for n in (1, 2, 10)]
    assert run("import", "The Reeds").stdout == result.stdout


@pytest.mark.parametrize(
    ("named", "options", "home"),
    [
        (["The Fen", "the fen"], [], "The Fen"),
        (["The Fen", "The Weir"], [], "saved"),
        (["The Fen"], ["--campaign", "Mine"], "Mine"),
    ],
    ids=["they agree", "they differ", "she chooses"],
)
def test_a_folder_joins_the_campaign_that_its_logs_name(run, named, options, home):
    log = "---\ntitle: Log {0}\ngame: freeform\ncampaign: {1}\n---\n@Odo says: Mile {0}.\n"
    logs = {f"{n}.md": log.format(n, name) for n, name in enumerate(named, 2)}
    write("saved", {"1 Setting out.md": "Orla walks.", **logs})
    first = run("import", "saved", *options)
    homes = {each["title"]: each["campaign"] for each in json.loads(run("list", "--json").stdout)}
    assert homes["1 Setting out"] == home
    assert ("was not used" in first.stderr) == (home != "The Fen")
    assert run("import", "saved", *options).stdout == first.stdout


def test_tracks_are_merged_by_time(run):
    write("Night one", TRACKS)
    [session] = run("import", "Night one", "--together").stdout.split()
    story = run("book", session, "--format", "md").stdout
    assert story.startswith("# Night one")
    assert sorted(MERGED, key=story.index) == MERGED


def test_tracks_are_sent_as_a_form(archive):
    api = Caller.owning(archive)

    def send(path, tracks):
        files = [(BytesIO(text.encode()), name) for name, text in tracks.items()]
        return api.request("POST", f"{path}?together=true", data={"track": files})

    assert send("/checks", TRACKS).json["messages"] == 4
    steps = api.get(f"/sessions/{send('/sessions', TRACKS).json['id']}/steps").json
    assert [each["words"] for each in steps] == MERGED
    refused = send("/sessions", TRACKS | {"notes.md": "It rained."})
    assert refused.status_code == 422
    assert refused.json["errors"][0]["message"].startswith("notes.md is not a transcript")


def test_checking_makes_no_archive(run, tmp_path):
    Path("note.md").write_text("It rained.")
    run("check", "note.md", "--database", tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def titles(run):
    return [entry["title"] for entry in json.loads(run("list", "--json").stdout)]


def test_a_chat_in_three_formats_beside_a_readme_is_one_session(run):
    names = ("discord.csv", "discord.txt", "discord-avrae.json")
    chats = {name: (SAMPLES / name).read_bytes() for name in names}
    write("Exports", chats | {"README.md": "# Our exports\n\nMade on Sunday."})
    said = run("import", "Exports").stderr
    assert titles(run) == ["The Sallowmere Table, drowned-belfry"]
    assert "discord-json: 24 messages" in said
    assert all(f"passed over {name}" in said for name in ("discord.csv", "discord.txt", "README"))


def test_a_poorer_format_that_goes_on_for_longer_is_kept(run):
    later = b'"1","Odo","2026-03-20T20:15:24.0080000+01:00","We row back at dawn.","",""\r\n'
    csv = (SAMPLES / "discord.csv").read_bytes().rstrip() + b"\r\n" + later
    write("Exports", {"a.json": (SAMPLES / "discord-avrae.json").read_bytes(), "a.csv": csv})
    run("import", "Exports")
    assert "We row back at dawn." in run("search", "dawn").stdout


def test_pasted_notes_are_named_after_their_heading_unless_it_is_private(run):
    run("import", "-", input="# The night at the mill\n\nWe went in.\n")
    run("import", "-", input="%%\n# Odo is the traitor\n%%\n\nWe rowed home.\n")
    run("import", "-", input="# The ford %% where Odo lies %%\n\nWe waded.\n")
    assert titles(run) == ["The night at the mill", "Notes", "The ford"]


@pytest.mark.parametrize(
    ("named", "is_public"),
    [("Private", False), ("GM notes/Weir.md", False), ("Never Trust the DM", True)],
)
def test_the_name_of_the_imported_folder_can_hold_its_files_back(run, named, is_public):
    write(named.partition("/")[0], {"Weir.md": "Odo cuts the rope."})
    run("import", named)
    assert ("rope" in run("export", "Weir", "--as", "spectator").stdout) == is_public
