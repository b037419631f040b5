"""Which session an export joins, and which of its messages are new. The chats are invented."""

import json
import re
from pathlib import Path

import pytest

RULE = "=" * 62
FERRY = ["8:15 noor The ferry docks.", "8:16 noor Back in ten.", "8:30 orla I step ashore."]
SECRETS = ["8:10 noor hush, traitor.", "8:16 noor Back in ten.", "8:31 odo hush, I sink it."]


def as_text(channel, *posts, guild="Sull"):
    """Each post is its time, its author and its words."""
    parts = (post.split(" ", 2) for post in posts)
    body = "".join(f"[3/13/2026 {at} PM] {who}\n{words}\n\n\n" for at, who, words in parts)
    head = f"{RULE}\nGuild: {guild}\nChannel: {channel}\n{RULE}\n\n"
    return f"{head}{body}{RULE}\nExported {len(posts)} message(s)\n{RULE}\n"


def as_csv(channel, *posts):
    parts = (post.split(" ", 2) for post in posts)
    rows = (f'"{who}","2026-03-13T0{at}:00+01:00","{words}"\n' for at, who, words in parts)
    return "Author,Date,Content\n" + "".join(rows)


def as_html(channel, *posts):
    groups = (
        f'<div class="chatlog__message-group"><div data-message-id="{snowflake(at)}">'
        f'<span class="chatlog__author">{who}</span><div class="chatlog__content">{words}</div>'
        "</div></div>"
        for at, who, words in (post.split(" ", 2) for post in posts)
    )
    place = "".join(f'<div class="preamble__entry">{name}</div>' for name in ("Sull", channel))
    return f"<html><body>{place}{''.join(groups)}</body></html>"


def snowflake(at):
    return 1482000000000000000 + (int(at.replace(":", "")) * 60_000 << 22)


def as_roll20(channel, *posts):
    return json.dumps(
        [
            {
                f"-{at}": {".priority": 1773191100000 + int(at.replace(":", "")), "who": who}
                | {"type": "general", "content": words}
                for at, who, words in (post.split(" ", 2) for post in posts)
            }
        ]
    )


def as_roll20_without_ids(channel, *posts):
    lines = (
        f'<div class="message general"><span class="by">{who}:</span>{words}</div>'
        for _, who, words in (post.split(" ", 2) for post in posts)
    )
    return f"<html><body>{''.join(lines)}</body></html>"


def as_foundry_text(channel, *posts):
    parts = (post.split(" ", 2) for post in posts)
    return f"\n{'-' * 27}\n".join(f"[3/13/2026, {at}:00 PM] {who}\n{x}" for at, who, x in parts)


@pytest.fixture
def logs(run):
    """Imports each file, with its name if it has one, and gives the log of each session."""
    sessions = {}

    def logs(*files):
        for file in files:
            name, text = file if isinstance(file, tuple) else ("export.txt", file)
            Path(name).write_text(text, encoding="utf-8")
            sessions.update(dict.fromkeys(run("import", name).stdout.split()))
        return [run("export", session).stdout for session in sessions]

    return logs


def count(log):
    return len(set(re.findall(r"<!-- from \S+ (\S+)", log)))


@pytest.mark.parametrize(
    "written", [as_text, as_csv, as_html, as_roll20, as_roll20_without_ids, as_foundry_text]
)
def test_a_shared_line_joins_no_channels_and_each_still_grows(logs, written):
    thread = [FERRY[0], "8:20 odo I remember the ice."]
    files = [("ferry", *FERRY), ("odo", *SECRETS), ("ferry / winter", *thread)]
    files += [("ferry", *FERRY, "8:40 orla I row on."), ("odo", *SECRETS)]
    ferry, secrets, winter = logs(*(written(*file) for file in files))
    assert [count(log) for log in (ferry, secrets, winter)] == [4, 3, 2]
    assert "hush" not in ferry + winter


@pytest.mark.parametrize("written", [as_text, as_csv, as_html])
def test_a_thread_that_grew_from_the_last_post_is_its_own_session(logs, written):
    thread = written("ferry / aside", FERRY[-1], "8:40 odo hush")
    assert list(map(count, logs(written("ferry", *FERRY), thread))) == [3, 2]


@pytest.mark.parametrize("written", [as_text, as_html])
def test_a_renamed_channel_is_still_one_session(logs, written):
    [log] = logs(written("ferry", *FERRY), written("old-ferry", *FERRY, "8:40 orla I row on."))
    assert count(log) == 4


def test_channels_with_one_name_are_told_apart_by_the_ids_in_their_files_names(logs):
    name = "Sull - ferry [148100000000000000{}].txt"
    files = (name.format(1), as_text("ferry", *FERRY)), (name.format(2), as_text("ferry", *SECRETS))
    assert list(map(count, logs(*files))) == [3, 3]


def test_long_names_that_differ_only_at_their_ends_are_two_channels(logs):
    start = "The long road / " * 8
    assert len(logs(as_text(f"{start}all", *FERRY), as_text(f"{start}odo", *SECRETS))) == 2


RELEASED = """---
title: Sull, ferry
game: freeform
played: 2026-03-13
source: discord-txt Sull Play / ferry
---

@orla says: I creep along the jetty, past Odo and the nets. \
<!-- from discord-txt af94759dc9185afd.1 at 2026-03-13T20:15:00 -->
@orla rolls 1d20 + 3, faces 14, total 17: Orla makes a Stealth check! \
<!-- from discord-txt b04c1efdcbf542f7.1 at 2026-03-13T20:16:00 by Avrae#6944 -->
"""


def week(nickname, signature, *more):
    check = "{Embed}\nOrla makes a Stealth check!\n1d20 (14) + 3 = `17`\n"
    return as_text(
        "Play / ferry",
        f"8:15 orla I creep along the jetty, past @{nickname} and the nets.",
        f"8:16 Avrae#6944 \n\n{check}https://media.example.invalid/orla.png?ex={signature}&",
        *more,
    )


@pytest.mark.parametrize("first", [week("Odo", "65d9"), RELEASED], ids=["today", "released"])
@pytest.mark.parametrize("more", [[], ["8:16 orla I row on."], ["9:00 orla I row on."]])
def test_a_changed_nickname_or_address_doubles_nothing(logs, first, more):
    later = "Sull - Play - ferry [1481000000000000001].txt", week("Odo the Drowned", "66aa", *more)
    [log] = logs(first, later, later)
    assert (count(log), log.count("jetty"), log.count("total 17")) == (2 + len(more), 1, 1)


def test_a_reread_knows_a_message_whose_mention_has_changed(logs, run):
    logs(week("Odo", "65d9"))
    Path("later.txt").write_text(week("Odo the Drowned", "66aa"))
    run("import", "later.txt", "--reread")
    [log] = logs()
    assert (count(log), log.count("jetty"), log.count("Odo the Drowned")) == (2, 1, 1)


def test_a_new_username_doubles_nothing(logs):
    renamed = [post.replace("noor", "noor_gm") for post in FERRY]
    [log] = logs(as_text("ferry", *FERRY), as_text("ferry", *renamed, "8:40 noor_gm Night falls."))
    assert count(log) == 4
    assert "@noor says: Night falls." in log


@pytest.mark.parametrize("words", ["I step", "@Odo run!", "I step ashore again."])
def test_parts_that_meet_within_a_minute_lose_nothing(logs, words):
    [log] = logs(as_text("ferry", *FERRY), as_text("ferry", f"8:30 orla {words}", "8:40 odo No."))
    assert count(log) == 5


@pytest.mark.parametrize(
    ("file", "is_held"),
    [
        (as_text("odo", *SECRETS, guild="Direct Messages"), True),
        (as_text("Secrets / odo", *SECRETS), True),
        (as_html("Play / odo-private", *SECRETS), True),
        (("Sull - Play - gm-only [1481000000000000002].csv", as_csv("", *SECRETS)), True),
        (as_text("Secrets of the Marsh / privateers", *SECRETS), False),
    ],
)
def test_a_private_channel_reaches_no_reader_before_a_review(logs, run, file, is_held):
    [log] = logs(file)
    session = re.search(r"^id: (\S+)", log, re.MULTILINE)[1]
    if is_held:
        assert "hush" not in run("export", session, "--as", "spectator").stdout
        run("review", session)
    assert "hush" in run("export", session, "--as", "spectator").stdout
