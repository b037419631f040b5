"""A long chat: its book, and stepping through it as the replay page does."""

import random
from collections.abc import Iterator
from pathlib import Path

from journal import Archive
from projections import catalogue
from projections.indexes.catalogue import Catalogue
from tests.benchmarks.measuring import Client, NewDatabase, Row, command, medians
from tests.support.chats import discord_export
from tests.support.server import Server

_MESSAGES = 50_000
_WORDS = "the bell under lake mud rope crab hat door lantern slowly rings opens falls 🔔".split()  # noqa: SIM905


def long_chat(folder: Path) -> Path:
    dice = random.Random(1)

    def post() -> tuple[str, str]:
        name, face = f"Player {dice.randrange(8)}", dice.randint(1, 20)
        if dice.random() < 0.2:
            return "Avrae", f"@{name}  :game_die:\n**Result**: 1d20 ({face})\n**Total**: {face}"
        return name, " ".join(dice.choices(_WORDS, k=dice.randint(3, 60)))

    (folder / "chat.json").write_bytes(discord_export(post() for _ in range(_MESSAGES)))
    return folder / "chat.json"


def chat(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    url, dice = new_database(), random.Random(1)
    command("import", long_chat(folder), "--database", url)

    with Archive(url) as archive:
        session = Catalogue(archive).page()[0]["id"]
    seconds, megabytes = command("book", session, "--database", url, "-o", folder / "chat.pdf")
    measured = f"{seconds:.0f} s, {megabytes:.0f} MB in the largest of two processes"
    yield Row("Their PDF, typeset in parts", measured, "", "500 MB each", megabytes < 500)

    with Archive(url) as archive, Server(url) as server:
        session, client = catalogue(archive)[0]["id"], Client(server.port)
        frame = f"/sessions/{session}/frame?step={{}}&after={{}}"
        client.get(frame.format(1, 0))
        jump, step = medians(
            100,
            lambda: client.get(frame.format(dice.randrange(_MESSAGES), 0)),
            lambda: client.get(frame.format(at := dice.randrange(1, _MESSAGES), at - 1)),
        )
    measured = f"{step * 1000:.0f} ms; {jump * 1000:.0f} ms"
    yield Row("Its replay page: a step; a jump", measured, "", "100 ms", max(jump, step) < 0.1)
