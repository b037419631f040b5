"""Saying who is who. Each change is checked against the cast before it is stored."""

from collections.abc import Callable
from typing import get_args

from journal import Archive, Conflict, NotFound
from journal.campaign import events as c
from journal.engine.decider import Event, Meaningless
from journal.engine.names import RESERVED, fold, suggestion, tidy
from journal.errors import check_choice, refusal
from journal.logfile.cleaning import clean
from projections.campaign.campaign import Campaign
from projections.campaign.identities import Identity, key_of
from projections.campaign.opening import open_campaign

ROLES: tuple[c.Role, ...] = get_args(c.Role)
_SORTS: tuple[c.Sort, ...] = get_args(c.Sort)


def link(archive: Archive, campaign: str, name: str, other: str) -> bool:
    """`other` is the same character or object as `name`. False if that was known."""

    def decide(now: Campaign) -> list[Event]:
        called = now.identities.called
        sorts = [sort for sort in _SORTS if called(sort, name) and called(sort, other)] or _SORTS
        kept, same = (now.identities.find(each, *sorts) for each in (name, other))
        if kept.sort != same.sort:
            sorts_told = f"“{kept.name}” is {_a(kept.sort)} and “{same.name}” {_a(same.sort)}"
            raise Conflict(f"{sorts_told}, so they cannot be one")
        shown = _spelt(kept, name)
        if kept is same:
            return [] if kept.name == shown else [c.NamesLinked(kept.sort, shown, kept.name)]
        if title := now.are_apart(kept, same):
            raise Conflict(
                f"“{kept.name}” and “{same.name}” are both at the table in “{title}”, so they "
                "cannot be one. If one of them is another there, split that name first"
            )
        return [c.NamesLinked(kept.sort, shown, _spelt(same, other))]

    return _commit(archive, campaign, decide)


def rename(archive: Archive, campaign: str, old: str, new: str) -> bool:
    """Show a character or object under a name that no session has."""

    def decide(now: Campaign) -> list[Event]:
        identity, name = now.identities.find(old, *_SORTS), _new_name(new)
        if now.identities.called(identity.sort, name) not in (None, identity):
            raise Conflict(f"There is already a “{name}”; if the two are one, link them")
        renaming = c.NamesLinked(identity.sort, name, _spelt(identity, old), renaming=True)
        return [] if identity.name == name else [renaming]

    return _commit(archive, campaign, decide)


def split(archive: Archive, campaign: str, session: str, name: str, new: str) -> bool:
    """That session's `name` is another one, shown as `new`."""

    def decide(now: Campaign) -> list[Event]:
        if session not in now.titles:
            raise NotFound(f"There is no session “{session}” in the campaign “{now.name}”")
        own = (now.identities.meant(sort, session, name) for sort in _SORTS)
        identity = next(filter(None, own), None) or now.identities.find(name, *_SORTS)
        if session not in identity.names:
            there = (
                n for s in _SORTS for i in now.identities.all(s) for n in i.names.get(session, ())
            )
            hint = suggestion(name, there)
            raise NotFound(f"There is no “{name}” in “{now.titles[session]}”{hint}")
        names, shown = identity.names[session], _new_name(new)
        names = [each for each in names if fold(each) == fold(name)] or names
        if now.identities.called(identity.sort, shown) is identity:
            if any(_is_split(each, session, names) for each in now.identities.links.values()):
                return []
            raise Conflict(f"“{shown}” is {identity.name} already; give the other one a new name")
        return [c.NameSplit(identity.sort, session, each, shown) for each in names]

    return _commit(archive, campaign, decide)


def unlink(archive: Archive, campaign: str, name: str) -> bool:
    """Take back what made `name` another's; or else all that was linked to it or split as it."""

    def decide(now: Campaign) -> list[Event]:
        links = now.who_is_who.links
        for side in (0, 1):
            found = [
                n
                for n, e in links.items()
                if key_of(e.sort, _sides(e)[side]) == key_of(e.sort, name)
            ]
            if found:
                return [c.LinksTakenBack(tuple(found))]
        hint = suggestion(name, (each for link in links.values() for each in _sides(link)))
        raise NotFound(f"No link or split has the name “{name}”{hint}")

    return _commit(archive, campaign, decide)


def give_role(archive: Archive, campaign: str, name: str, role: c.Role) -> bool:
    """Say that a speaker is a character, a player, a game master or a bot."""
    check_choice("role", role, ROLES)

    def decide(now: Campaign) -> list[Event]:
        who = now.identities.find(name, "character")
        # A player is credited only on the archivist's word, so that confirms a guess.
        is_settled = who.role == role and (who.role_is_given or role != "player")
        return [] if is_settled else [c.RoleGiven(_spelt(who, name), role)]

    return _commit(archive, campaign, decide)


def _commit(archive: Archive, campaign: str, decide: Callable[[Campaign], list[Event]]) -> bool:
    name = open_campaign(archive, campaign).name
    return archive.say_who_is_who(name, lambda: decide(open_campaign(archive, name)))


def _sides(link: c.Link) -> tuple[str, str]:
    """The name that the link does away with or brings in, and the one that it starts from."""
    return (link.new, link.name) if isinstance(link, c.NameSplit) else (link.other, link.name)


def _is_split(link: c.Link, session: str, names: list[str]) -> bool:
    return isinstance(link, c.NameSplit) and link.session == session and link.name in names


def _spelt(identity: Identity, typed: str) -> str:
    """The name that was meant, as the campaign spells it."""
    key = key_of(identity.sort, typed)
    names = (identity.name, *identity.also_called)
    return next((each for each in names if key_of(identity.sort, each) == key), identity.name)


def _new_name(typed: str) -> str:
    try:
        name = tidy(clean(typed))
    except Meaningless as error:
        raise refusal(str(error), None, "INPUT") from None
    if fold(name) in RESERVED or not fold(name):
        raise refusal(f"“{name}” cannot be a name; choose another", None, "INPUT")
    return name


def _a(sort: c.Sort) -> str:
    return "an object" if sort == "object" else "a character"
