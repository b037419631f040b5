"""What an entry's colour hints at. Themes change the colours, even within one file."""

import re
from collections import Counter
from typing import NamedTuple

from journal.importers.fantasy_grounds.launches import Launch
from journal.importers.fantasy_grounds.notices import HOUSEKEEPING, is_notice
from journal.importers.fantasy_grounds.speakers import Cast, Said

PURPLE = "660066"  # notices and whispers, in the usual themes
NARRATOR = {"261A12", "261A10"}
PLAYER = NARRATOR  # for a line with a name
NPC = "000066"  # the GM's speech as another character
SPEECH = {*NARRATOR, NPC, "000000", "FDFDFD"}


def is_green(colour: str) -> bool:
    """Every theme that was seen has a green for talk out of character."""
    if not re.fullmatch("[0-9A-F]{6}", colour):
        return False
    red, green, blue = bytes.fromhex(colour)
    return green - max(red, blue) > 0x30


class Theme(NamedTuple):
    """The colour of a launch's rolls and housekeeping, which whispers usually share."""

    notices: set[str]  # unless people mostly speak in it too
    shared_with_speech: set[str]


def theme_of(launch: Launch, cast: Cast) -> Theme:
    used, spoken = Counter[str](), Counter[str]()
    for entry in launch.entries:
        if entry.dice or HOUSEKEEPING.search(entry.text):
            used[entry.colour] += 1
        elif not is_green(entry.colour) and _is_speech(cast.said(entry.text)):
            spoken[entry.colour] += 1
    shared = _commonest(used) & _commonest(spoken) - {PURPLE}
    return Theme({PURPLE} | _commonest(used) - shared, shared)


def _is_speech(said: Said | None) -> bool:
    return said is not None and not (said.may_be_a_power or is_notice(said.words))


def _commonest(colours: Counter[str]) -> set[str]:
    return {colour for colour, _ in colours.most_common(1)}
