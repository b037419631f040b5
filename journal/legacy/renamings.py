"""What the amendments of formats 1 and 2 renamed, found by playing each of them again."""

from collections.abc import Iterator, Sequence

from journal.engine.decider import Event
from journal.logfile.header import Header
from journal.session.events import Renaming
from journal.session.renamings import renaming_between
from journal.session.replay import Replay
from journal.session.step_order import StepOrder
from journal.store.codec import Record


def inferred_renamings(
    header: Header, records: Sequence[Record[Event]], amendments: Sequence[slice]
) -> Iterator[Renaming]:
    """One for each amendment, which is given as its place among the records."""
    order, folded, replay = StepOrder(header), 0, Replay.empty("", header)

    def replay_up_to(end: int) -> Replay:
        nonlocal folded, replay
        order.fold(records[folded:end])
        if order.header != replay.header:
            replay = Replay.empty("", order.header)
        folded, replay = end, replay.revised(0, 0, list(order))
        return replay

    for amendment in amendments:
        yield renaming_between(replay_up_to(amendment.start), replay_up_to(amendment.stop))
