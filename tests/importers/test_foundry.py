import json
from urllib.parse import quote

import pytest

from journal import Refused
from tests.importers.reading import read, rolls, said, times


def record(**fields):
    return {"_id": "a", "timestamp": 1741378500000, "speaker": {"alias": "Odo"}} | fields


def stored(**fields):
    return read(json.dumps(record(**fields)))


def die(*faces, **more):
    return {"faces": 6, "results": [{"result": face, "active": True} for face in faces]} | more


def roll(formula, total, *terms, **more):
    return json.dumps({"formula": formula, "total": total, "terms": terms} | more)


BEFORE_TERMS = [{"faces": 6, "rolls": [{"roll": 2, "discarded": True}, {"roll": 5}]}]
POOL = {
    "rolls": [roll("1d6", 2, die(2)), roll("1d6", 5, die(5))],
    "results": [{"result": 2, "active": False}, {"result": 5, "active": True}],
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (roll("2d6kh", 5, dice=BEFORE_TERMS), ("2d6kh", [2, 5], [0], 5)),
        (roll("1d6[fire] + 1", 5, die(4), "+", 1), ("1d6 + 1", [4], [], 5)),
        (roll("{1d6,1d6}kh", 5, POOL), ("{1d6,1d6}kh", [2, 5], [0], 5)),
        (roll("(1d6)*2", 8, {"number": 4}, dice=[die(4)]), ("(1d6)*2", [4], [], 8)),
        (roll("(1d6)d6", 3, die(3, number=roll("1d6", 1, die(1)))), ("(1d6)d6", [1, 3], [], 3)),
        (roll("1d6 / 2", 1.5, die(3)), ("1d6 / 2", [3], [], None)),
    ],
)
def test_rolls_of_every_version(source, expected):
    assert rolls(stored(roll=source)) == rolls(stored(rolls=[json.loads(source)])) == [expected]


def test_a_sum_with_no_dice_is_kept_as_text():
    assert said(stored(content=1234568, rolls=[roll("1234567 + 1", 1234568)])) == [
        ("Odo", "1234567 + 1 = 1234568")
    ]


INLINE = f'<a data-roll="{quote(roll("1d6", 4, die(4)))}">4</a>'


def test_an_inline_roll_is_read_and_a_button_is_not():
    chat = stored(content=f'I hit for {INLINE}. <button data-roll="damage">Damage</button>')
    assert (rolls(chat), chat.unreadable) == ([("1d6", [4], [], 4)], 0)
    assert said(chat) == [("Odo", "I hit for 4.")]


@pytest.mark.parametrize(
    "opening",
    [
        '<section class="secret">',
        '<section class="secret"/>',
        '<SECTION CLASS="a secret" class="b">',
        "<div>" * 120 + '<section class="secret">',
    ],
)
def test_a_secret_section_goes_with_its_rolls(opening):
    chat = stored(content=f"Seen.{opening}Hush {INLINE}</section>")
    assert (said(chat), rolls(chat)) == ([("Odo", "Seen.")], [])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("before", [{}, {"data": {"title": "t"}}, {"id": "x", "data": "t"}])
def test_a_modules_archive(before, indent):
    export = json.dumps(before | {"messages": [record(content="Hi")]}, indent=indent)
    assert said(read(export)) == [("Odo", "Hi")]


def test_the_gms_journal_is_not_taken_for_chat():
    with pytest.raises(Refused, match="not chat messages"):
        read('{"_id":"a","name":"Plot","content":"The miller did it."}\n')


def test_the_text_export_counts_successes_and_drops_secret_flavour():
    flavour = '<b>Aim</b><section class="secret">Hush</section>\nsteady'
    chat = read(f"[3/7/2025, 8:15:09\u202fPM] Odo\n{flavour} \n5d10cs>=8 = 2 = 2 \n{'-' * 27}\n")
    assert (rolls(chat), times(chat)) == ([("5d10cs>=8", None, None, 2)], ["2025-03-07T20:15"])
    assert (said(chat), chat.messages[0].rolls[0].label) == ([("Odo", "")], "Aim; steady")


def test_a_modules_own_dates_are_not_assumed_to_be_american():
    chat = read("[07/03/2025, 20:15:09] Odo\nHi\n")
    assert (chat.messages[0].time, chat.ambiguous_date) == (None, "07/03/2025, 20:15:09")
