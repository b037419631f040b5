"""Searching a campaign's notes. They are few, so they have no index."""

from collections.abc import Iterator
from contextlib import suppress

from journal import Archive, NotFound
from journal.engine.names import SPECTATOR, fold
from journal.world.copies import World, notes_in
from projections.campaign.cast import Identity
from projections.campaign.scope import Campaign
from projections.campaign.worlds import as_seen
from projections.indexes.catalogue import Catalogue
from projections.model.history import History
from projections.model.text import one_line
from projections.model.words import Query, excerpt_around, words_of
from projections.searching.hits import FoundNote, Hit, Match
from projections.searching.searchable import SearchableText


def searched_text(subject: Identity, history: History) -> str:
    names = ", ".join([subject.name, *subject.also_called])
    return one_line(f"{names}: {history.description}" if history.description else names)


def notes_found(searchable: SearchableText, query: Query) -> Iterator[Hit]:
    """A campaign is slow to open, so only one whose worlds have all the words is opened."""
    archive, with_worlds = searchable.archive, _with_worlds(searchable.archive)
    names = (name for name in searchable.campaigns if with_worlds and fold(name) in with_worlds)
    for name in names:
        own = (
            id
            for id, entry in searchable.sessions.items()
            if fold(entry["campaign"] or "") == fold(name)
        )
        public = not all(id in searchable.keeps for id in own)
        known = "".join(_words_in(archive, world, public) for world in archive.worlds.of(name))
        if all(f" {word}" in known for phrase in query.phrases for word in phrase.words):
            with suppress(NotFound):
                seen = searchable.campaign(name, viewer=SPECTATOR)
                campaign = seen if public else searchable.campaign(name)
                yield from _notes_of(searchable, campaign, seen, query)


def _with_worlds(archive: Archive) -> set[str]:
    """Find the folded names of the campaigns that have a world."""
    position, kept = archive.database.last_position(), archive.views.latest("with worlds")
    if kept is None or kept[0] != position:
        kept = position, set(filter(archive.worlds.ids_of, Catalogue(archive).campaign_keys()))
        archive.views.keep("with worlds", kept)
    return set(kept[1])


def _words_in(archive: Archive, world: World, public: bool) -> str:
    def words() -> str:
        copies = as_seen(world, public=public).copies
        notes = (note for copy in copies for note in notes_in(copy.pages))
        texts = {text for note in notes for text in (note.name, *note.aliases, note.text)}
        return "".join({f" {word}" for text in texts for word in words_of(text)})

    return archive.views.get(("words of world", world.id, public), [world], words)


def _notes_of(
    searchable: SearchableText, campaign: Campaign, seen: Campaign, query: Query
) -> Iterator[Hit]:
    """Search a campaign's notes. `seen` is the same campaign as a spectator has it."""
    summaries = {summary.session: summary for summary in campaign.summaries}
    public = {searched_text(*note) for note in seen.ledger.described.items()}
    for subject, history in campaign.ledger.described.items():
        text, step = searched_text(subject, history), history.step
        if query.is_in(text) and (entry := searchable.sessions.get(history.session)):
            step_id = summaries[history.session].step_ids[step - 1] if step else None
            match: Match = "words" if query.whole.is_in(text) else "prefix"
            shown = excerpt_around(text, query.wants)
            hit = Hit.at(entry, step, step_id, shown, match, private=text not in public)
            hit.note = FoundNote(history.id, history.name, history.about)
            yield hit
