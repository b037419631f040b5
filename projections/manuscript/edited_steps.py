"""What a book's cuts and rewordings leave of a session's steps: their words, lines and events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import astuple, replace

from journal import Replay
from journal.engine.decider import Event, Worded, named_fields, without_names
from journal.engine.names import ARTICLES, fold_thing
from journal.engine.step import Step, split_source
from journal.engine.table.events import BreachFlagged, DoubtRaised
from journal.manuscript import events as m
from journal.manuscript.edits import Edits, is_heading, role_of, steps_told
from journal.session.redaction import mentions, remarked, without_table_talk
from projections.games import lens_of
from projections.manuscript.record import (
    PARAGRAPH_BREAK,
    Record,
    find_paragraph,
    paragraph_digest,
    repeats_lost_words,
    why_withheld,
)
from projections.model.text import story_text
from projections.model.words import holds_words, words_of
from projections.story.turns import plain, split_label, without_quote_marks

# The roles of an afterword's passages, which take their keys from steps that they do not tell.
_SUMMARIES = ("memorial", "items", "counters", "whereabouts", "verdict")


class _Retelling(NamedTuple):
    """A reworded move."""

    words: str
    lost: set[str]  # the names that its old passages said, and its new ones do not
    covers_words: bool  # those passages had the players' own words too


class EditedSteps:
    """A replay's steps under the edits.

    A move that is cut loses its line. It still counts, since later moves depend on it, unless its
    lens says that none does. But a name that no other move says is hidden, as off the record.

    A reworded move stays whole, unless it has lost a name that nothing else says. Then it is as
    good as cut, and its new words stand in its place.
    """

    def __init__(
        self,
        replay: Replay,
        edits: Edits,
        record: Record,
        is_said_elsewhere: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """`is_said_elsewhere` knows the names that other sessions publish."""
        self._is_said_elsewhere = is_said_elsewhere
        self._replay, self._steps = replay, {step.id: step for step in replay.steps}

        def printed(edit: m.Reworded) -> str:
            is_shown = edits.cut.keys().isdisjoint(edit.at.keys) and not why_withheld(edit, record)
            return edit.text if is_shown else ""

        cut: set[str] = set()
        replaced: dict[str, dict[m.Anchor, str]] = defaultdict(dict)  # what stands instead
        reworded: dict[str, list[m.Reworded]] = defaultdict(list)  # of moves
        for edit, step in _edited_steps(edits, self._steps):
            at, is_message = edit.at, bool(replay.game.kind_of(step))
            if is_heading(at) and (is_message or not step.line):
                continue  # the heading only borrows the key of what stands under it
            if isinstance(edit, m.Reworded) and _tells_only(at, step) and not is_message:
                reworded[step.id].append(edit)
            if isinstance(edit, m.Cut):
                if step.id in at.quoted:
                    replaced[step.id][at] = ""
                if _tells_only(at, step) and not is_message:
                    cut.add(step.id)
            elif step.id in at.quoted:
                said = split_source(step.words)[0]
                if role_of(at.keys[0]) != "prose" and holds_words(edit.text, said):
                    continue  # only the book's own words around the players' have changed
                # A passage that joins several steps gives its new words to the first.
                is_shown = step.id == at.quoted[0] and bool(step.words)
                replaced[step.id][at] = _as_said(printed(edit), is_message) if is_shown else ""
        self._words = {id: _words_left(self._steps[id], at, record) for id, at in replaced.items()}
        cut.update(step.id for step in replay.steps if step.rests_on and self._is_groundless(step))
        self._cut = {id for id in cut if not self._words.get(id)}
        self._separable = lens_of(replay).separable
        retold = {
            id: self._retelling(self._steps[id], {edit: printed(edit) for edit in own})
            for id, own in reworded.items()
            if id not in self._cut
        }
        self._retold = {id: telling for id, telling in retold.items() if telling.lost}
        self._hidden = self._names_hidden() if self._cut or self._retold else set()
        for id, telling in self._retold.items():
            if not self._hidden.isdisjoint(telling.lost):
                self._cut.add(id)
                self._words[id] = self._words_in_place_of(self._steps[id], telling)

    def replay(self) -> Replay:
        """Make the edited replay. If no edit changes it, the replay is returned as it is."""
        replay, words = self._replay, self._words
        if not (words or self._cut):
            return replay

        def edited(step: Step) -> Step:
            if words.get(step.id):
                step = _with_words(step, words[step.id])
            if step.id in self._cut:
                return Step(step.id, "", step.words, self._events_left(step))
            return replace(step, events=self._events_left(step)) if self._loses(step) else step

        wordless = {id for id, left in words.items() if not left}
        wordless |= {
            id for id in self._cut if self._is_separable(self._steps[id]) and not words.get(id)
        }
        wordless |= {step.id for step in replay.steps if repeats_lost_words(step, words)}
        abridged = replay.abridged(table_talk=True, cut=frozenset(wordless))
        steps_left = [edited(step) for step in abridged.steps]
        return abridged.revised(replay.revision, 0, steps_left).with_threads_of(replay)

    def hides(self, name: str) -> bool:
        return name in self._hidden

    def things_cut(self) -> dict[str, set[str]]:
        """List the things that each step no longer deals with, by the step's id."""
        return {
            step.id: _names_in(step.events) - _names_in(self._events_left(step)) - self._people
            for step in filter(self._loses, self._replay.steps if self._cut else ())
        }

    @cached_property
    def _people(self) -> set[str]:
        return set(map(fold_thing, self._replay.tables[-1].roster.actors))

    def _retelling(self, step: Step, printed: Mapping[m.Reworded, str]) -> _Retelling:
        """Sum up the rewordings of a move, each of which comes with what is printed of it."""

        def was(edit: m.Reworded) -> str:
            # A rewording of format 2, or of a passage with a label, did not keep the old text.
            return edit.was or (step.words if role_of(edit.at.keys[0]) == "prose" else step.text)

        old, new = plain(" ".join(map(was, printed))), plain(" ".join(printed.values()))
        # A card's name is not one that the table keeps, but it goes with its event.
        values = (v for e in step.events if isinstance(e, self._separable) for v in astuple(e))
        names = _names_in(step.events) | {fold_thing(v) for v in values if isinstance(v, str)}
        said = {name for name in names if mentions(old, [name])}
        # After a link or a renaming, the passage has called a thing by words that its step lacks.
        if set(words_of(old)).difference(words_of(f"{new} {step.text}"), ARTICLES):
            said |= {name for name in names - self._people if mentions(step.line, [name])}
        lost = {n for n in said if not (mentions(new, [n]) or self._is_said_elsewhere(n))}
        # A passage that joins several steps gives its new words to the first.
        own = (text for edit, text in printed.items() if steps_told(edit.at)[0] == step.id)
        words = PARAGRAPH_BREAK.join(_as_said(text, is_message=False) for text in own if text)
        return _Retelling(words, lost, any(step.id in edit.at.quoted for edit in printed))

    def _words_in_place_of(self, step: Step, telling: _Retelling) -> str:
        """Return a move's new words, with any of the players' that the book tells apart."""
        own = self._words.get(step.id, step.words)
        if telling.covers_words:
            return own if step.id in self._words else telling.words
        return PARAGRAPH_BREAK.join(filter(None, [telling.words, own]))

    def _is_separable(self, step: Step) -> bool:
        return any(isinstance(event, self._separable) for event in step.events)

    def _loses(self, step: Step) -> bool:
        return bool(self._hidden or step.id in self._cut) and self._events_left(step) != step.events

    def _events_left(self, step: Step) -> tuple[Event, ...]:
        def left(event: Event) -> Event | None:
            if step.id in self._cut and isinstance(event, (BreachFlagged, *self._separable)):
                return None
            if isinstance(event, BreachFlagged | DoubtRaised):
                return None if mentions(remarked(event), self._hidden) else event
            return without_names(event, lambda name, _: fold_thing(name) in self._hidden)

        return tuple(filter(None, map(left, step.events)))

    def _is_groundless(self, step: Step) -> bool:
        """Whether a suggested move names something, and edits took that from the words it is in."""
        if self._words.keys().isdisjoint(step.rests_on) or not (names := _names_in(step.events)):
            return False
        sources = [self._steps[id] for id in step.rests_on if id in self._steps]
        said = " ".join(source.words for source in sources)
        left = " ".join(self._words.get(source.id, source.words) for source in sources)
        is_lost = (mentions(said, [name]) and not mentions(left, [name]) for name in names)
        return not left.strip() or any(is_lost)

    def _names_hidden(self) -> set[str]:
        """Find the names that an edited move brings to the table, and that no other move says."""
        replay, new = self._replay, set[str]()
        for step, before in zip(replay.steps, replay.tables, strict=False):
            lost = _names_in(step.events) if step.id in self._cut else self._lost_by(step)
            new.update(name for name in lost if not before.has_name(name))
        # Someone may be only spoken of, and still have a death or a count. A rewording may just
        # avoid repeating a name. So for these, the words of any step are enough.
        spoken_of = self._people.union(*(telling.lost for telling in self._retold.values()))
        for step, before in zip(replay.steps, replay.tables, strict=False):
            if not new:
                break
            if step.id not in self._cut:
                new -= replay.game.names_said(before, *step.events) - self._lost_by(step)
                if names := new & spoken_of:
                    text = self._text_left(step)
                    new -= {name for name in names if mentions(text, [name])}
        return new

    def _lost_by(self, step: Step) -> set[str]:
        return self._retold[step.id].lost if step.id in self._retold else set()

    def _text_left(self, step: Step) -> str:
        """Return what an uncut step still says, apart from table talk."""
        if telling := self._retold.get(step.id):
            return story_text(self._words_in_place_of(step, telling))
        step = replace(step, words=self._words.get(step.id, step.words))
        step = without_table_talk(self._replay.game, step)
        return f"{step.line} {step.words}"


def _names_in(events: Iterable[Event]) -> set[str]:
    names = (getattr(event, field) for event in events for field, _ in named_fields(type(event)))
    return {fold_thing(name) for name in names if name}


def _words_left(step: Step, passages: Mapping[m.Anchor, str], record: Record) -> str:
    """Return a step's words after its edits, each of which follows its paragraph's words."""
    recorded = record.step(step.id, next(iter(passages)).sessions)
    is_as_counted = recorded is not None and recorded.public.words == step.words
    parts = step.words.split(PARAGRAPH_BREAK)
    digests = [paragraph_digest(part) for part in parts]
    unchanged = {at for at in passages if is_as_counted and record.standing(at) == "unchanged"}
    found = {
        at: find_paragraph(at, digests, at.paragraph if at in unchanged else None)
        for at in sorted(passages, key=lambda at: at.was_at or at.keys[0])
    }
    covering: dict[int, list[m.Anchor]] = defaultdict(list)
    for at, (places, _) in found.items():
        for place in places:
            covering[place].append(at)

    def new_words(place: int) -> Iterator[str]:
        edits = covering[place]
        # A book may tell one paragraph as several passages, each with its own edit.
        told_at = {at.was_at or at.keys[0] for at in edits}
        if len(told_at) < len(edits) or not unchanged.issuperset(edits):
            if not all(passages[at] for at in edits):
                return
            edits = [at for at in edits if found[at].is_sure] or edits
        yield from (passages[at] for at in edits if found[at].places[0] == place)

    left = (new_words(n) if n in covering else [part] for n, part in enumerate(parts))
    return PARAGRAPH_BREAK.join(text for texts in left for text in texts if text)


def _edited_steps(
    edits: Edits, steps: Mapping[str, Step]
) -> Iterator[tuple[m.Cut | m.Reworded, Step]]:
    for edit in edits.of_passages():
        for step_id in dict.fromkeys([*steps_told(edit.at), *edit.at.quoted]):
            if step_id in steps and (isinstance(edit, m.Reworded) or edits.cuts(edit, step_id)):
                yield edit, steps[step_id]


def _tells_only(at: m.Anchor, step: Step) -> bool:
    """Whether a passage is the step's own, and not a picture, a heading or a summary of many."""
    if role_of(at.keys[0]) == "picture" or is_heading(at) or step.id not in steps_told(at):
        return False
    is_summary = role_of(at.keys[0]) in _SUMMARIES or len(at.steps) > len(at.keys)
    return step.id in at.quoted or not is_summary


def _as_said(passage: str, is_message: bool) -> str:
    """Turn a passage back into a step's words: no label or quote marks, and a log's empty lines."""
    text = without_quote_marks(split_label(passage)[1] if is_message else passage)
    return "\n".join(line or "\\" for line in text.split("\n"))


def _with_words(step: Step, words: str) -> Step:
    events = (
        replace(event, text=words) if isinstance(event, Worded) and event.text else event
        for event in step.events
    )
    return replace(step, words=words, events=tuple(events))
