"""The text that one caller may search. Every hit, count and rank is made from this alone."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from journal import Archive, NotFound
from journal.engine.names import SPECTATOR, fold
from journal.games import game_called
from projections.campaign.cast import Identities
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign
from projections.indexes.catalogue import Catalogue, CatalogueEntry
from projections.indexes.follower import behind
from projections.indexes.search import Indexed, Key, Search, Speaker
from projections.manuscript.published import EditedLines, edited_lines
from projections.model.words import Query, words_of
from projections.searching.hits import credited
from projections.session.lines import Line


class SearchableText:
    def __init__(
        self,
        archive: Archive,
        sessions: Sequence[CatalogueEntry],
        campaign: Callable[..., Campaign],
        *,
        keeps: Collection[str] = (),
        published: Collection[str] = (),
        has_notes: bool = True,
    ) -> None:
        """The caller `keeps` some sessions as their archivist, and reads some as `published`.

        `campaign` opens one by its name and a `viewer`, if the caller may.
        """
        self.archive, self.index, self.campaign = archive, Search(archive), campaign
        self.sessions = {entry["id"]: entry for entry in sessions}
        self.order = {id: place for place, id in enumerate(self.sessions)}
        self.keeps, self._published, self.has_notes = keeps, published, has_notes
        # An archivist may be playing too, so no search shows her a hand until the game is over.
        self.private = {id for id in keeps if not _hides_hands(self.sessions[id])}
        self._casts: dict[str, Identities | None] = {}

    @classmethod
    def of_archive(
        cls, archive: Archive, campaign: str | None, game: str | None, *, private: bool
    ) -> "SearchableText":
        sessions = Catalogue(archive).page(campaigns=[campaign] if campaign else [], game=game)
        ids = {entry["id"] for entry in sessions if private}
        return cls(
            archive, sessions, partial(open_campaign, archive), keeps=ids, has_notes=not game
        )

    @cached_property
    def edited(self) -> dict[str, EditedLines]:
        """The index has the record's words. These stand in their place, by session and step."""
        revisions = {id: self.sessions[id]["revision"] for id in self._published}
        return edited_lines(self.archive, revisions)

    @cached_property
    def campaigns(self) -> list[str]:
        names = filter(None, (entry["campaign"] for entry in self.sessions.values()))
        return list({fold(name): name for name in names}.values())

    def keys(self, query: Query, speakers: Sequence[Speaker] | None) -> list[Key]:
        """Find the steps that hold a query, in the order of the sessions."""
        edits = {id: line for lines in self.edited.values() for id, line in lines.items() if id}
        also = {id for id, line in edits.items() if line.text and query.is_in(line.text)}
        found = self.index.keys(self.sessions, self.private, query, speakers=speakers, also=also)
        kept = (key for key in found if key.step_id not in edits or key.step_id in also)
        return sorted(kept, key=lambda key: (self.order[key.session], key.step))

    def lines(self, session: str, places: Collection[int] | None = None) -> list[Indexed]:
        stored = self.index.lines(session, private=session in self.private, places=places)
        if not (edits := self.edited.get(session)):
            return stored
        # A long step has several rows, and its new words stand for all of them.
        lines = (row._replace(line=edits.get(row.key.step_id, row.line)) for row in stored)
        return [row for row in dict.fromkeys(lines) if row.line.text]

    def speakers(self, character: str) -> list[Speaker]:
        """List a character's names in each session, and her players' while they play her."""
        if identities := self._only_cast():
            everyone = [who.name for who in identities.all("character")]
            if not identities.called("character", character):
                character = next(iter(_spelt_like(character, everyone)), character)
            with suppress(NotFound):
                who = identities.find(character, "character")
                own = [Speaker(id, name) for id, names in who.names.items() for name in names]
                return own + [Speaker(*turn) for turn in identities.turns_as(who)]
        return [
            Speaker(id, name)
            for id, entry in self.sessions.items()
            for name in {character, *_spelt_like(character, _seated(entry))}
        ]

    def characters(self) -> list[str]:
        """List the names that `speakers` knows."""
        names = [name for entry in self.sessions.values() for name in _seated(entry)]
        identities = self._only_cast()
        return names + [who.name for who in identities.all("character")] if identities else names

    def credited(self, row: Indexed) -> Line:
        """Give a row's line, credited to the character whom its speaker plays."""
        session, step, *_ = row.key
        entry, caption = self.sessions[session], row.line.caption
        names = (name for name in _seated(entry) if f"{caption} ".startswith(f"{name} "))
        if not (row.is_in_story and (name := max(names, key=len, default=None))):
            return row.line
        cast = self._cast(entry["campaign"]) if entry["campaign"] else None
        if not (cast and cast.meant("character", session, name)):
            return row.line
        return credited(row.line, name, cast.speaker(session, name, step).name)

    def _only_cast(self) -> Identities | None:
        return self._cast(self.campaigns[0]) if len(self.campaigns) == 1 else None

    def _cast(self, campaign: str) -> Identities | None:
        """A campaign is slow to open, so it is opened only if someone has said who is who."""
        if campaign not in self._casts:
            cast = None
            if self.archive.campaigns.who_is_who(campaign, public=True).bears_on_speakers:
                with suppress(NotFound):
                    cast = self.campaign(campaign, viewer=SPECTATOR).identities
            self._casts[campaign] = cast
        return self._casts[campaign]


def kept_searchable(
    archive: Archive, key: Hashable, make: Callable[[], SearchableText]
) -> SearchableText:
    """Use what was made again while the log and its known damage stay the same.

    A search for a rare word then costs no more in a large archive.
    """
    state = archive.database.last_position(), archive.store.found.copy()
    if (kept := archive.views.latest(key)) is None or kept[0] != state:
        kept = state, make()
        if not behind.get():
            archive.views.keep(key, kept)
    searchable: SearchableText = kept[1]
    return searchable


def _hides_hands(entry: CatalogueEntry) -> bool:
    return not entry["over"] and game_called(entry["game"]).has_hands


def _seated(entry: CatalogueEntry) -> list[str]:
    return [who["name"] for who in entry["characters"]]


def _spelt_like(wanted: str, names: Sequence[str]) -> list[str]:
    """List the names that differ from the wanted one only in case and accents."""
    words = words_of(wanted)
    return [name for name in names if words and words_of(name) == words]
