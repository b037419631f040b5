"""A freeform story, set like a play: chat mixes speech with narration, so neither is quoted."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from journal.engine.table.state import Seat
from journal.games.freeform import events as e
from journal.games.freeform.kinds import PLAY, Kind, kind_of
from journal.games.freeform.rules import FreeformTable
from journal.session.replay import Moment, Replay
from projections.games.freeform.views import (
    ASIDES,
    UNDATED,
    change,
    deeds,
    mover,
    seats_in,
    with_stretches,
)
from projections.model.evenings import day_of, evenings
from projections.model.facts import Counted, Counters
from projections.model.scene import Scene, in_order
from projections.model.text import closed, literal, story_text
from projections.model.words import holds_words
from projections.story.afterword import Accounts, belongings, has_account, last_count, memorial
from projections.story.chapters import Tense, dateline, with_margins
from projections.story.document import Chapter, Debuts, Passage, Source, Story, StoryOptions, nth
from projections.story.english import Voice, Wordings, mentions, people, thing
from projections.story.spoken import without_scraps, without_sound_notes
from projections.story.turns import label, plain

_WORDINGS: Wordings = {
    "deed": {
        "takes": "{name} [takes|took] {thing}.",
        "gets": "{name} [takes|took] {thing} from {other}.",
        "gives": "{name} [gives|gave] {thing} to {other}.",
        "loses": "{name} [loses|lost] {thing}.",
        "plays": "{name} [plays|played] {thing}.",
        "dies": "{name} [dies|died].",
    },
    "ending": {
        "dead": "So [ends|ended] the story of {name}.",
        "ended": "The game ended here.",
        "goes on": "Here the record ends, for now.",
    },
}
_OWN_SUBJECT = re.compile(r"(?:I|He|She|They|We|It|The|My|His|Her|Their)\b")
_JOINS_THE_NAME = ("'s ", "’s ", ", ")
_SPOILER = re.compile(r"\|\|([^|]+)\|\|")
_BLANK_LINE = re.compile(r"^\\$\n?", re.MULTILINE)
_NARRATORS_REACH = 12  # steps; at a table that chats, a narrator's “Okay.” is no part of the story
_A_SITTING = 50  # steps; a thread's evening with fewer does not get a chapter of its own


def tell(replay: Replay, seat: Seat | None, options: StoryOptions) -> Story:
    table: FreeformTable = replay.table
    voice, dead = Voice(_WORDINGS, replay), bool(seat and seat.id in table.dead)
    voice.past = Tense(replay, is_speech=_is_speech).is_past([])
    title = (
        f"The {'Last Days' if dead else 'Story'} of {seat.name}" if seat else replay.header.title
    )
    story = Story(title=title, session=replay.session, portrait=seat.name if seat else None)
    scribe = _Scribe(replay, voice, options)
    chapters: list[tuple[Scene, Chapter]] = []
    reaches_the_end, is_solo = True, seat is not None and _is_solo(replay, seat, options)
    for scene, stretch in with_stretches(replay):
        for voiced in stretch.events(e.PartVoiced):
            voice.cast(voiced.part)
        moments = stretch.moments
        takes_part = seat is None or is_solo or _takes_part(seat, moments)
        if not (takes_part or any(moment.number in options.thread for moment in moments)):
            continue
        reaches_the_end = options.includes(scene.number)
        for chapter in scribe.chapters(scene, moments) if reaches_the_end else ():
            # In a scene that is all narration, to be named is to take part.
            chapter.in_absence = not takes_part and any(p.speaker for p in chapter.passages)
            chapters.append((scene, chapter))
    ordered = in_order(chapters, options.order, lambda pair: pair[0])
    story.chapters = [chapter for _, chapter in ordered]
    if [chapter.title for chapter in story.chapters if chapter.title] == [UNDATED]:
        story.chapters[0].title = None
    if reaches_the_end:
        key = "dead" if dead else "ended" if table.ended else "goes on"
        ending = voice.say(key, seat.name if seat else None)
        story.ending = [Passage("link", ending, sources=(Source(None, "ending"),))]
        story.afterword_title = "What was left" if dead or table.ended else "So far"
        story.afterword = list(_afterword(replay, seat, options))
    return story


def _is_speech(moment: Moment) -> bool:
    return kind_of(moment.step) is Kind.SPEECH


def _takes_part(seat: Seat, moments: list[Moment]) -> bool:
    """Whether the seat is in these steps. Table talk and bookkeeping do not count."""
    steps = (moment.step for moment in moments if kind_of(moment.step) not in ASIDES)
    return any(seat.id in seats_in(event) for step in steps for event in step.events)


def _is_solo(replay: Replay, seat: Seat, options: StoryOptions) -> bool:
    """Whether this is the seat's solo journal: mostly narration, and nobody else rolls."""
    steps = replay.steps[: replay.step]
    events = (event for step in steps for event in step.events)
    rollers = {event.seat for event in events if isinstance(event, e.DiceRolled)} - {None}
    if rollers != {seat.id} or options.narrators or replay.header.gm:
        return False
    kinds = Counter(map(kind_of, steps))
    return kinds[Kind.NARRATION] > kinds[Kind.SPEECH] + kinds[Kind.ACTION]


class _Scribe:
    def __init__(self, replay: Replay, voice: Voice, options: StoryOptions) -> None:
        self._replay, self._voice, self._telling = replay, voice, options
        self._accounts = Accounts(replay)
        self._evenings = evenings(replay)
        self._notes = _margin_notes(replay) if options.mechanics else {}

    def chapters(self, scene: Scene, moments: list[Moment]) -> Iterator[Chapter]:
        """A scene is one chapter, unless it is a thread that fills several evenings."""
        title, when = plain(scene.title), dateline(scene)
        for place, (played, sitting) in enumerate(self._sittings(moments)):
            passages = list(self._passages(sitting))
            if self._telling.mechanics:
                passages = with_margins(passages, sitting, self._notes_of)
            if passages and place and played:
                yield Chapter(f"{title}, {day_of(played)}", passages, None, sitting[0].number)
            elif passages:
                yield Chapter(title, passages, when, scene.step)

    def _notes_of(self, moment: Moment) -> list[str]:
        return self._notes.get(moment.number, [])

    def _sittings(self, moments: list[Moment]) -> Iterator[tuple[str | None, list[Moment]]]:
        def evening_of(moment: Moment) -> int:
            return bisect_right(self._evenings, moment.number, key=lambda evening: evening.step) - 1

        played, sitting = None, list[Moment]()
        for evening, group in groupby(moments, evening_of):
            run = list(group)
            if sitting and len(run) >= _A_SITTING:
                yield played, sitting
                played, sitting = self._evenings[evening].played, []
            sitting += run
        yield played, sitting

    def _passages(self, moments: list[Moment]) -> Iterator[Passage]:
        voice, told = self._voice, set[str]()
        last: Passage | None = None
        for moment in moments:
            step, number = moment.step, moment.number
            passages: Iterable[Passage] = ()
            match step.events[0] if step.events else None:
                case e.Spoken(seat, _, manner) if kind_of(step) in PLAY:
                    who = voice.roster.seats[seat].name if seat else ""
                    if who not in self._telling.bots:
                        is_reply = last is not None and _asks(last, number)
                        passages = self._message(moment, who, manner, is_reply=is_reply)
                case None | e.SceneFramed():
                    words = step.words.partition("\n")[2] if step.line else step.words
                    passages = voice.prose(without_sound_notes(words), number)
                case _ if step.rests_on and told.issuperset(step.rests_on):
                    pass  # The table's own words have just said it.
                case _ if has_account(moment):
                    words = story_text(step.words)
                    if not (last and last.kind == "prose" and holds_words(last.text, words)):
                        passages = self._accounts.told(moment, voice.past)
                case event if sentence := self._move(moment, event):
                    is_typed_too = last and last.kind == "prose" and sentence in last.text
                    passages = [] if is_typed_too else [Passage("link", sentence, number)]
            for last in passages:
                told.add(step.id)
                yield last

    def _message(
        self, moment: Moment, who: str, manner: str, *, is_reply: bool
    ) -> Iterator[Passage]:
        """Every paragraph has its speaker's name, so that it keeps it whatever else is cut."""
        is_narrator, step = who in self._telling.narrators, moment.number
        who = self._telling.spellings.get(who, who)
        name, paragraphs = "" if is_narrator else who, _paragraphs(moment.step.words)
        reach = _NARRATORS_REACH if is_narrator else 1
        for index, text in enumerate(map(without_sound_notes, paragraphs)):
            if text and not paragraphs[1:] and self._is_near_talk(step, reach):
                text = without_scraps(text, is_reply=is_reply)
            if not text:
                continue
            if manner == "acts" and not index:
                text = _emote(literal(name), text)
            elif manner == "says" and name:
                text = label(name) + (text.removeprefix(f"{name}:").lstrip() or text)
            yield Passage("prose", text, step, (Source(step, nth("prose", index)),), speaker=who)

    def _is_near_talk(self, number: int, reach: int) -> bool:
        """Whether table talk was taken out of this step, or from within so many steps of it."""
        steps = self._replay.steps[
            max(number - 1 - reach, 0) : min(number + reach, self._replay.step)
        ]
        return any(kind_of(step) is Kind.TABLE_TALK or "((" in step.words for step in steps)

    def _move(self, moment: Moment, event: object) -> str | None:
        """Tell a move in our sentence and the players' words, or theirs alone if they suffice."""
        by = mover(self._replay, moment) if isinstance(event, e.ItemTransferred) else None
        if not (sentence := _sentence(event, by, self._voice)):
            return None
        words = " ".join(map(closed, _paragraphs(moment.step.words)))
        if isinstance(event, e.ItemTransferred) and by and mentions(words, event.item):
            name = literal(self._voice.roster.seats[by].name)
            return words if name in words else f"**{name}:** {words}"
        return f"{sentence} {words}".rstrip()


def _asks(passage: Passage, of_step: int) -> bool:
    """Whether a passage asks something, and nothing was said between it and that step."""
    return passage.step == of_step - 1 and "?" in passage.text[-4:]


def _emote(name: str, text: str) -> str:
    if name and _OWN_SUBJECT.match(text):
        return f"**{name}:** {text}"
    return closed(f"{name}{'' if text.startswith(_JOINS_THE_NAME) else ' '}{text}".strip())


def _paragraphs(words: str) -> list[str]:
    """Split a message into paragraphs that keep every line break, as a chat shows them."""
    paragraphs = (
        text.strip() for text in _BLANK_LINE.split(_SPOILER.sub(r"\1", story_text(words)))
    )
    return [text.replace("\n", "  \n") for text in paragraphs if text]


def _sentence(event: object, by: str | None, voice: Voice) -> str | None:
    seats = voice.roster.seats
    match event:
        case e.ItemTransferred(item, str(giver), str(holder)) if by == giver != holder:
            other = literal(seats[holder].name)
            return voice.say("gives", seats[giver].name, thing=thing(item), other=other)
        case e.ItemTransferred(item, giver, str(holder)):
            other = people([seats[giver].name] if giver else [])
            key = "gets" if giver and giver != holder else "takes"
            return voice.say(key, seats[holder].name, thing=thing(item), other=other)
        case e.ItemTransferred(item, str(giver)):
            return voice.say("loses", seats[giver].name, thing=thing(item))
        case e.CardPlayed(str(seat), _, card):
            return voice.say("plays", seats[seat].name, thing=thing(card))
        case e.CharacterDied(seat):
            return voice.say("dies", seats[seat].name)
    return None


def _margin_notes(replay: Replay) -> dict[int, list[str]]:
    """Note each step's rolls and counts. `reroll` and `rerolls` are one, as on a sheet."""
    notes: dict[int, list[str]] = {}
    counters: dict[str, Counters] = defaultdict(Counters)
    for moment in replay.moments():
        rolls = (event for event in moment.step.events if isinstance(event, e.DiceRolled))
        changes = (change(roll, moment.before, moment.after) for roll in rolls)
        texts = [told.text for told in changes if told]
        for fact in deeds(replay, moment):
            if isinstance(fact, Counted):
                name, was, now = counters[fact.who].count(fact.counter, fact.amount, sets=fact.sets)
                texts.append(f"{fact.who}'s {name}: {was} → {now}")
        if texts:
            words = plain(story_text(moment.step.words))
            notes[moment.number] = [f"{text} ({words})" if words else text for text in texts]
    return notes


def _dealings(replay: Replay) -> dict[tuple[str | None, str], list[int]]:
    """List the steps that changed each seat's items, and its counters."""
    steps: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for moment in replay.moments():
        for event in moment.step.events:
            if isinstance(event, e.ItemTransferred):
                steps[event.giver, "items"].append(moment.number)
                steps[event.holder, "items"].append(moment.number)
            elif isinstance(event, e.CounterChanged):
                steps[event.seat, "counters"].append(moment.number)
    return steps


def _afterword(replay: Replay, hero: Seat | None, options: StoryOptions) -> Iterator[Chapter]:
    table: FreeformTable = replay.table
    seats, dealings = Debuts.of_seats(replay), _dealings(replay)
    for seat in (seat for seat in table.roster.seats.values() if hero in (None, seat)):
        counters = None if seat.name == replay.header.gm else options.counters.get(seat.name)
        if counters is not None and (facts := _belongings(table, seat, counters)):
            sources = tuple(source for role in facts for source in seats.about(seat.id, role))
            behind = tuple(step for role in facts for step in dealings[seat.id, role])
            passage = Passage("link", memorial(seat.name, facts.values()), None, sources, behind)
            yield Chapter(None if hero else seat.name, [passage])


def _belongings(table: FreeformTable, seat: Seat, counters: Mapping[str, int]) -> dict[str, str]:
    dead = seat.id in table.dead
    items = [item for item, holder in table.holders.items() if holder == seat.id]
    facts = {
        "items": belongings(items, dead=dead, over=table.ended),
        "counters": last_count(counters, past=dead or table.ended),
    }
    return {role: fact for role, fact in facts.items() if fact}
