"""Writes that wait together share a commit, and each has its own outcome."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from journal import Archive, Unavailable
from tests.support.server import until


@pytest.fixture
def together(archive, monkeypatch):
    """Records in each session while the first commit is held up. Gives each commit's size too."""

    def record(sessions, meanwhile=lambda: None, then=lambda: None):
        recorder, sizes, held = archive.database.recorder, [], threading.Event()
        insert = recorder.insert_events

        def counting(rows, **others):
            sizes.append(len(rows))
            then() if held.is_set() else held.wait()
            return insert(rows, **others)

        monkeypatch.setattr(recorder, "insert_events", counting)
        with ThreadPoolExecutor(len(sessions)) as pool:
            writes = [pool.submit(archive.record, sessions[0], "Rain.")]
            while not sizes:
                sleep(0.001)
            writes += [pool.submit(archive.record, each, "Rain.") for each in sessions[1:]]
            while len(archive.store.commit._waiting) < len(sessions) - 1:
                sleep(0.001)
            meanwhile()
            held.set()
        return writes, sizes

    return record


@pytest.fixture
def sessions(archive):
    return [archive.start(f"Table {number}", "freeform").session for number in range(4)]


def texts(archive, sessions):
    return [[step.text for step in archive.sessions.load(s).latest.steps] for s in sessions]


def test_those_that_waited_share_one_commit(archive, sessions, together):
    _, sizes = together(sessions)
    assert sizes == [1, 3]
    assert texts(archive, sessions) == [["Rain."]] * 4
    for each in sessions:
        assert archive.sessions.with_digest(archive.session(each).digest) == [each]


def test_one_that_is_overtaken_is_decided_again_alone(archive, database, sessions, together):
    with Archive(database) as other:
        writes, _ = together(sessions, meanwhile=lambda: other.record(sessions[2], "Wind."))
    assert [each.result().step for each in writes] == [1, 1, 2, 1]
    assert texts(archive, sessions) == [["Rain."], ["Rain."], ["Wind.", "Rain."], ["Rain."]]


def test_none_is_acknowledged_when_their_commit_fails(archive, sessions, together):
    def outage():
        raise Unavailable("Gone")

    writes, _ = together(sessions, then=outage)
    assert [type(each.exception()) for each in writes[1:]] == [Unavailable] * 3
    assert texts(archive, sessions) == [["Rain."], [], [], []]


def test_a_writer_who_is_interrupted_while_waiting_holds_nobody_up(archive, sessions, monkeypatch):
    recorder = archive.database.recorder
    insert, begun = recorder.insert_events, threading.Event()

    def interrupting(rows, **others):
        if not begun.is_set():
            begun.set()
            until(lambda: archive.store.commit._waiting)
            sleep(0.1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            sleep(0.1)
        insert(rows, **others)

    monkeypatch.setattr(recorder, "insert_events", interrupting)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(archive.record, sessions[0], "Rain.")
        begun.wait()
        with pytest.raises(KeyboardInterrupt):
            archive.record(sessions[1], "Wind.")
    archive.record(sessions[2], "Snow.")
    assert texts(archive, sessions) == [["Rain."], ["Wind."], ["Snow."], []]
