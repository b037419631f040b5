"""The commands that correct the record."""

import sys

import click

import projections
from api.cli.options import (
    as_played_option,
    author_option,
    encoding_option,
    json_option,
    open_archive,
    read_file,
    revision_option,
    step_option,
    with_session,
)
from api.cli.reports import list_problems, refuse, report_amendment
from api.cli.subjects import SessionOrCampaign, warn_of_damage
from api.cli.terminal import show, show_json, tell
from journal import Refused, limits
from journal.plurals import plural
from journal.session.redaction import Viewer
from projections.campaign.worlds import waiting_notes
from projections.indexes.catalogue import Catalogue
from projections.model.text import one_line
from projections.session.amendments import amendments


@click.command()
@with_session
@click.argument("file", required=False)
@click.option("--reason", help="Why the record is changing. A FILE needs one.")
@click.option(
    "--match",
    metavar="0:12:30=20:14:05",
    help="Instead of a FILE: a place in its recording, and its chat's time or words there.",
)
@author_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@click.option("--force", is_flag=True, help="Take the file as it is, though it is a stale copy.")
@as_played_option
@encoding_option
@json_option
def amend(
    session: str,
    file: str | None,
    reason: str | None,
    match: str | None,
    author: str,
    dry_run: bool,
    force: bool,
    as_played: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Correct a session from an edited log, or the clock by which its chat joins its words."""
    if match and not file:
        amended = open_archive().match(
            session, match, reason=reason, author=author, dry_run=dry_run
        )
        list_problems(session, amended.warnings, tell, "warning: ")
        report_amendment(amended, as_json, "The two are matched so already")
        return
    if match or not file or reason is None:
        raise click.UsageError("Give a FILE and its --reason, or else --match.")
    try:
        amended = open_archive().amend(
            session,
            read_file(file, limits.SESSION_BYTES),
            reason=reason,
            author=author,
            as_played=as_played,
            dry_run=dry_run,
            force=force,
            encoding=encoding,
        )
    except Refused as error:
        errors = refuse(file, error, tell)
        if as_json:
            show_json({"stored": False, "errors": errors})
        sys.exit(1)
    list_problems(file, amended.warnings, tell, "warning: ")
    report_amendment(amended, as_json)


@click.command()
@with_session
@click.option(
    "--marks", type=int, metavar="REVISION", help="Take back that revision's marks instead."
)
@click.option("--reason", default="Undo", help="Why the record is changing.")
@author_option
@json_option
def undo(session: str, marks: int | None, reason: str, author: str, as_json: bool) -> None:
    """Take back the last step, by an amendment."""
    report_amendment(
        open_archive().undo(session, marks=marks, reason=reason, author=author), as_json
    )


@click.command(cls=SessionOrCampaign)
@click.argument("old")
@click.argument("new")
@author_option
def rename(session: str | None, old: str, new: str, campaign: str | None, author: str) -> None:
    """Rename or merge a speaker of a freeform session; or show a campaign's name as another."""
    archive = open_archive()
    if campaign:
        changed = projections.rename(archive, campaign, old, new)
        tell(f"{old} is now shown as {new}." if changed else "Nothing changed.")
        return
    amended = archive.rename(Catalogue(archive).find(session or ""), old, new, author=author)
    tell(f"Stored as revision {amended.revision}" if amended.stored else "Nothing changed.")


@click.command()
@with_session
@click.argument("steps")
@click.argument("kind", nargs=-1)
@click.option("--speaker", help="Who really said or did it.")
@click.option("--words", help="Mark only these words of the step.")
@click.option("--followed-by", help="The words after those, if the step has them more than once.")
@click.option("--reads", metavar="WORDS", help="Correct those words to these.")
@click.option("--everywhere", is_flag=True, help="Correct them in the whole session.")
@click.option("--dies", metavar="NAME", help="A character who dies in this step.")
@click.option("--reason", help="Why the record is changing.")
@author_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@json_option
def mark(
    session: str,
    steps: str,
    kind: tuple[str, ...],
    speaker: str | None,
    words: str | None,
    followed_by: str | None,
    reads: str | None,
    everywhere: bool,
    dies: str | None,
    reason: str | None,
    author: str,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Change what kind of message a step is, or each in a range such as 3-7.

    KIND is speech, action, narration, table talk, card or bookkeeping; or private or public.
    With --words and --reads, it corrects misheard words instead.
    """
    if reads is not None and (kind or speaker or dies):
        raise click.UsageError("Correct the words first, and then mark them.")
    if words is not None and not kind and reads is None:
        raise click.UsageError("Give a KIND for those words, such as private or table talk.")
    if not (kind or speaker or dies or reads is not None):
        raise click.UsageError("Give a KIND, --speaker or --dies.")
    amended = open_archive().mark(
        session,
        steps,
        " ".join(kind),
        speaker=speaker,
        words=words,
        followed_by=followed_by,
        reads=reads,
        everywhere=everywhere,
        dies=dies,
        reason=reason,
        author=author,
        dry_run=dry_run,
    )
    for warning in amended.warnings:
        tell(f"warning: {warning.message}")
    report_amendment(amended, as_json, "That is its kind already" if kind else "No change")


@click.command(cls=SessionOrCampaign)
@click.option("--dry-run", is_flag=True, help="Print what waits, and store nothing.")
@author_option
def review(session: str | None, campaign: str | None, dry_run: bool, author: str) -> None:
    """Show readers a chat that waits, or with --campaign the notes of a vault or a world.

    First mark the chat's secrets, or hide the notes where they were written and import again.
    """
    archive = open_archive()
    if session is None:
        _review_notes(Catalogue(archive).campaign(campaign or "")[0], dry_run=dry_run)
        return
    amended = archive.review(Catalogue(archive).find(session), author=author, dry_run=dry_run)
    if dry_run:
        spectator = Viewer(None)
        before = {step.id: step.text for step in amended.before.seen_by(spectator).steps}
        # The review moves the steps, and `mark` takes the numbers that they have until then.
        numbers = {step.id: number for number, step in enumerate(amended.before.steps, 1)}
        for step in amended.after.seen_by(spectator).steps:
            if step.text != before.get(step.id):
                show(f"{numbers.get(step.id, ''):4}  {one_line(step.text)}")
        tell("Nothing was stored.")
    else:
        tell(f"Stored as revision {amended.revision}. What is not marked private can now be read.")


def _review_notes(campaign: str, *, dry_run: bool) -> None:
    archive = open_archive()
    if not dry_run:
        count = plural(archive.review_notes(campaign), "note")
        tell(f"Readers now get {count}, without what is marked as secret in them.")
        return
    notes = waiting_notes(archive.worlds.of(campaign))
    for note in notes:
        show(f"## {note.name} ({note.sort})\n\n{note.text}\n")
    tell(f"A review would show {plural(len(notes), 'note')}. Nothing was stored.")


@click.command()
@with_session
@json_option
def revisions(session: str, as_json: bool) -> None:
    """Who amended a session, when and why."""
    stored = open_archive().session(session, salvage=True)
    warn_of_damage(stored)
    found = amendments(stored)
    if as_json:
        show_json(found)
        return
    for made in found:
        show(f"{made.revision:3}  {made.at[:19]}  {made.author}: {one_line(made.reason)}")


@click.command()
@with_session
@step_option
@revision_option
@click.option("--title", help="The what-if's title.")
@json_option
def fork(
    session: str, step: str | None, revision: int | None, title: str | None, as_json: bool
) -> None:
    """Start a what-if from a step, and print its id."""
    forked = open_archive().fork(session, step, revision=revision, title=title)
    if as_json:
        show_json({"id": forked, "parent": session})
    else:
        show(forked)


@click.command()
@with_session
@click.option("--reason", default="", help="Why the session is being hidden.")
def withdraw(session: str, reason: str) -> None:
    """Hide a session that was imported by mistake."""
    open_archive().withdraw(session, reason)
    tell(f"Withdrawn. To bring it back: tuonela reinstate {session}")


@click.command()
@with_session
def reinstate(session: str) -> None:
    """Bring a withdrawn session back."""
    open_archive().reinstate(session)
    tell("Reinstated.")
