"""Comments, which are private, and table talk, which is only outside the story."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import groupby
from typing import Literal

from journal.engine.step import split_source
from journal.logfile.text import MOVE_START, with_move_escaped
from journal.patterns import lazy_pattern

Span = tuple[int, int]

# An import holds a chat for review behind this comment. It is stored, so it can never change.
UNREVIEWED = "%% Not reviewed yet: this export cannot mark whispers. %%"

# Phones and Word turn two hyphens into a dash, which must not make a comment public.
_COMMENT_OPENER = lazy_pattern(r"\\[\\%<]|(%%|<!--|<![—–])")
_CLOSERS = {"%%": re.compile("%%"), "<!--": re.compile("-->")}
_DASHED_CLOSER = lazy_pattern("-->|[—–]>")
TALK_BARRIER = 3  # blank lines
_OPENS_TALK = r"\\[\\(]|\((?P<open>\(+)"
_TALK_OPENER = lazy_pattern(_OPENS_TALK)
_TALK_SIGN = lazy_pattern(
    rf"{_OPENS_TALK}|(?P<close>\)\)+)"
    rf"|(?P<barrier>\n(?={MOVE_START}|\n{{{TALK_BARRIER}}}))"
)


class UnclosedComment(Exception):
    def __init__(self, opener: str, at: int) -> None:
        closer = "%%" if opener == "%%" else "-->"
        super().__init__(f"this {opener} opens a comment that no {closer} closes")
        self.at = at


def comments_in(text: str) -> Iterator[Span]:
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
    """Yield the spans of table talk. It may cross paragraphs, but not a move or a barrier."""
    if "((" not in text:
        return
    start, at = None, 0
    # Only an opener matters outside table talk, and it is far quicker to find.
    while sign := (_TALK_OPENER if start is None else _TALK_SIGN).search(text, at):
        at = sign.end()
        if sign.lastgroup == "close" and start is not None:
            yield start, sign.end()
        if sign.lastgroup:
            start = sign.start() if sign.lastgroup == "open" else None


def mask(text: str, spans: Iterable[Span], filler: str) -> str:
    """Overwrite each span with the filler, so that positions in the text still hold."""
    masked, at = StringIO(), 0
    for start, end in spans:
        masked.write(text[at:start] + filler * (end - start))
        at = end
    return masked.getvalue() + text[at:]


def without_comments(text: str) -> str:
    words, sign, note = text.partition("<")
    if not sign and "%" not in text:
        return text
    # This is a fast path: most steps of a chat are one plain line and the note of its source.
    is_note = note.startswith("!-- ") and note.find("-->", 4) == len(note) - 3
    if is_note and not ("%" in words or "\\" in words or "\n" in words):
        return words.strip()
    return _cut(text, comments_in(text))


def without_asides(text: str) -> str:
    """Remove comments and table talk, which leaves what belongs to the story."""
    text = without_comments(text)
    return _cut(text, talk(text)) if "((" in text else text


def without_talk(text: str) -> str:
    """Remove table talk, but keep the comments that are outside it."""
    return _cut(text, talk(mask(text, comments_in(text), " "))) if "((" in text else text


def leaves_talk_open(text: str) -> bool:
    return "((" in text and "((" in without_asides(text)


def _cut(text: str, spans: Iterable[Span]) -> str:
    """Remove the spans, and close up the spaces and commas that stood around them."""
    kept, at = [], 0
    for start, end in spans:
        kept.append(text[at:start].strip(" \t"))
        at = end
    if not kept:
        return text
    kept.append(text[at:].lstrip(" \t"))
    pieces: list[str] = []
    for piece in filter(None, kept):
        if pieces and piece[0] in ".,;?":
            pieces[-1] = pieces[-1].removesuffix(",")
        pieces.append(piece if piece[0] in ".,;:?" else f" {piece}")
    joined = "".join(pieces)
    return "\n".join(line.strip() for line in joined.split("\n") if line.strip())


# Putting words that are already in a log into a comment, or into table talk.

Aside = Literal["comment", "talk"]

# These replace purged words. They are ordinary text to a log, so a purged step is exported and
# amended like any other.
GAP = "[purged]"  # where the rules or a sentence need words
UNTOLD_GAP = "(( purged ))"  # table talk, which stories leave out
PRIVATE_GAP = "%% purged %%"

_WHOLE_COMMENT = lazy_pattern(r"%% ((?:(?!%%).)*) %%", re.DOTALL)
_LINK = lazy_pattern(r"!?\[(?:\[[^\[\]]*+\]\]|[^\[\]]*+\]\([^()\n]*+\))")
_SIGNS = ("\\", "%", "(", ")")  # beside an aside, these would be read as part of its sign


def is_gap(words: str) -> bool:
    return split_source(words)[0] in (GAP, UNTOLD_GAP, PRIVATE_GAP)


def as_comment(words: str) -> str:
    return _joined(words, _outside(comments_in(words), ["comment"] * len(words)))


def commented_out(text: str) -> str:
    """Put any text in one comment, which no mark within it can end."""
    return _wrapped(text.strip(), "comment") if text.strip() else ""


def with_comments_closed(text: str) -> str:
    """Take a comment that is never closed to run to the end."""
    try:
        list(comments_in(text))
    except UnclosedComment as error:
        return text[: error.at] + commented_out(text[error.at :].removeprefix("%%"))
    return text


def uncommented(words: str) -> str:
    """Open a comment that holds all the words. A comment among other words stays private."""
    text = split_source(words)[0]
    whole = _WHOLE_COMMENT.fullmatch(text)
    return whole[1] + words[len(text) :] if whole else words


def as_talk(words: str) -> str:
    return with_asides(words, [((0, len(words)), "talk")])


def with_asides(words: str, spans: Iterable[tuple[Span, Aside]]) -> str:
    """Turn these spans of the words into asides. Existing asides stay as they are."""
    wanted: list[Aside | None] = [None] * len(words)
    for (start, end), aside in spans:
        while start and words[start - 1] == "\\":
            start -= 1  # an escape stays with its character
        wanted[start:end] = [aside] * (end - start)
    if not any(wanted):
        return words
    # Hide a link whole, since half of one would show its target.
    for start, end in (link.span() for link in _LINK.finditer(words)):
        if "comment" in wanted[start:end]:
            wanted[start:end] = ["comment"] * (end - start)
    comments = list(comments_in(words))
    for start, end in talk(mask(words, comments, " ")):
        for at in range(start, end):
            if wanted[at] == "talk" or not start + 2 <= at < end - 2:
                wanted[at] = None
    return _joined(words, _outside(comments, wanted))


def _outside(kept: Iterable[Span], wanted: list[Aside | None]) -> list[Aside | None]:
    """Unmark the existing comments, since comments do not nest."""
    for start, end in kept:
        wanted[start:end] = [None] * (end - start)
    return wanted


def _joined(words: str, wanted: list[Aside | None]) -> str:
    pieces, start = [], 0
    for aside, run in groupby(wanted):
        end = start + len(list(run))
        piece = words[start:end]
        if aside and (text := piece.strip()):
            before = " " if words.endswith(_SIGNS, 0, start) and piece.startswith(text) else ""
            after = " " if words.startswith(_SIGNS, end) and piece.endswith(text) else ""
            piece = before + piece.replace(text, _wrapped(text, aside), 1) + after
        elif start:
            piece = with_move_escaped(piece)  # after an aside, an at-sign could begin a move
        pieces.append(piece)
        start = end
    return "".join(pieces)


def _wrapped(text: str, aside: Aside) -> str:
    if aside == "comment":
        return f"%% {_apart(text, '%')} %%"
    return f"(( {_apart(_apart(text, '('), ')')} ))"


def _apart(text: str, sign: str) -> str:
    """Put a space between doubled signs, which would open or close the aside."""
    return re.sub(rf"(?<=[{sign}])(?=[{sign}])", " ", text)


# Code and links, which a Markdown editor shows differently from how the notation reads them.

_SIGN = lazy_pattern(
    r"\\[\\%<`]|(?P<comment>%%|<!--|<![—–])"
    r"|^[ \t>]*+(?:[-*+] |\d{1,9}[.)] )?(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)|(?P<ticks>`++)",
    re.MULTILINE,
)
_FENCE_END = lazy_pattern(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)
_TICKS = lazy_pattern(r"`++")
_EMBED = lazy_pattern(r" ?(?<!\\)!\[(?:\[[^\[\]]*+\]\]|[^\[\]]*+\]\([^()\[\]:\n]*+\))")
_LINK_TO_A_NOTE = lazy_pattern(
    r"(?<!\\)\[(?:\[[^\[\]|]*+\|([^\[\]]*+)\]\]"
    r"|([^\[\]]*+)\]\((?=[^()\[\]:\n]*\.md\b)[^()\[\]:\n]*+\))"
)


def without_link_targets(text: str) -> str:
    """Reduce `[[Duke Varn|a hooded man]]` to its last words, and drop `![[a file]]`."""
    if "[" not in text or ("[[" not in text and "](" not in text):
        return text
    if any(sign in text for sign in "%<@"):  # joined to their neighbours, these could be notation
        return _LINK_TO_A_NOTE.sub(r"[[\1\2]]", _EMBED.sub(" ", text)).strip()
    return _LINK_TO_A_NOTE.sub(r"\1\2", _EMBED.sub("", text)).strip()


def comments_around_code(text: str) -> Iterator[Span]:
    """Yield comments as Markdown finds them: a mark in code never pairs with one outside it.

    The text is read from left to right, since a backtick in a comment opens no code either.
    """
    if "%%" not in text and "<!" not in text:
        return
    code, at = _Code(text), 0
    while sign := _SIGN.search(text, at):
        at = sign.end()
        if opener := sign["comment"]:
            if not (closer := _CLOSERS.get(opener, _DASHED_CLOSER).search(text, at)):
                raise UnclosedComment(opener, sign.start())
            at = closer.end()
            yield sign.start(), at
        elif closing := code.closing(sign):
            within = _whole_comments(text, at, closing[0])
            # Backticks that hug a comment quote it. Others may be strays on either side of it.
            if sign["fence"] or within != [(at, closing[0])]:
                yield from within
            at = closing[1]


def _whole_comments(text: str, start: int, end: int) -> list[Span]:
    found = []
    try:
        for opens, closes in comments_in(text[start:end]):
            found.append((start + opens, start + closes))
    except UnclosedComment:
        pass  # a lone mark in code is only code
    return found


class _Code:
    """An index of where code may end, so that stray backticks cost no further search."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_ends = [*(end.start() for end in re.finditer("\n", text)), len(text)]
        self._ticks: dict[str, list[int]] = defaultdict(list)
        for ticks in _TICKS.finditer(text):
            self._ticks[ticks[0]].append(ticks.start())
        self._fences: dict[str, list[int]] = defaultdict(list)
        for fence in _FENCE_END.finditer(text):
            self._fences[fence[1]].append(fence.start(1))

    def closing(self, sign: re.Match[str]) -> Span | None:
        """Find the marks that close the code which this sign opens, if it opens any."""
        marks = sign["fence"] or sign["ticks"] or ""
        starts = (self._fences if sign["fence"] else self._ticks).get(marks, [])
        if (following := bisect_right(starts, sign.end())) == len(starts):
            return None
        start, end = starts[following], starts[following] + len(marks)
        if sign["fence"]:
            return start, end
        line_end = self._line_ends[bisect_right(self._line_ends, sign.start())]
        # People type a backtick for an apostrophe, as in Tull`s.
        is_apostrophe = self._is_within_a_word(sign.start()) or self._is_within_a_word(start)
        return (start, end) if start < line_end and not is_apostrophe else None

    def _is_within_a_word(self, at: int) -> bool:
        return bool(at and re.fullmatch(r"[A-Za-z]`[A-Za-z]", self._text[at - 1 : at + 2]))
