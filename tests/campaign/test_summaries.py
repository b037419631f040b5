"""Stored summaries, as a new process meets them."""

import re
import zlib

import pytest

from journal import Archive
from projections import open_campaign
from projections.indexes import summaries
from tests.support.campaigns import freeform, play
from tests.support.examples import NAMES, example

MILL = freeform(
    "The mill",
    6,
    "@Ilse says: Old Marrow keeps the quince for McTavish.",
    "@Ilse gains 2 gold",
    "@Bram says: I trust her. %% Zinnia is a spy. %%",
)
WEIR = freeform("The weir", 13, "@Ilse takes brass compass", "@Bram says: Onward.")


@pytest.fixture
def sessions(archive):
    ids = play(archive, MILL, WEIR)
    for viewer in (None, "spectator"):
        open_campaign(archive, "Reeds", viewer=viewer)
    return ids


def stored(archive, session):
    rows = archive.database.query("SELECT * FROM summaries WHERE session = ?", session)
    return {row["viewer"]: zlib.decompress(row["summary"]) for row in rows}


def loaded(archive, sessions):
    return [session for session in sessions if archive.sessions.remembered(session)]


def views(campaign):
    sheets = [campaign.sheet(who["name"]) for who in campaign.cast["characters"]]
    return campaign.cast, campaign.overview, campaign.timeline(), sheets


@pytest.mark.parametrize("viewer", [None, "spectator"])
def test_the_examples_give_the_same_views_without_being_loaded(archive, database, viewer):
    header = r"(campaign: .*\n)?game: (.*\n)(campaign: .*\n)?", r"campaign: All\ngame: \2"
    logs = (re.sub(*header, example(name), count=1) for name in NAMES)
    ids = [archive.import_log(log).session for log in logs]
    made = open_campaign(archive, "All", viewer=viewer)
    with Archive(database) as later:
        read = open_campaign(later, "All", viewer=viewer)
        assert views(read) == views(made)
        assert loaded(later, ids) == []
        things = [thing["name"] for thing in made.cast["objects"]]
        assert things
        assert list(map(read.history, things)) == list(map(made.history, things))


def test_a_name_is_spelt_from_the_words_and_only_a_phrase_loads_its_session(database, sessions):
    with Archive(database) as later:
        mill, weir = (own.text for own in open_campaign(later, "Reeds").summaries)
        assert (mill.spelling_of("mctavish"), mill.spelling_of("Tavish")) == ("McTavish", None)
        assert (weir.spelling_of("old marrow"), loaded(later, sessions)) == (None, [])
        assert (mill.spelling_of("old marrow"), mill.spelling_of("marrow old")) == (
            "Old Marrow",
            None,
        )


def test_a_nickname_in_public_words_is_shown_without_a_load(run, database, sessions):
    for nickname in ("Old Marrow", "Zinnia"):
        run("link", "--campaign", "Reeds", "Bram", nickname)
    with Archive(database) as later:
        seen = open_campaign(later, "Reeds", viewer="spectator")
        assert (seen.character("Bram").also_called, loaded(later, sessions)) == (["Old Marrow"], [])


@pytest.mark.parametrize("nickname", ["O'Hara", "Bram’ildan", "Jack-Daw"])
def test_so_is_one_with_an_apostrophe_or_a_hyphen(run, archive, database, nickname):
    ids = play(archive, freeform("The mill", 6, f"@Bram says: Call me {nickname}."))
    run("link", "--campaign", "Reeds", "Bram", nickname)
    open_campaign(archive, "Reeds", viewer="spectator")
    with Archive(database) as later:
        seen = open_campaign(later, "Reeds", viewer="spectator")
        assert (seen.character("Bram").also_called, loaded(later, ids)) == ([nickname], [])


def test_a_spectator_has_a_row_of_her_own_where_anything_is_secret(archive, database, sessions):
    mill, weir = (stored(archive, session) for session in sessions)
    assert {viewer: b"Zinnia" in row for viewer, row in mill.items()} == {
        "archivist": True,
        "spectator": False,
    }
    assert list(weir) == ["both"]
    with Archive(database) as later:
        seen = open_campaign(later, "Reeds", viewer="spectator").summaries
        assert all(own.public and "Zinnia" not in "".join(own.text.steps) for own in seen)


def test_a_change_is_seen_by_the_next_process(archive, database, sessions):
    archive.record(sessions[1], "@Ilse gains 3 gold")
    for _ in range(2):
        with Archive(database) as later:
            assert open_campaign(later, "Reeds").sheet("Ilse")["counters"] == {"gold": 5}
            assert sessions[0] not in loaded(later, sessions)


@pytest.mark.parametrize(
    ("command", "is_public"),
    [(("mark", "1", "private"), False), (("rename", "Bram", "Corvin"), True)],
)
def test_a_correction_leaves_no_old_row(run, archive, database, sessions, command, is_public):
    run(command[0], sessions[0], *command[1:])
    # The archivist comes first, so the spectator's old row must go without her asking for it.
    open_campaign(archive, "Reeds")
    assert list(stored(archive, sessions[0])) == ["archivist"]
    made = summaries.summary_of(archive.session(sessions[0]), public=True)
    for _ in range(2):
        with Archive(database) as later:
            seen = open_campaign(later, "Reeds", viewer="spectator").summaries[0]
            assert (seen.entry, seen.text.steps) == (made.entry, made.text.steps)
            assert seen.text.has_words(["quince"]) == is_public


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM stored_events WHERE {} AND originator_version = 3",
        "UPDATE stored_events SET topic = 'x' WHERE {} AND originator_version = 1",
        "UPDATE stored_events SET topic = 'x' WHERE {} AND originator_version = 3",
        "UPDATE stored_events SET state = {altered} WHERE {} AND originator_version = 2",
    ],
)
def test_damage_behind_a_summary_is_told(run, archive, sessions, tamper, change):
    state = archive.database.events(sessions[0])[1].state.replace(b"quince", b"quinze").hex()
    altered = f"X'{state}'" if archive.database.dialect == "sqlite" else rf"'\x{state}'"
    tamper(change.format(f"originator_id = '{sessions[0]}'", altered=altered))
    assert "is damaged" in run("cast", "--campaign", "Reeds").stderr
    run("narrative", "--campaign", "Reeds", "Ilse", "--last", "1", status=1)


def test_a_session_in_memory_does_not_vouch_for_rows_altered_since(run, archive, tamper):
    [mill] = play(archive, MILL)
    run("list")
    tamper(f"DELETE FROM stored_events WHERE originator_id = '{mill}' AND originator_version = 3")
    open_campaign(archive, "Reeds")
    assert "is damaged" in run("cast", "--campaign", "Reeds").stderr


def test_a_purged_passage_leaves_no_word(run, archive, sessions):
    run("purge", sessions[0], "--step", "1", "--yes")
    assert stored(archive, sessions[0]) == {}
    run("cast", "--campaign", "Reeds")
    assert b"quince" not in stored(archive, sessions[0])["archivist"]


def test_a_summary_made_before_a_purge_is_not_stored_after_it(archive, monkeypatch):
    mill, _ = play(archive, MILL, WEIR)
    make = summaries.summary_of

    def overtaken(session, **how):
        made = make(session, **how)
        if session.id == mill:
            archive.purge(mill)
        return made

    monkeypatch.setattr(summaries, "summary_of", overtaken)
    open_campaign(archive, "Reeds")
    assert stored(archive, mill) == {}


def test_verify_finds_a_wrong_summary_and_rebuild_mends_it(run, archive, sessions):
    run("verify")
    wrong = zlib.compress(stored(archive, sessions[1])["both"].replace(b"brass", b"glass"))
    with archive.database.transaction() as sql:
        sql.run("UPDATE summaries SET summary = ? WHERE session = ?", wrong, sessions[1])
        sql.run("UPDATE summaries SET summary = ? WHERE session = ?", b"?", sessions[0])
    assert "its summary does not match" in run("verify", status=1).output
    assert "Bram" in run("cast", "--campaign", "Reeds").stdout
    run("rebuild")
    assert "brass compass" in run("cast", "--campaign", "Reeds").stdout
    run("verify")


def test_a_shared_row_is_dropped_once_a_step_is_private(run, archive, database, sessions):
    run("mark", sessions[1], "2", "private")
    for viewer in (None, "spectator", None, "spectator"):
        with Archive(database) as later:
            text = open_campaign(later, "Reeds", viewer=viewer).summaries[1].text
            assert text.has_words(["Onward"]) == (viewer is None)
    assert b"Onward" not in stored(archive, sessions[1])["spectator"]
