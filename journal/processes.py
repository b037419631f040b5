"""Calling a function in another process, which can be stopped without harming anything else."""

import gc
import logging
import os
import pickle
import signal
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import RLock, Thread
from typing import Any, Self, TypeVar, cast

from journal.errors import Stopped

T = TypeVar("T")

_IDLE_SECONDS = 600  # only a process that ends gives back all the memory that a long book took
_WATCH_SECONDS = 0.1

# Without psutil or pgrep, loky kills a worker but not its children. Ours end with their parents.
warnings.filterwarnings("ignore", "Failed to kill subprocesses", module="loky")

_parent: Connection  # set in a worker


class Worker:
    """One process, which starts when it is needed and ends when it has long been idle.

    A death breaks a whole loky executor, so each worker has an executor to itself.
    """

    def __init__(self, prepare: Callable[[], None] | None = None) -> None:
        self._prepare = prepare
        self._lock = RLock()
        self._executor: Any = None
        self._pipe: Connection  # made with each executor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def call(
        self, function: Callable[[], T], watch: Callable[[list[Any]], None] | None = None
    ) -> T:
        """Return or raise what the function does. Raise `Stopped` if the process dies.

        Several times a second, `watch` is given what the function has sent with `tell_parent`.
        If `watch` raises an exception, the process is stopped.
        """
        future, pipe = self._submit(pickle.dumps(function))
        try:
            while not future.done():
                wait([future], _WATCH_SECONDS)
                messages = _drain(pipe)
                if watch and not future.done():
                    watch(messages)
        except BaseException:
            self.stop()
            raise
        try:
            return cast(T, future.result())
        except (BrokenExecutor, MemoryError) as error:
            logging.getLogger("tuonela").error("A worker died at its job: %s", error)
            self.stop()
            raise Stopped from None

    def stop(self) -> None:
        """Kill the process and wait for it. A later call starts another."""
        with self._lock:
            if self._executor:
                self._executor.shutdown(kill_workers=True)
                self._executor = None

    def _submit(self, pickled: bytes) -> tuple[Future[Any], Connection]:
        from loky import ProcessPoolExecutor  # slow to load, and most commands start no worker

        with self._lock:
            if self._executor:
                with suppress(BrokenExecutor):  # it died while it was idle
                    _drain(self._pipe)
                    return self._executor.submit(_call, pickled), self._pipe
                self.stop()
            # Otherwise a new process would import modules from the current folder.
            os.environ.setdefault("PYTHONSAFEPATH", "1")
            self._pipe, theirs = Pipe()
            self._executor = ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, initializer=_start, initargs=(theirs, self._prepare)
            )
            return self._executor.submit(_call, pickled), self._pipe


def tell_parent(message: object) -> None:
    """Send a message from a worker's function to the `watch` of its caller."""
    _parent.send(message)


def _drain(pipe: Connection) -> list[Any]:
    messages = []
    with suppress(EOFError, OSError):  # the process has gone, as its future will say
        while pipe.poll():
            messages.append(pipe.recv())
    return messages


def _start(parent: Connection, prepare: Callable[[], None] | None) -> None:
    global _parent
    _parent = parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    gc.set_threshold(100_000)  # as the command line does
    Thread(target=_end_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _end_with_parent() -> None:
    """Exit when the parent does. It never writes to the pipe, which closes however it ends."""
    with suppress(OSError):
        _parent.poll(None)
    os._exit(1)


def _call(pickled: bytes) -> Any:
    """Unpickle a function and call it.

    Unpickling may open an archive. If that failed inside loky, it would look like a dead worker.
    """
    return pickle.loads(pickled)()
