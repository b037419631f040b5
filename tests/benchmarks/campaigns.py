"""A campaign of 500 sessions, beside one of 50."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from journal import Archive
from projections import link
from projections.indexes import upkeep
from tests.benchmarks.measuring import Client, NewDatabase, Row, medians, time_ratio
from tests.support.server import Server

_PARTY = ("Ilse", "Bram", "Odo", "Wren", "Sunniva")
_PAGE = "/campaigns/Long"


def evening(number: int) -> str:
    """The same five each time, with counters, a new object and an account of an old event."""
    one, other = _PARTY[number % 5], _PARTY[(number + 1) % 5]
    lines = [
        f"@table frames: Day {number} on the river",
        *(f"{each}: We have come {number} miles, and the water is rising." for each in _PARTY),
        *(f"@{each} gains {number % 7 + 1} gold" for each in _PARTY),
        f"@{one} takes token {number}",
        f"@{one} gives token {number} to {other}",
        f"@{one} remembers the flood of year {number // 25}: It came by night.",
    ]
    header = f"title: Evening {number}\ngame: freeform\ncampaign: Long"
    return f"---\n{header}\n---\n" + "\n\n".join(lines) + "\n"


def _fill(url: str, sessions: int) -> str:
    with Archive(url) as archive:
        ids = [archive.import_log(evening(number)).session for number in range(sessions)]
        link(archive, "Long", "Wren", "Sunniva")  # so that a session needs the whole cast
        upkeep.catch_up(archive)
    return ids[-1]


def campaign(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    urls = new_database(), new_database()
    lasts = _fill(urls[0], 500), _fill(urls[1], 50)
    with Server(urls[0]) as long_server, Server(urls[1]) as short_server:
        clients = Client(long_server.port), Client(short_server.port)
        for work, path in (
            ("A repeat visit to a campaign's page", _PAGE),
            ("A character's page in it", f"{_PAGE}/characters/ilse"),
        ):
            long, short = medians(100, *(partial(each.get, path) for each in clients))
            yield time_ratio(f"{work}, at 500 sessions against 50", long, short, 3)

        paths = (f"/sessions/{last}/characters/ilse" for last in lasts)
        visits = (partial(client.get, path) for client, path in zip(clients, paths, strict=True))
        yield time_ratio("A character's page in one of its sessions", *medians(100, *visits), 2)

        def move_and_visit(client: Client, session: str) -> None:
            client.post(f"/api/v1/sessions/{session}/moves", {"text": "@Ilse gains 1 gold"})
            client.get(_PAGE)

        def first_visit() -> None:
            """Through eyes that nobody has used yet, so that every session is read."""
            clients[0].get(f"/api/v1{_PAGE}?as=spectator")

        [first] = medians(1, first_visit)
        [again] = medians(30, partial(move_and_visit, clients[0], lasts[0]))
        work = "A move and then a visit, against a reading of all 500 sessions"
        yield time_ratio(work, again, first, 0.5)
