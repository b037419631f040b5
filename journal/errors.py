"""Everything that can go wrong, said so that a player understands it."""

from collections.abc import Collection, Iterable
from typing import Any, Self

from msgspec import UNSET, Struct, UnsetType

from journal.advice import Advice


class Problem(Struct, frozen=True):
    """An error, a flag or a warning, and where it arose."""

    line: int | None
    rule: str
    message: str
    step: int | None = None
    advice: Advice | UnsetType = UNSET  # the part of the message that a page words differently

    @classmethod
    def advising(cls, line: int | None, rule: str, cause: str, advice: Advice) -> Self:
        return cls(line, rule, f"{cause} {advice.text}", advice=advice)

    def __str__(self) -> str:
        if not self.line and self.rule in ("LOG", "INPUT"):
            return self.message
        place = f"line {self.line}: " if self.line else ""
        return f"{place}{self.rule} {self.message}"


class TuonelaError(Exception):
    """The base of every error that is not a bug. Its text is meant for the user."""

    advice: Advice | None = None  # the part of the text that a page words differently

    def with_advice(self, advice: Advice) -> Self:
        self.advice = advice
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the error with its attributes, whatever a subclass's `__init__` takes."""
        return _rebuild, (type(self), self.args), vars(self)


def _rebuild(kind: type[TuonelaError], args: tuple[Any, ...]) -> TuonelaError:
    return kind.__new__(kind, *args)


class Refused(TuonelaError):
    """A log or move was turned down, and nothing was stored."""

    def __init__(
        self, problems: Iterable[Problem], hint: str = "", warnings: Iterable[Problem] = ()
    ) -> None:
        self.warnings = tuple(warnings)
        self.problems = tuple(problems)
        self.hint = hint
        super().__init__("\n".join([*map(str, self.problems), hint]).strip())


class TooLarge(Refused):
    """The input is over one of the limits."""

    def __init__(self, message: str) -> None:
        super().__init__([Problem(1, "LIMIT", message)])


class NotFound(TuonelaError):
    """There is no such session, step, character or memento."""


class Forbidden(TuonelaError):
    """The caller may not do this."""


class Conflict(TuonelaError):
    """The request contradicts what is stored."""


class Stale(Conflict):
    """The session has moved on from the version that the caller expected."""


class Cancelled(Conflict):
    def __init__(self) -> None:
        super().__init__("The job was cancelled")


class QueueFull(TuonelaError):
    def __init__(self) -> None:
        super().__init__("The server is busy with other books and imports. Try again shortly.")


class Stopped(TuonelaError):
    def __init__(self) -> None:
        super().__init__(
            "The process that was doing this work was stopped, most likely for lack of memory. "
            "Nothing else was harmed, and it is safe to try again."
        )


class Unavailable(TuonelaError):
    """The database cannot be used just now."""


class DiskFull(Unavailable):
    """The database has no room to write. It can still be read."""


class Behind(DiskFull):
    """The disk is too full to index some sessions, so a result would be incomplete."""

    def __init__(self) -> None:
        super().__init__(
            "The database's disk is full, so sessions that changed lately would be left out. "
            "Free some space on it, and try again"
        )


class Unscrubbed(Unavailable):
    """A purge has committed, but what it erased is still in the database's own files."""

    def __init__(self, cause: Unavailable) -> None:
        super().__init__(
            "The purge is not finished. Tuonela no longer shows the words, but they are still in "
            f"the database's files. {cause}. Then give the same command again, with the id if it "
            "was for a whole session"
        )


class Corrupt(Unavailable):
    """The database's own file is damaged, and not just a row in it."""


class Damaged(TuonelaError):
    """Something stored cannot be read. The cause may quote it, but anyone may read the notice."""

    def __init__(self, cause: str = "", *, notice: str = "") -> None:
        super().__init__(f"{cause} {notice}".strip())
        self.notice = notice or "Something that is stored is damaged. An archivist can see what."


def refusal(message: str, line: int | None = 1, rule: str = "LOG") -> Refused:
    return Refused([Problem(line, rule, message)])


def check_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise refusal(f"“{given}” is no {what}; choose from {', '.join(choices)}", None, "INPUT")
