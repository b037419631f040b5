"""A session's checksum saves checking its hashes, and lets no change to its rows pass."""

import pytest

from journal import Archive, Damaged, Edit
from journal.store import codec

FIFTH = "WHERE originator_version = 5"
STATE_OF_SIXTH = "(SELECT state FROM stored_events WHERE originator_version = 6)"


def is_as_written(archive, session):
    return archive.database.as_written(session) is not None


def test_it_follows_every_write_whoever_made_the_last(archive, database, tower_block):
    session = archive.import_log(tower_block + "\nSnow.\n" * 600).session
    assert is_as_written(archive, session)
    with Archive(database) as other:
        for write in (
            lambda: archive.record(session, "Dawn."),
            lambda: other.record(session, "Noon."),
            lambda: archive.undo(session),
            lambda: other.edit(session, [Edit(step=300, text="Sleet.")], reason="A slip"),
        ):
            write()
            assert is_as_written(archive, session)
            assert archive.sessions.load(session).records == archive.session(session).records


def test_a_session_without_one_loads_the_same_and_gets_one_again(archive, live, tamper):
    before = archive.sessions.load(live)
    tamper("UPDATE fingerprints SET checksum = NULL")
    after = archive.sessions.load(live)
    assert (after.latest, after.totals) == (before.latest, before.totals)
    archive.record(live, "Dawn.")
    assert is_as_written(archive, live)


def test_a_restored_session_has_one(archive, live, tmp_path):
    with (tmp_path / "backup.zip").open("wb") as out:
        archive.back_up(out)
    with Archive(tmp_path / "restored.db") as restored:
        restored.restore(tmp_path / "backup.zip")
        assert is_as_written(restored, live)


def test_a_session_too_long_to_read_as_one_is_read_row_by_row(archive, live, tmp_path, monkeypatch):
    monkeypatch.setattr(codec, "_JOINED_BYTES", archive.session(live).totals.size + 1000)
    archive.record(live, "Dawn.")
    assert is_as_written(archive, live)
    archive.record(live, "Snow. " * 200)
    with (tmp_path / "backup.zip").open("wb") as out:
        archive.back_up(out)
    with Archive(tmp_path / "restored.db") as restored:
        restored.restore(tmp_path / "backup.zip")
        for each in (archive, restored):
            monkeypatch.setattr(each.database, "lines", lambda _: pytest.fail("It was read as one"))
            assert each.sessions.load(live).records == archive.session(live).records


def test_a_purge_keeps_none_since_one_could_confirm_a_guess(archive, live):
    archive.record(live, "Rain.")
    archive.undo(live)
    step = archive.record(live, "Ann lives at number 9.").step
    archive.purge_passage(archive.plan_purge(live, step))
    rows = archive.database.query("SELECT checksum FROM fingerprints")
    assert {row["checksum"] for row in rows} == {None}


@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE stored_events SET state = {STATE_OF_SIXTH} {FIFTH}",
        "UPDATE stored_events SET topic = 'kalma.goal_named' WHERE topic = 'kalma.flaw_named'",
        f"UPDATE stored_events SET originator_version = 9000 {FIFTH}",
        "UPDATE stored_events SET originator_version = 9000 WHERE originator_version = {last}",
        f"DELETE FROM stored_events {FIFTH}",
        "DELETE FROM stored_events WHERE originator_version = {last}",
    ],
)
def test_a_changed_row_is_still_damage(archive, live, tamper, statement):
    archive.record(live, "Dawn.")
    tamper(statement.format(last=archive.session(live).version))
    with pytest.raises(Damaged):
        archive.sessions.load(live)
