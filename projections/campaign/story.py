"""The story of a scope: a character's, or everyone's.

Each game tells its own sessions, under the names and roles of the cast. A campaign's are then
joined, with one opening, ending and afterword.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, groupby, pairwise, repeat
from typing import NamedTuple

from msgspec.structs import replace

from journal.campaign.events import Role
from journal.engine.names import fold_thing, the
from journal.engine.step import Step
from journal.engine.table.state import Seat
from journal.errors import NotFound, refusal
from journal.games import require_installed
from journal.session.replay import Replay
from projections.campaign.belongings import Weight, weighed, weight_of
from projections.campaign.cast import Identity
from projections.campaign.evenings import SessionEvening, is_a_title
from projections.campaign.ledger import Sheet
from projections.campaign.scope import Campaign
from projections.campaign.shown_names import under_shown_names
from projections.games import lens_of
from projections.indexes.summary import SessionSummary, words_as_spelt
from projections.model.evenings import Evening, day_of
from projections.model.facts import Believed, Counted, Passed, Tied, Told, things_by_step
from projections.model.history import History
from projections.model.scene import Scene, in_order
from projections.model.text import literal, story_text
from projections.session.views import histories
from projections.story.afterword import (
    belongings,
    last_count,
    made_in_play,
    memorial,
    rival_histories,
    whereabouts,
)
from projections.story.chapters import Tense, place_pictures
from projections.story.document import (
    Chapter,
    Focus,
    PartTitle,
    Passage,
    Story,
    StoryOptions,
    about,
    give_keys,
    make_unique,
)
from projections.story.english import people
from projections.story.mourning import dwells_on
from projections.story.turns import plain

# The afterword of a story that runs through a campaign.

_MOST_LISTED = 6
_TIES = {"bond": "bound to", "rivalry": "at odds with"}


def of_character(
    campaign: Campaign, who: Identity, histories: Mapping[Identity, History]
) -> list[Chapter]:
    untold = [
        history
        for thing, history in histories.items()
        if not history.accounts and thing not in campaign.ledger.common
        if weight_of(campaign.ledger, thing) is Weight.PLAYED
    ]
    passages = [*_memorial(campaign, who), *_partings(who, untold)]
    return [*([Chapter(None, passages)] if passages else []), *_histories(histories.values())]


def of_everyone(campaign: Campaign) -> list[Chapter]:
    cast = (who for who in campaign.ledger.sheets if who.role == "character")
    memorials = (Chapter(who.name, list(_memorial(campaign, who))) for who in cast)
    told = _histories(campaign.ledger.histories.values())
    return [*(chapter for chapter in memorials if chapter.passages), *told]


def _histories(histories: Iterable[History]) -> list[Chapter]:
    """Make a chapter for each history that has an account: objects first, and then events."""
    told = (history for history in histories if any(account.text for account in history.accounts))
    return [rival_histories(h) for h in sorted(told, key=lambda h: h.about == "event")]


def _memorial(campaign: Campaign, who: Identity) -> Iterator[Passage]:
    sheet = campaign.sheet_of(who)
    dead = sheet.status == "dead"
    ties = [
        f"{label} {people(list(dict.fromkeys(others)))}"
        for kind, label in _TIES.items()
        if (others := [n for tie in sheet.ties if tie.kind == kind for n in tie.others])
    ]
    facts = [
        f"{'was' if dead else 'is'} {' but '.join(ties)}" if ties else "",
        _carried(campaign, who, dead=dead),
        last_count(_counted(campaign.ledger.sheets[who]), past=dead),
    ]
    if not any(facts):
        return
    text = memorial(who.name, filter(None, facts))
    if moves := [change for change in sheet.changes if not change.source]:
        yield about("memorial", text, moves)
    else:
        session = campaign.summaries[0].session
        yield Passage("link", text, keys=(f"{session}.memorial-{who.id}",), session=session)


def _carried(campaign: Campaign, who: Identity, *, dead: bool) -> str:
    """Name what she came by in play, and then the best of what a world lists, but no supplies."""
    weights = weighed(campaign.ledger, who)
    named = [t for t in campaign.ledger.sheets[who].items if weights[t] is Weight.PLAYED]
    listed = [t for t, weight in weights.items() if Weight.PLAYED < weight < Weight.SUPPLIES]
    named += listed[: max(_MOST_LISTED - len(named), 0)]
    # A sheet gives every name a capital, so "Lute" is not to be taken for a proper one.
    names = [the(t.name) if t in listed and " " not in t.name else t.name for t in named]
    return belongings(names, dead=dead, others=len(weights.keys() - named))


def _counted(sheet: Sheet) -> dict[str, int]:
    """Keep the counters that were counted in play. A world's dozens of numbers are no story."""
    counters = sheet.counters.as_dict()
    if not sheet.note:
        return counters
    played = {sheet.counters.shown(change.field or "") for change in sheet.counts}
    return {name: number for name, number in counters.items() if name in played}


def _partings(who: Identity, histories: list[History]) -> Iterator[Passage]:
    """Say what became of the things that the character no longer holds."""
    for history in histories:
        if (moves := made_in_play(history)) and who.name not in history.holders:
            yield about("whereabouts", whereabouts(history, named=True), moves)


# One character's thread through a campaign: all that touched them or their things.

_INITIALS = 2  # letters; a longer name in capitals is a word
_TOLD = (None, "speech", "action", "narration")  # the kinds of step that a story holds


def _spellings(people: Iterable[Identity]) -> set[str]:
    names = {name for who in people for name in (who.name, *who.also_called)}
    # Captions write a speaker's name in capitals, and the words then spell it as usual.
    return names | set(map(_in_usual_case, names))


def _in_usual_case(name: str) -> str:
    return name.title() if name.isupper() and len(name) > _INITIALS else name


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)")


class Thread:
    """The sessions, steps and things that belong in one character's story."""

    def __init__(self, campaign: Campaign, who: Identity) -> None:
        self.who = who
        self._campaign = campaign
        self.own = [summary for summary in campaign.summaries if self.takes_part(summary)]
        names = _spellings([who])
        self._named = _any_of(names)
        self._words = [words_as_spelt(name) for name in names]
        speakers = {member for member in campaign.identities.all("character") if member.names}
        # Nobody has to name the only character of a solo game.
        is_alone = (
            bool(who.sessions)
            and speakers <= {who, who.player}
            and not (who.player and who.player.characters[1:])
        )
        self._is_solo = is_alone and not any(summary.seated for summary in campaign.summaries)
        self._scenes = {
            fold_thing(scene.title)
            for summary in self.own
            for scene in summary.scenes
            if set(scene.characters) & set(self.names_in(summary))
        }
        self.histories = {
            thing: history
            for thing, history in campaign.ledger.histories.items()
            if self._is_theirs(history)
        }
        self._facts = self._touching()

    def names_in(self, summary: SessionSummary) -> list[str]:
        """List the names under which they took part in a session."""
        names = self.who.names.get(summary.session, [])
        return [name for name in names if name not in summary.bystanders]

    def takes_part(self, summary: SessionSummary) -> bool:
        """Whether they took part, under a name of their own or through their player."""
        played_by, session = self._campaign.identities.played_by, summary.session
        is_played = any(self.who in played_by(session, own["name"]) for own in summary.characters)
        return is_played or bool(self.names_in(summary))

    def summaries(self) -> list[SessionSummary]:
        """List the sessions that touch them, from the first that has them or names them."""
        everything = list(self._campaign.summaries)
        start = everything.index(self.own[0]) if self.own else 0
        return [
            summary
            for place, summary in enumerate(everything)
            if self._is_solo
            or self.takes_part(summary)
            or (
                (place >= start or not summary.seated)
                and (self._facts[summary.session] or self._is_named_in(summary))
            )
        ]

    def steps(self, replay: Replay) -> frozenset[int]:
        """Number the steps that deal with their things or events, or that speak of them."""
        facts, is_another = self._facts[replay.session], self._has_namesake(replay.session)
        return frozenset(
            number
            for number, step in enumerate(replay.steps[: replay.step], 1)
            if self._is_solo
            or step.id in facts
            or (not is_another and self._speaks_of(replay, step))
        )

    def dealings(self) -> Iterator[str]:
        """Yield the ids of the steps that deal with their things, events and ties."""
        of = self._campaign.identities.of
        for summary in self._campaign.summaries:
            yield from self._facts[summary.session]
            for tie in (fact for fact in summary.facts if isinstance(fact, Tied)):
                if any(of("character", summary.session, name) is self.who for name in tie.people):
                    yield tie.step_id

    def belongs(self, chapter: Chapter, session: str) -> bool:
        """Whether a chapter is in their story. Once they are dead, a passing mention is too little.

        The evening of the death is told as any other, since the fight may go on without them.
        """
        sheet, evenings = self._campaign.ledger.sheets.get(self.who), self._campaign.evenings
        if not (chapter.in_absence and sheet and (death := sheet.death)):
            return True
        steps = (id for passage in chapter.passages for id in passage.step_ids)
        return (
            evenings.at(session, chapter.step or 1).number
            <= evenings.at(death.session, death.step).number
            or not self._facts[session].isdisjoint(steps)
            or self._in_any([chapter.title or ""])
            or dwells_on(chapter.passages, self._named)
        )

    def _speaks_of(self, replay: Replay, step: Step) -> bool:
        return bool(
            self._named.search(step.words)
            and replay.game.kind_of(step) in _TOLD
            and self._named.search(story_text(step.words))
        )

    def _is_named_in(self, summary: SessionSummary) -> bool:
        return any(map(summary.text.has_words, self._words))

    def _has_namesake(self, session: str) -> bool:
        """Whether that session means someone else by their name."""
        meant = self._campaign.identities.meant
        names = (self.who.name, *self.who.also_called)
        return any(meant("character", session, name) not in (None, self.who) for name in names)

    def _is_theirs(self, history: History) -> bool:
        """Whether they held this thing, were in this event, or gave an account of either."""
        hands = (
            name for passing in history.transfers for name in (*passing.givers, *passing.holders)
        )
        if self.who.name in (*hands, *history.tellers):
            return True
        if history.about == "object":
            return False
        told = (
            account.text for account in history.accounts if not self._has_namesake(account.session)
        )
        named = self._in_any([history.name, *told])
        return named or fold_thing(history.name) in self._scenes or self._follows_death(history)

    def _follows_death(self, event: History) -> bool:
        """Whether an event is first recalled after their death, in that session or the next.

        It is then taken to be about the death, since mourners say "she" and give no name.
        """
        sheets, order = self._campaign.ledger.sheets, list(self._campaign.titles)
        if self.who not in sheets or (death := sheets[self.who].death) is None:
            return False
        died, told = ((order.index(place.session), place.step) for place in (death, event))
        deaths = ((order.index(s.death.session), s.death.step) for s in sheets.values() if s.death)
        is_latest = not any(died[0] < other[0] and other < told for other in deaths)
        of_another = any(words_as_spelt(who.name) <= words_as_spelt(event.name) for who in sheets)
        return died < told and told[0] <= died[0] + 1 and is_latest and not of_another

    def _in_any(self, texts: Iterable[str]) -> bool:
        return any(map(self._named.search, texts))

    def _touching(self) -> dict[str, set[str]]:
        """Collect, by session, the ids of the steps that deal with their things or events.

        A common thing, such as a rope, counts only in the steps where they handle it.
        """
        of, steps = self._campaign.identities.of, defaultdict[str, set[str]](set)
        held: set[Identity] = set()
        for summary in self._campaign.summaries:
            session = summary.session
            for fact in summary.facts:
                theirs = any(of("character", session, name) is self.who for name in fact.people)
                match fact:
                    case Passed(name):
                        thing = of("object", session, name)
                        if theirs:
                            held.add(thing)
                        theirs |= thing in held and thing not in self._campaign.ledger.common
                    case Told(_, name) | Believed(_, name):
                        theirs |= of("object", session, name) in self.histories
                    case _:
                        continue
                if theirs:
                    steps[session].add(fact.step_id)
        return steps


def focus_on(scope: Campaign, who: Identity | None) -> Focus:
    """Say what matters in one character's book, or in everyone's."""
    sheets = scope.ledger.sheets
    people = [who] if who else [member for member in sheets if member.role == "character"]
    facts = (fact for summary in scope.summaries for fact in summary.facts)
    deeds = (fact.step_id for fact in facts if not isinstance(fact, Counted))
    own = set(Thread(scope, who).dealings() if who else deeds)
    # A suggested move is told by the words that it was found in, which are the step before it.
    pairs = (pair for summary in scope.summaries for pair in pairwise(summary.step_ids))
    own |= {words for words, move in pairs if move in own}
    scenes = (scene for summary in scope.summaries for scene in summary.scenes)
    deaths = (sheets[member].death for member in people if member in sheets)
    return Focus(
        frozenset(_spellings(people) if who else ()),
        _any_of(_spellings(people)).pattern,
        _any_of(_spellings(who for who in sheets if who.role in ("player", "game master"))).pattern,
        frozenset(own),
        frozenset(plain(scene.title) for scene in scenes if scene.kind != "evening"),
        tuple((death.session, death.step) for death in deaths if death),
    )


# Telling each session, and joining the sessions into a book's stories.

Open = Callable[[SessionSummary], Replay]
_FEWEST_TO_GROUP = 8  # chapters


@dataclass(eq=False)
class ToldSession:
    """One session as its game tells it. `seat` is that of the one whose story it is, if any."""

    summary: SessionSummary
    replay: Replay
    story: Story
    seat: Seat | None = None
    number: int = 1  # its place in the campaign

    @property
    def evenings(self) -> list[Evening]:
        return self.summary.evenings

    def evening_of(self, step: int) -> Evening:
        place = bisect_right(self.evenings, step, key=lambda evening: evening.step)
        return self.evenings[place - 1]

    def scene_of(self, chapter: Chapter) -> Scene | None:
        scenes = self.summary.scenes
        place = bisect_right(scenes, chapter.step or 0, key=lambda scene: scene.step)
        return scenes[place - 1] if place else None


def tell(
    scope: Campaign, who: Identity | None, replay_of: Open, options: StoryOptions
) -> tuple[list[Story], list[ToldSession]]:
    """Return the stories of a book, and the sessions that they are made from."""
    if who and who.role != "character":
        played = " or ".join(character.name for character in who.characters)
        hint = f"; ask for that of {played}" if played else ""
        raise NotFound(f"{who.name} is a {who.role}, and only a character has a story{hint}")
    thread = Thread(scope, who) if who else None
    summaries = thread.summaries() if thread and not scope.is_session else scope.summaries
    options = _with_cast(options, scope, who)
    chosen = scope.evenings.chosen(options.evenings) if options.evenings else []
    if chosen:
        options = replace(options, stops_early=_stops_early(scope, who, chosen))
        wanted = {evening.session for evening in chosen}
        summaries = [summary for summary in summaries if summary.session in wanted]
    if options.around:
        summaries = _around(options.around, summaries, thread)
    summaries = _reaching(summaries, options, scope)

    def tell_one(summary: SessionSummary) -> ToldSession:
        told = _tell_session(scope, summary, replay_of(summary), thread, options)
        told.number = list(scope.titles).index(summary.session) + 1
        if chosen:
            own = scope.evenings.of(summary.session)
            _keep_only(told, own, set(chosen), stops_early=options.stops_early)
        return told

    if options.last_evenings:
        sessions = _last_evenings(summaries, tell_one, options.last_evenings, scope, who)
    else:
        sessions = list(map(tell_one, summaries))
    if thread:
        sessions = [told for told in sessions if told.seat or told.story.chapters]
    if who and chosen and not any(told.story.opening or told.story.chapters for told in sessions):
        raise NotFound(f"{who.name} has no part in those evenings")
    if who and not sessions:
        where = "session" if scope.is_session else "campaign"
        raise NotFound(f"{who.name} has taken no part in the {where} by then")

    if scope.is_session:
        stories = [_of_session(sessions[0])]
    elif thread:
        stories = [_of_character(scope, thread, sessions, options)]
    else:
        stories = _of_everyone(scope, sessions, options)
    # The ending keeps its key when a new session comes to supply it.
    key, ending = f"{scope.summaries[0].session}.ending", stories[-1].ending
    if not scope.is_session:
        ending[:] = (
            passage if passage.step_ids else replace(passage, keys=(key,)) for passage in ending
        )
    place_pictures(stories, _things_by_step(scope, sessions))
    make_unique(stories)
    return stories, sessions


def _around(
    session: str, summaries: Sequence[SessionSummary], thread: Thread | None
) -> list[SessionSummary]:
    """Keep one session, and those that give the book its title, its opening and its ending."""
    runs = (
        summaries,
        [summary for summary in summaries if summary.step],
        thread.own if thread else (),
    )
    kept = {session, *(end.session for run in runs if run for end in (run[0], run[-1]))}
    return [summary for summary in summaries if summary.session in kept]


def _stops_early(scope: Campaign, who: Identity | None, chosen: Sequence[SessionEvening]) -> bool:
    """Whether the story goes on after the chosen evenings."""
    theirs = scope.turns.get(who) if who else None
    last = max(evening.number for evening in theirs or scope.evenings)
    if who and who in scope.ledger.sheets and (death := scope.ledger.sheets[who].death):
        last = scope.evenings.at(death.session, death.step).number
    return chosen[-1].number < last


def _keep_only(
    told: ToldSession,
    own: Sequence[SessionEvening],
    chosen: Container[SessionEvening],
    *,
    stops_early: bool,
) -> None:
    """Drop what is not of the chosen evenings, without cutting a scene in two."""
    story, spans = told.story, [evening.steps for evening in own if evening in chosen]
    story.chapters = [
        chapter
        for chapter in story.chapters
        if any(step in span for step in _steps_in(chapter) for span in spans)
    ]
    if own[0] not in chosen:
        story.opening = []
    if stops_early and own[-1] not in chosen:
        story.ending, story.afterword, story.afterword_title = [], [], ""


def _with_cast(options: StoryOptions, scope: Campaign, hero: Identity | None) -> StoryOptions:
    sheets = scope.ledger.sheets

    def names(role: Role) -> frozenset[str]:
        return frozenset(who.name for who in sheets if who.role == role)

    counters = {
        who.name: _counted(sheet) for who, sheet in sheets.items() if who.role == "character"
    }
    return replace(
        options,
        narrators=names("game master"),
        bots=names("bot"),
        counters=counters,
        spellings=usual_spellings(scope, hero),
    )


def usual_spellings(scope: Campaign, hero: Identity | None) -> dict[str, str]:
    """Respell the speakers of captions, once their capitals would stand beside other names."""
    sheets = scope.ledger.sheets
    if not any(who.player and not who.name.isupper() for who in sheets):
        return {}
    captioned = {summary.session for summary in scope.summaries if _is_in_capitals(summary)}
    shouted = (who for who in sheets if who.name.isupper() and not captioned.isdisjoint(who.names))
    return {who.name: _in_usual_case(who.name) for who in shouted if who is not hero}


def _is_in_capitals(summary: SessionSummary) -> bool:
    """Whether most of its speakers are. One campaign's captioners may differ in this."""
    names = [own["name"] for own in summary.characters]
    return sum(map(str.isupper, names)) > sum(name != name.upper() for name in names)


def _reaching(
    summaries: Sequence[SessionSummary], options: StoryOptions, scope: Campaign
) -> list[SessionSummary]:
    """Leave out the sessions that are too short for the range of scenes, which applies to each."""
    first = options.first_scene
    reaching = [summary for summary in summaries if first <= max(len(summary.scenes), 1)]
    if summaries and not reaching:
        most = max(len(summary.scenes) for summary in summaries)
        has = f"“{summaries[0].title}” has" if scope.is_session else "no session has more than"
        raise refusal(f"there is no scene {first}: {has} {most}", None, "INPUT")
    return reaching


def _tell_session(
    scope: Campaign,
    summary: SessionSummary,
    replay: Replay,
    thread: Thread | None,
    options: StoryOptions,
) -> ToldSession:
    require_installed(replay.header.game)
    replay = under_shown_names(replay, scope.identities)
    if thread is None:
        return ToldSession(summary, replay, _by_its_game(replay, None, options))
    name, own = thread.who.name, thread.names_in(summary)
    names = [name, *own] if thread.takes_part(summary) else []
    seat = next(filter(None, map(replay.table.roster.find, names)), None)
    if not replay.game.has_seats:
        # Where anyone can speak, a character needs no seat to be spoken of.
        options = replace(options, thread=thread.steps(replay))
        story = _by_its_game(replay, seat or Seat("", name, name), options)
        story.chapters = [c for c in story.chapters if thread.belongs(c, summary.session)]
        return ToldSession(summary, replay, story, seat)
    story = _by_its_game(replay, seat, options) if seat else Story(title="", session=replay.session)
    if not scope.is_session:
        _add_scenes_of_others(story, replay, thread.steps(replay), options)
    return ToldSession(summary, replay, story, seat)


def _by_its_game(replay: Replay, seat: Seat | None, options: StoryOptions) -> Story:
    story = lens_of(replay).story(replay, seat, options)
    give_keys(story, replay)
    return story


def _add_scenes_of_others(
    story: Story, replay: Replay, steps: Iterable[int], options: StoryOptions
) -> None:
    """Add the scenes that hold any of these steps, if the game left them out."""
    told = {id for passages in story.sections() for passage in passages for id in passage.step_ids}
    wanted = {replay.steps[number - 1].id for number in steps} - told
    if not wanted:
        return
    had = {chapter.step for chapter in story.chapters}
    story.chapters += (
        replace(chapter, in_absence=True)
        for chapter in _by_its_game(replay, None, options).chapters
        if chapter.step not in had
        and any(not wanted.isdisjoint(passage.step_ids) for passage in chapter.passages)
    )
    story.chapters.sort(key=lambda chapter: chapter.step or 0)


def _last_evenings(
    summaries: Sequence[SessionSummary],
    tell_one: Callable[[SessionSummary], ToldSession],
    count: int,
    scope: Campaign,
    who: Identity | None,
) -> list[ToldSession]:
    """Tell only the last `count` evenings, without cutting a scene in two.

    Threads that were played side by side are separate sessions, so evenings count by their dates.
    """

    def when(place: int, evening: Evening) -> tuple[str, int, int]:
        if summaries[place].entry["played"] and evening.played:
            return evening.played, 0, 0
        return date.max.isoformat(), place, evening.step  # undated sessions come last

    told: dict[int, ToldSession] = {}
    latest: list[tuple[str, int, int]] = []
    for place, summary in reversed(list(enumerate(summaries))):
        if len(latest) < count or any(when(place, e) >= latest[0] for e in summary.evenings):
            told[place] = tell_one(summary)
            own = {when(place, evening) for evening in _evenings_of(told[place], scope, who)}
            latest = sorted(own.union(latest))[-count:]
    if len(latest) < count:
        return list(reversed(told.values()))

    kept = []
    for place, session in reversed(told.items()):
        starts = (e.step for e in session.summary.evenings if when(place, e) >= latest[0])
        if start := next(starts, None):
            story = session.story
            if start > 1:
                story.chapters = [
                    c for c in story.chapters if max(_steps_in(c), default=0) >= start
                ]
            if not who:
                story.opening = [p for p in story.opening if (p.step or start) >= start]
            kept.append(session)
    return kept


def _evenings_of(told: ToldSession, scope: Campaign, who: Identity | None) -> list[Evening]:
    """List the evenings that have any story and in which the character took part.

    An evening after their death counts only if they speak in it.
    """
    chapters = [chapter for chapter in told.story.chapters if not chapter.in_absence]
    own = {told.evening_of(step) for chapter in chapters for step in _steps_in(chapter)}
    if who and who in scope.ledger.sheets and (death := scope.ledger.sheets[who].death):
        order = list(scope.titles)
        died, place = (order.index(death.session), death.step), order.index(told.replay.session)
        spoken = (p for chapter in chapters for p in chapter.passages if p.speaker == who.name)
        speaks_in = {told.evening_of(passage.step) for passage in spoken if passage.step}
        own = {evening for evening in own if (place, evening.step) <= died} | speaks_in
    if told.summary.seated and (told.seat or not who):
        own = own or {told.evenings[-1]}  # the game has an opening for them, at least
    return sorted(own, key=lambda evening: evening.step)


def _steps_in(chapter: Chapter) -> list[int]:
    """List a chapter's steps. Words quoted from before the chapter count as its first step."""
    first = chapter.step or 1
    return [max(p.step, first) for p in chapter.passages if p.step and p.kind != "margin"]


def _of_session(told: ToldSession) -> Story:
    """Add to a session's afterword the accounts that its game has not quoted."""
    story = told.story
    if not story.ending:
        return story
    quoted = {passage.step for chapter in story.afterword for passage in chapter.passages}
    untold = [
        rival_histories(history)
        for history in histories(told.replay)
        if any(account.text and account.step not in quoted for account in history.accounts)
        and story.portrait in (None, *history.ever_held_by, *(a.by for a in history.accounts))
    ]
    give_keys(Story(title="", session=story.session, afterword=untold), told.replay)
    story.afterword_title = story.afterword_title or "Afterword"
    story.afterword += untold
    return story


def _of_character(
    campaign: Campaign, thread: Thread, sessions: list[ToldSession], options: StoryOptions
) -> Story:
    who, own = thread.who, [told for told in sessions if told.seat] or sessions
    dead, latest = campaign.ledger.sheets[who].death is not None, own[-1].story
    dead &= not options.stops_early
    decided = any(passage.behind for passage in latest.ending)
    title = latest.title if decided or len(own) == 1 else ""
    story = Story(
        title=f"The Last Days of {who.name}" if dead else title or f"The Story of {who.name}",
        session=sessions[0].story.session,
        portrait=who.name,
        drawing=latest.drawing,
    )
    reaches_the_end = _reaches_the_end(latest, options)
    if reaches_the_end and (decided or (not dead and own[-1] is sessions[-1])):
        story.ending = _take_closing(latest)
    if reaches_the_end:
        past = Tense(sessions[-1].replay).is_past([])
        so_ends = f"So {'ended' if past else 'ends'} the story of {literal(who.name)}."
        story.ending = story.ending or _closing(own[-1], so_ends if dead else None)
        story.afterword_title = f"What {who.name} left behind" if dead or decided else "So far"
        story.afterword = of_character(campaign, who, thread.histories)
    story.opening, sessions[0].story.opening = sessions[0].story.opening, []
    played = _as_played(campaign, sessions)
    if options.order == "table":
        _group_by_evening(campaign, played)
    _join(story, played, options)
    return story


def _reaches_the_end(last: Story, options: StoryOptions) -> bool:
    return not options.stops_early and (bool(last.ending) or not options.last_scene)


def _of_everyone(
    campaign: Campaign, sessions: list[ToldSession], options: StoryOptions
) -> list[Story]:
    """Make a story of each session or, in story order, one story of all their scenes.

    A session is told in several parts if others were played between its evenings.
    """
    reaches_the_end = _reaches_the_end(sessions[-1].story, options)
    ending = _take_closing(sessions[-1].story) or _closing(sessions[-1], None)
    openings = {}
    for told in sessions if options.order == "table" else sessions[:1]:
        openings[told], told.story.opening = told.story.opening, []
    played = _as_played(campaign, sessions)
    parts = [(sessions[0], played)]
    if options.order == "table":
        parts = [(told, list(own)) for told, own in groupby(played, lambda placed: placed.told)]
    stories = []
    for told, part in parts:
        chapters = [placed.chapter for placed in part if placed.chapter]
        title = (options.order == "story" and campaign.name) or _title(told, chapters)
        story = Story(title=title, session=told.story.session, opening=openings.pop(told, []))
        _join(story, part, options)
        stories.append(story)
    stories = [story for story in stories if story.opening or story.chapters] or stories[-1:]
    if reaches_the_end:
        stories[-1].ending = ending
        stories[-1].afterword_title = "Afterword"
        stories[-1].afterword = of_everyone(campaign)
    return stories


def _take_closing(story: Story) -> list[Passage]:
    """Take the closing words out of an ending, and leave what was played after the close."""
    closing = [passage for passage in story.ending if passage.step is None]
    story.ending = [passage for passage in story.ending if passage.step is not None]
    return closing


def _closing(told: ToldSession, text: str | None) -> list[Passage]:
    session = told.story.session
    text = text or "Here the record ends, for now."
    return [Passage("link", text, keys=(f"{session}.ending",), session=session)]


class _Placed(NamedTuple):
    evening: int  # its place among the campaign's
    told: ToldSession
    chapter: Chapter | None  # none marks the start of a session, which may have no chapters


def _as_played(campaign: Campaign, sessions: Sequence[ToldSession]) -> list[_Placed]:
    """Order the sessions' chapters by evenings. A scene stays whole, in the one that began it."""
    placed = []
    for told in sessions:
        chapters, session = _chapters(told), told.story.session
        starts = (scene.step if (scene := told.scene_of(c)) else c.step or 1 for c in chapters)
        # A session's own chapters keep their order.
        places = list(accumulate((campaign.evenings.place(session, s) for s in starts), max))
        placed.append(_Placed(min(places, default=campaign.evenings.place(session, 1)), told, None))
        placed += map(_Placed, places, repeat(told), chapters)
    return sorted(placed, key=lambda own: own.evening)


def _group_by_evening(campaign: Campaign, played: Sequence[_Placed]) -> None:
    """Give the chapters their evenings, unless they are so few that it would only clutter."""
    dated = [(campaign.evenings[place], chapter) for place, _, chapter in played if chapter]
    evenings = len({evening.number for evening, _ in dated})
    titled = sum(bool(chapter.title) for _, chapter in dated)
    if evenings > 1 and titled >= max(_FEWEST_TO_GROUP, 2 * evenings):
        for evening, chapter in dated:
            chapter.part = PartTitle(f"Evening {evening.number}", evening.day)


def _join(story: Story, played: Sequence[_Placed], options: StoryOptions) -> None:
    placed = [(told.scene_of(chapter), chapter) for _, told, chapter in played if chapter]
    story.chapters = [chapter for _, chapter in in_order(placed, options.order, lambda p: p[0])]
    if story.chapters and story.chapters[0].title == story.title:
        story.chapters[0].title = None


def _title(told: ToldSession, chapters: Sequence[Chapter] = ()) -> str:
    """Return a session's title or, if that is a file's name, its days or else its number."""
    steps = [step for chapter in chapters or told.story.chapters for step in _steps_in(chapter)]
    if is_a_title(told.summary.title) or not steps:
        return told.summary.title
    played = (told.evening_of(min(steps)).played, told.evening_of(max(steps)).played)
    days = " to ".join(map(day_of, dict.fromkeys(filter(None, played))))
    return days or f"Session {told.number}"


def _chapters(told: ToldSession) -> list[Chapter]:
    """Return a session's chapters as they stand in a longer story.

    An evening is headed by its date, or by the session's title if it is the only one. The
    session's opening and the fates that it decided become chapters too.
    """
    story, headed = told.story, set[Evening]()
    unframed = {scene.step for scene in told.summary.scenes if scene.kind == "evening"}
    chapters = [Chapter(_title(told), story.opening)] if story.opening else []
    for chapter in story.chapters:
        title = chapter.title
        if chapter.step and chapter.step in unframed:
            evening = told.evening_of(chapter.step)
            if evening in headed:
                title = None
            elif evening.played and len(told.evenings) > 1:
                title = day_of(evening.played)
            else:
                title = _title(told) if len(told.evenings) == 1 else told.summary.title
            headed.add(evening)
        chapters.append(replace(chapter, title=title or None))
    if fates := [passage for passage in story.ending if passage.step or passage.behind]:
        chapters.append(Chapter(None, fates, step=told.replay.step))
    return chapters


def _things_by_step(scope: Campaign, sessions: Sequence[ToldSession]) -> dict[str, list[str]]:
    return {
        step_id: [scope.identities.of("object", told.story.session, name).name for name in names]
        for told in sessions
        for step_id, names in things_by_step(told.summary.facts).items()
    }
