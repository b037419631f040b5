"""A short write is a failure, and what is half written does not stay."""

import os
import resource
import signal
import subprocess
import sys

import pytest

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


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_earlier_tuonelas_partial_backup_is_pointed_out(run, archive, tmp_path):
    run("backup", ".rotated.zip.1")
    (tmp_path / ".monday.zip.4242").write_bytes((tmp_path / ".rotated.zip.1").read_bytes()[:100])
    (tmp_path / ".notes.2").write_text("Mine")
    said = run("backup", "tuesday.zip").stderr
    assert (said.count("never finished"), ".monday.zip.4242" in said) == (1, True)
