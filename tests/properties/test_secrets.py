"""Two games that differ only in unrevealed cards look the same to everyone else."""

import random
import re

import pytest

from journal import check, export
from journal.games.prelude.cards import DECK
from journal.session.redaction import Viewer
from projections import state
from tests.support.examples import example
from tests.support.prelude_games import RandomPrelude
from tests.support.web import Caller

pytestmark = pytest.mark.slow

RANDOM = re.compile(r'[0-9a-f]{8}-[0-9a-f-]{27}|\bs[0-9a-f]{16}\b|"recorded":"[^"]*"')


def everything(api, session, viewer, step, players):
    views = ["", "/state", "/steps", "/events", "/log", "/timeline", "/mementoes/nothing"]
    for name in players:
        views += [f"/characters/{name}", f"/characters/{name}/narrative"]
    seen = {}
    for view in views:
        extra = {"mechanics": "true"} if view.endswith("narrative") else {}
        response = api.get(session + view, step=step, **{"as": viewer}, **extra)
        assert response.status_code == (404 if "nothing" in view else 200)
        seen[view] = (response.headers.get("ETag"), RANDOM.sub("", response.text))
    return seen


@pytest.mark.parametrize("seed", range(8))
def test_unrevealed_cards_change_nothing_that_others_see(archive, seed):
    api, game, dice = Caller.owning(archive), RandomPrelude(seed), random.Random(seed)
    for _ in range(2):
        step = dice.randint(len(game.players) + 1, len(game.lines) - len(game.players))
        viewer = dice.choice([*game.players, "spectator"])
        hidden = [
            card
            for name, hand in game.dealt.items()
            for card in hand
            if name != viewer and game.shown_at.get(card, 999) > step
        ]
        # Drawing from the whole deck makes some of these hands illegal, and so secretly flagged.
        pool = game.undealt if seed % 2 else [*DECK]
        swaps = dict(zip(hidden, dice.sample(pool, len(hidden)), strict=True))
        face_down = next(((at, "2C") for _, at, shown in game.posed if at <= step < shown), None)
        logs = game.log(step), game.log(step, swaps, face_down)
        first, second = (
            f"/sessions/{api.post_log(log, as_played=True).json['id']}" for log in logs
        )
        for at in {step, dice.randint(0, step)}:
            assert everything(api, first, viewer, at, game.players) == everything(
                api, second, viewer, at, game.players
            )
        if logs[0] != logs[1]:
            assert api.get(f"{first}/steps").text != api.get(f"{second}/steps").text


@pytest.mark.parametrize("seed", range(10))
def test_a_later_reveal_does_not_show_at_an_earlier_step(seed):
    game = RandomPrelude(seed)
    whole = check(game.log()).replay.seen_by(Viewer(None))
    for step in range(len(game.lines) + 1):
        cut = check(game.log(step)).replay.seen_by(Viewer(None))
        assert state(whole.at(step)) | {"steps": step} == state(cut)
        assert export(whole.at(step)) == export(cut)


@pytest.mark.parametrize("seat", [None, "Amir", "GM"])
def test_a_viewers_log_imports_to_what_they_saw(seat):
    seen = check(example("salt-road")).replay.seen_by(Viewer(seat))
    for step in range(0, len(seen.steps) + 1, 3):
        again = check(export(seen.at(step))).replay
        assert state(again) == state(seen.at(step)) | {"steps": step}


def test_the_server_deals_and_each_sees_only_their_own(archive):
    api = Caller.owning(archive)
    made = api.post("/sessions", {"title": "T", "game": "prelude", "players": ["Amir", "Rumi"]})
    session = f"/sessions/{made.json['id']}"
    dealt = api.post(
        f"{session}/moves", {"text": "@GM deals\n@GM poses each"}, **{"as": "Rumi"}
    ).json
    assert dealt["step"] == 3
    assert dealt["text"].startswith("@Amir holds ? ? ? ? ?\n@Rumi holds ")
    assert dealt["text"].endswith("@GM poses ?, each")
    amir, rumi = (each["hand"] for each in api.get(f"{session}/state").json["characters"])
    assert len(set(amir + rumi) & set(DECK)) == 10
    assert [e["data"]["card"] for e in dealt["events"] if "card" in e["data"]] == [
        None
    ] * 5 + rumi + [None]
    refused = api.post(f"{session}/moves", {"text": f"@Rumi plays {amir[0]} red"}, **{"as": "Rumi"})
    assert refused.json["errors"][0]["message"] == f"Rumi does not hold the {amir[0]}"
