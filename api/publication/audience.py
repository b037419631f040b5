"""Whom a publication is for, and which sessions it holds."""

from functools import cached_property

from msgspec.structs import replace

from api.access import Access
from journal import Archive, Replay
from journal.archive import Grant
from journal.engine.names import SPECTATOR
from journal.errors import Behind
from journal.progress import Stages, counting
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from projections import Campaign, open_campaign
from projections.campaign.cast import Identity
from projections.campaign.opening import open_scope
from projections.indexes.catalogue import ALL, Catalogue, CatalogueEntry, entry
from projections.indexes.summaries import Summaries
from projections.indexes.summary import SessionSummary, text_of
from projections.manuscript.published import edits_bearing_on, published_replay, things_carried_in


class Audience(Access):
    """A reader with no seat: of one session, one campaign, or else the whole archive.

    Each replay and campaign is read once, so that the pages agree even while play goes on.
    They lack what was cut from any book, and table talk and voices unless they are asked for.
    """

    def __init__(
        self,
        archive: Archive,
        *,
        campaign: str | None = None,
        session: str | None = None,
        private: bool = False,
        table_talk: bool = False,
        voices: bool = False,
    ) -> None:
        super().__init__(
            archive, Grant("", "reader", session=session, campaign=campaign, voices=voices)
        )
        self.private, self.table_talk = private, table_talk
        self._replays: dict[str, Replay] = {}
        self._campaigns_read: dict[str, Campaign] = {}
        self._as_recorded: dict[str, Campaign] = {}
        self._summaries: dict[str, SessionSummary] = {}
        self._scopes: dict[str, Campaign] = {}

    @cached_property
    def entries(self) -> list[CatalogueEntry]:
        """List the sessions as published. The stored catalogue may name people left out."""
        return [
            entry(session, self.replay(session))
            if (session := self.sessions.get(listed["id"]))
            else listed
            for listed in self._listed
        ]

    @cached_property
    def _listed(self) -> list[CatalogueEntry]:
        if Catalogue(self.archive).catch_up_or_withhold():
            raise Behind
        return self.catalogue(limit=ALL)

    def _as_shown(self, entries: list[CatalogueEntry]) -> list[CatalogueEntry]:
        """Leave them as they are stored, so that a folder that is up to date loads no session."""
        return entries

    @cached_property
    def sessions(self) -> dict[str, Session]:
        readable = (listed["id"] for listed in self._listed if not listed["needs"])
        return {id: self.archive.session(id) for id in readable}

    @property
    def _options(self) -> object:
        return self.grant.campaign, self.private, self.table_talk, self.grant.voices

    @cached_property
    def campaigns(self) -> list[Campaign]:
        return list({own.name: own for own in map(self.campaign, self._campaign_names)}.values())

    @property
    def _campaign_names(self) -> list[str]:
        names = () if self.grant.session else (listed["campaign"] for listed in self._listed)
        return list(dict.fromkeys(filter(None, names)))

    @property
    def size(self) -> int:
        """How many sessions it holds. None is loaded."""
        return len(self._listed)

    def read(self, stage: Stages) -> None:
        """Do the slow part of what `campaigns` needs, and say how it goes."""
        campaigns = (Catalogue(self.archive).campaign(name) for name in self._campaign_names)
        versions = {id: version for _, own in campaigns for id, version in own.items()}
        summaries = Summaries(self.archive)
        for id, version in counting(versions.items(), stage("Reading the sessions")):
            self._abridged(summaries.of({id: version}, public=not self.private)[id])

    def state(self) -> object:
        """Return a value that changes whenever the publication could. It must not be published."""
        return self._options, self.archive.last_event()

    def sources(self, session_id: str) -> object:
        """Return all that a session's replay and story are made from. It must not be published."""
        session = self.sessions[session_id]
        name, cast = self.replay(session).header.campaign, None
        if name:
            whole = self._recorded(name)
            seen = [_cast_in(scope, session_id) for scope in (whole, self.campaign(name))]
            cast = seen, whole.who_is_who.links, whole.who_is_who.roles
        edits = edits_bearing_on(self.archive, session)
        carried = sorted(things_carried_in(self.archive, session_id))
        return self._options, session.records[-1].hash, edits, carried, cast

    def session(self, session_id: str) -> Session:
        return self.sessions.get(session_id) or super().session(session_id)

    def replay(
        self, session: Session, revision: int | None = None, seen_as: str | None = None
    ) -> Replay:
        if session.id not in self._replays:
            seen = session.replay(None, None if self.private else Viewer(None))
            abridged = seen.abridged(table_talk=self.table_talk)
            self._replays[session.id] = published_replay(self.archive, abridged)
        return self._replays[session.id]

    def campaign(
        self,
        name: str,
        viewer: str | None = None,
        session: str | None = None,
        step: str | None = None,
    ) -> Campaign:
        if name not in self._campaigns_read:
            found = self._recorded(name)
            summaries = list(map(self._abridged, found.summaries))
            self._campaigns_read[name] = Campaign(summaries, found.who_is_who)
        return self._campaigns_read[name]

    def scope(self, replay: Replay) -> Campaign:
        if replay.session not in self._scopes:
            name = replay.header.campaign
            scope = self.campaign(name).of_session(replay.session) if name else None
            self._scopes[replay.session] = scope or open_scope(self.archive, replay)
        return self._scopes[replay.session]

    def _recorded(self, name: str) -> Campaign:
        """Open a campaign with its table talk, and without its books' edits."""
        if name not in self._as_recorded:
            viewer, only = None if self.private else SPECTATOR, self.grant.session
            found = open_campaign(self.archive, name, viewer=viewer, only=only)
            found.require_whole()
            self._as_recorded[name] = found
        return self._as_recorded[name]

    def _abridged(self, summary: SessionSummary) -> SessionSummary:
        if summary.session not in self._summaries:
            session = self.archive.session(summary.session)
            replay = self.replay(session)
            recorded = session.replay(None, replay.viewer)
            # A character may have been named only in table talk, which is public though left out.
            with_talk = published_replay(self.archive, recorded)
            is_whole = with_talk is recorded and summary.version == session.version
            text = summary.text if is_whole else text_of(with_talk)
            if not (is_whole and replay.steps is recorded.steps):
                summary = SessionSummary.of(session, replay, summary.version, text)
            self._summaries[summary.session] = replace(summary, replay=replay, text=text)
        return self._summaries[summary.session]

    def _covers_campaign(self, campaign: str | None) -> bool:
        is_everything = not (self.grant.campaign or self.grant.session)
        return is_everything or super()._covers_campaign(campaign)


def _cast_in(campaign: Campaign, session: str) -> object:
    """Say who is who in one session, which is all that it takes from the rest of its campaign."""
    scope = campaign.of_session(session)
    ledger, identities = scope.ledger, scope.identities

    def described(who: Identity) -> object:
        sheet = ledger.sheets.get(who)
        return (
            (who.sort, who.name, who.names.get(session), bool(who.names), who in ledger.common),
            (who.role, who.role_is_given, who.player and who.player.name),
            [turn for turn in identities.turns_as(who) if turn[0] == session],
            sheet and (sheet.counters.as_dict(), bool(sheet.note)),
            scope.photograph(who),
        )

    everyone = (*identities.all("character"), *identities.all("object"))
    named = (who for who in everyone if session in who.names)
    return list(map(described, dict.fromkeys([*ledger.sheets, *ledger.histories, *named])))
