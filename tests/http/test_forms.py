"""Forms, and the lines that they make."""

from pathlib import Path

import pytest
from msgspec import to_builtins

from journal import check
from journal.session.next_move import forms, try_move
from journal.session.redaction import Viewer

EXAMPLES = Path(__file__).parents[2] / "examples"


def entered(fields, wanted, by):
    """What the fields give to someone who wants these values, and can only use the controls."""
    values = {}
    for field in fields:
        value = wanted[field.name]
        if field.required or value != field.default:
            values[field.name] = entered_in(field, value, by)
    return values


def entered_in(field, value, by):
    if not field.many or value in [each.value for each in field.instead]:
        return value if field.many else one(field, value, by)
    if field.most and isinstance(value, str):
        return one(field, value, by)
    return [one(field, each, by) for each in value]


def one(field, value, by):
    if field.parts:
        return entered(field.parts, value, by)
    offered = [each.value for each in field.choices if each.by is None or by in each.by]
    typable = {"number": int, "text": str, "words": str, None: ()}[field.typed]
    assert value in offered or isinstance(value, typable), (field.name, value, offered)
    return value


@pytest.mark.parametrize("example", ["tower-block.md", "salt-road.md"])
def test_every_move_of_an_example_can_be_made_from_the_form_at_its_step(example):
    replay = check((EXAMPLES / example).read_text("utf-8")).replay
    made = 0
    for number, step, _, _ in replay.moments():
        if not step.line:
            continue
        before = replay.at(number - 1)
        move = to_builtins(replay.game.move_of(step)) | {"words": step.words}
        [form] = [each for each in forms(before) if each.type == move["type"]]
        tried = try_move(before, {"type": form.type, **entered(form.fields, move, move["by"])})
        assert (tried.text, tried.problems) == (step.text, [])
        made += 1
    assert made > 50


HANDS = """\
---
title: Hands
game: prelude
players: Amir, Rumi
---
@Amir holds 9h 3c Kd As 5s
@Rumi holds Jh 6c 10d 2s Qc
@GM sets the scene: Dust
"""


def test_a_player_is_offered_their_own_moves_and_cards():
    amir = Viewer("Amir")
    offered = {each.type: each for each in forms(check(HANDS).replay.seen_by(amir), amir)}
    by, cards, *_ = offered["play"].fields
    assert [each.value for each in by.choices] == ["Amir"]
    own = [each.value for each in cards.choices if "Amir" in (each.by or ())]
    assert own == ["9H", "3C", "KD", "AS", "5S"]
    # Rumi's hand could be any of the others.
    assert sum("Rumi" in (each.by or ()) for each in cards.choices) == 47
    assert not {"deal", "play_for", "end_game"} & set(offered)


@pytest.mark.parametrize("viewer", ["Amir", "GM", "spectator"])
def test_forms_and_lines_are_the_same_whatever_another_hand_holds(api, viewer):
    def answers(log):
        session, move = api.imported(log), {"type": "play", "by": "Rumi", "cards": ["QC"]}
        tried = api.post(f"{session}/lines?as={viewer}", move).json
        assert tried["text"] == "@Rumi plays Qc"
        return api.get(f"{session}/forms", **{"as": viewer}).json, tried

    assert answers(HANDS) == answers(HANDS.replace("2s Qc", "4d 8h").replace("Hands", "Other"))


@pytest.mark.parametrize(
    ("move", "text", "readable", "rules"),
    [
        (
            {"type": "pose", "by": "GM", "manner": "each", "card": None},
            "@GM poses ?, each",
            True,
            0,
        ),
        ({"type": "play", "by": "Amir", "cards": ["2H"]}, "@Amir plays 2h", True, 1),
        ({"type": "roll", "by": "Zed"}, "@Zed rolls", False, 1),
        ({"type": "play", "by": "Amir"}, None, False, 1),
        ({"type": "pass_out", "by": "Amir"}, None, False, 1),
        ("Rain.", "Rain.", True, 0),
    ],
)
def test_a_tried_move_says_whether_it_could_be_kept(move, text, readable, rules):
    tried = try_move(check(HANDS).replay, move)
    assert (tried.text, tried.readable, len(tried.problems)) == (text, readable, rules)
