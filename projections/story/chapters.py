"""Chapter-making that every game's story shares."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from journal.engine.decider import Event
from journal.engine.table.events import AccountGiven, EveningBegan, HouseRuleMade, TableEvent
from journal.session.replay import Moment, Replay
from projections.model.player_text import capitalised, literal, story_text
from projections.model.scene import Scene
from projections.story.document import Passage, Source
from projections.story.keys import Debuts
from projections.story.tense import leaning_to_past

_CLEAR_LEAD = 3
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SORTING_YEAR = re.compile(r" \(\d+\)$")


class Tense:
    """The players' tense: the session's, unless a scene is clearly told in the other.

    The words of moves count as narration, except with the `spoken` events: a character may
    remember in the past tense while the story goes on in the present.
    """

    def __init__(
        self,
        replay: Replay,
        spoken: tuple[type[Event], ...] = (),
        is_speech: Callable[[Moment], bool] = lambda _: False,
    ) -> None:
        self._spoken: tuple[type[Event], ...] = (*spoken, AccountGiven)
        self._leanings = {
            moment.number: leaning_to_past([text])
            for moment in replay.moments()
            if moment.step.words and self._narrates(moment) and not is_speech(moment)
            if ": " not in (text := story_text(moment.step.words))[:30]
        }
        self._session = sum(self._leanings.values())

    def is_past(self, moments: Iterable[Moment]) -> bool:
        leaning = sum(self._leanings.get(each.number, 0) for each in moments)
        return (leaning if abs(leaning) >= _CLEAR_LEAD else self._session) > 0

    def _narrates(self, moment: Moment) -> bool:
        spoken = any(isinstance(each, self._spoken) for each in moment.step.events)
        return is_fiction(moment) and not spoken


def is_fiction(moment: Moment) -> bool:
    """Whether a step's words belong in a story, as those about the table itself do not."""
    about_the_table = all(isinstance(e, TableEvent | HouseRuleMade) for e in moment.step.events)
    return not (moment.step.line and about_the_table)


class Evening(NamedTuple):
    """One meeting of the table. A chat has many, and most logs have one."""

    step: int  # its first
    played: str | None


def evenings(replay: Replay) -> list[Evening]:
    begun = [
        Evening(number, event.date)
        for number, step in enumerate(replay.steps[: replay.step], 1)
        for event in step.events
        if isinstance(event, EveningBegan)
    ]
    return begun if begun and begun[0].step == 1 else [Evening(1, replay.header.played), *begun]


def day_of(written: str) -> str:
    """An ISO date as a book prints it: 2 March 2024."""
    day = date.fromisoformat(written)
    return f"{day.day} {day:%B} {day.year}"


def dateline(scene: Scene) -> str | None:
    """A year in brackets only puts the scene in order."""
    if not scene.when:
        return "In the past" if scene.past else None
    if _ISO_DATE.fullmatch(scene.when):
        with suppress(ValueError):
            return day_of(scene.when)
    return capitalised(_SORTING_YEAR.sub("", scene.when))


def with_margins(
    passages: list[Passage], moments: Iterable[Moment], notes: Callable[[Moment], Iterable[str]]
) -> list[Passage]:
    """Each step's notes, before the first passage of a later step."""
    waiting = [(each.number, texts) for each in moments if (texts := list(notes(each)))][::-1]
    merged = []
    for passage in [*passages, None]:
        due = []
        while waiting and (passage is None or waiting[-1][0] < (passage.step or 0)):
            due.append(waiting.pop())
        if due:
            text = " · ".join(literal(note) for _, texts in due for note in texts)
            sources = tuple(Source(step, "margin") for step, _ in due)
            merged.append(Passage("margin", text, due[0][0], sources))
        if passage:
            merged.append(passage)
    return merged


def with_pictures(
    passages: list[Passage], names: Iterable[str], shown: set[str], things: Debuts
) -> list[Passage]:
    """A place for the photograph of each thing that has not had one yet."""
    new = [name for name in dict.fromkeys(names) if name not in shown]
    shown.update(new)
    pictures = (Passage("picture", name, sources=things.about(name, "picture")) for name in new)
    return [*passages[:1], *pictures, *passages[1:]]
