"""What carries over: every session's deeds, folded in order into sheets and histories."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from journal.engine.names import listed, the
from projections.campaign.chronicle import Chronicle
from projections.campaign.counters import Counters
from projections.campaign.histories import History, Place, Transfer
from projections.campaign.identities import Identities, Identity
from projections.lens import Json
from projections.model import deeds as d


@dataclass
class Sheet:
    counters: Counters = field(default_factory=Counters)
    items: list[Identity] = field(default_factory=list)
    ties: dict[tuple[str, int], Json] = field(default_factory=dict)
    changes: list[Json] = field(default_factory=list)
    death: Place | None = None
    latest: dict[str, Json] = field(default_factory=dict)  # the game's own sheet, by session


class Ledger:
    def __init__(self, chronicles: Sequence[Chronicle], identities: Identities) -> None:
        self.sheets: dict[Identity, Sheet] = defaultdict(Sheet)
        self.histories: dict[Identity, History] = {}
        self.warnings: list[Json] = []
        self._identities = identities
        self._titles = {each.session: each.title for each in chronicles}
        self.common: set[Identity] = set()  # things of which there are many alike
        for chronicle in chronicles:
            self._session = chronicle.session
            self._seat(chronicle)
            for deed in chronicle.deeds:
                self._place, self._why = Place(self._session, deed.step, deed.step_id), deed.why
                self._take(deed)
            self._describe(chronicle)
        self.sheets = dict(self.sheets)  # so that no reader adds to it

    def _seat(self, chronicle: Chronicle) -> None:
        for own in chronicle.characters:
            who = self._identities.of("character", self._session, own["name"])
            sheet = self.sheets[who]
            if sheet.death and own["name"] not in chronicle.bystanders:
                text = f"{who.name} died in “{self._titles[sheet.death.session]}”, and is back here"
                self._warn(who, None, f"{text}; if this is another {own['name']}, split the name")
            sheet.latest[self._session] = own
            for character in self._identities.played_by(self._session, own["name"]):
                # The session's own sheet is the player's, and may mix two of her characters.
                blank = {key: type(v)() for key, v in own.items() if isinstance(v, dict | list)}
                theirs = {"id": character.id, "name": character.name, "status": "active"}
                theirs |= blank if len(who.characters) > 1 else {}
                self.sheets[character].latest.setdefault(self._session, own | theirs)

    def _describe(self, chronicle: Chronicle) -> None:
        """The first description is kept."""
        for own in chronicle.histories:
            thing = self._identities.meant(
                "object", self._session, own["also_called"] or own["name"]
            )
            if thing and (history := self.histories.get(thing)):
                history.description = history.description or own["description"]

    def _take(self, deed: d.Deed) -> None:
        match deed:
            case d.Counted():
                self._count(deed)
            case d.Passed():
                self._pass(deed)
            case d.Appeared(thing, status, brought_by):
                history = self._history(thing)
                history.brought_by = history.brought_by or brought_by
                if history.holders:
                    self._pass(d.Passed(thing, (), (), status, "a new game", **_at(deed)))
                history.status = status
            case d.Told(by, subject, about, text):
                is_new = self._thing(subject) not in self.histories
                history = self._history(subject)
                history.about = about if is_new else history.about
                history.tell(self._place, self._who(by).name, text)
            case d.Believed(whom, subject):
                if self._thing(subject) not in self.histories:
                    self._history(subject).about = "event"
                self._history(subject).believe(self._place, self._who(whom).name)
            case d.Tied():
                self._tie(deed)
            case d.Died(name):
                self.sheets[who := self._who(name)].death = self._place
                self._change(who, f"{who.name} dies", "status", "active", "dead")
            case d.Noted(name, text, what, before, after):
                self._change(self._who(name), text, what, before, after)

    def _count(self, deed: d.Counted) -> None:
        who = self._who(deed.who)
        shown, before, after = self.sheets[who].counters.count(
            deed.counter, deed.amount, sets=deed.sets
        )
        if not deed.sets and deed.amount < 0 and after < 0:
            spent = f"{who.name} spends {-deed.amount} {deed.counter}"
            self._warn(who, deed.step, f"{spent}, and carried only {max(before, 0)}")
        self._change(who, f"{who.name}'s {shown}: {before} → {after}", shown, before, after)

    def _pass(self, deed: d.Passed) -> None:
        thing, history = self._thing(deed.thing), self._history(deed.thing)
        history.about = "object"
        givers, holders = ([self._who(n) for n in side] for side in (deed.givers, deed.holders))
        had = [self._identities.find(name, "character") for name in history.holders]
        if deed.common:
            self.common.add(thing)
        if thing in self.common:
            losers = [each for each in givers if each in had and deed.reason != "taking"]
        else:
            losers = had
            for giver in givers if had and deed.reason in ("gift", "loss") else ():
                if giver not in had:
                    held = f"{listed(history.holders)} held it"
                    self._warn(
                        giver, deed.step, f"{giver.name} parts with {the(thing.name)}, but {held}"
                    )
        for who in losers:
            self.sheets[who].items.remove(thing)
        for who in dict.fromkeys(holders):
            self.sheets[who].items.append(thing)
        kept_by = [
            who.name for who in had if who not in holders and thing in self.sheets[who].items
        ]
        # Someone who takes a thing again may have first got it out of the viewer's sight.
        givers = losers or [who for who in givers if who in had or who not in holders]
        how = deed.status, deed.reason, deed.words
        history.pass_to(Transfer(*self._place, _names(givers), _names(holders), *how), kept_by)
        self._tell_of_passing(thing, givers, holders, deed.reason == "gift")

    def _tell_of_passing(
        self, thing: Identity, givers: list[Identity], holders: list[Identity], is_gift: bool
    ) -> None:
        gone, come = (
            [g for g in givers if g not in holders],
            [h for h in holders if h not in givers],
        )
        to = f" to {listed(_names(holders))}" * bool(holders)
        source, verb = f" from {listed(_names(gone))}" * bool(gone), "gives" if is_gift else "loses"
        for who in gone:
            self._change(
                who, f"{who.name} {verb} {the(thing.name)}{to}", "items", thing.name, None, thing
            )
        for who in come:
            self._change(
                who, f"{who.name} gets {the(thing.name)}{source}", "items", None, thing.name, thing
            )

    def _tie(self, deed: d.Tied) -> None:
        between = list(dict.fromkeys(map(self._who, deed.between)))
        views = [{"by": self._who(by).name, "text": text} for by, text in deed.views if text]
        for who in between:
            others = [each.name for each in between if each is not who]
            ties, key = self.sheets[who].ties, (self._session, deed.tie)
            if ties.get(key, {}).get("with") != others:
                text = f"{who.name} has a {deed.kind} with {listed(others)}"
                self._change(who, text, "ties", None, others)
            where = {"session": self._session, "step": ties.get(key, {}).get("step", deed.step)}
            ties[key] = {"kind": deed.kind, "with": others, "views": views, **where}

    def _who(self, name: str) -> Identity:
        return self._identities.speaker(self._session, name, self._place.step)

    def _thing(self, name: str) -> Identity:
        return self._identities.of("object", self._session, name)

    def _history(self, name: str) -> History:
        thing = self._thing(name)
        if thing not in self.histories:
            history = History(thing.id, thing.name, "unowned", *self._place[:2])
            history.also_called = next(iter(thing.also_called), None)
            self.histories[thing] = history
        return self.histories[thing]

    def _change(
        self,
        who: Identity,
        text: str,
        what: str,
        before: object,
        after: object,
        thing: Identity | None = None,
    ) -> None:
        session, step, step_id = self._place
        self.sheets[who].changes.append(
            {
                "session": session,
                "step": step,
                "step_id": step_id,
                "why": self._why,
                "text": text,
                "field": what,
                "before": before,
                "after": after,
                "characters": [who.id],
                "memento": thing and thing.id,
            }
        )

    def _warn(self, who: Identity, step: int | None, message: str) -> None:
        place = {"session": self._session, "title": self._titles[self._session], "step": step}
        self.warnings.append({**place, "character": who.name, "message": message})


def carry_alike(one: Chronicle, other: Chronicle) -> bool:
    """Whether two that name alike also hand on the same."""
    parts = attrgetter("deeds", "characters", "histories")
    return one is other or parts(one) == parts(other)


def _names(identities: list[Identity]) -> list[str]:
    return [each.name for each in identities]


def _at(deed: d.Deed) -> d.Place:
    return d.Place(step=deed.step, step_id=deed.step_id, why=deed.why)
