"""On a full disk, writes say why they fail, and reading goes on."""

import resource
from contextlib import contextmanager
from io import BytesIO

import psycopg
import pytest

from journal import Archive, DiskFull
from projections import open_campaign
from projections.indexes import upkeep
from projections.indexes.follower import behind
from tests.support.server import Server
from tests.support.web import OWNER, Caller

pytestmark = pytest.mark.slow

LOG = "---\ntitle: {0}\ngame: freeform\ncampaign: Crossings\n---\n@Odo says: Who is at the {0}?\n"
# Only root can make a disk to fill, so PostgreSQL's own error is raised in its place.
_NO_ROOM = """
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
    CREATE TRIGGER no_room BEFORE INSERT ON stored_events EXECUTE FUNCTION no_room();
    CREATE TRIGGER no_room BEFORE INSERT ON positions EXECUTE FUNCTION no_room();
"""


@contextmanager
def full(database):
    if database.startswith("postgresql:"):
        with psycopg.connect(database, autocommit=True) as admin:
            admin.execute(_NO_ROOM)
            yield
            admin.execute("DROP FUNCTION no_room CASCADE")
        return
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(autouse=True)
def _leave_no_trace(monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # or the limit would cut it short
    yield
    behind.set(False)


def test_reading_goes_on_and_writing_resumes(database, run, caplog):
    with Archive(database) as archive:
        ferry, weir = (archive.import_log(LOG.format(t)).session for t in ("Ferry", "Weir"))
        upkeep.catch_up(archive)
        signing_in = Caller.owning(archive).client
        signing_in.get(f"/signin?token={OWNER}")
        archive.record(ferry, "A heron lands.")
        archive.amend(weir, LOG.format("Weir").replace("says", "whispers"), reason="Secret")
        archive.import_log(LOG.format("Ford"))

    with full(database):
        lost = run("import", "-", input=LOG.format("Bridge"), status=1)
        assert "is full; free some space" in lost.stderr
        assert "Ferry" in run("list").stdout
        assert "may be behind" in caplog.text
        assert "but not the catalogue" in run("verify", status=1).stdout
        for whole in (("book", "--campaign", "Crossings"), ("publish", "site")):
            assert "would be left out" in run(*whole, status=1).stderr
        archive = Archive(database)
        assert archive.back_up(BytesIO()).sessions == 3
        with pytest.raises(DiskFull):
            archive.record(ferry, "Lost.")

        api = Caller.owning(archive)
        refused = api.post(f"/sessions/{ferry}/moves", {"text": "Lost."})
        assert (refused.status_code, "disk is full" in refused.json["detail"]) == (507, True)
        found = api.get("/search", q="who")
        assert [hit["title"] for hit in found.json] == ["Ferry"]  # the Weir's line is private now
        assert found.headers["Tuonela-Behind"] == "disk-full"
        vault = api.get("/campaigns/Crossings/publication", format="vault")
        assert (vault.status_code, "would be left out" in vault.json["detail"]) == (507, True)
        assert "Tuonela-Behind" not in api.get(f"/sessions/{weir}/state").headers
        api.client.set_cookie("tuonela", signing_in.get_cookie("tuonela").value)
        page = api.client.get("/").text
        assert ("Ferry" in page, "disk is full" in page) == (True, True)
        assert list(open_campaign(archive, "Crossings").titles) == [ferry]

    with archive:
        assert "disk is full" not in api.client.get("/").text
        assert len(open_campaign(archive, "Crossings").titles) == 3
        assert "Ford" in api.get("/campaigns/Crossings/book").text
        assert api.post(f"/sessions/{ferry}/moves", {"text": "Kept."}).status_code == 201
        assert len(api.get("/search", q="heron").json) == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_new_worker_makes_a_book_with_no_room_for_any_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with Archive(database := str(tmp_path / "archive.db")) as archive:
        archive.import_log(LOG.format("Ferry"))
        upkeep.catch_up(archive)
    with Server(database) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        path = "/campaigns/Crossings/book?format=html&job=mine"
        book = server.request("GET", path, {"Prefer": "respond-async"})
    assert (book.status_code, "Who is at the Ferry?" in book.text) == (200, True)
