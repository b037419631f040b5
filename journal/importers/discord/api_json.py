"""A list of messages as Discord's own API gives them, which scripts and browser add-ons save."""

from datetime import datetime

from msgspec import Struct

from journal.importers.chat.message import Chat
from journal.importers.discord.json_export import SPOKEN, JsonEmbed, JsonPoll
from journal.importers.discord.messages import add_posts, hold_for_review
from journal.importers.discord.posts import Post, User, in_order
from journal.importers.parsing.decoding import decode_json
from journal.importers.parsing.timestamps import DateOrder, read_times

_THREAD_STARTER = 21


class _User(Struct):
    id: str | int = ""
    username: str = ""
    global_name: str | None = None
    discriminator: str | None = None
    bot: bool | None = None

    def read(self) -> User:
        name = self.global_name or self.username
        return User(name, str(self.id), self.discriminator or "", bool(self.bot))


class _File(Struct):
    filename: str | None = None
    name: str | None = None


class _Interaction(Struct):
    user: _User | None = None


class _Said(Struct, kw_only=True):
    """What a forwarded message has too."""

    author: _User | None = None
    content: str | None = None
    embeds: list[JsonEmbed] | None = None
    poll: JsonPoll | None = None
    attachments: list[_File] | None = None
    sticker_items: list[_File] | None = None
    mentions: list[_User] | None = None

    def read(self, id: str = "", time: datetime | None = None) -> Post:
        files = (*(self.attachments or ()), *(self.sticker_items or ()))
        return Post(
            id,
            time,
            (self.author or _User()).read(),
            self.content or "",
            [shown.read() for shown in (*(self.embeds or ()), self.poll) if shown],
            [each.filename or each.name or "" for each in files],
            [each.read() for each in self.mentions or ()],
        )


class _Snapshot(Struct):
    message: _Said


class _Record(_Said, kw_only=True):
    id: str | int
    channel_id: str | int = ""
    type: int = 0
    timestamp: str = ""
    reactions: list[_File] | None = None
    referenced_message: _Said | None = None
    interaction: _Interaction | None = None
    interaction_metadata: _Interaction | None = None
    message_snapshots: list[_Snapshot] | None = None


def read(data: bytes, order: DateOrder | None) -> Chat:
    # Pages that were fetched one after another may overlap.
    records = list({each.id: each for each in decode_json(data, list[_Record])}.values())
    channels = {str(each.channel_id) for each in records}
    chat = Chat("discord-api", "discord", channel=min(channels) if len(channels) == 1 else None)
    if len(channels) > 1:
        hold_for_review(chat, f"this file holds {len(channels)} channels, and some may be private")
    times = read_times([each.timestamp for each in records], chat, order)
    posts = sorted(map(_post, records, times), key=in_order)
    add_posts(chat, posts)
    return chat


def _post(record: _Record, time: datetime | None) -> Post:
    post = record.read(str(record.id), time)
    command, replied = record.interaction_metadata or record.interaction, record.referenced_message
    if asker := command.user if command else replied.author if replied else None:
        post.asker = asker.read()
    if record.message_snapshots:
        post.forwarded = record.message_snapshots[0].message.read()
    post.is_notice = str(record.type) not in SPOKEN or record.type == _THREAD_STARTER
    post.reactions = len(record.reactions or ())
    return post
