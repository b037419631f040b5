"""A list of messages as Discord's own API gives them, which scripts and browser add-ons save."""

from datetime import datetime

from msgspec import Struct

from journal.engine.step import ChatThread
from journal.importers.chat.message import Chat
from journal.importers.discord.json_export import SPOKEN, JsonEmbed, JsonPoll
from journal.importers.discord.messages import add_posts, hold_for_review
from journal.importers.discord.posts import Post, User, edit_time, in_order
from journal.importers.parsing.decoding import decode_json
from journal.importers.parsing.timestamps import DateOrder, read_times

_THREAD_CREATED, _THREAD_STARTER = 18, 21  # types of message
_PRIVATE_THREAD = 12  # a type of channel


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


class _Thread(Struct):
    id: str | int = ""
    name: str | None = None
    type: int = 0


class _Reference(Struct):
    channel_id: str | int = ""


class _Said(Struct, kw_only=True):
    """What a forwarded message has too."""

    author: _User | None = None
    content: str | None = None
    embeds: list[JsonEmbed] | None = None
    poll: JsonPoll | None = None
    attachments: list[_File] | None = None
    sticker_items: list[_File] | None = None
    mentions: list[_User] | None = None
    thread: _Thread | None = None  # that grew from it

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
    edited_timestamp: str | None = None
    reactions: list[_File] | None = None
    message_reference: _Reference | None = None
    referenced_message: _Said | None = None
    interaction: _Interaction | None = None
    interaction_metadata: _Interaction | None = None
    message_snapshots: list[_Snapshot] | None = None


def read(data: bytes, order: DateOrder | None) -> Chat:
    # Pages that were fetched one after another may overlap.
    records = list({each.id: each for each in decode_json(data, list[_Record])}.values())
    channels = {str(each.channel_id) for each in records}
    chat = Chat("discord-api", "discord", channel=min(channels) if len(channels) == 1 else None)
    threads, parents = _threads(records)
    if any(id in channels and thread.type == _PRIVATE_THREAD for id, thread in threads.items()):
        hold_for_review(chat, "this file holds a private thread")
    times = read_times([each.timestamp for each in records], chat, order)
    posts = list(map(_post, records, times))
    # A channel is told apart like a thread, unless the file shows that threads grew from it.
    apart = channels - parents if len(channels) > 1 else channels & threads.keys()
    for post, record in zip(posts, records, strict=True):
        # A thread has the id of the post that it grew from, and that post opens its scene.
        id = post.id if post.id in apart else str(record.channel_id)
        if id in apart:
            post.thread = ChatThread(id or "-", threads.get(id, _Thread()).name or "").written()
    add_posts(chat, sorted(posts, key=in_order))
    return chat


def _threads(records: list[_Record]) -> tuple[dict[str, _Thread], set[str]]:
    """The threads that these messages tell of, by id, and the channels that those grew from."""
    threads: dict[str, _Thread] = {}
    parents: set[str] = set()
    for record in records:
        here, there = str(record.channel_id), (record.message_reference or _Reference()).channel_id
        if record.type == _THREAD_STARTER:
            origin = record.referenced_message or _Said()
            threads.setdefault(here, origin.thread or _Thread())
            parents.add(str(there))
        elif record.thread:
            threads[str(record.thread.id)] = record.thread
            parents.add(here)
        elif record.type == _THREAD_CREATED:
            threads[str(there or record.id)] = _Thread(name=record.content)
            parents.add(here)
    # The first post of a forum's thread is in the thread itself.
    return threads, parents - threads.keys()


def _post(record: _Record, time: datetime | None) -> Post:
    post = record.read(str(record.id), time)
    command, replied = record.interaction_metadata or record.interaction, record.referenced_message
    if asker := command.user if command else replied.author if replied else None:
        post.asker = asker.read()
    if record.message_snapshots:
        post.forwarded = record.message_snapshots[0].message.read()
    post.is_notice = str(record.type) not in SPOKEN or record.type == _THREAD_STARTER
    post.edited = edit_time(record.edited_timestamp)
    post.reactions = len(record.reactions or ())
    return post
