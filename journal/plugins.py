"""Games, lenses, importers and book formats are found by entry points, the built-in ones too."""

import logging
import traceback
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import Generic, TypeVar

from journal.errors import Conflict

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Plugins(Mapping[str, T], Generic[T]):
    """One instance of each class in a group, made when it is first asked for.

    A plugin that fails to load is left out, so that it breaks nothing else. The log says where it
    failed, and so does whatever needed it.
    """

    def __init__(self, group: str) -> None:
        self._group = group
        self._loaded: dict[str, T | Exception] = {}

    def __getitem__(self, name: str) -> T:
        if isinstance(plugin := self._load(name), Exception):
            raise KeyError(name)
        return plugin

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._points if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def names(self) -> list[str]:
        """List the declared names without loading any plugin."""
        return list(self._points)

    def why_missing(self, name: str) -> str:
        """Finish a sentence that says why a plugin is missing.

        An error's own text may name paths, so that is only logged.
        """
        if name in self._points and isinstance(error := self._load(name), Exception):
            return f"is installed, but failed to load with {type(error).__name__}"
        return "is not installed"

    def require_loadable(self, name: str) -> None:
        """Raise `Conflict` if a plugin is installed but broken, and so not merely unknown."""
        if name in self._points and name not in self:
            raise Conflict(f"“{name}” {self.why_missing(name)}. Mend or upgrade its package")

    def _load(self, name: str) -> T | Exception:
        if name not in self._loaded:
            point = self._points[name]
            try:
                self._loaded.setdefault(name, point.load()())
            except Exception as error:
                self._loaded.setdefault(name, error)
                _log_failure(point, error)
        return self._loaded[name]

    @cached_property
    def _points(self) -> dict[str, EntryPoint]:
        points = _installed().select(group=self._group)
        return {point.name: point for point in sorted(points, key=lambda point: point.name)}


@cache
def _installed() -> EntryPoints:
    points = entry_points()
    # Python 3.11 groups them in a dictionary.
    groups = (group for group in points.groups if group.startswith("tuonela."))
    return EntryPoints(point for group in groups for point in points.select(group=group))


def _log_failure(point: EntryPoint, error: Exception) -> None:
    place = traceback.extract_tb(error.__traceback__)[-1]
    package = point.dist.name if point.dist else point.value
    _log.warning(
        "“%s”, of the package %s, cannot be loaded: %s: %s (%s, line %s)",
        *(point.name, package, type(error).__name__, error, place.filename, place.lineno),
    )
