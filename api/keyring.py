"""A browser that holds several links sees all that they cover, each thing through the best."""

from collections.abc import Sequence
from typing import Any

from api.access import Access, Page
from journal import Archive, NotFound
from journal.archive import ROLES, Grant
from journal.session.aggregate import Session
from projections import Campaign
from projections.indexes.catalogue import ALL, Shelf
from projections.indexes.search import Hit, names_in
from projections.lens import Json


def access_for(archive: Archive, grants: Sequence[Grant]) -> Access:
    """`grants` has the link that was opened last first, and that one wins among equals."""
    best = min(grants, key=lambda grant: (_rank(grant), grant.session is not None))
    if best.role == "owner" or len(grants) == 1:
        return Access(archive, best)
    return Keyring(best, [Access(archive, each) for each in grants])


class Keyring(Access):
    """It acts as one link at a time, so the rights of two never add up to more than either has."""

    def __init__(self, grant: Grant, links: Sequence[Access]) -> None:
        super().__init__(links[0].archive, grant)
        self._links = links

    @property
    def may_import(self) -> bool:
        return any(link.may_import for link in self._links)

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

    def search(self, q: str, campaign: str | None = None, **filters: Any) -> list[Hit]:
        names = names_in(self.campaign, campaign, filters.get("character")) if campaign else None
        campaigns = [campaign] if campaign else []
        among = self._listed("real")
        return self._found(q, campaigns=campaigns, among=among, names=names, **filters)

    def _is_reader_of(self, session_id: str) -> bool:
        return self.for_session(session_id).is_reader

    def _covered(self, page: Page, shelf: Shelf, campaign: str | None, limit: int) -> list[Json]:
        listed, found = self._listed(shelf), page(campaigns=[campaign] if campaign else [])
        return [listed[each["id"]] for each in found if each["id"] in listed][:limit]

    def _listed(self, shelf: Shelf) -> dict[str, Json]:
        """By id, each as the best link that covers it shows it."""
        links = (link for link in self._links if shelf == "real" or link.is_archivist)
        best_last = sorted(links, key=lambda link: link.is_archivist)
        return {each["id"]: each for link in best_last for each in link.catalogue(shelf, limit=ALL)}

    def _link_to(self, campaign: str) -> Access:
        """A link to the whole campaign is better than any to one of its sessions."""
        ranked = sorted(self._links, key=lambda link: _rank(link.grant))
        if whole := next((link for link in ranked if link.is_for(campaign)), None):
            return whole
        parts = (link for link in ranked if link.grant.session and _opens(link, campaign))
        return next(parts, Access(self.archive, self.grant))


def _rank(grant: Grant) -> int:
    return ROLES.index(grant.role)


def _standing(link: Access, session: Session) -> tuple[int, bool]:
    """The least is best: by role, and then a player who has a seat or an archivist who may fork."""
    viewer = link.own_viewer(session)
    is_limited = viewer.seat is None if viewer else link.grant.session not in (None, session.id)
    return _rank(link.grant), is_limited


def _opens(link: Access, campaign: str) -> bool:
    try:
        link.campaign(campaign)
    except NotFound:
        return False
    return True
