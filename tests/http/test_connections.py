"""What a real server sends on one kept-alive connection."""

import json
import socket
from http.client import HTTPResponse
from types import SimpleNamespace

import pytest

from journal import Archive
from tests.support.server import Server
from tests.support.web import OWNER

pytestmark = pytest.mark.slow
LONG = "Snow falls on the salt road. " * 3_000


@pytest.fixture(scope="module")
def served(new_folder):
    database = str(new_folder() / "archive.db")
    with Archive(database) as archive:
        session = archive.start("Salt", "freeform").session
        archive.record(session, LONG)
    with Server(database) as server:
        yield server.port, f"/api/v1/sessions/{session}"


def sent(method, path, body=None, *headers):
    data = json.dumps(body) if body else ""
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {OWNER}"]
    lines += ["Content-Type: application/json", f"Content-Length: {len(data)}", *headers]
    return "\r\n".join([*lines, "", data]).encode()


def reply(connection, method):
    """Reads without a buffer, which would swallow the start of the next reply."""
    file = SimpleNamespace(makefile=lambda mode: connection.makefile(mode, buffering=0))
    response = HTTPResponse(file, method=method)
    response.begin()
    return response.status, b"".join(iter(lambda: response.read(4096), b""))


def test_replies_of_every_size_come_whole_and_in_order_even_if_asked_for_at_once(served):
    port, session = served
    requests = [
        ("POST", f"{session}/moves", {"text": "Dawn."}),
        ("HEAD", "/healthz"),
        ("GET", f"{session}/log"),
        ("GET", "/healthz"),
    ]
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        for _ in range(2):
            connection.sendall(b"".join(sent(*each) for each in requests))
            move, head, log, health = (reply(connection, method) for method, *_ in requests)
            assert (move[0], json.loads(move[1])["text"]) == (201, "Dawn.")
            assert head == (200, b"")
            assert LONG.strip().encode() in log[1]
            assert health == (200, b'{"status":"ok"}')


def test_a_connection_is_closed_when_its_caller_asks(served):
    with socket.create_connection(("127.0.0.1", served[0]), timeout=30) as connection:
        connection.sendall(sent("GET", "/healthz", None, "Connection: close"))
        assert reply(connection, "GET")[0] == 200
        assert connection.recv(1) == b""
