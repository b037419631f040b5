"""A campaign's events of format 2, which had names and times where there are now members."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from journal.campaign import events as c
from journal.campaign.events import Member, Since
from journal.engine.decider import Event


class NamesLinked(Event, frozen=True):
    """`other` is the same as `name`, which is shown. In a `renaming`, no session has `name`."""

    topic = "campaign.names_linked"
    sort: c.Sort
    name: str
    other: str
    renaming: bool = False


class NameSplit(Event, frozen=True):
    """In this session, `name` is another one, shown as `new`."""

    topic = "campaign.name_split"
    sort: c.Sort
    session: str
    name: str
    new: str


class RoleGiven(Event, frozen=True):
    topic = "campaign.role_given"
    name: str
    role: c.Role


class PhotographSet(Event, frozen=True):
    """Of `name`, whom `session` has as `called`. With no `digest`, the campaign shows none."""

    topic = "campaign.photograph_set"
    sort: c.Sort
    name: str
    session: str
    called: str
    digest: str | None


EVENTS = (NamesLinked, NameSplit, RoleGiven, PhotographSet)


class SinceTime(Since, frozen=True):
    """A moment of which only the time was stored, as it was for photographs and tokens."""

    time: str = ""

    def precedes(self, session: str, version: int, at: str) -> bool:
        return datetime.fromisoformat(at) >= datetime.fromisoformat(self.time)

    def revisions(self, session: str, amendments: Sequence[tuple[int, str]]) -> range:
        """Allow for an amendment in the same millisecond, or second in format 1, coming first."""
        start = datetime.fromisoformat(self.time)
        end = start + (timedelta(milliseconds=1) if "." in self.time else timedelta(seconds=1))
        times = [datetime.fromisoformat(at) for _, at in amendments]
        first, last = (sum(time < bound for time in times) for bound in (start, end))
        return range(first, last + 1)


class _Never(Since, frozen=True):
    """No renaming is followed, since format 2's links and roles stayed with their names."""

    def precedes(self, session: str, version: int, at: str) -> bool:
        return False


def upgraded(event: Event, version: int, at: str) -> tuple[list[Member], Event]:
    """Translate an old event into today's, with the members that it points at."""

    def member(sort: c.Sort, name: str) -> Member:
        return Member(f"{sort}:{name}", sort, name, _Never(), is_stored=False)

    match event:
        case NamesLinked(sort, name, other, renaming=True):
            return [named := member(sort, other)], c.MemberNamed(named.id, name)
        case NamesLinked(sort, name, other):
            kept, same = member(sort, name), member(sort, other)
            return [kept, same], c.MembersMerged(kept.id, same.id)
        case NameSplit(sort, session, name, new):
            return [split := member(sort, new)], c.MemberSplit(split.id, session, name)
        case RoleGiven(name, role):
            return [speaker := member("character", name)], c.RoleSet(speaker.id, role)
        case PhotographSet(sort, name, session, called, digest):
            since, home = SinceTime(time=at), (session, called)
            pictured = Member(f"picture:{version}", sort, name, since, home=home, is_stored=False)
            return [pictured], c.PictureSet(pictured.id, digest)
    return [], event
