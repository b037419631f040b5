"""Sessions stay in memory up to a bound, and one that many want at once is loaded once."""

import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from journal import Archive
from journal.streams.repository import Streams
from tests.support.campaigns import hoard
from tests.support.chats import discord_export
from tests.support.web import OWNER, app_for

OWNERS = {"Authorization": f"Bearer {OWNER}"}


@pytest.fixture
def small(tmp_path):
    """Room for two of its five sessions."""
    with Archive(tmp_path / "a.db") as archive:
        ids = [archive.start(f"Evening {n}", "freeform").session for n in range(5)]
        room = 2.5 * archive.session(ids[0]).weight / 2**20
    with Archive(tmp_path / "a.db", cache_megabytes=room) as archive:
        yield archive, ids


def kept(archive, ids):
    return [number for number, each in enumerate(ids) if archive.store.cache.get(each)]


def test_the_session_used_longest_ago_goes_first(small):
    archive, ids = small
    for number in (0, 1, 0, 2):
        archive.session(ids[number])
    assert kept(archive, ids) == [0, 2]


def test_sessions_whose_pages_are_open_stay_even_past_the_bound(small):
    archive, ids = small
    client = app_for(archive).test_client()
    for each in ids[:3]:
        assert client.get(f"/sessions/{each}/pulse", headers=OWNERS).status_code == 200
    for each in ids[3:]:
        archive.session(each)
    assert kept(archive, ids) == [0, 1, 2, 4]


def test_readers_of_a_cold_session_share_one_load(small, monkeypatch):
    archive, ids = small
    loads, load = [], Streams.load
    monkeypatch.setattr(
        Streams, "load", lambda *a, **k: (loads.append(a), sleep(0.05), load(*a, **k))[-1]
    )
    with ThreadPoolExecutor(12) as pool:
        sessions = list(pool.map(archive.session, [ids[0]] * 12))
    assert len(loads) == 1
    assert all(each is sessions[0] for each in sessions)


@pytest.mark.parametrize(
    "record",
    [
        discord_export([("Ilse", f"The bell rings {n} times.") for n in range(100)]),
        hoard(200, 300).encode(),
    ],
    ids=["chat", "large table"],
)
def test_a_sessions_weight_is_near_the_memory_that_it_takes(tmp_path, record):
    with Archive(tmp_path / "a.db") as archive:
        archive.import_file(record)
        [session_id] = archive.sessions.ids()
        archive.sessions.load(session_id).replay(None, "spectator")
        tracemalloc.start()
        session = archive.sessions.load(session_id)
        session.replay(None, "spectator")
        gc.collect(0)
        taken, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert 0.7 < session.weight / taken < 2
