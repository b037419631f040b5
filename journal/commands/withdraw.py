"""Hiding a session that was imported by mistake or is damaged, and bringing it back."""

from journal.logfile.cleaning import clean
from journal.session import events as j
from journal.session.aggregate import Session
from journal.session.repository import Sessions


def withdraw(sessions: Sessions, session: Session, reason: str) -> None:
    _shelve(sessions, session, j.SessionWithdrawn(clean(reason)))


def reinstate(sessions: Sessions, session: Session) -> None:
    _shelve(sessions, session, j.SessionReinstated())


def _shelve(
    sessions: Sessions, session: Session, event: j.SessionWithdrawn | j.SessionReinstated
) -> None:
    def attempt(now: Session) -> None:
        with now.lock:
            version, withdrawn = now.version, now.withdrawn
        if withdrawn == isinstance(event, j.SessionWithdrawn):
            return
        if now.damage:
            sessions.append_past_damage(now, [event])
        else:
            sessions.append(now, version, [(None, event)])

    sessions.write(session, attempt)
