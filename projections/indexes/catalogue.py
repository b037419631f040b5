"""The list of sessions."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NotRequired, TypedDict
from weakref import WeakKeyDictionary

import msgspec

from journal import Archive, Conflict, NotFound
from journal.engine.names import fold, suggestion
from journal.logfile.header import Edition
from journal.logfile.text import UNSTORABLE
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from journal.store.database import Sql
from projections.indexes.follower import StoredProjection, if_there
from projections.model.evenings import Evening, by_day, evenings
from projections.model.text import id_of, visible

Shelf = Literal["real", "what-if", "withdrawn"]
ALL = 2**31 - 1

_known_evenings: WeakKeyDictionary[Session, tuple[Edition, list[Evening]]] = WeakKeyDictionary()


class Seated(TypedDict):
    id: str
    name: str
    player: str | None
    status: str | None


class ListedEvening(TypedDict):
    step: int
    played: str | None


class CatalogueEntry(TypedDict):
    """A session as the catalogue lists it. `damage` says where a damaged one stops."""

    id: str
    title: str
    game: str
    needs: str | None
    campaign: str | None
    played: str | None
    evenings: list[ListedEvening]
    players: list[str]
    gm: str | None
    house_rules: list[str]
    characters: list[Seated]
    over: bool
    steps: int
    revision: int
    recorded: str
    parent: str | None
    forked_at: int | None
    withdrawn: bool
    damage: NotRequired[str]


def entry(
    session: Session | None, replay: Replay, own: Sequence[Evening] | None = None
) -> CatalogueEntry:
    """Make a session's entry. With no `session`, it has only what the replay knows.

    `own` are its evenings, if the caller has them.
    """
    from projections.games import lens_of  # slow to load, and reading the rows needs no lens

    header = replay.header
    parent = session.opened.parent if session else None
    damage = session.notice if session and session.damage else replay.cut_short
    state = lens_of(replay).state(replay.table)
    found: CatalogueEntry = {
        "id": replay.session,
        "title": header.title,
        "game": header.game,
        "needs": None if replay.game.installed else header.game,
        "campaign": header.campaign,
        "played": header.played,
        "evenings": [
            ListedEvening(step=step, played=played)
            for step, played in by_day(own or evenings(replay))
        ],
        "players": list(dict.fromkeys(seat.player for seat in replay.table.roster.seats.values())),
        "gm": header.gm,
        "house_rules": list(header.house_rules),
        "characters": [
            Seated(
                id=own["id"], name=own["name"], player=own.get("player"), status=own.get("status")
            )
            for own in state["characters"]
        ],
        "over": state["over"],
        "steps": len(replay.steps),
        "revision": replay.revision,
        "recorded": session.records[0].at if session else "",
        "parent": parent,
        "forked_at": session.opened.steps if session and parent else None,
        "withdrawn": bool(session and session.withdrawn),
    }
    if damage:
        found["damage"] = damage
    return found


def with_own_titles(archive: Archive, entries: list[CatalogueEntry]) -> list[CatalogueEntry]:
    """Give damaged sessions their real titles, which a spectator's row may lack. For archivists."""

    def titled(entry: CatalogueEntry) -> CatalogueEntry:
        session = if_there(entry["id"], archive.sessions.get) if "damage" in entry else None
        return entry | {"title": session.latest.header.title} if session else entry

    return list(map(titled, entries))


def shelf_of(session: Session) -> Shelf:
    return "withdrawn" if session.withdrawn else "what-if" if session.opened.parent else "real"


def conditions(
    shelf: Shelf, campaigns: Sequence[str], game: str | None, session: str | None
) -> list[tuple[str, object]]:
    """Return SQL conditions on the catalogue, each with its parameter."""
    wanted = [("shelf = ?", shelf), ("game = ?", game), ("session = ?", session)]
    wanted += (("campaign_key = ?", fold(campaign)) for campaign in campaigns)
    return [(clause, value) for clause, value in wanted if value is not None]


def _alike(wanted: str, keys: Iterable[str]) -> list[str]:
    """Find the keys that differ from a name only in invisible characters."""
    return [key for key in keys if visible(key) == visible(wanted)]


def _in_order(rows: Sequence[Any], vaults: list[dict[str, int]]) -> list[Any]:
    """Order a vault's sessions by their numbers, as dates get mistyped. Others stay in place."""
    ordered = list(rows)
    for numbers in vaults:
        places = [place for place, row in enumerate(ordered) if row["title_key"] in numbers]
        own = sorted((ordered[place] for place in places), key=lambda r: numbers[r["title_key"]])
        for place, row in zip(places, own, strict=True):
            ordered[place] = row
    return ordered


def _evenings_now(session: Session, replay: Replay) -> list[Evening]:
    """Look only at the steps that have changed, so that a move costs no more in a long chat."""
    if session not in _known_evenings:
        found = evenings(replay)
    else:
        edition, found = _known_evenings[session]
        numbers = {evening.step for evening in found}
        for start, stop, shift, at in session.splices(edition, replay):
            numbers = {number + shift * (number > at) for number in numbers}
            numbers.update(range(start + 1, stop + 1))
        found = evenings(replay, sorted(n for n in numbers if 0 < n <= replay.step))
    _known_evenings[session] = replay.edition, found
    return found


def _row(session: Session) -> dict[str, object]:
    with session.lock:
        version, shelf = session.version, shelf_of(session)
        replay = session.replay(None, Viewer(None))
        about = entry(session, replay, _evenings_now(session, replay))
    if session.damage and session.damage.tail_is_lost:
        version = session.last_version + 1  # this row may be the only evidence of the loss
    played = about["played"] or about["recorded"][:10]
    return {
        "session": session.id,
        "version": version,
        "sort_key": f"{played} {about['recorded']} {session.id}",
        "title_key": fold(session.latest.header.title),
        "campaign_key": about["campaign"] and fold(about["campaign"]),
        "game": about["game"],
        "shelf": shelf,
        "entry": msgspec.json.encode(about).decode(),
    }


class Catalogue(StoredProjection[Session]):
    name = "catalogue"
    version = 6  # a stored summary holds an entry too, so raise `Summaries.version` with this
    kind = Session

    def prepare(self, session: Session) -> None:
        session.replay(None, Viewer(None))

    def write(self, sql: Sql, session: Session) -> None:
        row = _row(session)
        self.erase(sql, session.id)
        sql.run(
            f"INSERT INTO catalogue ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            *row.values(),
        )

    def matches(self, sql: Sql, session: Session) -> bool:
        stored = sql.run("SELECT * FROM catalogue WHERE session = ?", session.id)
        return [dict(row) for row in stored] == [_row(session)]

    def erase(self, sql: Sql, session_id: str) -> None:
        sql.run("DELETE FROM catalogue WHERE session = ?", session_id)

    def listed(self) -> set[str]:
        return {row["session"] for row in self.database.query("SELECT session FROM catalogue")}

    def page(
        self,
        *,
        shelf: Shelf = "real",
        campaigns: Sequence[str] = (),
        game: str | None = None,
        session: str | None = None,
        after: str | None = None,
        limit: int = ALL,
    ) -> list[CatalogueEntry]:
        """List sessions in the order in which they were played. `after` is a session's id."""
        given = conditions(shelf, campaigns, game, session)
        if campaigns and (vaults := self._numbers(campaigns[0])):
            return self._numbered_page(given, vaults, after)[:limit]
        if after:
            given.append(("sort_key > (SELECT sort_key FROM catalogue WHERE session = ?)", after))
        where = " AND ".join(clause for clause, _ in given)
        found = self._select(f"{where} ORDER BY sort_key LIMIT ?", *(v for _, v in given), limit)
        if after and not found and not self._select("session = ?", after):
            raise NotFound(f"There is no session “{after}” to go on from")
        return found

    def _numbered_page(
        self, given: list[tuple[str, object]], vaults: list[dict[str, int]], after: str | None
    ) -> list[CatalogueEntry]:
        where = " AND ".join(clause for clause, _ in given)
        statement = (
            f"SELECT session, title_key, entry FROM catalogue WHERE {where} ORDER BY sort_key"
        )
        rows = _in_order(self.select(statement, *(v for _, v in given)), vaults)
        ids = [row["session"] for row in rows]
        if after and after not in ids:
            raise NotFound(f"There is no session “{after}” to go on from")
        start = ids.index(after) + 1 if after else 0
        return [msgspec.json.decode(row["entry"]) for row in rows[start:]]

    def _numbers(self, campaign: str) -> list[dict[str, int]]:
        """For each of a campaign's vaults that numbers its sessions, their numbers by title."""
        worlds = () if UNSTORABLE.search(campaign) else self.archive.worlds.of(campaign)
        numbered = ([note for note in w.sessions if note.number is not None] for w in worlds)
        return [{fold(note.title): note.number or 0 for note in own} for own in numbered if own]

    def campaign(self, wanted: str, only: str | None = None) -> tuple[str, dict[str, int]]:
        """Find a campaign by name or id. Returns its name, and its sessions' versions in order."""
        where, given = "shelf = 'real' AND campaign_key IS NOT NULL", [only] if only else []
        where += " AND session = ?" if only else ""
        statement = f"SELECT session, version, campaign_key, title_key FROM catalogue WHERE {where}"
        by_key = f"{statement} AND campaign_key = ? ORDER BY sort_key"
        rows = [] if UNSTORABLE.search(wanted) else self.select(by_key, *given, fold(wanted))
        if not rows:
            keys = {row["campaign_key"] for row in self.select(statement, *given)}
            meant = [key for key in keys if id_of(key) == wanted] or _alike(wanted, keys)
            rows = self.select(by_key, *given, *meant) if len(meant) == 1 else []
        if not rows:
            names = self.campaigns() if only is None else []
            raise NotFound(f"There is no campaign “{wanted}”{suggestion(wanted, names)}")
        rows = _in_order(rows, self._numbers(rows[0]["campaign_key"]))
        [first] = self._select("session = ?", rows[0]["session"])
        return first["campaign"] or wanted, {row["session"]: row["version"] for row in rows}

    def campaign_keys(self) -> list[str]:
        """List the campaigns' folded names, which needs no entry to be read."""
        statement = (
            "SELECT min(session) AS session, campaign_key FROM catalogue"
            " WHERE shelf = 'real' AND campaign_key IS NOT NULL GROUP BY campaign_key"
        )
        return sorted(row["campaign_key"] for row in self.select(statement))

    def campaigns(self) -> list[str]:
        return list(dict.fromkeys(entry["campaign"] for entry in self.page() if entry["campaign"]))

    def find(self, wanted: str) -> str:
        """Find a session's id from the id, its first characters, or the title."""
        key = fold(wanted)
        if not key or UNSTORABLE.search(wanted):
            raise NotFound("Name a session by its id, the start of its id, or its title")
        # A whole id needs no catalogue, which may not know of a damaged session.
        if self.database.query("SELECT 1 FROM stored_events WHERE originator_id = ? LIMIT 1", key):
            return key
        titled = self._select("title_key = ? ORDER BY sort_key", key)
        real = [entry for entry in titled if not (entry["parent"] or entry["withdrawn"])]
        found = real or titled or self._select("session >= ? AND session < ?", key, key + "~")
        if not found:
            keys = {
                row["title_key"] for row in self.select("SELECT session, title_key FROM catalogue")
            }
            alike = _alike(wanted, keys)
            found = [entry for title in alike for entry in self._select("title_key = ?", title)]
        if len(found) == 1:
            return found[0]["id"]
        if found:
            lines = (
                f"  {entry['id']}  {entry['title']}, {entry['steps']} steps" for entry in found[:20]
            )
            raise Conflict("\n".join([f"“{wanted}” fits several sessions; give an id:", *lines]))
        titles = (entry["title"] for entry in self.page(limit=1000))
        raise NotFound(f"There is no session “{wanted}”{suggestion(wanted, titles)}")

    def _select(self, where: str, *parameters: object) -> list[CatalogueEntry]:
        rows = self.select(f"SELECT session, entry FROM catalogue WHERE {where}", *parameters)
        return [msgspec.json.decode(row["entry"]) for row in rows]


def catalogue(archive: Archive, campaign: str | None = None) -> list[CatalogueEntry]:
    """List the archive's sessions in the order in which they were played, without what-ifs."""
    return Catalogue(archive).page(campaigns=[campaign] if campaign else [])
