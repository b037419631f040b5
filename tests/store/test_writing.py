"""No move is lost, doubled or half stored."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from eventsourcing.persistence import StoredEvent

from journal import Archive, Refused, Unavailable, export
from journal.commands.conditions import Conditions
from journal.commands.record import record
from journal.errors import Stale
from journal.store.database import VersionConflict
from projections import catalogue, search

ROLL = "@Harold checks frail 4"


def contents(sql):
    return sql("SELECT hash FROM events ORDER BY position"), sql("SELECT * FROM fingerprints")


def in_threads(work, count=4):
    barrier = Barrier(count)

    def run(me):
        barrier.wait()
        return work(me)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def assert_all_there(archive, session, taken):
    """`taken` has, for each writer, the step that it was given for each of its lines."""
    texts = [step.text for step in archive.sessions.load(session).latest.steps]
    assert dict(enumerate(texts, 1)) == {
        step: f"Line {n} by {me}." for me, steps in enumerate(taken) for n, step in enumerate(steps)
    }
    assert len(texts) == sum(map(len, taken))
    assert archive.replay(session) == archive.sessions.load(session).latest


def test_a_write_that_fails_part_way_leaves_nothing(archive, live, sql, tower_block):
    before, replay = contents(sql), archive.replay(live)
    second_row = f"new.originator_version = {archive.sessions.get(live).version + 2}"
    trigger = f"CREATE TRIGGER fail BEFORE INSERT ON stored_events FOR EACH ROW WHEN ({second_row})"
    if archive.database.dialect == "postgres":
        sql(f"{trigger} EXECUTE FUNCTION refuse_change()")
        mend = "DROP TRIGGER fail ON stored_events"
    else:
        sql(f"{trigger} BEGIN SELECT json('not JSON'); END")
        mend = "DROP TRIGGER fail"

    with pytest.raises(Unavailable):
        archive.record(live, ROLL, key="roll")
    with pytest.raises(Unavailable):
        archive.import_log(tower_block)
    assert (contents(sql), archive.replay(live)) == (before, replay)

    sql(mend)
    assert not archive.record(live, ROLL, key="roll").repeated
    assert archive.import_log(tower_block).created


def test_one_refused_line_keeps_the_good_ones_out_too(archive, live, sql):
    before = contents(sql)
    with pytest.raises(Refused):
        archive.record(live, f"{ROLL}\n@Nobody checks frail 4")
    assert contents(sql) == before


def test_threads_on_one_archive_lose_and_double_nothing(archive):
    session = archive.start("Race", "kalma", ["Ann", "Bea"]).session
    taken = in_threads(
        lambda me: [archive.record(session, f"Line {n} by {me}.").step for n in range(15)]
    )
    assert_all_there(archive, session, taken)


def test_processes_lose_and_double_nothing(archive, at_once):
    session = archive.start("Race", "kalma", ["Ann", "Bea"]).session
    code = """
        with Archive(database) as archive:
            result = [archive.record(session, f"Line {n} by {me}.").step for n in range(25)]
    """
    assert_all_there(archive, session, at_once(code, session=session))


@pytest.fixture
def overtaken(archive, database, live, monkeypatch):
    """Records a move, while another archive commits between its decision and its commit."""

    def run(mine, theirs, conditions):
        append = archive.sessions.append

        def interrupted(*arguments, **options):
            monkeypatch.undo()
            with Archive(database) as other:
                other.record(live, theirs, key=conditions.key)
            append(*arguments, **options)

        monkeypatch.setattr(archive.sessions, "append", interrupted)
        session = archive.sessions.get(live)
        return record(archive.sessions, session, mine, conditions, as_played=False)

    return run


def test_an_overtaken_move_comes_after_the_other(archive, live, overtaken):
    overtaken(ROLL, "Rain.", Conditions())
    assert [step.text for step in archive.replay(live).steps[-2:]] == ["Rain.", ROLL]


def test_an_overtaken_move_is_judged_again(archive, live, overtaken):
    before = archive.replay(live).step
    with pytest.raises(Refused):
        overtaken(ROLL, ROLL, Conditions())
    assert archive.replay(live).step == before + 1


def test_an_overtaken_move_that_named_its_version_is_stale(archive, live, overtaken):
    with pytest.raises(Stale):
        overtaken(ROLL, "Rain.", Conditions(expected=(archive.replay(live).edition,)))
    assert archive.replay(live).steps[-1].text == "Rain."


def test_a_move_overtaken_by_its_own_retry_is_stored_once(archive, live, overtaken):
    before = archive.replay(live).step
    assert overtaken("Rain.", "Rain.", Conditions("key")).repeated
    assert archive.replay(live).step == before + 1


def test_a_key_gives_its_first_answer_after_a_restart(archive, database, live, sql):
    first = archive.record(live, ROLL, key="roll")
    archive.record(live, "The key turns.")
    before = contents(sql)
    with Archive(database) as restarted:
        again = restarted.record(live, ROLL, key="roll")
        with pytest.raises(Refused, match="already used for another request"):
            restarted.record(live, "Something else.", key="roll")
    assert (first.repeated, again.repeated, again.step) == (False, True, first.step)
    assert contents(sql) == before


def test_a_write_whose_answer_was_lost_is_safe_to_repeat(archive, live, monkeypatch):
    before, append = archive.replay(live).step, archive.store.events.put

    def commit_then_fail(*arguments, **options):
        append(*arguments, **options)
        raise Unavailable("the connection was lost")

    monkeypatch.setattr(archive.store.events, "put", commit_then_fail)
    with pytest.raises(Unavailable):
        archive.record(live, ROLL, key="roll")
    assert archive.record(live, ROLL, key="roll").repeated
    assert archive.replay(live).step == before + 1


def test_a_long_commit_leaves_the_guards_and_skips_no_later_stream(archive, sql, tower_block):
    log = "---\ntitle: Long\ngame: freeform\n---\n" + "@Odo says: Eel\n" * 5_200
    session = archive.import_log(log).session
    archive.import_log(tower_block)
    archive.record(session, "@Odo says: Heron")
    assert len(catalogue(archive)) == 2
    assert [hit["step"] for hit in search(archive, "heron")] == [5_201]
    with pytest.raises(VersionConflict), archive.database.appending():
        archive.database.recorder.insert_events([StoredEvent(session, 9_999, "x", b"{}")])
    assert len(contents(sql)[0]) > 5_200


def test_an_import_that_is_sent_in_parts_is_stored_whole_or_not_at_all(archive, sql, monkeypatch):
    log = "---\ntitle: Long\ngame: freeform\n---\n" + "".join(f"\nDay {n}.\n" for n in range(4_100))
    row_of = archive.store.mapper.to_stored_event

    def fail_late(event):
        if event.originator_version > 4_050:
            raise Unavailable("the connection was lost")
        return row_of(event)

    with monkeypatch.context() as patch:
        patch.setattr(archive.store.mapper, "to_stored_event", fail_late)
        with pytest.raises(Unavailable):
            archive.import_log(log)
    assert contents(sql) == ([], [])
    session = archive.session(archive.import_log(log).session)
    assert contents(sql)[0] == [(each.hash,) for each in session.records]


def test_importing_again_adds_nothing(archive, session, sql, tower_block):
    before = contents(sql)
    for log in (tower_block, tower_block.replace("\n", "\r\n"), export(archive.replay(session))):
        receipt = archive.import_log(log)
        assert (receipt.session, receipt.created) == (session, False)
    assert contents(sql) == before


def test_the_log_of_a_session_recorded_live_is_known(archive, live, tower_block):
    archive.record(live, "@Harold checks" + tower_block.partition("@Harold checks")[2])
    receipt = archive.import_log(tower_block)
    assert (receipt.session, receipt.created) == (live, False)


def test_importing_from_many_threads_makes_one_session(archive, sql, tower_block):
    receipts = in_threads(lambda _: archive.import_log(tower_block))
    assert sum(receipt.created for receipt in receipts) == 1
    assert {(each.session,) for each in receipts} == set(sql("SELECT session FROM events"))


def test_processes_that_start_together_migrate_once_and_import_once(at_once, sql, tower_block):
    code = """
        with Archive(database) as archive:
            receipt = archive.import_log(log)
            result = receipt.session, receipt.created, len(archive.database.pending_migrations(0))
    """
    sessions, created, migrations = zip(*at_once(code, processes=4, log=tower_block), strict=True)
    assert sum(created) == 1
    assert {(each,) for each in sessions} == set(sql("SELECT session FROM events"))
    assert sql("SELECT count(*), max(number) FROM migrations") == [(migrations[0],) * 2]


def test_a_short_write_is_stored_byte_for_byte(archive, live):
    text = 'Quotes " and \\ and \\u0000, a tab\t, a bell 🔔 and \x7f.'
    archive.record(live, text)
    assert archive.database.as_written(live)
    assert archive.sessions.load(live).latest.steps[-1].text == text


def test_a_line_is_read_afresh_once_its_names_mean_someone_else(archive):
    session = archive.start("Salt", "freeform").session
    for _ in range(2):
        archive.record(session, "@Pim says: Hello")
    archive.rename(session, "Pim", "PIM")
    archive.record(session, "@Pim says: Goodbye")
    assert {step.line for step in archive.replay(session).steps} == {"@PIM says"}
