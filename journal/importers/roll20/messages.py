"""What Roll20's records and its pages have in common: speakers, times, rolls and templates."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from journal import limits
from journal.games.freeform.kinds import PLAY, Kind
from journal.importers.chat.message import Message, Roll, RolledDie
from journal.importers.times import from_milliseconds

# A roll, whether it was read from a record or from the page.

_FORMULA = re.compile(
    r"(?:[\d\s+\-*/(){},.]|t?\[[^\]]*\]|d[\dF%]+[a-z!<>=\d]*|(?<=\})[a-z<>=\d]+"
    r"|(?:floor|ceil|round|abs)\(|d\()+",
    re.IGNORECASE,
)
_OPTION = re.compile(r" ?&\{[\w:+-]{1,40}\}")
# Beyond20 passes on dice that were thrown elsewhere as `9 [1d20 + 2]`.
_THROWN_ELSEWHERE = re.compile(r"-?\d{1,9} ?\[(\d{0,3}d\d[^\[\]]{0,80})\]")


class Result(NamedTuple):
    """The text that a roll showed. `roll` is `None` for arithmetic, tables and unreadable dice."""

    shown: str
    roll: Roll | None = None


def without_options(text: str) -> str:
    """Remove options such as `&{tracker}`, which a broken macro leaves behind."""
    return _OPTION.sub("", text)


def typed_roll(typed: str, dice: list[RolledDie], total: str) -> Roll | None:
    """Make a roll from a typed formula and any comment after it. Without dice there is none."""
    typed = without_options(typed).strip()
    if not dice:
        found = _THROWN_ELSEWHERE.match(typed)
        return Roll(found[1], None, None, int(float(total))) if found else None
    found = _FORMULA.match(typed[:1000])
    formula = (found[0].rstrip(" ({,.+-*/") if found else "") or typed
    count, _, outcome = total.partition(" ")
    return Roll.of(formula, dice, float(count), f"{typed[len(formula) :]} {outcome}".strip())


def table_item(name: str, picture: str) -> str:
    """Name an item of a rollable table. Many have only a picture, whose address tells which."""
    if name.strip() or not picture:
        return name
    return f"a picture at {picture}" if _ADDRESS.fullmatch(picture) else "a picture"


def with_dropped(first: Roll, second: Roll, kept: Roll) -> Roll:
    """Merge the two rolls that sheets throw for advantage into one, with the other dropped."""
    dice = [
        RolledDie(face, roll is not kept or index in (roll.dropped or ()))
        for roll in (first, second)
        for index, face in enumerate(roll.faces or ())
    ]
    dropped = [index for index, die in enumerate(dice) if die.dropped]
    return Roll(kept.formula, [die.face for die in dice], dropped, kept.total, kept.label)


# A roll template becomes labelled rolls, and also a card if it says more than they do.

_MODIFIER = re.compile(r" ?\([+-]?[\d.]*\)$")
_WORD = re.compile(r"\w+")
_LABEL = 100
_CTHULHU = re.compile(r"(?:type-)?coc(?:-|$)", re.IGNORECASE)
_PERCENTILE = re.compile(r"1?d100(?!\d)", re.IGNORECASE)
_LONGEST_OUTCOME = 200


@dataclass
class Template:
    name: str  # the sheet's own, such as `atk`
    title: str = ""
    creature: str = ""
    text: str = ""
    rolls: list[tuple[str, Roll]] = field(default_factory=list)  # each with what it is for

    @property
    def is_cthulhu(self) -> bool:
        return bool(_CTHULHU.match(self.name))

    def add_undecided(self, key: str, first: Roll, second: Roll) -> None:
        """Add both throws of a sheet that always rolls twice. Only the table knew which counted."""
        first.label = f"(first of two) {first.label}"
        second.label = f"(second of two) {second.label}"
        self.rolls += [(key, first), (key, second)]


class TemplateReader:
    """Puts templates into messages. It remembers attacks, since their damage comes unnamed."""

    def __init__(self) -> None:
        self._attacks: dict[tuple[str | None, bool], str] = {}

    def show(self, template: Template, message: Message) -> None:
        if template.is_cthulhu and template.rolls:
            _label_with_outcome(template)
        title, roller = _tidy(template.title), (message.speaker, message.private)
        if template.name in ("dmg", "npcdmg"):
            title = title or self._attacks.get(roller, "")
        else:
            self._attacks[roller] = title if template.name in ("atk", "npcatk") else ""
        creature = template.creature[:_LABEL]
        whose = f"({creature})" if creature and creature != message.speaker else ""
        for key, roll in template.rolls:
            purpose = ": ".join(dict.fromkeys(filter(None, (title[:_LABEL], _tidy(key)[:_LABEL]))))
            roll.label = " ".join(f"{purpose} {whose} {roll.label}".split())
            message.rolls.append(roll)
        text = without_options(template.text).strip()
        in_rolls = " ".join(f"{roll.label} {roll.total}" for roll in message.rolls)
        if not message.rolls or _words(text) - _words(in_rolls):
            message.kind, message.text = Kind.CARD, text
            message.card = f"{title or template.name} {whose}".strip()
            if len(title) > _LABEL // 2:  # a name may be cut short
                message.text = f"{title}\n{text}".strip()


def _label_with_outcome(template: Template) -> None:
    """Fold a Call of Cthulhu check's text, the skill's value and the result, into its label."""
    rolled = _words(" ".join(f"{key} {roll.total}" for key, roll in template.rolls))
    lines = (" ".join(line.replace("*", "").split()) for line in template.text.split("\n"))
    outcome = "; ".join(line.replace(" / ", "/") for line in lines if _words(line) - rolled)
    if len(outcome) > _LONGEST_OUTCOME:  # such as a bout of madness, which stays a card
        return
    checks = [n for n, (_, roll) in enumerate(template.rolls) if _PERCENTILE.match(roll.formula)]
    for n in checks:
        template.rolls[n] = "" if n == checks[0] else "bonus or penalty die", template.rolls[n][1]
    if outcome:
        _, check = template.rolls[checks[0] if checks else 0]
        check.label = f"({outcome}) {check.label}"
    template.text = ""


def _tidy(label: str) -> str:
    """`REED LORE (2)` is `Reed Lore`, but `HP` stays."""
    label = _MODIFIER.sub("", " ".join(without_options(label).split())).strip(" :|+")
    return label.title() if label.isupper() and len(label) > 3 else label


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


# Filling in a message, whether it was read from a record or from the page.

PUBLIC: dict[str, Kind] = {
    "general": Kind.SPEECH,
    "rollresult": Kind.SPEECH,
    "emote": Kind.ACTION,
    "desc": Kind.NARRATION,
}
_OUT_OF_CHARACTER = re.compile(r"[(\[]{0,2}ooc\b", re.IGNORECASE)
_BROKEN_MACRO = re.compile(r"\{\{[^{}=]{1,60}=|[@%?]\{[^{}]{1,200}\}")
_TOTAL = re.compile(r"-?[\d.]+(?: Success(?:es)?)?", re.IGNORECASE)
_MISTYPED_ROLL = re.compile(r"[\\/.]?(?:r|roll|rolling) ?\d*d\d[\dd +-]*", re.IGNORECASE)
_SIGNED_WORD = re.compile(r"-?\w+")
_ADDRESS = re.compile(r"https?://\S+")
_LABEL_AND_TOTAL = re.compile(r"([^.!?\n:\"“]{1,40}:|\w{2,20}(?: \w{1,20})? ) ?(-?\d+(?:\.\d+)?)")


def say(message: Message, text: str, inline: Collection[Result]) -> None:
    """Set a message's typed words, and change its kind if they are not play."""
    message.text = text = without_options(text).strip()
    if message.kind not in PLAY:
        return
    if _BROKEN_MACRO.search(text) or _ADDRESS.fullmatch(text) or _MISTYPED_ROLL.fullmatch(text):
        message.kind = Kind.BOOKKEEPING
    elif _OUT_OF_CHARACTER.match(text):
        message.kind = Kind.TABLE_TALK
    elif inline and message.kind is Kind.SPEECH:
        _take_bare_totals(message, {result.shown for result in inline})


def _take_bare_totals(message: Message, totals: set[str]) -> None:
    """`[[1d20]]` and `Initiative: [[1d20]]` are rolls, and nobody's speech."""
    labelled = _LABEL_AND_TOTAL.fullmatch(message.text)
    if labelled and labelled[2] in totals and len(message.rolls) == 1:
        roll = message.rolls[0]
        roll.label, message.text = f"{labelled[1].rstrip(': ')} {roll.label}".strip(), ""
    elif labelled and labelled[2] in totals:
        message.kind = Kind.BOOKKEEPING
    elif set(_SIGNED_WORD.findall(message.text)) <= {str(roll.total) for roll in message.rolls}:
        message.text = ""


def report_roll(message: Message, typed: str, result: Result) -> None:
    """Add a `/roll` to a message. Any result beyond its total is kept as bookkeeping."""
    message.kind = Kind.BOOKKEEPING
    if result.roll:
        message.rolls.insert(0, result.roll)
    if not (result.roll and _TOTAL.fullmatch(result.shown)):
        message.text = f"{typed} = {result.shown}"


def show_markup(message: Message, text: str) -> None:
    """A script's or a sheet's own HTML is a card, named by its first line."""
    message.kind, message.text = Kind.CARD, text
    message.card = text.partition("\n")[0].replace("*", "")[:60]


# Settling the speakers, which takes the whole chat.

_END_OF_NAME = re.compile(r" |['’]s\b")
_GM = " (GM)"


def credit_emotes(messages: Sequence[Message]) -> None:
    """Give each emote to the speaker with the longest name that it starts with."""
    names = {message.speaker for message in messages if message.speaker}
    names |= {name.removesuffix(_GM) for name in names}
    for emote in (
        message for message in messages if message.kind is Kind.ACTION and not message.speaker
    ):
        ends = _END_OF_NAME.finditer(emote.text, 0, limits.NAME_CHARACTERS)
        if end := max((at.start() for at in ends if emote.text[: at.start()] in names), default=0):
            emote.speaker, emote.text = emote.text[:end], emote.text[end:].lstrip()


def join_game_masters(messages: Sequence[Message]) -> None:
    """`Noor (GM)` is `Noor`, if there is one. A bare `(GM)` has a blank name, and narrates."""
    names = {message.speaker for message in messages}
    for message in messages:
        if message.speaker == _GM.strip():
            message.speaker = None
        elif message.speaker and (name := message.speaker.removesuffix(_GM)) in names:
            message.speaker = name


# A message's id gives UTC and the page shows the saver's clock, so together they give a zone.

_ID_DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_STAMP = re.compile(r"(?:\w+ (\d\d?), \d{4} )?(\d\d?):(\d\d) ?([AP]M)?", re.IGNORECASE)
_DAY = 24 * 60
_WESTMOST = -10 * 60 - 45  # a zone west of Hawaii is likelier New Zealand's, a day ahead


def time_in(message_id: str) -> datetime | None:
    """Read the time that an id starts with, in base 64."""
    digits = [_ID_DIGITS.find(char) for char in message_id[:8]]
    if len(digits) < 8 or -1 in digits:
        return None
    return from_milliseconds(sum(digit * 64**place for place, digit in enumerate(reversed(digits))))


def localize(messages: Sequence[Message], stamps: Iterable[tuple[str, str]]) -> None:
    """Put the times in the zones that `stamps` (ids and shown times) imply, each until the next."""
    timed = ((time_in(message_id), stamp) for message_id, stamp in stamps)
    zones = [(time, zone) for time, stamp in timed if time and (zone := _zone(time, stamp))]
    zones.sort(key=lambda pair: pair[0])
    # A record's own time is some seconds off its id's.
    starts = [time - timedelta(minutes=1) for time, _ in zones[1:]]
    for message in messages:
        if zones and message.time and message.time.tzinfo:
            message.time = message.time.astimezone(zones[bisect_right(starts, message.time)][1])


def _zone(time: datetime, stamp: str) -> timezone | None:
    if not (found := _STAMP.fullmatch(stamp)):
        return None
    day, hour, minute, half = found.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    ahead = (hours - time.hour) * 60 + int(minute) - time.minute
    rounded = round(ahead / 15) * 15
    if abs(ahead - rounded) > 1:
        return None
    usual = (rounded - _WESTMOST) % _DAY + _WESTMOST
    for minutes in (usual, usual - _DAY, usual + _DAY):
        local = time + timedelta(minutes=minutes + ahead - rounded)
        if -12 * 60 <= minutes <= 14 * 60 and (not day or local.day == int(day)):
            return timezone(timedelta(minutes=minutes))
    return None
