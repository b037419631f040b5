"""A date that could be two is settled by evidence, or else not stored."""

import json
from pathlib import Path

import pytest

RULE = "=" * 62


def note(name, day, words=None):
    path = Path(f"{name}.md")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#### Date: {day}\n\n{words or f'We walk to {path.stem}.'}\n")
    return path


def chat(name, *days, channel="ferry"):
    posts = "".join(f"[{day} 8:05 PM] Odo\nWe row on {day}.\n\n\n" for day in days)
    path = Path(f"{name}.txt")
    path.write_text(
        f"{RULE}\nGuild: Sull\nChannel: Play / {channel}\n{RULE}\n\n{posts}"
        f"{RULE}\nExported {len(days)} message(s)\n{RULE}\n"
    )
    return path


@pytest.fixture
def played(run):
    """Imports, and gives the date of each file's session."""

    def played(*arguments):
        logs = (run("export", id).stdout for id in run("import", *arguments).stdout.split())
        return [log.partition("played: ")[2][:10] for log in logs]

    return played


def test_a_folders_other_files_settle_it_wherever_they_come(run, played):
    note("Sull/1", "4/2/2025")
    note("Sull/2", "4/16/2025")
    assert "ambiguous" not in run("check", "Sull").output
    assert played("Sull") == ["2025-04-02", "2025-04-16"]


def test_files_that_disagree_settle_nothing(played):
    files = note("a", "4/2/2025"), note("b", "4/16/2025"), note("c", "23/4/2025")
    assert played(*files) == ["", "2025-04-16", "2025-04-23"]


def test_an_exporters_locale_says_nothing_of_notes(played):
    assert played(chat("a", "4/16/2025"), note("b", "4/2/2025")) == ["2025-04-16", ""]


@pytest.mark.parametrize("write", [note, lambda name, day: chat(name, day, channel=name)])
def test_the_campaigns_sessions_settle_it(played, write):
    played(write("a", "16/4/2025"), "--campaign", "Other")
    played(write("b", "3/14/2025"), "--campaign", "Sull")
    assert played(write("c", "4/2/2025"), "--campaign", "Sull") == ["2025-04-02"]


@pytest.mark.parametrize("day", ["4/2/2025", "4.2.25", "25-03-14"])
def test_a_note_that_nothing_settles_is_undated(run, day):
    result = run("import", note("a", day))
    assert "--dates" in result.stderr
    assert "played:" not in run("export", "a").stdout


@pytest.mark.parametrize(
    "day", ["3-Okt-2024", "3 oktober 2024", "3. lokakuuta 2024", "3 de octubre de 2024"]
)
def test_a_month_may_be_named_in_another_language(played, day):
    assert played(note("a", day)) == ["2024-10-03"]


def test_a_notes_name_settles_it(played):
    assert played(note("2025-04-02", "4/2/2025")) == ["2025-04-02"]


def test_importing_again_with_the_order_dates_the_same_session(run, played):
    file = note("a", "4/2/2025", "Fog.\n\n4/9/2025\n\nRain.")
    first = run("import", file).stdout
    assert played(file, "--dates", "dmy") == ["2025-02-04"]
    assert played(file, "--dates", "mdy") == ["2025-04-02"]
    assert "@table meets 2025-04-09" in run("export", "a").stdout
    again = run("import", file)
    assert (again.stdout, "ambiguous" in again.stderr) == (first, False)


def test_a_note_that_a_release_guessed_at_is_not_doubled(run):
    released = (
        "---\ntitle: a\ngame: freeform\ncampaign: Sull\nplayed: 2025-02-04\n---\n\n"
        "@table notes: Date: 4/2/2025\n\nWe walk to a.\n"
    )
    stored = run("import", "-", input=released).stdout
    assert run("import", note("Sull/a", "4/2/2025"), "--campaign", "Sull").stdout == stored
    note("Sull/b", "4/16/2025")
    result = run("import", "Sull")
    assert result.stdout.startswith(stored)
    assert "is dated 2025-02-04, but this reads as 2025-04-02" in result.stderr


def test_an_amended_note_keeps_its_evenings(run):
    run("import", note("a", "4/2/2025", "Fog.\n\n4/9/2025\n\nRain."), "--dates", "mdy")
    run("amend", "a", note("a", "4/2/2025", "Mist.\n\n4/9/2025\n\nRain."), "--reason", "A word")
    assert "@table meets 2025-04-09" in run("export", "a").stdout


def test_a_chat_that_nothing_settles_is_refused(run, played):
    file = chat("a", "4/2/2025")
    assert "--dates" in run("import", file, status=1).stderr
    report = json.loads(run("check", file, "--json", status=1).stdout)
    assert report["dates"]["ambiguous"].startswith("4/2/2025")
    assert played(file, chat("b", "4/16/2025", channel="weir")) == ["2025-04-02", "2025-04-16"]


def test_a_later_export_has_the_order_of_the_stored_one(run):
    stored = run("import", chat("a", "4/2/2025"), "--dates", "mdy").stdout
    assert run("import", chat("a", "4/2/2025", "4/9/2025")).stdout == stored
    run("import", "a.txt", "--reread")
    log = run("export", stored.strip()).stdout
    assert (log.count("We row"), "@table meets 2025-04-09" in log) == (2, True)
