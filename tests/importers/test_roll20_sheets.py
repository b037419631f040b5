"""Roll templates, as a page shows them and as its records hold them."""

import json
from html import escape

import pytest

from journal.games.freeform.kinds import Kind
from tests.importers.imported import Imported
from tests.importers.reading import read


def span(formula, total, *faces):
    dice = "+".join(f'<span class="basicdiceroll">{face}</span>' for face in faces)
    title = escape(f"Rolling {formula} = ({dice})")
    return f'<span class="inlinerollresult" title="{title}">{total}</span>'


def shown(body, classes="general"):
    return f'<div class="message {classes}"><span class="by">Odo:</span>{body}</div>'


def template(name, body, classes="general"):
    return shown(f'<div class="sheet-rolltemplate-{name}">{body}</div>', classes)


def record(content, *thrown, **fields):
    inline = [
        {"expression": formula, "results": {"total": sum(faces), "rolls": [part]}}
        for formula, *faces in thrown
        for part in [{"type": "R", "results": [{"v": face} for face in faces]}]
    ]
    fields = {"who": "Odo", "type": "general", "content": content, "inlinerolls": inline} | fields
    return json.dumps([{"-a": {".priority": 1741378500000} | fields}])


def labelled(export):
    return [(r.label, r.faces, r.dropped) for m in read(export).messages for r in m.rolls]


LOW, HIGH = span("1d20", 6, 6), span("1d20", 15, 15)
UNDECIDED = [("Wade (first of two)", [6], []), ("Wade (second of two)", [15], [])]


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        ("normal", [("Wade", [6], [])]),
        ("advantage", [("Wade", [6, 15], [0])]),
        ("disadvantage", [("Wade", [6, 15], [1])]),
        ("always", UNDECIDED),
    ],
)
def test_a_flag_says_which_d20_counts(flag, expected):
    content = "{{rname=^{wade-u}}} {{r1=$[[0]]}} {{r2=$[[1]]}} {{" + flag + "=1}}"
    assert labelled(record(content, ("1d20", 6), ("1d20", 15), rolltemplate="simple")) == expected


@pytest.mark.parametrize(("face", "critical"), [(18, []), (19, [("Oar: Critical", [2], [])])])
def test_only_the_damage_that_was_shown_counts(face, critical):
    content = (
        "{{rname=Oar}} {{r1=$[[0]]}} {{normal=1}} {{attack=1}} {{dmg1flag=1}} {{dmg1=$[[1]]}} "
        "{{dmg1type=Blunt}} 0 {{dmg2=$[[2]]}} {{crit1=$[[3]]}} {{desc=}} ammo= charname=hushling"
    )
    thrown = ("1d20cs>19", face), ("1d6", 4), ("1d8", 8), ("1d6", 2)
    export = record(content, *thrown, rolltemplate="atkdmg")
    assert labelled(export) == [("Oar", [face], []), ("Oar: Blunt", [4], []), *critical]
    chat = read(export)
    assert chat.messages[0].kept_as is Kind.ROLL
    assert chat.left_out == {"dice that a sheet never showed": 2 - len(critical)}
    assert "hush" not in repr(chat.messages)


def test_two_shown_d20s_are_both_kept_unless_one_is_grey():
    label = '<div class="sheet-label">WADE <span>(0)</span></div>'
    both = f'<div class="sheet-adv">{LOW}</div><div class="sheet-adv">{HIGH}</div>{label}'
    assert labelled(template("simple", both)) == UNDECIDED
    npc = (
        '<div class="sheet-header">Wade</div><div class="sheet-subheader">Eel</div>'
        f'<div>{LOW} | <span class="sheet-grey">{HIGH}</span></div>'
    )
    assert labelled(template("npc", npc)) == [("Wade (Eel)", [6, 15], [1])]


def test_a_whispered_attack_does_not_name_public_damage():
    attack = template("atk", f'{HIGH}<div class="sheet-label">hushblade</div>', "private whisper")
    damage = f'<span>{span("1d6", 3, 3)}</span><span class="sheet-sublabel">Cold</span>'
    assert labelled(attack + template("dmg", damage))[1] == ("Cold", [3], [])


def test_an_unknown_sheet_gives_its_roll_and_keeps_the_rest_as_a_card():
    rows = f"<tr><td>Rolled:</td><td>{span('1d100', 67, 67)}</td></tr><tr><td>Fails</td></tr>"
    [card] = read(template("x", f"<table><caption>Listen</caption>{rows}</table>")).messages
    assert (card.kind, card.card, card.text) == (Kind.CARD, "Listen", "Rolled: 67\nFails")
    assert card.rolls[0].label == "Listen: Rolled"


@pytest.mark.parametrize(
    ("export", "kind"),
    [
        (record("{{name=Ward}} {{range=30 ft}}", rolltemplate="spell"), Kind.CARD),
        (record("<div><b>Round 2</b></div>", playerid="API"), Kind.CARD),
        (record("Round 2", playerid="API"), Kind.BOOKKEEPING),
        (record("Who goes there?", playerid="API", avatar="a.png"), Kind.SPEECH),
        (record("[x](https://example.org/eel.png)"), Kind.BOOKKEEPING),
        (record("$[[0]] &{tracker}", ("1d20", 6)), Kind.ROLL),
        (shown("<table><tr><td>Turn order</td></tr></table>"), Kind.CARD),
        (shown("{{name=Oar}} @{selected|str}"), Kind.BOOKKEEPING),
        (shown("roll d12"), Kind.BOOKKEEPING),
        (shown("OOC: tea"), Kind.TABLE_TALK),
        (shown(f"Initiative: {LOW}"), Kind.ROLL),
        (shown(f"Initiative: {span('30', 30)}"), Kind.BOOKKEEPING),
        (shown(f"I find {span('1t[loot]', 'a bell', 'a bell')}."), Kind.SPEECH),
        (
            shown('<div class="formula">rolling 2+2</div><div class="rolled">4</div>'),
            Kind.BOOKKEEPING,
        ),
    ],
)
def test_only_what_was_said_is_speech(export, kind):
    chat = read(export)
    assert (chat.messages[0].kept_as, chat.unreadable) == (kind, 0)


@pytest.mark.parametrize("total", ["", '<div class="rolled">0</div>'])
@pytest.mark.parametrize(
    ("face", "item"),
    [
        ("a bell", "a bell"),
        ('<img src="https://example.org/eel.png" title="Eel">', "Eel"),
        ('<img src="https://example.org/eel.png">', "a picture at https://example.org/eel.png"),
        ('<img src="Chat_files/eel.png">', "a picture"),
    ],
)
def test_a_roll_on_a_table_says_what_came_up(face, item, total):
    typed = "1t[loot]" if total else "token"
    die = f'(<div class="diceroll"><div class="didroll">{face}</div></div>)'
    body = f'<div class="formula">rolling {typed}</div><div class="formula">{die}</div>{total}'
    [message] = read(shown(body, "rollresult")).messages
    assert (message.text, message.kept_as) == (f"{typed} = {item}", Kind.BOOKKEEPING)


def test_a_button_or_a_styled_link_is_its_words():
    content = '[Dusk](#" style="color: rgb(1, 2, 3)) falls. [Flee](~-a|flee)'
    assert read(record(content)).messages[0].text == "Dusk falls. Flee"


def test_dice_thrown_on_another_site_give_their_total():
    [roll] = read(shown(span("9 [1d20 + 2]", 9))).messages[0].rolls
    assert (roll.formula, roll.faces, roll.total) == ("1d20 + 2", None, 9)


@pytest.mark.parametrize(
    "export",
    [shown(span("1000d20", 7000, *[7] * 1000)), record("$[[0]]", ("1000d20", *[7] * 1000))],
    ids=["shown", "recorded"],
)
def test_a_joke_roll_keeps_its_total(tmp_path, export):
    assert Imported(tmp_path, "joke", export).rolls == [("Odo", "", [], 7000)]
