"""What a prelude hands on: its items, ties, rerolls and skill points."""

from collections.abc import Iterator
from typing import Literal

from journal.games.prelude import events as e
from journal.games.prelude.state import Item, PreludeTable, Tie
from journal.session.replay import Moment, Replay
from projections.games.prelude.changes import change
from projections.model.deeds import Appeared, Counted, Deed, Noted, Passed, Tied, at
from projections.model.player_text import story_text

_COUNTERS = {"rerolls": "rerolls", "skill_points": "skill points"}


def deeds(replay: Replay, moment: Moment) -> Iterator[Deed]:
    before: PreludeTable = moment.before
    after: PreludeTable = moment.after
    name, words = replay.table.name, story_text(moment.step.words)

    def passed(item: Item, giver: str | None, holder: str | None, reason: str) -> Passed:
        givers, holders = ((name(seat),) if seat else () for seat in (giver, holder))
        common = item.name == item.kind and item.kind in (*after.general, e.UNNAMED)
        status = "held" if holder else "lost"
        return Passed(item.name, givers, holders, status, reason, words, common, **at(moment))

    for event in moment.step.events:
        match event:
            case e.CountChanged(seat, what, amount) if what in _COUNTERS:
                yield Counted(name(seat), _COUNTERS[what], amount, **at(moment))
            case e.OptionsSpent(seat, on) if told := change(event, before, after):
                yield Noted(name(seat), told.text, "background", None, on, **at(moment))
            case e.KindOffered(kind, True):
                exact = _taken_as(replay, kind)
                listed_as = None if exact == kind else kind
                yield Appeared(exact, "in the cache", None, words or None, listed_as, **at(moment))
            case e.ItemStruck(_, kind) if kind in before.unique_left:
                yield Passed(kind, (), (), "struck", "trade", words, **at(moment))
            case e.ItemTaken(seat, kind, exact, _, how):
                yield passed(Item(kind, exact), None, seat, how)
            case e.ItemGiven(seat, _, place, to):
                item = before.characters[seat].equipment[place]
                yield passed(item, seat, to, "gift" if to else "loss")
    if after.ties is not before.ties:
        for number, tie in enumerate(after.ties):
            if tie not in before.ties[number : number + 1]:
                sort: Literal["bond", "rivalry"] = "bond" if tie.kind == "vinculum" else "rivalry"
                views = tuple((name(seat), story_text(text)) for seat, text in _views(tie))
                yield Tied(number, sort, tuple(map(name, tie.seats)), views, **at(moment))


def _taken_as(replay: Replay, kind: str) -> str:
    """The exact name that a unique item has been given by the replay's step, or else its kind."""
    if kind not in replay.table.unique_left:
        for step in replay.steps[: replay.step]:
            for event in step.events:
                match event:
                    case e.ItemTaken(_, taken, exact, _, how) if taken == kind and how != "trade":
                        return exact
    return kind


def _views(tie: Tie) -> list[tuple[str, str]]:
    """Whoever has given no view of their own is heard in the words that they made the tie with."""
    own = [(seat, text) for (seat, _), text in tie.views.items() if text]
    heard = {seat for seat, _ in own}
    return [*(each for each in tie.story if each[0] not in heard), *own]
