"""Times as exports write them. One with no zone stays without."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from typing import Literal, NamedTuple

from dateutil import parser

from journal.importers.chat.message import Chat, malformed

DateOrder = Literal["dmy", "mdy"]

# How the locales with a 12-hour clock mark its halves, without their stops and spaces.
_MORNING = {"am", "오전", "上午", "午前", "πμ", "ص", "sa", "öö", "pg", "pd", "dop", "vm", "fm"}
_EVENING = {"pm", "오후", "下午", "午後", "μμ", "م", "ch", "ös", "ptg", "md", "odp", "nm", "em"}
# Words that only say "year", "at" or "o'clock".
_FILLER = {"", "г", "р", "ж", "ч", "гч", "h", "kl", "klo", "uhr", "น", "at", "à", "um"}
_WORD = r"[^\W\d]|[ .,]"
_CLOCK = r"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_NUMERIC = re.compile(
    r"(\d{1,4})[/.年년-] ?(\d\d?)(?P<mark>[/.月월-]) ?(\d{1,4})(?!\d)[日일]?"
    rf"(?P<before>(?:{_WORD}){{1,20}}){_CLOCK}(?P<after>(?:{_WORD}){{0,12}})"
)
_ISO_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{5,20}[+-]\d\d:\d\d")
_ON_THE_CLOCK = re.compile(rf"(?<![\d.:]){_CLOCK}(?P<after>\D{{0,12}})$")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
_BUDDHIST_ERA = 543
_SOLAR_OR_LUNAR_HIJRI = re.compile(r"(?<!\d)1[34]\d\d(?!\d)")
_HALF_A_DAY = 12 * 60
_LAST_SECOND = 2**32


class _Numbers(NamedTuple):
    """A date in figures, whose order may not be known yet."""

    text: str
    date: tuple[int, int, int]
    clock: tuple[int, int, int]
    dotted: bool
    am_pm: bool


def from_milliseconds(value: object) -> datetime | None:
    if isinstance(value, int | float) and 0 < value < _LAST_SECOND * 1000:
        return datetime.fromtimestamp(value / 1000, UTC)
    return None


def instant(time: datetime) -> datetime:
    """For comparing only: a time with no zone is taken as UTC."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def read_times(
    texts: Sequence[str],
    chat: Chat,
    order: DateOrder | None,
    *,
    with_am_pm: DateOrder | None = None,
) -> list[datetime | None]:
    """All of a file's times at once, since one unmistakable date settles the order of the rest.

    `with_am_pm` is the order that the program is known to write beside a 12-hour clock.
    """
    numeric = [_numbers(text) for text in texts]
    order = order or _order(
        [each for each in numeric if each and each.date[0] < 1000], chat, with_am_pm
    )
    times = [_time(text, found, order) for text, found in zip(texts, numeric, strict=True)]
    if None in times:
        unread = texts[times.index(None)][:40]
        chat.warn(f"{times.count(None)} times could not be read, such as “{unread}”")
    return times


def required_times(
    texts: Sequence[str], chat: Chat, order: DateOrder | None
) -> list[datetime | None]:
    """For a file that can be exported again: if none of its times can be read, it is refused."""
    times = read_times(texts, chat, order)
    if not any(times) and (example := next(filter(None, map(str.strip, texts)), "")[:40]):
        hijri = _SOLAR_OR_LUNAR_HIJRI.search(example)
        cause = "in the Persian or Hijri calendar" if hijri else "in a form that is not known"
        raise malformed(
            f"its dates, such as “{example}”, are {cause}. "
            "Export it again as JSON or HTML, or with the locale en-US"
        )
    return times


def zone_of(shown: str, time: datetime, usual: timedelta | None) -> timezone | None:
    """The zone in which a known time was shown, by its clock alone, which any locale has."""
    shown = _plain(shown)
    if not (clock := _ON_THE_CLOCK.search(shown)):
        return None
    hour = _hour(int(clock["hour"]), _letters(clock["after"]))
    ahead = (hour - time.hour) * 60 + int(clock["minute"]) - time.minute
    least = round(ahead / 15) * 15 % _HALF_A_DAY
    days = {int(each) for each in re.findall(r"\d+", shown[: clock.start()])}

    def misfit(offset: timedelta) -> tuple[bool, bool, bool]:
        far = usual is not None and abs(offset - usual) > timedelta(hours=2)
        return far, (time + offset).hour != hour, (time + offset).day not in days

    offsets = (least, least - _HALF_A_DAY, least + _HALF_A_DAY)
    return timezone(min((timedelta(minutes=m) for m in offsets if m <= 14 * 60), key=misfit))


def _plain(text: str) -> str:
    return " ".join(text[:100].translate(_DIRECTION_MARKS).split())


def _letters(text: str) -> str:
    return re.sub(r"[ .,]", "", text).lower()


def _hour(hour: int, half: str) -> int:
    return hour % 12 + 12 * (half in _EVENING) if half in _MORNING or half in _EVENING else hour


def _numbers(text: str) -> _Numbers | None:
    if _ISO_WITH_ZONE.fullmatch(text) or not (found := _NUMERIC.fullmatch(_plain(text))):
        return None
    half = "".join({_letters(found["before"]), _letters(found["after"])} - _FILLER)
    if half and half not in _MORNING and half not in _EVENING:
        return None
    clock = _hour(int(found["hour"]), half), int(found["minute"]), int(found["second"] or 0)
    date = int(found[1]), int(found[2]), int(found[4])
    return _Numbers(found[0], date, clock, found["mark"] == ".", half in ("am", "pm"))


def _order(dates: list[_Numbers], chat: Chat, with_am_pm: DateOrder | None) -> DateOrder:
    if any(each.date[0] > 12 for each in dates):
        return "dmy"
    if any(each.date[1] > 12 for each in dates):
        return "mdy"
    if with_am_pm and all(each.am_pm for each in dates):
        return with_am_pm
    if all(each.dotted for each in dates):  # no locale writes the month first with stops
        return "dmy"
    doubtful = next((each for each in dates if each.date[0] != each.date[1]), None)
    order: DateOrder = "mdy" if doubtful is None or doubtful.am_pm else "dmy"
    if doubtful:
        first, other = ("month", "dmy") if order == "mdy" else ("day", "mdy")
        chat.warn(
            f"dates such as “{doubtful.text}” are ambiguous, and were read {first} first; "
            f"if that is wrong, withdraw the session and import it with --dates {other}"
        )
    return order


def _time(text: str, numbers: _Numbers | None, order: DateOrder) -> datetime | None:
    try:
        time = _from_numbers(numbers, order) if numbers else _from_words(text.strip())
        time.utcoffset()  # raises if it is a day or more
        return time if 1970 <= time.year < 2200 else None
    except (ValueError, ArithmeticError):
        return None


def _from_numbers(numbers: _Numbers, order: DateOrder) -> datetime:
    a, b, c = numbers.date
    year, month, day = (a, b, c) if a > 999 else (c, b, a) if order == "dmy" else (c, a, b)
    year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
    return datetime(year, month, day, *numbers.clock)


def _from_words(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # With a default in the year 1, a time that has no date is not taken for today's.
        return parser.parse(" ".join(text[:60].split()), default=datetime(1, 1, 1), ignoretz=True)
