"""A server whose workers are busy."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from journal import Archive
from tests.benchmarks.measuring import Client, NewDatabase, Row, medians, time_ratio
from tests.support.kalma_games import random_game
from tests.support.server import Server

_STEPS = 2_000
_BOOKS = 8


def behind_books(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url = new_database()
    with Archive(url) as archive:
        session = archive.import_log(random_game(1, at_least=_STEPS)).session
    with Server(url) as server, ThreadPoolExecutor(_BOOKS) as pool:

        def book() -> None:
            Client(server.port).get(f"/api/v1/sessions/{session}/book?format=pdf")

        [alone] = medians(3, book)
        books, slowest = [pool.submit(book) for _ in range(_BOOKS)], 0.0
        while wait(books, timeout=0.05).not_done:
            start = time.perf_counter()
            Client(server.port).get("/healthz")
            slowest = max(slowest, time.perf_counter() - start)
        for each in books:
            each.result()
    yield time_ratio("The slowest `/healthz` behind 8 books, against one book", slowest, alone, 0.2)
