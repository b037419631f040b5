"""One search: notes, then whole words, then words' starts, and then what means the same."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from msgspec import to_builtins

from journal import Archive
from journal.engine.names import fold
from projections.indexes.catalogue import CatalogueEntry
from projections.indexes.search import Indexed, Key
from projections.lens import Json
from projections.model.evenings import day_of
from projections.model.words import Query, excerpt_around
from projections.searching import meaning
from projections.searching.hits import Hit, Match, Results, Tally, name_of_evening, played_at
from projections.searching.notes import notes_found
from projections.searching.searchable import SearchableText

T = TypeVar("T")


def search(
    archive: Archive,
    query: str,
    *,
    campaign: str | None = None,
    game: str | None = None,
    character: str | None = None,
    evening: str | None = None,
    private: bool = False,
    limit: int = 100,
) -> list[Json]:
    """Find notes and steps by their words, in any case or accents, and then by their meaning."""
    look = partial(SearchableText.of_archive, archive, campaign, game, private=private)
    found = find(look, query, character=character, evening=evening, limit=limit)
    return list(map(to_builtins, found.hits))


def find(
    look: Callable[[], SearchableText],
    q: str = "",
    *,
    character: str | None = None,
    evening: str | None = None,
    after: int = 0,
    limit: int = 1000,
) -> Results:
    """Search what `look` gives. With no words, a character or an evening finds all its steps."""
    while True:
        searchable = look()
        found = _find(searchable, q, character, evening, range(after, after + limit))
        # Damage that is first met here changes the catalogue and the index.
        if not searchable.index.streams.find_damage({hit.session for hit in found.hits}):
            return found


def _find(
    searchable: SearchableText, q: str, character: str | None, evening: str | None, page: range
) -> Results:
    query, sessions = Query.read(q), searchable.sessions
    if not query.phrases and (q.strip() or not (character or evening)):
        return Results([], 0, [], 0)
    speakers = searchable.speakers(character) if character else None
    matches: dict[Key, Match] = dict.fromkeys(searchable.keys(query.whole, speakers), "words")
    for key in searchable.keys(query, speakers) if query != query.whole else ():
        matches.setdefault(key, "prefix")

    def is_chosen(session: str, step: int) -> bool:
        return not evening or _is_of(evening, sessions[session], step)

    has_notes = searchable.has_notes and query.phrases and not (character or evening)
    notes = list(notes_found(searchable, query)) if has_notes else []
    keys = [key for key in matches if is_chosen(key.session, key.step)]
    count, unprepared = len(notes) + len(keys), 0
    hits = _on(page, notes, 0)
    hits += _hits(searchable, query, {key: matches[key] for key in _on(page, keys, len(notes))})
    # One word that is found, or a quotation, was meant as it stands.
    is_a_question = len(query.phrases) > bool(count) and not query.has_quotes
    if is_a_question and page.stop > count:
        spoken = None if speakers is None else set(searchable.keys(Query(()), speakers))
        alike, unprepared = meaning.search(searchable, q, is_chosen, spoken, matches)
        hits += _on(page, alike, count)
    for position, hit in enumerate(hits, page.start + 1):
        hit.position = position
    return Results(hits, count, _tallies(searchable, list(matches)), unprepared)


def _on(page: range, items: list[T], first: int) -> list[T]:
    """Take the items that fall on a page, given the number of the first."""
    return items[max(page.start - first, 0) : max(page.stop - first, 0)]


def _is_of(evening: str, entry: CatalogueEntry, step: int) -> bool:
    """An evening is given by its day or month, or by its session's id or title."""
    played = played_at(entry, step) or ""
    return evening in (played, played[:7], entry["id"]) or fold(evening) == fold(entry["title"])


def _hits(searchable: SearchableText, query: Query, matches: dict[Key, Match]) -> Iterator[Hit]:
    places = defaultdict(list)
    for key in matches:
        places[key.session].append(key.place)
    pieces: dict[tuple[str, str | None], list[Indexed]] = defaultdict(list)
    for session, own in places.items():
        # A database takes only so many parameters.
        for row in searchable.lines(session, own if len(own) < 1000 else None):
            pieces[session, row.key.step_id].append(row)
    for key, match in matches.items():
        asked = query.whole if match == "words" else query
        rows = (row for row in pieces[key.session, key.step_id] if asked.is_in(row.line.text))
        for row in islice(rows, 1):  # there is none if it has changed since it was found
            line = searchable.credited(row)
            shown = excerpt_around(line.text, query.wants, len(line.text) - len(line.words))
            entry = searchable.sessions[key.session]
            yield Hit.at(entry, key.step, key.step_id, shown, match, private=row.is_private)


def _tallies(searchable: SearchableText, keys: Sequence[Key]) -> list[Tally]:
    """Count the hits of each evening: dated ones by their dates, and then the others in order."""
    by_session: dict[str, Counter[str | None]] = defaultdict(Counter)
    for session, step, *_ in keys:
        by_session[session][played_at(searchable.sessions[session], step)] += 1
    counts, names = Counter[str](), defaultdict[str, set[str]](set)
    for session in sorted(by_session, key=searchable.order.__getitem__):
        entry = searchable.sessions[session]
        for played, hits in by_session[session].items():
            counts[played or session] += hits
            names[played or session].add(name_of_evening(entry["title"], played))
    days = sorted(key for key in counts if key not in searchable.sessions)
    return [
        Tally(key, min(names[key]) if len(names[key]) == 1 else day_of(key), counts[key])
        for key in (*days, *(key for key in counts if key in searchable.sessions))
    ]
