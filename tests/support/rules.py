"""Given, when, then: testing any game's rules through its notation.

    given(LOG).when("@Harold buys open").then(BreathTaken(...), StanceBought(...))
    given(LOG).when("@Harold dies").then_breaks("K14")

`given` and `after` insist that their lines are legal, so a test cannot pass on a faulty set-up.
"""

from dataclasses import dataclass

import pytest

from journal import Refused, check
from journal.engine.table.events import BreachFlagged
from journal.logfile.log import read_entries
from journal.session.referee import Referee


def given(log):
    """The table at the end of a legal log, header included."""
    replay = check(log).replay
    return Given(replay.game, replay.table)


@dataclass(frozen=True)
class Given:
    game: object
    table: object

    def when(self, *lines, chance=None):
        referee = Referee(self.game, self.table, chance)
        referee.take_all(read_entries("\n".join(lines)))
        return When(referee)

    def after(self, *lines, breaking=()):
        """The table after more lines, which break just the rules named and are kept as played."""
        played = self.when(*lines)
        played.then_breaks(*breaking)
        return Given(self.game, played.table)


@dataclass(frozen=True)
class When:
    referee: Referee

    @property
    def table(self):
        return self.referee.table

    @property
    def steps(self):
        return self.referee.steps

    @property
    def events(self):
        """Every event but the flags, in order."""
        events = (event for step in self.steps for event in step.events)
        return [event for event in events if not isinstance(event, BreachFlagged)]

    @property
    def reminders(self):
        return [warning.rule for warning in self.referee.warnings]

    def then(self, *events):
        """The lines are legal, and cause exactly these events in this order."""
        return self.then_breaks().as_played(*events)

    def then_breaks(self, *rules):
        """The lines are refused under exactly these rules, or flagged under them if as played."""
        self.referee.verdict(as_played=True)
        flags = [flag for step in self.steps for flag in step.flags]
        _same([flag.rule for flag in flags], list(rules), flags)
        if rules:
            with pytest.raises(Refused) as refused:
                self.referee.verdict(as_played=False)
            _same([problem.rule for problem in refused.value.problems], list(rules))
        else:
            self.referee.verdict(as_played=False)
        return self

    def as_played(self, *events):
        """Kept as played, the lines cause exactly these events in this order."""
        _same(self.events, list(events))
        return self

    def then_unreadable(self, rule="LOG", saying=""):
        """The line is refused even as played."""
        with pytest.raises(Refused) as refused:
            self.referee.verdict(as_played=True)
        _same([problem.rule for problem in refused.value.problems], [rule], refused.value)
        assert saying in refused.value.problems[0].message, refused.value


def _same(found, expected, detail=""):
    # pytest explains failed assertions only in test modules.
    assert found == expected, f"\nexpected {expected}\n   found {found}\n{detail}"
