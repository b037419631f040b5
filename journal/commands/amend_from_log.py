"""A proposal from an edited copy of a log, which may be older than its session."""

from collections.abc import Sequence

from journal.advice import advise
from journal.commands.amend_steps import Proposal, ProposedStep, entry_of, named
from journal.errors import Conflict, Problem, refusal
from journal.logfile.alignment import align, is_rewording
from journal.logfile.asides import is_gap
from journal.logfile.header import Edition, Header
from journal.logfile.log import Entry, Log
from journal.session.aggregate import Session
from journal.session.purged import predates_a_purge, purged_steps
from journal.session.replay import Replay


def _stale(cause: str) -> Conflict:
    advice = advise("stale_copy")
    return Conflict(f"{cause}. {advice.text}").with_advice(advice)


def from_log(session: Session, log: Log, *, force: bool) -> Proposal:
    latest = session.latest
    _check_it_is_this_session(session, log, force=force)
    if not force and _would_undo_a_purge(session, log):
        raise _stale("This copy may hold a passage that has since been purged")
    warnings = list(log.warnings)
    if not force and (copy := log.stamp.exported_at) and log.stamp.id == session.id:
        wanted = _aligned_as_a_copy(session, copy, log.entries)
        _check_no_amendment_is_undone(session, copy, log.header, wanted)
        wanted, kept = _keeping_later_moves(session, copy, wanted)
        if kept:
            message = f"kept what was recorded since this copy was exported: {named(latest, kept)}"
            warnings.append(Problem(None, "LOG", message))
    else:
        wanted = _aligned(latest, log.entries, range(len(latest.steps)))
        if not force:
            _check_no_later_move_is_dropped(session, wanted)
    # A flagged session's export says "as played" of its old flags, which is no leave for new ones.
    return Proposal(
        log.header, wanted, log.errors, warnings, log.stamp.as_played and not latest.flags
    )


def _aligned(latest: Replay, entries: Sequence[Entry], among: Sequence[int]) -> list[ProposedStep]:
    origins, moved = align([latest.steps[i].text for i in among], [e.text for e in entries])
    return [
        ProposedStep(entry, None if origin is None else among[origin], index in moved)
        for index, (entry, origin) in enumerate(zip(entries, origins, strict=True))
    ]


def _aligned_as_a_copy(session: Session, copy: Edition, entries: list[Entry]) -> list[ProposedStep]:
    """Only what was typed at the copy's end can be a step recorded since, however alike."""
    latest, known = session.latest, _known_to(session, copy)
    since = (session.live | {step.id for step in session.replay(copy.revision).steps}) - known
    wanted = _aligned(latest, entries, [i for i, s in enumerate(latest.steps) if s.id not in since])
    while wanted and ((last := wanted[-1].origin) is None or latest.steps[last].id not in known):
        wanted.pop()
    reached = max((each.origin for each in wanted if each.origin is not None), default=-1)
    later = [i for i, step in enumerate(latest.steps) if i > reached and step.id not in known]
    return wanted + _aligned(latest, entries[len(wanted) :], later)


def _known_to(session: Session, copy: Edition) -> set[str]:
    return {step.id for step in session.replay(copy.revision).steps[: copy.steps]}


def _check_it_is_this_session(session: Session, log: Log, *, force: bool) -> None:
    if log.stamp.seen_by:
        raise refusal(f"this copy holds only what {log.stamp.seen_by} saw; export the whole log")
    if log.header.game != session.latest.header.game:
        raise refusal(f"this session is a game of {session.latest.header.game}, and must stay one")
    if log.stamp.id not in (None, session.id) and not force:
        raise Conflict(f"This log is a copy of another session, {log.stamp.id}; amend that one")


def _would_undo_a_purge(session: Session, log: Log) -> bool:
    """A log that does not say when it was exported must show the gaps."""
    if log.stamp.exported_at and log.stamp.id == session.id:
        return predates_a_purge(session, *log.stamp.exported_at)
    purged = purged_steps(session)
    gaps = sum(step.id in purged and is_gap(step.words) for step in session.latest.steps)
    return gaps > 0 and gaps > sum(is_gap(entry.words) for entry in log.entries)


def _check_no_amendment_is_undone(
    session: Session, copy: Edition, header: Header, wanted: list[ProposedStep]
) -> None:
    latest = session.latest
    if copy.revision == latest.revision:
        return
    base = session.replay(copy.revision)
    amended = set().union(*(each.step_ids for each in session.amendments[copy.revision :]))
    was = {step.id: step.text for step in base.steps}
    now = {step.id for step in latest.steps}
    saying = {each.origin: None if each.moved else each.entry.text for each in wanted}
    # Of a step and its inserted twin, the copy may have been matched with either.
    dropped = {s.text for i, s in enumerate(latest.steps) if i not in saying and s.id in was}
    undone = [
        index
        for index, step in enumerate(latest.steps)
        if step.id in amended
        and (saying.get(index) != step.text or step.text in dropped)
        # A step that was only decided again has no words of the amender's to lose.
        and (step.text != was.get(step.id) or saying.get(index, "") is None)
    ]
    removed = {text for step_id, text in was.items() if step_id not in now}
    revived = any(
        entry.text in removed and (origin is None or entry.text != latest.steps[origin].text)
        for entry, origin, _ in wanted
    )
    if undone or revived or header != latest.header != base.header:
        what = named(latest, undone) if undone else "a removed step" if revived else "the header"
        raise _stale(f"This copy is stale, and would undo a later amendment to {what}")


def _keeping_later_moves(
    session: Session, copy: Edition, wanted: list[ProposedStep]
) -> tuple[list[ProposedStep], list[int]]:
    """With the steps recorded since the copy was made, unless it has them already."""
    latest = session.latest
    known = _known_to(session, copy)
    later = {index for index, step in enumerate(latest.steps) if step.id not in known}
    merged = [
        ProposedStep(each.entry, None)
        if each.origin in later and each.entry.text != latest.steps[each.origin].text
        else each
        for each in wanted
    ]
    kept = sorted(later - {each.origin for each in merged})
    waiting, result = kept[::-1], []
    for each in merged:
        while waiting and each.origin is not None and not each.moved and waiting[-1] < each.origin:
            index = waiting.pop()
            result.append(ProposedStep(entry_of(latest.steps[index], each.entry.line), index))
        result.append(each)
    line = result[-1].entry.line if result else 1
    return result + [
        ProposedStep(entry_of(latest.steps[i], line), i) for i in reversed(waiting)
    ], kept


def _check_no_later_move_is_dropped(session: Session, wanted: list[ProposedStep]) -> None:
    """A log that was never exported cannot show whether it knew of the moves recorded live."""
    latest = session.latest
    reached = -1
    for entry, origin, _ in wanted:
        if origin is not None and is_rewording(entry.text, latest.steps[origin].text):
            # A line that comes twice shows only that the log got as far as the first.
            twins = (i for i in range(reached + 1, origin) if latest.steps[i].text == entry.text)
            reached = max(reached, next(twins, origin))
    dropped = [
        i for i in range(reached + 1, len(latest.steps)) if latest.steps[i].id in session.live
    ]
    if dropped:
        raise _stale(f"This log would drop what was recorded last: {named(latest, dropped)}")
