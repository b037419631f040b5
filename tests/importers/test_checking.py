"""`check` says what `import` then does, whatever the archive already holds."""

import pytest

from journal import ChatOptions, Conflict, Refused, export
from journal.importing.reading import read_file
from tests.support.chats import discord_export
from tests.support.examples import KALMA, example

TOWER = example("tower-block")
POSTS = [("Odo", f"Post {n}.") for n in range(12)]
MOVES = "@Ann brings brass key\n@Ann creates Harold, tired 2, frail 3, lonely 1\n"


def checked(archive, data, name="", **options):
    data, chosen = data.encode() if isinstance(data, str) else data, ChatOptions(**options)
    return archive.dry_run_import(lambda: read_file(data, chosen, None, name), chosen)


def test_a_stored_log_is_known(archive):
    assert checked(archive, TOWER)["stored_in"] == []
    session = archive.import_log(TOWER).session
    report = checked(archive, TOWER)
    assert (report["ok"], report["stored_in"], report["added"]) == (True, [session], 0)


def test_an_edited_export_is_refused_by_both(archive):
    session = archive.import_log(TOWER).session
    edited = export(archive.replay(session)).replace("tea.", "rust.")
    report = checked(archive, edited)
    with pytest.raises(Refused) as refused:
        archive.import_file(edited.encode())
    assert (report["ok"], report["edited_copy_of"]) == (False, session)
    assert report["errors"] == list(refused.value.problems)


def test_a_longer_export_adds_what_the_check_said(archive):
    [first] = archive.import_file(discord_export(POSTS[3:7], first=3)).receipts
    report = checked(archive, discord_export(POSTS))
    assert archive.replay(first.session).step == 4
    [later] = archive.import_file(discord_export(POSTS)).receipts
    assert (report["stored_in"], report["added"], report["steps"]) == ([first.session], 8, 12)
    assert (later.added, later.steps) == (8, 12)


@pytest.mark.parametrize("change", [("tea.", "rust."), ("The Tower Block", "Copy of it")])
def test_an_edited_copy_of_a_log_is_pointed_out(archive, change):
    session = archive.import_log(TOWER).session
    edited = TOWER.replace(*change)
    assert checked(archive, edited)["edited_copy_of"] == session
    imported = archive.import_file(edited.encode())
    [receipt], [warning] = imported.receipts, imported.warnings
    assert (receipt.created, receipt.edited_copy_of) == (True, session)
    assert "“The Tower Block”" in warning.message
    assert f"tuonela amend {session} FILE" in warning.message


def test_another_game_with_the_same_title_is_no_copy(archive):
    archive.import_log(TOWER)
    assert (
        archive.import_file(KALMA.replace("Two Chairs", "The Tower Block").encode()).warnings == []
    )


def test_a_copy_in_another_campaign_is_not_named_to_its_archivist(archive):
    archive.import_log(TOWER)
    edited = TOWER.replace("Winter Table", "Summer Table")
    assert checked(archive, edited, within="Summer Table")["edited_copy_of"] is None


def test_moves_with_no_header_need_one_or_the_options(archive):
    [error] = checked(archive, MOVES)["errors"]
    assert "must start with a header" in error.message
    assert "--game and --players" in error.message
    options = ChatOptions("kalma", players=["Ann", "Bea"])
    [receipt] = archive.import_file(MOVES.encode(), options, name="Two_chairs.txt").receipts
    replay = archive.replay(receipt.session)
    assert (replay.header.title, replay.step) == ("Two chairs", 2)
    [error] = checked(archive, MOVES + "@Ann jumps", game="kalma", players=["Ann", "Bea"])["errors"]
    assert error.line == 3


def test_a_game_with_no_moves_gets_a_warning(archive):
    log = "---\ntitle: T\ngame: kalma\nplayers: Ann, Bea\n---\nIt rained all evening.\n"
    [warning] = checked(archive, log)["warnings"]
    assert "no move of kalma was found" in warning.message


@pytest.mark.parametrize(
    ("text", "looks"),
    [
        ("<!DOCTYPE html><p>Hello", "a web page"),
        ('{"a": 1}', "JSON"),
        ("<?xml ?><a/>", "XML"),
        ('```json\n[{"_id": "a", "whisper": ["b"]}]\n```', "an export with a code fence"),
        ('// Saved\n{"messages": []}', "an export with a code fence or a comment"),
    ],
)
def test_a_strange_file_is_refused_by_what_it_looks_like(archive, text, looks):
    [error] = checked(archive, text)["errors"]
    assert error.message.startswith(f"this looks like {looks}")


NOTE = "# The jetty\n\nOrla finds the rope cut, and the ferry gone.\n\nBrannock blames the eels.\n"


def test_an_edited_note_is_pointed_out_and_amends_its_session(archive):
    [first] = archive.import_file(NOTE.encode(), name="One.md").receipts
    edited = f"{NOTE}\nThe fog lifts.\n"
    assert checked(archive, edited, "One (copy).md")["edited_copy_of"] == first.session
    after = archive.amend(first.session, edited, reason="More").after
    assert (after.header.title, after.steps[-1].text) == ("One", "The fog lifts.")
    assert after.steps[:-1] == archive.replay(first.session, revision=0).steps


def test_an_edited_note_does_not_undo_an_amendment(archive):
    [first] = archive.import_file(NOTE.encode(), name="One.md").receipts
    hidden = export(archive.replay(first.session)).replace("the eels.", "%% the eels. %%")
    archive.amend(first.session, hidden, reason="A secret")
    with pytest.raises(Conflict, match="would undo a later amendment"):
        archive.amend(first.session, f"{NOTE}\nThe fog lifts.\n", reason="More")
