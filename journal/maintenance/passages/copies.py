"""The sessions that copied a step: what-ifs, which keep its id, and games made from notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from journal.commands.adopt import as_prose
from journal.errors import NotFound
from journal.logfile.entries import read_entries
from journal.logfile.header import Header
from journal.maintenance.passages.soundness import unharmed
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.repository import Sessions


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
    """A game does not name its notes, but it opens with their title and their paragraphs."""
    titles = set() if notes.latest.game.has_seats else {each.title for each in headers_of(notes)}
    for session_id, opened in openings.items():
        if opened.header.title in titles and opened.header.rules.has_seats and not opened.parent:
            with suppress(NotFound):
                if copies := _copies(notes, steps, unharmed(sessions, session_id)):
                    yield session_id, copies


def _copies(notes: Session, steps: set[str], game: Session) -> set[str]:
    """Of paragraphs that read alike, the first is the copy of the first."""
    alike: dict[str, list[str]] = defaultdict(list)
    for step in reversed(game.replay(0).steps[: game.opened.steps]):
        alike[step.text].append(step.id)
    revision = sum(each.at <= game.records[0].at for each in notes.amendments)
    pairs = (
        (step.id, alike[entry.text].pop())
        for step in as_prose(notes.replay(revision))
        for entry in read_entries(step.text)
        if alike[entry.text]
    )
    return {copy for original, copy in pairs if original in steps}
