"""A session as a fresh import would write it, around all that is the archivist's."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace as replace_field
from datetime import date

from msgspec.structs import replace

from journal.commands.amend_steps import Proposal, ProposedStep, entry_of
from journal.commands.reread import secrets
from journal.commands.reread.authorship import Authorship
from journal.commands.reread.running_order import Block
from journal.commands.reread.speakers import Retranscriber
from journal.engine.step import Step
from journal.engine.table.events import RecordSwitched
from journal.errors import Problem
from journal.games.freeform.events import DiceRolled
from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.split_sessions import NO_TALK, UNREVIEWED, evenings
from journal.importers.chat.to_freeform import Transcriber
from journal.importers.chat.to_game_moves import PlayedTranscriber
from journal.logfile.entries import Entry
from journal.logfile.header import Header
from journal.session.referee import Referee


class Rewriter:
    def __init__(
        self, chat: Chat, options: ChatOptions, authorship: Authorship, blocks: list[Block]
    ) -> None:
        latest = self._latest = authorship.latest
        self._chat, self._authorship = chat, authorship
        self._talk = NO_TALK not in latest.header.extra
        self._blocks = list(_in_their_zone(blocks)) if not options.zone else blocks
        self._transcriber: Transcriber = (
            PlayedTranscriber(chat, replace_field(options, game=latest.header.game), {})
            if latest.game.has_seats
            else Retranscriber(chat, options, authorship, blocks)
        )
        self._referee = Referee(latest.game, latest.header.empty_table())
        self._steps: list[ProposedStep] = []
        self._warnings: list[Problem] = []
        self._reached = -1  # the last stored step that has not moved
        self._off_record = False
        self._unreviewed = 0
        # An earlier reader may have trusted an export that cannot mark its secrets.
        self._holds_all = not (chat.marks_secrets or authorship.was_held)
        self.has_hidden = False

    def proposal(self) -> Proposal:
        header, starts = self._dated()
        self._hold()
        for number, block in enumerate(self._blocks):
            if start := starts.get(number):
                self._add(start.entry, start.origin)
            self._keep(block.before)
            if block.key:
                self._hold()
            if block.message is None or block.is_edited:
                self._leave(block)
            else:
                self._rewrite(block, block.message)
        if self._unreviewed:
            message = "messages that were not in this session are private until it is reviewed"
            self._warnings.append(Problem(None, "CHAT", f"{message} ({self._unreviewed:,})"))
        return Proposal(header, self._steps, warnings=self._warnings)

    def _hold(self) -> None:
        if self._holds_all and not self._off_record:
            self._add(Entry(0, "table goes off the record", UNREVIEWED), None)
            self._off_record = self.has_hidden = True

    def _dated(self) -> tuple[Header, dict[int, ProposedStep]]:
        """The header with its date, and the step that begins each evening, by its first block."""
        header, transcriber = self._latest.header, self._transcriber
        timed = [
            (number, block.message or Message("", block.time, None, ""))
            for number, block in enumerate(self._blocks)
            if block.key and not block.is_moved and self._is_wanted(block)
        ]
        first = next(filter(None, (transcriber.time(each) for _, each in timed)), None)
        if first and not self._authorship.redated:
            header = _played_on(header, first.date(), self._chat)
        own, starts, done = self._authorship.own_evenings(), {}, 0
        for day, evening in evenings(transcriber, timed, None, first and first.date()):
            end = evening[-1][0] + 1 if evening else done
            stored = next(
                (n for n in range(done, end) if self._blocks[n].evening is not None), None
            )
            keys = {each.key for each in self._blocks[done:end]}
            struck_out = stored is None and not keys.isdisjoint(self._authorship.evenings_edited)
            if day and not struck_out and day.isoformat() not in own:
                # It may begin before a switch of the record that its first message follows.
                start = evening[0][0] if stored is None else min(stored, evening[0][0])
                origin = None if stored is None else self._blocks[stored].evening
                starts[start] = ProposedStep(Entry(0, f"table meets {day.isoformat()}", ""), origin)
            done = end
        return header, starts

    def _is_wanted(self, block: Block) -> bool:
        message = block.message
        is_talk = message is not None and message.kind is Kind.TABLE_TALK and not message.rolls
        return self._talk or block.is_edited or not is_talk

    def _leave(self, block: Block) -> None:
        for index in block.steps:
            if self._leaks(self._latest.steps[index], block):
                self._add(secrets.made_private(self._latest, index), index)
                self.has_hidden, number = True, len(self._steps)
                message = (
                    f"step {number} was edited, but shows what the export keeps from players, so "
                    "it is now private. Its words are unchanged; amend it to show the rest"
                )
                self._warnings.append(Problem(None, "SECRET", message, number))
            else:
                self._keep([index])
            self._keep(block.after.get(index, ()))

    def _leaks(self, step: Step, block: Block) -> bool:
        """Whether it tells a secret by an import's mistake, and not by the archivist's choice."""
        if block.message is None or step.id in self._authorship.revealed:
            return False
        imported = self._authorship.held.get(block.key or "", ())
        return secrets.gives_away(step, block.message) and any(
            secrets.gives_away(each, block.message) for each in imported
        )

    def _rewrite(self, block: Block, message: Message) -> None:
        stored = [self._latest.steps[index] for index in block.steps]
        self.has_hidden |= any(secrets.gives_away(step, message) for step in stored)
        # Another export may have known better.
        if secrets.were_private(stored):
            message = replace(message, private=True)
        wanted = self._is_wanted(block)
        unseen = wanted and not (stored or self._chat.marks_secrets or self._off_record)
        if unseen:
            self._unreviewed += 1
            self._add(Entry(0, "table goes off the record", UNREVIEWED), None)
        rolls, others = deque[int](), deque[int]()
        for index, step in zip(block.steps, stored, strict=True):
            is_roll = any(isinstance(event, DiceRolled) for event in step.events)
            (rolls if is_roll else others).append(index)
        after, last = dict(block.after), block.steps[-1] if stored else None
        entries = self._transcriber.entries(message, 0, self._referee) if wanted else ()
        for entry in entries:
            alike = rolls if message.rolls and " rolls " in (entry.clause or "") else others
            # Words that turn out to have been only a roll are the same step.
            alike = alike or (others if message.kept_as is Kind.ROLL else alike)
            origin = alike.popleft() if alike else None
            self._add(entry, origin)
            if origin is not None and origin != last:
                self._keep(after.pop(origin, ()))
        if unseen:
            self._add(Entry(0, "table goes on the record", ""), None)
        for indexes in after.values():
            self._keep(indexes)

    def _keep(self, indexes: Sequence[int]) -> None:
        for index in indexes:
            step = self._latest.steps[index]
            self._add(entry_of(step, 0), index)
            for event in step.events:
                if isinstance(event, RecordSwitched):
                    self._off_record = event.off

    def _add(self, entry: Entry, origin: int | None) -> None:
        entry = entry._replace(line=len(self._steps) + 1)
        moved = origin is not None and origin < self._reached
        self._reached = max(self._reached, origin or 0)
        self._steps.append(ProposedStep(entry, origin, moved))
        # Only in a game with rules does the reading of a message depend on the table.
        if self._latest.game.has_seats:
            self._referee.take(entry)


def _in_their_zone(blocks: Sequence[Block]) -> Iterator[Block]:
    """An import that was given a zone left its offsets on the steps. Without, it wrote UTC."""
    zone = next((each.time.tzinfo for each in blocks if each.time), None)
    chosen = any(each.time and each.time.utcoffset() for each in blocks)
    for block in blocks:
        zone = block.time.tzinfo if block.time else zone
        if chosen and zone and block.message and (time := block.message.time):
            time = time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
            block = replace_field(block, message=replace(block.message, time=time))
        yield block


def _played_on(header: Header, day: date, chat: Chat) -> Header:
    """A title that an import made from the date follows it."""
    old, new, title = header.played, day.isoformat(), header.title
    if old and (title == f"{chat.program} chat, {old}" or title.endswith(f" (from {old})")):
        title = new.join(title.rsplit(old, 1))
    return replace(header, played=new, title=title)
