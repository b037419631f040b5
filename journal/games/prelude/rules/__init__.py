"""P1 to P17. Importing each module enters its rules in the rulebook."""

from journal.games.prelude.rules import closing, effects, rounds  # noqa: F401
from journal.games.prelude.rules.rounds import rulebook

__all__ = ["rulebook"]
