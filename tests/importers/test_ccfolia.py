"""CCFOLIA's HTML logs."""

from contextlib import suppress
from html import escape
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from journal import Refused
from journal.importers.ccfolia import read_classic, read_new
from tests.importers.growing import import_each
from tests.importers.imported import RECORDS, Imported

NEW = (RECORDS / "ccfolia-new.html").read_text(encoding="utf-8")


def post(text, tab="main", name="KP"):
    words = f"<span>\n    {escape(text)} \n  </span>"
    return f'<p style="color:#888888;"><span> [{tab}]</span><span>{name}</span> : {words}</p>\n'


def page(*posts):
    return f"<html><head><title>ccfolia - logs</title></head><body>{''.join(posts)}</body></html>"


def said(*texts):
    return page(*map(post, texts))


def message(text, **where):
    [only] = read_classic(page(post(text, **where)).encode(), None).messages
    return only


def test_the_classic_record(tmp_path):
    log = Imported(tmp_path, "ccfolia-classic.html")
    assert (log.report["messages"], log.report["private"]) == (9, 1)
    assert log.replay.header.played is None
    assert set(log.report["speakers"]) == {"◆KP", "鰻田 織羽", "ぴむ"}
    assert [each[1:] for each in log.rolls] == [
        ("葦の知識 (レギュラー成功)", [31], 31),
        ("", [2, 5, 3], 10),
        ("櫂さばき (失敗)", [77], 77),
        ("櫂さばき (成功)", [12], 12),
    ]
    assert log.characters["鰻田 織羽"]["counters"] == {"HP": 9}
    assert "＞ 中州" in log.public
    assert "嘘" in log.log
    assert "嘘" not in log.public
    log.tells("渡し場に霧が降りている。  \n綱はたるんでいる。")
    log.tells("霧が降りている。", "綱を切ったのは誰？", but_not=["<=", "choice", "＞", "→", "お茶"])


def test_the_new_record(tmp_path):
    log = Imported(tmp_path, "ccfolia-new.html")
    assert log.report["messages"] == 4
    assert (log.replay.header.title, log.replay.header.played) == ("鰻の渡し", "2026-10-03")
    assert set(log.report["speakers"]) == {"KP", "織羽", "ぴむ"}
    assert log.rolls == [("織羽", "葦の知識 (失敗)", [72], 72)]
    assert log.characters["織羽"]["counters"] == {"HP": 9}
    log.tells("霧が降りている。", "綱はたるんでいる。", but_not=["CC", "＞", "→", "お茶", "20:00"])


def test_the_date_is_the_tables_own():
    text = NEW.replace('T11:00:00.000Z">20:00', 'T16:00:00.000Z">2026/10/04 01:00:00')
    assert read_new(text.encode(), None).messages[0].time.isoformat() == "2026-10-04T01:00:00+09:00"


def test_avatars_may_fill_the_start_of_the_page(tmp_path):
    text = NEW.replace("</head>", f"<style>{'A' * 100_000}</style></head>")
    assert Imported(tmp_path, "log.html", text).report["messages"] == 4


def test_a_classic_log_is_titled_from_its_file(tmp_path):
    assert Imported(tmp_path, "鰻の渡し[all].html", said("霧")).replay.header.title == "鰻の渡し"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("１ｄ８ (1D8) ＞ 8", ("1D8", [8], [], 8, "")),
        ("(2d6+6)*5 ((2D6+6)*5) ＞ (7[3,4]+6)*5 ＞ 65", ("(2D6+6)*5", [3, 4], [], 65, "")),
        (
            "CC-1<=60 銃 (1D100<=60) ペナルティ[-1] ＞ 24, 44 ＞ 44 ＞ 成功",
            ("1D100<=60", [24, 44], [0], 44, "銃 (成功)"),
        ),
        ("3b6 (3B6) ＞ 1,4,6", ("3B6", [1, 4, 6], [], None, "")),
        ("k20 KeyNo.20c[10] ＞ 2D:[3,4]=7 ＞ 5", ("k20", [3, 4], [], 5, "")),
        ("SG (SG@12#2) ＞ 7[3,4] ＞ 7", ("SG@12#2", [3, 4], [], 7, "")),
    ],
)
def test_rolls(text, expected):
    [roll] = (rolled := message(text)).rolls
    assert (roll.formula, roll.faces, roll.dropped, roll.total, roll.label) == expected
    assert (rolled.text, rolled.private) == ("", False)


@pytest.mark.parametrize(
    "text", ["そうだね (笑) ＞ たしかに", "so be it", "2人", "100kg", "Hm (yes) ＞ Orla"]
)
def test_words_that_are_no_command(text):
    assert (message(text).kind, message(text).text, message(text).private) == (
        "speech",
        text,
        False,
    )


@pytest.mark.parametrize(
    "text", ["CCB<=46 【運転】", ":HP-3", "2R", "FT ファンブル表(3) ＞ 転ぶ。"]
)
def test_rounds_and_commands_that_give_no_number_are_bookkeeping(text):
    assert (message(text).kept_as, message(text).text) == ("bookkeeping", text)


@pytest.mark.parametrize(
    "text",
    [
        "シークレットダイス ???",
        "s1D100 (1D100) ＞ 18",
        "Ｓ２ｄ６",
        "sx2 CC<=70 嘘",
        "x2 sCC<=70",
        "schoice 岸 中州",
    ],
)
def test_secret_dice(text):
    assert message(text).private


def test_a_handout_is_a_card():
    handout = message("渡し守の手紙\n綱は私が切った。", tab="info")
    assert (handout.kept_as, handout.card) == ("card", "渡し守の手紙")


def test_tabs_with_translated_names():
    chat = read_classic(page(post("霧", "メイン"), post("お茶", "雑談")).encode(), None)
    assert [(m.kind, m.private) for m in chat.messages] == [
        ("speech", False),
        ("table talk", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        page(post("霧"), post("hush", "情報"), post("[ 織羽 ] hush : 1 → 2", "HO1", "system")),
        NEW.replace('"other"', '"x7Kq"').replace("お茶", "hush"),
    ],
    ids=["classic", "new"],
)
def test_a_tab_that_the_table_added_is_private(tmp_path, text):
    log = Imported(tmp_path, "log.html", text)
    assert "hush" in log.log
    assert "kept private" in log.warnings[0]


def test_a_log_that_stops_inside_a_message_is_refused():
    with pytest.raises(Refused, match="cut off"):
        read_new(NEW.partition("いれて")[0].encode(), None)


def test_a_message_that_takes_in_the_next_is_refused():
    with pytest.raises(Refused, match="never ends"):
        read_new(NEW.replace("</article>", "", 1).encode(), None)


def test_a_later_export_adds_to_its_session(tmp_path):
    first, later = said("こんばんは", "霧", "はい"), said("こんばんは", "霧", "はい", "綱", "はい")
    assert import_each(tmp_path, first, later, later, first) == [(0, 3), (0, 2), (0, 0), (0, 0)]


def test_a_later_export_of_the_new_layout(tmp_path):
    first = "\n".join(NEW.split("\n")[:4])
    assert import_each(tmp_path, first, NEW) == [(0, 2), (0, 2)]


def test_a_copy_with_its_kana_decomposed_adds_nothing(tmp_path):
    assert import_each(tmp_path, NEW, normalize("NFD", NEW)) == [(0, 4), (0, 0)]


def test_a_room_is_known_though_a_message_was_deleted(tmp_path):
    lines = [f"霧 {number}" for number in range(30)]
    assert import_each(tmp_path, said(*lines[:20]), said(*lines[1:])) == [(0, 20), (0, 10)]


def test_a_room_is_known_though_its_talk_was_left_out(tmp_path):
    posts = [post("霧"), post("お茶", "other"), post("綱"), post("岸")]
    copies = page(*posts[:3]), page(*posts)
    assert import_each(tmp_path, *copies, table_talk=False) == [(0, 2), (0, 1)]


@pytest.mark.parametrize("shared", [1, 3, 40])
def test_rooms_that_open_alike_stay_apart_and_each_grows(tmp_path, shared):
    opening = [f"導入 {number}" for number in range(shared)]
    ours, theirs = [*opening, "はい", "霧"], [*opening, "雪", "はい"]
    added = import_each(
        tmp_path, said(*ours), said(*theirs), said(*theirs, "岸"), said(*ours, "綱")
    )
    assert added == [(0, shared + 2), (1, shared + 2), (1, 1), (0, 1)]


PIECES = st.sampled_from(
    [*"()[]#,s\n ", " ＞ ", "x2 ", "1D6", "CC<=5", "7", "9" * 30, "choice", "[ A ] HP : 1 → 2"]
)
WORDS = st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(WORDS, st.sampled_from(["KP", "system", ""]), st.integers(0, len(NEW)))
def test_any_log_is_read_or_refused_and_keeps_its_secret_tabs(words, name, place):
    secret = NEW.replace('"other"', '"x7Kq"').replace("お茶", "hush")
    for read, text in [
        (read_classic, page(post(words, name=name), post(f"{words} hush", "HO1", name))),
        (read_new, secret[:place] + words + secret[place + 9 :]),
    ]:
        with suppress(Refused):
            chat = read(text.encode(), None)
            assert all(each.private for each in chat.messages if "hush" in repr(each))
