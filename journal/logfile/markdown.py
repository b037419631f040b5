"""Where a Markdown editor shows a text otherwise than our notation reads it: code and links."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from journal.logfile.asides import Span, UnclosedComment, comments
from journal.patterns import lazy_pattern

_SIGN = lazy_pattern(
    r"\\[\\%<`]|(?P<comment>%%|<!--|<![—–])"
    r"|^[ \t>]*+(?:[-*+] |\d{1,9}[.)] )?(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)|(?P<ticks>`++)",
    re.MULTILINE,
)
_CLOSERS = {"%%": lazy_pattern("%%"), "<!--": lazy_pattern("-->")}
_DASHED_CLOSER = lazy_pattern("-->|[—–]>")
_FENCE_END = lazy_pattern(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)
_TICKS = lazy_pattern(r"`++")
_EMBED = lazy_pattern(r" ?(?<!\\)!\[(?:\[[^\[\]]*+\]\]|[^\[\]]*+\]\([^()\[\]:\n]*+\))")
_LINK_TO_A_NOTE = lazy_pattern(
    r"(?<!\\)\[(?:\[[^\[\]|]*+\|([^\[\]]*+)\]\]"
    r"|([^\[\]]*+)\]\((?=[^()\[\]:\n]*\.md\b)[^()\[\]:\n]*+\))"
)


def without_link_targets(text: str) -> str:
    """`[[Duke Varn|a hooded man]]` shows only its last words, and `![[a file]]` not its name."""
    if "[[" not in text and "](" not in text:
        return text
    if any(sign in text for sign in "%<@"):  # joined to their neighbours, these could be notation
        return _LINK_TO_A_NOTE.sub(r"[[\1\2]]", _EMBED.sub(" ", text)).strip()
    return _LINK_TO_A_NOTE.sub(r"\1\2", _EMBED.sub("", text)).strip()


def comments_around_code(text: str) -> Iterator[Span]:
    """Comments, where a mark in code never pairs with one outside it.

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
        for opens, closes in comments(text[start:end]):
            found.append((start + opens, start + closes))
    except UnclosedComment:
        pass  # a lone mark in code is only code
    return found


class _Code:
    """Where code may end, listed once so that stray backticks cost no further search."""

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
        """The marks that close the code which this sign opens, if it opens any."""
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
