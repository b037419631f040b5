"""What the program wrote, and not the table: banners at each launch, and notices during play."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from journal.importers.fantasy_grounds.launches import Entry, Launch

_BANNER = re.compile(
    r"(?:Copyright|©|\(c\)) ?(?:© ?)?\d{4}|\bfor Fantasy +Grounds\b|\btrademarks? of\b"
    r"|\bruleset (?:v\d|\(\d)|^Extension \(|^Fantasy Grounds - v|Wizards of the Coast, their"
    r"|\b(?:Decal|Extension|Theme) loaded\b"
    r"|\bv(?:ersion)? ?\d{1,4}(?:\.\d{1,4}){1,3}[a-z]?(?:\n|$| by\b)",
    re.IGNORECASE,
)
_LIKE_A_BANNER = re.compile(
    r"\b(?:[vV]\.?|[vV]ersion ) ?\d|\d\.\d+\.\d|\(LINK\)|https?://|\b(?:Extension|Theme|Decal)\b"
)
# These are always in the theme's colour for notices, and so give it away.
HOUSEKEEPING = re.compile(
    r"^'[^\n]{1,80}' (?:connected|disconnected|connection lost)"
    r"| (?:added|applied) to '[^\n]{0,80}'(?:\.|$)"
    r"|^Campaign saved|^Folder assets refreshed"
    r"|^Module exported|^\[understood by:"
    r"|^Ability \w+ set to \d|^Image (?:file|record) |^User has gone AFK|^Connection to cloud"
)
_NOTICE = re.compile(
    r"^\[[A-Z]{3,}[^\[\]\n]{0,20}\]|^\[[^\n]*\]$|^\[Translation\]|[\])] ?-> |-> \[|^/[a-z]|^-*$"
    r"|^(?:The (?:time|date) is \w|Host \(\d|UI Scale changed|Usage: /|SLASH COMMANDS)"
    r"|^(?:Distributed|Awarded|No items) [^\n]{0,40}the Party|^\(POLL\)"
    r"|^(?:Party t|T)aking (?:a )?(?:short|long|overnight) rest\.$"
)
_EVERY_LAUNCH = 3  # what opens this many, even one where nothing else happens, is a banner


def is_notice(text: str) -> bool:
    return bool(HOUSEKEEPING.search(text) or _NOTICE.search(text))


def banners_in(launches: Sequence[Launch]) -> set[str]:
    """Their texts, since reloading a ruleset repeats them in the middle of a launch."""
    openings = [[each.text for each in _opening(launch)] for launch in launches]
    repeats = Counter(text for opening in openings for text in set(opening))
    banners = {each.text for launch in launches for each in launch.entries if _is_banner(each)}
    for launch, opening in zip(launches, openings, strict=True):
        if len(opening) == len(launch.entries):
            banners.update(text for text in opening if repeats[text] >= _EVERY_LAUNCH)
    for opening in openings:
        last = max((n for n, text in enumerate(opening) if text in banners), default=-1)
        banners.update(opening[: last + 1])
        banners.update(filter(_LIKE_A_BANNER.search, opening))
    return banners


def _is_banner(entry: Entry) -> bool:
    found = _BANNER.search(entry.text)
    return bool(found and ": " not in entry.text[: found.start()].partition("\n")[0][:40])


def _opening(launch: Launch) -> Iterator[Entry]:
    """Until someone joins, rolls or speaks, or the ruleset is reloaded."""
    for index, entry in enumerate(launch.entries):
        is_reloaded = index > 0 and entry.text == launch.entries[0].text
        speaks = ": " in entry.text[:40] and not _LIKE_A_BANNER.search(entry.text)
        if entry.dice or is_reloaded or HOUSEKEEPING.search(entry.text):
            return
        if speaks and not _BANNER.search(entry.text):
            return
        yield entry
