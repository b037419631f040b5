"""Old events are brought up to date, and events that cannot be read are never passed over."""

import json
from dataclasses import replace

import pytest
from eventsourcing.persistence import StoredEvent

from journal import Archive, Damaged, NotFound
from journal.session.aggregate import Session
from journal.session.events import ProseWritten
from journal.store.codec import true_hash
from journal.store.database import VersionConflict

PROSE = "journal.prose_written"


@pytest.fixture
def plant(archive, live):
    """Appends a row as another version of Tuonela might, and gives its number."""

    def append(topic, data, *, schema=1, gap=0, step="new"):
        version = archive.sessions.get(live).version + 1 + gap
        record = {"v": schema, "at": "2026-01-17T20:00:00Z", "data": data, "step": step}
        state = json.dumps({**record, "hash": "0" * 64}, separators=(",", ":")).encode()
        row = StoredEvent(live, version, topic, state)
        sealed = true_hash(row, archive.sessions.get(live).records[-1].hash).encode()
        with archive.database.appending():
            archive.database.recorder.insert_events(
                [replace(row, state=state.replace(b"0" * 64, sealed))]
            )
        with archive.database.transaction() as sql:
            sql.run("DELETE FROM fingerprints")  # that version would have moved it on
        return version

    return append


@pytest.fixture
def assert_damaged(archive, database, live):
    def check(message):
        with Archive(database) as uncached:
            for reader in (archive, archive, uncached):
                with pytest.raises(Damaged, match=message):
                    reader.replay(live)
                with pytest.raises(Damaged, match=message):
                    reader.record(live, "Nothing is built on it.")

    return check


@pytest.mark.parametrize(
    ("topic", "data", "schema", "cause"),
    [
        ("kalma.swan_seen", {}, 1, "name is unknown.*newer Tuonela"),
        (PROSE, {"text": "x"}, 9, "version 9 is unknown.*newer Tuonela"),
        (PROSE, {"text": "x"}, 0, "version 0 is unknown"),
        (PROSE, {"text": "x", "mood": "grim"}, 1, "mood"),
        (PROSE, {"text": {"_type_": "uuid_hex", "_data_": "00"}}, 1, "text"),
    ],
)
def test_an_unreadable_event_is_named(plant, assert_damaged, live, topic, data, schema, cause):
    version = plant(topic, data, schema=schema)
    assert_damaged(f"Event {version} of {live} .*{cause}")


def test_a_gap_is_refused_and_one_made_by_force_is_named(archive, database, live, plant, tamper):
    with pytest.raises(VersionConflict):
        plant(PROSE, {"text": "x"}, gap=1)
    tamper("DELETE FROM stored_events WHERE originator_version = 5")
    with Archive(database) as cold, pytest.raises(Damaged, match=r"Event 5 of .* is missing"):
        cold.replay(live)


def test_an_event_about_an_unknown_step_is_named(plant, assert_damaged, live):
    plant("journal.step_removed", {}, step="nowhere")
    assert_damaged(live)


def test_damage_to_one_session_leaves_the_others_readable(archive, plant, session):
    plant("kalma.swan_seen", {})
    assert archive.sessions.load(session).latest.header.title == "The Tower Block"


def test_upcasters_run_in_order_and_leave_the_row_alone(database, live, plant, monkeypatch):
    plant(PROSE, {"lines": ["Snow", "falls."]})
    monkeypatch.setattr(ProseWritten, "schema", 3)
    steps = {
        1: lambda old: {"body": " ".join(old["lines"])},
        2: lambda old: {"text": old.get("text") or old["body"]},
    }
    monkeypatch.setattr(ProseWritten, "compatible_since", None)
    monkeypatch.setattr(Session, "upcasters", {(PROSE, v): each for v, each in steps.items()})

    with Archive(database) as later:
        assert later.replay(live).steps[-1].text == "Snow falls."
        assert b'"lines"' in later.database.events(live)[-1].state


@pytest.mark.parametrize("name", ["", "nobody", "\0", "\ud800", "' OR ''='"])
def test_an_unknown_session_is_not_found(archive, name):
    with pytest.raises(NotFound):
        archive.replay(name)
