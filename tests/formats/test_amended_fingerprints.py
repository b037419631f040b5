"""An amended revision's fingerprint is a sum that is kept up to date, and that ignores order."""

import random
import re

import pytest

from journal import Archive, Edit, export
from projections.indexes import upkeep

HEADER = "---\ntitle: Tides\ngame: freeform\n---\n"


def as_a_new_log(replay):
    return re.sub(r"(?m)^(id|exported.at): .*\n", "", export(replay))


def test_the_same_steps_in_another_order_are_another_log(archive):
    session = archive.import_log(f"{HEADER}Ebb.\n\nFlow.\n").session
    archive.edit(session, [Edit(step=2, text="Flood.")], reason="Stronger")
    assert not archive.import_log(f"{HEADER}Ebb.\n\nFlood.\n").created
    assert archive.import_log(f"{HEADER}Flood.\n\nEbb.\n").created


@pytest.mark.parametrize("seed", range(3))
def test_another_process_works_out_the_sum_that_was_stored(tmp_path, seed):
    """If it did not, it would take the session for one that has lost its last events."""
    chance, file = random.Random(seed), tmp_path / "archive.db"
    lines = ["@Pia says: I row on.", "@Bram says: I row on.", "@Pia gains 1 gold", "Rain falls."]
    with Archive(file) as archive:
        session = archive.import_log(HEADER + "\n\n".join(lines * 8)).session
        for turn in range(25):
            steps = archive.replay(session).steps
            step, line = chance.randint(1, len(steps)), chance.choice(lines)
            edits = [
                Edit(step=step, text=f"@Pia says: Turn {turn}."),
                Edit(after=step, text=line),
                Edit(step=step, remove=True),
            ]
            if "says" in steps[step - 1].line:
                edits += [Edit(step=step, private=True), Edit(step=step, speaker=f"Odo {turn}")]
            archive.edit(session, [chance.choice(edits)], reason="Mended")
            if chance.random() < 0.3:
                archive.record(session, line)
            with Archive(file) as other:
                assert not other.import_log(as_a_new_log(other.replay(session))).created
        assert upkeep.verify(archive).faults == []
