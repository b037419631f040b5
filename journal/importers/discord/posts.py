"""A Discord post, whichever format it came in."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import PurePosixPath

from msgspec import Struct

from journal.importers.parsing.timestamps import instant

FORWARDED = "((forwarded))"


class User(Struct, frozen=True, gc=False, cache_hash=True):
    """`number` is the 1234 of `name#1234`. `automated` is Discord's BOT tag, if the file says."""

    name: str
    account: str = ""
    number: str = ""
    automated: bool | None = None

    @classmethod
    def tagged(cls, tag: str, account: str = "") -> "User":
        name, _, number = tag.rpartition("#")
        if name and len(number) == 4 and number.isdigit():
            return cls(name, account, number)
        return cls(tag, account)

    @property
    def is_numbered(self) -> bool:
        return bool(self.number.strip("0"))


class Embed(Struct):
    author: str = ""
    title: str = ""
    body: list[str] = []  # its description, each field's name and value, and its footer
    picture: str = ""

    @property
    def words(self) -> list[str]:
        return list(filter(None, (self.author, self.title, *self.body)))


class Post(Struct):
    """`asker` ran the command that this answers, or wrote the post that it replies to."""

    id: str
    time: datetime | None
    author: User
    content: str = ""
    embeds: list[Embed] = []
    files: list[str] = []
    mentions: list[User] = []
    asker: User | None = None
    forwarded: "Post | None" = None
    is_notice: bool = False
    reactions: int = 0
    thread: str = ""
    edited: datetime | None = None

    def parts(self) -> Iterator[str]:
        """All its text, whoever's words they are."""
        if self.content:
            yield self.content
        if self.forwarded:
            yield from (FORWARDED, *self.forwarded.parts())
        for embed in self.embeds:
            yield from (*embed.words, *attached([embed.picture]))
        yield from attached(self.files)


def attached(names: Iterable[str]) -> Iterator[str]:
    """Only the name: the addresses expire, and are never fetched."""
    for name in filter(None, names):
        yield f"((attached: {PurePosixPath(name.partition('?')[0]).name}))"


def edit_time(written: str | None) -> datetime | None:
    """Both JSON formats write it in ISO 8601, or leave it null."""
    try:
        return datetime.fromisoformat(written or "")
    except ValueError:
        return None


def in_order(post: Post) -> tuple[int, str]:
    """Ids rise with time."""
    return len(post.id), post.id


def oldest_first(posts: list[Post]) -> list[Post]:
    """An export can be made in reverse. Most steps decide, since clocks go back in autumn."""
    times = [instant(each.time) for each in posts if each.time]
    return posts[::-1] if sum((a > b) - (a < b) for a, b in pairwise(times)) > 0 else posts
