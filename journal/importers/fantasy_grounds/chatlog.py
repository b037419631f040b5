"""A campaign's entries as messages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from journal.advice import advise
from journal.games.freeform.kinds import PLAY, Kind
from journal.importers.chat.languages import keep_to_speakers
from journal.importers.chat.message import Chat, Message
from journal.importers.fantasy_grounds import colours
from journal.importers.fantasy_grounds.launches import Entry, Launch, launches_in
from journal.importers.fantasy_grounds.notices import banners_in, is_notice
from journal.importers.fantasy_grounds.rolls import roll_of
from journal.importers.fantasy_grounds.speakers import Cast, Said
from journal.importers.parsing.timestamps import DateOrder

_WHISPER = re.compile(r"\[w\]|->|[^:\[\]\n]{1,100} -> [^:\[\]\n]{1,100}:")
_ADDRESSED = re.compile(r"(?:\[w\])?([^:\n]{0,100})-> ([^:\n]{1,100}):(.*)", re.DOTALL)
_HIDDEN = re.compile(r"\[(?:TOWER|GM|SECRET|HIDDEN)\]")
_RECORD = re.compile(r"(?:Item|Story|NPC|Note|Table|Parcel|Quest|Spell|Image|Encounter): (.+)")
_TRANSLATED = "[Translation] "
_UNDERSTOOD = re.compile(r"\[understood by: ?(.*)\]")
# What the program makes of a roll: `Attack [17] -> [at Orla] [HIT]`.
_RESULT = re.compile(r"[^:\[\n]{1,80}\[[^\n]{0,300}?[\])] ?->|\[RESULT\]")
_PARTY_SHEET = re.compile(r"\(vs\. DC \d+\)")  # from which the GM rolls for the characters
_GAME_MASTER = {"GM", "DM"}
_TURN = re.compile(r"\[TURN\] (.*)")
_EFFECT = re.compile(r"Effect \[")
_ACCOUNT = re.compile(r"'([^\n]{1,80})' (?:dis)?connected")
_SHEET = re.compile(r" (?:added|applied) to '([^\n]{1,80})'(?:\.|$)")


def read(data: bytes, order: DateOrder | None) -> Chat:
    chat = Chat("fantasy-grounds", "fantasy-grounds", ids_recur=True)
    launches = launches_in(data)
    campaign = _Campaign(launches)
    for launch in launches:
        messages = campaign.messages(launch)
        # Many launches only prepare the next game, and are no evening.
        played = any(each.rolls or each.kind in PLAY for each in messages)
        time = launch.time if played else None
        if played and launch.started and not time:
            chat.warn(f"the date “{launch.started[:40]}” could not be read")
        for entry, message in zip(launch.entries, messages, strict=True):
            message.id = chat.made_up_id(launch.started, entry.text, entry.dice)
            message.time, message.text = time, _linked(message.text, entry.links)
        chat.messages += messages
    if campaign.may_show_whispers:
        chat.marks_secrets = False
        chat.advise(
            "this log's theme gives whispers the colour of speech, so any that a player sent to "
            "the GM look like speech.",
            advise("review"),
        )
    return chat


class _Campaign:
    """An entry is known by what the whole file shows: its cast, its banners and its colours."""

    def __init__(self, launches: Sequence[Launch]) -> None:
        entries = [entry for launch in launches for entry in launch.entries]
        self._banners = banners_in(launches)
        self._cast = Cast(each for each in entries if each.text not in self._banners)
        self._players = set(_players_in(entries, self._cast)) - _GAME_MASTER
        # A whisper that was sent has an arrow. One that was received has only the same colour.
        whispered = {
            each.colour
            for each in entries
            if _ADDRESSED.match(each.text) and _WHISPER.match(each.text)
        }
        self._hushed = {colours.PURPLE} | whispered - colours.SPEECH
        self._doubtful = whispered & colours.SPEECH
        self.may_show_whispers = False

    def messages(self, launch: Launch) -> list[Message]:
        theme = colours.theme_of(launch, self._cast)
        messages: list[Message] = []
        cause: Entry | None = None
        for entry in launch.entries:
            if cause and _follows_from(cause, entry, self._cast):
                message = replace(_note(entry.text), private=messages[-1].private)
            else:
                message, cause = self._read(entry, theme), entry
            message.private |= self._may_be_hidden(entry, message)
            messages.append(message)
        return messages

    def _may_be_hidden(self, entry: Entry, message: Message) -> bool:
        """The log does not mark what only the GM saw of the GM's own rolls, turns and effects."""
        if _HIDDEN.search(entry.text):
            return True
        if entry.dice or (message.speaker and message.kind is Kind.BOOKKEEPING):
            return message.speaker not in self._players or bool(_PARTY_SHEET.search(entry.text))
        if turn := _TURN.match(entry.text):
            return turn[1] not in self._players
        return bool(_EFFECT.match(entry.text))

    def _read(self, entry: Entry, theme: colours.Theme) -> Message:
        notices = theme.notices
        if _WHISPER.match(entry.text):
            return _whisper(entry)
        if entry.dice:
            return _rolled(entry)
        if entry.text in self._banners:
            return _note(entry.text)
        if entry.colour in notices and (record := _RECORD.fullmatch(entry.text)):
            return replace(_message(None, "", Kind.CARD), card=record[1])
        if said := (Said.of if colours.is_green(entry.colour) else self._cast.said)(entry.text):
            message = self._spoken(entry, said, theme)
            keep_to_speakers(message, said.language)
            return message
        if entry.colour in notices or is_notice(entry.text):
            return _note(entry.text)
        return self._told(entry)

    def _spoken(self, entry: Entry, said: Said, theme: colours.Theme) -> Message:
        words = said.words.replace(_TRANSLATED, "") if said.language else said.words
        if not said.name or colours.is_green(entry.colour):
            return _message(said.aside or said.name, words, Kind.TABLE_TALK)
        if is_notice(words):
            return _message(said.name, words, Kind.BOOKKEEPING)
        if said.aside:
            words = f"*({said.aside})* {words}"
        elif not said.language and entry.colour in self._doubtful | theme.shared_with_speech:
            self.may_show_whispers = True
        # A power that was used looks just like a whisper, so it stays as private as one.
        is_power = entry.colour in theme.notices and said.may_be_a_power
        kind = Kind.BOOKKEEPING if is_power else Kind.SPEECH
        is_hushed = entry.colour in self._hushed or (
            entry.colour in theme.notices and not said.aside
        )
        return replace(_message(said.name, words, kind), private=is_hushed)

    def _told(self, entry: Entry) -> Message:
        if colours.is_green(entry.colour):
            return _message(None, entry.text, Kind.TABLE_TALK)
        actor = None if entry.colour in colours.NARRATOR else self._cast.actor(entry.text)
        text = entry.text.removeprefix(actor or "").strip()
        message = _message(actor, text, Kind.ACTION if actor else Kind.NARRATION)
        return replace(message, private=entry.colour in self._hushed)


def _players_in(entries: Sequence[Entry], cast: Cast) -> Iterator[str]:
    """The accounts that joined, and the characters that the log shows to be players'."""
    colours_of = defaultdict[str, set[str]](set)
    for entry in entries:
        if not entry.dice and (said := cast.said(entry.text)):
            colours_of[said.name].add(entry.colour)
    yield from (
        name
        for name, used in colours_of.items()
        if used & colours.PLAYER and colours.NPC not in used
    )
    for entry in entries:
        if found := _ACCOUNT.match(entry.text) or _SHEET.search(entry.text):
            yield found[1]
        elif found := _UNDERSTOOD.match(entry.text):
            yield from found[1].split(", ")
        elif colours.is_green(entry.colour) and (said := Said.of(entry.text)):
            yield said.aside


def _follows_from(cause: Entry, entry: Entry, cast: Cast) -> bool:
    """Results follow a roll. Words in a game's language are written again, with who understood."""
    if entry.dice or _WHISPER.match(entry.text):
        return False
    if cause.dice:
        is_result = entry.colour == cause.colour and not cast.said(entry.text)
        return bool(_RESULT.match(entry.text)) or (is_result and "[TABLE]" in cause.text[:200])
    if not ((said := Said.of(cause.text)) and said.language):
        return False
    return said.words.endswith(f"] {entry.text}") or bool(_UNDERSTOOD.match(entry.text))


def _whisper(entry: Entry) -> Message:
    sender, text = None, entry.text
    if found := _ADDRESSED.match(text):
        sender, text = found[1].strip() or None, f"*(to {found[2].strip()})* {found[3].strip()}"
    dice = f" [{entry.dice}]" if entry.dice else ""
    return replace(_message(sender, text + dice, Kind.SPEECH), private=True)


def _rolled(entry: Entry) -> Message:
    said = Said.of(entry.text)
    name, label = (
        (said.full_name if said.name else said.aside, said.words) if said else (None, entry.text)
    )
    if roll := roll_of(label, entry.dice):
        return replace(_message(name, "", Kind.ROLL), rolls=[roll])
    return _message(name, f"{label} [{entry.dice}]".strip(), Kind.BOOKKEEPING)


def _note(text: str) -> Message:
    return _message(None, text, Kind.BOOKKEEPING)


def _message(speaker: str | None, text: str, kind: Kind) -> Message:
    return Message("", None, speaker, text, kind=kind)


def _linked(text: str, links: list[str]) -> str:
    addresses = iter(links)
    return re.sub(r"\(LINK\)", lambda found: next(addresses, found[0]), text)
