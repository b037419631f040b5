"""DiscordChatExporter's JSON, CSV and plain text."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from journal import limits
from journal.chats.bots import read_rolls
from journal.chats.files import decode_json, lines_of
from journal.chats.model import Chat, Message, cut_off, malformed
from journal.chats.times import DateOrder, read_times

_SPOKEN = {"Default", "Reply", "0", "19", "20", "21", "23"}
_PRIVATE_CHANNELS = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")
_NOTICE = re.compile(r"(Pinned a message|Joined the server|Started a thread|Added a recipient)\.")
_OUT_OF_CHARACTER = re.compile(r"\([^()]*\)$|\(\([^()]*\)\)$|//|\[?ooc\b|![a-z]", re.IGNORECASE)
_RAW_MENTION = re.compile(r"<@!?(\d+)>")
_RAW_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_RULE = "=" * 62
_HEADING = re.compile(
    r"\[([^\[\]]{0,20}\d[^\[\]]{0,20}\d[:.]\d\d[^\[\]]{0,12})\] (.+?)(?: \(pinned\))?"
)
_BLOCKS = {"{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}"}


class _User(Struct):
    id: str = ""
    name: str = ""
    nickname: str | None = None

    @property
    def shown(self) -> str:
        return self.nickname or self.name


class _Named(Struct, rename="camel"):
    """An attachment, a sticker, a field, an embed's author or its footer."""

    name: str | None = None
    value: str | None = None
    text: str | None = None
    file_name: str | None = None


class _Embed(Struct):
    title: str | None = None
    description: str | None = None
    author: _Named | None = None
    footer: _Named | None = None
    fields: list[_Named] = []


class _Link(Struct, rename="camel"):
    """A reply's reference, or a slash command's interaction."""

    message_id: str | None = None
    user: _User | None = None


class _Post(Struct, rename="camel"):
    id: str = ""
    type: str | int = "Default"
    timestamp: str = ""
    content: str | None = None
    author: _User | None = None
    attachments: list[_Named] = []
    embeds: list[_Embed] = []
    stickers: list[_Named] = []
    reactions: list[_Named] = []
    mentions: list[_User] = []
    reference: _Link | None = None
    interaction: _Link | None = None
    forwarded_message: "_Post | None" = None


class _Place(Struct):
    id: str = ""
    name: str = ""
    type: str | int = ""


class _Export(Struct, rename="camel"):
    guild: _Place
    channel: _Place
    messages: list[_Post]
    message_count: int | None = None


def read_json(data: bytes, order: DateOrder | None) -> Chat:
    export = decode_json(data, _Export)
    if (export.message_count or 0) > len(export.messages):
        raise cut_off(f"it counts {export.message_count} messages and holds {len(export.messages)}")
    chat = Chat(
        "discord-json", "discord", f"{export.guild.name}, {export.channel.name}", export.channel.id
    )
    if export.channel.type in _PRIVATE_CHANNELS:
        chat.warn("this channel is private, but whoever you share the session with can read it")
    posts = sorted(export.messages, key=lambda post: (len(post.id), post.id))
    authors = {post.id: post.author for post in posts}
    for post, time in zip(
        posts, read_times([each.timestamp for each in posts], chat, order), strict=True
    ):
        author = post.author or _User()
        text = "\n".join(_parts(post))
        message = Message(
            post.id or chat.made_up_id(post.timestamp, text),
            time,
            author.shown,
            text,
            account=author.id,
        )
        asker = (post.interaction and post.interaction.user) or authors.get(
            (post.reference and post.reference.message_id) or ""
        )
        chat.left_out["reactions"] += len(post.reactions)
        _add(
            chat,
            message,
            notice=str(post.type) not in _SPOKEN,
            roller=asker.shown if asker else None,
        )
    return chat


def _parts(post: _Post) -> Iterator[str]:
    if post.content:
        names = {user.id: user.shown for user in post.mentions}
        content = _RAW_MENTION.sub(lambda found: f"@{names.get(found[1], found[1])}", post.content)
        yield _RAW_EMOJI.sub(r"\1", content)
    if post.forwarded_message:
        yield from ("((forwarded))", *_parts(post.forwarded_message))
    for embed in post.embeds:
        fields = (text for each in embed.fields for text in (each.name, each.value))
        author, footer = embed.author and embed.author.name, embed.footer and embed.footer.text
        yield from filter(None, (author, embed.title, embed.description, *fields, footer))
    yield from _attached(
        each.file_name or each.name or "" for each in post.attachments + post.stickers
    )


def _attached(names: Iterable[str]) -> Iterator[str]:
    """Only the name: the addresses expire, and are never fetched."""
    for name in filter(None, names):
        yield f"((attached: {PurePosixPath(name.partition('?')[0]).name}))"


def _add(chat: Chat, message: Message, *, notice: bool, roller: str | None = None) -> None:
    if notice or _OUT_OF_CHARACTER.match(message.text):
        message.manner = "chats"
    read_rolls(message, chat, roller)
    chat.messages.append(message)


def read_csv(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("discord-csv", "discord-csv")
    csv.field_size_limit(limits.LOG_BYTES)
    delimiter = ";" if b";" in data[:20] else "\t" if b"\t" in data[:20] else ","
    reader = csv.DictReader(lines_of(data, keep_ends=True), delimiter=delimiter, strict=True)
    rows = []
    try:
        for row in reader:
            if row.get("Attachments", "") is None or None in (row["Date"], row["Content"]):
                raise cut_off("a row stops short", reader.line_num)
            if row.get("Reactions", "") is None:
                raise cut_off("a row stops short", reader.line_num)
            if any(row.get(None, ())):
                raise malformed("this row has more values than there are columns", reader.line_num)
            rows.append(row)
    except csv.Error as error:
        if "end of data" in str(error):
            raise cut_off("it ends inside a quoted value", reader.line_num) from None
        raise malformed(f"this is not well-formed CSV: {error}", reader.line_num) from None
    for row, time in zip(rows, read_times([row["Date"] for row in rows], chat, order), strict=True):
        text = "\n".join(
            [row["Content"], *_attached((row.get("Attachments") or "").split(","))]
        ).strip()
        account = row.get("AuthorID") or ""
        when = str(time.timestamp()) if time and time.tzinfo else f"{row['Date']} {text}"
        chat.left_out["reactions"] += len(re.findall(r"\(\d+\)", row.get("Reactions") or ""))
        message = Message(
            chat.made_up_id(when, account or row["Author"]),
            time,
            row["Author"],
            text,
            account=account,
        )
        _add(chat, message, notice=bool(_NOTICE.fullmatch(text)))
    if empty := sum(not (each.text or each.rolls) for each in chat.messages):
        chat.warn(
            f"{empty} rows are empty: CSV holds no embeds, so Avrae's checks and attacks "
            "are not in it. A JSON export has them"
        )
    return _oldest_first(chat)


def read_text(data: bytes, order: DateOrder | None) -> Chat:
    lines = list(lines_of(data))
    rules = [index for index, line in enumerate(lines) if line.strip() == _RULE]
    if len(rules) < 2:
        raise cut_off("its heading never ends")
    about = {
        key: value.strip()
        for key, _, value in (line.partition(":") for line in lines[rules[0] : rules[1]])
    }
    closing = (
        re.match(r"Exported (\d[\d\s,.'’]{0,15}) message", lines[rules[-2] + 1])
        if len(rules) > 3
        else None
    )
    if not (count := closing[1] if closing else about.get("Messages")):
        raise cut_off("the closing count of messages is missing", len(lines))
    title = f"{about.get('Guild', 'Discord')}, {about.get('Channel', '').rpartition(' / ')[2]}"
    chat = Chat("discord-txt", "discord-txt", title, f"{about.get('Guild')} {about.get('Channel')}")
    posts = _posts(
        lines[rules[1] + 1 : rules[-2] if closing else None], rules[1] + 2, 2 if closing else 1
    )
    expected = int(re.sub(r"\D", "", count)[:12] or 0)
    if len(posts) != expected:
        posts = _posts(lines[rules[1] + 1 : rules[-2] if closing else None], rules[1] + 2, 1)
    if len(posts) < expected:
        raise cut_off(f"it counts {expected} messages and holds {len(posts)}")
    if len(posts) > expected:
        chat.warn(
            f"it counts {expected} messages and seems to hold {len(posts)}: one may quote others"
        )
    for (when, author, body), time in zip(
        posts, read_times([p[0] for p in posts], chat, order), strict=True
    ):
        text = "\n".join(_without_blocks(body, chat)).strip()
        _add(
            chat,
            Message(chat.made_up_id(when, author, text), time, author, text),
            notice=bool(_NOTICE.fullmatch(text)),
        )
    return _oldest_first(chat)


def _posts(lines: list[str], first: int, gap: int) -> list[tuple[str, str, list[str]]]:
    """Nothing is escaped, so a heading counts only after `gap` blank lines, or after a block."""
    posts: list[tuple[str, str, list[str]]] = []
    blanks, in_block = gap, False
    for number, line in enumerate(lines, first):
        if blanks >= (1 if in_block else gap) and (found := _HEADING.fullmatch(line.rstrip())):
            posts.append((found[1], found[2], []))
            in_block = False
        elif posts:
            posts[-1][2].append(line)
            in_block |= line in _BLOCKS
        elif line.strip():
            raise malformed("expected a message's heading, such as [3/7/2025 8:15 PM] name", number)
        blanks = 0 if line.strip() else blanks + 1 + gap * (not posts)
    return posts


def _without_blocks(lines: list[str], chat: Chat) -> Iterator[str]:
    block = None
    for line in lines:
        if line in _BLOCKS:
            block = line
        elif block == "{Reactions}":
            chat.left_out["reactions"] += len(line.replace(" (", "(").split())
        elif block in ("{Attachments}", "{Stickers}"):
            yield from _attached([line])
        else:
            yield line


def _oldest_first(chat: Chat) -> Chat:
    """An export can be made in reverse."""
    times = [each.time.replace(tzinfo=None) for each in chat.messages if each.time]
    if times and times[0] > times[-1] and times == sorted(times, reverse=True):
        chat.messages.reverse()
    return chat
