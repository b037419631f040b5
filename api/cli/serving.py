"""`serve` and `demo`."""

import os
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import projections
from api.cli import replaying
from api.cli.options import open_archive
from api.cli.terminal import show, tell
from journal import Archive

_STEPS_SHOWN = 8


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(host: str, port: int) -> None:
    """Serve the API and the web pages."""
    from api import server  # Flask is slow to load, and most commands do without it

    server.serve(open_archive(), host, port, os.environ.get("TUONELA_TOKEN", "").strip(), tell)


@click.command()
def demo() -> None:
    """Load the examples into a scratch archive, and show what Tuonela does."""
    with TemporaryDirectory() as folder, Archive(Path(folder, "demo.db")) as archive:
        for example in _examples():
            archive.import_log(example.read_bytes())
        for entry in reversed(projections.catalogue(archive)):
            replay = archive.replay(entry["id"])
            step = projections.timeline(replay)[1]["last_step"]
            show(f"\n═══ Part of a replay ({entry['game']}) ═══\n")
            replaying.print_steps(replay.at(step), step - _STEPS_SHOWN)
            show("\n═══ A story ═══\n")
            show(projections.narrative(replay, entry["characters"][0]["name"]))


def _examples() -> list[Traversable]:
    """They are beside the package in a checkout, and inside it once installed."""
    packaged = files("api") / "examples"
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "examples"
    return [each for each in folder.iterdir() if each.name.endswith(".md")]
