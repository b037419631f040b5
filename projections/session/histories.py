"""A session's deeds, and the histories that they make under the session's own names."""

from msgspec.structs import replace

from journal.engine.names import fold_thing
from journal.session.replay import Replay
from projections.games import lens_of
from projections.model.deeds import Appeared, Believed, Deed, Told, accounts
from projections.model.history import History, histories_in


def deeds_of(replay: Replay) -> list[Deed]:
    """Each names an object exactly, even where the table spoke of it by its kind."""
    lens = lens_of(replay)
    deeds = [
        deed
        for moment in replay.moments()
        for deed in (*lens.deeds(replay, moment), *accounts(replay, moment))
    ]
    appeared = (deed for deed in deeds if isinstance(deed, Appeared))
    exact = {fold_thing(deed.kind): deed.thing for deed in appeared if deed.kind}
    for place, deed in enumerate(deeds):
        if isinstance(deed, Told | Believed) and (name := exact.get(fold_thing(deed.subject))):
            deeds[place] = replace(deed, subject=name)
    return deeds


def histories(replay: Replay) -> list[History]:
    return histories_in(replay.session, deeds_of(replay))
