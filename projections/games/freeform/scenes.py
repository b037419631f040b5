"""Freeform's timeline: its framed scenes, a chat's threads, and the rest of each evening."""

from collections.abc import Iterator, Sequence

from journal.engine.decider import Event
from journal.engine.step import ChatThread, Step
from journal.engine.table.events import AccountBelieved, AccountGiven, EveningBegan, TableEvent
from journal.games.freeform import events as e
from journal.games.freeform.kinds import kind_of
from journal.session.replay import Moment, Replay
from projections.model.scene import Scene, Stretch, stretches
from projections.story.chapters import day_of

UNDATED = "At the table"
_OPENERS = (e.SceneFramed, EveningBegan)


def scenes(replay: Replay) -> list[Scene]:
    return [scene for scene, _ in with_stretches(replay)]


def with_stretches(replay: Replay) -> Iterator[tuple[Scene, Stretch]]:
    seats, number = replay.table.roster.seats, 0
    for thread, stretch in _by_thread(replay):
        framed = [
            each for each in stretch.moments[0].step.events if isinstance(each, e.SceneFramed)
        ]
        if not (framed or any(_is_play(moment.step) for moment in stretch.moments)):
            continue
        stretch.number = number = number + 1
        title = framed[0].text.partition("\n")[0] if framed else ""
        if thread and not title:
            title = thread.name or f"Thread {number}"
        day = day_of(stretch.evening) if stretch.evening else UNDATED
        scene = stretch.scene(title or day, "scene" if framed or thread else "evening")
        for dated in stretch.events(e.SceneDated):
            scene.past, scene.when = dated.past, dated.when
        events = (event for moment in stretch.moments for event in moment.step.events)
        present = dict.fromkeys(seat for event in events for seat in seats_in(event))
        scene.characters = [seats[seat].name for seat in present]
        yield scene, stretch


def keeps_scene_starts(before: Replay, after: Replay, index: int) -> bool:
    """So it is for a message that is marked or hidden, if an earlier one is in the same scene."""
    versions = [step for step in (before.steps[index], after.steps[index]) if not _is_blank(step)]
    threads = {step.thread for step in versions}
    if len(threads) != 1 or not all(map(kind_of, versions)):
        return False
    [thread] = threads
    for earlier in range(index - 1, -1, -1):
        step = after.steps[earlier]
        if _is_blank(step):
            continue
        if not kind_of(step):
            break
        if (step.thread and step.thread.id) == (thread and thread.id):
            return step.thread == thread and step is before.steps[earlier]
    return False


def _is_blank(step: Step) -> bool:
    return not (step.text or step.events)


def _by_thread(replay: Replay) -> list[tuple[ChatThread | None, Stretch]]:
    """Steps are stored in order of time, so each thread is gathered where it began.

    A thread lasts over any number of evenings, unless another scene is framed within it.
    """
    cut = list(stretches(replay, _OPENERS))
    if not any(step.thread for step in replay.steps[: replay.step]):
        return [(None, stretch) for stretch in cut]
    ids, latest = _thread_ids(replay.steps[: replay.step])
    gathered: list[tuple[ChatThread | None, Stretch]] = []
    open_stretches: dict[str, Stretch] = {}
    for stretch in cut:
        open_stretches.pop("", None)  # outside the threads, a scene ends with its evening
        for moment in stretch.moments:
            id = ids[moment.number - 1]
            if id not in open_stretches or _frames(moment):
                open_stretches[id] = Stretch(None, stretch.evening, [])
                gathered.append((latest.get(id), open_stretches[id]))
            open_stretches[id].moments.append(moment)
    return gathered


def _thread_ids(steps: Sequence[Step]) -> tuple[list[str], dict[str, ChatThread]]:
    """The id of each step's thread, which is empty outside them, and each thread's latest name.

    Any other move goes with the message before it, or if it opens a scene, with the next.
    """
    ids: list[str] = []
    latest: dict[str, ChatThread] = {}
    id, waiting = "", 0
    for step in steps:
        if thread := step.thread:
            id = thread.id
            if thread.name or id not in latest:
                latest[id] = thread
        elif kind_of(step):
            id = ""
        elif waiting or any(isinstance(event, _OPENERS) for event in step.events):
            waiting += 1
            continue
        ids += [id] * (waiting + 1)
        waiting = 0
    return ids + [id] * waiting, latest


def _frames(moment: Moment) -> bool:
    return any(isinstance(event, e.SceneFramed) for event in moment.step.events)


def seats_in(event: Event) -> Iterator[str]:
    """Whoever it shows to be in the scene."""
    if not isinstance(event, TableEvent | AccountBelieved):
        yield from filter(None, (getattr(event, key, None) for key in ("seat", "giver", "holder")))


def _is_play(step: Step) -> bool:
    return not step.line or any(
        each.topic.startswith("freeform.") or isinstance(each, AccountGiven) for each in step.events
    )
