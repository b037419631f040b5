"""What was typed during a meeting, as in Zoom's `chat.txt`. Only what went to all is public."""

import re
from collections import Counter
from typing import NamedTuple

from journal.games.freeform.kinds import Kind
from journal.importers.transcripts.cues import Cue, seconds

_TIME = re.compile(r"(?:\d{4}-\d\d-\d\d )?(\d\d:\d\d:\d\d)(?=\s)")
# A cloud recording sets the sender off with tabs, and a saved chat says from whom and to whom.
_RECORDED = re.compile(r"\t([^\t ][^\t]{0,200}):(?:\t|\s*$)")
_ADDRESS = re.compile(r"\s{1,3}(\S.{1,300}?)\s?(?::(?:\s|$)|：)")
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
_REMARK = re.compile(r"[(（][^()（）]*[)）]$")


class _Post(NamedTuple):
    start: float
    address: str
    lines: list[str]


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
    for line in lines:
        if not (time := _TIME.match(line)):
            (posts[-1].lines if posts else heading).append(line)
        elif found := sender.match(line, time.end()):
            posts.append(_Post(seconds(time[1]), found[1], [line[found.end() :]]))
        else:
            posts.append(_Post(seconds(time[1]), "", [line[time.end() :]]))
    return (
        (heading, posts) if 2 * sum(bool(post.address) for post in posts) > len(posts) else ([], [])
    )


def _senders(posts: list[_Post]) -> list[tuple[str, bool]] | None:
    """Who sent each post, and whether in private."""
    if not (prepositions := _prepositions(posts)):
        return None
    pairs = [_parted(post.address, *prepositions) for post in posts]
    everyone = _name_for_everyone(pairs)
    return [
        (sender, not (to == everyone or _EVERYONE.fullmatch(to)) if to else not sender)
        for sender, to in pairs
    ]


def _prepositions(posts: list[_Post]) -> tuple[str, set[str]] | None:
    """The words for "from" and "to". In any language, they are the two that every post has."""
    addresses = [post.address.casefold().split() for post in posts if post.address]
    if not addresses:
        return None
    opener = Counter(words[0] for words in addresses).most_common(1)[0][0]
    opened = [words for words in addresses if words[0] == opener]
    if 2 * len(opened) <= len(addresses):
        return None
    # "Van" and "De" start names too, so they need a recipient.
    known = _PREPOSITIONS.get(opener, set())
    if opener == "from" or any(known.intersection(words[2:-1]) for words in opened):
        return opener, known
    are_indented = all(line[:1] in "\t" for post in posts if post.address for line in post.lines)
    shared = set.intersection(*(set(words[2:-1]) for words in opened))
    joiner = next((word for word in opened[0][2:] if word in shared), None)
    return (opener, {joiner}) if joiner and are_indented else None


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


def _name_for_everyone(pairs: list[tuple[str, str]]) -> str | None:
    """In a language that we do not know, it is the one recipient of several who never writes."""
    if any(not to or _EVERYONE.fullmatch(to) for _, to in pairs):
        return None
    senders = {sender for sender, _ in pairs}
    heard = Counter(to for _, to in set(pairs) if to not in senders and not _REMARK.search(to))
    return next((to for to, count in heard.items() if count > 1 and len(heard) == 1), None)
