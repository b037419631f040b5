"""Each unique item's history."""

from journal.games.prelude import events as e
from journal.games.prelude.state import PreludeTable
from journal.replay import Replay
from projections.histories import Account, History, Period
from projections.ids import id_of
from projections.story.text import story_text


def histories(replay: Replay) -> list[History]:
    found: dict[str, History] = {}
    name = replay.table.name
    for moment in replay.moments():
        before: PreludeTable = moment.before
        for event in moment.step.events:
            match event:
                case e.KindOffered(kind, True):
                    found[kind] = History(id_of(kind), kind, "in the cache", moment.number)
                    continue
                case e.ItemStruck(seat, kind) if kind in found:
                    found[kind].pass_to(moment, [], "struck", "trade")
                case e.ItemTaken(seat, kind, exact, _, how) if kind in found and how != "trade":
                    found[kind].pass_to(moment, [name(seat)], "held", how)
                    found[kind].also_called = exact if exact != kind else None
                case e.ItemGiven(seat, _, place, to):
                    if (kind := before.characters[seat].equipment[place].kind) not in found:
                        continue
                    holders, status = ([name(to)], "held") if to else ([], "lost")
                    found[kind].pass_to(moment, holders, status, "gift" if to else "loss")
                case _:
                    continue
            if words := story_text(moment.step.words):
                period = [Period(moment.number)]
                told = Account(moment.number, moment.step.id, name(seat), words, True, period)
                found[kind].accounts.append(told)
    return list(found.values())
