"""Who is who: each name in each session, resolved to one member of the campaign's cast."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, pairwise, product
from typing import Literal

from journal.campaign import events as c
from journal.campaign.events import Member, Role, Sort
from journal.campaign.stream import WhoIsWho
from journal.engine.names import UNNAMED_HERO, bare, fold, fold_thing, suggestion
from journal.errors import NotFound
from journal.world.copies import notes_in
from journal.world.events import Note
from projections.campaign.worlds import as_seen
from projections.indexes.summary import SessionSummary, each_once
from projections.model.facts import Appeared, Believed, Died, Passed, Told
from projections.model.text import id_of, visible
from projections.story.english import hero_of

Key = tuple[Sort, str]
Standing = Role | Literal["person"]  # someone with only a note, or a monster: neither has a story
Position = tuple[int, int]  # a session's place in the campaign, and a step's number

_START: Position = (0, 0)
_SORTS: dict[str, Sort] = {"character": "character", "person": "character", "place": "place"}
_EVERYONE = ("all", "everyone", "everybody", "both", "all players", "players")
_JOINED = re.compile(r" (?:and|AND|&|-|\+) |[,/]")


def key_of(sort: Sort, name: str) -> Key:
    return sort, fold(name) if sort == "character" else fold_thing(name)


def subject_of(sort: Sort) -> str:
    return "character" if sort == "character" else "memento"


def is_chorus(name: str, is_speaker: Callable[[str], object]) -> bool:
    """Whether a speaker is several at once, as a transcript's "ALL" and "PIA and TOM" are."""
    parts = [part.strip() for part in _JOINED.split(name) if part.strip()]
    if len(parts) < 2:
        return fold(name) in _EVERYONE
    # "Pia / Isket" is one person, and so is "Pia - Isket".
    is_list = not any(mark in name for mark in ("/", " - ")) or name.isupper()
    return is_list and all(fold(part) in _EVERYONE or is_speaker(part) for part in parts)


@dataclass(eq=False)
class Identity:
    """One member of the cast, with all of its names.

    Speakers, players and characters are all of the sort "character".
    """

    sort: Sort
    name: str
    names: dict[str, list[str]] = field(default_factory=dict)  # in each session, in order
    aliases: list[str] = field(default_factory=list)  # names that no session has as a speaker's
    role: Standing = "character"
    role_is_given: bool = False  # by the archivist, and not guessed
    player: "Identity | None" = None  # the latest, if there were several
    characters: list["Identity"] = field(default_factory=list)  # those whom a player is given
    sessions: list[str] = field(default_factory=list)  # that have one of its names, or its player

    @property
    def id(self) -> str:
        return id_of(self.name)

    @property
    def also_called(self) -> list[str]:
        names = {fold(name): name for own in (*self.names.values(), self.aliases) for name in own}
        return [name for key, name in names.items() if key != fold(self.name)]


@dataclass(frozen=True)
class _Part:
    """A time during which a player speaks for a character, who is `None` if hidden."""

    character: Identity | None
    start: Position
    death: Position | None


class Identities:
    """Resolves each session's names to the members of the cast.

    A link counts only if the summaries have its names, so it never reveals a hidden one.
    """

    def __init__(self, summaries: Sequence[SessionSummary], who_is_who: WhoIsWho) -> None:
        """A session may be given twice: as it stood at some step, and later whole, in its place."""
        self.links: dict[int, c.Link] = {}  # those that count
        self.kept_apart: set[frozenset[Identity]] = set()
        self.member_names: dict[str, str] = {}  # by id, as amendments have left them
        self._members = who_is_who.members
        self._summaries = each_once(summaries)
        self._by_session = {summary.session: summary for summary in self._summaries}
        self._order = {session: place for place, session in enumerate(self._by_session)}
        self._renamed = [summary for summary in self._summaries if summary.renamings]
        self._in_session: dict[tuple[str, Key], Key] = {}
        self._sessions_with: dict[Key, set[str]] = defaultdict(set)  # before any merge
        self._by_key: dict[Key, Identity] = {}
        self._parts: dict[Identity, list[_Part]] = {}  # by player, in order of their starts
        self._given = [link for link in who_is_who.links.values() if isinstance(link, c.PartGiven)]
        is_redacted = any(summary.is_redacted for summary in summaries)
        self._sees_all = not (is_redacted or who_is_who.is_of_one_session)
        self._sought: set[str] = set()  # the names that were looked for in people's words
        self._read_sessions(summaries, who_is_who)
        self.worlds = [as_seen(world, public=is_redacted) for world in who_is_who.worlds]
        self._noted: dict[tuple[str, str], Key] = {}  # by a note's sort and name
        self._read_worlds()
        self._name_solo_hero()
        self.member_names = {id: self._name_now(member) for id, member in self._members.items()}
        self._add_absent(who_is_who)
        for version, link in who_is_who.links.items():
            if isinstance(link, c.MemberNamed | c.MembersMerged) and self._join(link):
                self.links[version] = link
        self._keep_apart(who_is_who)
        self._guess_roles(summaries)
        players = self._read_players(who_is_who)
        for given in who_is_who.roles.values():
            if found := self.member(given.member):
                found.role, found.role_is_given = given.role, True
        self._give_parts(who_is_who, players)
        self._list_sessions()

    def all(self, sort: Sort) -> list[Identity]:
        return [who for who in dict.fromkeys(self._by_key.values()) if who.sort == sort]

    def of(self, sort: Sort, session: str, name: str) -> Identity:
        """Find whom or what a session means by one of its names."""
        return self._by_key[self._in_session[session, key_of(sort, name)]]

    def meant(self, sort: Sort, session: str, name: str) -> Identity | None:
        """Like `of`, but return `None` if the session does not have the name."""
        key = self._in_session.get((session, key_of(sort, name)))
        return self._by_key[key] if key else None

    def noted(self, note: Note) -> Identity:
        """Find whom or what a note in one of the `worlds` is about."""
        return self._by_key[self._noted[note.sort, note.name]]

    def key_in(self, sort: Sort, session: str, name: str) -> Key:
        """Return the key of a session's name after splits, and before merges."""
        return self._in_session[session, key_of(sort, name)]

    def called(self, sort: Sort, name: str) -> Identity | None:
        return self._by_key.get(key_of(sort, name))

    def member(self, member_id: str) -> Identity | None:
        """Find whom a stored id means now, if the viewer knows of them."""
        member = self._members.get(member_id)
        return self.called(member.sort, self.member_names[member_id]) if member else None

    def pictured(self, member_id: str) -> Identity | None:
        """Find whom a picture shows. It follows a renaming in the member's first session."""
        member = self._members[member_id]
        session, name = member.home or ("", "")
        if summary := self._by_session.get(session):
            name = summary.name_now(subject_of(member.sort), name, member.since)
        return self.meant(member.sort, session, name) or self.member(member_id)

    def heir(self, member: Member) -> Identity | None:
        """Find whom amendments have renamed a member to, in any of its sessions."""
        renamed = self._renaming_of(member)
        return self.called(member.sort, renamed[0]) if renamed else None

    def speaker(self, session: str, name: str, step: int) -> Identity:
        """Find who is credited with a step: the character played then, or else the speaker."""
        who = self.meant("character", session, name) or self.find(name, "character")
        if who not in self._parts or self._by_session[session].seated:
            return who
        now = self._order[session], step
        part = next((part for part in reversed(self._parts[who]) if part.start <= now), None)
        if part is None or (part.death and part.death < now):
            return who
        return part.character or who

    def played_by(self, session: str, name: str) -> list[Identity]:
        """List the characters that one of a session's speakers plays during it."""
        who, summary = self.of("character", session, name), self._by_session[session]
        if who not in self._parts or name in summary.bystanders:
            return []
        starts = (part.start for part in self._parts[who])
        steps = [1, *(step for place, step in starts if place == self._order[session])]
        played = (self.speaker(session, name, n) for n in steps if n <= len(summary.step_ids))
        return [character for character in dict.fromkeys(played) if character is not who]

    def turns_as(self, who: Identity) -> Iterator[tuple[str, str, range]]:
        """Yield each session, speaker's name and run of steps in which a player speaks as `who`."""
        for player in (player for player in self._parts if who in player.characters):
            parts = self._parts[player]
            changes = {part.start for part in parts}
            changes |= {(part.death[0], part.death[1] + 1) for part in parts if part.death}
            for session, names in player.names.items():
                steps = {step for place, step in changes if place == self._order[session] and step}
                bounds = sorted({1, *steps, len(self._by_session[session].step_ids) + 1})
                for name, (start, stop) in product(names, pairwise(bounds)):
                    if self.speaker(session, name, start) is who:
                        yield session, name, range(start, stop)

    def is_waiting(self, character: Identity) -> bool:
        """Whether the character's part has yet to begin, since her player's last one is alive."""
        begun = (part.character for parts in self._parts.values() for part in parts)
        return character not in begun

    def find(self, wanted: str, *sorts: Sort) -> Identity:
        """Find a member by any of its names, or by its id."""
        for sort in sorts:
            if found := self.called(sort, wanted) or self._by_id.get((sort, wanted)):
                return found
        everyone = [who for sort in sorts for who in self.all(sort)]
        if len(alike := [who for who in everyone if visible(who.name) == visible(wanted)]) == 1:
            return alike[0]
        hint = suggestion(wanted, (name for who in everyone for name in (who.name, *who.aliases)))
        what = " or ".join(sort for sort in sorts if sort != "place") or "place"
        raise NotFound(f"There is no {what} called “{wanted}” in this campaign{hint}")

    def knows(self, summary: SessionSummary) -> bool:
        """Whether every name in the summary is resolved here."""
        return all(self.meant(sort, summary.session, name) for sort, name in _names(summary))

    def holds_for(self, old: SessionSummary, new: SessionSummary) -> bool:
        """Whether these identities stay valid when a session's summary is replaced."""

        def heard(summary: SessionSummary) -> object:
            return {name for name in self._sought if summary.text.spelling_of(name)}

        def timing(summary: SessionSummary) -> object:
            deaths = [(fact.who, fact.step) for fact in summary.facts if isinstance(fact, Died)]
            given = (part for part in self._given if part.session == summary.session)
            starts = [_step_in(summary, part) for part in given]
            return deaths, starts, [step < len(summary.step_ids) for _, step in deaths]

        if old is new:
            return True
        if self.called("character", UNNAMED_HERO) and old.text.steps != new.text.steps:
            return False
        is_timed_alike = not (self._given or self._parts) or timing(old) == timing(new)
        return name_alike(old, new) and heard(old) == heard(new) and is_timed_alike

    @cached_property
    def _by_id(self) -> dict[Key, Identity]:
        return {(who.sort, who.id): who for who in self._by_key.values()}

    def _read_sessions(self, summaries: Sequence[SessionSummary], who_is_who: WhoIsWho) -> None:
        splits = {
            (link.session, key_of(self._members[link.member].sort, link.name)): (version, link)
            for version, link in who_is_who.links.items()
            if isinstance(link, c.MemberSplit)
        }
        for summary in summaries:
            absent = _only_believed(summary)
            for sort, name in _names(summary):
                place, shown = (summary.session, key_of(sort, name)), name
                if place in self._in_session:
                    continue
                if place in splits:
                    version, split = splits[place]
                    self.links[version], shown = split, self._members[split.member].name
                key = self._in_session[place] = key_of(sort, shown)
                self._sessions_with[key].add(summary.session)
                identity = self._by_key.setdefault(key, Identity(sort, shown))
                if (sort, name) not in absent:
                    identity.names.setdefault(summary.session, []).append(name)

    def _read_worlds(self) -> None:
        """Add what the worlds name. An alias counts only if it can mean nothing else."""
        claimed: dict[Key, dict[Key, str]] = defaultdict(dict)
        copies = (copy for world in self.worlds for copy in world.copies)
        notes = [note for copy in copies for note in notes_in(copy.pages)]
        for note in notes:
            sort = _SORTS.get(note.sort, "object")
            if (key := self._noted.get((note.sort, note.name))) is None:
                key = self._noted[note.sort, note.name] = key_of(sort, note.name)
                self._by_key.setdefault(key, Identity(sort, note.name, aliases=[note.name]))
            for alias in note.aliases:
                claimed[key_of(sort, alias)].setdefault(key, alias)
        named = set(self._noted.values())
        for key, owners in claimed.items():
            if key not in named and len(owners) == 1:
                [(owner, alias)] = owners.items()
                who = self._by_key[owner]
                if key not in self._by_key:
                    who.aliases.append(alias)
                elif not self._share_a_table(who, self._by_key[key]):
                    self._absorb(who, self._by_key[key])
                self._by_key.setdefault(key, who)
        for holder in filter(None, (note.holder for note in notes)):
            person = Identity("character", holder, aliases=[holder])
            self._by_key.setdefault(key_of("character", holder), person)

    def _share_a_table(self, one: Identity, other: Identity) -> bool:
        return self._any_has_seats(one.names.keys() & other.names.keys())

    def _any_has_seats(self, sessions: Iterable[str]) -> bool:
        return any(self._by_session[session].seated for session in sessions)

    def _read_players(self, who_is_who: WhoIsWho) -> dict[Identity, Identity]:
        """Tell the worlds' people from their heroes, and find the speakers who surely play one.

        A player with several sheets may be speaking for any of them, even for a hidden one.
        """
        copies = (copy for world in self.worlds for copy in world.copies)
        notes = {page.note for copy in copies for page in copy.pages.values()}
        sheets = {note: self.noted(note) for note in notes if note.sort == "character"}
        heroes = set(sheets.values())
        people = {self.noted(note) for note in notes if note.sort == "person"}
        holders = {self.find(note.holder, "character") for note in notes if note.holder}
        for who in people | holders:
            who.role = who.role if who.names else "person"
        for who in heroes:
            who.role = who.role if who.role == "game master" else "character"
        self._read_game_masters(heroes)
        hers: dict[Identity, set[Identity | None]] = defaultdict(set)
        seen = {note.id: who for note, who in sheets.items()}
        stored = (copy for world in who_is_who.worlds for copy in world.copies)
        for note in {page.note for copy in stored for page in copy.pages.values()}:
            speaker = self.called("character", note.player) if note.player else None
            if speaker and speaker.names and speaker not in heroes and speaker not in people:
                hers[speaker].add(sheets.get(note) or seen.get(note.id))
        sure = {}
        for speaker, characters in hers.items():
            is_seated = self._any_has_seats(speaker.names)
            if any(characters) and speaker.role != "game master" and not is_seated:
                speaker.role = "player"
                if len(characters) == 1 and (character := characters.pop()):
                    sure[speaker] = character
        return sure

    def _read_game_masters(self, heroes: set[Identity]) -> None:
        """Give their roles to a world's game masters, and to its monsters, such as "Ghoul 2"."""
        masters = {self.called("character", n) for w in self.worlds for n in w.game_masters}
        monsters = {fold(name) for world in self.worlds for name in world.monsters}
        for who in self.all("character") if masters or monsters else ():
            if who in heroes or self._any_has_seats(who.names):
                continue
            names = {fold(name) for own in who.names.values() for name in own}
            if who in masters:
                who.role = "game master"
            elif names and all({name, name.rstrip("0123456789 #")} & monsters for name in names):
                who.role = who.role if who.role == "game master" else "person"

    def _name_solo_hero(self) -> None:
        """Name a solo journal's hero from the only sheet, or else from the prose of all its days.

        Its dice have no owner. The importer cannot do this, as one day may be about someone else.
        """
        if (hero := self.called("character", UNNAMED_HERO)) is None:
            return
        noted = (key for (sort, _), key in self._noted.items() if sort == "character")
        if len(sheets := {self._by_key[key] for key in noted}) == 1:
            if hero not in sheets:
                self._absorb(sheets.pop(), hero)
            return
        text = "\n".join(text for summary in self._summaries for text in summary.text.steps)
        prose = (line for line in text.split("\n") if not line.startswith(("@", " ")))
        name = hero_of("\n".join(prose))
        if name and not self.called("character", name):
            hero.name, self._by_key[key_of("character", name)] = name, hero

    def _name_now(self, member: Member) -> str:
        """A member follows a renaming, unless a session from before it still has the old name."""
        if renamed := self._renaming_of(member):
            name, at = renamed
            sessions = self._sessions_with.get(key_of(member.sort, member.name), ())
            subject = subject_of(member.sort)
            keeping = (self._by_session[session] for session in sessions)
            if all(
                summary.entry["recorded"] > at
                or summary.renamed_at(subject, member.name, member.since)
                for summary in keeping
            ):
                return name
        return member.name

    def _renaming_of(self, member: Member) -> tuple[str, str] | None:
        """Return a member's new name and when it was given, unless that name is another's."""
        subject, old, since = subject_of(member.sort), member.name, member.since
        renamed = {
            summary.session: (summary.name_now(subject, old, since), at)
            for summary in self._renamed
            if (at := summary.renamed_at(subject, old, since))
        }
        keys = {
            self._in_session.get((session, key_of(member.sort, name)))
            for session, (name, _) in renamed.items()
        }
        if len(keys) != 1 or (key := keys.pop()) is None:
            return None
        name, first = min(renamed.values(), key=lambda pair: pair[1])
        others = self._sessions_with[key] - renamed.keys()
        is_new = all(self._by_session[session].entry["recorded"] > first for session in others)
        return (name, first) if is_new and key == key_of(member.sort, name) else None

    def _add_absent(self, who_is_who: WhoIsWho) -> None:
        """Add the characters and places that the archivist has named, and that never speak."""
        for given in who_is_who.roles.values():
            self._add_if_known(given.member)
        for part in self._given:
            if self.member(part.player):
                self._add_if_known(part.character)

    def _add_if_known(self, member_id: str) -> Identity | None:
        """Add a member who never speaks, unless only words hidden from the viewer name it."""
        member = self._members[member_id]
        if (found := self.member(member_id)) or member.origin == "session":
            return found
        if member.origin == "words" and not self._sees_all and not self._is_spoken_of(member.name):
            return None
        added = Identity(member.sort, member.name, aliases=[member.name])
        return self._by_key.setdefault(key_of(member.sort, member.name), added)

    def _is_spoken_of(self, name: str) -> bool:
        self._sought.add(name)
        is_sure = any(summary.text.surely_names(name) for summary in self._summaries)
        return is_sure or self._first_mention(name) is not None

    def _first_mention(self, name: str) -> Position | None:
        self._sought.add(name)
        naming = (summary for summary in self._summaries if summary.text.spelling_of(name))
        return next(((self._order[summary.session], 0) for summary in naming), None)

    def _join(self, link: c.MemberNamed | c.MembersMerged) -> bool:
        sort = self._members[link.member].sort
        if isinstance(link, c.MemberNamed):
            name, kept, other = link.name, self.called(sort, link.name), self.member(link.member)
        elif self.member(link.member) or self.member(link.other):
            name, kept = self.member_names[link.member], self._add_if_known(link.member)
            other = self._add_if_known(link.other) if kept else None
        else:
            return False
        if other is None:
            return False
        if kept and kept is not other:
            self._absorb(kept, other)
        other.name = name
        self._by_key[key_of(sort, name)] = other
        return True

    def _keep_apart(self, who_is_who: WhoIsWho) -> None:
        """Note the pairs that were said to be two, unless they have been linked since."""
        for version, link in who_is_who.links.items():
            if isinstance(link, c.MembersKeptApart):
                one, other = self.member(link.member), self.member(link.other)
                if one and other and one is not other:
                    self.links[version] = link
                    self.kept_apart.add(frozenset((one, other)))

    def _absorb(self, kept: Identity, other: Identity) -> None:
        """Merge two members. The object `other` stands for both, under the name of `kept`."""
        sessions = sorted(kept.names | other.names, key=self._order.__getitem__)
        other.names = {s: kept.names.get(s, []) + other.names.get(s, []) for s in sessions}
        other.name, other.aliases = kept.name, kept.aliases + other.aliases
        self._by_key |= {key: other for key, who in self._by_key.items() if who is kept}

    def _guess_roles(self, summaries: Sequence[SessionSummary]) -> None:
        """A speaker is no character if a session names them as its GM or as another's player."""
        played: set[Identity] = set()
        seated: set[Identity] = set()
        for summary in summaries:
            for own in summary.characters:
                who = self.of("character", summary.session, own["name"])
                player = own.get("player")
                if own["name"] not in summary.bystanders:
                    played.add(who)
                if summary.seated or player != own["name"]:
                    seated.add(who)
                if player and (found := self.called("character", player)) not in (None, who):
                    who.player = found if player != own["name"] else who.player
        for who in self.all("character"):
            is_absent = who.aliases and not who.names
            who.role = "character" if who in played or is_absent else "player"
        for summary in summaries:
            people: dict[str, Role] = {summary.entry["gm"] or "": "game master"}
            people |= {own.get("player") or "": "player" for own in summary.characters}
            for name in people.keys() - {own["name"] for own in summary.characters}:
                if (found := self.called("character", name)) and found not in seated:
                    found.role = people[name]
        for who in self.all("character"):
            # Roll20 and some people add "(GM)" to a name. Foundry's first user is "Gamemaster".
            if who.name.endswith(" (GM)") or who.name == "Gamemaster":
                who.role = "game master"
            elif (
                is_chorus(who.name, partial(self.called, "character"))
                and who.names
                and not self._any_has_seats(who.names)
            ):
                who.role = "player"

    def _give_parts(self, who_is_who: WhoIsWho, by_worlds: dict[Identity, Identity]) -> None:
        """Give the parts that the archivist has given, and then those that only a world does."""
        given: dict[Identity, list[c.PartGiven]] = defaultdict(list)
        for version, link in who_is_who.links.items():
            if not isinstance(link, c.PartGiven):
                continue
            player, character = self.member(link.player), self.member(link.character)
            if player is None or player.role != "player" or character is player:
                continue
            given[player].append(link)
            if character:
                self.links[version], character.player = link, player
                if character not in player.characters:
                    player.characters.append(character)
                if not character.role_is_given:
                    character.role = "character"
        deaths = [
            ((place, fact.step), self.of("character", summary.session, fact.who))
            for place, summary in enumerate(self._summaries if given or by_worlds else ())
            for fact in summary.facts
            if isinstance(fact, Died)
        ]
        for player, links in given.items():
            parts = self._timed(player, links, deaths)
            self._parts[player] = sorted(parts, key=lambda part: part.start)
        for player, hero in by_worlds.items():
            is_free = player not in given and hero.player in (None, player)
            if is_free and (player.role, hero.role) == ("player", "character"):
                hero.player, player.characters = player, [hero]
                death = next((at for at, who in deaths if who in (player, hero)), None)
                self._parts[player] = [_Part(hero, _START, death)]

    def _timed(
        self, player: Identity, links: list[c.PartGiven], deaths: list[tuple[Position, Identity]]
    ) -> list[_Part]:
        """Work out when each of a player's parts starts, and when its character dies.

        A part with no stated start begins at the death in the previous part, or at the start of
        the campaign if it is the first. Otherwise it has not begun, and is left out.
        """
        parts: list[_Part] = []
        stated = [self._start_of(link) for link in links]
        for link, start in zip(links, stated, strict=True):
            character = self.member(link.character)
            if start is None and parts and (death := parts[-1].death):
                named = self._first_mention(character.name) if character else None
                start = max((death[0], death[1] + 1), named or _START)
            elif start is None and all(part.start != _START for part in parts):
                start = _START
            if start is not None:
                later = (other for other in stated if other and other > start)
                stop = min(later, default=(len(self._order), 0))
                own = (at for at, who in deaths if who in (player, character))
                end = next((at for at in own if start <= at < stop), None)
                parts.append(_Part(character, start, end))
        return parts

    def _start_of(self, part: c.PartGiven) -> Position | None:
        summary = self._by_session.get(part.session or "")
        return (self._order[summary.session], _step_in(summary, part)) if summary else None

    def _list_sessions(self) -> None:
        found = {who: set(who.names) for who in self._by_key.values()}
        for player in self._parts:
            for session, names in player.names.items():
                for name in names:
                    for character in self.played_by(session, name):
                        found[character].add(session)
        for who, sessions in found.items():
            who.sessions = sorted(sessions, key=self._order.__getitem__)


def name_alike(one: SessionSummary, other: SessionSummary) -> bool:
    """Whether two summaries have the same speakers and things, in the same roles."""

    def naming(summary: SessionSummary) -> object:
        players = [(own["name"], own.get("player")) for own in summary.characters]
        roles = players, summary.bystanders, summary.entry["gm"], summary.seated
        names = list(dict.fromkeys(_names(summary))), _only_believed(summary)
        return summary.session, names, roles, summary.renamings

    return one is other or naming(one) == naming(other)


def _step_in(summary: SessionSummary, part: c.PartGiven) -> int:
    ids = summary.step_ids
    return ids.index(part.step_id) + 1 if part.step_id in ids else part.step


def _names(summary: SessionSummary) -> Iterator[tuple[Sort, str]]:
    yield from (("character", own["name"]) for own in summary.characters)
    for fact in summary.facts:
        match fact:
            case Appeared(thing) | Passed(thing) | Told(_, thing) | Believed(_, thing):
                yield "object", thing
        # A game's state need not list everyone who has a seat.
        yield from (("character", name) for name in fact.people)


def _only_believed(summary: SessionSummary) -> set[tuple[Sort, str]]:
    """Find who is believed about an earlier account, without being in this session."""
    believed = {fact.whom for fact in summary.facts if isinstance(fact, Believed)}
    present = {own["name"] for own in summary.characters}
    return {("character", name) for name in believed - present}


# Near matches: names that may mean one character or object. They are only suggested.

_ALIKE = 0.8
_MOST = 100
_NUMBERED = re.compile(r" #?(\d{1,2})$")
_SHORT_FORM = re.compile(r"\b(\w{3,})['’]\w{3}")  # Kel for Kel'dorin, but no possessive


def near_matches(
    identities: Sequence[Identity], are_apart: Callable[[Identity, Identity], object]
) -> list[tuple[Identity, Identity]]:
    """Find pairs such as `Ilse Marr` and `Ilse`, with the fuller name first."""
    pairs = dict.fromkeys(_pairs(sorted(identities, key=lambda who: -len(who.name))))
    return list(islice((pair for pair in pairs if not are_apart(*pair)), _MOST))


def _pairs(identities: list[Identity]) -> Iterator[tuple[Identity, Identity]]:
    from rapidfuzz import process  # slow to load, and few commands look for namesakes
    from rapidfuzz.distance import OSA

    names = [bare(who.name) for who in identities]
    # A world has many like names for different things, so one of a pair must be in a session.
    everyone, recorded = _Names(), _Names()
    for place, name in enumerate(names):
        words = [word for word in name.split() if any(map(str.isalnum, word))]
        known = everyone if identities[place].names else recorded
        fuller = set.intersection(*(known.with_word[word] for word in words)) if words else set()
        slips = process.extract(
            name, known.by_place, scorer=OSA.normalized_similarity, score_cutoff=_ALIKE
        )
        # Goblin, Goblin 1 and Goblin 2 are three goblins.
        fuller = {index for index in fuller if _number_of(names[index]) in (None, _number_of(name))}
        digits = [*filter(str.isdigit, name)]
        fuller |= {index for other, _, index in slips if [*filter(str.isdigit, other)] == digits}
        yield from ((identities[index], identities[place]) for index in sorted(fuller))
        for among in (everyone, recorded) if identities[place].names else (everyone,):
            among.by_place[place] = name
            for word in (*words, *_SHORT_FORM.findall(name)):
                among.with_word[word].add(place)


def _number_of(name: str) -> str | None:
    found = _NUMBERED.search(name)
    return found[1] if found else None


class _Names:
    def __init__(self) -> None:
        self.by_place: dict[int, str] = {}
        self.with_word: dict[str, set[int]] = defaultdict(set)
