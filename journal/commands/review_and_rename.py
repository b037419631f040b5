"""Amendments that an imported chat often needs."""

from msgspec.structs import replace

from journal.commands.amend_steps import Edit, Proposal, ProposedStep, entry_of, from_edits
from journal.engine.names import fold, suggestion
from journal.errors import Conflict, NotFound
from journal.importers.chat.escaping import as_name
from journal.importers.chat.split_sessions import UNREVIEWED
from journal.logfile.entries import Entry
from journal.session.aggregate import Session


def reviewing(session: Session) -> Proposal:
    """Put on the record what was kept off it only because its export could not mark secrets."""
    steps = enumerate(session.latest.steps, 1)
    if not (edits := [Edit(step=n, remove=True) for n, step in steps if step.words == UNREVIEWED]):
        raise Conflict("Nothing in this session is waiting for review")
    return from_edits(session.latest, edits)


def renaming(old: str, new: str, session: Session) -> Proposal:
    """Give a speaker another name. If someone has that name already, the two become one."""
    latest, game = session.latest, session.latest.game
    roster = latest.table.roster
    if game.has_seats:
        raise Conflict("Only a freeform session's speakers can be renamed; amend the log instead")
    if not roster.find(old):
        raise NotFound(
            f"Nobody in this session is called “{old}”{suggestion(old, roster.people.values())}"
        )
    steps = []
    for number, step, before, _ in latest.moments():
        entry = entry_of(step, 0)
        if move := game.whole_move(step, before):
            named = (
                key
                for key in ("by", "to", "name", "player")
                if fold(getattr(move, key, "") or "") == fold(old)
            )
            if changes := dict.fromkeys(named, as_name(new)):
                entry = Entry.of(game, replace(move, **changes), step.words)
        steps.append(ProposedStep(entry, number - 1))
    return Proposal(latest.header, steps, beside=[*range(1, len(steps) + 1)]).in_full(latest)
