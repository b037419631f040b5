"""A replay as a log that can be imported again."""

from msgspec.structs import replace

from journal.engine.names import GM, SPECTATOR
from journal.engine.step import Step
from journal.errors import Refused
from journal.logfile.header import Edition, Stamp
from journal.logfile.log import read_log, write_log
from journal.session.referee import Referee
from journal.session.replay import Replay

BREAK = "*The record breaks off here. What followed was lost to damage.*"


def export(replay: Replay) -> str:
    """The log up to the replay's step, holding only what its viewer may see."""
    replay.require_whole()
    steps = replay.steps[: replay.step]
    if replay.viewer is None:
        return write_log(replay.header, stamp_of(replay), steps)

    # A viewer's copy is not the session, so it has no id, and cannot be used to amend it.
    seat = replay.viewer.seat
    name = SPECTATOR if seat is None else GM if seat == GM else seat
    shown = replay.game.in_hindsight(steps)
    text = write_log(replay.header, Stamp(seen_by=name), shown)
    if replay.flags or not _is_clean(text):
        return write_log(replay.header, Stamp(as_played=True, seen_by=name), shown)
    return text


def salvaged_log(replay: Replay) -> str:
    """As `export`, but a damaged session's says where it breaks off, and imports as a new one."""
    if not replay.cut_short:
        return export(replay)
    ending = Step("", "", BREAK)
    if replay.viewer:
        steps = (*replay.steps[: replay.step], ending)
        return export(replace(replay, steps=steps, step=len(steps), cut_short=""))
    stamp = Stamp(None, Edition(replay.revision, replay.step + 1), bool(replay.flags))
    return write_log(replay.header, stamp, [*replay.steps[: replay.step], ending])


def stamp_of(replay: Replay) -> Stamp:
    return Stamp(replay.session, Edition(replay.revision, replay.step), bool(replay.flags))


def _is_clean(text: str) -> bool:
    """A breach that was secret when it was made can be plain to see once cards have turned."""
    try:
        log = read_log(text)
        referee = Referee.of(log)
        referee.take_all(log.entries)
    except Refused:
        return False
    return not referee.breaches
