"""What the exporter's name for a file says, where the file itself does not."""

import re
from pathlib import PurePath

from journal.importers.chat.channels import by_file
from journal.importers.chat.message import Chat
from journal.importers.discord.messages import hold_if_private

# Guild - Category - channel [id] (after 2026-03-01) [part 2].csv, or as a web form respells it.
_PART = re.compile(r"[ _]\[?part[ _](\d{1,6})(?:[ _]of[ _]\d+)?\]?(?: \(\d+\))?$")
_CHANNEL = re.compile(r"(.+?) - (?:.+ - )?(.+) \[(\d{15,20})\]")


def place_by_name(chat: Chat, file_name: str) -> None:
    name = PurePath(file_name[:300]).stem
    if found := _CHANNEL.match(name):
        chat.title = chat.title or f"{found[1]}, {found[2]}"
        chat.channel = f"{found[3]} {chat.channel or ''}".strip()
        hold_if_private(chat, found[1], name[found.end(1) : found.end(2)])
    elif name and not chat.channel:
        part = _PART.search(name)
        chat.channel = by_file(_PART.sub("", name), int(part[1]) if part else 1)
