"""What a game of Kalma hands on. The next one starts with its own breath and traits."""

from collections.abc import Iterator

from journal.games.kalma import events as e
from journal.games.kalma.state import KalmaTable
from journal.games.kalma.terms import TRAITS
from journal.session.replay import Moment, Replay
from projections.games.kalma.changes import change
from projections.model.deeds import Appeared, Deed, Died, Noted, Passed, Told, at
from projections.model.player_text import story_text

_ON_THE_SHEET = {*TRAITS, "breath", "lost_stances", "near_goal", "status", "first_theft"}


def deeds(replay: Replay, moment: Moment) -> Iterator[Deed]:
    before: KalmaTable
    after: KalmaTable
    for event, before, after in replay.event_by_event(moment):
        match event:
            case e.MementoBrought(name, seat):
                bringer = after.roster.seats[seat].player if seat else None
                description = story_text(moment.step.words) or None
                yield Appeared(name, "unowned", bringer, description, **at(moment))
            case e.BowlChosen(name):
                yield Appeared(name, "bowl", **at(moment))
            case e.MementoTransferred(name) | e.MementoSacrificed(name):
                was, now = before.mementoes[name], after.mementoes[name]
                reason = event.reason if isinstance(event, e.MementoTransferred) else "sacrifice"
                how = now.status, reason, story_text(moment.step.words)
                yield Passed(name, was.holders, now.holders, *how, **at(moment))
            case e.AccountGiven(name, by, text=text):
                yield Told(by, name, "object", story_text(text), **at(moment))
            case e.CharacterDied(name):
                yield Died(name, **at(moment))
            case _ if (told := change(event, before, after)) and told.field in _ON_THE_SHEET:
                who = replay.table.roster.seats[told.seats[0]].name
                yield Noted(who, told.text, str(told.field), told.before, told.after, **at(moment))
