"""The program that a worker runs. Each request passes the same guards as it did in the server."""

import gc
import os
import pickle
import signal
import sys
from functools import cache, partial
from io import BufferedReader, RawIOBase
from queue import SimpleQueue
from threading import Thread
from typing import Any

from flask import Flask
from werkzeug.test import run_wsgi_app

from api.app import create_app
from api.http.jobs import REPORT
from api.server import start_logging
from api.workshop.messages import Answer, Order, Read, Setup, send
from journal import Archive, TuonelaError

_BYTES_AT_ONCE = 2**20


class _Server:
    """The other end of standard input and output."""

    def __init__(self) -> None:
        self.tell = partial(send, os.fdopen(os.dup(1), "wb"))
        os.dup2(2, 1)  # so that what a library prints is not taken for a message
        self._heard: SimpleQueue[Any] = SimpleQueue()
        self.hear = self._heard.get
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """The pipe closes however the server ends, and that ends this process, even in a job."""
        try:
            while True:
                self._heard.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)


class _Body(RawIOBase):
    def __init__(self, server: _Server) -> None:
        self._server = server

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._server.tell(Read(len(buffer)))
        data: bytes = self._server.hear()
        buffer[: len(data)] = data
        return len(data)


@cache
def _application(setup: Setup) -> Flask:
    archive = Archive(setup.database, cache_megabytes=setup.cache_megabytes)
    return create_app(archive, setup.owner_token)


def _answer(app: Flask, order: Order, server: _Server) -> Answer:
    environ = order.environ | {
        "wsgi.input": BufferedReader(_Body(server), _BYTES_AT_ONCE),
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        REPORT: server.tell,
    }
    chunks, status, headers = run_wsgi_app(app, environ, buffered=True)
    return Answer(b"".join(chunks), status, headers.to_wsgi_list())


def _work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    gc.set_threshold(100_000)  # as the command does
    start_logging()
    server = _Server()
    setup = server.hear()
    while True:
        order = server.hear()
        try:
            server.tell(_answer(_application(setup), order, server))
        except TuonelaError as error:  # the archive would not open
            server.tell(error)


if __name__ == "__main__":
    _work()
