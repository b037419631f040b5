"""A scope: one session or a whole campaign, with its cast, as one viewer saw it at one moment.

Each view is written once, for any scope, and is typed. The methods that the manual shows give the
same views as plain JSON.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from heapq import merge
from itertools import groupby
from operator import attrgetter, is_, itemgetter
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from journal.campaign.events import Sort
from journal.campaign.stream import Link, WhoIsWho
from journal.errors import Behind, Damaged, NotFound
from journal.session.replay import Replay
from journal.world.copies import notes_in
from projections.campaign.cast import Identities, Identity, Standing, near_matches, subject_of
from projections.campaign.claims import Ruling
from projections.campaign.evenings import Evenings, SessionEvening
from projections.campaign.ledger import (
    CampaignWarning,
    Ledger,
    Sheet,
    SheetChange,
    Tie,
    carry_alike,
)
from projections.campaign.mentions import Name, Wording
from projections.campaign.shown_names import under_shown_names
from projections.campaign.worlds import as_seen
from projections.games import lens_of
from projections.indexes.catalogue import CatalogueEntry
from projections.indexes.summary import SessionSummary
from projections.lens import Json
from projections.model.facts import at
from projections.model.history import About, History, Place
from projections.model.scene import Order, Scene, in_order
from projections.model.text import find, id_of
from projections.session.views import Character, StepChange, changes, find_character

# The overview: what runs through a campaign, session by session.


class Appearance(Struct):
    """A character, as one session has them."""

    id: str
    name: str
    player: str | None
    status: str | None
    session: str
    title: str


class SessionHistory(History, kw_only=True):
    title: str  # of its session


class Memento(Struct):
    name: str
    sessions: list[SessionHistory]


class Rolls(Struct):
    """How the dice with so many sides fell, and what chance predicts."""

    sides: int
    rolled: int
    counts: list[int]
    expected: float
    mean: float
    expected_mean: float


class Overview(Struct):
    name: str
    sessions: list[CatalogueEntry]
    characters: list[Appearance]
    mementoes: list[Memento]
    dice: list[Rolls]
    warnings: list[CampaignWarning]


def overview(
    summaries: Sequence[SessionSummary], identities: Identities, warnings: list[CampaignWarning]
) -> Overview:
    mementoes: dict[str, Memento] = {}
    dice: dict[int, Counter[int]] = defaultdict(Counter)
    for summary in summaries:
        for history in summary.histories:
            name = identities.of(
                "object", summary.session, history.also_called or history.name
            ).name
            titled = SessionHistory(**asdict(history), title=summary.title)
            mementoes.setdefault(name, Memento(name, [])).sessions.append(titled)
        for (sides, face), count in summary.dice.items():
            dice[sides][face] += count
    return Overview(
        name=summaries[0].entry["campaign"] or "",
        sessions=[summary.entry for summary in summaries],
        characters=[
            Appearance(**character, session=summary.session, title=summary.title)
            for summary in summaries
            for character in summary.entry["characters"]
        ],
        mementoes=sorted(mementoes.values(), key=lambda memento: -len(memento.sessions)),
        dice=[_against_chance(sides, faces) for sides, faces in sorted(dice.items())],
        warnings=warnings,
    )


def _against_chance(sides: int, faces: Counter[int]) -> Rolls:
    rolled = faces.total()
    return Rolls(
        sides=sides,
        rolled=rolled,
        counts=[faces[face] for face in range(1, sides + 1)],
        expected=rolled / sides,
        mean=sum(face * count for face, count in faces.items()) / rolled,
        expected_mean=(sides + 1) / 2,
    )


# The cast and the sheets.


class Named(Struct):
    id: str
    name: str
    also_called: list[str]
    sessions: list[str]
    pictured: bool


class Person(Named):
    role: Standing
    player: str | None
    plays: list[str]
    pronoun: str | None
    status: str | None


class Thing(Named):
    about: About
    status: str
    holders: list[str]


class NearMatch(Struct):
    sort: Sort
    name: str
    other: str


class Cast(Struct):
    characters: list[Person]
    objects: list[Thing]
    places: list[Named]
    near_matches: list[NearMatch]
    links: list[Link]


class Belonging(Struct):
    id: str
    name: str
    count: int
    pictured: bool


class CharacterSheet(Person):
    description: str | None
    counters: dict[str, int]
    items: list[str]
    belongings: list[Belonging]  # each of the items once, with how many there are
    ties: list[Tie]
    death: Place | None
    in_last_session: dict[str, Any]
    changes: list[SheetChange]
    warnings: list[CampaignWarning]

    @property
    def game_sheet(self) -> Json:
        """The character as the last game's own state describes them."""
        return {key: value for key, value in self.in_last_session.items() if key != "session"}


class SessionSheet(Character):
    """The game's own sheet, with the fields that each game adds."""

    role: Standing
    also_called: list[str]
    step: int
    changes: list[SheetChange]


class Campaign:
    """The views of a scope. It never changes, so threads share it and each view is made once."""

    def __init__(
        self,
        summaries: Sequence[SessionSummary],
        who_is_who: WhoIsWho,
        later: Sequence[SessionSummary] = (),
        *,
        is_behind: bool = False,
        identities: Identities | None = None,
        is_session: bool = False,
    ) -> None:
        """The `later` sessions are left out of every view, and serve only to resolve names."""
        self.name: str = summaries[0].entry["campaign"] or ""
        self.id = id_of(self.name)
        self.summaries = summaries
        self.who_is_who = who_is_who
        self.titles = {summary.session: summary.title for summary in summaries}
        self.is_behind = is_behind  # so a session may be missing
        self.is_session = is_session  # opened on a session, and not on its campaign
        self._later = later
        if identities:
            self.identities = identities

    @property
    def replay(self) -> Replay | None:
        """The replay that this scope was opened on, if it is one session's."""
        return self.summaries[0].replay if self.is_session else None

    @property
    def title(self) -> str:
        return self.summaries[0].title if self.is_session else self.name

    @cached_property
    def steps(self) -> int:
        return sum(summary.step for summary in self.summaries)

    def of_session(self, session: str) -> "Campaign":
        """Narrow the scope to one session, whose summary must hold a replay."""
        own = [self._by_session[session]]
        whole = [*self.summaries, *self._later]
        return Campaign(own, self.who_is_who, whole, identities=self.identities, is_session=True)

    def without_private_notes(self) -> "Campaign":
        """Keep the sessions as they are, and only the public part of each world."""
        if not self.who_is_who.worlds:
            return self
        worlds = tuple(as_seen(world, public=True) for world in self.who_is_who.worlds)
        who_is_who = replace(self.who_is_who, worlds=worlds)
        return Campaign(self.summaries, who_is_who, self._later, is_session=self.is_session)

    @cached_property
    def identities(self) -> Identities:
        return Identities([*self.summaries, *self._later], self.who_is_who)

    @cached_property
    def ledger(self) -> Ledger:
        ledger = Ledger(self.summaries, self.identities, self._later, self._rulings)
        if self.who_is_who.is_of_one_session:  # what was carried into it is not known
            ledger.warnings = []
        if not self.is_session:  # someone may be in the cast, and in no session yet
            absent = (who for who in self.identities.all("character") if not who.sessions)
            ledger.sheets |= {who: ledger.sheets.get(who, Sheet()) for who in absent if who.aliases}
        return ledger

    @cached_property
    def evenings(self) -> Evenings:
        return Evenings(self.summaries)

    @cached_property
    def turns(self) -> dict[Identity, Counter[SessionEvening]]:
        """Each one's turns and rolls, by evening. Those with the most come first."""
        turns = {who: self.evenings.turns(who, self.identities) for who in self.ledger.sheets}
        return dict(sorted(turns.items(), key=lambda pair: -pair[1].total()))

    @cached_property
    def at_a_glance(self) -> Overview:
        """Its sessions, characters, mementoes and dice, and what in it needs a look."""
        return overview(self.summaries, self.identities, self.ledger.warnings)

    @cached_property
    def damage(self) -> list[str]:
        """A notice for each part of it that can be read only in part."""
        damaged = (summary for summary in self.summaries if summary.is_damaged)
        notices = [f"“{summary.title}”: {summary.entry['damage']}" for summary in damaged]
        if self.who_is_who.is_damaged:
            notices.append("The record of who is who is damaged, so names may not be linked.")
        notices += (
            f"The world {world.id} is damaged, so sheets and notes may be missing."
            for world in self.who_is_who.worlds
            if world.is_damaged
        )
        return notices

    def require_whole(self) -> None:
        """Refuse if anything is missing, since a book or a sheet is taken for the whole record."""
        if self.is_behind:
            raise Behind
        if self.replay:
            self.replay.require_whole()
        if self.damage:
            advice = "Mend it, withdraw what is damaged, or restore a salvage."
            raise Damaged(notice=" ".join(["This campaign is not whole.", *self.damage, advice]))

    def character(self, wanted: str) -> Identity:
        """Find a character by any name or id. A session's own come first, in case of splits."""
        if not (replay := self.replay):
            who = self.identities.find(wanted, "character")
            if who not in self.ledger.sheets:
                raise NotFound(f"{who.name} has not come into the campaign by then")
            return who
        try:
            seat, _ = find_character(replay, wanted)
        except NotFound:
            for who in self.ledger.sheets:
                if id_of(wanted) in map(id_of, (who.name, *who.also_called)) or wanted == who.id:
                    return who
            raise
        return self.identities.of("character", replay.session, seat.name)

    def thing(self, wanted: str) -> Identity:
        """Find an object or an event by any name or id."""
        if replay := self.replay:
            names = self._things_in_session
            return names[find(wanted, names, str, lens_of(replay).thing)]
        thing = self.identities.find(wanted, "object")
        if thing not in self.ledger.histories:
            raise NotFound(f"“{thing.name}” has not come into the campaign by then")
        return thing

    def subject(self, wanted: str) -> Identity:
        """Find whatever has a history: an object or an event, or else whatever has a note."""
        try:
            return self.thing(wanted)
        except NotFound:
            named = {n: who for who in self.ledger.notes for n in (*who.also_called, who.name)}
            with suppress(NotFound):
                return named[find(wanted, named, str, "")]
            raise

    def history_of(self, subject: Identity) -> History:
        """Give the history of a thing, a person, a place or a handout, with its mentions."""
        history = self.ledger.histories.get(subject) or self.ledger.notes[subject]
        proper = subject.sort != "object"
        names = [Name(name, proper=proper) for name in (subject.name, *subject.also_called)]
        return history.with_mentions([m for own in self._wordings for m in own.mentions(names)])

    @cached_property
    def _wordings(self) -> list[Wording]:
        return list(map(Wording, self.summaries))

    @cached_property
    def _rulings(self) -> dict[Identity, Ruling]:
        member = self.identities.member
        latest = {member(ruling.thing): ruling for ruling in self.who_is_who.rulings}
        return {
            thing: Ruling(holder, frozenset(map(member, ruling.overruled)))
            for thing, ruling in latest.items()
            if thing and ruling.holder and (holder := member(ruling.holder))
        }

    @cached_property
    def _things_in_session(self) -> dict[str, Identity]:
        """A session's objects and events by all their names. The table's own names come first."""
        things, session = self.ledger.histories, self.summaries[-1].session
        names = {name: thing for thing in things for name in (*thing.also_called, thing.name)}
        names |= {name: thing for thing in things for name in thing.names.get(session, ())}
        return names | {self.table_name(thing): thing for thing in things}

    def own_name(self, identity: Identity) -> str | None:
        """Return what the last session calls them, if it names them at all."""
        return next(iter(identity.names.get(self.summaries[-1].session, ())), None)

    def table_name(self, identity: Identity) -> str:
        """Return the name under which the last session keeps their photograph."""
        name = self.own_name(identity) or identity.name
        return self.summaries[-1].kind_of(name) if identity.sort == "object" else name

    def sheet_of(self, who: Identity) -> CharacterSheet:
        """Describe a character as they stand, with each change and its reason.

        A campaign lists the changes that carry over. A session lists all, and warns of nothing,
        since it cannot know what was carried into it.
        """
        sheet = self.ledger.sheets[who]
        session, own = next(reversed(sheet.latest.items()), (None, {}))
        changed = sheet.changes
        warnings = [warning for warning in self.ledger.warnings if warning.character == who.name]
        if self.is_session:
            if who.name in self._at_the_table:
                own, moves = self._at_the_table[who.name]
                copied = (change for change in changed if change.source)
                changed = list(merge(moves, copied, key=attrgetter("step")))
            if "counters" in own and sheet.counts:
                own = own | {"counters": sheet.counters.as_dict()}
            if sheet.note or any(change.source for change in changed):
                items = [thing.name for thing in sheet.items]
                own = own | {"counters": sheet.counters.as_dict(), "items": items}
            warnings = []
        return CharacterSheet(
            **asdict(self._person(who)),
            description=note.description if (note := self.ledger.notes.get(who)) else None,
            counters=sheet.counters.as_dict(),
            items=[thing.name for thing in sheet.items],
            belongings=[
                Belonging(
                    thing.id,
                    thing.name,
                    sheet.quantities.get(thing, copies),
                    self.photograph(thing) is not None,
                )
                for thing, copies in Counter(sheet.items).items()
            ],
            ties=list(sheet.ties.values()),
            death=sheet.death,
            in_last_session={"session": session, **own},
            changes=changed,
            warnings=warnings,
        )

    @cached_property
    def disputed(self) -> list[History]:
        """The history of each object or event whose tellers or sources disagree."""
        histories = self.ledger.histories.items()
        return [self.history_of(thing) for thing, history in histories if history.is_disputed]

    @cached_property
    def has_story_dates(self) -> bool:
        """Whether the story may have happened in another order than it was played."""
        return any(scene.when or scene.past for own in self.summaries for scene in own.scenes)

    def scenes(self, order: Order = "table") -> list[Scene]:
        """List every scene, as played or as it happened in the fiction."""
        scenes = (
            self._shown(summary.session, scene)
            for summary in self.summaries
            for scene in summary.scenes
        )
        played = sorted(scenes, key=lambda scene: self.evenings.place(scene.session, scene.step))
        return in_order(played, order, lambda scene: scene)

    @cached_property
    def everyone(self) -> Cast:
        """Everyone and everything with a name, the names that may be one, and the links so far."""
        identities = self.identities
        return Cast(
            characters=list(map(self._person, self.ledger.sheets)),
            objects=[
                Thing(*self._naming(thing), history.about, history.status, history.holders)
                for thing, history in (self.ledger.histories | self.ledger.notes).items()
                if thing.sort == "object"
            ],
            places=[Named(*self._naming(place)) for place in identities.all("place")],
            near_matches=self._near_matches,
            links=[
                self.who_is_who.described(link, identities.member_names, self.titles)
                for _, link in sorted(identities.links.items())
            ],
        )

    def sheet(self, character: str) -> Json:
        """Return a sheet as JSON. A session's is the game's own, under the cast's name and role."""
        sheet = self.sheet_of(self.character(character))
        if not self.replay:
            return _plain(sheet)
        who: Json = {"id": sheet.id, "name": sheet.name, "role": sheet.role}
        who |= {"player": sheet.player} if sheet.player else {}
        if self.ledger.sheets[self.character(character)].note:
            who |= {"status": sheet.status, "pictured": sheet.pictured}
        since = {"step": self.replay.step, "changes": sheet.changes}
        return _plain({**sheet.game_sheet, **who, "also_called": sheet.also_called, **since})

    def history(self, name: str) -> Json:
        return _plain(self.history_of(self.subject(name)))

    def disputes(self) -> list[Json]:
        return list(map(_plain, self.disputed))

    def timeline(self, order: Order = "table") -> list[Json]:
        return list(map(_plain, self.scenes(order)))

    @cached_property
    def cast(self) -> Json:
        return _plain(self.everyone)

    @cached_property
    def overview(self) -> Json:
        return _plain(self.at_a_glance)

    def photograph(self, identity: Identity) -> tuple[str, str] | None:
        """Return the stream and hash of the campaign's photograph, a session's, or a world's."""
        if identity in self._photographs:
            return self._photographs[identity]
        subject = subject_of(identity.sort)
        for session in reversed(identity.names):
            if summary := self._by_session.get(session):
                for name in identity.names[session]:
                    if digest := summary.photograph(subject, name):
                        return session, digest
        return self._pictures_in_worlds.get(identity)

    def are_apart(self, one: Identity, other: Identity) -> str | None:
        """Name a session in which each has a seat, which proves that they are two people."""
        shared = (
            self._by_session.get(session) for session in one.names.keys() & other.names.keys()
        )
        return next((summary.title for summary in shared if summary and summary.seated), None)

    def is_like(self, other: "Campaign") -> bool:
        """Whether the two scopes are made from the very same summaries and cast."""
        own, theirs = (*self.summaries, *self._later), (*other.summaries, *other._later)
        same = len(own) == len(theirs) and self.who_is_who == other.who_is_who
        return same and self.is_behind == other.is_behind and all(map(is_, own, theirs))

    def inherit(self, earlier: "Campaign") -> None:
        """Reuse what `earlier` has worked out and is still valid. Call it before any view."""
        if self.who_is_who != earlier.who_is_who or self.titles != earlier.titles:
            return
        pairs = list(zip(self.summaries, earlier.summaries, strict=True))
        identities = vars(earlier).get("identities")
        if not (identities and all(identities.holds_for(old, new) for new, old in pairs)):
            return
        kept = ["identities", "_near_matches"]
        # Any new step may move the place at which a copy of a world arrives.
        if not self.who_is_who.worlds and all(carry_alike(*pair) for pair in pairs):
            kept.append("ledger")
        known = dict(vars(earlier))
        vars(self).update({view: known[view] for view in kept if view in known})

    @cached_property
    def _near_matches(self) -> list[NearMatch]:
        def are_two(one: Identity, other: Identity) -> object:
            return {one, other} in self.identities.kept_apart or self.are_apart(one, other)

        return [
            NearMatch(name.sort, name.name, other.name)
            for group in (self.ledger.sheets, self.ledger.histories)
            for name, other in near_matches(list(group), are_two)
        ]

    @cached_property
    def _by_session(self) -> dict[str, SessionSummary]:
        return {summary.session: summary for summary in self.summaries}

    @cached_property
    def _photographs(self) -> dict[Identity, tuple[str, str] | None]:
        return {
            identity: (stream, digest) if digest else None
            for stream, member, digest in self.who_is_who.photographs
            if (identity := self.identities.pictured(member))
        }

    @cached_property
    def _pictures_in_worlds(self) -> dict[Identity, tuple[str, str]]:
        """The latest picture of each. A sheet's portrait comes before that of a mere note."""
        copies = ((copy, world.id) for world in self.identities.worlds for copy in world.copies)
        pictured = (
            (note.sort == "character", self.identities.noted(note), (world, note.picture.digest))
            for copy, world in sorted(copies, key=lambda pair: pair[0].at)
            for note in notes_in(copy.pages)
            if note.picture
        )
        return {who: picture for _, who, picture in sorted(pictured, key=itemgetter(0))}

    @cached_property
    def _at_the_table(self) -> dict[str, tuple[Json, list[SheetChange]]]:
        """Each character's sheet in the session's game, and its changes, by the shown name."""
        if not self.replay:
            return {}
        replay, changed = under_shown_names(self.replay, self.identities), defaultdict(list)
        counts = {
            (who.name, step): iter(list(run))
            for who, sheet in self.ledger.sheets.items()
            for step, run in groupby(sheet.counts, lambda count: count.step)
        }
        characters = {own["name"]: own for own in lens_of(replay).state(replay.table)["characters"]}
        seats = replay.table.roster.seats
        for moment in replay.moments():
            for change in changes(replay, moment):
                told = asdict(StepChange.of(change, moment))
                for name in {seats[seat].name for seat in change.seats}:
                    own = SheetChange(session=replay.session, **at(moment), **told)
                    # The game counts `reroll` and `rerolls` apart, and the ledger as one.
                    if change.field in characters.get(name, {}).get("counters", ()):
                        own = next(counts.get((name, moment.number), iter(())), own)
                    changed[name].append(own)
        return {name: (own, changed[name]) for name, own in characters.items()}

    def _shown(self, session: str, scene: Scene) -> Scene:
        identities = self.identities
        cast = dict.fromkeys(
            identities.speaker(session, name, step)
            for name in scene.characters
            for step in (scene.step, scene.last_step)  # a player may change characters within it
        )
        return replace(
            scene,
            session=session,
            characters=[who.name for who in cast if who.role == "character"],
            framer=scene.framer and identities.of("character", session, scene.framer).name,
            memento=scene.memento and identities.of("object", session, scene.memento).name,
        )

    def _naming(self, identity: Identity) -> tuple[str, str, list[str], list[str], bool]:
        """Return the fields of `Named`."""
        sessions = [session for session in identity.sessions if session in self.titles]
        pictured = self.photograph(identity) is not None
        return identity.id, identity.name, identity.also_called, sessions, pictured

    def _person(self, who: Identity) -> Person:
        sheet = self.ledger.sheets[who]
        seats = list(reversed(sheet.latest.values()))
        named = (seat.get("player") for seat in seats if seat.get("player") != seat["name"])
        # A session may say that a player died, where it was her character.
        status = "active" if who.characters else next((s.get("status") for s in seats), "active")
        player, pronouns = (sheet.note.player, sheet.note.pronouns) if sheet.note else (None, None)
        pronoun = pronouns and pronouns.partition("/")[0].strip().lower()
        return Person(
            *self._naming(who),
            role=who.role,
            player=who.player.name if who.player else player or next(named, None),
            plays=[character.name for character in who.characters],
            pronoun=next(filter(None, (seat.get("pronoun") for seat in seats)), pronoun),
            status="dead" if sheet.death or (sheet.note and sheet.note.is_dead) else status,
        )


def _plain(view: object) -> Json:
    plain: Json = to_builtins(view)
    return plain
