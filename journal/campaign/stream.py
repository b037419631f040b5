"""A campaign's own stream: what has been said about its cast."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from journal.campaign import events as c
from journal.campaign import legacy
from journal.campaign.events import CampaignOpened, Member, Since, Sort
from journal.engine.decider import Event, events_in
from journal.engine.names import fold
from journal.errors import Damaged
from journal.store.codec import NewEvent, Record
from journal.streams.answers import Answered
from journal.streams.repository import NamedStreams
from journal.streams.stream import Stream
from journal.world.copies import World
from journal.world.stream import Worlds, WorldStream


class Attached(NamedTuple):
    stream: str
    member: str
    digest: str | None


class Link(Struct, omit_defaults=True):
    """A link has `other` and `renaming`, a split `session` and `new`, and the rest `other`."""

    type: Literal["link", "split", "part", "apart"]
    sort: Sort
    name: str
    text: str
    other: str | None = None
    renaming: bool | None = None
    session: str | None = None
    new: str | None = None


class WhoIsWho(Struct, frozen=True):
    """What has been said about a cast, in order. Links and roles are keyed by their versions."""

    members: dict[str, Member] = {}
    links: dict[int, c.Link] = {}
    roles: dict[int, c.RoleSet] = {}
    photographs: tuple[Attached, ...] = ()
    rulings: tuple[c.DisputeSettled, ...] = ()
    worlds: tuple[World, ...] = ()  # with their secrets, which a scope removes for a viewer
    is_damaged: bool = False
    is_of_one_session: bool = False  # for a viewer who may learn nothing from the others

    @property
    def bears_on_speakers(self) -> bool:
        """Whether a speaker could be credited otherwise than as recorded."""
        return bool(self.links or self.roles)

    def for_one_session(self, session: str) -> "WhoIsWho":
        """Keep what holds without the other sessions, which say when a next part begins."""
        parts = Counter(e.player for e in self.links.values() if isinstance(e, c.PartGiven))
        links = {
            version: link
            for version, link in self.links.items()
            if not isinstance(link, c.PartGiven)
            or link.session == session
            or (link.session is None and parts[link.player] == 1)
        }
        worlds = tuple(world.roles_alone for world in self.worlds)
        return replace(self, links=links, photographs=(), worlds=worlds, is_of_one_session=True)

    def described(self, link: c.Link, names: Mapping[str, str], titles: Mapping[str, str]) -> Link:
        """Describe a link. `names` has the members that are now called something else."""

        def name_of(member: str) -> str:
            return names.get(member) or self.members[member].name

        def title_of(session: str) -> str:
            return f"“{titles[session]}”" if session in titles else f"session {session}"

        if isinstance(link, c.PartGiven):
            name, other = name_of(link.player), name_of(link.character)
            start = f" from step {link.step} of" if link.step else " from"
            start = f"{start} {title_of(link.session)}" if link.session else ""
            text = f"“{name}” plays “{other}”{start}."
            return Link("part", "character", name, text, other)
        sort, own = self.members[link.member].sort, name_of(link.member)
        match link:
            case c.MemberSplit(_, session, name):
                text = f"In {title_of(session)}, “{name}” is another {sort}, “{own}”."
                return Link("split", sort, name, text, session=session, new=own)
            case c.MemberNamed(_, name):
                return Link(
                    "link", sort, name, f"“{own}” is shown as “{name}”.", own, renaming=True
                )
            case c.MembersKeptApart(_, other):
                text = f"“{own}” and “{name_of(other)}” are not the same."
                return Link("apart", sort, own, text, name_of(other))
            case c.MembersMerged(_, other):
                text = f"“{name_of(other)}” is the same {sort} as “{own}”."
                return Link("link", sort, own, text, name_of(other), renaming=False)

    def lines(self) -> list[str]:
        roles = {self.members[given.member].name: given.role for given in self.roles.values()}
        pictured = ((self.members[member].name, digest) for _, member, digest in self.photographs)
        return [
            *(self.described(link, {}, {}).text for link in self.links.values()),
            *(f"“{name}” is a {role}." for name, role in roles.items()),
            *(
                f"“{name}” has the photograph {digest}."
                if digest
                else f"The photograph of “{name}” is taken off."
                for name, digest in pictured
            ),
            *map(self._ruling, self.rulings),
        ]

    def _ruling(self, ruling: c.DisputeSettled) -> str:
        thing = self.members[ruling.thing].name
        if ruling.holder is None:
            return f"Who holds “{thing}” is open again."
        return f"“{self.members[ruling.holder].name}” holds “{thing}”, though sources disagree."


class CampaignStream(Stream):
    noun = "campaign"
    opening = c.CampaignOpened
    events = (*events_in(vars(c)), *legacy.EVENTS)
    opened: c.CampaignOpened
    who_is_who = WhoIsWho()
    answers: tuple[Answered, ...] = ()

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        before = self.who_is_who
        members, links = dict(before.members), dict(before.links)
        roles, photographs = dict(before.roles), list(before.photographs)
        rulings = before.rulings
        for version, record in enumerate(records, self.version + 1):
            implied, event = legacy.upgraded(record.data, version, record.at)
            members |= {member.id: member for member in implied}
            match event:
                case c.MemberAdded(member, sort, name, origin, home, since):
                    members[member] = Member(member, sort, name, Since(since), origin, home)
                case _ if isinstance(event, c.Link):
                    links[version] = event
                case c.LinksTakenBack(taken_back):
                    links = {made: link for made, link in links.items() if made not in taken_back}
                case c.RoleSet():
                    roles[version] = event
                case c.SuggestionsAnswered(answers, events):
                    versions = range(version + 1, version + 1 + events)
                    self.answers += (Answered(answers, record.at, versions),)
                case c.AnswersTakenBack(batch):
                    undone = (given for given in self.answers if given.answers.batch == batch)
                    for made in chain.from_iterable(given.versions for given in undone):
                        links.pop(made, None)
                        roles.pop(made, None)
                    self.answers = tuple(a for a in self.answers if a.answers.batch != batch)
                case c.PictureSet(member, digest):
                    photographs.append(Attached(self.id, member, digest))
                case c.DisputeSettled():
                    rulings += (event,)
        self.who_is_who = WhoIsWho(members, links, roles, tuple(photographs), rulings)

    def pictures(self) -> dict[str, str]:
        members, attached = self.who_is_who.members, self.who_is_who.photographs
        return {digest: members[member].name for _, member, digest in attached if digest}

    def taking_off(self, pictures: Collection[str]) -> list[NewEvent]:
        members, attached = self.who_is_who.members, self.who_is_who.photographs
        shown = {(members[e.member].sort, members[e.member].name): e for e in attached}
        gone = (picture for picture in shown.values() if picture.digest in pictures)
        return [(None, c.PictureSet(picture.member, None)) for picture in gone]

    def readable(self) -> tuple[str, str]:
        title = f"Who is who in {self.opened.name}"
        return title, "\n\n".join([f"# {title}", *self.who_is_who.lines()]) + "\n"


class Campaigns(NamedStreams[CampaignStream]):
    def called(self, name: str) -> CampaignStream:
        return self.named(fold(name), CampaignOpened(name))

    def who_is_who(self, name: str, *, public: bool) -> WhoIsWho:
        """Gather what the archivist and the campaign's worlds say of its cast."""
        worlds = Worlds(self._store, WorldStream).of(name)
        return replace(self._said(name, public=public), worlds=worlds)

    def whole(self, name: str) -> WhoIsWho:
        """As `who_is_who`, but damage to the campaign's own stream is an error."""
        self.called(name)
        return self.who_is_who(name, public=False)

    def _said(self, name: str, *, public: bool) -> WhoIsWho:
        """Read it even if damaged. The public then get none, since a link may have been undone."""
        try:
            stream = self.named(fold(name), CampaignOpened(name), salvage=True)
        except Damaged:
            return WhoIsWho(is_damaged=True)
        if not stream.damage:
            return stream.who_is_who
        return replace(WhoIsWho() if public else stream.who_is_who, is_damaged=True)
