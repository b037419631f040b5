"""Commands that are about one SESSION, or with --campaign, about a campaign."""

from functools import wraps
from typing import Any

import click

from api.cli.options import (
    Command,
    open_archive,
    open_replay,
    revision_option,
    step_option,
    viewer_option,
)
from api.cli.terminal import tell
from journal import Conflict, NotFound, Replay
from journal.engine.names import fold
from projections import Campaign, open_campaign
from projections.campaign.opening import open_scope
from projections.indexes.catalogue import Catalogue

Subject = Replay | Campaign

until_option = click.option(
    "--session", "until", metavar="SESSION", help="The campaign as it stood then."
)


class SessionOrCampaign(click.Command):
    """Passes `session` and `campaign`. SESSION comes first, unless --campaign is given."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._session = click.Argument(["session"])
        self.params.append(click.Option(["--campaign"], help="A campaign, in place of SESSION."))

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        return own if ctx.meta.get("has campaign") else [self._session, *own]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = args[: args.index("--")] if "--" in args else args
        ctx.meta["has campaign"] = any(each.partition("=")[0] == "--campaign" for each in options)
        rest = super().parse_args(ctx, args)
        ctx.params.setdefault("session", None)
        return rest


def with_subject(command: Command) -> Command:
    """Adds the options that choose a view, and passes the replay or the campaign."""

    @until_option
    @step_option
    @revision_option
    @viewer_option
    @wraps(command)
    def wrapper(
        session: str | None,
        campaign: str | None,
        until: str | None,
        revision: int | None,
        step: str | None,
        viewer: str | None,
        **others: Any,
    ) -> None:
        if session is None and revision is not None:
            raise click.UsageError("--revision is for one SESSION.")
        if session is not None and until:
            raise click.UsageError("--session is for a --campaign.")
        if session is None:
            command(campaign_at(campaign or "", until, step, viewer), **others)
        else:
            found = Catalogue(open_archive()).find(session)
            command(open_replay(found, step, revision, viewer), **others)

    return wrapper


def campaign_at(name: str, until: str | None, step: str | None, viewer: str | None) -> Campaign:
    session = session_in(name, until) if until else None
    campaign = open_campaign(open_archive(), name, viewer=viewer, session=session, step=step)
    _warn_of_damage(campaign)
    return campaign


def _warn_of_damage(scope: Campaign) -> None:
    for notice in scope.damage:
        tell(f"warning: {notice}")


def session_in(campaign: str, wanted: str) -> str:
    """Many campaigns have a "Session 1", so a title is looked for in this one first."""
    catalogue = Catalogue(open_archive())
    try:
        return catalogue.find(wanted)
    except (Conflict, NotFound):
        titled = [
            e for e in catalogue.page(campaigns=[campaign]) if fold(e["title"]) == fold(wanted)
        ]
        if len(titled) != 1:
            raise
        return str(titled[0]["id"])


def with_scope(command: Command) -> Command:
    """As `with_subject`, and a session comes with its campaign's cast."""

    @with_subject
    @wraps(command)
    def wrapper(subject: Subject, **others: Any) -> None:
        scope = open_scope(open_archive(), subject) if isinstance(subject, Replay) else subject
        if scope.replay and not scope.replay.cut_short:  # a session's own is told as it is opened
            _warn_of_damage(scope)
        command(scope, **others)

    return wrapper
