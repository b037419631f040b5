"""What stands around a Kalma story's scenes: the opening, the ending and the afterword."""

import re
from collections.abc import Iterator

from journal.games.kalma import events as e
from journal.games.kalma.state import Character, KalmaTable
from journal.games.names import the
from journal.replay import Replay
from projections.histories import Account, History
from projections.story.document import Chapter, Passage
from projections.story.english import Shape, could_be_verb, run_on, shape
from projections.story.text import (
    capitalised,
    closed,
    counted,
    in_quotes,
    literal,
    one_line,
    story_text,
)
from projections.story.voice import Voice, people, thing

_CANNOT = re.compile(r"(?:I )?(?:cannot|can't|can’t|can not|can no longer) ", re.IGNORECASE)


def opening(replay: Replay, character: Character, voice: Voice) -> Iterator[Passage]:
    if flaw := one_line(story_text(character.flaw)):
        yield Passage("echo", _flaw(flaw))
    if goal := one_line(story_text(character.goal)):
        yield Passage("echo", _goal(goal, "will be"))
    for moment in replay.moments():
        for event in moment.step.events:
            if isinstance(event, e.CharacterCreated) and event.character == character.name:
                yield from voice.prose(moment.step.words, moment.number)


def _flaw(flaw: str) -> str:
    form = shape(flaw)
    if _CANNOT.match(flaw):
        return f"I am old and {closed(run_on(flaw.removeprefix('I ')))}"
    if form is Shape.VERB or (form is Shape.UNKNOWN and could_be_verb(flaw)):
        return f"I am old and cannot {closed(run_on(flaw))}"
    if form is Shape.INFINITIVE:
        return f"I am old and no longer able {closed(run_on(flaw))}"
    if form is Shape.ADJECTIVE:
        return f"I am old, and {closed(run_on(flaw))}"
    if form is Shape.SENTENCE or flaw[0].isupper():
        return f"I am old. {capitalised(closed(flaw))}"
    return f"I am old, and this is my trouble: {closed(flaw)}"


def _goal(goal: str, verb: str) -> str:
    form = shape(goal)
    if form in (Shape.INFINITIVE, Shape.VERB):
        return f"My last act {verb} {'to ' * (form is Shape.VERB)}{closed(run_on(goal))}"
    if form is Shape.SENTENCE or goal.casefold().startswith("my last "):
        return capitalised(closed(goal))
    return f"My last wish: {closed(goal)}"


def ending(replay: Replay, character: Character, voice: Voice) -> Iterator[Passage]:
    table: KalmaTable = replay.table
    decided = [
        event.status
        for moment in replay.moments()
        for event in moment.step.events
        if isinstance(event, e.GoalDecided) and event.character == character.name
    ]
    status = table.status(character)
    if status == "dead":
        after = {"failed": "failed and died", "fulfilled": "died after all"}
        key = after[decided[-1]] if decided else "died"
    elif status in ("active", "away"):
        key = "stopped" if table.ended else "away" if status == "away" else "goes on"
    else:
        key = status
    breath = f"{counted(character.breath, 'breath')} left".replace("no breaths", "no breath")
    if "breath" in table.uncertain(character.name):
        breath = "an unknown store of breath"
    yield Passage("link", voice.say(key, character.name, breath=breath))
    goal = one_line(story_text(character.goal))
    if shape(goal) in (Shape.INFINITIVE, Shape.VERB) and status not in ("active", "away"):
        fulfilled = key in ("fulfilled", "died after all")
        yield Passage("echo", _goal(goal, "was" if fulfilled else "would have been"))


def afterword(history: History, table: KalmaTable) -> Chapter:
    passages = [Passage("link", _whereabouts(history, table), history.step)]
    heard = [account for account in history.accounts if story_text(account.text)]
    for account in heard:
        text = f"{in_quotes(story_text(account.text))} — {literal(account.by)}"
        passages.append(Passage("account", text + _standing(account, len(heard)), account.step))
    if len(heard) > 1 and not history.truth:
        passages.append(Passage("link", "None of these stands."))
    return Chapter(capitalised(the(history.name)), passages)


def _whereabouts(history: History, table: KalmaTable) -> str:
    hands = [people(each.holders) for each in history.transfers if each.holders]
    hands = [name for index, name in enumerate(hands) if hands[index - 1 : index] != [name]]
    if not hands:
        return f"Nobody ever held {thing(history.name)}."
    if len(hands) > 5:
        held = f"Changed hands {counted(len(hands) - 1, 'time')}, from {hands[0]} to {hands[-1]}"
    else:
        held = "Held by " + ", then by ".join(hands)
    if history.holders:
        return held + (" to the end." if table.over and len(hands) == 1 else ".")
    last = history.transfers[-1]
    fate = {"sacrifice": "given up for breath", "death": "left to nobody"}
    return f"{held}, and {fate.get(last.reason, 'now by nobody')}."


def _standing(account: Account, rivals: int) -> str:
    if account.true:
        return ", whose account stands" if rivals > 1 else ""
    return "; true for a time" if account.true_during else "; never the true account"
