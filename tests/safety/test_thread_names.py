"""Discord names a thread after its first post, so the name must go wherever those words go."""

import json
from pathlib import Path

import pytest

from tests.importers.test_edits_and_deletions import but, discord, edit

POST = "It has rained for nine days, and the river is over the road."
NAMES = ["It has rained for nine days, and the riv", "It has rained"]


@pytest.fixture
def bring(run):
    def bring(name, *flags, numbers=None, first=None):
        export = json.loads(discord(numbers or but(), m0=first or {"content": POST}))
        export["channel"] |= {"type": "GuildPublicThread", "name": name}
        Path("thread.json").write_text(json.dumps(export))
        return run("import", "thread.json", *flags).stdout.strip()

    return bring


def published(run):
    run("publish", "site")
    run("publish", "vault", "--format", "vault")
    files = [*Path("site").rglob("*"), *Path("vault").rglob("*")]
    text = "".join(file.read_text("utf-8", "ignore") for file in files if file.is_file())
    assert "Word3" in text
    return text


@pytest.mark.parametrize("name", NAMES)
def test_a_purged_name_never_returns(run, bring, name):
    session = bring(name, "--title", "Weir")
    run("purge", session, "--step", 1, "--yes")
    for flags, numbers in [((), but(end=13)), ((), but(0, end=14)), (["--reread"], but(end=14))]:
        bring(name, *flags, numbers=numbers)
        assert "rained" not in run("export", session).stdout
    assert "Word13" in run("export", session).stdout
    run("withdraw", session)
    assert "rained" not in run("export", bring(name, "--title", "Again")).stdout
    run("verify")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("flags", [(), ("--words", "rained")])
def test_a_name_is_hidden_with_its_words(run, bring, name, flags):
    session = bring(name)
    run("mark", session, 1, "private", *flags)
    assert "rained" not in published(run)
    assert name in run("timeline", session).stdout


def test_a_name_is_hidden_with_a_first_post_that_was_edited(run, bring):
    run("mark", bring(NAMES[0], "--title", "T", first=edit("Never mind.")), 1, "private")
    assert "rained" not in published(run)


def test_a_name_follows_marks_in_a_running_server(archive, bring):
    session = bring(NAMES[0])

    def names():
        seen = archive.session(session).replay(None, "spectator")
        return {step.thread.name for step in seen.steps if step.thread}

    assert names() == {NAMES[0]}
    archive.mark(session, 1, "private")
    assert names() == {""}
    archive.mark(session, 1, "public")
    assert names() == {NAMES[0]}


@pytest.mark.parametrize("name", ["The Weir", NAMES[0]])
def test_a_name_stays_if_other_words_are_hidden(run, bring, name):
    session = bring(name, "--title", "T")
    run("mark", session, 1, "private", "--words", "over the road")
    assert name in published(run)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("is_reworded", [False, True])
def test_a_name_goes_with_a_cut_or_a_rewording(run, bring, name, is_reworded):
    session = bring(name, "--title", "T")
    draft = run("draft", session).stdout
    if is_reworded:
        draft = draft.replace(POST, "The road is wet.")
    else:
        draft = "\n\n".join(part for part in draft.split("\n\n") if POST not in part)
    run("revise", "-", input=draft)
    assert "rained" not in run("book", session).stdout + published(run)
    edits = run("edits", session).stdout
    run("revise", "-", input=run("draft", session).stdout)
    assert run("edits", session).stdout == edits
    assert name in run("book", session, "--unedited").stdout
