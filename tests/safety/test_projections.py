"""Stored projections, beside concurrent writers and rebuilds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from journal import Archive, Refused, check
from projections import catalogue, search
from projections.indexes import upkeep
from projections.indexes.search import Search
from tests.support.archives import furnish
from tests.support.examples import KALMA, example
from tests.support.kalma_games import random_game

pytestmark = pytest.mark.slow


def rows(archive):
    upkeep.catch_up(archive)
    tables = (
        "* FROM catalogue",
        "session, revision, steps, places FROM searchable",
        "session, place, audience, characters, caption, text, folded"
        " FROM passages JOIN searchable USING (number)",
    )
    return [
        sorted(tuple(dict(row).values()) for row in archive.database.query(f"SELECT {each}"))
        for each in tables
    ]


def test_they_equal_a_rebuild_after_concurrent_writes_and_rollbacks(archive, database):
    def play(log):
        header, steps = log[: log.index("\n---\n") + 5], check(log).replay.steps[:45]
        with Archive(database) as own:
            session = own.import_log(header).session
            for number, step in enumerate(steps):
                own.record(session, step.text)
                if number % 7 == 0:
                    own.undo(session)
                    own.record(session, step.text)
                    # A transaction that takes a place in the log, and gives it up.
                    with suppress(ZeroDivisionError), own.database.transaction() as sql:
                        own.database.take_turn(sql)
                        [first] = own.database.events(session)[:1]
                        own.database.add_events(
                            sql, [type(first)("gone", 1, first.topic, first.state)]
                        )
                        raise ZeroDivisionError
                with suppress(Refused):
                    own.record(session, "Never.\n\n@Nobody dies")
                assert session in [each["id"] for each in catalogue(own)]
                search(own, "the")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, [example("salt-road"), random_game(1), random_game(2)]))
    followed = rows(archive)
    assert upkeep.verify(archive).faults == []
    assert upkeep.rebuild(archive) == 3
    assert rows(archive) == followed


def test_readers_get_whole_answers_during_a_rebuild_and_after_an_interrupted_one(
    archive, database, monkeypatch
):
    furnish(archive)
    answers, write, calls = (catalogue(archive), search(archive, "the")), Search.write, []

    def read_meanwhile(self, sql, session):
        """Runs after the session's old rows are erased, and before its new ones commit."""
        with Archive(database) as reader:
            assert (catalogue(reader), search(reader, "the")) == answers
        calls.append(session.id)
        if len(calls) == 3:
            raise KeyboardInterrupt
        write(self, sql, session)

    monkeypatch.setattr(Search, "write", read_meanwhile)
    with pytest.raises(KeyboardInterrupt):
        upkeep.rebuild(archive)
    monkeypatch.undo()
    assert (catalogue(archive), search(archive, "the")) == answers
    archive.import_log(KALMA)
    assert upkeep.verify(archive).faults == []


def test_a_rebuild_gets_the_rest_of_the_archive_past_a_damaged_session(archive, run, tamper):
    damaged = archive.import_log(KALMA).session
    archive.import_log(example("salt-road"))
    tamper(
        f"DELETE FROM stored_events WHERE originator_id = '{damaged}' AND originator_version = 3"
    )
    assert "damaged" in run("list").stdout
    assert f"Event 3 of {damaged} is missing" in run("rebuild", status=1).stderr
    assert "The Salt Road" in run("list").stdout
    assert "The Salt Road" in run("search", "nomads").stdout
    assert damaged in run("verify", status=1).stdout
