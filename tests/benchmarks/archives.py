"""An archive of a million events, beside one of a hundred thousand."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from journal import Archive
from projections.indexes import upkeep
from tests.benchmarks.bare import reading_and_writing
from tests.benchmarks.measuring import Client, NewDatabase, Row, command, medians, time_ratio
from tests.benchmarks.sessions import log_of, retitled
from tests.support.server import Server

_EVENTS_A_SESSION = 1_000
_GAMES = 20
_RARE = "heliotrope"


def _fill(url: str, events: int) -> None:
    """Twenty seeded games over and over, under different titles. Three hold the rare word."""
    logs = [log_of(_EVENTS_A_SESSION, seed) for seed in range(_GAMES)]
    with Archive(url) as archive:
        for number in range(events // _EVENTS_A_SESSION):
            rare = f"\nA smell of {_RARE}.\n" * (number in (10, 50, 90))
            archive.import_log(retitled(logs[number % _GAMES], str(number)) + rare)
        upkeep.catch_up(archive)
        with archive.database.transaction(patient=True) as sql:
            sql.run("ANALYZE")


def million(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url, small = new_database(), new_database()
    _fill(small, 100_000)
    _fill(url, 1_000_000)
    with Server(url) as big_server, Server(small) as small_server:
        clients = Client(big_server.port), Client(small_server.port)
        for work, path in (
            ("A catalogue page", "/sessions?limit=50"),
            ("A rare word", f"/search?q={_RARE}"),
        ):
            big, little = medians(300, *(partial(each.get, f"/api/v1{path}") for each in clients))
            yield time_ratio(f"{work}, at a million events against 100,000", big, little, 2)
    backup = folder / "backup.zip"
    reading, writing = reading_and_writing(url)
    for name, *arguments in (
        ("rebuild", "--database", url),
        ("verify", "--database", url),
        ("backup", backup, "--database", url),
        ("restore", backup, "--database", new_database()),
    ):
        seconds, megabytes = command(name, *arguments)
        measured = f"{seconds:.0f} s, {megabytes:.0f} MB"
        bare = f"{writing if name == 'restore' else reading:.1f} s"
        yield Row(f"`{name}`, a million events", measured, "", "300 MB", megabytes < 300, bare)
