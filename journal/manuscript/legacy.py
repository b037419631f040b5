"""Manuscripts of format 2, in which every book had edits of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from journal.manuscript import events as m
from journal.manuscript.edits import Edits, Revision, is_heading, steps_told


def with_a_clock(data: dict[str, Any]) -> dict[str, Any]:
    """Upcast a revision, whose time was kept only to the second."""
    seconds = int(datetime.fromisoformat(data["at"]).timestamp())
    return data | {"clock": seconds * 10**6, "for_one_book": True}


def merged(revisions: Sequence[Revision]) -> list[Revision]:
    """Merge the books' edits into one manuscript, given the revisions in the order of making.

    A cut in any book holds in all. A book keeps its own rewording, or else has the latest.
    """
    books = _by_book(revision for revision in revisions if revision.revised.for_one_book)
    outcomes = [outcome for book in books for outcome in _outcomes(book)]
    outcomes.sort(key=lambda r: (isinstance(r.revised.edits[0], m.Cut), r.is_own, r.revised.clock))
    return [*outcomes, *(revision for revision in revisions if not revision.revised.for_one_book)]


def _by_book(revisions: Iterable[Revision]) -> Iterable[list[Revision]]:
    """Group revisions by book. A character is matched by name or first step."""
    books: dict[object, list[Revision]] = defaultdict(list)
    first_known_as: dict[object, object] = {}
    for revision in revisions:
        hero = revision.revised.hero
        names = [hero.name, hero.step or hero.name] if hero else [None]
        signs = [(revision.opened, name) for name in names]
        book = next(filter(None, map(first_known_as.get, signs)), signs[0])
        first_known_as |= dict.fromkeys(signs, book)
        books["own" if revision.is_own else book].append(revision)
    return books.values()


def _outcomes(book: list[Revision]) -> Iterator[Revision]:
    """Yield the edits that one book was left with, each as a revision."""
    edits = Edits(_in_todays_terms(book))
    for edit in edits.of_passages():
        made_in = edits.made_in[edit]._replace(is_own=book[0].is_own)
        # It is not known whose words a passage held, so they are taken to be its steps'.
        is_title = isinstance(edit, m.Cut) and edit.at.keys[0].partition(".")[2] == "chapter"
        quoted = steps_told(edit.at) if is_title or not is_heading(edit.at) else []
        yield made_in.with_edits([replace(edit, at=replace(edit.at, quoted=tuple(quoted)))])
    matter = (m.MatterSet(field, text) for field, text in edits.matter.items())
    rest: list[m.Edit] = [*edits.recalled.values(), *edits.added.values(), *matter]
    if rest:
        yield book[0].with_edits(rest)


def _in_todays_terms(book: list[Revision]) -> Iterator[Revision]:
    """Say what each restoring undid: the passage's cut if it had one, or else its rewording."""
    cuts: dict[str, m.Cut] = {}
    for revision in book:
        edits: list[m.Edit] = []
        for edit in revision.revised.edits:
            match edit:
                case m.Cut(at):
                    cuts[at.keys[0]] = edit
                case m.Reworded(at) | m.Recalled(at):
                    cuts.pop(at.keys[0], None)
                case m.Restored(key) if key in cuts:
                    edits += (m.Restored(own_key, "cut") for own_key in cuts.pop(key).at.keys)
                    continue
            edits.append(edit)
        yield revision.with_edits(edits)._replace(is_own=True)
