"""Making a game with rules from notes that were imported without any."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from journal.commands.import_log import Receipt, header_from, import_log
from journal.commands.withdraw import withdraw
from journal.engine.names import TABLE
from journal.engine.source import split_source
from journal.engine.step import Step
from journal.engine.table.moves import SwitchRecord
from journal.errors import Conflict, refusal
from journal.importers.chat.escaping import as_words
from journal.logfile.bullets import MOVE_START
from journal.logfile.entries import Entry
from journal.logfile.header import Stamp
from journal.logfile.reader import Log
from journal.logfile.setting_aside import as_comment, as_talk
from journal.session.replay import Replay
from journal.session.repository import Sessions

_OUT_OF_THE_STORY = ("table talk", "bookkeeping", "card")


def adopt(sessions: Sessions, notes: Replay, game: str, players: Iterable[str]) -> Receipt:
    """A session cannot change its game, so this is a new one.

    The notes are withdrawn, or else a campaign would tell the evening twice, and what is later
    made private in the game would stay public in them.
    """
    old = notes.header
    if notes.game.has_seats:
        raise Conflict(f"This session is a game of {old.game} already")
    names = [name.strip() for name in players if name.strip()]
    header = header_from({"title": old.title, "game": game, "players": names})
    if not header.rules.has_seats:
        raise refusal(f"a game of {header.game} has no rules; choose one that has", None)
    header = replace(header, campaign=old.campaign, played=old.played)
    entries = []
    for number, step in enumerate(filter(attrgetter("text"), as_prose(notes)), 1):
        move = notes.game.whole_move(step, notes.table) if step.line else None
        entries.append(Entry.of(header.rules, move, step.words.strip(), line=number))
    log = Log(header, Stamp(), entries, [], [])
    receipt = import_log(sessions, log, as_played=False)
    if not sessions.get(receipt.session).withdrawn:
        withdraw(sessions, sessions.get(notes.session), f"Made into a game of {header.game}")
    return receipt


def as_prose(notes: Replay) -> Iterator[Step]:
    """A purge finds a step's copy by this text, so it must stay as it is."""
    game = notes.game
    for _, step, before, _ in notes.moments():
        move, kind = game.whole_move(step, before), game.kind_of(step)
        if move is None or isinstance(move, SwitchRecord):
            yield step
            continue
        words = split_source(step.words)[0]
        if type(move).__struct_config__.tag == "frame" and words and "," not in step.line:
            text = f"## {words}"
        elif kind in (None, "roll", "card"):
            text = ": ".join(filter(None, (as_words(step.line[1:]), words)))
        else:
            text = words if move.by == TABLE else f"{as_words(move.by)}: {words}"
        text = "\n".join(map(_unmoved, text.split("\n")))
        if step.audience is not None:
            text = as_comment(text)
        elif kind in _OUT_OF_THE_STORY:
            text = as_talk(text)
        yield Step(step.id, "", text)


def _unmoved(line: str) -> str:
    """Among a move's words an at-sign was harmless, but it would turn prose into a move."""
    found = re.match(MOVE_START, line)
    return f"{line[: found.end() - 1]}\\{line[found.end() - 1 :]}" if found else line
