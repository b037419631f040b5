"""Comments, which are private, and table talk, which is merely not part of the story."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_COMMENT_OPENER = re.compile(r"\\.|%%|<!--")
_CLOSERS = {"%%": "%%", "<!--": "-->"}
# Talk may run over paragraphs, but never over a move.
_WITHIN_TALK = r"[^()\n]+|\((?!\()|\)(?!\))|\n(?!(?>[^\w\n@]*[\d.)]* *)@)"
_TALK = re.compile(rf"\\.|(\(\((?>\(*(?:{_WITHIN_TALK})*)\)\)+)")


class UnclosedComment(Exception):
    def __init__(self, opener: str, at: int) -> None:
        super().__init__(f"this {opener} opens a comment that no {_CLOSERS[opener]} closes")
        self.at = at


def comments(text: str) -> Iterator[Span]:
    at = 0
    while found := _COMMENT_OPENER.search(text, at):
        at = found.end()
        if closer := _CLOSERS.get(found[0]):
            end = text.find(closer, at)
            if end < 0:
                raise UnclosedComment(found[0], found.start())
            at = end + len(closer)
            yield found.start(), at


def talk(text: str) -> Iterator[Span]:
    return (found.span() for found in _TALK.finditer(text) if found[1])


def mask(text: str, spans: Iterable[Span], filler: str) -> str:
    """The text with each span overwritten, so that positions in it still hold."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], filler * (end - start)]
        at = end
    return "".join(pieces) + text[at:]


def without_comments(text: str) -> str:
    return _cut(text, comments(text)) if "%%" in text or "<!--" in text else text


def without_asides(text: str) -> str:
    """Only what belongs to the story."""
    text = without_comments(text)
    return _cut(text, talk(text)) if "((" in text else text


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
