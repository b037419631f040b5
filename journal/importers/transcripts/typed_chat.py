"""What was typed during a meeting, as in Zoom's `chat.txt`."""

import re

from journal.importers.transcripts.cues import Cue, seconds

_TIME = re.compile(r"(?:\d{4}-\d\d-\d\d )?(\d\d:\d\d:\d\d)(?=\s)")
# A cloud recording sets the name off with tabs, and a saved chat says whom it is from.
_SENDER = re.compile(r"\t([^\t]{1,200}):(?:\t|\s*$)|\s{1,3}(From\s.{1,200}?)\s?:(?:\s|$)")


def read(text: str) -> list[Cue] | None:
    """Only a line with a time names a sender. `None` unless every such line does."""
    messages: list[tuple[float, str, list[str]]] = []
    for line in filter(str.strip, text.split("\n")):
        if time := _TIME.match(line):
            if not (sender := _SENDER.match(line, time.end())):
                return None
            messages.append((seconds(time[1]), sender[1] or sender[2], [line[sender.end() :]]))
        elif messages:
            messages[-1][2].append(line)
        else:
            return None
    return [
        Cue("\n".join(map(str.strip, lines)).strip(), start, speaker=name)
        for start, name, lines in messages
    ]
