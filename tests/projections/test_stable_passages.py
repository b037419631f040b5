"""A passage keeps its key, and its wording, while the session around it is amended."""

import re
from contextlib import suppress

import pytest

from journal import Archive, TuonelaError, check
from journal.session.redaction import Viewer
from projections import narrative
from projections.publishing.compose import compose
from projections.story.document import StoryOptions
from tests.games.test_freeform import LOG as BELFRY
from tests.support.examples import KALMA, example

LOGS = {"kalma": example("tower-block"), "prelude": example("salt-road"), "freeform": BELFRY}


@pytest.fixture
def archive(tmp_path):
    with Archive(str(tmp_path / "archive.db")) as archive:
        yield archive


def imported(archive, log):
    return archive.replay(archive.import_log(log).session)


def amended(archive, replay, log):
    options = {"as_played": True, "dry_run": True, "force": True}
    return archive.amend(replay.session, log, reason="A test", **options).after


def passages(replay, who=None, **choices):
    [story] = compose(None, replay, who, StoryOptions(**choices)).stories
    return [passage for section in story.sections() for passage in section]


def by_key(replay, who=None, **choices):
    return {each.key: each for each in passages(replay, who, **choices)}


def readers(replay):
    seats = replay.seen_by(Viewer(None)).table.roster.seats
    return [None, *(seat.name for seat in seats.values())]


def cuts(archive, replay, log):
    """The session without each of its lines, but for those that others cannot do without."""
    header, rule, body = log.rpartition("---\n")
    lines = body.split("\n")
    for index, line in enumerate(lines):
        if line:
            with suppress(TuonelaError):
                rest = "\n".join(lines[:index] + lines[index + 1 :])
                yield line, amended(archive, replay, header + rule + rest)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["kalma", "prelude", "freeform"])
def test_cutting_a_line_rewords_at_most_three_other_passages(archive, game):
    replay = imported(archive, LOGS[game])
    stories = {who: by_key(replay, who) for who in readers(replay)}
    tried = 0
    for line, cut in cuts(archive, replay, LOGS[game]):
        tried += 1
        gone = {step.id for step in replay.steps} - {step.id for step in cut.steps}
        for who in stories.keys() & readers(cut):
            now = by_key(cut, who)
            reworded = [
                now[key].text
                for key, was in stories[who].items()
                if key in now and now[key].text != was.text and gone.isdisjoint(was.step_ids)
            ]
            assert len(reworded) <= 3, (line, who)
    assert tried > 0.8 * len(replay.steps)


@pytest.mark.parametrize("game", LOGS)
def test_every_passage_has_its_own_key_and_real_steps(archive, game):
    replay = imported(archive, LOGS[game])
    ids = {step.id for step in replay.steps}
    for who in readers(replay):
        told = passages(replay, who, mechanics=True)
        keys = [key for each in told for key in each.keys]
        assert len(keys) == len(set(keys))
        for each in told:
            owner, role = each.key.split(".", 1)
            assert owner in (replay.session, *each.step_ids)
            assert re.fullmatch(r"[a-z]+(-[a-z0-9]+)?(\.\d+)?", role)
            assert ids.issuperset(each.step_ids)


@pytest.mark.parametrize("game", LOGS)
def test_keys_do_not_depend_on_the_readers_choices(archive, game):
    replay = imported(archive, LOGS[game])
    assert by_key(replay).keys() <= by_key(replay, order="story", mechanics=True).keys()


@pytest.mark.parametrize(
    ("game", "old", "new"),
    [
        ("kalma", "Harold", "Henry"),
        ("kalma", "brass key", "iron key"),
        ("prelude", "Dieter", "Dirk"),
        ("freeform", "Ida", "Iris"),
        ("freeform", "rope", "cord"),
    ],
)
def test_keys_survive_a_renaming(archive, game, old, new):
    replay = imported(archive, LOGS[game])
    renamed = amended(archive, replay, LOGS[game].replace(old, new))
    assert list(by_key(renamed)) == list(by_key(replay))


def test_keys_survive_new_steps_and_new_sessions(archive):
    log = LOGS["kalma"]
    replay = imported(archive, log)
    other = imported(archive, log.replace("The Tower Block", "Another").replace("tea.", "rust."))
    longer = amended(archive, replay, log.replace("The padlock", "It rains.\n\nThe padlock"))
    assert by_key(replay).keys() < by_key(longer).keys()
    assert by_key(replay).keys().isdisjoint(by_key(other))


def test_a_sentence_that_joins_a_paragraph_takes_its_key_along(archive):
    scene = f"{KALMA}@Harold frames with brass key\n\nRain.\n\n"
    replay = imported(archive, f"{scene}@Harold checks frail 1\n")
    joined = amended(archive, replay, f"{scene}@Harold wants: to win\n@Harold checks frail 1\n")
    wish, roll = (step.id for step in joined.steps[-2:])
    assert f"{roll}.memento" in by_key(replay, "Harold")
    paragraph = by_key(joined, "Harold")[f"{wish}.intent"]
    assert paragraph.keys == (f"{wish}.intent", f"{roll}.memento")
    assert paragraph.step_ids == (wish, roll)


def test_a_summary_names_the_steps_that_it_sums_up(archive):
    replay = imported(archive, LOGS["prelude"])
    lines = {step.id: step.line for step in replay.steps}
    [ties] = (each for each in passages(replay, "Amir") if each.text.startswith("Bound to"))
    assert [lines[each].split()[:2] for each in ties.step_ids] == [
        ["@Rumi", "bonds"],
        ["@Dave", "joins"],
    ]


def test_a_log_always_gives_the_same_story():
    first, second = (narrative(check(LOGS["kalma"]).replay, "Harold") for _ in range(2))
    assert first == second
