import json

from tests.support.examples import KALMA


def test_export_edit_amend(run, imported, tower_block):
    session = imported(tower_block)
    edited = run("export", session).stdout.replace("Edith checks tired 6", "Edith checks tired 1")
    edited = edited.replace("Edith checks lonely 4", "Edith checks lonely 1")
    assert "tuonela amend" in run("import", "-", input=edited, status=1).stderr
    amend = ("amend", session, "-", "--reason", "A 1", "--author", "Bea")
    preview = run(*amend, "--dry-run", input=edited).stdout
    assert "=> the brass key ends with Harold, owned (before: with Harold, contested)" in preview
    assert "now breaks K11" in preview
    assert "--as-played" in run(*amend, input=edited, status=1).stderr
    run(*amend, "--as-played", input=edited)
    assert "Bea: A 1" in run("revisions", session).stdout
    assert "⚑ K11" in run("replay", session).stdout
    assert "⚑" not in run("replay", session, "--revision", 0).stdout


def test_undo_fork_and_withdraw(run, imported):
    session = imported(KALMA)
    assert "step 3 removed" in run("undo", session).stdout
    forked = run("fork", session, "--step", 1).stdout.strip()
    assert json.loads(run("replay", forked, "--json").stdout)["steps"] == 1
    run("withdraw", "Two Chairs")
    assert run("list").stdout == ""
    run("reinstate", "Two Chairs")
    assert run("list").stdout.startswith(session)
