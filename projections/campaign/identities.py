"""Who is who: each name in each session, resolved to one character or object of the campaign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from journal.campaign.aggregate import WhoIsWho
from journal.campaign.events import Link, NamesLinked, NameSplit, Role, Sort
from journal.engine.names import fold, fold_thing, suggestion
from journal.errors import NotFound
from projections.campaign.chronicle import Chronicle
from projections.model.deeds import Appeared, Believed, Passed, Told
from projections.model.slugs import id_of, visible

Key = tuple[Sort, str]


def key_of(sort: Sort, name: str) -> Key:
    return sort, fold(name) if sort == "character" else fold_thing(name)


def subject_of(sort: Sort) -> str:
    return "character" if sort == "character" else "memento"


@dataclass(eq=False)
class Identity:
    sort: Sort
    name: str
    names: dict[str, list[str]] = field(default_factory=dict)  # in each session, in order
    role: Role = "character"
    role_is_given: bool = False  # by the archivist, and not guessed

    @property
    def id(self) -> str:
        return id_of(self.name)

    @property
    def also_called(self) -> list[str]:
        names = {fold(name): name for own in self.names.values() for name in own}
        return [name for key, name in names.items() if key != fold(self.name)]


class Identities:
    """A link counts only if its names are in these chronicles, so it shows no hidden name."""

    def __init__(self, chronicles: Sequence[Chronicle], who_is_who: WhoIsWho) -> None:
        self.links: dict[int, Link] = {}  # those that count
        self._in_session: dict[tuple[str, Key], Key] = {}
        self._by_key: dict[Key, Identity] = {}
        splits = {
            (link.session, key_of(link.sort, link.name)): (version, link)
            for version, link in who_is_who.links.items()
            if isinstance(link, NameSplit)
        }
        for chronicle in chronicles:
            absent = _only_believed(chronicle)
            for sort, name in _names(chronicle):
                place, shown = (chronicle.session, key_of(sort, name)), name
                if place in self._in_session:
                    continue
                if place in splits:
                    version, split = splits[place]
                    self.links[version], shown = split, split.new
                key = self._in_session[place] = key_of(sort, shown)
                identity = self._by_key.setdefault(key, Identity(sort, shown))
                if (sort, name) not in absent:
                    identity.names.setdefault(chronicle.session, []).append(name)
        order = {chronicle.session: number for number, chronicle in enumerate(chronicles)}
        for version, link in who_is_who.links.items():
            if isinstance(link, NamesLinked) and self._join(link, order):
                self.links[version] = link
        self._guess_roles(chronicles)
        for given in who_is_who.roles:
            if found := self.called("character", given.name):
                found.role, found.role_is_given = given.role, True

    def all(self, sort: Sort) -> list[Identity]:
        return [each for each in dict.fromkeys(self._by_key.values()) if each.sort == sort]

    def of(self, sort: Sort, session: str, name: str) -> Identity:
        """Whom or what one session means by a name."""
        return self._by_key[self._in_session[session, key_of(sort, name)]]

    def meant(self, sort: Sort, session: str, name: str) -> Identity | None:
        """The same, for a name that the session may not have."""
        key = self._in_session.get((session, key_of(sort, name)))
        return self._by_key[key] if key else None

    def called(self, sort: Sort, name: str) -> Identity | None:
        return self._by_key.get(key_of(sort, name))

    def find(self, wanted: str, *sorts: Sort) -> Identity:
        """By any of its names, or its id."""
        for sort in sorts:
            if found := self.called(sort, wanted) or self._by_id.get((sort, wanted)):
                return found
        everyone = [who for sort in sorts for who in self.all(sort)]
        if len(alike := [who for who in everyone if visible(who.name) == visible(wanted)]) == 1:
            return alike[0]
        hint = suggestion(wanted, (who.name for who in everyone))
        raise NotFound(f"There is no {' or '.join(sorts)} called “{wanted}” in this campaign{hint}")

    @cached_property
    def _by_id(self) -> dict[Key, Identity]:
        return {(each.sort, each.id): each for each in self._by_key.values()}

    def _join(self, link: NamesLinked, order: dict[str, int]) -> bool:
        kept, other = self.called(link.sort, link.name), self.called(link.sort, link.other)
        if other is None or (kept is None and not link.renaming):
            return False
        if kept and kept is not other:
            names = {
                s: kept.names.get(s, []) + other.names.get(s, []) for s in kept.names | other.names
            }
            other.names = {
                session: names[session] for session in sorted(names, key=order.__getitem__)
            }
            self._by_key |= {key: other for key, each in self._by_key.items() if each is kept}
        other.name = link.name
        self._by_key[key_of(link.sort, link.name)] = other
        return True

    def _guess_roles(self, chronicles: Sequence[Chronicle]) -> None:
        """A speaker is no character if a session names them as its GM or as another's player."""
        played: set[Identity] = set()
        for chronicle in chronicles:
            for each in chronicle.characters:
                if each["name"] not in chronicle.bystanders:
                    played.add(self.of("character", chronicle.session, each["name"]))
        for identity in self.all("character"):
            identity.role = "character" if identity in played else "player"
        seated = {
            self.of("character", chronicle.session, each["name"])
            for chronicle in chronicles
            for each in chronicle.characters
            if chronicle.seated or each.get("player") != each["name"]
        }
        for chronicle in chronicles:
            people: dict[str, Role] = {chronicle.entry["gm"] or "": "game master"}
            people |= {each.get("player") or "": "player" for each in chronicle.characters}
            own = {each["name"] for each in chronicle.characters}
            for name in people.keys() - own:
                if (found := self.called("character", name)) and found not in seated:
                    found.role = people[name]


def name_alike(one: Chronicle, other: Chronicle) -> bool:
    """Whether either, in the other's place, leaves who is who as it was."""

    def naming(each: Chronicle) -> object:
        players = [(own["name"], own.get("player")) for own in each.characters]
        roles = players, each.bystanders, each.entry["gm"], each.seated, _only_believed(each)
        return each.session, list(dict.fromkeys(_names(each))), roles

    return one is other or naming(one) == naming(other)


def _names(chronicle: Chronicle) -> Iterator[tuple[Sort, str]]:
    yield from (("character", each["name"]) for each in chronicle.characters)
    for deed in chronicle.deeds:
        match deed:
            case Appeared(thing) | Passed(thing) | Told(_, thing) | Believed(_, thing):
                yield "object", thing
        # A game's state need not list everyone who has a seat.
        yield from (("character", name) for name in deed.people)


def _only_believed(chronicle: Chronicle) -> set[tuple[Sort, str]]:
    """To be believed about an earlier account is not to be in the session."""
    believed = {deed.whom for deed in chronicle.deeds if isinstance(deed, Believed)}
    present = {each["name"] for each in chronicle.characters}
    return {("character", name) for name in believed - present}
