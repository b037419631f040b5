"""A slip, recorded as played and then amended, leaves the right game and an untouched original."""

import random
import re

import pytest

from journal import Archive, Refused, check, export
from journal.logfile.alignment import align
from projections import state
from tests.support.kalma_games import random_game
from tests.support.prelude_games import RandomPrelude

pytestmark = pytest.mark.slow


def with_a_slip(log, dice):
    """A log that differs by one slip, and can still be read."""
    right = check(log).replay
    header, texts = log[: log.index("\n---\n") + 5], [step.text for step in right.steps]
    while True:
        wrong, at = list(texts), dice.randrange(len(texts) - 1)
        match dice.choice(["drop", "double", "swap", "misread"]):
            case "drop":
                del wrong[at]
            case "double":
                wrong.insert(at, wrong[at])
            case "swap":
                wrong[at : at + 2] = wrong[at + 1], wrong[at]
            case "misread":
                wrong[at] = re.sub("[1-6]", str(dice.randint(1, 6)), wrong[at], count=1)
        try:
            if wrong != texts and check(header + "\n\n".join(wrong), as_played=True):
                return header + "\n\n".join(wrong)
        except Refused:
            continue


def states(replay):
    return [state(replay.at(step)) for step in range(len(replay.steps) + 1)]


@pytest.mark.parametrize("seed", range(10))
def test_amending_a_slip_gives_the_right_game(archive, database, seed):
    right = random_game(seed) if seed % 2 else RandomPrelude(seed).log()
    session = archive.import_log(with_a_slip(right, random.Random(seed)), as_played=True).session
    original = archive.replay(session)
    assert states(check(export(original)).replay) == states(original)

    assert archive.amend(session, right, reason="From the notes").revision == 1

    with Archive(database) as cold:
        for reader in (archive, cold):
            amended = reader.replay(session)
            assert (states(amended), amended.flags) == (states(check(right).replay), [])
            assert reader.replay(session, revision=0) == original
    assert len({step.id for step in amended.steps} - {step.id for step in original.steps}) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_any_rearrangement_is_stored_as_the_file_has_it(archive, database, seed):
    dice, header = random.Random(seed), "---\ntitle: T\ngame: kalma\nplayers: A, B\n---\n"
    session, files = archive.import_log(header).session, [[]]
    while len(files) < 8:
        texts = [f"Rain {dice.randrange(9)}." for _ in range(dice.randrange(12))]
        if archive.amend(session, header + "\n\n".join(texts), reason="Again").stored:
            files.append(texts)
    with Archive(database) as cold:
        for revision, texts in enumerate(files):
            assert [step.text for step in cold.replay(session, revision=revision).steps] == texts


@pytest.mark.parametrize("length", [100, 2000])
def test_an_amendment_stores_only_the_steps_that_it_changed(archive, length):
    log = random_game(1, at_least=length)
    session = archive.import_log(log).session
    before = archive.sessions.get(session).version
    archive.amend(session, log.replace("\n---\n", "\n---\nA preface.\n\n", 1), reason="Preface")
    stored = [record.data.topic for record in archive.sessions.get(session).records[before:]]
    assert stored == ["journal.amendment_made", "journal.step_placed", "journal.prose_written"]


def test_steps_are_known_through_rewording_and_moving():
    old = ["@A checks frail 4", "Rain falls on the shed.", "@A dies", "The end."]
    new = ["The end.", "New.", "@A checks frail 2", "Snow falls on the shed.", "@A dies"]
    assert align(old, new) == ([3, None, 0, 1, 2], {0})


def test_an_edited_copy_loses_nothing_recorded_since_however_the_lines_repeat(tmp_path):
    dice, lines = random.Random(1), ["Knock.", "Rain.", "@Odo gains 3 gold"]
    with Archive(tmp_path / "archive.db") as archive:
        for number in range(150):
            session = archive.start(f"Evening {number}", "freeform").session
            before, since = (dice.choices(lines, k=dice.randint(2, 5)) for _ in range(2))
            archive.record(session, "\n\n".join(before))
            header = export(archive.replay(session)).rpartition("---")[0] + "---\n"
            archive.record(session, "\n\n".join(since))
            at = dice.randrange(len(before))
            before[at : at + dice.randint(0, 1)] = ["Snow."] * dice.randint(0, 2)
            after = archive.amend(session, header + "\n\n".join(before), reason="Notes").after
            assert [step.text for step in after.steps] == before + since
