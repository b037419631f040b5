"""Which of a scene belongs in one character's story."""

from collections.abc import Container

from journal.engine.table.state import Seat
from journal.games.freeform.events import CharacterDied
from journal.games.freeform.kinds import PLAY, Kind, kind_of
from journal.session.replay import Moment
from projections.games.freeform.scenes import seats_in
from projections.model.scene import Scene
from projections.story.document import Telling

_AROUND = 2  # messages on either side, for what they answered and what answered them
_MOURNING = 12  # messages after their death, in which they may be only “she”
_BRIDGED = 1  # a gap of so few messages is not worth a break


def their_part(
    scene: Scene, moments: list[Moment], seat: Seat | None, telling: Telling
) -> list[list[Moment]]:
    """All of a framed scene that touches them. Of an evening, the stretches around their part."""
    told = [each for each in moments if kind_of(each.step) in (*PLAY, None)]
    theirs = [n for n, each in enumerate(told) if _touches(each, seat, telling.thread or ())]
    if scene.kind != "evening":
        rolls = (each for each in moments if kind_of(each.step) is Kind.ROLL)
        return [moments] if theirs or any(_touches(each, seat, ()) for each in rolls) else []

    def edge(place: int, way: int) -> int:
        """Narration opens or closes a stretch better than half of others' talk."""
        around = [n for far in range(1, _AROUND + 1) if 0 <= (n := place + way * far) < len(told)]
        return next((n for n in around if _narrates(told[n], telling)), [place, *around][-1])

    spans: list[list[int]] = []
    for place in theirs:
        start, end = edge(place, -1), edge(place, 1)
        if seat and _dies(told[place], seat):
            end = min(place + _MOURNING, len(told) - 1)
        if spans and start - spans[-1][1] - 1 <= _BRIDGED:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start if start > _BRIDGED else 0, end])
    first = moments[0].number
    return [moments[told[a].number - first : told[b].number - first + 1] for a, b in spans]


def _narrates(moment: Moment, telling: Telling) -> bool:
    seats = moment.after.roster.seats
    speakers = (seats[each].name for event in moment.step.events for each in seats_in(event))
    return kind_of(moment.step) is Kind.NARRATION or not telling.narrators.isdisjoint(speakers)


def _dies(moment: Moment, seat: Seat) -> bool:
    return any(isinstance(e, CharacterDied) and e.seat == seat.id for e in moment.step.events)


def _touches(moment: Moment, seat: Seat | None, thread: Container[int]) -> bool:
    present = (each for event in moment.step.events for each in seats_in(event))
    return moment.number in thread or (seat is not None and seat.id in present)
