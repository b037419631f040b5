"""The cues that every transcript is read into, and how they become messages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import groupby, pairwise

from msgspec import Struct
from msgspec.structs import replace

from journal import limits
from journal.advice import advise
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message, malformed
from journal.importers.file_names import start_of, title_of, voice_in_name

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,:]\d{1,7})?"

_NUMBERED = re.compile(r"(?:speaker[ _]?){1,2}\w{1,3}", re.IGNORECASE)


class Cue(Struct):
    """Some words of a transcript, timed in seconds.

    `speaker` is `None` if the cue does not say, and empty if it says that nobody knows.
    """

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    kind: Kind = Kind.SPEECH
    private: bool = False
    scene: str = ""
    wrapped: bool = False  # a later line of the cue before
    level: int = 0  # of the Markdown heading that its scene was
    labelled: bool = False  # its speaker was written as `Name:` before the words


def seconds(clock: str) -> float:
    """Convert a clock to seconds. `1:05` is 65, and a fourth field is a fraction."""
    fields = clock.replace(",", ".").split(":")
    if len(fields) > 3:
        fields[2:] = [".".join(fields[2:])]
    return sum(float(field) * 60**place for place, field in enumerate(reversed(fields)))


def is_numbered(speaker: str) -> bool:
    """Whether this is a program's label for a voice, such as “Speaker 2”."""
    return bool(_NUMBERED.fullmatch(speaker))


# Sounds, and words that speech-to-text made up, are kept but left out of the story.

_SOUND = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|\\\*[\w ]+\\\*|♪[^♪]*♪|[♪♫.\s])++|===.*===")
_MARKER = re.compile(r"\s?\[(?:BLANK_AUDIO|SPEAKER_TURN|music|applause|silence)\]", re.IGNORECASE)
_GMS_NOTE = re.compile(r"[\[(](?:[DG]M|Keeper)(?:['’]s)? notes?:", re.IGNORECASE)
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
    spoken = [cue for cue in cues if cue.kind is Kind.SPEECH and cue.text]
    made_up = []
    said = Counter(cue.text for cue in spoken)
    for (speaker, text), group in groupby(spoken, lambda cue: (cue.speaker, cue.text)):
        run = list(group)
        # The host of a stream does thank people for watching, but once.
        is_doubtful = not speaker or is_numbered(speaker) or said[text] > 1
        loops = _is_a_loop(run)
        for index, cue in enumerate(run):
            if (loops and index) or (is_doubtful and _fills_a_silence(cue)):
                made_up.append(cue)
    for cue in spoken:
        if _GMS_NOTE.match(cue.text) and cue.text.endswith(("]", ")")):
            cue.kind, cue.speaker, cue.private = Kind.BOOKKEEPING, None, True
        elif is_sound(cue.text):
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
    """Whether speech-to-text got stuck repeating this. Short answers far apart are real."""
    lasts, text = (run[-1].start or 0) - (run[0].start or 0), run[0].text
    is_answer = len(text.split()) <= 3 and lasts > 3 * len(run)
    return len(run) >= _LOOP and not (is_answer or is_sound(text))


def _fills_a_silence(cue: Cue) -> bool:
    lasts = cue.end - cue.start if cue.end and cue.start is not None else 0
    is_stray = lasts >= _SILENCE and _STRAY_WORD.fullmatch(cue.text)
    return bool(is_stray or (not cue.wrapped and _SIGN_OFF.fullmatch(cue.text)))


# Finding the speakers. Words before a colon are a name only if the rest of the file agrees.

_LABEL = re.compile(
    r"([^:：\"“”]{1,120}?)(?::(?:\s+|$)|：\s*)|[\[(]((?i:speaker)[ _]?\w{1,3})[\])]\s*"
)
_OPEN_BRACKET = re.compile(r"\[[^\]]*|\([^)]*")
_MISTYPED_LABEL = re.compile(r"(\w{2,40}(?:['’][sS])?)(?: ?[:;]+(?:\.(?= ))? ?| (?=[\"“]))")
_NEW_VOICE = re.compile(r"(?:>>+|-(?!-))\s*(?=\D)")
_REMARK = re.compile(r"\s?[(\[][^()\[\]]*[)\]]")
_PRONOUNS = re.compile(r"\s?[-|,]?\s?[(\[]?\b(?:she|he|they|any)(?: ?/ ?\w+)+[)\]]?", re.I)
_SMALL_WORDS = {"and", "&", "of", "the", "as", "de", "van", "von", "der", "la", "da", "al", "bin"}
# A label in capitals may keep these small: `ANA's`, `McCOY` and `JAN de VRIES`.
_KEPT_SMALL = re.compile(
    r"(?<=\w\w)['’]s\b|\b[A-Z][a-z]{1,3}(?=[A-Z]{2})"
    rf"|(?<= )(?:{'|'.join(sorted(_SMALL_WORDS))})(?= )"
)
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
_WITH_MANNER = re.compile(r"([^()]+) (\([^()]+\))")
_TURNS_FOR_A_MANNER = 10  # under the plain name, for each one with the remark
_LABELS_KEPT = 1024  # a few names open nearly every line
_SHARED_AUDIO = "Audio shared by "
_WHISPER_COMMAND = re.compile(r"/(?:w|whisper|msg|tell)\s")


def label_of(text: str) -> tuple[str, str] | None:
    """Split a line into a label, which may be a name, and the words after it."""
    mark = _NEW_VOICE.match(text)
    found = _LABEL.match(text, mark.end() if mark else 0)
    if not found or not (label := _label(found[1] or found[2], text.endswith(("]", ")")))):
        return None
    return label, text[found.end() :]


@lru_cache(_LABELS_KEPT)
def _label(written: str, ends_in_bracket: bool) -> str:
    label = re.sub(r"\\(?=\W|_)", "", written).strip()
    # The colon of `[Editor: a door slams]` is inside a remark.
    is_remark = ends_in_bracket and _OPEN_BRACKET.fullmatch(label)
    if is_field(label) or (is_remark and not is_whisper(label) and _is_a_note(label)):
        return ""
    return label[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", label) else label


def _is_a_note(label: str) -> bool:
    return label.startswith("[") or label.casefold().endswith("note")


def is_field(label: str) -> bool:
    return label.casefold() in _FIELDS


def is_name(label: str) -> bool:
    words = [word for word in _REMARK.sub("", label).split() if word not in _SMALL_WORDS]
    capitals = all(not word[0].islower() for word in words)
    return 0 < len(words) <= 5 and capitals and label[0].isalpha() and not re.search("[!?]", label)


def name_speakers(cues: list[Cue]) -> None:
    """Move each speaker's name out of the words. Captions give it only where it changes."""
    spoken = [cue for cue in cues if cue.kind is Kind.SPEECH and cue.text]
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
            (cue.speaker, cue.text), cue.labelled = label, True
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
    is_a_caption = in_capitals(speaker) and not is_numbered(speaker)
    return is_a_caption or cue.text[0].islower() or cue.text[0] in '"“'


def _mend_labels(spoken: list[Cue], names: set[str]) -> None:
    """Mend a known name's mistyped label: `Noor:no space`, or any slip after a name in capitals."""
    for cue in spoken:
        found = _MISTYPED_LABEL.match(cue.text)
        if not found or found[1] not in names or cue.speaker is not None:
            continue
        if in_capitals(found[1]) or found[0] == f"{found[1]}:":
            cue.text = f"{found[1]}: {cue.text[found.end() :]}"


def _names(spoken: list[Cue]) -> tuple[set[str], bool]:
    """Return the labels that are names, and whether nearly every cue opens with one."""
    labels = [(label_of(cue.text) or [""])[0] if cue.speaker is None else "" for cue in spoken]
    counts = Counter(filter(None, labels))
    names = set(filter(is_whisper, counts))
    if names or any(map(_TO_EVERYONE.fullmatch, counts)):
        names |= {label for label in counts if label.startswith("From ")}
    if 2 * sum(bool(cue.speaker) for cue in spoken) > len(spoken):
        return names, False
    openings = [label for cue, label in zip(spoken, labels, strict=True) if not cue.wrapped]
    if on_every_cue := sum(map(bool, openings)) > 0.8 * len(openings):
        names |= {label for label in openings if label and len(label.split()) <= 3}
    names |= {label for label in counts if label.startswith(_SHARED_AUDIO)}
    return names | _likely_names(counts, len(spoken)), on_every_cue


def _likely_names(counts: Counter[str], lines: int) -> set[str]:
    capitals = {label for label in counts if is_name(label) and in_capitals(label)}
    if sum(counts[label] for label in capitals) >= 0.8 * counts.total() and len(capitals) > 1:
        return capitals | {label for label in counts if counts[label] > 2 and is_name(label)}
    names = {
        label
        for label, count in counts.items()
        if is_name(label) or len(_REMARK.sub("", label).split()) <= min(2 * count - 3, 5)
    }
    # A few colons in an hour of unlabelled speech are only colons.
    return names if 50 * sum(counts[name] for name in names) >= lines else set()


def in_capitals(label: str) -> bool:
    return _KEPT_SMALL.sub("", _REMARK.sub("", label)).isupper()


def is_whisper(label: str) -> bool:
    return bool(_IN_PRIVATE.search(label))


def _tidy(cue: Cue) -> None:
    private = cue.private or bool(_WHISPER_COMMAND.match(cue.text))
    cue.speaker, cue.private, manner, is_shared = _speaker((cue.speaker or "")[:200], private)
    if manner:
        cue.text = f"{manner} {cue.text}"
    if is_shared:
        cue.kind = Kind.BOOKKEEPING


@lru_cache(_LABELS_KEPT)
def _speaker(label: str, private: bool) -> tuple[str, bool, str, bool]:
    """Give a label's name, whether it is private, any manner, and whether it is shared audio."""
    name, manner = " ".join(label.split()), ""
    private = private or is_whisper(name)
    if (remark := _REMARK.search(name, 1)) and is_whisper(remark[0]) and " to " in remark[0]:
        name = name[: remark.start()]
    # A meeting's typed chat is laid out as its transcript is.
    if (private or name.startswith("From ")) and (found := _ADDRESSED.fullmatch(name)):
        name, private = found[1], private or found[2].casefold() != "everyone"
    name = _PRONOUNS.sub("", name.removeprefix("From ")).strip()
    if in_capitals(name) and (remark := _REMARK.search(name)) and remark[0].islower():
        name, manner = _REMARK.sub("", name), remark[0].strip()
    if (is_shared := name.startswith(_SHARED_AUDIO)) or _NOBODY.fullmatch(name):
        name = ""
    return f"Speaker {name}" if name.isdigit() else name, private, manner, is_shared


def groups_among(names: Iterable[str]) -> dict[str, list[str]]:
    """Find the labels for several who speak at once, and the members of each.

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


def move_manners(cues: list[Cue]) -> None:
    """Read a rare label such as “Noor (laughing)” as Noor's, and put the remark among her words.

    A frequent one, such as “Noor (guest)”, may be a second person.
    """
    turns = Counter(cue.speaker for cue in cues if cue.speaker)
    for cue in cues:
        if cue.labelled and cue.speaker and (found := _WITH_MANNER.fullmatch(cue.speaker)):
            name, manner = found.groups()
            if manner[1].islower() and turns[cue.speaker] * _TURNS_FOR_A_MANNER <= turns[name]:
                cue.speaker, cue.text = name, f"{manner} {cue.text}"


def mend_slips(cues: list[Cue], chat: Chat) -> None:
    """Correct a label that is seen once and is a typing slip for a frequent one."""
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
    from rapidfuzz.distance import OSA  # slow to load, and every import loads this module

    return OSA.distance(rare, usual) <= 1 + (len(usual) > 6)


def warn_of_names(counts: Counter[str], chat: Chat) -> None:
    if numbered := sorted(filter(is_numbered, counts)):
        chat.advise("the speakers have no names;", advise("name_speakers", name=numbered[0]))
    named = [(name, n) for name, n in counts.most_common(limits.NAMES) if not is_numbered(name)]
    for rare, count in named:
        for usual, often in named:
            if often >= 20 * count and _is_slip(rare, usual):
                advice = advise("correct_name", name=rare, correct=usual)
                chat.advise(f"“{rare}” may be misspelt;", advice)
                break


# Cues are cut to fit a screen. They are joined into sentences, and sentences into paragraphs.

_STOP = r"(?<!\b[DM]r)(?<!\bMrs)(?<!\b[MS][st])[.!?…。！？؟।][\"'”’»」』)\]*]{0,3}"
_FINISHED = re.compile(rf"(?:{_STOP}|--|—)$")
_SENTENCE_END = re.compile(rf"{_STOP}(?:\s|(?<=[。！？]))")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_QUOTE = re.compile(r'["“”]')
_OPENING_QUOTE = re.compile(r'["“]\S')
_PAUSE = 5  # seconds, after which a sentence has been given up
_PARAGRAPH_PAUSE = 2
# By the clock and not by length, so that correcting a word moves no step's start.
_PARAGRAPH_SECONDS = 30
_PARAGRAPH = 500  # characters
_INTERJECTION = 4  # words
_INTERJECTIONS = 4
# What a listener says without expecting an answer.
_LISTENING = re.compile(
    r"(?:(?:yeah|yes|yep|yup|right|ok|okay|sure|oh|ah|wow|cool|nice|uh|um|huh|[hm]{2,})\b"
    r"[\s,.!…-]*)++",
    re.IGNORECASE,
)

Run = list[Cue]


def is_finished(text: str) -> bool:
    return bool(_FINISHED.search(text[-10:]))


def sentences(cues: list[Cue]) -> list[Cue]:
    """Join cues into sentences. What others say in the middle of one comes after it."""
    spoken = [cue for cue in cues if cue.kind is Kind.SPEECH]
    punctuated = 10 * sum(is_finished(cue.text) for cue in spoken) >= len(spoken)
    _join_quotations(spoken)
    runs: list[Run] = []
    for cue in cues:
        if run := _unfinished(runs, cue, punctuated):
            run.append(cue)
        else:
            runs.append([cue])
    return [_joined(run) for run in runs]


def _join_quotations(spoken: list[Cue]) -> None:
    """Join a quotation that spans cues. Captions repeat its opening mark in each of them."""
    is_open = False
    for before, cue in pairwise([Cue(""), *spoken]):
        is_open = is_open and _alike(before, cue) and _pause(before, cue) <= _PAUSE
        if is_open and cue.end is not None and _OPENING_QUOTE.match(cue.text):
            cue.text, cue.wrapped = cue.text[1:], True
        for mark in _QUOTE.findall(cue.text):
            is_open = not is_open if mark == '"' else mark == "“"


def _unfinished(runs: list[Run], cue: Cue, punctuated: bool) -> Run | None:
    """Find the unfinished sentence that this cue continues."""
    if cue.kind is not Kind.SPEECH or cue.scene:
        return None
    if cue.speaker == "" and not (cue.wrapped or cue.text[0].islower()):  # perhaps a new voice
        return None
    interrupted = False
    for run in reversed(runs[-_INTERJECTIONS - 1 :]):
        last = run[-1]
        if last.scene:
            return None
        if last.kind is not Kind.SPEECH:
            continue
        if _alike(last, cue):
            return run if _continues_run(run, cue, interrupted, punctuated) else None
        overlaps = cue.end is not None and (last.end or 0) > (cue.start or 0)
        if not overlaps and (len(run) > 1 or len(last.text.split()) > _INTERJECTION):
            return None
        if _may_answer(cue, last, overlaps):
            return None
        interrupted = True
    return None


def _may_answer(cue: Cue, other: Cue, overlaps: bool) -> bool:
    """Whether the cue may answer what another said, and so must stay after it."""
    if cue.labelled and cue.end is None:  # a typist's lower case shows that a sentence goes on
        return False
    return other.text.endswith("?") or not (overlaps or _LISTENING.fullmatch(other.text))


def _continues_run(run: Run, cue: Cue, interrupted: bool, punctuated: bool) -> bool:
    last, in_lower_case = run[-1], punctuated and cue.text[0].islower()
    if interrupted:
        return in_lower_case and not is_finished(last.text) and _pause(last, cue) <= _PAUSE
    if cue.wrapped and cue.end is not None:
        return True
    lasted = (cue.start or 0) - (run[0].start or 0)
    if _pause(last, cue) > _PAUSE or (lasted > _PARAGRAPH_SECONDS and not punctuated):
        return False
    return in_lower_case or not is_finished(last.text)


def paragraphs(cues: list[Cue]) -> Iterator[Cue]:
    """Join speech that has no speaker into paragraphs, and cut any text that is too long."""
    runs: list[Run] = []
    for cue in cues:
        if runs and _same_paragraph(runs[-1], cue):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    for cue in map(_joined, runs):
        for index, piece in enumerate(_pieces(cue.text)):
            yield replace(cue, text=piece, scene="" if index else cue.scene)


def _same_paragraph(run: Run, cue: Cue) -> bool:
    first = run[0]
    if cue.start is None or first.start is None or cue.speaker is not None or cue.scene:
        return False
    in_time = cue.start - first.start < _PARAGRAPH_SECONDS
    return _alike(first, cue) and in_time and _pause(run[-1], cue) <= _PARAGRAPH_PAUSE


def _pieces(text: str) -> Iterator[str]:
    """Cut a long text at the ends of sentences or, where there are none, between words."""
    at = 0
    while len(text) - at > 2 * _PARAGRAPH:
        earliest, latest = at + _PARAGRAPH, at + 2 * _PARAGRAPH
        stop = _SENTENCE_END.search(text, earliest, latest)
        cut = stop.end() if stop else text.find(" ", earliest, latest) + 1 or latest
        yield text[at:cut].strip()
        at = cut
    yield text[at:].strip()


def _alike(one: Cue, other: Cue) -> bool:
    same_speaker = (one.speaker or "") == (other.speaker or "")
    return same_speaker and (one.kind, one.private) == (other.kind, other.private)


def _pause(before: Cue, after: Cue) -> float:
    """The seconds between two cues, or 0 if their times do not show it."""
    return 0 if before.end is None or after.start is None else after.start - before.end


def _joined(run: Run) -> Cue:
    spaced = (
        (" " if not (_UNSPACED.match(before.text[-1:]) and _UNSPACED.match(cue.text)) else "")
        + cue.text
        for before, cue in pairwise(run)
    )
    return replace(run[0], text=run[0].text + "".join(spaced), end=run[-1].end)


# A transcript's heading may tell whose voice it is.

_WHOSE = re.compile(r"(?:\w+ )?transcript(?:ion)? for:? (.+)|(?:speaker|user|track): (.+)", re.I)


def voice_in_heading(lines: list[str]) -> str | None:
    found = next(filter(None, map(_WHOSE.fullmatch, lines)), None)
    whose = found and (found[1] or found[2])
    # A heading may as well say what the transcript is for: a session, or a file.
    is_person = whose and len(whose.split()) <= 4 and not re.search(r" \d|\.\w{3}$|/", whose)
    return whose if is_person else None


# Turning cues into a chat's messages.


def fill(chat: Chat, cues: list[Cue], name: str) -> Chat:
    """Fill the chat with the messages that the cues make. `name` is the file's name."""
    chat.left_out["empty cues"] = sum(not (cue.text or cue.scene) for cue in cues)
    name_speakers(cues)
    mark_noises(cues, chat)
    cues = sentences([cue for cue in cues if cue.text or cue.scene])
    if not cues:
        raise malformed("this looks like a transcript, but it holds no words")

    move_manners(cues)
    mend_slips(cues, chat)
    turns = Counter(cue.speaker for cue in cues if cue.speaker)
    groups = groups_among(turns)
    warn_of_names(Counter({k: n for k, n in turns.items() if k not in groups}), chat)
    if not turns and (voice := voice_in_heading(_heading(cues))):
        chat.voice = voice
        for cue in cues:
            cue.speaker = voice if cue.kind is Kind.SPEECH else None
    elif len(turns) <= 1 and all(map(is_numbered, turns)):
        chat.voice = voice_in_name(name)

    chat.title, began = title_of(name), start_of(name)
    chat.messages = list(_messages(paragraphs(cues), groups, began))
    if any(cue.start is not None for cue in cues):
        chat.track = list(_messages(cues, groups, began))
    return chat


def _heading(cues: list[Cue]) -> list[str]:
    return cues[0].text.split("\n") if cues[0].kind is Kind.BOOKKEEPING else []


def _messages(
    cues: Iterable[Cue], groups: dict[str, list[str]], began: datetime | None
) -> Iterator[Message]:
    """Make the messages. Each id is the cue's start time, which an edited copy still has."""
    seen = Counter[str]()
    for cue in cues:
        start = "untimed" if cue.start is None else f"{cue.start:.3f}"
        voices: Sequence[str | None] = groups.get(cue.speaker or "", [cue.speaker or None])
        # “ALL” is nobody in the cast, so its label is written as a book writes a speaker's.
        text = cue.text if voices else f"**{str(cue.speaker).capitalize()}:** {cue.text}"
        for speaker in voices or [None]:
            seen[start] += 1
            yield Message(
                start if seen[start] == 1 else f"{start}-{seen[start]}",
                began,
                speaker,
                text,
                kind=Kind.TABLE_TALK if is_hesitation(cue.text) else cue.kind,
                private=cue.private,
                scene=cue.scene,
                timecode=None if cue.start is None else timedelta(seconds=cue.start),
                end=None if cue.end is None else timedelta(seconds=cue.end),
            )
