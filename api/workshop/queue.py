"""Jobs wait their turn, and each is given a worker to itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition, Timer
from typing import IO, Any
from weakref import WeakSet

from werkzeug.exceptions import RequestTimeout, ServiceUnavailable

from api.workshop.messages import Answer, Order, Setup, Stage
from api.workshop.worker import Worker

_RETRY_SECONDS = 5
_IDLE_SECONDS = 600
_STARTING = Stage("Starting")


class Full(ServiceUnavailable):
    description = "The server is busy with other books and imports. Try again shortly."

    def get_headers(self, *_: Any, **__: Any) -> list[tuple[str, str]]:
        return [("Retry-After", str(_RETRY_SECONDS)), ("Tuonela-Queue", "full")]


@dataclass(eq=False)
class Job:
    ticket: str | None  # what its progress is asked for by
    link: str | None  # the id of the caller's, unless it is the owner
    order: Order
    body: IO[bytes]
    is_abandoned: Callable[[], bool]
    stage: Stage = _STARTING

    def reach(self, stage: Stage) -> None:
        """Work long enough to be counted stops if its caller has gone, unless it is a write."""
        self.stage = stage
        if stage.percent and self.order.environ["REQUEST_METHOD"] == "GET":
            self.confirm()

    def confirm(self) -> None:
        if self.is_abandoned():
            raise RequestTimeout("Nobody is waiting for this any more.")


class Workshop:
    """Workers are started when they are needed, and kept warm until they have long been idle."""

    def __init__(self, setup: Setup, workers: int, queue: int) -> None:
        self._setup, self._workers = setup, workers
        self.capacity = workers + queue
        self._share = max(workers, self.capacity // 4)  # for one link, so that others have room
        self._changed = Condition()
        self._jobs: list[Job] = []  # as they came, so the first few are those being done
        self._idle: dict[Worker, Timer] = {}
        self._started: WeakSet[Worker] = WeakSet()

    def do(self, job: Job) -> Answer:
        with self._turn(job), self._worker() as worker:
            return worker.answer(job.order, job.body, job.reach)

    def progress(self, ticket: str) -> list[dict[str, Any]]:
        with self._changed:
            places = list(enumerate(self._jobs, 1 - self._workers))
        return [
            {"stage": "Waiting", "percent": None, "place": place}
            if place > 0
            else {"stage": job.stage.name, "percent": job.stage.percent, "place": None}
            for place, job in places
            if job.ticket == ticket
        ]

    def close(self) -> None:
        """Before the archive closes, since only the last to close SQLite's file empties its log."""
        with self._changed:
            self._workers = self.capacity = 0
            for worker in self._started:
                worker.dismiss()

    @contextmanager
    def _turn(self, job: Job) -> Iterator[None]:
        with self._changed:
            own = sum(each.link == job.link for each in self._jobs) if job.link else 0
            if len(self._jobs) >= self.capacity or own >= self._share:
                raise Full
            self._jobs.append(job)
        try:
            with self._changed:
                while job not in self._jobs[: self._workers]:
                    self._changed.wait(1)
                    job.confirm()
            yield
        finally:
            with self._changed:
                self._jobs.remove(job)
                self._changed.notify_all()

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        worker = self._warmest()
        try:
            yield worker
        except BaseException:
            worker.dismiss()
            raise
        self._rest(worker)

    def _warmest(self) -> Worker:
        with self._changed:
            while self._idle:
                worker, timer = self._idle.popitem()
                timer.cancel()
                if worker.is_alive:
                    return worker
                worker.dismiss()
            self._started.add(worker := Worker(self._setup))
            return worker

    def _rest(self, worker: Worker) -> None:
        with self._changed:
            timer = self._idle[worker] = Timer(_IDLE_SECONDS, self._retire, [worker])
            timer.daemon = True
            timer.start()

    def _retire(self, worker: Worker) -> None:
        """Only a process that ends gives back all that a long book took."""
        with self._changed:
            if self._idle.pop(worker, None):
                worker.dismiss()
