"""A move is decided from memory, so what another process did meanwhile must still count."""

import pytest

from journal import Archive, export
from journal.store.codec import seal
from projections.indexes import upkeep
from tests.support.campaigns import freeform
from tests.support.web import Caller

RAIN = {"text": "Rain."}


@pytest.fixture
def api(archive):
    return Caller.owning(archive)


@pytest.fixture
def session(archive):
    return archive.import_log(freeform("Flood", 1, "@Ilse takes lamp", "Wind.")).session


@pytest.fixture
def other(database):
    with Archive(database) as opened:
        yield opened


def test_a_move_follows_one_that_was_made_elsewhere(api, session, other):
    other.record(session, "Hail.")
    stale = api.post(f"/sessions/{session}/moves", RAIN, {"If-Match": '"0.2"'})
    other.record(session, "Snow.")
    current = api.post(f"/sessions/{session}/moves", RAIN, {"If-Match": '"0.4"'})
    other.record(session, "Fog.")
    plain = api.post(f"/sessions/{session}/moves", RAIN)
    assert (stale.status_code, current.json["step"], plain.json["step"]) == (412, 5, 7)


def test_a_link_cannot_record_in_a_session_that_has_left_its_campaign(api, session, other):
    token = api.post("/tokens", {"role": "archivist", "campaign": "Reeds"}).json["token"]
    moved = export(other.replay(session)).replace("Reeds", "Rushes")
    other.amend(session, moved, reason="Misfiled")
    assert Caller(api.app, token).post(f"/sessions/{session}/moves", RAIN).status_code == 404
    assert other.replay(session).step == 2


def test_a_retry_is_not_answered_from_a_session_that_was_purged(api, session, other):
    path, key = f"/sessions/{session}/moves", {"Idempotency-Key": "once"}
    assert api.post(path, RAIN, key).status_code == 201
    other.purge(session)
    assert api.post(path, RAIN, key).status_code == 404


def test_a_move_follows_the_stored_events_though_as_many_are_remembered(
    api, archive, session, other
):
    """As after a backup is restored under a server, and play goes on differently."""
    *before, last = archive.session(session).records
    changed = type(last.data)("Calm.")
    [sealed] = seal(session, len(before), before[-1].hash, [(last.step, changed)])
    with other.database.transaction() as sql:
        other.database.rewrite_events(sql, [other.store.mapper.to_stored_event(sealed)])
        sql.run("DELETE FROM fingerprints")
    assert api.post(f"/sessions/{session}/moves", RAIN).json["step"] == 3
    assert [step.text for step in archive.replay(session).steps[1:]] == ["Calm.", "Rain."]
    assert upkeep.verify(other).faults == []
