"""Names at the table: which words are names, how they are used, and who answers to them."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from rapidfuzz.distance import OSA

from journal.session.mishearing import sound
from projections.suggestions.english import is_mostly_english
from projections.suggestions.record import Turn

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_ENDING = re.compile(r"'(?:s|ll|d|re|ve|m)$")
_NOISE = re.compile(r"^.$|(.)\1\1|^[aeiou]+g?h+m*$|^h?m+h?m*$|h[ae]h[ae]")  # “ugh”, “yesss”
_CONTEXT = 48  # characters that are read on each side of a name
_OPENS = re.compile(r"""(?:^|[.!?…:"“(\[]|--|—)\W*$""")
_BEFORE_CALL = re.compile(
    r"""(?:^|[,.!?…"“@]|--|—|\b(?:ok|okay|so|and|hey|right|alright|well|oh|uh|um|you|yeah)) ?$"""
)
_AFTER_CALL = re.compile(r" ?(?:$|[,.!?…]|--|—|(?:you|your|what|roll|make|give|are|do)\b)")
_SECOND_PERSON = re.compile(r"\b(?:your?|roll|go ahead)\b|^ ?\?")
_QUOTED = re.compile(r'"[^"]{1,600}"|“[^“”]{1,600}”')
_INFLECTION = re.compile(r"(?:s|es|ed|ing|ly)$")
_BEFORE_THING = re.compile(r"\b(?:an?|the|my|your|his|their|our|cast|casts|use|in|into) $")
_BEFORE_DEED = re.compile(r"""(?:^|[,.!?…"”]|\b(?:and|so|then|as|think)) ?$""")
_AFTER_DEED = re.compile(
    r"'s \w+ing\b|'ll|:| (?:\w+ly |just |then )?(?:\w{2,}(?:s|ed)|is|will|would"
    r"|said|took|gave|stood|sat|ran|drew|held|shook|spoke|knelt|threw|felt|kept)\b"
)
_SURNAME = re.compile(r" [A-Z][a-z]+(?= )")
_PLAYING = re.compile(
    r"\b(?:(?:i|i'm|i am|i'll be|i will be|going to be|gonna be) play(?:ing)?(?: as)?"
    r"|my character(?: is|'s name is| is called| is named)),? "
    r"(?:(?!with|for|against|along|off|up|some|like|(?:it|on|in|at|to|an?|the)\b)\w+\.? ){0,2}$"
)
_INTRODUCING = re.compile(r"\b(?:my name is|my name's|i'm|i am|call me|the name's),? $")

# What game masters say, and what players say to them.
_RULING = re.compile(
    r"\b(?:(?<!\bi )(?<!to )(?<!'ll )roll (?:me|an?|for|your|it|\w+ please)"
    r"|(?<!\bi )(?:make|give me) an? (?:\w+ ){0,3}(?:check|roll|save|saving|test)"
    r"|you (?:all |guys |both |can |also |do |don't )?"
    r"(?:see|hear|notice|find|feel|smell|spot|arrive|reach|realise|realize|manage|take \d+)"
    r"|(?:what|how) (?:do|are|would) you (?:all |guys )?(?:do|doing|want to do|like to do)"
    r"|(?:as|behind|of|around|towards?|at|past) you|your turn|you're up"
    r"|(?:he|she|it) (?:says|goes)|it looks|there(?:'s| is) an?)\b"
    r"|^!(?:i|init) (?:begin|madd|add|end|goto)\b|^!m[acs]\b"  # running a fight with Avrae
)
_ASKING = re.compile(
    r"\b(?:(?:can|do|could|would|did|should) (?:i|we)|i(?:'m| am) (?:going to|gonna)"
    r"|i (?:want to|wanna|cast|rolled|got|go|say|ask|look|take|try)|my|we|us|our)\b"
)

_NEAR = 15  # words, from a name to the end of its speaker's turn
_AROUND = 120  # runs of turns on each side, which show how much each speaker is heard anyway
# People talk over each other, so an answer may come several runs later, or have begun already.
_REPLIES = {n + 1: 0.65**n for n in range(7)} | {-n - 1: 0.25 * 0.65**n for n in range(3)}
_FIRST_PERSON = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
# How often a name's owner speaks next because of it, by whether it is a call and is near the end.
_PROMPTS = {(True, True): 0.7, (True, False): 0.5, (False, True): 0.4, (False, False): 0.2}


class Weights(NamedTuple):
    ordinary: frozenset[str]  # English words that are written without a capital
    commonest: frozenset[str]  # those that are no name even with a capital
    given: frozenset[str]  # common first names
    plays: dict[str, float]


@cache
def weights() -> Weights:
    stored = json.loads((files(__package__) / "weights" / "cast.json").read_bytes())
    rare, commonest, given = (frozenset(stored[k].split()) for k in ("rare", "commonest", "given"))
    return Weights(rare | commonest, commonest, given, stored["plays"])


class Tie(Struct, array_like=True, omit_defaults=True):
    """What ties a name to one speaker. Places are the indexes of turns."""

    # How much better it explains who speaks next if the name is hers, as logs of ratios.
    after_narrator: float = 0
    after_player: float = 0
    after_mention: float = 0
    says: int = 0
    calls: int = 0
    narrates: int = 0  # she tells what its bearer does
    introduces: int = 0  # "I am …"
    declares: int = 0  # "I play …"
    rolls: int = 0  # a bot rolls under this name at her command
    answers: int = 0
    replies: int = 0  # she is next to speak when the narrator has turned to its bearer
    first: int | None = None  # where it first seems to be hers
    last: int | None = None

    @property
    def answering(self) -> float:
        return self.after_narrator + self.after_player + self.after_mention

    def add(self, other: "Tie") -> None:
        for name in self.__struct_fields__[:-2]:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for place in (other.first, other.last):
            if place is not None:
                self.first = place if self.first is None else min(self.first, place)
                self.last = max(self.last or 0, place)

    def note(self, place: int) -> None:
        self.first, self.last = place if self.first is None else self.first, place


class Name(Struct, array_like=True):
    """One spelling of a name in one evening."""

    spelling: str
    place: int
    said: int = 0
    called: int = 0
    called_by_narrator: int = 0
    addressed: int = 0  # the narrator turns to its bearer, as in "Isket, what do you do?"
    narrated: int = 0  # the narrator tells what its bearer does
    within: int = 0  # it does not open its sentence, as a greeting would
    as_thing: int = 0  # "the …", "in …"
    ties: dict[str, Tie] = {}  # by speaker
    before: dict[str, int] = {}  # the names that follow it directly, as a surname does
    beside: set[str] = set()  # names that are listed with it, and so are someone else's
    uncapitalised: int = 0

    def add(self, other: "Name", speaker_of: Callable[[str], str] = str) -> None:
        self.said += other.said
        self.called += other.called
        self.called_by_narrator += other.called_by_narrator
        self.addressed += other.addressed
        self.narrated += other.narrated
        self.within += other.within
        self.as_thing += other.as_thing
        self.uncapitalised += other.uncapitalised
        self.beside |= other.beside
        for key, count in other.before.items():
            self.before[key] = self.before.get(key, 0) + count
        for speaker, tie in other.ties.items():
            self.ties.setdefault(speaker_of(speaker), Tie()).add(tie)

    def tie(self, speaker: str) -> Tie:
        return self.ties.get(speaker) or Tie()


class Voice(Struct, array_like=True):
    """How one speaker talks in one evening."""

    place: int
    turns: int = 0
    words: int = 0
    rulings: int = 0
    askings: int = 0
    emotes: int = 0

    @property
    def authority(self) -> float:
        """How much she talks as a game master does."""
        return self.rulings * self.rulings / (self.rulings + self.askings + 1)

    @property
    def lead(self) -> float:
        return (self.authority + 0.5) * self.words

    def add(self, other: "Voice") -> None:
        self.turns += other.turns
        self.words += other.words
        self.rulings += other.rulings
        self.askings += other.askings
        self.emotes += other.emotes


class Heard(Struct):
    """An evening's speakers and names. It has no names unless it is in English."""

    voices: dict[str, Voice]
    names: dict[str, Name]
    is_english: bool


class _Mention(NamedTuple):
    key: str
    spelling: str
    before: str
    after: str
    left: int  # the words from here to the end of its turn
    surname: int  # the characters of `after` that go on with the name
    is_capitalised: bool


def words_in(text: str) -> list[str]:
    return [key_of(word) for word in _WORD.findall(text)]


def key_of(word: str) -> str:
    return _ENDING.sub("", word.lower().replace("’", "'"))


def hear(turns: Sequence[Turn]) -> Heard:
    voices: dict[str, Voice] = {}
    words: Counter[str] = Counter()
    for place, turn in enumerate(turns):
        text = " ".join(sentence.text for sentence in turn.sentences).lower().replace("’", "'")
        if text or turn.speaker:
            words.update(said := _WORD.findall(text))
            voice = voices.setdefault(turn.speaker, Voice(place))
            voice.turns += bool(text)
            voice.words += len(said)
            voice.emotes += turn.kind == "action"
            in_own_voice = _QUOTED.sub(" ", text)
            voice.rulings += len(_RULING.findall(in_own_voice))
            voice.askings += len(_ASKING.findall(in_own_voice))
    if not is_mostly_english(words):
        return Heard(voices, {}, is_english=False)
    narrator = max(voices, key=lambda speaker: voices[speaker].lead, default="")
    names = _names_in(turns, narrator)
    _add_rolls(turns, names)
    return Heard(voices, names, is_english=True)


def _names_in(turns: Sequence[Turn], narrator: str) -> dict[str, Name]:
    spoken = [(place, turn) for place, turn in enumerate(turns) if turn.sentences]
    runs = [list(run) for _, run in groupby(spoken, lambda pair: pair[1].speaker)]
    speakers = [run[0][1].speaker for run in runs]
    presence = [_presence(run) for run in runs]
    known = _name_words([sentence.text for _, turn in spoken for sentence in turn.sentences])
    names: dict[str, Name] = {}
    for number, run in enumerate(runs):
        speaker, addressed = speakers[number], None
        narrates = speaker in (narrator, "")
        prompts: dict[str, tuple[float, bool, int]] = {}
        for place, mention, previous in _mentions(run, known):
            name = names.setdefault(mention.key, Name(mention.spelling, place))
            is_call = _count(name, mention, speaker, place)
            name.called_by_narrator += is_call and narrates
            if is_call and narrates and _is_addressed(mention):
                addressed = name
            if previous:
                _relate(names[previous.key], previous, name, mention)
            prompts[mention.key] = max(
                prompts.get(mention.key, (0.0, False, 0)),
                (_PROMPTS[is_call, mention.left <= _NEAR], is_call, place),
            )
        if addressed and number + 1 < len(runs):
            addressed.addressed += 1
            addressed.ties.setdefault(speakers[number + 1], Tie()).replies += 1
        replies = _surprises(speakers, presence, number) if prompts else {}
        for key, (prompt, is_call, place) in prompts.items():
            for other, surprise in replies.items():
                tie = names[key].ties.setdefault(other, Tie())
                gain = math.log(1 - prompt + prompt * surprise)
                if not is_call:
                    tie.after_mention += gain
                elif narrates:
                    tie.after_narrator += gain
                else:
                    tie.after_player += gain
                if is_call and other in speakers[number + 1 : number + 2]:
                    tie.answers += 1
                    tie.note(place)
    for name in names.values():
        name.narrated = sum(name.tie(speaker).narrates for speaker in {narrator, ""})
        if name.said == 1:  # most names are, and their ties would be most of the reading
            name.ties = {who: tie for who, tie in name.ties.items() if tie.first is not None}
    return names


def _is_addressed(call: _Mention) -> bool:
    is_quoted = call.before.count('"') % 2 or call.before.count("“") > call.before.count("”")
    says_you = _SECOND_PERSON.search(call.after) or _SECOND_PERSON.search(call.before)
    return not is_quoted and (bool(says_you) or call.left == 0 or not call.before)


@lru_cache(maxsize=50_000)
def is_ordinary(key: str) -> bool:
    ordinary = weights().ordinary
    return key in ordinary or (len(key) > 5 and _INFLECTION.sub("", key) in ordinary)


def _name_words(sentences: Sequence[str]) -> set[str]:
    """Find the words that are names here. An ordinary word must keep its capital mid-sentence."""
    names = set()
    capitals: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for text in sentences:
        for found in _WORD.finditer(text):
            word = found[0]
            if not is_ordinary(key := key_of(word)):
                before, after = _around(text, found)
                is_call = _BEFORE_CALL.search(before) and _AFTER_CALL.match(after)
                if (word[0].isupper() or is_call) and not _NOISE.search(key):
                    names.add(key)
            elif word.islower():
                plain[key] += 1
            elif word[1:].islower() and len(key) > 2 and not _OPENS.search(_around(text, found)[0]):
                capitals[key] += 1
    return names | {key for key, count in capitals.items() if count > 1 + plain[key] / 2}


def _around(text: str, found: re.Match[str]) -> tuple[str, str]:
    start, end = found.start(), found.start() + len(key_of(found[0]))
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return before.lower().replace("’", "'"), after.lower().replace("’", "'")


def _mentions(
    run: Sequence[tuple[int, Turn]], known: set[str]
) -> Iterator[tuple[int, _Mention, _Mention | None]]:
    """Yield each name in a speaker's run of turns, with the last before it in its sentence."""
    sentences = [
        (place, sentence.text, list(_WORD.finditer(sentence.text)))
        for place, turn in run
        for sentence in turn.sentences
    ]
    left = sum(len(words) for _, _, words in sentences)
    for place, text, words in sentences:
        previous = None
        for found in words:
            left -= 1
            word = found[0]
            if (key := key_of(word)) in known and not (word.islower() and is_ordinary(key)):
                spelling = word[: len(key)]
                spelling = spelling.capitalize() if word.isupper() or word.islower() else spelling
                more = _SURNAME.match(text, found.end())
                surname, around = len(more[0]) if more else 0, _around(text, found)
                mention = _Mention(key, spelling, *around, left, surname, not word.islower())
                yield place, mention, previous
                previous = mention


def _count(name: Name, mention: _Mention, speaker: str, place: int) -> bool:
    """Count one use of a name, and return whether it calls to someone."""
    before, after = mention.before, mention.after
    tie = name.ties.setdefault(speaker, Tie())
    is_call = bool(_BEFORE_CALL.search(before) and _AFTER_CALL.match(after))
    is_thing = bool(_BEFORE_THING.search(before))
    name.said += 1
    name.called += is_call
    name.within += not _OPENS.search(before)
    name.as_thing += is_thing
    name.uncapitalised += not mention.is_capitalised
    tie.says += 1
    tie.calls += is_call
    if _PLAYING.search(before) and not is_thing and not after.startswith(("'", " on ", " in ")):
        tie.declares += 1
    elif _INTRODUCING.search(before) and not after.startswith("'"):
        tie.introduces += 1
    elif not is_call and _BEFORE_DEED.search(before) and _AFTER_DEED.match(after, mention.surname):
        tie.narrates += 1
    else:
        return is_call
    tie.note(place)
    return False


def _relate(first: Name, earlier: _Mention, second: Name, later: _Mention) -> None:
    if later.before.endswith(f"{earlier.key} "):
        first.before[later.key] = first.before.get(later.key, 0) + 1
    elif later.before.endswith((f"{earlier.key} and ", f"{earlier.key} or ")):
        first.beside.add(later.key)
        second.beside.add(earlier.key)


def _presence(run: Sequence[tuple[int, Turn]]) -> float:
    """Weigh a run of turns as an answer. "I open it" is more of one than "Yeah"."""
    text = " ".join(sentence.text for _, turn in run for sentence in turn.sentences)
    return min(text.count(" ") + 1, 8) / 8 * (4 if _FIRST_PERSON.search(text) else 1)


def _surprises(speakers: Sequence[str], presence: Sequence[float], number: int) -> dict[str, float]:
    """Say how many times more each other speaker is heard just after a run than she usually is."""
    usual: dict[str, float] = {}
    for other in range(max(0, number - _AROUND), min(len(speakers), number + _AROUND)):
        usual[speakers[other]] = usual.get(speakers[other], 1) + presence[other]
    del usual[speakers[number]]
    total = sum(usual.values())
    now = {speaker: 0.1 * heard / total for speaker, heard in usual.items()}
    for distance, weight in _REPLIES.items():
        if 0 <= (other := number + distance) < len(speakers) and speakers[other] in now:
            now[speakers[other]] += weight * presence[other]
    scale = total / (sum(now.values()) or 1)
    return {speaker: scale * now[speaker] / heard for speaker, heard in usual.items()}


def _add_rolls(turns: Sequence[Turn], names: dict[str, Name]) -> None:
    """A dice bot answers a player's command with a roll in her character's name."""
    commander, command = "", 0
    for place, turn in enumerate(turns):
        if turn.sentences:
            commander, command = turn.speaker if turn.words.startswith(("!", "/")) else "", place
        elif commander and turn.kind == "roll":
            if turn.speaker != commander and (found := _WORD.match(turn.speaker)):
                name = names.setdefault(key_of(found[0]), Name(found[0], command))
                tie = name.ties.setdefault(commander, Tie())
                tie.rolls += 1
                tie.note(command)
            commander = ""


# Names that may be one.


def likeness(one: str, other: str) -> float:
    """Give 0 for unlike names, and up to 1 for a short form or a mishearing."""
    short, long = sorted((one, other), key=len)
    if len(short) < 3:
        return 0
    if long.startswith(short):
        return 0.9
    if len(long) < 4:
        return 0  # one letter is all that tells Jan from Jen
    spelt = OSA.normalized_similarity(one, other)
    if len(short) > 3 and long.startswith(short.rstrip("eioys")) and short[:4] == long[:4]:
        return max(spelt, 0.75)  # as in Gabby and Gabbiana
    heard = OSA.normalized_similarity(sound(one), sound(other))
    mean = (spelt + heard) / 2
    return mean if mean >= 0.66 else 0
