"""A worker's process, as its server sees it."""

import logging
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

from werkzeug.exceptions import InternalServerError

from api.workshop.messages import Answer, Order, Read, Setup, Stage, send


class Stopped(InternalServerError):
    description = (
        "The process that was doing this work was stopped, most likely for lack of memory. "
        "Nothing else was harmed, and it is safe to try again."
    )


class Worker:
    def __init__(self, setup: Setup) -> None:
        command = [sys.executable, "-P", "-m", "api.workshop"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._to = cast(IO[bytes], self._process.stdin)
        self._from = cast(IO[bytes], self._process.stdout)
        self._tell(setup)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def answer(self, order: Order, body: IO[bytes], report: Callable[[Stage], None]) -> Answer:
        self._tell(order)
        while True:
            match self._hear():
                case Answer() as answer:
                    return answer
                case Read(size):
                    self._tell(body.read(size))
                case Stage() as stage:
                    report(stage)
                case Exception() as error:
                    raise error

    def dismiss(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._to, self._from):
            with suppress(OSError):
                pipe.close()

    def _tell(self, message: object) -> None:
        with suppress(OSError):  # it has died, as `_hear` will find
            send(self._to, message)

    def _hear(self) -> object:
        try:
            return pickle.load(self._from)
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            logging.getLogger("tuonela").error("A worker died at its job, with status %d", status)
            raise Stopped from None
