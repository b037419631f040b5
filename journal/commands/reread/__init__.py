"""Reading a stored export again with today's reader, as one amendment a session."""

from dataclasses import dataclass, replace
from functools import partial

from journal.commands.amend import Amended, Signature, amend
from journal.commands.amend_steps import Proposal
from journal.commands.conditions import Conditions
from journal.commands.reread.authorship import REREAD, Authorship
from journal.commands.reread.proposal import Rewriter
from journal.commands.reread.running_order import arranged
from journal.errors import Problem, Refused, refusal
from journal.games import GAMES
from journal.importers import dates
from journal.importers.chat.already_imported import Overlap, message_key
from journal.importers.chat.message import Chat
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.split_sessions import UNREVIEWED
from journal.logfile.reader import Log
from journal.maintenance.copies import what_ifs_of
from journal.session.aggregate import Session
from journal.session.repository import Sessions

_NOT_AN_EXPORT = (
    "only a chat export can be read again. To change a stored log, note or transcript, "
    "export its session, edit that, and amend it"
)
_NOT_STORED = (
    "no session holds any message of this file, so it cannot be read again. "
    "Import it first, or reinstate its session if that was withdrawn"
)


@dataclass(frozen=True)
class Reread:
    """An amendment for each session that holds the file. `warnings` are the reader's."""

    amendments: list[Amended]
    warnings: list[Problem]


def reread(
    sessions: Sessions,
    chat: Log | Chat,
    options: ChatOptions,
    *,
    author: str,
    as_played: bool,
    dry_run: bool,
) -> Reread:
    """One that is cut short between sessions can be run again."""
    if isinstance(chat, Log) or chat.is_document:
        raise refusal(_NOT_AN_EXPORT, None, "CHAT")
    chat = dates.by_archive(sessions, chat, options)
    overlap = _overlap(sessions, chat, options)
    messages = {message_key(chat, each.id): each for each in chat.messages}
    holders = overlap.sessions
    for key in overlap.purged - overlap.seen:  # it was left out on purpose
        del messages[key]
    stored = [Authorship(each) for each in holders]
    signature, amendments = Signature(author, REREAD, "importer"), []
    for session, authorship, blocks in zip(
        holders, stored, arranged(stored, messages), strict=True
    ):
        rewriter = Rewriter(chat, options, authorship, blocks)
        proposal = rewriter.proposal()
        try:
            amended = amend(
                sessions,
                session,
                partial(_as_it_is, proposal),
                signature,
                Conditions(expected=(authorship.latest.edition,)),
                as_played=as_played,
                dry_run=dry_run,
            )
        except Refused as error:
            raise _in_the_way(error, proposal) from None
        # Reminders about how a log was typed do not apply to a chat.
        warnings = [each for each in amended.warnings if each.rule != "LOG"]
        if rewriter.has_hidden and (what_ifs := what_ifs_of(sessions, session.id)):
            message = f"these what-ifs may still show what is now hidden: {', '.join(what_ifs)}"
            warnings.append(Problem(None, "SECRET", message))
        amendments.append(replace(amended, warnings=warnings))
    return Reread(amendments, _still_true(chat.warnings, amendments))


def _still_true(warnings: list[Problem], amendments: list[Amended]) -> list[Problem]:
    """A reader asks for a review without knowing that it has been done."""
    waiting = any(step.words == UNREVIEWED for each in amendments for step in each.after.steps)
    return [each for each in warnings if waiting or "tuonela review" not in each.message]


def _overlap(sessions: Sessions, chat: Chat, options: ChatOptions) -> Overlap:
    for game in [options.game] if options.names_game else sorted(GAMES, key=options.game.__ne__):
        overlap = Overlap.find(sessions, chat, replace(options, game=game))
        if any(message_key(chat, message.id) in overlap.seen for message in chat.messages):
            return overlap
    raise refusal(_NOT_STORED, None, "CHAT")


def _as_it_is(proposal: Proposal, _: Session) -> Proposal:
    return proposal


def _in_the_way(error: Refused, proposal: Proposal) -> Refused:
    """The archivist has no lines to look at, so quote the steps."""
    texts = {each.entry.line: each.entry.text for each in proposal.steps}
    problems = [
        Problem(None, each.rule, f"“{texts[each.line][:60]}” would not fit: {each.message}")
        if each.line in texts
        else each
        for each in error.problems
    ]
    return Refused(problems, f"Amend that step, then read the file again. {error.hint}".strip())
