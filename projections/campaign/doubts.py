"""What the rest of its campaign has to say against steps that were just stored."""

from collections.abc import Callable

from journal import NotFound, Problem, Replay
from projections.campaign.campaign import Campaign
from projections.games import lens_of
from projections.model.deeds import Counted, Passed


def doubts(
    open_campaign: Callable[[str], Campaign], replay: Replay, after: int = 0
) -> list[Problem]:
    """About the steps that follow `after`. Most carry nothing, and the campaign is not opened."""
    if not replay.header.campaign or not _may_clash(replay, after):
        return []
    try:
        warnings = open_campaign(replay.header.campaign).ledger.warnings
    except NotFound:
        return []  # a what-if is in no campaign
    seated = replay.tables[after].roster
    return [
        Problem(None, "CAMPAIGN", each.message, each.step)
        for each in warnings
        if each.session == replay.session
        and (each.step > after if each.step else not after or not seated.find(each.character))
    ]


def _may_clash(replay: Replay, after: int) -> bool:
    if not after or replay.tables[after].roster is not replay.table.roster:
        return True
    deeds = (deed for each in replay.moments(after) for deed in lens_of(replay).deeds(replay, each))
    return any(
        (isinstance(each, Counted) and each.amount < 0)
        or (isinstance(each, Passed) and each.reason in ("gift", "loss"))
        for each in deeds
    )
