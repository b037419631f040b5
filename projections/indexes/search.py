"""Full-text search. Only what a spectator saw is indexed, so no hit can give a secret away."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, count

import msgspec
from msgspec import UNSET, Struct, UnsetType, to_builtins

from journal import Archive, NotFound
from journal.engine.names import SPECTATOR
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.logfile.header import Edition
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.replay import Replay, Splice
from journal.store.database import Sql
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign
from projections.games import lens_of
from projections.indexes.catalogue import Catalogue, conditions
from projections.indexes.follower import StoredProjection
from projections.lens import Json
from projections.model.scene import Scene, whole_scenes
from projections.model.text import id_of

# Text as the words that search compares: no case, no accents, and the same on both stores.

# Letters whose stroke is not an accent that Unicode can take off.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Chinese and Japanese have no spaces, so each sign is a word and a query is a phrase of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_QUERY = re.compile(r'["“”„]([^"“”]*)["“”]?|(\S+)')
_CHUNK = re.compile(r"\S+")
_LONGEST_WORD = 60
_LONGEST_CHUNK = 2000
_CHUNKS_KEPT = 50_000
_AROUND = 110  # characters on each side of a hit


def words_of(text: str) -> list[str]:
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """Its words, with one or more spaces between them."""
    return " ".join(map(_KNOWN.__getitem__, text.split()))


class _KnownChunks(dict[str, str]):
    """The words in each run of text without spaces. A lookup takes half the time of `lru_cache`."""

    def __missing__(self, chunk: str) -> str:
        letters = unicodedata.normalize("NFKD", chunk[:_LONGEST_CHUNK]).casefold()
        if not letters.isascii():
            letters = unicodedata.normalize("NFKD", letters)
            letters = "".join(sign for sign in letters if unicodedata.category(sign)[0] != "M")
            letters = letters.translate(_STROKED)
        words = " ".join([word[:_LONGEST_WORD] for word in _WORD.findall(letters)])
        if len(self) >= _CHUNKS_KEPT:
            self.clear()
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = words
        return words


_KNOWN = _KnownChunks()


def phrases_of(query: str) -> list[list[str]]:
    """Quoted words belong together. Nothing else in a query has any special meaning."""
    found = (words_of(quoted or loose) for quoted, loose in _QUERY.findall(query))
    return [phrase for phrase in found if phrase]


def excerpt(text: str, wanted: set[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text around its first wanted word, and where such words stand in that."""
    text = " ".join(text.split())
    first = next(iter(_marks(text, wanted)), (0, 0))
    start = text.rfind(" ", 0, max(first[0] - _AROUND, 0)) + 1
    end = text.find(" ", first[1] + _AROUND)
    shown = ("… " if start else "") + (text[start:] if end < 0 else text[start:end] + " …")
    return shown, _marks(shown, wanted)


def _marks(text: str, wanted: set[str]) -> list[tuple[int, int]]:
    return [
        each.span() for each in _CHUNK.finditer(text) if not wanted.isdisjoint(words_of(each[0]))
    ]


# Keys that keep a session's rows in order, and stay as they are when an earlier step goes.

_SPACING = 1024  # room for steps that are put in later
_BEYOND = 2**31 - 1


class Places:
    """A rising key for each step number, from 0. They are held as runs, so there are few."""

    def __init__(self, runs: list[range]) -> None:
        self._runs = runs

    @classmethod
    def spaced(cls, steps: int) -> "Places":
        return cls([_run(0, steps + 1, _SPACING)])

    @classmethod
    def loads(cls, stored: str) -> "Places":
        return cls([range(*run) for run in msgspec.json.decode(stored)])

    def dumps(self) -> str:
        return msgspec.json.encode([(r.start, r.stop, r.step) for r in self._runs]).decode()

    def of(self, numbers: range) -> Iterator[int]:
        return chain.from_iterable(self._between(numbers.start, numbers.stop))

    def around(self, numbers: range) -> tuple[int, int]:
        """The places just before and after these steps."""
        before = self.of(range(numbers.start - 1, numbers.start))
        return next(before, -1), next(self.of(range(numbers.stop, numbers.stop + 1)), _BEYOND)

    def number(self, place: int) -> int:
        """How many steps come before a place."""
        return sum(len(range(run.start, min(run.stop, place), run.step)) for run in self._runs)

    def follow(self, splice: Splice) -> tuple[int, int]:
        """Returns the places between which rows may now be out of date."""
        stop = splice.stop + 1
        if splice.shift and not self._shift(splice.at + 1, splice.shift):
            stop = _BEYOND
        # The header's row is step 0.
        return self.around(range(splice.start and splice.start + 1, stop))

    def _shift(self, number: int, shift: int) -> bool:
        """Add or drop places at a step. False if there was no room, and all later ones moved."""
        head, tail = self._between(0, number), self._between(number - min(shift, 0), _BEYOND)
        last, added = head[-1][-1], max(shift, 0)
        room = (tail[0][0] - last) // (added + 1) if tail else _SPACING
        if not room:
            added, tail = added + sum(map(len, tail)), []
        spacing = room or _SPACING
        if head[-1].step == spacing:
            head[-1] = _run(head[-1].start, len(head[-1]) + added, spacing)
        elif added:
            head.append(_run(last + spacing, added, spacing))
        self._runs = head + tail
        return bool(room)

    def _between(self, first: int, stop: int) -> list[range]:
        found = []
        for run in self._runs:
            if part := run[max(first, 0) : max(stop, 0)]:
                found.append(part)
            first, stop = first - len(run), stop - len(run)
        return found


def _run(first: int, count: int, spacing: int) -> range:
    return range(first, first + count * spacing, spacing)


# A session's rows in the search index: each step's public words, and who they concern.

# PostgreSQL bounds the words and positions of one row, so a very long step takes several.
_LONGEST = 2000
_PIECE = re.compile(rf".{{1,{_LONGEST}}}(?:\s|\Z)|.{{{_LONGEST}}}", re.DOTALL)


# A step's place, its id, the characters that it concerns, and its text or a piece of that.
Passage = tuple[int, str | None, str, str]


def affected(replay: Replay, numbers: range) -> range:
    """The steps whose rows can change with these: a step can add to its whole scene's cast."""
    lens = lens_of(replay)
    if not lens.scenes_are_shared:
        return numbers
    steps = whole_scenes(replay, lens.scene_openers, max(numbers.start - 1, 0), numbers.stop - 1)
    return range(min(numbers.start, steps.start + 1), steps.stop + 1)


def passages(replay: Replay, places: Places, numbers: range) -> Iterator[Passage]:
    """`numbers` take in whole scenes."""
    keys, header = places.of(numbers), replay.header
    if 0 in numbers:
        text = " · ".join(filter(None, [header.title, header.campaign, *header.players, header.gm]))
        yield next(keys), None, "", text
    part, lens = replay.part(max(numbers.start - 1, 0), numbers.stop - 1), lens_of(replay)
    scenes: list[Scene] = lens.scenes(part)[::-1] if lens.scenes_are_shared else []
    casts: dict[str, str] = {}  # by line, while the table and the scene stay the same
    table, present = None, None
    steps = zip(count(1), keys, part.steps, part.tables[1:])
    for number, place, step, after in steps:
        while scenes and scenes[-1].last_step < number:
            scenes.pop()
        in_scene = scenes[-1].characters if scenes and scenes[-1].step <= number else ()
        if after is not table or in_scene is not present:
            table, present, casts = after, in_scene, {}
        if not (step.line and (cast := casts.get(step.line))):
            names = (*in_scene, *_named_first(replay, step, after))
            cast = casts[step.line] = f" {' '.join(dict.fromkeys(map(id_of, names)))} "
        text = step.text.replace("\n  \\\n", "\n")
        for piece in [text] if 0 < len(text) <= _LONGEST else _PIECE.findall(text):
            yield place, step.id, cast, piece


def _named_first(replay: Replay, step: Step, after: Table) -> list[str]:
    """Whoever makes the move, or speaks the paragraph."""
    move = replay.game.move_of(step)
    name = move.by if move else step.words[:100].partition(":")[0]
    seat = after.roster.find(name)
    return [seat.name] if seat else []


# Full-text search. Only what a spectator saw is indexed, so no query can find a secret.

_MOST_WORDS = 32

# An amendment that was lost before it was indexed may have hidden what these sessions' rows say.
_OUTRUN = (
    "SELECT session FROM searchable JOIN fingerprints USING (session)"
    " WHERE fingerprints.revision > searchable.revision"
)

Names = Mapping[str, Sequence[str]]  # by session


class Hit(Struct):
    """`marks` are the spans of `text` that match. `damage` says where its session stops."""

    position: int
    session: str
    step: int
    title: str
    game: str
    campaign: str | None
    step_id: str | None
    text: str
    marks: list[tuple[int, int]]
    damage: str | UnsetType = UNSET


class Search(StoredProjection[Session]):
    name = "search"
    version = 3
    kind = Session

    def write(self, sql: Sql, session: Session) -> None:
        if session.opened.parent:
            return
        replay = session.replay(None, Viewer(None))
        if not (done := self._indexed(sql, session.id)):
            places = Places.spaced(replay.step)
            self._add(sql, session.id, passages(replay, places, range(replay.step + 1)))
        else:
            edition, places = done
            if edition >= replay.edition:
                return
            stale = [places.follow(each) for each in session.splices(edition, replay)]
            for numbers in _joined(
                affected(replay, range(places.number(low + 1), places.number(high)))
                for low, high in sorted(stale)
            ):
                self._mend(sql, replay, places, numbers)
        sql.run(
            "INSERT INTO searchable (session, revision, steps, places) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (session) DO UPDATE"
            " SET revision = excluded.revision, steps = excluded.steps, places = excluded.places",
            *(session.id, *replay.edition, places.dumps()),
        )

    def matches(self, sql: Sql, session: Session) -> bool:
        replay, done = session.replay(None, Viewer(None)), self._indexed(sql, session.id)
        everything = range(replay.step + 1)
        places = done[1] if done else Places.spaced(replay.step)
        stored = Counter(self._stored(sql, session.id, -1, places.around(everything)[1]))
        if session.opened.parent:
            return not stored
        is_whole = done is not None and done[0] == replay.edition
        return is_whole and stored == Counter(passages(replay, places, everything))

    def erase(self, sql: Sql, session_id: str) -> None:
        sql.run("DELETE FROM passages WHERE session = ?", session_id)
        sql.run("DELETE FROM searchable WHERE session = ?", session_id)

    def listed(self) -> set[str]:
        rows = self.database.query("SELECT DISTINCT session FROM passages")
        return {row["session"] for row in rows}

    def find(
        self,
        query: str,
        *,
        campaigns: Sequence[str] = (),
        game: str | None = None,
        session: str | None = None,
        among: Collection[str] | None = None,
        character: str | None = None,
        names: Names | None = None,
        after: int = 0,
        limit: int = 1000,
    ) -> list[Hit]:
        """Steps that hold every word and phrase, in the order in which they were played.

        `names` are the `character`'s in each session, if a campaign knows them.
        """
        if not (phrases := [each[:_MOST_WORDS] for each in phrases_of(query)[:_MOST_WORDS]]):
            return []
        catalogue = Catalogue(self.archive)
        withheld = catalogue.catch_up_or_withhold()
        given = [
            self.database.matching(phrases),
            *conditions("real", campaigns, game, session),
        ]
        clauses, values = [clause for clause, _ in given], [value for _, value in given]
        clauses.append(f"session NOT IN ({_OUTRUN})")
        if withheld:
            clauses.append(f"session NOT IN ({', '.join('?' * len(withheld))})")
            values += withheld
        if among is not None:
            clauses.append(f"session IN ({', '.join('?' * len(among)) or 'NULL'})")
            values += among
        if names:
            clause, own = _under_any_name(names)
            clauses, values = [*clauses, clause], [*values, *own]
        elif character:
            entries = catalogue.page(campaigns=campaigns, game=game, session=session)
            cast = (who["name"] for each in entries for who in each["characters"])
            ids = {id_of(name) for name in (character, *_spelt_like(character, cast))}
            clauses.append(f"({' OR '.join(['characters LIKE ?'] * len(ids))})")
            values += (f"% {each} %" for each in ids)
        rows = self.select(
            "SELECT session, place, step_id, text, entry, places FROM"
            " (SELECT session, place, step_id, text, entry, sort_key"
            f" FROM passages JOIN catalogue USING (session) WHERE {' AND '.join(clauses)}"
            " ORDER BY sort_key, place, text LIMIT ? OFFSET ?) AS hits"
            " JOIN searchable USING (session) ORDER BY sort_key, place, text",
            *values,
            *(limit, after),
        )
        wanted = {word for phrase in phrases for word in phrase}
        hits, places = [], cache(Places.loads)
        for position, row in enumerate(rows, after + 1):
            entry, (text, marks) = msgspec.json.decode(row["entry"]), excerpt(row["text"], wanted)
            step = places(row["places"]).number(row["place"])
            about = entry["title"], entry["game"], entry["campaign"]
            hit = Hit(position, entry["id"], step, *about, row["step_id"], text, marks)
            hit.damage = entry.get("damage", UNSET)
            hits.append(hit)
        return hits

    def _indexed(self, sql: Sql, session_id: str) -> tuple[Edition, Places] | None:
        for row in sql.run("SELECT * FROM searchable WHERE session = ?", session_id):
            return Edition(row["revision"], row["steps"]), Places.loads(row["places"])
        return None

    def _mend(self, sql: Sql, replay: Replay, places: Places, numbers: range) -> None:
        """Write only the rows of these steps that differ from the stored ones."""
        stored = Counter(self._stored(sql, replay.session, *places.around(numbers)))
        wanted = Counter(passages(replay, places, numbers))
        wrong = {place for place, *_ in stored - wanted}
        if wrong:
            statement = "DELETE FROM passages WHERE session = ? AND place = ?"
            sql.run_many(statement, ((replay.session, place) for place in wrong))
        right = Counter({each: n for each, n in stored.items() if each[0] not in wrong})
        self._add(sql, replay.session, (wanted - right).elements())

    def _stored(self, sql: Sql, session_id: str, after: int, before: int) -> Iterator[Passage]:
        where = "session = ? AND place > ? AND place < ?"
        statement = f"SELECT place, step_id, characters, text FROM passages WHERE {where}"
        for row in sql.run(statement, session_id, after, before):
            yield row["place"], row["step_id"], row["characters"], row["text"]

    def _add(self, sql: Sql, session_id: str, new: Iterable[Passage]) -> None:
        rows = (
            (session_id, place, step_id, characters, text, spaced_words(text))
            for place, step_id, characters, text in new
        )
        self.database.add_passages(sql, rows)


def _joined(ranges: Iterable[range]) -> list[range]:
    """With those that overlap made one. They come in order of their starts."""
    joined: list[range] = []
    for each in ranges:
        if joined and each.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, each.stop))
        else:
            joined.append(each)
    return joined


def names_in(
    opening: Callable[[str], Campaign], campaign: str, character: str | None
) -> Names | None:
    if not character:
        return None
    try:
        identities = opening(campaign).identities
        everyone = (each.name for each in identities.all("character"))
        known = identities.called("character", character)
        alike = character if known else next(_spelt_like(character, everyone), character)
        return identities.speakers_for(identities.find(alike, "character"))
    except NotFound:
        return None


def _spelt_like(wanted: str, names: Iterable[str]) -> Iterator[str]:
    """Whatever their case and accents."""
    words = words_of(wanted)
    return (name for name in names if words and words_of(name) == words)


def _under_any_name(names: Names) -> tuple[str, list[str]]:
    sessions: dict[str, list[str]] = defaultdict(list)
    for session, own in names.items():
        for name in own:
            sessions[f"% {id_of(name)} %"].append(session)
    clauses = (
        f"characters LIKE ? AND session IN ({', '.join('?' * len(each))})"
        for each in sessions.values()
    )
    return f"({' OR '.join(clauses)})", [
        v for name, each in sessions.items() for v in (name, *each)
    ]


def search(
    archive: Archive,
    query: str,
    *,
    campaign: str | None = None,
    game: str | None = None,
    character: str | None = None,
    limit: int = 100,
) -> list[Json]:
    """Steps that hold every word and every quoted phrase, whatever their case and accents."""
    campaigns = [campaign] if campaign else []
    names = (
        names_in(partial(open_campaign, archive, viewer=SPECTATOR), campaign, character)
        if campaign
        else None
    )
    hits = Search(archive).find(
        query, campaigns=campaigns, game=game, character=character, names=names, limit=limit
    )
    return list(map(to_builtins, hits))
