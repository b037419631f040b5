import pytest

from tests.support.archives import furnish
from tests.support.examples import KALMA

pytestmark = pytest.mark.slow


def of(session, version):
    return f"originator_id = '{session}' AND originator_version = {version}"


def test_a_whole_archive_passes_and_its_digest_still_holds_as_it_grows(run, archive):
    furnish(archive)
    digest = run("verify").stdout.strip()
    archive.import_log(KALMA)
    assert run("verify", "--digest", digest).stdout.strip() != digest
    assert "64 hexadecimal" in run("verify", "--digest", "12", status=1).stderr


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        (["UPDATE stored_events SET topic = 'kalma.x' WHERE {7}"], "event 7 (kalma.x) was altered"),
        (
            ["UPDATE stored_events SET state = substr(state, 2) WHERE {3}"],
            "event 3 (kalma.memento_brought) was altered",
        ),
        (["DELETE FROM stored_events WHERE {7}"], "event 7 is missing"),
        (["DELETE FROM stored_events WHERE {1}"], "event 1 is missing"),
        (
            [
                "UPDATE stored_events SET originator_version = 999 WHERE {3}",
                "UPDATE stored_events SET originator_version = 3 WHERE {4}",
                "UPDATE stored_events SET originator_version = 4 WHERE originator_version = 999",
            ],
            "event 3 is missing or out of order",
        ),
        (["DELETE FROM stored_events WHERE originator_version > 8"], "The last events of"),
        (["DELETE FROM stored_events"], "all of its events are missing"),
        (["UPDATE catalogue SET game = 'chess'"], "the catalogue does not match"),
        (["DELETE FROM passages WHERE place = 2048"], "the search does not match"),
    ],
)
def test_the_first_fault_is_named(run, imported, tamper, statements, fault):
    session = imported(KALMA)
    tamper(*(each.format(*(of(session, n) for n in range(9))) for each in statements))
    first = run("verify", status=1).stdout.split("\n")[0]
    assert first.startswith(f"Session {session}: ")
    assert fault in first


def test_only_a_digest_shows_a_tail_that_was_lost_without_trace(run, imported, tamper):
    imported(KALMA)
    digest = run("verify").stdout.strip()
    tamper("DELETE FROM stored_events WHERE originator_version > 8")
    tamper("DELETE FROM fingerprints", "DELETE FROM catalogue")
    run("rebuild")
    run("verify")
    assert "2 events are gone" in run("verify", "--digest", digest, status=1).stdout


def test_an_altered_photograph_is_found(run, archive, tamper):
    furnish(archive)
    tamper("UPDATE photographs SET picture = substr(picture, 2)")
    assert "photograph of brass key was altered" in run("verify", status=1).stdout
