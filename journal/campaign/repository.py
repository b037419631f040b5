"""The streams that are campaigns', found by name."""

from msgspec.structs import replace

from journal.campaign.aggregate import CampaignStream, WhoIsWho
from journal.campaign.events import CampaignOpened
from journal.engine.names import fold
from journal.errors import Damaged
from journal.streams.named import NamedStreams


class Campaigns(NamedStreams[CampaignStream]):
    def called(self, name: str) -> CampaignStream:
        return self.named(fold(name), CampaignOpened(name))

    def who_is_who(self, name: str, *, public: bool) -> WhoIsWho:
        """Past some damage, a link or a picture may have been taken back, so readers get none."""
        try:
            stream = self.named(fold(name), CampaignOpened(name), salvage=True)
        except Damaged:
            return WhoIsWho(is_damaged=True)
        if not stream.damage:
            return stream.who_is_who
        return replace(WhoIsWho() if public else stream.who_is_who, is_damaged=True)
