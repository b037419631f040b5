"""Accounts and beliefs in every game, and freeform's dates and long counters."""

import pytest

from journal import Archive, Refused, export
from journal.session.next_move import suggestions
from projections import disputes, history, open_campaign, search, state, steps, timeline
from tests.support.campaigns import PRELUDE, freeform, play

KALMA = """---
title: Kalma
game: kalma
players: Pia, Tom
---
@Pia brings key: Dented brass.
@Pia creates Ilse (she), tired 1, frail 2, lonely 3
@Tom creates Bram (he), tired 2, frail 2, lonely 2
"""
GAMES = {"kalma": KALMA, "prelude": PRELUDE, "freeform": freeform("One", 1, "@Ilse says: Hm.")}
FALL = """@Bram remembers the fall at the weir: I was pushed.
@Ilse remembers Fall at the Weir: He slipped.
@table believes bram about the fall at the weir
@Bram remembers the fall at the weir: I was shoved.
@table believes Ilse about the fall at the weir
"""


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path / "a.db") as archive:
        yield archive


def played(archive, log, **view):
    return archive.replay(archive.import_log(log).session, **view)


def stood(found, since=0):
    return [
        (each["by"], [(p["from"] - since, p["until"] and p["until"] - since) for p in periods])
        for each in found["accounts"]
        for periods in [each["true_during"]]
    ]


@pytest.mark.parametrize("game", GAMES)
def test_the_believed_tellers_latest_account_stands_even_after_the_end(archive, game):
    replay = played(archive, f"{GAMES[game]}@table ends\n{FALL}")
    [fall] = disputes(replay)
    assert fall == history(replay, "fall at the weir")
    assert (fall["name"], fall["about"], fall["status"]) == (
        "the fall at the weir",
        "event",
        "settled",
    )
    assert stood(fall, replay.step - 5) == [
        ("Bram", [(3, 4)]),
        ("Ilse", [(5, None)]),
        ("Bram", [(4, 5)]),
    ]
    assert [*steps(replay)][-1]["changes"][0][
        "text"
    ] == "The table believes Ilse about the fall at the weir"
    assert "@table believes Bram about the fall at the weir" in suggestions(replay)
    assert [hit["step"] for hit in search(archive, "shoved")] == [replay.step - 1]
    assert archive.import_log(export(replay)).session == replay.session


@pytest.mark.parametrize("game", GAMES)
def test_an_account_off_the_record_is_hidden(archive, game):
    log = f"{GAMES[game]}@table goes off the record\n{FALL}"
    seen = played(archive, log, viewer="spectator")
    assert disputes(seen) == []
    assert "shoved" not in export(seen)
    assert search(archive, "shoved") == []


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", ["the night Odo dies", "all about Ann, and Tom", "A “voices” war"])
def test_a_typed_move_keeps_an_awkward_name(archive, game, name):
    session = archive.import_log(GAMES[game]).session
    archive.record(session, {"type": "remember", "by": "Ilse", "subject": name, "words": "Dark."})
    archive.record(
        session, {"type": "believe", "by": "table", "whom": "Mad About Town", "subject": name}
    )
    found = history(archive.replay(session), name)
    assert (found["name"], found["accounts"][0]["by"]) == (name, "Ilse")
    assert found["beliefs"][0]["whom"] == "Mad About Town"


def test_a_gifts_words_are_narration_and_the_holders_account_stands(archive):
    lines = "@Ilse takes compass", "@Ilse says of the compass: Mine.", "@Bram says of compass: Won."
    found = history(
        played(archive, freeform("A", 1, *lines, "@Ilse gives compass to Bram: Both hands.")),
        "compass",
    )
    assert stood(found) == [("Ilse", [(2, 4)]), ("Bram", [(4, None)])]
    assert [each["words"] for each in found["transfers"]] == ["", "Both hands."]


def test_a_description_is_in_the_history(archive):
    replay = played(archive, KALMA.replace("game:", "campaign: C\ngame:"))
    assert history(replay, "key")["description"] == "Dented brass."
    assert open_campaign(archive, "C").history("key")["description"] == "Dented brass."


def test_a_preludes_item_is_told_of_by_either_name_and_a_common_one_too(archive):
    more = "@Ilse says of compass: Mine.\n@Bram says of brass compass: Stolen.\n"
    replay = played(archive, PRELUDE + more)
    for [compass] in (disputes(replay), open_campaign(archive, "Reeds").disputes()):
        assert compass["truth"] == [{"by": "Ilse", "text": "Mine."}]
    log = PRELUDE.replace("compass (brass compass)", "rope") + "@Ilse says of rope: Hemp.\n"
    assert history(played(archive, log), "rope")["truth"] == [{"by": "Ilse", "text": "Hemp."}]


def test_the_table_may_believe_the_dead_of_an_earlier_session(archive):
    first = freeform("A", 1, "@Bram remembers the flood: Rain.", "@Bram dies")
    second = freeform(
        "B", 2, "@Ilse remembers the flood: A dam.", "@table believes Bram about the flood"
    )
    sessions = play(archive, first, second)
    campaign, alone = open_campaign(archive, "Reeds"), archive.replay(sessions[1])
    assert campaign.history("flood")["truth"] == [{"by": "Bram", "text": "Rain."}]
    assert campaign.overview["warnings"] == []
    assert campaign.sheet("Bram")["sessions"] == sessions[:1]
    assert history(alone, "flood")["status"] == "open"
    assert [each["name"] for each in state(alone)["characters"]] == ["Ilse"]


def test_an_older_verb_wins_with_a_warning_and_remembering_in_prose_gets_none(archive):
    log = freeform(
        "A",
        1,
        "@Bram says: Hm.",
        "Bram remembers his mother.",
        "@Bram remembers when Odo dies: Sad.",
    )
    [warning] = archive.import_log(log).warnings
    assert "“Bram remembers when Odo” is read as someone's name" in warning.message


def test_story_order_follows_the_fictions_dates_across_sessions(archive):
    first = (
        "frames: start",
        "frames, on 2 March 1984: wake",
        "frames, past 1962: shed",
        "frames: after",
    )
    second = (
        "frames: still",
        "frames, on 1970: early",
        "frames, past: once",
        "frames, past 1975: between",
    )
    days = ("frames, on day 12: twelve", "frames, on Day 3: three", "frames: four")
    logs = (
        freeform(str(day), day, *(f"@table {line}" for line in lines))
        for day, lines in enumerate((first, second, days), 1)
    )
    own = timeline(archive.replay(play(archive, *logs)[0]), "story")
    assert [(each["title"], each["when"]) for each in own] == [
        ("shed", "1962"),
        ("start", None),
        ("wake", "1984-03-02"),
        ("after", None),
    ]
    assert {each["evening"] for each in own} == {"2026-03-01"}
    titles = " ".join(each["title"] for each in open_campaign(archive, "Reeds").timeline("story"))
    assert titles == "shed once start early between wake after still three four twelve"


def test_a_counter_takes_twelve_digits(archive):
    lines = (
        "@Odo gains 999999999999 gold",
        "@Odo spends 1,000,000 gold",
        "@Odo sets debt to -1,200.",
    )
    [odo] = state(played(archive, freeform("A", 1, *lines, "@Odo gains 2, 100 notes")))[
        "characters"
    ]
    assert odo["counters"] == {"gold": 999_998_999_999, "debt": -1200, "100 notes": 2}


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (freeform("A", 1, "@Odo gains 1,000,000,000,000 gold"), "at most 12 digits"),
        (freeform("A", 1, "@Odo rolls 1d6, total 1000000"), "at most 6 digits"),
        (freeform("A", 1, "@table frames, on 2/3/1984: Wake"), "is ambiguous"),
        (freeform("A", 1, "@table frames, on a wet day: Wake"), "is not a date"),
        (freeform("A", 1, "@Odo remembers the flood"), "needs words"),
        (PRELUDE + "@Ilse remembers the flood privately: Hush.", "would be public"),
        (PRELUDE + "@Odo remembers the flood: Rain.", "nobody at this table"),
    ],
    ids=lambda each: each[-20:],
)
def test_what_is_unclear_is_refused(archive, log, message):
    with pytest.raises(Refused) as refused:
        archive.import_log(log)
    assert message in refused.value.problems[0].message
