"""A member of a cast, and the moment from which its name is followed through amendments."""

from collections.abc import Sequence

from msgspec import Struct

from journal.campaign.events import Origin, Sort


class Since(Struct, frozen=True):
    """A moment in an archive, as the version that each session had then. One left out had none."""

    versions: dict[str, int] = {}

    def precedes(self, session: str, version: int, at: str) -> bool:
        """Whether it came before the event with this version and time."""
        return version > self.versions.get(session, 0)

    def revisions(self, session: str, amendments: Sequence[tuple[int, str]]) -> range:
        """The revisions that a session may have had, given its amendments' versions and times."""
        revision = sum(not self.precedes(session, *amendment) for amendment in amendments)
        return range(revision, revision + 1)


class Member(Struct, frozen=True):
    """The fields are those of `MemberAdded`."""

    id: str
    sort: Sort
    name: str
    since: Since
    origin: Origin = "session"
    home: tuple[str, str] | None = None
    is_stored: bool = True  # so that a new event can point at it
