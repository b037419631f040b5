"""Accounts and rival histories in prose, where they are given and in the afterword.

A history is the JSON of a session's or a campaign's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from journal.engine.names import fold_thing, listed, the
from journal.engine.table.events import AccountBelieved, AccountGiven
from journal.engine.table.state import Seat
from journal.session.replay import Moment, Replay
from projections.model.text import capitalised, closed, counted, in_quotes, literal, story_text
from projections.story.document import Chapter, Passage, Source, about
from projections.story.english import Voice, Wordings, is_plural, people, thing, things

# An afterword's prose: what someone was left with, and the rival histories of a thing.

Record = Mapping[str, Any]

_HANDS_NAMED = 5


def memorial(name: str, facts: Iterable[str]) -> str:
    """One sentence, of predicates such as the two below."""
    *first, last = facts
    return f"{capitalised(literal(name))} {', '.join([*first, ('and ' if first else '') + last])}."


def belongings(items: Sequence[str], *, dead: bool, over: bool = False) -> str:
    verb = "left" if dead else "came away with" if over else "carries"
    return f"{verb} {things(items)}" if items else ""


def last_count(counters: Mapping[str, int], *, past: bool) -> str:
    """A count of nothing, or of less, is the table's bookkeeping and no possession."""
    amounts = listed([literal(_amount(name, n)) for name, n in counters.items() if n > 0])
    return amounts and f"{'had' if past else 'has'} {amounts} at the last count"


def _amount(counter: str, number: int) -> str:
    head, of, rest = counter.partition(" of ")
    one = re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", head))
    if number > 9999:
        return f"{number:,} {counter}"
    return counted(number, one + of + rest if is_plural(counter) else counter, counter)


def rival_histories(history: Record) -> Chapter:
    """Whose hands it went through, each account with its teller, and which of them stands."""
    transfers, accounts = history["transfers"], history["accounts"]
    heard = [each for each in accounts if each["text"]]
    passages = [about("whereabouts", whereabouts(history), transfers)] if transfers else []
    for account in heard:
        text = f"{in_quotes(account['text'])} — {literal(account['by'])}"
        passages.append(about("quote", text, [account], "account"))
    if verdict := _verdict(history, heard):
        deciding: list[Record] = [*accounts, *transfers, *history.get("beliefs", ())]
        passages.append(about("verdict", verdict, deciding))
    return Chapter(capitalised(the(history["name"])), passages)


def whereabouts(history: Record, *, named: bool = False) -> str:
    transfers = history["transfers"]
    sides = (side for each in transfers for side in (each["from"], each["to"]) if side)
    hands = [people(side) for side, _ in groupby(sides)]
    it, was = ("they", "were") if is_plural(history["name"]) else ("it", "was")
    subject = thing(history["name"]) if named else it
    if not hands:
        return f"{capitalised(subject)} {was} never held by anyone."
    if len(hands) > _HANDS_NAMED:
        times = counted(len(hands) - 1, "time")
        went = f"{subject} changed hands {times} between {hands[0]} and {hands[-1]}"
    elif len(hands) > 1:
        later = (f"{'back ' * (h in hands[:n])}to {h}" for n, h in enumerate(hands) if n)
        went = f"{subject} passed from {hands[0]} {', then '.join(later)}"
    else:
        went = f"{subject} {was} {hands[0]}'s{' alone' * bool(history['holders'])}"
    if history["holders"]:
        return f"{capitalised(went)}."
    fate = {"loss": f"{was} lost", "sacrifice": f"{was} given up"}.get(transfers[-1]["reason"])
    return f"{capitalised(went)}, and {fate or 'in the end belonged to nobody'}."


def _verdict(history: Record, heard: list[Record]) -> str | None:
    """An only account that stands needs no remark."""
    standing, of_event = [each for each in heard if each["true"]], history.get("about") == "event"
    if not heard or len(standing) == len(heard) == 1:
        return None
    if standing:
        whose = listed([_whose(each, heard) for each in standing])
        stands = "are the ones that stand" if len(standing) > 1 else "is the one that stands"
        once = [each for each in heard if each["true_during"] and not each["true"]]
        earlier = listed([_whose(each, heard) for each in once]) if len(once) < 3 else "others"
        return (
            f"{capitalised(whose)} {stands}"
            + (f", though {earlier} once did" if once else "")
            + "."
        )
    if any(each["true"] for each in history["accounts"]):
        return "What stands was said off the record."
    if of_event:
        return "Nobody has disputed it." if len(heard) == 1 else "It has never been settled."
    stood = any(each["true_during"] for each in heard)
    if len(heard) == 1:
        return "That account no longer stands." if stood else "That account never stood."
    none = "Neither account" if len(heard) == 2 else "None of these accounts"
    return f"{none} {'stands now' if stood else 'ever stood'}."


def _whose(account: Record, heard: list[Record]) -> str:
    theirs = [each for each in heard if each["by"] == account["by"]]
    which = "" if len(theirs) == 1 else "last " if account is theirs[-1] else "earlier "
    return f"{literal(account['by'])}'s {which}account"


# An account or a belief, told where it is given. Any game's table can have them.

_WORDINGS: Wordings = {
    "account": {
        "object": "Of {thing}, {name} [says|said], {words}",
        "object too": "{name} [says|said], {words}",
        "event": "This is how {name} [remembers|remembered] {thing}: {words}",
        "event too": "As {name} [remembers|remembered] it: {words}",
    },
    "belief": {
        "believed": "It [is|was] {name}'s account of {thing} that [is|was] believed.",
        "believed too": "It [is|was] {name} who [is|was] believed.",
    },
}


class Accounts:
    def __init__(self, replay: Replay) -> None:
        self._steps = replay.steps
        self._voice = Voice(_WORDINGS, replay)

    def told(self, moment: Moment, past: bool) -> Iterator[Passage]:
        """All of the step's words are in it."""
        voice, step, words = self._voice, moment.number, story_text(moment.step.words)
        voice.past = past
        for event in _accounts(moment.step.events):
            seat = voice.roster.seats.get(event.seat)  # all that they said may be private
            name, subject = seat.name if seat else event.seat, thing(event.subject)
            if isinstance(event, AccountBelieved):
                key = "believed" + " too" * self._answers(event, step)
                text = voice.say(key, name, thing=subject)
                text += f" {closed(words)}" if words else ""
            elif words:
                key = event.about + " too" * self._answers(event, step)
                text = voice.say(key, name, thing=subject, words=in_quotes(words))
            else:
                continue
            yield Passage("link", text, step, (Source(step, voice.roles[key]),))

    def _answers(self, account: AccountGiven | AccountBelieved, step: int) -> bool:
        """Whether the reader has just heard an account of the same thing."""
        before = self._steps[max(step - 2, 0) : step - 1]
        return any(
            isinstance(each, AccountGiven)
            and story_text(each.text)
            and fold_thing(each.subject) == fold_thing(account.subject)
            for previous in before
            for each in previous.events
        )


def has_account(moment: Moment, seat: Seat | None = None) -> bool:
    """With a seat, only if it is theirs."""
    return any(seat is None or each.seat == seat.id for each in _accounts(moment.step.events))


def _accounts(events: Sequence[object]) -> list[AccountGiven | AccountBelieved]:
    return [each for each in events if isinstance(each, AccountGiven | AccountBelieved)]
