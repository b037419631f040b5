"""A world's copies, and the differences that turn one into another."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.names import fold
from journal.world import events as w
from journal.world.events import Difference, Note


class Carried(Struct, frozen=True, gc=False):
    thing: Note
    count: int


class Page(Struct, frozen=True, gc=False):
    """A note, with the numbers and belongings of a character's sheet."""

    note: Note
    numbers: dict[str, int] = {}
    carried: dict[str, Carried] = {}

    @property
    def notes(self) -> Iterator[Note]:
        yield self.note
        yield from (carried.thing for carried in self.carried.values())

    def reviewed(self) -> "Page":
        return replace(self, note=replace(self.note, waits=None))


Pages = Mapping[str, Page]  # by id; copies share the pages that did not change


def is_vault(program: str) -> bool:
    """A vault's notes always wait for a review. Another program's do if its copy is incomplete."""
    return program in ("Obsidian", "Iron Vault")


class Copy(Struct, frozen=True):
    program: str
    title: str
    at: datetime
    is_dated: bool  # by its own content, and not by its import
    pages: Pages
    unreadable: frozenset[str]


@dataclass(frozen=True, eq=False)
class World:
    """A world's copies in order of their dates. A new one is made whenever its stream grows."""

    id: str
    copies: tuple[Copy, ...] = ()
    is_damaged: bool = False
    lacks_copies: bool = False  # so nobody knows what is private by now
    sessions: tuple[w.SessionNote, ...] = ()  # of the copy that was stored last
    game_masters: frozenset[str] = frozenset()
    monsters: frozenset[str] = frozenset()

    @cached_property
    def roles_alone(self) -> "World":
        """Keep only what says that a speaker is no character, which tells nothing else of it."""
        notes = (note for copy in self.copies for note in notes_in(copy.pages))
        heroes = {
            fold(n)
            for note in notes
            if note.sort == "character"
            for n in (note.name, *note.aliases)
        }
        game_masters, monsters = (
            frozenset(name for name in names if fold(name) not in heroes)
            for names in (self.game_masters, self.monsters)
        )
        return World(self.id, game_masters=game_masters, monsters=monsters)

    @property
    def waiting(self) -> list[Page]:
        """The pages that a review would show."""
        pages = self.copies[-1].pages.values() if self.copies else ()
        return [page for page in pages if page.note.waits]


def notes_in(pages: Pages) -> Iterator[Note]:
    return (note for page in pages.values() for note in page.notes)


def differences(old: Pages, new: Pages) -> Iterator[Difference]:
    yield from (w.Removed(id) for id in old if id not in new)
    for id, page in new.items():
        was = old.get(id)
        if was is None or was.note != page.note:
            yield w.Described(page.note)
        numbers, carried = (was.numbers, was.carried) if was else ({}, {})
        now = dict.fromkeys(numbers) | page.numbers
        if changed := {name: value for name, value in now.items() if numbers.get(name) != value}:
            yield w.NumbersSet(id, changed)
        yield from (w.ThingCounted(id, thing, 0) for thing in carried if thing not in page.carried)
        for key, has in page.carried.items():
            if key not in carried or carried[key].thing != has.thing:
                yield w.ThingCarried(id, has.thing, has.count)
            elif carried[key].count != has.count:
                yield w.ThingCounted(id, key, has.count)


def applied(old: Pages, changes: Iterable[Difference]) -> Pages:
    pages, copied = dict(old), set[str]()

    def own(id: str) -> Page:
        if id not in copied:
            copied.add(id)
            pages[id] = Page(pages[id].note, dict(pages[id].numbers), dict(pages[id].carried))
        return pages[id]

    for change in changes:
        match change:
            case w.ThingCarried(sheet, thing, count):
                own(sheet).carried[thing.id] = Carried(thing, count)
            case w.ThingCounted(sheet, key, 0):
                del own(sheet).carried[key]
            case w.ThingCounted(sheet, key, count):
                own(sheet).carried[key] = Carried(pages[sheet].carried[key].thing, count)
            case w.NumbersSet(sheet, numbers):
                now = (own(sheet).numbers | numbers).items()
                kept = {name: value for name, value in now if value is not None}
                pages[sheet] = replace(pages[sheet], numbers=kept)
            case w.Described(note):
                pages[note.id] = replace(pages.get(note.id) or Page(note), note=note)
            case w.Removed(id):
                del pages[id]
    return pages


def filled_in(pages: Pages, unreadable: Collection[str], earlier: Pages) -> Pages:
    """Take what could not be read from an earlier copy, so that it does not count as gone.

    An id that ends with a full stop stands for every missing page whose id starts with it.
    """
    if not unreadable:
        return pages
    kinds = tuple(id for id in unreadable if id.endswith("."))
    filled = {id: page for id, page in pages.items() if id not in unreadable}
    for id, was in earlier.items():
        if id in unreadable or (id not in pages and id.startswith(kinds)):
            filled[id] = was
        elif id in filled and (kept := {k: c for k, c in was.carried.items() if k in unreadable}):
            filled[id] = replace(filled[id], carried=filled[id].carried | kept)
    return filled
