"""A typed move or message is stored as its exported line would be, whatever its names and words."""

import json
import random
from contextlib import suppress
from typing import Any

import pytest
from msgspec import inspect

from journal import Archive, Refused, check
from journal.engine import Line, ParseError
from journal.session.log_export import export
from journal.session.next_move import typed_entry
from tests.support.chats import discord_export
from tests.support.examples import NAMES, example
from tests.support.web import Caller

HOSTILE = [
    *("", "?", " ", "table", "The Table", "GM", "The GM", "nobody", "roll", "draw", "fate", "a"),
    *("the key", "Ann Leaves", "Bob says", "Odo voices", "secretly", "to", "for Tom", "his rope"),
    *('"Q"', "a: b", "a, b", "(he)", "@Odo", "%% x", "<!-- y", "(( z", "**bold**", "[[a|b]]", "\\"),
    *("T3", "1962", "3 gold", "12", "e\u0301", "Ａｎｎ", "x\u200by", "🔔", "two\nlines", "end."),
    *("9h", "ace of spades", "10C", "day 3", "2026-01-17", "17.1.2026", "the bond with Dave"),
]
NUMBERS = [-1, 0, 1, 2, 3, 6, 20, 1962, 999_999, -100_000, 10**6, 10**12]
FREEFORM = "---\ntitle: T\ngame: freeform\n---\n@Ann creates Odo\n@Raven takes key\n"


def invented(kind: inspect.Type, dice: random.Random, names: list[str]) -> Any:
    match kind:
        case inspect.StrType():
            name = dice.choice(names if dice.random() < 0.6 else HOSTILE)
            return dice.choice([name, name, name, name.upper(), f"the {name}"])
        case inspect.IntType():
            return dice.choice(NUMBERS)
        case inspect.BoolType():
            return dice.random() < 0.5
        case inspect.LiteralType():
            return dice.choice(kind.values)
        case inspect.UnionType():
            return invented(dice.choice(kind.types), dice, names)
        case inspect.VarTupleType():
            return [invented(kind.item_type, dice, names) for _ in range(dice.randrange(3))]
        case inspect.TupleType():
            return [invented(item, dice, names) for item in kind.item_types]
        case inspect.StructType():
            given = (field for field in kind.fields if field.required or dice.random() < 0.5)
            fields = {field.name: invented(field.type, dice, names) for field in given}
            return {**fields, "type": kind.tag} if kind.tag else fields
    return None


@pytest.mark.parametrize("name", [*NAMES, "freeform"])
def test_a_typed_move_is_the_move_that_its_line_reads_as(name):
    replay, dice = check(FREEFORM if name == "freeform" else example(name)).replay, random.Random(1)
    game, table = replay.game, replay.table
    things = (getattr(table, each, {}) for each in ("memento_names", "item_names", "kinds"))
    names = [*table.roster.actors.values(), *(name for each in things for name in each.values())]
    accepted = set()
    for kind in game.moves:
        shape = inspect.type_info(kind)
        for _ in range(250):
            fields = invented(shape, dice, [*names, *["9H", "2026-01-17"] * 4])
            fields["by"] = dice.choice([fields["by"], "table", *table.roster.actors.values()])
            move = None
            with suppress(Refused, ParseError):
                move = game.resolve(table, typed_entry(game, {**fields, "words": ""}).move)
            if move:
                line = Line(game.write(move)[1:])
                assert (game.grammar.read(line, table), line.slips) == (move, []), fields
                accepted.add(kind)
    assert accepted == set(game.moves)


def as_stored(replay):
    steps = [(s.text, s.events, bytes(s.move), s.audience, s.source) for s in replay.steps]
    return steps, replay.table


@pytest.mark.parametrize("seed", range(5))
def test_a_chat_exports_to_a_log_with_the_same_steps(tmp_path, seed):
    dice = random.Random(seed)
    signs = [*HOSTILE, "%%", "-->", "))", "\n", "\n\n", "\n@Odo dies", "<!-- from a b -->"]

    def post():
        name, words = dice.choice(HOSTILE), " ".join(dice.choices(signs, k=dice.randint(1, 5)))
        if dice.random() < 0.3:
            return "Avrae", f"@{name} 🎲\n**{words}**: 2d6kh1 (~~1~~, 4) + {name}\n**Total**: 4"
        return name, words

    with Archive(str(tmp_path / "a.db")) as archive:
        [receipt] = archive.import_file(discord_export(post() for _ in range(300))).receipts
        replay = archive.replay(receipt.session)
    assert replay.step >= 250
    assert as_stored(check(export(replay)).replay) == as_stored(replay)


CUES = {
    "a.vtt": "WEBVTT\n\n01:00:04.123 --> 01:00:06.007\n<v Noor>The rope hangs slack.\n",
    "a.srt": "1\n01:00:04,123 --> 01:00:06,007\nThe rope hangs slack.\n",
    "a.sbv": "1:00:04.123,1:00:06.007\nThe rope hangs slack.\n",
    "a.json": json.dumps({"segments": [{"start": 3604.123, "end": 3606.007, "text": "A rope."}]}),
}


@pytest.mark.parametrize("name", CUES)
def test_a_cue_keeps_its_start_and_end(run, archive, tmp_path, name):
    (tmp_path / name).write_text(CUES[name])
    session = run("import", tmp_path / name).stdout.strip()
    log = run("export", session).stdout
    assert "at 1:00:04.123 until 1:00:06.007 -->" in log
    source = check(log).replay.steps[-1].source
    assert (source.at, source.start, source.end) == ("1:00:04", 3604.123, 3606.007)
    run("backup", "all.zip")
    run("restore", "all.zip", "--database", "restored.db")
    assert run("export", session, "--database", "restored.db").stdout == log
    shown = Caller.owning(archive).get(f"/sessions/{session}/steps").json[-1]["source"]
    assert (shown["start"], shown["end"]) == (3604.123, 3606.007)


def test_a_transcript_that_was_stored_without_exact_times_is_known_again(run, tmp_path):
    (tmp_path / "a.vtt").write_text(CUES["a.vtt"])
    log = "---\ntitle: a\ngame: freeform\n---\n@Noor says: The rope hangs slack."
    stored = run("import", "-", input=f"{log} <!-- from transcript 3604.123 at 1:00:04 -->").stdout
    again = run("import", "a.vtt")
    assert (again.stdout, "warning" in again.stderr) == (stored, False)
    run("import", "a.vtt", "--reread")
    assert "until 1:00:06.007" in run("export", stored.strip()).stdout
