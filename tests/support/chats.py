"""Invented chat exports."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "importers" / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))


def sample(name):
    return (SAMPLES / name).read_bytes()


def discord_export(posts, *, first=0, an_evening=1_000, channel=7):
    """From (speaker, text) pairs, a minute apart, with a week between evenings."""
    messages = []
    for number, (speaker, text) in enumerate(posts, first):
        week, minute = divmod(number, an_evening)
        time = datetime(2024, 1, 5, 18, tzinfo=UTC) + timedelta(weeks=week, minutes=minute)
        author = {"id": speaker, "name": speaker.lower(), "nickname": speaker, "isBot": False}
        message = {"id": str(10**17 + number), "type": "Default", "timestamp": time.isoformat()}
        messages.append(message | {"content": text, "author": author, "embeds": [], "mentions": []})
    place = {"id": str(channel), "type": "GuildTextChat", "name": "play"}
    export = {"guild": {"id": "1", "name": "Guild"}, "channel": place, "messages": messages}
    return json.dumps(export | {"messageCount": len(messages)}, indent=2).encode()
