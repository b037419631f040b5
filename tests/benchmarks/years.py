"""Years of play by post: a campaign of 100,000 messages, and one session of 60,000 steps."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle
from pathlib import Path

from api.app import create_app
from journal import Archive, ChatOptions
from projections.indexes import upkeep
from tests.benchmarks.measuring import Client, NewDatabase, Row, medians, time_ratio
from tests.support.chats import discord_export
from tests.support.server import Server
from tests.support.web import OWNER, Caller

_SESSIONS = 10
_READERS = 12
_WORDS = "the bell under lake mud rope crab hat door lantern slowly rings opens falls".split()  # noqa: SIM905


def _fill(url: str, sessions: int, messages: int, words: int = 60) -> list[str]:
    """A channel for each session. One message in each holds a rare word."""
    dice = random.Random(1)
    with Archive(url, cache_megabytes=0) as archive:
        for number in range(sessions):
            posts = [
                (
                    f"Player {dice.randrange(8)}",
                    " ".join(dice.choices(_WORDS, k=dice.randint(3, words))),
                )
                for _ in range(messages)
            ]
            posts[messages // 2] = "Player 0", "A smell of heliotrope."
            export = discord_export(posts, first=number * messages, channel=number)
            archive.import_file(export, ChatOptions(title=f"Year {number}", campaign="Long"))
            upkeep.catch_up(archive)
        with archive.database.transaction(patient=True) as sql:
            sql.run("ANALYZE")
        return archive.sessions.ids()


def campaign(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    urls = new_database(), new_database()
    ids = _fill(urls[0], _SESSIONS, 10_000), _fill(urls[1], _SESSIONS, 1_000)
    with Server(urls[0]) as long_server, Server(urls[1]) as short_server:
        times = [_readers(long_server.port, *each) for each in zip(ids[0], cycle((_READERS, 1)))]
        many, one = statistics.median(times[::2]), statistics.median(times[1::2])
        yield time_ratio("12 readers of a cold session at once, against one", many, one, 2)

        def in_turn(server: Server, sessions: list[str], path: str) -> Callable[[], bytes]:
            client, paths = Client(server.port), cycle(path.format(each) for each in sessions)
            return lambda: client.get(next(paths))

        for work, path, most in (
            ("State, in turn across a campaign's sessions", "/api/v1/sessions/{}/state", 2),
            ("A watcher's poll, likewise", "/sessions/{}/pulse?as=spectator", 2),
            ("The campaign's page, again", "/campaigns/Long", 3),
        ):
            asks = in_turn(long_server, ids[0], path), in_turn(short_server, ids[1], path)
            medians(_SESSIONS, *asks)
            work += ": 100,000 messages against 10,000"
            yield time_ratio(work, *medians(200, *asks), most)


def _readers(port: int, session: str, readers: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(readers) as pool:
        path = f"/api/v1/sessions/{session}/state"
        list(pool.map(lambda _: Client(port).get(path), range(readers)))
    return time.perf_counter() - start


def corrections(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    urls, tries = (new_database(), new_database()), count()
    # Longer messages would not fit one session.
    ids = _fill(urls[0], 1, 60_000, words=20) + _fill(urls[1], 1, 6_000, words=20)
    with Server(urls[0]) as long_server, Server(urls[1]) as short_server:
        tables = list(zip((Client(long_server.port), Client(short_server.port)), ids, strict=True))

        def write(route: str, body: dict[str, object], client: Client, session: str) -> None:
            client.post(f"/api/v1/sessions/{session}/{route}", body)

        def edit(client: Client, session: str) -> None:
            """Rewording and removing in turn, near the start."""
            how = {"text": "Reworded."} if next(tries) % 4 < 2 else {"remove": True}
            write(
                "amendments", {"reason": "A slip", "edits": [{"step": 200, **how}]}, client, session
            )

        move, undo = partial(write, "moves", {"text": "Dawn."}), partial(write, "undo", {})
        reads = {"search": "/api/v1/search?q=heliotrope", "catalogue page": "/api/v1/sessions"}
        for client, session in tables:
            move(client, session)
            client.get(reads["search"])
        sizes = ": 60,000 steps against 6,000"
        yield time_ratio(f"An undo{sizes}", *medians(30, *(partial(undo, *t) for t in tables)), 2)
        for written, act, runs in (
            ("a move", move, 30),
            ("an undo", undo, 30),
            ("an edit", edit, 8),
        ):
            for read, path in reads.items():
                turns = (
                    each
                    for client, session in tables
                    for each in (partial(act, client, session), partial(client.get, path))
                )
                long, short = medians(runs, *turns)[1::2]
                yield time_ratio(f"The first {read} after {written}{sizes}", long, short, 2)


def marks(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    """In this process, so that its CPU time can be read."""
    urls, dice = (new_database(), new_database()), random.Random(1)
    ids = _fill(urls[0], 1, 60_000, words=20) + _fill(urls[1], 1, 6_000, words=20)
    with Archive(urls[0]) as long, Archive(urls[1]) as short:

        def marker(archive: Archive, session: str) -> Callable[[], None]:
            api, latest = Caller(create_app(archive, OWNER)), archive.replay(session)
            messages = [step.id for step in latest.steps[100:] if " says" in step.line]
            chosen = iter(dice.sample(messages, 100))

            def mark() -> None:
                how = dice.choice([{"kind": "table talk"}, {"private": True}])
                step, path = next(chosen), f"/sessions/{session}"
                body = {"reason": "Marked", "edits": [{"step": step, **how}]}
                marked = api.post(f"{path}/amendments", body)
                found = api.get("/search", q="heliotrope")
                frame = f"{path}/frame?as=spectator&step={marked.json['changes'][0]['step']}"
                seen = api.client.get(frame, headers=api.headers)
                assert (marked.status_code, found.status_code, seen.status_code) == (201, 200, 200)

            mark()
            return mark

        times = medians(60, *map(marker, (long, short), ids), clock=time.process_time)
    work = "CPU time of a mark, the next search and a spectator's view: 60,000 steps against 6,000"
    yield time_ratio(work, *times, 2)
