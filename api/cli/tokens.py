"""`token issue`, `token list` and `token revoke`."""

import click
from msgspec import to_builtins

from api.addresses import PublicAddress
from api.cli.options import json_option, open_archive, public_url_option
from api.cli.terminal import show, show_json, tell
from api.tokens import LOCAL_ADDRESS, Tokens
from journal.archive import ROLES, Role
from projections.indexes.catalogue import Catalogue


@click.group()
def token() -> None:
    """Issue, list and revoke tokens."""


@token.command("issue")
@click.argument("role", type=click.Choice(ROLES))
@click.option("--session", metavar="SESSION", help="The one session that it covers.")
@click.option("--campaign", help="The campaign that it covers.")
@click.option("--seat", help="A player's or character's name, or GM.")
@click.option("--label", default="", help="Whose it is. It signs their amendments.")
@public_url_option
@json_option
def _issue(
    role: Role,
    session: str | None,
    campaign: str | None,
    seat: str | None,
    label: str,
    public_url: str | None,
    as_json: bool,
) -> None:
    """Print a new token. It cannot be shown again."""
    public = PublicAddress.read(public_url) if public_url else None
    archive = open_archive()
    session = Catalogue(archive).find(session) if session else None
    tokens = Tokens(archive)
    grant, secret = tokens.issue(role, session=session, campaign=campaign, seat=seat, label=label)
    for warning in tokens.warnings(grant):
        tell(warning)
    if as_json:
        show_json(to_builtins(grant) | {"token": secret})
    elif public:
        show(secret)
        tell(f"Token {grant.id}. As a link: {public}/signin?token={secret}")
    else:
        show(secret)
        tell(
            f"Token {grant.id}. As a link: your server's address, then /signin?token= and the token"
        )
        if role != "owner":
            tell(LOCAL_ADDRESS)


@token.command("list")
@json_option
def _list(as_json: bool) -> None:
    """What each token allows."""
    grants = Tokens(open_archive()).grants()
    if as_json:
        show_json(grants)
        return
    for each in grants:
        scope = each.session or each.campaign or "everything"
        show(f"{each.id}  {each.role:9}  {scope}  {each.seat or ''}  {each.label}".rstrip())


@token.command("revoke")
@click.argument("token_id", metavar="ID")
def _revoke(token_id: str) -> None:
    """Revoke a token by its id."""
    Tokens(open_archive()).revoke(token_id)
    tell("Revoked.")
