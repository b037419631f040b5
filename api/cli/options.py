"""What the commands share: the archive, their options, and choosing a session or a campaign."""

import getpass
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from api.cli.terminal import tell
from journal import Archive, Conflict, NotFound, Replay, TuonelaError
from journal.engine.names import fold
from journal.session.aggregate import Session
from projections import Campaign, open_campaign
from projections.campaign.opening import open_scope
from projections.indexes.catalogue import Catalogue

# What the commands share: the archive, and the options that choose a view.

Command = Callable[..., None]


public_url_option = click.option(
    "--public-url",
    metavar="URL",
    envvar="TUONELA_PUBLIC_URL",
    help="Where people reach the server, such as https://example.org/tuonela.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
as_played_option = click.option(
    "--as-played", is_flag=True, help="Keep broken rules, and flag them."
)
encoding_option = click.option("--encoding", help="The files' encoding, if it is not Unicode.")
order_option = click.option(
    "--order",
    type=click.Choice(["table", "story"]),
    default="table",
    help="As played, or with the past first by date.",
)
revision_option = click.option("--revision", type=click.IntRange(0), help="Default: the latest.")
viewer_option = click.option("--as", "viewer", metavar="NAME", help="A character, GM or spectator.")
step_option = click.option("--step", metavar="N", help="A step's number or id. Default: the last.")


def open_archive(cache_megabytes: int = 128) -> Archive:
    """A command seldom comes back to a session, so it keeps few in memory."""
    context = click.get_current_context()
    if "archive" not in context.meta:
        archive = Archive(context.meta.get("database"), cache_megabytes=cache_megabytes)
        context.meta["archive"] = context.find_root().with_resource(archive)
        context.find_root().call_on_close(lambda: _follow_damage(archive))
    opened: Archive = context.meta["archive"]
    return opened


def _follow_damage(archive: Archive) -> None:
    if archive.has_met_damage:
        from projections.indexes.upkeep import follow_damage  # slow to load, and seldom needed

        follow_damage(archive)


def with_session(command: Command) -> Command:
    """Adds SESSION, and passes its id."""

    @click.argument("session")
    @wraps(command)
    def wrapper(session: str, **others: Any) -> None:
        command(Catalogue(open_archive()).find(session), **others)

    return wrapper


def open_replay(session: str, step: str | None, revision: int | None, viewer: str | None) -> Replay:
    """Up to any damage, which is told."""
    found = open_archive().session(session, salvage=True)
    warn_of_damage(found)
    return found.replay(revision, viewer).at(step)


def warn_of_damage(session: Session) -> None:
    if session.damage:
        tell(f"warning: {session.notice}\n{session.damage}.")


def with_replay(command: Command) -> Command:
    """Adds SESSION, --step, --revision and --as, and passes the replay that they choose."""

    @with_session
    @step_option
    @revision_option
    @viewer_option
    @wraps(command)
    def wrapper(session: str, step: str, revision: int, viewer: str, **others: Any) -> None:
        command(open_replay(session, step, revision, viewer), **others)

    return wrapper


def read_file(name: str, most: int) -> bytes:
    """At most one byte more than the limit, so that a huge file is refused quickly."""
    try:
        with click.open_file(name, "rb") as file:
            data: bytes = file.read(most + 1)
    except OSError as error:
        raise TuonelaError(f"{name}: cannot be read: {error.strerror}") from None
    return data


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "owner"


author_option = click.option("--author", default=_user, help="Default: your login name.")


# Commands that are about one SESSION, or with --campaign, about a campaign.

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
