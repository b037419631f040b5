"""Opening and importing one session."""

from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from journal import Archive, check, export
from tests.benchmarks import baselines
from tests.benchmarks.bare import Bare
from tests.benchmarks.measuring import NewDatabase, Row, medians, rate_ratio, time_ratio
from tests.support.kalma_games import random_game

EVENTS = 2_000


def log_of(events: int, seed: int = 1) -> str:
    """A game of Kalma that is still being played, cut off once it has this many events."""
    replay, total = check(random_game(seed, at_least=events // 2)).replay, 1
    for number, step in enumerate(replay.steps, 1):
        if (total := total + 1 + len(step.events)) >= events:
            return export(replay.at(number))
    raise ValueError("the game is too short")


def retitled(log: str, title: str) -> str:
    return log.replace("title: ", f"title: {title} ", 1)


def opening(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url = new_database()
    library = baselines.application(url)
    with Archive(url) as archive, closing(Bare(url)) as bare:
        session = archive.import_log(log_of(EVENTS)).session
        tally = baselines.saved(library, archive.sessions.get(session).version)
        ours, theirs, limit = medians(
            100,
            lambda: archive.sessions.load(session),
            lambda: library.repository.get(tally),
            lambda: bare.select(session),
        )
    library.close()
    selecting = f"{limit * 1000:.2f} ms"
    yield time_ratio("Open a 2,000-event session, cold", ours, theirs, 0.5)._replace(bare=selecting)
    yield time_ratio("The same, against the bare driver's `SELECT`", ours, limit, 3)._replace(
        bare=selecting
    )


def importing(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url = new_database()
    library, log, copies = baselines.application(url), log_of(EVENTS), count()
    with Archive(url) as archive, closing(Bare(url)) as bare:
        events = len(rows := bare.select(archive.import_log(log).session))
        ours, theirs, limit = medians(
            40,
            lambda: archive.import_log(retitled(log, str(next(copies)))),
            lambda: baselines.saved(library, events),
            lambda: bare.insert(rows),
        )
    library.close()
    row = rate_ratio("Import, in events", events / ours, events / theirs, 1)
    yield row._replace(bare=f"{events / limit:,.0f}/s")
