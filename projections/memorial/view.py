"""What the record knows of one character, arranged to be remembered.

Her numbers and belongings are the scope's. Her words are always those that could be published:
nothing private, no table talk, and nothing that was cut from a book.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import NamedTuple

from journal import Archive, Replay
from journal.engine.names import SPECTATOR, listed
from journal.engine.step import Step, split_source
from journal.plurals import plural
from projections.campaign.belongings import Weight, weighed
from projections.campaign.cast import Identity
from projections.campaign.evenings import SessionEvening
from projections.campaign.ledger import SheetChange
from projections.campaign.scope import Campaign
from projections.games import LENSES, PLAIN
from projections.indexes.summary import SessionSummary
from projections.manuscript.published import published_replay
from projections.memorial.chart import VITALS, Chart, chart_of
from projections.memorial.luck import Luck, Rolled, luck_in
from projections.memorial.words import Message, Said, StepSaying, Worth
from projections.model.evenings import day_of, in_brief
from projections.model.facts import Told
from projections.model.history import Source
from projections.model.presence import Roll
from projections.model.text import excerpt, one_line, story_text
from projections.session.views import told
from projections.story.turns import plain

_NEARBY = 6  # sayings, among which the worthiest counts as the first or the last
_SOUGHT_IN = 5  # evenings at each end, so that a silent character does not cost the whole record
_BEST_LENGTH = 90  # characters
_MOST_DOINGS = 4
_MOST_DICE = 6
_WORD = re.compile(r"\w+")
_FOREMOST = ("level", *VITALS)


class Number(NamedTuple):
    name: str
    value: int
    most: int | None
    source: Source | None  # unless a move last changed it

    @property
    def shown(self) -> str:
        return f"{self.value:,}" + ("" if self.most is None else f"/{self.most:,}")


class Carried(NamedTuple):
    thing: Identity
    number: int
    weight: Weight
    source: Source | None  # unless a move gave it to her

    @property
    def matters(self) -> bool:
        return self.weight <= Weight.SINGULAR

    @property
    def shown(self) -> str:
        return self.thing.name + (f" ×{self.number:,}" if self.number > 1 else "")


@dataclass(eq=False)
class Evening:
    """An evening in which she took part."""

    recorded: SessionEvening
    steps: list[int] = field(default_factory=list)  # her own
    rolls: list[Roll] = field(default_factory=list)
    deeds: list[str] = field(default_factory=list)

    @property
    def summary(self) -> SessionSummary:
        return self.recorded.summary

    @property
    def session(self) -> str:
        return self.recorded.session

    @property
    def name(self) -> str:
        return self.recorded.name

    @property
    def day(self) -> str | None:
        return self.recorded.day

    @property
    def span(self) -> range:
        """All of the evening's steps."""
        return self.recorded.steps

    @property
    def first_step(self) -> int:
        return min([*self.steps[:1], *(roll.step for roll in self.rolls[:1])] or [self.span.start])

    @property
    def doings(self) -> str:
        """Name the first few scenes in which she has a step, and what became of her."""
        scenes = [
            f"“{excerpt(plain(scene.title))}”"
            for scene in self.summary.scenes
            if scene.kind != "evening"
            and bisect_left(self.steps, scene.step) < bisect_right(self.steps, scene.last_step)
        ]
        scenes = list(dict.fromkeys(scenes))
        if more := len(scenes[_MOST_DOINGS:]):
            scenes[_MOST_DOINGS:] = [plural(more, "other scene")]
        said = [f"In {listed(scenes)}"] if scenes else []
        return " ".join(f"{sentence}." for sentence in [*said, *self.deeds[-_MOST_DOINGS:]])

    @property
    def tally(self) -> str:
        turns = len(set(self.steps).difference(roll.step for roll in self.rolls))
        counts = (turns, "turn"), (len(self.rolls), "roll")
        return " and ".join(plural(count, what) for count, what in counts if count)


class Quote(NamedTuple):
    text: str
    worth: Worth
    evening: Evening
    step: int


class Throw(NamedTuple):
    label: str
    roll: Roll
    purpose: str
    evening: Evening

    @property
    def score(self) -> int:
        faces = (die.face or 0 for die in self.roll.dice if not die.dropped)
        return sum(faces) if self.roll.total is None else self.roll.total

    @property
    def fall(self) -> str:
        """The formula, and how the dice that counted fell."""
        faces = [str(die.face) for die in self.roll.dice if die.face and not die.dropped]
        formula = excerpt(self.roll.formula, 30)
        return f"{listed(faces)} on {formula}" if 0 < len(faces) <= _MOST_DICE else formula


class Death(NamedTuple):
    evening: Evening
    step: int
    words: str

    @property
    def told(self) -> str:
        name, day = self.evening.name, self.evening.day
        when = [f"in {name}"] * (name != day) + [f"on {day}"] * bool(day)
        return f"Died {', '.join(when)}"


@dataclass(frozen=True)
class Life:
    """All that depends on the scope alone, and so can be kept with it."""

    evenings: list[Evening]
    luck: Luck | None

    @classmethod
    def of(cls, scope: Campaign, who: Identity) -> "Life":
        changes = defaultdict(list)
        for change in scope.ledger.sheets[who].changes:
            if not change.source and change.field in ("items", "ties", "status"):
                changes[change.session].append(change)
        runs: dict[str, list[tuple[str, range | None]]] = defaultdict(list)
        for session, names in who.names.items():
            runs[session] += ((name, None) for name in names)
        for session, name, steps in scope.identities.turns_as(who):
            runs[session].append((name, steps))
        own = {
            evening.recorded: evening
            for session in scope.titles
            if session in runs or session in changes
            for evening in _evenings(scope.evenings.of(session), runs[session], changes[session])
        }
        evenings = [own[evening] for evening in scope.evenings if evening in own]
        # After her death, what becomes of her things is no evening of hers.
        if death := scope.ledger.sheets[who].death:
            last = (e for e in evenings if e.session == death.session and death.step in e.span)
            if end := next(last, None):
                after = evenings.index(end) + 1
                evenings[after:] = [e for e in evenings[after:] if e.steps or e.rolls]
        rolls = [(evening.session, roll) for evening in evenings for roll in evening.rolls]
        return cls(evenings, luck_in(rolls) if who.role == "character" else None)


def _evenings(
    recorded: list[SessionEvening], runs: list[tuple[str, range | None]], changes: list[SheetChange]
) -> list[Evening]:
    """`runs` has each name that she goes by, with the steps in which it is hers if not all are."""
    summary, starts = recorded[0].summary, [own.steps.start for own in recorded]
    evenings = list(map(Evening, recorded))

    def at(step: int) -> Evening:
        return evenings[max(bisect_right(starts, step) - 1, 0)]

    for name, run in runs:
        if presence := summary.presence.get(name):
            for step in (step for step in presence.steps if run is None or step in run):
                at(step).steps.append(step)
            for roll in (roll for roll in presence.rolls if run is None or roll.step in run):
                at(roll.step).rolls.append(roll)
    for change in changes:
        at(change.step).deeds.append(change.text)
    for evening in evenings:
        evening.steps = sorted(set(evening.steps))
    return [evening for evening in evenings if evening.steps or evening.rolls or evening.deeds]


class Memorial:
    """Make one for each use, since an edit to a book changes her words and not the scope."""

    def __init__(self, archive: Archive, scope: Campaign, who: Identity) -> None:
        self._archive, self._scope, self._who = archive, scope, who
        self.sheet = scope.sheet_of(who)
        last = scope.summaries[-1]
        key = "life", who.name, scope.is_session, last.session, last.public
        life: Life = archive.views.get(key, [scope], lambda: Life.of(scope, who))
        self.evenings, self._luck = life.evenings, life.luck
        self._replays: dict[str, Replay] = {}

    @property
    def span(self) -> str:
        """How many evenings she had, and when."""
        return in_brief([own.recorded.played for own in self.evenings]) if self.evenings else ""

    # What she had.

    @cached_property
    def numbers(self) -> list[Number]:
        """Her level and health come first, and a maximum is shown with its number."""
        counters = self.sheet.counters
        sources = {change.field: self._source_of(change) for change in self.sheet.changes}
        numbers = [
            Number(name, value, counters.get(f"maximum {name}"), sources.get(name))
            for name, value in counters.items()
            if not (name.startswith("maximum ") and name.removeprefix("maximum ") in counters)
        ]
        return sorted(numbers, key=lambda number: number.name.casefold() not in _FOREMOST)

    @cached_property
    def belongings(self) -> list[Carried]:
        """What matters comes first."""
        counts = {own.name: own.count for own in self.sheet.belongings}
        sources = {change.memento: self._source_of(change) for change in self.sheet.changes}
        return [
            Carried(thing, counts[thing.name], weight, sources.get(thing.id))
            for thing, weight in weighed(self._scope.ledger, self._who).items()
        ]

    @cached_property
    def chart(self) -> Chart | None:
        games = dict.fromkeys(evening.summary.entry["game"] for evening in reversed(self.evenings))
        vitals = (LENSES.get(game, PLAIN).vital for game in games)
        return chart_of(self.sheet.changes, self.sheet.counters, vitals)

    def _source_of(self, change: SheetChange) -> Source | None:
        """Credit a world's change to its latest copy that changed anything, where it still held."""
        return self._latest_copies[change.source.world] if change.source else None

    @cached_property
    def _latest_copies(self) -> dict[str, Source]:
        return {c.source.world: c.source for c in self.sheet.changes if c.source}

    def ends_of(self, chart: Chart) -> list[str]:
        """Say when a chart starts and, if that is another day, when it ends."""
        ends = (
            day_of(end.source.at[:10])
            if end.source
            else self._evening_at(end.session, end.step).name
            for end in (chart.first, chart.last)
        )
        return list(dict.fromkeys(ends))

    def reason_for(self, changes: Sequence[SheetChange]) -> str:
        """Tell the step behind some changes as a replay does, unless they say as much."""
        first = changes[0]
        if first.source:
            return f"From {source_in_words(first.source)}"
        evening = self._evening_at(first.session, first.step)
        replay = self._replay(evening.summary)
        if not (first.step and replay.steps[first.step - 1].text):
            return ""
        step = told(replay, next(replay.moments(first.step - 1)))
        deed = one_line(f"{step.speaker} {step.caption.does} {step.caption.card}")
        known = _WORD.findall(" ".join(change.text for change in changes))
        # In a game without seats, the change is all that there is to the move.
        is_new = evening.summary.seated and set(_WORD.findall(deed)).difference(known, ["the"])
        said = [deed if is_new else "", self._plain_words(evening, first.step)]
        return excerpt(": ".join(filter(None, said)), 140)

    # How the dice fell.

    @cached_property
    def throws(self) -> list[Throw]:
        """Her best roll and her worst, or the one roll if there is nothing to choose."""
        if not (luck := self._luck):
            return []
        if luck.best is luck.worst:
            return [self._throw("A roll", luck.best)]
        high, low = ("Best", "Worst") if luck.is_higher_better else ("Highest", "Lowest")
        return [self._throw(f"{high} roll", luck.best), self._throw(f"{low} roll", luck.worst)]

    @property
    def fortune(self) -> str:
        """Say how her usual die fell."""
        luck = self._luck
        if not (luck and luck.sides and (count := luck.faces.total()) >= luck.sides):
            return ""
        mean = sum(face * times for face, times in luck.faces.items()) / count
        ends = (f"{face} {_came_up(luck.faces[face])}" for face in (luck.sides, 1))
        return f"In {count:,} throws of a d{luck.sides}, averaging {mean:.1f}, {listed([*ends])}."

    def _throw(self, label: str, rolled: Rolled) -> Throw:
        session, roll = rolled
        evening = self._evening_at(session, roll.step)
        return Throw(label, roll, excerpt(self._plain_words(evening, roll.step), 70), evening)

    # Her words, and her end.

    @cached_property
    def death(self) -> Death | None:
        if not (place := self.sheet.death):
            return None
        evening = self._evening_at(place.session, place.step)
        return Death(evening, place.step, excerpt(self._plain_words(evening, place.step), 300))

    @property
    def words(self) -> list[tuple[str, Quote]]:
        """Her first words and her last, each under its label."""
        last = "Latest words" if self.sheet.status in ("active", "away") else "Last words"
        both = ("First words", self.first_words), (last, self.last_words)
        return [(label, quote) for label, quote in both if quote]

    @cached_property
    def first_words(self) -> Quote | None:
        return _worthiest(
            _quotes(evening, self._said(evening)) for evening in self._lived[:_SOUGHT_IN]
        )

    @cached_property
    def last_words(self) -> Quote | None:
        """The very last that she said before she died, as in her book, or a good late saying."""
        first, evenings = self.first_words, reversed(self._lived[-_SOUGHT_IN:])
        if self.death:
            dying = (_quotes(e, self._said(e).backwards_from_death()) for e in evenings)
            last = next(chain.from_iterable(dying), None)
            return None if last == first else last
        latest = (_quotes(evening, reversed(self._said(evening))) for evening in evenings)
        return _worthiest(takewhile(lambda quote: quote != first, said) for said in latest)

    def said_on(self, evening: Evening) -> Quote | None:
        """Choose something that she said that evening, besides her first and last words."""
        shown = self.first_words, self.last_words
        likeliest = _quotes(evening, self._said(evening).likeliest(_BEST_LENGTH))
        return min(
            (quote for quote in likeliest if quote not in shown),
            key=lambda quote: (quote.worth, abs(len(quote.text) - _BEST_LENGTH)),
            default=None,
        )

    @cached_property
    def _lived(self) -> list[Evening]:
        spoken = [evening for evening in self.evenings if evening.steps]
        if not ((death := self.death) and death.evening in self.evenings):
            return spoken
        later = set(self.evenings[self.evenings.index(death.evening) + 1 :])
        return [evening for evening in spoken if evening not in later]

    def _said(self, evening: Evening) -> Said:
        if self._who.role != "character":
            return Said((), ())
        replay, key = self._replay(evening.summary), ("said", id(evening))

        def said() -> Said:
            own = self._messages(evening, replay)
            in_character = (m for m in own if self._players.isdisjoint(_WORD.findall(m.words)))
            return Said(list(in_character), self._names)

        return self._archive.views.get(key, [evening, replay.steps], said, len(evening.steps))

    def _messages(self, evening: Evening, replay: Replay) -> Iterator[Message]:
        death, own = self.death, set(evening.steps)
        stop = death.step + 1 if death and death.evening is evening else evening.span.stop
        accounts = {fact.step for fact in evening.summary.facts if isinstance(fact, Told)}
        for number in range(evening.span.start, stop):
            step = replay.steps[number - 1]
            if number in own:
                kind = replay.game.kind_of(step)
                is_speech = kind == "speech" or (number in accounts and not step.rests_on)
                if is_speech or kind == "action":
                    yield Message(number, split_source(step.words)[0], is_speech)
            elif not step.line and ": " in step.words:
                yield from (Message(number, words, True) for words in self._lines_in(step))

    def _lines_in(self, step: Step) -> list[str]:
        """Find what prose gives her to say, as in "Odo: Not yet."."""
        lines = (line.partition(": ") for line in story_text(step.words).split("\n"))
        return [said for name, _, said in lines if name in self._names and said]

    @cached_property
    def _names(self) -> set[str]:
        names = (self._who.name, *self._who.also_called)
        firsts = (name.split()[0] for name in names)
        return {*names, *(first for first in firsts if first.casefold() not in ("the", "a", "i"))}

    @cached_property
    def _players(self) -> set[str]:
        """The real people's first names. Whoever says one is talking to the table."""

        def first_names(*roles: str) -> set[str]:
            named = (who.name for who in self._scope.ledger.sheets if who.role in roles)
            return {word.title() for name in named for word in _WORD.findall(name)[:1] if word[2:]}

        return first_names("player", "game master") - first_names("character", "person") - {"The"}

    def _plain_words(self, evening: Evening, step: int) -> str:
        words = split_source(self._replay(evening.summary).steps[step - 1].words)[0]
        return "" if "||" in words else plain(story_text(words).replace("\\\n", "\n"))

    def _evening_at(self, session: str, step: int) -> Evening:
        own = (e for e in self.evenings if e.session == session and step in e.span)
        return next(own, None) or Evening(self._scope.evenings.at(session, step))

    def _replay(self, summary: SessionSummary) -> Replay:
        if summary.session not in self._replays:
            replay = summary.replay
            if not (replay and summary.public):
                session = self._archive.session(summary.session, salvage=True)
                replay = session.replay(summary.entry["revision"], SPECTATOR)
            self._replays[summary.session] = published_replay(self._archive, replay)
        return self._replays[summary.session]


def _quotes(evening: Evening, said: Iterable[StepSaying]) -> Iterator[Quote]:
    return (Quote(saying.text, saying.worth, evening, step) for step, saying in said)


def _worthiest(evenings: Iterable[Iterable[Quote]]) -> Quote | None:
    """Take the worthiest of the nearest quotations, in the nearest evening that has any."""
    nearest = (list(islice(said, _NEARBY)) for said in evenings)
    return min(next(filter(None, nearest), []), key=lambda quote: quote.worth, default=None)


def credit(facts: Sequence[Number] | Sequence[Carried]) -> str:
    """Say where these facts came from, if a world gave any."""
    sources = dict.fromkeys(fact.source for fact in facts)
    worlds = [source_in_words(source) for source in sources if source]
    named = ["play"] * (None in sources) + worlds
    return f"From {', and from '.join(named)}." if worlds else ""


def source_in_words(source: Source) -> str:
    when = f"{'as of' if source.dated else 'imported on'} {day_of(source.at[:10])}"
    return f"“{source.title}” in {source.program}, {when}"


def _came_up(count: int) -> str:
    times = {1: "once", 2: "twice"}.get(count, f"{count:,} times")
    return f"came up {times}" if count else "never came up"
