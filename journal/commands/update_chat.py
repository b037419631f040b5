"""Amending stored sessions from another export of their chat."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby

from journal.commands import amend, amend_steps
from journal.commands.amend_steps import Edit, Proposal
from journal.commands.backfill import Evenings, redated
from journal.commands.conditions import Conditions
from journal.commands.mark import Mark, Marking
from journal.engine.step import Step
from journal.errors import Refused
from journal.importers.chat.already_imported import Overlap, message_key, timeline
from journal.importers.chat.message import Message
from journal.importers.chat.split_sessions import UNREVIEWED, Numbered
from journal.importers.chat.to_freeform import Transcriber
from journal.importers.parsing.timestamps import instant
from journal.session.aggregate import Session
from journal.session.redaction import Viewer
from journal.session.referee import Referee
from journal.session.repository import Sessions

# Stored amendments are known by these very words, so they can never change.
UPDATED = amend.Signature("import", "Brought up to date from another export", "importer")
_OFF_THE_RECORD = f"@table goes off the record: {UNREVIEWED}\n\n{{}}\n\n@table goes on the record"


def update_stored(
    sessions: Sessions,
    overlap: Overlap,
    transcriber: Transcriber,
    messages: list[Numbered],
    early: set[int],
    *,
    as_played: bool,
    dry_run: bool = False,
) -> list[amend.Amended]:
    """Put the `early` messages in their places, and hide those that have since become private."""
    editions = {session.id: session.latest.edition for session in overlap.sessions}
    edits: dict[Session, list[Edit]] = defaultdict(list)
    backfill = [each for each in messages if each[0] in early]
    for session, edit in (
        *_insertions(overlap, transcriber, backfill),
        *_hidings(overlap, transcriber, messages),
    ):
        edits[session].append(edit)
    return [
        amend.amend(
            sessions,
            session,
            partial(_proposal, own),
            UPDATED,
            Conditions(expected=(editions[session.id],)),
            as_played=as_played,
            dry_run=dry_run,
        )
        for session, own in edits.items()
    ]


def _proposal(edits: list[Edit], session: Session) -> Proposal:
    proposal = amend_steps.from_edits(session.latest, edits)
    words = (each.entry.words for each in proposal.steps)
    return replace(proposal, header=redated(session.latest, words))


def _insertions(
    overlap: Overlap, transcriber: Transcriber, messages: list[Numbered]
) -> Iterator[tuple[Session, Edit]]:
    places: list[tuple[datetime, Session, int]] = [
        (time, session, step)
        for session in (overlap.sessions if messages else ())
        for step, _, time in timeline(session)
        if time
    ]

    def place_of(numbered: Numbered) -> int:
        time = instant(transcriber.time(numbered[1]) or datetime.max)
        return bisect_right(places, time, key=lambda place: instant(place[0]))

    for index, run in groupby(messages, place_of):
        last, session, step = places[max(index - 1, 0)]
        after = step if index else step - 1
        evenings = Evenings(session.latest, after, last if index else None)
        for number, message in run:
            text = _text(transcriber, number, message, session, after)
            if not (transcriber.chat.marks_secrets or session.latest.tables[after].off_record):
                text = _OFF_THE_RECORD.format(text)
            yield session, Edit(after=after, text=evenings.before(transcriber.time(message)) + text)
        if index < len(places) and places[index][1] is session:
            time, _, step = places[index]
            yield from ((session, edit) for edit in evenings.rejoined(step, time))


def _hidings(
    overlap: Overlap, transcriber: Transcriber, messages: list[Numbered]
) -> Iterator[tuple[Session, Edit]]:
    private = {
        message_key(transcriber.chat, each.id): (n, each) for n, each in messages if each.private
    }
    for session in overlap.sessions if private else ():
        seen, replaced = session.replay(None, Viewer(None)), set()
        for step, key, _ in timeline(session):
            if key in replaced:
                yield session, Edit(step=step, remove=True)
            elif key in private and _is_public(seen.steps[step - 1], played=seen.game.has_seats):
                if key in overlap.purged:
                    yield from ((session, edit) for edit in _hidden_as_it_is(session, step))
                    continue
                replaced.add(key)
                yield (
                    session,
                    Edit(step=step, text=_text(transcriber, *private[key], session, step - 1)),
                )


def _hidden_as_it_is(session: Session, step: int) -> Iterator[Edit]:
    """Without the export's words, which were purged. Not every move can be hidden."""
    with suppress(Refused):
        edit = Edit(step=step, private=True)
        Marking(session.latest, session.layers).add(Mark(private=True), [step])
        yield edit


def _is_public(seen: Step, *, played: bool) -> bool:
    """In a game with rules a whispered move still counts, and only its words are hidden."""
    return bool(seen.words if played else seen.text)


def _text(
    transcriber: Transcriber, number: int, message: Message, session: Session, after: int
) -> str:
    referee = Referee(session.latest.game, session.latest.tables[after])
    texts = []
    for entry in transcriber.entries(message, number, referee):
        referee.take(entry)
        texts.append(entry.text)
    return "\n\n".join(texts)
