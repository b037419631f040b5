"""What a command or a page costs on 30 evenings, against the same on 3."""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tests.benchmarks.measuring import Client, Row, cost
from tests.support.server import Server

if TYPE_CHECKING:
    from tests.benchmarks.episodes import Evenings

_RUNS = 5
_CAMPAIGN = "--campaign", "Nein"


def reading(long: "Evenings", short: "Evenings", folder: Path) -> Iterator[Row]:
    yield from rows((long.database, short.database), _player_and_hero()[0], "as imported")


def reading_after_proposing(long: "Evenings", short: "Evenings", folder: Path) -> Iterator[Row]:
    """This accepts the strong suggestions, so it changes the archives."""
    urls, (player, hero) = (long.database, short.database), _player_and_hero()
    for url in urls:
        cost("propose", *_CAMPAIGN, "--accept", "--database", url)
        cost("role", *_CAMPAIGN, player, "player", "--of", hero, "--database", url)
        cost("rebuild", "--database", url)  # so that the first command finds no summaries
    yield from rows(urls, hero, "after `propose --accept`")


def _player_and_hero() -> tuple[str, str]:
    player, _, hero = os.environ.get("BENCH_PLAYS", "BRUNO=Tavish").partition("=")
    return player, hero


def rows(urls: tuple[str, str], name: str, when: str) -> Iterator[Row]:
    narrative = partial(_command, "narrative", *_CAMPAIGN, name, "--last", 3)
    first, baseline = map(narrative, urls)
    work = f"The first `narrative --last 3` {when}, which makes the summaries"
    yield Row(work, f"{first:.2f} s ({first / baseline:.2f}×)", f"{baseline:.2f} s", "", True)
    cast = partial(_command, "cast", *_CAMPAIGN)
    for url in urls:
        cast(url)  # an archivist's summaries are made apart from a spectator's
    for work, measure in {
        "`narrative --last 3`": narrative,
        "`cast`": cast,
        "`link`": partial(_link, name),
        "The editing page's first load": partial(_page, "/campaigns/Nein/manuscript"),
    }.items():
        runs = [[measure(url) for url in urls] for _ in range(_RUNS)]
        ours, theirs = map(statistics.median, zip(*runs, strict=True))
        measured, met = f"{ours:.2f} s ({ours / theirs:.2f}×)", ours / theirs <= 1.5
        yield Row(f"{work} {when}", measured, f"{theirs:.2f} s", "≤ 1.5×", met)


def _command(*words_and_url: object) -> float:
    *words, url = words_and_url
    return cost(*words, "--database", url).cpu_seconds


def _link(name: str, url: str) -> float:
    """The nickname is only in people's words, so the sessions' words are searched."""
    seconds = _command("link", *_CAMPAIGN, name, "door", url)
    _command("unlink", *_CAMPAIGN, "door", url)
    return seconds


def _page(path: str, url: str) -> float:
    """The CPU time of a server that starts, answers one request and is stopped."""
    before = os.times()
    with Server(url) as server:
        Client(server.port).get(path)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
