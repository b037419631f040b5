"""The links, splits and roles of one campaign, folded from its stream."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from journal.campaign import events as c
from journal.engine.decider import Event, events_in
from journal.store.codec import Fact, Record
from journal.streams.stream import Stream


class Attached(NamedTuple):
    stream: str
    at: str
    photograph: c.PhotographSet


class WhoIsWho(Struct, frozen=True):
    """All are in the order in which they were made, and a link is kept by its version."""

    links: dict[int, c.Link] = {}
    roles: tuple[c.RoleGiven, ...] = ()
    photographs: tuple[Attached, ...] = ()
    is_damaged: bool = False

    def lines(self) -> list[str]:
        roles = {each.name: each.role for each in self.roles}
        return [
            *(told(link, {}) for link in self.links.values()),
            *(f"“{name}” is a {role}." for name, role in roles.items()),
            *(
                f"“{each.name}” has the photograph {each.digest}."
                if each.digest
                else f"The photograph of “{each.name}” is taken off."
                for _, _, each in self.photographs
            ),
        ]


def told(link: c.Link, titles: Mapping[str, str]) -> str:
    if isinstance(link, c.NameSplit):
        where = f"“{titles[link.session]}”" if link.session in titles else f"session {link.session}"
        return f"In {where}, “{link.name}” is another {link.sort}, “{link.new}”."
    if link.renaming:
        return f"“{link.other}” is shown as “{link.name}”."
    return f"“{link.other}” is the same {link.sort} as “{link.name}”."


class CampaignStream(Stream):
    noun = "campaign"
    opening = c.CampaignOpened
    events = events_in(vars(c))
    opened: c.CampaignOpened
    who_is_who = WhoIsWho()

    def fold(self, records: Sequence[Record[Event]], known: Any) -> None:
        links, roles = dict(self.who_is_who.links), list(self.who_is_who.roles)
        photographs = list(self.who_is_who.photographs)
        for version, record in enumerate(records, self.version + 1):
            match event := record.data:
                case c.NamesLinked() | c.NameSplit():
                    links[version] = event
                case c.LinksTakenBack(versions):
                    links = {each: link for each, link in links.items() if each not in versions}
                case c.RoleGiven():
                    roles.append(event)
                case c.PhotographSet():
                    photographs.append(Attached(self.id, record.at, event))
        self.who_is_who = WhoIsWho(links, tuple(roles), tuple(photographs))

    def pictures(self) -> dict[str, str]:
        attached = (each.photograph for each in self.who_is_who.photographs)
        return {each.digest: each.name for each in attached if each.digest}

    def taking_off(self, pictures: Collection[str]) -> list[Fact]:
        shown = {(each.sort, each.name): each for _, _, each in self.who_is_who.photographs}
        return [(None, replace(e, digest=None)) for e in shown.values() if e.digest in pictures]

    def readable(self) -> tuple[str, str]:
        title = f"Who is who in {self.opened.name}"
        return title, "\n\n".join([f"# {title}", *self.who_is_who.lines()]) + "\n"
