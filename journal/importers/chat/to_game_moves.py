"""A game that was played in the chat: lines in our notation are moves, and the rest is prose."""

import re
from collections.abc import Iterator, Sequence

from journal import limits
from journal.engine.chance import NoChance
from journal.engine.decider import Meaningless
from journal.engine.grammar import actor_of
from journal.engine.line_scanner import Line, Unknown
from journal.engine.names import closest
from journal.engine.source import with_source
from journal.engine.table.events import PlayerArrived
from journal.errors import Refused
from journal.games.freeform.kinds import PLAY
from journal.importers.chat.escaping import as_words
from journal.importers.chat.message import Message
from journal.importers.chat.to_freeform import Transcriber, described
from journal.logfile.cleaning import clean
from journal.logfile.entries import Entry, read_entries
from journal.logfile.header import Header
from journal.session.referee import Referee

_BLOCK = re.compile(r"@.*(?:\n[ \t]+[^@\s].*)*|(?:(?!@).*\S.*\n?)+")
_CODE = re.compile(r"^`+(?=@|$)|(?<=.)`+$", re.MULTILINE)


class PlayedTranscriber(Transcriber):
    def play(self, message: Message, number: int, referee: Referee) -> None:
        referee.take_all(self.entries(message, number, referee))

    def entries(self, message: Message, number: int, referee: Referee) -> Iterator[Entry]:
        """Each is read against the referee's table as the one before has left it."""
        game, source = referee.game, self.source(message)
        if message.scene and not message.private:
            yield Entry.of(game, None, f"## {as_words(message.scene)}".strip(), source, number)
        blocks = _blocks(message) or ([] if message.rolls or not source else [""])
        private = message.private
        texts = [*blocks, *map(described, message.rolls)]
        for block, following in zip(texts, [*texts, ""][1:], strict=True):
            typed = _typed(block)
            if typed and not (problem := _problem(referee, typed)):
                words = with_source(_hidden(typed.words) if private else typed.words, source)
                yield Entry(number, typed.clause, words, source=source)
                continue
            aside = message.kept_as not in PLAY or block not in blocks
            # A mention starts with an at-sign too, so only a seated name makes this a slip.
            if typed and actor_of(f"@{typed.clause}", referee.table):
                self.chat.could_not_read(f"“{typed.text[:60]}” ({problem})", f"message {number}")
                aside = True
            # A secret may have run on to the next line, so the rest of the message is hidden too.
            run_on = f"{block}\n{following}" if typed and not _typed(following) else block
            if not private and game.gives_away(run_on):
                private = True
                self.chat.warn(
                    f"message {number} may give away a secret, so its text is kept private. "
                    "To show it, amend the log and take away the %% around it"
                )
            words = _as_table_talk(block) if aside else as_words(block)
            yield Entry.of(game, None, _hidden(words) if private else words, source, number)


def players_in(messages: Sequence[Message], header: Header) -> tuple[str, ...]:
    """Whoever makes a move that reads, without having been brought in by an earlier one."""
    referee = Referee(header.rules, header.empty_table())
    players: list[str] = []
    for typed in filter(None, (_typed(block) for each in messages for block in _blocks(each))):
        if isinstance(problem := _problem(referee, typed), Unknown) and len(players) < limits.SEATS:
            before, name = referee.table, problem.name
            if (typed.clause or "").lstrip('"“').startswith(name) and not closest(
                name, before.roster.people.values()
            ):
                referee.table = referee.game.evolve(before, PlayerArrived(name))
                if problem := _problem(referee, typed):
                    referee.table = before
                else:
                    players.append(name)
        if not problem:
            referee.take(typed)
            referee.errors.clear()
    return tuple(players)


def _blocks(message: Message) -> list[str]:
    """Its paragraphs, and each line that starts with an at-sign with the indented ones below."""
    found = _BLOCK.findall(_CODE.sub("", (message.as_typed or message.text).replace("\r", "")))
    return [each.strip() for each in found]


def _typed(block: str) -> Entry | None:
    try:
        entries = read_entries(clean(block)) if block.startswith("@") else []
    except Refused:
        return None
    return (
        entries[0]
        if len(entries) == 1 and len(entries[0].clause or "") < limits.MOVE_CHARACTERS
        else None
    )


def _problem(referee: Referee, typed: Entry) -> Meaningless | None:
    """Why this cannot be a move just now, if it cannot."""
    line = Line(typed.clause or "")
    try:
        move = referee.game.grammar.read(line, referee.table)
        if line.slips or (move.needs_words and not typed.words):
            return Meaningless(line.slips[0] if line.slips else "it needs words after a colon")
        for each in referee.game.roll(referee.table, move, NoChance()):
            list(referee.game.decide(referee.table, each))
    except Meaningless as error:
        return error
    return None


def _as_table_talk(text: str) -> str:
    words = as_words(re.sub(r"\(+|\)+", lambda found: found[0][0], text))
    return words and f"(( {words} ))"


def _hidden(words: str) -> str:
    return words and f"%% {words.replace('%', '％')} %%"
