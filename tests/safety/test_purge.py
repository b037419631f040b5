import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from journal import Archive, NotFound, Unavailable
from journal.commands import photographs
from journal.commands.conditions import Conditions
from journal.commands.record import record
from projections import search
from projections.indexes import upkeep
from projections.indexes.search import Search
from tests.support.archives import furnish
from tests.support.examples import KALMA
from tests.support.pictures import picture

TABLES = ("fingerprints", "photographs", "passages", "searchable", "catalogue", "projected")
TABLES += ("tokens", "leads")


def test_a_purge_that_cannot_clear_the_files_stands_and_can_be_finished(
    run, archive, monkeypatch, caplog
):
    def fail(database):
        raise database.unavailable("could not resize shared memory segment")

    session = archive.start("Asked", "kalma", ["Ann", "Bea"]).session
    with monkeypatch.context() as patch:
        patch.setattr(type(archive.database), "scrub", fail)
        assert "Erased." in run("purge", session, "--yes", "--reason", "Ann asked").stderr
    assert "shared memory segment. Once that is mended, give the same command again" in caplog.text
    [tombstone] = archive.database.events(session)
    run("purge", session, "--yes")
    assert archive.database.events(session) == [tombstone]


def test_a_purge_asks_first_leaves_a_tombstone_and_clears_the_rest(run, archive, database):
    tower = furnish(archive)
    run("token", "issue", "reader", "--session", tower)
    assert search(archive, "Cribbage")
    assert "Nothing was erased" in run("purge", tower, input="n\n", status=1).stderr
    assert "what-ifs" in run("purge", tower, "--reason", "Asked", input="y\n").stderr

    assert [row.topic for row in archive.database.events(tower)] == ["journal.session_purged"]
    for table in TABLES:
        assert archive.database.query(f"SELECT 1 FROM {table} WHERE session = ?", tower) == []
    with pytest.raises(NotFound, match="was purged"):
        archive.replay(tower)
    assert search(archive, "Cribbage") == []
    run("verify")
    with pytest.raises(Unavailable, match="immutable"), archive.database.transaction() as sql:
        sql.run("DELETE FROM stored_events")
    if not database.startswith("postgresql:"):
        files = b"".join(each.read_bytes() for each in Path(database).parent.iterdir())
        assert b"cribbage" not in files.lower()


def test_a_move_that_was_decided_before_a_purge_is_not_stored_after_it(archive):
    session = archive.sessions.get(archive.import_log(KALMA).session)
    archive.purge(session.id)
    with pytest.raises(NotFound):
        record(archive.sessions, session, "Late.", Conditions(), as_played=False)
    assert len(archive.database.events(session.id)) == 1


def test_every_table_that_names_a_session_is_cleared(postgres_url):
    with Archive(postgres_url) as archive:
        rows = archive.database.query(
            "SELECT table_name FROM information_schema.columns WHERE column_name = 'session'"
            " AND table_schema = 'public' AND table_name <> 'events'"
        )
    assert {row["table_name"] for row in rows} == set(TABLES)


def test_a_picture_that_arrives_during_a_purge_is_not_kept(archive):
    session = archive.sessions.get(archive.import_log(KALMA).session)
    archive.purge(session.id)
    with pytest.raises(NotFound):
        photographs.attach(archive.sessions, session, "character", "Harold", picture())
    assert archive.database.query("SELECT 1 FROM photographs") == []


def test_a_follower_does_not_write_back_what_it_loaded_before_a_purge(archive, monkeypatch):
    session = archive.sessions.get(archive.import_log(KALMA).session)

    def get_as_it_is_purged(_, salvage):
        monkeypatch.undo()
        archive.purge(session.id)
        return session

    follower = Search(archive)
    monkeypatch.setattr(follower.streams, "get", get_as_it_is_purged)
    follower.write = lambda *_: pytest.fail("it was written back")
    follower.catch_up()
    assert follower.listed() == set()


def test_purges_do_not_deadlock_with_writers(postgres_url):
    with Archive(postgres_url) as archive, ThreadPoolExecutor() as pool:
        ids = [archive.start(f"Evening {n}", "freeform").session for n in range(14)]
        purges = pool.submit(lambda: [archive.purge(each) for each in ids[2:]])

        def write(session):
            while not purges.done():
                archive.record(session, "Rain.")

        list(pool.map(write, ids[:2]))
        purges.result()
        verdict = upkeep.verify(archive)
    assert (verdict.sessions, verdict.faults) == (2, [])


def test_the_documented_least_privilege_role_can_serve_but_not_purge(own_cluster):
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text("utf-8")
    Archive(own_cluster.url()).close()
    with psycopg.connect(own_cluster.url()) as owner:
        owner.execute(re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1])
    url = re.sub("//[^@]*@", "//tuonela_server:choose-one@", own_cluster.url())
    with Archive(url) as archive:
        tower = furnish(archive)
        assert (upkeep.rebuild(archive), upkeep.verify(archive).faults) == (5, [])
        with pytest.raises(Unavailable, match="permission denied"):
            archive.purge(tower)
        with pytest.raises(Unavailable, match="permission denied"):
            archive.purge_passage(archive.plan_purge(tower, "1-9"))
        with (
            pytest.raises(Unavailable, match="must be owner"),
            archive.database.transaction() as sql,
        ):
            sql.run("ALTER TABLE stored_events DISABLE TRIGGER immutable")
