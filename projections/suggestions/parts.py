"""Who plays whom: the evidence of all evenings, weighed, and one character given to each player."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from projections.suggestions.names import (
    Heard,
    Name,
    Voice,
    is_ordinary,
    likeness,
    weights,
    words_in,
)

_REMARK = re.compile(
    r"(?:['’]s)? ?\b(?:i?phone|ipad|laptop|tablet|macbook(?: pro| air)?|pc)\b(?: \(\d+\))?"
    r"|[(\[]?\b(?:s?he|they) ?/ ?(?:her|him|them|they)\b[)\]]?|['’]s$",
    re.IGNORECASE,
)
_LABEL_PARTS = re.compile(r"[()\[\]/|]| [-–—] | as | aka ")
_MOST_HEADS = 80  # the commonest names, with which others may be pooled
_SHARPNESS = 1.4  # the weights are fitted on one player at a time, which leaves them too unsure
_POOLED = 0.72  # the likeness from which two spellings are taken together
_CLEARLY = 3  # the log of how much better a name explains who speaks next, if it is hers


def plain_label(label: str) -> str:
    """Take a device, pronouns or a possessive off a speaker's name, as in "Pia's iPhone"."""
    return " ".join(_REMARK.sub(" ", label).split()).strip(" -,")


def label_parts(label: str) -> list[str]:
    """Split "Pia (Isket)" or "Pia / Isket" into its names."""
    parts = (part.strip() for part in _LABEL_PARTS.split(plain_label(label)))
    return [part for part in parts if words_in(part)]


def first_word(label: str) -> str:
    return next(iter(words_in(plain_label(label))), "")


@lru_cache(maxsize=1000)
def nickname_words(label: str) -> frozenset[str]:
    """Find what may be characters in a nickname such as "pia_k | #2 Isket | #5 Dorrin"."""
    return frozenset(word for part in label_parts(label)[1:] for word in words_in(part))


def is_in_nickname(key: str, name: Name, player: str) -> bool:
    """Whether a word of a player's nickname is a character's name.

    A first name may be her own, and a plain word may be a remark, so those must act in the story.
    """
    if key not in nickname_words(player):
        return False
    if key in weights().given:
        return name.tie(player).narrates > 1
    return not is_ordinary(key) or name.tie(player).narrates + name.narrated > 1


@dataclass(eq=False)
class Figure:
    """Someone who is spoken of, under all the spellings that seem to be hers."""

    key: str  # the commonest
    whole: Name
    spellings: dict[str, Name] = field(default_factory=dict)
    evenings: dict[int, Name] = field(default_factory=dict)

    def answers(self, player: str, evening: int) -> int:
        return self.evenings[evening].tie(player).answers if evening in self.evenings else 0

    @property
    def shown(self) -> str:
        """The long form is the one for a cover, if the table really uses it."""
        longer = (
            name
            for key, name in self.spellings.items()
            if key.startswith(self.key) and len(key) > len(self.key) + 1
            if name.said >= max(2, self.spellings[self.key].said / 100) and name.called_by_narrator
        )
        return max(longer, key=lambda name: name.said, default=self.whole).spelling


class Choice(NamedTuple):
    figure: Figure
    chance: float


class Table:
    """All that was heard in a campaign, with each person under one label."""

    def __init__(self, heard: Sequence[Heard], speaker_of: Callable[[int, str], str]) -> None:
        self.voices: dict[str, Voice] = {}
        self.evenings: list[dict[str, Voice]] = [{} for _ in heard]
        self.names: dict[str, Name] = {}
        self.said_in: dict[str, dict[int, Name]] = defaultdict(dict)
        for number, evening in enumerate(heard):
            speakers = {label: speaker_of(number, label) for label in evening.voices}
            for label, voice in evening.voices.items():
                for voices in (self.voices, self.evenings[number]):
                    voices.setdefault(speakers[label], Voice(voice.place)).add(voice)
            for key, name in evening.names.items():
                own = self.said_in[key][number] = Name(name.spelling, name.place)
                own.add(name, speakers.__getitem__)
                self.names.setdefault(key, Name(name.spelling, name.place)).add(own)
        self.label_words = {word for label in self.voices for word in words_in(label)}
        self.figures = self._pool()

    def said(self, label: str) -> int:
        """Count how often the table says the name in a speaker's label."""
        keys = (key for key in words_in(label) if key not in weights().commonest)
        return max((self.names[key].said for key in keys if key in self.names), default=0)

    @cached_property
    def third_persons(self) -> set[str]:
        """Find the speakers who keep telling what one figure does, as players by post do."""
        return {
            speaker
            for speaker, counts in self._tellings.items()
            if max(counts) > max(4, sum(counts) / 2, self.voices[speaker].turns / 10)
            and max(counts) > self.voices[speaker].rulings / 2
        }

    def runs_the_posts(self, speaker: str) -> bool:
        """Among players by post, a game master rules little, and may have a favourite figure.

        But she posts most, rules most, and tells of several figures where they tell of one.
        """
        own = self.voices[speaker]
        others = [voice for who, voice in self.voices.items() if who not in (speaker, "")]
        return (
            len(self.third_persons - {speaker, ""}) > 1
            and len(self._tellings.get(speaker, ())) > 2
            and all(own.turns > other.turns for other in others)
            and all(own.authority > max(1, 2 * other.authority) for other in others)
        )

    @cached_property
    def _tellings(self) -> dict[str, list[int]]:
        """For each speaker, count how often she tells what each figure does."""
        tellings: dict[str, list[int]] = {}
        for figure in self.figures:
            for speaker, tie in figure.whole.ties.items():
                if tie.narrates:
                    tellings.setdefault(speaker, []).append(tie.narrates)
        return tellings

    def _pool(self) -> list[Figure]:
        figures: list[Figure] = []
        for key in sorted(self.names, key=lambda key: -self.names[key].said):
            name = self.names[key]
            if (figure := self._bearer(key, figures[:_MOST_HEADS])) is None:
                figures.append(figure := Figure(key, Name(name.spelling, name.place)))
            figure.spellings[key] = name
            figure.whole.add(name)
            for number, own in self.said_in[key].items():
                figure.evenings.setdefault(number, Name(own.spelling, own.place)).add(own)
        return figures

    def _bearer(self, key: str, figures: Sequence[Figure]) -> Figure | None:
        """Find the one figure whose name this may be another form of."""
        name, alike = self.names[key], []
        whole = [f for f in figures if _are_one_full_name(f.key, f.spellings[f.key], key, name)]
        if len(whole) == 1:
            return whole[0]
        if key in weights().ordinary:
            return None
        for figure in figures:
            if figure.key in weights().commonest:
                continue
            head = figure.spellings[figure.key]
            together = head.before.get(key, 0) + name.before.get(figure.key, 0)
            like = 1 if 3 * together > name.said else likeness(key, figure.key)
            is_apart = _POOLED <= like < 1 and (
                figure.key in name.beside or _are_apart(head, name, like)
            )
            if like >= _POOLED and not is_apart:
                alike.append((like, figure))
        alike.sort(key=lambda pair: -pair[0])
        is_clear = len(alike) == 1 or (alike and alike[0][0] > alike[1][0] + 0.05)
        return alike[0][1] if is_clear else None


def _are_one_full_name(key: str, name: Name, other_key: str, other: Name) -> bool:
    """Whether two names are said together, and one person clearly answers to each of them."""
    if name.before.get(other_key, 0) + other.before.get(key, 0) < 2:
        return False
    owners = {_owner(name), _owner(other)}
    return len(owners) == 1 and None not in owners and other_key not in name.beside


def _owner(name: Name) -> str | None:
    best = max(name.ties, key=lambda speaker: name.ties[speaker].answering, default=None)
    return best if best is not None and name.ties[best].answering > _CLEARLY else None


def _are_apart(common: Name, rare: Name, like: float) -> bool:
    """Whether different people answer to two names. A slip is rare, so a common name must agree."""
    if not (common.ties and rare.ties):
        return False
    owner = max(common.ties, key=lambda speaker: common.ties[speaker].answering)
    best = max(tie.answering for tie in rare.ties.values())
    is_frequent = like < 0.9 and rare.said > max(3, common.said / 6)
    return best - rare.tie(owner).answering > (0.5 if is_frequent else 2.5)


def _scaled(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


def features(key: str, name: Name, player: str, narrators: Collection[str]) -> dict[str, float]:
    """Describe how a name is used and answered. `training/cast.py` fits a weight for each."""
    tie = name.tie(player)
    others = {who: other.answering for who, other in name.ties.items() if who != player}
    rival = max((answering for who, answering in others.items() if who not in narrators), default=0)
    narrator = max((answering for who, answering in others.items() if who in narrators), default=0)
    return {
        "bias": 1,
        "answers": _scaled(tie.answering),
        "answers the narrator": _scaled(tie.after_narrator),
        "answers players": _scaled(tie.after_player),
        "leads": _scaled(tie.answering - max(0, rival)),
        "the narrator answers": _scaled(max(0, narrator)),
        "replies": math.log1p(tie.replies),
        "share of replies": tie.replies / (name.addressed + 1),
        "others reply": math.log1p(name.addressed - tie.replies),
        "addressed": name.addressed / (name.said + 1),
        "narrated": name.narrated / (name.said + 1),
        "said": math.log1p(name.said),
        "only opens sentences": not name.within,
        "said once": name.said == 1,
        "called": name.called / (name.said + 2),
        "called by the narrator": math.log1p(name.called_by_narrator),
        "calls it herself": tie.calls / (name.called + 2),
        "a thing": name.as_thing / (name.said + 1),
        "an ordinary word": is_ordinary(key),
    }


def told(key: str, name: Name, player: str, voice: Voice, narrators: Collection[str]) -> float:
    """Weigh what a player says of herself. This is not fitted, as the training data has little."""
    tie = name.tie(player)
    by_players = sum(other.narrates for who, other in name.ties.items() if who not in narrators)
    share = tie.narrates / (by_players + 1)
    habit = min(1, 8 * tie.narrates / (voice.turns + 10))
    return (
        (2 if is_ordinary(key) else 7) * min(tie.declares, 1)
        + 3 * is_in_nickname(key, name, player)
        + 1.5 * math.log1p(tie.introduces)
        + 7 * math.log1p(tie.rolls)
        + (2.5 + 3 * habit) * share * math.log1p(tie.narrates)
    )


def odds(key: str, name: Name, player: str, voice: Voice, narrators: Collection[str]) -> float:
    """Return the log of the odds that a name is that of a player's character."""
    fitted = weights().plays
    described = features(key, name, player, narrators).items()
    heard = sum(fitted[feature] * value for feature, value in described)
    return heard + told(key, name, player, voice, narrators)


def candidates(table: Table, player: str) -> list[Figure]:
    """List the figures that a player may play, which leaves out the people at the table."""
    return [
        figure
        for figure in table.figures
        if (tie := figure.whole.tie(player)).rolls
        or (tie.declares and not (figure.key in weights().commonest and figure.whole.before))
        or (
            is_in_nickname(figure.key, figure.whole, player)
            and tie.narrates + figure.whole.narrated
        )
        or (
            _is_used_as_a_name(figure.whole)
            and (tie.answering > 0 or tie.narrates or tie.replies or tie.introduces)
            and figure.key not in weights().commonest
            and (
                is_in_nickname(figure.key, figure.whole, player)
                or not _is_a_speaker(table, figure)
                or _is_seldom_a_label(table, figure, player)
            )
            and not _is_short_for(figure.key, player)
        )
    ]


def _is_used_as_a_name(name: Name) -> bool:
    """Tell a name from a greeting or a laugh, which stands alone and is never in a sentence."""
    in_sentences = name.said > 1 and name.called <= 0.9 * name.said
    return in_sentences or name.addressed > 0 or name.called_by_narrator > 2


def _is_short_for(key: str, label: str) -> bool:
    """Whether a name may be the speaker's own, as Dave is David's and Jim is James's."""
    given = weights().given
    return key in given and (own := first_word(label)) in given and own[0] == key[0]


def _is_a_speaker(table: Table, figure: Figure) -> bool:
    key = figure.key
    if any("".join(words_in(label)[:2]) == key for label in table.voices):
        return True  # a handle, as in "@PiaKorhonen"
    return any(
        word in figure.spellings
        or (len(key) > 2 and word.startswith(key))
        or (key.startswith(word) and (key in weights().given or len(key) <= len(word) + 2))
        or (len(key) > 4 and not key.startswith(word) and likeness(word, key) >= 0.8)
        for word in table.label_words
        if word == key or word in weights().given or word not in weights().ordinary
        if len(word) > 1
    )


def _is_seldom_a_label(table: Table, figure: Figure, player: str) -> bool:
    """Whether only a few evenings put her name before her words, as another typist's may."""
    if figure.key not in table.label_words or figure.key in weights().given:
        return False
    if not figure.spellings.keys().isdisjoint(words_in(player)):
        return False  # nobody plays herself
    turns = [
        sum(voice.turns for label, voice in voices.items() if figure.key in words_in(label))
        for voices in table.evenings
    ]
    return 2 * sum(map(bool, turns)) < len(figure.evenings) and sum(turns) < figure.whole.said


def assign(logs: Mapping[str, Mapping[Figure, float]]) -> dict[str, Choice]:
    """Give each player one figure and each figure one player, with the surest pair first."""
    left = {player: dict(own) for player, own in logs.items() if own}
    chosen = {}
    while left:
        choices = {player: _best(player, left) for player in left}
        player = max(choices, key=lambda player: choices[player].chance)
        chosen[player] = choices[player]
        del left[player]
        for own in left.values():
            own.pop(chosen[player].figure, None)
        left = {player: own for player, own in left.items() if own}
    return chosen


def _best(player: str, logs: Mapping[str, Mapping[Figure, float]]) -> Choice:
    own = logs[player]
    figure = max(own, key=own.__getitem__)
    rivals = [theirs[figure] for who, theirs in logs.items() if who != player and figure in theirs]
    top = max(0, own[figure], *rivals)
    total = sum(math.exp(_SHARPNESS * (log - top)) for log in (0, *own.values(), *rivals))
    return Choice(figure, math.exp(_SHARPNESS * (own[figure] - top)) / total)
