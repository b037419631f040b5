import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from journal import Archive, Conflict
from projections.indexes import upkeep
from tests.support.archives import everything, furnish
from tests.support.examples import KALMA, example

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_restore_gives_the_same_ids_hashes_and_views_on_either_store(
    run, archive, request, store
):
    tower = furnish(archive)
    archive.purge(archive.import_log(KALMA).session)
    digest = run("backup", "all.zip").stdout
    target = "new.db" if store == "sqlite" else request.getfixturevalue("cluster").create_database()
    assert run("restore", "all.zip", "--database", target).stdout == digest
    assert run("verify", "--database", target).stdout == digest
    with Archive(target) as restored:
        assert everything(restored) == everything(archive)
        assert restored.import_log(example("tower-block")).session == tower
        assert restored.record(tower, "Afterwards.").step == 120
    with ZipFile("all.zip") as backup:
        assert "rooibos" in backup.read(f"logs/The Tower Block {tower}.md").decode()
        first = json.loads(backup.read("events.jsonl").split(b"\n")[0])
    assert first["record"]["data"]["header"]["title"] == "The Tower Block"


def test_nothing_is_overwritten_unasked(run, imported):
    imported(KALMA)
    Path("all.zip").write_text("Precious")
    assert "--force" in run("backup", "all.zip", status=1).stderr
    assert Path("all.zip").read_text() == "Precious"
    run("backup", "all.zip", "--force")
    assert "not empty" in run("restore", "all.zip", status=1).stderr


def test_a_damaged_backup_changes_nothing(run, archive):
    with Archive("source.db") as source:
        furnish(source)
    run("backup", "all.zip", "--database", "source.db")
    whole = Path("all.zip").read_bytes()
    Path("cut.zip").write_bytes(whole[:-200])
    Path("flipped.zip").write_bytes(whole[:900] + bytes([whole[900] ^ 1]) + whole[901:])
    Path("text.zip").write_text(KALMA)
    with (
        ZipFile("all.zip") as good,
        ZipFile("edited.zip", "w") as edited,
        ZipFile("short.zip", "w") as short,
    ):
        for name in good.namelist():
            edited.writestr(name, good.read(name).replace(b"padlock", b"latch"))
            if not name.startswith("photographs"):
                short.writestr(name, good.read(name))
    for name in ("cut", "flipped", "text", "edited", "short"):
        assert "nothing was restored" in run("restore", f"{name}.zip", status=1).stderr
        assert archive.database.last_position() == 0


def test_a_backup_is_one_moment_though_others_write(run, archive):
    session = archive.import_log(KALMA).session

    def write_meanwhile(done, total):
        archive.record(session, f"Step {done}.\n\n@Harold wants: more")

    with Path("all.zip").open("wb") as out:
        archive.back_up(out, write_meanwhile)
    run("restore", "all.zip", "--database", "new.db")
    with Archive("new.db") as restored:
        assert (restored.replay(session).step, archive.replay(session).step) == (3, 7)
        assert upkeep.verify(restored).faults == []


def test_a_purge_during_a_backup_is_noticed(archive, tmp_path):
    session = archive.import_log(KALMA).session
    with (tmp_path / "all.zip").open("wb") as out, pytest.raises(Conflict, match="purged"):
        archive.back_up(out, lambda *_: archive.purge(session))


def test_an_empty_archive_does_not_replace_a_backup(run, imported):
    imported(KALMA)
    run("backup", "all.zip")
    good = Path("all.zip").read_bytes()
    assert "is empty" in run("backup", "all.zip", "--force", "--database", "x.db", status=1).stderr
    assert Path("all.zip").read_bytes() == good
    assert "is empty" in run("backup", "none.zip", "--database", "x.db").stderr
    run("restore", "none.zip", "--database", "y.db")


@pytest.mark.parametrize(
    ("manifest", "message"), [('{"format": 99}', "newer Tuonela"), ('{"name": "x"}', "no backup")]
)
def test_another_kind_of_manifest_is_named(run, manifest, message):
    with ZipFile("other.zip", "w") as other:
        other.writestr("manifest.json", manifest)
    assert message in run("restore", "other.zip", status=1).stderr
