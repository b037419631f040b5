"""Messages as the typed moves of a session."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from msgspec import to_builtins
from msgspec.structs import replace

from journal import limits
from journal.engine.decider import Move, NoChance, ParseError
from journal.engine.grammar import actor_of
from journal.engine.line_scanner import Line, Unknown
from journal.engine.names import GM, RESERVED, TABLE, closest, fold, suggestion, tidy
from journal.engine.step import Source, Step, with_source
from journal.engine.table.events import PlayerArrived
from journal.engine.table.state import Table
from journal.errors import Refused
from journal.games import GAMES
from journal.games.freeform import moves as m
from journal.games.freeform.kinds import MANNERS, PLAY, UNNAMED_CARD, Kind
from journal.importers.chat.message import Chat, Message, Roll
from journal.importers.chat.options import ChatOptions
from journal.importers.times import in_zone
from journal.logfile import asides
from journal.logfile.header import Header
from journal.logfile.log import Entry, read_entries
from journal.logfile.text import clean, with_move_escaped
from journal.session.referee import Referee

# A chat's text is escaped, so that none of it is read as notation when its log is imported.

BLANK_LINE = "\\"

_MARKDOWN = re.compile(r"[\\*`~]|(?<!\w)_|_(?!\w)")
_NOT_TEXT = re.compile("[\x00\x1a\ud800-\udfff]")
_PILE = 100  # a longer run of accents or other marks is cut to this length
_PILED_UP = re.compile(rf"([^\w\s\x00-\x7f]{{{_PILE}}})[^\w\s\x00-\x7f]+")
_COMMENT = re.compile(r"(\\[\\%<(])|%(?=%)|(?<=%)%|<(?=!(?:--|[—–]))")
_BRACKETS = re.compile(r"(\\[\\(])|\((?=\()|(?<=\()\(")


def storable(text: str) -> str:
    """Normalise text to what it will be after its log is exported and read again."""
    if text.isprintable() and (text.isascii() or len(text.encode()) < len(text) + _PILE):
        return unicodedata.normalize("NFC", text)
    return clean(_PILED_UP.sub(r"\1", _NOT_TEXT.sub("\ufffd", text)))


def as_words(text: str) -> str:
    if not text:
        return ""
    text = storable(text).strip()
    if "\n" not in text and text.strip("\u200b"):
        return _escaped(text)
    lines = [line.strip() for line in text.split("\n")]
    return (
        "\n".join(_escaped(line) if line.strip("\u200b") else BLANK_LINE for line in lines)
        if any(lines)
        else ""
    )


def _escaped(line: str) -> str:
    if "%" in line or "<" in line:
        line = _COMMENT.sub(_backslashed, line)
    # Table talk stays table talk, but only if it closes on its own line.
    if "((" in line and "((" in asides.mask(line, asides.talk(line), " "):
        line = _BRACKETS.sub(_backslashed, line)
    return with_move_escaped(line)


def _backslashed(found: re.Match[str]) -> str:
    return found[1] or "\\" + found[0]


@lru_cache(maxsize=1024)
def literal(text: str) -> str:
    """Escape plain text as Markdown, so that the stars of a censored word stay stars."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def as_speaker(name: str) -> str:
    return as_name("The GM" if fold(name) == fold(GM) else name)  # logs reserve “GM”


def as_name(name: str) -> str:
    return _as_name(name[:500])


@lru_cache(maxsize=1024)  # a table rolls the same few formulas all evening
def _as_name(name: str) -> str:
    printable = "".join(
        " " if unicodedata.category(char) in ("Cc", "Cs") else char for char in name
    )
    try:
        tidied = tidy(clean(printable[: limits.NAME_CHARACTERS - 10]))
    except ParseError:
        return "Someone"
    return f"{tidied} (speaker)" if fold(tidied) in RESERVED else tidied


# Each imported step records its message. The values must be safe inside an HTML comment.

_UNSAFE = re.compile(r"[>\s]+")


def source_of(
    format: str,
    message: str,
    time: datetime | timedelta | None,
    by: str | None,
    to: str = "",
    end: timedelta | None = None,
    thread: str = "",
) -> Source:
    start = _seconds(time) if isinstance(time, timedelta) else None
    return Source(
        format,
        key_of(message),
        None if time is None else _written(time),
        _author(by) if by else None,
        _author(to.replace('"', "”")) if to else None,
        start,
        None if start is None or end is None else max(start, _seconds(end)),
        _author(thread.replace('"', "”")) if thread else None,
    )


def key_of(message: str) -> str:
    """A message's id as it is stored."""
    if message.isascii() and message.isalnum():
        return message[:80]
    return _UNSAFE.sub("_", storable(message[:80])) or "_"


@lru_cache(maxsize=1024)
def _author(name: str) -> str | None:
    return _UNSAFE.sub(" ", storable(name[:100])).strip() or None


def _seconds(time: timedelta) -> float:
    return time // timedelta(milliseconds=1) / 1000


def _written(time: datetime | timedelta) -> str:
    if isinstance(time, datetime):
        # This is `isoformat` to the second, in a third of its time.
        exact: str = to_builtins(time)
        zone = exact[19:].lstrip(".0123456789")
        return exact[:19] + ("+00:00" if zone == "Z" else zone)
    minutes, seconds = divmod(int(time.total_seconds()), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


# Turning messages into a log's entries.

_PROSE = m.Speak("narrates", by=TABLE)
_SCENE = m.Frame(by=TABLE)
_FREEFORM = GAMES["freeform"]
_LARGEST = 10 ** (limits.DIGITS - 1)


class Transcriber:
    """Turns messages into freeform moves. An entry's line is its message's number in the file."""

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
        written = {name for message in chat.messages for name in message.names} if rename else set()
        for old in rename:
            if fold(old) not in map(fold, written):
                chat.warn(f"nobody in this export is called “{old}”{suggestion(old, written)}")

    def time(self, message: Message) -> datetime | None:
        time, zone = message.time, self._zone
        if time is None or zone is None:
            return time
        return in_zone(time, zone)

    def source(self, message: Message, by: str | None = None) -> Source | None:
        """The source for a message's steps. An untimed document has none that survives an edit."""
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
        """Give a message's moves to the referee. A move that repeats is decided only once."""
        for move, said in self._moves(message):
            source, table = self.source(message, move.by), referee.table
            if (known := self._decided.get(move)) and known[0] is table:
                referee.repeat(known[1], with_source(as_words(said), source), source)
                continue
            count = len(referee.steps)
            referee.take(entry := self._entry(number, move, said, source))
            was_played = entry.clause and len(referee.steps) > count
            if was_played and isinstance(move, m.Hideable) and referee.table is table:
                self._decided[move] = table, referee.steps[-1]

    def _entry(self, number: int, move: Move, words: str, source: Source | None) -> Entry:
        is_prose = self.chat.is_document and move == _PROSE
        return Entry.of(_FREEFORM, None if is_prose else move, as_words(words), source, number)

    def _moves(self, message: Message) -> Iterator[tuple[Move, str]]:
        character = message.character
        speaker = self.name(character, message.account) if character else TABLE
        kind, private = message.kept_as, message.private
        # Scenes and counters are public, so a private message records them as a note instead.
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
        """Make a roll fit a move. Huge faces are dropped; a huge total or formula is a label."""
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
        """The name to store. Namesake accounts are numbered, unless the archivist renamed them."""
        if (name := self._names.get((written, account))) is None:
            name = self._renamed.get(fold(written), written)
            name = as_speaker(name)
            namesakes = self._accounts.setdefault(fold(name), [])
            if account and fold(written) not in self._renamed:
                namesakes.append((written, account))
                name += f" ({len(namesakes)})" if len(namesakes) > 1 else ""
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


# For a game that was played in the chat, lines in our notation are moves and the rest is prose.

_BLOCK = re.compile(r"@.*(?:\n[ \t]+[^@\s].*)*|(?:(?!@).*\S.*\n?)+")
_CODE = re.compile(r"^`+(?=@|$)|(?<=.)`+$", re.MULTILINE)


class PlayedTranscriber(Transcriber):
    def play(self, message: Message, number: int, referee: Referee) -> None:
        referee.take_all(self.entries(message, number, referee))

    def entries(self, message: Message, number: int, referee: Referee) -> Iterator[Entry]:
        """Each entry is parsed against the referee's table, so take it before asking for more."""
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
            # A mention starts with an at-sign too, so only a seated name makes it a mistyped move.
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
    """Find the players: whoever makes a valid move without being introduced by an earlier one."""
    referee = Referee(header.rules, header.empty_table())
    players: list[str] = []
    for typed in filter(
        None, (_typed(block) for message in messages for block in _blocks(message))
    ):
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
    """Split a message into paragraphs and moves. A move includes the indented lines below it."""
    found = _BLOCK.findall(_CODE.sub("", (message.as_typed or message.text).replace("\r", "")))
    return [block.strip() for block in found]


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


def _problem(referee: Referee, typed: Entry) -> ParseError | None:
    """Try a typed line as the next move, and return the error if it is not one."""
    line = Line(typed.clause or "")
    try:
        move = referee.game.grammar.read(line, referee.table)
        if line.slips or (move.needs_words and not typed.words):
            return ParseError(str(line.slips[0]) if line.slips else "it needs words after a colon")
        for rolled in referee.game.roll(referee.table, move, NoChance()):
            list(referee.game.decide(referee.table, rolled))
    except ParseError as error:
        return error
    return None


def _as_table_talk(text: str) -> str:
    words = as_words(re.sub(r"\(+|\)+", lambda found: found[0][0], text))
    return words and f"(( {words} ))"


def _hidden(words: str) -> str:
    return words and f"%% {words.replace('%', '％')} %%"
