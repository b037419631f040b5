import json
from base64 import b64encode

import pytest

from journal import Refused
from tests.importers.reading import read, rolls, said, times

SHOWN = '<div class="message general"><span class="by">Ida:</span>Shown.</div>'


def pages(**fields):
    return [None, {"-a": {".priority": 1741378500000, "who": "Odo", "type": "general"} | fields}]


def page(msgdata, body=SHOWN):
    return f'<html><body>{body}<script>var a = 1 < 2; var msgdata = "{msgdata}";</script></html>'


def archived(**fields):
    return read(page(b64encode(json.dumps(pages(**fields)).encode()).decode()))


def dice(*faces, **more):
    return {"type": "R", "results": [{"v": face} for face in faces]} | more


def rolled(typed, total, *parts, type="rollresult"):
    return archived(type=type, origRoll=typed, content=json.dumps({"rolls": parts, "total": total}))


def group(rolls, results):
    return {"type": "G", "rolls": rolls, "results": results}


TABLE = {"type": "R", "table": "loot", "results": [{"v": 0, "tableItem": {"name": "a bell"}}]}
LOW_FIRST = [{"v": 2, "d": True}, {"v": 5}]


@pytest.mark.parametrize(
    ("typed", "total", "part", "expected"),
    [
        ("{1d6,1d8}kh1", 5, group([[dice(2)], [dice(5)]], LOW_FIRST), ([2, 5], [0], 5)),
        ("{2d6}kh1", 5, group([[dice(results=LOW_FIRST)]], LOW_FIRST), ([2, 5], [0], 5)),
        ("4dF", 1, dice(1, 1, 0, -1, fate=True), ([1, 1, 0, -1], [], 1)),
        ("1d6+floor(3/2)", 4, dice(3), ([3], [], 4)),
        ("1d6/2", 1.5, dice(3), ([3], [], None)),
    ],
)
def test_a_roll_is_parted_from_its_comment(typed, total, part, expected):
    chat = rolled(f"{typed} (quietly)", total, part)
    assert rolls(chat) == [(typed, *expected)]
    assert chat.messages[0].rolls[0].label.startswith("(quietly)")


def test_a_tables_item_is_kept_beside_dice_and_in_a_group():
    chat = rolled("1d6+{1t[loot]}", 3, dice(3), group([[TABLE]], []))
    assert chat.messages[0].text == "1d6+{1t[loot]} = a bell"


def test_a_tables_item_without_a_name_is_its_picture():
    item = {"name": "", "avatar": "https://example.org/eel.png"}
    chat = rolled("1t[loot]", 0, TABLE | {"results": [{"v": 0, "tableItem": item}]})
    assert chat.messages[0].text == "1t[loot] = a picture at https://example.org/eel.png"


@pytest.mark.parametrize(
    "kind", ["whisper", "gmrollresult", "secretrollresult", "supersecretrollresult", "hidden", "x"]
)
def test_secret_and_unknown_types_are_private(kind):
    [message] = rolled("1d6", 3, dice(3), type=kind).messages
    assert (message.private, len(message.rolls)) == (True, 1)


@pytest.mark.parametrize("mark", ["private", "hidden-message", "secretrollresult"])
def test_a_rendered_roll_with_a_mark_of_secrecy_is_private(mark):
    assert read(f'<div class="message rollresult {mark}">3</div>').messages[0].private


def test_a_template_keeps_all_that_it_showed():
    content = "{{name=Oar}} {{desc=a {wet}\nthing}} {{empty=}} {{hit=$[[0]]}} never shown"
    inline = [{"expression": "1d6", "results": {"rolls": [dice(3)], "total": 3}}]
    chat = archived(content=content, rolltemplate="default", inlinerolls=inline)
    assert said(chat) == [("Odo", "desc: a {wet}\nthing\nempty\nhit: 3")]
    assert chat.messages[0].card == "Oar"


def test_the_rolls_of_a_newer_sheet_are_read_or_reported():
    named = {"a": {"expression": "1d6", "results": {"rolls": [dice(3)], "total": 3}}, "b": 7}
    chat = archived(type="advancedroll", content="<p>Oar</p>", rolls=named)
    assert (rolls(chat), chat.unreadable) == ([("1d6", [3], [], 3)], 1)


@pytest.mark.parametrize("msgdata", ["", "W10="])
def test_empty_msgdata_gives_way_to_the_rendered_messages(msgdata):
    assert said(read(page(msgdata))) == [("Ida", "Shown.")]


@pytest.mark.parametrize("export", [page("W3s"), page("W3si"), page("W3si").partition('";')[0]])
def test_cut_off_msgdata_is_an_error(export):
    with pytest.raises(Refused, match="cut off"):
        read(export)


def test_msgdata_typed_into_the_chat_is_only_text():
    chat = read('<div class="message desc">\nvar msgdata = "oops!"</div>')
    assert said(chat) == [(None, 'var msgdata = "oops!"')]


def test_an_old_page_with_no_ids_has_its_shown_times():
    first = SHOWN.replace("<span", '<span class="tstamp">March 07, 2017 8:15PM</span><span')
    chat = read(first + '<div class="message general">More.</div>')
    assert said(chat) == [("Ida", "Shown."), ("Ida", "More.")]
    assert times(chat) == ["2017-03-07T20:15"] * 2


def test_r20exporters_misread_letters_are_mended():
    campaign = {"version": 1, "chat_archive": pages(content="Íñigo 🔔".encode().decode("latin-1"))}
    assert said(read(json.dumps(campaign))) == [("Odo", "Íñigo 🔔")]
