"""`serve` and `demo`."""

import os
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import projections
from api.cli import replay_screen
from api.cli.options import open_archive, public_url_option
from api.cli.terminal import interactive, show, tell
from journal import Archive, ChatOptions
from journal.limits import CACHE_MEGABYTES, QUEUE, WORKERS

_STEPS_SHOWN = 8
_CAMPAIGN = "After the Burn"


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@public_url_option
@click.option(
    "--proxy",
    metavar="ADDRESS",
    envvar="TUONELA_PROXY",
    help="Believe X-Forwarded-Proto and -Host from these addresses, networks or names.",
)
@click.option(
    "--cache",
    metavar="MB",
    type=click.IntRange(0),
    default=CACHE_MEGABYTES,
    show_default=True,
    envvar="TUONELA_CACHE_MB",
    help="Memory for sessions that have been read.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=WORKERS,
    envvar="TUONELA_WORKERS",
    show_default=True,
    help="How many books, sites and big imports are made at once.",
)
@click.option(
    "--queue",
    type=click.IntRange(0, 256),
    default=QUEUE,
    envvar="TUONELA_QUEUE",
    show_default=True,
    help="How many more may wait their turn.",
)
def serve(host: str, port: int, cache: int, **settings: Any) -> None:
    """Serve the API and the web pages."""
    token = os.environ.get("TUONELA_TOKEN", "").strip()
    _serve(open_archive(cache), host, port, token, **settings)


def _serve(archive: Archive, host: str, port: int, token: str = "", **settings: Any) -> None:
    from api import server  # Flask is slow to load, and most commands do without it

    server.serve(archive, host, port, token, tell, **settings)


@click.command()
def demo() -> None:
    """Load the examples into a scratch archive, and show what Tuonela does."""
    with TemporaryDirectory() as folder, Archive(Path(folder, "demo.db")) as archive:
        for example in _examples().iterdir():
            if example.name.endswith(".md"):
                archive.import_log(example.read_bytes())
        for entry in reversed(projections.catalogue(archive)):
            replay = archive.replay(entry["id"])
            step = projections.timeline(replay)[1]["last_step"]
            show(f"\n═══ Part of a replay ({entry['game']}) ═══\n")
            replay_screen.print_steps(replay.at(step), step - _STEPS_SHOWN)
            if entry["campaign"] != _CAMPAIGN:
                show("\n═══ A story ═══\n")
                show(projections.narrative(replay, entry["characters"][0]["name"]))
        show("\n═══ A life across a campaign ═══\n")
        show(_last_days(archive))
        if interactive():
            tell(
                "Open the link below to replay the examples in your browser. Ctrl-C stops the demo."
            )
            _serve(archive, "127.0.0.1", 0)


def _last_days(archive: Archive) -> str:
    later = _examples() / "after-the-burn"
    chat = ChatOptions(title="The Aqueduct", campaign=_CAMPAIGN)
    archive.import_file((later / "2-the-aqueduct.json").read_bytes(), chat)
    for log in ("3-harrow-wells.md", "4-the-wake.md"):
        archive.import_log((later / log).read_bytes())
    campaign = projections.open_campaign(archive, _CAMPAIGN)
    return projections.book(archive, campaign, "Rumi", format="md").content.decode()


def _examples() -> Traversable:
    """They are beside the package in a checkout, and inside it once installed."""
    packaged = files("api") / "examples"
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "examples"
