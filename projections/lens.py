"""The interface between the projections and a game. `__all__` has what a lens's author needs."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from itertools import repeat
from typing import Any, ClassVar, Generic

from msgspec import Struct

from journal.engine.decider import Event, Move
from journal.engine.step import Step
from journal.engine.table.state import Seat, T
from journal.session.replay import Moment, Replay
from projections.model.facts import Appeared, Counted, Died, Fact, Passed, Told, at, is_in_story
from projections.model.history import History
from projections.model.presence import Roll
from projections.model.scene import Caption, Printed, Scene, ShownDie, Track, stretches
from projections.model.text import id_of, literal, story_text
from projections.story.chapters import prose_story
from projections.story.document import Chapter, Drawing, Passage, Source, Story, StoryOptions

__all__ = [
    "Appeared",
    "Caption",
    "Change",
    "Chapter",
    "Counted",
    "Died",
    "Drawing",
    "Fact",
    "History",
    "Json",
    "Lens",
    "Moment",
    "Passage",
    "Passed",
    "Printed",
    "Replay",
    "Roll",
    "Scene",
    "Seat",
    "ShownDie",
    "Source",
    "Story",
    "StoryOptions",
    "Told",
    "Track",
    "at",
    "id_of",
    "literal",
    "story_text",
    "stretches",
]

Json = dict[str, Any]

_IDENTITY = ("id", "name", "player", "status")


class Change(Struct, frozen=True, omit_defaults=True):
    """What one event did, in words. `field` is the part of the state that it touched."""

    text: str
    seats: tuple[str, ...] = ()
    thing: str | None = None
    field: str | None = None
    before: Any = None
    after: Any = None


class Lens(Generic[T]):
    """Says what a game's events mean. This base class knows only what every table has.

    The lens's package may hold a `table.html`, with the macros `table` and `about`, and a
    `table.css`. Without them, pages are drawn plainly from `state`.
    """

    thing: ClassVar[str] = "item"  # what the game calls an object with a history
    vital: ClassVar[str] = "hit points"  # the number that a memorial charts
    credit: ClassVar[str] = ""
    house_rules: ClassVar[Mapping[str, str]] = {}  # what each one does, in a sentence
    # A scene is worked out from the steps between one of these and the next, and from no others.
    scene_openers: ClassVar[tuple[type[Event], ...]] = ()
    scenes_are_shared: ClassVar[bool] = True  # whether all of a scene concerns all who are in it
    scenes_have_outcomes: ClassVar[bool] = True
    # Lists in `state` that grow with play, and never shrink. For each, `table.html` has a macro of
    # that name for one row, and an element with `data-rows="NAME"` that holds the rows.
    long_lists: ClassVar[tuple[str, ...]] = ()
    # No later event depends on these, so a publication drops them when their move is cut.
    separable: ClassVar[tuple[type[Event], ...]] = ()
    captioned: ClassVar[tuple[str, ...]] = ("dice",)  # fields whose changes a caption already shows

    def state(self, table: T) -> Json:
        """Describe the table, with at least `over` and `characters`, each with `id` and `name`."""
        characters = [
            {
                "id": id_of(seat.name),
                "name": seat.name,
                "player": seat.player,
                "status": "away" if seat.away else "active",
                **self.sheet(table, seat),
            }
            for seat in table.roster.seats.values()
        ]
        return {"over": table.ended, "characters": characters}

    def state_since(self, before: T | None, table: T) -> Json:
        """Return `state` with each long list keyed by index. Unchanged rows may be left out."""
        state = self.state(table)
        return state | {name: dict(enumerate(state[name])) for name in self.long_lists}

    def sheet(self, table: T, seat: Seat) -> Json:
        """Return the fields that the game adds to a character in the default `state`."""
        return {}

    def change(self, event: Event, before: T, after: T) -> Change | None:
        """Say what an event of this game did, if it is worth telling."""
        return None

    def summary(self, character: Json) -> str:
        """Describe a character from `state` on one line."""
        own = ((key, value) for key, value in character.items() if key not in _IDENTITY)
        return " · ".join(f"{key.replace('_', ' ')} {_shown(value)}" for key, value in own)

    def printed(self, character: Json) -> Printed:
        """Lay out a character from `state` as this game's part of a printed sheet."""
        own = ((key, value) for key, value in character.items() if key not in _IDENTITY)
        return Printed(numbers={key.replace("_", " "): _shown(value) for key, value in own})

    def scenes(self, replay: Replay) -> list[Scene]:
        """List the scenes as played. By default each has everyone, and its first words as title."""
        scenes = []
        for stretch in stretches(replay, self.scene_openers):
            if stretch.number:
                title = story_text(stretch.moments[0].step.words).partition("\n")[0]
                scene = stretch.scene(title or f"Scene {stretch.number}", "scene")
                scene.characters = [seat.name for seat in stretch.moments[-1].after.roster.present]
                scenes.append(scene)
        return scenes

    def deeds(self, replay: Replay, moment: Moment) -> Iterable[Fact]:
        """Yield what a step does to counters, objects, ties and lives, for sheets and histories."""
        return ()

    def bystanders(self, replay: Replay) -> set[str]:
        """Name those who have a seat but take no part in the fiction."""
        return set()

    def story(self, replay: Replay, seat: Seat | None, options: StoryOptions) -> Story:
        """Tell a character's story or, with no seat, the whole table's."""

        def notes(moment: Moment) -> Iterable[str]:
            changes = (self.change(*applied) for applied in replay.event_by_event(moment))
            return (change.text for change in changes if change)

        return prose_story(replay, seat, options, self.scenes(replay), notes)

    def dice(self, event: Event) -> Iterable[tuple[int, int | None]]:
        """Return the sides and the face of each die that an event rolled."""
        return ()

    def turns(self, replay: Replay) -> Iterator[tuple[str, int]]:
        """Yield the name of whoever takes each step of the story, with the step's number."""
        roster = replay.table.roster
        for number, step in enumerate(replay.steps[: replay.step], 1):
            move = replay.game.move_of(step) if step.line and is_in_story(replay, step) else None
            if seat := move and roster.find(move.by):
                yield seat.name, number

    def rolls(self, replay: Replay) -> Iterator[tuple[str, Roll]]:
        """Yield each roll with its roller's name. By default, `dice` and `change` tell it."""
        seats = replay.table.roster.seats
        for moment in replay.moments():
            if not any(list(self.dice(event)) for event in moment.step.events):
                continue
            for event, before, after in replay.event_by_event(moment):
                dice = tuple(ShownDie(sides, face) for sides, face in self.dice(event))
                faces = [die.face for die in dice if die.face is not None]
                change = self.change(event, before, after) if faces else None
                if change and change.seats and len(faces) == len(dice):
                    roll = Roll(moment.number, f"{len(dice)}d{dice[0].sides}", dice, sum(faces))
                    yield seats[change.seats[0]].name, roll

    def differences(self, before: T, after: T) -> Iterable[str]:
        """Say, in sentences, how objects end up differently after an amendment."""
        return ()

    def caption(self, move: Move, moment: Moment) -> Caption | None:
        """Put a move in plain words for the replay, unless its own line is plain enough."""
        return None

    def outcome(self, change: Change) -> str | None:
        """Word a change that should stay in the replay's story, such as the result of a check."""
        return None

    def lately(self, replay: Replay, first: int) -> Iterator[dict[str, Json]]:
        """Yield more fields for `table.html`'s characters, for each step from `first` on."""
        return repeat({}, replay.step + 1 - first)

    def keeps_scene_starts(self, before: Replay, after: Replay, index: int) -> bool:
        """Whether the change to one step is sure to leave each scene's start and title alone."""
        return False

    def step_style(self, step: Step) -> str:
        """Return the CSS classes of a step in the replay."""
        return ""

    def resource(self, name: str) -> str | None:
        """Read a text file from the package of this lens, or of one that it extends."""
        for lens in type(self).__mro__:
            package = sys.modules[lens.__module__].__package__
            if package and (file := files(package) / name).is_file():
                return file.read_text("utf-8")
        return None


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value)) or "none"
    return "?" if value is None else str(value)
