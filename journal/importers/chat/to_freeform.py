"""Messages as the entries of a log."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache

from msgspec.structs import replace

from journal import limits
from journal.engine.decider import Move
from journal.engine.names import GM, TABLE, fold, suggestion
from journal.engine.source import Source, with_source
from journal.engine.step import Step
from journal.engine.table.state import Table
from journal.games import GAMES
from journal.games.freeform import moves as m
from journal.games.freeform.kinds import MANNERS, UNNAMED_CARD, Kind
from journal.importers.chat.escaping import as_name, as_words
from journal.importers.chat.message import Chat, Message, Roll
from journal.importers.chat.options import ChatOptions
from journal.importers.chat.provenance import source_of
from journal.logfile.entries import Entry
from journal.session.referee import Referee

_PROSE = m.Speak("narrates", by=TABLE)
_SCENE = m.Frame(by=TABLE)
_FREEFORM = GAMES["freeform"]
_LARGEST = 10 ** (limits.DIGITS - 1)


class Transcriber:
    """Writes freeform moves. An entry's line is its message's number in the export."""

    def __init__(self, chat: Chat, options: ChatOptions, known: Mapping[str, str]) -> None:
        """`known` holds the names that an earlier import gave to speakers."""
        self.chat = chat
        self._zone = options.timezone()
        rename = {chat.aliases.get(old, old): new for old, new in options.rename.items()}
        self._renamed = {fold(old): new for old, new in {**known, **rename}.items()}
        chat.renamed = self._renamed
        self._decided: dict[Move, tuple[Table, Step]] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._accounts: dict[str, list[tuple[str, str]]] = {}
        written = {name for each in chat.messages for name in each.names} if rename else set()
        for old in rename:
            if fold(old) not in map(fold, written):
                chat.warn(f"nobody in this export is called “{old}”{suggestion(old, written)}")

    def time(self, message: Message) -> datetime | None:
        time, zone = message.time, self._zone
        if time is None or zone is None:
            return time
        return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)

    def source(self, message: Message, by: str | None = None) -> Source | None:
        """Where a step came from. A note's paragraph has no place that would outlast an edit."""
        if self.chat.is_document and message.timecode is None:
            return None
        author = message.speaker or message.account
        time = self.time(message) if message.timecode is None else message.timecode
        poster = None if by == author else author
        source = source_of(
            self.chat.family, message.id, time, poster, message.to, message.end, message.thread
        )
        if message.edited:
            return replace(source, edited=message.edited.isoformat(timespec="seconds"))
        return source

    def entries(self, message: Message, number: int, referee: Referee) -> Iterator[Entry]:
        for move, words in self._moves(message):
            yield self._entry(number, move, words, self.source(message, move.by))

    def play(self, message: Message, number: int, referee: Referee) -> None:
        """Take its entries. A chat is mostly a few lines over and over, each decided only once."""
        for move, said in self._moves(message):
            source, table = self.source(message, move.by), referee.table
            if (known := self._decided.get(move)) and known[0] is table:
                referee.repeat(known[1], with_source(as_words(said), source), source)
                continue
            count = len(referee.steps)
            referee.take(entry := self._entry(number, move, said, source))
            was_played = entry.clause and len(referee.steps) > count
            if was_played and isinstance(move, m.Deed) and referee.table is table:
                self._decided[move] = table, referee.steps[-1]

    def _entry(self, number: int, move: Move, words: str, source: Source | None) -> Entry:
        is_prose = self.chat.is_document and move == _PROSE
        return Entry.of(_FREEFORM, None if is_prose else move, as_words(words), source, number)

    def _moves(self, message: Message) -> Iterator[tuple[Move, str]]:
        character = message.character
        speaker = self.name(character, message.account) if character else TABLE
        kind, private = message.kept_as, message.private
        # Scenes and counters are public, so a private message may only tell of them.
        if message.scene:
            yield m.Speak("notes", by=TABLE, private=True) if private else _SCENE, message.scene
        if kind is Kind.CARD:
            yield m.Show(card_name(message.card), by=speaker, private=private), message.text
        elif message.text.strip() or not (message.rolls or message.scene or message.tallies):
            yield _speech(kind, speaker, private), message.text
        for roll in message.rolls:
            roll = self._fitted(roll)
            by = self.name(roll.by, roll.account) if roll.by else speaker
            faces, dropped = tuple(roll.faces or ()), tuple(roll.dropped or ())
            formula = as_name(roll.formula)
            yield m.Roll(formula, faces, dropped, roll.total, by=by, private=private), roll.label
        for counter, value, whose in message.tallies:
            by = self.name(whose) if whose else speaker
            if private or by == TABLE or abs(value) >= 10**limits.COUNTER_DIGITS:
                yield m.Speak("notes", by=by, private=private), f"{counter}: {value}"
            else:
                yield m.Count(as_name(counter), value, "sets", by=by), ""

    def _fitted(self, roll: Roll) -> Roll:
        """What a move cannot hold goes into the label, but for the faces of a thousand dice."""
        faces = roll.faces or []
        if len(faces) > limits.DICE or (faces and max(map(abs, faces)) >= _LARGEST):
            self.chat.left_out["the faces of a huge roll"] += 1
            roll = replace(roll, faces=None, dropped=None)
        if abs(roll.total or 0) >= _LARGEST:
            roll = replace(roll, total=None, label=f"{roll.label} (total {roll.total})".lstrip())
        if not 0 < len(roll.formula.strip()) <= limits.NAME_CHARACTERS - 10:
            roll = replace(roll, formula="dice", label=f"{roll.label} {roll.formula}".strip())
        return roll

    def name(self, written: str, account: str = "") -> str:
        """Two accounts with one name stay apart, unless the archivist has named them."""
        if (name := self._names.get((written, account))) is None:
            name = self._renamed.get(fold(written), written)
            name = as_name("The GM" if fold(name) == fold(GM) else name)  # which logs reserve
            namesakes = self._accounts.setdefault(fold(name), [])
            if account and fold(written) not in self._renamed:
                namesakes.append((written, account))
                name += f" ({len(namesakes)})" * (len(namesakes) > 1)
            self._names[written, account] = name
        return name


@lru_cache(maxsize=1024)
def _speech(kind: Kind, speaker: str, private: bool) -> Move:
    return m.Speak(MANNERS.get(kind, "notes"), by=speaker, private=private)


def described(roll: Roll) -> str:
    faces = f" ({' '.join(map(str, roll.faces))})" if roll.faces else ""
    total = "" if roll.total is None else f" = {roll.total}"
    return f"{roll.by or ''} rolls {roll.formula}{faces}{total} {roll.label}".strip()


def card_name(name: str) -> str:
    return as_name(name) if name.strip("? \n") else UNNAMED_CARD
