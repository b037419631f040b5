"""Blaming the one line that misspells a name, and not the many that spell it right."""

import re
from collections.abc import Sequence

from journal.errors import Problem
from journal.logfile.log import Entry
from journal.session.referee import Referee


def at_their_source(referee: Referee, entries: Sequence[Entry]) -> list[Problem]:
    """Join the errors about a name that a log only once writes as the table knows it."""
    errors = referee.errors
    for (usual, known), blamed in referee.misspelt.items():
        pattern = re.compile(rf"(?<!\w){re.escape(known)}(?!\w)", re.IGNORECASE)
        lines = [entry.line for entry in entries if pattern.search(entry.clause or "")]
        if len(lines) > 1 or len(blamed) < 2:
            continue
        where = "this line" if lines else "the header"
        cause = f"only {where} has “{known}”, and later lines have “{usual}”. Write one of them"
        errors = [error for error in errors if error not in blamed]
        errors.append(Problem(lines[0] if lines else 1, "LOG", f"{cause} everywhere"))
    return errors
