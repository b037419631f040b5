"""The one afterword of a story that runs through a campaign."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import to_builtins

from projections.campaign.campaign import Campaign
from projections.campaign.identities import Identity
from projections.model.history import History
from projections.story.afterword import (
    belongings,
    last_count,
    memorial,
    rival_histories,
    whereabouts,
)
from projections.story.document import Chapter, Passage
from projections.story.keys import about
from projections.story.voice import people

_TIES = {"bond": "bound to", "rivalry": "at odds with"}


def of_character(
    campaign: Campaign, who: Identity, histories: Mapping[Identity, History]
) -> list[Chapter]:
    untold = [
        history
        for each, history in histories.items()
        if not history.accounts and each not in campaign.ledger.common
    ]
    passages = [*_memorial(campaign, who), *_partings(who, untold)]
    return [*[Chapter(None, passages)] * bool(passages), *_histories(histories.values())]


def of_everyone(campaign: Campaign) -> list[Chapter]:
    cast = (each for each in campaign.ledger.sheets if each.role == "character")
    memorials = (Chapter(who.name, list(_memorial(campaign, who))) for who in cast)
    told = _histories(campaign.ledger.histories.values())
    return [*(each for each in memorials if each.passages), *told]


def _histories(histories: Iterable[History]) -> list[Chapter]:
    """Things, and then events."""
    told = (each for each in histories if any(account.text for account in each.accounts))
    return [rival_histories(to_builtins(h)) for h in sorted(told, key=lambda h: h.about == "event")]


def _memorial(campaign: Campaign, who: Identity) -> Iterator[Passage]:
    sheet = campaign.sheet(who.name)
    dead = sheet["death"] is not None
    ties = [
        f"{label} {people(list(dict.fromkeys(others)))}"
        for kind, label in _TIES.items()
        if (others := [n for tie in sheet["ties"] if tie["kind"] == kind for n in tie["with"]])
    ]
    facts = [
        f"{'was' if dead else 'is'} {' but '.join(ties)}" * bool(ties),
        belongings(sheet["items"], dead=dead),
        last_count(sheet["counters"], past=dead),
    ]
    if any(facts):
        yield about("memorial", memorial(who.name, filter(None, facts)), sheet["changes"])


def _partings(who: Identity, histories: list[History]) -> Iterator[Passage]:
    """Where their other things went."""
    for history in histories:
        if history.transfers and who.name not in history.holders:
            told = to_builtins(history)
            yield about("whereabouts", whereabouts(told, named=True), told["transfers"])
