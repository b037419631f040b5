"""A campaign of 30 long evenings of captions, beside its last 3.

They are invented, unless `BENCH_EPISODES` names a folder of real captions or transcripts.
`BENCH_PLAYS` then names one of their players and her character, as in `LIAM=Vax`.
"""

import os
import random
import shutil
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from journal.engine.step import clock
from tests.benchmarks.measuring import Cost, NewDatabase, Row, cost
from tests.benchmarks.reading import reading, reading_after_proposing
from tests.benchmarks.site import site, site_after_proposing
from tests.benchmarks.sizes import database_size

CAMPAIGN = "Nein"

_TURNS = 2_500
_GAME_MASTER = "ORLA"
_PLAYS = {
    "BRUNO": "Tavish",
    "CELIA": "Wrenna",
    "DMITRI": "Oskel",
    "EFFIE": "Marrow",
    "FARID": "Quillon",
    "GRETA": "Isaude",
    "HUGO": "Pellam",
}
_COMMON = """the you I and a to of it that is in your on as with this we are for at have be
can just so do what out not there like all he they up was going see one right get now if from
back she my go know but here me some them into no look make down around little over where well
door room hand light way time think take feel still through toward other side good want""".split()  # noqa: SIM905
_SYLLABLES = [
    start + vowel + end
    for start in ("b", "br", "c", "d", "f", "g", "h", "l", "m", "p", "r", "s", "st", "t", "w")
    for vowel in ("a", "e", "i", "o", "ea")
    for end in ("", "n", "r", "ll", "ck")
]
_SAID_BY_PLAYERS = (
    "I pick up the {word}.",
    "I give the {word} to {other}.",
    "{hero} looks at the {word}.",
    "I'm {hero}.",
    "That's a {number}.",
    "Do I add my modifier to that roll?",
    "(laughs) Okay.",
)
_SAID_BY_THE_GAME_MASTER = (
    "{hero}, you're up.",
    "{hero}, what are you doing?",
    "Make a perception check, {hero}.",
    "That's {number} points of damage.",
    "You find a {word}.",
    "The next morning, you arrive at {place}.",
)


class Evenings(NamedTuple):
    """A folder of episodes, the archive that it was imported into, and what that took."""

    folder: Path
    database: str
    importing: Cost

    @property
    def source_bytes(self) -> int:
        return sum(each.stat().st_size for each in self.folder.iterdir())


def invented_episodes(count: int) -> Iterator[str]:
    """Each is about 190 KB of words. Words follow Zipf's law, and most turns are short."""
    dice = random.Random(1)
    rare = ("".join(dice.choices(_SYLLABLES, k=dice.randint(1, 2))) for _ in range(40_000))
    vocabulary = [*_COMMON, *dict.fromkeys(rare)]
    weights = list(accumulate(1 / (rank + 2) ** 1.15 for rank in range(len(vocabulary))))
    places = [word.title() for word in vocabulary[-200:]]

    def sentence(length: int) -> str:
        words = " ".join(dice.choices(vocabulary, cum_weights=weights, k=length))
        return words[0].upper() + words[1:] + dice.choice("....?!")

    def turn() -> str:
        speaker = _GAME_MASTER if dice.random() < 0.27 else dice.choice(list(_PLAYS))
        is_player, other = speaker in _PLAYS, dice.choice(list(_PLAYS.values()))
        length = round(dice.lognormvariate(*((1.75, 0.9) if is_player else (2.45, 1.15)))) + 1
        said = []
        while length > 0:
            said.append(sentence(words := min(length, dice.randint(3, 20))))
            length -= words
        if dice.random() < 0.12:
            stock = dice.choice(_SAID_BY_PLAYERS if is_player else _SAID_BY_THE_GAME_MASTER)
            said[0] = stock.format(
                hero=_PLAYS.get(speaker, other),
                other=other,
                word=dice.choice(vocabulary[100:400]),
                place=dice.choice(places),
                number=dice.randint(2, 24),
            )
        return f"{speaker}: {' '.join(said)}\n"

    for _ in range(count):
        yield "".join(turn() for _ in range(_TURNS))


def as_subrip(transcript: str) -> str:
    """Cut each turn into captions of at most two short lines, at about the pace of speech."""

    def time(characters: int) -> str:
        return f"0{clock(characters / 15)}".replace(".", ",")

    cues, said = [], 0
    for turn in transcript.splitlines():
        lines = wrap(turn, 42)
        for text in ("\n".join(lines[at : at + 2]) for at in range(0, len(lines), 2)):
            start, said = said, said + len(text)
            cues.append(f"{len(cues) + 1}\n{time(start)} --> {time(said)}\n{text}\n")
    return "\n".join(cues)


def write_episodes(folder: Path, last: int) -> Path:
    """Fill a new folder with the last of the campaign's 30 episodes."""
    folder.mkdir(parents=True)
    if real := os.environ.get("BENCH_EPISODES"):
        for path in sorted(Path(real).iterdir())[-last:]:
            shutil.copy(path, folder)
    else:
        for number, text in list(enumerate(invented_episodes(30), 1))[-last:]:
            (folder / f"Episode {number:02}.srt").write_text(as_subrip(text))
    return folder


def _imported(last: int, database: str, folder: Path) -> Evenings:
    source = write_episodes(folder / f"last-{last}", last)
    importing = cost("import", source, "--campaign", CAMPAIGN, "--database", database)
    return Evenings(source, database, importing)


# Each is given the 30 evenings, the last 3 and a folder for its files. They share the archives,
# so one that changes them comes last.
_PARTS: list[Callable[[Evenings, Evenings, Path], Iterator[Row]]] = [
    database_size,
    reading,
    site,
    reading_after_proposing,
    site_after_proposing,
]


def episodes(new_database: NewDatabase, folder: Path) -> Iterator[Row]:
    long, short = (_imported(last, new_database(), folder) for last in (30, 3))
    _, cpu_seconds, megabytes = long.importing
    work = f"Import 30 episodes, {long.source_bytes / 1e6:.1f} MB, in CPU time"
    yield Row(work, f"{cpu_seconds:.1f} s, {megabytes:.0f} MB", "", "", True)
    for part in _PARTS:
        yield from part(long, short, folder)
