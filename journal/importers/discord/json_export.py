"""DiscordChatExporter's JSON."""

from datetime import datetime
from functools import lru_cache

from msgspec import Struct

from journal.importers.chat.message import Chat, cut_off
from journal.importers.discord.messages import (
    add_posts,
    as_one_thread,
    hold_for_review,
    hold_if_private,
)
from journal.importers.discord.posts import Embed, Post, User, edit_time, in_order
from journal.importers.discord.words import readable
from journal.importers.parsing.decoding import decode_json
from journal.importers.parsing.timestamps import DateOrder, read_times

SPOKEN = {"Default", "Reply", "0", "19", "20", "21", "23"}
_PRIVATE_CHANNELS = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")


class _User(Struct, rename="camel", frozen=True, gc=False):
    id: str = ""
    name: str = ""
    nickname: str | None = None
    discriminator: str | int | None = None
    is_bot: bool = False


@lru_cache(maxsize=1024)
def _user(user: _User) -> User:
    return User(user.nickname or user.name, user.id, str(user.discriminator or ""), user.is_bot)


class _Named(Struct, rename="camel"):
    """An attachment, a sticker, a field, or an embed's author, footer or picture."""

    name: str | None = None
    value: str | None = None
    text: str | None = None
    file_name: str | None = None
    url: str | None = None


class JsonEmbed(Struct):
    """Discord's own API has the same shape."""

    title: str | None = None
    description: str | None = None
    author: _Named | None = None
    footer: _Named | None = None
    image: _Named | None = None
    fields: list[_Named] = []

    def read(self) -> Embed:
        fields = (text for each in self.fields for text in (each.name, each.value))
        body = (self.description, *fields, self.footer.text if self.footer else None)
        author, picture = self.author or _Named(), self.image or _Named()
        return Embed(
            author.name or "", self.title or "", list(filter(None, body)), picture.url or ""
        )


class _PollText(Struct):
    """Discord's API puts an answer's text one level down."""

    text: str | None = None
    poll_media: "_PollText | None" = None


class JsonPoll(Struct):
    question: _PollText | str = ""
    answers: list[_PollText] = []

    def read(self) -> Embed:
        """A poll is shown as an embed is, and so becomes a card."""
        question = self.question if isinstance(self.question, str) else self.question.text
        answers = ((answer.poll_media or answer).text for answer in self.answers)
        return Embed(title=question or "", body=list(filter(None, answers)))


class _Link(Struct, rename="camel"):
    """A reply's reference, or a slash command's interaction."""

    message_id: str | None = None
    user: _User | None = None


class _Post(Struct, rename="camel", gc=False):
    id: str = ""
    type: str | int = "Default"
    timestamp: str = ""
    timestamp_edited: str | None = None
    content: str | None = None
    author: _User | None = None
    attachments: tuple[_Named, ...] = ()
    embeds: tuple[JsonEmbed, ...] = ()
    poll: JsonPoll | None = None
    stickers: tuple[_Named, ...] = ()
    reactions: tuple[_Named, ...] = ()
    mentions: tuple[_User, ...] = ()
    reference: _Link | None = None
    interaction: _Link | None = None
    forwarded_message: "_Post | None" = None


class _Place(Struct):
    id: str = ""
    name: str = ""
    category: str | None = None
    type: str | int = ""


class _Export(Struct, rename="camel"):
    guild: _Place
    channel: _Place
    messages: list[_Post]
    message_count: int | None = None


def read(data: bytes, order: DateOrder | None) -> Chat:
    export = decode_json(data, _Export)
    if (export.message_count or 0) > len(export.messages):
        raise cut_off(f"it counts {export.message_count} messages and holds {len(export.messages)}")
    chat = Chat(
        "discord-json", "discord", f"{export.guild.name}, {export.channel.name}", export.channel.id
    )
    if export.channel.type in _PRIVATE_CHANNELS:
        hold_for_review(chat, "this channel is private")
    hold_if_private(chat, export.guild.name, f"{export.channel.category} / {export.channel.name}")
    authors = {each.id: each.author for each in export.messages}
    times = read_times([each.timestamp for each in export.messages], chat, order)
    pairs = zip(export.messages, times, strict=True)
    posts = [_post(each, time, _asker(each, authors)) for each, time in pairs]
    if all(post.id for post in posts):
        posts.sort(key=in_order)
    else:
        names = {user.account: user.name for p in posts for user in (p.author, *p.mentions)}
        for post, each in zip(posts, export.messages, strict=True):
            text = readable("\n".join(post.parts()), names)
            post.id = post.id or chat.made_up_id(each.timestamp, text)
    add_posts(chat, posts)
    if str(export.channel.type).endswith("Thread"):
        as_one_thread(chat, export.channel.name)
    return chat


def _asker(post: _Post, authors: dict[str, _User | None]) -> _User | None:
    if post.interaction and post.interaction.user:
        return post.interaction.user
    return authors.get(post.reference.message_id or "") if post.reference else None


def _post(post: _Post, time: datetime | None = None, asker: _User | None = None) -> Post:
    kind = str(post.type)
    read = Post(post.id, time, _user(post.author or _User()), post.content or "")
    # A thread starts with an empty pointer to the post that it grew from.
    read.is_notice = kind not in SPOKEN or (kind == "21" and not post.content)
    read.reactions = len(post.reactions)
    if post.embeds or post.poll:
        read.embeds = [shown.read() for shown in (*post.embeds, post.poll) if shown]
    if files := post.attachments + post.stickers:
        read.files = [file.file_name or file.name or "" for file in files]
    if post.mentions:
        read.mentions = list(map(_user, post.mentions))
    if asker:
        read.asker = _user(asker)
    if post.forwarded_message:
        read.forwarded = _post(post.forwarded_message)
    if post.timestamp_edited:
        read.edited = edit_time(post.timestamp_edited)
    return read
