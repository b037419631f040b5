"""Regular expressions for modules that every command loads, and few commands use."""

import re
from typing import cast


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but on first use. Each range of Unicode takes a millisecond to compile."""
    return cast(re.Pattern[str], _Deferred(source, flags))


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(*self._arguments), name)
        return found
