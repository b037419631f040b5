"""A real server with one worker, which a test holds still with SIGSTOP to keep a job in hand."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from journal import Archive
from tests.http.test_access import LOG, SECRETS, readable, token
from tests.support.server import Server, processes, until
from tests.support.web import OWNER, Caller

pytestmark = pytest.mark.slow

BOOK = "/campaigns/Ours/book"
QUEUE = 9  # more than the threads that a server has for other requests
BIG = LOG.format(title="Big") + f"\nWind.{' ' * 1_000}\n" * 1_100


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    database = str(tmp_path_factory.mktemp("workers") / "archive.db")
    options = ("--workers", "1", "--queue", str(QUEUE))
    with Archive(database) as archive, Server(database, *options) as server:
        server.in_thread = Caller.owning(archive)
        server.session = server.in_thread.imported(LOG.format(title="Ours"))
        yield server


def warm_worker(server):
    assert server.request("GET", BOOK).status_code == 200
    [worker] = server.workers()
    return worker


def progress(server, key, headers=None):
    return server.request("GET", f"/jobs?job={key}", headers).json()


def test_a_worker_answers_as_the_server_would(server):
    api, session = server.in_thread, server.session
    reader = token(api, "reader", campaign="Ours")
    asked = [
        (OWNER, "GET", BOOK, 200),
        (OWNER, "HEAD", BOOK, 200),
        (reader, "GET", f"{BOOK}?format=html", 200),
        (reader, "GET", f"{session}/publication?format=vault", 200),
        (reader, "GET", f"{session}/book?format=epub&as=Rumi", 403),
        (reader, "GET", "/campaigns/Ours/draft", 403),
        (OWNER, "GET", "/campaigns/Ours/characters/Rumy/narrative", 404),
        (OWNER, "GET", f"{BOOK}?scenes=9-2", 422),
    ]
    for secret, method, path, status in asked:
        bearer = {"Authorization": f"Bearer {secret}"}
        ours, theirs = server.request(method, path, bearer), api.request(method, path, bearer)
        assert (ours.status_code, ours.content) == (status, theirs.data), path
        assert dict(theirs.headers).items() <= dict(ours.headers).items(), path
        assert secret == OWNER or not SECRETS.search(readable(ours.content)), path


def test_a_big_upload_reaches_its_worker_whole(server):
    def post(path, log):
        return server.request("POST", path, {"Content-Type": "text/markdown"}, data=log.encode())

    wrong = BIG + "\n@Nobody plays Jh red\n"
    refused = post("/sessions", wrong)
    assert (refused.status_code, refused.json()) == (422, server.in_thread.post_log(wrong).json)
    assert post("/checks?job=mine", BIG).json()["ok"]
    stored = post("/sessions?job=mine", BIG)
    assert stored.status_code == 201
    log = server.in_thread.get(stored.headers["Location"].removeprefix("/api/v1") + "/log").text
    assert log.count("Wind.") == 1_100


def test_a_full_queue_holds_up_nothing_else_and_a_death_costs_one_job(server):
    other = {"Authorization": f"Bearer {token(server.in_thread, 'archivist', campaign='Ours')}"}
    os.kill(worker := warm_worker(server), signal.SIGSTOP)
    with ThreadPoolExecutor(QUEUE) as pool:
        try:
            books = []
            for key in range(QUEUE):
                books.append(pool.submit(server.request, "GET", f"{BOOK}?job={key}"))
                until(lambda key=key: progress(server, key))
            with socket.create_connection(("127.0.0.1", server.port)) as impatient:
                request = f"GET /api/v1{BOOK}?job=last HTTP/1.1\r\nAuthorization: Bearer {OWNER}"
                impatient.sendall(f"{request}\r\nHost: localhost\r\n\r\n".encode())
                last = until(lambda: progress(server, "last"))
                assert last == [
                    {"state": "waiting", "stage": "Waiting", "percent": None, "place": QUEUE}
                ]
                assert progress(server, 0)[0]["place"] is None
                assert progress(server, 0, other) == []

                full = server.request("GET", BOOK)
                assert (full.status_code, full.headers["Retry-After"]) == (503, "5")
                assert "busy with other books" in full.json()["detail"]
                assert server.request("GET", f"{server.session}/book").status_code == 200
                assert server.request("POST", "/checks", data=b"Rain.").status_code == 200
            until(lambda: not progress(server, "last"))
        finally:
            os.kill(worker, signal.SIGKILL)
    lost, *rest = (each.result() for each in books)
    assert (lost.status_code, "lack of memory" in lost.json()["detail"]) == (500, True)
    assert {each.status_code for each in rest} == {200}


def test_one_link_cannot_fill_the_queue(server):
    one, other = (
        {"Authorization": f"Bearer {token(server.in_thread, 'reader', campaign='Ours')}"}
        for _ in "ab"
    )
    os.kill(worker := warm_worker(server), signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            books = []
            for key, link in enumerate([one, one, other]):
                books.append(pool.submit(server.request, "GET", f"{BOOK}?job={key}", link))
                until(lambda key=key, link=link: progress(server, key, link))
            assert server.request("GET", BOOK, one).headers["Tuonela-Queue"] == "full"
        finally:
            os.kill(worker, signal.SIGCONT)
    assert {each.result().status_code for each in books} == {200}


def test_workers_die_with_their_server(server):
    worker = str(warm_worker(server))
    server.kill()
    until(lambda: all(pid != worker or "Z" in state for pid, state in processes("pid", "stat")))
