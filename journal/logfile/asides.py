"""Comments, which are private, and table talk, which is merely not part of the story."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO

from journal.logfile.bullets import MOVE_START
from journal.patterns import lazy_pattern

Span = tuple[int, int]

# Phones and Word turn two hyphens into a dash, which must not make a comment public.
_COMMENT_OPENER = lazy_pattern(r"\\[\\%<]|(%%|<!--|<![—–])")
_CLOSERS = {"%%": re.compile("%%"), "<!--": re.compile("-->")}
_DASHED_CLOSER = lazy_pattern("-->|[—–]>")
_MORE_THAN_PLAIN = lazy_pattern(r"[\\%<\n]")
TALK_BARRIER = 3  # blank lines
_TALK_SIGN = lazy_pattern(
    r"\\[\\(]|(?P<open>\(\(+)|(?P<close>\)\)+)"
    rf"|(?P<barrier>\n(?={MOVE_START}|\n{{{TALK_BARRIER}}}))"
)


class UnclosedComment(Exception):
    def __init__(self, opener: str, at: int) -> None:
        closer = "%%" if opener == "%%" else "-->"
        super().__init__(f"this {opener} opens a comment that no {closer} closes")
        self.at = at


def comments(text: str) -> Iterator[Span]:
    if "%%" not in text and "<!" not in text:
        return
    at = 0
    while found := _COMMENT_OPENER.search(text, at):
        at = found.end()
        if opener := found[1]:
            closer = _CLOSERS.get(opener, _DASHED_CLOSER).search(text, at)
            if not closer:
                raise UnclosedComment(opener, found.start())
            at = closer.end()
            yield found.start(), at


def talk(text: str) -> Iterator[Span]:
    """Talk may run over paragraphs, but never over a move or a barrier of blank lines."""
    if "((" not in text:
        return
    start = None
    for sign in _TALK_SIGN.finditer(text):
        if sign.lastgroup == "close" and start is not None:
            yield start, sign.end()
        if sign.lastgroup:
            start = sign.start() if sign.lastgroup == "open" else None


def mask(text: str, spans: Iterable[Span], filler: str) -> str:
    """The text with each span overwritten, so that positions in it still hold."""
    masked, at = StringIO(), 0
    for start, end in spans:
        masked.write(text[at:start] + filler * (end - start))
        at = end
    return masked.getvalue() + text[at:]


def without_comments(text: str) -> str:
    words, opener, note = text.partition(" <!-- ")
    # Most steps of a chat are one plain line and a note, and are seen by every reader and index.
    if opener and note.find("-->") == len(note) - 3 >= 0 and not _MORE_THAN_PLAIN.search(words):
        return words.strip()
    return _cut(text, comments(text))


def without_asides(text: str) -> str:
    """Only what belongs to the story."""
    text = without_comments(text)
    return _cut(text, talk(text))


def without_talk(text: str) -> str:
    """With its comments, if they are outside the talk."""
    return _cut(text, talk(mask(text, comments(text), " "))) if "((" in text else text


def leaves_talk_open(text: str) -> bool:
    return "((" in text and "((" in without_asides(text)


def _cut(text: str, spans: Iterable[Span]) -> str:
    kept, at = [], 0
    for start, end in spans:
        kept.append(text[at:start].strip(" \t"))
        at = end
    if not kept:
        return text
    kept.append(text[at:].lstrip(" \t"))
    joined = "".join(each if each[:1] in ".,;:?" else f" {each}" for each in kept)
    return "\n".join(line.strip() for line in joined.split("\n") if line.strip())
