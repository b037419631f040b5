"""Knowing an export by its content, and reading it."""

import re
from collections.abc import Callable

from journal import limits
from journal.chats import discord, foundry, roll20
from journal.chats.files import as_utf8
from journal.chats.model import Chat, malformed
from journal.chats.times import DateOrder
from journal.errors import Refused, TooLarge

Reader = Callable[[bytes, DateOrder | None], Chat]

_HEAD = 64_000
_LEVELDB_TABLE_END = bytes.fromhex("57fb808b247547db")
_DISCORD_CSV = re.compile(r'"?(?:AuthorID"?[,;\t]"?)?Author"?[,;\t]"?Date"?[,;\t]"?Content\b')
_DISCORD_JSON = re.compile(r'\{\s*"(?:guild|channel|dateRange|exportedAt|messageCount)"\s*:')
_FOUNDRY_ARCHIVE = re.compile(r'\[\s*(?:\{|$)|\{\s*"(?:data|messages)"\s*:\s*[\[{]')


def reader_for(data: bytes) -> Reader | None:
    """`None` if this is no chat export, and so may be a log."""
    # Without its NULs and byte-order mark, UTF-16 is near enough to tell.
    head = (
        data[:_HEAD]
        .replace(b"\0", b"")
        .lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        .decode(errors="replace")
    )
    if head.startswith(("-", "—", "–")):
        return None
    if (
        data.endswith(_LEVELDB_TABLE_END)
        or "!messages!" in head[:200]
        or head.startswith("MANIFEST-")
    ):
        raise leveldb()
    if head.startswith("=" * 62):
        return discord.read_text
    if _DISCORD_CSV.match(head):
        return discord.read_csv
    if _DISCORD_JSON.match(head):
        return discord.read_json
    if foundry.HEADING.match(head):
        return foundry.read_text
    if _FOUNDRY_ARCHIVE.match(head):
        return foundry.read_json
    if head.startswith("{"):
        return foundry.read_nedb if re.match(r'\{"', head) else foundry.read_json
    return (
        roll20.read
        if re.match(r"<(?:!doctype|!--|html|head|body|div|meta|script)", head, re.I)
        else None
    )


def is_chat(json: bytes) -> bool:
    """Whether JSON is an export, and not a request of our own API."""
    head = json[:_HEAD]
    return (
        bool(re.search(rb'(?<!\\)"(?:guild|messages|_id|timestamp)"\s*:', head))
        and reader_for(json) is not None
    )


def read_chat(reader: Reader, data: bytes, encoding: str | None, order: DateOrder | None) -> Chat:
    if len(data) > limits.EXPORT_BYTES:
        raise TooLarge(f"a chat export can be at most {limits.EXPORT_BYTES // 2**20} MB")
    data, guesses = as_utf8(data, encoding)
    chat = reader(data, order)
    chat.warnings += guesses
    if not chat.messages:
        raise malformed("this export holds no messages")
    return chat


def leveldb() -> Refused:
    return malformed(
        "this is Foundry's LevelDB store, which still holds deleted messages. Export the chat "
        "instead: in a script macro, pass JSON.stringify(game.messages.contents) to "
        "saveDataToFile; or use Export Chat Log, which cannot mark whispers"
    )
