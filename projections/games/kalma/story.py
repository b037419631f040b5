"""A character's last days: which scenes belong to them, and in what order."""

from collections.abc import Iterator

from journal.engine.table.state import Seat
from journal.games.kalma import events as e
from journal.games.kalma.state import KalmaTable
from journal.session.replay import Moment, Replay
from projections.games.kalma import margins, opening_and_ending
from projections.games.kalma.breath_drawing import breath_drawing
from projections.games.kalma.deeds import deeds
from projections.games.kalma.passages import Scribe, described
from projections.games.kalma.scenes import scene_of
from projections.games.kalma.sentences import WORDINGS
from projections.model.history import History, histories_in
from projections.model.player_text import literal
from projections.model.scene import Scene, Stretch, in_order, stretches
from projections.story.accounts import has_account
from projections.story.chapters import Tense, dateline, with_margins, with_pictures
from projections.story.document import Chapter, Passage, Source, Story, Telling
from projections.story.inline_markdown import plain
from projections.story.keys import Debuts
from projections.story.voice import Voice

Part = tuple[Scene | None, list[Moment]]
_SPOKEN = (e.AccountGiven, e.IntentStated, e.FlawNamed, e.GoalNamed, e.FirstTheftTold)


def tell(replay: Replay, seat: Seat | None, telling: Telling) -> Story:
    table: KalmaTable = replay.table
    name = seat.name if seat else None
    cast = [each for each in table.characters.values() if name in (None, each.name)]
    voice, tense = Voice(WORDINGS, replay), Tense(replay, _SPOKEN)
    for stretch in stretches(replay, e.SceneFramed):
        for voiced in stretch.events(e.PartVoiced):
            voice.cast(voiced.part)

    story = Story(
        title=f"The Last Days of {name}" if name else replay.header.title,
        session=replay.session,
        portrait=name,
    )
    lives = opening_and_ending.lives(replay)
    for character in cast:
        life = lives[character.name]
        opening = list(opening_and_ending.opening(life, character, voice))
        story.opening += opening if name else _introduced(character.name, life.created, opening)

    parts = list(_parts(replay, name))
    chosen = [(scene, moments) for number, scene, moments in parts if telling.includes(number)]
    mementoes = histories_in(
        replay.session, (deed for moment in replay.moments() for deed in deeds(replay, moment))
    )
    debuts = Debuts((each.name, each.step) for each in mementoes)
    undescribed = {each.name: each for each in mementoes if name in each.ever_held_by}
    pictured: set[str] = set()
    accounts_read: dict[str, set[str]] = {}
    for scene, moments in in_order(chosen, telling.order, lambda part: part[0]):
        voice.past = tense.is_past(moments)
        if not (passages := Scribe(voice, moments, accounts_read).write()) and not scene:
            continue
        if name:
            passages = [*_descriptions(undescribed, moments), *passages]
        passages = with_pictures(passages, _mementoes(moments), pictured, debuts)
        if telling.mechanics:
            passages = with_margins(
                passages, moments, lambda each: margins.notes(replay, each, name)
            )
        if not scene and story.chapters and story.chapters[-1].title is None:
            story.chapters[-1].passages += passages
        else:
            story.chapters.append(_chapter(scene, passages, moments[0].number))
    if name:
        story.drawing = breath_drawing(name, _breath(name, chosen))

    if not parts or telling.includes(parts[-1][0]):
        voice.past = tense.is_past(chosen[-1][1] if chosen else [])
        if name and cast:
            story.ending += opening_and_ending.ending(table, lives[name], cast[0], voice)
        else:
            story.ending += opening_and_ending.endings(table, lives, cast, voice)
        ended = table.over or all(each.fate != "active" for each in cast)
        whose = name or "they"
        story.afterword_title = f"What {whose} left behind" if ended else "The mementoes so far"
        story.afterword = [
            opening_and_ending.afterword(history, table, debuts)
            for history in mementoes
            if (involved := history.ever_held_by | {each.by for each in history.accounts})
            and name in (None, *involved)
        ]
    return story


def _introduced(name: str, created: Moment, opening: list[Passage]) -> list[Passage]:
    heading = Passage("link", f"**{literal(name)}**", sources=(Source(created.number, "name"),))
    return [heading, *opening] if opening else []


def _descriptions(waiting: dict[str, History], moments: list[Moment]) -> Iterator[Passage]:
    """A memento is brought before any scene, so its owner's story describes it later."""
    events = (event for moment in moments for event in moment.step.events)
    passed = (each.memento for each in events if isinstance(each, e.MementoTransferred))
    for memento in (*_mementoes(moments), *passed):
        if (history := waiting.pop(memento, None)) and history.description:
            yield Passage("prose", described(memento, history.description), history.step)


def _parts(replay: Replay, name: str | None) -> Iterator[tuple[int, Scene | None, list[Moment]]]:
    """The scenes that touched the character, and what they did in passing during the others."""
    held: set[str] = set()
    number = 1
    for stretch in stretches(replay, e.SceneFramed):
        number = stretch.number or number
        if stretch.number and (name is None or _touches(stretch, name, held)):
            scene = scene_of(stretch)
            known = {*held, scene.memento}
            kept = [each for each in stretch.moments if not (name and _stray(each, name, known))]
            yield number, scene, kept
        elif passing := [each for each in stretch.moments if name is None or _does(each, name)]:
            yield number, None, passing
        transfers = stretch.events(e.MementoTransferred)
        held.update(each.memento for each in transfers if name in each.holders)


def _touches(stretch: Stretch, name: str, held: set[str]) -> bool:
    for moment in stretch.moments:
        for event in moment.step.events:
            match event:
                case e.SceneFramed(who) | e.CheckResolved(who) if who == name:
                    return True
                case e.BreathStolen(_, str(victim)) if _is(victim, name, moment):
                    return True
                case e.MementoTransferred(memento, reason="won"):
                    if name in moment.before.holders_of(memento):
                        return True
                case e.AccountGiven(memento, who) if who != name and memento in held:
                    return True
    return False


def _stray(moment: Moment, name: str, known: set[str | None]) -> bool:
    """A ruling on a memento that is nothing to this character, made while their scene was open."""
    return not _does(moment, name) and any(
        isinstance(each, e.MementoTransferred)
        and each.reason == "ruling"
        and each.memento not in known
        for each in moment.step.events
    )


def _does(moment: Moment, name: str) -> bool:
    if (seat := moment.after.roster.find(name)) and has_account(moment, seat):
        return True
    for event in moment.step.events:
        match event:
            case e.AccountGiven(_, who):
                return who == name
            case e.BreathStolen(who, victim):
                return who == name or _is(victim or "", name, moment)
            case e.MementoSacrificed(memento, who):
                return name in (who, *moment.before.holders_of(memento))
            case e.MementoTransferred(memento, holders, reason="ruling"):
                return name in (*holders, *moment.before.holders_of(memento))
    return False


def _is(victim: str, name: str, moment: Moment) -> bool:
    """A victim is named as it was typed, and need not be at the table."""
    seat = moment.after.roster.find(victim)
    return seat is not None and seat.name == name


def _chapter(scene: Scene | None, passages: list[Passage], step: int) -> Chapter:
    if scene is None:
        return Chapter(None, passages, step=step)
    return Chapter(plain(scene.title), passages, dateline(scene), step)


def _mementoes(moments: list[Moment]) -> Iterator[str]:
    for moment in moments:
        for event in moment.step.events:
            mentioned = isinstance(event, e.SceneFramed | e.AccountGiven | e.MementoSacrificed)
            if mentioned and (memento := getattr(event, "memento", None)):
                yield memento


def _breath(name: str, parts: list[Part]) -> list[int]:
    """At the start, and after each scene as played."""
    scenes = [moments for scene, moments in parts if scene and name in moments[0].before.characters]
    tables = [moments[0].before for moments in scenes[:1]] + [
        moments[-1].after for moments in scenes
    ]
    return [table.characters[name].breath for table in tables]
