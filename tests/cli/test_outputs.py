"""A short write is a failure, and what is half written does not stay."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from api.cli.outputs import drafted
from journal import Archive
from tests.support.examples import example

TUONELA = [sys.executable, "-c", "from api.cli import main; main()"]
STALLED_BACKUP = """
import sys
from api.cli import main
from journal import Archive
Archive.back_up = lambda *_, **__: (print(flush=True), sys.stdin.read())
main()
"""


def test_an_export_that_is_cut_off_fails_though_output_is_unbuffered(tmp_path):
    most = 1_000_000
    with Archive(tmp_path / "a.db") as archive, (tmp_path / "log.md").open("ab") as out:
        session = archive.import_log(example("tower-block")).session
        out.truncate(most - 1_000)
        done = subprocess.run(
            [*TUONELA, "export", session, "--database", archive.name],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
            check=False,
        )
    assert (done.returncode, (tmp_path / "log.md").stat().st_size) == (1, most)
    assert b"File too large" in done.stderr
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize(("stop", "left"), [(signal.SIGTERM, 0), (signal.SIGKILL, 1)])
def test_a_partial_file_stays_only_while_it_is_being_written(tmp_path, stop, left):
    (folder := tmp_path / "backups").mkdir()

    def others_after_a_write():
        with drafted(folder / "tuesday.zip") as out:
            out.write(b"whole")
        return len(list(folder.iterdir())) - 1

    command = [sys.executable, "-c", STALLED_BACKUP, "backup", folder / "monday.zip"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as backup:
        backup.stdout.readline()
        assert others_after_a_write() == 1
        backup.send_signal(stop)
        assert backup.wait() != 0
    assert len(list(folder.glob("monday.zip.*"))) == left
    assert others_after_a_write() == 0


FERRY = "---\ntitle: Ferry\ngame: freeform\n---\n@Odo says: Fog.\n@Odo gains 3 gold\n"
WRITERS = [
    ("export", "Ferry"),
    ("export", "Ferry", "--as", "spectator"),
    ("book", "Ferry", "--format", "md"),
    ("narrative", "Ferry", "Odo", "--format", "epub"),
    ("draft", "Ferry"),
    ("sheet", "Ferry", "Odo"),
]


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_a_command_replaces_its_own_output_and_needs_force_for_anything_else(
    run, imported, command
):
    imported(FERRY)
    file = Path("out.pdf")
    run(*command, "-o", file)
    first = file.read_bytes()
    run("amend", "Ferry", "-", "--reason", "R", input=FERRY.replace("3", "4").replace("Fog", "Ice"))
    run(*command, "-o", file)
    assert file.read_bytes() != first

    run("backup", "backup.zip")
    for theirs in (file.read_bytes() + b"\nMine.\n", Path("backup.zip").read_bytes(), b"Milk"):
        file.write_bytes(theirs)
        assert "--force" in run(*command, "-o", file, status=1).stderr
        assert file.read_bytes() == theirs
    run(*command, "-o", file, "--force")
    assert file.read_bytes() != theirs


def test_an_edited_log_or_draft_is_kept_until_its_edits_are_stored(run, imported):
    imported(FERRY)
    for make, store in (("export", ("amend", "Ferry", "--reason", "R")), ("draft", ("revise",))):
        run(make, "Ferry", "-o", f"{make}.md")
        edit(f"{make}.md", "Fog", f"Fog and {make}")
        for command in WRITERS[:-1]:
            run(*command, "-o", f"{make}.md", status=1)
        run(*store, f"{make}.md")
        run(make, "Ferry", "-o", f"{make}.md")


def test_what_this_archive_cannot_make_again_is_kept(run, imported):
    imported(FERRY)
    run("export", "Ferry", "-o", "log.md")
    run("book", "Ferry", "-o", "book.md")
    imported(FERRY.replace("Fog", "Ice"), "--database", "other.db")
    run("book", "Ferry", "-o", "book.md", "--database", "other.db", status=1)
    run("purge", "Ferry", "--yes")
    imported(FERRY.replace("Fog", "Ice"))
    run("export", "Ferry", "-o", "log.md", status=1)
    assert "Fog" in Path("log.md").read_text("utf-8")


def test_a_retouched_picture_beside_a_draft_is_kept_and_nothing_is_written(run, imported):
    imported(FERRY)
    run("draft", "Ferry", "-o", "draft.md")
    Image.new("RGB", (40, 40), "red").save("rope.png")
    edit("draft.md", "cover:", "cover: rope.png")
    run("revise", "draft.md")
    run("draft", "Ferry", "-o", "draft.md")
    [picture] = Path().glob("picture-*")
    Image.new("RGB", (40, 40), "blue").save(picture)
    retouched = picture.read_bytes()
    assert picture.name in run("draft", "Ferry", "-o", "second.md", status=1).stderr
    assert (picture.read_bytes(), Path("second.md").exists()) == (retouched, False)
