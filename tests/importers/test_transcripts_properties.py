"""Any transcript is read or refused, loses no word, and keeps its whispers."""

import random
import re
from contextlib import suppress

import pytest

from journal import ChatOptions, Refused
from journal.importers.importer import Export
from journal.importers.transcripts import Transcripts
from journal.importing.chats import as_log
from tests.importers.imported import RECORDS
from tests.importers.test_mutations import mutated
from tests.importers.test_transcripts import LAYOUTS

PIECES = [
    *("0:04", "00:00:01.000 --> 00:00:02.000", "[1:02 - 1:03]", "999:99:99:9", "Noor", "PIM: "),
    *("<v Noor>", "<v >", "&amp;", "&#0;", "[Music]", "## ", "**", "NOTE", ">> ", "17", " and "),
    *("\n", "\n", "\n", "\n\n", "  ", "(To Pim): ", "fog", "霧。", *":()[]<>-.\\@%\u2028"),
]


def read(data, format):
    return Transcripts().read(Export(data, name="ferry.txt"), format)


@pytest.mark.parametrize("format", ["webvtt", "transcript-txt"])
def test_any_text_is_read_or_refused(format):
    chance, stored = random.Random(format), 0
    for _ in range(300):
        data = "".join([PIECES[1], "\n", *chance.choices(PIECES, k=chance.randrange(40))]).encode()
        with suppress(Refused):
            Transcripts().detect(Export(data))
            chat = read(data, format)
            assert len({each.id for each in chat.messages}) == len(chat.messages)
            stored += bool(as_log(chat, ChatOptions()).entries)
    assert stored > 200


def test_any_damage_to_json_is_read_or_refused():
    chance, whole, stored = random.Random(1), (RECORDS / "whisperx.json").read_bytes(), 0
    for _ in range(200):
        with suppress(Refused):
            stored += bool(as_log(read(mutated(whole, chance), "whisper-json"), ChatOptions()))
    assert stored > 20


@pytest.mark.parametrize("name", LAYOUTS)
def test_no_word_is_lost_or_doubled(name):
    chance, words = random.Random(name), []

    def word(_):
        words.append(f"zq{len(words)}x")
        return words[-1] + chance.choice(["", ".", ",", "--", ": a", " (b)"])

    data = re.sub(r"\b(?:sits|ferry|rope|slack|cut|knows|do)\b", word, LAYOUTS[name]).encode()
    chat = read(data, Transcripts().detect(Export(data)).format)
    kept = " ".join(f"{each.speaker} {each.text}" for each in chat.messages)
    assert sorted(re.findall(r"zq\d+x", kept)) == sorted(words)


def test_a_whisper_stays_private_whatever_its_lines_look_like():
    chance = random.Random(2)
    labels = ["From Noor to Pim (Privately)", "Noor -> Pim", "(To Pim)", "Noor whispers to Pim"]
    later = ["hush", "Hush: hush.", "# hush", "(hush)", "- hush", ">> hush", "Pim: hush."]
    for _ in range(200):
        turns = ["Noor: Fog and", "Pim: Who?", "Noor: nobody."] * 2
        turns += [
            "\n".join([f"{label}: hush", *chance.choices(later, k=chance.randrange(3))])
            for label in chance.choices(labels, k=2)
        ]
        chance.shuffle(turns)
        text = "\n".join(f"[0:{n:02}] {turn}" for n, turn in enumerate(turns))
        public = [
            each for each in read(text.encode(), "transcript-txt").messages if not each.private
        ]
        assert "hush" not in repr(public).lower()
        assert "Who?" in repr(public)
