"""A post's words, fit for a book. Links, pings and custom emoji stay in the replay, as asides."""

import re
from collections.abc import Callable, Iterable, Mapping

from journal.importers.parsing.timestamps import from_milliseconds
from journal.logfile import asides

LINK = re.compile(r"https?://(?:[^\s<>()*|]|\([^\s<>()]{0,100}\)){1,2000}(?<![.,;:!?\"'”_~])")

_RAW_MENTION = re.compile(r"<@!?(\d+)>")
_RAW_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_RAW_TIME = re.compile(r"<t:(\d{1,10})(?::[a-zA-Z])?>")
_MASKED_LINK = re.compile(rf"\[([^\[\]\n]{{1,300}})\]\(<?({LINK.pattern})>?\)")
_FENCE = re.compile(r"\n?```(?:[a-z]{1,12}(?=\n))?\n?")
_HEADING = re.compile(r"^#{1,3} (.+)", re.MULTILINE)
_MARGIN = re.compile(r"^(?:>>> |> |>$|-# )", re.MULTILINE)
_LITTER = (
    rf"<{LINK.pattern}>|{LINK.pattern}|<(?:#|@&)\d+>|@(?:everyone|here|\d{{15,20}})\b"
    r"|(?<!\w):[A-Za-z_]\w{1,31}:(?!\w)"
)
# The marks around it are taken too, since emphasis that ends in a space is not emphasis.
_MARKED_LITTER = re.compile(
    rf"(?:(?<!\S)([*_~|]{{1,4}}))?((?:{_LITTER})(?: ?(?:{_LITTER}))*+)(?(1) ?)([*_~|)\"”]{{0,4}})"
)
_ANY_MARK = re.compile("[`#<>@:]")  # each pattern above needs one of these
_SENTENCE_END = tuple('.!?…*_"”)|')
_MOST_MENTIONS = 100


def readable(text: str, names: Mapping[str, str]) -> str:
    """With Markdown off, an export has codes for people, emoji and times. `names` is by id."""
    if "<" not in text:
        return text
    text = _RAW_MENTION.sub(lambda found: f"@{names.get(found[1], found[1])}", text)
    return _RAW_TIME.sub(_as_time, _RAW_EMOJI.sub(r"\1", text))


def _as_time(found: re.Match[str]) -> str:
    time = from_milliseconds(int(found[1]) * 1000)
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else found[0]


def aside(text: str) -> str:
    """Each line on its own, which is how far an aside in a chat can run."""
    lines = (re.sub(r"([()])\1+", r"\1", line).strip() for line in text.split("\n"))
    return "\n".join(f"(({line}))" for line in lines if line)


def is_plain(text: str) -> bool:
    """Whether it has no code, mark or aside, as most posts have not."""
    return not _ANY_MARK.search(text) and "((" not in text


def for_the_book(text: str, mentioned: Iterable[str]) -> str:
    if not _ANY_MARK.search(text):
        return text.strip()
    text = _MARGIN.sub("", _FENCE.sub("\n", text))
    text = _HEADING.sub(lambda found: f"**{found[1].replace('**', '').strip()}**", text)
    names = sorted(set(mentioned), key=len, reverse=True)[:_MOST_MENTIONS]
    known = "".join(f"{re.escape(name)}(?!\\w)|" for name in names if name)
    mention = re.compile(rf"(?<![\w/])@({known}\w(?:[\w.]{{0,31}}\w)?)")
    lines = (_tidied(line, mention) for line in text.split("\n"))
    return "\n".join(lines).strip()


def _tidied(line: str, mention: re.Pattern[str]) -> str:
    line = _outside_asides(line, lambda text: _without_litter(_MASKED_LINK.sub(r"\1 \2", text)))
    if "@" not in line:
        return line
    at = _pings(line, mention)
    return _outside_asides(line[:at], lambda text: mention.sub(r"\1", text)) + aside(line[at:])


def _outside_asides(line: str, change: Callable[[str], str]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in asides.talk(line):
        pieces += change(line[at:start]), line[start:end]
        at = end
    return "".join([*pieces, change(line[at:])])


def _without_litter(text: str) -> str:
    pieces: list[str] = []
    at = 0
    for found in _MARKED_LITTER.finditer(text):
        before, (opening, litter, closing) = text[at : found.start()], found.groups("")
        if opening and closing:
            pieces += before, aside(found[0])
        elif closing:
            pieces += before.rstrip(), closing, " ", aside(litter)
        else:
            pieces += before, aside(litter), " " * bool(opening), opening
        at = found.end()
    return "".join([*pieces, text[at:]])


def _pings(line: str, mention: re.Pattern[str]) -> int:
    """Where the mentions start that follow the last sentence, and only call people to read it."""
    at = len(line)
    for found in reversed(list(mention.finditer(line))):
        if line[found.end() : at].strip(" ,"):
            break
        at = found.start()
    before = line[:at].rstrip()
    return at if not before or before.endswith(_SENTENCE_END) else len(line)
