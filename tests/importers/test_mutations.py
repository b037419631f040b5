"""Any bytes give a result or our own error, and whatever imports survives export."""

import json
import random
import re
from base64 import b64decode, b64encode

import pytest

from journal import ChatOptions, check, export
from journal.errors import TuonelaError
from journal.importers.chat.message import Chat
from journal.importing.chats import Mode, import_chat
from journal.importing.reading import read_file
from journal.progress import quietly
from tests.support.chats import EXPECTED, sample

PIECES = [
    *(sign.encode() for sign in '"\\@%<>()[]{}`*~:;,=-\n\r\0\u2028\u0301\u202e²٣'),
    *(
        b"",
        b"null",
        b"-1",
        b"1e999",
        b"9" * 30,
        b"9" * 5000,
        b"%%",
        b"<!--",
        b"<![",
        b"((",
        b"\xff",
    ),
    *(b"\\n@table ", b"\\ud83d", b"\\u0000", b"&#0;", b"privately", b"table", b"d0", b"..."),
]


def mutated(data, chance):
    """Mostly a word among others, which leaves the file's frame whole for the readers behind it."""
    if encoded := re.search(rb'(?<=var msgdata = ")[^"]+', data):
        return data.replace(encoded[0], b64encode(mutated(b64decode(encoded[0]), chance)))
    for _ in range(chance.randint(1, 3)):
        pattern = chance.choice([rb"(?<=\w )\w+", rb"(?<=\w )\w+", rb"\d+", rb"\S"])
        word = chance.choice(list(re.finditer(pattern, data)))
        data = data[: word.start()] + chance.choice(PIECES) + data[chance.choice(word.span()) :]
    return data


def try_one(data):
    try:
        file = read_file(data, ChatOptions(), None)
        if not isinstance(file, Chat):
            return 0
        parts = import_chat(None, file, ChatOptions(), Mode(dry_run=True), quietly)
    except TuonelaError:
        return 0
    for part in parts:
        again = check(export(part.replay)).replay
        assert [step.text for step in again.steps] == [step.text for step in part.replay.steps]
    return len(parts)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_damaged_sample_is_refused_or_survives_export(name):
    chance = random.Random(name)
    assert sum(try_one(mutated(sample(name), chance)) for _ in range(15)) > 0


@pytest.mark.parametrize("odd", ["\0", "c\u0301", "\ufeff", "\u0301" * 200])
def test_an_odd_id_or_author_survives_export_in_its_note(odd):
    record = {"_id": f"a{odd}", "timestamp": 1, "user": f"b{odd}", "content": "Hi"}
    assert try_one(json.dumps([record]).encode()) == 1
