"""The index of words. Each row says who may find it, so no query can meet another's secret."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.logfile.header import Edition
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.replay import Moment, Replay
from journal.store.database import INDEX_COLUMNS, Row, Sql
from projections.games import lens_of
from projections.indexes.follower import StoredProjection
from projections.indexes.places import Places
from projections.model.facts import is_in_story
from projections.model.scene import Scene, whole_scenes
from projections.model.text import id_of
from projections.model.words import Query, loosely_spaced_words
from projections.session.lines import Line, Teller, heading_of, line_of, without_note

# A session's rows: each step's line, who may find it, and whom it concerns.

# A step that hides something has a row for spectators, if they see any of it, and one for
# archivists. Any other has one row for all.
_EVERYONE, _SPECTATORS, _ARCHIVISTS = range(3)

# A very long step takes several rows, so that a hit never fetches all of it.
_LONGEST = 2000
_PIECE = re.compile(rf"(?=\S).{{1,{_LONGEST}}}(?=\s|\Z)|\S{{{_LONGEST}}}", re.DOTALL)

_OUT_OF_STORY = "!"  # stands among a row's characters if its step is table talk or the like

# A step's place and id, the row's audience, the characters that it concerns, and its line.
Passage = tuple[int, str | None, int, str, str, str]
_COLUMNS = INDEX_COLUMNS[1:]


class _Replays(NamedTuple):
    """One edition of a session, as a spectator sees it and as it is."""

    seen: Replay
    whole: Replay

    @classmethod
    def of(cls, session: Session) -> "_Replays":
        with session.lock:
            return cls(session.replay(None, Viewer(None)), session.latest)


def _affected(replay: Replay, numbers: range) -> range:
    """Widen changed steps to their scenes, since one step can add to a whole scene's cast."""
    lens = lens_of(replay)
    if not lens.scenes_are_shared:
        return numbers
    steps = whole_scenes(replay, lens.scene_openers, max(numbers.start - 1, 0), numbers.stop - 1)
    return range(min(numbers.start, steps.start + 1), steps.stop + 1)


def _passages(replays: _Replays, places: Places, numbers: range) -> Iterator[Passage]:
    """Yield the rows of these steps, which must be whole scenes."""
    keys = places.of(numbers)
    if 0 in numbers:
        public, private = ((heading_of(replay.header), "") for replay in replays)
        yield from _rows(next(keys), None, public, private)
    part, whole = (r.part(max(numbers.start - 1, 0), numbers.stop - 1) for r in replays)
    lens = lens_of(part)
    scenes: list[Scene] = lens.scenes(part)[::-1] if lens.scenes_are_shared else []
    known: dict[str, tuple[Teller, str]] = {}  # by line, while the table and the scene are the same
    table, present = None, None
    for number, place, step, true, after in zip(
        count(1), keys, part.steps, whole.steps, part.tables[1:]
    ):
        while scenes and scenes[-1].last_step < number:
            scenes.pop()
        in_scene = scenes[-1].characters if scenes and scenes[-1].step <= number else ()
        if after is not table or in_scene is not present:
            table, present, known = after, in_scene, {}
        if not (step.line and (alike := known.get(step.line))):
            teller = Teller.of(part, Moment(number, step, part.tables[number - 1], after))
            alike = known[step.line] = teller, _cast(part, step, after, in_scene)
        public = private = alike[0].line(step), alike[1]
        if true.line != step.line or without_note(true) != step.words:
            moment = Moment(number, true, *whole.tables[number - 1 : number + 1])
            private = line_of(whole, moment), _cast(whole, true, moment.after, in_scene)
        caption, words = public[0]
        if (
            private is public and (caption or words) and len(words) <= _LONGEST
        ):  # which is nearly every step
            yield place, step.id, _EVERYONE, public[1], caption, words
        else:
            yield from _rows(place, step.id, public, private)


def _rows(
    place: int, step_id: str | None, public: tuple[Line, str], private: tuple[Line, str]
) -> Iterator[Passage]:
    is_open = public[0] == private[0]
    versions = {_EVERYONE: public} if is_open else {_SPECTATORS: public, _ARCHIVISTS: private}
    for audience, ((caption, words), cast) in versions.items():
        for piece in _PIECE.findall(words) or ([""] if caption else []):
            yield place, step_id, audience, cast, caption, piece


def _cast(replay: Replay, step: Step, after: Table, in_scene: Sequence[str]) -> str:
    """List the scene's characters, and whoever makes the move or speaks the paragraph."""
    move = replay.game.move_of(step)
    seat = after.roster.find(move.by if move else step.words[:100].partition(":")[0])
    ids = dict.fromkeys(map(id_of, [*in_scene, seat.name] if seat else in_scene))
    return f" {' '.join(ids)} {'' if is_in_story(replay, step) else _OUT_OF_STORY}"


# The index, and queries on it.

# An amendment that was lost before it was indexed may have hidden what these sessions' rows say.
_OUTRUN = (
    "SELECT session FROM searchable JOIN fingerprints USING (session)"
    " WHERE fingerprints.revision > searchable.revision"
)
_FEW_SESSIONS = 50  # more are not worth naming in a query
_OF_SESSION = "number = (SELECT number FROM searchable WHERE session = ?)"

Condition = tuple[str, Sequence[object]]  # in SQL, with its parameters


class Speaker(NamedTuple):
    """A name that stands for a character in one session."""

    session: str
    name: str
    steps: range | None = None  # for her player's name, the steps during which she is played


class Key(NamedTuple):
    """Where a step's rows are."""

    session: str
    step: int
    place: int
    step_id: str | None


class Indexed(NamedTuple):
    """A step's line, or a piece of a long one."""

    key: Key
    line: Line
    is_private: bool
    is_in_story: bool


class Search(StoredProjection[Session]):
    name = "search"
    version = 6
    kind = Session

    def write(self, sql: Sql, session: Session) -> None:
        if session.opened.parent:
            return
        replays = _Replays.of(session)
        replay = replays.seen
        if not (done := self._indexed(sql, session.id)):
            [last] = sql.run("SELECT coalesce(max(number), 0) AS number FROM searchable")
            number, places = last["number"] + 1, Places.spaced(replay.step)
            self._add(sql, number, _passages(replays, places, range(replay.step + 1)))
        else:
            number, edition, places = done
            if edition >= replay.edition:
                return
            stale = [places.follow(splice) for splice in session.splices(edition, replay)]
            for numbers in _joined(
                _affected(replay, range(places.number(low + 1), places.number(high)))
                for low, high in sorted(stale)
            ):
                self._mend(sql, number, replays, places, numbers)
        sql.run(
            "INSERT INTO searchable (session, number, revision, steps, places)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (session) DO UPDATE"
            " SET revision = excluded.revision, steps = excluded.steps, places = excluded.places",
            *(session.id, number, *replay.edition, places.dumps()),
        )

    def matches(self, sql: Sql, session: Session) -> bool:
        if not (done := self._indexed(sql, session.id)):
            return bool(session.opened.parent)
        (number, edition, places), replays = done, _Replays.of(session)
        if session.opened.parent or edition != replays.seen.edition:
            return False
        everything = range(replays.seen.step + 1)
        stored = Counter(self._stored(sql, number, -1, places.around(everything)[1]))
        return stored == Counter(_passages(replays, places, everything))

    def erase(self, sql: Sql, session_id: str) -> None:
        sql.run(f"DELETE FROM passages WHERE {_OF_SESSION}", session_id)
        sql.run("DELETE FROM searchable WHERE session = ?", session_id)

    def listed(self) -> set[str]:
        return {row["session"] for row in self.database.query("SELECT session FROM searchable")}

    def keys(
        self,
        sessions: Collection[str],
        private: Collection[str],
        query: Query,
        *,
        speakers: Sequence[Speaker] | None = None,
        also: Collection[str] = (),
    ) -> list[Key]:
        """Find the steps that hold the query, in no order. One with no words finds them all.

        Private text is searched in the sessions that are in `private`. `speakers` keeps only their
        steps. Steps whose ids are in `also` are found whatever their words.
        """
        conditions: list[Condition] = []
        if query.phrases:
            clause, terms = self.database.matching(sorted(query.terms))
            has_words = clause, [terms]
            conditions.append(_any([has_words, _among("step_id", also)]) if also else has_words)
        if speakers is not None:
            conditions.append(self._spoken_by(speakers))
        if all(len(phrase.words) == 1 for phrase in query.phrases):
            return list({key for key, _ in self._read(sessions, private, conditions)})
        # The index does not know the words' order.
        rows = self._read(sessions, private, conditions, "caption", "text")
        return list({key for key, row in rows if key.step_id in also or query.is_in(_text(row))})

    def lines(
        self, session: str, *, private: bool, places: Collection[int] | None = None
    ) -> list[Indexed]:
        """Read a session's lines in order, or only those at some places."""
        conditions = [] if places is None else [_among("place", places)]
        own, columns = [session], ("characters", "caption", "text")
        return sorted(
            Indexed(
                key,
                Line(row["caption"], row["text"]),
                row["audience"] == _ARCHIVISTS,
                not row["characters"].endswith(_OUT_OF_STORY),
            )
            for key, row in self._read(own, own if private else (), conditions, *columns)
        )

    def _read(
        self,
        sessions: Collection[str],
        private: Collection[str],
        conditions: list[Condition],
        *columns: str,
    ) -> Iterator[tuple[Key, Row]]:
        """Read the rows that the caller may see. Every query goes through here."""
        few = [_among("session", sessions)] if len(sessions) <= _FEW_SESSIONS else []
        where, values = _all([*few, *conditions, (f"session NOT IN ({_OUTRUN})", ())])
        selected = ", ".join(["session, places, place, step_id, audience", *columns])
        statement = f"SELECT {selected} FROM passages JOIN searchable USING (number) WHERE {where}"
        places = cache(Places.loads)
        for row in self.select(statement, *values):
            session, place = row["session"], row["place"]
            others = _SPECTATORS if session in private else _ARCHIVISTS
            if session in sessions and row["audience"] != others:
                yield Key(session, places(row["places"]).number(place), place, row["step_id"]), row

    def _spoken_by(self, speakers: Sequence[Speaker]) -> Condition:
        rows = self.select("SELECT session, steps, places FROM searchable")
        indexed = {row["session"]: row for row in rows}
        # Sessions with the same condition share a clause, since a database allows only so many.
        sessions: dict[tuple[str, tuple[object, ...]], list[str]] = defaultdict(list)
        for session, name, steps in speakers:
            clause = "characters LIKE ?"
            given: tuple[object, ...] = (f"% {id_of(name)} %",)
            if steps is not None:
                clause += " AND characters NOT LIKE ?"
                given += (f"%{_OUT_OF_STORY}",)
                if (row := indexed.get(session)) and len(steps) < row["steps"]:
                    clause += " AND place > ? AND place < ?"
                    given += Places.loads(row["places"]).around(steps)
            sessions[clause, given].append(session)
        return _any([_all([own, _among("session", ids)]) for own, ids in sessions.items()])

    def _indexed(self, sql: Sql, session_id: str) -> tuple[int, Edition, Places] | None:
        for row in sql.run("SELECT * FROM searchable WHERE session = ?", session_id):
            edition = Edition(row["revision"], row["steps"])
            return row["number"], edition, Places.loads(row["places"])
        return None

    def _mend(self, sql: Sql, number: int, replays: _Replays, places: Places, steps: range) -> None:
        """Write only the rows of these steps that differ from the stored ones."""
        stored = Counter(self._stored(sql, number, *places.around(steps)))
        wanted = Counter(_passages(replays, places, steps))
        wrong = {place for place, *_ in stored - wanted}
        if wrong:
            statement = "DELETE FROM passages WHERE number = ? AND place = ?"
            sql.run_many(statement, ((number, place) for place in wrong))
        right = Counter({row: n for row, n in stored.items() if row[0] not in wrong})
        self._add(sql, number, (wanted - right).elements())

    def _stored(self, sql: Sql, number: int, after: int, before: int) -> Iterator[Passage]:
        where = "number = ? AND place > ? AND place < ?"
        statement = f"SELECT {', '.join(_COLUMNS)} FROM passages WHERE {where}"
        for row in sql.run(statement, number, after, before):
            yield itemgetter(*_COLUMNS)(row)

    def _add(self, sql: Sql, number: int, new: Iterable[Passage]) -> None:
        self.database.add_passages(sql, ((number, *row) for row in new), loosely_spaced_words)


def _text(row: Row) -> str:
    return f"{row['caption']} {row['text']}"


def _among(column: str, values: Collection[object]) -> Condition:
    return f"{column} IN ({', '.join('?' * len(values)) or 'NULL'})", list(values)


def _all(conditions: Sequence[Condition]) -> Condition:
    return _linked(" AND ", conditions)


def _any(conditions: Sequence[Condition]) -> Condition:
    return _linked(" OR ", conditions or [("1 = 0", ())])


def _linked(word: str, conditions: Sequence[Condition]) -> Condition:
    clauses = word.join(clause for clause, _ in conditions)
    return f"({clauses})", [value for _, values in conditions for value in values]


def _joined(ranges: Iterable[range]) -> list[range]:
    """Join the ranges that overlap. They must come in order of their starts."""
    joined: list[range] = []
    for numbers in ranges:
        if joined and numbers.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, numbers.stop))
        else:
            joined.append(numbers)
    return joined
