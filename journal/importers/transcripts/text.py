"""Transcripts as text, and what was typed during a meeting."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from journal.games.freeform.kinds import Kind
from journal.importers.importer import Fit
from journal.importers.notes.markup import split_properties
from journal.importers.transcripts import layouts
from journal.importers.transcripts.cues import (
    CLOCK,
    Cue,
    in_capitals,
    is_field,
    is_finished,
    is_name,
    is_whisper,
    label_of,
    seconds,
)

# Transcripts as text. A time may stand before the words, after a name, or on a line of its own.

_TIME = rf"(?:\d{{4}}-\d\d-\d\d[ T])?({CLOCK}|\d{{1,6}}\.\d{{1,3}})s?(?: ?[AP]M)?"
_SPAN = rf"{_TIME}(?: {{0,3}}(?:-{{1,2}}>|[-–—→]|to) {{0,3}}{_TIME})?"
_TIME_FIRST = re.compile(rf"(?:[\[({{] ?{_SPAN} ?[\])}}]|(?=[\d-]+[: ]\d){_SPAN}(?=[\s:]|$))")
_NAME_FIRST = re.compile(rf"(.{{1,60}}?)(?:\s?[\[(]{_SPAN}[\])]:?|(\s+|\s[-–|]\s){_SPAN}:?$)")
_DIGIT = re.compile(r"\d")
_AFTER_TIME = re.compile(r"\s*(?:[-–—|:](?:\s+|$))?")
_BOLD_OPENING = re.compile(r"(\*\*|__)(.{1,150}?)\1")
_HEADING = re.compile(r"#{1,6}\s+")
_ANCHOR = re.compile(r"\{#[^{}\s]{1,200}\}$")
# Google Docs escapes punctuation that would mean nothing in the middle of a line.
_NEEDLESS_ESCAPE = re.compile(r"(\\\\)|\\([.!+=#&-])")
_RULE = re.compile(r"[-=_*─\s]*")
_BULLET = re.compile(r"[-*+•|]\s|\d+[.)]\s|```|!\[")
_FOOTER = re.compile(
    r"\*?(?:Transcribed by https?://|(?:Transcription|Meeting|Session) ended after \d"
    r"|This editable transcript was|.{1,60} (?:started|stopped) transcription$)"
)
_ROLL20 = re.compile(r"^\s{0,9}\((?:To|From) .{1,100}\):|\brolling \d*d\d.{0,200}\n\s{0,9}\(", re.M)
_ODD_SPACE = re.compile("[\u00a0\u2009\u202f]")
_LONG_LINE = 2000


def fit(head: str, name: str) -> Fit | None:
    """Judge whether text is a transcript. Notes have colons too, so most of it must be speech."""
    if is_laid_out_like_notes(split_properties(head)[1]):
        return Fit.LIKELY
    cues = list(_lines(head))
    said = [cue for cue in cues if cue.text and cue.kind is Kind.SPEECH]
    if not said or 5 * sum(bool(_BULLET.match(cue.text)) for cue in said) > len(said):
        return None
    timed = [cue for cue in cues if cue.start is not None]
    labels = [label_of(cue.text) for cue in said]
    label_names = [label[0] for label in labels if label]
    named = Counter(filter(None, [cue.speaker for cue in cues] + label_names))
    turns = sum(count for count in named.values() if count > 1)
    if any(cue.kind is Kind.BOOKKEEPING for cue in cues) and timed and named:
        return Fit.LIKELY
    if len(timed) > 1 and _opens_a_recording(cues[0]) and all(cue.speaker for cue in timed):
        return Fit.LIKELY
    if len(timed) > 1 and 5 * len(timed) >= len(said):
        starts = [cue.start or 0 for cue in timed]
        close = sum(abs(b - a) < 120 for a, b in pairwise(starts)) >= 10
        if close or turns or any(cue.end is not None for cue in timed):
            return Fit.LIKELY
    spoken = sum(is_finished(cue.text) for cue in said)
    if len(named) > 1 and turns >= max(4, len(said) / 5, named.total() * 0.7):
        # Fields such as `Race: elf` recur too, but are not sentences. Prose is not wrapped.
        prose = sum(not b and is_finished(a.text) for a, b in zip(said, labels[1:], strict=False))
        if 3 * spoken >= len(said) and (timed or prose <= turns or in_capitals(" ".join(named))):
            return Fit.LAST_RESORT
    # Speech-to-text may write a whole recording as one line, but never as Markdown.
    is_markdown = name.lower().endswith((".md", ".markdown")) or "[[" in head
    if len(cues) <= 3 and len(said[-1].text) > _LONG_LINE and not is_markdown:
        return Fit.LAST_RESORT
    return None


def _opens_a_recording(cue: Cue) -> bool:
    """Whether it is a speaker's name with a time in the first minute, as Otter writes it."""
    return bool(cue.speaker) and cue.start is not None and cue.start < 60


def is_pasted_chat(text: str) -> bool:
    """Roll20's chat looks like a transcript, but nothing shows where its whispers end."""
    return bool(_ROLL20.search(text))


def read(text: str) -> list[Cue]:
    cues = list(_lines(text))
    opening = _opening(cues)
    _names_on_their_own_lines(cues)
    cues = layouts.names_above_words(cues)
    # A speaker's name may stand above the first time.
    opening = next((n for n in range(opening) if cues[n].speaker), opening)
    heading = "\n".join(cue.text or cue.scene for cue in cues[:opening])
    return ([Cue(heading, kind=Kind.BOOKKEEPING)] if heading else []) + [
        *_under_their_times(cues[opening:])
    ]


def is_laid_out_like_notes(text: str) -> bool:
    """Whether no single line shows a speaker, and only the layout of the whole does."""
    if layouts.names_before_times([_unbolded(line) for line in _written(text)]):
        return True
    cues = list(_lines(text))
    _names_on_their_own_lines(cues)
    return layouts.names_above_words(cues) is not cues


def _written(text: str) -> list[str]:
    lines = map(str.strip, _ODD_SPACE.sub(" ", text).split("\n"))
    return [line for line in lines if not _RULE.fullmatch(line)]


def _lines(text: str) -> Iterator[Cue]:
    lines = _written(text)
    turns = layouts.names_before_times([_unbolded(line) for line in lines])
    for number, line in enumerate(lines):
        heading = _HEADING.match(line)
        if heading or _BOLD_OPENING.match(line):
            line = _NEEDLESS_ESCAPE.sub(r"\1\2", line)
        if heading:
            line = _ANCHOR.sub("", line[heading.end() :]).rstrip()
        cue = turns.get(number) or _timed(_unbolded(line))
        if _FOOTER.match(cue.text):
            cue.kind = Kind.BOOKKEEPING
        elif heading and cue.start is None:
            cue.scene, cue.text, cue.level = cue.text, "", heading[0].count("#")
        yield cue


def _unbolded(line: str) -> str:
    found = _BOLD_OPENING.match(line)
    return (
        (found[2] + line[found.end() :] if found else line).replace("\\[", "[").replace("\\]", "]")
    )


def _timed(line: str) -> Cue:
    if not _DIGIT.search(line, 0, 200):  # the patterns are slow to find that there is no time
        return Cue(line)
    if found := _TIME_FIRST.match(line):
        words = _AFTER_TIME.sub("", line[found.end() :], count=1)
        start, end = found[1] or found[3], found[2] or found[4]
        return Cue(_unbolded(words), seconds(start), seconds(end) if end else None)
    if found := _NAME_FIRST.match(line[:200]):
        name, start, end, gap, bare_start, bare_end = found.groups()
        name, words = name.strip(": "), line[found.end() :].strip()
        name = name[1:-1] if (bracketed := name[:1] + name[-1:] == "[]") else name
        set_off = bracketed or found[0].endswith(":") or len(gap or "") > 1
        if name and ": " not in name and not is_field(name) and (set_off or is_name(name)):
            start, end = start or bare_start, end or bare_end
            return Cue(words, seconds(start), seconds(end) if end else None, name)
    return Cue(line)


def _opening(cues: list[Cue]) -> int:
    """Count the lines of heading that come before the speech."""
    timed = [index for index, cue in enumerate(cues) if cue.start is not None]
    before = cues[: timed[0]] if timed else cues
    labels = [(label_of(cue.text) or [""])[0] for cue in before]
    counts = Counter(filter(None, labels))
    turns = (
        n for n, label in enumerate(labels) if label and (counts[label] > 1 or is_whisper(label))
    )
    first = next(turns, len(before))
    if timed and first == len(before):
        return first
    return next((n for n in range(first) if is_finished(cues[n].text) or cues[n].text[100:]), first)


def _names_on_their_own_lines(cues: list[Cue]) -> None:
    """Turn headings and bare names beside a time into speakers, if the same ones recur."""
    beside = [
        cue
        for before, cue, after in zip([Cue(""), *cues], cues, cues[1:], strict=False)
        if cue.start is None
        and (after.start is not None or (before.start is not None and not before.text))
        and is_name(name := cue.scene or cue.text)
        and not (is_finished(name) or ":" in name)
    ]
    if len(beside) >= 1.5 * len({cue.scene or cue.text for cue in beside}):
        for cue in beside:
            cue.speaker, cue.scene, cue.text = cue.scene or cue.text, "", ""


def _under_their_times(cues: list[Cue]) -> Iterator[Cue]:
    """Give each line the latest time, and the latest speaker who was named on a line alone."""
    start = end = speaker = None
    for above, cue in pairwise([Cue(""), *cues]):
        if cue.start is not None:
            start, end = cue.start, cue.end
        cue.wrapped = cue.start is None and cue.speaker is None and bool(above.text or above.scene)
        if cue.speaker is not None:
            speaker = None if cue.text else cue.speaker
        if cue.text or cue.scene:
            cue.start, cue.end = start, end
            if cue.kind is Kind.SPEECH:
                cue.speaker = cue.speaker or speaker
            yield cue


# What was typed during a meeting, as in Zoom's `chat.txt`. Only what went to all is public.

_TYPED_AT = re.compile(r"(?:\d{4}-\d\d-\d\d )?(\d\d:\d\d:\d\d)(?=\s)")
# A cloud recording sets the sender off with tabs, and a saved chat says from whom and to whom.
_RECORDED = re.compile(r"\t([^\t ][^\t]{0,200}):(?:\t|\s*$)")
# A name may hold a colon, where the words have a line of their own.
_ADDRESS = re.compile(
    r"\s{1,3}((?<!\t )\S(?!.* : ).{1,300}(?=:\s*$)|\S.{1,300}?)\s?(?::(?:\s|$)|：)"
)
# Each language's word for "from", and its words for "to".
_PREPOSITIONS = {
    "from": {"to"},
    "von": {"an"},
    "de": {"à", "a", "para"},
    "da": {"a"},
    "van": {"aan", "naar"},
    "od": {"do"},
    "från": {"till"},
    "от": {"кому", "до", "для"},
}
_EVERYONE = re.compile(
    r"(?:everyone|all panelists and attendees|alle|alla|tout le monde|todos|tutti|iedereen|wszyscy"
    r"|wszystkich|herkes|все|всех|всем|全員|皆様|所有人|모두)(?: \(in meeting\))?",
    re.IGNORECASE,
)
_ENDS_WITH_EVERYONE = re.compile(rf"(?:^|[到对至]){_EVERYONE.pattern}$", re.IGNORECASE)
_REMARK = re.compile(r"[(（][^()（）]*[)）]$")


class _Post(NamedTuple):
    start: float
    address: str
    lines: list[str]
    has_zoom_layout: bool = False  # it is laid out as Zoom saves a post, whatever its language


def read_typed_chat(text: str) -> list[Cue] | None:
    """Read a meeting's chat, or return `None` if it is none. Only timed lines name a sender."""
    lines = [line for line in text.split("\n") if line.strip()]
    heading, posts = _posts(lines, _RECORDED)
    senders: list[tuple[str, bool]] | None = [(post.address, not post.address) for post in posts]
    if not posts:
        heading, posts = _posts(lines, _ADDRESS)
        senders = _senders(posts)
    if not senders:
        return None
    cues = [Cue("\n".join(heading), kind=Kind.BOOKKEEPING, private=True)] if heading else []
    for post, (name, private) in zip(posts, senders, strict=True):
        words = "\n".join(map(str.strip, post.lines)).strip()
        cues.append(Cue(words, post.start, speaker=name, private=private))
    return cues


def _posts(lines: list[str], sender: re.Pattern[str]) -> tuple[list[str], list[_Post]]:
    """Return the heading and the posts, or nothing unless most timed lines name a sender."""
    heading: list[str] = []
    posts: list[_Post] = []
    for line, below in pairwise([*lines, ""]):
        if not (time := _TYPED_AT.match(line)):
            (posts[-1].lines if posts else heading).append(line)
        elif found := sender.match(line, time.end()):
            words = line[found.end() :].strip()
            has_zoom_layout = line.startswith("\t ", time.end()) or (
                not words and below.startswith("\t")
            )
            posts.append(_Post(seconds(time[1]), found[1], [words], has_zoom_layout))
        else:
            posts.append(_Post(seconds(time[1]), "", [line[time.end() :]]))
    return (
        (heading, posts) if 2 * sum(bool(post.address) for post in posts) > len(posts) else ([], [])
    )


def _senders(posts: list[_Post]) -> list[tuple[str, bool]] | None:
    """Find each post's sender, and whether it was private."""
    if not (prepositions := _prepositions(posts)):
        return _senders_in_any_language(posts)
    pairs = [_parted(post.address, *prepositions) for post in posts]
    return [(sender, not (_EVERYONE.fullmatch(to) if to else sender)) for sender, to in pairs]


def _prepositions(posts: list[_Post]) -> tuple[str, set[str]] | None:
    """The words for "from" and "to", if the chat is in a language that we know."""
    addresses = [post.address.casefold().split() for post in posts if post.address]
    for opener, joiners in _PREPOSITIONS.items():
        opened = [words for words in addresses if words[0] == opener]
        # "Van" and "De" start names too, so they need a recipient.
        is_sure = opener == "from" or any(joiners.intersection(words[2:-1]) for words in opened)
        if is_sure and 2 * len(opened) > len(addresses):
            return opener, joiners
    return None


def _parted(address: str, opener: str, joiners: set[str]) -> tuple[str, str]:
    """Split an address into sender and recipient. Early public posts name no recipient."""
    words = address.split()
    if len(words) < 2 or words[0].casefold() != opener:
        return "", ""
    places = [place for place in range(2, len(words) - 1) if words[place].casefold() in joiners]
    if not places:
        return " ".join(words[1:]), ""
    # A name can hold the word for "to" as well.
    to_all = (place for place in places if _EVERYONE.fullmatch(" ".join(words[place + 1 :])))
    place = next(to_all, places[0])
    return " ".join(words[1:place]), " ".join(words[place + 1 :])


def _senders_in_any_language(posts: list[_Post]) -> list[tuple[str, bool]] | None:
    """Find the senders without knowing the language.

    Public posts have the same words around each name, and a private one ends with a remark.
    """
    addresses = {post.address for post in posts if post.address}
    public = [address.split() for address in sorted(addresses) if not _REMARK.search(address)]
    if not addresses or not all(post.has_zoom_layout for post in posts if post.address):
        return None
    names_recipients = not any(post.lines[0] for post in posts if post.address)
    if names_recipients:
        everyone = _word_for_everyone(public)
        public = [words for words in public if words[-1] == everyone]
    if not public and not any(map(_REMARK.search, addresses)):
        return None
    names = dict(zip(map(" ".join, public), _without_shared_words(public), strict=True))
    senders = []
    for post in posts:
        if name := names.get(" ".join(post.address.split())):
            senders.append((name, False))
        else:
            # The sender's name comes before the recipient's.
            named = [name for name in names.values() if name in post.address]
            first = min(named, key=lambda name: (post.address.find(name), -len(name)), default="")
            senders.append((first if len(named) > 1 else "", True))
    return senders


def _word_for_everyone(addresses: list[list[str]]) -> str | None:
    """Find the word for “everyone”: a known one, or the one shared recipient who never writes."""
    endings = Counter(words[-1] for words in addresses)
    if known := next(filter(_ENDS_WITH_EVERYONE.search, endings), None):
        return known
    others = {word for words in addresses for word in words[:-1]}
    silent = [word for word, count in endings.items() if count > 1 and word not in others]
    return silent[0] if len(silent) == 1 else None


def _without_shared_words(addresses: list[list[str]]) -> list[str]:
    shared = set.intersection(*map(set, addresses)) if len(addresses) > 1 else set()
    return [
        " ".join([word for word in words if word not in shared] or words) for words in addresses
    ]
