"""Storing a campaign's links, splits and roles."""

from collections.abc import Callable, Sequence

from journal.campaign.aggregate import CampaignStream
from journal.campaign.repository import Campaigns
from journal.engine.decider import Event


def say(campaigns: Campaigns, campaign: str, decide: Callable[[], Sequence[Event]]) -> bool:
    decided: list[Event] = []

    def attempt(_: CampaignStream) -> list[Event]:
        decided[:] = decide()
        return decided

    campaigns.commit(campaigns.called(campaign), attempt)
    return bool(decided)
