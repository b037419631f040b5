"""Whatever is stored can be exported and read again."""

from pathlib import Path

import pytest

from journal import Edit, check, export, limits
from journal.errors import TooLarge
from tests.support.examples import KALMA
from tests.support.web import Caller

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
PARAGRAPH = "Yö " * 250 + "."


@pytest.fixture
def full(archive, monkeypatch):
    """A session that was played until it was refused, under smaller limits."""
    monkeypatch.setattr(limits, "LOG_BYTES", 5_000)
    monkeypatch.setattr(limits, "SESSION_BYTES", 10_000)
    session = archive.import_log(KALMA).session
    for _ in range(4):
        archive.record(session, PARAGRAPH)
    return session


def test_play_stops_at_the_size_of_a_log_and_an_undo_makes_room(archive, full):
    with pytest.raises(TooLarge, match="go on in a new session"):
        archive.record(full, PARAGRAPH)
    archive.undo(full)
    archive.record(full, PARAGRAPH)
    assert 4_000 < len(export(archive.replay(full)).encode()) <= limits.LOG_BYTES


def test_a_larger_session_is_still_imported_and_amended_from_its_export(run, archive, full):
    more = [Edit(after=1, text=PARAGRAPH)] * 4
    archive.edit(full, more, reason="More")
    with pytest.raises(TooLarge, match="a session can be at most"):
        archive.edit(full, more, reason="Too much")
    for name, eyes in (("public.md", ["--as", "spectator"]), ("log.md", [])):
        run("export", full, "-o", name, *eyes)
        assert Path(name).stat().st_size > limits.LOG_BYTES
        run("import", name, "--database", f"{name}.db")
    log = Path("log.md").read_text("utf-8")
    run("amend", full, "-", "--reason", "Hush", input=log.replace(PARAGRAPH, "%% Yö %%", 1))
    merged = Caller.owning(archive).post(f"/sessions/{full}/merges", {"log": log})
    assert "%% Yö %%" in merged.json["log"]
    with pytest.raises(TooLarge):
        check(log.replace("exported at", "written at"))


@pytest.mark.parametrize(
    "log",
    [
        KALMA.replace("game:", f"notes: {'x' * (limits.HEADER_CHARACTERS - 80)}\ngame:"),
        KALMA + "@Bea brings " + ",".join(f"k{number}" for number in range(410)),
    ],
    ids=["header", "move"],
)
def test_what_an_export_lengthens_past_a_limit_is_read(archive, log):
    stored = archive.replay(archive.import_log(log, as_played=True).session)
    again = check(export(stored)).replay
    assert (again.header, again.table) == (stored.header, stored.table)
