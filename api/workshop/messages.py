"""What a server and its worker say to each other, pickled, through a pair of pipes."""

import pickle
from typing import IO, NamedTuple


class Setup(NamedTuple):
    """The first message. It is no command line, where anyone could read its secrets."""

    database: str
    cache_megabytes: float
    owner_token: str | None


class Order(NamedTuple):
    """A request without its body, which the worker asks for as it reads."""

    environ: dict[str, str]


class Read(NamedTuple):
    size: int


class Stage(NamedTuple):
    name: str
    percent: int | None = None


class Answer(NamedTuple):
    body: bytes
    status: str
    headers: list[tuple[str, str]]


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
