"""The commands that are only about a campaign."""

from datetime import datetime
from functools import wraps
from typing import Any

import click

import projections
from api.cli import views
from api.cli.options import (
    Command,
    json_option,
    open_archive,
    step_option,
    until_option,
    viewer_option,
)
from api.cli.subjects import campaign_at, session_in
from api.cli.terminal import show, show_json, tell
from journal.engine.names import listed
from journal.games import GAMES
from journal.plurals import plural
from projections import Campaign
from projections.campaign.linking import ROLES

_campaign_option = click.option("--campaign", required=True, help="The campaign's name.")


def _with_campaign(command: Command) -> Command:
    @until_option
    @step_option
    @viewer_option
    @json_option
    @wraps(command)
    def wrapper(campaign: str, until: str, step: str, viewer: str, as_json: bool) -> None:
        command(campaign_at(campaign, until, step, viewer), as_json)

    return wrapper


@click.command("campaign")
@click.argument("campaign", metavar="NAME")
@_with_campaign
def campaign_(campaign: Campaign, as_json: bool) -> None:
    """A campaign's sessions, characters, mementoes and dice."""
    found = campaign.overview
    for line in views.warnings(campaign.at_a_glance.warnings):
        tell(line)
    if as_json:
        show_json(found)
        return
    for entry in found["sessions"]:
        cast = ", ".join(f"{who['name']} ({who['status']})" for who in entry["characters"])
        needs = (
            entry["needs"] and f"needs {entry['needs']}, which {GAMES.why_missing(entry['needs'])}"
        )
        show(f"{entry['played'] or '':10}  {entry['title']}: {needs or cast}")
    for memento in found["mementoes"]:
        ends = (
            f"{listed(held['holders']) or held['status']} in {held['title']}"
            for held in memento["sessions"]
        )
        show(f"{memento['name']}: {'; '.join(ends)}")
    for die in found["dice"]:
        counts = " ".join(map(str, die["counts"]))
        show(f"d{die['sides']}: {counts} (chance predicts {die['expected']:.1f} of each)")


@click.command()
@_campaign_option
@_with_campaign
def cast(campaign: Campaign, as_json: bool) -> None:
    """Who is who: everyone and everything, the links so far, and names that may be one."""
    found = campaign.cast
    if as_json:
        show_json(found)
        return
    for identity in (*found["characters"], *found["objects"]):
        also = identity["also_called"] and f"also called {listed(identity['also_called'])}"
        plays = identity.get("plays") and f"plays {listed(identity['plays'])}"
        player = identity.get("player") and f"played by {identity['player']}"
        sort = identity.get("role") or identity["about"]
        status = None if sort in ("person", "handout") else identity["status"]
        sessions = identity["sessions"] and f"in {plural(len(identity['sessions']), 'session')}"
        notes = [sort, status, plays or player, also, sessions]
        show(f"{identity['name']}: {', '.join(filter(None, notes))}")
    for place in found["places"]:
        also = f", also called {listed(place['also_called'])}" if place["also_called"] else ""
        show(f"{place['name']}: place{also}")
    for made in found["links"]:
        show(made["text"])
    for match in found["near_matches"]:
        tell(f"“{match['name']}” and “{match['other']}” may be one; if so, link them.")


@click.command()
@_campaign_option
@click.argument("name")
@click.argument("other")
@click.option("--apart", is_flag=True, help="Say instead that the two are not the same.")
def link(campaign: str, name: str, other: str, apart: bool) -> None:
    """OTHER is the same as NAME, which is shown. One of them may occur only in words."""
    changed = projections.link(open_archive(), campaign, name, other, apart=apart)
    _tell_outcome(changed, f"{other} is not {name}." if apart else f"{other} is {name}.")


@click.command()
@_campaign_option
@click.argument("session")
@click.argument("name")
@click.argument("new")
def split(campaign: str, session: str, name: str, new: str) -> None:
    """That session's NAME is another one, shown as NEW."""
    changed = projections.split(open_archive(), campaign, session_in(campaign, session), name, new)
    _tell_outcome(changed, f"That session's {name} is now {new}.")


@click.command()
@_campaign_option
@click.argument("name")
@click.option("--player", help="Take back only that this player plays NAME.")
@click.option("--apart-from", metavar="OTHER", help="Take back only that NAME is not OTHER.")
def unlink(campaign: str, name: str, player: str | None, apart_from: str | None) -> None:
    """Take back a link, a split, a renaming, or that NAME is played."""
    changed = projections.unlink(open_archive(), campaign, name, player, apart_from=apart_from)
    _tell_outcome(changed, "Taken back.")


@click.command()
@_campaign_option
@click.argument("name")
@click.argument("role", type=click.Choice([*ROLES, "gm"], case_sensitive=False))
@click.option("--of", metavar="CHARACTER", help="The player's character, who may be new.")
@click.option("--session", help="She is played from this session on.")
@click.option("--step", help="And from this step of it, by its number or id.")
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Or from this day.")
def role(
    campaign: str,
    name: str,
    role: Any,
    of: str | None,
    session: str | None,
    step: str | None,
    on: datetime | None,
) -> None:
    """Say that NAME is a character, a player, a game master, a bot or a place."""
    archive, role = open_archive(), "game master" if role == "gm" else role
    session, day = session and session_in(campaign, session), on.date() if on else None
    changed = projections.give_role(
        archive, campaign, name, role, of, session=session, step=step, on=day
    )
    _tell_outcome(changed, f"{name} plays {of}." if of else f"{name} is a {role}.")
    identities = projections.open_campaign(archive, campaign).identities
    if of and identities.is_waiting(character := identities.find(of, "character")):
        tell(
            f"{name} has another character, so their lines become {character.name}'s when that one "
            "dies. To say when, add --session or --on. To correct a name, unlink it."
        )


def _tell_outcome(changed: bool, done: str) -> None:
    tell(done if changed else "That was so already; nothing was stored.")
