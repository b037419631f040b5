import re
from pathlib import Path

import psycopg
import pytest

from journal import Archive, NotFound, Unavailable, purging
from journal.recording import Conditions, record
from projections import search, stored
from tests.support.archives import furnish
from tests.support.examples import KALMA

TABLES = ("fingerprints", "photographs", "passages", "searchable", "catalogue", "tokens")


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
    purging.purge(archive.sessions, session.id)
    with pytest.raises(NotFound):
        record(archive.sessions, session, "Late.", Conditions(), as_played=False)
    assert len(archive.database.events(session.id)) == 1


def test_the_documented_least_privilege_role_can_serve_but_not_purge(own_cluster):
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text("utf-8")
    Archive(own_cluster.url()).close()
    with psycopg.connect(own_cluster.url()) as owner:
        owner.execute(re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1])
    url = re.sub("//[^@]*@", "//tuonela_server:choose-one@", own_cluster.url())
    with Archive(url) as archive:
        tower = furnish(archive)
        assert (stored.rebuild(archive), stored.verify(archive).faults) == (5, [])
        with pytest.raises(Unavailable, match="permission denied"):
            purging.purge(archive.sessions, tower)
        with (
            pytest.raises(Unavailable, match="must be owner"),
            archive.database.transaction() as sql,
        ):
            sql.run("ALTER TABLE stored_events DISABLE TRIGGER immutable")
