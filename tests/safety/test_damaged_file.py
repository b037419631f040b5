"""SQLite's file is damaged by the page. Each command says so, and a salvage saves the rest."""

from pathlib import Path

import pytest

from journal import Archive
from journal.session.log_export import BREAK
from tests.support.web import Caller

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

PAGE = 4096
LOG = "---\ntitle: {0}\ngame: freeform\n---\n" + "".join(
    f"\n{{0}} {number}. {'Rain. ' * 200}\n" for number in range(12)
)


@pytest.fixture
def sessions(database, monkeypatch):
    monkeypatch.setattr("journal.store.sqlite_rescue._MOST_MISSES", 100)
    with Archive(database) as archive:
        return [archive.import_log(LOG.format(title)).session for title in ("Ferry", "Weir")]


@pytest.mark.parametrize(
    ("text", "spoil", "steps"),
    [
        (b"Weir 6.", lambda before, page, after: before + bytes(PAGE) + after, 6),
        (b"Weir 11.", lambda before, page, after: before + bytes(PAGE) + after, 10),
        (b"Weir 6.", lambda before, page, after: before + page[:100], 6),
    ],
    ids=["a page", "the last page", "cut short"],
)
def test_every_row_that_can_be_read_is_salvaged(run, database, sessions, text, spoil, steps):
    file = Path(database)
    whole = file.read_bytes()
    at = whole.rindex(text) // PAGE * PAGE
    file.write_bytes(spoilt := spoil(whole[:at], whole[at : at + PAGE], whole[at + PAGE :]))
    for command in (["export", sessions[1]], ["verify"], ["backup", "all.zip"]):
        assert "is damaged. Stop any server" in run(*command, status=1).stderr
    run("backup", file, "--salvage", "--force", status=1)
    assert f"up to step {steps}" in run("backup", "saved.zip", "--salvage").stderr
    assert file.read_bytes() == spoilt

    run("restore", "saved.zip", "--database", "new.db")
    run("verify", "--database", "new.db")
    with Archive("new.db") as restored:
        ferry, weir = (restored.replay(each).steps for each in sessions)
    assert (len(ferry), len(weir), weir[-1].text) == (12, steps + 1, BREAK)


def test_a_server_names_the_cause_and_serves_the_rest(database, sessions):
    whole = Path(database).read_bytes()
    at = whole.rindex(b"Weir 6.") // PAGE * PAGE
    Path(database).write_bytes(whole[:at] + bytes(PAGE) + whole[at + PAGE :])
    with Archive(database) as archive:
        ferry, weir = (Caller.owning(archive).get(f"/sessions/{each}") for each in sessions)
    assert (ferry.status_code, weir.status_code) == (200, 500)
    assert "file is damaged" in weir.json["detail"]
