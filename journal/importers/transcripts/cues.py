"""What every transcript is first read into, and who speaks in it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct
from rapidfuzz.distance import OSA

from journal import limits
from journal.advice import advise
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat

# What every kind of transcript is first read into: words, with a time and a speaker if known.

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,:]\d{1,7})?"

_MARKDOWN = re.compile(r"[\\*`~]|(?<!\w)_|_(?!\w)")
_NUMBERED = re.compile(r"(?:speaker[ _]?){1,2}\w{1,3}", re.IGNORECASE)


class Cue(Struct):
    """Times are in seconds. A `speaker` of `None` is not given, and one of `""` is nobody known."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    kind: Kind = Kind.SPEECH
    private: bool = False
    scene: str = ""
    wrapped: bool = False  # a later line of the cue before


def seconds(clock: str) -> float:
    """`1:05` is minutes and seconds. A fourth field is a fraction, as some editors write it."""
    fields = clock.replace(",", ".").split(":")
    if len(fields) > 3:
        fields[2:] = [".".join(fields[2:])]
    return sum(float(field) * 60**place for place, field in enumerate(reversed(fields)))


def is_numbered(speaker: str) -> bool:
    """Whether a program told this voice from the others, and knows no name for it."""
    return bool(_NUMBERED.fullmatch(speaker))


def literal(text: str) -> str:
    """Plain text as Markdown, so that the stars of a censored word stay stars."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


# What a transcript holds that nobody said. It is kept, but out of the story.

_SOUND = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|\\\*[\w ]+\\\*|♪[^♪]*♪|[♪♫.\s])++|===.*===")
_MARKER = re.compile(r"\s?\[(?:BLANK_AUDIO|SPEAKER_TURN|music|applause|silence)\]", re.IGNORECASE)
_HESITATION = re.compile(r"(?:(?:m{2,}|u+[hm]+|erm?)\b[\s,.…]*)++", re.IGNORECASE)
# Whisper learnt from subtitles, and fills a silence with how those end.
_SIGN_OFF = re.compile(
    r"(?:thanks|thank you)(?: \w+ much)? for watching\W*|(?:please|like and) subscribe.{0,30}"
    r"|(?:subtitles|subs|transcription|transcribed|captions) by .{1,60}|.{0,80}amara\.org.{0,20}"
    r"|ご視聴ありがとうございました。?|продолжение следует\W*"
    r"|untertitel\w* (?:im auftrag )?des zdf.{0,30}",
    re.IGNORECASE,
)
_STRAY_WORD = re.compile(r"(?:thank you|you|bye)\W*", re.IGNORECASE)
_SILENCE = 15  # seconds, which no such word takes to say
_LOOP = 4


def mark_noises(cues: list[Cue], chat: Chat) -> None:
    spoken = [each for each in cues if each.kind is Kind.SPEECH and each.text]
    made_up = []
    said = Counter(each.text for each in spoken)
    for (speaker, text), group in groupby(spoken, lambda each: (each.speaker, each.text)):
        run = list(group)
        # The host of a stream does thank people for watching, but once.
        is_doubtful = not speaker or is_numbered(speaker) or said[text] > 1
        loops = _is_a_loop(run)
        for index, cue in enumerate(run):
            if (loops and index) or (is_doubtful and _fills_a_silence(cue)):
                made_up.append(cue)
    for cue in spoken:
        if is_sound(cue.text):
            cue.kind = Kind.BOOKKEEPING
        else:
            cue.text = _MARKER.sub("", cue.text).strip()
    for cue in made_up:
        cue.kind = Kind.BOOKKEEPING
    if made_up:
        chat.warn(
            f"speech-to-text seems to have made up or repeated “{made_up[0].text[:60]}”. "
            f"Such lines ({len(made_up)} in all) are kept, but out of the story"
        )


def is_sound(text: str) -> bool:
    return bool(_SOUND.fullmatch(text))


def is_hesitation(text: str) -> bool:
    return bool(_HESITATION.fullmatch(text))


def _is_a_loop(run: list[Cue]) -> bool:
    """On one speaker's track, the same short answer does come several times, but minutes apart."""
    lasts, text = (run[-1].start or 0) - (run[0].start or 0), run[0].text
    is_answer = len(text.split()) <= 3 and lasts > 3 * len(run)
    return len(run) >= _LOOP and not (is_answer or is_sound(text))


def _fills_a_silence(cue: Cue) -> bool:
    lasts = cue.end - cue.start if cue.end and cue.start is not None else 0
    is_stray = lasts >= _SILENCE and _STRAY_WORD.fullmatch(cue.text)
    return bool(is_stray or (not cue.wrapped and _SIGN_OFF.fullmatch(cue.text)))


# Who speaks. Words before a colon are a name only if the file as a whole bears that out.

_LABEL = re.compile(
    r"([^:：\"“”]{1,120}?)(?::(?:\s+|$)|：\s*)|[\[(]((?i:speaker)[ _]?\w{1,3})[\])]\s*"
)
_MISTYPED_LABEL = re.compile(r"(\w{2,40})(?: ?[:;]+(?:\.(?= ))? ?| (?=[\"“]))")
_NEW_VOICE = re.compile(r"(?:>>+|-(?!-))\s*(?=\D)")
_REMARK = re.compile(r"\s?[(\[][^()\[\]]*[)\]]")
_PRONOUNS = re.compile(r"\s?[-|,]?\s?[(\[]?\b(?:she|he|they|any)(?: ?/ ?\w+)+[)\]]?", re.I)
_SMALL_WORDS = {"and", "&", "of", "the", "as", "de", "van", "von", "der", "la", "da", "al", "bin"}
_FIELDS = {"date", "title", "language", "file", "duration", "attendees", "participants", "note"}
_FIELDS |= {"start", "started", "start time", "end", "ended", "end time", "time"}
_ALL = re.compile(r"all|both|everyone|everybody|others|several|group|crowd|audience", re.IGNORECASE)
_AND = re.compile(r",? (?:and|&) |, |/", re.IGNORECASE)
_NOBODY = re.compile(r"(?:speaker[ _])?(?:unknown|unidentified|none|\?)(?: speaker)?", re.I)
_ADDRESSED = re.compile(r"(?:From\s+)?(.+?)\s+(?:to|To|whispers to|->|→)\s+(.+)")
_TO_EVERYONE = re.compile(r"From\s.+\s[Tt]o\s+Everyone")
_IN_PRIVATE = re.compile(
    r"^\((?:to|from) |whispers to |\s(?:->|→)\s"
    r"|\((?:direct message|privat|(?:pm|dm|msg|tell) (?:to|from) |whisper(?:s? to|\)))",
    re.IGNORECASE,
)
_TURNS_THAT_PROVE_A_SLIP = 50
_SHARED_AUDIO = "Audio shared by "
_WHISPER_COMMAND = re.compile(r"/(?:w|whisper|msg|tell)\s")


def label_of(text: str) -> tuple[str, str] | None:
    """What may be a name at the start of a line, and the words after it."""
    mark = _NEW_VOICE.match(text)
    found = _LABEL.match(text, mark.end() if mark else 0)
    label = re.sub(r"\\(?=\W|_)", "", found[1] or found[2]).strip() if found else ""
    if not found or not label or is_field(label):
        return None
    return label[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", label) else label, text[found.end() :]


def is_field(label: str) -> bool:
    return label.casefold() in _FIELDS


def is_name(label: str) -> bool:
    words = [each for each in _REMARK.sub("", label).split() if each not in _SMALL_WORDS]
    capitals = all(not each[0].islower() for each in words)
    return 0 < len(words) <= 5 and capitals and label[0].isalpha() and not re.search("[!?]", label)


def name_speakers(cues: list[Cue]) -> None:
    """Moves each label out of the words. Captions name a speaker only where that changes."""
    spoken = [each for each in cues if each.kind is Kind.SPEECH and each.text]
    names, on_every_cue = _names(spoken)
    _mend_labels(spoken, names)
    last = Cue("")
    for cue in cues:
        # A whisper's later lines may look like anything, so only a new time can end it.
        in_whisper = last.private and cue.wrapped and cue.start is not None
        if in_whisper or cue.kind is not Kind.SPEECH or not cue.text:
            cue.private = last.private
            cue.speaker = last.speaker if in_whisper else None
            continue
        if cue.speaker is None and (label := label_of(cue.text)) and label[0] in names:
            cue.speaker, cue.text = label
        if cue.speaker is not None:
            cue.wrapped, last = False, cue
            _tidy(cue)
            continue
        cue.private = last.private or bool(_WHISPER_COMMAND.match(cue.text))
        if mark := _NEW_VOICE.match(cue.text):
            cue.text, cue.speaker, cue.wrapped, last = cue.text[mark.end() :], "", False, cue
        elif is_sound(cue.text) and not cue.wrapped:
            continue
        elif cue.wrapped or not on_every_cue or _goes_on(last, cue):
            cue.speaker, cue.kind = last.speaker or None, last.kind
        else:
            last = cue


def _goes_on(turn: Cue, cue: Cue) -> bool:
    """Whether a cue with no label is the last speaker's, though nearly all others have one."""
    speaker = turn.speaker or ""
    is_a_caption = speaker.isupper() and not is_numbered(speaker)
    return is_a_caption or cue.text[0].islower() or cue.text[0] in '"“'


def _mend_labels(spoken: list[Cue], names: set[str]) -> None:
    """A name in capitals still opens a turn when the colon after it was mistyped."""
    for cue in spoken:
        found = _MISTYPED_LABEL.match(cue.text)
        if found and found[1] in names and found[1].isupper() and cue.speaker is None:
            cue.text = f"{found[1]}: {cue.text[found.end() :]}"


def _names(spoken: list[Cue]) -> tuple[set[str], bool]:
    """The labels that are names, and whether nearly every cue opens with one."""
    labels = [(label_of(each.text) or [""])[0] if each.speaker is None else "" for each in spoken]
    counts = Counter(filter(None, labels))
    names = set(filter(is_whisper, counts))
    if names or any(map(_TO_EVERYONE.fullmatch, counts)):
        names |= {each for each in counts if each.startswith("From ")}
    if 2 * sum(bool(each.speaker) for each in spoken) > len(spoken):
        return names, False
    openings = [label for cue, label in zip(spoken, labels, strict=True) if not cue.wrapped]
    if on_every_cue := sum(map(bool, openings)) > 0.8 * len(openings):
        names |= {each for each in openings if each and len(each.split()) <= 3}
    names |= {each for each in counts if each.startswith(_SHARED_AUDIO)}
    return names | _borne_out(counts, len(spoken)), on_every_cue


def _borne_out(counts: Counter[str], lines: int) -> set[str]:
    capitals = {each for each in counts if is_name(each) and _in_capitals(each)}
    if sum(counts[each] for each in capitals) >= 0.8 * counts.total() and len(capitals) > 1:
        return capitals | {each for each in counts if counts[each] > 2 and is_name(each)}
    names = {
        label
        for label, count in counts.items()
        if is_name(label) or len(_REMARK.sub("", label).split()) <= min(2 * count - 3, 5)
    }
    # A few colons in an hour of unlabelled speech are only colons.
    return names if 50 * sum(counts[each] for each in names) >= lines else set()


def _in_capitals(label: str) -> bool:
    return _REMARK.sub("", label).replace(" and ", " ").isupper()


def is_whisper(label: str) -> bool:
    return bool(_IN_PRIVATE.search(label))


def _tidy(cue: Cue) -> None:
    name = " ".join((cue.speaker or "")[:200].split())
    cue.private = cue.private or is_whisper(name) or bool(_WHISPER_COMMAND.match(cue.text))
    if (remark := _REMARK.search(name, 1)) and is_whisper(remark[0]) and " to " in remark[0]:
        name = name[: remark.start()]
    # A meeting's typed chat is laid out as its transcript is.
    if (cue.private or name.startswith("From ")) and (found := _ADDRESSED.fullmatch(name)):
        name, cue.private = found[1], cue.private or found[2].casefold() != "everyone"
    name = _PRONOUNS.sub("", name.removeprefix("From ")).strip()
    if _in_capitals(name) and (manner := _REMARK.search(name)) and manner[0].islower():
        name, cue.text = _REMARK.sub("", name), f"{manner[0].strip()} {cue.text}"
    if name.startswith(_SHARED_AUDIO):
        name, cue.kind = "", Kind.BOOKKEEPING
    cue.speaker = "" if _NOBODY.fullmatch(name) else f"Speaker {name}" if name.isdigit() else name


def groups_among(names: Iterable[str]) -> dict[str, list[str]]:
    """Labels for several who speak at once, each with those whom it names.

    Two who share a microphone are never heard alone, so they are no group.
    """
    known = set(names)
    groups: dict[str, list[str]] = {}
    for label in known:
        members = list(dict.fromkeys(filter(None, _AND.split(label))))
        alone = known.intersection(members) - {label}
        is_surname_first = len(members) == 2 and len(alone) == 1 and label == ", ".join(members)
        if _ALL.fullmatch(label) or (alone and not is_surname_first):
            groups[label] = [name for name in members if not _ALL.fullmatch(name)]
    return groups


def mend_slips(cues: list[Cue], chat: Chat) -> None:
    """Captions are typed by hand, so a label that is seen once may be a slip for a usual one."""
    turns = Counter(cue.speaker for cue in cues if cue.speaker)
    usual = [name for name, count in turns.items() if count >= _TURNS_THAT_PROVE_A_SLIP]
    meant = {}
    for name, count in turns.items():
        if count == 1 and name.isupper() and name.isalpha():
            alike = [other for other in usual if other[0] == name[0] and _is_slip(name, other)]
            if len(alike) == 1:
                meant[name] = alike[0]
    for name in sorted(meant):
        chat.warn(f"“{name}” was read as a slip for “{meant[name]}”")
    for cue in cues:
        if cue.speaker in meant:
            cue.speaker = meant[cue.speaker]


def _is_slip(rare: str, usual: str) -> bool:
    return OSA.distance(rare, usual) <= 1 + (len(usual) > 6)


def warn_of_names(counts: Counter[str], chat: Chat) -> None:
    if numbered := sorted(filter(is_numbered, counts)):
        chat.advise("the speakers have no names;", advise("name_speakers", name=numbered[0]))
    named = [each for each in counts.most_common(limits.NAMES) if not is_numbered(each[0])]
    for rare, count in named:
        for usual, often in named:
            if often >= 20 * count and _is_slip(rare, usual):
                advice = advise("correct_name", name=rare, correct=usual)
                chat.advise(f"“{rare}” may be misspelt;", advice)
                break
