"""What speech has that a reader does not want: sound notes, leftover scraps, and recaps.

Words are only ever left out here, and none is added or changed.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from projections.story.document import Passage
from projections.story.turns import split_label

Place = tuple[int, int]  # a passage of a scene, and a sentence of that

_SENTENCE_END = re.compile(r"""(?<=[.!?…])\s+|(?<=[.!?…]["”’)])\s+|(?<=--)\s+(?=[A-Z])""")


def sentences_in(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


# What a captioner heard in the room. A note of how a line was said, such as "(whispers)", stays.

_ROOM = (
    r"laugh\w*|chuckl\w+|giggl\w+|cheer(?:s|ing)?|applause|cross ?talk|talking over each other"
    r"|no audio|music|counting|adding|clears throat|burps|belches|(?:all|everyone) \w+"
)
_NOISE = (
    r"[\w-]+ (?:noises?|sounds?)|f?whoosh\w*|impacts?|explosions?|boo[mf]|poof|whack|thud|crash"
    r"|(?:click|knock|creak|rumbl|foot|hoof)\w*|sounds? of [\w ]{1,30}"
    r"|crack|splash|gunshots?|gr(?:oan|unt)(?:s|ing)|(?:in|ex)hal\w+|yelling|gasp(?:s|ing)"
)
_NOT_A_WORD = r"(?<!goes )(?<!like )(?<!, )(?<!\ba )(?<!the )(?<!this )(?<!that )"
_NOTE = r"\\?[(\[](?:[\w-]+ )?(?:{})\.?\\?[)\]]"
_SOUND_NOTE = re.compile(
    # A noise within a sentence may be a part of it, as in "It goes (whoosh) past you".
    rf"{_NOTE.format(_ROOM)} ?|{_NOT_A_WORD}{_NOTE.format('[a-z-]+ (?:noise|sound)s?')} (?=[a-z])"
    rf"""|(?:^|(?<=[.!?"”] )|(?<=-- )){_NOTE.format(_NOISE)}[.!]?(?: |$)""",
    re.IGNORECASE,
)


def without_sound_notes(text: str) -> str:
    if "(" not in text and "[" not in text:
        return text
    left, count = _SOUND_NOTE.subn("", text)
    if not count:
        return text
    left = re.sub(r",? +(?=[.,!?](?: |$))", "", left).strip()
    return left if re.search(r"\w", left) else ""


# Scraps that only made sense beside table talk.

_FILLER = re.compile(
    r"(?:(?:o+k(?:ay)?|all ?righty?|right|y(?:eah|ep|up)|so|well|anyways?|and|u+[mh]+|oh|ah"
    r"|mm+(?:-hmm)?|uh-huh|cool|nice|great|perfect|awesome|sure|gotcha|wow)\b[\s,.!?…—-]*+)++",
    re.IGNORECASE,
)
_ASSENT = re.compile(r"\b(?:y(?:eah|ep|up)|sure|o+k(?:ay)?|all ?right|mm+-hmm|uh-huh)\b", re.I)
_BROKEN_OFF = re.compile(r"(?:--|—)$")
_A_FALSE_START = 6  # words


def without_scraps(text: str, *, is_reply: bool) -> str:
    """Take the fillers off both ends of a turn, and a false start off its end.

    A reply keeps its "Yeah."
    """
    sentences = sentences_in(text)
    start, stop = 0, len(sentences)
    floor = int(is_reply and bool(_ASSENT.search(sentences[0])))
    while stop > floor and _is_scrap(sentences[stop - 1]):
        stop -= 1
    while not floor and start < stop and _FILLER.fullmatch(sentences[start]):
        start += 1
    return text if (start, stop) == (0, len(sentences)) else " ".join(sentences[start:stop])


def _is_scrap(sentence: str) -> bool:
    is_short = len(sentence.split()) <= _A_FALSE_START and not re.search('["“”]', sentence)
    return bool(_FILLER.fullmatch(sentence) or (is_short and _BROKEN_OFF.search(sentence)))


# The game master's account of earlier evenings.

_RECAP = re.compile(
    r"\blast (?:time )?(?:we|you) (?:left|picked|met|played)\b|\bwe last left\b", re.IGNORECASE
)
_MAYBE_RECAP = re.compile(
    r"(?:^|[.,!] )(?:so,? )?(?:last (?:time|week|session|episode),|previously (?:on|in)\b)"
    r"|\bwhat happened last (?:time|week|session)",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"(?<!\bare )(?<!\bis )(?<!\bthe )(?<!\ba )\b(?:\w{2,}[^e\W]ed|had|was|were|did|went|came|took"
    r"|gave|found|made|met|fought|ran|saw|told|left|got|began|fell|fled)\b"
)
_SOON, _A_PREAMBLE = 12, 60  # passages
_A_SENTENCE = 6  # words; the tense of a shorter one says little
_PLAY = 2  # sentences in a row that are not in the past


def is_narration(passage: Passage) -> bool:
    return passage.kind == "prose" and not split_label(passage.text)[0]


def recap_in(scene: Sequence[Passage]) -> Place | None:
    """Find the sentence, near the start of a scene, with which a recap begins."""
    for place, passage in enumerate(scene[:_A_PREAMBLE]):
        for index, sentence in enumerate(sentences_in(passage.text) * is_narration(passage)):
            is_cue = _RECAP.search(sentence) or (place < _SOON and _MAYBE_RECAP.search(sentence))
            if is_cue and not sentence.endswith("?"):
                return place, index
    return None


def _is_past(sentences: Sequence[str]) -> bool:
    past = sum(bool(_PAST.search(sentence)) for sentence in sentences)
    return past > _PLAY and 3 * past >= 2 * len(sentences)


def end_of_recap(scene: Sequence[Passage], start: Place) -> Place:
    """Find where play starts. If it is told in the past tense too, only one passage is sure."""
    first = start[0]
    narration = {
        place: sentences_in(passage.text)
        for place, passage in enumerate(scene[first : first + _A_PREAMBLE], first)
        if is_narration(passage)
    }
    soon = {place: own for place, own in narration.items() if place < first + _SOON}
    later = [sentence for place in narration.keys() - soon.keys() for sentence in narration[place]]
    if _is_past([sentence for sentence in later if len(sentence.split()) >= _A_SENTENCE]):
        return first + 1, 0
    # The players may interrupt it, and it then goes on.
    start = max([start, *((place, 0) for place, own in soon.items() if _is_past(own))])
    end, present = (start[0], start[1] + 1), 0
    for place, sentences in soon.items():
        for index, sentence in enumerate(sentences):
            if (place, index) <= start:
                continue
            if _PAST.search(sentence):
                end, present = (place, index + 1), 0
            elif len(sentence.split()) >= _A_SENTENCE and (present := present + 1) == _PLAY:
                return end
    return end if present else (first + 1, 0)


def from_sentence(scene: list[Passage], start: Place) -> list[Passage]:
    """Leave out all that comes before a sentence, unless an editor has worked on it."""
    place, index = start
    if any(passage.is_edited for passage in scene[: place + bool(index)]):
        return scene
    if not index:
        return scene[place:]
    rest = " ".join(sentences_in(scene[place].text)[index:])
    return [*([replace(scene[place], text=rest)] if rest else []), *scene[place + 1 :]]


_YES_OR_NO = re.compile(r"(?:y(?:es|eah|ep|up)|no(?:pe)?|sure)[,.!]", re.IGNORECASE)


def without_answer(scene: list[Passage]) -> list[Passage]:
    """Leave out the narrator's answer to the scene before, if the same turn opens this one."""
    first = scene[0]
    if is_narration(first) and _YES_OR_NO.match(first.text) and sentences_in(first.text)[1:]:
        return from_sentence(scene, (0, 1))
    return scene
