"""Who may come in. Tokens and cookies are random, so a plain hash is enough to keep them."""

import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256

from journal import Archive, NotFound
from journal.archive import Grant, Role
from journal.engine.names import GM, SPECTATOR, closest, fold
from journal.errors import refusal
from journal.session.redaction import Viewer
from projections import open_campaign
from projections.campaign.seats import seated
from projections.indexes.catalogue import Catalogue

# Who may come in. Tokens are random, so a plain hash is enough to keep them safe at rest.

LOCAL_ADDRESS = (
    "A link to 127.0.0.1 or localhost opens only on this computer, so it is useless to a friend. "
    "On a network that you trust, run “tuonela serve --host 0.0.0.0” and put this computer's "
    "network address in the link. Over the internet, put Tuonela behind a TLS proxy."
)
_THIS_COMPUTER = re.compile(r"((.+\.)?localhost|127[.\d]+|0\.0\.0\.0|\[::1?\])(:\d+)?", re.I)
_SET_OWNER = Grant("owner", "owner")  # `TUONELA_TOKEN`'s


class Tokens:
    def __init__(self, archive: Archive, owner_token: str | None = None) -> None:
        self._archive = archive
        self._owner = digest_of(owner_token) if owner_token else None

    def grant_for(self, token: str) -> Grant | None:
        digest = digest_of(token)
        if self._owner and hmac.compare_digest(digest, self._owner):
            return _SET_OWNER
        found = self._archive.grants.with_digest(digest)
        return found if found and self._stands(found) else None

    def reference(self, grant: Grant, cookie: str) -> str:
        """How a sign-in names a token. One from the settings has no row, and may be guessable."""
        if grant == _SET_OWNER:
            return hmac.new(cookie.encode(), str(self._owner).encode(), sha256).hexdigest()
        return grant.id

    def recall(self, references: Sequence[str], cookie: str) -> list[Grant]:
        """The tokens that still work, of those that a sign-in names."""
        issued = filter(self._stands, self._archive.grants.with_ids(references))
        grants = [*issued, _SET_OWNER] if self._owner else issued
        known = {self.reference(each, cookie): each for each in grants}
        return [known[each] for each in references if each in known]

    def issue(
        self,
        role: Role,
        *,
        session: str | None = None,
        campaign: str | None = None,
        seat: str | None = None,
        label: str = "",
    ) -> tuple[Grant, str]:
        """The new grant and its token, which cannot be shown again."""
        if bool(session) + bool(campaign) != (role != "owner"):
            scope = "everything" if role == "owner" else "either one session or one campaign"
            raise refusal(f"this token covers {scope}", None, "INPUT")
        if bool(seat) != (role == "player"):
            raise refusal("a player's token needs a seat, and no other has one", None, "INPUT")
        if session:
            table = self._archive.session(session, salvage=True).latest.table
            Viewer.called(seat or SPECTATOR, table.roster)
        # A campaign may have no sessions yet, but one that is nearly another's name is a slip.
        if campaign and role != "archivist":
            names = {each["campaign"] or "" for each in Catalogue(self._archive).page()}
            if fold(campaign) not in map(fold, names) and (guess := closest(campaign, names)):
                raise NotFound(f"There is no campaign “{campaign}”; did you mean “{guess}”?")
        if campaign and seat and (guess := self._seat_meant(campaign, seat)):
            raise NotFound(f"Nobody in this campaign is called “{seat}”; did you mean “{guess}”?")
        issued = datetime.now(UTC).isoformat(timespec="milliseconds")
        grant = Grant(
            secrets.token_hex(4),
            role,
            session or None,
            campaign or None,
            seat or None,
            label,
            issued,
        )
        if seat:
            grant = seated(self._archive, grant)
        token = "tuo_" + secrets.token_urlsafe(24)
        self._archive.grants.add(grant, digest_of(token))
        return grant, token

    def warnings(self, grant: Grant) -> list[str]:
        """A seat that is like nobody's may be a newcomer's, so it is allowed."""
        campaign, seat = grant.campaign, grant.seat
        if not (campaign and seat):
            return []
        if grant.member:
            who = open_campaign(self._archive, campaign).identities.member(grant.member)
            if who and who.player and not who.names:
                return [f"{who.name} has no seat. For a link that has, name {who.player.name}."]
        if grant.member or fold(seat) in map(fold, self._people(campaign)):
            return []
        return [
            f"Nobody in this campaign is called “{seat}” yet. "
            "Until someone is, this link shows only what a spectator sees."
        ]

    def grants(self) -> list[Grant]:
        return self._archive.grants.all()

    def revoke(self, token_id: str) -> None:
        self._archive.grants.revoke(token_id)

    def _stands(self, grant: Grant) -> bool:
        """A token given in the settings replaces any owner's token that was made before it."""
        return not (self._owner and grant.role == "owner")

    def _seat_meant(self, campaign: str, seat: str) -> str | None:
        people = self._people(campaign)
        return None if fold(seat) in map(fold, people) else closest(seat, people)

    def _people(self, campaign: str) -> list[str]:
        """Every name that means a seat somewhere in the campaign."""
        if not (entries := Catalogue(self._archive).page(campaigns=[campaign])):
            return [GM]
        sessions = (self._archive.session(each["id"], salvage=True) for each in entries)
        rosters = (each.latest.table.roster for each in sessions)
        identities = open_campaign(self._archive, campaign).identities.all("character")
        return [
            GM,
            *(name for roster in rosters for name in roster.people.values()),
            *(each["gm"] for each in entries if each["gm"]),
            *(each.name for each in identities),
        ]


def caution_for(host: str) -> str | None:
    """What to tell someone who makes links at this address, if nobody else can open them."""
    return LOCAL_ADDRESS if _THIS_COMPUTER.fullmatch(host) else None


def digest_of(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


# A browser's cookie: a secret of its own that stands for the links opened there.


class Browsers:
    def __init__(self, archive: Archive, tokens: Tokens) -> None:
        self._sign_ins = archive.sign_ins
        self._tokens = tokens

    def grants(self, cookie: str) -> list[Grant]:
        """What a cookie still holds, with the link that was opened last first."""
        held = self._sign_ins.tokens(digest_of(cookie))
        return self._tokens.recall(held, cookie) if held else []

    def sign_in(self, cookie: str, grant: Grant) -> str:
        """A new cookie with one more link, so that a copy of the old one gains nothing."""
        held = dict.fromkeys([grant, *(self.grants(cookie) if cookie else ())])
        new = secrets.token_urlsafe(32)
        references = [self._tokens.reference(each, new) for each in held]
        self._sign_ins.add(digest_of(new), references, follows=digest_of(cookie))
        return new

    def sign_out(self, cookie: str) -> None:
        self._sign_ins.end(digest_of(cookie))
