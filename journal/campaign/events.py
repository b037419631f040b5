"""What an archivist has said about a campaign's cast.

A member is one name for a speaker, a person, a character, a thing or a place. It gets an id when
something is first said about it, and every later event points at that id.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from journal.engine.decider import Event
from journal.streams.answers import Answers

Sort = Literal["character", "object", "place"]
Role = Literal["character", "player", "game master", "bot", "place"]

# Where a member's name was found. The archivist's own names were nowhere in the record.
Origin = Literal["session", "words", "archivist"]


class CampaignOpened(Event, frozen=True):
    topic = "campaign.opened"
    name: str


class MemberAdded(Event, frozen=True):
    """`versions` says how far each session had got, so that later renamings can be followed.

    A session in which nothing had been renamed is left out. `home` is the first session that had
    the member, and its name there.
    """

    topic = "campaign.member_added"
    member: str
    sort: Sort
    name: str
    origin: Origin
    home: tuple[str, str] | None = None
    versions: dict[str, int] = {}


class MemberNamed(Event, frozen=True):
    """The member is shown under a name that no session has."""

    topic = "campaign.member_named"
    member: str
    name: str


class MembersMerged(Event, frozen=True):
    """The two are one, shown as `member`. A name that occurs only in words becomes an alias."""

    topic = "campaign.members_merged"
    member: str
    other: str


class MembersKeptApart(Event, frozen=True):
    """The two are not one, however alike their names look."""

    topic = "campaign.members_kept_apart"
    member: str
    other: str


class MemberSplit(Event, frozen=True):
    """In this session, `name` means this member, and not the one that it means elsewhere."""

    topic = "campaign.member_split"
    member: str
    session: str
    name: str


class RoleSet(Event, frozen=True):
    topic = "campaign.role_set"
    member: str
    role: Role


class PartGiven(Event, frozen=True):
    """`player` plays `character`: from a session or one of its steps, if that was said.

    The step's number serves only if an amendment removes the step.
    """

    topic = "campaign.part_given"
    player: str
    character: str
    session: str | None = None
    step_id: str | None = None
    step: int = 0


class LinksTakenBack(Event, frozen=True):
    """The links of any kind with these versions no longer hold."""

    topic = "campaign.links_taken_back"
    versions: tuple[int, ...]


class PictureSet(Event, frozen=True):
    """With no `digest`, the campaign shows no picture of the member."""

    topic = "campaign.picture_set"
    member: str
    digest: str | None


class DisputeSettled(Event, frozen=True):
    """Where sources give a thing to `holder` and to those `overruled`, `holder` has it.

    With no `holder`, the dispute is open again.
    """

    topic = "campaign.dispute_settled"
    thing: str
    holder: str | None
    overruled: tuple[str, ...] = ()


class SuggestionsAnswered(Event, frozen=True):
    """The next `events` events carry the answers out."""

    topic = "campaign.suggestions_answered"
    answers: Answers
    events: int = 0


class AnswersTakenBack(Event, frozen=True):
    """The batch's answers no longer hold, and nor do the roles and links that they made."""

    topic = "campaign.answers_taken_back"
    batch: str


Link = MemberNamed | MembersMerged | MembersKeptApart | MemberSplit | PartGiven


class Since(Struct, frozen=True):
    """A moment in an archive, as the version that each session had then, or 0 if left out."""

    versions: dict[str, int] = {}

    def precedes(self, session: str, version: int, at: str) -> bool:
        """Whether it came before the event with this version and time."""
        return version > self.versions.get(session, 0)

    def revisions(self, session: str, amendments: Sequence[tuple[int, str]]) -> range:
        """Find the revisions that a session may have had, given when its amendments were made."""
        revision = sum(not self.precedes(session, *amendment) for amendment in amendments)
        return range(revision, revision + 1)


class Member(Struct, frozen=True):
    """A member of a cast. The fields are those of `MemberAdded`."""

    id: str
    sort: Sort
    name: str
    since: Since
    origin: Origin = "session"
    home: tuple[str, str] | None = None
    is_stored: bool = True  # false for one implied by format 2, at which no new event may point
