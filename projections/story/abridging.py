"""Shortening a book to a number of words, by whole scenes and whole exchanges.

It works on the edited book, so a passage that is cut or private has no part in the choice.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate, groupby, islice, pairwise, takewhile
from math import sqrt

from msgspec.structs import replace

from journal.errors import refusal
from projections.story.document import Book, Chapter, Focus, Passage, Story
from projections.story.mourning import grief_in
from projections.story.spoken import (
    end_of_recap,
    from_sentence,
    is_narration,
    recap_in,
    without_answer,
)
from projections.story.turns import split_label

FEWEST_WORDS = 100
GAP = "[…]"
NOTICE = f"This book is abridged. {GAP} marks where something is left out."

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2}")  # about a word each
_TITLE_MARKS = 3  # what a heading or a break adds to a count of Markdown's words


def word_count(text: str) -> int:
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)))


def _length(passages: Iterable[Passage]) -> int:
    """Count words as they are printed, where a turn of several messages has its name once."""
    count, last = 0, ""
    for passage in passages:
        name, words = split_label(passage.text)
        count += word_count(words if name == last and passage.speaker else passage.text)
        count += passage.kind in ("account", "margin") or bool(passage.picture)
        last = name if passage.speaker else ""
    return count


@dataclass(eq=False)
class _Exchange:
    """A short scene, or a part of a long one. It is kept or left out whole."""

    scene: list[Passage]
    passages: list[Passage]
    words: int
    heading: int  # the words of its scene's title
    opens_scene: bool
    seam: float  # how well a story could start here, from 0 to 1
    is_afterword: bool
    purity: float = 1  # how far it is story and not the table's own business, from 0 to 1
    worth: float = 0  # for each word
    setting: int | None = None  # the index of the exchange that says where its scene is
    end_of_fight: int | None = None  # the index of the exchange in which its fight ends
    is_spare: bool = False  # It comes after her death, and is kept only if nothing else is left.


# Cutting a long scene into exchanges.

_SHORTEST, _LONGEST = 60, 300  # words that an exchange aims at
_UNFINISHED = re.compile(r"""(?:[?？:,]|--|—)[!\s)\]"'”’»*_]*$""")
_ANSWER = re.compile(
    r"\W*(?:yes|yeah|yep|no|nope|oh|and|but|or|because|so do|me too|it|that|he|she|they|which)\b",
    re.IGNORECASE,
)
_MOVES_ON = re.compile(
    r"\b(?:meanwhile|later|eventually|next (?:day|morning)|hours?|dawn|morning|arrives?|enters?"
    r"|makes? (?:your|their) way)\b",
    re.IGNORECASE,
)
_A_PAUSE = 4  # steps
_A_SETTING = 12  # passages at most
_DESCRIPTION = 40  # words of narration, which are enough to set a scene


def _seam(scene: Sequence[Passage], place: int) -> float:
    """Rate a break before this passage, from 0 to 1. At 0 it would part a line from its reply."""
    before, after = scene[place - 1], scene[place]
    if after.kind != "prose" or not after.step_ids or _UNFINISHED.search(before.text[-16:]):
        return 0
    if before.speaker and before.speaker == after.speaker and not is_narration(after):
        return 0
    words = split_label(after.text)[1]
    rating = 0.2 + 0.15 * (not _ANSWER.match(words)) + 0.1 * is_narration(before)
    if is_narration(after):
        rating += 0.35 * min(word_count(words) / _DESCRIPTION, 1)
        rating += 0.2 * bool(_MOVES_ON.search(words[:200]))
    elif words.endswith("?"):
        rating += 0.1
    if before.speaker == after.speaker and (after.step or 0) - (before.step or 0) <= _A_PAUSE:
        rating /= 2  # The narrator has not finished.
    # Where much table talk was taken out, the table had paused too.
    rating += 0.3 * ((after.step or 0) - (before.step or 0) > _A_PAUSE)
    # An answer may take a few lines, and so may a speech.
    is_answering = any("?" in passage.text[-60:] for passage in scene[max(place - 3, 0) : place])
    rating = min(rating, 1) * (0.7 if is_answering else 1)
    return rating * (0.3 if before.step_ids == after.step_ids else 1)


def _setting(scene: Sequence[Passage], size: int) -> int:
    """Count the first passages of a scene, if they are enough to say where it is."""
    for place in range(1, min(len(scene), _A_SETTING)):
        first = scene[:place]
        is_enough = _length(first) + _length(filter(is_narration, first)) >= _DESCRIPTION
        if is_enough and _seam(scene, place):
            is_whole = not any(_UNFINISHED.search(passage.text[-2:]) for passage in first[:1])
            return place if is_whole and _length(first) <= 2 * size else 0
    return 0


def _starts(scene: Sequence[Passage], size: int, setting: int) -> Iterator[tuple[int, float]]:
    """Yield where each exchange starts: at the best seam that leaves about `size` words."""
    before = [0, *accumulate(word_count(passage.text) for passage in scene)]
    start, best, rating = setting, setting, 0.0
    yield 0, 1
    if setting:
        yield setting, _seam(scene, setting)
    place = start + 1
    while place < len(scene) and before[-1] - before[place] >= size // 3:
        if before[place] - before[start] >= size // 2 and (seam := _seam(scene, place)) > rating:
            best, rating = place, seam
        if rating and before[place + 1] - before[start] > size * 3 // 2:
            yield best, rating
            start, place, rating = best, best, 0
        place += 1


def _finer_around_talk(
    scene: Sequence[Passage], starts: list[tuple[int, float]], size: int, players: re.Pattern[str]
) -> Iterator[tuple[int, float]]:
    """Cut an exchange that has the table's own business into smaller ones, to part the two."""
    for (start, seam), (stop, _) in pairwise([*starts, (len(scene), 1.0)]):
        yield start, seam
        if _signs_of_the_table(own := scene[start:stop], players) > _A_SLIP:
            finer = islice(_starts(own, size // 4, 0), 1, None)
            yield from ((start + place, rating) for place, rating in finer)


def _scenes(story: Story) -> Iterator[tuple[Chapter, bool]]:
    """Yield a story's runs of passages, and whether each is in the afterword."""
    for chapter in (Chapter(None, story.opening), *story.chapters, Chapter(None, story.ending)):
        yield chapter, False
    for chapter in story.afterword:
        yield chapter, True


def _exchanges(book: Book, words: int) -> list[_Exchange]:
    size = min(max(words // 30, _SHORTEST), _LONGEST)
    found, players = list[_Exchange](), re.compile(book.focus.players)
    for story in book.stories:
        for chapter, is_afterword in _scenes(story):
            if not (scene := chapter.passages):
                continue
            titles = [chapter.title, chapter.dateline, is_afterword and story.afterword_title]
            titles += chapter.part or ()
            titles += [story.title] if book.stories[1:] else []
            heading = _TITLE_MARKS + sum(word_count(title) for title in titles if title)
            setting, starts = 0, [(0, 1.0)]
            if not is_afterword and _length(scene) > max(2 * size, words // 10):
                setting = _setting(scene, size) if chapter.title in book.focus.scenes else 0
                starts = list(_starts(scene, size, setting))
                starts = list(_finer_around_talk(scene, starts, size, players))
            first = len(found)
            for (start, seam), (stop, _) in pairwise([*starts, (len(scene), 1.0)]):
                own = scene[start:stop]
                found.append(
                    _Exchange(scene, own, _length(own), heading, not start, seam, is_afterword)
                )
                found[-1].setting = first if setting else None
    return found


def _without_preambles(book: Book) -> Book:
    """Start each evening after its recap, which the book has told. The first keeps its own."""
    first = next((chapter for story in book.stories for chapter in story.chapters), None)

    def shortened(chapter: Chapter) -> Chapter:
        if (start := recap_in(scene := chapter.passages)) is None:
            return chapter
        start = start if chapter is first else end_of_recap(scene, start)
        return replace(chapter, passages=from_sentence(scene, start))

    stories = [replace(s, chapters=list(map(shortened, s.chapters))) for s in book.stories]
    return replace(book, stories=stories)


# What each exchange is worth to the reader.

_VIOLENCE = re.compile(
    r"\b(?:attack|damage|initiative|strik|slash|stab(?!il|le)|shoot|shot|swing|dodg|parr[yi]"
    r"|wound|blast|arrow|bullet|blade|axe\b|kill\b|cast(?:s|ing)?\b|hits?\b|miss(?:es)?\b"
    r"|(?:your|his|her|my) turn)",
    re.IGNORECASE,
)
_A_FIGHT = 0.012  # such words, of all words
_A_LULL = 700  # words
_A_SPEECH = 12  # words; shorter lines are mostly assent and cries


_OF_THE_TABLE = re.compile(
    r"\b(?:d\d+|dice|(?:bonus|my|an) action|points of|hit points|(?:saving|death) (?:throw|save)s?"
    r"|(?:dis)?advantage on|melee|(?:skill|ability) (?:check|challenge)|episode|next week"
    r"|tweet\w*|text(?:ed|ing)|(?:a|our) break|streaming"
    r"|technical difficult\w+|microphone|muted)\b",
    re.IGNORECASE,
)
_A_SLIP = 2  # signs of the table
_MOSTLY_STORY = 0.5  # purity


def _signs_of_the_table(passages: Iterable[Passage], players: re.Pattern[str]) -> int:
    return sum(
        2 * bool(players.search(passage.text)) + len(_OF_THE_TABLE.findall(passage.text))
        for passage in passages
    )


def _purity(exchange: _Exchange, players: re.Pattern[str]) -> float:
    """Judge by the players' own names, the words of rules, and how much was taken out around it."""
    prose = [passage for passage in exchange.passages if passage.kind == "prose"]
    if not (steps := {passage.step for passage in prose if passage.step}):
        return 1
    signs = _signs_of_the_table(prose, players)
    kept = len(steps) / (max(steps) - min(steps) + 1)
    return (0.6 + 0.4 * kept) / (1 + 50 * signs / (exchange.words + 10))


def _weigh(exchanges: Sequence[_Exchange], focus: Focus) -> None:
    named = re.compile(focus.named)
    for place, exchange in enumerate(exchanges):
        own = mentions = deeds = told = 0.0
        for passage in exchange.passages:
            words = split_label(passage.text)[1]
            count = word_count(words)
            told += count if count >= _A_SPEECH else 0
            if passage.speaker in focus.names:
                own += min(count, 80) + 4
            elif named.search(words):
                mentions += 20 + min(count, 60) / 2
            deeds += 60 * (not focus.steps.isdisjoint(passage.step_ids)) + 60 * passage.is_edited
        length = exchange.words + 10
        share = min((own + mentions) / length, 0.8) + min(deeds / length, 0.6)
        recency = 0.85 + 0.3 * place / len(exchanges)
        exchange.worth = (0.02 + share**1.5) * (0.4 + told / length) * recency * exchange.purity**2
        exchange.worth *= 1.25 if exchange.opens_scene else 1
        exchange.worth *= 0.6 if exchange.end_of_fight not in (None, place) else 1


def _find_fights(exchanges: Sequence[_Exchange]) -> None:
    """Note where each fight ends. It may have lulls."""

    def is_violent(exchange: _Exchange) -> bool:
        blows = sum(len(_VIOLENCE.findall(passage.text)) for passage in exchange.passages)
        return blows >= max(2, _A_FIGHT * exchange.words)

    before = [0, *accumulate(exchange.words for exchange in exchanges)]
    for _, group in groupby(enumerate(exchanges), lambda pair: id(pair[1].scene)):
        scene = list(group)
        fights: list[list[int]] = []
        for place in (place for place, exchange in scene if is_violent(exchange)):
            if fights and before[place] - before[fights[-1][-1] + 1] <= _A_LULL:
                fights[-1].append(place)
            else:
                fights.append([place])
        for fight in (fight for fight in fights if fight[1:]):
            end = min(fight[-1] + 1, scene[-1][0])  # the last blow's outcome comes after it
            end = end if exchanges[end].purity >= _MOSTLY_STORY else fight[-1]
            for exchange in exchanges[fight[0] : end + 1]:
                exchange.end_of_fight = end


def _weighed(book: Book, words: int) -> list[_Exchange]:
    exchanges = _exchanges(book, words)
    for exchange in exchanges:
        exchange.purity = _purity(exchange, re.compile(book.focus.players))
    _find_fights(exchanges)
    _weigh(exchanges, book.focus)
    return exchanges


def _deaths(exchanges: Sequence[_Exchange], focus: Focus) -> list[int]:
    """Find the exchange of each death, or else the one that tells the step before it."""
    found = []
    for session, step in focus.deaths:
        earlier = (
            (passage.step, place)
            for place, exchange in enumerate(exchanges)
            for passage in exchange.passages
            if passage.session == session and passage.step and not exchange.is_afterword
            if passage.step <= step
        )
        found += [nearest[1]] if (nearest := max(earlier, default=None)) else []
    return found


# Choosing the exchanges.

_BEFORE_DEATH, _AFTER_DEATH, _AFTERMATH, _AFTERWORD = 0.06, 0.06, 0.15, 0.15  # shares of the book
_OPENING = 0.1
_BREAK = 0.02  # a break is as bad as losing this share of an average book


class _Choice:
    """The exchanges that are kept so far, and the words that they take."""

    def __init__(self, exchanges: Sequence[_Exchange], frame: int) -> None:
        self.exchanges, self.words = exchanges, frame
        self.kept: set[int] = set()
        self._headed: set[int] = set()

    def copy(self) -> "_Choice":
        other = _Choice(self.exchanges, self.words)
        other.kept, other._headed = set(self.kept), set(self._headed)
        return other

    def add(self, place: int, most: float = float("inf"), *, alone: bool = False) -> bool:
        """Keep an exchange, its setting and its fight's end, unless they pass `most` words."""
        exchange = self.exchanges[place]
        needs = () if alone else (exchange.setting, exchange.end_of_fight)
        new = sorted({place, *(index for index in needs if index is not None)} - self.kept)
        words = 0 if id(exchange.scene) in self._headed else exchange.heading
        for index in new:
            # Each run has one gap after it. An exchange may start a run, or join two.
            beside = sum(n in self.kept or (n in new and n < index) for n in (index - 1, index + 1))
            words += self.exchanges[index].words + 1 - beside
        if new and self.words + words > most:
            return False
        self.words += words
        self.kept.update(new)
        self._headed.add(id(exchange.scene))
        return True

    def add_run(self, places: Iterable[int], words: float, most: int) -> None:
        """Keep exchanges in this order, until they would take more than so many words."""
        most = min(most, self.words + int(words))
        for place in places:
            if not self.add(place, most):
                return


def _mourning(exchanges: Sequence[_Exchange], death: int, focus: Focus) -> dict[int, float]:
    """Rate the exchanges after a death that speak of the dead. Length alone earns little."""
    named = re.compile(focus.named)
    return {
        place: grief * exchange.purity**2 / sqrt(exchange.words + _LONGEST)
        for place, exchange in enumerate(exchanges[death + 1 :], death + 1)
        if not exchange.is_afterword and (grief := grief_in(exchange.passages, named))
    }


def _essentials(book: Book, exchanges: Sequence[_Exchange], deaths: Sequence[int]) -> _Choice:
    """Keep what no abridgement may lose."""
    frame = (book.title, book.author, book.dedication, book.epigraph, NOTICE, GAP)
    choice = _Choice(exchanges, sum(map(word_count, frame)) + 2 * _TITLE_MARKS)
    told = [place for place, exchange in enumerate(exchanges) if not exchange.is_afterword]
    first, last = book.stories[0], book.stories[-1]
    places = [0] if first.opening and first.portrait else []
    places += told[-1:] if last.ending else []
    for death in deaths if book.focus.names else ():
        # A long exchange may hold the cause or the mourning itself.
        places += (place for place in (death - 1, death, death + 1) if 0 <= place <= told[-1])
        if end := exchanges[death].end_of_fight:
            places += (max(end - 1, death), end)  # the last blow, and what came of it
    if deaths and book.focus.names:
        later = _mourning(exchanges, deaths[-1], book.focus)
        sittings = (
            list(own) for _, own in groupby(later, lambda n: exchanges[n].passages[0].session)
        )
        places += (max(own, key=later.__getitem__) for own in islice(sittings, 2))
    for place, exchange in enumerate(exchanges):
        if any(passage.is_edited and not passage.step_ids for passage in exchange.passages):
            places.append(place)
    for place in places:
        choice.add(place, alone=True)
    return choice


def _add_deaths(choice: _Choice, deaths: Sequence[int], focus: Focus, most: int) -> None:
    """Keep what led to each death, what followed it, and the mourning that came later."""
    exchanges = choice.exchanges
    stop = max(place for place, exchange in enumerate(exchanges) if not exchange.is_afterword) + 1
    for place in (*reversed(deaths), *sorted(choice.kept)):
        choice.add(place, most)
    words = most / (1 if focus.names else 2 * len(deaths))
    for death in deaths:
        choice.add_run(_in_play(exchanges, death, stop), _AFTER_DEATH * words, most)
        choice.add_run(range(death, -1, -1), _BEFORE_DEATH * words, most)
        end = exchanges[death].end_of_fight or death
        choice.add_run(range(end, death, -1), _BEFORE_DEATH * words, most)
    if focus.names:
        _add_mourning(choice, deaths[-1], stop, focus, most)


def _add_mourning(choice: _Choice, death: int, stop: int, focus: Focus, most: int) -> None:
    """End her book with the best of the mourning, and not with whatever the others did next."""
    exchanges, mourning = choice.exchanges, _mourning(choice.exchanges, death, focus)
    after = range((exchanges[death].end_of_fight or death) + 1, stop)
    spent = sum(exchanges[place].words for place in after if place in choice.kept)
    most = min(most, choice.words - spent + int(_AFTERMATH * most))
    least = max(mourning.values(), default=0) / 3
    for place in sorted(mourning, key=lambda place: (-mourning[place], place)):
        if mourning[place] >= least:
            choice.add(place, most)
    for place in after:
        exchanges[place].is_spare = True


def _in_play(exchanges: Sequence[_Exchange], start: int, stop: int) -> Iterator[int]:
    """Go on from an exchange to the end of its fight, and until the table stops playing."""
    first = exchanges[start]
    for place in range(start, stop):
        is_later = exchanges[place].passages[0].session != first.passages[0].session
        is_over = place > (first.end_of_fight or start)
        if is_later or (is_over and exchanges[place].purity < _MOSTLY_STORY):
            return
        yield place


def _add_opening(choice: _Choice, most: int) -> None:
    """Open with the game master's account of the story so far, or of where the story starts."""
    exchanges = choice.exchanges
    scene = exchanges[0].scene
    if start := recap_in(scene):
        opening = scene[: end_of_recap(scene, start)[0] + 1]
    elif _length(opening := list(takewhile(is_narration, scene))) < _DESCRIPTION:
        return
    own = set(map(id, opening))
    places = (n for n, exchange in enumerate(exchanges) if id(exchange.passages[0]) in own)
    choice.add_run(places, _OPENING * most, most)


def _best_runs(choice: _Choice, price: float, break_cost: float) -> list[int]:
    """Find the exchanges whose worth most exceeds the price of their words and their breaks."""
    out, kept = 0.0, 0.0  # the best totals so far, if the last exchange is left out or kept
    came_from_kept: list[tuple[bool, bool]] = []
    for place, exchange in enumerate(choice.exchanges):
        cost = break_cost * (1.2 - exchange.seam)
        came_from_kept.append((kept - cost > out, kept >= out - cost))
        out, kept = max(out, kept - cost), max(kept, out - cost)
        if place in choice.kept:
            out = float("-inf")
        elif exchange.is_afterword or exchange.is_spare:
            kept = float("-inf")
        else:
            kept += (exchange.worth - price) * exchange.words
    places, is_kept = [], kept > out
    for place in reversed(range(len(came_from_kept))):
        places += [place] if is_kept else []
        is_kept = came_from_kept[place][is_kept]
    return places


def _add_the_best(choice: _Choice, most: int) -> _Choice:
    """Search for the lowest price of a word at which the best runs still fit."""
    best, low, high = choice, 0.0, 2 * max(exchange.worth for exchange in choice.exchanges)
    for _ in range(16):
        price, trial = (low + high) / 2, choice.copy()
        runs = _best_runs(choice, price, price * min(max(_BREAK * most, 60), 250))
        if all(trial.add(place, most) for place in runs if place not in choice.kept):
            best, high = trial, price
        else:
            low = price
    return best


def _fill(choice: _Choice, most: int) -> None:
    """Use the words that are left, on what adjoins a kept exchange before anything else."""
    exchanges = choice.exchanges
    waiting: list[tuple[bool, bool, float, int]] = []

    def offer(place: int) -> None:
        if 0 <= place < len(exchanges) and place not in choice.kept:
            exchange = exchanges[place]
            beside = [exchanges[n] for n in (place - 1, place + 1) if n in choice.kept]
            joins = sum(other.scene is exchange.scene for other in beside)
            joins *= exchange.purity >= _MOSTLY_STORY
            heappush(waiting, (exchange.is_spare, not joins, -exchange.worth * (1 + joins), place))

    for place in range(len(exchanges)):
        offer(place)
    while waiting:
        _, is_apart, _, place = heappop(waiting)
        exchange = exchanges[place]
        # A scrap of a long scene, or mere talk, is worse than a slightly shorter book.
        is_scrap = is_apart and exchange.words < _length(exchange.scene[:200])
        is_poor = is_scrap or exchange.is_spare or exchange.purity < _MOSTLY_STORY
        if place in choice.kept or (is_poor and choice.words > 0.95 * most):
            continue
        if choice.add(place, most):
            offer(place - 1)
            offer(place + 1)


def abridged(book: Book, words: int | None) -> Book:
    """Shorten a book to `words` or a little under. A book that is short enough stays as it is."""
    if words is None:
        return book
    frame = (book.title, book.author, book.dedication, book.epigraph)
    whole = sum(e.words + e.heading * e.opens_scene for e in _exchanges(book, words))
    if not whole or whole + sum(map(word_count, frame)) <= words:
        return book
    book = _without_preambles(book)
    exchanges = _weighed(book, words)
    deaths = _deaths(exchanges, book.focus)
    choice = _essentials(book, exchanges, deaths)
    if choice.words <= words:
        if deaths:
            _add_deaths(choice, deaths, book.focus, words)
        _add_opening(choice, words)
        afterword = (place for place, exchange in enumerate(exchanges) if exchange.is_afterword)
        choice.add_run(afterword, _AFTERWORD * words, words)
        choice = _add_the_best(choice, words)
        _fill(choice, words)
    closing = book.stories[-1].ending
    if choice.words > words or all(exchanges[n].scene is closing for n in choice.kept):
        least = _least(book, words)
        problem = f"{words:,} words are too few to tell this story; ask for {least:,} or more"
        raise refusal(problem, None, "INPUT")
    return _with_only(book, exchanges, choice.kept)


def _least(book: Book, words: int) -> int:
    """Find a round length above `words` that holds the essentials, and some of the story."""
    while True:
        exchanges = _weighed(book, words)
        choice = _essentials(book, exchanges, _deaths(exchanges, book.focus))
        story = (e for e in exchanges if e.scene is not book.stories[-1].ending)
        needed = choice.words + min((e.words + e.heading + 1 for e in story), default=0)
        if needed <= words and not words % 100:
            return words
        words = (max(needed, words + 1) + 99) // 100 * 100


# Making the shorter book.


def _with_only(book: Book, exchanges: Sequence[_Exchange], kept: set[int]) -> Book:
    """Put one gap wherever exchanges are left out: under the next heading, if within its scene."""
    left: dict[int, list[Passage]] = {}
    last, open_run = -1, None

    def gap(text: str, beside: Passage) -> Passage:
        return Passage("gap", text, keys=(f"{beside.key}.gap",), session=beside.session)

    for place in sorted(kept):
        exchange = exchanges[place]
        run = left.setdefault(id(exchange.scene), [])
        if place > last + 1 and not exchange.opens_scene:
            run.append(gap(GAP, exchange.passages[0]))
        elif place > last + 1 and open_run:
            open_run.append(gap(GAP, exchange.passages[0]))
        is_cut_off = place > last + 1 and exchange.opens_scene
        run += without_answer(exchange.passages) if is_cut_off else exchange.passages
        last, open_run = place, run
    if open_run and last + 1 < len(exchanges):
        open_run.append(gap(GAP, exchanges[last + 1].passages[0]))

    def chapters(whole: list[Chapter]) -> list[Chapter]:
        return [replace(c, passages=left[id(c.passages)]) for c in whole if id(c.passages) in left]

    stories = [
        replace(
            story,
            opening=left.get(id(story.opening), []),
            chapters=chapters(story.chapters),
            ending=left.get(id(story.ending), []),
            afterword=chapters(story.afterword),
        )
        for story in book.stories
    ]
    stories = [story for story in stories if any(story.sections())]
    return replace(book, stories=stories, notice=NOTICE)
