"""The passages that tell of each Kalma move, and the notes in their margins."""

from collections.abc import Iterator, Sequence

from journal.engine.decider import Event
from journal.engine.names import listed
from journal.engine.table.events import BreachFlagged, DoubtRaised, HouseRuleMade, TableEvent
from journal.games.kalma import events as e
from journal.games.kalma.state import KalmaTable
from journal.session.replay import Moment, Replay
from projections.model.text import capitalised, closed, in_quotes, literal, story_text
from projections.model.words import holds_words
from projections.story.afterword import has_account
from projections.story.chapters import Paragraphs
from projections.story.document import Passage
from projections.story.english import (
    PRONOUNS,
    Shape,
    Voice,
    Wordings,
    in_first_person,
    mentions,
    names,
    people,
    run_on,
    shape,
    tells_of,
    thing,
)

# Every sentence that we add to a Kalma story. Each says only what an event says.

# The roles are part of passages' keys, which stored edits refer to, so never rename one.
WORDINGS: Wordings = {
    # It came before play, so it is in the past whatever the story's tense.
    "first-theft": {
        "first stole": "{name} first stole breath{victim}.",
        "first stole unnamed": "This is how {name} first stole breath.",
        "I first stole": "I first stole breath{victim}.",
    },
    "scene": {
        "opens bare": "{name} [spends|spent] a breath.",
        "opens theft": "{name} [sets|set] out to steal breath.",
        "opens final": "The time [has|had] come for {name}'s last act.",
        "opens death": "{name} [breathes|breathed] out for the last time.",
        "opens ordinary": "{name} [spends|spent] a breath on {thing}.",
    },
    "intent": {
        "wants to": "{name} [wants|wanted] {wish}",
        "wants": "{name} [wants|wanted] {wish}",
        "wishes": "What {name} [wants|wanted] [is|was] this: {wish}",
    },
    "check": {
        "succeeds": "{name} [succeeds|succeeded].",
        "fails": "{name} [fails|failed].",
        "succeeds next": "{name} [tries|tried] again, and [succeeds|succeeded].",
        "fails next": "{name} [tries|tried] again, and [fails|failed].",
        "unknown": "Nobody recorded how it went for {name}.",
        "prevails": "{name} [gets|got] the better of {other}.",
        "both succeed": "{one} and {other} [contend|contended], and neither [gives|gave] way.",
        "both fail": "{one} and {other} [contend|contended], and both [fail|failed].",
    },
    "part": {
        "helps": "{name} [tries|tried] to help.",
        "opposed": "{other} [stands|stood] in the way.",
    },
    "stance": {"loses stance": "{name} [will|would] never be {stance} again."},
    "memento": {
        "wins": "{name} [wins|won] {thing}.",
        "takes": "{name} [wins|won] {thing} from {other}.",
        "share": "{both} now [hold|held] {thing} between them.",
        "is given": "{both} [gets|got] {thing}.",
        "is released": "Nobody [holds|held] {thing} any longer.",
        "misses": "{name} [fails|failed] to win {thing}.",
        "keeps": "{name} [keeps|kept] {thing}.",
        "nobody wins": "Nobody [wins|won] {thing}.",
        "are given": "{both} [get|got] {thing}.",
    },
    "account": {
        "tells": "Of {thing}, {name} [says|said], {account}",
        "tells too": "{name} [says|said], {account}",
        "retells": "{name} [tells|told] another story of {thing}: {account}",
        "retells too": "{name} [tells|told] the story differently: {account}",
    },
    "theft": {
        "steals": "{name} [steals|stole] breath{victim}.",
        "steals anyway": "{name} [steals|stole] breath{victim} all the same.",
    },
    "sacrifice": {"sacrifices": "{name} [gives|gave] up {thing} for breath."},
    "ending": {
        "fulfilled": "So {name}'s last wish [is|was] fulfilled.",
        "failed": "{name} [has come|came] as far as the last act, and failed.",
        "failed and died": "{name} [has failed|failed] in the last act, and [is|was] dead.",
        "died": "{name} [has died|died] with {his} last wish unfulfilled.",
        "died without a wish": "{name} [is|was] dead.",
        "died after all": "{name} [is|was] dead, with the last wish fulfilled.",
        "goes on": "{name}'s story is still being played, with {breath}.",
        "away": "{name}'s story breaks off here, unfinished, with {breath}.",
        "stopped": "The game ended here, and {name}'s story with it, unfinished.",
        "all stopped": "The game ended here, leaving the stories of {both} unfinished.",
    },
}


# Dice and breath, in few enough words for a narrow margin.

_RESULTS = {True: "succeeded", False: "failed", None: "result unknown"}


def notes(replay: Replay, moment: Moment, hero: str | None) -> Iterator[str]:
    """Yield a step's margin notes. Each names its character, unless it is a count of the hero's."""
    rolls: dict[str, str] = {}
    for event, before, after in replay.event_by_event(moment):
        match event:
            case e.DiceRolled(name, "check"):
                rolls[name] = _rolled(event)
                continue
            case e.CheckResolved(name, trait, succeeded):
                against = trait and f"{trait} {_value(before, name, trait)}"
                roll = rolls.pop(name, "")
                result = "" if roll and succeeded else _RESULTS[succeeded]
                yield f"{name}: {', '.join(filter(None, (against, roll, result)))}"
                continue
            case e.KalmaShared(players):
                yield f"kalma shared by {listed(players)}"
                continue
            case e.DiceRolled(name) if roll := _rolled(event):
                note = f"theft, {roll}"
            case e.BreathTaken(name) | e.BreathRegained(name):
                note = _shift(before, after, name, "breath")
            case e.TraitWorsened(name, trait):
                note = _shift(before, after, name, trait)
            case e.ValueSet(name, what):
                note = f"{_shift(before, after, name, what)}, by ruling"
            case e.StanceBought(name, stance):
                note = stance
            case e.StanceLost(name, stance):
                note = f"never again {stance}"
            case e.GoalNeared(name):
                note = "near the goal"
            case _:
                continue
        yield note if name == hero else f"{name}: {note}"


def _rolled(roll: e.DiceRolled) -> str:
    if any(roll.faces):
        return "rolled " + "+".join(str(face or "?") for face in roll.faces)
    return "" if roll.total is None else f"rolled {roll.total}"


def _shift(before: KalmaTable, after: KalmaTable, name: str, what: str) -> str:
    return f"{what} {_value(before, name, what)} → {_value(after, name, what)}"


def _value(table: KalmaTable, name: str, what: str) -> str:
    character = table.characters[name]
    values = {"breath": character.breath} | {str(k): v for k, v in character.traits.items()}
    return f"{values[what]}?" if what in table.uncertain(name) else str(values[what])


# One stretch of a Kalma game, as paragraphs.

_IN_THE_OPENING = (e.CharacterCreated, e.FlawNamed, e.GoalNamed, e.FirstTheftTold)
_NOT_STORY = (TableEvent, HouseRuleMade, e.ValueSet, *_IN_THE_OPENING)
_IN_PASSING = (BreachFlagged, DoubtRaised)
_LOOKAHEAD = 4  # steps of table talk that may part a roll from its telling


class Scribe:
    """Writes the players' words in their order, and ours only where theirs leave a gap."""

    def __init__(
        self, voice: Voice, moments: Sequence[Moment], accounts_read: dict[str, set[str]]
    ) -> None:
        """`accounts_read` holds the accounts of each memento told so far, and is added to."""
        self._accounts_read = accounts_read
        self._voice = voice
        self._moments = moments
        self._out = Paragraphs(voice)
        # Winning a memento is told after the prose that shows how, and with its new history.
        self._won: tuple[e.MementoTransferred, Moment] | None = None
        self._checked: dict[str, bool | None] = {}  # how each one's last check went
        self._wanting: set[str] = set()  # those whose intent has been told
        self._events = [event for moment in moments for event in moment.step.events]
        self._missed = _missed(moments)
        self._miss_is_due = False  # like a win, it waits for the prose
        self._contest: tuple[int, str] | None = None  # the step, and whom we named second

    def write(self) -> list[Passage]:
        for index in range(len(self._moments)):
            self._write_step(index)
        self._tell_win()
        return self._out.passages

    def _write_step(self, index: int) -> None:
        moment = self._moments[index]
        words = moment.step.words
        if has_account(moment):
            self._tell_win()
            self._out.account(moment)
            return
        for event in moment.step.events:
            if isinstance(event, _NOT_STORY) and not isinstance(event, _IN_PASSING):
                return
            if (rest := self._tell(event, moment, index)) is not None:
                words = rest
        self._out.prose(words, moment.number)

    def _tell(self, event: Event, moment: Moment, index: int) -> str | None:
        """Tell one event. If that used any of the step's words, return the rest."""
        say, step = self._out.say, moment.number
        match event:
            case e.MementoBrought(memento) if text := story_text(moment.step.words):
                return described(memento, text)
            case e.SceneFramed(name, kind, memento, text=title):
                if not (self._is_set() or self._speaks_for_itself(kind)):
                    manner = "bare" if kind == "ordinary" and not memento else kind
                    say(step, f"opens {manner}", name, thing=thing(memento) if memento else "")
                return title.partition("\n")[2]
            case e.IntentStated(name, text=text) if text := story_text(text):
                self._wanting.add(name)
                self._tell_intent(name, text, step)
                return ""
            case e.CheckResolved():
                self._tell_check(event, moment, index)
                self._checked[event.character] = event.succeeded
                self._miss_is_due = bool(self._missed and self._missed[1] is moment)
            case e.StanceLost(name, stance) if not self._narrated(index):
                self._tell_win()
                self._out.then(step, "loses stance", name, stance=stance)
            case e.MementoTransferred(reason="won" | "ruling"):
                self._tell_win()
                self._won = event, moment
            case e.AccountGiven(text=text) if text := story_text(text):
                self._tell_account(event, text, moment)
                return ""
            case e.BreathStolen(name, victim):
                self._tell_win()
                source = f" from {literal(victim)}" if victim else ""
                if self._checked.get(name) is False:
                    self._out.but(step, "steals anyway", name, victim=source)
                else:
                    self._out.then(step, "steals", name, victim=source)
            case e.MementoSacrificed(memento, name):
                self._tell_win()
                say(step, "sacrifices", name, thing=thing(memento))
        return None

    def _tell_intent(self, name: str, text: str, step: int) -> None:
        say, form = self._out.say, shape(text, name)
        if in_first_person(text):
            say(step, "wishes", name, wish=in_quotes(text))
        elif form is Shape.SENTENCE:
            self._out.add(step, "intent", capitalised(closed(text)))
        elif form in (Shape.INFINITIVE, Shape.VERB):
            infinitive = "to " if form is Shape.VERB else ""
            say(step, "wants to", name, wish=infinitive + closed(run_on(text)))
        elif form is Shape.NOUN:
            say(step, "wants", name, wish=closed(run_on(text)))
        else:
            say(step, "wishes", name, wish=closed(text))

    def _tell_check(self, check: e.CheckResolved, moment: Moment, index: int) -> None:
        say, step = self._out.say, moment.number
        sides = [event for event in moment.step.events if isinstance(event, e.CheckResolved)]
        if check is sides[0]:
            self._tell_win()
        if self._narrated(index):
            self._tell_part(check, sides[0], step)
            return
        if len(sides) == 2 and all(s.succeeded is not None and not s.helping for s in sides):
            if check is sides[0]:
                self._tell_contest(*sides, step=step)
            return
        if check.helping:
            say(step, "helps", check.character)
        elif check is sides[0] and len(sides) > 1 and not sides[1].helping:
            say(step, "opposed", check.character, other=literal(sides[1].character))
        outcome = "succeeds" if check.succeeded else "fails"
        if check.succeeded is None:
            say(step, "unknown", check.character)
        elif check.character in self._checked:
            say(step, f"{outcome} next", check.character)
        elif not (check.helping or self._goes_without_saying(check, moment)):
            join = self._out.then if check.succeeded else self._out.but
            join = say if self._has(e.BreathStolen) else join  # the theft is its second half
            join(step, outcome, check.character)

    def _goes_without_saying(self, check: e.CheckResolved, moment: Moment) -> bool:
        """Whether the fate of the memento, or the theft itself, will show how the check went."""
        if check.succeeded:
            return self._has(e.BreathStolen) or any(map(_is_win, moment.step.events))
        if self._missed and self._missed[1] is moment:
            return check.character not in moment.after.mementoes[self._missed[0]].holders
        return False

    def _speaks_for_itself(self, kind: str) -> bool:
        """Whether the scene's outcome will say what it was about."""
        if kind == "theft":
            checks = (event for event in self._events if isinstance(event, e.CheckResolved))
            return self._has(e.BreathStolen) and all(check.succeeded for check in checks)
        return kind == "ordinary" and (bool(self._missed) or any(map(_is_win, self._events)))

    def _has(self, kind: type[Event]) -> bool:
        return any(isinstance(event, kind) for event in self._events)

    def _tell_part(self, check: e.CheckResolved, first: e.CheckResolved, step: int) -> None:
        """Say who helped or stood in the way, if the players' words leave them out."""
        words = " ".join(story_text(moment.step.words) for moment in self._moments)
        if names(words, check.character):
            return
        if check.helping:
            self._out.say(step, "helps", check.character)
        elif check is not first and check.character not in self._wanting:
            self._out.say(step, "opposed", first.character, other=literal(check.character))

    def _tell_contest(self, *sides: e.CheckResolved, step: int) -> None:
        first, second = sorted(sides, key=lambda side: not side.succeeded)
        other, self._contest = literal(second.character), (step, second.character)
        if first.succeeded != second.succeeded:
            self._out.say(step, "prevails", first.character, other=other)
        else:
            key = "both succeed" if first.succeeded else "both fail"
            self._out.say(step, key, one=literal(first.character), other=other)

    def _tell_miss(self, memento: str, moment: Moment) -> None:
        checks = [event for event in moment.step.events if isinstance(event, e.CheckResolved)]
        sides = [check.character for check in checks if not check.helping] or [checks[0].character]
        holders = moment.after.mementoes[memento].holders
        if keeper := next((side for side in sides if side in holders), None):
            held_out = any(check.succeeded for check in checks if check.character == keeper)
            join = self._out.then if held_out else self._out.but
            join(moment.number, "keeps", keeper, thing=thing(memento))
        elif len(sides) > 1:
            self._out.say(moment.number, "nobody wins", thing=thing(memento))
        else:
            self._out.but(moment.number, "misses", sides[0], thing=thing(memento))

    def _tell_win(self) -> None:
        if self._miss_is_due and self._missed:
            self._miss_is_due = False
            self._tell_miss(*self._missed)
        if self._won is None:
            return
        (won, moment), self._won = self._won, None
        before: KalmaTable = moment.before
        losers = [name for name in before.holders_of(won.memento) if name not in won.holders]
        if won.reason == "ruling":
            key = {0: "is released", 1: "is given"}.get(len(won.holders), "are given")
        else:
            key = "share" if len(won.holders) > 1 else "takes" if losers else "wins"
        name = won.holders[0] if key in ("wins", "takes") else None
        fields = {"both": people(won.holders), "other": people(losers)}
        if self._contest and self._contest[0] == moment.number:
            fields["both"] = "the two"
            forms = PRONOUNS.get(self._voice.roster.seat(self._contest[1]).pronoun or "")
            if forms and losers == [self._contest[1]]:
                fields["other"] = forms["him"]
        self._out.then(moment.number, key, name, thing=thing(won.memento), **fields)

    def _tell_account(self, account: e.AccountGiven, text: str, moment: Moment) -> None:
        name, memento = account.character, account.memento
        won = self._won[0] if self._won else None
        winners = won.holders if won and won.memento == memento else ()
        if winners:
            self._out.make_room(2)
        self._tell_win()
        earlier = self._accounts_read.setdefault(memento, set())
        rival = bool(earlier) and text not in earlier
        earlier.add(text)
        if any(p.kind == "prose" and holds_words(p.text, text) for p in self._out.passages[-2:]):
            self._out.close()
            return
        if name not in winners:
            self._out.close()
        if winners == (name,) and not rival:
            self._out.add(moment.number, "account", in_quotes(text), name)
        else:
            key = ("retells" if rival else "tells") + (" too" if name in winners else "")
            self._out.then(moment.number, key, name, thing=thing(memento), account=in_quotes(text))
        self._out.close()

    def _narrated(self, index: int) -> bool:
        """Whether the players go on to say how this check went, as far as we can tell."""
        events = self._moments[index].step.events
        sides = [event.character for event in events if isinstance(event, e.CheckResolved)]
        for offset, moment in enumerate(self._moments[index : index + _LOOKAHEAD]):
            if offset and moment.step.line:
                return False
            if (words := story_text(moment.step.words)) and (not offset or tells_of(words, sides)):
                return True
        return False

    def _is_set(self) -> bool:
        """Whether the players say anything beyond a title before the scene's first roll."""
        for index, moment in enumerate(self._moments):
            if any(isinstance(event, e.DiceRolled) for event in moment.step.events):
                return False
            if any(
                isinstance(event, e.AccountGiven | e.FirstTheftTold) for event in moment.step.events
            ):
                continue
            if story_text(moment.step.words if index else moment.step.words.partition("\n")[2]):
                return True
        return False


def described(memento: str, description: str) -> str:
    """Put the memento's name before its description, unless that already names it."""
    named = mentions(description, memento)
    return description if named else f"{capitalised(thing(memento))}: {description}"


def _is_win(event: Event) -> bool:
    return isinstance(event, e.MementoTransferred) and event.reason == "won"


def _missed(moments: Sequence[Moment]) -> tuple[str, Moment] | None:
    """Find the scene's memento and its last check, if that failed and nobody won the memento."""
    events = [(event, moment) for moment in moments for event in moment.step.events]
    staked = [event.memento for event, _ in events if isinstance(event, e.SceneFramed)]
    checks = [(event, moment) for event, moment in events if isinstance(event, e.CheckResolved)]
    own = [(check, moment) for check, moment in checks if not check.helping]
    if not (staked and staked[0] and own) or any(_is_win(event) for event, _ in events):
        return None
    last = own[-1][1]
    outcomes = {check.succeeded for check, moment in own if moment is last}
    return (staked[0], last) if False in outcomes and None not in outcomes else None
