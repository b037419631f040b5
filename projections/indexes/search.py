"""Full-text search. Only what a spectator saw is indexed, so no query can find a secret."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

import msgspec
from msgspec import UNSET, Struct, UnsetType, to_builtins

from journal import Archive, NotFound
from journal.engine.names import SPECTATOR
from journal.logfile.header import Edition
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from journal.store.database import Sql
from projections.campaign.campaign import Campaign
from projections.campaign.opening import open_campaign
from projections.indexes.catalogue import Catalogue, conditions
from projections.indexes.follower import StoredProjection
from projections.indexes.passages import Passage, affected, passages
from projections.indexes.places import Places
from projections.indexes.tokenizer import excerpt, phrases_of, spaced_words, words_of
from projections.lens import Json
from projections.model.slugs import id_of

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
