"""Making the vectors for search by meaning. It is slow, so no import or search ever does it."""

from collections.abc import Container, Mapping, Sequence
from functools import partial

from journal import Archive
from journal.progress import Progress, quietly
from projections.campaign.opening import open_campaign
from projections.encoder import Vectors, load_encoder, try_again
from projections.indexes.catalogue import Catalogue, CatalogueEntry
from projections.indexes.meanings import Meanings
from projections.model.text import sentences_in
from projections.searching.meaning import Passage, passages_in
from projections.searching.searchable import SearchableText

_AT_ONCE = 100  # passages between two reports of progress
_SAVED_EVERY = 1000  # passages, so that a run which is stopped loses little


class Preparation:
    """The passages of one session that have no vector yet.

    Spectators, archivists and readers have the same passages, except around what they see
    differently.
    """

    def __init__(self, archive: Archive, session: str) -> None:
        self._session, self._meanings = session, Meanings(archive)
        self._since = archive.database.last_position()
        entries = Catalogue(archive).page(session=session)
        seen = partial(SearchableText, archive, entries, partial(open_campaign, archive))
        texts = [seen(), seen(keeps=[session]), seen(published=[session])] if entries else []
        wanted = {p.digest: p for text in texts for p in passages_in(text, session)}
        stored = self._meanings.of(session)
        self._vectors = {digest: stored[digest] for digest in wanted if digest in stored}
        self.missing = [passage for digest, passage in wanted.items() if digest not in stored]
        self._is_saved = not entries or (bool(stored) and len(stored) == len(self._vectors))

    def take(self, steps: Container[int], known: Mapping[str, Vectors]) -> None:
        """Prepare some steps, given the vectors of sentences that were encoded for another use."""
        self.encode([passage for passage in self.missing if passage.start.step in steps], known)

    def encode(self, passages: Sequence[Passage], known: Mapping[str, Vectors] = {}) -> None:
        from projections.searching.vectors import packed_mean  # a server starts without NumPy

        sentences = [
            [s for row in own.rows for s in sentences_in(row.line.words)] for own in passages
        ]
        if new := list(dict.fromkeys(s for own in sentences for s in own if s not in known)):
            known = {**known, **dict(zip(new, load_encoder().encode(new), strict=True))}
        for passage, own in zip(passages, sentences, strict=True):
            self._vectors[passage.digest] = packed_mean(own, known)
            self._is_saved = False

    def save(self) -> None:
        """Store the vectors, without those of words that have since changed."""
        if not self._is_saved:
            self._meanings.keep(self._session, self._vectors, since=self._since)
            self._is_saved = True


def prepare(
    archive: Archive, sessions: Sequence[CatalogueEntry], progress: Progress = quietly
) -> int:
    """Let these sessions be searched by meaning, and count the passages that were new."""
    try_again()
    load_encoder()  # a search needs it even if nothing is new, and may not fetch it
    done, total, new = 0, sum(entry["steps"] for entry in sessions), 0
    for entry in sessions:
        preparation = Preparation(archive, entry["id"])
        missing = preparation.missing
        for start in range(0, len(missing), _AT_ONCE):
            progress(done + entry["steps"] * start // len(missing), total)
            preparation.encode(missing[start : start + _AT_ONCE])
            if start and start % _SAVED_EVERY == 0:
                preparation.save()
        preparation.save()
        done, new = done + entry["steps"], new + len(missing)
        progress(done, total)
    return new
