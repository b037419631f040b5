"""Who posts: people, the characters that they proxy through a webhook, and bots."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from journal.importers.discord import avrae, dice_maiden
from journal.importers.discord.posts import Post, User

# CSV and text have no BOT tag, so the bots that tables most often keep are known by name.
_BOTS = {avrae.NAME, dice_maiden.NAME, "Tupperbox", "PluralKit", "MEE6", "Dyno", "Carl-bot"}
_BOT_ACCOUNTS = {avrae.ACCOUNT, dice_maiden.ACCOUNT}
_PEOPLE_LOST_THEIR_NUMBERS = date(2024, 4, 1)
# PluralKit pads the second of two namesakes, and names that Discord would refuse, such as Clyde.
# HTML shows its hair space as an ordinary one.
_NAMESAKE = re.compile(r"\s\u17b5$")
_PADDING = re.compile(r"[\u200a\u17b5]|(?<=c) (?=lyde)", re.IGNORECASE)


class Authors:
    """Bots and webhooks both wear the BOT tag, but only a bot has a number."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.all = {post.author for post in posts}
        self._names: dict[str, set[str]] = defaultdict(set)
        for user in self.all:
            self._names[user.account].add(user.name)
        last = max((post.time.date() for post in posts if post.time), default=date.min)
        self._numbers_mean_bots = last >= _PEOPLE_LOST_THEIR_NUMBERS and not all(
            user.number for user in self.all
        )

    def is_bot(self, user: User) -> bool:
        if user.account in _BOT_ACCOUNTS or user.name in _BOTS:
            return True
        return user.is_numbered and (
            self._numbers_mean_bots if user.automated is None else user.automated
        )

    def is_webhook(self, user: User) -> bool:
        if user.automated is not None:
            return user.automated and not self.is_bot(user)
        return user.number == "0000" or bool(user.account and len(self._names[user.account]) > 1)

    def name(self, user: User) -> str:
        """A bot's is left as a file without ids has it."""
        as_written = user.automated is None and user.number and self.is_bot(user)
        if as_written:
            return f"{user.name}#{user.number}"
        return _PADDING.sub("", _NAMESAKE.sub(" (2)", user.name)) or user.name

    def account(self, user: User) -> str:
        """What keeps namesakes apart. One character may be proxied through several webhooks."""
        return "" if self.is_webhook(user) else user.account or user.number
