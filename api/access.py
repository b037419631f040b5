"""What each role may see and do, through one token or several. Every route asks here first."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from journal import Archive, Recorded, Replay
from journal.archive import ROLES, Conditions, Grant, Subject
from journal.engine.names import SPECTATOR, fold
from journal.engine.step import Recorder
from journal.errors import Conflict, Damaged, Forbidden, NotFound, Refused
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.soundtrack import Soundtrack
from projections import Campaign, open_campaign
from projections.campaign.cast import Identity
from projections.campaign.linking import carried_photograph
from projections.campaign.opening import open_scope
from projections.campaign.seats import seat_for
from projections.indexes.catalogue import (
    ALL,
    Catalogue,
    CatalogueEntry,
    Shelf,
    shelf_of,
    with_own_titles,
)
from projections.manuscript.published import published_campaign, published_entries, published_replay
from projections.model.text import id_of
from projections.searching.searchable import SearchableText, kept_searchable

Page = Callable[..., list[CatalogueEntry]]  # `Catalogue.page`, with a request's other filters given


class Access:
    def __init__(self, archive: Archive, grant: Grant) -> None:
        self.archive = archive
        self.grant = grant

    @property
    def is_archivist(self) -> bool:
        return self.grant.role in ("owner", "archivist")

    @property
    def is_reader(self) -> bool:
        """A reader's link is a publication, so it lacks what was cut. A player's does not."""
        return self.grant.role == "reader"

    @property
    def may_hear(self) -> bool:
        """Whether the caller is given sound. A link gives it only if it was made to."""
        return self.is_archivist or self.grant.voices

    @property
    def may_import(self) -> bool:
        return self.is_archivist and not self.grant.session

    @property
    def author(self) -> str:
        """The name that signs the caller's changes, unless a request gives another."""
        return self.grant.label or self.grant.role

    def for_session(self, session_id: str) -> "Access":
        """Choose the caller's best link to a session. A caller with one token has no choice."""
        return self

    def for_campaign(self, name: str | None) -> "Access":
        return self

    def is_for(self, campaign: str) -> bool:
        """Whether this is the token's own campaign, by its name or id."""
        own = self.grant.campaign
        return own is not None and (fold(campaign) == fold(own) or campaign == id_of(own))

    def require_archivist(self) -> None:
        if not self.is_archivist:
            raise Forbidden("Only an archivist may do this")

    def require_recorder(self, *, as_played: bool) -> None:
        if self.grant.role == "reader":
            raise Forbidden("A reader's token cannot record anything")
        if as_played:
            self.require_archivist()

    def require_voices(self) -> None:
        if not self.may_hear:
            raise Forbidden("This link was made without voices")

    def require_owner(self) -> None:
        if self.grant.role != "owner":
            raise Forbidden("Only the owner may do this")

    def require_campaign(self, campaign: str | None) -> None:
        """Require an archivist of this campaign, as is needed even to put a session into it."""
        self.require_archivist()
        if self.grant.role != "owner" and not self._covers_campaign(campaign):
            raise Forbidden("This token does not cover that campaign")

    def require_forkable(self, session: Session) -> None:
        """Stop a token for one session from forking a what-if, since it could not open the fork."""
        if self.grant.session not in (None, session.id):
            raise Forbidden("This token can fork only its own session")

    def session(self, session_id: str) -> Session:
        session = self.archive.session(session_id, salvage=True)
        if not self.covers(session):
            raise NotFound(f"There is no session “{session_id}”")
        return session

    def session_as_archivist(self, session_id: str) -> Session:
        """Open a session for its archivist. It is looked up first, so a stranger gets a 404."""
        session = self.session(session_id)
        self.require_archivist()
        return session

    def own_viewer(self, session: Session) -> Viewer | None:
        """Return the widest view that this token has, or None for an archivist, who sees all."""
        if self.is_archivist:
            return None
        return Viewer(seat_for(self.archive, self.grant, session, self.campaign))

    def photograph(self, session: Session, subject: Subject, name: str) -> tuple[str, str] | None:
        """Find a picture's stream and hash: the session's, or the campaign's if that is covered."""
        if digest := session.photographs.get((subject, name)):
            return session.id, digest
        campaign = session.latest.header.campaign
        covered = self.grant.role == "owner" or self._covers_campaign(campaign)
        if not (campaign and covered and shelf_of(session) == "real"):
            return None
        return carried_photograph(self.campaign(campaign), session.id, subject, name)

    def portrait(self, scope: Campaign, identity: Identity) -> tuple[str, str] | None:
        """Find the picture of someone or something in a scope, as `photograph` does."""
        if not (scope.replay and scope.own_name(identity)):
            return scope.photograph(identity)
        subject: Subject = "character" if identity.sort == "character" else "memento"
        session = self.session(scope.replay.session)
        return self.photograph(session, subject, scope.table_name(identity))

    def replay(self, session: Session, revision: int | None, seen_as: str | None) -> Replay:
        own = self.own_viewer(session)
        if own is None:
            return session.replay(revision, seen_as)
        # An amendment may have taken words off the record.
        if revision not in (None, session.latest.revision):
            raise Forbidden("Only an archivist may see earlier revisions")
        asked = Viewer.called(seen_as, session.replay(None, own).table.roster) if seen_as else own
        if asked not in (own, Viewer(None)):
            raise Forbidden("This token cannot see through those eyes")
        replay = session.replay(None, asked)
        return published_replay(self.archive, replay) if self.is_reader else replay

    def sound(self, replay: Replay) -> Soundtrack:
        """What the caller may hear of a replay."""
        if not self.may_hear:
            return self.archive.silence
        see = partial(self.replay, revision=None, seen_as=SPECTATOR)
        return self.archive.sound(replay, see if replay.viewer else None)

    def sound_to_publish(self, replay: Replay, *, table_talk: bool) -> Soundtrack:
        """The sound for a file that is made from a published replay, even an archivist's own."""
        self.require_voices()

        def see(original: Session) -> Replay:
            seen = original.replay(None, replay.viewer and Viewer(None))
            return published_replay(self.archive, seen).abridged(table_talk=table_talk)

        return self.archive.sound(replay, see)

    def scope(self, replay: Replay) -> Campaign:
        """Add the campaign's cast to a session. A token for one session learns of no other."""
        edit = published_campaign if self.is_reader else None
        return open_scope(self.archive, replay, alone=self.grant.session is not None, edit=edit)

    def _campaigns(self, asked: str | None) -> Sequence[str]:
        """The campaigns that a listed session must be in: the one asked for, and the token's."""
        return [name for name in (asked, self.grant.campaign) if name]

    def catalogue(
        self,
        shelf: Shelf = "real",
        campaign: str | None = None,
        game: str | None = None,
        after: str | None = None,
        limit: int = 1000,
    ) -> list[CatalogueEntry]:
        if shelf != "real":
            self.require_archivist()
        page = partial(Catalogue(self.archive).page, shelf=shelf, game=game, after=after)
        return self._covered(page, shelf, campaign, limit)

    def _covered(
        self, page: Page, shelf: Shelf, campaign: str | None, limit: int
    ) -> list[CatalogueEntry]:
        campaigns, own = self._campaigns(campaign), self.grant.session
        if own and shelf != "real":
            # The token covers its session's what-ifs too.
            found = page(campaigns=campaigns)
            entries = [entry for entry in found if own in (entry["id"], entry["parent"])][:limit]
        else:
            entries = page(campaigns=campaigns, session=own, limit=limit)
        return self._as_shown(entries)

    def _as_shown(self, entries: list[CatalogueEntry]) -> list[CatalogueEntry]:
        """Fit the stored entries, which are a spectator's, to the caller's role."""
        if self.is_archivist:
            return with_own_titles(self.archive, entries)
        return published_entries(self.archive, entries) if self.is_reader else entries

    def campaign(
        self,
        name: str,
        viewer: str | None = None,
        session: str | None = None,
        step: str | None = None,
    ) -> Campaign:
        """Open a campaign by name or id. A token for one session sees only that session in it."""
        own = self.grant.campaign
        # Check this before any lookup, whose "did you mean" could name another campaign.
        if own and not self.is_for(name):
            raise NotFound(f"There is no campaign “{name}”")
        viewer = viewer or (None if self.is_archivist else SPECTATOR)
        only = self.grant.session
        found = open_campaign(
            self.archive, own or name, viewer=viewer, session=session, step=step, only=only
        )
        if own and not self.is_for(found.name):  # it only looks like the token's own
            raise NotFound(f"There is no campaign “{name}”")
        return published_campaign(self.archive, found) if self.is_reader else found

    def campaign_as_archivist(self, name: str) -> Campaign:
        """Open a campaign for an archivist of the whole of it."""
        found = self.campaign(name)
        self.require_campaign(found.name)
        return found

    def searchable(
        self, campaign: str | None = None, game: str | None = None, viewer: str | None = None
    ) -> SearchableText:
        """Say what the caller may search. A `viewer` leaves out an archivist's private text."""
        key = "searchable", self._reach, campaign, game, viewer
        return kept_searchable(self.archive, key, partial(self._searchable, campaign, game, viewer))

    @property
    def _reach(self) -> Hashable:
        """Callers for whom this is equal may search the same text."""
        return self.grant.role, self.grant.campaign, self.grant.session

    def _searchable(
        self, campaign: str | None, game: str | None, viewer: str | None
    ) -> SearchableText:
        sessions = self.catalogue(campaign=campaign, game=game, limit=ALL)
        links = {entry["id"]: self.for_session(entry["id"]) for entry in sessions}
        return SearchableText(
            self.archive,
            sessions,
            self.campaign,
            keeps={id for id, link in links.items() if link.is_archivist and not viewer},
            published={id for id, link in links.items() if link.is_reader},
            has_notes=not game and not all(link.grant.session for link in links.values()),
        )

    def covers(self, session: Session) -> bool:
        grant = self.grant
        if grant.role == "owner":
            return True
        in_campaign = self._covers_campaign(session.latest.header.campaign)
        if grant.role == "archivist":
            forked = grant.session is not None and grant.session == session.opened.parent
            return in_campaign or forked or grant.session == session.id
        if grant.session:
            return grant.session == session.id and not session.withdrawn
        return in_campaign and shelf_of(session) == "real"

    def _covers_campaign(self, campaign: str | None) -> bool:
        return bool(
            campaign and self.grant.campaign and fold(campaign) == fold(self.grant.campaign)
        )


# A browser that holds several links sees all that they cover, each thing through its best link.


def access_for(archive: Archive, grants: Sequence[Grant]) -> Access:
    """Choose among a caller's links. `grants` is newest first, and the newest wins a tie."""
    best = min(grants, key=lambda grant: (_rank(grant), grant.session is not None))
    if best.role == "owner" or len(grants) == 1:
        return Access(archive, best)
    return Keyring(best, [Access(archive, grant) for grant in grants])


class Keyring(Access):
    """Several links. It acts as one at a time, so that the rights of two never add up."""

    def __init__(self, grant: Grant, links: Sequence[Access]) -> None:
        super().__init__(links[0].archive, grant)
        self._links = links

    @property
    def may_import(self) -> bool:
        return any(link.may_import for link in self._links)

    @property
    def _reach(self) -> Hashable:
        return tuple(link._reach for link in self._links)

    def for_session(self, session_id: str) -> Access:
        try:
            session = self.archive.session(session_id, salvage=True)
        except NotFound:
            return self
        covering = (link for link in self._links if link.covers(session))
        best = min(covering, key=lambda link: _standing(link, session), default=self)
        return Keyring(best.grant, self._links)

    def for_campaign(self, name: str | None) -> Access:
        return Keyring(self._link_to(name).grant, self._links) if name else self

    def campaign(
        self,
        name: str,
        viewer: str | None = None,
        session: str | None = None,
        step: str | None = None,
    ) -> Campaign:
        return self._link_to(name).campaign(name, viewer, session, step)

    def _covered(
        self, page: Page, shelf: Shelf, campaign: str | None, limit: int
    ) -> list[CatalogueEntry]:
        listed, found = self._listed(shelf), page(campaigns=[campaign] if campaign else [])
        return [listed[entry["id"]] for entry in found if entry["id"] in listed][:limit]

    def _listed(self, shelf: Shelf) -> dict[str, CatalogueEntry]:
        """List the sessions by id, each as the best link that covers it shows it."""
        links = (link for link in self._links if shelf == "real" or link.is_archivist)
        best_last = sorted(links, key=lambda link: _rank(link.grant), reverse=True)
        return {
            entry["id"]: entry for link in best_last for entry in link.catalogue(shelf, limit=ALL)
        }

    def _link_to(self, campaign: str) -> Access:
        """Choose the best link. One to the whole campaign beats any to one of its sessions."""
        ranked = sorted(self._links, key=lambda link: _rank(link.grant))
        if whole := next((link for link in ranked if link.is_for(campaign)), None):
            return whole
        parts = (link for link in ranked if link.grant.session and _opens(link, campaign))
        return next(parts, Access(self.archive, self.grant))


def _rank(grant: Grant) -> int:
    return ROLES.index(grant.role)


def _standing(link: Access, session: Session) -> tuple[int, bool]:
    """Rank a link, lowest best: by role, and then by whether it has a seat or may fork."""
    viewer = link.own_viewer(session)
    is_limited = viewer.seat is None if viewer else link.grant.session not in (None, session.id)
    return _rank(link.grant), is_limited


def _opens(link: Access, campaign: str) -> bool:
    try:
        link.campaign(campaign)
    except NotFound:
        return False
    return True


# Recording a move with as few database reads as possible.

_Made = tuple[Recorded, Viewer | None]


@dataclass(frozen=True)
class NextMove:
    caller: Access
    move: str | Mapping[str, Any]
    as_played: bool
    seen_as: str | None

    def record(self, session_id: str, asked: Conditions) -> tuple[Recorded, Replay]:
        """Record the move, and return it with the replay at its last step as the caller sees it."""
        archive = self.caller.archive
        remembered = archive.remembered(session_id)
        made = self._from_memory(remembered, asked) if remembered else None
        done, viewer = made or self._record_in(self.caller.session(session_id), asked)
        session = archive.remembered(session_id)
        if session is None or session.latest.edition < (done.revision, done.step):
            session = archive.session(session_id)
        # A retry is answered from its own revision, though the caller may not browse that.
        return done, session.replay(done.revision, viewer).at(done.step)

    def _from_memory(self, session: Session, asked: Conditions) -> _Made | None:
        """Try the cached session. Only a stored move proves it current, so all else gives None."""
        edition = session.latest.edition
        if self.caller.covers(session) and (asked.expected is None or edition in asked.expected):
            with suppress(Conflict, Damaged, Forbidden, NotFound, Refused):
                done, viewer = self._record_in(session, Conditions(asked.key, (edition,)))
                return None if done.repeated else (done, viewer)
        return None

    def _record_in(self, session: Session, asked: Conditions) -> _Made:
        caller, grant = self.caller, self.caller.grant
        caller.require_recorder(as_played=self.as_played)
        viewer = caller.replay(session, None, self.seen_as).viewer
        done = caller.archive.record(
            session,
            self.move,
            as_played=self.as_played,
            key=asked.key,
            expected=asked.expected,
            player=caller.own_viewer(session),
            recorder=Recorder(grant.id, grant.role, grant.label),
        )
        return done, viewer
