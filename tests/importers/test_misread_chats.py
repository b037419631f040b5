"""Invented Discord, Roll20 and CCFOLIA exports, and what the command line makes of them."""

import json
import re

import pytest

from tests.importers.test_ccfolia import said
from tests.importers.test_roll20_sheets import record, span, template


@pytest.fixture
def moves(run, imported):
    """The exported log of a file, without its header and its steps' sources."""

    def moves(text):
        log = run("export", imported(text)).stdout.split("---\n", 2)[2]
        return re.sub(r" ?<!-- from .*? -->", "", log).strip().split("\n")

    return moves


def discord(*posts, type="GuildTextChat"):
    messages = [
        {"id": str(100 + n), "timestamp": f"2026-03-13T20:0{n}:00Z", "author": {"name": "Odo"}}
        | post
        for n, post in enumerate(posts)
    ]
    channel = {"id": "2", "name": "weir", "type": type}
    return json.dumps({"guild": {"name": "Sull"}, "channel": channel, "messages": messages})


POLL = {"question": {"text": "Do we burn it?"}, "answers": [{"poll_media": {"text": "Yes"}}]}


@pytest.mark.parametrize(
    "export",
    [
        '<html><div class="chatlog__message-group"><div data-message-id="1482000010000000000">'
        '<span class="chatlog__author">Odo</span><div class="chatlog__poll">'
        '<div class="chatlog__poll-question">Do we burn it?</div><div class="chatlog__poll-answer">'
        '<span class="chatlog__poll-answer-text">Yes</span></div></div></div></div></html>',
        json.dumps([{"id": "1", "channel_id": "2", "author": {"username": "Odo"}, "poll": POLL}]),
        discord({"poll": {"question": "Do we burn it?", "answers": [{"text": "Yes"}]}}),
    ],
    ids=["html", "api", "json"],
)
def test_a_poll_keeps_its_question_and_answers(moves, export):
    assert moves(export) == ['@Odo shows "Do we burn it?": Yes']


def test_a_polls_result_is_a_sentence(moves):
    fields = {"poll_question_text": "Do we?", "total_votes": "3", "victor_answer_text": "Yes"}
    embed = {"fields": [{"name": name, "value": value} for name, value in fields.items()]}
    assert moves(discord({"type": "46", "embeds": [embed]})) == [
        "@table notes: The poll “Do we?” has closed: Yes"
    ]


def test_a_blank_export_names_the_intent(run):
    refused = run("import", "-", input=discord({}, {}, {}), status=1)
    assert "Message Content intent" in refused.stderr


def test_a_better_export_brings_the_words_that_were_blank(run, moves):
    hello = {"content": "Hello."}
    assert "Message Content intent" in run("import", "-", input=discord({}, {}, hello)).stderr
    assert moves(discord({"content": "A."}, {"content": "B."}, hello)) == [
        "@Odo says: A.",
        "@Odo says: B.",
        "@Odo says: Hello.",
    ]


@pytest.mark.parametrize("type", ["DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread"])
def test_a_private_channel_waits_for_review(run, imported, type):
    session = imported(discord({"content": "hush"}, type=type))
    assert "hush" not in run("export", session, "--as", "spectator").stdout


def test_pluralkits_padding_is_no_part_of_a_name(moves):
    names = ["Tull", "Tull\u200a\u17b5", "C\u200alyde", "Q\u17b5"]
    posts = ({"content": "On.", "author": {"id": "5", "name": n, "isBot": True}} for n in names)
    speakers = [line.partition(" says")[0] for line in moves(discord(*posts))]
    assert speakers == ["@Tull", '@"Tull (2)"', "@Clyde", "@Q"]


@pytest.mark.parametrize("blank", [":", " :", " (GM):"])
def test_words_under_a_blank_name_are_narration(moves, blank):
    page = (
        '<div class="message general"><span class="by">Orla:</span>Anyone there?</div>'
        f'<div class="message general"><span class="by">{blank}</span>Nobody answers.</div>'
        '<div class="message general">The wheel turns.</div>'
    )
    assert moves(page) == [
        "@Orla says: Anyone there?",
        "@table narrates: Nobody answers.",
        "@table narrates: The wheel turns.",
    ]


def cthulhu_page(name, rolled, *rows):
    values = "/".join(span(str(value), value) for value in (55, 27, 11))
    rows = [("Value", values), ("Rolled", ", ".join(span("1d100", n, n) for n in rolled)), *rows]
    cells = "".join(f"<tr><td>{key}:</td><td>{value}</td></tr>" for key, value in rows)
    return template(name, f"<table><caption>Listen</caption>{cells}</table>")


def cthulhu_record(rolled):
    values = "{{name=Listen}} {{success=55}} {{hard=27}} {{extreme=11}} {{roll1=$[[0]]}}"
    return record(values, ("1d100", rolled), rolltemplate="coc-1")


@pytest.mark.parametrize(
    ("export", "face", "result"),
    [
        (cthulhu_page("coc-1", [34], ("Result", "Success")), 34, "Success"),
        (cthulhu_record(34), 34, "Success"),
        (cthulhu_record(27), 27, "Hard"),
        (cthulhu_record(99), 99, "Fail"),
        (cthulhu_record(100), 100, "Fumble"),
    ],
)
def test_a_call_of_cthulhu_check_is_a_roll(moves, export, face, result):
    label = f"Listen (Value: 55/27/11; Result: {result})"
    assert moves(export) == [f"@Odo rolls 1d100, faces {face}, total {face}: {label}"]


def test_a_call_of_cthulhu_check_keeps_its_bonus_dice_and_its_damage(moves):
    rows = ("+1", "Hard"), ("0", "Fail"), ("Damage", span("1d6", 4, 4))
    assert moves(cthulhu_page("coc-attack", [58, 21], *rows)) == [
        "@Odo rolls 1d100, faces 58, total 58: Listen (Value: 55/27/11; +1: Hard; 0: Fail)",
        "@Odo rolls 1d100, faces 21, total 21: Listen: bonus or penalty die",
        "@Odo rolls 1d6, faces 4, total 4: Listen: Damage",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "SK20$+1 hush KeyNo.20c[10]m[+1] ＞ 2D:[3,4]=8 ＞ 6",
        "SGS hush (GS) ＞ 12[6,6] ＞ 12 ＞ 大成功",
        "SSG hush (SG@12#2) ＞ 7[3,4] ＞ 7",
        "SST hush シーン表(8) ＞ 人混み",
        "sft 表3：hush",
        "SNAME 渡し守 hush",
        "SD[火]/2 hush D[火]/2 ＞ [縦1,横2]",
        "ZMB+1 hush 表(3) ＞ 何もない",
    ],
)
def test_the_secret_dice_of_any_game_are_private(moves, text):
    [move] = moves(said(text))
    assert "privately" in move
    assert "hush" in move


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("ST シーン表(8) ＞ 人混み", "notes: ST シーン表(8) ＞ 人混み"),
        ("K20$+1 KeyNo.20c[10]m[+1] ＞ 2D:[2,6]=9 ＞ 7", 'rolls "K20$+1", faces 2 6, total 7:'),
        ("4D6KH3 (4D6KH3) ＞ 14[1,4,5,5] ＞ 14", 'rolls "4D6KH3", faces (1) 4 5 5, total 14:'),
        (
            "1D4+3D6DH1 (1D4+3D6DH1) ＞ 2[2]+4[1,3,6] ＞ 6",
            'rolls "1D4+3D6DH1", faces 2 1 3 (6), total 6:',
        ),
        ("SAN チェックです", "says: SAN チェックです"),
        ("Sorry 遅れました", "says: Sorry 遅れました"),
    ],
)
def test_open_dice_and_words_are_public(moves, text, move):
    assert moves(said(text)) == [f"@KP {move}"]
