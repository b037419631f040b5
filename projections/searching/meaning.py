"""Search by meaning, over passages of a few turns.

Passages are cut from the lines that the caller may see, and a vector is looked up by the digest of
its passage's words. So a vector that was made from other words cannot bear on her results.
"""

import math
import re
from collections.abc import Callable, Container, Iterator, Sequence
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

from projections.encoder import Encoder, kept_encoder
from projections.indexes.meanings import DIGEST_SIZE, Meanings
from projections.indexes.search import Indexed, Key
from projections.model.text import sentences_in
from projections.model.words import marks_in, spaced_words, words_of
from projections.searching.hits import Hit, evening_at
from projections.searching.searchable import SearchableText

_PASSAGE = 450  # a passage ends once it has so many characters
_LONG_LINE = 200  # a longer one may be shared between passages
_LONGEST_QUESTION = 300
_MOST_HITS, _LINES_SHOWN = 10, 4
_NEIGHBOURS = 2  # passages on each side of a hit, which most likely tell the same
# A passage scores its likeness to the query, and this much more if it has all the query's words.
_WORDS_WEIGHT = 0.5
# The best of many passages scores well by chance, so more is asked as their number grows.
_LEAST_SCORE, _MORE_FOR_TENFOLD = 0.36, 0.05
_OFTEN, _SAMPLE = 0.025, 20  # a share of the passages, and how many show if a word is a name
_WORD = re.compile(r"(\w+)(['’]s\b)?")
_ENDINGS = ("ing", "ed", "es", "s", "e")
# These tell how a question is asked, and not what happened.
_ASKING = frozenset(
    words_of(
        "a about after all an and are as at be before by did do does evening for from had has have"
        " he her him his how i in into is it its me my night of off on our out s session she so"
        " that the their them they this time to up us was we were what when where which while who"
        " why with you"
    )
)


class Passage(NamedTuple):
    rows: list[Indexed]  # a long line's row has only the sentences that fall here
    digest: bytes

    @property
    def start(self) -> Key:
        return self.rows[0].key


def passages_in(searchable: SearchableText, session: str) -> Iterator[Passage]:
    """Cut up what was said. Who said it is left out, so that a new name needs no new vector."""
    entry = searchable.sessions[session]
    said = (row for row in searchable.lines(session) if row.line.words)
    for _, evening in groupby(said, lambda row: evening_at(entry, row.key.step)):
        rows, size = list[Indexed](), 0
        for row in evening:
            words, taken = row.line.words, []
            for piece in sentences_in(words) if len(words) > _LONG_LINE else [words]:
                taken.append(piece)
                size += len(piece) + 1
                if size >= _PASSAGE:
                    yield _passage([*rows, _saying(row, taken)])
                    rows, taken, size = [], [], 0
            if taken:
                rows.append(_saying(row, taken))
        if rows:
            yield _passage(rows)


def _saying(row: Indexed, pieces: list[str]) -> Indexed:
    words = " ".join(pieces)
    return row if words == row.line.words else row._replace(line=row.line._replace(words=words))


def _passage(rows: list[Indexed]) -> Passage:
    said = "\n".join(row.line.words for row in rows).encode(errors="replace")
    return Passage(rows, blake2b(said, digest_size=DIGEST_SIZE).digest())


class _PreparedSession(NamedTuple):
    """The passages of one session that have vectors."""

    passages: list[Passage]
    words: list[str]  # each passage's, folded
    vectors: bytes
    unprepared: set[tuple[str, int]]  # where the passages that have none begin


def _prepared_session(searchable: SearchableText, session: str, stamp: str) -> _PreparedSession:
    """Cut a session up once for each way of seeing it, until it or its vectors change."""
    entry, views = searchable.sessions[session], searchable.archive.views
    edits = searchable.edited.get(session)
    key = "passages", session, session in searchable.private, edits is not None
    made_from = stamp, entry["revision"], entry["steps"], edits
    if (kept := views.latest(key)) is None or kept[0] != made_from:
        stored, passages, unprepared = Meanings(searchable.archive).of(session), [], set()
        for passage in passages_in(searchable, session):
            if passage.digest in stored:
                passages.append(passage)
            else:
                unprepared.add((session, passage.start.step))
        texts = (" ".join(row.line.text for row in passage.rows) for passage in passages)
        words = [f" {spaced_words(text)} " for text in texts]
        vectors = b"".join(stored[passage.digest] for passage in passages)
        kept = made_from, _PreparedSession(passages, words, vectors, unprepared)
        views.keep(key, kept, entry["steps"])
    own: _PreparedSession = kept[1]
    return own


def search(
    searchable: SearchableText,
    question: str,
    is_chosen: Callable[[str, int], bool],
    spoken: Container[Key] | None,
    found: Container[Key],
) -> tuple[list[Hit], int]:
    """Give the likest passages, best first, and count the evenings that could not be searched.

    A passage must start at a chosen step, hold one that is `spoken`, and hold none already `found`.
    """
    question = question[:_LONGEST_QUESTION]
    stamps = Meanings(searchable.archive).stamps()
    encoder = kept_encoder() if stamps.keys() & searchable.sessions.keys() else None
    prepared = {
        id: _prepared_session(searchable, id, stamps[id])
        for id in searchable.sessions
        if encoder and id in stamps
    }
    lacking = {start for own in prepared.values() for start in own.unprepared}
    for id in searchable.sessions.keys() - prepared.keys():
        lacking.update((id, evening["step"]) for evening in searchable.sessions[id]["evenings"])
    unprepared = {
        evening_at(searchable.sessions[id], step) for id, step in lacking if is_chosen(id, step)
    }
    passages = [passage for own in prepared.values() for passage in own.passages]
    stems = {_stem(word) for word in words_of(question) if word not in _ASKING}
    if not (encoder and passages and stems):
        return [], len(unprepared)

    best: list[int] = []
    for index in _ranked(encoder, question, stems, list(prepared.values())):
        keys = [row.key for row in passages[index].rows]
        near = (other for other in best if abs(other - index) <= _NEIGHBOURS)
        if (
            is_chosen(keys[0].session, keys[0].step)
            and not any(key in found for key in keys)
            and (spoken is None or any(key in spoken for key in keys))
            and not any(passages[other].start.session == keys[0].session for other in near)
        ):
            best.append(index)
        if len(best) == _MOST_HITS:
            break
    return [_hit(searchable, passages[index], stems) for index in best], len(unprepared)


def _stem(word: str) -> str:
    """Give what a word's forms start with. A short word ends in a space, so it matches whole."""
    stems = (word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending))
    stem = next((stem for stem in stems if len(stem) > 3), word)
    return stem if len(stem) > 2 else f"{stem} "


def _ranked(
    encoder: Encoder, question: str, stems: set[str], prepared: list[_PreparedSession]
) -> list[int]:
    """Number the sessions' passages, and list those that are like the question, best first."""
    from projections.searching.vectors import cosines  # it loads NumPy, which few searches need

    passages = [passage for own in prepared for passage in own.passages]
    texts = [words for own in prepared for words in own.words]
    [asked] = encoder.encode([_in_first_person(question, passages, texts)])
    likeness = [cosine for own in prepared for cosine in cosines(own.vectors, asked)]
    shares = _shares(stems, texts)
    scores = [
        cosine + _WORDS_WEIGHT * share for cosine, share in zip(likeness, shares, strict=True)
    ]
    least = _LEAST_SCORE + _MORE_FOR_TENFOLD * math.log10(len(scores))
    return sorted((n for n, score in enumerate(scores) if score >= least), key=lambda n: -scores[n])


def _in_first_person(question: str, passages: list[Passage], texts: list[str]) -> str:
    """Put "I" for the names that the table says all the time.

    A hero's name would outweigh the rest of a question, and her player says "I" when she acts.
    """

    def is_a_heros(word: str) -> bool:
        whole = f" {spaced_words(word)} "
        holders = [index for index, text in enumerate(texts) if whole in text]
        said = " ".join(row.line.text for n in holders[:_SAMPLE] for row in passages[n].rows)
        is_common = len(holders) > max(len(texts) * _OFTEN, _SAMPLE)
        return is_common and said.count(word.title()) > 5 * said.count(f" {word.lower()}")

    def said_by_her(found: re.Match[str]) -> str:
        if found[1].lower() in _ASKING or not is_a_heros(found[1]):
            return found[0]
        return "my" if found[2] else "I"

    changed = _WORD.sub(said_by_her, question)
    return question if _ASKING.issuperset(words_of(changed)) else changed


def _shares(stems: set[str], texts: Sequence[str]) -> list[float]:
    """Weigh how much of a question each text has. The rarer a word, the more it counts."""
    sums, total = [0.0] * len(texts), 0.0
    for start in sorted(f" {stem}" for stem in stems):
        holders = [index for index, text in enumerate(texts) if start in text]
        weight = math.log((len(texts) + 2) / (len(holders) + 1))
        total += weight
        for index in holders:
            sums[index] += weight
    return [own / total for own in sums]


def _hit(searchable: SearchableText, passage: Passage, stems: set[str]) -> Hit:
    """Show the few lines that have most of the question's words, or else say the most."""

    def worth(rows: list[Indexed]) -> tuple[int, int]:
        said = f" {spaced_words(' '.join(row.line.words for row in rows))} "
        return sum(f" {stem}" in said for stem in stems), len(said)

    starts = range(max(len(passage.rows) - _LINES_SHOWN, 0) + 1)
    rows = max((passage.rows[start : start + _LINES_SHOWN] for start in starts), key=worth)
    text = "\n".join(searchable.credited(row).text for row in rows)
    marks = marks_in(text, lambda word: f"{word} ".startswith(tuple(stems)))
    session, step, _, step_id = rows[0].key
    is_private = any(row.is_private for row in passage.rows)
    entry = searchable.sessions[session]
    return Hit.at(entry, step, step_id, (text, marks), "meaning", private=is_private)
