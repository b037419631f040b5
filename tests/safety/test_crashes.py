"""Real processes are killed, frozen and cut off, and nothing acknowledged is lost or doubled."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from sqlite3 import connect
from threading import Event
from time import monotonic, sleep

import pytest
import requests

from journal import Archive, export
from tests.support.examples import KALMA
from tests.support.relay import Relay
from tests.support.server import TUONELA, Server

pytestmark = pytest.mark.slow

PROMISED_SECONDS = 5
WRITERS = 4
CALLERS = 24  # more than a server has threads, so that some have to queue
SET_UP = 3  # steps in KALMA


def until(condition, pause=0.02):
    deadline = monotonic() + 60
    while not (value := condition()):
        assert monotonic() < deadline, "it never happened"
        sleep(pause)
    return value


def new_session(database):
    with Archive(database) as archive:
        return archive.import_log(KALMA).session


def paragraphs(key):
    """Two steps in one request, so that half a write would show."""
    return [f"The tale of {key} begins.", f"The tale of {key} ends."]


def send(server, session, key, **options):
    move = {"text": "\n\n".join(paragraphs(key))}
    path = f"/sessions/{session}/moves"
    return server.request("POST", path, {"Idempotency-Key": key}, json=move, **options)


def stored(database, session):
    """The steps after set-up, read afresh from the events."""
    with Archive(database) as archive:
        return [step.text for step in archive.replay(session).steps[SET_UP:]]


class Writers:
    """Each sends move after move, and retries on the other server until it is acknowledged."""

    def __init__(self, servers, session):
        self.servers, self.session = servers, session
        self.acknowledged = {}  # the last step of each key
        self.setbacks = []
        self._enough = Event()

    @contextmanager
    def writing(self):
        with ThreadPoolExecutor(WRITERS) as pool:
            self._running = [pool.submit(self._write, number) for number in range(WRITERS)]
            try:
                yield self
            finally:
                self._enough.set()
        for each in self._running:
            each.result()

    def wait_for_moves(self):
        self._wait_for_more(self.acknowledged, 20)

    def wait_for_setbacks(self):
        self._wait_for_more(self.setbacks, WRITERS)

    def _wait_for_more(self, tally, more):
        goal = len(tally) + more
        until(lambda: len(tally) >= goal or any(each.done() for each in self._running))

    def _write(self, writer):
        for number in range(10_000):
            if self._enough.is_set():
                return
            key = f"move {writer}-{number}"
            self.acknowledged[key] = self._insist(key, writer + number)

    def _insist(self, key, turn):
        for attempt in range(600):
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                response = send(self.servers[(turn + attempt) % 2], self.session, key)
                if response.status_code == 201:
                    return response.json()["step"]
                assert response.status_code == 503, response.text
            self.setbacks.append(key)
            sleep(0.05)
        raise AssertionError(f"{key} was never acknowledged")


@pytest.fixture
def url(own_cluster):
    return own_cluster.create_database()


@pytest.mark.parametrize("victim", ["server", "postgres"])
def test_every_acknowledged_move_outlives_a_kill_exactly_once(own_cluster, url, victim):
    session = new_session(url)
    with Server(url) as one, Server(url) as other:
        with Writers([one, other], session).writing() as writers:
            for server in (one, other):
                writers.wait_for_moves()
                if victim == "server":
                    server.kill()
                    writers.wait_for_setbacks()
                    server.start()
                else:
                    own_cluster.crash()
                    writers.wait_for_setbacks()
                    own_cluster.start()
            writers.wait_for_moves()

        steps = writers.acknowledged
        keys = sorted(steps, key=steps.get)
        assert stored(url, session) == [text for key in keys for text in paragraphs(key)]
        assert [steps[key] for key in keys] == [SET_UP + 2 * n for n in range(1, len(keys) + 1)]
        with Archive(url) as archive:
            log = export(archive.replay(session))
        for server in (one, other):
            assert server.request("GET", f"/sessions/{session}/log").text == log
            [entry] = server.request("GET", "/sessions").json()
            assert entry["steps"] == SET_UP + 2 * len(keys)


@contextmanager
def crashed(cluster):
    cluster.crash()
    try:
        yield
    finally:
        cluster.start()


def frozen(cluster):
    return cluster.frozen()


@pytest.mark.parametrize("outage", [crashed, frozen])
def test_an_outage_is_a_prompt_503_and_service_resumes(own_cluster, url, outage):
    session = new_session(url)
    reads = ["/sessions", f"/sessions/{session}/state", "/search?q=tale"]
    with Server(url) as server, ThreadPoolExecutor(CALLERS) as pool:

        def call(number, **options):
            if number % 4 == 3:
                return send(server, session, "the move", **options)
            return server.request("GET", reads[number % 4], **options)

        # This leaves the server with some open connections, and short of others.
        assert all(call(number).ok for number in range(3))
        with outage(own_cluster):
            answers = list(pool.map(lambda n: call(n, timeout=PROMISED_SECONDS), range(CALLERS)))
        assert {(each.status_code, each.headers["Retry-After"]) for each in answers} == {(503, "2")}

        until(lambda: call(0).ok)
        assert [call(number).status_code for number in range(4)] == [200, 200, 200, 201]
    assert stored(url, session) == paragraphs("the move")


@pytest.mark.parametrize("how", ["hang up", "fall silent"])
def test_a_commit_whose_reply_was_lost_is_safe_to_retry(cluster, postgres_url, how):
    session = new_session(postgres_url)
    with Relay(cluster) as relay, Server(relay.url(postgres_url)) as server:
        relay.lose_next_commit_reply(how)
        assert send(server, session, "the move", timeout=PROMISED_SECONDS).status_code == 503
        assert stored(postgres_url, session) == paragraphs("the move")

        retried = until(lambda: send(server, session, "the move"))  # until it is not an error
        assert (retried.status_code, retried.json()["step"]) == (201, SET_UP + 2)
        assert send(server, session, "the next").json()["step"] == SET_UP + 4
    assert stored(postgres_url, session) == paragraphs("the move") + paragraphs("the next")


@pytest.mark.parametrize("moment", ["writing", "committed"])
def test_a_killed_import_leaves_the_whole_session_or_none(tmp_path, moment):
    database, log = tmp_path / "archive.db", tmp_path / "long.md"
    earlier = new_session(database)
    # More than SQLite's cache holds, so that pages reach the disk well before the commit.
    texts = [f"On night {n} the swan sang {'la' * 1_000}." for n in range(2_000)]
    log.write_text("\n\n".join([KALMA, *texts]))
    command = [*TUONELA, "import", "--database", database, log]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as importing:
        try:
            if moment == "writing":
                until(lambda: _size(tmp_path / "archive.db-wal") > 2**18, pause=0.001)
            else:
                until(lambda: len(_sessions(database)) == 2)
        finally:
            importing.kill()
    assert importing.returncode == -signal.SIGKILL

    with closing(connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    survivors = _sessions(database) - {earlier}
    assert [stored(database, each) for each in survivors] in ([], [texts])

    again = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    assert _sessions(database) == {earlier, again} >= survivors
    assert stored(database, again) == texts
    assert stored(database, earlier) == []


# Imports a log, and stops once the store has begun to take rows without checking for gaps.
STOPPED_IMPORT = """
import os, sys
from journal import Archive
from journal.store import sqlite

insert = sqlite._insert

def insert_and_stop(sql, rows):
    insert(sql, rows)
    if not sql.run("SELECT 1 FROM sqlite_master WHERE name = 'refuse_gap'"):
        if sys.argv[2] == "killed":
            os.kill(os.getpid(), 9)
        raise KeyboardInterrupt

sqlite._insert = insert_and_stop
with Archive(sys.argv[1]) as archive:
    archive.import_log(sys.stdin.read())
"""


@pytest.mark.parametrize(
    ("how", "signal_number"), [("killed", signal.SIGKILL), ("interrupted", signal.SIGINT)]
)
def test_a_long_commit_that_is_stopped_leaves_the_triggers_on(tmp_path, how, signal_number):
    database = tmp_path / "archive.db"
    earlier = new_session(database)
    before = _triggers(database)
    log = "\n\n".join([KALMA, *(f"Night {n} passes. {'la' * 300}" for n in range(6_000))])
    command = [sys.executable, "-c", STOPPED_IMPORT, database, how]

    stopped = subprocess.run(command, input=log, text=True, capture_output=True, check=False)
    assert stopped.returncode == -signal_number
    assert (_triggers(database), _sessions(database)) == (before, {earlier})

    with Archive(database) as archive:
        assert archive.import_log(log).created
    assert _triggers(database) == before


def _triggers(database):
    with closing(connect(database)) as connection:
        return set(connection.execute("SELECT sql FROM sqlite_master WHERE type = 'trigger'"))


def _size(path):
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def _sessions(database):
    with closing(connect(database)) as connection:
        return {id for (id,) in connection.execute("SELECT originator_id FROM stored_events")}
