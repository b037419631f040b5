"""Requests to a real `tuonela serve`."""

import json
import random
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from journal import Archive
from tests.benchmarks.bare import Bare
from tests.benchmarks.measuring import Client, NewDatabase, Row, medians, rate_ratio, time_ratio
from tests.benchmarks.sessions import EVENTS, log_of, retitled
from tests.support.postgres import free_port
from tests.support.server import Server

_WRITERS = 8
_WATCHERS = 50
_POLL_SECONDS = 0.8


def _move(archive: Archive, session: str) -> dict[str, str]:
    """An intent: a move that stays legal however often it is made, and is two events."""
    name = next(iter(archive.replay(session).table.characters))
    return {"text": f"@{name} wants: to get down two flights and back unseen"}


def state(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url = new_database()
    with Archive(url) as archive, Server(url) as server:
        client, dice = Client(server.port), random.Random(1)
        receipts = [archive.import_log(log_of(events)) for events in (EVENTS, 10 * EVENTS)]
        paths = [f"/api/v1/sessions/{each.session}" for each in receipts]

        def read(which: int) -> None:
            client.get(f"{paths[which]}/state?step={dice.randrange(receipts[which].steps)}")

        health, short, long = medians(
            1000, lambda: client.get("/healthz"), lambda: read(0), lambda: read(1)
        )
        yield time_ratio("State at a random step, against `/healthz`", short, health, 3)
        yield time_ratio("The same, in a session ten times as long", long, short, 1.3)
        posts = (
            partial(client.post, f"{path}/moves", _move(archive, each.session))
            for path, each in zip(paths, receipts, strict=True)
        )
        short, long = medians(200, *posts)
        yield time_ratio("Recording a move, in a session ten times as long", long, short, 1.3)


def moves(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url = new_database()
    with Archive(url) as archive, Server(url) as server, _bare_server(url) as port:
        log = log_of(EVENTS)
        sessions = [archive.import_log(retitled(log, str(n))).session for n in range(_WRITERS)]
        move = _move(archive, sessions[0])
        ours = [
            partial(Client(server.port).post, f"/api/v1/sessions/{each}/moves", move)
            for each in sessions
        ]
        theirs = [partial(Client(port).post, "/moves", move) for _ in sessions]
        drivers = [Bare(url) for _ in sessions]
        bare = [partial(each.insert, each.select(sessions[0])[-2:]) for each in drivers]
        rates = [(_rate(ours), _rate(theirs), _rate(bare)) for _ in range(25)]
    for each in drivers:
        each.close()
    own, library, limit = map(statistics.median, zip(*rates, strict=True))
    yield rate_ratio("Record moves, 8 writers", own, library, 1)._replace(bare=f"{limit:,.0f}/s")


def _rate(writers: list[Callable[[], object]], each: int = 20) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(lambda write: [write() for _ in range(each)], writers))
    return len(writers) * each / (time.perf_counter() - start)


@contextmanager
def _bare_server(url: str) -> Iterator[int]:
    command = [sys.executable, "-m", "tests.benchmarks.baselines", url, str(port := free_port())]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(200):
                with suppress(ConnectionError):
                    Client(port).post("/moves", {"text": ""})
                    break
                time.sleep(0.1)
            yield port
        finally:
            process.kill()


def watchers(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    """Each asks as the replay page does: for the pulse, and then for any new frame."""
    url = new_database()
    with Archive(url) as archive, Server(url) as server:
        receipt = archive.import_log(log_of(EVENTS))
        page, move = f"/sessions/{receipt.session}", _move(archive, receipt.session)
        sent: dict[int, float] = {}
        last, stop = receipt.steps + 10, threading.Event()

        def watch(number: int) -> float:
            client, known, worst = Client(server.port), receipt.steps, 0.0
            stop.wait(number * _POLL_SECONDS / _WATCHERS)
            while known < last and not stop.wait(_POLL_SECONDS):
                steps = json.loads(client.get(f"{page}/pulse?known=0.{known}"))["steps"]
                if steps > known:
                    client.get(f"{page}/frame?step={steps}&after={known}")
                    known, worst = steps, max(worst, time.perf_counter() - sent[known + 1])
            return worst

        with ThreadPoolExecutor(_WATCHERS) as pool:
            delays, writer = pool.map(watch, range(_WATCHERS)), Client(server.port)
            for step in range(receipt.steps + 1, last + 1):
                time.sleep(1.1)
                sent[step] = time.perf_counter()
                writer.post(f"/api/v1{page}/moves", move)
            stop.wait(5)
            stop.set()
            worst = max(delays)
    yield Row(
        "The slowest of 50 watchers to get a new step", f"{worst:.2f} s", "", "2 s", worst < 2
    )
