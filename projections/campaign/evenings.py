"""The evenings of a scope: their order, their names, who took part, and choosing some of them."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from journal.engine.names import fold, suggestion
from journal.errors import refusal
from projections.campaign.cast import Identities, Identity
from projections.indexes.summary import SessionSummary
from projections.model.evenings import by_day, day_of, in_brief
from projections.model.text import excerpt
from projections.story.turns import plain

# What an import calls a chat that has no name, and what people call files but not chapters.
_UNNAMED_CHAT = re.compile(
    r" chat(?:, [\d-]{10})?$|^Untitled$|^Zoom recording$|\(from [\d-]{10}\)$"
)
_FILE_NAME = re.compile(r"_|\d{6}|\d{4}[-. ]\d\d[-. ]\d\d$|\.[a-z]{2,4}$|^[a-z]*[-\d][-\da-z]*$")
_CODE = re.compile(r"(?:[A-Za-z]{0,2}\d+[ .-]?){2,6}")  # such as “C2 26” or “S01E04”
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_OR_MONTH = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?")
_NUMBERS = re.compile(r"(\d{0,9})\s*[-–]\s*(\d{0,9})")


def is_a_title(title: str) -> bool:
    """Whether a title could head a chapter. The name of a file or a chat program could not."""
    return not (_UNNAMED_CHAT.search(title) or _FILE_NAME.search(title) or _CODE.fullmatch(title))


def is_a_name(title: str) -> bool:
    """Whether a session's title says more than its date or its file's name would."""
    return is_a_title(title) and not _DAY.search(title)


@dataclass(eq=False)
class SessionEvening:
    """What one session holds of one evening. Sessions of one date share the evening's number."""

    summary: SessionSummary
    steps: range
    played: str | None
    is_whole_session: bool
    number: int = 0

    @property
    def session(self) -> str:
        return self.summary.session

    @property
    def day(self) -> str | None:
        return self.played and day_of(self.played)

    @property
    def name(self) -> str:
        """Its session's title if that is a real one and has no other evening, or else its day."""
        is_titled = self.is_whole_session and is_a_name(self.summary.title)
        return self.summary.title if is_titled or not self.day else self.day

    @cached_property
    def scene_titles(self) -> list[str]:
        own = (s for s in self.summary.scenes if s.kind != "evening" and s.step in self.steps)
        return list(dict.fromkeys(excerpt(plain(scene.title)) for scene in own if scene.title))

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.day))))


class Evenings(Sequence[SessionEvening]):
    """Each session's evenings as they were played: another session may fall between a chat's."""

    def __init__(self, summaries: Sequence[SessionSummary]) -> None:
        self._of_session = {summary.session: _evenings_in(summary) for summary in summaries}
        self._in_order = list(_as_played(list(self._of_session.values())))
        self._places = {evening: place for place, evening in enumerate(self._in_order)}
        number, played = 0, None
        for evening in self._in_order:
            number += not played or evening.played != played
            evening.number, played = number, evening.played

    def __len__(self) -> int:
        return len(self._in_order)

    def __getitem__(self, place: int) -> SessionEvening:  # type: ignore[override]
        return self._in_order[place]

    @cached_property
    def in_brief(self) -> str:
        return in_brief([evening.played for evening in self])

    def of(self, session: str) -> list[SessionEvening]:
        return self._of_session[session]

    def at(self, session: str, step: int) -> SessionEvening:
        own = self._of_session[session]
        return own[max(bisect_right(own, step, key=lambda evening: evening.steps.start) - 1, 0)]

    def place(self, session: str, step: int) -> int:
        """Return a key that sorts steps by their evenings."""
        return self._places[self.at(session, step)]

    def turns(self, who: Identity, identities: Identities) -> Counter[SessionEvening]:
        """Count someone's turns and rolls on each evening, under any name or through a player."""
        runs: list[tuple[str, str, range]] = [*identities.turns_as(who)]
        for session, names in who.names.items():
            if own := self._of_session.get(session):
                runs += ((session, name, range(1, own[-1].steps.stop)) for name in names)
        counts: Counter[SessionEvening] = Counter()
        for session, name, run in runs:
            for evening in self._of_session.get(session, ()):
                if presence := evening.summary.presence.get(name):
                    start = max(run.start, evening.steps.start)
                    stop = max(min(run.stop, evening.steps.stop), start)
                    for steps in (presence.steps, [roll.step for roll in presence.rolls]):
                        counts[evening] += bisect_left(steps, stop) - bisect_left(steps, start)
        return +counts

    def chosen(self, wanted: str) -> list[SessionEvening]:
        """Find an evening by its number, date or name, or those of a range such as `3..7`."""
        wanted = wanted.strip()
        is_one = ".." not in wanted or any(wanted == own.summary.title for own in self)
        if is_one and (found := self._called(wanted)):
            return found
        first, dots, last = (part.strip() for part in wanted.partition(".."))
        if not dots and (numbers := _NUMBERS.fullmatch(wanted)) and not _is_a_date(wanted):
            first, last = numbers.groups()
        elif not dots:
            raise self._no_such(wanted)
        start = self._places[self._from_or_to(first, is_first=True)[0]] if first else 0
        stop = self._places[self._from_or_to(last, is_first=False)[-1]] + 1 if last else len(self)
        if stop <= start:
            raise refusal(f"there is no evening from “{first}” to “{last}”", None, "INPUT")
        return self._in_order[start:stop]

    def _called(self, wanted: str) -> list[SessionEvening]:
        if wanted.isdecimal() and len(wanted) < 10 and 0 < int(wanted) <= self[-1].number:
            return [evening for evening in self if evening.number == int(wanted)]
        if _is_a_date(wanted) and (on := [s for s in self if (s.played or "").startswith(wanted)]):
            return on
        return self._by_name.get(fold(wanted), [])

    def _from_or_to(self, wanted: str, *, is_first: bool) -> list[SessionEvening]:
        """Find the evenings at one end of a range. Nobody need have played on its very date."""
        found = self._called(wanted)
        if not found and _is_a_date(wanted):
            found = [s for s in self if s.played and (s.played > wanted) == is_first]
        if not found:
            raise self._no_such(wanted)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[SessionEvening]]:
        found = defaultdict(list)
        for evening in self:
            for name in {evening.summary.title, evening.name, evening.day or evening.name}:
                found[fold(name)].append(evening)
        return dict(found)

    def _no_such(self, wanted: str) -> Exception:
        names = [evening.name for evening in self]
        hint = suggestion(wanted, names) or f"; the record has {self.in_brief}"
        return refusal(f"there is no evening “{wanted}”{hint}", None, "INPUT")


def _is_a_date(text: str) -> bool:
    return bool(_DAY_OR_MONTH.fullmatch(text))


def _evenings_in(summary: SessionSummary) -> list[SessionEvening]:
    own = by_day(summary.evenings)
    spans = pairwise([*(evening.step for evening in own), summary.step + 1])
    return [
        SessionEvening(summary, range(*span), evening.played, is_whole_session=len(own) == 1)
        for evening, span in zip(own, spans, strict=True)
    ]


def _as_played(sessions: list[list[SessionEvening]]) -> Iterator[SessionEvening]:
    """Keep the order in which the sessions begin, and fit their later evenings in by date."""
    waiting: list[tuple[str, SessionEvening]] = []
    for first, *later in sessions:
        while waiting and waiting[0][0] <= (first.played or "~"):
            yield waiting.pop(0)[1]
        yield first
        latest = first.played or ""
        for evening in later:
            latest = max(latest, evening.played or "")  # a mistyped date reorders no session
            insort(waiting, (latest, evening), key=lambda pair: pair[0])
    yield from (evening for _, evening in waiting)
