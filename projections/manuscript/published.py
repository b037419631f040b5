"""The record as it is published: without what the manuscript cut, and in its new words.

Sites, vaults, offline replays and a reader's link are all made from it. A book is not, since it
is made from the whole record and then edited.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec.structs import asdict, replace

from journal import Archive, NotFound, Replay
from journal.engine.names import SPECTATOR, fold_thing
from journal.manuscript import events as m
from journal.manuscript.edits import Edits
from journal.manuscript.stream import ManuscriptStream, in_force, standing
from journal.session.aggregate import Session
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign
from projections.indexes.catalogue import CatalogueEntry, entry
from projections.indexes.summary import SessionSummary
from projections.manuscript.edited_steps import EditedSteps
from projections.manuscript.record import (
    Record,
)
from projections.model.facts import Passed
from projections.publishing.compose import Subject
from projections.session.lines import Line, line_of

EditedLines = Mapping[str | None, Line]  # each changed step's published line, by the step's id


class Published(Replay, frozen=True):
    """A replay with the manuscript's edits made. `recorded` is the same without them."""

    recorded: Replay | None = None


def published_replay(archive: Archive, replay: Replay) -> Replay:
    """Make the manuscript's edits to a replay. If none changes it, it is returned as it is."""
    if isinstance(replay, Published) or not (edits := _edits_of(archive, replay.session)):
        return replay

    carried = things_carried_in(archive, replay.session)

    def published() -> Replay:
        record = Record(archive, [replay.session])
        edited = EditedSteps(replay, edits, record, carried.__contains__).replay()
        return replay if edited is replay else Published(**asdict(edited), recorded=replay)

    key = "published", replay.session, replay.revision, replay.viewer, carried
    made = archive.views.get(key, (edits, replay.steps), published, len(replay.steps))
    return made.at(replay.step)


def things_carried_in(archive: Archive, session_id: str) -> frozenset[str]:
    """Find the things of a session's reworded moves that an earlier session still publishes."""
    name = archive.session(session_id, salvage=True).latest.header.campaign
    if not (name and (reworded := reworded_steps(archive, session_id))):
        return frozenset()
    try:
        summaries = open_campaign(archive, name, viewer=SPECTATOR).summaries
    except NotFound:
        return frozenset()
    place = next((n for n, own in enumerate(summaries) if own.session == session_id), 0)
    moves = (fact for fact in summaries[place].facts if isinstance(fact, Passed))
    things = {fold_thing(move.thing) for move in moves if move.step_id in reworded}
    return frozenset(
        thing
        for thing in things
        if any(_publishes(archive, earlier, thing) for earlier in summaries[:place])
    )


def _publishes(archive: Archive, summary: SessionSummary, thing: str) -> bool:
    """Whether a session has a thing that its own edits do not hide."""
    if all(fold_thing(history.name) != thing for history in summary.histories):
        return False
    if not (edits := _edits_of(archive, summary.session)):
        return True
    replay = archive.session(summary.session, salvage=True).replay(None, SPECTATOR)

    def publishes() -> bool:
        return not EditedSteps(replay, edits, Record(archive, [replay.session])).hides(thing)

    return archive.views.get(("publishes", replay.session, thing), (edits, replay.steps), publishes)


def published_campaign(archive: Archive, campaign: Campaign) -> Campaign:
    """Make the manuscript's edits to a campaign. If it has none, it is returned as it is."""
    streams = archive.manuscripts.telling_of(latest_revisions(archive, campaign))
    if not streams:
        return campaign
    edited_sessions = {session for stream in streams for session in stream.sessions}

    def published(summary: SessionSummary) -> Replay | None:
        if summary.session not in edited_sessions:
            return None
        replay = summary.replay or archive.session(summary.session, salvage=True).replay(
            summary.entry["revision"], SPECTATOR if summary.public else None
        )
        return published_replay(archive, replay.at(summary.step))

    sources = campaign, *(stream.revisions for stream in streams)
    # A session that is opened alone still depends on the edits of those before it.
    first = campaign.summaries[0].session
    key = "published", id(campaign), first in edited_sessions and things_carried_in(archive, first)
    return archive.views.get(key, sources, lambda: _retold(archive, campaign, published))


def published_entries(archive: Archive, entries: list[CatalogueEntry]) -> list[CatalogueEntry]:
    """List sessions without the people, or the title, that the manuscript's edits take away."""
    edited = _edited_among(archive, {e["id"]: e["revision"] for e in entries if not e["needs"]})

    def published(listed: CatalogueEntry) -> CatalogueEntry:
        session = archive.session(listed["id"], salvage=True)
        replay = published_replay(archive, session.replay(None, SPECTATOR))
        key = "published entry", session.id
        return archive.views.get(key, [replay.steps, replay.header], lambda: entry(session, replay))

    return [published(listed) if listed["id"] in edited else listed for listed in entries]


def as_recorded(archive: Archive, subject: Subject) -> Subject:
    """Return the unedited form of a published replay or campaign, since a book starts from that."""
    if isinstance(subject, Replay):
        return _recorded(subject)
    if not isinstance(subject, Campaign):
        return subject
    if subject.replay:
        return _recorded(subject.replay) if isinstance(subject.replay, Published) else subject
    if not any(isinstance(summary.replay, Published) for summary in subject.summaries):
        return subject

    def recorded() -> Campaign:
        return _retold(
            archive,
            subject,
            lambda summary: _recorded(summary.replay) if summary.replay else None,
        )

    return archive.views.get(("recorded", id(subject)), [subject], recorded)


def _recorded(replay: Replay) -> Replay:
    recorded = isinstance(replay, Published) and replay.recorded
    return recorded.at(replay.step) if recorded else replay


def edited_lines(archive: Archive, sessions: Mapping[str, int]) -> dict[str, EditedLines]:
    """Find what the edits change in these sessions. Each is given with its latest revision."""
    edited = _edited_among(archive, sessions)
    return {id: lines for id in edited if (lines := _edited_lines(archive, id))}


def _edited_among(archive: Archive, sessions: Mapping[str, int]) -> set[str]:
    streams = archive.manuscripts.telling_of(sessions) if sessions else []
    return {session for stream in streams for session in stream.sessions} & {*sessions}


def _edited_lines(archive: Archive, session_id: str) -> EditedLines:
    seen = archive.session(session_id, salvage=True).replay(None, SPECTATOR)
    published = published_replay(archive, seen)

    def changed() -> EditedLines:
        return {
            was.id: line_of(published, now)
            for was, now in zip(seen.steps, published.moments(), strict=True)
            if was is not now.step and was.text != now.step.text
        }

    return archive.views.get(("edited lines", session_id), [published.steps], changed)


def latest_revisions(archive: Archive, subject: Replay | Campaign) -> dict[str, int]:
    """Return the latest revision of each of the subject's sessions, by session id."""
    if isinstance(subject, Replay):
        return {subject.session: archive.session(subject.session, salvage=True).latest.revision}
    return {summary.session: summary.entry["revision"] for summary in subject.summaries}


def shareable(archive: Archive, stream: ManuscriptStream) -> dict[int, m.Revised]:
    """Return a stream's revisions by number, as other sessions' or campaigns' books may use them.

    A rewording made in a campaign's book may quote a secret of any session in it. A book that
    does not tell that session could not know, so such a rewording becomes a cut here.
    """
    revisions, campaign = stream.revisions, None
    if stream.opened.holder == "campaign" and stream.has_rewordings:
        with suppress(NotFound):
            campaign = open_campaign(archive, stream.opened.of)

    def without_secrets() -> dict[int, m.Revised]:
        summaries = campaign.summaries if campaign else ()
        record = Record(archive, (c.session for c in summaries if not c.entry["needs"]))

        def safe(edit: m.Edit) -> m.Edit:
            if isinstance(edit, m.Reworded) and record.gives_away(edit.text):
                return m.Cut(edit.at)
            return edit

        return {
            number: replace(revised, edits=tuple(map(safe, revised.edits)))
            for number, revised in enumerate(revisions, 1)
        }

    return archive.views.get(("shareable", stream.id), (campaign, revisions), without_secrets)


def reworded_steps(archive: Archive, session_id: str) -> set[str]:
    """Find the steps behind the passages that the archivist has reworded."""
    edits = _edits_of(archive, session_id)
    return {step for edit in edits.reworded.values() for step in edit.at.steps} if edits else set()


def edits_bearing_on(archive: Archive, session: Session) -> list[m.Revised]:
    """List the revisions that can change a session's published replay or one of its books."""
    found: list[m.Revised] = []
    for stream in archive.manuscripts.telling_of({session.id: session.latest.revision}):
        if stream.opened.holder == "session":
            found += stream.revisions
        else:
            revisions = standing(stream.opened, shareable(archive, stream))
            shared = (revision.shared_with([session.id]).revised for revision in revisions)
            found += (revised for revised in shared if revised.edits)
    return found


def _edits_of(archive: Archive, session_id: str) -> Edits | None:
    """Return the cuts and rewordings that hold in every book of a session."""
    latest = archive.session(session_id, salvage=True).latest
    streams = archive.manuscripts.telling_of({session_id: latest.revision})
    if not (streams := [stream for stream in streams if session_id in stream.sessions]):
        return None
    shared = [(stream.opened, shareable(archive, stream)) for stream in streams]

    def edits() -> Edits:
        revisions = (r for opened, numbered in shared for r in standing(opened, numbered))
        return in_force(revisions, [session_id])

    return archive.views.get(("edits", session_id), [numbered for _, numbered in shared], edits)


def _retold(
    archive: Archive, campaign: Campaign, replay_of: Callable[[SessionSummary], Replay | None]
) -> Campaign:
    def retold(summary: SessionSummary) -> SessionSummary:
        if not (replay := replay_of(summary)) or replay is summary.replay:
            return summary
        session = archive.session(summary.session, salvage=True)
        return replace(SessionSummary.of(session, replay, summary.version), replay=replay)

    summaries = [retold(summary) for summary in campaign.summaries]
    return Campaign(summaries, campaign.who_is_who, is_behind=campaign.is_behind)
