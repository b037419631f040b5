"""Whole random games: the rules' invariants, and one state however it is reached."""

import pytest

from journal import Archive, check, export
from journal.games.kalma import Kalma
from tests.support.kalma_games import RandomGame, random_game

pytestmark = pytest.mark.slow

SEEDS = range(60)


def assert_sound(table):
    for character in table.characters.values():
        assert 0 <= character.breath <= 7
        assert all(1 <= value <= 6 for value in character.traits.values())
        if character.fate == "dead":
            assert character.breath == 0
            assert not table.held(character, "owned") + table.held(character, "contested")
        elif character.fate == "active" and len(table.dead) >= 2:
            assert character.near_goal
    for memento in table.mementoes.values():
        allowed = {"owned": {1}, "contested": {1, 2}}.get(memento.status, {0})
        assert len(set(memento.holders)) == len(memento.holders) in allowed
        assert set(memento.truth) <= set(memento.holders)
    assert not table.doubts


def assert_nothing_is_undone(before, after):
    for name, was in before.characters.items():
        now = after.characters[name]
        assert all(now.traits[trait] - value in (0, 1) for trait, value in was.traits.items())
        assert was.lost_stances.items() <= now.lost_stances.items()
        assert now.near_goal >= was.near_goal
        assert was.fate in (now.fate, "active") or (was.fate, now.fate) == ("failed", "dead")
    for name, was in before.mementoes.items():
        now = after.mementoes[name]
        assert was.in_play or now == was
        assert was.accounts.keys() <= now.accounts.keys()
    assert after.over >= before.over


def content(replay):
    """All but the ids, which differ from one import to the next."""
    return [(step.text, step.events) for step in replay.steps], replay.tables


@pytest.mark.parametrize("seed", SEEDS)
def test_the_invariants_hold_at_every_step_and_the_players_own_score_agrees(seed):
    game = RandomGame(seed)
    checked = check(game.log)
    assert {warning.rule for warning in checked.warnings} <= {"K12"}
    for moment in checked.replay.moments():
        assert_sound(moment.after)
        assert_nothing_is_undone(moment.before, moment.after)

    table = checked.replay.table
    assert table.over
    for sheet in game.sheets:
        found = table.characters[sheet.name]
        assert (found.fate, found.breath, found.traits) == (sheet.fate, sheet.breath, sheet.traits)
        assert (found.near_goal, set(found.lost_stances)) == (sheet.near_goal, sheet.lost_stances)
        assert table.held(found, "owned") == [
            m for m in game.held(sheet) if m not in game.contested
        ]
        assert table.held(found, "contested") == [
            m for m in game.held(sheet) if m in game.contested
        ]
    assert [name for name, each in table.mementoes.items() if each.in_play] == list(game.holders)


@pytest.mark.parametrize("seed", range(4))
def test_cached_replayed_and_reimported_states_agree(seed, archive, database, tmp_path):
    game = RandomGame(seed, players=2 + seed)
    expected = check(game.log).replay
    session = archive.start(game.title, "kalma", game.players, house_rules=game.house_rules).session
    for number, step in enumerate(game.steps, 1):
        archive.record(session, step)
        assert archive.replay(session).table == expected.tables[number]
    cached = archive.replay(session)
    assert content(cached) == content(expected)

    with Archive(database) as fresh:
        replayed = fresh.replay(session)
    assert (replayed.steps, replayed.tables) == (cached.steps, cached.tables)

    with Archive(tmp_path / "elsewhere.db") as elsewhere:
        imported = elsewhere.replay(elsewhere.import_log(export(replayed)).session)
    assert content(imported) == content(cached)


def test_the_random_games_cause_every_kind_of_event():
    logs = [*map(random_game, SEEDS), random_game(0, at_least=500)]
    steps = (step for log in logs for step in check(log).replay.steps)
    assert {type(event) for step in steps for event in step.events} >= set(Kalma.events)


def test_a_random_game_follows_its_arguments():
    assert random_game(1) == random_game(1) != random_game(2)
    replay = check(random_game(1, players=2, house_rules=["many-checks"], at_least=1000)).replay
    assert len(replay.steps) >= 1000
    assert (len(replay.table.characters), replay.table.house_rules) == (2, {"many-checks"})
