"""The sessions that copied another: what-ifs, which keep its steps' ids, and games from notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from journal.commands.adopt import as_prose
from journal.engine.step import Step
from journal.errors import Damaged, NotFound
from journal.logfile.entries import read_entries
from journal.logfile.header import Header
from journal.logfile.setting_aside import is_gap
from journal.maintenance.examination import unharmed
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.repository import Sessions


def what_ifs_of(sessions: Sessions, session_id: str) -> list[str]:
    """With theirs in turn. None of them is loaded."""
    parents = {each: opened.parent for each, opened in sessions.openings()}
    found = [session_id]
    for parent in found:
        found += (each for each in parents if parents[each] == parent)
    return found[1:]


def copies_of(sessions: Sessions, originals: Sequence[str]) -> list[Session]:
    """The what-ifs of these sessions and the games made from them, and theirs in turn.

    A damaged session is judged by what can still be read of it.
    """
    openings = dict(sessions.openings())
    listed = (row["session"] for row in sessions.database.query("SELECT session FROM catalogue"))
    for session_id in {*sessions.ids(), *listed} - set(openings):
        if damaged := _readable(sessions, session_id):
            openings[session_id] = damaged.opened
    orphans = [id for id, each in openings.items() if each.parent and each.parent not in openings]
    family, copies = list(originals), []
    for session_id in family:
        found = [id for id, opened in openings.items() if opened.parent == session_id]
        if original := _readable(sessions, session_id):
            found += (
                id
                for id in [*_games_titled_like(original, openings), *orphans]
                if (other := _readable(sessions, id)) and _is_made_from(original, other)
            )
        for id in found:
            if id not in family and (copy := _readable(sessions, id)):
                family.append(id)
                copies.append(copy)
    return copies


def _readable(sessions: Sessions, session_id: str) -> Session | None:
    with suppress(NotFound, Damaged):
        return sessions.get(session_id, salvage=True)
    return None


def _is_made_from(original: Session, other: Session) -> bool:
    """A whole session is at stake, so a title and a paragraph or two in common are not enough."""
    if other.opened.parent:
        # The what-if between them is gone, but steps keep their ids down the family.
        inherited = _opening_steps(original) if original.opened.parent else []
        own = {record.step for record in original.records} - {None, *(s.id for s in inherited)}
        return any(record.step in own for record in other.records)
    if other.records[0].at < original.records[0].at:
        return False
    copied = _copies(original, other)
    paragraphs = [step for step in _opening_steps(other) if not is_gap(step.words)]
    shared = sum(step.id in copied for step in paragraphs)
    return shared > 0 and (bool(original.damage) or 2 * shared > len(paragraphs))


def holders_of(sessions: Sessions, session_id: str, steps: set[str]) -> dict[Session, set[str]]:
    """Each session that ever held one of these steps or a copy, and the ids that they have there.

    A what-if's step is its parent's too, so this goes up the family as well as down.
    """
    openings = {
        id: each for id, each in sessions.beginnings(1) if isinstance(each, j.SessionOpened)
    }
    relatives: dict[str, list[str]] = defaultdict(list)
    for child, opened in openings.items():
        if opened.parent:
            relatives[child].append(opened.parent)
            relatives[opened.parent].append(child)
    holders, waiting, met = {}, [(session_id, steps)], {session_id}
    for each, ids in waiting:
        leads = [(relative, ids) for relative in relatives[each]]
        with suppress(NotFound):  # it was purged whole, but its what-ifs live on
            session = unharmed(sessions, each)
            if held := ids.intersection(record.step for record in session.records):
                holders[session] = held
                leads += _adoptions(sessions, session, held, openings)
        waiting += (lead for lead in leads if lead[0] not in met)
        met.update(relative for relative, _ in leads)
    return holders


def headers_of(session: Session) -> list[Header]:
    """As every revision had it."""
    events = (record.data for record in session.records)
    return [each.header for each in events if isinstance(each, j.SessionOpened | j.HeaderChanged)]


def _adoptions(
    sessions: Sessions, notes: Session, steps: set[str], openings: Mapping[str, j.SessionOpened]
) -> Iterator[tuple[str, set[str]]]:
    for session_id in _games_titled_like(notes, openings):
        with suppress(NotFound):
            copied = _copies(notes, unharmed(sessions, session_id))
            if copies := {copy for copy, original in copied.items() if original in steps}:
                yield session_id, copies


def _games_titled_like(notes: Session, openings: Mapping[str, j.SessionOpened]) -> list[str]:
    """A game does not name its notes, but it opens with their title and their paragraphs."""
    titles = set() if notes.latest.game.has_seats else {each.title for each in headers_of(notes)}
    return [
        session_id
        for session_id, opened in openings.items()
        if opened.header.title in titles and opened.header.rules.has_seats and not opened.parent
    ]


def _copies(notes: Session, game: Session) -> dict[str, str]:
    """The id of each copied paragraph's original. Of those that read alike, first is first."""
    alike: dict[str, list[str]] = defaultdict(list)
    for step in reversed(_opening_steps(game)):
        alike[step.text].append(step.id)
    revision = sum(each.at <= game.records[0].at for each in notes.amendments)
    return {
        alike[entry.text].pop(): step.id
        for step in as_prose(notes.replay(revision))
        for entry in read_entries(step.text)
        if alike[entry.text]
    }


def _opening_steps(session: Session) -> Sequence[Step]:
    return session.replay(0).steps[: session.opened.steps]
