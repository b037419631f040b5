"""What the pages of sheets, histories and timelines draw: charts, rival accounts and lanes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import groupby
from operator import attrgetter

from journal.engine.names import TABLE, fold, listed
from projections import Campaign
from projections.campaign.belongings import weight_of
from projections.campaign.cast import Identity
from projections.campaign.evenings import SessionEvening
from projections.campaign.ledger import SheetChange
from projections.campaign.scope import Named, Person, Thing
from projections.indexes.catalogue import CatalogueEntry
from projections.model.evenings import in_brief
from projections.model.facts import Counters
from projections.model.history import Account, Belief, History, Transfer
from projections.model.scene import Order, Scene
from projections.story.notes import blocks, without_links
from projections.story.turns import label

# Charts of a number over the steps of a session.

WIDTH, HEIGHT = 600, 56
_MOST_MARKS = 200


@dataclass(frozen=True)
class Track:
    label: str
    last: int
    path: str
    marks: list[tuple[float, float, SheetChange]]


def tracks(changes: list[SheetChange], traits: dict[str, int], steps: int) -> list[Track]:
    """Make a chart for each count on the sheet: a trait, or anything else that a step changed."""
    counts = [change for change in changes if change.field and type(change.after) is int]
    counters = Counters(change.field or "" for change in counts)
    series: dict[str, list[SheetChange]] = {name: [] for name in traits}
    for change in counts:
        series.setdefault(counters.shown(change.field or ""), []).append(change)
    found = [_track(field, run, traits.get(field), steps) for field, run in series.items()]
    return sorted(found, key=lambda track: track.label in traits)


def _track(field: str, changes: list[SheetChange], trait: int | None, steps: int) -> Track:
    first = changes[0].before if changes else trait
    values = [changes[0].after if first is None else first, *(change.after for change in changes)]
    low, high = min(0, *values), max(7, *values)

    def y(value: int) -> float:
        return round(HEIGHT * (high - value) / (high - low), 1)

    last = max(steps, 1)  # a world's numbers can be known before the first step
    marks = [(round(WIDTH * change.step / last, 1), y(change.after), change) for change in changes]
    path = f"M0 {y(values[0])}" + "".join(f"H{x}V{level}" for x, level, _ in marks) + f"H{WIDTH}"
    return Track(field.replace("_", " "), values[-1], path, marks[-_MOST_MARKS:])


# The catalogue, by campaign.


@dataclass(frozen=True)
class Volume:
    """The sessions of one campaign, or else those that are in none."""

    campaign: str | None
    entries: list[CatalogueEntry]

    @property
    def in_brief(self) -> str:
        return evenings_in(*self.entries)


def by_campaign(entries: Iterable[CatalogueEntry]) -> list[Volume]:
    """Group the catalogue. The campaign with the latest import comes first."""
    own: dict[str, list[CatalogueEntry]] = defaultdict(list)
    for entry in entries:
        own[fold(entry["campaign"] or "")].append(entry)
    volumes = (Volume(same[0]["campaign"], same) for same in own.values())
    return sorted(volumes, key=lambda v: max(e["recorded"] for e in v.entries), reverse=True)


def evenings_in(*entries: CatalogueEntry) -> str:
    return in_brief([evening["played"] for entry in entries for evening in entry["evenings"]])


# What a campaign's pages list.


@dataclass(frozen=True)
class Contents:
    characters: list[Person]  # those who matter most come first, in each list
    evenings: Counter[str]  # how many each took part in
    present: dict[SessionEvening, list[str]]
    things: list[Thing]
    people: list[Person]
    places: list[Named]
    handouts: list[Thing]
    with_pages: set[str]  # a place that is only a speaker's name has none

    @classmethod
    def of(cls, scope: Campaign) -> "Contents":
        cast, ledger = scope.everyone, scope.ledger
        weights = {thing.name: weight_of(ledger, thing) for thing in ledger.histories}
        things = (thing for thing in cast.objects if thing.about != "handout")
        named = {person.name: person for person in cast.characters}
        present, evenings = defaultdict(list), Counter[str]()
        for who, turns in scope.turns.items():
            evenings[who.name] = len({evening.number for evening in turns})
            for evening in turns if who.role == "character" else ():
                present[evening].append(who.name)
        return cls(
            [named[who.name] for who in foremost(scope)],
            evenings,
            dict(present),
            sorted(things, key=lambda thing: weights.get(thing.name, 0)),
            [person for person in cast.characters if person.role == "person"],
            cast.places,
            [thing for thing in cast.objects if thing.about == "handout"],
            {subject.name for subject in ledger.notes},
        )


def foremost(scope: Campaign) -> list[Identity]:
    """List the characters by how much they played. A hero with a sheet outranks a passer-by."""
    characters = (who for who in scope.turns if who.role == "character")
    sheets = scope.ledger.sheets
    return sorted(characters, key=lambda who: not (sheets[who].note and scope.turns[who]))


# What a note says, and where its subject came up.

_MESSAGE = re.compile(r'^@(?:"((?:\\.|[^"\\])*)"|(.+?)) (?:says|acts|narrates|chats|notes): ')


def note_on(scope: Campaign, who: Identity) -> History | None:
    """Find someone's note. It has mentions unless she has a sheet and evenings of her own."""
    note = scope.ledger.notes.get(who)
    is_in_play = scope.ledger.sheets[who].note and who.sessions
    return scope.history_of(who) if note and not is_in_play else note


def passages(text: str) -> Iterator[tuple[str, bool, list[list[str]]]]:
    """Group a note's blocks by their kind and privacy, so that a list or a table is drawn whole."""
    for (kind, is_private), run in groupby(blocks(text), attrgetter("kind", "is_private")):
        yield kind, is_private, [block.cells for block in run]


def retold(mention: str) -> str:
    """Put the words around a name as a reader would have them, and not as the log does."""

    def speaker(found: re.Match[str]) -> str:
        name = found[2] or re.sub(r"\\(.)", r"\1", found[1])
        return "" if name == TABLE else label(name)

    words = without_links(_MESSAGE.sub(speaker, mention).removeprefix("@").replace(" \\ ", " "))
    return re.sub(r"\[\[|\]\]", "", words)  # the excerpt may start or end within a link


# A history as its page shows it: whose account stands, and why.

Place = tuple[str, int]  # a session and a step


@dataclass
class Teller:
    name: str
    accounts: list[Account]

    @property
    def stands(self) -> bool:
        return any(account.true for account in self.accounts)

    @property
    def current(self) -> list[Account]:
        return [account for account in self.accounts if account.true] or self.accounts[-1:]

    @property
    def earlier(self) -> list[Account]:
        return [account for account in self.accounts[:-1] if not account.true]

    @property
    def standing(self) -> str:
        if self.stands:
            return "Stands"
        return "Once stood" if self.accounts[-1].true_during else "Does not stand"


@dataclass
class Turn:
    """One step of the history, and whose accounts stood after it."""

    session: str
    step: int
    arrives: bool = False
    transfers: list[Transfer] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    beliefs: list[Belief] = field(default_factory=list)
    stood: list[str] = field(default_factory=list)
    stands: list[str] = field(default_factory=list)
    change: str | None = None


def tellers(history: History) -> list[Teller]:
    told: dict[str, list[Account]] = defaultdict(list)
    for account in history.accounts:
        told[account.by].append(account)
    return [Teller(name, accounts) for name, accounts in told.items()]


def verdict(history: History) -> str:
    if history.claims and not history.accounts:
        return history.on_the_claims
    standing = list(dict.fromkeys(account.by for account in history.accounts if account.true))
    holders, beliefs = history.holders, history.beliefs
    hold = f"{listed(holders)} {'holds' if len(holders) == 1 else 'hold'} it"
    if history.about == "event":
        believed = beliefs and f"the table believes {beliefs[-1].whom}"
        reason = believed or "the table has not said whom it believes"
        reason += ", who has given none" if believed and not standing else ""
    elif not standing:
        reason = f"{hold}, and {'has' if len(holders) == 1 else 'have'} given none"
        reason = reason if holders else "nobody holds it"
    elif set(standing) <= set(holders):
        reason = hold
    else:
        return f"{_whose(standing)}."
    return f"{_whose(standing)}, because {reason}."


def turns(history: History, sessions: Iterable[str] = ()) -> list[Turn]:
    found: dict[Place, Turn] = {}

    def at(place: Place) -> Turn:
        return found.setdefault(place, Turn(*place))

    if not (history.described_in or any(transfer.source for transfer in history.transfers[:1])):
        at(_place(history)).arrives = history.about != "event"
    for kind in ("transfers", "accounts", "beliefs"):
        for happening in getattr(history, kind):
            getattr(at(_place(happening)), kind).append(happening)
    shifts: dict[Place, list[tuple[bool, int]]] = defaultdict(list)
    for place, rises, number in _shifts(history.accounts):
        at(place)
        shifts[place].append((rises, number))
    order = {session: number for number, session in enumerate(sessions)}
    in_order = sorted(found.values(), key=lambda turn: (order.get(turn.session, 0), turn.step))
    true: dict[int, str] = {}
    for turn in in_order:
        before = dict(true)
        for rises, number in shifts[turn.session, turn.step]:
            if rises:
                true[number] = history.accounts[number].by
            else:
                del true[number]
        turn.stood, turn.stands = (list(dict.fromkeys(held.values())) for held in (before, true))
        if true != before:
            turn.change = _change(turn)
    return in_order


def _shifts(accounts: list[Account]) -> Iterator[tuple[Place, bool, int]]:
    """Yield where each account began (True) and ceased (False) to stand, with its number."""
    for number, account in enumerate(accounts):
        for period in account.true_during:
            yield (period.from_session, period.start), True, number
            if period.until_session is not None and period.end is not None:
                yield (period.until_session, period.end), False, number


def _change(turn: Turn) -> str:
    if set(turn.stands) == set(turn.stood):
        retold = [account.by for account in turn.accounts] or turn.stands
        return f"{listed(retold)}’s new account stands."
    fallen = [f"{name}’s" for name in turn.stood if name not in turn.stands]
    instead = f", in place of {listed(fallen)}" if fallen and turn.stands else ""
    return f"{_whose(turn.stands)} now{instead}."


def _whose(names: list[str]) -> str:
    if len(names) > 1:
        return f"The accounts of {listed(names)} stand together"
    return f"{names[0]}’s account stands" if names else "No account stands"


def _place(happening: History | Transfer | Account | Belief) -> Place:
    return happening.session, happening.step


# A timeline, with a lane for each character.

MOST_LANES = 12


@dataclass
class Lane:
    """A line from a character's first scene to their last, by their places in the timeline."""

    name: str
    first: int
    last: int
    death: int | None = None


@dataclass(frozen=True)
class Timeline:
    scenes: list[tuple[int, Scene]]  # each with its place
    lanes: dict[str, Lane]

    @classmethod
    def of(cls, scope: Campaign, order: Order) -> "Timeline":
        deaths = {who.name: sheet.death for who, sheet in scope.ledger.sheets.items()}
        scenes, lanes = list(enumerate(scope.scenes(order))), dict[str, Lane]()
        for place, scene in scenes:
            for name in scene.characters:
                lane = lanes.setdefault(name, Lane(name, place, place))
                lane.last, death = place, deaths.get(name)
                there = death and death.session == scene.session
                if death and there and scene.step <= death.step <= scene.last_step:
                    lane.death = place
        names = (who.name for who in foremost(scope))
        return cls(scenes, {name: lanes[name] for name in names if name in lanes})

    def lanes_of(self, scenes: Sequence[tuple[int, Scene]]) -> list[Lane]:
        """Choose the lanes of those who are most in these scenes. The foremost come first."""
        seen = Counter(name for _, scene in scenes for name in scene.characters)
        most = set(nlargest(MOST_LANES, filter(seen.get, self.lanes), key=seen.__getitem__))
        return [lane for name, lane in self.lanes.items() if name in most]
