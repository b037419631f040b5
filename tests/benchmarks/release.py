"""Whole commands beside the last release's, which is taken from this checkout's history."""

import compileall
import io
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tests.benchmarks.bare import drop, reading_and_writing
from tests.benchmarks.chats import long_chat
from tests.benchmarks.measuring import NewDatabase, Row, command, time_ratio

_RELEASE = "c3a38a4"
_BEFORE_LAZY_LOADING = "7e23ea1"
_ROOT = Path(__file__).parents[2]


def starting(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    databases = {home: new_database() for home in _both_versions(folder, _BEFORE_LAZY_LOADING)}
    logs = list((folder / "source" / "examples").glob("*.md"))
    for home, database in databases.items():
        command("import", *logs, "--database", database, home=home)
    for word in ("--help", "list"):
        runs = [
            [command("--database", url, word, home=home)[0] for home, url in databases.items()]
            for _ in range(21)
        ]
        ours, theirs = map(statistics.median, zip(*runs, strict=True))
        yield time_ratio(f"`tuonela {word}`, against {_BEFORE_LAZY_LOADING}", ours, theirs, 0.5)


def long_import(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    homes, chat = _both_versions(folder, _RELEASE), long_chat(folder)

    def imported(home: Path) -> tuple[float, float]:
        figures = command("import", chat, "--database", url := new_database(), home=home)
        drop(url)  # or PostgreSQL would vacuum it during a later run
        return figures

    runs = [list(map(imported, homes)) for _ in range(21)]
    (seconds, megabytes), (then, megabytes_then) = (
        map(statistics.median, zip(*each, strict=True)) for each in zip(*runs, strict=True)
    )
    command("import", chat, "--database", kept := new_database())
    yield Row(
        f"Import and index 50,000 chat messages, against {_RELEASE}",
        f"{seconds:.1f} s ({seconds / then:.2f}×), {megabytes:.0f} MB",
        f"{then:.1f} s, {megabytes_then:.0f} MB",
        "≤ 0.5×, no more memory",
        seconds / then <= 0.5 and megabytes <= megabytes_then,
        f"{reading_and_writing(kept)[1]:.1f} s",
    )


def _both_versions(folder: Path, commit: str) -> tuple[Path, Path]:
    """Where today's code is, and the release's, each compiled as an installation would be."""
    source, release = folder / "source", folder / "release"
    found = subprocess.run(
        ["git", "archive", "--format=zip", commit], cwd=_ROOT, capture_output=True
    )
    if found.returncode:
        raise SystemExit(f"This needs a git clone whose history has {commit}.")
    zipfile.ZipFile(io.BytesIO(found.stdout)).extractall(source)
    # Its wheel has its own entry points, which hide today's.
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=source, capture_output=True, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(release)
    for home in (_ROOT, release):
        for package in ("api", "journal", "projections"):
            compileall.compile_dir(home / package, quiet=1)
    return _ROOT, release
