"""The plain text export, in which nothing is escaped."""

import re
from collections.abc import Iterator

from journal.engine.names import fold
from journal.importers.chat.channels import by_name
from journal.importers.chat.message import Chat, cut_off, malformed
from journal.importers.discord.messages import add_posts, as_one_thread, hold_if_private, thread_in
from journal.importers.discord.posts import FORWARDED, Embed, Post, User, attached, oldest_first
from journal.importers.discord.words import LINK
from journal.importers.parsing.decoding import lines_of
from journal.importers.parsing.timestamps import DateOrder, required_times

RULE = "=" * 62
_HEADING = re.compile(
    r"\[([^\[\]]{0,20}\d[^\[\]]{0,30}\d(?:[:.]|\sh\s)\d\d[^\[\]]{0,12})\] (.+?)(?: \(pinned\))?"
)
_BLOCKS = {"{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}"}


def read(data: bytes, order: DateOrder | None) -> Chat:
    lines = [line.rstrip() for line in lines_of(data)]
    rules = [index for index, line in enumerate(lines) if line.strip() == RULE]
    if len(rules) < 2:
        raise cut_off("its heading never ends")
    about = {
        key: value.strip()
        for key, _, value in (line.partition(":") for line in lines[rules[0] : rules[1]])
    }
    closing = (
        re.match(r"Exported (\d[\d\s,.'’٬]{0,15}) message", lines[rules[-2] + 1])
        if len(rules) > 3
        else None
    )
    if not (count := closing[1] if closing else about.get("Messages")):
        raise cut_off("the closing count of messages is missing", len(lines))
    title = f"{about.get('Guild', 'Discord')}, {about.get('Channel', '').rpartition(' / ')[2]}"
    channel = by_name(fold(f"{about.get('Guild')} {about.get('Channel')}"))
    chat = Chat("discord-txt", "discord-txt", title, channel)
    hold_if_private(chat, about.get("Guild", ""), about.get("Channel", ""))
    body, first = lines[rules[1] + 1 : rules[-2] if closing else None], rules[1] + 2
    expected = int(re.sub(r"\D", "", count)[:12] or 0)
    if len(posts := _posts(body, first, gap=2)) != expected:
        posts = _posts(body, first, gap=1)
    if len(posts) < expected:
        raise cut_off(f"it counts {expected} messages and holds {len(posts)}")
    if len(posts) > expected:
        chat.warn(
            f"it counts {expected} messages and seems to hold {len(posts)}: one may quote others"
        )
    times, read = required_times([when for when, _, _ in posts], chat, order), []
    for (when, author, said), time in zip(posts, times, strict=True):
        post_id = chat.made_up_id(when, author, "\n".join(_for_the_id(said)).strip())
        read.append(_filled(Post(post_id, time, User.tagged(author)), said))
    add_posts(chat, oldest_first(read))
    if thread := thread_in(about.get("Channel", "")):
        as_one_thread(chat, thread)
    return chat


def _posts(lines: list[str], first: int, gap: int) -> list[tuple[str, str, list[str]]]:
    """Nothing is escaped, so a heading counts only after `gap` blank lines, or after a block."""
    posts: list[tuple[str, str, list[str]]] = []
    blanks, in_block = gap, False
    for number, line in enumerate(lines, first):
        if blanks >= (1 if in_block else gap) and (found := _HEADING.fullmatch(line)):
            posts.append((found[1], found[2], []))
            in_block = False
        elif posts:
            posts[-1][2].append(line)
            in_block |= line in _BLOCKS
        elif line.strip():
            raise malformed("expected a message's heading, such as [3/7/2025 8:15 PM] name", number)
        blanks = 0 if line.strip() else blanks + 1 + gap * (not posts)
    return posts


def _blocks(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each under its heading. The first is the post's own words, and has none."""
    blocks: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        if line in _BLOCKS:
            blocks.append((line, []))
        else:
            blocks[-1][1].append(line)
    return blocks


def _filled(post: Post, lines: list[str]) -> Post:
    for heading, block in _blocks(lines):
        text = "\n".join(block).strip()
        match heading:
            case "":
                post.content = text
            case "{Forwarded Message}":
                post.forwarded = Post("", None, User(""), text)
            case "{Embed}":
                words = [line for line in block if line and not LINK.fullmatch(line)]
                post.embeds.append(Embed(title="".join(words[:1]), body=words[1:]))
            case "{Reactions}":
                post.reactions += len(text.replace(" (", "(").split())
            case _:
                post.files += block
    return post


def _for_the_id(lines: list[str]) -> Iterator[str]:
    """Stored sessions know their messages by this text, so it can never change."""
    for heading, block in _blocks(lines):
        if heading == "{Forwarded Message}":
            yield FORWARDED
        if heading in ("{Attachments}", "{Stickers}"):
            yield from attached(block)
        elif heading != "{Reactions}":
            yield from block
