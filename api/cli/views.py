"""The commands that print a view of a session or a campaign."""

from pathlib import Path

import click

import projections
from api.access import Access
from api.cli import ledger_lines, replay_screen
from api.cli.documents import output_options, write_files
from api.cli.options import (
    json_option,
    open_archive,
    order_option,
    revision_option,
    step_option,
    viewer_option,
    warn_of_damage,
    with_replay,
    with_session,
)
from api.cli.subjects import SessionOrCampaign, with_scope
from api.cli.terminal import interactive, show, show_document, show_json, tell, warn_of_missing
from journal import Damaged, Replay
from journal.archive import Grant
from journal.session.log_export import salvaged_log
from projections import Campaign
from projections.model.scene import Order
from projections.publishing.build import PAPERS
from projections.publishing.formats import Paper


@click.command()
@with_replay
@json_option
def replay(replay: Replay, as_json: bool) -> None:
    """Step through a session by key. Piped, print its steps and sheets."""
    chose_step = click.get_current_context().params["step"] is not None
    if as_json:
        show_json(projections.state(replay))
    elif interactive():
        replay_screen.step_through(replay, replay.step if chose_step else 0)
    else:
        replay_screen.print_steps(replay, max(replay.step - 1, 0) if chose_step else 0)


@click.command(cls=SessionOrCampaign)
@click.argument("memento")
@with_scope
@json_option
def history(scope: Campaign, memento: str, as_json: bool) -> None:
    """Who held a memento or item, what each said of it or of an event, and which stood when."""
    found = scope.ledger.histories[scope.thing(memento)]
    if as_json:
        show_json(found)
        return
    for line in ledger_lines.history(scope, found):
        show(line)


@click.command(cls=SessionOrCampaign)
@with_scope
@json_option
def disputes(scope: Campaign, as_json: bool) -> None:
    """Each object or event with more than one teller. A star marks an account that stands."""
    found = scope.disputed
    if as_json:
        show_json(found)
        return
    for line in (line for each in found for line in ledger_lines.dispute(each)):
        show(line)
    if not found:
        tell("Nothing here has more than one teller.")


@click.command(cls=SessionOrCampaign)
@with_scope
@order_option
@json_option
def timeline(scope: Campaign, order: Order, as_json: bool) -> None:
    """The scenes, as played or as they happened in the fiction."""
    if as_json:
        show_json(scope.scenes(order))
        return
    for line in ledger_lines.timeline(scope, order):
        show(line)


@click.command(cls=SessionOrCampaign)
@click.argument("character")
@with_scope
@output_options
@click.option("--paper", type=click.Choice(PAPERS), default="a4", show_default=True)
@json_option
def sheet(
    scope: Campaign, character: str, output: Path | None, force: bool, paper: Paper, as_json: bool
) -> None:
    """A character as they stand, with the reason for each change. With -o, a PDF to print."""
    if output:
        written = _print_sheet(scope, character, output, paper, force)
        if as_json:
            show_json({"file": str(written)})
        return
    found = scope.sheet_of(scope.character(character))
    if as_json:
        show_json(scope.sheet(character))
    else:
        for line in ledger_lines.sheet(scope, found):
            show(line)
    for line in ledger_lines.warnings(found.warnings):
        tell(line)


def _print_sheet(scope: Campaign, character: str, output: Path, paper: Paper, force: bool) -> Path:
    if output.suffix.lower() != ".pdf" and not output.is_dir():
        raise click.UsageError("-o makes a PDF, so name a FILE.pdf or a folder.")
    archive = open_archive()
    portrait = Access(archive, Grant("owner", "owner")).portrait(scope, scope.character(character))
    page = projections.printed_sheet(archive, scope, character, paper=paper, photograph=portrait)
    warn_of_missing(page.missing)
    output = output / page.name if output.is_dir() else output
    write_files({output: page.content}, force=force)
    return output


@click.command()
@with_session
@step_option
@revision_option
@viewer_option
@click.option("--salvage", is_flag=True, help="Of a damaged session, all that can be read.")
@output_options
@json_option
def export(
    session: str,
    step: str | None,
    revision: int | None,
    viewer: str | None,
    salvage: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """The log, which can be edited, imported or kept."""
    stored = open_archive().examined(session)
    if stored.damage and not salvage:
        raise Damaged(f"{stored.damage.cause}. {stored.notice} To export the rest, pass --salvage")
    warn_of_damage(stored)
    log = salvaged_log(stored.replay(revision, viewer).at(step))
    if output:
        write_files({output: log.encode()}, force=force, is_record=viewer is None)
    elif as_json:
        show_json({"log": log} | ({"losses": [str(stored.damage)]} if stored.damage else {}))
    else:
        show_document(log.encode())
