"""How long work tells of its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, and total


def quietly(done: int, total: int) -> None:
    pass
