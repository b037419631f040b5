"""The callbacks through which long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, and total
Stages = Callable[[str], Progress]  # names the next stage of the work, and gives its `Progress`


def quietly(done: int, total: int) -> None:
    pass


def unreported(stage: str) -> Progress:
    return quietly
