"""A campaign's worlds as a scope takes them: without secrets, and placed among its steps."""

import dataclasses
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from journal.engine.names import fold
from journal.logfile.asides import (
    comments_in,
    mask,
    with_comments_closed,
    without_comments,
    without_link_targets,
)
from journal.world.copies import Carried, Copy, Page, World, is_vault, notes_in
from journal.world.events import Note
from projections.indexes.summary import SessionSummary, each_once
from projections.model.history import Source
from projections.model.text import word_set

_EARLIEST = datetime.min.replace(tzinfo=UTC)
_seen: WeakKeyDictionary[World, dict[bool, World]] = WeakKeyDictionary()


class WaitingNote(NamedTuple):
    name: str
    sort: str
    text: str
    program: str

    @property
    def is_from_vault(self) -> bool:
        return is_vault(self.program)


def as_seen(world: World, *, public: bool) -> World:
    """Give each note its latest name in every copy and, for the `public`, remove the secrets."""
    views = _seen.setdefault(world, {})
    if public not in views:
        copies = () if public and world.lacks_copies else world.copies
        views[public] = dataclasses.replace(
            world, copies=tuple(_Seen(copies, public=public).copies())
        )
    return views[public]


class _Seen:
    """A world's copies as one viewer sees them. A note that is hidden last is hidden in them all.

    Words may have been taken out of a description to hide them, so the public get only the last.
    Likewise a note that has gone may have been moved out of their sight, under another id.
    """

    def __init__(self, copies: Sequence[Copy], *, public: bool) -> None:
        self._copies, self._public = copies, public
        self._last: dict[tuple[str, str | None], Note] = {}  # by page, and by belonging
        self._former: dict[str, dict[str, None]] = {}  # a character's names, which chats may use
        self._shown: dict[int, Page | None] = {}  # by the stored page, which copies share
        for copy in copies:
            for key, page in copy.pages.items():
                self._last[key, None] = note = page.note
                self._last |= {(key, id): has.thing for id, has in page.carried.items()}
                if note.sort == "character" and not (public and note.private):
                    self._former.setdefault(key, {})[note.name] = None
        self._latest = copies[-1].pages if copies else {}
        notes = list(notes_in(self._latest))
        public_names = {fold(note.name) for note in notes if not note.private}
        self._hidden = {fold(note.name) for note in notes if note.private} - public_names
        self._unknown = {fold(note.name) for note in notes if note.waits == "whole"}

    def copies(self) -> Iterator[Copy]:
        for copy in self._copies:
            for page in copy.pages.values():
                if id(page) not in self._shown:
                    self._shown[id(page)] = self._page(page)
            pages = {key: shown for key, p in copy.pages.items() if (shown := self._shown[id(p)])}
            yield replace(copy, pages=pages, title=self._copies[-1].title)

    def _page(self, page: Page) -> Page | None:
        key = page.note.id
        if self._public and page.note.sort != "character" and key not in self._latest:
            return None
        if (note := self._note(page.note, self._last[key, None])) is None:
            return None
        if former := [name for name in self._former.get(key, ()) if name != note.name]:
            note = replace(note, aliases=(*note.aliases, *former))
        if self._public and page.note.waits:
            return Page(note)
        carried = {
            id: Carried(thing, has.count)
            for id, has in page.carried.items()
            if (thing := self._note(has.thing, self._last[key, id]))
        }
        return Page(note, page.numbers, carried)

    def _note(self, note: Note, last: Note) -> Note | None:
        if note is not last:
            note = replace(note, sort=last.sort, name=last.name, aliases=last.aliases)
        if not self._public:
            return note
        if note.private or last.private or fold(last.name) in self._hidden:
            return None
        if last.waits == "whole":
            return None
        if note.waits:
            note = _name_alone(note)
        if last.waits:
            last = _name_alone(last)
        holder = fold(note.holder or "")
        return replace(
            note,
            aliases=last.aliases,
            text=_public_text(last.text),
            picture=last.picture,
            holder=None if holder in self._hidden or holder in self._unknown else note.holder,
        )


def _name_alone(note: Note) -> Note:
    """Keep what the table knows without reading a note. They know their own characters by sight."""
    bare = Note(note.id, note.sort, note.name, note.private)
    if note.sort != "character":
        return bare
    return replace(bare, player=note.player, pronouns=note.pronouns, picture=note.picture)


def waiting_notes(worlds: Sequence[World]) -> list[WaitingNote]:
    """List the notes that wait for a review, with all that it would show of them."""
    return [
        WaitingNote(
            page.note.name,
            page.note.sort,
            "\n\n".join(filter(None, ["; ".join(_details(page)), _public_text(page.note.text)])),
            world.copies[-1].program,
        )
        for world in worlds
        for page in world.waiting
    ]


def _details(page: Page) -> Iterator[str]:
    note = page.note
    yield from (f"also called {alias}" for alias in note.aliases)
    if note.holder:
        yield f"held by {note.holder}"
    if note.is_dead:
        yield "dead"
    yield from (f"{name} {value}" for name, value in page.numbers.items())
    yield from (f"carries {has.thing.name}" for has in page.carried.values())
    if note.picture:
        yield "has a picture"


def _public_text(text: str) -> str:
    """Take out the comments, a paragraph at a time so that the blank lines between them stay."""
    text = with_comments_closed(text)
    emptied = re.sub("\0+", "%% %%", mask(text, comments_in(text), "\0"))
    kept = filter(None, map(without_comments, emptied.split("\n\n")))
    return without_link_targets("\n\n".join(kept))


# Where each copy falls among the steps of the campaign.


class Arrival(NamedTuple):
    """A copy, which is known from just after a step of its session."""

    step: int
    source: Source
    copy: Copy


def source_of(world: World, copy: Copy) -> Source:
    at = copy.at.isoformat(timespec="seconds")
    return Source(world.id, copy.program, copy.title, at, copy.is_dated)


def arrivals(
    worlds: Sequence[World], told: Sequence[SessionSummary], whole: Sequence[SessionSummary]
) -> dict[str, list[Arrival]]:
    """List, for each session `told`, the copies that arrive by its last step that is told.

    A copy follows the last step that is no later than itself. `whole` has every session, and what
    arrived before the first one that is told is there from its start.
    """
    found: dict[str, list[Arrival]] = {summary.session: [] for summary in told}
    if not worlds:
        return found
    ordered = each_once(whole)
    places = {summary.session: place for place, summary in enumerate(ordered)}
    own = {places[summary.session]: summary for summary in told}
    starts = {
        is_dated: list(accumulate((_start(summary, is_dated) for summary in ordered), max))
        for is_dated in (True, False)
    }
    times: dict[int, list[datetime]] = {}
    placed: list[tuple[tuple[int, int], datetime, Source, Copy]] = []
    for world in worlds:
        position = (0, 0)
        for copy in world.copies:
            place, step = bisect_right(starts[copy.is_dated], copy.at) - 1, 0
            if place in own:
                if place not in times:
                    times[place] = _times(own[place])
                step = bisect_right(times[place], copy.at)
            position = max(position, (place, step))
            placed.append((position, copy.at, source_of(world, copy), copy))
    for (place, step), _, source, copy in sorted(placed, key=lambda each: each[:2]):
        if place in own and step <= own[place].step:
            found[own[place].session].append(Arrival(step, source, copy))
        elif place not in own and (later := min((p for p in own if p > place), default=0)):
            found[own[later].session].append(Arrival(0, source, copy))
    return found


def _start(summary: SessionSummary, is_dated: bool) -> datetime:
    """Find when a session began. One with no date comes before every dated copy.

    Beside an undated copy, which goes by its import, the session goes by its own import too.
    """
    first = next(filter(None, map(_time, summary.times[:100])), None)
    day = summary.entry["played"] or (None if is_dated else summary.entry["recorded"][:10])
    return first or _time(day) or _EARLIEST


def _times(summary: SessionSummary) -> list[datetime]:
    """Give each step a time: its message's, its evening's, or else that of the step before."""
    days = {evening.step: evening.played for evening in summary.evenings}
    written = summary.times or [None] * len(summary.step_ids)
    times = (_time(at or days.get(step)) or _EARLIEST for step, at in enumerate(written, 1))
    return list(accumulate(times, max))


def _time(written: str | None) -> datetime | None:
    """Read a date, which may have a time. An offset into a recording gives `None`."""
    with suppress(ValueError):
        time = datetime.fromisoformat(written or "")
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


# Things of which there are many alike, even if only one sheet lists one.

_SUPPLIES = word_set(
    "ammunition arrow backpack bandage bedroll blanket bolt bullet candle chalk clothe coin "
    "crowbar dart flask food gold kit oil pack piton potion pouch ration rope sack scroll "
    "supplie tent tinderbox tool torch torche vial waterskin"
)
_PLAIN_GEAR = word_set("armor armour club dagger handaxe javelin knife quiver shield sling")


def is_ordinary(name: str) -> bool:
    """Whether a name is that of supplies, such as "Hempen Rope (50 ft.)", or of plain gear."""
    words = [word.removesuffix("s") for word in re.findall(r"[^\W\d]+", name.casefold())]
    head = re.findall(r"[^\W\d]+", re.split(r"[,(]| of ", name.casefold())[0])[-1:]
    is_supply = any(word.removesuffix("s") in _SUPPLIES for word in head)
    return is_supply or (len(words) == 1 and words[0] in _PLAIN_GEAR)
