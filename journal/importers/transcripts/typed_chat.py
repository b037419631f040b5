"""What was typed during a meeting, as in Zoom's `chat.txt`. Only what went to all is public."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from journal.games.freeform.kinds import Kind
from journal.importers.transcripts.cues import Cue, seconds

_TIME = re.compile(r"(?:\d{4}-\d\d-\d\d )?(\d\d:\d\d:\d\d)(?=\s)")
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
    is_zooms: bool = False  # it is laid out as Zoom saves a post, whatever its language


def read(text: str) -> list[Cue] | None:
    """Only a line with a time names a sender. `None` if this is no meeting's chat."""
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
    """The lines before the first post, and the posts. A timed line with no sender has none."""
    heading: list[str] = []
    posts: list[_Post] = []
    for line, below in pairwise([*lines, ""]):
        if not (time := _TIME.match(line)):
            (posts[-1].lines if posts else heading).append(line)
        elif found := sender.match(line, time.end()):
            words = line[found.end() :].strip()
            is_zooms = line.startswith("\t ", time.end()) or (not words and below.startswith("\t"))
            posts.append(_Post(seconds(time[1]), found[1], [words], is_zooms))
        else:
            posts.append(_Post(seconds(time[1]), "", [line[time.end() :]]))
    return (
        (heading, posts) if 2 * sum(bool(post.address) for post in posts) > len(posts) else ([], [])
    )


def _senders(posts: list[_Post]) -> list[tuple[str, bool]] | None:
    """Who sent each post, and whether in private."""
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
    """The sender and the recipient. Early versions name no recipient for a public post."""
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
    """Public posts have the same words around each name, and a private one ends with a remark."""
    addresses = {post.address for post in posts if post.address}
    public = [address.split() for address in sorted(addresses) if not _REMARK.search(address)]
    if not addresses or not all(post.is_zooms for post in posts if post.address):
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
    """One that we know, or else the only recipient of several people who never writes."""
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
