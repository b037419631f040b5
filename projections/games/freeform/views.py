"""A freeform table as pages and campaigns show it: its state, changes, captions and scenes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, filterfalse, repeat
from operator import indexOf, is_not

from journal.engine.decider import Event, Move
from journal.engine.format_1 import PlainLine
from journal.engine.line_scanner import Line
from journal.engine.names import TABLE, the
from journal.engine.step import ChatThread, Step, split_source
from journal.engine.table.events import (
    AccountBelieved,
    AccountGiven,
    EveningBegan,
    SceneEnded,
    TableEvent,
)
from journal.games.freeform import events as e
from journal.games.freeform import moves as m
from journal.games.freeform.kinds import Kind, kind_of
from journal.games.freeform.moves import Count
from journal.games.freeform.rules import FreeformTable, sides_of
from journal.session.replay import Moment, Replay
from projections.games.freeform import gists
from projections.lens import Caption, Change, Json, ShownDie
from projections.model.evenings import day_of
from projections.model.facts import Counted, Died, Fact, Passed, at
from projections.model.presence import Roll
from projections.model.scene import Scene, Stretch, stretches
from projections.model.text import excerpt, id_of, story_text

# Freeform's state, as JSON.


def state(table: FreeformTable) -> Json:
    held = _by_holder(table.holders)
    return {
        "over": table.ended,
        "scene": table.scene,
        "characters": [
            _character(table, seat) | {"items": held[seat]} for seat in table.roster.seats
        ],
        "items": [_item(table, item) for item in table.holders],
    }


def state_since(before: FreeformTable | None, table: FreeformTable) -> Json:
    seats: Iterable[tuple[int, str]] = enumerate(table.roster.seats)
    items: Iterable[tuple[int, str]] = enumerate(table.holders)
    if before and before.roster is table.roster and before.dead is table.dead:
        counted = (seat for _, seat in _differing(before.counters, table.counters))
        seats = ((indexOf(table.roster.seats, seat), seat) for seat in counted)
        items = _differing(before.holders, table.holders)
    return {
        "over": table.ended,
        "scene": table.scene,
        "characters": {place: _character(table, seat) for place, seat in seats},
        "items": {place: _item(table, item) for place, item in items},
    }


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> Iterable[tuple[int, str]]:
    """Yield the index and key of each changed value.

    Keys are only ever added, and an unchanged value is the same object.
    """
    if old is new:
        return ()
    return compress(enumerate(new), map(is_not, new.values(), chain(old.values(), repeat(...))))


def _character(table: FreeformTable, seat_id: str) -> Json:
    seat = table.roster.seats[seat_id]
    return {
        "id": id_of(seat.name),
        "name": seat.name,
        "player": seat.player,
        "status": "dead" if seat.id in table.dead else "away" if seat.away else "active",
        "counters": dict(table.counters.get(seat.id, {})),
    }


def _item(table: FreeformTable, item: str) -> Json:
    holder = table.holders[item]
    holders = [table.roster.seats[holder].name] if holder else []
    return {"id": id_of(item), "name": item, "holders": holders}


def summary(character: Json) -> str:
    counters = (f"{name} {value}" for name, value in character["counters"].items())
    return " · ".join([*counters, *character["items"]])


# What each of freeform's events did, in words.


def change(event: Event, before: FreeformTable, after: FreeformTable) -> Change | None:
    def name(seat: str | None) -> str:
        return after.roster.seats[seat].name if seat else "The table"

    def seats(*some: str | None) -> tuple[str, ...]:
        return tuple(filter(None, some))

    match event:
        case e.DiceRolled(seat, _, formula, faces, dropped, total):
            roll = {
                "formula": formula,
                "faces": list(faces),
                "dropped": list(dropped),
                "total": total,
            }
            roll["sides"] = sides_of(formula, len(faces))
            text = f"{name(seat)} rolls {formula}" + ("" if total is None else f": {total}")
            return Change(text, seats(seat), None, "dice", None, roll)
        case e.CardPlayed(seat, _, card):
            return Change(f"{name(seat)} plays {the(card)}", seats(seat), None, "card", None, card)
        case e.ItemTransferred(item, giver, holder):
            text = (
                f"{name(holder)} gets {the(item)}" if holder else f"{name(giver)} loses {the(item)}"
            )
            source = f" from {name(giver)}" if giver and holder else ""
            return Change(text + source, seats(giver, holder), item, "items")
        case e.CounterChanged(seat, counter, amount):
            now = after.counters[seat][counter]
            text = f"{name(seat)}'s {counter}: {now - amount} → {now}"
            return Change(text, (seat,), None, counter, now - amount, now)
        case e.SceneDated(past, when):
            time = ", ".join(filter(None, ["in the past" if past else "", when]))
            return Change(f"The scene is set {time}" if past else f"The scene is dated {time}")
        case e.PartVoiced(player, part):
            return Change(f"{player} voices {part}")
        case e.CharacterDied(seat):
            return Change(f"{name(seat)} dies", (seat,), None, "status", "active", "dead")
    return None


# Freeform's moves in plain words. Speech needs none.


def caption(move: Move, moment: Moment) -> Caption | None:
    match move:
        case m.Speak("notes"):
            return Caption("", gist=gists.of_note(without_source(moment.step)))
        case m.Speak():
            return Caption("")
        case m.Frame():
            return Caption("" if move.by == TABLE else "frames a scene")
        case m.Roll():
            rolls = (event for event in moment.step.events if isinstance(event, e.DiceRolled))
            return next(map(rolled, rolls), None)
        case m.Play(card):
            return Caption("plays", card)
        case m.Show(card):
            return Caption("shows", card, gist=gists.of_card(without_source(moment.step)))
        case m.Create(name):
            return Caption(f"plays {name}")
        case m.Take(item):
            return Caption(f"takes {the(item)}")
        case m.Give(item, to):
            return Caption(f"gives {the(item)} to {to}" if to else f"loses {the(item)}")
    return None


def without_source(step: Step) -> str:
    return split_source(step.words)[0].strip()


@lru_cache(1024)  # the table tells the same rolls again at each step
def rolled(roll: e.DiceRolled) -> Caption:
    sides = sides_of(roll.formula, len(roll.faces))
    dice = tuple(
        ShownDie(sides[place] if place < len(sides) else 0, face, place in roll.dropped)
        for place, face in enumerate(roll.faces)
    )
    return Caption(f"rolls {roll.formula}", dice=dice, total=roll.total)


# Freeform's timeline: its framed scenes, a chat's threads, and the rest of each evening.

UNDATED = "At the table"
_OPENERS = (e.SceneFramed, EveningBegan)


def scenes(replay: Replay) -> list[Scene]:
    return [scene for scene, _ in with_stretches(replay)]


def with_stretches(replay: Replay) -> Iterator[tuple[Scene, Stretch]]:
    seats, number = replay.table.roster.seats, 0
    for thread, stretch in _by_thread(replay):
        framed = [
            event for event in stretch.moments[0].step.events if isinstance(event, e.SceneFramed)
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
    """Whether the step is a message that was marked or hidden, and is not its scene's first."""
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
    """Cut the replay into stretches, with each thread's steps gathered where it began.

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
    """Return each step's thread id, which is empty outside threads, and each thread's last name.

    A move that is no message goes with the message before it or, if it opens a scene, the next.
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
    """Yield the seats that an event shows to be in the scene."""
    if not isinstance(event, TableEvent | AccountBelieved):
        yield from filter(None, (getattr(event, key, None) for key in ("seat", "giver", "holder")))


def _is_play(step: Step) -> bool:
    return not step.line or any(
        event.topic.startswith("freeform.") or isinstance(event, AccountGiven)
        for event in step.events
    )


# Who is in the scene: a chat does not say, so it is whoever has lately taken part.

# No step looks further back than this, so the last of a long chat costs no more than the first.
MEMORY = 200
_MOST_ITEMS = 6


def lately(replay: Replay, first: int) -> Iterator[dict[str, Json]]:
    seen: dict[str, int] = {}
    rolls: dict[str, tuple[int, Json]] = {}
    holders, held = None, dict[str | None, list[str]]()
    for number in range(max(first - MEMORY, 0), replay.step + 1):
        for event in replay.steps[number - 1].events if number else ():
            if isinstance(event, e.SceneFramed | SceneEnded | EveningBegan):
                seen, rolls = {}, {}
            seen.update(dict.fromkeys(seats_in(event), number))
            if isinstance(event, e.DiceRolled) and event.seat:
                label = excerpt(gists.label(without_source(replay.steps[number - 1])))
                rolls[event.seat] = number, {"caption": rolled(event), "label": label}
        if number < first:
            continue
        table = replay.at(number).table
        if table.holders is not holders:
            holders, held = table.holders, _by_holder(table.holders)
        seen = {seat: at for seat, at in seen.items() if at > number - MEMORY}
        last = {seat: roll for seat, (at, roll) in rolls.items() if at > number - MEMORY}
        yield {
            seat.name: {
                "here": True,
                "roll": last.get(seat.id),
                "carries": held[seat.id][-_MOST_ITEMS:],
                "carries_more": len(held[seat.id]) > _MOST_ITEMS,
            }
            for seat in map(table.roster.seats.get, seen)
            if seat and not seat.away
        }


def _by_holder(holders: Mapping[str, str | None]) -> dict[str | None, list[str]]:
    held = defaultdict(list)
    for item, holder in holders.items():
        held[holder].append(item)
    return held


# What a freeform session hands on.

ASIDES = (Kind.TABLE_TALK, Kind.BOOKKEEPING)


def deeds(replay: Replay, moment: Moment) -> Iterator[Fact]:
    def names(seat: str | None) -> tuple[str, ...]:
        return (replay.table.roster.seats[seat].name,) if seat else ()

    for event in moment.step.events:
        match event:
            case e.CounterChanged(seat, counter, amount):
                sets = _sets(replay, moment)
                amount = moment.after.counters[seat][counter] if sets else amount
                yield Counted(names(seat)[0], counter, amount, sets, **at(moment))
            case e.ItemTransferred(item, giver, holder):
                # Whoever takes a thing says nothing of who had it, in this session or before.
                given = giver is not None and mover(replay, moment) == giver
                reason = "loss" if not holder else "gift" if given else "taking"
                status, words = "held" if holder else "lost", story_text(moment.step.words)
                yield Passed(item, names(giver), names(holder), status, reason, words, **at(moment))
            case e.CharacterDied(seat):
                yield Died(names(seat)[0], **at(moment))


def turns(replay: Replay) -> Iterator[tuple[str, int]]:
    seats = replay.table.roster.seats
    for number, step in enumerate(replay.steps[: replay.step], 1):
        match step.events:
            case [e.Spoken(str(seat)), *_] if kind_of(step) not in ASIDES:
                yield seats[seat].name, number
            case [e.CardPlayed(str(seat)) | AccountGiven(seat), *_] if seat in seats:
                yield seats[seat].name, number


def rolls(replay: Replay) -> Iterator[tuple[str, Roll]]:
    seats = replay.table.roster.seats
    for number, step in enumerate(replay.steps[: replay.step], 1):
        for roll in step.events:
            if isinstance(roll, e.DiceRolled) and roll.seat and not roll.private:
                yield (
                    seats[roll.seat].name,
                    Roll(number, roll.formula, rolled(roll).dice or (), roll.total),
                )


def bystanders(replay: Replay) -> set[str]:
    aside, playing = set[str](), set[str]()
    for step in filterfalse(_is_a_sound, replay.steps[: replay.step]):
        for event in step.events:
            (aside if kind_of(step) in ASIDES else playing).update(seats_in(event))
    seats = replay.table.roster.seats
    aside.update(id for id in replay.tables[0].roster.seats if not seats[id].character)
    return {seats[seat].name for seat in aside - playing}


def _is_a_sound(step: Step) -> bool:
    """Whether it is a caption such as “(growls)”, which does not show its maker to be a player."""
    match step.events:
        case [e.Spoken(), *_] if kind_of(step) is Kind.BOOKKEEPING:
            words = split_source(step.words)[0].strip()
            return words[:1] + words[-1:] in ("()", "[]")
    return False


def _sets(replay: Replay, moment: Moment) -> bool:
    move = replay.game.move_of(moment.step)
    if isinstance(move, PlainLine):  # format 1 kept only the line
        move = replay.game.grammar.read(Line(moment.step.line[1:]), moment.before)
    return isinstance(move, Count) and move.how == "sets"


def mover(replay: Replay, moment: Moment) -> str | None:
    move = replay.game.move_of(moment.step)
    seat = moment.after.roster.find(move.by) if move else None
    return seat.id if seat else None
