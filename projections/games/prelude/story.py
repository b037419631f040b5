"""A character's origin story: every round, with what they did and what touched them."""

from collections.abc import Iterator, Sequence

from journal.games.names import listed
from journal.games.prelude import events as e
from journal.games.prelude.state import Character, Item, Obstacle, PreludeTable
from journal.games.table.events import CharacterNamed
from journal.games.table.state import Seat
from journal.replay import Moment, Replay
from projections.games.prelude.changes import change
from projections.games.prelude.rounds import untitled
from projections.games.prelude.wordings import WORDINGS
from projections.scenes import Stretch, stretches
from projections.story.chapters import Tense, margin_notes, with_margins
from projections.story.document import Chapter, Passage, Story, Telling
from projections.story.inline import plain
from projections.story.paragraphs import Paragraphs
from projections.story.text import capitalised, closed, literal, story_text
from projections.story.voice import Voice, people, thing, things

_LONGEST_TITLE = 60
_TAKINGS = {"card": "takes", "option": "buys", "share": "receives"}
_IN_THE_MARGIN = ("reveal", "options", "dice", "skill_points", "rerolls", "faces", "pool")


def tell(replay: Replay, seat: Seat | None, telling: Telling) -> Story:
    table: PreludeTable = replay.table
    voice, tense = Voice(WORDINGS, table.roster), Tense(replay)
    voice.past = tense.is_past([])
    story = Story(
        title=f"The Origins of {seat.name}" if seat else replay.header.title,
        session=replay.session,
        portrait=seat.name if seat else None,
    )
    if seat:
        others = [each.name for each in table.roster.seats.values() if each.id != seat.id]
        key = "sets out" if others else "sets out alone"
        story.opening = [Passage("link", voice.say(key, seat.name, others=people(others)))]
    number = 1
    for stretch in stretches(replay, e.RoundBegan):
        number = stretch.number or number
        if telling.includes(number):
            voice.past = tense.is_past(stretch.moments)
            chapter = _Round(voice, table, stretch, seat.id if seat else None).chapter()
            if telling.mechanics:
                notes = margin_notes(replay, stretch.moments, change, _IN_THE_MARGIN)
                chapter.passages = with_margins(chapter.passages, notes)
            if not stretch.number and not story.chapters:
                story.opening += chapter.passages
            elif chapter.passages or chapter.title:
                story.chapters.append(chapter)
    if telling.includes(number):
        done = "ready" if seat else "party ready"
        key = done if table.closed else "stopped" if table.ended else "goes on"
        story.ending = [Passage("link", voice.say(key, seat.name if seat else None))]
        story.afterword_title = "Into Rolemaster" if table.closed else "So far"
        for each in table.characters.values():
            if seat is None or each.seat == seat.id:
                story.afterword.append(Chapter(table.name(each.seat), list(_numbers(table, each))))
    return story


class _Round:
    def __init__(
        self, voice: Voice, table: PreludeTable, stretch: Stretch, seat: str | None
    ) -> None:
        self._out = Paragraphs(voice)
        self._name = table.name
        self._stretch = stretch
        self._seat = seat
        self._last: PreludeTable = stretch.moments[-1].after

    def chapter(self) -> Chapter:
        moments, title = self._stretch.moments, None
        if self._stretch.number:
            title = self._title(moments[0])
        resolved = [each for each in moments if _has(each, e.ObstacleResolved)]
        for moment in moments[bool(title) :]:
            if resolved and moment is resolved[-1]:
                self._tell_outcome(self._last.obstacles[-1], moment.number)
            if self._belongs(moment):
                self._tell(moment)
                self._out.prose(moment.step.words, moment.number)
        return Chapter(title, self._out.passages, step=moments[0].number)

    def _title(self, moment: Moment) -> str:
        """The GM's words are a title if they are short, and the round's first prose if not."""
        [began] = self._stretch.events(e.RoundBegan)
        first, _, rest = began.text.partition("\n")
        fits = bool(first) and len(first) <= _LONGEST_TITLE and not first.endswith(".")
        self._out.prose(rest if fits else began.text, moment.number)
        return plain(first) if fits else untitled(began, self._last)

    def _belongs(self, moment: Moment) -> bool:
        """Prose and the GM's words are everyone's. A move belongs to those whom it touches."""
        if not moment.step.line:
            return bool(self._stretch.number) or self._seat is None
        touched: set[str] = set()
        for event in moment.step.events:
            match event:
                case e.RoundRevealed() | e.ObstacleResolved() | e.Closed():
                    return True
                case e.TieFormed() | e.TieJoined():
                    touched.update(self._last.ties[len(moment.after.ties) - 1].seats)
                case e.ItemGiven(seat, to=to):
                    touched.update((seat, to or seat))
                case CharacterNamed(seat):
                    touched.add(seat)
                case _ if event.topic.startswith("prelude.") and hasattr(event, "seat"):
                    touched.add(event.seat)
        return bool(touched) and self._seat in (None, *touched)

    def _tell(self, moment: Moment) -> None:
        say, name, step = self._out.say, self._name, moment.number
        worded = bool(story_text(moment.step.words))
        taken = [each for each in moment.step.events if isinstance(each, e.ItemTaken)]
        if taken:
            items, taker = things([each.name for each in taken]), name(taken[0].seat)
            struck = [each.kind for each in moment.step.events if isinstance(each, e.ItemStruck)]
            key = "trades" if struck else _TAKINGS.get(taken[0].how, "takes")
            say(step, key, taker, items=items, thing=things(struck))
        for event in moment.step.events:
            match event:
                case e.TieFormed(kind, (first, second)):
                    say(step, kind, name(first), other=literal(name(second)))
                case e.TieJoined(seat):
                    say(step, f"joins {moment.after.ties[-1].kind}", name(seat))
                case e.EffectResolved(seat, "fate"):
                    say(step, "fate", name(seat))
                case e.EffectResolved(seat, "improvised") if not worded:
                    say(step, "improvises", name(seat))
                case e.ItemGiven(seat, item, _, to):
                    other = literal(name(to)) if to else ""
                    say(
                        step, "gives" if to else "loses", name(seat), thing=thing(item), other=other
                    )
                case e.RerollSpent(seat):
                    self._out.close()
                    say(step, "spends", name(seat))

    def _tell_outcome(self, obstacle: Obstacle, step: int) -> None:
        say, mover = self._out.say, obstacle.prime_mover and self._name(obstacle.prime_mover)
        winners = [self._name(seat) for seat in obstacle.overcome_by]
        if obstacle.basis == "uncertain" and self._seat not in obstacle.overcome_by:
            say(step, "unknown")
        elif obstacle.manner == "each":
            say(step, "each for themselves")
            seats = [self._seat] if self._seat else [each.seat for each in self._last.present]
            for seat in seats:
                if seat in self._last.characters and not self._last.roster.seats[seat].away:
                    overcame = seat in obstacle.overcome_by
                    say(step, "comes through" if overcame else "suffers", self._name(seat))
        elif len(winners) == 1:
            say(step, "overcome by one", winners[0])
        elif winners and mover in winners:
            rest = people([each for each in winners if each != mover])
            say(step, "overcome", mover, both=people(winners), rest=rest)
        elif winners:
            say(step, "overcome by ruling", both=people(winners))
        else:
            key = (
                "defeated"
                if mover
                else "unopposed"
                if obstacle.basis == "cards"
                else "not overcome"
            )
            say(step, key, mover)
        self._out.close()


def _has(moment: Moment, kind: type) -> bool:
    return any(isinstance(event, kind) for event in moment.step.events)


def _numbers(table: PreludeTable, character: Character) -> Iterator[Passage]:
    for kind, label in (("vinculum", "Bound to"), ("conflict", "At odds with")):
        ties = (tie for tie in table.ties if tie.kind == kind and character.seat in tie.seats)
        others = dict.fromkeys(seat for tie in ties for seat in tie.seats if seat != character.seat)
        if others:
            yield Passage("link", f"{label} {people([table.name(seat) for seat in others])}.")
    if character.equipment:
        yield Passage("link", f"Carrying {_equipment(character.equipment)}.")
    unsure = table.uncertain(character.seat)
    pool = "unknown" if character.rolled else "not yet rolled"
    numbers = [f"characteristic pool {character.pool or pool}"] + [
        f"{label} {getattr(character, key)}{' or more' * (key in unsure)}"
        for key, label in (
            ("options", "background options"),
            ("skill_points", "skill points"),
            ("rerolls", "rerolls"),
        )
    ]
    yield Passage("link", capitalised(closed("; ".join(numbers))))


def _equipment(items: Sequence[Item]) -> str:
    described = []
    for item in items:
        condition = item.condition is not None and f"condition {item.condition}"
        details = [item.name != item.kind and item.kind, item.quality and f"quality {item.quality}"]
        notes = literal(", ".join(each for each in (*details, condition) if each))
        described.append(thing(item.name) + f" ({notes})" * bool(notes))
    return listed(described)
