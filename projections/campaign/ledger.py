"""What carries over: every session's facts, folded in order into sheets and histories."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from journal.engine.names import listed, the
from projections.campaign.cast import Identities, Identity
from projections.campaign.summary import SessionSummary
from projections.lens import Json
from projections.model import facts as d
from projections.model.facts import Counters
from projections.model.history import History, Place, Said, ThingFact, thing_of


class SheetChange(Place):
    why: str  # the move
    text: str
    field: str | None
    before: Any
    after: Any
    characters: list[str]
    memento: str | None


class Tie(Struct, rename={"others": "with"}):
    kind: Literal["bond", "rivalry"]
    others: list[str]
    views: list[Said]
    session: str
    step: int


class CampaignWarning(Struct):
    session: str
    title: str
    step: int | None
    character: str
    message: str


@dataclass
class Sheet:
    counters: Counters = field(default_factory=Counters)
    items: list[Identity] = field(default_factory=list)
    ties: dict[tuple[str, int], Tie] = field(default_factory=dict)
    changes: list[SheetChange] = field(default_factory=list)
    counts: list[SheetChange] = field(default_factory=list)  # the changes that are to counters
    death: Place | None = None
    latest: dict[str, Json] = field(default_factory=dict)  # the game's own sheet, by session


class Ledger:
    def __init__(self, summaries: Sequence[SessionSummary], identities: Identities) -> None:
        self.sheets: dict[Identity, Sheet] = defaultdict(Sheet)
        self.histories: dict[Identity, History] = {}
        self.warnings: list[CampaignWarning] = []
        self._identities = identities
        self._titles = {summary.session: summary.title for summary in summaries}
        self.common: set[Identity] = set()  # things of which there are many alike
        for summary in summaries:
            self._session = summary.session
            self._seat(summary)
            for fact in summary.facts:
                self._place, self._why = Place(self._session, fact.step, fact.step_id), fact.why
                self._take(fact)
        self.sheets = dict(self.sheets)  # so that no reader adds to it

    def _seat(self, summary: SessionSummary) -> None:
        for own in summary.characters:
            who = self._identities.of("character", self._session, own["name"])
            sheet = self.sheets[who]
            if sheet.death and own["name"] not in summary.bystanders:
                text = f"{who.name} died in “{self._titles[sheet.death.session]}”, and is back here"
                self._warn(who, None, f"{text}; if this is another {own['name']}, split the name")
            sheet.latest[self._session] = own
            for character in self._identities.played_by(self._session, own["name"]):
                # The session's own sheet is the player's, and may mix two of her characters.
                blank = {key: type(v)() for key, v in own.items() if isinstance(v, dict | list)}
                theirs: Json = {"id": character.id, "name": character.name, "status": "active"}
                theirs |= blank if len(who.characters) > 1 else {}
                self.sheets[character].latest.setdefault(self._session, own | theirs)

    def _take(self, fact: d.Fact) -> None:
        match fact:
            case d.Counted():
                self._count(fact)
            case d.Appeared() | d.Passed() | d.Told() | d.Believed():
                self._follow(fact)
            case d.Tied():
                self._tie(fact)
            case d.Died(name):
                self.sheets[who := self._who(name)].death = self._place
                self._change(who, f"{who.name} dies", "status", "active", "dead")
            case d.Noted(name, text, what, before, after):
                self._change(self._who(name), text, what, before, after)

    def _count(self, fact: d.Counted) -> None:
        who = self._who(fact.who)
        shown, before, after = self.sheets[who].counters.count(
            fact.counter, fact.amount, sets=fact.sets
        )
        if not fact.sets and fact.amount < 0 and after < 0:
            spent = f"{who.name} spends {-fact.amount} {fact.counter}"
            self._warn(who, fact.step, f"{spent}, and carried only {max(before, 0)}")
        self._change(who, f"{who.name}'s {shown}: {before} → {after}", shown, before, after)
        self.sheets[who].counts.append(self.sheets[who].changes[-1])

    def _follow(self, fact: ThingFact) -> None:
        """Add a fact to a thing's history, and move the thing between sheets."""
        thing = self._identities.of("object", self._session, thing_of(fact))
        if thing not in self.histories:
            self.histories[thing] = History.begun(thing.name, self._session, fact)
            kind = fact.kind if isinstance(fact, d.Appeared) else None
            self.histories[thing].also_called = next(iter(thing.also_called), kind)
        history = self.histories[thing]
        had, transfers = history.holders, len(history.transfers)
        losers = history.add(self._session, fact, lambda name: self._who(name).name)
        if len(history.transfers) == transfers:
            return
        transfer = history.transfers[-1]
        if history.is_common:
            self.common.add(thing)
        elif had and isinstance(fact, d.Passed) and fact.reason in ("gift", "loss"):
            for giver in (who for who in map(self._who, fact.givers) if who.name not in had):
                parting = f"{giver.name} parts with {the(thing.name)}"
                self._warn(giver, fact.step, f"{parting}, but {listed(had)} held it")
        givers, holders = self._people(transfer.givers), self._people(transfer.holders)
        for who in self._people(losers):
            self.sheets[who].items.remove(thing)
        for who in dict.fromkeys(holders):
            self.sheets[who].items.append(thing)
        self._tell_of_passing(thing, givers, holders, transfer.reason == "gift")

    def _tell_of_passing(
        self, thing: Identity, givers: list[Identity], holders: list[Identity], is_gift: bool
    ) -> None:
        gone = [who for who in givers if who not in holders]
        come = [who for who in holders if who not in givers]
        to = f" to {listed(_names(holders))}" if holders else ""
        source = f" from {listed(_names(gone))}" if gone else ""
        verb = "gives" if is_gift else "loses"
        for who in gone:
            self._change(
                who, f"{who.name} {verb} {the(thing.name)}{to}", "items", thing.name, None, thing
            )
        for who in come:
            self._change(
                who, f"{who.name} gets {the(thing.name)}{source}", "items", None, thing.name, thing
            )

    def _tie(self, fact: d.Tied) -> None:
        between = list(dict.fromkeys(map(self._who, fact.between)))
        views = [Said(self._who(by).name, text) for by, text in fact.views if text]
        for who in between:
            others = [other.name for other in between if other is not who]
            ties, key = self.sheets[who].ties, (self._session, fact.tie)
            was = ties.get(key)
            if not was or was.others != others:
                text = f"{who.name} has a {fact.kind} with {listed(others)}"
                self._change(who, text, "ties", None, others)
            ties[key] = Tie(fact.kind, others, views, self._session, was.step if was else fact.step)

    def _who(self, name: str) -> Identity:
        return self._identities.speaker(self._session, name, self._place.step)

    def _people(self, shown: list[str]) -> list[Identity]:
        return [self._identities.find(name, "character") for name in shown]

    def _change(
        self,
        who: Identity,
        text: str,
        what: str,
        before: object,
        after: object,
        thing: Identity | None = None,
    ) -> None:
        change = SheetChange(
            **asdict(self._place),
            why=self._why,
            text=text,
            field=what,
            before=before,
            after=after,
            characters=[who.id],
            memento=thing.id if thing else None,
        )
        self.sheets[who].changes.append(change)

    def _warn(self, who: Identity, step: int | None, message: str) -> None:
        title = self._titles[self._session]
        self.warnings.append(CampaignWarning(self._session, title, step, who.name, message))


def carry_alike(one: SessionSummary, other: SessionSummary) -> bool:
    """Whether two summaries with the same names also make the same ledger."""
    parts = attrgetter("facts", "characters")
    return one is other or parts(one) == parts(other)


def _names(identities: list[Identity]) -> list[str]:
    return [who.name for who in identities]
